//! A physical standby: what it has received and replayed, and the xmin that it reports.

use super::{Answer, Hold, Pools, Primary, SlotLimits, shared_flush_s};
use crate::demand::HostDemand;
use crate::journal::Journal;
use crate::ledger::{Catalog, Column, Ledger, Row, TIME, Wal};
use crate::model::{self, HostId, Link, Machine, NodeId, NodeSettings, StandbyId, StandbySettings};
use crate::output::{Holder, Kind, StandbyReading, Subject};
use crate::rounding::{SAME_TIME_S, excess};
use crate::timers::{Timer, Timers};

/// More WAL arrives while a backlog is replayed, so its end is looked for again, but no sooner than this.
const REPLAY_CHECK_S: f64 = 1.0;
/// No measurement times replay. A record is taken to cost what it costs a walsender to decode and send.
const DECODINGS_PER_REPLAY: f64 = 2.0;

#[derive(Clone, Copy, Debug)]
struct Query {
    xmin_s: f64,
    until_s: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Slot {
    None,
    Held,
    Lost,
}

#[derive(Clone, Debug)]
pub(crate) struct Standby {
    id: StandbyId,
    primary: NodeId,
    host: HostId,
    wal: Wal,
    settings: StandbySettings,
    slot: Slot,
    is_connected: bool,
    cut_until_s: f64,
    /// When it was last connected.
    left_s: f64,
    /// The primary's time, and its WAL, as far as each stage has got.
    received_s: f64,
    received_wal_bytes: f64,
    replayed_s: f64,
    replayed_wal_bytes: f64,
    /// The time that replay needs for the WAL that is due but not yet replayed.
    backlog_s: f64,
    /// What the primary keeps for it.
    feedback: Option<Hold>,
    next_report_s: f64,
    /// Whether its reports are replaced by their mean, so that they need no steps.
    reports_are_averaged: bool,
    queries: Vec<Query>,
    /// Whether the xmin of its last report was that of a query.
    reported_a_query: bool,
    /// Whether replay waits for a query that needs versions which the primary has removed.
    is_blocked: bool,
}

impl Standby {
    pub(crate) fn new(id: StandbyId, standby: &model::Standby, catalog: &Catalog) -> Self {
        let settings = standby.settings.clone();
        let interval_s = settings.wal_receiver_status_interval_s;
        Self {
            id,
            primary: NodeId(standby.of),
            host: HostId(standby.host),
            wal: catalog.wal(NodeId(standby.of)),
            slot: if standby.slot { Slot::Held } else { Slot::None },
            is_connected: settings.connected,
            cut_until_s: 0.0,
            left_s: 0.0,
            received_s: 0.0,
            received_wal_bytes: 0.0,
            replayed_s: 0.0,
            replayed_wal_bytes: 0.0,
            backlog_s: 0.0,
            feedback: (settings.connected && settings.hot_standby_feedback).then_some(Hold::pinned(0.0)),
            next_report_s: if interval_s > 0.0 {
                interval_s - standby.connected_for_s % interval_s
            } else {
                f64::INFINITY
            },
            reports_are_averaged: false,
            queries: Vec::new(),
            reported_a_query: false,
            is_blocked: false,
            settings,
        }
    }

    /// It starts with all the WAL but that of the last `lag_s`.
    pub(crate) fn open(&mut self, ledger: &Ledger, lag_s: f64) {
        self.received_s -= lag_s;
        self.received_wal_bytes = ledger.at_time(self.received_s, self.wal.bytes);
        (self.replayed_s, self.replayed_wal_bytes) = (self.received_s, self.received_wal_bytes);
    }

    pub(crate) fn primary(&self) -> NodeId {
        self.primary
    }

    pub(crate) fn host(&self) -> HostId {
        self.host
    }

    /// The primary's time as far as it has replayed, unless it will never replay more.
    pub(crate) fn replayed_s(&self) -> Option<f64> {
        (self.slot != Slot::Lost || self.replayed_s < self.received_s).then_some(self.replayed_s)
    }

    /// A reload makes the receiver report at once.
    pub(crate) fn reload(&mut self, settings: StandbySettings, now_s: f64) {
        (self.settings, self.next_report_s) = (settings, now_s);
    }

    /// `WaitForWALToBecomeAvailable` tries again once per `wal_retrieve_retry_interval`, here always the default.
    pub(crate) fn cut_link(&mut self, now_s: f64, for_s: f64) {
        let retry_s = NodeSettings::default().wal_retrieve_retry_interval_s;
        self.cut_until_s = self.cut_until_s.max(now_s + (for_s / retry_s).ceil() * retry_s);
    }

    pub(crate) fn start_query(&mut self, primary: &Primary, until_s: f64) {
        self.queries.push(Query { xmin_s: primary.transactions().oldest_running_at(self.replayed_s), until_s });
    }

