//! The status that a subscription reports after each step.

use crate::demand::Demand;
use crate::output::{CopyFault, Pin, Pool, WorkerState};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Status {
    /// During the step, however small the lag.
    pub state: WorkerState,
    pub shortage: Option<Pool>,
    pub pin: Option<Pin>,
    pub copy_fault: Option<CopyFault>,
    /// The work that arrived each second.
    pub load: Demand,
    pub input_tps: f64,
    /// At the end of the step.
    pub lag_s: f64,
    pub lag_txns: f64,
    pub has_backlog: bool,
    pub commits: f64,
    /// The most lag that still counts as caught up.
    pub healthy_lag_s: f64,
}

impl Status {
    /// Two parts of a split as one, which is as slow as the slower.
    pub(crate) fn together(self, other: Self) -> Self {
        Self {
            state: self.state.max(other.state),
            shortage: self.shortage.or(other.shortage),
            pin: self.pin.or(other.pin),
            copy_fault: self.copy_fault.or(other.copy_fault),
            load: if other.load.slowest_s() > self.load.slowest_s() { other.load } else { self.load },
            lag_s: self.lag_s.max(other.lag_s),
            lag_txns: self.lag_txns.max(other.lag_txns),
            has_backlog: self.has_backlog || other.has_backlog,
            commits: self.commits + other.commits,
            ..self
        }
    }

    /// Its state at the start of a step and at the end, each with the time from which it holds. Lag changes evenly
    /// within a step, from `opening_lag_s`.
    pub(crate) fn states(self, from_s: f64, to_s: f64, opening_lag_s: f64) -> [(f64, WorkerState); 2] {
        let with_lag = |lag_s: f64| match self.state {
            WorkerState::Draining | WorkerState::InBigTransaction if lag_s <= self.healthy_lag_s => {
                WorkerState::Trailing
            }
            state => state,
        };
        let (first, last) = (with_lag(opening_lag_s), with_lag(self.lag_s));
        let fraction =
            if first == last { 0.0 } else { (self.healthy_lag_s - opening_lag_s) / (self.lag_s - opening_lag_s) };
        [(from_s, first), (from_s + fraction * (to_s - from_s), last)]
    }
}
