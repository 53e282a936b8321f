//! A subscription's way through the publisher's WAL: decoding, the network and apply, of which the slowest sets the
//! throughput.

use super::cost::{Cost, Portion, Unit};
use super::parallel::Lanes;
use super::sender::Sender;
use super::split;
use super::stream::{Speeds, Stream};
use crate::Machine;
use crate::demand::Demand;
use crate::ledger::{Catalog, Column, Ledger, Position, Row, TIME, place_of, row_at};
use crate::model::{NodeId, ParallelApply, Subscription};
use crate::output::{Bottleneck, SubscriptionReading};
use crate::rounding::{SAME_TIME_S, exceeds, excess};
use crate::server::Pages;

/// The workers that share the transactions.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crew {
    pub parallel_workers: u32,
    pub patch: Option<ParallelApply>,
}

/// What has been applied so far.
#[derive(Clone, Copy, Debug, Default)]
struct Done {
    txns: f64,
    commits: f64,
    rows: f64,
    filtered_rows: f64,
    sent_bytes: f64,
    busy_s: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Apply {
    portions: Vec<Portion>,
    streams: Vec<Stream>,
    sender: Sender,
    in_flight_bytes: f64,
    /// Whether a parallel worker takes streamed transactions as they arrive.
    applies_streamed: bool,
    /// Clients whose every transaction is big enough to be streamed.
    streaming_clients: u32,

    cursor: Position,
    /// The ledger's time and the publisher's WAL at the cursor. They outlive the rows if the slot is given up.
    applied_s: f64,
    applied_wal_bytes: f64,
    /// Whether changes had arrived and were waiting when the step began.
    has_backlog: bool,
    /// The work that arrives each second.
    load: Demand,
    /// The share that it applies each second: of the backlog's next ledger row or, with no backlog, of one second's
    /// input.
    speed: f64,
    done: Done,
}

impl Apply {
    pub(super) fn new(subscription: &Subscription, part: u32, catalog: &Catalog) -> Self {
        let publisher = NodeId(subscription.from);
        let sets: Vec<_> = subscription.table_sets.iter().map(|&set| &catalog.table_sets[set]).collect();
        let (mut portions, mut streams) = (Vec::new(), Vec::new());
        for (&table_set, shares) in
            subscription.table_sets.iter().zip(split::shares(subscription.split, subscription.row_filter, part, &sets))
        {
            let columns = catalog.columns(publisher, table_set);
            let passed_on = columns.received.filter(|_| !subscription.local_origin_only);
            for (traffic, streamed) in [(columns.local, Some(columns.streamed_rows)), (passed_on, None)] {
                let Some(traffic) = traffic else { continue };
                streams.push(Stream::new(traffic.txns, Unit::Transaction, portions.len(), None));
                if catalog.has_big_transactions(table_set) {
                    streams.push(Stream::new(traffic.big_rows, Unit::BigRow, portions.len(), streamed));
                }
            }
            portions.push(Portion { table_set, ready: vec![f64::from(!subscription.copy_data); shares.len()], shares });
        }
        Self {
            portions,
            streams,
            sender: Sender::new(subscription, catalog),
            in_flight_bytes: 0.0,
            applies_streamed: false,
            streaming_clients: 0,
            cursor: 0.0,
            applied_s: 0.0,
            applied_wal_bytes: 0.0,
            has_backlog: false,
            load: Demand::default(),
            speed: 0.0,
            done: Done::default(),
        }
    }

    /// Sets the place from which the run starts.
    pub(super) fn open_at(&mut self, ledger: &Ledger, cursor: Position) {
        self.cursor = cursor;
        self.note_position(ledger);
        for stream in &mut self.streams {
            stream.opening = ledger.at(cursor, stream.column);
            stream.applied = stream.opening;
        }
    }

