//! The single transactions that events open on one node.

use crate::journal::Journal;
use crate::ledger::{Catalog, Ledger, Records, Row, Terms};
use crate::model::{NodeId, NodeSettings};
use crate::output::Holder;
use crate::timers::{Timer, Timers};

/// A big transaction's rows are spread over its time, so it must take some.
const SHORTEST_BIG_S: f64 = 1e-3;

#[derive(Clone, Copy, Debug)]
struct Open {
    /// Its own xid if it writes, and otherwise its snapshot's xmin.
    xmin_s: f64,
    until_s: f64,
    writes: bool,
}

#[derive(Clone, Debug)]
struct Big {
    since_s: f64,
    until_s: f64,
    /// What it adds to a walsender's buffer each second, if it is too large to stay there.
    spilled_bytes_per_s: f64,
    effects_per_s: Terms,
    at_commit: Terms,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Transactions {
    /// A writer stays here after its end, until every standby and every slot has passed its commit.
    open: Vec<Open>,
    big: Vec<Big>,
}

impl Transactions {
    pub(crate) fn hold_snapshot(&mut self, from_s: f64, for_s: f64) {
        self.open.push(Open { xmin_s: self.oldest_running_at(from_s), until_s: from_s + for_s, writes: false });
    }

    pub(crate) fn open_writer(&mut self, from_s: f64, for_s: f64) {
        self.open.push(Open { xmin_s: from_s, until_s: from_s + for_s, writes: true });
    }

    /// Begins one transaction that updates `rows` rows of the largest table of a set. It is streamed or spilled
    /// if it outgrows `logical_decoding_work_mem`.
    pub(crate) fn begin_big(
        &mut self,
        now_s: f64,
        (node, set): (NodeId, usize),
        (rows, for_s): (f64, Option<f64>),
        settings: &NodeSettings,
        catalog: &Catalog,
    ) {
        let columns = catalog.columns(node, set);
        let Some(local) = columns.local else { return };
        let for_s = for_s.unwrap_or(rows * catalog.machine.bulk_row_us * 1e-6).max(SHORTEST_BIG_S);

        let (mut effects_per_s, mut at_commit) = (Terms::default(), Terms::default());
        let one_row = catalog.table_sets[set].big_row();
        for (table, columns) in one_row.tables.iter().zip(&columns.tables) {
            columns.record(&mut effects_per_s, table, rows / for_s);
        }
        // It goes through the table in order, so each page needs one full-page image.
        let image_bytes: f64 = one_row.tables.iter().map(|table| table.updates * table.tuple_bytes()).sum();
        let row_bytes = one_row.row_wal_bytes() + if settings.full_page_writes { image_bytes } else { 0.0 };
        let per_s = Records { rows: rows / for_s, row_bytes: row_bytes * rows / for_s, ..Records::default() };
        catalog.wal(node).write(per_s, &mut effects_per_s);
        at_commit.push(local.big_rows, rows);
        let buffered_bytes = rows * one_row.buffered_bytes();
        let is_large = buffered_bytes >= settings.logical_decoding_work_mem_bytes;
        if is_large {
            effects_per_s.push(columns.streamed_rows, rows / for_s);
        } else {
            at_commit.push(columns.streamed_rows, rows);
        }
        let spilled_bytes_per_s = if is_large { buffered_bytes / for_s } else { 0.0 };
        self.big.push(Big { since_s: now_s, until_s: now_s + for_s, spilled_bytes_per_s, effects_per_s, at_commit });
        self.open_writer(now_s, for_s);
    }

    /// Ends those that are due. `passed_s` is how far the node's slowest standby or slot has got.
    pub(crate) fn settle(&mut self, passed_s: f64, ledger: &mut Ledger, journal: &mut Journal) {
        let now_s = journal.now_s();
        for big in self.big.extract_if(.., |big| big.until_s <= now_s) {
            big.at_commit.add_to(ledger.push(now_s), 1.0);
        }
        for open in self.open.iter().filter(|open| open.until_s <= now_s) {
            journal.disturb_at(open.until_s);
        }
        self.open.retain(|open| if open.writes { open.until_s >= passed_s } else { open.until_s > now_s });
    }

    /// The server stops or restarts.
    pub(crate) fn abort(&mut self) {
        *self = Self::default();
    }

    pub(crate) fn schedule(&self, timers: &mut Timers) {
        self.open.iter().for_each(|open| timers.set(Timer::TransactionEnd, open.until_s));
    }

    /// Adds what the big transactions write in so many seconds.
    pub(crate) fn add_writes(&self, row: &mut Row, seconds: f64) {
        self.big.iter().for_each(|big| big.effects_per_s.add_to(row, seconds));
    }

    /// Each that is open, with its xmin.
    pub(crate) fn holders(&self, now_s: f64) -> impl Iterator<Item = (Holder, f64)> {
        let open = self.open.iter().filter(move |open| open.until_s > now_s);
        open.map(|open| (if open.writes { Holder::OpenTransaction } else { Holder::Snapshot }, open.xmin_s))
    }

    /// The oldest xid that was running at `t_s`, or else the next.
    pub(crate) fn oldest_running_at(&self, t_s: f64) -> f64 {
        self.writers_at(t_s).map(|open| open.xmin_s).fold(t_s, f64::min)
    }

    /// The same for a slot that has confirmed all before `t_s`, and so not yet a commit at that very time.
    pub(crate) fn oldest_unconfirmed_at(&self, t_s: f64) -> f64 {
        self.open.iter().filter(|open| open.writes && t_s <= open.until_s).map(|open| open.xmin_s).fold(t_s, f64::min)
    }

    /// What a walsender that does not stream has spilled of the open transactions, published or not, once it has read
    /// up to `read_s`.
    pub(crate) fn spilled_bytes(&self, read_s: f64) -> f64 {
        self.big.iter().map(|big| big.spilled_bytes_per_s * (read_s - big.since_s).max(0.0)).sum()
    }

    /// When the last of the writers that are open now ends.
    pub(crate) fn writers_end_s(&self, now_s: f64) -> Option<f64> {
        self.writers_at(now_s).map(|open| open.until_s).reduce(f64::max)
    }

    fn writers_at(&self, t_s: f64) -> impl Iterator<Item = &Open> {
        self.open.iter().filter(move |open| open.writes && t_s < open.until_s)
    }
}
