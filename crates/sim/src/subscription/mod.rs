//! One subscription as the servers see it. A split is several of these.

mod apply;
mod copy;
mod cost;
mod ends;
mod faults;
mod life;
mod parallel;
mod progress;
mod report;
mod retainer;
mod rounds;
mod sender;
mod slot;
mod slot_wait;
mod split;
mod status;
mod stream;
mod table_sync;
mod worker;

use self::apply::{Apply, Crew};
pub(crate) use self::ends::Ends;
use self::faults::Faults;
use self::progress::Progress;
use self::retainer::Retainer;
use self::rounds::Conditions;
use self::slot::{Slot, SlotState};
pub(crate) use self::status::Status;
use self::stream::Speeds;
use self::table_sync::TableSyncs;
use self::worker::Worker;
use crate::demand::{Basis, Contention, DiskDemand, HostDemand};
use crate::journal::Journal;
use crate::ledger::{Catalog, Ledger, Position, Row, TIME};
use crate::model::{self, CommitLevel, Link, Machine, NodeId, Streaming, SubscriptionId};
use crate::output::{Holder, Kind, Pin, Pool, Stall, Subject};
use crate::retention::Rules;
use crate::rounding::INSTANT_S;
use crate::server::{ASYNC_FLUSH_DELAYS, Answer, Hold, Primary, SlotLimits};
use crate::timers::{Timer, Timers};

/// Up to this lag, beyond a round trip, is the ordinary delay of a healthy subscription rather than a backlog.
const HEALTHY_LAG_S: f64 = 1.0;
/// Synchronous commits wait behind any backlog, so a backlog cannot last. While the lag is within the healthy limit,
/// this share of apply's time goes to clearing it.
const BACKLOG_SHARE: f64 = 0.1;

#[derive(Clone, Debug)]
pub(crate) struct Subscription {
    id: SubscriptionId,
    subject: Subject,
    spec: model::Subscription,
    slot: Slot,
    /// As [`model::Node::is_consumer`], of its subscriber.
    is_consumer: bool,
    worker: Worker,
    faults: Faults,
    apply: Apply,
    syncs: TableSyncs,
    retainer: Retainer,
    /// All that apply's costs were last worked out from: the events so far, parallel workers and ready tables.
    configured_for: Option<(usize, u32, usize)>,
    /// The limit that leaves it fewer parallel workers than it could use.
    parallel_shortage: Option<Pool>,
    /// When it began to apply the big transaction that it is in.
    big_transaction_s: Option<f64>,
    /// Whether later transactions wait for that one.
    leader_is_in_big_transaction: bool,
}

impl Subscription {
    /// `CREATE SUBSCRIPTION`, which needs a connection to the publisher and a slot there.
    pub(crate) fn create(
        (id, part): (SubscriptionId, u32),
        spec: &model::Subscription,
        publisher: &mut Primary,
        catalog: &Catalog,
        journal: &mut Journal,
    ) -> Self {
        let subject = Subject::Part { subscription: id.0, part: part as usize };
        let slot = publisher.pools().sending_shortage(true).map_or(SlotState::Held, SlotState::Refused);
        match slot {
            SlotState::Refused(pool) => journal.note(subject, Kind::Starved(pool)),
            _ => publisher.pools_mut().take_for_sending(spec.settings.enabled.into(), 1),
        }
        let apply = Apply::new(spec, part, catalog);
        Self {
            id,
            subject,
            spec: spec.clone(),
            slot: Slot::new(slot),
            is_consumer: catalog.is_consumer(NodeId(spec.to)),
            faults: Faults::default(),
            worker: Worker::new(subject),
            syncs: TableSyncs::new(id, part as usize, spec, &apply, catalog),
            apply,
            retainer: Retainer::new(spec.settings.retain_dead_tuples),
            configured_for: None,
            parallel_shortage: None,
            big_transaction_s: None,
            leader_is_in_big_transaction: false,
        }
    }

    /// Starts it so far behind.
    pub(crate) fn open(&mut self, ledger: &Ledger, lag_s: f64, writer_age_s: f64) {
        self.apply.open_at(ledger, ledger.find(TIME, -lag_s));
        self.slot.open_at(ledger, self.apply.cursor(), -writer_age_s);
    }

