//! A leader apply worker: whether it runs, why not, and when the launcher tries again (`launcher.c`).

use crate::journal::Journal;
use crate::output::{Kind, Pool, Stall, StopCause, Subject};
use crate::rounding::RELATIVE_ERROR;
use crate::timers::{Timer, Timers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Running { parallel_workers: u32 },
    Stopped(Stall),
}

#[derive(Clone, Debug)]
pub(super) struct Worker {
    subject: Subject,
    state: State,
    retry: Retry,
    /// The crash or outage that ends last, and when.
    fault: (Stall, f64),
    /// It applies nothing before this time, as while it starts a sync worker or waits for one to catch up.
    occupied_until_s: f64,
    /// Since when it has run without a word from the publisher, and when it gives up.
    silence: Option<(f64, f64)>,
    /// What it waits for while it runs, and until when.
    blocked: Option<(Stall, f64)>,
}

impl Worker {
    pub(super) fn new(subject: Subject) -> Self {
        let (state, fault) = (State::Stopped(Stall::Restarting), (Stall::Crashed, 0.0));
        Self { subject, state, retry: Retry::default(), fault, occupied_until_s: 0.0, silence: None, blocked: None }
    }

    pub(super) fn is_running(&self) -> bool {
        matches!(self.state, State::Running { .. })
    }

    /// Why it applies nothing, if that is so.
    pub(super) fn stall(&self) -> Option<Stall> {
        match self.state {
            State::Running { .. } => self.silence.map(|_| Stall::Outage).or(self.blocked.map(|(stall, _)| stall)),
            State::Stopped(stall) => Some(stall),
        }
    }

    pub(super) fn parallel_workers(&self) -> u32 {
        if let State::Running { parallel_workers } = self.state { parallel_workers } else { 0 }
    }

    pub(super) fn set_parallel_workers(&mut self, workers: u32) {
        if let State::Running { parallel_workers } = &mut self.state {
            *parallel_workers = workers;
        }
    }

    /// The limit that last kept it from starting, until it does start.
    pub(super) fn shortage(&self) -> Option<Pool> {
        self.retry.shortage
    }

    /// The earliest time from which it can apply.
    pub(super) fn free_from_s(&self, now_s: f64) -> f64 {
        now_s.max(self.occupied_until_s).max(self.silence.map_or(0.0, |_| self.fault.1)).max(self.blocked_until_s())
    }

    pub(super) fn block(&mut self, blocked: Option<(Stall, f64)>) {
        self.blocked = blocked.filter(|_| self.is_running());
    }

    /// 0 if it is not blocked.
    pub(super) fn blocked_until_s(&self) -> f64 {
        self.blocked.map_or(0.0, |(_, until_s)| until_s)
    }

    /// When the launcher may next try it.
    pub(super) fn next_try_s(&self, now_s: f64) -> f64 {
        self.retry.next_s().max(now_s)
    }

    pub(super) fn occupy_until(&mut self, t_s: f64) {
        self.occupied_until_s = t_s;
    }

    /// Keeps it from running until a time.
    pub(super) fn fail(&mut self, stall: Stall, until_s: f64) {
        if until_s > self.fault.1 {
            self.fault = (stall, until_s);
        }
    }

    pub(super) fn fault(&self, now_s: f64) -> Option<Stall> {
        (now_s < self.fault.1).then_some(self.fault.0)
    }

    /// Waits on a link that is cut, for up to `wal_receiver_timeout` (`LogicalRepApplyLoop`). Returns why it must stop,
    /// if it must. With no timeout given, a cut closes the connection.
    pub(super) fn listen(&mut self, timeout_s: Option<f64>, now_s: f64) -> Option<StopCause> {
        let since_s = self.silence.take().map_or(now_s, |(since_s, _)| since_s);
        self.fault(now_s).filter(|_| self.is_running())?;
        let Some(timeout_s) = timeout_s else { return Some(StopCause::ConnectionLost) };
        let until_s = if timeout_s > 0.0 { since_s + timeout_s } else { f64::INFINITY };
        self.silence = Some((since_s, until_s));
        (now_s >= until_s).then_some(StopCause::TimedOut)
    }

    pub(super) fn stop(&mut self, cause: StopCause, journal: &mut Journal) {
        (self.state, self.silence, self.blocked) = (State::Stopped(Stall::Restarting), None, None);
        if cause != StopCause::Crashed && !cause.is_error() {
            self.forget_last_start();
        }
        journal.note(self.subject, Kind::WorkerStopped(cause));
    }

    /// A worker that exits on purpose is not made to wait (`ApplyLauncherForgetWorkerStartTime`).
    pub(super) fn forget_last_start(&mut self) {
        self.retry = Retry::default();
    }

    /// The launcher does not try a subscription that is disabled or gone.
    pub(super) fn leave_stopped(&mut self, why: Stall) {
        self.state = State::Stopped(why);
        self.forget_last_start();
    }

    /// Starts it, unless there is an `obstacle` or it was tried within `retry_interval_s`.
    pub(super) fn launch(&mut self, obstacle: Option<Stall>, retry_interval_s: f64, journal: &mut Journal) {
        if let Some(Stall::Starved(pool)) = obstacle {
            self.retry.note_shortage(pool, self.subject, journal);
        }
        if !self.retry.attempt(journal.now_s(), obstacle.is_none(), retry_interval_s) {
            self.state = State::Stopped(obstacle.unwrap_or(Stall::Restarting));
            return;
        }
        (self.state, self.retry.shortage) = (State::Running { parallel_workers: 0 }, None);
        if journal.now_s() > 0.0 {
            journal.note(self.subject, Kind::WorkerStarted);
        }
    }

    pub(super) fn schedule(&self, timers: &mut Timers) {
        match self.state {
            State::Stopped(Stall::Restarting) => timers.set(Timer::Worker, self.retry.next_s()),
            State::Stopped(Stall::Crashed | Stall::Outage) => timers.set(Timer::Worker, self.fault.1),
            State::Stopped(_) | State::Running { .. } => {}
        }
        self.silence.iter().for_each(|(_, until_s)| timers.set(Timer::Worker, until_s.min(self.fault.1)));
    }
}

/// Attempts that are `wal_retrieve_retry_interval` apart. Those that must fail take no step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Retry {
    next_s: f64,
    is_failing: bool,
    /// The shortage that was last logged.
    shortage: Option<Pool>,
}

impl Retry {
    /// Whether an attempt is made now, and succeeds.
    pub(super) fn attempt(&mut self, now_s: f64, is_possible: bool, interval_s: f64) -> bool {
        if self.is_failing && self.next_s < now_s {
            self.next_s += ((now_s - self.next_s) / interval_s - RELATIVE_ERROR).ceil() * interval_s;
        }
        self.is_failing = !is_possible;
        let is_due = now_s >= self.next_s;
        if is_due {
            self.next_s = now_s + interval_s;
        }
        is_possible && is_due
    }

    pub(super) fn next_s(&self) -> f64 {
        self.next_s
    }

    /// Lets the next attempt be made at once.
    pub(super) fn allow(&mut self) {
        self.next_s = 0.0;
    }

    /// Logs a shortage once, not at each attempt.
    pub(super) fn note_shortage(&mut self, pool: Pool, subject: Subject, journal: &mut Journal) {
        if self.shortage.replace(pool) != Some(pool) {
            journal.note(subject, Kind::Starved(pool));
        }
    }
}
