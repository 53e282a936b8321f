//! Starting and stopping workers within each server's pools (`launcher.c`).

use super::World;
use super::part::Slot;
use crate::model::Streaming;
use crate::output::{Kind, Pool, StopCause, Subject};

/// What is in use on a node.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    workers: u32,
    origins: u32,
    slots: u32,
    senders: u32,
    has_conflict_slot: bool,
    pub retained_wal_bytes: f64,
}

/// Attempts that are `wal_retrieve_retry_interval` apart. Those that must fail take no step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Retry {
    next_s: f64,
    failing: bool,
    /// The shortage that was last logged.
    pub shortage: Option<Pool>,
}

impl Retry {
    /// Whether an attempt is made now and succeeds; otherwise when one next could.
    pub fn attempt(&mut self, now_s: f64, possible: bool, interval_s: f64) -> Result<(), f64> {
        if self.failing && self.next_s < now_s {
            self.next_s += ((now_s - self.next_s) / interval_s - 1e-9).ceil() * interval_s;
        }
        self.failing = !possible;
        let is_due = now_s >= self.next_s;
        if is_due {
            self.next_s = now_s + interval_s;
        }
        match (possible, is_due) {
            (true, true) => Ok(()),
            (true, false) => Err(self.next_s),
            (false, _) => Err(f64::INFINITY),
        }
    }

    /// Lets the next attempt be made at once.
    pub fn succeed(&mut self) {
        self.next_s = 0.0;
    }
}

impl World {
    /// `CREATE SUBSCRIPTION`, which needs a connection to the publisher and a slot there.
    pub(super) fn create_slots(&mut self) {
        self.count_usage();
        for index in 0..self.parts.len() {
            let subscription = &self.model.subscriptions[self.parts[index].subscription];
            let (from, enabled) = (subscription.from, subscription.settings.enabled);
            if let Some(pool) = self.publisher_shortage(from, true) {
                self.log(self.parts[index].subject, Kind::Starved(pool));
            } else {
                self.parts[index].slot = Slot::Held;
                self.nodes[from].usage.slots += 1;
                self.nodes[from].usage.senders += u32::from(enabled);
            }
        }
    }

    /// Leaders come first, then table syncs, and parallel workers take what is left.
    pub(super) fn launch_workers(&mut self) {
        for index in 0..self.parts.len() {
            if let Some(cause) = self.parts[index].has_leader.then(|| self.obstacle(index)).flatten() {
                self.stop_workers(index, cause);
            }
        }
        self.count_usage();
        for index in 0..self.parts.len() {
            if !self.parts[index].has_leader {
                self.launch_leader(index);
            }
        }
        for index in 0..self.parts.len() {
            self.launch_syncs(index);
        }
        for index in 0..self.parts.len() {
            self.launch_parallel_workers(index);
        }
    }

    pub(super) fn stop_workers(&mut self, index: usize, cause: StopCause) {
        if !self.parts[index].has_leader {
            return;
        }
        self.abandon_syncs(index);
        let part = &mut self.parts[index];
        part.has_leader = false;
        part.rounds = None;
        part.feed.roll_back();
        if !matches!(cause, StopCause::Crashed | StopCause::ConnectionLost) {
            // A worker that exits on purpose is not made to wait (`ApplyLauncherForgetWorkerStartTime`).
            part.retry = Retry::default();
        }
        self.disturbed_s = self.now_s;
        self.log(self.parts[index].subject, Kind::WorkerStopped(cause));
    }

    /// What keeps a leader or a sync worker from starting (`logicalrep_worker_launch`).
    pub(super) fn shortage(&self, index: usize, needs_slot: bool) -> Option<Pool> {
        let subscription = &self.model.subscriptions[self.parts[index].subscription];
        let (usage, limits) = (self.nodes[subscription.to].usage, self.model.nodes[subscription.to].settings.limits);
        if usage.has_conflict_slot && usage.slots > limits.max_replication_slots {
            // The launcher fails on its own slot before it starts anything.
            Some(Pool::ConflictSlot)
        } else if usage.workers >= limits.max_logical_replication_workers {
            Some(Pool::LogicalWorkers)
        } else if self.free_workers(subscription.to) == 0 {
            Some(Pool::WorkerProcesses)
        } else if usage.origins >= limits.max_active_replication_origins {
            Some(Pool::Origins)
        } else {
            self.publisher_shortage(subscription.from, needs_slot)
        }
    }

    /// Counts a leader or sync worker of a part as running.
    pub(super) fn take_worker(&mut self, index: usize, workers: u32, slots: u32) {
        let subscription = &self.model.subscriptions[self.parts[index].subscription];
        let subscriber = &mut self.nodes[subscription.to].usage;
        subscriber.workers += workers;
        subscriber.origins += workers;
        let publisher = &mut self.nodes[subscription.from].usage;
        publisher.senders += workers;
        publisher.slots += slots;
    }

