//! One part's way through the publisher's WAL: decoding, the network and apply, of which the slowest sets the pace.

pub mod cost;
mod parallel;
mod split;

use cost::{Cost, Portion, Unit};
use parallel::Lanes;

use crate::Machine;
use crate::layout::Layout;
use crate::ledger::{Ledger, Position, TIME};
use crate::model::{Model, ParallelApply, Server, Subscription};

/// A column of the publisher that the part follows.
#[derive(Clone, Debug)]
pub struct Stream {
    pub column: usize,
    pub unit: Unit,
    /// An index into [`Feed::portions`].
    pub portion: usize,
    /// Whether it is the publisher's own work rather than something that it received.
    pub is_local: bool,
    pub cost: Cost,
    lanes: Lanes,
    /// The column when the run began, and as far as it has been applied.
    pub opening: f64,
    pub taken: f64,
    /// For big rows: the column of those that may be sent ahead, and how far a parallel worker has got with them.
    streamed_column: usize,
    prepaid: f64,

    /// One unit's present cost: to the worker that applies it, to the CPU, in versions, and to the stream.
    pub alone_s: f64,
    pub cpu_s: f64,
    pub versions_s: f64,
    spacing_s: f64,
    /// Units a second that it expects to apply.
    pub rate: f64,
}

/// Seconds of work, for each stage that changes go through.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub apply: f64,
    pub decode: f64,
    pub network: f64,
}

impl Work {
    pub fn slowest(self) -> f64 {
        self.apply.max(self.decode).max(self.network)
    }
}

/// What a feed has done so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Done {
    pub txns: f64,
    pub commits: f64,
    pub rows: f64,
    pub filtered_rows: f64,
    pub sent_bytes: f64,
    pub busy_s: f64,
}

#[derive(Clone, Debug)]
pub struct Feed {
    pub portions: Vec<Portion>,
    pub streams: Vec<Stream>,
    pub wal_column: usize,
    decode_byte_s: f64,
    network_byte_s: f64,
    /// Whether a parallel worker takes streamed transactions as they arrive.
    applies_streamed: bool,
    /// Clients whose every transaction is big enough to be streamed.
    streaming_clients: u32,

    pub cursor: Position,
    /// The ledger's time and the publisher's WAL at the cursor. They outlive the rows if the slot is given up.
    pub applied_s: f64,
    pub applied_wal_bytes: f64,
    /// Whether changes have arrived that it has not applied.
    pub behind: bool,
    /// The work that arrives each second.
    pub load: Work,
    pub decoded_bytes_per_s: f64,
    pub done: Done,
}

impl Feed {
    pub fn new(subscription: &Subscription, part: u32, model: &Model, layout: &Layout) -> Self {
        let sets: Vec<_> = subscription.table_sets.iter().map(|&set| &model.table_sets[set]).collect();
        let mut portions = Vec::new();
        let mut streams = Vec::new();
        for (&table_set, shares) in subscription.table_sets.iter().zip(split::shares(subscription.split, part, &sets)) {
            let columns = layout.set(subscription.from, table_set);
            let passed_on = columns.received.filter(|_| !subscription.local_origin_only);
            for (traffic, is_local) in [(columns.local, true), (passed_on, false)] {
                let Some(traffic) = traffic else { continue };
                let stream = |column, unit| Stream::new(column, unit, portions.len(), is_local, columns.streamed_rows);
                streams.push(stream(traffic.txns, Unit::Transaction));
                streams.extend(layout.has_big_transactions[table_set].then(|| stream(traffic.big_rows, Unit::BigRow)));
            }
            portions.push(Portion { table_set, ready: vec![f64::from(!subscription.copy_data); shares.len()], shares });
        }
        Self {
            portions,
            streams,
            wal_column: layout.nodes[subscription.from].wal,
            decode_byte_s: 0.0,
            network_byte_s: 0.0,
            applies_streamed: false,
            streaming_clients: 0,
            cursor: 0.0,
            applied_s: 0.0,
            applied_wal_bytes: 0.0,
            behind: false,
            load: Work::default(),
            decoded_bytes_per_s: 0.0,
            done: Done::default(),
        }
    }

    /// Sets the place from which the run starts.
    pub fn open_at(&mut self, ledger: &Ledger, cursor: Position) {
        self.move_to(ledger, cursor);
        for stream in &mut self.streams {
            stream.opening = ledger.at(cursor, stream.column);
            stream.taken = stream.opening;
        }
    }

