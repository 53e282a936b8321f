//! A primary server's tables and disk.

use super::World;
use super::launcher::Usage;
use super::part::Slot;
use crate::Model;
use crate::heap::{Heap, Visit};
use crate::horizon::{Holder, Horizon, is_too_fine};
use crate::layout::Layout;
use crate::ledger::TIME;
use crate::model::Server;
use crate::output::{Kind, Subject};

/// A size, and how fast it grew in the last step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gauge {
    pub bytes: f64,
    bytes_per_s: f64,
}

impl Gauge {
    fn set(&mut self, bytes: f64, step_s: f64) {
        *self = Self { bytes, bytes_per_s: (bytes - self.bytes) / step_s };
    }

    /// How long until it is past `limit`.
    pub fn time_to_s(self, limit: Option<f64>) -> f64 {
        match limit {
            Some(limit) if self.bytes_per_s > 0.0 => (limit - self.bytes) / self.bytes_per_s,
            _ => f64::INFINITY,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct NodeState {
    pub disk_full: bool,
    pub horizon: Horizon,
    /// The xmin of `pg_conflict_detection`.
    pub conflict_xmin_s: Option<f64>,
    /// Whether a retaining subscription without a worker keeps that xmin where it is.
    pub conflict_xmin_frozen: bool,
    /// The oldest transaction that has written and is still open.
    pub writer_s: Option<f64>,
    pub last_xid_s: f64,
    pub usage: Usage,

    /// Of its own clients: commits a second, and how many are inside a writing transaction.
    pub commits_per_s: f64,
    pub writers: f64,

    pub heaps: Vec<Heap>,
    pub vacuum_requested: bool,
    pub retained_wal: Gauge,
    pub disk_used: Gauge,
    opening_retained_wal_bytes: f64,
    opening_table_bytes: f64,
}

impl NodeState {
    /// Also enters the node's rows in the ledger's `first_row`.
    pub fn new(node: usize, model: &Model, layout: &Layout, first_row: &mut [f64]) -> Self {
        let mut heaps = Vec::new();
        for (index, (set, columns)) in model.table_sets.iter().zip(&layout.nodes[node].sets).enumerate() {
            let Some(columns) = columns else { continue };
            let is_used = model.workloads.iter().any(|w| w.server == Server::Node(node) && w.table_set == index);
            let is_copied =
                model.subscriptions.iter().any(|s| s.to == node && s.copy_data && s.table_sets.contains(&index));
            for (table, &columns) in set.tables.iter().zip(&columns.tables) {
                first_row[columns.live] = if is_copied && !is_used { 0.0 } else { table.rows * f64::from(table.count) };
                heaps.push(Heap::new(columns, table, first_row[columns.live]));
            }
        }
        Self { heaps, ..Self::default() }
    }

    pub fn table_bytes(&self) -> f64 {
        self.heaps.iter().map(Heap::bytes).sum()
    }

    /// The oldest running xid, or the next if none runs.
    pub fn oldest_running_s(&self, now_s: f64) -> f64 {
        self.writer_s.unwrap_or(now_s)
    }
}

impl World {
    pub(super) fn open_disks(&mut self) {
        self.measure_retained_wal();
        for node in &mut self.nodes {
            node.retained_wal.bytes = node.usage.retained_wal_bytes;
            node.opening_retained_wal_bytes = node.retained_wal.bytes;
            node.opening_table_bytes = node.table_bytes();
        }
    }

    /// Brings tables and disks up to the end of the step that began at `from_s`.
    pub(super) fn settle_nodes(&mut self, from_s: f64) {
        self.measure_retained_wal();
        let (now_s, step_s) = (self.now_s, self.now_s - from_s);
        let totals = self.ledger.latest();
        for ((node, spec), columns) in self.nodes.iter_mut().zip(&self.model.nodes).zip(&self.layout.nodes) {
            let settings = &spec.settings;
            let naptime_s = settings.autovacuum_naptime_s;
            let last_visit_s = (now_s / naptime_s + 1e-9).floor() * naptime_s;
            let visit = if std::mem::take(&mut node.vacuum_requested) {
                Visit::Manual
            } else if settings.autovacuum && last_visit_s > from_s + 1e-6 {
                Visit::Auto { gap: naptime_s / step_s, since: (now_s - last_visit_s).max(0.0) / step_s }
            } else {
                Visit::None
            };
            let horizon = self.ledger.find(TIME, node.horizon.at(now_s));
            for heap in &mut node.heaps {
                heap.update(totals, self.ledger.at(horizon, heap.columns.dead), visit, settings);
            }

            node.conflict_xmin_s = node.horizon.held_by(Holder::ConflictSlot, now_s);
            if self.rates[columns.xids] > 0.0 {
                node.last_xid_s = now_s;
            }
            node.retained_wal.set(node.usage.retained_wal_bytes, step_s);
            let wal_growth = (node.retained_wal.bytes - node.opening_retained_wal_bytes).max(0.0);
            node.disk_used.set(wal_growth + node.table_bytes() - node.opening_table_bytes, step_s);
        }
    }

    /// Invalidates the slots that keep too much WAL (`InvalidateObsoleteReplicationSlots`), and stops a server whose
    /// disk is full.
    pub(super) fn enforce_disk_limits(&mut self) {
        for index in 0..self.nodes.len() {
            let settings = &self.model.nodes[index].settings;
            let (free_bytes, keep_bytes) = (settings.disk_free_bytes, settings.max_slot_wal_keep_size_bytes);
            let naptime_s = settings.autovacuum_naptime_s;
            if settings.autovacuum && !is_too_fine(naptime_s, self.calm_s()) {
                self.wake_at(((self.now_s / naptime_s + 1e-9).floor() + 1.0) * naptime_s);
            }
            if let Some(keep_bytes) = keep_bytes.filter(|&keep| self.nodes[index].retained_wal.bytes > keep) {
                self.lose_slots(index, keep_bytes);
            }
            let node = &mut self.nodes[index];
            let is_full = free_bytes.is_some_and(|free| node.disk_used.bytes > free);
            if std::mem::replace(&mut node.disk_full, is_full) != is_full {
                self.disturbed_s = self.now_s;
                if is_full {
                    self.log(Subject::Node(index), Kind::DiskFull);
                    self.abort_transactions(index);
                }
            }
        }
    }

    pub(super) fn standby_retained_wal_bytes(&self, standby: usize) -> f64 {
        let (spec, replica) = (&self.model.standbys[standby], &self.replicas[standby]);
        let written = self.ledger.latest()[self.layout.nodes[spec.of].wal];
        if spec.slot && !replica.slot_lost { written - replica.received_wal_bytes } else { 0.0 }
    }

    fn lose_slots(&mut self, node: usize, keep_bytes: f64) {
        self.disturbed_s = self.now_s;
        for index in 0..self.parts.len() {
            let part = &mut self.parts[index];
            if self.model.subscriptions[part.subscription].from == node
                && part.retained_wal_bytes(&self.ledger) > keep_bytes
            {
                part.slot = Slot::Lost;
                part.feed.behind = false;
                self.log(self.parts[index].subject, Kind::SlotLost);
            }
        }
        for index in 0..self.replicas.len() {
            if self.model.standbys[index].of == node && self.standby_retained_wal_bytes(index) > keep_bytes {
                self.replicas[index].slot_lost = true;
                self.replicas[index].feedback = None;
                self.log(Subject::Standby(index), Kind::SlotLost);
            }
        }
    }

    fn measure_retained_wal(&mut self) {
        for node in &mut self.nodes {
            node.usage.retained_wal_bytes = 0.0;
        }
        for part in &self.parts {
            let most = &mut self.nodes[self.model.subscriptions[part.subscription].from].usage.retained_wal_bytes;
            *most = most.max(part.retained_wal_bytes(&self.ledger));
        }
        for standby in 0..self.replicas.len() {
            let bytes = self.standby_retained_wal_bytes(standby);
            let most = &mut self.nodes[self.model.standbys[standby].of].usage.retained_wal_bytes;
            *most = most.max(bytes);
        }
    }
}