    /// Works out all that changes only with the settings, the ready tables and the workers. `streamed_at_once` gives
    /// the open transactions on a table set that the walsender streams.
    pub(super) fn configure(
        &mut self,
        subscription: &Subscription,
        Crew { parallel_workers: workers, patch }: Crew,
        streamed_at_once: impl Fn(usize) -> u32,
        catalog: &Catalog,
    ) {
        self.sender = Sender::new(subscription, catalog);
        self.in_flight_bytes = subscription.settings.transport.in_flight_bytes();
        self.applies_streamed = workers > 0;
        self.streaming_clients = 0;
        for stream in &mut self.streams {
            let portion = &self.portions[stream.portion];
            let streaming_clients = streamed_at_once(portion.table_set);
            self.streaming_clients = self.streaming_clients.max(streaming_clients);
            stream.cost = Cost::new(stream.unit, portion, subscription, catalog);
            stream.lanes = match patch {
                _ if workers == 0 || stream.unit == Unit::BigRow => Lanes::Free(1.0),
                Some(ParallelApply::V1) => Lanes::unordered(workers, stream.cost.same_row_chance),
                Some(ParallelApply::V23) => Lanes::ordered(workers, stream.cost.same_row_chance),
                None => Lanes::Free(f64::from(streaming_clients.clamp(1, workers))),
            };
        }
    }

    pub(super) fn portions(&self) -> &[Portion] {
        &self.portions
    }

    /// From now on the leader applies this further share of a table's changes.
    pub(super) fn make_ready(&mut self, portion: usize, table: usize, share: f64) {
        self.portions[portion].ready[table] += share;
    }

    pub(super) fn cursor(&self) -> Position {
        self.cursor
    }

    pub(super) fn wal(&self) -> Column {
        self.sender.wal().bytes
    }

    /// The publisher's time at the cursor.
    pub(super) fn applied_s(&self) -> f64 {
        self.applied_s
    }

    /// How long its walsender takes to read from an earlier place up to the cursor, sending nothing.
    pub(super) fn reread_s(&self, ledger: &Ledger, from: Position) -> f64 {
        self.sender.read_s(|column| ledger.at(self.cursor, column) - ledger.at(from, column)).max(0.0)
    }

    pub(super) fn price_pages(&mut self, subscriber: &Pages, catalog: &Catalog) {
        for stream in &mut self.streams {
            let set = self.portions[stream.portion].table_set;
            stream.price_pages(&catalog.table_sets[set].tables, subscriber.costs(set));
        }
    }

    pub(super) fn load(&self) -> Demand {
        self.load
    }

    pub(super) fn commits(&self) -> f64 {
        self.done.commits
    }

    pub(super) fn has_backlog(&self) -> bool {
        self.has_backlog
    }

    /// Begins a step, in which it has a backlog or none.
    pub(super) fn settle(&mut self, has_backlog: bool) {
        self.has_backlog = has_backlog;
    }

    /// Works out its throughput from the `rates` at which the columns grow, and adds its own writes to them.
    pub(super) fn flow(
        &mut self,
        ledger: &Ledger,
        tuples: &Row,
        speeds: Speeds,
        is_applying: bool,
        rates: &mut Row,
        machine: &Machine,
    ) {
        self.streams.iter_mut().for_each(|stream| stream.price(tuples, speeds, machine));
        self.note_load(rates);
        let backlog = self.next_row(ledger);
        let takes_s = match backlog {
            Some((from, to)) => self.demand(|column| to[column] - from[column]).slowest_s(),
            None => self.load.slowest_s().max(1.0),
        };
        self.speed = if is_applying && takes_s > 0.0 { 1.0 / takes_s } else { 0.0 };
        for stream in &mut self.streams {
            let column = stream.column;
            stream.rate = backlog.map_or(rates[column], |(from, to)| to[column] - from[column]) * self.speed;
            stream.cost.effects.add_to(rates, stream.rate);
        }
    }

    pub(super) fn note_load(&mut self, rates: &Row) {
        self.load = self.demand(|column| rates[column]);
    }

    /// The share of a core that its walsender uses, and the rows and commits that it decodes each second.
    pub(super) fn decoding(&self, ledger: &Ledger, rates: &Row) -> (f64, f64) {
        let backlog = self.next_row(ledger);
        let amount = |column| backlog.map_or(rates[column], |(from, to)| to[column] - from[column]) * self.speed;
        (self.sender.read_s(amount) + self.per_s(|it| self.sender.send_s(&it.cost)), self.sender.records(amount))
    }