    /// Works out all that changes only with the settings, the ready tables and the parallel `workers`.
    pub fn configure(&mut self, subscription: &Subscription, workers: u32, model: &Model, layout: &Layout) {
        let settings = &subscription.settings;
        self.decode_byte_s = model.machine.decode_byte_ns * 1e-9;
        self.network_byte_s = settings.network_bytes_per_s.map_or(0.0, |all| f64::from(subscription.split.parts) / all);
        self.applies_streamed = workers > 0;
        self.streaming_clients = 0;
        for stream in &mut self.streams {
            let portion = &self.portions[stream.portion];
            let set = &model.table_sets[portion.table_set];
            let streaming_clients = streamed_at_once(subscription, portion, model);
            self.streaming_clients = self.streaming_clients.max(streaming_clients);
            stream.cost = Cost::new(stream.unit, portion, subscription, model, layout);
            stream.lanes = match model.nodes[subscription.to].settings.patches.parallel_apply {
                _ if workers == 0 || stream.unit == Unit::BigRow => Lanes::Free(1.0),
                Some(ParallelApply::V1) => Lanes::unordered(workers, stream.cost.clash),
                Some(ParallelApply::V23) => Lanes::ordered(workers, stream.cost.clash),
                None => Lanes::Free(f64::from(streaming_clients.clamp(1, workers))),
            };
            if settings.measured_apply.is_some() && set.changes() > 0.0 {
                // A pace that was measured was also decoded.
                let transaction_s = cost::row_s(set, subscription, &model.machine) * set.changes();
                self.decode_byte_s = self.decode_byte_s.min(transaction_s / set.wal_bytes());
            }
        }
    }

    /// Prices each unit, with `depth` dead versions and live rows on the subscriber.
    pub fn price(&mut self, depth: &[f64], cpu_share: f64, machine: &Machine) {
        for stream in &mut self.streams {
            let cost = &stream.cost;
            stream.versions_s = cost.versions.dot(depth);
            stream.cpu_s = cost.cpu_s + cost.scans.dot(depth) + stream.versions_s;
            stream.alone_s = stream.cpu_s / cpu_share + cost.sleep_s;
            stream.spacing_s = stream.lanes.spacing_s(stream.alone_s, cost.rows + cost.commits, cost.commits, machine);
        }
    }

    /// The work in `amount` of each column.
    pub fn work(&self, amount: impl Fn(usize) -> f64) -> Work {
        let mut work = Work { decode: amount(self.wal_column) * self.decode_byte_s, ..Work::default() };
        for stream in &self.streams {
            let units = amount(stream.column);
            work.apply += units * stream.spacing_s;
            work.network += units * stream.cost.sent_bytes * self.network_byte_s;
        }
        work
    }

    /// Expects a pace from the `rates` at which the columns grow, and adds its own to them.
    pub fn forecast(&mut self, ledger: &Ledger, rates: &mut [f64], running: bool) {
        self.load = self.work(|column| rates[column]);
        let backlog = self.next_row(ledger);
        let amount =
            |rates: &[f64], column: usize| backlog.map_or(rates[column], |(from, to)| to[column] - from[column]);
        let work_s = self.work(|column| amount(rates, column)).slowest();
        let takes_s = if backlog.is_some() { work_s } else { work_s.max(1.0) };
        let per_s = if running && takes_s > 0.0 { 1.0 / takes_s } else { 0.0 };

        self.decoded_bytes_per_s = amount(rates, self.wal_column) * per_s;
        for stream in &mut self.streams {
            stream.rate = amount(rates, stream.column) * per_s;
            stream.cost.effects.add_to(rates, stream.rate);
        }
    }

    /// A sum over what it expects to apply each second.
    pub fn per_s(&self, each: impl Fn(&Stream) -> f64) -> f64 {
        self.streams.iter().map(|stream| stream.rate * each(stream)).sum()
    }

