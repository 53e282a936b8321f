//! A verdict's headline: the state and its main cause, in a few sentences.

use pghorizon_sim::output::{CopyFault, Stall};

use super::{Bottleneck, Feed, Horizon, Slowdown, State, Verdict, full_disk, slowing_wait, waits};
use crate::Scope;
use crate::moment::Moment;
use crate::words::{count, duration, list, per_hour, percent, plural, size, tps, within};

/// The headline names this many further subscriptions that are in trouble, and counts the rest.
const MOST_OTHERS: usize = 3;
/// A cycle's worst moment is mentioned if its load is this many times the present.
const NOTABLE_PEAK: f64 = 1.05;

pub(super) const NO_CLIENTS: &str = "No clients run in this scenario, so there is nothing to judge";

/// For the whole run.
pub(super) fn of_all(verdict: &Verdict, now: Moment, scope: &Scope) -> String {
    let (worst, halt) = (verdict.worst_feed(), waits::halt(now, scope));
    let (sentence, named) = match (verdict.state, worst) {
        (State::DiskFull, _) => (disk_full(verdict, now, scope), None),
        _ if halt.is_some() => (halt.unwrap_or_default(), None),
        (State::Slowed, _) => (slowed(verdict, now, scope), None),
        (_, None) if now.model.workloads.is_empty() => (NO_CLIENTS.into(), None),
        (_, None) => (no_feed(verdict), None),
        (State::Steady | State::KeepsUp | State::HorizonHeld, Some(feed)) => (all_keep_up(verdict, feed, now), worst),
        (_, Some(feed)) => (about(verdict, feed, now), worst),
    };
    let is_other =
        |feed: &&Feed| named.is_none_or(|named| named.index != feed.index) && verdict.state != State::DiskFull;
    let mut others: Vec<_> = verdict.subscriptions.iter().filter(is_other).filter_map(in_brief).collect();
    if others.len() > MOST_OTHERS + 1 {
        let rest = others.split_off(MOST_OTHERS);
        others.push(format!("{} more need attention", rest.len()));
    }
    let others = if others.is_empty() { String::new() } else { format!(". Meanwhile, {}", list(&others)) };
    format!("{sentence}{others}.")
}

pub(super) fn of_one(verdict: &Verdict, feed: &Feed, now: Moment) -> String {
    about(verdict, feed, now) + "."
}

fn about(verdict: &Verdict, feed: &Feed, now: Moment) -> String {
    let state = match feed.state {
        State::Copying => copying(feed, now),
        State::CatchesUp => catches_up(feed, now),
        State::Stalled => stalled(verdict, feed, now),
        State::NeverCatchesUp => never(feed, now),
        State::Collapsed => collapsed(verdict, feed, now),
        State::Steady | State::KeepsUp | State::HorizonHeld | State::Slowed | State::DiskFull => {
            format!("Subscription {} {}", feed.name, input_and_room(feed, "keeps up with"))
        }
    };
    state + &caveat(feed)
}

/// Follows a sentence about the subscription, in place of its full stop.
pub(super) fn caveat(feed: &Feed) -> String {
    match feed.falls_behind_in_s {
        Some(wait_s) => format!(", but in {} it falls behind and {}", duration(wait_s), no_catch_up(feed)),
        None if feed.near_cliff => ". This is a close call, and could go either way".into(),
        None => String::new(),
    }
}

/// What is wrong with a subscription that the headline is not about.
fn in_brief(feed: &Feed) -> Option<String> {
    let trouble = match (feed.state, feed.falls_behind_in_s) {
        (State::Collapsed, _) => "has collapsed".into(),
        (State::NeverCatchesUp, _) => no_catch_up(feed),
        (State::Stalled, _) => "is stalled".into(),
        (_, Some(wait_s)) => format!("will fall behind in {}", duration(wait_s)),
        _ if feed.near_cliff => "could go either way".into(),
        _ => return None,
    };
    Some(format!("subscription {} {trouble}", feed.name))
}

/// "Never" is said only where it is known.
pub(super) fn no_catch_up(feed: &Feed) -> String {
    feed.looked_ahead_s.map_or("never catches up".into(), |seen_s| format!("does not catch up {}", within(seen_s)))
}

pub(super) fn disk_full(verdict: &Verdict, now: Moment, scope: &Scope) -> String {
    let full = full_disk(now, scope).unwrap_or_default();
    let Horizon { node, retained_wal_bytes, .. } = &verdict.horizons[full];
    let cause = if *retained_wal_bytes > now.node(full).disk_used_bytes / 2.0 {
        format!("its slots keep {} of WAL", size(*retained_wal_bytes))
    } else {
        format!("its tables have grown to {}", size(now.node(full).table_bytes))
    };
    format!("Server {node} has stopped because its disk is full: {cause}")
}

fn slowed(verdict: &Verdict, now: Moment, scope: &Scope) -> String {
    match verdict.slowdowns.first() {
        Some(slowdown) => format!("{}, because {}", loses(slowdown), holds(&verdict.horizons[slowdown.node])),
        None => slowing_wait(now, scope).map(|wait| wait.sentence(now)).unwrap_or_default(),
    }
}

