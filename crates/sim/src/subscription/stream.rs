//! One kind of change that a subscription follows: the transactions of one table set, or the rows of its big ones.

use super::cost::{Cost, Unit};
use super::parallel::Lanes;
use crate::Machine;
use crate::ledger::{Column, Row};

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
            alone_s: 0.0,
            cpu_s: 0.0,
            versions_s: 0.0,
            spacing_s: 0.0,
            rate: 0.0,
        }
    }

    /// Works out one unit's time among the subscriber's `tuples`.
    pub(super) fn price(&mut self, tuples: &Row, cpu_share: f64, machine: &Machine) {
        let cost = &self.cost;
        self.versions_s = cost.versions.dot(tuples);
        self.cpu_s = cost.cpu_s + cost.scans.dot(tuples) + self.versions_s;
        self.alone_s = self.cpu_s / cpu_share + cost.sleep_s;
        self.spacing_s = self.spacing_for(self.alone_s, machine);
    }

    /// The time between two commits if there were no dead versions.
    pub(super) fn clean_spacing_s(&self, machine: &Machine) -> f64 {
        let on_cpu_s = self.alone_s - self.cost.sleep_s;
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
