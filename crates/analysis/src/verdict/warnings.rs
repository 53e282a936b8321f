//! What else the reader must know: what is about to break, and how far to trust the verdict.

use pghorizon_scenario::doubt::Assumption;
use pghorizon_sim::model::{Action, ParallelApply, Patches, SyncReuse};
use pghorizon_sim::order::sort_by_key;
use pghorizon_sim::output::{Kind, Occurrence, Stall, Subject, WorkerState};

use super::headline::no_catch_up;
use super::{Feed, State, Verdict, Warning, WarningKind, extrapolation};
use crate::Scope;
use crate::ensemble::{DRAWS, Odds, Unknown};
use crate::events::loss_in_words;
use crate::moment::Moment;
use crate::report::Findings;
use crate::words::{duration, list, within};

/// Rates that did not converge for less of the time than this leave no mark on a total.
const NOTABLE_UNCONVERGED_SHARE: f64 = 0.01;
const MEASURE_FIRST: &str = "Measure before you rely on this";

pub(super) fn all(verdict: &Verdict, now: Moment, findings: &Findings, scope: &Scope) -> Vec<Warning> {
    let forecast = findings.forecast;
    let concerns = |subject| scope.concerns(now.model, subject);
    let losses = forecast.losses(now.t_s).into_iter().filter(|loss| concerns(loss.subject));
    let mut warnings: Vec<_> = losses.map(|loss| coming(&loss, now)).collect();
    let unseen = forecast.losses_unknown_after_s(now.t_s).filter(|_| verdict.state != State::DiskFull);
    let unseen = unseen.map(|seen_s| no_loss_within(seen_s, !warnings.is_empty()));
    warnings.extend(verdict.subscriptions.iter().filter_map(falls_behind));
    let mut add = |kind, text: Option<String>| warnings.extend(text.map(|text| Warning { kind, text, in_s: None }));
    add(WarningKind::DiskFills, filled_earlier(now, scope));
    let standbys = (0..now.model.standbys.len()).filter(|&standby| concerns(Subject::Standby(standby)));
    for standby in standbys.filter(|&standby| now.standby(standby).slot_lost > 0.0) {
        let name = &now.model.standbys[standby].name;
        add(WarningKind::SlotLost, Some(format!("Standby {name} has lost its slot and cannot stream again.")));
    }
    for feed in &verdict.subscriptions {
        add(WarningKind::NearCliff, near_cliff(feed, now, findings.odds.get(feed.index)));
        add(WarningKind::Extrapolation, times_out(feed, now));
        add(WarningKind::Starved, starved(feed, now));
        add(WarningKind::RetentionStopped, retention_stopped(feed, now));
        add(WarningKind::LimitNotEnforced, limit_not_enforced(feed, now));
        add(WarningKind::NoEffect, idle_parallel_workers(feed, now));
        add(WarningKind::Split, split(feed, now));
    }
    for &node in &scope.nodes {
        add(WarningKind::UnreleasedPatch, patched(&now.model.nodes[node].name, now.node_settings(node).patches));
    }
    add(WarningKind::Extrapolation, extrapolation::note(now.model));
    add(WarningKind::Extrapolation, unseen);
    add(WarningKind::Extrapolation, unconverged(now));
    // A shortage of workers is felt now, so it comes before one of xids.
    let is_of_xids = |warning: &Warning| warning.kind == WarningKind::Starved && warning.in_s.is_some();
    sort_by_key(&mut warnings, |warning| (!warning.kind.is_urgent(), is_of_xids(warning)));
    warnings
}

fn coming(loss: &Occurrence, now: Moment) -> Warning {
    let in_s = (loss.t_s - now.t_s).max(0.0);
    let (kind, why) = match loss.kind {
        Kind::SlotLost(cause) | Kind::CopySlotLost(cause) => {
            (WarningKind::SlotLost, format!(", at the first checkpoint after it passes {}", cause.setting()))
        }
        Kind::XidsRanOut => (
            WarningKind::Starved,
            " to avoid wraparound, when its oldest xmin or catalog_xmin is 2.1 billion transactions old".into(),
        ),
        _ => (WarningKind::DiskFills, String::new()),
    };
    let text = format!("{} in {}{why}.", loss_in_words(now.model, loss), duration(in_s));
    Warning { kind, text, in_s: Some(in_s) }
}

