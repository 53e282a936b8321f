//! A physical standby: what it has received and replayed, and the xmin that it reports.

use crate::Machine;
use crate::horizon::{Hold, is_too_fine};
use crate::ledger::{Ledger, TIME};
use crate::model::{Standby, StandbySettings};

#[derive(Clone, Copy, Debug)]
struct Query {
    xmin_s: f64,
    until_s: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Replica {
    pub connected: bool,
    pub slot_lost: bool,
    pub cut_until_s: f64,
    /// The primary's time, and its WAL, as far as each stage has got.
    pub received_s: f64,
    pub received_wal_bytes: f64,
    pub replayed_s: f64,
    pub replayed_wal_bytes: f64,
    /// What the primary keeps for it.
    pub feedback: Option<Hold>,
    next_report_s: f64,
    queries: Vec<Query>,
    /// Whether replay waits for a query that needs versions which the primary has removed.
    blocked: bool,
}

impl Replica {
    pub fn new(standby: &Standby, wal_bytes: f64) -> Self {
        let settings = &standby.settings;
        let interval_s = settings.wal_receiver_status_interval_s;
        Self {
            connected: settings.connected,
            received_wal_bytes: wal_bytes,
            replayed_wal_bytes: wal_bytes,
            feedback: (settings.connected && settings.hot_standby_feedback).then_some(Hold::pinned(0.0)),
            next_report_s: if interval_s > 0.0 { interval_s - standby.connected_for_s % interval_s } else { f64::MAX },
            ..Self::default()
        }
    }

    pub fn connect(&mut self, now_s: f64) {
        self.connected = true;
        self.reload(now_s);
    }

    /// Without a slot the xmin lives in the sender, and goes with it (`ProcessStandbyHSFeedbackMessage`).
    pub fn disconnect(&mut self, now_s: f64, keeps_slot: bool) {
        self.connected = false;
        self.feedback = self.feedback.filter(|_| keeps_slot).map(|hold| Hold::pinned(hold.at(now_s)));
    }

    /// A reload makes the receiver report at once.
    pub fn reload(&mut self, now_s: f64) {
        self.next_report_s = now_s;
    }

    /// `replay_xmin_s` is the oldest transaction that replay regards as running.
    pub fn start_query(&mut self, replay_xmin_s: f64, until_s: f64) {
        self.queries.push(Query { xmin_s: replay_xmin_s, until_s });
    }

    /// Ends the queries that are over, and returns whether replay cancelled any.
    pub fn settle_queries(&mut self, now_s: f64, primary_cleans: bool, settings: &StandbySettings) -> bool {
        self.queries.retain(|query| query.until_s > now_s);
        self.blocked = !self.queries.is_empty() && self.connected && self.feedback.is_none() && primary_cleans;
        let cancels = self.blocked && self.cancel_at_s(settings) <= now_s;
        if cancels {
            self.queries.clear();
            self.blocked = false;
        }
        cancels
    }

    /// `XLogWalRcvSendHSFeedback`. Returns when a report will next move the xmin.
    pub fn report(&mut self, now_s: f64, calm_s: f64, replay_xmin_s: f64, settings: &StandbySettings) -> f64 {
        if !self.connected {
            return f64::INFINITY;
        }
        let interval_s = settings.wal_receiver_status_interval_s;
        let xmin_s = self.queries.iter().map(|query| query.xmin_s).fold(replay_xmin_s, f64::min);
        let keeps_pace = xmin_s >= now_s - settings.recovery_min_apply_delay_s;
        let held_s = self.feedback.map(|hold| hold.at(now_s));

        let averaged = interval_s > 0.0 && keeps_pace && is_too_fine(interval_s, calm_s);
        self.feedback = held_s.map(Hold::pinned);
        if now_s >= self.next_report_s {
            self.feedback = settings.hot_standby_feedback.then_some(Hold::pinned(xmin_s.max(held_s.unwrap_or(0.0))));
            // With an interval of 0 this report is the last.
            self.next_report_s = if interval_s > 0.0 {
                self.next_report_s + interval_s * (((now_s - self.next_report_s) / interval_s).floor() + 1.0)
            } else {
                f64::MAX
            };
        }
        match self.feedback {
            Some(hold) if averaged => {
                let from_s = held_s.unwrap_or(hold.at(now_s));
                self.feedback = Some(Hold::trailing(from_s, now_s - xmin_s + 0.5 * interval_s));
                f64::INFINITY
            }
            Some(_) => self.next_report_s,
            None => f64::INFINITY,
        }
    }

    /// When a query ends or is cancelled, the link comes back, or replay sets off or catches up.
    pub fn next_change_s(&self, now_s: f64, settings: &StandbySettings, machine: &Machine) -> f64 {
        let due_s = self.replayed_s + settings.recovery_min_apply_delay_s;
        let replay_s = if self.blocked {
            self.cancel_at_s(settings)
        } else if self.replayed_s < self.received_s.min(now_s - settings.recovery_min_apply_delay_s) {
            let backlog_s = (self.received_wal_bytes - self.replayed_wal_bytes) * machine.decode_byte_ns * 1e-9;
            now_s + backlog_s.max(1.0)
        } else if due_s > now_s + 1e-6 {
            due_s
        } else {
            f64::INFINITY
        };
        let ends = self.queries.iter().map(|query| query.until_s);
        ends.chain([self.cut_until_s, replay_s]).filter(|&t_s| t_s > now_s).fold(f64::INFINITY, f64::min)
    }

    /// Receives and replays during the step that the ledger ends with.
    pub fn advance(&mut self, ledger: &Ledger, wal: usize, step_s: f64, settings: &StandbySettings, machine: &Machine) {
        let now_s = ledger.latest()[TIME];
        if self.connected {
            (self.received_s, self.received_wal_bytes) = (now_s, ledger.latest()[wal]);
        }
        // `recoveryApplyDelay`.
        let due_s = self.received_s.min(now_s - settings.recovery_min_apply_delay_s);
        if !self.blocked && due_s > self.replayed_s {
            let within_reach = ledger.find(wal, self.replayed_wal_bytes + step_s / (machine.decode_byte_ns * 1e-9));
            self.replayed_s = due_s.min(ledger.at(within_reach, TIME)).max(self.replayed_s);
            self.replayed_wal_bytes = ledger.at_time(self.replayed_s, wal);
        }
    }

    fn cancel_at_s(&self, settings: &StandbySettings) -> f64 {
        settings.max_standby_streaming_delay_s.map_or(f64::INFINITY, |delay_s| self.replayed_s + delay_s)
    }
}
