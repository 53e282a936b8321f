//! What one transaction of the publisher means for one part of a subscription.

use super::split::{Share, commit_chance};
use crate::ledger::{Catalog, Records, Terms};
use crate::model::tables::SENT_COMMIT_BYTES;
use crate::model::{ApplyPace, Machine, NodeId, ReplicaIdentity, Subscription, Table, TableSet};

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
    /// In the walsender, which holds all rows whatever the filter.
    pub buffered_bytes: f64,
    /// Changing the rows and committing, with nothing retained.
    pub cpu_s: f64,
    /// Triggers and the like.
    pub sleep_s: f64,
    /// What it pays for each dead version, and for each live row where it has to scan.
    pub versions: Terms,
    pub scans: Terms,
    /// By table: the fraction of its changes that are applied, which pay for its pages.
    pub applied_shares: Vec<f64>,
    /// The time of one index entry. `None` for a consumer, and where a measured throughput already includes page costs.
    pub entry_s: Option<f64>,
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
    /// By table: the fraction of the `count` tables of that kind whose initial sync is over. The leader skips the
    /// others' changes.
    pub ready: Vec<f64>,
}

impl Cost {
    pub(super) fn new(unit: Unit, portion: &Portion, subscription: &Subscription, catalog: &Catalog) -> Self {
        let (whole, machine) = (&catalog.table_sets[portion.table_set], &catalog.machine);
        let big_row = (unit == Unit::BigRow).then(|| whole.big_row());
        let set = big_row.as_ref().unwrap_or(whole);
        let columns = catalog.columns(NodeId(subscription.to), portion.table_set);
        let (subscriber, row_costs) = (NodeId(subscription.to), RowCosts::new(whole, subscription, machine));
        let is_stored = !catalog.is_consumer(subscriber);

        let mut cost = Self {
            published_rows: set.changes(),
            buffered_bytes: set.buffered_bytes(),
            applied_shares: vec![0.0; set.tables.len()],
            entry_s: (is_stored && subscription.settings.measured_apply.is_none()).then_some(row_costs.entry_s),
            ..Self::default()
        };
        let mut wal_bytes = 0.0;
        for (index, (table, columns)) in set.tables.iter().zip(&columns.tables).enumerate() {
            let (share, ready) = (portion.shares[index], portion.ready[index]);
            let rows = share.changes(table);
            if rows == 0.0 {
                continue;
            }
            cost.applied_shares[index] = ready * rows / table.changes();
            cost.rows += rows;
            cost.sent_bytes += table.sent_bytes() * rows / table.changes();
            wal_bytes += table.wal_bytes() * rows / table.changes();
            cost.cpu_s +=
                ready * (share.inserts * row_costs.inserts_s(table) + share.rows * row_costs.lookups_s(table));
            cost.sleep_s += ready * rows * extra_row_s(subscription, portion.table_set, index);
            if !is_stored {
                continue;
            }
            let lookups = ready * share.rows * (table.updates + table.deletes);
            cost.versions.push(columns.dead, lookups / table.target_rows() * machine.apply_version_ns * 1e-9);
            if table.replica_identity == ReplicaIdentity::FullUnindexed {
                // The scan ends at the row, which is half-way on average.
                let tuple_s = 0.5 * lookups / f64::from(table.count) * machine.apply_scan_ns * 1e-9;
                cost.scans.push(columns.live, tuple_s);
                cost.versions.push(columns.dead, tuple_s);
            }
            cost.same_row_chance += lookups * (table.updates + table.deletes) / table.target_rows();
            cost.effects.push(columns.dead, lookups);
            cost.effects.push(columns.live, share.inserts * table.inserts - share.rows * table.deletes);
        }

        if unit == Unit::Transaction {
            cost.commits = commit_chance(set, &portion.shares, subscription.split);
            cost.cpu_s += cost.commits * row_costs.insert_s;
            cost.sent_bytes += cost.commits * SENT_COMMIT_BYTES;
        }
        if !is_stored {
            return cost;
        }
        let written = Records { rows: cost.rows, row_bytes: wal_bytes, commits: cost.commits, has_origin: true };
        catalog.wal(subscriber).write(written, &mut cost.effects);
        if let Some(received) = columns.received.filter(|_| cost.rows > 0.0) {
            let column = if unit == Unit::Transaction { received.txns } else { received.big_rows };
            cost.effects.push(column, cost.rows / cost.published_rows);
        }
        cost
    }
}

/// What each kind of change takes an apply worker. A measured throughput is turned into those times here, and nowhere
/// else.
#[derive(Clone, Copy, Debug)]
pub(super) struct RowCosts {
    /// An update or a delete.
    update_s: f64,
    /// An insert or a commit.
    pub insert_s: f64,
    entry_s: f64,
}

impl RowCosts {
    pub(super) fn new(set: &TableSet, subscription: &Subscription, machine: &Machine) -> Self {
        let for_update = |update_s: f64| Self {
            update_s,
            insert_s: update_s * machine.apply_insert_pct / 100.0,
            entry_s: update_s * machine.apply_index_pct / 100.0,
        };
        let updates = for_update(1.0).txn_s(set);
        for_update(match subscription.settings.measured_apply {
            Some(ApplyPace::TxnsPerS(tps)) if updates > 0.0 => 1.0 / tps / updates,
            Some(ApplyPace::WalBytesPerS(rate)) if updates > 0.0 => set.wal_bytes() / rate / updates,
            _ => machine.apply_update_s(),
        })
    }

    pub(super) fn txn_s(self, set: &TableSet) -> f64 {
        set.tables.iter().map(|table| self.changes_s(table)).sum::<f64>() + set.commits() * self.insert_s
    }

    /// One transaction's changes to a table.
    pub(super) fn changes_s(self, table: &Table) -> f64 {
        self.inserts_s(table) + self.lookups_s(table)
    }

    fn inserts_s(self, table: &Table) -> f64 {
        table.inserts * (self.insert_s + f64::from(table.indexes) * self.entry_s)
    }

    fn lookups_s(self, table: &Table) -> f64 {
        (table.updates + table.deletes) * self.update_s + table.indexed_updates * table.entries_per_row() * self.entry_s
    }
}

pub(super) fn extra_row_s(subscription: &Subscription, table_set: usize, table: usize) -> f64 {
    let costs = subscription.settings.extra_row_costs.iter();
    costs.filter(|cost| cost.table_set == table_set && cost.table == table).map(|cost| cost.cost_s).sum()
}
