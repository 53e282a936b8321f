//! Explains a key that the format does not have.

use crate::fields::released_name;
use crate::fields::settings::NEARBY;
use crate::problem::{excerpt, nearest};
use crate::{Field, Problem, Section, Setting, fields};

/// Whether the keys name a real setting that changes nothing in the model for this kind of server.
pub(crate) fn is_unmodelled<S: AsRef<str>>(section: Section, keys: &[S]) -> bool {
    let [group, name] = keys else { return false };
    let known = NEARBY.iter().any(|setting| setting.eq_ignore_ascii_case(name.as_ref()))
        || Setting::find(name.as_ref()).is_some();
    group.as_ref() == "settings" && section.has_group("settings") && section.find(keys).is_none() && known
}

pub(crate) fn unknown_key<S: AsRef<str>>(section: Section, keys: &[S]) -> Problem {
    let keys: Vec<&str> = keys.iter().map(AsRef::as_ref).collect();
    let group = keys.first().copied().filter(|key| section.has_group(key));
    let name = match (group, &keys[..]) {
        (Some(group), [_]) => return not_a_table(section, group),
        (None, ["set"]) if section == Section::Event => {
            return Problem::new("`set` takes a table").fix("write set = { \"workload.orders.clients\" = 7 }");
        }
        (None, [parts @ ("node" | "standby" | "workload" | "subscription" | "event")]) if section == Section::Run => {
            return Problem::new("this is not the path of a value").fix(format!("write {parts}.NAME.KEY"));
        }
        (Some(_), [_, name, ..]) | (None, [name, ..]) => *name,
        _ => return Problem::new(format!("this is a whole {}, not one of its values", section.key())),
    };
    let siblings = siblings(section, group);
    if siblings.contains(&name) || siblings == ["*"] {
        return Problem::new(format!("`{}` is one value, with nothing under it", excerpt(name)));
    }
    let what = if group == Some("settings") { "setting" } else { "key" };
    let problem = Problem::new(format!("unknown {what} `{}`", excerpt(name)));
    let released = released_name(name).unwrap_or(name);
    let named = |field: &&Field| field.name() == released && field.section != Section::Event;
    let elsewhere = section.fields().iter().find(named).or_else(|| fields().iter().find(named));
    match (elsewhere, nearest(name, siblings.iter().copied())) {
        (Some(field), _) if field.section == Section::Run => problem.fix("it belongs at the top, before any heading"),
        (Some(field), near) if near.is_none() || field.section == section => {
            problem.fix(format!("it belongs at {}", field.pattern()))
        }
        _ => problem.choose(name, siblings),
    }
}

fn siblings(section: Section, group: Option<&str>) -> Vec<&'static str> {
    let own = section.fields().iter().filter_map(|field| match group {
        Some(_) => (field.group() == group).then(|| field.name()),
        None => Some(field.group().unwrap_or(field.key)),
    });
    let nested: &[&str] = match (section, group) {
        (Section::Run, None) => &["format", "node", "standby", "workload", "subscription", "event"],
        (Section::Workload, None) => &["table"],
        (Section::Event, None) => &["set"],
        _ => &[],
    };
    own.chain(nested.iter().copied()).collect()
}

fn not_a_table(section: Section, group: &str) -> Problem {
    let keys: Vec<String> = siblings(section, Some(group)).iter().take(3).map(|key| format!("{key} = …")).collect();
    Problem::new(format!("`{group}` takes a table"))
        .fix(format!("write {group} = {{ {} }}", keys.join(", ").replace('*', "TABLE")))
}