    /// Returns whether its slot is past a limit. If a checkpoint has just ended, the slot is then lost.
    pub(crate) fn check_slot(
        &mut self,
        limits: SlotLimits,
        at_checkpoint: bool,
        ledger: &Ledger,
        journal: &mut Journal,
    ) -> bool {
        let broken = limits.broken(self.retained_wal_bytes(ledger), self.idle_since_s(), journal.now_s());
        if let Some(cause) = broken.filter(|_| at_checkpoint) {
            (self.slot, self.feedback) = (Slot::Lost, None);
            journal.note(Subject::Standby(self.id.0), Kind::SlotLost(cause));
        }
        broken.is_some() && !at_checkpoint
    }

    /// Since when it has had a slot that nobody uses.
    fn idle_since_s(&self) -> Option<f64> {
        (self.slot == Slot::Held && !self.is_connected).then_some(self.left_s)
    }

    /// How it answers the commits of `primary`, if it is streaming.
    pub(crate) fn answer(&self, primary: &Primary) -> Option<Answer> {
        let StandbySettings { network_latency_s, flush_latency_s, recovery_min_apply_delay_s, .. } = self.settings;
        let written_s = 2.0 * network_latency_s;
        let flushed_s = written_s + shared_flush_s(flush_latency_s, primary.writers(), primary.commits_per_s());
        let is_behind = self.is_blocked || self.backlog_s > REPLAY_CHECK_S;
        let replayed_s =
            if is_behind { f64::INFINITY } else { flushed_s.max(network_latency_s + recovery_min_apply_delay_s) };
        let waits_s = [written_s, flushed_s, replayed_s];
        self.is_connected.then_some(Answer { link: Link::Standby(self.id.0), waits_s, load: 0.0 })
    }

    /// Connects or disconnects.
    pub(crate) fn settle(&mut self, primary: &Primary, journal: &mut Journal) {
        let now_s = journal.now_s();
        // It asks for WAL only once replay has used up what it has (`WaitForWALToBecomeAvailable`).
        let asks = self.is_connected || self.replayed_s + SAME_TIME_S >= self.received_s;
        let connects =
            asks && self.settings.connected && self.slot != Slot::Lost && now_s >= self.cut_until_s && primary.is_up();
        if std::mem::replace(&mut self.is_connected, connects) == connects {
            return;
        }
        if connects {
            self.next_report_s = now_s;
        } else {
            self.left_s = now_s;
            // Without a slot the xmin lives in the walsender, and goes with it (`ProcessStandbyHSFeedbackMessage`).
            self.feedback = self.feedback.filter(|_| self.slot == Slot::Held).map(|hold| Hold::pinned(hold.at(now_s)));
        }
        let kind = if connects { Kind::StandbyConnected } else { Kind::StandbyDisconnected };
        journal.note(Subject::Standby(self.id.0), kind);
    }

    pub(crate) fn count_usage(&self, primary: &mut Pools) {
        primary.take_for_sending(self.is_connected.into(), (self.slot != Slot::None).into());
    }

    /// Ends or cancels its queries, reports if that is due, and holds the primary's horizon.
    pub(crate) fn hold(&mut self, primary: &mut Primary, rates: &Row, journal: &mut Journal) {
        let now_s = journal.now_s();
        self.queries.retain(|query| query.until_s > now_s);
        self.is_blocked =
            !self.queries.is_empty() && self.is_connected && self.feedback.is_none() && primary.cleans_rows(rates);
        if self.is_blocked && self.cancel_at_s() <= now_s {
            self.queries.clear();
            self.is_blocked = false;
            journal.note(Subject::Standby(self.id.0), Kind::QueryCancelled);
        }
        if self.is_connected {
            self.report(primary.transactions().oldest_running_at(self.replayed_s), journal);
        }
        if let Some(hold) = self.feedback {
            let is_for_query = self.is_connected && self.reported_a_query;
            primary.hold(if is_for_query { Holder::StandbyQuery(self.id) } else { Holder::Feedback(self.id) }, hold);
        }
    }

    pub(crate) fn demand(&self, rates: &Row, machine: &Machine) -> HostDemand {
        let load = if self.is_connected { self.replay_s(|column| rates[column], machine) } else { 0.0 };
        let records_per_s = if self.is_connected { rates[self.wal.records] / load.max(1.0) } else { 0.0 };
        HostDemand::wal_reader(load.min(1.0), records_per_s)
    }

    pub(crate) fn schedule(&self, primary: &Primary, timers: &mut Timers) {
        let now_s = timers.now_s();
        SlotLimits::of(primary.settings()).into_iter().for_each(|limits| limits.schedule(self.idle_since_s(), timers));
        if self.is_connected && self.feedback.is_some() && !self.reports_are_averaged {
            timers.set(Timer::Feedback, self.next_report_s);
        }
        timers.set(Timer::Replay, self.cut_until_s);
        self.queries.iter().for_each(|query| timers.set(Timer::Replay, query.until_s));
        let delay_s = self.delay_s();
        if !self.is_connected && self.replayed_s < self.received_s {
            timers.set(Timer::Replay, self.received_s + delay_s);
        }
        if self.is_blocked {
            timers.set(Timer::Replay, self.cancel_at_s());
        } else if self.replayed_s < self.received_s.min(now_s - delay_s) {
            timers.set(Timer::Replay, now_s + self.backlog_s.max(REPLAY_CHECK_S));
        } else if self.replayed_s + delay_s > now_s + SAME_TIME_S {
            timers.set(Timer::Replay, self.replayed_s + delay_s);
        }
    }

