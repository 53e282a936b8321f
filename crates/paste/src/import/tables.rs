//! A workload's tables and load, from what `pg_stat_user_tables` counted.

use std::collections::BTreeMap;

use pghorizon_scenario::path::Path;

use super::{Edit, rounded};
use crate::reading::{Counter, TableSample};
use crate::words::short_table;

/// Quieter tables than the busiest this many become one definition.
pub const MAX_DEFINITIONS: usize = 400;
/// With nothing counted, a transaction is taken to change as many rows as pgbench's does.
const ASSUMED_ROWS: f64 = 4.0;
pub const COUNTERS: [Counter; 4] = [Counter::Lookups, Counter::Inserts, Counter::Updates, Counter::Deletes];

/// All that a paste says of one table.
#[derive(Clone, Default)]
pub struct Facts<'a> {
    /// The latest.
    pub sample: Option<&'a TableSample>,
    /// As `COUNTERS`, where two samples give them.
    pub per_s: Option<[f64; 4]>,
    pub key: Option<&'a str>,
    pub identity_full: bool,
}

pub type Tables<'a> = BTreeMap<&'a str, Facts<'a>>;

impl Facts<'_> {
    /// As `COUNTERS`: rates, or else counts since the statistics were reset.
    fn activity(&self) -> [f64; 4] {
        let counts = self
            .sample
            .map(|it| [it.idx_scan, it.n_tup_ins, it.n_tup_upd, it.n_tup_del].map(Option::unwrap_or_default));
        self.per_s.or(counts).unwrap_or_default()
    }

    pub fn changes(&self) -> f64 {
        self.activity()[1..].iter().sum()
    }

    fn rows(&self) -> Option<f64> {
        self.sample?.n_live_tup
    }
}

pub fn is_pgbench(tables: &Tables) -> bool {
    let names = ["accounts", "tellers", "branches", "history"];
    tables.keys().all(|table| table.rsplit_once(".pgbench_").is_some_and(|(_, name)| names.contains(&name)))
}

pub fn set_pgbench(edit: &mut Edit, tables: &Tables) {
    let branches = tables.iter().find(|(name, _)| name.ends_with("branches")).map(|(_, facts)| facts);
    let is_simple = branches.is_some_and(|it| it.sample.is_some() && it.changes() == 0.0)
        && tables.values().any(|it| it.changes() > 0.0);
    edit.set("script", if is_simple { "simple-update" } else { "tpcb-like" });
    edit.set_some("scale", branches.and_then(Facts::rows).filter(|&rows| rows >= 1.0));
}

/// `transactions` is on the scale of the tables' activity; at zero, what a transaction does is assumed.
pub fn set_own(edit: &mut Edit, tables: &Tables, transactions: f64) {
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
        edit.set_some(&key("rows"), mean(|it| it.rows()));
        edit.set_some(&key("row_bytes"), mean(|it| it.sample?.row_bytes).filter(|&bytes| bytes >= 1.0));
        edit.set_some(&key("replica_identity"), members[0].identity_full.then_some("full"));
        let [lookups, inserts, updates, deletes] = match transactions {
            0.0 => [0.0, 0.0, count * (ASSUMED_ROWS / tables.len() as f64).min(1.0), 0.0],
            _ => [0, 1, 2, 3].map(|index| members.iter().map(|it| it.activity()[index]).sum::<f64>() / transactions),
        };
        // Each update and delete makes a lookup too.
        for (name, rows) in
            [("reads", lookups - updates - deletes), ("inserts", inserts), ("updates", updates), ("deletes", deletes)]
        {
            edit.set_some(&key(name), (rows > 0.0).then(|| rounded(rows)));
        }
    }
}

/// Joins `log_1` to `log_N` as N like tables, which is how an export names them.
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
