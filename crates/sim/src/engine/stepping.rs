//! How long a step may last for its rates to be nearly constant. Neither the output interval nor TPS has a say.

use super::components::Components;
use crate::journal::Journal;
use crate::ledger::Row;
use crate::model::NodeId;
use crate::timers::SHORTEST_STEP_S;

/// A step is at most this fraction of the time since the last disturbance, so that whatever that set off is followed
/// closely at first.
const GROWTH: f64 = 0.5;
/// How much dead versions may add to the time of a transaction in one step. A step takes the rates of its middle, so
/// the error is nearer the square of this.
const COST_CHANGE: f64 = 0.03;
/// Readings within a step lie on a straight line, and a month's chart has one every half hour.
const LONGEST_STEP_S: f64 = 300.0;
/// Keeps the load of a step within 1% of that of its middle.
const STEPS_PER_CYCLE: f64 = 400.0;

/// A look ahead draws no chart, so its steps may be this fraction of the way that it has come. A time that it finds is
/// out by no more than that.
const AHEAD_SHARE: f64 = 0.02;
/// Keeps the highest load of a cycle's steps within 0.1% of its peak.
const FEWEST_STEPS_PER_CYCLE: f64 = 50.0;

#[derive(Clone, Copy, Debug)]
pub(super) enum Stride {
    /// For a run whose readings are kept.
    Fine,
    /// For a look ahead from this time.
    Growing { from_s: f64 },
}

impl Stride {
    pub(super) fn step_s(self, all: &Components, journal: &Journal, rates: &Row, scale: f64) -> f64 {
        let now_s = journal.now_s();
        let allowed_s = if let Self::Growing { from_s } = self { AHEAD_SHARE * (now_s - from_s) } else { 0.0 };
        let mut step_s = LONGEST_STEP_S.max(allowed_s).min(SHORTEST_STEP_S.max(GROWTH * journal.undisturbed_for_s()));

        let probe_s = now_s + step_s * scale;
        let stands = |node: NodeId| all.primaries[node].horizon().stands(now_s, probe_s);
        let clients = all.workloads.iter().filter(|it| stands(it.node())).filter_map(|it| it.cost_growth(rates));
        let workers = all.splits.keys().flat_map(|subscription| {
            let parts = all.parts_of(subscription);
            let stands = stands(parts[0].subscriber());
            parts.iter().flat_map(move |part| part.cost_growth(rates, stands))
        });
        clients.chain(workers).for_each(|(cost_s, growth)| {
            if growth * step_s > COST_CHANGE * cost_s {
                step_s = SHORTEST_STEP_S.max(COST_CHANGE * cost_s / growth);
            }
        });
        for cycle in all.workloads.iter().filter_map(|clients| clients.settings().cycle) {
            let of_cycle_s = allowed_s.clamp(cycle.period_s / STEPS_PER_CYCLE, cycle.period_s / FEWEST_STEPS_PER_CYCLE);
            step_s = step_s.min(SHORTEST_STEP_S.max(of_cycle_s));
        }
        step_s * scale
    }
}
