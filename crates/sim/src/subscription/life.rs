//! When a subscription's workers run: what events do to them, why they stop, and when they start again.

use super::Subscription;
use super::ends::Ends;
use super::slot::SlotState;
use super::table_sync::Site;
use crate::journal::Journal;
use crate::ledger::{Catalog, Ledger};
use crate::model::{Streaming, SubscriptionSettings};
use crate::output::{Kind, Stall, StopCause};
use crate::server::SlotLimits;

/// What events do to it.
impl Subscription {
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

    pub(crate) fn enable(&mut self) {
        self.faults.is_disabled = false;
    }

    pub(crate) fn crash(&mut self, for_s: f64, journal: &mut Journal) {
        self.worker.fail(Stall::Crashed, journal.now_s() + for_s);
        self.stop(StopCause::Crashed, journal);
    }

    pub(crate) fn cut_link(&mut self, for_s: f64, journal: &mut Journal) {
        self.worker.fail(Stall::Outage, journal.now_s() + for_s);
        self.syncs.abandon(journal);
    }

    /// One of its two servers restarts.
    pub(crate) fn restart(&mut self, journal: &mut Journal) {
        self.syncs.abandon(journal);
        self.stop(StopCause::Restarted, journal);
    }

    /// Makes the transaction that commits now fail or, as the run starts, the first of the backlog.
    pub(crate) fn spoil_latest(&mut self, for_s: Option<f64>, ledger: &Ledger) {
        let position = if ledger.now_s() == 0.0 { self.apply.cursor() } else { ledger.head() };
        self.faults.spoil(position, for_s.map(|for_s| ledger.now_s() + for_s));
    }

    pub(crate) fn skip(&mut self, journal: &mut Journal) {
        if self.faults.skip(self.apply.cursor()) {
            journal.note(self.subject, Kind::Skipped);
        }
    }

    pub(crate) fn lock_until(&mut self, until_s: f64) {
        self.faults.lock_until(until_s);
    }

    pub(crate) fn drop_slot(&mut self, journal: &mut Journal) {
        self.slot.state = SlotState::Dropped;
        self.syncs.drop_all(journal);
    }
}

/// What is due at the start of a step, in order.
impl Subscription {
    /// Returns whether one of its slots is past a limit. If a checkpoint has just ended, such a slot is lost.
    pub(crate) fn check_slots(
        &mut self,
        limits: SlotLimits,
        at_checkpoint: bool,
        ledger: &Ledger,
        journal: &mut Journal,
    ) -> bool {
        let wal = self.apply.wal();
        let broken = limits.broken(self.slot.kept_bytes(ledger, wal), self.slot.idle_since_s(), journal.now_s());
        if let Some(cause) = broken.filter(|_| at_checkpoint) {
            self.slot.state = SlotState::Lost;
            journal.note(self.subject, Kind::SlotLost(cause));
        }
        let kept_bytes = |position| ledger.latest()[wal] - ledger.at(position, wal);
        self.syncs.check_slots(limits, at_checkpoint, kept_bytes, journal) || (broken.is_some() && !at_checkpoint)
    }

    /// Moves its table syncs on, and stops a worker that can no longer run.
    pub(crate) fn settle(&mut self, ends: &Ends, ledger: &Ledger, catalog: &Catalog, journal: &mut Journal) {
        let now_s = journal.now_s();
        self.apply.settle(self.has_backlog(ledger));
        self.faults.settle(now_s);
        if !(ends.publisher.is_up() && ends.subscriber.is_up()) {
            self.syncs.abandon(journal);
        }
        let unheard = self.worker.listen(ends.subscriber.settings().wal_receiver_timeout_s, now_s);
        let is_orphaned = self.watch_waits(ends, ledger, journal);
        let cause = match self.obstacle(ends, now_s) {
            None | Some(Stall::Outage) => unheard.or(is_orphaned.then_some(StopCause::ConnectionLost)),
            Some(Stall::Dropped) => Some(StopCause::Dropped),
            Some(Stall::DiskFull(node)) if node == self.subscriber() => Some(StopCause::Crashed),
            Some(Stall::Failing | Stall::FailingForGood) => Some(StopCause::ApplyError),
            Some(Stall::SlotLost) => Some(StopCause::SlotInvalidated),
            Some(Stall::NoXids) => Some(StopCause::NoXids),
            Some(_) => Some(StopCause::ConnectionLost),
        };
        cause.into_iter().for_each(|cause| self.stop(cause, journal));

        let Self { spec: subscription, apply, worker: leader, .. } = self;
        self.syncs.settle(ends, &mut Site { subscription, apply, leader, ledger, catalog, journal });
        if self.syncs.take_failure() && self.disable_on_error(journal) {
            self.stop(StopCause::Disabled, journal);
        }
    }