    /// The time of one of the transactions that arrive at these rates.
    pub(super) fn txn_s(&self, rates: &Row) -> f64 {
        let time_s: f64 = self.streams.iter().map(|it| rates[it.column] * it.txns() * it.alone_s).sum();
        if time_s > 0.0 { time_s / self.input_tps(rates) } else { 0.0 }
    }

    /// How long it takes over what the sockets hold, and so to answer a keepalive.
    pub(super) fn in_flight_s(&self) -> f64 {
        self.in_flight_bytes / self.per_s(|stream| stream.cost.sent_bytes).abs()
    }

    /// For the big transaction that the leader is in: the time for all of it, and for what the sockets hold of it.
    pub(super) fn big_transaction_times_s(&self, ledger: &Ledger) -> Option<(f64, f64)> {
        self.big_transaction_end(ledger)?;
        let (from, to) = self.next_row(ledger)?;
        let sent_bytes: f64 =
            self.streams.iter().map(|it| (to[it.column] - from[it.column]) * it.cost.sent_bytes).sum();
        let whole_s = self.demand(|column| to[column] - from[column]).slowest_s();
        Some((whole_s, whole_s * (self.in_flight_bytes / sent_bytes).min(1.0)))
    }

    /// What has been decoded of large transactions and not yet applied: as the walsender buffers it, and as it is sent.
    pub(super) fn large_bytes(&self, ledger: &Ledger) -> (f64, f64) {
        let waiting = self.streams.iter().filter_map(|it| {
            Some(((ledger.at(self.cursor, it.streamed_column?) - it.applied.max(it.applied_ahead)).max(0.0), &it.cost))
        });
        waiting.fold((0.0, 0.0), |(buffered, sent), (rows, cost)| {
            (buffered + rows * cost.buffered_bytes, sent + rows * cost.sent_bytes)
        })
    }

    /// A sum over what it expects to apply each second.
    pub(super) fn per_s(&self, each: impl Fn(&Stream) -> f64) -> f64 {
        self.streams.iter().map(|stream| stream.rate * each(stream)).sum()
    }

    /// Each unit's time, and how fast that grows.
    pub(super) fn cost_growth(&self, rates: &Row, horizon_stands: bool) -> impl Iterator<Item = (f64, f64)> {
        self.streams.iter().filter(|stream| stream.rate > 0.0).map(move |stream| {
            let versions = if horizon_stands { stream.cost.versions.dot(rates) } else { 0.0 };
            (stream.alone_s, versions + stream.cost.scans.dot(rates))
        })
    }

    /// The end of the big transaction that the leader is in, if it is in one.
    pub(super) fn big_transaction_end(&self, ledger: &Ledger) -> Option<Position> {
        let (from, to) = self.next_row(ledger).filter(|(from, to)| from[TIME] == to[TIME])?;
        (self.demand(|column| to[column] - from[column]).apply_s > 0.0).then(|| self.cursor.floor() + 1.0)
    }

    /// The streamed transactions that could each use a parallel worker (`pa_can_start`).
    pub(super) fn streamed_transactions(&self, ledger: &Ledger) -> u32 {
        let is_open = |it: &&Stream| it.streamed_column.is_some_and(|sent| exceeds(ledger.latest()[sent], it.applied));
        self.streaming_clients + self.streams.iter().filter(is_open).count() as u32
    }

    /// Whether a parallel worker has begun a transaction whose commit has not arrived.
    pub(super) fn has_streamed_transaction(&self) -> bool {
        self.streams.iter().any(|stream| exceeds(stream.applied_ahead, stream.applied))
    }

    /// When it will have applied all up to `goal`, if it starts at `from_s` and that is by `until_s`.
    pub(super) fn reaches_s(&self, ledger: &Ledger, goal: Position, from_s: f64, until_s: f64) -> f64 {
        // A step that was shortened to end at exactly this time must reach the goal, whatever the rounding.
        let (reached, spent_s) = self.walk(ledger, goal, (until_s - from_s + SAME_TIME_S).max(0.0));
        if reached >= goal { from_s + spent_s } else { f64::INFINITY }
    }

