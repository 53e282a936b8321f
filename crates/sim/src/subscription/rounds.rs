//! Drives [`Retention`] through a step, or replaces its rounds by their mean (the closed form) while they are healthy.

use crate::journal::Journal;
use crate::output::Round;
use crate::retention::{MAX_INTERVAL_S, MIN_INTERVAL_S, Outcome, Phase, Retention, Rules};
use crate::server::Hold;

/// A healthy horizon is at most a round and a pause old. Within this many times that, a backlog has left no trace, and
/// the closed form takes over again.
const HEALTHY_AGE_MARGIN: f64 = 2.0;
/// Enough picks of a candidate xid for the interval between them to double from its minimum to its maximum.
const PICKS_KEPT: f64 = 16.0;

/// What the rounds depend on during one step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Conditions {
    pub rules: Rules,
    /// The oldest running xid on the subscriber, where that stands still: an open writer, or an idle server.
    pub standing_xid_s: Option<f64>,
    /// Whether no xid is being handed out.
    pub idle: bool,
    pub behind: bool,
    pub syncing: bool,
    pub latency_s: f64,
    /// How long the changes in flight keep the worker from the publisher's reply.
    pub in_flight_s: f64,
    /// From applying a change to seeing that it is flushed.
    pub flush_s: f64,
    /// The next gap between transactions.
    pub gap_s: f64,
}

impl Conditions {
    /// How long a round takes with no backlog.
    pub(super) fn healthy_round_s(&self) -> f64 {
        2.0 * self.latency_s + self.flush_s
    }
}

#[derive(Clone, Debug)]
pub(super) struct Rounds {
    retention: Retention<f64>,
    /// The closed form, while it stands in for the state machine.
    healthy: Option<Hold>,
    clock_s: f64,
    /// The round that is under way, or else the last.
    latest: Round,
    flushed_s: Option<f64>,
    /// The last time at which the horizon was the next xid.
    idle_until_s: f64,
}

impl Rounds {
    pub(super) fn start(now_s: f64, horizon_s: Option<f64>) -> Self {
        Self {
            retention: Retention::start(now_s, horizon_s),
            healthy: None,
            clock_s: now_s,
            latest: Round::default(),
            flushed_s: None,
            idle_until_s: 0.0,
        }
    }

    /// Begins a step, and returns what the worker holds during it. Rounds that stop being healthy make their first
    /// pick after `phase_s`.
    pub(super) fn hold(&mut self, journal: &Journal, phase_s: f64, conditions: &Conditions) -> Option<Hold> {
        let now_s = journal.now_s();
        let Conditions { rules, behind, syncing, standing_xid_s, .. } = *conditions;
        let horizon_s = self.healthy.map(|hold| hold.at(now_s)).or(self.retention.horizon())?;
        let round_s = conditions.healthy_round_s();
        let period_s = round_s.max(if rules.first_draft { rules.idle_interval_s() } else { MIN_INTERVAL_S });
        let is_healthy = !behind
            && !syncing
            && standing_xid_s.is_none()
            && (rules.limit_s == 0.0 || round_s < rules.limit_s)
            && journal.is_too_fine(period_s)
            && (self.healthy.is_some() || now_s - horizon_s <= HEALTHY_AGE_MARGIN * (round_s + period_s));

        if is_healthy {
            self.healthy = Some(Hold::trailing(horizon_s, round_s + 0.5 * period_s));
            return self.healthy;
        }
        if self.healthy.is_some() {
            *self = Self::start(now_s + phase_s, Some(horizon_s));
        }
        if conditions.idle && standing_xid_s.is_some_and(|xid_s| horizon_s >= xid_s) {
            // No xid is newer than the horizon, so it does not age.
            self.idle_until_s = f64::INFINITY;
            return Some(Hold::trailing(now_s, 0.0));
        }
        self.idle_until_s = self.idle_until_s.min(now_s);
        Some(Hold::pinned(horizon_s.max(self.idle_until_s)))
    }

