//! What keeps apply from getting past one place: a transaction that fails, a lock, or a walsender that gives up.

use crate::journal::Journal;
use crate::ledger::Position;
use crate::output::{Kind, Stall, StopCause, Subject};
use crate::rounding::SAME_TIME_S;
use crate::timers::{Timer, Timers};

/// After this many failed restarts, further ones are counted but neither logged nor given a step.
const LOGGED_TRIES: u32 = 20;

/// A transaction that fails on the subscriber.
#[derive(Clone, Copy, Debug)]
struct BadTransaction {
    position: Position,
    /// When its cause is fixed.
    until_s: Option<f64>,
}

/// A worker that is started again and again, and fails each time (`ApplyLauncherMain`).
#[derive(Clone, Copy, Debug)]
struct Tries {
    cause: StopCause,
    /// When the next one fails.
    next_s: f64,
    period_s: f64,
    logged: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Faults {
    /// In the order of the WAL.
    bad: Vec<BadTransaction>,
    locked_until_s: f64,
    /// Since when the worker has waited and told its walsender nothing.
    silent_since_s: Option<f64>,
    sender_is_gone: bool,
    tries: Option<Tries>,
    errors: f64,
    /// By `disable_on_error`.
    pub is_disabled: bool,
}

impl Faults {
    pub(super) fn spoil(&mut self, position: Position, until_s: Option<f64>) {
        self.bad.push(BadTransaction { position, until_s });
    }

    pub(super) fn lock_until(&mut self, until_s: f64) {
        self.locked_until_s = self.locked_until_s.max(until_s);
    }

    /// Drops the transaction that a worker at `cursor` fails on (`maybe_start_skipping_changes`). Returns whether there
    /// is one.
    pub(super) fn skip(&mut self, cursor: Position) -> bool {
        self.failure(cursor).map(|_| self.bad.remove(0)).is_some()
    }

    /// Forgets the transactions whose causes have been fixed.
    pub(super) fn settle(&mut self, now_s: f64) {
        self.bad.retain(|bad| bad.until_s.is_none_or(|until_s| until_s > now_s));
    }

    /// The place that apply cannot pass.
    pub(super) fn barrier(&self) -> Option<Position> {
        self.bad.first().map(|bad| bad.position)
    }

    pub(super) fn failure(&self, cursor: Position) -> Option<Stall> {
        let bad = self.bad.first().filter(|bad| cursor >= bad.position)?;
        Some(if bad.until_s.is_some() { Stall::Failing } else { Stall::FailingForGood })
    }

    /// When the lock goes, if there is one.
    pub(super) fn lock_end_s(&self, now_s: f64) -> Option<f64> {
        Some(self.locked_until_s).filter(|&until_s| until_s > now_s)
    }

    /// The walsender of a worker that `is_waiting` exits after `timeout_s` (`WalSndCheckTimeOut`). Returns whether the
    /// worker has just woken to find it gone.
    pub(super) fn watch_sender(
        &mut self,
        is_waiting: bool,
        timeout_s: f64,
        subject: Subject,
        journal: &mut Journal,
    ) -> bool {
        let now_s = journal.now_s();
        let was_waiting = self.silent_since_s.is_some();
        self.silent_since_s = is_waiting.then(|| self.silent_since_s.unwrap_or(now_s));
        if was_waiting != is_waiting {
            journal.disturb();
        }
        if self.sender_exit_s(timeout_s).is_some_and(|exit_s| now_s >= exit_s) {
            self.sender_is_gone = true;
            journal.note(subject, Kind::SenderTimedOut);
        }
        !is_waiting && std::mem::take(&mut self.sender_is_gone)
    }

    pub(super) fn sender_is_gone(&self) -> bool {
        self.sender_is_gone
    }

    /// Says how every try now ends, if it fails: the first at `first_s`, and then one in each `period_s`.
    pub(super) fn loop_on(&mut self, failure: Option<(StopCause, f64, f64)>) {
        self.tries = failure.map(|(cause, first_s, period_s)| match self.tries {
            Some(tries) if tries.cause == cause => Tries { period_s, ..tries },
            _ => Tries { cause, next_s: first_s, period_s, logged: 0 },
        });
    }

    /// Whether a try fails at this very time.
    pub(super) fn try_fails_at(&self, now_s: f64) -> bool {
        self.tries.is_some_and(|tries| tries.next_s <= now_s + SAME_TIME_S)
    }

    pub(super) fn count_error(&mut self) {
        self.errors += 1.0;
    }

    pub(super) fn errors(&self) -> f64 {
        self.errors
    }

    /// With `stops_at_tries`, each try ends a step.
    pub(super) fn schedule(&self, timeout_s: f64, stops_at_tries: bool, timers: &mut Timers) {
        let fixed = self.bad.iter().filter_map(|bad| bad.until_s);
        let next_try =
            self.tries.filter(|tries| stops_at_tries || tries.logged < LOGGED_TRIES).map(|tries| tries.next_s);
        let due = fixed.chain([self.locked_until_s]).chain(self.sender_exit_s(timeout_s)).chain(next_try);
        due.for_each(|t_s| timers.set(Timer::Worker, t_s));
    }

    /// Counts the tries that fail before `to_s`.
    pub(super) fn advance(&mut self, to_s: f64, subject: Subject, journal: &mut Journal) {
        let Some(tries) = self.tries.as_mut().filter(|tries| tries.next_s < to_s - SAME_TIME_S) else { return };
        let count = ((to_s - SAME_TIME_S - tries.next_s) / tries.period_s).ceil();
        for nth in 0..(count as u32).min(LOGGED_TRIES - tries.logged) {
            let t_s = tries.next_s + f64::from(nth) * tries.period_s;
            let (started, stopped) = (Kind::WorkerStarted, Kind::WorkerStopped(tries.cause));
            let kinds = match tries.cause {
                StopCause::ConnectionLost => &[Kind::SenderTimedOut, stopped, started][..],
                _ => &[started, stopped],
            };
            kinds.iter().for_each(|&kind| journal.note_at(t_s, subject, kind));
            tries.logged += 1;
        }
        tries.next_s += count * tries.period_s;
        self.errors += count;
    }

    fn sender_exit_s(&self, timeout_s: f64) -> Option<f64> {
        self.silent_since_s.filter(|_| timeout_s > 0.0 && !self.sender_is_gone).map(|since_s| since_s + timeout_s)
    }
}
