//! Finds the constants that fit best, and moves no more of them than the data asks for.

use pghorizon_evidence::fit::least_squares;
use pghorizon_sim::{Constant, Machine};

use crate::case::{Case, TOLERANCE};

/// A constant is determined if data that is off by the tolerance moves it by less than this, as a logarithm.
pub const MAX_SPREAD: f64 = 0.5;
/// The constants that set the pace of clients and of apply. Apply that keeps up has no slope to follow, so these are
/// first tried at a range of sizes.
const PACES: [&str; 2] = ["statement_us", "apply_row_us"];
const FACTORS: [f64; 8] = [0.5, 2.0, 0.25, 4.0, 0.125, 8.0, 16.0, 32.0];

/// The best machine, and the spread of each constant that has any effect.
pub fn fit(cases: &[Case], start: &Machine) -> Option<(Machine, Vec<(&'static str, f64)>)> {
    let rough = rough(cases, start);
    let base = residuals(cases, &rough);
    let has_effect = |constant: &&Constant| {
        let moved = residuals(cases, &scaled(&rough, constant, 1.5));
        constant.name != "cores" && moved.iter().zip(&base).map(|(a, b)| (a - b).abs()).sum::<f64>() > 0.1
    };
    let tested: Vec<&Constant> = Machine::CONSTANTS.iter().filter(has_effect).collect();
    let (mut best, spreads) = refine(cases, start, &rough, &tested)?;
    let least = cost(cases, &best);
    // Data that is noisier than the tolerance determines less.
    let noise = (least / base.len() as f64).sqrt().max(1.0);
    let spreads: Vec<_> =
        tested.iter().zip(spreads).map(|(constant, spread)| (constant.name, spread * noise)).collect();
    // A loose constant goes back to its start if the others can make up for it. The paces are tried last.
    let mut free = tested;
    for (name, _) in spreads.iter().rev().filter(|(_, spread)| *spread >= MAX_SPREAD) {
        let others: Vec<&Constant> = free.iter().copied().filter(|constant| constant.name != *name).collect();
        let (pinned, _) = refine(cases, start, &best, &others)?;
        if cost(cases, &pinned) <= 1.2 * least + 0.001 {
            (best, free) = (pinned, others);
        }
    }
    for constant in free {
        let value = (constant.get)(&best);
        (constant.set)(&mut best, format!("{value:.3e}").parse().unwrap_or(value));
    }
    Some((best, spreads))
}

fn rough(cases: &[Case], start: &Machine) -> Machine {
    let mut best = start.clone();
    for constant in Machine::CONSTANTS.iter().filter(|constant| PACES.contains(&constant.name)) {
        // A change must earn its place, or noise would move a constant that the data leaves free.
        let mut least = 0.8 * cost(cases, &best) - 1.0;
        for machine in FACTORS.map(|factor| scaled(&best, constant, factor)) {
            let cost = cost(cases, &machine);
            if cost < least {
                (least, best) = (cost, machine);
            }
        }
    }
    best
}

/// Moves the `free` constants from their values in `from`. The others are those of `start`.
fn refine(cases: &[Case], start: &Machine, from: &Machine, free: &[&Constant]) -> Option<(Machine, Vec<f64>)> {
    if free.is_empty() {
        return Some((start.clone(), Vec::new()));
    }
    let with = |values: &[f64]| {
        let mut machine = start.clone();
        free.iter().zip(values).for_each(|(constant, &value)| (constant.set)(&mut machine, value));
        machine
    };
    let values: Vec<f64> = free.iter().map(|constant| (constant.get)(from)).collect();
    let fitted = least_squares(&values, |values| residuals(cases, &with(values)))?;
    Some((with(&fitted.values), fitted.spreads))
}

fn residuals(cases: &[Case], machine: &Machine) -> Vec<f64> {
    cases.iter().flat_map(|case| case.errors(machine)).map(|error| error / TOLERANCE).collect()
}

fn cost(cases: &[Case], machine: &Machine) -> f64 {
    residuals(cases, machine).iter().map(|residual| residual * residual).sum()
}

fn scaled(machine: &Machine, constant: &Constant, factor: f64) -> Machine {
    let mut scaled = machine.clone();
    (constant.set)(&mut scaled, (constant.get)(machine) * factor);
    scaled
}
