//! The rounds in which a leader apply worker moves its horizon (`worker.c`, `process_rdt_phase_transition`).
//!
//! The machine has no clock and no stream. Its driver says when it looks for a candidate, reads the publisher's reply
//! and checks its flush position. `Xid` is whatever the driver uses for a transaction id.

/// `MIN_XID_ADVANCE_INTERVAL`.
pub const MIN_INTERVAL_S: f64 = 0.1;
/// `MAX_XID_ADVANCE_INTERVAL`.
pub(crate) const MAX_INTERVAL_S: f64 = 180.0;

/// The settings that the rounds obey.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rules {
    /// `max_retention_duration`; 0 is no limit.
    pub limit_s: f64,
    /// `wal_receiver_status_interval`.
    pub status_interval_s: f64,
    /// The unreleased first draft picked once per status interval.
    pub first_draft: bool,
}

impl Rules {
    /// The longest pause between picks that find nothing new.
    pub(crate) fn idle_interval_s(self) -> f64 {
        if self.status_interval_s > 0.0 { self.status_interval_s } else { MAX_INTERVAL_S }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase<Xid> {
    /// Between rounds.
    Pick,
    AwaitReply {
        candidate: Xid,
    },
    AwaitFlush {
        candidate: Xid,
        remote_position: f64,
    },
}

/// How a round ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Advanced,
    Stopped,
    /// It ran past the limit while retention was already stopped.
    Abandoned,
    /// It finished in time while retention was stopped. The worker must now exit and [`Retention::start`] anew.
    Resumed,
}

/// One worker's retention state (`RetainDeadTuplesData`).
#[derive(Clone, Debug, PartialEq)]
pub struct Retention<Xid> {
    horizon: Option<Xid>,
    phase: Phase<Xid>,
    picked_at_s: f64,
    interval_s: f64,
    sync_allowance_s: f64,
}

impl<Xid: Copy + PartialEq> Retention<Xid> {
    /// A new worker, whose horizon is the slot's xmin, or `None` if the subscription has stopped retaining.
    pub fn start(now_s: f64, horizon: Option<Xid>) -> Self {
        Self { horizon, phase: Phase::Pick, picked_at_s: now_s, interval_s: 0.0, sync_allowance_s: 0.0 }
    }

    /// `oldest_nonremovable_xid`; `None` while retention is stopped.
    pub fn horizon(&self) -> Option<Xid> {
        self.horizon
    }

    pub fn phase(&self) -> Phase<Xid> {
        self.phase
    }

    /// The earliest time at which [`Self::pick`] looks again.
    pub fn next_pick_s(&self) -> f64 {
        self.picked_at_s + self.interval_s
    }

    /// When the present round runs past the limit.
    pub fn deadline_s(&self, rules: Rules) -> Option<f64> {
        (rules.limit_s > 0.0).then_some(self.picked_at_s + rules.limit_s + self.sync_allowance_s)
    }

    /// `get_candidate_xid`. Returns whether a round began, and so whether to ask the publisher for its status.
    pub fn pick(&mut self, now_s: f64, oldest_running: Xid, rules: Rules) -> bool {
        if self.phase != Phase::Pick || now_s < self.next_pick_s() {
            return false;
        }
        self.picked_at_s = now_s;
        let found_new = self.horizon != Some(oldest_running);
        self.adjust_interval(found_new, rules);
        if found_new {
            self.phase = Phase::AwaitReply { candidate: oldest_running };
        }
        found_new
    }

    /// `wait_for_publisher_status`: the worker has read the reply, which holds the publisher's write position.
    pub fn read_reply(&mut self, now_s: f64, remote_position: f64, rules: Rules) -> Option<Outcome> {
        let Phase::AwaitReply { candidate } = self.phase else { return None };
        if self.is_overdue(now_s, rules) {
            return Some(self.stop());
        }
        self.phase = Phase::AwaitFlush { candidate, remote_position };
        None
    }

    /// `wait_for_local_flush`, while some table is not ready: the round neither ends nor counts against the limit.
    pub(crate) fn wait_for_sync(&mut self, now_s: f64) {
        if matches!(self.phase, Phase::AwaitFlush { .. }) {
            self.sync_allowance_s = now_s - self.picked_at_s;
        }
    }

    /// `wait_for_local_flush`, with all tables ready. The limit is tested before the position.
    pub fn check_flush(&mut self, now_s: f64, flushed_position: f64, rules: Rules) -> Option<Outcome> {
        let Phase::AwaitFlush { candidate, remote_position } = self.phase else { return None };
        if self.is_overdue(now_s, rules) {
            return Some(self.stop());
        }
        if flushed_position < remote_position {
            return None;
        }
        self.end_round();
        let Some(horizon) = &mut self.horizon else { return Some(Outcome::Resumed) };
        *horizon = candidate;
        Some(Outcome::Advanced)
    }

    fn is_overdue(&self, now_s: f64, rules: Rules) -> bool {
        self.deadline_s(rules).is_some_and(|deadline_s| now_s >= deadline_s)
    }

    /// `stop_conflict_info_retention`.
    fn stop(&mut self) -> Outcome {
        self.end_round();
        if self.horizon.take().is_some() { Outcome::Stopped } else { Outcome::Abandoned }
    }

    fn end_round(&mut self) {
        self.phase = Phase::Pick;
        self.sync_allowance_s = 0.0;
    }

    /// `adjust_xid_advance_interval`.
    fn adjust_interval(&mut self, found_new: bool, rules: Rules) {
        let idle_cap_s = rules.idle_interval_s();
        let has_picked = self.interval_s > 0.0;
        self.interval_s = if rules.first_draft {
            idle_cap_s
        } else if has_picked && !found_new {
            (2.0 * self.interval_s).min(idle_cap_s)
        } else if has_picked && self.horizon.is_none() {
            (2.0 * self.interval_s).min(MAX_INTERVAL_S)
        } else {
            MIN_INTERVAL_S
        };
        if self.horizon.is_some() && rules.limit_s > 0.0 {
            self.interval_s = self.interval_s.min(rules.limit_s);
        }
    }
}
