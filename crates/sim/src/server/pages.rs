//! What a node's load does to its pages: the images that checkpoints bring, updates that cannot be HOT, and reads.

use crate::ledger::{Catalog, Column, Row};
use crate::model::pages::{PAGE_BYTES, Room, Scatter, span_to_fill};
use crate::model::{NodeId, NodeSettings, Table};

/// A page that stays in the cache for this long is as good as always there.
const LONGEST_STAY_S: f64 = 1e12;
/// The load assumed for a table set that nobody uses, so that its page costs are known when its first transaction
/// comes.
const LEAST_TPS: f64 = 1e-6;
/// A smaller change in the chance of a read can wait for the next step.
const NOTABLE_CHANCE: f64 = 1e-3;
/// Page costs are worked out again only once one of their inputs has changed by this fraction.
const NOTABLE_DRIFT: f64 = 0.01;

/// What a table's pages cost at present.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PageCost {
    /// The share of the updates that could be HOT and find no room.
    pub moved_share: f64,
    /// The chance that a page must be read: of the heap, of the key, and of another index.
    misses: [f64; 3],
}

impl PageCost {
    /// The pages that one transaction reads from disk, if it finds so many rows by their keys.
    pub(crate) fn reads(&self, table: &Table, lookups: f64) -> f64 {
        let [heap, key, index] = self.misses;
        let entries = (table.inserts + table.not_hot_updates(self.moved_share)) * f64::from(table.indexes);
        lookups * (heap + key) + table.scattered_keys() * key + entries * index
    }

    /// The same for one row of a transaction that goes through the table in order.
    pub(crate) fn reads_in_order(&self, table: &Table) -> f64 {
        self.misses[0] / table.rows_per_page()
    }
}

/// Which page costs have changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Repriced {
    Nothing,
    Writes,
    /// The chance of some read, too.
    Reads,
}

#[derive(Clone, Debug)]
struct Set {
    index: usize,
    /// The columns of its local and its received transactions.
    txns: Vec<Column>,
    /// Transactions a second that only read, which the ledger does not count.
    readers_tps: f64,
    record_bytes: f64,
    /// What one transaction adds to its records.
    further_bytes: f64,
    image_bytes: f64,
    tables: Vec<PageCost>,
    /// The tables with updates that could be HOT.
    rooms: Vec<Option<Room>>,
}

