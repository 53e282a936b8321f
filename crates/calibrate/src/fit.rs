//! Finds the constants that fit best, and moves no more of them than the data asks for.

use pghorizon_evidence::fit::least_squares;
use pghorizon_sim::{Constant, Machine};

use crate::case::{Case, TOLERANCE};

/// A constant is determined if data that is off by the tolerance moves it by less than this, as a logarithm.
pub(crate) const MAX_SPREAD: f64 = 0.5;
/// How far a constant is held from its value, as a logarithm, to see what that costs.
const PROBE: f64 = 0.2;
/// The constants that set the throughput of clients and of apply. While apply keeps up, the cost has no gradient, so
/// these are first tried at a range of sizes.
const THROUGHPUT_CONSTANTS: [&str; 3] = ["statement_us", "dispatch_row_us", "apply_row_us"];
const FACTORS: [f64; 8] = [0.5, 2.0, 0.25, 4.0, 0.125, 8.0, 16.0, 32.0];
/// How often a fit is restarted, from where it stopped or from a better point that probing found.
const ROUNDS: usize = 4;
/// A cost this low counts as an exact fit.
const EXACT: f64 = 1e-5;

/// Under retention the xmin horizon rises in steps, like stairs. This is the cost of missing one: about four
/// tolerances at two points.
const STAIR: f64 = 30.0;

struct Fitter<'a> {
    cases: &'a [Case],
    start: &'a Machine,
    points: f64,
}

#[derive(Clone)]
struct Attempt {
    machine: Machine,
    cost: f64,
}