    pub(super) fn connect_standbys(&mut self) {
        for index in 0..self.replicas.len() {
            let (standby, replica) = (&self.model.standbys[index], &mut self.replicas[index]);
            let connects = standby.settings.connected
                && !replica.slot_lost
                && self.now_s >= replica.cut_until_s
                && !self.nodes[standby.of].disk_full;
            if connects == replica.connected {
                continue;
            }
            let kind = if connects {
                replica.connect(self.now_s);
                Kind::StandbyConnected
            } else {
                replica.disconnect(self.now_s, standby.slot);
                Kind::StandbyDisconnected
            };
            self.disturbed_s = self.now_s;
            self.log(Subject::Standby(index), kind);
        }
    }

    /// Why a part's workers cannot run, apart from the pools.
    fn obstacle(&self, index: usize) -> Option<StopCause> {
        let part = &self.parts[index];
        let subscription = &self.model.subscriptions[part.subscription];
        if part.slot == Slot::None {
            Some(StopCause::Dropped)
        } else if !subscription.settings.enabled {
            Some(StopCause::Disabled)
        } else if self.nodes[subscription.to].disk_full {
            Some(StopCause::Crashed)
        } else if part.slot == Slot::Lost
            || self.nodes[subscription.from].disk_full
            || self.now_s < part.failing_until_s
        {
            Some(StopCause::ConnectionLost)
        } else {
            None
        }
    }

    fn launch_leader(&mut self, index: usize) {
        let obstacle = self.obstacle(index);
        if matches!(obstacle, Some(StopCause::Dropped | StopCause::Disabled)) {
            self.parts[index].retry = Retry::default();
            return;
        }
        self.wake_at(self.parts[index].failing_until_s);
        let shortage = self.shortage(index, false).filter(|_| obstacle.is_none());
        let part = &mut self.parts[index];
        let (subject, to) = (part.subject, self.model.subscriptions[part.subscription].to);
        let interval_s = self.model.nodes[to].settings.wal_retrieve_retry_interval_s;
        let attempt = part.retry.attempt(self.now_s, obstacle.is_none() && shortage.is_none(), interval_s);
        part.has_leader = attempt.is_ok();
        if let Some(pool) = shortage.filter(|&pool| part.retry.shortage.replace(pool) != Some(pool)) {
            self.log(subject, Kind::Starved(pool));
        }
        match attempt {
            Err(next_s) => self.wake_at(next_s),
            Ok(()) => {
                self.parts[index].retry.shortage = None;
                self.take_worker(index, 1, 0);
                self.disturbed_s = self.now_s;
                if self.now_s > 0.0 {
                    self.log(subject, Kind::WorkerStarted);
                }
            }
        }
    }

    fn launch_parallel_workers(&mut self, index: usize) {
        let subscription = &self.model.subscriptions[self.parts[index].subscription];
        let (settings, free) = (&self.model.nodes[subscription.to].settings, self.free_workers(subscription.to));
        let part = &mut self.parts[index];
        let may = part.has_leader && subscription.settings.streaming == Streaming::Parallel && part.sync.is_over();
        let wanted = match settings.patches.parallel_apply {
            _ if !may => 0,
            Some(_) => u32::MAX,
            None => part.feed.streamed_transactions(&self.ledger),
        };
        let workers = wanted.min(settings.max_parallel_apply_workers_per_subscription).min(free);
        self.nodes[subscription.to].usage.workers += workers;
        if std::mem::take(&mut part.stale) || workers != part.parallel_workers {
            part.parallel_workers = workers;
            part.feed.configure(subscription, workers, &self.model, &self.layout);
        }
    }

    fn free_workers(&self, node: usize) -> u32 {
        let limits = self.model.nodes[node].settings.limits;
        // The launcher is a background worker too.
        let pool = limits.max_logical_replication_workers.min(limits.max_worker_processes.saturating_sub(1));
        pool.saturating_sub(self.nodes[node].usage.workers)
    }

    fn publisher_shortage(&self, node: usize, needs_slot: bool) -> Option<Pool> {
        let (usage, limits) = (self.nodes[node].usage, self.model.nodes[node].settings.limits);
        if usage.senders >= limits.max_wal_senders {
            Some(Pool::WalSenders)
        } else {
            (needs_slot && usage.slots >= limits.max_replication_slots).then_some(Pool::PublisherSlots)
        }
    }

    fn count_usage(&mut self) {
        for node in &mut self.nodes {
            node.usage = Usage::default();
        }
        for (index, standby) in self.model.standbys.iter().enumerate() {
            let usage = &mut self.nodes[standby.of].usage;
            usage.slots += u32::from(standby.slot);
            usage.senders += u32::from(self.replicas.get(index).map_or(standby.settings.connected, |r| r.connected));
        }
        for index in 0..self.parts.len() {
            let part = &self.parts[index];
            let subscription = &self.model.subscriptions[part.subscription];
            let (exists, syncs) = (part.slot != Slot::None, part.sync.workers());
            let subscriber = &mut self.nodes[subscription.to].usage;
            if exists && subscription.settings.retain_dead_tuples && !subscriber.has_conflict_slot {
                subscriber.has_conflict_slot = true;
                subscriber.slots += 1;
            }
            self.take_worker(index, u32::from(part.has_leader) + syncs, u32::from(exists) + syncs);
        }
    }
}
