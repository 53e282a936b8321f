//! What a node keeps on its disk, against `disk_free` and `max_slot_wal_keep_size`.

use super::gauge::Gauge;
use crate::ledger::Position;
use crate::model::NodeSettings;
use crate::timers::Timers;

/// What replication makes a node keep.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kept {
    /// For the slot that is furthest behind.
    pub wal_bytes: f64,
    /// The oldest place that a logical slot needs, and so how far back the catalogs are held.
    pub position: Position,
    /// Files that hold large transactions until they are sent or applied.
    pub spilled_bytes: f64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Disk {
    retained_wal: Gauge,
    /// Beyond what there was at the start.
    used: Gauge,
    opening_wal_bytes: f64,
    opening_table_bytes: f64,
}

impl Disk {
    pub(crate) fn new(retained_wal_bytes: f64, table_bytes: f64) -> Self {
        Self {
            retained_wal: Gauge { amount: retained_wal_bytes, per_s: 0.0 },
            used: Gauge::default(),
            opening_wal_bytes: retained_wal_bytes,
            opening_table_bytes: table_bytes,
        }
    }

    pub(crate) fn retained_wal_bytes(&self) -> f64 {
        self.retained_wal.amount
    }

    pub(crate) fn used_bytes(&self) -> f64 {
        self.used.amount
    }

    pub(crate) fn is_full(&self, settings: &NodeSettings) -> bool {
        settings.disk_free_bytes.is_some_and(|free_bytes| self.used.amount > free_bytes)
    }

    pub(crate) fn expect(&self, settings: &NodeSettings, timers: &mut Timers) {
        self.used.expect(settings.disk_free_bytes, timers);
        self.retained_wal.expect(settings.slot_limit_bytes().filter(|_| self.retained_wal.per_s > 0.0), timers);
    }

    pub(crate) fn advance(&mut self, kept: Kept, table_bytes: f64, step_s: f64) {
        self.retained_wal.advance(kept.wal_bytes, step_s);
        let wal_growth_bytes = (kept.wal_bytes - self.opening_wal_bytes).max(0.0);
        self.used.advance(wal_growth_bytes + kept.spilled_bytes + table_bytes - self.opening_table_bytes, step_s);
    }
}