/// The best machine, and the spread of each constant that has any effect.
pub(crate) fn fit(cases: &[Case], start: &Machine) -> Option<(Machine, Vec<(&'static str, f64)>)> {
    let points = cases.iter().map(|case| case.errors(start).len() as f64).sum();
    let fitter = Fitter { cases, start, points };
    let starts = [fitter.attempt(start.clone()), fitter.rough()];
    let has_effect = |constant: &&Constant| starts.iter().any(|it| fitter.has_effect(constant, &it.machine));
    let mut free: Vec<&Constant> = Machine::CONSTANTS.iter().filter(has_effect).collect();
    let settled = starts.iter().filter_map(|from| fitter.settle(from, &free));
    let mut best = settled.min_by(|a, b| a.cost.total_cmp(&b.cost))?;
    let mut spreads = Vec::new();
    for round in 1..=ROUNDS {
        let (found, better) = fitter.probe(&best, &free)?;
        spreads = found;
        if better.cost + EXACT > 0.8 * best.cost || round == ROUNDS {
            break;
        }
        best = fitter.settle(&better, &free)?;
    }
    // A loose constant goes back to its start if the others can make up for it. The throughputs come last.
    let least = best.cost;
    for (constant, _) in free.clone().into_iter().zip(&spreads).rev().filter(|(_, (_, spread))| *spread >= MAX_SPREAD) {
        let pinned = fitter.pinned(&best, constant, (constant.get)(start), &free)?;
        if pinned.cost <= 1.1 * least + 100.0 * EXACT {
            best = pinned;
            free.retain(|other| other.name != constant.name);
        }
    }
    for constant in free {
        let value = (constant.get)(&best.machine);
        (constant.set)(&mut best.machine, pghorizon_scenario::units::significant(value, 4));
    }
    Some((best.machine, spreads))
}

impl Fitter<'_> {
    fn residuals(&self, machine: &Machine) -> Vec<f64> {
        self.cases.iter().flat_map(|case| case.errors(machine)).map(|error| error / TOLERANCE).collect()
    }

    fn attempt(&self, machine: Machine) -> Attempt {
        Attempt { cost: self.residuals(&machine).iter().map(|residual| residual * residual).sum(), machine }
    }

    /// The typical residual, in tolerances.
    fn noise(&self, attempt: &Attempt) -> f64 {
        (attempt.cost / self.points).sqrt()
    }

    /// The least rise in cost that means anything. Under retention, 1% in a constant can move a stair of the horizon
    /// past a point, so a fit that is not exact may have stopped on the wrong stair.
    fn doubt(&self, best: &Attempt) -> f64 {
        if self.cases.iter().any(Case::retains) { (100.0 * best.cost).min(STAIR) } else { 0.0 }
    }

    fn has_effect(&self, constant: &Constant, machine: &Machine) -> bool {
        let moved = self.residuals(&with(machine, constant, 1.5 * (constant.get)(machine)));
        constant.name != "cores"
            && moved.iter().zip(self.residuals(machine)).map(|(a, b)| (a - b).abs()).sum::<f64>() > 0.1
    }

    fn rough(&self) -> Attempt {
        let mut best = self.attempt(self.start.clone());
        for constant in
            THROUGHPUT_CONSTANTS.iter().filter_map(|name| Machine::CONSTANTS.iter().find(|it| it.name == *name))
        {
            let tried =
                FACTORS.map(|factor| self.attempt(with(&best.machine, constant, factor * (constant.get)(self.start))));
            // A change must lower the cost clearly, or noise would move a constant that the data leaves free.
            let better = tried.into_iter().filter(|it| it.cost < 0.8 * best.cost - 1.0);
            best = better.min_by(|a, b| a.cost.total_cmp(&b.cost)).unwrap_or(best);
        }
        best
    }

    /// Constants are pulled towards the starting profile as hard as the data is noisy. So noise cannot drag one to a
    /// value that no machine has, and exact data is matched exactly.
    fn refine(&self, from: &Machine, free: &[&Constant], noise: f64) -> Option<Attempt> {
        let machine = |values: &[f64]| {
            free.iter().zip(values).fold(from.clone(), |machine, (constant, &value)| with(&machine, constant, value))
        };
        let residuals = |values: &[f64]| {
            let pulls = free
                .iter()
                .zip(values)
                .map(|(constant, value)| noise.min(3.0) * libm::log(value / (constant.get)(self.start)));
            self.residuals(&machine(values)).into_iter().chain(pulls).collect()
        };
        let values: Vec<f64> = free.iter().map(|constant| (constant.get)(from)).collect();
        let fitted = if free.is_empty() { values } else { least_squares(&values, residuals)?.values };
        Some(self.attempt(machine(&fitted)))
    }

    fn settle(&self, from: &Attempt, free: &[&Constant]) -> Option<Attempt> {
        let mut attempt = from.clone();
        for _ in 0..ROUNDS {
            attempt = self.refine(&attempt.machine, free, self.noise(&attempt))?;
        }
        Some(attempt)
    }

    /// The best that the others can do with one constant held at a value.
    fn pinned(&self, best: &Attempt, constant: &Constant, value: f64, free: &[&Constant]) -> Option<Attempt> {
        let others: Vec<&Constant> = free.iter().copied().filter(|other| other.name != constant.name).collect();
        self.refine(&with(&best.machine, constant, value), &others, self.noise(best))
    }

    /// Holds each constant to either side of its value and refits the others. The model has steps and corners, so this
    /// shows a spread that slopes alone would not. It also returns the best attempt that it came upon.
    fn probe(&self, best: &Attempt, free: &[&Constant]) -> Option<(Vec<(&'static str, f64)>, Attempt)> {
        let (mut spreads, mut better) = (Vec::new(), best.clone());
        for constant in free {
            let mut spread: f64 = 0.0;
            for step in [-PROBE, PROBE] {
                let pinned = self.pinned(best, constant, (constant.get)(&best.machine) * libm::exp(step), free)?;
                let rise = (pinned.cost - best.cost).max(EXACT);
                spread = spread.max(if rise > self.doubt(best) {
                    PROBE * self.noise(best).max(1.0) / rise.sqrt()
                } else {
                    MAX_SPREAD
                });
                if pinned.cost < better.cost {
                    better = pinned;
                }
            }
            spreads.push((constant.name, spread));
        }
        Some((spreads, better))
    }
}

fn with(machine: &Machine, constant: &Constant, value: f64) -> Machine {
    let mut changed = machine.clone();
    (constant.set)(&mut changed, value);
    changed
}