    pub(super) fn is_healthy(&self) -> bool {
        self.healthy.is_some()
    }

    pub(super) fn is_under_way(&self) -> bool {
        !self.is_healthy() && self.retention.phase() != Phase::Pick
    }

    pub(super) fn latest(&self) -> Round {
        self.latest
    }

    /// Goes on until a round ends or `until_s` comes. `applied_s` tells when apply will have all that the publisher
    /// wrote by a given time.
    pub(super) fn advance(
        &mut self,
        until_s: f64,
        conditions: &Conditions,
        applied_s: &impl Fn(f64) -> f64,
    ) -> Option<(f64, Outcome)> {
        let Conditions { rules, latency_s, gap_s, .. } = *conditions;
        while self.healthy.is_none() {
            let outcome = match self.retention.phase() {
                Phase::Pick => {
                    let t_s = self.reach(self.retention.next_pick_s(), until_s)?;
                    let (candidate_s, held_s) = (conditions.standing_xid_s.unwrap_or(t_s), self.retention.horizon());
                    if !self.retention.pick(t_s, candidate_s, rules) {
                        self.skip_idle_picks(until_s);
                    }
                    let held_s = held_s.map(|held_s| held_s.max(self.idle_until_s.min(t_s)));
                    self.latest = Round { picked_s: t_s, candidate_s, held_s, ..Round::default() };
                    self.flushed_s = None;
                    None
                }
                Phase::AwaitReply { .. } => {
                    let answered_s = self.latest.picked_s + latency_s;
                    let read_s = applied_s(answered_s).min(answered_s + latency_s + conditions.in_flight_s);
                    let t_s = self.reach(read_s.max(gap_s), until_s)?;
                    self.latest.read_s = Some(t_s);
                    self.retention.read_reply(t_s, answered_s, rules)
                }
                Phase::AwaitFlush { .. } if conditions.syncing => {
                    self.retention.wait_for_sync(until_s);
                    self.clock_s = until_s;
                    return None;
                }
                Phase::AwaitFlush { remote_position, .. } => {
                    if self.flushed_s.is_none() {
                        let applied_s = Some(applied_s(remote_position)).filter(|&t_s| t_s <= until_s);
                        self.flushed_s = applied_s.map(|t_s| t_s + conditions.flush_s);
                    }
                    let flushed_s = self.flushed_s.unwrap_or(f64::INFINITY);
                    let deadline_s = self.retention.deadline_s(rules).unwrap_or(f64::INFINITY);
                    let t_s = self.reach(flushed_s.min(deadline_s).max(gap_s), until_s)?;
                    self.retention.check_flush(t_s, if t_s >= flushed_s { remote_position } else { f64::MIN }, rules)
                }
            };
            if let Some(outcome) = outcome {
                let t_s = self.clock_s;
                if outcome == Outcome::Abandoned {
                    // Only a forecast's long steps hold this many rounds. Simulating the last few is enough.
                    self.clock_s = t_s.max(until_s - PICKS_KEPT * MAX_INTERVAL_S.max(rules.limit_s));
                }
                return Some((t_s, outcome));
            }
        }
        None
    }

    /// Moves the clock to `t_s`, unless that is past the step.
    fn reach(&mut self, t_s: f64, until_s: f64) -> Option<f64> {
        let t_s = t_s.max(self.clock_s);
        self.clock_s = t_s.min(until_s.max(self.clock_s));
        (t_s <= until_s).then_some(t_s)
    }

    /// Picks that find nothing only double the interval, so it is enough to simulate the last few of a step.
    fn skip_idle_picks(&mut self, until_s: f64) {
        let interval_s = self.retention.next_pick_s() - self.clock_s;
        self.clock_s = self.clock_s.max(until_s - PICKS_KEPT * interval_s);
    }
}
