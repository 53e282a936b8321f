//! The verdict in one sentence.

use super::{Feed, Horizon, Slowdown, State, Verdict};
use crate::moment::{Moment, Stall};
use crate::words::{count, duration, per_hour, percent, size, tps};

pub(super) fn write(verdict: &Verdict, now: Moment) -> String {
    let feed = verdict.worst_feed();
    let sentence = match (verdict.state, feed) {
        (State::DiskFull, _) => disk_full(verdict, now),
        (State::Slowed, _) => slowed(verdict, &verdict.slowdowns[0]),
        (_, None) => no_feed(verdict),
        (State::Steady | State::KeepsUp | State::HorizonHeld, Some(feed)) => keeps_up(verdict, feed),
        (State::Copying, Some(feed)) => copying(feed, now),
        (State::CatchesUp, Some(feed)) => catches_up(feed, now),
        (State::Stalled, Some(feed)) => stalled(verdict, feed, now),
        (State::NeverCatchesUp, Some(feed)) => never(feed, now),
        (State::Collapsed, Some(feed)) => collapsed(verdict, feed, now),
    };
    let near_cliff = verdict.subscriptions.iter().any(|feed| feed.near_cliff);
    format!("{sentence}{}.", if near_cliff { ", but this is near the cliff and could go either way" } else { "" })
}

fn disk_full(verdict: &Verdict, now: Moment) -> String {
    let full = (0..now.model.nodes.len()).find(|&node| now.node(node).running == 0.0).unwrap_or_default();
    let Horizon { node, retained_wal_bytes, .. } = &verdict.horizons[full];
    let cause = if *retained_wal_bytes > now.node(full).disk_used_bytes / 2.0 {
        format!("its slots keep {} of WAL", size(*retained_wal_bytes))
    } else {
        format!("its tables have grown to {}", size(now.node(full).table_bytes))
    };
    format!("The disk of {node} is full and the server has stopped: {cause}")
}

fn slowed(verdict: &Verdict, slowdown: &Slowdown) -> String {
    format!("{}: {}", loses(slowdown), holds(&verdict.horizons[slowdown.node]))
}

fn no_feed(verdict: &Verdict) -> String {
    match most_held(verdict) {
        Some(horizon) => {
            let dead = count(horizon.dead_versions.round());
            format!("Clients keep their speed, but {}, so {dead} dead rows cannot be removed", holds(horizon))
        }
        None => "Nothing holds a horizon back, and clients run at full speed".into(),
    }
}

fn keeps_up(verdict: &Verdict, feed: &Feed) -> String {
    let who = match verdict.subscriptions.len() {
        1 => format!("Subscription {}", feed.name),
        2 => format!("Both subscriptions keep up; the busier, {},", feed.name),
        all => format!("All {all} subscriptions keep up; the busiest, {},", feed.name),
    };
    let pace = match feed.headroom {
        Some(_) if verdict.subscriptions.len() == 1 => {
            format!("keeps up with {} and could take {}", tps(feed.input_tps), count(feed.highest_input_tps))
        }
        Some(_) => format!("gets {} and could take {}", tps(feed.input_tps), count(feed.highest_input_tps)),
        None => "has no backlog and no input".into(),
    };
    let held = most_held(verdict).map_or_else(String::new, |horizon| format!(", while {}", holds(horizon)));
    format!("{who} {pace}{held}")
}

fn copying(feed: &Feed, now: Moment) -> String {
    let pending = crate::words::plural(now.subscription(feed.index).tables_pending, "table");
    let end = match (feed.synced_in_s, feed.copes()) {
        (Some(wait_s), true) => format!(" and is done in {}", duration(wait_s)),
        (Some(wait_s), false) => format!(" and is done in {}, yet will never catch up", duration(wait_s)),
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
        Some(wait_s) => format!("it catches up in {}", duration(wait_s)),
        None if matches!(feed.stall, Some(Stall::Outage | Stall::Crashed)) => {
            "even once that ends it will never catch up".into()
        }
        None if feed.stall == Some(Stall::SlotLost) => "it must be set up and copied afresh".into(),
        None if subscriber.is_held() && now.subscription(feed.index).retaining > 0.0 => holds(subscriber),
        None => format!("its slot keeps {} of WAL on {}", size(kept), now.model.nodes[subscription.from].name),
    };
    format!("Subscription {} {}, and {effect}", feed.name, why_stalled(feed, now))
}

/// Follows the subscription's name.
pub(super) fn why_stalled(feed: &Feed, now: Moment) -> String {
    let parts = f64::from(now.model.subscriptions[feed.index].split.parts);
    let idle = parts - now.subscription(feed.index).leaders;
    match feed.stall {
        Some(Stall::Dropped) => "has been dropped".into(),
        Some(Stall::DiskFull(node)) => format!("has stopped with {}, whose disk is full", now.model.nodes[node].name),
        Some(Stall::SlotLost) => "has lost its slot".into(),
        Some(Stall::Disabled) => "is disabled".into(),
        Some(Stall::Outage) => "cannot reach its publisher for now".into(),
        Some(Stall::Crashed) => "has a worker that keeps failing for now".into(),
        Some(Stall::Starved(pool)) if parts > 1.0 => {
            format!("has no worker for {idle} of its {parts} parts because {} is too low", pool.setting())
        }
        Some(Stall::Starved(pool)) => format!("has no worker because {} is too low", pool.setting()),
        Some(Stall::Restarting) => "waits for its worker to start".into(),
        None => match now.short_pool(feed.index) {
            Some(pool) => format!("cannot copy its tables because {} is too low", pool.setting()),
            None => "has no worker to copy its tables".into(),
        },
    }
}

fn never(feed: &Feed, now: Moment) -> String {
    if feed.load <= 1.0 {
        return format!("Subscription {} is {} behind, and its backlog never runs out", feed.name, behind(feed, now));
    }
    format!(
        "Subscription {} never catches up: {}, so input must stay under {} ({})",
        feed.name,
        manages(feed),
        tps(feed.highest_input_tps),
        per_hour(feed.highest_input_bytes_per_s)
    )
}

fn collapsed(verdict: &Verdict, feed: &Feed, now: Moment) -> String {
    let subscriber = now.model.subscriptions[feed.index].to;
    let held = holds(&verdict.horizons[subscriber]);
    match verdict.slowdowns.iter().find(|slowdown| slowdown.node == subscriber) {
        Some(slowdown) => format!("{}: {}, so {held}", loses(slowdown), manages(feed)),
        None => {
            format!("Subscription {} has collapsed: {held}, and among the dead versions {}", feed.name, manages(feed))
        }
    }
}

fn loses(slowdown: &Slowdown) -> String {
    format!("Workload {} loses {} of its throughput", slowdown.workload, percent(slowdown.loss))
}

fn manages(feed: &Feed) -> String {
    if feed.load < 1.0 {
        return format!(
            "apply is down to {} and will fall below the input of {}",
            tps(feed.capacity_tps),
            count(feed.input_tps)
        );
    }
    format!("{} manages {} of {}", feed.bottleneck.label(), count(feed.capacity_tps), tps(feed.input_tps))
}

fn holds(horizon: &Horizon) -> String {
    match &horizon.holder {
        Some(holder) => format!("{} holds xmin on {} {} back", holder.label(), horizon.node, duration(horizon.age_s)),
        None => format!("dead versions pile up on {}", horizon.node),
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
