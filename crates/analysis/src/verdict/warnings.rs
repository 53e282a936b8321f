//! What else the reader must know: what is about to break, and how far to trust the verdict.

use pghorizon_sim::model::{Action, ParallelApply, Patches, SyncReuse};
use pghorizon_sim::output::{Kind, Subject};

use super::feed::SMALL_ERROR;
use super::{Feed, State, Verdict, Warning, WarningKind, extrapolation};
use crate::moment::{Moment, Stall};
use crate::order;
use crate::outlook::{Loss, Outlook};
use crate::words::{duration, list, percent};

pub(super) fn all(verdict: &Verdict, now: Moment, outlook: Outlook) -> Vec<Warning> {
    let mut warnings: Vec<Warning> = Vec::new();
    let mut owners = Vec::new();
    for loss in outlook.losses() {
        // The parts of a split lose their slots one after another; the first is the news.
        let owner = match loss.subject {
            Subject::Part { subscription, .. } => Subject::Part { subscription, part: 0 },
            other => other,
        };
        if !owners.contains(&owner) {
            owners.push(owner);
            warnings.push(coming(loss, now));
        }
    }
    let mut add = |kind, text: Option<String>| warnings.extend(text.map(|text| Warning { kind, text, in_s: None }));
    add(WarningKind::DiskFills, filled_earlier(now));
    for standby in (0..now.model.standbys.len()).filter(|&standby| now.standby(standby).slot_lost > 0.0) {
        let name = &now.model.standbys[standby].name;
        add(WarningKind::SlotLost, Some(format!("Standby {name} has lost its slot and cannot stream again.")));
    }
    for feed in &verdict.subscriptions {
        add(WarningKind::NearCliff, near_cliff(feed, now));
        add(WarningKind::Starved, starved(feed, now));
        add(WarningKind::RetentionStopped, retention_stopped(feed, now));
        add(WarningKind::LimitNotEnforced, limit_not_enforced(feed, now));
        add(WarningKind::NoEffect, idle_parallel_workers(feed, now));
        add(WarningKind::Split, split(feed, now));
    }
    for (node, described) in now.model.nodes.iter().enumerate() {
        add(WarningKind::UnreleasedPatch, patched(&described.name, now.node_settings(node).patches));
    }
    add(WarningKind::Extrapolation, extrapolation::note(now.model));
    order::by(warnings, |warning| f64::from(!warning.kind.is_urgent()))
}

fn coming(loss: Loss, now: Moment) -> Warning {
    let in_s = (loss.t_s - now.t_s).max(0.0);
    let slot = |owner: &str| {
        let text = format!("The slot of {owner} is lost in {}, when it passes max_slot_wal_keep_size.", duration(in_s));
        (WarningKind::SlotLost, text)
    };
    let (kind, text) = match loss.subject {
        Subject::Node(node) => {
            (WarningKind::DiskFills, format!("The disk of {} fills in {}.", now.model.nodes[node].name, duration(in_s)))
        }
        Subject::Standby(standby) => slot(&now.model.standbys[standby].name),
        Subject::Part { subscription, .. } => slot(&now.model.subscriptions[subscription].name),
    };
    Warning { kind, text, in_s: Some(in_s) }
}

fn filled_earlier(now: Moment) -> Option<String> {
    now.past_occurrences().iter().find_map(|occurrence| match (occurrence.kind, occurrence.subject) {
        (Kind::DiskFull, Subject::Node(node)) => {
            let (name, when) = (&now.model.nodes[node].name, duration(occurrence.t_s));
            Some(format!("The disk of {name} filled at {when}, which stopped the server."))
        }
        _ => None,
    })
}

