//! A subscription's share in the conflict slot: whether it retains, and the rounds that move its horizon.

use super::rounds::{Conditions, Rounds};
use crate::journal::Journal;
use crate::output::{Kind, Round, Subject};
use crate::retention::Outcome;
use crate::server::{Hold, Primary};
use crate::timers::{Timer, Timers};

/// A move of the conflict slot's xmin may be noticed this fraction of its age late, which costs that fraction of
/// accuracy in dead versions. Parts of a split whose rounds end close together then share a step.
const LATENESS: f64 = 0.002;

#[derive(Clone, Debug)]
pub(super) struct Retainer {
    /// `subretentionactive`.
    is_active: bool,
    /// While a worker runs with `retain_dead_tuples` on.
    rounds: Option<(Rounds, Conditions)>,
    hold: Option<Hold>,
    has_left_healthy_rounds: bool,
    /// The journal's record of its latest round.
    record: Option<usize>,
}

impl Retainer {
    pub(super) fn new(is_active: bool) -> Self {
        Self { is_active, rounds: None, hold: None, has_left_healthy_rounds: false, record: None }
    }

    pub(super) fn is_active(&self) -> bool {
        self.is_active
    }

    pub(super) fn set_active(&mut self, is_active: bool) {
        self.is_active = is_active;
    }

    /// Whether the phase of the rounds has had any effect.
    pub(super) fn depends_on_phase(&self) -> bool {
        self.has_left_healthy_rounds
    }

    pub(super) fn age_s(&self, now_s: f64) -> f64 {
        self.hold.map_or(0.0, |hold| now_s - hold.at(now_s))
    }

    /// 0 unless the closed form stands in for the rounds.
    pub(super) fn healthy_round_s(&self) -> f64 {
        let healthy = self.rounds.as_ref().filter(|(rounds, _)| rounds.is_healthy());
        healthy.map_or(0.0, |(_, conditions)| conditions.healthy_round_s())
    }

    /// The rounds belong to the worker, and end with it.
    pub(super) fn stop(&mut self) {
        self.rounds = None;
    }

    /// Begins a step, and returns what the subscription holds during it. `slot_xmin_s` is the conflict slot's, if the
    /// subscription counts towards that. There are `conditions` if a worker runs rounds.
    pub(super) fn settle(
        &mut self,
        slot_xmin_s: Option<f64>,
        conditions: Option<Conditions>,
        phase_s: f64,
        journal: &Journal,
    ) -> Option<Hold> {
        self.hold = slot_xmin_s.map(Hold::pinned);
        if let Some(conditions) = conditions {
            let fresh = || (Rounds::start(journal.now_s(), slot_xmin_s), conditions);
            let (rounds, kept_conditions) = self.rounds.get_or_insert_with(fresh);
            let was_healthy = rounds.is_healthy();
            (self.hold, *kept_conditions) = (rounds.hold(journal, phase_s, &conditions), conditions);
            self.has_left_healthy_rounds |= was_healthy && !rounds.is_healthy();
        }
        self.hold
    }

    /// Ends the step where a round moves the conflict slot, stops retention or resumes it. `applied_s` is as in
    /// [`Rounds::advance`].
    pub(super) fn expect(&self, subscriber: &Primary, applied_s: impl Fn(f64) -> f64, timers: &mut Timers) {
        let Some((rounds, conditions)) = self.rounds.as_ref().filter(|(rounds, _)| !rounds.is_healthy()) else {
            return;
        };
        let now_s = timers.now_s();
        match rounds.clone().advance(timers.next_s(), conditions, &applied_s) {
            Some((t_s, Outcome::Stopped | Outcome::Resumed)) => timers.expect(Timer::Round, t_s),
            Some((t_s, Outcome::Advanced)) if !subscriber.conflict_slot_is_frozen() => {
                let is_oldest = |xmin_s: &f64| self.hold.is_some_and(|hold| hold.at(now_s) <= *xmin_s);
                if let Some(xmin_s) = subscriber.conflict_slot_held_s(now_s).filter(is_oldest) {
                    timers.expect_within(Timer::Round, t_s, LATENESS * (now_s - xmin_s));
                }
            }
            Some((_, Outcome::Advanced | Outcome::Abandoned)) | None => {}
        }
    }

    /// Runs the rounds to `to_s`. Returns how many ended, and whether the worker restarted to resume retention.
    pub(super) fn advance(
        &mut self,
        to_s: f64,
        applied_s: impl Fn(f64) -> f64,
        subject: Subject,
        journal: &mut Journal,
    ) -> (u64, bool) {
        let Some((rounds, conditions)) = &mut self.rounds else { return (0, false) };
        let mut ended = 0;
        while let Some((t_s, outcome)) = rounds.advance(to_s, conditions, &applied_s) {
            ended += 1;
            journal.note_round(
                &mut self.record,
                subject,
                Round { until_s: t_s, outcome: Some(outcome), ..rounds.latest() },
            );
            match outcome {
                Outcome::Advanced | Outcome::Abandoned => {}
                Outcome::Stopped => {
                    journal.note_at(t_s, subject, Kind::RetentionStopped);
                    self.is_active = false;
                }
                Outcome::Resumed => {
                    // The worker exits and is started again at once, with the slot's xmin.
                    journal.note_at(t_s, subject, Kind::RetentionResumed);
                    journal.note_at(t_s, subject, Kind::WorkerStarted);
                    (self.is_active, self.rounds) = (true, None);
                    return (ended, true);
                }
            }
        }
        if rounds.is_under_way() {
            journal.note_round(&mut self.record, subject, Round { until_s: to_s, ..rounds.latest() });
        }
        (ended, false)
    }
}
