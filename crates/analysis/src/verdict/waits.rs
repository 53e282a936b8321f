//! Troubles that are not lag: writes that stop or wait, and what servers keep for open transactions and quiet slots.

use pghorizon_sim::model::{CommitLevel, Link};
use pghorizon_sim::output::{Awaited, Pin};

use super::{Cause, Feed, HARMLESS_AGE_S, Horizon};
use crate::Scope;
use crate::moment::Moment;
use crate::words::{count, duration, percent, plural, size, tps};

/// The share of a transaction's time from which a wait for other servers, or for the disk, sets its throughput.
pub(super) const MAIN_SHARE: f64 = 0.5;
/// Clients that come this close to their rate are not slowed, however long each waits.
const AT_RATE: f64 = 0.95;

/// Why a node's writes have stopped, though it is up.
pub(super) fn halt(now: Moment, scope: &Scope) -> Option<String> {
    let mut nodes =
        (0..now.model.nodes.len()).filter(|&node| scope.touches(now.model, node) && now.node(node).running > 0.0);
    nodes.find_map(|node| {
        let (name, reading) = (&now.model.nodes[node].name, now.node(node));
        if reading.accepts_writes == 0.0 {
            let of_tables =
                Horizon::of(now, node).holder.filter(|_| reading.horizon_age_s >= reading.catalog_horizon_age_s);
            let holder = of_tables.map_or("a slot".into(), |holder| holder.label());
            let age = count(reading.xid_age);
            return Some(format!(
                "Writes on server {name} have stopped to avoid wraparound: {holder} has held VACUUM back for {age} \
                 transactions"
            ));
        }
        (now.awaited(node) == Some(Awaited::Nobody))
            .then(|| format!("Commits on server {name} hang: too few of its synchronous standbys can answer"))
    })
}

/// A workload whose commits wait for another server.
#[derive(Clone, Copy)]
pub(crate) struct Wait {
    pub node: usize,
    pub workload: usize,
    pub link: Link,
    is_queue: bool,
}

impl Wait {
    /// On each node, that of the busiest writer.
    pub(crate) fn all(now: Moment) -> impl Iterator<Item = Self> {
        (0..now.model.nodes.len()).filter_map(move |node| {
            let (link, is_queue) = match now.awaited(node)? {
                Awaited::Answer(link) => (link, false),
                Awaited::Queue(link) => (link, true),
                Awaited::Nobody => return None,
            };
            let workload =
                now.writers_on(node).max_by(|&a, &b| now.workload(a).tps_now.total_cmp(&now.workload(b).tps_now))?;
            Some(Self { node, workload, link, is_queue })
        })
    }

    /// Whether the wait is what limits its throughput.
    pub(crate) fn slows(self, now: Moment) -> bool {
        let (reading, settings) = (now.workload(self.workload), now.workload_settings(self.workload));
        let most_tps = f64::from(settings.clients) / reading.latency_s;
        let is_short = settings
            .rate_tps
            .is_none_or(|rate_tps| most_tps < AT_RATE * rate_tps && reading.tps_now >= AT_RATE * most_tps);
        is_short && reading.remote_wait_s >= MAIN_SHARE * reading.latency_s
    }

    pub(super) fn sentence(self, now: Moment) -> String {
        let (model, reading) = (now.model, now.workload(self.workload));
        let whom = match self.link {
            Link::Standby(standby) => format!("standby {}", model.standbys[standby].name),
            Link::Subscription(subscription) => format!("subscription {}", model.subscriptions[subscription].name),
        };
        let (wait, name) = (duration(reading.remote_wait_s), &model.nodes[self.node].name);
        format!(
            "Commits on server {name} wait for {whom}, which adds {wait} to each transaction. Workload {} runs at {}",
            model.workloads[self.workload].name,
            tps(reading.tps_now)
        )
    }

    /// Whether it is for a flush that the subscription leaves to the WAL writer.
    pub(crate) fn is_for_wal_writer(self, now: Moment) -> bool {
        let is_async = |subscription| now.subscription_settings(subscription).synchronous_commit == CommitLevel::Off;
        now.node_settings(self.node).synchronous_commit == CommitLevel::On
            && matches!(self.link, Link::Subscription(it) if is_async(it))
    }

