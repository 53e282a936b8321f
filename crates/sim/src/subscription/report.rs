//! What a subscription reports: what it makes its servers keep, its status and its readings.

use super::slot::SlotState;
use super::stream::Stream;
use super::{Status, Subscription};
use crate::ledger::{Catalog, Ledger, Position, Row, TIME};
use crate::model::{Machine, Streaming};
use crate::output::{Stall, SubscriptionReading, WorkerState};
use crate::rounding::excess;
use crate::server::Primary;

impl Subscription {
    /// The oldest place that its slots still need, those of its table syncs too.
    pub(crate) fn slot_position(&self) -> Option<Position> {
        self.slot.restart().into_iter().chain(self.syncs.slot_positions()).reduce(f64::min)
    }

    /// The publisher's time at its `confirmed_flush_lsn`.
    pub(crate) fn confirmed_s(&self) -> Option<f64> {
        self.slot.confirmed_s()
    }

    /// The same at the oldest `catalog_xmin` of its slots.
    pub(crate) fn catalog_xmin_s(&self, ledger: &Ledger) -> Option<f64> {
        let of_copies = self.syncs.slot_positions().map(|position| ledger.at(position, TIME));
        self.slot.xmin_s().into_iter().chain(of_copies).reduce(f64::min)
    }

    /// The files that large transactions take on the publisher, and on the subscriber (`ReorderBufferSerializeTXN`,
    /// `stream_write_change`). They go with the worker.
    pub(crate) fn spilled_bytes(&self, publisher: &Primary, ledger: &Ledger) -> [f64; 2] {
        if !self.worker.is_running() {
            return [0.0; 2];
        }
        let (buffered_bytes, sent_bytes) = self.apply.large_bytes(ledger);
        match self.spec.settings.streaming {
            Streaming::Off => [buffered_bytes.max(publisher.transactions().spilled_bytes(self.apply.applied_s())), 0.0],
            Streaming::Parallel if self.worker.parallel_workers() > 0 => [0.0; 2],
            Streaming::On | Streaming::Parallel => [0.0, if self.is_consumer { 0.0 } else { sent_bytes }],
        }
    }

    pub(crate) fn retained_wal_bytes(&self, ledger: &Ledger) -> f64 {
        let wal = self.apply.wal();
        self.slot_position().map_or(0.0, |position| ledger.latest()[wal] - ledger.at(position, wal))
    }

    /// The most dead versions that a row of its hottest tables has, and the table set of that row.
    pub(crate) fn hot_row(&self, subscriber: &Primary, ledger: &Ledger, catalog: &Catalog) -> (f64, usize) {
        let rows = self.spec.table_sets.iter().filter_map(|&set| {
            subscriber.hottest_table(set, ledger, catalog).map(|(dead, table)| (dead / table.target_rows(), set))
        });
        rows.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
    }

    pub(crate) fn depends_on_phase(&self) -> bool {
        self.retainer.depends_on_phase()
    }

    /// How it did in the step that has just ended.
    pub(crate) fn status(&self, ledger: &Ledger, rates: &Row) -> Status {
        let (lag_s, lag_txns) = match self.slot.exists() {
            true => (self.apply.lag_s(ledger), self.apply.pending(ledger, Stream::txns)),
            false => (0.0, 0.0),
        };
        let (load, has_backlog) = (self.apply.load(), self.has_backlog(ledger));
        let state = match self.worker.stall() {
            Some(stall) => WorkerState::Stalled(stall),
            None if !self.syncs.is_over() => WorkerState::Copying,
            None if load.slowest_s() > 1.0 => WorkerState::Overloaded,
            None if self.leader_is_in_big_transaction => WorkerState::InBigTransaction,
            None if has_backlog || self.apply.has_backlog() => WorkerState::Draining,
            None => WorkerState::Current,
        };
        let starved = if let WorkerState::Stalled(Stall::Starved(pool)) = state { Some(pool) } else { None };
        Status {
            state,
            shortage: starved.or(self.syncs.shortage()).or(self.parallel_shortage),
            pin: self.slot.pin(),
            copy_fault: self.syncs.fault(),
            load,
            input_tps: self.apply.input_tps(rates),
            lag_s,
            lag_txns,
            healthy_lag_s: self.healthy_lag_s(),
            has_backlog: lag_s > 0.0 && (has_backlog || self.slot.state == SlotState::Lost),
            commits: self.apply.commits(),
        }
    }

    /// With running totals in place of means. As a whole, a split filters out only what
    /// `row_filter` does, so `as_whole` counts only its own share.
    pub(crate) fn reading(
        &self,
        publisher: &Primary,
        ledger: &Ledger,
        rates: &Row,
        machine: &Machine,
        as_whole: bool,
    ) -> SubscriptionReading {
        let applying = self.apply.reading(ledger, rates, self.worker.stall().is_none(), machine);
        let exists = f64::from(self.slot.exists());
        let (wal, now_s, passed) = (self.apply.wal(), ledger.now_s(), self.spec.row_filter);
        let [spill_bytes, spool_bytes] = self.spilled_bytes(publisher, ledger);
        let unconfirmed = |t_s: f64| excess(ledger.latest()[wal], ledger.at_time(t_s, wal));
        SubscriptionReading {
            restart_lag_bytes: self.slot.kept_bytes(ledger, wal),
            unconfirmed_bytes: self.slot.confirmed_s().map_or(exists * applying.lag_bytes, unconfirmed),
            catalog_xmin_age_s: self.slot.xmin_s().map_or(0.0, |xmin_s| now_s - xmin_s),
            slot_active: f64::from(self.slot_is_active()),
            spill_bytes,
            spool_bytes,
            apply_errors: self.faults.errors(),
            lag_txns: exists * applying.lag_txns,
            lag_bytes: exists * applying.lag_bytes,
            lag_s: exists * applying.lag_s,
            unsent_bytes: exists * applying.unsent_bytes,
            retained_wal_bytes: self.retained_wal_bytes(ledger),
            leaders: f64::from(self.worker.is_running()),
            parallel_workers: f64::from(self.worker.parallel_workers()),
            sync_workers: f64::from(self.syncs.workers()),
            retaining: f64::from(self.retains()),
            horizon_age_s: self.retainer.age_s(ledger.now_s()),
            healthy_round_s: self.retainer.healthy_round_s(),
            tables_pending: self.syncs.tables_pending() as f64,
            has_slot: exists,
            slot_lost: f64::from(self.slot.state == SlotState::Lost),
            filtered_rows: if as_whole { applying.applied_rows * (1.0 / passed - 1.0) } else { applying.filtered_rows },
            pending_rows: if as_whole {
                self.apply.pending(ledger, |it| it.cost.rows) / passed
            } else {
                applying.pending_rows
            },
            ..applying
        }
    }
}