    /// Applies for `budget_s`, up to `arrived`, and enters that in the ledger's latest row.
    pub(super) fn advance(&mut self, ledger: &mut Ledger, arrived: Position, budget_s: f64) {
        (self.cursor, _) = self.walk(ledger, arrived, budget_s);
        for stream in &mut self.streams {
            let units = (ledger.at(self.cursor, stream.column) - stream.applied).max(0.0);
            let worked_before = stream.applied.max(stream.applied_ahead);
            stream.applied += units;
            if let Some(sent) = stream.streamed_column.filter(|_| self.applies_streamed && stream.cost.rows > 0.0) {
                stream.applied_ahead = ledger.at(self.cursor, sent).min(worked_before + budget_s / stream.alone_s);
            }
            let cost = &stream.cost;
            cost.effects.add_to(ledger.latest_mut(), units);
            self.done.txns += units * stream.txns();
            self.done.commits += units * cost.commits;
            self.done.rows += units * cost.rows;
            self.done.filtered_rows += units * (cost.published_rows - cost.rows);
            self.done.sent_bytes += units * cost.sent_bytes;
            self.done.busy_s += (stream.applied.max(stream.applied_ahead) - worked_before) * stream.alone_s;
        }
    }

    /// Reads the ledger at the cursor. The latest row must be complete: a publisher may itself be applying changes.
    pub(super) fn note_position(&mut self, ledger: &Ledger) {
        self.applied_s = ledger.at(self.cursor, TIME);
        self.applied_wal_bytes = ledger.at(self.cursor, self.wal());
    }

    /// A worker that exits loses what it had done for transactions that have not committed.
    pub(super) fn roll_back(&mut self) {
        self.streams.iter_mut().for_each(|stream| stream.applied_ahead = 0.0);
    }

    /// The transactions on one of its table sets that it has passed since `position`.
    pub(super) fn txns_since(&self, ledger: &Ledger, position: Position, portion: usize) -> f64 {
        let streams = self.streams.iter().filter(|it| it.portion == portion && it.unit == Unit::Transaction);
        streams.map(|it| (ledger.at(self.cursor, it.column) - ledger.at(position, it.column)).max(0.0)).sum()
    }

    /// A sum over the changes that it has yet to apply.
    pub(super) fn pending(&self, ledger: &Ledger, each: impl Fn(&Stream) -> f64) -> f64 {
        self.streams.iter().map(|stream| excess(ledger.latest()[stream.column], stream.applied) * each(stream)).sum()
    }

    pub(super) fn lag_s(&self, ledger: &Ledger) -> f64 {
        let waits = self.streams.iter().any(|stream| ledger.latest()[stream.column] > stream.applied);
        if waits { ledger.now_s() - self.applied_s } else { 0.0 }
    }

    pub(super) fn input_tps(&self, rates: &Row) -> f64 {
        self.streams.iter().map(|stream| rates[stream.column] * stream.txns()).sum()
    }

