//! What one table's copy takes (`copy_table`).

use crate::ledger::{Catalog, Records, TableColumns, Terms};
use crate::model::pages::PAGE_BYTES;
use crate::model::{IndexBuild, NodeId, Storage, Subscription, Table};

/// The copy of some of a table's rows.
#[derive(Clone, Debug)]
pub(super) struct Copy {
    pub copy_s: f64,
    /// `CREATE INDEX`, if that comes after.
    pub index_s: f64,
    /// What it adds to the subscriber each second, and the rows among that.
    pub effects_per_s: Terms,
    pub rows_per_s: f64,
    pub columns: TableColumns,
}

/// The rows of one table.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rows {
    /// All that the publisher has, and those that pass the filters.
    pub scanned: f64,
    pub copied: f64,
    /// Of those, the ones from before the run. Later ones are counted as the leader passes them.
    pub old: f64,
}

impl Copy {
    /// `storage` is the subscriber's.
    pub(super) fn new(
        (set, table): (usize, usize),
        rows: Rows,
        spec: &Subscription,
        storage: Storage,
        catalog: &Catalog,
    ) -> Self {
        let (subscriber, machine, settings) = (NodeId(spec.to), &catalog.machine, &spec.settings);
        let (columns, table) = (catalog.columns(subscriber, set).tables[table], &catalog.table_sets[set].tables[table]);
        let (kept_indexes, built_indexes) = match settings.index_build {
            IndexBuild::BeforeCopy => (f64::from(table.indexes), 0.0),
            IndexBuild::AfterCopy => (0.0, f64::from(table.indexes)),
        };
        let bytes = rows.copied * table.tuple_bytes();
        let work_s = settings.copy_bytes_per_s.map(|rate| bytes / rate).unwrap_or_else(|| {
            // Each byte is turned into text on one side, and back on the other.
            let row_s = machine.copy_row_us * 1e-6 + 2.0 * table.tuple_bytes() * machine.decode_byte_ns * 1e-9;
            let entry_s =
                machine.copy_index_us * 1e-6 + index_miss(table, rows.copied, storage) * storage.least_read_s();
            let scan_s = rows.scanned * (machine.apply_scan_ns + table.tuple_bytes() * machine.wal_read_ns) * 1e-9;
            scan_s.max(rows.copied * (row_s + kept_indexes * entry_s))
        });
        let network_s = settings.network_bytes_per_s.map_or(0.0, |all| bytes * f64::from(spec.split.parts) / all);
        let copy_s = work_s.max(network_s) + machine.sync_table_ms * 1e-3;

        let (mut effects_per_s, per_s) =
            (Terms::default(), |amount: f64| if copy_s > 0.0 { amount / copy_s } else { 0.0 });
        let row_bytes = per_s(rows.copied * table.copied_wal_bytes());
        effects_per_s.push(columns.live, per_s(rows.old));
        let written = Records { rows: per_s(rows.copied), row_bytes, commits: 0.0, has_origin: true };
        catalog.wal(subscriber).write(written, &mut effects_per_s);
        let index_s = rows.copied * built_indexes * machine.index_build_us * 1e-6;
        Self { copy_s, index_s, effects_per_s, rows_per_s: per_s(rows.old), columns }
    }
}

/// The chance that an entry's page must be read, as a mean while the indexes grow from nothing to hold `rows`.
fn index_miss(table: &Table, rows: f64, storage: Storage) -> f64 {
    let cached = storage.cache_bytes.map_or(1.0, |bytes| bytes / (table.index_pages(rows) * PAGE_BYTES));
    if cached < 1.0 { 1.0 - cached + cached * libm::log(cached) } else { 0.0 }
}
