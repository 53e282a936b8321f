//! Where sliders stop. A typed value may lie anywhere in its field's range.

use super::shortcuts::WORKERS;
use crate::Field;
use crate::Section::{Node, Run, Standby, Subscription, Workload};

impl Field {
    /// The values that a slider offers, in rising order; `None` for a field that has no slider.
    pub fn stops(&self) -> Option<Vec<f64>> {
        let (every_count, more) = match (self.section, self.key) {
            (Run, "duration") => (0..0, "30s 1min 2min 5min 10min 30min 1h 6h 1d 7d 30d"),
            (Node, WORKERS) => (0..17, ""),
            (Standby, "settings.wal_receiver_status_interval" | "settings.recovery_min_apply_delay") => {
                (0..0, "0 1s 5s 10s 20s 30s 1min 2min 5min 10min 30min 1h")
            }
            (Workload, "clients") => (0..33, "40 48 64 96 128"),
            (Workload, "scale") => (0..0, "1 2 5 10 20 30 60 100 200 300 500 1000 3000"),
            (Workload, "rate") => {
                (0..0, "0 10 20 50 100 200 300 500 700 1000 1500 2000 3000 4000 5000 7000 10000 15000 20000 30000")
            }
            (Workload, "wal_per_hour") => {
                (0..0, "100MB 500MB 1GB 2GB 3GB 5GB 7GB 10GB 15GB 20GB 25GB 30GB 40GB 50GB 70GB 100GB 200GB")
            }
            (Subscription, "split") => (1..17, "20 24 32"),
            (Subscription, "max_retention_duration") => (0..0, "0 1s 5s 10s 20s 30s 1min 2min 5min 10min 30min 1h 6h"),
            _ => return None,
        };
        let more = more.split_whitespace().map(|stop| self.parse(stop).ok()?.number());
        every_count.map(|count| Some(f64::from(count))).chain(more).collect()
    }
}