fn no_feed(verdict: &Verdict) -> String {
    match most_held(verdict) {
        Some(horizon) => {
            let dead = count(horizon.dead_versions.round());
            format!("Clients keep their throughput, but {}, so {dead} dead rows cannot be removed", holds(horizon))
        }
        None => "Nothing holds back the xmin horizon, and clients run at full speed".into(),
    }
}

fn all_keep_up(verdict: &Verdict, feed: &Feed, now: Moment) -> String {
    let (who, verb) = match verdict.subscriptions.len() {
        1 => (format!("Subscription {}", feed.name), "keeps up with"),
        2 => (format!("Both subscriptions keep up; the busier, {},", feed.name), "gets"),
        all => (format!("All {all} subscriptions keep up; the busiest, {},", feed.name), "gets"),
    };
    let pinned = waits::kept_wal(&verdict.subscriptions, now, size).map(|kept| format!(". However, the {kept}"));
    let held = pinned
        .or(most_held(verdict).map(|horizon| format!(". At the same time, {}", holds(horizon))))
        .unwrap_or_default();
    format!("{who} {}{}{held}", input_and_room(feed, verb), caveat(feed))
}

fn input_and_room(feed: &Feed, verb: &str) -> String {
    let input = match feed.input_tps {
        0.0 => "has nothing to apply".into(),
        input_tps => format!("{verb} {}", tps(input_tps)),
    };
    let room = feed.margin.map_or_else(String::new, |margin| format!(" and could take {}", margin.say()));
    match feed.peak.filter(|peak| peak.load > NOTABLE_PEAK * feed.load && feed.falls_behind_in_s.is_none()) {
        None => format!("{input}{room}"),
        Some(peak) => {
            let strain = match peak.load {
                ..=1.0 => format!("is {} busy", percent(peak.load)),
                _ => format!("falls up to {} behind", duration(peak.lag_s)),
            };
            let (when, peak_tps) = (duration(peak.at_s), tps(peak.input_tps));
            let and = if room.is_empty() { " and" } else { "," };
            format!("{input} now. At the peak, {when} into each load cycle, it gets {peak_tps}{and} {strain}{room}")
        }
    }
}

fn copying(feed: &Feed, now: Moment) -> String {
    let pending = plural(now.subscription(feed.index).tables_pending, "table");
    let end = match (feed.synced_in_s, feed.copes()) {
        (Some(wait_s), true) => format!(" and is done in {}", duration(wait_s)),
        (Some(wait_s), false) => format!(" and is done in {}. After that it {}", duration(wait_s), no_catch_up(feed)),
        (None, _) => String::new(),
    };
    format!("Subscription {} has {pending} left to copy{end}", feed.name)
}

fn catches_up(feed: &Feed, now: Moment) -> String {
    let wait = duration(feed.catches_up_in_s.unwrap_or_default());
    format!("Subscription {} is {} behind and catches up in {wait}", feed.name, behind(feed, now))
}

fn stalled(verdict: &Verdict, feed: &Feed, now: Moment) -> String {
    let subscription = &now.model.subscriptions[feed.index];
    let (subscriber, kept) = (&verdict.horizons[subscription.to], now.subscription(feed.index).retained_wal_bytes);
    let effect = match feed.catches_up_in_s {
        None if now.only_copy_fails(feed.index) => copy_effect(feed, now),
        Some(wait_s) => format!("it catches up in {}", duration(wait_s)),
        None if now.stall_passes(feed.index) => format!("even once that ends it {}", no_catch_up(feed)),
        None if feed.stall == Some(Stall::SlotLost) => "must be created and copied again from scratch".into(),
        None if subscriber.is_held() && now.subscription(feed.index).retaining > 0.0 => holds(subscriber),
        None => format!("its slot keeps {} of WAL on server {}", size(kept), now.model.nodes[subscription.from].name),
    };
    format!("Subscription {} {}, and {effect}", feed.name, why_stalled(feed, now))
}

/// The consequence of a table copy that cannot finish. It follows "and".
pub(super) fn copy_effect(feed: &Feed, now: Moment) -> String {
    let subscriber = now.model.subscriptions[feed.index].to;
    match now.copy_fault(feed.index) {
        Some(CopyFault::SlotLost) => "that table must be removed from the subscription, emptied and added again".into(),
        _ => {
            let (name, bytes) = (&now.model.nodes[subscriber].name, size(now.node(subscriber).table_bytes));
            format!("each attempt leaves dead rows on server {name}, whose tables have grown to {bytes}")
        }
    }
}