impl Set {
    fn txns(&self, row: &Row) -> f64 {
        self.txns.iter().map(|&column| row[column]).sum()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Pages {
    node: NodeId,
    sets: Vec<Set>,
    checkpoint_interval_s: f64,
    /// How long an unused page stays in the cache.
    stay_s: f64,
    /// The rates, sizes and shares that the prices were worked out from.
    priced_for: Vec<f64>,
    /// Scratch space, kept to save allocations: the present inputs, and three scatters for each table.
    inputs: Vec<f64>,
    scatters: Vec<Scatter>,
}

impl Pages {
    pub(super) fn new(node: NodeId, catalog: &Catalog, settings: &NodeSettings) -> Self {
        let room = |table: &Table| (table.updates > table.indexed_updates).then(|| table.room());
        let sets = catalog.sets_on(node).map(|(index, columns)| Set {
            index,
            txns: [columns.local, columns.received].into_iter().flatten().map(|traffic| traffic.txns).collect(),
            readers_tps: 0.0,
            record_bytes: catalog.table_sets[index].record_bytes(),
            further_bytes: 0.0,
            image_bytes: 0.0,
            tables: vec![PageCost::default(); columns.tables.len()],
            rooms: catalog.table_sets[index].tables.iter().map(room).collect(),
        });
        let checkpoint_interval_s = settings.checkpoint_timeout_s;
        Self {
            node,
            sets: sets.collect(),
            checkpoint_interval_s,
            stay_s: 0.0,
            scatters: Vec::new(),
            priced_for: Vec::new(),
            inputs: Vec::new(),
        }
    }

    pub(super) fn checkpoint_interval_s(&self) -> f64 {
        self.checkpoint_interval_s
    }

    /// By table, for a set that the node has.
    pub(crate) fn costs(&self, set: usize) -> &[PageCost] {
        self.sets.iter().find(|it| it.index == set).map_or(&[], |it| &it.tables)
    }

    /// The WAL beyond their records that the transactions in a row of totals, or of rates, write.
    pub(crate) fn further_bytes(&self, row: &Row) -> f64 {
        self.sets.iter().map(|set| set.txns(row) * set.further_bytes).sum()
    }

    /// The page images among that.
    pub(super) fn image_bytes(&self, row: &Row) -> f64 {
        self.sets.iter().map(|set| set.txns(row) * set.image_bytes).sum()
    }

    /// For a change of settings, which [`Self::price`] would not notice.
    pub(super) fn forget_prices(&mut self) {
        self.priced_for.clear();
    }

    /// Works out every cost from the `rates`, in which `wal_bytes_per_s` is of records alone. `readers_tps` is by set.
    pub(super) fn price(
        &mut self,
        (totals, rates, tuples): (&Row, &Row, &Row),
        wal_bytes_per_s: f64,
        readers_tps: impl Fn(usize) -> f64,
        settings: &NodeSettings,
        catalog: &Catalog,
    ) -> Repriced {
        self.inputs.clear();
        self.inputs.push(wal_bytes_per_s);
        for set in &mut self.sets {
            set.readers_tps = readers_tps(set.index);
            self.inputs.extend([set.txns(rates), set.readers_tps]);
            for (columns, room) in catalog.columns(self.node, set.index).tables.iter().zip(&set.rooms) {
                let moved_share = room.map_or(0.0, |it| it.moved_share(totals[columns.dead], tuples[columns.dead]));
                self.inputs.extend([tuples[columns.live], 1.0 + moved_share]);
            }
        }
        let stands = |(now, then): (&f64, &f64)| (now - then).abs() <= NOTABLE_DRIFT * then;
        if !self.priced_for.is_empty() && self.inputs.iter().zip(&self.priced_for).all(stands) {
            return Repriced::Nothing;
        }
        std::mem::swap(&mut self.inputs, &mut self.priced_for);
        let steady_bytes_per_s = wal_bytes_per_s + self.price_moves((totals, rates, tuples), settings, catalog);
        self.price_images(steady_bytes_per_s, rates, settings, catalog);
        if self.price_reads(rates, tuples, settings, catalog) { Repriced::Reads } else { Repriced::Writes }
    }

    /// Returns the WAL a second of the updates that find no room, and notes the pages that are written.
    fn price_moves(
        &mut self,
        (totals, rates, tuples): (&Row, &Row, &Row),
        settings: &NodeSettings,
        catalog: &Catalog,
    ) -> f64 {
        let mut bytes_per_s = 0.0;
        self.scatters.clear();
        for set in &mut self.sets {
            let tps = set.txns(rates).max(LEAST_TPS);
            let imaged_tps = if settings.full_page_writes { tps } else { 0.0 };
            let tables = catalog.table_sets[set.index].tables.iter().zip(&catalog.columns(self.node, set.index).tables);
            set.further_bytes = 0.0;
            for (((table, columns), room), cost) in tables.zip(&set.rooms).zip(&mut set.tables) {
                if let Some(room) = room {
                    cost.moved_share = room.moved_share(totals[columns.dead], tuples[columns.dead]);
                    set.further_bytes +=
                        (table.updates - table.indexed_updates) * cost.moved_share * table.moved_wal_bytes();
                }
                let writes = table.writes(tuples[columns.live], cost.moved_share).each();
                self.scatters.extend(writes.map(|it| it.times(imaged_tps)));
            }
            bytes_per_s += tps * set.further_bytes;
        }
        bytes_per_s
    }

    /// The first change to a page after a checkpoint begins logs all of it (`XLogRecordAssemble`). More WAL brings the
    /// next checkpoint sooner, and with it more images.
    fn price_images(&mut self, steady_bytes_per_s: f64, rates: &Row, settings: &NodeSettings, catalog: &Catalog) {
        let (budget_bytes, timeout_s) = (settings.checkpoint_wal_bytes(), settings.checkpoint_timeout_s);
        let interval_s =
            span_to_fill(budget_bytes, steady_bytes_per_s, &self.scatters, self.checkpoint_interval_s, timeout_s);
        self.checkpoint_interval_s = interval_s;
        let mut scatters = self.scatters.iter();
        for set in &mut self.sets {
            let own = scatters.by_ref().take(3 * set.tables.len());
            let bytes: f64 = own.map(|scatter| scatter.covered_bytes(interval_s)).sum();
            set.image_bytes = bytes / (set.txns(rates).max(LEAST_TPS) * interval_s);
            let scale = catalog.machine.wal_size_pct / 100.0;
            set.further_bytes = scale * (set.record_bytes + set.further_bytes + set.image_bytes) - set.record_bytes;
            set.image_bytes *= scale;
            if let Some(stated_bytes) = catalog.table_sets[set.index].stated_wal_bytes {
                set.further_bytes = stated_bytes - set.record_bytes;
                set.image_bytes = set.further_bytes.max(0.0);
            }
        }
    }

    /// Che's approximation of a cache that drops what was used longest ago: a page is there if it was used within the
    /// time that it takes to fill the cache.
    fn price_reads(&mut self, rates: &Row, tuples: &Row, settings: &NodeSettings, catalog: &Catalog) -> bool {
        let Some(cache_bytes) = settings.storage.cache_bytes else {
            self.sets.iter_mut().flat_map(|set| &mut set.tables).for_each(|cost| cost.misses = [0.0; 3]);
            return false;
        };
        let mut appended_bytes_per_s = 0.0;
        self.scatters.clear();
        for set in &self.sets {
            let (tables, tps) =
                (&catalog.table_sets[set.index].tables, (set.txns(rates) + set.readers_tps).max(LEAST_TPS));
            for ((table, columns), cost) in
                tables.iter().zip(&catalog.columns(self.node, set.index).tables).zip(&set.tables)
            {
                let uses = table.uses(tuples[columns.live], cost.moved_share).each();
                self.scatters.extend(uses.map(|scatter| Scatter { bytes: PAGE_BYTES, ..scatter.times(tps) }));
                appended_bytes_per_s += tps * table.inserts * table.stored_bytes();
            }
        }
        let usable_bytes = cache_bytes * catalog.machine.cache_usable_pct / 100.0;
        self.stay_s = span_to_fill(usable_bytes, appended_bytes_per_s, &self.scatters, self.stay_s, LONGEST_STAY_S);
        let mut has_changed = false;
        for (cost, own) in self.sets.iter_mut().flat_map(|set| &mut set.tables).zip(self.scatters.chunks_exact(3)) {
            for (miss, scatter) in cost.misses.iter_mut().zip(own) {
                let chance = if scatter.visits > 0.0 { scatter.unvisited(self.stay_s) } else { 0.0 };
                has_changed |= (chance - std::mem::replace(miss, chance)).abs() > NOTABLE_CHANCE;
            }
        }
        has_changed
    }
}
