//! pgbench runs whose throughput decays.

use pghorizon_scenario::units::{show_duration, show_whole};

use super::finding::SAME_SERVER;
use super::{Case, Finding, Kind, queries};
use crate::reading::{Interval, PgbenchRun};

/// A run that ends this far below its start was being slowed.
const SLOWED: f64 = 0.7;
const FEWEST_INTERVALS: usize = 4;
/// How much of the rise of latency² a straight line must explain.
const CLOSE_FIT: f64 = 0.9;

/// A fall in throughput that lasts to the end of a run.
pub(crate) struct Decay {
    pub first_tps: f64,
    pub last_tps: f64,
    /// Whether it falls as 1 / √t, as it does under a held horizon.
    pub is_of_horizon: bool,
}

impl Decay {
    pub(crate) fn of(run: &PgbenchRun) -> Option<Self> {
        let curve: Vec<&Interval> = run.intervals.iter().filter(|it| !it.partial).collect();
        (curve.len() >= FEWEST_INTERVALS && run.is_usable()).then_some(())?;
        let mean = |part: &[&Interval]| part.iter().map(|it| it.tps).sum::<f64>() / part.len() as f64;
        let (count, tenth) = (curve.len(), (curve.len() / 10).max(1));
        let (first_tps, last_tps) = (mean(&curve[..tenth]), mean(&curve[count - tenth..]));
        // One fast interval at the start, or a dip at a checkpoint, is no decay.
        let quarters: Vec<f64> = (0..4).map(|at| mean(&curve[at * count / 4..(at + 1) * count / 4])).collect();
        let keeps_falling =
            quarters[3] < 0.9 * quarters[1] || quarters[3] < SLOWED * quarters[0] && count >= 4 * FEWEST_INTERVALS;
        (last_tps < SLOWED * first_tps && quarters[3] < SLOWED * quarters[0].max(first_tps) && keeps_falling)
            .then_some(())?;
        let points: Vec<(f64, f64)> = curve
            .iter()
            .filter(|it| it.tps > 0.0)
            .map(|it| (it.t_s, (first_tps / it.tps) * (first_tps / it.tps)))
            .collect();
        Some(Self { first_tps, last_tps, is_of_horizon: explained(&points) >= CLOSE_FIT })
    }
}

/// The square of the correlation.
fn explained(points: &[(f64, f64)]) -> f64 {
    let mean = |of: fn(&(f64, f64)) -> f64| points.iter().map(of).sum::<f64>() / points.len() as f64;
    let (x, y) = (mean(|it| it.0), mean(|it| it.1));
    let sum = |of: fn(f64, f64) -> f64| points.iter().map(|it| of(it.0 - x, it.1 - y)).sum::<f64>();
    sum(|dx, dy| dx * dy) * sum(|dx, dy| dx * dy) / (sum(|dx, _| dx * dx) * sum(|_, dy| dy * dy))
}

impl Case<'_> {
    pub(super) fn judge_runs(&mut self) {
        for (number, run) in (1..).zip(&self.reading.runs) {
            let Some(Decay { first_tps, last_tps, is_of_horizon }) = Decay::of(run) else { continue };
            let over_s = run.intervals.last().map(|last| last.t_s);
            let cause = match is_of_horizon {
                true => "It falls as 1/√t, which is typical when something holds back the xmin horizon",
                false => {
                    "It does not fall as 1/√t, as it would if one snapshot held back the xmin horizon, so the cause is \
                     unknown"
                }
            };
            let (first, last, span) =
                (show_whole(first_tps), show_whole(last_tps), show_duration(over_s.unwrap_or_default()));
            let mean = show_whole(run.tps.unwrap_or_default());
            let text = format!(
                "pgbench run {number} falls from {first} to {last} TPS in {span}. {cause}. Its mean, {mean} TPS, is \
                 not the server's capacity."
            );
            let finding = Finding::problem(Kind::ThroughputDecay, &format!("pgbench run {number}"), text)
                .figure("first_tps", Some(first_tps))
                .figure("last_tps", Some(last_tps))
                .figure("over_s", over_s)
                .shown_by(&run.evidence)
                .confirm(&format!("{SAME_SERVER}, during the run"), queries::HOLDERS);
            self.findings.push(if is_of_horizon {
                finding.outlook("Throughput keeps falling for as long as the xmin horizon is held back.")
            } else {
                finding
            });
        }
    }
}
