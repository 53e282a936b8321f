//! All that a paste says of each table on each server, with partitions counted under the root that publishes them.

use std::collections::{BTreeMap, BTreeSet};

use pghorizon_sim::model::{TUPLE_HEADER_BYTES, TableSplit};

use crate::existing::Catalog;
use crate::reading::{Counter, Reading, TableSample};

const COUNTERS: [Counter; 5] =
    [Counter::Lookups, Counter::Inserts, Counter::Updates, Counter::Deletes, Counter::HotUpdates];

/// Rows of each kind, a second or since the statistics were reset.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rows {
    pub lookups: f64,
    pub inserts: f64,
    pub updates: f64,
    pub deletes: f64,
    pub hot_updates: f64,
}

#[derive(Clone, Default)]
pub(crate) struct Facts<'a> {
    /// The latest.
    pub sample: Option<&'a TableSample>,
    pub rows: Option<f64>,
    /// Its heap and its TOAST, without dead rows where the paste tells them apart.
    pub bytes: Option<f64>,
    pub counts: Rows,
    pub per_s: Option<Rows>,
    /// The key's among them.
    pub indexes: Option<f64>,
    pub key: Option<&'a str>,
    pub split_by: TableSplit,
    pub identity_full: bool,
    /// Whether a subscriber has no index to find its rows by.
    pub is_scanned: bool,
    /// Whether it is partitioned, and its partitions are counted apart from it.
    pub is_empty_parent: bool,
}

pub(crate) type Tables<'a> = BTreeMap<&'a str, Facts<'a>>;

impl Rows {
    fn of([lookups, inserts, updates, deletes, hot_updates]: [f64; 5]) -> Self {
        Self { lookups, inserts, updates, deletes, hot_updates }
    }

    pub(crate) fn changes(self) -> f64 {
        self.inserts + self.updates + self.deletes
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        let all = |it: Self| [it.lookups, it.inserts, it.updates, it.deletes, it.hot_updates];
        Self::of(std::array::from_fn(|at| all(self)[at] + all(other)[at]))
    }
}

impl<'a> Facts<'a> {
    /// Rates, or else counts since the statistics were reset.
    pub(crate) fn activity(&self) -> Rows {
        self.per_s.unwrap_or(self.counts)
    }

    pub(crate) fn changes(&self) -> f64 {
        self.activity().changes()
    }

    /// Separate queries may each give some of it.
    fn add_sample(&mut self, sample: &'a TableSample) {
        let counts = [sample.idx_scan, sample.n_tup_ins, sample.n_tup_upd, sample.n_tup_del, sample.n_tup_hot_upd];
        if counts.iter().any(Option::is_some) {
            self.counts = Rows::of(counts.map(Option::unwrap_or_default));
        }
        // After a reset of the statistics, `n_live_tup` counts only the rows that came since.
        let live = sample.n_live_tup.filter(|&live| sample.reltuples.is_none_or(|estimate| live >= estimate / 10.0));
        self.rows = live.or(sample.reltuples).or(self.rows);
        let of_rows = sample.row_bytes.zip(self.rows).map(|(bytes, rows)| (bytes + TUPLE_HEADER_BYTES) * rows);
        let parts = of_rows.or(sample.heap_bytes).map(|bytes| bytes + sample.toast_bytes.unwrap_or_default());
        self.bytes = sample.size_bytes.or(parts).or(self.bytes);
        self.indexes = sample.indexes.or(self.indexes);
        self.is_empty_parent |= sample.is_partitioned == Some(true);
        self.sample = Some(sample);
    }

    fn add_partition(&mut self, part: &Self) {
        if std::mem::take(&mut self.is_empty_parent) || self.bytes.is_none() {
            (self.rows, self.bytes) = (self.rows.map(|_| 0.0), None);
        }
        let sum = |a: Option<f64>, b: Option<f64>| a.into_iter().chain(b).reduce(|a, b| a + b);
        (self.rows, self.bytes) = (sum(self.rows, part.rows), sum(self.bytes, part.bytes).or(Some(0.0)));
        self.counts = self.counts.plus(part.counts);
        self.per_s = self.per_s.into_iter().chain(part.per_s).reduce(Rows::plus);
        self.indexes = self.indexes.into_iter().chain(part.indexes).reduce(f64::max);
        self.sample = self.sample.or(part.sample);
    }
}

