//! What one transaction of the publisher means for one part of a subscription.

use super::split::{Share, commit_chance};
use crate::ledger::{Catalog, Records, Terms};
use crate::model::tables::SENT_COMMIT_BYTES;
use crate::model::{ApplyPace, Machine, NodeId, ReplicaIdentity, Subscription, TableSet};

/// What a column of the publisher counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    Transaction,
    BigRow,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Cost {
    pub published_rows: f64,
    /// Those that pass the row filter.
    pub rows: f64,
    pub commits: f64,
    pub sent_bytes: f64,
    /// Changing the rows and committing, with nothing retained.
    pub cpu_s: f64,
    /// Triggers and the like.
    pub sleep_s: f64,
    /// What it pays for each dead version, and for each live row where it has to scan.
    pub versions: Terms,
    pub scans: Terms,
    /// The chance that two such transactions change the same row.
    pub same_row_chance: f64,
    /// What it adds to the subscriber's columns.
    pub effects: Terms,
}

/// One part's place in one table set.
#[derive(Clone, Debug)]
pub(super) struct Portion {
    pub table_set: usize,
    pub shares: Vec<Share>,
    /// By table: the fraction of the `count` tables of that kind whose initial sync is over. The leader skips the others' changes.
    pub ready: Vec<f64>,
}

impl Cost {
    pub(super) fn new(unit: Unit, portion: &Portion, subscription: &Subscription, catalog: &Catalog) -> Self {
        let (whole, machine) = (&catalog.table_sets[portion.table_set], &catalog.machine);
        let big_row = (unit == Unit::BigRow).then(|| whole.big_row());
        let set = big_row.as_ref().unwrap_or(whole);
        let columns = catalog.columns(NodeId(subscription.to), portion.table_set);
        let row_s = row_s(whole, subscription, machine);

        let mut cost = Self { published_rows: set.changes(), ..Self::default() };
        let mut wal_bytes = 0.0;
        for (index, (table, columns)) in set.tables.iter().zip(&columns.tables).enumerate() {
            let (share, ready) = (portion.shares[index], portion.ready[index]);
            let rows = share.changes(table);
            if rows == 0.0 {
                continue;
            }
            cost.rows += rows;
            cost.sent_bytes += table.sent_bytes() * rows / table.changes();
            wal_bytes += table.wal_bytes() * rows / table.changes();
            cost.cpu_s += ready * rows * row_s;
            cost.sleep_s += ready * rows * extra_row_s(subscription, portion.table_set, index);

            let lookups = ready * share.rows * (table.updates + table.deletes);
            cost.versions.push(columns.dead, lookups / table.target_rows() * machine.apply_version_ns * 1e-9);
            if table.replica_identity == ReplicaIdentity::FullUnindexed {
                // The scan ends at the row, which is half-way on average. No measurement times a scan, so each
                // tuple is taken to cost what a client pays to step over one.
                let tuple_s = 0.5 * lookups / f64::from(table.count) * machine.client_version_ns * 1e-9;
                cost.scans.push(columns.live, tuple_s);
                cost.versions.push(columns.dead, tuple_s);
            }
            cost.same_row_chance += lookups * (table.updates + table.deletes) / table.target_rows();
            cost.effects.push(columns.dead, lookups);
            cost.effects.push(columns.live, share.inserts * table.inserts - share.rows * table.deletes);
        }

        if unit == Unit::Transaction {
            cost.commits = commit_chance(set, &portion.shares, subscription.split.by);
            cost.cpu_s += cost.commits * row_s;
            cost.sent_bytes += cost.commits * SENT_COMMIT_BYTES;
        }
        let written = Records { row_bytes: wal_bytes, commits: cost.commits, has_origin: true };
        catalog.wal(NodeId(subscription.to)).write(written, &mut cost.effects);
        if let Some(received) = columns.received.filter(|_| cost.rows > 0.0) {
            let column = if unit == Unit::Transaction { received.txns } else { received.big_rows };
            cost.effects.push(column, cost.rows / cost.published_rows);
        }
        cost
    }
}

/// Changing one row, or committing. A measured throughput is turned into that time here, and nowhere else.
pub(super) fn row_s(set: &TableSet, subscription: &Subscription, machine: &Machine) -> f64 {
    let rows_and_commit = set.changes() + set.changes().min(1.0);
    match subscription.settings.measured_apply {
        Some(ApplyPace::TxnsPerS(tps)) if rows_and_commit > 0.0 => 1.0 / tps / rows_and_commit,
        Some(ApplyPace::WalBytesPerS(pace)) if rows_and_commit > 0.0 => set.wal_bytes() / pace / rows_and_commit,
        _ => machine.apply_row_us * 1e-6,
    }
}

pub(super) fn extra_row_s(subscription: &Subscription, table_set: usize, table: usize) -> f64 {
    let costs = subscription.settings.extra_row_costs.iter();
    costs.filter(|cost| cost.table_set == table_set && cost.table == table).map(|cost| cost.cost_s).sum()
}
