//! The chain from the publisher's load to what clients feel.

use pghorizon_sim::model::{Action, ReplicaIdentity, StandbyId, SubscriptionId, Table};
use pghorizon_sim::output::{self, Kind, Occurrence, Stall, WorkerState};

use super::headline::{is_bound_by_reads, most_held, why_stalled};
use super::{Bottleneck, Cause, Feed, Holder, Horizon, Slowdown, State, Verdict, Wait, waits};
use crate::Scope;
use crate::moment::Moment;
use crate::words::{count, duration, per_hour, percent, plural, size, tps};

/// The share of apply's time in dead versions that is worth a link of its own.
const NOTABLE_SHARE: f64 = 0.05;

pub(super) fn chain(verdict: &Verdict, now: Moment, scope: &Scope) -> Vec<Cause> {
    let feed = verdict.worst_feed();
    let mut chain = Vec::new();
    if let Some(feed) = feed {
        chain.extend([input(feed, now), capacity(feed, now)]);
        chain.extend(copy(feed, now));
        chain.extend(backlog(feed, now));
        chain.extend(waits::spill(feed, now));
        chain.extend(slot(verdict, feed, now));
    }
    chain.extend(verdict.subscriptions.iter().filter_map(|feed| skipped(feed, now)));
    chain.extend(Wait::all(now).filter(|wait| scope.touches(now.model, wait.node)).map(|wait| wait.cause(now)));
    for &node in &scope.nodes {
        chain.extend(waits::disk_waits(now, node));
        chain.extend(waits::idle_sessions(now, node));
    }
    let subscriber = feed.map(|feed| now.model.subscriptions[feed.index].to);
    let oldest = most_held(verdict);
    for (node, horizon) in verdict.horizons.iter().enumerate() {
        let slowdowns = verdict.slowdowns.iter().filter(|slowdown| slowdown.node == node);
        let is_own = subscriber == Some(node) && matches!(horizon.holder, Some(Holder::ConflictSlot { .. }));
        let matters = is_own || oldest == Some(horizon) || slowdowns.clone().next().is_some();
        if matters {
            chain.extend(holder(horizon, node, now));
            chain.extend(slowdowns.take(2).map(|slowdown| clients(slowdown, now)));
        }
    }
    chain.extend(feed.and_then(|feed| feedback_loop(feed, now)));
    chain
}

fn input(feed: &Feed, now: Moment) -> Cause {
    let publisher = now.model.subscriptions[feed.index].from;
    let (name, wal) = (&now.model.nodes[publisher].name, per_hour(now.node(publisher).wal_bytes_per_s_now));
    let mut text = format!(
        "Publisher {name} commits {} for subscription {}, and writes {wal} of WAL.",
        tps(feed.input_tps),
        feed.name
    );
    let reading = now.node(publisher);
    let image_share = reading.image_bytes_per_s / reading.wal_bytes_per_s_now;
    if image_share >= waits::MAIN_SHARE {
        let is_early = reading.checkpoint_interval_s < now.node_settings(publisher).checkpoint_timeout_s;
        let (limit, interval) =
            (if is_early { "max_wal_size" } else { "checkpoint_timeout" }, duration(reading.checkpoint_interval_s));
        text += &format!(
            " Full-page images are {} of that, because {limit} triggers a checkpoint every {interval}.",
            percent(image_share)
        );
    }
    Cause { topic: "Input", figure: tps(feed.input_tps), text }
}

fn skipped(feed: &Feed, now: Moment) -> Option<Cause> {
    let is_own_skip = |it: &&Occurrence| it.kind == Kind::Skipped && it.subscription() == Some(feed.index);
    let skips = Some(now.past_occurrences().iter().filter(is_own_skip).count() as f64).filter(|&skips| skips > 0.0)?;
    let text = format!(
        "Subscription {} has skipped {}, whose changes are missing on the subscriber.",
        feed.name,
        plural(skips, "whole transaction")
    );
    Some(Cause { topic: "Skipped", figure: count(skips), text })
}

