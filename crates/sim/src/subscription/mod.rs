//! One subscription as the servers see it. A split is several of these.

mod apply;
mod cost;
mod ends;
mod parallel;
mod progress;
mod retainer;
pub mod retention;
mod rounds;
mod sender;
mod slot_wait;
mod split;
mod status;
mod stream;
mod table_sync;
mod worker;

use self::apply::{Apply, Crew};
pub(crate) use self::ends::Ends;
use self::progress::Progress;
use self::retainer::Retainer;
use self::retention::Rules;
use self::rounds::Conditions;
use self::sender::{IN_FLIGHT_BYTES, Slot};
pub(crate) use self::status::Status;
use self::stream::Stream;
use self::table_sync::{Site, TableSyncs};
use self::worker::Worker;
use crate::demand::{Basis, Contention, HostDemand};
use crate::journal::Journal;
use crate::ledger::{Catalog, Ledger, Position, Row, TIME};
use crate::model::{self, Machine, NodeId, Streaming, SubscriptionId, SubscriptionSettings};
use crate::output::{Holder, Kind, Pool, Stall, StopCause, Subject, SubscriptionReading, WorkerState};
use crate::rounding::INSTANT_S;
use crate::server::{Hold, Primary};
use crate::timers::{Timer, Timers};

/// Up to this lag, beyond a round trip, is the ordinary delay of a healthy subscription rather than a backlog.
const HEALTHY_LAG_S: f64 = 1.0;

#[derive(Clone, Debug)]
pub(crate) struct Subscription {
    id: SubscriptionId,
    subject: Subject,
    spec: model::Subscription,
    slot: Slot,
    worker: Worker,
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
        let slot = publisher.pools().sending_shortage(true).map_or(Slot::Held, Slot::Refused);
        match slot {
            Slot::Refused(pool) => journal.note(subject, Kind::Starved(pool)),
            _ => publisher.pools_mut().take_for_sending(spec.settings.enabled.into(), 1),
        }
        let apply = Apply::new(spec, part, catalog);
        Self {
            id,
            subject,
            spec: spec.clone(),
            slot,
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
    pub(crate) fn open(&mut self, ledger: &Ledger, lag_s: f64) {
        self.apply.open_at(ledger, ledger.find(TIME, -lag_s));
    }

    pub(crate) fn publisher(&self) -> NodeId {
        NodeId(self.spec.from)
    }

    pub(crate) fn subscriber(&self) -> NodeId {
        NodeId(self.spec.to)
    }

    // What events do to it.

    pub(crate) fn alter(&mut self, new: &SubscriptionSettings, journal: &mut Journal) {
        let old = std::mem::replace(&mut self.spec.settings, new.clone());
        let toggles_retention = old.retain_dead_tuples != new.retain_dead_tuples;
        if toggles_retention {
            self.retainer.set_active(new.retain_dead_tuples);
        }
        if !new.enabled {
            self.stop(StopCause::Disabled, journal);
        } else if toggles_retention || old.streaming != new.streaming {
            self.stop(StopCause::Restarted, journal);
        }
    }

    pub(crate) fn crash(&mut self, for_s: f64, journal: &mut Journal) {
        self.worker.fail(Stall::Crashed, journal.now_s() + for_s);
        self.stop(StopCause::Crashed, journal);
    }

    pub(crate) fn cut_link(&mut self, for_s: f64, journal: &mut Journal) {
        self.worker.fail(Stall::Outage, journal.now_s() + for_s);
        self.syncs.abandon(journal);
    }

    pub(crate) fn drop_slot(&mut self) {
        self.slot = Slot::Dropped;
    }

    pub(crate) fn stop(&mut self, cause: StopCause, journal: &mut Journal) {
        if self.worker.is_running() {
            self.syncs.abandon(journal);
            self.retainer.stop();
            self.apply.roll_back();
            self.worker.stop(cause, journal);
        }
    }

    // What is due at the start of a step, in order.

    pub(crate) fn lose_slot_past(&mut self, keep_bytes: f64, ledger: &Ledger, journal: &mut Journal) {
        if self.retained_wal_bytes(ledger) > keep_bytes {
            self.slot = Slot::Lost;
            journal.note(self.subject, Kind::SlotLost);
        }
    }

    /// Moves its table syncs on, and stops a worker that can no longer run.
    pub(crate) fn settle(&mut self, ends: &Ends, ledger: &Ledger, catalog: &Catalog, journal: &mut Journal) {
        self.apply.settle(self.has_backlog(ledger));
        let Self { spec: subscription, apply, worker: leader, .. } = self;
        self.syncs.settle(ends.publisher, &mut Site { subscription, apply, leader, ledger, catalog, journal });
        let unheard = self.worker.listen(ends.subscriber.settings().wal_receiver_timeout_s, journal.now_s());
        let cause = match self.obstacle(ends, journal.now_s()) {
            None | Some(Stall::Outage) => unheard,
            Some(Stall::Dropped) => Some(StopCause::Dropped),
            Some(Stall::DiskFull(node)) if node == self.subscriber() => Some(StopCause::Crashed),
            Some(_) => Some(StopCause::ConnectionLost),
        };
        cause.into_iter().for_each(|cause| self.stop(cause, journal));
    }

    pub(crate) fn count_usage(&self, ends: &mut Ends) {
        if self.slot.exists() && self.spec.settings.retain_dead_tuples {
            ends.subscriber.pools_mut().take_conflict_slot();
        }
        let syncs = self.syncs.workers();
        ends.take_workers(u32::from(self.worker.is_running()) + syncs, u32::from(self.slot.exists()) + syncs);
    }

    pub(crate) fn launch_leader(&mut self, ends: &mut Ends, journal: &mut Journal) {
        if self.worker.is_running() {
            return;
        }
        match self.obstacle(ends, journal.now_s()) {
            Some(why) if !(self.slot.exists() && self.spec.settings.enabled) => self.worker.leave_stopped(why),
            obstacle => {
                let obstacle = obstacle.or_else(|| ends.shortage(false).map(Stall::Starved));
                self.worker.launch(obstacle, ends.subscriber.settings().wal_retrieve_retry_interval_s, journal);
                ends.take_workers(self.worker.is_running().into(), 0);
            }
        }
    }

    pub(crate) fn launch_syncs(&mut self, ends: &mut Ends, ledger: &Ledger, catalog: &Catalog, journal: &mut Journal) {
        let Self { spec: subscription, apply, worker: leader, .. } = self;
        self.syncs.launch(ends, &mut Site { subscription, apply, leader, ledger, catalog, journal });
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
            let open_bytes = f64::from(clients_on(set)) * catalog.table_sets[set].wal_bytes();
            if open_bytes >= ends.publisher.settings().logical_decoding_work_mem_bytes { clients_on(set) } else { 0 }
        };
        let crew = Crew { parallel_workers, patch: ends.subscriber.settings().patches.parallel_apply };
        self.apply.configure(&self.spec, crew, streamed_at_once, catalog);
    }

