//! The pages that changes fall on. Page images and cache misses both follow from how many different ones that is.

use super::{KeyOrder, NodeSettings, Table, TableSet};

pub(crate) const PAGE_BYTES: f64 = 8192.0;
/// `PageHeaderData`.
const PAGE_HEADER_BYTES: f64 = 24.0;
/// A B-tree's entry for an 8-byte key, with its line pointer.
const ENTRY_BYTES: f64 = 20.0;
/// `BTREE_DEFAULT_FILLFACTOR`.
const LEAF_FILL: f64 = 0.9;
/// After this many visits per page on average, every page counts as visited.
const SATURATED_VISITS: f64 = 30.0;
/// The tolerance and the limit on iterations of Newton's method, which converges here in a few.
const CLOSE_ENOUGH: f64 = 1e-6;
const MOST_TURNS: usize = 60;

/// Pages that are visited at random.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Scatter {
    pub pages: f64,
    /// In one transaction, or in one second.
    pub visits: f64,
    /// What a page counts for: the size of its image, or its room in a cache.
    pub bytes: f64,
}

impl Scatter {
    /// The share of the pages that so many transactions, or seconds, leave unvisited.
    pub(crate) fn unvisited(self, span: f64) -> f64 {
        decay(self.visits * span / self.pages)
    }

    /// The bytes of the different pages that they visit.
    pub(crate) fn covered_bytes(self, span: f64) -> f64 {
        let share = match self.visits * span / self.pages {
            0.0 => 0.0,
            SATURATED_VISITS.. => 1.0,
            visits_per_page => -libm::expm1(-visits_per_page),
        };
        if self.visits > 0.0 { self.pages * self.bytes * share } else { 0.0 }
    }

    pub(crate) fn times(self, factor: f64) -> Self {
        Self { visits: self.visits * factor, ..self }
    }
}

fn decay(visits_per_page: f64) -> f64 {
    if visits_per_page < SATURATED_VISITS { libm::exp(-visits_per_page) } else { 0.0 }
}

/// Solves for the span (in transactions or seconds) at which the bytes of the visited pages, plus `steady_bytes` per
/// unit of span, equal `budget_bytes`. The result is at most `longest`. `guess` is only the starting point.
pub(crate) fn span_to_fill(budget_bytes: f64, steady_bytes: f64, all: &[Scatter], guess: f64, longest: f64) -> f64 {
    let mut span = guess.min(longest);
    for _ in 0..MOST_TURNS {
        let (mut bytes, mut slope) = (steady_bytes * span, steady_bytes);
        for scatter in all.iter().filter(|scatter| scatter.visits > 0.0) {
            let unvisited = scatter.unvisited(span);
            bytes += scatter.pages * scatter.bytes * (1.0 - unvisited);
            slope += scatter.visits * scatter.bytes * unvisited;
        }
        if (budget_bytes - bytes).abs() <= CLOSE_ENOUGH * budget_bytes || (span == longest && bytes < budget_bytes) {
            break;
        }
        // The curve is concave, so an iteration that starts below the answer stays below it.
        span = (span + (budget_bytes - bytes) / slope).clamp(0.0, longest);
    }
    span
}

/// The pages of a table that one transaction visits.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Visits {
    pub heap: Scatter,
    pub key: Scatter,
    /// All other indexes.
    pub indexes: Scatter,
}

impl Visits {
    pub(crate) fn each(self) -> [Scatter; 3] {
        [self.heap, self.key, self.indexes]
    }
}

/// The free space on the pages that a table's updates fall on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Room {
    pages: f64,
    /// The further versions that fit on each.
    spare_versions: f64,
    most_moved_share: f64,
}

impl Room {
    /// The share of the updates that change no indexed column, yet cannot be HOT for want of room (`heap_update`).
    /// `updated` counts the dead versions since the run began, and `held` those that pruning may not remove.
    pub(crate) fn moved_share(self, updated: f64, held: f64) -> f64 {
        // The first update on a full page leaves it, and pruning then frees room for the next.
        let has_room = if self.spare_versions >= 1.0 { 1.0 } else { 1.0 - decay(updated / self.pages) };
        let is_full = 1.0 - has_room * (1.0 - held / (self.pages * self.spare_versions.max(1.0))).max(0.0);
        is_full * self.most_moved_share
    }
}

impl Table {
    pub(crate) fn rows_per_page(&self) -> f64 {
        let free_bytes = PAGE_BYTES * (1.0 - self.fillfactor / 100.0);
        ((PAGE_BYTES - PAGE_HEADER_BYTES - free_bytes) / self.tuple_bytes()).floor().max(1.0)
    }

