//! How a split divides a table's changes among its parts.

use crate::model::{Split, SplitBy, Table, TableSet, TableSplit};

/// One part's share of a table.
#[derive(Clone, Copy, Debug)]
pub(super) struct Share {
    /// Of its rows, and so of its updates and deletes.
    pub rows: f64,
    pub inserts: f64,
}

impl Share {
    pub(super) fn changes(self, table: &Table) -> f64 {
        self.inserts * table.inserts + self.rows * (table.updates + table.deletes)
    }
}

/// The share of `part` in each table of each of `sets`, of which a row filter passes `row_filter`.
pub(super) fn shares(split: Split, row_filter: f64, part: u32, sets: &[&TableSet]) -> Vec<Vec<Share>> {
    let parts = f64::from(split.parts);
    let skewed = |share: f64| share * (1.0 - split.skew) + if part == 0 { split.skew } else { 0.0 };
    // Of `things` dealt out in turn, starting with the part `first`.
    let dealt = |things: f64, first: u32| {
        let turn = f64::from((part + split.parts - first % split.parts) % split.parts);
        skewed(((things - turn) / parts).ceil().max(0.0) / things)
    };

    let mut deal = split.dealer();
    let mut share_of = |set: &TableSet, table: &Table| {
        let key_table = table.split_with.map_or(table, |other| &set.tables[other]);
        let keys = key_table.hot_rows.unwrap_or(key_table.rows).ceil();
        let by_key = if keys >= 1.0 { dealt(keys, 0) } else { skewed(1.0 / parts) };
        if let Some(first) = deal(table) {
            let share = dealt(f64::from(table.count), first);
            Share { rows: share, inserts: share }
        } else if table.split_with.is_some() {
            Share { rows: by_key, inserts: by_key }
        } else if split.by == SplitBy::Range && table.split_by == TableSplit::Key {
            Share { rows: by_key, inserts: skewed(f64::from(part + 1 == split.parts)) }
        } else {
            Share { rows: by_key, inserts: skewed(1.0 / parts) }
        }
    };
    let filtered = |share: Share| Share { rows: share.rows * row_filter, inserts: share.inserts * row_filter };
    sets.iter().map(|set| set.tables.iter().map(|table| filtered(share_of(set, table))).collect()).collect()
}

/// The chance that a transaction has a change for the part, and so costs it a commit.
pub(super) fn commit_chance(set: &TableSet, shares: &[Share], split: Split) -> f64 {
    let misses = |rows: f64, share: f64| libm::pow(1.0 - share.min(1.0), rows.floor()) * (1.0 - share * rows.fract());
    let mut none = 1.0;
    for (table, share) in set.tables.iter().zip(shares) {
        let travels_with_another =
            !split.keeps_whole(table) && table.split_with.is_some_and(|other| set.tables[other].changes() >= 1.0);
        if !travels_with_another {
            none *= misses(table.inserts, share.inserts) * misses(table.updates + table.deletes, share.rows);
        }
    }
    1.0 - none
}
