//! `synchronous_standby_names`, as `syncrep_gram.y` reads it.

use pghorizon_sim::model::{Link, Member, Quorum};

use crate::Problem;
use crate::draft::Draft;
use crate::fields::{standby, subscription};
use crate::problem::excerpt;

/// Whom the commits of `node` wait for.
pub(crate) fn read(text: &str, node: &str, draft: &Draft) -> Result<Quorum, Problem> {
    let malformed =
        || Problem::new("this is not a list of standbys").fix("write a name, or FIRST 1 (a, b), or ANY 2 (a, b, c)");
    let (is_any, count, list) = method(text.trim()).ok_or_else(malformed)?;
    let known = followers(node, draft);
    let mut members: Vec<Member> = Vec::new();
    for name in names(list).ok_or_else(malformed)? {
        let is_meant = |(own, member): &&(String, Member)| match name.as_str() {
            "*" => member.part.is_some() || matches!(member.link, Link::Standby(_)),
            name => own.eq_ignore_ascii_case(name),
        };
        let found = known.iter().filter(is_meant).take(if name == "*" { usize::MAX } else { 1 });
        let found: Vec<_> = found.map(|(_, member)| *member).collect();
        if found.is_empty() {
            let message = format!(
                "`{node}` has no standby or subscription named `{}`, so commits would wait for ever",
                excerpt(&name)
            );
            return Err(Problem::new(message)
                .fix("add it, or take it out of the list")
                .choose(&name, known.iter().map(|(own, _)| own.as_str())));
        }
        for member in found {
            if !members.contains(&member) {
                members.push(member);
            }
        }
    }
    if count > members.len() {
        let message =
            format!("commits would wait for ever: {count} standbys must reply, and the list has {}", members.len());
        return Err(Problem::new(message).fix("lower the number, or list more"));
    }
    Ok(Quorum { is_any, count, members })
}

/// The list with one of its members renamed, or without it. `None` if it does not name that member, which has so many
/// `parts`.
pub(crate) fn relist(text: &str, (old, parts): (&str, u32), new: Option<&str>) -> Option<String> {
    let (is_any, count, list) = method(text.trim())?;
    let suffixes: Vec<_> =
        (0..parts).filter(|_| parts > 1).map(|part| format!("_{part}")).chain([String::new()]).collect();
    let follow = |name: &String| match suffixes.iter().find(|it| name.eq_ignore_ascii_case(&format!("{old}{it}"))) {
        Some(suffix) => new.map(|new| format!("{new}{suffix}")),
        None => Some(name.clone()),
    };
    let before = names(list)?;
    let after: Vec<_> = before.iter().filter_map(follow).collect();
    let list = after.iter().map(|name| spell(name)).collect::<Vec<_>>().join(", ");
    (after != before).then(|| match (is_any, count.min(after.len())) {
        (_, 0) | (false, 1) => list,
        (true, count) => format!("ANY {count} ({list})"),
        (false, count) => format!("FIRST {count} ({list})"),
    })
}

fn spell(name: &str) -> String {
    let is_word = name.starts_with(|it: char| it.is_ascii_alphabetic())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
        && !["any", "first"].contains(&name.to_ascii_lowercase().as_str());
    if is_word || name == "*" { name.to_owned() } else { format!("\"{}\"", name.replace('"', "\"\"")) }
}

/// Whether it is `ANY`, how many must answer, and the list.
fn method(text: &str) -> Option<(bool, usize, &str)> {
    let Some((head, list)) = text.strip_suffix(')').and_then(|text| text.split_once('(')) else {
        return Some((false, 1, text));
    };
    let head = head.to_ascii_lowercase();
    let count = head.strip_prefix("any").or(head.strip_prefix("first")).unwrap_or(&head);
    Some((head.starts_with("any"), count.trim().parse().ok().filter(|&count| count > 0)?, list))
}

fn names(list: &str) -> Option<Vec<String>> {
    let mut is_quoted = false;
    let items = list.split(|character| {
        is_quoted ^= character == '"';
        character == ',' && !is_quoted
    });
    let name = |item: &str| match item.trim().strip_prefix('"') {
        Some(rest) => Some(rest.strip_suffix('"')?.replace("\"\"", "\"")),
        None => Some(item.trim().to_owned()).filter(|name| !name.is_empty() && !name.contains([' ', '(', ')', '"'])),
    };
    items.map(name).collect()
}

/// Each name that a node's standbys and subscriptions answer to. A split's own name stands for all of its subscriptions.
fn followers(node: &str, draft: &Draft) -> Vec<(String, Member)> {
    let standbys = draft.standbys.iter().enumerate().filter(|(_, it)| it.text(standby::OF) == node);
    let mut all: Vec<_> =
        standbys.map(|(index, it)| (it.name.clone(), Member { link: Link::Standby(index), part: None })).collect();
    for (index, it) in draft.subscriptions.iter().enumerate().filter(|(_, it)| it.text(subscription::FROM) == node) {
        let (member, parts) =
            (|part| Member { link: Link::Subscription(index), part }, it.get(subscription::SPLIT) as usize);
        all.push((it.name.clone(), member((parts == 1).then_some(0))));
        all.extend((0..parts).filter(|_| parts > 1).map(|part| (format!("{}_{part}", it.name), member(Some(part)))));
    }
    all
}