    pub(crate) fn publisher(&self) -> NodeId {
        NodeId(self.spec.from)
    }

    pub(crate) fn subscriber(&self) -> NodeId {
        NodeId(self.spec.to)
    }

    pub(crate) fn launch_parallel_workers(&mut self, subscriber: &mut Primary, ledger: &Ledger) {
        let may =
            self.worker.is_running() && self.spec.settings.streaming == Streaming::Parallel && self.syncs.is_over();
        let most = subscriber.settings().max_parallel_apply_workers_per_subscription;
        let wanted = match subscriber.settings().patches.parallel_apply {
            _ if !may => 0,
            Some(_) => most,
            None => most.min(self.apply.streamed_transactions(ledger)),
        };
        let workers = subscriber.pools_mut().take_parallel_workers(wanted);
        self.parallel_shortage = subscriber.pools().worker_shortage().filter(|_| workers < wanted);
        self.worker.set_parallel_workers(workers);
    }

    /// Works out apply's costs, unless nothing has changed that they follow from. Every setting changes by one of the
    /// `events` so far. `clients_on` counts the publisher's clients on a table set.
    pub(crate) fn configure(
        &mut self,
        events: usize,
        ends: &Ends,
        clients_on: impl Fn(usize) -> u32,
        catalog: &Catalog,
    ) {
        let parallel_workers = self.worker.parallel_workers();
        let inputs = (events, parallel_workers, self.syncs.tables_ready());
        if self.configured_for.replace(inputs) == Some(inputs) {
            return;
        }
        // None is streamed until together they fill `logical_decoding_work_mem` (`ReorderBufferCheckMemoryLimit`).
        let streamed_at_once = |set: usize| {
            let open_bytes = f64::from(clients_on(set)) * catalog.table_sets[set].buffered_bytes();
            if open_bytes >= ends.publisher.settings().logical_decoding_work_mem_bytes { clients_on(set) } else { 0 }
        };
        let crew = Crew { parallel_workers, patch: ends.subscriber.settings().patches.parallel_apply };
        self.apply.configure(&self.spec, crew, streamed_at_once, catalog);
        self.price_pages(ends.subscriber, catalog);
    }

    /// Takes note of what the subscriber's pages now cost.
    pub(crate) fn price_pages(&mut self, subscriber: &Primary, catalog: &Catalog) {
        self.apply.price_pages(subscriber.pages(), catalog);
    }

    /// Holds the horizons for its copies, and for a big transaction that it is applying.
    pub(crate) fn hold_for_transactions(&mut self, ends: &mut Ends, ledger: &Ledger) {
        self.leader_is_in_big_transaction = self.apply.big_transaction_end(ledger).is_some();
        let is_in_big = self.leader_is_in_big_transaction || self.apply.has_streamed_transaction();
        // Each try that times out is a new transaction.
        let is_open = self.worker.is_running() && self.worker.stall() != Some(Stall::TimingOut) && !self.is_consumer;
        self.big_transaction_s = (is_in_big && is_open).then(|| self.big_transaction_s.unwrap_or(ledger.now_s()));
        if let Some(since_s) = self.big_transaction_s {
            ends.subscriber.hold_for_writer(Holder::Apply(self.id), since_s);
        }
        if let Some(since_s) = self.syncs.oldest_copy_s() {
            ends.publisher.hold(Holder::Copy(self.id), Hold::pinned(since_s));
            ends.subscriber.hold_for_writer(Holder::Copy(self.id), since_s);
        }
    }

    pub(crate) fn join_conflict_slot(&self, subscriber: &mut Primary, now_s: f64) {
        if self.counts_for_conflict_slot() {
            subscriber.need_conflict_slot(now_s, self.worker.is_running());
        }
    }