/// Follows the subscription's name.
pub(super) fn why_stalled(feed: &Feed, now: Moment) -> String {
    let parts = f64::from(now.model.subscriptions[feed.index].split.parts);
    let idle = parts - now.subscription(feed.index).leaders;
    match feed.stall {
        Some(Stall::Dropped) => "has been dropped".into(),
        Some(Stall::DiskFull(node)) => {
            format!("has stopped because the disk of server {} is full", now.model.nodes[node.0].name)
        }
        Some(Stall::SlotLost) => "has lost its slot".into(),
        Some(Stall::Disabled) => "is disabled".into(),
        Some(Stall::DisabledByError) => "has been disabled by an error".into(),
        Some(Stall::Failing | Stall::FailingForGood) => "fails on the same transaction at every restart".into(),
        Some(Stall::TimingOut) => {
            "keeps restarting one large transaction, because wal_sender_timeout ends each attempt".into()
        }
        Some(Stall::Locked) => "waits for a lock on the subscriber".into(),
        Some(Stall::CommitHangs) => "waits for the subscriber's own synchronous standby".into(),
        Some(Stall::NoXids) => "cannot apply changes, because the subscriber has run out of transaction IDs".into(),
        Some(Stall::Outage) => "cannot reach its publisher for now".into(),
        Some(Stall::Crashed) => "has a worker that keeps failing for now".into(),
        Some(Stall::Starved(pool)) if parts > 1.0 => {
            format!(
                "has no worker for {idle} of the {parts} subscriptions of its split, because {} is too low",
                pool.setting()
            )
        }
        Some(Stall::Starved(pool)) => format!("has no worker because {} is too low", pool.setting()),
        Some(Stall::Restarting) => "waits for its worker to start".into(),
        None => match (now.copy_fault(feed.index), now.shortage(feed.index)) {
            (Some(CopyFault::TimesOut(timeout)), _) => {
                format!("cannot copy a table within the publisher's {}", timeout.setting())
            }
            (Some(CopyFault::SlotLost), _) => "has lost the slot of a table sync worker".into(),
            (None, Some(pool)) => format!("cannot copy its tables because {} is too low", pool.setting()),
            (None, None) => "has no worker to copy its tables".into(),
        },
    }
}

fn never(feed: &Feed, now: Moment) -> String {
    if feed.load <= 1.0 || feed.stall.is_some() {
        return format!("Subscription {} is {} behind, and {}", feed.name, behind(feed, now), no_catch_up(feed));
    }
    let (most, most_wal) = (tps(feed.highest_input_tps), per_hour(feed.highest_input_bytes_per_s));
    let is_the_cause = feed.highest_input_tps > 0.0 && feed.highest_input_tps < feed.input_tps;
    let limit = if is_the_cause {
        format!(". To keep up, the load must stay under {most} ({most_wal} of WAL)")
    } else {
        String::new()
    };
    let reads = if is_bound_by_reads(feed, now) { ", because it reads from disk one page at a time" } else { "" };
    format!("Subscription {} {}: {}{reads}{limit}", feed.name, no_catch_up(feed), manages(feed))
}

pub(super) fn is_bound_by_reads(feed: &Feed, now: Moment) -> bool {
    feed.bottleneck == Bottleneck::Apply && now.subscription(feed.index).read_wait_share >= waits::MAIN_SHARE
}

fn collapsed(verdict: &Verdict, feed: &Feed, now: Moment) -> String {
    let subscriber = now.model.subscriptions[feed.index].to;
    let held = holds(&verdict.horizons[subscriber]);
    match verdict.slowdowns.iter().find(|slowdown| slowdown.node == subscriber) {
        Some(slowdown) => {
            format!("{}. Subscription {} is behind: {}. As a result, {held}", loses(slowdown), feed.name, manages(feed))
        }
        None => {
            format!("Subscription {} has collapsed: {held}. Slowed by the dead rows, {}", feed.name, manages(feed))
        }
    }
}

fn loses(slowdown: &Slowdown) -> String {
    format!("Workload {} loses {} of its throughput to dead rows", slowdown.workload, percent(slowdown.loss))
}

fn manages(feed: &Feed) -> String {
    if feed.load < 1.0 {
        let (capacity, input) = (tps(feed.capacity_tps), tps(feed.input_tps));
        return format!("apply is down to {capacity} with {input} published, and {}", no_catch_up(feed));
    }
    format!(
        "{} can handle only {} of the {} published",
        feed.bottleneck.label(),
        count(feed.capacity_tps),
        tps(feed.input_tps)
    )
}

fn holds(horizon: &Horizon) -> String {
    match &horizon.holder {
        Some(holder) => {
            format!(
                "{} holds back the xmin horizon of server {} by {}",
                holder.label(),
                horizon.node,
                duration(horizon.age_s)
            )
        }
        None => format!("dead rows pile up on server {}", horizon.node),
    }
}

fn behind(feed: &Feed, now: Moment) -> String {
    size(now.subscription(feed.index).lag_bytes)
}

pub(super) fn most_held(verdict: &Verdict) -> Option<&Horizon> {
    verdict
        .horizons
        .iter()
        .filter(|horizon| horizon.is_held() && horizon.dead_versions >= 1.0)
        .max_by(|a, b| a.age_s.total_cmp(&b.age_s))
}
