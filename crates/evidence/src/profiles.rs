//! Fits the machine profiles to the `fit` cases, as `data/fitting.toml` lays down.

use std::collections::BTreeMap;

use pghorizon_analysis::ensemble::PHASES_S;
use pghorizon_scenario::units::significant;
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
    /// Whether each prediction is the mean over the phases of retention's rounds.
    #[serde(default)]
    over_phases: bool,
    /// What moving a value by a factor of e from its start costs, in tolerances.
    #[serde(default)]
    pull: f64,
    /// Paths of the first study's scenario that are fitted too, with their starting values.
    #[serde(default)]
    unknowns: BTreeMap<String, f64>,
    /// The first is the machine that the studies ran on, and the others borrow its values.
    profiles: Vec<String>,
}

/// What fitting yields.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    pub profiles: BTreeMap<String, Machine>,
    /// By study, then by path.
    pub unknowns: BTreeMap<String, BTreeMap<String, f64>>,
}

impl Fit {
    /// No figure of a `check` or `context` case is read.
    pub fn new(studies: &[Study]) -> Self {
        let recipe: Recipe = read(include_str!("../data/fitting.toml"));
        let mut start = Machine::default();
        for (name, &value) in &recipe.start {
            (constant(name).set)(&mut start, value);
        }
        let profiles = recipe.cores.into_iter().map(|(name, cores)| (name, Machine { cores, ..start.clone() }));
        let mut fit = Self { profiles: profiles.collect(), unknowns: BTreeMap::new() };
        for stage in &recipe.stage {
            fit.run(stage, &start, studies);
        }
        fit
    }

    /// The text of `data/unknowns.toml`.
    pub fn unknowns_toml(&self) -> String {
        let mut text = "# What the studies leave unsaid, as `cargo xtask fit` finds it.\n".to_owned();
        for (study, values) in &self.unknowns {
            text += &format!("[{study}]\n");
            text.extend(values.iter().map(|(path, value)| format!("{path:?} = {value:?}\n")));
        }
        text
    }

    fn run(&mut self, stage: &Stage, start: &Machine, studies: &[Study]) {
        let mut studies: Vec<Study> =
            studies.iter().filter(|study| stage.studies.iter().any(|name| name == study.name)).cloned().collect();
        let constants: Vec<&Constant> = stage.constants.iter().map(|name| constant(name)).collect();
        let assign = |machine: &mut Machine, values: &[f64]| {
            constants.iter().zip(values).for_each(|(constant, &value)| (constant.set)(machine, value));
        };
        let unknowns = |values: &[f64]| -> BTreeMap<String, f64> {
            stage.unknowns.keys().cloned().zip(values[constants.len()..].iter().copied()).collect()
        };

        let mut machine = self.profiles[&stage.profiles[0]].clone();
        let known = constants.iter().map(|constant| (constant.get)(start));
        let first_guess: Vec<f64> = known.chain(stage.unknowns.values().copied()).collect();
        let phases_s = if stage.over_phases { &PHASES_S[..] } else { &PHASES_S[..1] };
        let mut trials = Vec::new();
        let fitted = least_squares(&first_guess, |values| {
            assign(&mut machine, values);
            if trials.is_empty() || studies[0].unknowns != unknowns(values) {
                studies[0].unknowns = unknowns(values);
                let presets = studies.iter().flat_map(Study::presets).filter(|preset| preset.case.role == Role::Fit);
                trials = presets.map(Trial::new).collect();
            }
            let judged = trials.iter().map(|trial| (trial.judge(Some(&machine), phases_s), trial.duration_s()));
            let errors = judged.flat_map(|(outcomes, end_s)| outcomes.into_iter().map(move |it| residual(&it, end_s)));
            let moves = values.iter().zip(&first_guess).map(|(value, guess)| stage.pull * libm::log(value / guess));
            errors.chain(moves).collect()
        });

        let values = fitted.expect("the residuals are finite").values;
        let values: Vec<f64> = values.into_iter().map(|value| significant(value, 3)).collect();
        for (_, machine) in self.profiles.iter_mut().filter(|(name, _)| stage.profiles.contains(name)) {
            assign(machine, &values);
        }
        if !stage.unknowns.is_empty() {
            self.unknowns.insert(studies[0].name.to_owned(), unknowns(&values));
        }
    }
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
        // Or a run that failed would fit a figure of 0 perfectly.
        _ if outcome.failure.is_some() => 1.0 / tolerance,
        _ => predicted / tolerance,
    }
}
