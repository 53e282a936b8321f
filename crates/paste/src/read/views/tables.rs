//! The statistics, sizes and keys of tables, and the ages of their xids.

use super::Sample;
use crate::read::columns::Column;
use crate::read::row::Row;
use crate::read::{Reader, values};
use crate::reading::{Counter, FrozenAge, TableSample};

impl Reader {
    pub(super) fn read_table_row(&mut self, row: &Row, sample: &Sample) -> Option<()> {
        use Column::{Dead, Deletes, Estimate, HeapBytes, Inserts, Live, Size, TableBytes, Updates};
        row.has_any(&[Live, Dead, Estimate, Inserts, Updates, Deletes, TableBytes, HeapBytes, Size]).then_some(())?;
        let of_query = || row.all(TableBytes).find_map(|field| field.meaning.as_ref()?.table.clone());
        // `\dt+` lists a name, a type and a size.
        let listed =
            || row.table(Column::Name).filter(|_| row.text(Column::Kind).is_some_and(|it| it.contains("table")));
        let table = row.table(Column::Table).or_else(of_query).or_else(listed)?;
        let size_bytes =
            row.all(TableBytes).chain(row.all(Size)).filter_map(|field| row.bytes_in(field)).reduce(f64::min);
        let estimate = row.get(Estimate, values::number).filter(|rows| *rows >= 0.0);
        // A NULL `key_columns` says that there is no key.
        let list = |column| row.has(column).then(|| row.text(column).map(values::list).unwrap_or_default());
        let mut read = TableSample {
            server: sample.server,
            table,
            at_s: sample.at_s,
            n_live_tup: row.count(Live),
            n_dead_tup: row.count(Dead),
            n_tup_ins: row.count(Inserts),
            n_tup_upd: row.count(Updates),
            n_tup_hot_upd: row.count(Column::HotUpdates),
            n_tup_del: row.count(Deletes),
            idx_scan: row.count(Column::Lookups),
            reltuples: estimate.map(f64::round),
            row_bytes: row.count(Column::RowBytes),
            heap_bytes: row.bytes(HeapBytes),
            toast_bytes: row.bytes(Column::ToastBytes),
            index_bytes: row.bytes(Column::IndexBytes),
            size_bytes,
            indexes: row.count(Column::Indexes),
            key_columns: list(Column::KeyNames),
            key_types: list(Column::KeyTypes),
            relreplident: row.string(Column::Identity),
            is_partitioned: row.text(Column::Kind).map(|kind| kind.starts_with('p')),
            evidence: Default::default(),
        };
        // `idx_scan` is NULL only for a table with no index.
        read.indexes = read.indexes.or((row.has(Column::Lookups) && read.idx_scan.is_none()).then_some(0.0));
        read.evidence = self.evidence(row.evidence());
        for (counter, value) in [
            (Counter::Inserts, read.n_tup_ins),
            (Counter::Updates, read.n_tup_upd),
            (Counter::Deletes, read.n_tup_del),
            (Counter::Lookups, read.idx_scan),
            (Counter::HotUpdates, read.n_tup_hot_upd),
        ] {
            self.counters.add(read.server, counter, &read.table, read.at_s, value);
        }
        let server = &mut self.reading.servers[read.server];
        server.ancestors.extend(row.text(Column::PartitionOf).map(|names| (read.table.clone(), values::list(names))));
        let known = server.tables.entry(read.table.clone()).or_default();
        known.identity_full |= read.relreplident.as_deref() == Some("f");
        read.key_columns.iter().for_each(|columns| known.identity.clone_from(columns));
        self.reading.tables.push(read);
        Some(())
    }

    pub(super) fn read_frozen_age(&mut self, row: &Row, sample: &Sample) -> Option<()> {
        let is_named = row.has_any(&[Column::Database, Column::Table]);
        let xids = row.count(Column::FrozenAge).or_else(|| is_named.then(|| row.count(Column::Age))?)?;
        let table = || Some(format!("table {}", row.text(Column::Table)?));
        let of = table().or_else(|| Some(format!("database {}", row.text(Column::Database)?)));
        let (of, evidence) = (of.unwrap_or_else(|| "the server".to_owned()), self.evidence(row.evidence()));
        self.reading.frozen_ages.push(FrozenAge { server: sample.server, of, xids, evidence });
        Some(())
    }
}