    /// The rows of the ledger on either side of the cursor, if it is behind.
    pub fn next_row<'a>(&self, ledger: &'a Ledger) -> Option<(&'a [f64], &'a [f64])> {
        let row = self.cursor as usize;
        self.behind.then(|| (ledger.row(row), ledger.row(row + 1)))
    }

    /// The end of the big transaction that the leader is in, if it is in one.
    pub fn big_transaction_end(&self, ledger: &Ledger) -> Option<Position> {
        let (from, to) = self.next_row(ledger).filter(|(from, to)| from[TIME] == to[TIME])?;
        (self.work(|column| to[column] - from[column]).apply > 0.0).then(|| self.cursor.floor() + 1.0)
    }

    /// The streamed transactions that could each use a parallel worker (`pa_can_start`).
    pub fn streamed_transactions(&self, ledger: &Ledger) -> u32 {
        let is_open = |stream: &&Stream| ledger.latest()[stream.streamed_column] > stream.taken * (1.0 + 1e-9);
        let big = self.streams.iter().filter(|stream| stream.is_local && stream.unit == Unit::BigRow).filter(is_open);
        self.streaming_clients + big.count() as u32
    }

    /// Whether a parallel worker has begun a transaction whose commit has not arrived.
    pub fn has_streamed_transaction(&self) -> bool {
        self.streams.iter().any(|stream| stream.prepaid > stream.taken * (1.0 + 1e-9))
    }

    /// How far it gets towards `goal` in `budget_s`, and the time that takes.
    pub fn walk(&self, ledger: &Ledger, goal: Position, budget_s: f64) -> (Position, f64) {
        let (mut position, mut spent_s) = (self.cursor, 0.0);
        while position < goal {
            let row = position as usize;
            let (from, to) = (ledger.row(row), ledger.row(row + 1));
            let end = goal.min((row + 1) as f64);
            for stream in self.streams.iter().filter(|stream| stream.prepaid > from[stream.column]) {
                let rows = to[stream.column] - from[stream.column];
                if rows > 0.0 {
                    position = end.min(position.max(row as f64 + (stream.prepaid - from[stream.column]) / rows));
                }
            }
            let row_s = self.work(|column| to[column] - from[column]).slowest();
            let rest_s = row_s * (end - position);
            if spent_s + rest_s > budget_s {
                return (end.min(position + (budget_s - spent_s) / row_s), budget_s);
            }
            spent_s += rest_s;
            position = end;
        }
        (position, spent_s)
    }

    /// The time that it needs to get to `goal`, if that is within `budget_s`.
    pub fn time_to(&self, ledger: &Ledger, goal: Position, budget_s: f64) -> Option<f64> {
        let (reached, spent_s) = self.walk(ledger, goal, budget_s);
        (reached >= goal).then_some(spent_s)
    }

    /// Applies for `budget_s`, up to `arrived`, and enters that in the ledger's latest row.
    pub fn apply(&mut self, ledger: &mut Ledger, arrived: Position, budget_s: f64) {
        let (cursor, _) = self.walk(ledger, arrived, budget_s);
        self.move_to(ledger, cursor);
        for stream in &mut self.streams {
            let units = (ledger.at(cursor, stream.column) - stream.taken).max(0.0);
            let worked_before = stream.taken.max(stream.prepaid);
            stream.taken += units;
            if self.applies_streamed && stream.is_local && stream.unit == Unit::BigRow && stream.cost.rows > 0.0 {
                let sent = ledger.at(cursor, stream.streamed_column);
                stream.prepaid = sent.min(worked_before + budget_s / stream.alone_s);
            }
            let cost = &stream.cost;
            cost.effects.add_to(ledger.latest_mut(), units);
            self.done.txns += if stream.unit == Unit::Transaction { units } else { 0.0 };
            self.done.commits += units * cost.commits;
            self.done.rows += units * cost.rows;
            self.done.filtered_rows += units * (cost.published_rows - cost.rows);
            self.done.sent_bytes += units * cost.sent_bytes;
            self.done.busy_s += (stream.taken.max(stream.prepaid) - worked_before) * stream.alone_s;
        }
    }

    /// A worker that exits loses what it had done for transactions that have not committed.
    pub fn roll_back(&mut self) {
        for stream in &mut self.streams {
            stream.prepaid = 0.0;
        }
    }

    fn move_to(&mut self, ledger: &Ledger, cursor: Position) {
        self.cursor = cursor;
        self.applied_s = ledger.at(cursor, TIME);
        self.applied_wal_bytes = ledger.at(cursor, self.wal_column);
    }
}

impl Stream {
    fn new(column: usize, unit: Unit, portion: usize, is_local: bool, streamed_column: usize) -> Self {
        Self {
            column,
            unit,
            portion,
            is_local,
            cost: Cost::default(),
            lanes: Lanes::Free(1.0),
            opening: 0.0,
            taken: 0.0,
            streamed_column,
            prepaid: 0.0,
            alone_s: 0.0,
            cpu_s: 0.0,
            versions_s: 0.0,
            spacing_s: 0.0,
            rate: 0.0,
        }
    }
}

/// The open transactions that the sender streams: none until together they fill `logical_decoding_work_mem`
/// (`reorderbuffer.c`, `ReorderBufferCheckMemoryLimit`).
fn streamed_at_once(subscription: &Subscription, portion: &Portion, model: &Model) -> u32 {
    let writers = model.workloads.iter().filter(|workload| {
        workload.server == Server::Node(subscription.from) && workload.table_set == portion.table_set
    });
    let clients: u32 = writers.map(|workload| workload.settings.clients).sum();
    let open_bytes = f64::from(clients) * model.table_sets[portion.table_set].wal_bytes();
    if open_bytes >= model.nodes[subscription.from].settings.logical_decoding_work_mem_bytes { clients } else { 0 }
}
