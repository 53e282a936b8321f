//! Xids that run out, because VACUUM cannot freeze past the oldest xmin (`SetTransactionIdLimit`).

use super::gauge::Gauge;
use crate::journal::Journal;
use crate::output::{Kind, Subject};
use crate::timers::Timers;

/// `xidStopLimit`.
const STOP_AGE: f64 = 2_147_483_648.0 - 3e6;
/// VACUUM takes no time here, so writes would start and stop by turns at the limit. They wait instead until the age is
/// back at `vacuum_failsafe_age`.
const RESUME_AGE: f64 = 1.6e9;
/// A healthy horizon ages by far less than this share of the xids handed out, except over the shortest steps.
const AGEING_SHARE: f64 = 0.01;

#[derive(Clone, Debug, Default)]
pub(super) struct Xids {
    age: Gauge,
    have_run_out: bool,
}

impl Xids {
    pub(super) fn age(&self) -> f64 {
        self.age.amount
    }

    pub(super) fn have_run_out(&self) -> bool {
        self.have_run_out
    }

    /// Whether the oldest xmin fell further behind in the last step, where so many are handed out.
    pub(super) fn is_ageing(&self, xids_per_s: f64) -> bool {
        !self.have_run_out && xids_per_s > 0.0 && self.age.per_s > AGEING_SHARE * xids_per_s
    }

    pub(super) fn settle(&mut self, node: Subject, journal: &mut Journal) {
        let limit = if self.have_run_out { RESUME_AGE } else { STOP_AGE };
        if (self.age.amount >= limit) != self.have_run_out {
            self.have_run_out ^= true;
            journal.note(node, if self.have_run_out { Kind::XidsRanOut } else { Kind::WritesResumed });
        }
    }

    pub(super) fn expect(&self, timers: &mut Timers) {
        self.age.expect(Some(if self.have_run_out { RESUME_AGE } else { STOP_AGE }), timers);
    }

    pub(super) fn advance(&mut self, age: f64, step_s: f64) {
        self.age.advance(age, step_s);
    }
}