fn near_cliff(feed: &Feed, now: Moment) -> Option<String> {
    let (change, versions, result) = match feed.copes() {
        true => ("slower", " and dead versions half as costly again", "never catch up"),
        false => ("faster", " and dead versions a third cheaper", "catch up"),
    };
    let versions = if now.subscription_settings(feed.index).retain_dead_tuples { versions } else { "" };
    feed.near_cliff.then(|| {
        format!(
            "Subscription {} is near the cliff: with {} {} {change}{versions} it would {result}. \
             The model can be that far out, so measure before you rely on this.",
            feed.name,
            feed.bottleneck.label(),
            percent(SMALL_ERROR)
        )
    })
}

fn starved(feed: &Feed, now: Moment) -> Option<String> {
    let (subscription, reading) = (&now.model.subscriptions[feed.index], now.subscription(feed.index));
    let allowed = now.node_settings(subscription.to).max_sync_workers_per_subscription * subscription.split.parts;
    let wanted = reading.tables_pending.min(f64::from(allowed));
    let effect = match feed.stall {
        Some(Stall::Starved(_)) => "is short of apply workers".into(),
        None if reading.sync_workers < wanted => {
            format!("has {} of the {wanted} sync workers that it could use", reading.sync_workers)
        }
        _ => return None,
    };
    let setting = now.short_pool(feed.index)?.setting();
    Some(format!("Subscription {} {effect}. Raise {setting}, which takes a restart.", feed.name))
}

fn retention_stopped(feed: &Feed, now: Moment) -> Option<String> {
    let stopped = now.parts(feed.index).iter().any(|part| part.retaining == 0.0 && part.leaders > 0.0);
    (now.subscription_settings(feed.index).retain_dead_tuples && stopped).then(|| {
        format!(
            "Retention has stopped for {}. Until it resumes, an update of a deleted row is reported as update_missing, \
             not update_deleted.",
            feed.name
        )
    })
}

fn limit_not_enforced(feed: &Feed, now: Moment) -> Option<String> {
    let limited = now.subscription_settings(feed.index).max_retention_duration_s > 0.0;
    (limited && feed.stall.is_some() && feed.state == State::Stalled && now.subscription(feed.index).retaining > 0.0)
        .then(|| {
            format!(
                "Only a running worker enforces max_retention_duration. Get {} running, drop it, or turn \
                 retain_dead_tuples off.",
                feed.name
            )
        })
}

fn idle_parallel_workers(feed: &Feed, now: Moment) -> Option<String> {
    let settings = now.node_settings(now.model.subscriptions[feed.index].to);
    let raised = settings.max_parallel_apply_workers_per_subscription > 2;
    let streams = now.model.events.iter().any(|event| matches!(event.action, Action::BigTransaction { .. }));
    let in_use = now.subscription(feed.index).parallel_workers > 0.0;
    (raised && settings.patches.parallel_apply.is_none() && !streams && !in_use).then(|| {
        format!(
            "max_parallel_apply_workers_per_subscription does nothing for {}: released PostgreSQL gives parallel \
             workers only large, streamed transactions. Small ones need an unreleased patch.",
            feed.name
        )
    })
}

fn split(feed: &Feed, now: Moment) -> Option<String> {
    let parts = now.model.subscriptions[feed.index].split.parts;
    (parts > 1).then(|| {
        format!(
            "Each of the {parts} parts of {} has a sender that decodes all WAL, and a transaction that spans parts is \
             no longer atomic on the subscriber.",
            feed.name
        )
    })
}

fn patched(node: &str, patches: Patches) -> Option<String> {
    let names = [
        patches.parallel_apply.map(|patch| match patch {
            ParallelApply::V1 => "parallel apply v1",
            ParallelApply::V23 => "parallel apply v23",
        }),
        patches.retention_first_draft.then_some("the first draft of retention"),
        patches.sync_reuse.map(|patch| match patch {
            SyncReuse::Worker => "sync worker reuse",
            SyncReuse::WorkerAndConnection => "sync connection reuse",
        }),
    ];
    let names: Vec<String> = names.into_iter().flatten().map(String::from).collect();
    (!names.is_empty()).then(|| format!("Node {node} runs {}, which no released PostgreSQL has.", list(&names)))
}