fn capacity(feed: &Feed, now: Moment) -> Cause {
    let (subscription, reading) = (&now.model.subscriptions[feed.index], now.subscription(feed.index));
    if feed.stall.is_some() {
        let further = match feed.stall {
            Some(Stall::Failing | Stall::FailingForGood | Stall::DisabledByError) => {
                " All later transactions wait. Fix the cause, or SKIP the transaction and lose all of its changes."
            }
            Some(Stall::TimingOut) => {
                " The transaction is not streamed, and the walsender's keepalive waits behind its rows."
            }
            _ => "",
        };
        let text = format!("Subscription {} {}.{further}", feed.name, why_stalled(feed, now));
        return Cause { topic: "Apply", figure: plural(reading.leaders, "worker"), text };
    }
    // A subscription that no transaction is ever published to has no throughput to give.
    if feed.capacity_tps == 0.0 && reading.lag_txns == 0.0 && matches!(feed.state, State::KeepsUp | State::Copying) {
        let text = format!("Subscription {} has nothing to apply.", feed.name);
        return Cause { topic: "Apply", figure: tps(0.0), text };
    }
    // With nothing published, capacity is that of apply, however much else there is to decode.
    let stage = if feed.input_tps == 0.0 && feed.state == State::KeepsUp { Bottleneck::Apply } else { feed.bottleneck };
    let (topic, who) = match stage {
        Bottleneck::Decoding => ("Decoding", "The walsender, which decodes all of that WAL,".into()),
        Bottleneck::Network => ("Network", "The network".into()),
        Bottleneck::Apply if now.model.nodes[subscription.to].is_consumer => ("Apply", "The consumer".into()),
        Bottleneck::Apply if subscription.split.parts > 1 => {
            ("Apply", format!("The slowest of the split's {} subscriptions", subscription.split.parts))
        }
        Bottleneck::Apply if reading.parallel_workers > 0.0 => {
            ("Apply", format!("A leader with {}", plural(reading.parallel_workers, "parallel worker")))
        }
        Bottleneck::Apply => ("Apply", "One apply worker".into()),
    };
    let mut text = format!("{who} can handle {}", tps(feed.capacity_tps));
    let is_behind = !matches!(feed.state, State::KeepsUp | State::Copying | State::Stalled);
    let load = if stage == feed.bottleneck { feed.load } else { reading.apply_load };
    text += &match is_behind {
        true => format!(" and is 100% busy: the bottleneck is {}.", feed.bottleneck.label()),
        false => format!(", so it is {} busy.", percent(load.min(1.0))),
    };
    let spends = |share: f64, on: &str| format!(" It spends {} of its working time {on}", percent(share));
    if is_bound_by_reads(feed, now) {
        text += &spends(reading.read_wait_share, "reading pages from disk one at a time");
        // With little to apply, the CPU is idle for that reason and not for the reads.
        if is_behind || load >= waits::MAIN_SHARE {
            let reads = count(now.node(subscription.to).reads_per_s);
            text += &format!(", so the CPU looks idle and the disks do {reads} reads a second");
        }
        text += ".";
    } else if stage == Bottleneck::Apply && reading.commit_wait_share >= waits::MAIN_SHARE {
        text += &spends(reading.commit_wait_share, "waiting for its own commits, one at a time.");
    }
    let scans = |table: &&Table| {
        table.replica_identity == ReplicaIdentity::FullUnindexed && table.updates + table.deletes > 0.0
    };
    if let Some(table) = subscription.table_sets.iter().flat_map(|&set| &now.model.table_sets[set].tables).find(scans) {
        text += &format!(
            " Table {} has REPLICA IDENTITY FULL and no usable index, so each changed row scans its {} rows.",
            table.name,
            count(table.rows)
        );
    }
    Cause { topic, figure: tps(feed.capacity_tps), text }
}