    /// Its share of a reading, with running totals in place of means.
    pub(super) fn reading(
        &self,
        ledger: &Ledger,
        rates: &Row,
        has_leader: bool,
        machine: &Machine,
    ) -> SubscriptionReading {
        let published = |each: fn(&Stream) -> f64| -> f64 {
            self.streams.iter().map(|it| (ledger.latest()[it.column] - it.opening) * each(it)).sum()
        };
        // Capacity is for the mix that arrives, or with nothing arriving for one transaction of each kind.
        let arrives = self.input_tps(rates) > 0.0;
        let is_txns = |column| self.streams.iter().any(|it| it.column == column && it.unit == Unit::Transaction);
        let amount = |column| if arrives { rates[column] } else { f64::from(is_txns(column)) };
        let mixed = |each: &dyn Fn(&Stream) -> f64| self.streams.iter().map(|it| amount(it.column) * each(it)).sum();
        let ratio = |above: f64, below: f64| if below > 0.0 { above / below } else { 0.0 };
        let (txns, demand) = (mixed(&Stream::txns), self.demand(amount));
        let time_s = mixed(&|it| it.cpu_s + it.waits_s());
        let clean = Demand { apply_s: mixed(&|it| it.clean_spacing_s(machine)), ..demand };

        let lag_bytes = excess(ledger.latest()[self.wal()], self.applied_wal_bytes);
        let fills_the_sockets = has_leader && self.load.bottleneck() == Bottleneck::Apply;
        SubscriptionReading {
            lag_txns: self.pending(ledger, Stream::txns),
            lag_bytes,
            lag_s: self.lag_s(ledger),
            unsent_bytes: lag_bytes - if fills_the_sockets { self.in_flight_bytes.min(lag_bytes) } else { 0.0 },
            published_tps: published(Stream::txns),
            published_tps_now: self.input_tps(rates),
            applied_tps: self.done.txns,
            applied_tps_now: self.per_s(Stream::txns),
            commits_per_s: self.done.commits,
            sent_bytes_per_s: self.done.sent_bytes,
            capacity_tps: if has_leader { ratio(txns, demand.slowest_s()) } else { 0.0 },
            clean_capacity_tps_now: ratio(txns, clean.slowest_s()),
            apply_load: self.load.apply_s,
            decode_load: self.load.decode_s,
            network_load: self.load.network_s,
            version_cost_share: ratio(mixed(&|it| it.versions_s), time_s),
            read_wait_share: ratio(mixed(&|it| it.read_wait_s), time_s),
            commit_wait_share: ratio(mixed(&|it| it.commit_wait_s), time_s),
            in_flight_s: if fills_the_sockets && self.has_backlog { self.in_flight_s().min(f64::MAX) } else { 0.0 },
            busy_workers: self.done.busy_s,
            txn_s: ratio(mixed(&|it| it.txns() * it.alone_s), txns),
            same_row_chance: ratio(mixed(&|it| it.txns() * it.cost.same_row_chance.min(1.0)), txns),
            published_rows: published(|it| it.cost.published_rows),
            applied_rows: self.done.rows,
            filtered_rows: self.done.filtered_rows,
            pending_rows: self.pending(ledger, |it| it.cost.published_rows),
            ..SubscriptionReading::default()
        }
    }

    /// The work in `amount` of each column.
    fn demand(&self, amount: impl Fn(Column) -> f64) -> Demand {
        let mut demand = Demand { decode_s: self.sender.read_s(&amount), ..Demand::default() };
        for stream in &self.streams {
            let units = amount(stream.column);
            demand.apply_s += units * stream.spacing_s;
            demand.decode_s += units * self.sender.send_s(&stream.cost);
            demand.network_s += units * self.sender.network_s(&stream.cost);
        }
        demand
    }

    /// The rows of the ledger on either side of the cursor, if it has a backlog.
    fn next_row<'a>(&self, ledger: &'a Ledger) -> Option<(&'a Row, &'a Row)> {
        let row = row_at(self.cursor);
        self.has_backlog.then(|| (ledger.row(row), ledger.row(row + 1)))
    }

    /// How far it gets towards `goal` in `budget_s`, and the time that takes.
    fn walk(&self, ledger: &Ledger, goal: Position, budget_s: f64) -> (Position, f64) {
        let (mut position, mut spent_s) = (self.cursor, 0.0);
        while position < goal {
            let row = row_at(position);
            let (from, to) = (ledger.row(row), ledger.row(row + 1));
            let end = goal.min(place_of(row + 1));
            for stream in self.streams.iter().filter(|stream| stream.applied_ahead > from[stream.column]) {
                let rows = to[stream.column] - from[stream.column];
                if rows > 0.0 {
                    position =
                        end.min(position.max(place_of(row) + (stream.applied_ahead - from[stream.column]) / rows));
                }
            }
            let row_s = self.demand(|column| to[column] - from[column]).slowest_s();
            let rest_s = row_s * (end - position);
            if spent_s + rest_s > budget_s {
                return (end.min(position + (budget_s - spent_s) / row_s), budget_s);
            }
            spent_s += rest_s;
            position = end;
        }
        (position, spent_s)
    }
}
