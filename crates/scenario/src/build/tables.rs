//! A workload's tables.

use pghorizon_sim::model::{self, Table, TableSet};

use crate::draft::Part;
use crate::fields::{Key, Script, Typed, table, workload};
use crate::{Field, Value};

/// The tables that a workload defines: pgbench's, changed or joined by its own.
pub(crate) fn table_set(part: &Part) -> TableSet {
    let pgbench = |script| TableSet::pgbench(script, part.get(workload::SCALE));
    let mut set = match part.get(workload::SCRIPT) {
        Script::TpcbLike => pgbench(model::Script::TpcbLike),
        Script::SimpleUpdate => pgbench(model::Script::SimpleUpdate),
        Script::SelectOnly => pgbench(model::Script::SelectOnly),
        Script::Custom => TableSet::new(vec![]),
    };
    let built_in = set.tables.len();
    for own in &part.tables {
        let known = set.tables[..built_in].iter().position(|table| table.name == own.name);
        let index = known.unwrap_or_else(|| {
            set.tables.push(Table::new(&own.name, own.get(table::ROWS), own.get(table::ROW_BYTES)));
            set.tables.len() - 1
        });
        overlay(&mut set.tables[index], own);
    }
    set
}

/// Only what the file states, since pgbench's tables have defaults of their own.
fn overlay(onto: &mut Table, own: &Part) {
    fn take<T: Typed>(own: &Part, key: Key<T>, place: &mut T) {
        if own.states(key) {
            *place = own.get(key);
        }
    }
    take(own, table::COUNT, &mut onto.count);
    take(own, table::ROWS, &mut onto.rows);
    take(own, table::HOT_ROWS, &mut onto.hot_rows);
    take(own, table::ROW_BYTES, &mut onto.row_bytes);
    take(own, table::READS, &mut onto.reads);
    take(own, table::INSERTS, &mut onto.inserts);
    take(own, table::UPDATES, &mut onto.updates);
    take(own, table::DELETES, &mut onto.deletes);
    take(own, table::REPLICA_IDENTITY, &mut onto.replica_identity);
    take(own, table::INDEXES, &mut onto.indexes);
    take(own, table::INDEXED_UPDATES, &mut onto.indexed_updates);
    take(own, table::FILLFACTOR, &mut onto.fillfactor);
    take(own, table::QUEUE, &mut onto.is_queue);
    take(own, table::SPLIT_BY, &mut onto.split_by);
    if own.states(table::KEY_ORDER) {
        onto.key_order = Some(own.get(table::KEY_ORDER));
    }
}

/// A field's value in a table that was built; `None` for a field that the model does not hold.
pub(crate) fn table_value(built: &Table, field: &Field) -> Option<Value> {
    fn pair<T: Typed>(key: Key<T>, value: T) -> (&'static str, Value) {
        (key.name, value.to_value())
    }
    let values = [
        pair(table::COUNT, built.count),
        pair(table::ROWS, built.rows),
        pair(table::HOT_ROWS, built.hot_rows),
        pair(table::ROW_BYTES, built.row_bytes),
        pair(table::READS, built.reads),
        pair(table::INSERTS, built.inserts),
        pair(table::UPDATES, built.updates),
        pair(table::DELETES, built.deletes),
        pair(table::REPLICA_IDENTITY, built.replica_identity),
        pair(table::INDEXES, built.indexes),
        pair(table::INDEXED_UPDATES, built.indexed_updates),
        (table::KEY_ORDER.name, built.key_order.to_value()),
        pair(table::FILLFACTOR, built.fillfactor),
        pair(table::QUEUE, built.is_queue),
        pair(table::SPLIT_BY, built.split_by),
    ];
    values.into_iter().find(|(key, _)| *key == field.key).map(|(_, value)| value)
}

/// pgbench's tables answer to their names with or without `pgbench_`.
pub(crate) fn is_named(table: &str, name: &str) -> bool {
    table == name || name.strip_prefix("pgbench_") == Some(table)
}