fn filled_earlier(now: Moment, scope: &Scope) -> Option<String> {
    now.past_occurrences().iter().find_map(|occurrence| match (occurrence.kind, occurrence.subject) {
        (Kind::DiskFull, Subject::Node(node)) if scope.touches(now.model, node) => {
            let (name, when) = (&now.model.nodes[node].name, duration(occurrence.t_s));
            Some(format!("The disk of server {name} filled at {when}, which stopped the server."))
        }
        _ => None,
    })
}

fn no_loss_within(seen_s: f64, besides_others: bool) -> String {
    let other = if besides_others { "other " } else { "" };
    format!("No {other}disk fills and no {other}slot is lost {}. To see further, make the run longer.", within(seen_s))
}

fn unconverged(now: Moment) -> Option<String> {
    let past = || now.run.timelines.unconverged_s.iter().filter(|[from_s, _]| *from_s < now.t_s);
    let total_s: f64 = past().map(|[from_s, to_s]| to_s.min(now.t_s) - from_s).sum();
    (total_s > NOTABLE_UNCONVERGED_SHARE * now.t_s || past().any(|[_, to_s]| *to_s >= now.t_s)).then(|| {
        format!(
            "TPS is approximate: for {} of the run, the model could not find a steady throughput on an overloaded \
             host.",
            duration(total_s)
        )
    })
}

fn falls_behind(feed: &Feed) -> Option<Warning> {
    let wait = duration(feed.falls_behind_in_s?);
    let text = format!("Subscription {} falls behind in {wait}, and then {}.", feed.name, no_catch_up(feed));
    Some(Warning { kind: WarningKind::NearCliff, text, in_s: feed.falls_behind_in_s })
}

fn near_cliff(feed: &Feed, now: Moment, odds: Option<&Odds>) -> Option<String> {
    if !feed.near_cliff || feed.falls_behind_in_s.is_some() {
        return None;
    }
    let (name, retains) = (&feed.name, now.subscription_settings(feed.index).retain_dead_tuples);
    let near = format!("Subscription {name} is near the cliff, the load above which apply never catches up");
    let Some(Odds { behind, to_measure }) = odds else {
        let result = if feed.copes() { "fall behind" } else { "catch up" };
        return Some(format!("{near}. A small error in the model would make it {result}. {MEASURE_FIRST}."));
    };
    let does = if retains { "collapses" } else { "stays behind" };
    let often = if *behind == 0 { "none".into() } else { behind.to_string() };
    let advice = to_measure.map_or(MEASURE_FIRST.into(), |it| format!("To find out, {}", measurement(it, feed, now)));
    Some(format!("{near}. It {does} in {often} of {DRAWS} runs that vary the uncertain inputs. {advice}."))
}

fn measurement(unknown: Unknown, feed: &Feed, now: Moment) -> String {
    let (model, subscription) = (now.model, &now.model.subscriptions[feed.index]);
    let (publisher, subscriber) = (&model.nodes[subscription.from].name, &model.nodes[subscription.to].name);
    match unknown {
        Unknown::ApplyTps
        | Unknown::Reads
        | Unknown::Decoding
        | Unknown::Assumed(Assumption::ApplyTps(_) | Assumption::Machine | Assumption::Health) => {
            format!("time how fast server {subscriber} drains a backlog with retain_dead_tuples off, and set apply_tps")
        }
        Unknown::VersionCost => {
            format!("record how server {subscriber} drains a backlog with retain_dead_tuples on, and calibrate on that")
        }
        Unknown::ClientTps => format!("measure the TPS of server {publisher} at this load, and set measured_tps"),
        Unknown::Assumed(Assumption::Rate(workload) | Assumption::MeasuredTps(workload)) => {
            format!("measure the TPS of workload {}", model.workloads[workload].name)
        }
        Unknown::Assumed(Assumption::Storage(node)) => {
            format!("measure the disk latency of server {}", model.nodes[node].name)
        }
        Unknown::Assumed(Assumption::CopyRate(_)) => "time the copy of one table, and set copy_rate".into(),
        Unknown::Assumed(Assumption::Backlog(_)) => {
            format!("read its lag from pg_replication_slots on server {publisher}")
        }
    }
}

