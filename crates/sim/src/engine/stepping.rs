//! How long a step may last for its rates to be nearly constant. Neither the output interval nor TPS has a say.

use super::components::Components;
use crate::journal::Journal;
use crate::ledger::Row;
use crate::model::{Action, Cycle, Model, NodeId};
use crate::timers::SHORTEST_STEP_S;

/// A step is at most this fraction of the time since the last disturbance, so that whatever that set off is followed
/// closely at first.
const GROWTH: f64 = 0.5;
/// How much dead versions may add to the time of a transaction in one step. A step takes the rates of its middle, so
/// the error is nearer the square of this.
const COST_CHANGE: f64 = 0.03;
/// Readings within a step lie on a straight line, and a month's chart has one every half hour.
const LONGEST_STEP_S: f64 = 300.0;
/// The load anywhere in a step then differs from that of its middle by under 1% of the peak.
const STEPS_PER_CYCLE: f64 = 200.0;

/// A chart of the whole run cannot show a stretch under this fraction of the time since the last disturbance.
const FINEST_DETAIL: f64 = 1e-3;
/// Within such a stretch, and in a forecast, the bound on cost may be this much coarser: a change of 12%.
const MOST_COST_BLUR: f64 = 4.0;
/// A forecast may take as few as 50 steps to a cycle, of which the highest is within 0.1% of the peak.
const MOST_CYCLE_BLUR: f64 = 4.0;

/// `scale` is as `Options::step_scale`.
pub(super) fn longest_step_s(all: &Components, journal: &Journal, rates: &Row, scale: f64) -> f64 {
    let (now_s, blur_s) = (journal.now_s(), journal.blur_s());
    let unseen_s = blur_s.max(FINEST_DETAIL * journal.undisturbed_for_s());
    let blurred = |step_s: f64, blur_s: f64, most: f64| SHORTEST_STEP_S.max(blur_s.clamp(step_s, most * step_s));
    let mut step_s = LONGEST_STEP_S.max(blur_s).min(SHORTEST_STEP_S.max(GROWTH * journal.undisturbed_for_s()));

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
            step_s = step_s.min(blurred(COST_CHANGE * cost_s / growth, unseen_s, MOST_COST_BLUR));
        }
    });
    for cycle in all.workloads.iter().filter_map(|clients| clients.settings().cycle) {
        step_s = step_s.min(blurred(cycle.period_s / STEPS_PER_CYCLE, blur_s, MOST_CYCLE_BLUR));
    }
    step_s * scale
}

/// No run of `model` takes fewer steps than this, whatever happens in it.
pub(super) fn fewest_steps(model: &Model, scale: f64) -> f64 {
    let period_s = |cycle: Option<Cycle>| cycle.map_or(f64::INFINITY, |cycle| cycle.period_s);
    let mut periods_s: Vec<f64> = model.workloads.iter().map(|workload| period_s(workload.settings.cycle)).collect();
    let steps_in = |span_s: f64, periods_s: &[f64]| {
        let longest_s =
            periods_s.iter().fold(LONGEST_STEP_S, |step_s, period_s| step_s.min(period_s / STEPS_PER_CYCLE));
        // Steps begin short after each event, and grow from there.
        let growing = libm::log(span_s * GROWTH / SHORTEST_STEP_S) / libm::log(1.0 + GROWTH * scale);
        growing.max(span_s / (scale * longest_s.max(SHORTEST_STEP_S)))
    };
    let (mut steps, mut from_s) = (0.0, 0.0);
    for event in model.events.iter().take_while(|event| event.at_s < model.duration_s) {
        steps += steps_in(event.at_s - from_s, &periods_s);
        from_s = event.at_s;
        if let Action::SetWorkload(workload, settings) = &event.action {
            periods_s[*workload] = period_s(settings.cycle);
        }
    }
    steps + steps_in(model.duration_s - from_s, &periods_s)
}
