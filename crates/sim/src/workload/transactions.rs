//! The single transactions that events open on one node.

use crate::journal::Journal;
use crate::ledger::{Catalog, Ledger, Records, Row, Terms};
use crate::model::NodeId;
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
    until_s: f64,
    effects_per_s: Terms,
    at_commit: Terms,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Transactions {
    /// A writer stays here after its end, until every standby has replayed its commit.
    open: Vec<Open>,
    big: Vec<Big>,
}

impl Transactions {
    pub(crate) fn hold_snapshot(&mut self, now_s: f64, for_s: f64) {
        self.open.push(Open { xmin_s: self.oldest_running_at(now_s), until_s: now_s + for_s, writes: false });
    }

    pub(crate) fn open_writer(&mut self, now_s: f64, for_s: f64) {
        self.open.push(Open { xmin_s: now_s, until_s: now_s + for_s, writes: true });
    }

    /// Begins one transaction that updates `rows` rows of the largest table of a set. It is streamed if its WAL
    /// reaches `work_mem_bytes`.
    pub(crate) fn begin_big(
        &mut self,
        now_s: f64,
        (node, set): (NodeId, usize),
        (rows, for_s): (f64, Option<f64>),
        work_mem_bytes: f64,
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
        let wal_bytes = rows * one_row.row_wal_bytes();
        catalog.wal(node).write(Records { row_bytes: wal_bytes / for_s, ..Records::default() }, &mut effects_per_s);
        at_commit.push(local.big_rows, rows);
        if wal_bytes >= work_mem_bytes {
            effects_per_s.push(columns.streamed_rows, rows / for_s);
        } else {
            at_commit.push(columns.streamed_rows, rows);
        }
        self.big.push(Big { until_s: now_s + for_s, effects_per_s, at_commit });
        self.open_writer(now_s, for_s);
    }

    /// Ends those that are due. `replayed_s` is how far the node's slowest standby has got.
    pub(crate) fn settle(&mut self, replayed_s: f64, ledger: &mut Ledger, journal: &mut Journal) {
        let now_s = journal.now_s();
        for big in self.big.extract_if(.., |big| big.until_s <= now_s) {
            big.at_commit.add_to(ledger.push(now_s), 1.0);
        }
        for open in self.open.iter().filter(|open| open.until_s <= now_s) {
            journal.disturb_at(open.until_s);
        }
        self.open.retain(|open| open.until_s > if open.writes { replayed_s } else { now_s });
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

    /// When the last of the writers that are open now ends.
    pub(crate) fn writers_end_s(&self, now_s: f64) -> Option<f64> {
        self.writers_at(now_s).map(|open| open.until_s).reduce(f64::max)
    }

    fn writers_at(&self, t_s: f64) -> impl Iterator<Item = &Open> {
        self.open.iter().filter(move |open| open.writes && t_s < open.until_s)
    }
}
