//! What a server refuses or warns of, given its version and settings.

use std::collections::BTreeSet;

use pghorizon_sim::model::Streaming;

use super::held;
use super::versions::{is_before, too_old};
use crate::draft::{Draft, Part};
use crate::fields::settings::{MAX_WAL_SENDERS, SYNCHRONOUS_STANDBY_NAMES, TRACK_COMMIT_TIMESTAMP, WAL_LEVEL};
use crate::fields::{Origin, Typed, UnsetLimits, WalLevel, node, run, standby, subscription};
use crate::problem::Log;
use crate::{Problem, Section, quorum};

pub(super) fn imply_defaults(draft: &mut Draft) {
    for node in draft.nodes.iter_mut().filter(|node| is_before_19(node)) {
        if draft.subscriptions.iter().any(|subscription| subscription.text(subscription::FROM) == node.name) {
            node.imply(WAL_LEVEL, WalLevel::Logical.to_value());
        }
    }
    for subscription in &mut draft.subscriptions {
        let Some(to) = draft.nodes.iter().find(|node| node.name == subscription.text(subscription::TO)) else {
            continue;
        };
        if to.get(node::CONSUMER) {
            subscription.imply(subscription::COPY_DATA, false.to_value());
        }
        if to.get(node::CONSUMER) || is_before(to, 18) {
            subscription.imply(subscription::STREAMING, Streaming::Off.to_value());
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
    for names in
        held(draft, Section::Node, SYNCHRONOUS_STANDBY_NAMES.name).filter(|it| !it.entry.value.text().trim().is_empty())
    {
        if let Err(problem) = quorum::read(names.entry.value.text(), &names.part.name, draft) {
            log.error(names.locate(problem));
        }
    }
    retention(draft, log);
}

fn is_before_19(node: &Part) -> bool {
    is_before(node, 19)
}

fn wal_level(draft: &Draft, node: &Part, log: &mut Log) {
    let publishes = draft.subscriptions.iter().any(|subscription| subscription.text(subscription::FROM) == node.name);
    let followed = draft.standbys.iter().any(|standby| standby.text(standby::OF) == node.name);
    let is_limited = node.states(MAX_WAL_SENDERS) || draft.run.is(run::LIMITS, UnsetLimits::Default);
    let has_senders = is_limited && node.get(MAX_WAL_SENDERS) > 0;
    let is_minimal = node.is(WAL_LEVEL, WalLevel::Minimal);
    let (message, fix) = if publishes && is_before_19(node) && (is_minimal || node.is(WAL_LEVEL, WalLevel::Replica)) {
        ("before PostgreSQL 19, a publisher needs wal_level = logical", "write \"logical\"")
    } else if is_minimal && (publishes || followed) {
        ("a server sends no WAL at this level", "write \"replica\"")
    } else if is_minimal && has_senders {
        ("the server does not start at this level unless max_wal_senders is 0", "set max_wal_senders = 0")
    } else {
        return;
    };
    log.error(node.locate(WAL_LEVEL.name, Problem::new(message).fix(fix)));
}

/// `CheckSubDeadTupleRetention` and `CheckPubDeadTupleRetention`.
fn retention(draft: &Draft, log: &mut Log) {
    let node = |subscription: &Part, end| draft.part(Section::Node, subscription.text(end));
    let mut retaining = BTreeSet::new();
    for on in
        held(draft, Section::Subscription, subscription::RETAIN_DEAD_TUPLES.name).filter(|on| on.entry.value.is_true())
    {
        retaining.insert(on.part.name.as_str());
        if let Some(publisher) = node(on.part, subscription::FROM).filter(|node| is_before_19(node)) {
            log.error(on.locate(too_old(publisher, 19, "retain_dead_tuples needs a publisher on PostgreSQL 19")));
        }
        let publisher = on.part.text(subscription::FROM);
        let shares_tables = |other: &Part| {
            other.names(subscription::WORKLOADS).iter().any(|it| {
                let owner = |name: &String| draft.table_owner(name).map(|owner| &owner.name);
                on.part.names(subscription::WORKLOADS).iter().any(|own| owner(own) == owner(it))
            })
        };
        // `check_publications_origin_tables`.
        if on.part.is(subscription::ORIGIN, Origin::Any)
            && draft.subscriptions.iter().any(|it| it.text(subscription::TO) == publisher && shares_tables(it))
        {
            let note = Problem::new(format!(
                "conflicts are not reliably detected for changes that `{publisher}` itself receives"
            ));
            log.note(on.locate(note.fix("set origin = \"none\", or turn retain_dead_tuples off")));
        }
        let Some(subscriber) = node(on.part, subscription::TO) else { continue };
        if is_before_19(subscriber) {
            log.error(on.locate(too_old(subscriber, 19, "this option is new in PostgreSQL 19")));
        } else if subscriber.is(WAL_LEVEL, WalLevel::Minimal) {
            let problem =
                Problem::new("the subscriber's wal_level is too low for the slot that retain_dead_tuples needs");
            log.error(on.locate(problem.fix(format!("set {} = \"replica\"", subscriber.path(WAL_LEVEL.name)))));
        } else if !subscriber.get(TRACK_COMMIT_TIMESTAMP) {
            let note =
                Problem::new("without commit timestamps, dead rows are kept, but update_deleted is never reported");
            log.note(on.locate(note.fix(format!("set {} = true", subscriber.path(TRACK_COMMIT_TIMESTAMP.name)))));
        }
    }
    let limits = held(draft, Section::Subscription, subscription::MAX_RETENTION_DURATION.name);
    for limit in limits.filter(|limit| limit.entry.value.number().is_some_and(|limit_s| limit_s > 0.0)) {
        if let Some(subscriber) = node(limit.part, subscription::TO).filter(|node| is_before_19(node)) {
            log.error(limit.locate(too_old(subscriber, 19, "this option is new in PostgreSQL 19")));
        } else if !retaining.contains(limit.part.name.as_str()) {
            log.note(limit.locate(Problem::new("the limit has no effect while retain_dead_tuples is off")));
        }
    }
}
