//! Fits the machine profiles to the `fit` cases, as `data/fitting.toml` lays down.

use std::collections::BTreeMap;

use pghorizon_sim::{Constant, Machine};
use serde::Deserialize;

use crate::figure::Bound;
use crate::fit::least_squares;
use crate::judge::Trial;
use crate::study::read;
use crate::{Outcome, Role, Study, Value};

/// The tolerance of a point whose bound is not a relative error.
const LOOSE: f64 = 0.3;

#[derive(Deserialize)]
struct Recipe {
    start: BTreeMap<String, f64>,
    cores: BTreeMap<String, f64>,
    stage: Vec<Stage>,
}

#[derive(Deserialize)]
struct Stage {
    studies: Vec<String>,
    constants: Vec<String>,
    /// The first is the machine that the studies ran on, and the others borrow its values.
    profiles: Vec<String>,
}

/// Each profile by name. No figure of a `check` or `context` case is read.
pub fn fit_profiles(studies: &[Study]) -> BTreeMap<String, Machine> {
    let recipe: Recipe = read(include_str!("../data/fitting.toml"));
    let mut start = Machine::default();
    for (name, &value) in &recipe.start {
        (constant(name).set)(&mut start, value);
    }
    let mut profiles: BTreeMap<String, Machine> =
        recipe.cores.into_iter().map(|(name, cores)| (name, Machine { cores, ..start.clone() })).collect();

    for stage in &recipe.stage {
        let presets = studies.iter().filter(|study| stage.studies.iter().any(|name| name == study.name));
        let trials: Vec<Trial> =
            presets.flat_map(Study::presets).filter(|it| it.case.role == Role::Fit).map(Trial::new).collect();
        let constants: Vec<&Constant> = stage.constants.iter().map(|name| constant(name)).collect();
        let assign = |machine: &mut Machine, values: &[f64]| {
            constants.iter().zip(values).for_each(|(constant, &value)| (constant.set)(machine, value));
        };

        let mut machine = profiles[&stage.profiles[0]].clone();
        let first_guess: Vec<f64> = constants.iter().map(|constant| (constant.get)(&start)).collect();
        let fitted = least_squares(&first_guess, |values| {
            assign(&mut machine, values);
            let judged = trials.iter().map(|trial| (trial.judge(Some(&machine)), trial.duration_s()));
            judged.flat_map(|(outcomes, end_s)| outcomes.into_iter().map(move |it| residual(&it, end_s))).collect()
        });
        let values: Vec<f64> =
            fitted.map_or(first_guess, |fitted| fitted.values).into_iter().map(three_digits).collect();
        for (_, machine) in profiles.iter_mut().filter(|(name, _)| stage.profiles.contains(name)) {
            assign(machine, &values);
        }
    }
    profiles
}

fn constant(name: &str) -> &'static Constant {
    Machine::CONSTANTS.iter().find(|constant| constant.name == name).expect("a test fits the profiles")
}

/// A point's error over its tolerance. What never happened is taken to happen at `end_s`.
fn residual(outcome: &Outcome, end_s: f64) -> f64 {
    let number = |value: Value| match value {
        Value::Number(number) => number,
        // A measured stop is one draw from the range, so its middle is the best guess.
        Value::Range([low, high]) => (low * high).sqrt(),
        Value::Never => end_s,
    };
    let predicted = outcome.predicted.map_or(0.0, number);
    let tolerance = match outcome.bound {
        Some(Bound::Within(fraction) | Bound::AtMost(fraction)) => fraction,
        _ => LOOSE,
    };
    match outcome.measured.map(number) {
        Some(measured) if measured > 0.0 => libm::log(predicted.max(1e-3 * measured) / measured) / tolerance,
        _ => predicted / tolerance,
    }
}

fn three_digits(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}