    pub(crate) fn count_usage(&self, ends: &mut Ends) {
        if self.slot.exists() && self.spec.settings.retain_dead_tuples {
            ends.subscriber.pools_mut().take_conflict_slot();
        }
        let syncs = self.syncs.workers();
        ends.take_workers(u32::from(self.worker.is_running()) + syncs, u32::from(self.slot.exists()) + syncs);
    }

    pub(crate) fn launch_leader(&mut self, ends: &mut Ends, ledger: &Ledger, journal: &mut Journal) {
        let now_s = journal.now_s();
        let failure =
            if self.worker.is_running() { self.timeout_loop(ends, ledger) } else { self.start(ends, ledger, journal) };
        self.faults.loop_on(failure);
        let ends_loop = self.spec.settings.disable_on_error && self.faults.try_fails_at(now_s);
        if let Some((cause, ..)) = failure.filter(|_| ends_loop) {
            self.faults.loop_on(None);
            if self.worker.is_running() {
                journal.note(self.subject, Kind::SenderTimedOut);
                self.stop(cause, journal);
            } else {
                journal.note(self.subject, Kind::WorkerStarted);
                journal.note(self.subject, Kind::WorkerStopped(cause));
                self.faults.count_error();
                self.disable_on_error(journal);
            }
            self.worker.leave_stopped(Stall::DisabledByError);
        }
        // A worker that keeps failing connects at every restart.
        let is_tried = failure.is_some() || self.worker.stall() == Some(Stall::Crashed);
        self.slot.note_use(is_tried || self.slot_is_active(), now_s);
    }

    pub(crate) fn launch_syncs(&mut self, ends: &mut Ends, ledger: &Ledger, catalog: &Catalog, journal: &mut Journal) {
        let Self { spec: subscription, apply, worker: leader, .. } = self;
        self.syncs.launch(ends, &mut Site { subscription, apply, leader, ledger, catalog, journal });
    }
}

/// A worker that fails at every restart: why it fails, when it first does, and the time between failures.
type Loop = (StopCause, f64, f64);

impl Subscription {
    pub(super) fn slot_is_active(&self) -> bool {
        self.worker.is_running() && !self.faults.sender_is_gone()
    }

    /// A copy outlives its leader (`logicalrep_worker_detach`).
    fn stop(&mut self, cause: StopCause, journal: &mut Journal) {
        if self.worker.is_running() {
            self.retainer.stop();
            self.apply.roll_back();
            self.worker.stop(cause, journal);
            if cause.is_error() {
                self.faults.count_error();
                self.disable_on_error(journal);
            }
        }
    }

    /// `DisableSubscriptionAndExit`. Returns whether the option is on.
    fn disable_on_error(&mut self, journal: &mut Journal) -> bool {
        if self.spec.settings.disable_on_error && !std::mem::replace(&mut self.faults.is_disabled, true) {
            journal.note(self.subject, Kind::DisabledByError);
        }
        self.spec.settings.disable_on_error
    }