    /// One slot serves the whole server, and its xmin is the oldest of the workers' horizons (`ApplyLauncherMain`).
    pub(crate) fn hold_conflict_slot(
        &mut self,
        subscriber: &mut Primary,
        ledger: &Ledger,
        rates: &Row,
        phase_s: f64,
        journal: &Journal,
    ) {
        let runs_rounds = self.spec.settings.retain_dead_tuples && self.worker.is_running();
        let conditions = runs_rounds.then(|| self.conditions(subscriber, ledger, rates));
        let xmin_s = subscriber.conflict_xmin_s().filter(|_| self.counts_for_conflict_slot());
        let Some((hold, xmin_s)) = self.retainer.settle(xmin_s, conditions, phase_s, journal).zip(xmin_s) else {
            return;
        };
        if !self.worker.is_running() {
            subscriber.hold(Holder::FrozenConflictSlot(self.id), hold);
        } else {
            subscriber.hold(Holder::ConflictSlot(self.id), hold.not_before(xmin_s));
        }
    }

    // The methods below take one step.

    /// Works out its throughput from the `rates` at which the columns grow, and adds its own writes to them.
    pub(crate) fn flow(
        &mut self,
        ledger: &Ledger,
        tuples: &Row,
        (contention, subscriber): (Contention, &Primary),
        rates: &mut Row,
        machine: &Machine,
    ) {
        self.syncs.add_writes(rates, 1.0);
        let (waits, level) = (subscriber.waits(), self.spec.settings.synchronous_commit);
        let speeds = Speeds {
            cpu_share: self.basis().feels(contention).cpu_share,
            read_s: waits.read_s(),
            commit_s: waits.flush_s(level) + waits.remote_s(level).unwrap_or_default(),
        };
        self.apply.flow(ledger, tuples, speeds, self.worker.stall().is_none(), rates, machine);
    }

    /// Counts the WAL that later subscriptions have added to `rates`, which its walsender must decode too.
    pub(crate) fn note_load(&mut self, rates: &Row) {
        self.apply.note_load(rates);
    }

    /// What its walsender asks of the publisher's host, and its workers of the subscriber's.
    pub(crate) fn demand(&self, ledger: &Ledger, rates: &Row, contention: Contention) -> [HostDemand; 2] {
        let (decoding_cores, records_per_s) = self.apply.decoding(ledger, rates);
        // A leader that pauses for table syncs works in bursts, but on average does no more work than arrives.
        let load = self.apply.load().decode_s;
        let share = if self.syncs.is_over() || decoding_cores <= load { 1.0 } else { load / decoding_cores };
        let cores = self.apply.per_s(|stream| stream.cpu_s);
        let workers = HostDemand {
            processes: f64::from(1 + self.worker.parallel_workers()),
            // With a backlog it would use all that it could get.
            cores: if self.apply.has_backlog() { cores / contention.cpu_share } else { cores },
            busy_backends: cores,
            ..HostDemand::default()
        };
        let sender = HostDemand::wal_reader(share * decoding_cores, share * records_per_s);
        [sender, workers].map(|demand| self.basis().asks(demand))
    }

    /// What its workers ask of the subscriber's disks.
    pub(crate) fn disk_demand(&self) -> DiskDemand {
        let flushes = f64::from(self.spec.settings.synchronous_commit > CommitLevel::Off);
        let flushes_per_s = flushes * self.apply.per_s(|stream| stream.cost.commits);
        let flushers = flushes * self.apply.per_s(|stream| stream.alone_s);
        DiskDemand { reads_per_s: self.apply.per_s(|stream| stream.reads), flushes_per_s, flushers }
    }

    /// How it answers the publisher's commits (`send_feedback`), unless it has stopped or is still catching up.
    pub(crate) fn answer(
        &self,
        publisher: &Primary,
        subscriber: &Primary,
        ledger: &Ledger,
        rates: &Row,
    ) -> Option<Answer> {
        let settings = &self.spec.settings;
        let is_behind = self.leader_is_in_big_transaction || self.apply.lag_s(ledger) > self.healthy_lag_s();
        if self.worker.stall().is_some() || is_behind {
            return None;
        }
        // One process both receives and applies, so it reports a write only once it has committed.
        let applied_s = 2.0 * settings.network_latency_s + self.apply.txn_s(rates);
        // The first commit waits for the WAL writer's next round, and those that join it for half of one more.
        let delays = 1.0 + (ASYNC_FLUSH_DELAYS - 1.0) * (1.0 - 1.0 / publisher.writers().max(1.0));
        let unflushed_s = match settings.synchronous_commit {
            CommitLevel::Off => self.async_flush_s(subscriber, delays),
            _ => 0.0,
        };
        let for_input = if self.apply.has_backlog() { 1.0 - BACKLOG_SHARE } else { 1.0 };
        let (link, load) = (Link::Subscription(self.id.0), self.apply.load().slowest_s() / for_input);
        Some(Answer { link, waits_s: [applied_s, applied_s + unflushed_s, applied_s], load })
    }

