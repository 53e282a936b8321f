//! The workers, origins, slots and walsenders in use on a node, against its `max_*` limits (`launcher.c`).

use crate::model::Limits;
use crate::output::Pool;

/// The logical replication launcher is a background worker too.
const LAUNCHERS: u32 = 1;

/// What is in use. It is counted from scratch in every step, so nothing has to be released.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pools {
    limits: Limits,
    workers: u32,
    origins: u32,
    slots: u32,
    walsenders: u32,
    has_conflict_slot: bool,
}

impl Pools {
    pub(crate) fn empty(limits: Limits) -> Self {
        Self { limits, workers: 0, origins: 0, slots: 0, walsenders: 0, has_conflict_slot: false }
    }

    /// Leader and sync workers, which each have an origin.
    pub(crate) fn take_workers(&mut self, workers: u32) {
        self.workers += workers;
        self.origins += workers;
    }

    /// Takes as many of the wanted workers as there is room for.
    pub(crate) fn take_parallel_workers(&mut self, wanted: u32) -> u32 {
        let room = self.limits.max_worker_processes.saturating_sub(LAUNCHERS);
        let taken = wanted.min(room.min(self.limits.max_logical_replication_workers).saturating_sub(self.workers));
        self.workers += taken;
        taken
    }

    pub(crate) fn take_for_sending(&mut self, walsenders: u32, slots: u32) {
        self.walsenders += walsenders;
        self.slots += slots;
    }

    /// One slot serves every subscription that retains.
    pub(crate) fn take_conflict_slot(&mut self) {
        self.slots += u32::from(!self.has_conflict_slot);
        self.has_conflict_slot = true;
    }

    /// What keeps any further worker from starting (`logicalrep_worker_launch`).
    pub(crate) fn worker_shortage(&self) -> Option<Pool> {
        if self.has_conflict_slot && self.slots > self.limits.max_replication_slots {
            // The launcher fails on its own slot before it starts anything.
            Some(Pool::ConflictSlot)
        } else if self.workers >= self.limits.max_logical_replication_workers {
            Some(Pool::LogicalWorkers)
        } else {
            (self.workers + LAUNCHERS >= self.limits.max_worker_processes).then_some(Pool::WorkerProcesses)
        }
    }

    pub(crate) fn origin_shortage(&self) -> Option<Pool> {
        (self.origins >= self.limits.max_active_replication_origins).then_some(Pool::Origins)
    }

    /// What keeps this node from serving one more connection.
    pub(crate) fn sending_shortage(&self, needs_slot: bool) -> Option<Pool> {
        if self.walsenders >= self.limits.max_wal_senders {
            Some(Pool::WalSenders)
        } else {
            (needs_slot && self.slots >= self.limits.max_replication_slots).then_some(Pool::PublisherSlots)
        }
    }

    /// `limits`, raised wherever they would not hold what is in use.
    pub(crate) fn widen(&self, limits: Limits) -> Limits {
        Limits {
            max_worker_processes: limits.max_worker_processes.max(self.workers + LAUNCHERS),
            max_logical_replication_workers: limits.max_logical_replication_workers.max(self.workers),
            max_active_replication_origins: limits.max_active_replication_origins.max(self.origins),
            max_replication_slots: limits.max_replication_slots.max(self.slots),
            max_wal_senders: limits.max_wal_senders.max(self.walsenders),
        }
    }
}
