//! A workload's tables and load, from what `pg_stat_user_tables` counted.

use std::collections::BTreeMap;

use pghorizon_scenario::path::Path;
use pghorizon_sim::model::{TUPLE_HEADER_BYTES, Table, TableSplit};

use super::{Edit, rounded};
use crate::activity::{Facts, Rows, Tables};
use crate::existing::Name;
use crate::words::short_table;

/// Beyond this many definitions, the least busy tables are merged into one.
pub(super) const MAX_DEFINITIONS: usize = 400;
/// With nothing counted, a transaction is taken to change as many rows as pgbench's does.
const ASSUMED_ROWS: f64 = 4.0;
/// The `row_bytes` of a table whose paste gives only its size.
const ASSUMED_ROW_BYTES: f64 = 100.0;

/// Its rows and the data in each, as far as its statistics and its size give them.
fn shape(facts: &Facts) -> (Option<f64>, Option<f64>) {
    let rows = facts.rows.or(facts.bytes.map(|bytes| bytes / (ASSUMED_ROW_BYTES + TUPLE_HEADER_BYTES)));
    let of_size =
        facts.bytes.zip(facts.rows.filter(|rows| *rows >= 1.0)).map(|(bytes, rows)| bytes / rows - TUPLE_HEADER_BYTES);
    (rows, of_size.or(facts.sample.and_then(|it| it.row_bytes)))
}

pub(super) fn is_pgbench(tables: &Tables) -> bool {
    let names = ["accounts", "tellers", "branches", "history"];
    tables.keys().all(|table| table.rsplit_once(".pgbench_").is_some_and(|(_, name)| names.contains(&name)))
}

pub(super) fn set_pgbench(edit: &mut Edit, tables: &Tables) {
    let branches = tables.iter().find(|(name, _)| name.ends_with("branches")).map(|(_, facts)| facts);
    let is_simple = branches.is_some_and(|it| it.sample.is_some() && it.changes() == 0.0)
        && tables.values().any(|it| it.changes() > 0.0);
    edit.set("script", if is_simple { "simple-update" } else { "tpcb-like" });
    edit.set_some("scale", branches.and_then(|it| it.rows).filter(|&rows| rows >= 1.0));
    for (name, facts) in tables {
        let table = Path::default().table(name.rsplit('_').next().unwrap_or_default());
        edit.set_some(&table.field("split_by"), split_by(&[facts]));
    }
}

/// That of the least divisible of some identical tables, unless it is the default.
fn split_by(members: &[&Facts]) -> Option<&'static str> {
    let any = |kind| members.iter().any(|it| it.split_by == kind);
    any(TableSplit::Whole).then_some("whole").or(any(TableSplit::Hash).then_some("hash"))
}

