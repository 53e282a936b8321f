//! An amount that grows towards a limit.

use crate::timers::{Timer, Timers};

/// An amount, and how fast it grew in the last step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Gauge {
    pub amount: f64,
    pub per_s: f64,
}

impl Gauge {
    pub(super) fn advance(&mut self, amount: f64, step_s: f64) {
        *self = Self { amount, per_s: (amount - self.amount) / step_s };
    }

    /// Ends the step where it reaches `limit`, if it is heading that way.
    pub(super) fn expect(self, limit: Option<f64>, timers: &mut Timers) {
        if let Some(wait_s) = limit.map(|limit| (limit - self.amount) / self.per_s).filter(|&wait_s| wait_s >= 0.0) {
            timers.expect(Timer::Limit, timers.now_s() + wait_s);
        }
    }
}
