//! What a server refuses or warns of, given its version and settings.

use std::collections::BTreeSet;

use super::held;
use crate::draft::{Draft, Part};
use crate::fields::settings::{MAX_WAL_SENDERS, TRACK_COMMIT_TIMESTAMP, WAL_LEVEL};
use crate::fields::{Typed, UnsetLimits, WalLevel, node, run, standby, subscription};
use crate::problem::Log;
use crate::{Problem, Section};

pub(super) fn imply_defaults(draft: &mut Draft) {
    for node in draft.nodes.iter_mut().filter(|node| is_18(node)) {
        if draft.subscriptions.iter().any(|subscription| subscription.text(subscription::FROM) == node.name) {
            node.imply(WAL_LEVEL, WalLevel::Logical.to_value());
        }
    }
}

pub(super) fn check(draft: &Draft, log: &mut Log) {
    for node in &draft.nodes {
        wal_level(draft, node, log);
    }
    for patches in held(draft, Section::Node, node::PATCHES.name) {
        if patches.entry.value.list().iter().filter(|patch| patch.starts_with("parallel-apply")).count() > 1 {
            log.error(patches.locate(Problem::new("these are two versions of one patch").fix("keep one of the two")));
        }
    }
    retention(draft, log);
}

fn is_18(node: &Part) -> bool {
    node.get(node::VERSION) == 18
}

fn wal_level(draft: &Draft, node: &Part, log: &mut Log) {
    let publishes = draft.subscriptions.iter().any(|subscription| subscription.text(subscription::FROM) == node.name);
    let followed = draft.standbys.iter().any(|standby| standby.text(standby::OF) == node.name);
    let is_limited = node.states(MAX_WAL_SENDERS) || draft.run.is(run::LIMITS, UnsetLimits::Default);
    let has_senders = is_limited && node.get(MAX_WAL_SENDERS) > 0;
    let is_minimal = node.is(WAL_LEVEL, WalLevel::Minimal);
    let (message, fix) = if publishes && is_18(node) && (is_minimal || node.is(WAL_LEVEL, WalLevel::Replica)) {
        ("a publisher on 18 needs logical", "write \"logical\"")
    } else if is_minimal && (publishes || followed) {
        ("a server sends no WAL at this level", "write \"replica\"")
    } else if is_minimal && has_senders {
        ("the server does not start with senders at this level", "set max_wal_senders = 0")
    } else {
        return;
    };
    log.error(node.locate(WAL_LEVEL.name, Problem::new(message).fix(fix)));
}

/// `CheckSubDeadTupleRetention` and `CheckPubDeadTupleRetention`.
fn retention(draft: &Draft, log: &mut Log) {
    let node = |subscription: &Part, end| draft.part(Section::Node, subscription.text(end));
    let too_old = |node: &Part, message: String| {
        Problem::new(format!("{message}, and `{}` is on 18", node.name))
            .fix(format!("set {} = 19, or do without the option", node.path(node::VERSION.name)))
    };
    let mut retaining = BTreeSet::new();
    for on in
        held(draft, Section::Subscription, subscription::RETAIN_DEAD_TUPLES.name).filter(|on| on.entry.value.is_true())
    {
        retaining.insert(on.part.name.as_str());
        if let Some(publisher) = node(on.part, subscription::FROM).filter(|node| is_18(node)) {
            log.error(on.locate(too_old(publisher, "retention needs a publisher on 19".into())));
        }
        let Some(subscriber) = node(on.part, subscription::TO) else { continue };
        if is_18(subscriber) {
            log.error(on.locate(too_old(subscriber, "this option is new in PostgreSQL 19".into())));
        } else if subscriber.is(WAL_LEVEL, WalLevel::Minimal) {
            let problem = Problem::new("the subscriber's wal_level is too low for the slot that retention needs");
            log.error(on.locate(problem.fix(format!("set {} = \"replica\"", subscriber.path(WAL_LEVEL.name)))));
        } else if !subscriber.get(TRACK_COMMIT_TIMESTAMP) {
            let note =
                Problem::new("without commit timestamps the rows are kept, but update_deleted is never reported");
            log.note(on.locate(note.fix(format!("set {} = true", subscriber.path(TRACK_COMMIT_TIMESTAMP.name)))));
        }
    }
    let limits = held(draft, Section::Subscription, subscription::MAX_RETENTION_DURATION.name);
    for limit in limits.filter(|limit| limit.entry.value.number().is_some_and(|limit_s| limit_s > 0.0)) {
        if let Some(subscriber) = node(limit.part, subscription::TO).filter(|node| is_18(node)) {
            log.error(limit.locate(too_old(subscriber, "this option is new in PostgreSQL 19".into())));
        } else if !retaining.contains(limit.part.name.as_str()) {
            log.note(limit.locate(Problem::new("the limit has no effect while retain_dead_tuples is off")));
        }
    }
}