    pub(super) fn cause(self, now: Moment) -> Cause {
        let why = match self.link {
            _ if self.is_queue => " Apply is at full capacity, so commits queue for it.",
            _ if self.is_for_wal_writer(now) => {
                " The subscription's own synchronous_commit is off, so each commit waits until the subscriber's WAL \
                 writer next wakes and flushes."
            }
            _ => "",
        };
        let figure = duration(now.workload(self.workload).remote_wait_s);
        Cause { topic: "Commit", figure, text: format!("{}.{why}", self.sentence(now)) }
    }
}

/// Why a subscription's slot has not advanced for minutes, apart from any lag. It follows "because".
pub(super) fn pin(now: Moment, subscription: usize) -> Option<String> {
    let publisher = &now.model.nodes[now.model.subscriptions[subscription].from].name;
    Some(
        match now.pin(subscription).filter(|_| now.subscription(subscription).catalog_xmin_age_s > HARMLESS_AGE_S)? {
            Pin::OpenWriter => {
                format!("restart_lsn cannot pass an open transaction that has written on server {publisher}")
            }
            Pin::NoChanges => "its consumer confirms only the changes that it gets, and its tables are quiet".into(),
            Pin::NoKeepalives => "a worker that is behind confirms nothing while wal_sender_timeout is 0".into(),
        },
    )
}

/// The same as a sentence, for the subscription that keeps most.
pub(super) fn kept_wal(feeds: &[Feed], now: Moment, show: fn(f64) -> String) -> Option<String> {
    let kept_bytes = |feed: &Feed| now.subscription(feed.index).restart_lag_bytes;
    let pinned = feeds.iter().filter_map(|feed| Some((feed, pin(now, feed.index)?)));
    let (feed, why) = pinned.max_by(|a, b| kept_bytes(a.0).total_cmp(&kept_bytes(b.0)))?;
    Some(format!("slot of subscription {} keeps {} of WAL, because {why}", feed.name, show(kept_bytes(feed))))
}

/// The clients of a node that spend most of their time waiting for its disks.
pub(super) fn disk_waits(now: Moment, node: usize) -> Option<Cause> {
    let share = |workload: usize| now.workload(workload).disk_wait_s / now.workload(workload).latency_s;
    let own = (0..now.model.workloads.len()).filter(|&it| now.node_of(it) == node && now.workload(it).tps_now > 0.0);
    let workload = own.max_by(|&a, &b| share(a).total_cmp(&share(b))).filter(|&it| share(it) >= MAIN_SHARE)?;
    let (name, figure) = (&now.model.workloads[workload].name, percent(share(workload)));
    let text = format!(
        "Workload {name} spends {figure} of each transaction waiting for the disks of server {}.",
        now.model.nodes[node].name
    );
    Some(Cause { topic: "Disk", figure, text })
}

/// The files of a subscription's large transactions.
pub(super) fn spill(feed: &Feed, now: Moment) -> Option<Cause> {
    let (reading, subscription) = (now.subscription(feed.index), &now.model.subscriptions[feed.index]);
    let places = [
        (reading.spill_bytes, subscription.from, "is not streamed"),
        (reading.spool_bytes, subscription.to, "has no parallel worker"),
    ];
    let (bytes, node, why) = places.into_iter().find(|(bytes, ..)| *bytes >= 1.0)?;
    let text = format!(
        "A large transaction {why}, so it waits in {} of files on server {}.",
        size(bytes),
        now.model.nodes[node].name
    );
    Some(Cause { topic: "Spill", figure: size(bytes), text })
}

/// Which of a node's idle sessions hold anything back.
pub(super) fn idle_sessions(now: Moment, node: usize) -> Option<Cause> {
    let kinds = [
        ((true, None), "written, which holds back the xmin horizon and every slot's restart_lsn"),
        ((false, Some(true)), "a snapshot, which holds back the xmin horizon"),
        ((false, Some(false)), "only read at READ COMMITTED, which holds nothing back"),
    ];
    let say = |((has_written, needs_snapshot), what): ((bool, Option<bool>), &str)| {
        let is_one = |&(_, has_snapshot, wrote): &(f64, bool, bool)| {
            wrote == has_written && needs_snapshot.is_none_or(|it| it == has_snapshot)
        };
        let count = now.idle_sessions(node).filter(is_one).count();
        (count > 0).then(|| format!(" {count} {} {what}.", if count == 1 { "has" } else { "have" }))
    };
    let figure = plural(now.idle_sessions(node).count() as f64, "session");
    let of_kinds: String = kinds.into_iter().filter_map(say).collect();
    let text = format!("Server {} has {figure} idle in transaction.{of_kinds}", now.model.nodes[node].name);
    (!of_kinds.is_empty()).then_some(Cause { topic: "Idle", figure, text })
}