    pub(crate) fn room(&self) -> Room {
        let (rows, per_page) = (self.target_rows() / f64::from(self.count), self.rows_per_page());
        let versions_per_page = ((PAGE_BYTES - PAGE_HEADER_BYTES) / self.tuple_bytes()).floor().max(1.0);
        Room {
            pages: self.target_pages(self.target_rows()),
            spare_versions: versions_per_page - per_page.min(rows),
            // A row that moves is HOT again on its new page, until other rows have filled that.
            most_moved_share: rows / (rows + versions_per_page),
        }
    }

    /// The pages that one transaction changes, in a table that has grown to `live_rows`. Appends need no old page.
    pub(crate) fn writes(&self, live_rows: f64, moved_share: f64) -> Visits {
        let not_hot = self.not_hot_updates(moved_share);
        self.visits(live_rows, self.updates + self.deletes, not_hot, not_hot)
    }

    /// The same for the pages that it needs in memory.
    pub(crate) fn uses(&self, live_rows: f64, moved_share: f64) -> Visits {
        let lookups = self.reads + self.updates + self.deletes;
        self.visits(live_rows, lookups, lookups, self.not_hot_updates(moved_share))
    }

    pub(crate) fn not_hot_updates(&self, moved_share: f64) -> f64 {
        self.indexed_updates + (self.updates - self.indexed_updates) * moved_share
    }

    /// The inserts of one transaction whose keys fall on an old page.
    pub(crate) fn scattered_keys(&self) -> f64 {
        if self.key_order == Some(KeyOrder::Random) { self.inserts } else { 0.0 }
    }

    /// The pages of all indexes besides the key.
    pub(crate) fn index_pages(&self, rows: f64) -> f64 {
        self.leaves(rows) * f64::from(self.indexes.max(1))
    }

    fn visits(&self, live_rows: f64, heap: f64, key: f64, not_hot: f64) -> Visits {
        // Hot rows lie side by side, and a queue's are its newest.
        let rows = if self.is_queue { 1.0 } else { self.hot_rows.map_or(live_rows, |_| self.target_rows()) };
        let key_rows = if self.key_order == Some(KeyOrder::Random) { live_rows } else { rows };
        let key = if self.key_order.is_some() { key + self.scattered_keys() } else { 0.0 };
        let pages_per_row = (self.tuple_bytes() / PAGE_BYTES).max(1.0);
        // An image leaves out the page's free space.
        let image_bytes = (self.rows_per_page() * self.tuple_bytes() + PAGE_HEADER_BYTES).min(PAGE_BYTES);
        let leaf = |pages, visits| Scatter { pages, visits, bytes: PAGE_BYTES * LEAF_FILL };
        Visits {
            heap: Scatter {
                pages: self.target_pages(rows) * pages_per_row,
                visits: heap * pages_per_row,
                bytes: image_bytes,
            },
            key: leaf(self.leaves(key_rows), key),
            indexes: leaf(self.index_pages(live_rows), (self.inserts + not_hot) * f64::from(self.indexes)),
        }
    }

    fn target_pages(&self, rows: f64) -> f64 {
        (rows / self.rows_per_page()).max(f64::from(self.count))
    }

    fn leaves(&self, rows: f64) -> f64 {
        (rows * ENTRY_BYTES / (PAGE_BYTES * LEAF_FILL)).max(f64::from(self.count))
    }
}

impl TableSet {
    /// The WAL of one transaction, page images included, on a server that has long run only these at `tps`.
    pub fn wal_bytes_at_tps(&self, tps: f64, settings: &NodeSettings) -> f64 {
        self.settled_wal_bytes(settings.checkpoint_wal_bytes(), tps * settings.checkpoint_timeout_s, settings)
    }

    /// The same where they write `bytes_per_s`.
    pub fn wal_bytes_at_rate(&self, bytes_per_s: f64, settings: &NodeSettings) -> f64 {
        let cycle_bytes = settings.checkpoint_wal_bytes().min(bytes_per_s * settings.checkpoint_timeout_s);
        self.settled_wal_bytes(cycle_bytes, f64::MAX, settings)
    }

    /// For checkpoints that are so many bytes or so many transactions apart, whichever comes first.
    fn settled_wal_bytes(&self, cycle_bytes: f64, most_txns: f64, settings: &NodeSettings) -> f64 {
        let imaged = self.tables.iter().filter(|_| settings.full_page_writes && self.changes() > 0.0);
        let all: Vec<_> = imaged.flat_map(|it| it.writes(it.rows * f64::from(it.count), 0.0).each()).collect();
        let txns = span_to_fill(cycle_bytes, self.record_bytes(), &all, 0.0, most_txns).max(1.0);
        self.record_bytes() + all.iter().map(|scatter| scatter.covered_bytes(txns)).sum::<f64>() / txns
    }
}