fn copy(feed: &Feed, now: Moment) -> Option<Cause> {
    let reading = now.subscription(feed.index);
    (reading.tables_pending > 0.0).then(|| {
        let rate = now.subscription_settings(feed.index).copy_bytes_per_s;
        let rate = rate.map_or(String::new(), |rate| format!(", at {} each", per_hour(rate)));
        let workers = plural(reading.sync_workers, "sync worker");
        let text = match now.only_copy_fails(feed.index) {
            true => format!("Subscription {} {}.", feed.name, why_stalled(feed, now)),
            false => format!(
                "The copy has {workers}{rate}. Each worker's slot keeps all WAL from the start of its table's copy \
                 until the table has caught up."
            ),
        };
        Cause { topic: "Copy", figure: format!("{} left", plural(reading.tables_pending, "table")), text }
    })
}

fn backlog(feed: &Feed, now: Moment) -> Option<Cause> {
    let reading = now.subscription(feed.index);
    if feed.state == State::KeepsUp || reading.lag_bytes < 1.0 {
        return None;
    }
    let growth_tps = reading.published_tps_now - reading.applied_tps_now;
    let txns = reading.lag_txns.round();
    let mut text = match txns {
        0.0 => "No transaction is waiting to be applied.".into(),
        1.0 => "One transaction is waiting to be applied.".into(),
        _ => {
            let trend = match count(growth_tps.abs()) {
                rate if rate == "0" => "is steady".into(),
                rate => format!("{} by {rate} a second", if growth_tps > 0.0 { "grows" } else { "falls" }),
            };
            let (txns, age) = (count(txns), duration(reading.lag_s));
            format!("{txns} transactions are waiting to be applied, the oldest for {age}. Their number {trend}.")
        }
    };
    if feed.stall.is_none() && feed.bottleneck == Bottleneck::Apply && reading.unsent_bytes > reading.lag_bytes / 2.0 {
        text += " The walsender waits for apply to read, so most of this shows as WAL not yet sent.";
    }
    if now.worker(feed.index) == WorkerState::InBigTransaction {
        let subscription = &now.model.subscriptions[feed.index];
        let sizes: Vec<_> = (now.past_events().iter())
            .filter_map(|event| match event.action {
                Action::BigTransaction { workload, rows, .. } => Some((&now.model.workloads[workload], rows)),
                _ => None,
            })
            .filter_map(|(workload, rows)| subscription.is_fed_by(workload).then_some(rows))
            .collect();
        text += if txns > 1.0 { " They queue behind" } else { " Apply is busy with" };
        text += &match sizes[..] {
            [rows] => format!(" one transaction of {} rows.", count(rows)),
            _ => " one big transaction.".into(),
        };
    }
    Some(Cause { topic: "Backlog", figure: size(reading.lag_bytes), text })
}

fn slot(verdict: &Verdict, feed: &Feed, now: Moment) -> Option<Cause> {
    let publisher = &verdict.horizons[now.model.subscriptions[feed.index].from];
    let pin = waits::pin(now, feed.index);
    let matters = matches!(feed.state, State::Copying | State::Stalled | State::NeverCatchesUp) || pin.is_some();
    (matters && publisher.retained_wal_bytes >= 1.0).then(|| {
        let mut text = format!("A slot keeps all WAL of server {}, however little of it is published.", publisher.node);
        if let Some(why) = pin {
            text += &format!(" This one is held back because {why}.");
            text += if feed.state == State::KeepsUp { " A faster subscriber would not help." } else { "" };
        }
        if publisher.catalog_age_s > publisher.age_s + 1.0 {
            let age = duration(publisher.catalog_age_s);
            text += &format!(
                " Its catalog_xmin holds back cleanup of the system catalogs by {age}, but not of user tables."
            );
        }
        Cause { topic: "Kept WAL", figure: size(publisher.retained_wal_bytes), text }
    })
}