    /// Receives and replays during the step that the ledger ends with.
    pub(crate) fn advance(&mut self, ledger: &Ledger, step_s: f64, machine: &Machine) {
        if self.is_connected {
            (self.received_s, self.received_wal_bytes) = (ledger.now_s(), ledger.latest()[self.wal.bytes]);
        }
        let due_s = self.received_s.min(ledger.now_s() - self.delay_s());
        if due_s <= self.replayed_s {
            return;
        }
        let (from, to) = (ledger.find(TIME, self.replayed_s), ledger.find(TIME, due_s));
        let work_s = self.replay_s(|column| ledger.at(to, column) - ledger.at(from, column), machine);
        self.backlog_s = if self.is_blocked { work_s } else { (work_s - step_s).max(0.0) };
        if !self.is_blocked {
            let due_bytes = ledger.at(to, self.wal.bytes);
            self.replayed_s = if work_s > step_s {
                let reach_bytes = self.replayed_wal_bytes + (due_bytes - self.replayed_wal_bytes) * step_s / work_s;
                ledger.at(ledger.find(self.wal.bytes, reach_bytes), TIME).clamp(self.replayed_s, due_s)
            } else {
                due_s
            };
            self.replayed_wal_bytes = ledger.at_time(self.replayed_s, self.wal.bytes);
        }
    }

    pub(crate) fn retained_wal_bytes(&self, ledger: &Ledger) -> f64 {
        if self.slot == Slot::Held { ledger.latest()[self.wal.bytes] - self.received_wal_bytes } else { 0.0 }
    }

    pub(crate) fn reading(&self, ledger: &Ledger, primary: &Primary) -> StandbyReading {
        let (now_s, replay_lag_bytes) =
            (ledger.now_s(), excess(ledger.latest()[self.wal.bytes], self.replayed_wal_bytes));
        let feedback_s = self.feedback.map(|hold| hold.at(now_s));
        StandbyReading {
            replay_lag_s: if replay_lag_bytes > 0.0 { now_s - self.replayed_s } else { 0.0 },
            replay_lag_bytes,
            feedback_age_s: feedback_s.map_or(0.0, |t_s| now_s - t_s),
            feedback_xmin: feedback_s.map_or(0.0, |t_s| primary.xid_at(ledger, t_s)),
            retained_wal_bytes: self.retained_wal_bytes(ledger),
            connected: f64::from(self.is_connected),
            slot_lost: f64::from(self.slot == Slot::Lost),
        }
    }

    /// `XLogWalRcvSendHSFeedback`. `replay_xmin_s` is the oldest transaction that replay regards as running.
    fn report(&mut self, replay_xmin_s: f64, journal: &Journal) {
        let (now_s, interval_s) = (journal.now_s(), self.settings.wal_receiver_status_interval_s);
        let xmin_s = self.queries.iter().map(|query| query.xmin_s).fold(replay_xmin_s, f64::min);
        let held_s = self.feedback.map(|hold| hold.at(now_s));

        self.feedback = held_s.map(Hold::pinned);
        if now_s >= self.next_report_s {
            let reported = Hold::pinned(xmin_s.max(held_s.unwrap_or(0.0)));
            self.feedback = self.settings.hot_standby_feedback.then_some(reported);
            self.reported_a_query = xmin_s < replay_xmin_s;
            // With an interval of 0 this report is the last.
            self.next_report_s = if interval_s > 0.0 {
                self.next_report_s + interval_s * (((now_s - self.next_report_s) / interval_s).floor() + 1.0)
            } else {
                f64::INFINITY
            };
        }
        let follows_the_clock = xmin_s >= now_s - self.delay_s();
        self.reports_are_averaged = interval_s > 0.0 && follows_the_clock && journal.is_too_fine(interval_s);
        if let Some(hold) = self.feedback.filter(|_| self.reports_are_averaged) {
            let from_s = held_s.unwrap_or(hold.at(now_s));
            self.feedback = Some(Hold::trailing(from_s, now_s - xmin_s + 0.5 * interval_s));
        }
    }

    /// The least time from a commit to its replay (`recoveryApplyDelay`).
    fn delay_s(&self) -> f64 {
        self.settings.recovery_min_apply_delay_s.max(self.settings.network_latency_s)
    }

    fn replay_s(&self, amount: impl Fn(Column) -> f64, machine: &Machine) -> f64 {
        machine.decode_s(amount(self.wal.bytes), DECODINGS_PER_REPLAY * amount(self.wal.records))
    }

    fn cancel_at_s(&self) -> f64 {
        self.settings.max_standby_streaming_delay_s.map_or(f64::INFINITY, |delay_s| self.replayed_s + delay_s)
    }
}
