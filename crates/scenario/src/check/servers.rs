//! What a server refuses or warns of, given its version and settings.

use std::collections::BTreeSet;

use super::held;
use crate::draft::{Draft, Part};
use crate::problem::Log;
use crate::{Problem, Section, Value};

const WAL_LEVEL: &str = "settings.wal_level";

pub(super) fn imply_defaults(draft: &mut Draft) {
    for node in draft.nodes.iter_mut().filter(|node| is_18(node)) {
        if draft.subscriptions.iter().any(|subscription| subscription.text("from") == node.name) {
            node.imply(WAL_LEVEL, Value::Text("logical".into()));
        }
    }
}

pub(super) fn check(draft: &Draft, log: &mut Log) {
    for node in &draft.nodes {
        wal_level(draft, node, log);
    }
    for patches in held(draft, Section::Node, "patches") {
        if patches.entry.value.list().iter().filter(|patch| patch.starts_with("parallel-apply")).count() > 1 {
            log.error(patches.locate(Problem::new("these are two versions of one patch").fix("keep one of the two")));
        }
    }
    retention(draft, log);
}

fn is_18(node: &Part) -> bool {
    node.count("version") == 18
}

fn wal_level(draft: &Draft, node: &Part, log: &mut Log) {
    let publishes = draft.subscriptions.iter().any(|subscription| subscription.text("from") == node.name);
    let followed = draft.standbys.iter().any(|standby| standby.text("of") == node.name);
    let senders = "settings.max_wal_senders";
    let has_senders = node.count(senders) > 0 && (node.states(senders) || draft.run.text("limits") == "default");
    let (message, fix) = match node.text(WAL_LEVEL) {
        "minimal" | "replica" if publishes && is_18(node) => ("a publisher on 18 needs logical", "write \"logical\""),
        "minimal" if publishes || followed => ("a server sends no WAL at this level", "write \"replica\""),
        "minimal" if has_senders => ("the server does not start with senders at this level", "set max_wal_senders = 0"),
        _ => return,
    };
    log.error(node.locate(WAL_LEVEL, Problem::new(message).fix(fix)));
}

/// `CheckSubDeadTupleRetention` and `CheckPubDeadTupleRetention`.
fn retention(draft: &Draft, log: &mut Log) {
    let node = |subscription: &Part, end: &str| draft.part(Section::Node, subscription.text(end));
    let too_old = |node: &Part, message: String| {
        Problem::new(format!("{message}, and `{}` is on 18", node.name))
            .fix(format!("set {} = 19, or do without the option", node.path("version")))
    };
    let mut retaining = BTreeSet::new();
    for on in held(draft, Section::Subscription, "retain_dead_tuples").filter(|on| on.entry.value.is_true()) {
        retaining.insert(on.part.name.as_str());
        if let Some(publisher) = node(on.part, "from").filter(|node| is_18(node)) {
            log.error(on.locate(too_old(publisher, "retention needs a publisher on 19".into())));
        }
        let Some(subscriber) = node(on.part, "to") else { continue };
        if is_18(subscriber) {
            log.error(on.locate(too_old(subscriber, "this option is new in PostgreSQL 19".into())));
        } else if subscriber.text(WAL_LEVEL) == "minimal" {
            let problem = Problem::new("the subscriber's wal_level is too low for the slot that retention needs");
            log.error(on.locate(problem.fix(format!("set {} = \"replica\"", subscriber.path(WAL_LEVEL)))));
        } else if !subscriber.flag("settings.track_commit_timestamp") {
            let note =
                Problem::new("without commit timestamps the rows are kept, but update_deleted is never reported");
            log.note(on.locate(note.fix(format!("set {} = true", subscriber.path("settings.track_commit_timestamp")))));
        }
    }
    let limits = held(draft, Section::Subscription, "max_retention_duration");
    for limit in limits.filter(|limit| limit.entry.value.number().is_some_and(|limit_s| limit_s > 0.0)) {
        if let Some(subscriber) = node(limit.part, "to").filter(|node| is_18(node)) {
            log.error(limit.locate(too_old(subscriber, "this option is new in PostgreSQL 19".into())));
        } else if !retaining.contains(limit.part.name.as_str()) {
            log.note(limit.locate(Problem::new("the limit has no effect while retain_dead_tuples is off")));
        }
    }
}