fn holder(horizon: &Horizon, node: usize, now: Moment) -> Option<Cause> {
    let name = &horizon.node;
    let subscription = |id: SubscriptionId| &now.model.subscriptions[id.0].name;
    let through_feedback = |id: StandbyId, why: &str| {
        format!(
            "Standby {} holds back the xmin horizon of server {name} through hot_standby_feedback{why}.",
            now.model.standbys[id.0].name
        )
    };
    let how = match now.holder(node)? {
        output::Holder::FrozenConflictSlot(id) => {
            format!(
                "The xmin of pg_conflict_detection on server {name} cannot advance while subscription {} has no \
                 worker.",
                subscription(id)
            )
        }
        output::Holder::ConflictSlot(id) => format!(
            "The slot pg_conflict_detection on server {name} keeps each dead row until subscription {} has applied \
             everything that the publisher had committed when the row died.",
            subscription(id)
        ),
        output::Holder::Feedback(id) => through_feedback(id, &feedback(id.0, now)),
        output::Holder::StandbyQuery(id) => through_feedback(id, ", for a query that runs on it"),
        output::Holder::Snapshot => {
            format!("On server {name}, a long query or a transaction that keeps its snapshot may still need old rows.")
        }
        output::Holder::OpenTransaction => format!("A transaction that has written is still open on server {name}."),
        output::Holder::Apply(id) => {
            format!("Subscription {} is applying one big transaction on server {name}.", subscription(id))
        }
        output::Holder::Copy(_) => {
            format!("An initial copy holds back the xmin horizon of server {name} until its table is copied.")
        }
    };
    let text = format!("{how} {} rows are dead but not yet removable.", count(horizon.dead_versions.round()));
    (now.node(node).running > 0.0).then(|| Cause { topic: "Horizon", figure: duration(horizon.age_s), text })
}

/// Why a standby's feedback is as old as it is.
fn feedback(standby: usize, now: Moment) -> String {
    let (reading, settings) = (now.standby(standby), now.standby_settings(standby));
    if reading.connected == 0.0 {
        ": it is disconnected, and its slot keeps the last xmin that it sent".into()
    } else if settings.wal_receiver_status_interval_s == 0.0 {
        ": with wal_receiver_status_interval at 0 it reported once, on connecting, and never again".into()
    } else if settings.recovery_min_apply_delay_s > 0.0 {
        format!(": recovery_min_apply_delay keeps its replay {} behind", duration(reading.replay_lag_s))
    } else {
        format!(", which it renews every {}", duration(settings.wal_receiver_status_interval_s))
    }
}

fn clients(slowdown: &Slowdown, now: Moment) -> Cause {
    let reading = now.workload(slowdown.index);
    let tables = &now.model.table_sets[now.model.workloads[slowdown.index].table_set].tables;
    let costliest = now.run.timelines.costliest_tables[slowdown.index].at(now.t_s);
    let hottest = costliest.map(|table| &tables[table]).map_or_else(String::new, |table| match table.is_queue {
        true => format!(", mostly at the head of queue table {}", table.name),
        false => format!(", mostly on the {} of table {}", plural(table.target_rows(), "hot row"), table.name),
    });
    let text = format!(
        "Workload {} spends {} of each transaction stepping over dead rows{hottest}, and runs at {} instead of {}.",
        slowdown.workload,
        percent(reading.version_cost_s / reading.latency_s),
        tps(slowdown.tps),
        count(slowdown.unheld_tps)
    );
    Cause { topic: "Clients", figure: format!("−{}", percent(slowdown.loss)), text }
}

fn feedback_loop(feed: &Feed, now: Moment) -> Option<Cause> {
    let reading = now.subscription(feed.index);
    (reading.version_cost_share >= NOTABLE_SHARE && feed.stall.is_none()).then(|| {
        let share = percent(reading.version_cost_share);
        let mut text = format!("Apply spends {share} of its working time stepping over dead rows");
        text += match feed.state {
            State::Collapsed => ". That adds lag, and more lag keeps more dead rows.",
            _ => ".",
        };
        let clean_tps = reading.clean_capacity_tps_now;
        if feed.state != State::KeepsUp && clean_tps > feed.capacity_tps {
            let enough = if clean_tps > feed.input_tps { "enough" } else { "still not enough" };
            text += &format!(" Without dead rows it could handle {}, which is {enough}.", tps(clean_tps));
        }
        Cause { topic: "Loop", figure: share, text }
    })
}
