//! Tests the parts of a scenario against each other, and against what a real server would refuse.
//!
//! Every check passes over what an earlier one has found missing, so that one reading reports each fault once.

mod assumptions;
mod consumers;
mod events;
mod flow;
mod servers;
mod versions;
mod workloads;

pub(crate) use versions::lacks_setting;

use crate::draft::{Draft, Entry, Part};
use crate::fields::subscription;
use crate::problem::{Dangling, Log};
use crate::{Kind, Problem, Section, Value, limits, path};

/// Also fills in the defaults that follow from other values.
pub(crate) fn check(draft: &mut Draft, log: &mut Log) {
    workloads::imply_defaults(draft);
    servers::imply_defaults(draft);
    let sections = [Section::Run, Section::Event].into_iter().chain(Section::PARTS);
    for part in sections.flat_map(|section| draft.parts(section)) {
        completeness(part, log);
        references(draft, part, log);
    }
    for standby in draft.standbys.iter().filter(|standby| draft.part(Section::Node, &standby.name).is_some()) {
        log.error(standby.locate("", Problem::new("another server has this name").fix("rename one of them")));
    }
    let mut parts = 0;
    for subscription in &draft.subscriptions {
        parts += subscription.get(subscription::SPLIT) as usize;
        if let Err(problem) = limits::PARTS.check(parts) {
            log.error(subscription.locate(subscription::SPLIT.name, problem));
            break;
        }
    }
    for upgrade in
        draft.subscriptions.iter().filter(|it| it.get(subscription::UPGRADE) && it.get(subscription::SPLIT) > 1)
    {
        let problem =
            Problem::new("an upgrade runbook cannot use a split").fix("turn `upgrade` off to simulate the split");
        log.error(upgrade.locate(subscription::SPLIT.name, problem));
    }
    workloads::check(draft, log);
    servers::check(draft, log);
    versions::check(draft, log);
    consumers::check(draft, log);
    assumptions::check(draft, log);
    flow::check(draft, log);
    events::check(draft, log);
}

fn completeness(part: &Part, log: &mut Log) {
    for field in part.section.fields() {
        let applies = field.group().is_none_or(|group| part.groups.contains(&group));
        if field.required && applies && part.entry(field.key).is_none() {
            let example = match field.kind {
                Kind::Reference(_) => "\"NAME\"",
                Kind::References(_) => "[\"NAME\"]",
                _ if field.name() == "rows" => "1000000",
                _ => "\"10min\"",
            };
            let problem = Problem::new(format!("`{}` is missing", field.name()));
            log.error(part.locate(field.key, problem.fix(format!("add {} = {example}", field.name()))));
        }
        if let Some(rival) = field.rival.filter(|rival| *rival < field.key)
            && [rival, field.key].iter().all(|key| part.entry(key).is_some_and(Entry::is_stated))
        {
            let problem = Problem::new(format!("`{rival}` is set too")).fix("keep one of the two");
            log.error(part.locate(field.key, problem));
        }
    }
}

fn references(draft: &Draft, part: &Part, log: &mut Log) {
    for entry in &part.entries {
        let (sections, names) = match (&entry.field.kind, &entry.value) {
            (Kind::Reference(sections), Value::Text(name)) => (*sections, std::slice::from_ref(name)),
            (Kind::References(section), Value::List(names)) => (std::slice::from_ref(section), &names[..]),
            _ => continue,
        };
        for name in names.iter().filter(|name| sections.iter().all(|section| draft.index(*section, name).is_none())) {
            if !log.is_full() {
                log.error(part.locate(entry.field.key, draft.missing(sections, name)));
            }
            log.dangling.push(match (&entry.value, entry.field.group()) {
                (Value::List(_), _) => dangling(part, &[entry.field.key], Some(name)),
                (_, group) => dangling(part, group.as_slice(), None),
            });
        }
    }
}

fn dangling(part: &Part, keys: &[&str], element: Option<&str>) -> Dangling {
    let keys = part.keys.iter().map(String::as_str).chain(keys.iter().copied());
    Dangling { keys: keys.map(str::to_owned).collect(), element: element.map(str::to_owned) }
}

/// A value that a part has at some time: from the start, or from an event.
struct Held<'a> {
    part: &'a Part,
    entry: &'a Entry,
    /// The event, and the path that it sets.
    by: Option<(&'a Part, String)>,
}

impl Held<'_> {
    fn keys(&self) -> Vec<String> {
        match &self.by {
            Some((event, path)) => [&event.keys[..], &["set".to_owned(), path.clone()]].concat(),
            None => [self.part.keys.clone(), self.entry.keys()].concat(),
        }
    }

    fn locate(&self, problem: Problem) -> Problem {
        problem.at(self.entry.line, path::join(&self.keys()))
    }
}

/// Every value that a field is given, in any part of its section.
fn held<'a>(draft: &'a Draft, section: Section, key: &'a str) -> impl Iterator<Item = Held<'a>> {
    let own = draft.parts(section).iter().flat_map(move |part| {
        part.entries.iter().filter(move |entry| entry.field.key == key).map(move |entry| Held { part, entry, by: None })
    });
    let later = draft.events.iter().flat_map(move |event| {
        let changes = event.changes.iter().filter(move |it| it.section == section && it.entry.field.key == key);
        changes.filter_map(move |change| {
            let part = draft.part(section, &change.part)?;
            Some(Held { part, entry: &change.entry, by: Some((event, change.path())) })
        })
    });
    own.chain(later)
}
