//! A walsender, which reads all WAL, decodes every row in it, and sends those that are published.

use super::cost::{Cost, RowCosts};
use crate::ledger::{Catalog, Column, Wal};
use crate::model::tables::SENT_COMMIT_BYTES;
use crate::model::{Machine, NodeId, Subscription, Table, TableSet};

#[derive(Clone, Copy, Debug)]
pub(super) struct Sender {
    wal: Wal,
    /// With `origin = none`, it passes over what the publisher's own subscriptions wrote (`FilterByOrigin`).
    skips_origins: bool,
    /// The time for a byte of WAL, for a row or commit, and for a byte of a message.
    wal_byte_s: f64,
    record_s: f64,
    sent_byte_s: f64,
    network_byte_s: f64,
}

impl Sender {
    pub(super) fn new(subscription: &Subscription, catalog: &Catalog) -> Self {
        let (settings, machine) = (&subscription.settings, &catalog.machine);
        // A measured apply throughput shows that decoding is at least that fast, so decoding must not become the
        // bottleneck.
        let sets = subscription.table_sets.iter().map(|&set| &catalog.table_sets[set]);
        let measured = sets.filter(|set| settings.measured_apply.is_some() && set.changes() > 0.0);
        let ratios = measured.map(|set| RowCosts::new(set, subscription, machine).txn_s(set) / txn_s(set, machine));
        let scale = ratios.fold(1.0, f64::min);
        Self {
            wal: catalog.wal(NodeId(subscription.from)),
            skips_origins: subscription.local_origin_only,
            wal_byte_s: scale * machine.decode_s(1.0, 0.0),
            record_s: scale * machine.decode_s(0.0, 1.0),
            sent_byte_s: scale * machine.decode_byte_ns * 1e-9,
            network_byte_s: settings.network_bytes_per_s.map_or(0.0, |all| f64::from(subscription.split.parts) / all),
        }
    }

    /// The publisher's.
    pub(super) fn wal(&self) -> Wal {
        self.wal
    }

    /// The rows and commits that it decodes, in `amount` of each column.
    pub(super) fn records(&self, amount: impl Fn(Column) -> f64) -> f64 {
        (amount(self.wal.records) - if self.skips_origins { amount(self.wal.origin_records) } else { 0.0 }).max(0.0)
    }

    /// Reading and decoding that, whether or not any of it is sent.
    pub(super) fn read_s(&self, amount: impl Fn(Column) -> f64) -> f64 {
        amount(self.wal.bytes) * self.wal_byte_s + self.records(amount) * self.record_s
    }

    /// Making the messages for one unit.
    pub(super) fn send_s(&self, cost: &Cost) -> f64 {
        (cost.rows + cost.commits) * self.record_s + cost.sent_bytes * self.sent_byte_s
    }

    pub(super) fn network_s(&self, cost: &Cost) -> f64 {
        cost.sent_bytes * self.network_byte_s
    }
}

/// Decoding and sending all of one transaction.
fn txn_s(set: &TableSet, machine: &Machine) -> f64 {
    let sent_bytes = set.tables.iter().map(Table::sent_bytes).sum::<f64>() + set.commits() * SENT_COMMIT_BYTES;
    machine.decode_s(set.wal_bytes(), 2.0 * (set.changes() + set.commits()))
        + sent_bytes * machine.decode_byte_ns * 1e-9
}