/// `transactions` is on the scale of the tables' activity; at zero, what a transaction does is assumed.
pub(super) fn set_own(edit: &mut Edit, tables: &Tables, transactions: f64) {
    let mut busiest: Vec<(&str, &Facts)> = tables.iter().map(|(name, facts)| (*name, facts)).collect();
    busiest.sort_by(|a, b| b.1.changes().total_cmp(&a.1.changes()));
    let mut groups = numbered_series(&busiest);
    if groups.len() > MAX_DEFINITIONS {
        let quiet = groups.drain(MAX_DEFINITIONS..).flat_map(|(_, members)| members).collect();
        groups.push(("other", quiet));
    }
    edit.set("script", "custom");
    for (name, members) in groups {
        let table = Path::default().table(&name[..name.floor_char_boundary(63)]);
        let key = |key| table.field(key);
        let count = members.len() as f64;
        let mean = |get: fn(&Facts) -> Option<f64>| {
            members.iter().map(|it| get(it)).sum::<Option<f64>>().map(|sum| (sum / count).round())
        };
        edit.set(&table, "{}").set_some(&key("count"), (count > 1.0).then_some(count));
        edit.set_some(&key("key"), members[0].key.filter(|&key| key != "id").map(pghorizon_scenario::quote));
        edit.set_some(&key("split_by"), split_by(&members));
        edit.set_some(&key("rows"), mean(|it| shape(it).0));
        edit.set_some(&key("row_bytes"), mean(|it| shape(it).1).filter(|bytes| (1.0..=1e9).contains(bytes)));
        let first = members[0];
        edit.set_some(
            &key("replica_identity"),
            first.identity_full.then_some(if first.is_scanned { "full-no-index" } else { "full" }),
        );
        let indexes = first.indexes.map(|all| all - 1.0).filter(|others| (1.0..=1000.0).contains(others));
        let has_uuids = first.sample.and_then(|it| it.key_types.as_ref()?.first()).is_some_and(|kind| kind == "uuid");
        edit.set_some(&key("indexes"), indexes).set_some(&key("key_order"), has_uuids.then_some("random"));
        let (all, per) = match transactions {
            0.0 => (Rows { updates: count * (ASSUMED_ROWS / tables.len() as f64).min(1.0), ..Rows::default() }, 1.0),
            _ => (members.iter().map(|it| it.activity()).fold(Rows::default(), Rows::plus), transactions),
        };
        let counts_hot =
            indexes.is_some() && transactions > 0.0 && first.sample.is_some_and(|it| it.n_tup_hot_upd.is_some());
        // Each update and delete makes a lookup too.
        for (name, rows) in [
            ("reads", all.lookups - all.updates - all.deletes),
            ("inserts", all.inserts),
            ("updates", all.updates),
            ("deletes", all.deletes),
            ("indexed_updates", if counts_hot { all.updates - all.hot_updates } else { 0.0 }),
        ] {
            let rows = rows / per;
            edit.set_some(&key(name), (rows > 0.0).then(|| rounded(rows)));
        }
    }
}

/// Joins `log_1` to `log_N` as N identical tables, which is how an export names them.
fn numbered_series<'a>(tables: &[(&'a str, &'a Facts<'a>)]) -> Vec<(&'a str, Vec<&'a Facts<'a>>)> {
    let split =
        |name: &'a str| name.rsplit_once('_').and_then(|(stem, number)| Some((stem, number.parse::<usize>().ok()?)));
    let mut numbers: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (name, _) in tables {
        let (stem, number) = split(name).unwrap_or((name, 0));
        numbers.entry(stem).or_default().push(number);
    }
    numbers.retain(|_, numbers| numbers.len() > 1 && numbers.iter().all(|number| (1..=numbers.len()).contains(number)));
    let (mut groups, mut places) = (Vec::<(&str, Vec<&Facts>)>::new(), BTreeMap::new());
    for &(name, facts) in tables {
        let name = split(name).map(|(stem, _)| stem).filter(|stem| numbers.contains_key(stem)).unwrap_or(name);
        let place = *places.entry(name).or_insert(groups.len());
        if place == groups.len() {
            groups.push((short_table(name), Vec::new()));
        }
        groups[place].1.push(facts);
    }
    groups
}

/// Which of a scenario's tables stands for a real one, and which of its identical tables that is, from 0. `None` for
/// one of the `other` tables.
pub fn find_table(name: &Name, tables: &[&Table]) -> Option<(usize, u32)> {
    let name = name.to_string();
    let named = |name: &str, is_series: bool| {
        let name = &name[..name.floor_char_boundary(63)];
        tables.iter().position(|it| it.name == name && (it.count > 1) == is_series)
    };
    let in_series = || {
        let (stem, number) = name.rsplit_once('_')?;
        Some((named(stem, true)?, number.parse::<u32>().ok()?.checked_sub(1)?))
    };
    let of_pgbench = || named(name.rsplit_once("pgbench_")?.1, false);
    named(&name, false).or_else(of_pgbench).map(|index| (index, 0)).or_else(in_series)
}