    /// Holds the horizons for its copies, and for a big transaction that it is applying.
    pub(crate) fn hold_for_transactions(&mut self, ends: &mut Ends, ledger: &Ledger) {
        self.leader_is_in_big_transaction = self.apply.big_transaction_end(ledger).is_some();
        let is_in_big = self.leader_is_in_big_transaction || self.apply.has_streamed_transaction();
        self.big_transaction_s =
            (is_in_big && self.worker.is_running()).then(|| self.big_transaction_s.unwrap_or(ledger.now_s()));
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

    // The step itself.

    /// Works out its throughput from the `rates` at which the columns grow, and adds its own writes to them.
    pub(crate) fn flow(
        &mut self,
        ledger: &Ledger,
        tuples: &Row,
        contention: Contention,
        rates: &mut Row,
        machine: &Machine,
    ) {
        self.syncs.add_writes(rates, 1.0);
        let cpu_share = self.basis().feels(contention).cpu_share;
        self.apply.flow(ledger, tuples, cpu_share, self.worker.stall().is_none(), rates, machine);
    }

    /// Counts the WAL that later subscriptions have added to `rates`, which its walsender must decode too.
    pub(crate) fn note_load(&mut self, rates: &Row) {
        self.apply.note_load(rates);
    }

    /// What its walsender asks of the publisher's host, and its workers of the subscriber's.
    pub(crate) fn demand(
        &self,
        ledger: &Ledger,
        rates: &Row,
        contention: Contention,
        machine: &Machine,
    ) -> [HostDemand; 2] {
        // A leader that pauses for syncs goes in bursts, which over time are no more than what arrives.
        let most_bytes_per_s = if self.syncs.is_over() { f64::INFINITY } else { rates[self.apply.wal()] };
        let decoded_bytes_per_s = self.apply.decoded_bytes_per_s(ledger, rates).min(most_bytes_per_s);
        let cores = self.apply.per_s(|stream| stream.cpu_s);
        let workers = HostDemand {
            processes: f64::from(1 + self.worker.parallel_workers()),
            // With a backlog it would use all that it could get.
            cores: if self.apply.has_backlog() { cores / contention.cpu_share } else { cores },
            busy_backends: cores,
            ..HostDemand::default()
        };
        [HostDemand::wal_reader(decoded_bytes_per_s, machine), workers].map(|demand| self.basis().asks(demand))
    }

    /// The time of each kind of change, and how fast that grows.
    pub(crate) fn cost_growth(&self, rates: &Row, horizon_stands: bool) -> impl Iterator<Item = (f64, f64)> {
        self.apply.cost_growth(rates, horizon_stands)
    }

    pub(crate) fn schedule(&self, timers: &mut Timers) {
        self.worker.schedule(timers);
        self.syncs.schedule(timers);
    }

    /// Ends the step where, at the present rates, its backlog, a big transaction or a round ends.
    pub(crate) fn expect(&self, subscriber: &Primary, ledger: &Ledger, timers: &mut Timers) {
        if !self.worker.is_running() {
            return;
        }
        let (now_s, progress) = (ledger.now_s(), self.progress(ledger));
        let spare = 1.0 - self.apply.load().slowest_s();
        if self.apply.has_backlog() && spare > 0.0 {
            let work_s = progress.reaches_s(self.arrived(ledger, now_s), timers.next_s()) - now_s;
            timers.expect(Timer::Applied, now_s + work_s / spare + INSTANT_S);
        }
        if let Some(end) = self.apply.big_transaction_end(ledger) {
            timers.expect(Timer::Applied, progress.reaches_s(end, timers.next_s()) + INSTANT_S);
        }
        let until_s = timers.next_s();
        self.retainer.expect(subscriber, |written_s| progress.applied_s(written_s, until_s), timers);
    }

    /// Runs its rounds to `to_s`, with the ledger at the start of the step. Returns how many ended.
    pub(crate) fn advance_rounds(&mut self, to_s: f64, ledger: &Ledger, journal: &mut Journal) -> u64 {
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
        if self.worker.is_running() {
            let budget_s = (ledger.now_s() - self.worker.free_from_s(from_s)).max(0.0);
            self.apply.advance(ledger, self.arrived(ledger, ledger.now_s()), budget_s);
        }
    }

    /// Ends the step, once every subscription has advanced.
    pub(crate) fn close_step(&mut self, ledger: &Ledger) {
        if self.worker.is_running() {
            self.apply.note_position(ledger);
        }
    }

    // What it reports.

    /// The oldest place that its slots still need, those of its table syncs too.
    pub(crate) fn slot_position(&self) -> Option<Position> {
        (self.slot == Slot::Held).then(|| self.syncs.slot_positions().fold(self.apply.cursor(), f64::min))
    }

    pub(crate) fn retained_wal_bytes(&self, ledger: &Ledger) -> f64 {
        let wal = self.apply.wal();
        self.slot_position().map_or(0.0, |position| ledger.latest()[wal] - ledger.at(position, wal))
    }

    pub(crate) fn depends_on_phase(&self) -> bool {
        self.retainer.depends_on_phase()
    }

    /// How it did in the step that has just ended.
    pub(crate) fn status(&self, ledger: &Ledger, rates: &Row) -> Status {
        let (lag_s, lag_txns) = match self.slot.exists() {
            true => (self.apply.lag_s(ledger), self.apply.pending(ledger, Stream::txns)),
            false => (0.0, 0.0),
        };
        let (load, has_backlog) = (self.apply.load(), self.has_backlog(ledger));
        let state = match self.worker.stall() {
            Some(stall) => WorkerState::Stalled(stall),
            None if !self.syncs.is_over() => WorkerState::Copying,
            None if load.slowest_s() > 1.0 => WorkerState::Overloaded,
            None if self.leader_is_in_big_transaction => WorkerState::InBigTransaction,
            None if has_backlog || self.apply.has_backlog() => WorkerState::Draining,
            None => WorkerState::Current,
        };
        let starved = if let WorkerState::Stalled(Stall::Starved(pool)) = state { Some(pool) } else { None };
        Status {
            state,
            shortage: starved.or(self.syncs.shortage()).or(self.parallel_shortage),
            load,
            input_tps: self.apply.input_tps(rates),
            lag_s,
            lag_txns,
            healthy_lag_s: HEALTHY_LAG_S + 2.0 * self.spec.settings.network_latency_s,
            has_backlog: lag_s > 0.0 && (has_backlog || self.slot == Slot::Lost),
            commits: self.apply.commits(),
        }
    }

    /// With running totals in place of means. As a whole, a split filters no row, so `as_whole` counts only its own.
    pub(crate) fn reading(
        &self,
        ledger: &Ledger,
        rates: &Row,
        machine: &Machine,
        as_whole: bool,
    ) -> SubscriptionReading {
        let applying = self.apply.reading(ledger, rates, self.worker.stall().is_none(), machine);
        let exists = f64::from(self.slot.exists());
        SubscriptionReading {
            lag_txns: exists * applying.lag_txns,
            lag_bytes: exists * applying.lag_bytes,
            lag_s: exists * applying.lag_s,
            unsent_bytes: exists * applying.unsent_bytes,
            retained_wal_bytes: self.retained_wal_bytes(ledger),
            leaders: f64::from(self.worker.is_running()),
            parallel_workers: f64::from(self.worker.parallel_workers()),
            sync_workers: f64::from(self.syncs.workers()),
            retaining: f64::from(self.retains()),
            horizon_age_s: self.retainer.age_s(ledger.now_s()),
            tables_pending: self.syncs.tables_pending() as f64,
            has_slot: exists,
            slot_lost: f64::from(self.slot == Slot::Lost),
            filtered_rows: if as_whole { 0.0 } else { applying.filtered_rows },
            pending_rows: if as_whole { self.apply.pending(ledger, |it| it.cost.rows) } else { applying.pending_rows },
            ..applying
        }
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
        self.slot == Slot::Held && self.apply.cursor() < self.arrived(ledger, ledger.now_s())
    }

    fn progress<'a>(&'a self, ledger: &'a Ledger) -> Progress<'a> {
        Progress::new(&self.apply, &self.worker, &self.spec, ledger)
    }

    /// Why its workers cannot run, apart from the limits on workers.
    fn obstacle(&self, ends: &Ends, now_s: f64) -> Option<Stall> {
        let of_slot = match self.slot {
            Slot::Dropped => return Some(Stall::Dropped),
            Slot::Refused(pool) => return Some(Stall::Starved(pool)),
            Slot::Lost => Some(Stall::SlotLost),
            Slot::Held => None,
        };
        let down = [&ends.subscriber, &ends.publisher].into_iter().find(|node| !node.is_up());
        (down.map(|node| Stall::DiskFull(node.id())))
            .or(of_slot)
            .or((!self.spec.settings.enabled).then_some(Stall::Disabled))
            .or(self.worker.fault(now_s))
    }

    /// `rates` are those of the last step: this one's depend on the horizon that the rounds are about to hold.
    fn conditions(&self, subscriber: &Primary, ledger: &Ledger, rates: &Row) -> Conditions {
        let (settings, writer_s) = (subscriber.settings(), subscriber.oldest_writer_s());
        let is_idle = rates[subscriber.wal().xids] == 0.0;
        let is_cut_off = self.worker.stall().is_some();
        let behind = self.apply.has_backlog() || is_cut_off;
        let sent_bytes_per_s = if is_cut_off { 0.0 } else { self.apply.per_s(|stream| stream.cost.sent_bytes).abs() };
        // Apply commits without waiting, so its changes are flushed by the WAL writer or by the next local commit.
        let flush_s = settings.wal_writer_delay_s.min(1.0 / subscriber.commits_per_s());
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
            in_flight_s: IN_FLIGHT_BYTES / sent_bytes_per_s,
            flush_s: if commits { flush_s + unnoticed_s } else { 0.0 },
            gap_s: big_end.map_or(0.0, |end| self.progress(ledger).reaches_s(end, f64::INFINITY)),
        }
    }
}