    /// The time of each kind of change, and how fast that grows.
    pub(crate) fn cost_growth(&self, rates: &Row, horizon_stands: bool) -> impl Iterator<Item = (f64, f64)> {
        self.apply.cost_growth(rates, horizon_stands)
    }

    pub(crate) fn schedule(&self, publisher: &Primary, timers: &mut Timers) {
        self.worker.schedule(timers);
        self.syncs.schedule(timers);
        self.faults.schedule(publisher.settings().wal_sender_timeout_s, self.spec.settings.disable_on_error, timers);
        if let Some(limits) = SlotLimits::of(publisher.settings()) {
            let idle_since_s = self.slot.idle_since_s().into_iter().chain(self.syncs.idle_since_s());
            idle_since_s.for_each(|since_s| limits.schedule(Some(since_s), timers));
        }
    }

    /// Ends the step where, at the present rates, its backlog, a big transaction or a round ends.
    pub(crate) fn expect(&self, subscriber: &Primary, ledger: &Ledger, timers: &mut Timers) {
        if !self.worker.is_running() || self.worker.blocked_until_s() > 0.0 {
            return;
        }
        let (now_s, progress) = (ledger.now_s(), self.progress(ledger));
        let spare = 1.0 - self.apply.load().slowest_s();
        if self.apply.has_backlog() && spare > 0.0 {
            let work_s = progress.reaches_s(self.arrived(ledger, now_s), timers.next_s()) - now_s;
            timers.expect(Timer::Applied, now_s + work_s / spare + INSTANT_S);
        }
        if let Some(barrier) = self.faults.barrier() {
            timers.expect(Timer::Applied, progress.applied_s(ledger.at(barrier, TIME), timers.next_s()) + INSTANT_S);
        }
        if let Some(end) = self.apply.big_transaction_end(ledger) {
            timers.expect(Timer::Applied, progress.reaches_s(end, timers.next_s()) + INSTANT_S);
        }
        let until_s = timers.next_s();
        self.retainer.expect(subscriber, |written_s| progress.applied_s(written_s, until_s), timers);
    }

    /// Runs its failing tries and its rounds to `to_s`, with the ledger at the start of the step. Returns how many
    /// rounds ended.
    pub(crate) fn advance_rounds(&mut self, to_s: f64, ledger: &Ledger, journal: &mut Journal) -> u64 {
        self.faults.advance(to_s, self.subject, journal);
        let progress = Progress::new(&self.apply, &self.worker, &self.spec, ledger);
        let applied_s = |written_s| progress.applied_s(written_s, to_s);
        let (ended, restarted) = self.retainer.advance(to_s, applied_s, self.subject, journal);
        if restarted {
            self.worker.forget_last_start();
        }
        ended
    }

    /// Adds what its copies write in so many seconds.
    pub(crate) fn add_copies(&self, row: &mut Row, seconds: f64) {
        self.syncs.add_writes(row, seconds);
    }

    /// Applies from `from_s` to the time of the ledger's latest row.
    pub(crate) fn advance(&mut self, from_s: f64, ledger: &mut Ledger) {
        if self.worker.is_running() && self.worker.blocked_until_s() == 0.0 {
            let budget_s = (ledger.now_s() - self.worker.free_from_s(from_s)).max(0.0);
            let goal = self.arrived(ledger, ledger.now_s()).min(self.faults.barrier().unwrap_or(f64::INFINITY));
            self.apply.advance(ledger, goal, budget_s);
        }
    }

