//! What a node keeps on its disk, against `disk_free` and `max_slot_wal_keep_size`.

use crate::model::NodeSettings;
use crate::timers::{Timer, Timers};

/// A size, and how fast it grew in the last step.
#[derive(Clone, Copy, Debug, Default)]
struct Gauge {
    bytes: f64,
    bytes_per_s: f64,
}

impl Gauge {
    fn advance(&mut self, bytes: f64, step_s: f64) {
        *self = Self { bytes, bytes_per_s: (bytes - self.bytes) / step_s };
    }

    fn time_to_s(self, limit_bytes: Option<f64>) -> Option<f64> {
        limit_bytes.filter(|_| self.bytes_per_s > 0.0).map(|limit| (limit - self.bytes) / self.bytes_per_s)
    }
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
            retained_wal: Gauge { bytes: retained_wal_bytes, bytes_per_s: 0.0 },
            used: Gauge::default(),
            opening_wal_bytes: retained_wal_bytes,
            opening_table_bytes: table_bytes,
        }
    }

    pub(crate) fn retained_wal_bytes(&self) -> f64 {
        self.retained_wal.bytes
    }

    pub(crate) fn used_bytes(&self) -> f64 {
        self.used.bytes
    }

    pub(crate) fn is_full(&self, settings: &NodeSettings) -> bool {
        settings.disk_free_bytes.is_some_and(|free_bytes| self.used.bytes > free_bytes)
    }

    pub(crate) fn expect(&self, settings: &NodeSettings, timers: &mut Timers) {
        let waits_s = [
            self.used.time_to_s(settings.disk_free_bytes),
            self.retained_wal.time_to_s(settings.max_slot_wal_keep_size_bytes),
        ];
        waits_s.into_iter().flatten().for_each(|wait_s| timers.expect(Timer::DiskLimit, timers.now_s() + wait_s));
    }

    pub(crate) fn advance(&mut self, retained_wal_bytes: f64, table_bytes: f64, step_s: f64) {
        self.retained_wal.advance(retained_wal_bytes, step_s);
        let wal_growth_bytes = (retained_wal_bytes - self.opening_wal_bytes).max(0.0);
        self.used.advance(wal_growth_bytes + table_bytes - self.opening_table_bytes, step_s);
    }
}
