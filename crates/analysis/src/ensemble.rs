//! Runs that differ from a scenario's own in what is left to chance.

use pghorizon_sim::output::Kind;
use pghorizon_sim::{Model, Options, Simulation, TooLarge};

use crate::events::subscription_of;

/// The earliest and latest first stop of a subscription's retention, over the phases of the staircase.
pub fn stop_range_s(model: &Model, subscription: usize) -> Result<Option<[f64; 2]>, TooLarge> {
    let mut range: Option<[f64; 2]> = None;
    for phase in 0..=32 {
        let phase_s = 0.1 * (libm::pow(16.0, f64::from(phase) / 32.0) - 1.0);
        let mut simulation = Simulation::new(model, Options { phase_s, ..Options::new(model.duration_s) })?;
        let (mut seen, mut done, mut stop_s) = (0, false, None);
        while !done && stop_s.is_none() {
            done = simulation.advance(1)?;
            let mut new = simulation.occurrences()[seen..].iter();
            let stop = new.find(|it| it.kind == Kind::RetentionStopped && subscription_of(it) == Some(subscription));
            (stop_s, seen) = (stop.map(|stop| stop.t_s), simulation.occurrences().len());
        }
        if let Some(t_s) = stop_s {
            range = Some(range.map_or([t_s; 2], |[earliest, latest]| [earliest.min(t_s), latest.max(t_s)]));
        }
        if !simulation.totals().depends_on_phase {
            break;
        }
    }
    Ok(range)
}