    /// Ends the step, once every subscription has advanced.
    pub(crate) fn close_step(&mut self, publisher: &Primary, ledger: &Ledger) {
        if !self.worker.is_running() {
            return;
        }
        self.apply.note_position(ledger);
        let delay = if self.is_consumer {
            let between_changes_s = 1.0 / self.apply.per_s(|stream| stream.cost.commits).abs();
            Some((Pin::NoChanges, between_changes_s.min(self.spec.settings.heartbeat_s.unwrap_or(f64::INFINITY))))
        } else {
            // A worker that is behind replies only to a keepalive, which the walsender sends only for
            // `wal_sender_timeout`.
            let is_never_asked = publisher.settings().wal_sender_timeout_s == 0.0 && self.has_backlog(ledger);
            is_never_asked.then_some((Pin::NoKeepalives, f64::INFINITY))
        };
        self.slot.confirm(self.apply.applied_s(), delay, publisher.transactions(), ledger);
    }

    fn healthy_lag_s(&self) -> f64 {
        HEALTHY_LAG_S + 2.0 * self.spec.settings.network_latency_s
    }

    /// From an asynchronous commit until the WAL writer flushes it, after so many of its delays, or a local commit
    /// does.
    fn async_flush_s(&self, subscriber: &Primary, delays: f64) -> f64 {
        let settings = subscriber.settings();
        let flushes_per_s =
            if settings.synchronous_commit > CommitLevel::Off { subscriber.commits_per_s() } else { 0.0 };
        (delays * settings.wal_writer_delay_s).min(1.0 / flushes_per_s) + settings.storage.flush_latency_s
    }

    fn basis(&self) -> Basis {
        if self.spec.settings.measured_apply.is_some() { Basis::Measured } else { Basis::Machine }
    }

    fn retains(&self) -> bool {
        self.retainer.is_active() && self.slot.exists()
    }

    fn counts_for_conflict_slot(&self) -> bool {
        self.retains() && self.worker.shortage() != Some(Pool::ConflictSlot)
    }

    /// How far the publisher's changes have come over the network by a time.
    fn arrived(&self, ledger: &Ledger, t_s: f64) -> Position {
        ledger.find(TIME, t_s - self.spec.settings.network_latency_s)
    }

    fn has_backlog(&self, ledger: &Ledger) -> bool {
        self.slot.state == SlotState::Held && self.apply.cursor() < self.arrived(ledger, ledger.now_s())
    }

    fn progress<'a>(&'a self, ledger: &'a Ledger) -> Progress<'a> {
        Progress::new(&self.apply, &self.worker, &self.spec, ledger)
    }

    /// `rates` are those of the last step: this one's depend on the horizon that the rounds are about to hold.
    fn conditions(&self, subscriber: &Primary, ledger: &Ledger, rates: &Row) -> Conditions {
        let (settings, writer_s) = (subscriber.settings(), subscriber.oldest_writer_s());
        let is_idle = rates[subscriber.wal().xids] == 0.0;
        let is_cut_off = self.worker.stall().is_some();
        let behind = self.apply.has_backlog() || is_cut_off;
        let is_async = self.spec.settings.synchronous_commit == CommitLevel::Off;
        let flush_s = if is_async { self.async_flush_s(subscriber, ASYNC_FLUSH_DELAYS) } else { 0.0 };
        // A busy worker looks at the flush position once per `wal_writer_delay`, so on average half of that late.
        let unnoticed_s = if behind { 0.5 * settings.wal_writer_delay_s } else { 0.0 };
        let commits = behind || self.apply.per_s(|stream| stream.cost.commits) > 0.0;
        let big_end = self.apply.big_transaction_end(ledger);
        Conditions {
            rules: Rules {
                limit_s: self.spec.settings.max_retention_duration_s,
                status_interval_s: settings.wal_receiver_status_interval_s,
                first_draft: settings.patches.retention_first_draft,
            },
            standing_xid_s: writer_s.or(is_idle.then_some(subscriber.last_xid_s())),
            idle: is_idle && writer_s.is_none(),
            behind,
            syncing: !self.syncs.is_over(),
            latency_s: self.spec.settings.network_latency_s,
            in_flight_s: if is_cut_off { f64::INFINITY } else { self.apply.in_flight_s() },
            flush_s: if commits { flush_s + unnoticed_s } else { 0.0 },
            gap_s: big_end
                .map_or(self.worker.blocked_until_s(), |end| self.progress(ledger).reaches_s(end, f64::INFINITY)),
        }
    }
}
