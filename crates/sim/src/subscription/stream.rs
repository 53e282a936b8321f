//! One kind of change that a subscription follows: the transactions of one table set, or the rows of its big ones.

use super::cost::{Cost, Unit};
use super::parallel::Lanes;
use crate::Machine;
use crate::ledger::{Column, Row};
use crate::model::Table;
use crate::server::PageCost;

/// What the subscriber gives a worker.
#[derive(Clone, Copy, Debug)]
pub(super) struct Speeds {
    pub cpu_share: f64,
    /// The waits for one page, and for one commit.
    pub read_s: f64,
    pub commit_s: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Stream {
    /// The publisher's column that counts it.
    pub column: Column,
    pub unit: Unit,
    /// Which of the subscription's table sets it belongs to.
    pub portion: usize,
    /// For the rows of the publisher's own big transactions: the column of those that may be sent before the commit.
    pub streamed_column: Option<Column>,
    pub cost: Cost,
    pub lanes: Lanes,
    /// The column when the run began, and as far as it has been applied.
    pub opening: f64,
    pub applied: f64,
    /// How far a parallel worker has got with rows whose commit has not arrived.
    pub applied_ahead: f64,

    /// What one unit's pages cost: index entries for updates that find no room, and reads.
    pub moved_s: f64,
    pub reads: f64,
    /// One unit's present waits, for those reads and for its commit.
    pub read_wait_s: f64,
    pub commit_wait_s: f64,
    /// One unit's present time: in the worker that applies it, on the CPU, among dead versions, and between two commits.
    pub alone_s: f64,
    pub cpu_s: f64,
    pub versions_s: f64,
    pub spacing_s: f64,
    /// Units a second that are expected to be applied.
    pub rate: f64,
}

impl Stream {
    pub(super) fn new(column: Column, unit: Unit, portion: usize, streamed_column: Option<Column>) -> Self {
        Self {
            column,
            unit,
            portion,
            streamed_column,
            cost: Cost::default(),
            lanes: Lanes::Free(1.0),
            opening: 0.0,
            applied: 0.0,
            applied_ahead: 0.0,
            moved_s: 0.0,
            reads: 0.0,
            read_wait_s: 0.0,
            commit_wait_s: 0.0,
            alone_s: 0.0,
            cpu_s: 0.0,
            versions_s: 0.0,
            spacing_s: 0.0,
            rate: 0.0,
        }
    }

    /// Takes note of what the pages of its `tables` now cost on the subscriber.
    pub(super) fn price_pages(&mut self, tables: &[Table], costs: &[PageCost]) {
        (self.moved_s, self.reads) = (0.0, 0.0);
        let Some(entry_s) = self.cost.entry_s else { return };
        for ((table, cost), &share) in tables.iter().zip(costs).zip(&self.cost.applied_shares) {
            if self.unit == Unit::BigRow {
                self.reads += share * cost.reads_in_order(table);
            } else {
                self.moved_s += share
                    * (table.updates - table.indexed_updates)
                    * cost.moved_share
                    * table.entries_per_row()
                    * entry_s;
                self.reads += share * cost.reads(table, table.updates + table.deletes);
            }
        }
    }

    /// Works out one unit's time among the subscriber's `tuples`. Nothing in apply reads ahead, so its waits add up.
    pub(super) fn price(&mut self, tuples: &Row, speeds: Speeds, machine: &Machine) {
        let cost = &self.cost;
        self.versions_s = cost.versions.dot(tuples);
        self.cpu_s = cost.cpu_s + self.moved_s + cost.scans.dot(tuples) + self.versions_s;
        (self.read_wait_s, self.commit_wait_s) = (self.reads * speeds.read_s, cost.commits * speeds.commit_s);
        self.alone_s = self.cpu_s / speeds.cpu_share + self.waits_s();
        self.spacing_s = self.spacing_for(self.alone_s, machine);
    }

    /// One unit's time that needs no core.
    pub(super) fn waits_s(&self) -> f64 {
        self.cost.sleep_s + self.read_wait_s + self.commit_wait_s
    }

    /// The time between two commits if there were no dead versions.
    pub(super) fn clean_spacing_s(&self, machine: &Machine) -> f64 {
        let on_cpu_s = self.alone_s - self.waits_s();
        let versions_s = if self.versions_s > 0.0 { on_cpu_s * self.versions_s / self.cpu_s } else { 0.0 };
        self.spacing_for(self.alone_s - versions_s, machine)
    }

    /// 1 if its units are transactions, and otherwise 0.
    pub(super) fn txns(&self) -> f64 {
        f64::from(self.unit == Unit::Transaction)
    }

    fn spacing_for(&self, alone_s: f64, machine: &Machine) -> f64 {
        self.lanes.spacing_s(alone_s, self.cost.rows + self.cost.commits, self.cost.commits, machine)
    }
}