    /// Starts the worker if the launcher would and it can. Returns how it fails, if it does so at every restart.
    fn start(&mut self, ends: &mut Ends, ledger: &Ledger, journal: &mut Journal) -> Option<Loop> {
        let (now_s, obstacle) = (journal.now_s(), self.obstacle(ends, journal.now_s()));
        if let Some(why) =
            obstacle.filter(|_| !self.slot.exists() || !self.spec.settings.enabled || self.faults.is_disabled)
        {
            self.worker.leave_stopped(why);
            return None;
        }
        // A walsender reads again from `restart_lsn`, and sends nothing until it is past what was confirmed.
        let reread_s = self.slot.restart().map_or(0.0, |restart| self.apply.reread_s(ledger, restart));
        let cause = match obstacle {
            Some(Stall::Failing | Stall::FailingForGood) => Some(StopCause::ApplyError),
            Some(Stall::SlotLost) => Some(StopCause::SlotUnusable),
            Some(Stall::NoXids) => Some(StopCause::NoXids),
            _ => None,
        };
        let interval_s = ends.subscriber.settings().wal_retrieve_retry_interval_s;
        let (first_s, period_s) =
            (self.worker.next_try_s(now_s), cause.map_or(interval_s, |_| interval_s.max(reread_s)));
        self.worker.launch(obstacle.or_else(|| ends.shortage(false).map(Stall::Starved)), period_s, journal);
        if self.worker.is_running() {
            ends.take_workers(1, 0);
            self.worker.occupy_until(self.worker.free_from_s(now_s).max(now_s + reread_s));
        }
        cause.map(|cause| (cause, first_s, period_s))
    }

    /// Finds what a running worker waits for. Returns whether its walsender has gone during a wait that is now over.
    fn watch_waits(&mut self, ends: &Ends, ledger: &Ledger, journal: &mut Journal) -> bool {
        let has_work = self.apply.has_backlog() || self.apply.load().apply_s > 0.0;
        let hangs = ends.subscriber.waits().remote_s(self.spec.settings.synchronous_commit).is_none();
        let locked = self.faults.lock_end_s(journal.now_s()).map(|until_s| (Stall::Locked, until_s));
        let wait = locked
            .or(hangs.then_some((Stall::CommitHangs, f64::INFINITY)))
            .filter(|_| has_work && self.worker.is_running());
        let timing_out = self.timeout_period_s(ends, ledger).map(|_| (Stall::TimingOut, f64::INFINITY));
        self.worker.block(wait.or(timing_out));
        self.faults.watch_sender(wait.is_some(), ends.publisher.settings().wal_sender_timeout_s, self.subject, journal)
    }

    fn timeout_loop(&self, ends: &Ends, ledger: &Ledger) -> Option<Loop> {
        let period_s = self.timeout_period_s(ends, ledger).filter(|_| self.worker.stall() == Some(Stall::TimingOut))?;
        Some((StopCause::ConnectionLost, ledger.now_s() + period_s, period_s))
    }

    /// How long each attempt at an unstreamed transaction lasts, if the walsender times out before it is applied. A
    /// keepalive goes out after half of `wal_sender_timeout`, and queues behind what is in flight
    /// (`WalSndKeepaliveIfNecessary`).
    fn timeout_period_s(&self, ends: &Ends, ledger: &Ledger) -> Option<f64> {
        let timeout_s = ends.publisher.settings().wal_sender_timeout_s;
        let is_exposed = timeout_s > 0.0 && self.spec.settings.streaming == Streaming::Off && !self.is_consumer;
        let (whole_s, in_flight_s) = self.apply.big_transaction_times_s(ledger).filter(|_| is_exposed)?;
        Some(timeout_s + in_flight_s).filter(|&try_s| in_flight_s > timeout_s / 2.0 && whole_s > try_s)
    }

    /// Why its workers cannot run, apart from the limits on workers.
    fn obstacle(&self, ends: &Ends, now_s: f64) -> Option<Stall> {
        let of_slot = match self.slot.state {
            SlotState::Dropped => return Some(Stall::Dropped),
            SlotState::Refused(pool) => return Some(Stall::Starved(pool)),
            SlotState::Lost => Some(Stall::SlotLost),
            SlotState::Held => None,
        };
        let down = [&ends.subscriber, &ends.publisher].into_iter().find(|node| !node.is_up());
        (down.map(|node| Stall::DiskFull(node.id())))
            .or(of_slot)
            .or((!self.spec.settings.enabled).then_some(Stall::Disabled))
            .or(self.faults.is_disabled.then_some(Stall::DisabledByError))
            .or(self.worker.fault(now_s))
            .or((!ends.subscriber.accepts_writes()).then_some(Stall::NoXids))
            .or(self.faults.failure(self.apply.cursor()))
    }
}