/// A keepalive goes out after half of the timeout, and is answered only once apply has got through what is in flight.
fn times_out(feed: &Feed, now: Moment) -> Option<String> {
    let subscription = &now.model.subscriptions[feed.index];
    let (timeout_s, in_flight_s) =
        (now.node_settings(subscription.from).wal_sender_timeout_s, now.subscription(feed.index).in_flight_s);
    let is_exposed = timeout_s > 0.0
        && !now.model.nodes[subscription.to].is_consumer
        && now.worker(feed.index) == WorkerState::Overloaded;
    (is_exposed && in_flight_s > timeout_s / 2.0).then(|| {
        format!(
            "Subscription {} applies too slowly to answer its walsender within wal_sender_timeout. On a real server it \
             would reconnect again and again, and be slower than shown.",
            feed.name
        )
    })
}

fn starved(feed: &Feed, now: Moment) -> Option<String> {
    let (setting, reading) = (now.shortage(feed.index)?.setting(), now.subscription(feed.index));
    let effect = match feed.stall {
        Some(Stall::Starved(_)) => "is short of apply workers".into(),
        Some(_) => return None,
        None if reading.tables_pending > 0.0 => {
            format!("could use more sync workers than the {} that it has", reading.sync_workers)
        }
        None => format!("could use more parallel workers than the {} that it has", reading.parallel_workers),
    };
    Some(format!("Subscription {} {effect}. Raise {setting}, which takes a restart.", feed.name))
}

fn retention_stopped(feed: &Feed, now: Moment) -> Option<String> {
    let stopped = now.parts(feed.index).iter().any(|part| part.retaining == 0.0 && part.leaders > 0.0);
    (now.subscription_settings(feed.index).retain_dead_tuples && stopped).then(|| {
        format!(
            "Dead-tuple retention has stopped for subscription {}. Until it resumes, an update of a deleted row is \
             reported as update_missing, not update_deleted.",
            feed.name
        )
    })
}

fn limit_not_enforced(feed: &Feed, now: Moment) -> Option<String> {
    let limited = now.subscription_settings(feed.index).max_retention_duration_s > 0.0;
    (limited && feed.stall.is_some() && feed.state == State::Stalled && now.subscription(feed.index).retaining > 0.0)
        .then(|| {
            format!(
                "Only a running worker enforces max_retention_duration. Get subscription {} running, drop it, or turn \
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
            "max_parallel_apply_workers_per_subscription does nothing for subscription {}: released PostgreSQL gives \
             parallel workers only large, streamed transactions. Small ones need an unreleased patch.",
            feed.name
        )
    })
}

fn split(feed: &Feed, now: Moment) -> Option<String> {
    let parts = now.model.subscriptions[feed.index].split.parts;
    (parts > 1).then(|| {
        format!(
            "Subscription {} is split into {parts} subscriptions. Each has a walsender that decodes all WAL, and a \
             transaction that spans several is no longer atomic on the subscriber.",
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
        patches.retention_first_draft.then_some("the first draft of retain_dead_tuples"),
        patches.sync_reuse.map(|patch| match patch {
            SyncReuse::Worker => "sync worker reuse",
            SyncReuse::WorkerAndConnection => "sync connection reuse",
        }),
    ];
    let names: Vec<String> = names.into_iter().flatten().map(String::from).collect();
    (!names.is_empty()).then(|| format!("Server {node} runs {}, which no released PostgreSQL has.", list(&names)))
}