/// By server.
pub(crate) fn of(reading: &Reading) -> Vec<Tables<'_>> {
    let mut all = with_partitions_apart(reading);
    fold_partitions(reading, &mut all);
    for (tables, server) in all.iter_mut().zip(&reading.servers) {
        let defined = server.catalog.iter().flat_map(|it| it.tables.iter().map(move |table| (it, table)));
        let defined: BTreeMap<_, _> = defined.map(|(it, table)| (table.name.dotted(), it.split_by(table))).collect();
        for (name, facts) in tables {
            let is_keyless = facts.sample.is_some_and(|it| it.key_columns.as_ref().is_some_and(Vec::is_empty));
            facts.split_by =
                defined.get(*name).copied().or(is_keyless.then_some(TableSplit::Whole)).unwrap_or_default();
        }
    }
    all
}

pub(crate) fn with_partitions_apart(reading: &Reading) -> Vec<Tables<'_>> {
    let mut all: Vec<Tables> = vec![Tables::new(); reading.servers.len()];
    for (tables, server) in all.iter_mut().zip(&reading.servers) {
        for (name, table) in &server.tables {
            let key = table.identity.first().map(String::as_str);
            tables.insert(name, Facts { key, identity_full: table.identity_full, ..Facts::default() });
        }
    }
    let mut samples: Vec<&TableSample> = reading.tables.iter().collect();
    samples.sort_by(|a, b| a.at_s.unwrap_or_default().total_cmp(&b.at_s.unwrap_or_default()));
    samples.into_iter().for_each(|sample| all[sample.server].entry(&sample.table).or_default().add_sample(sample));
    for (server, tables) in all.iter_mut().enumerate() {
        for (name, facts) in tables {
            let rates = COUNTERS.map(|counter| reading.rate(server, counter, name).map(|rate| rate.per_s));
            facts.per_s =
                rates[1..4].iter().any(Option::is_some).then(|| Rows::of(rates.map(Option::unwrap_or_default)));
        }
    }
    all
}

/// A server's write transactions a second on these tables. Its xids also count those in other databases, which shows
/// where there are clearly more of them than changed rows.
pub(crate) fn tps(reading: &Reading, server: usize, tables: &Tables) -> Option<f64> {
    const CLEARLY_MORE: f64 = 1.25;
    let xids_per_s = reading.rate(server, Counter::Transactions, "")?.per_s;
    let rows_per_s = tables.values().filter_map(|facts| Some(facts.per_s?.changes())).reduce(|a, b| a + b);
    Some(rows_per_s.filter(|rows_per_s| xids_per_s > CLEARLY_MORE * rows_per_s).unwrap_or(xids_per_s))
}

fn fold_partitions<'a>(reading: &'a Reading, all: &mut [Tables<'a>]) {
    let mut roots: BTreeSet<&str> = BTreeSet::new();
    let mut has_all_as_roots = false;
    for publication in &reading.publications {
        let is_plain =
            |table: &&String| all[publication.server].get(table.as_str()).is_some_and(|it| !it.is_empty_parent);
        let is_via_root = publication.via_root == Some(true);
        // A plain table of the publisher may be a partitioned one on the subscriber.
        roots.extend(publication.tables.keys().filter(|table| is_via_root || is_plain(table)).map(String::as_str));
        has_all_as_roots |= is_via_root && (publication.all_tables || !publication.schemas.is_empty());
    }
    // A split keeps a published parent together. Only a copy takes its partitions one by one.
    let catalogs =
        reading.servers.iter().filter_map(|it| it.catalog.as_ref()).filter(|_| reading.table_states.is_empty());
    let parents: BTreeSet<String> = catalogs.flat_map(Catalog::published_parents).map(|it| it.name.dotted()).collect();
    roots.extend(parents.iter().map(String::as_str));
    let anywhere: BTreeMap<&String, &Vec<String>> =
        reading.servers.iter().flat_map(|server| &server.ancestors).collect();
    for (tables, server) in all.iter_mut().zip(&reading.servers) {
        for name in server.tables.keys() {
            let ancestors =
                server.ancestors.get(name).or(anywhere.get(name).copied().filter(|_| !server.shows_sessions));
            let is_root = |ancestor: &&String| has_all_as_roots || roots.contains(ancestor.as_str());
            let Some(root) = ancestors.and_then(|ancestors| ancestors.iter().rfind(is_root)) else { continue };
            if let Some(partition) = tables.remove(name.as_str()) {
                tables.entry(root).or_default().add_partition(&partition);
            }
        }
    }
}
