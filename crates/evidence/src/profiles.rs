//! Fits the machine profiles to the `fit` cases, as `data/fitting.toml` lays down.

use std::collections::BTreeMap;

use pghorizon_scenario::doubt::Spreads;
use pghorizon_scenario::units::significant;
use pghorizon_sim::{Constant, Machine};
use serde::Deserialize;

use crate::figure::Bound;
use crate::fit::{Fitted, least_squares};
use crate::study::read;
use crate::trial::Trial;
use crate::{Outcome, Role, Study, Value};

/// The tolerance of a point whose bound does not say how far out it may be.
const LOOSE: f64 = 0.3;
/// The spread of a constant that is assumed, and what is added to that of one fitted on another machine.
const ASSUMED_SPREAD: f64 = 0.4;
const BORROWED_SPREAD: f64 = 0.2;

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
    /// The spread that is set from the scatter left among its points: `noise`, `waits` or a constant.
    scatter: Option<String>,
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
    pub spreads: BTreeMap<String, Spreads>,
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
        let mut guessed = Spreads { constants: vec![weights([]); Machine::CONSTANTS.len()], ..Spreads::default() };
        recipe
            .start
            .keys()
            .for_each(|name| guessed.constants[place(name)] = weights([(name.as_str(), ASSUMED_SPREAD)]));
        let spreads = recipe.cores.keys().map(|name| (name.clone(), guessed.clone())).collect();
        let profiles = recipe.cores.into_iter().map(|(name, cores)| (name, Machine { cores, ..start.clone() }));
        let mut fit = Self { profiles: profiles.collect(), spreads, unknowns: BTreeMap::new() };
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

    /// The text of the profiles' `spreads.toml`.
    pub fn spreads_toml(&self) -> String {
        let mut text =
            "# How far each profile may be out, as `cargo xtask fit` finds it: standard deviations of logarithms.\n\
                        # A constant's error is a weighted sum of independent ones, which are named after constants.\n"
                .to_owned();
        for (name, Spreads { constants, noise, waits }) in &self.spreads {
            text += &format!("\n[{name}]\nnoise = {noise:.3}\nwaits = {waits:.3}\n");
            for (constant, weights) in Machine::CONSTANTS.iter().zip(constants) {
                let notable = Machine::CONSTANTS.iter().zip(weights).filter(|(_, weight)| weight.abs() >= 1e-3);
                let shown: Vec<_> = notable.map(|(error, weight)| format!("{} = {weight:.3}", error.name)).collect();
                text.extend((!shown.is_empty()).then(|| format!("{} = {{ {} }}\n", constant.name, shown.join(", "))));
            }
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
        let mut trials = Vec::new();
        let mut judge = |values: &[f64]| -> Vec<(Outcome, f64)> {
            assign(&mut machine, values);
            if trials.is_empty() || studies[0].unknowns != unknowns(values) {
                studies[0].unknowns = unknowns(values);
                let presets = studies.iter().flat_map(Study::presets).filter(|preset| preset.case.role == Role::Fit);
                trials = presets.map(Trial::new).collect();
            }
            trials
                .iter()
                .flat_map(|trial| trial.judge(Some(&machine)).into_iter().map(|it| (it, trial.duration_s())))
                .collect()
        };
        let residuals = |values: &[f64]| {
            let errors = judge(values).into_iter().map(|(outcome, end_s)| residual(&outcome, end_s));
            let moves = values.iter().zip(&first_guess).map(|(value, guess)| stage.pull * libm::log(value / guess));
            errors.chain(moves).collect()
        };
        let fitted = match first_guess.is_empty() {
            true => Fitted::default(),
            false => least_squares(&first_guess, residuals).expect("the residuals are finite"),
        };

        let values: Vec<f64> = fitted.values.iter().map(|&value| significant(value, 3)).collect();
        self.note_spreads(stage, &fitted, &judge(&values));
        for (_, machine) in self.profiles.iter_mut().filter(|(name, _)| stage.profiles.contains(name)) {
            assign(machine, &values);
        }
        if !stage.unknowns.is_empty() {
            self.unknowns.insert(studies[0].name.to_owned(), unknowns(&values));
        }
    }

    /// The fit's own spreads hold if each point were a whole tolerance out. The `judged` points say how far out
    /// they are.
    fn note_spreads(&mut self, stage: &Stage, fitted: &Fitted, judged: &[(Outcome, f64)]) {
        let rms = |values: Vec<f64>| {
            let freedom = values.len().saturating_sub(fitted.values.len()).max(1);
            (values.iter().map(|value| value * value).sum::<f64>() / freedom as f64).sqrt()
        };
        let misfit = rms(judged.iter().map(|(outcome, end_s)| residual(outcome, *end_s)).collect());
        let relative = judged.iter().filter(|(outcome, _)| matches!(outcome.bound, Some(Bound::Within(_))));
        let scatter = rms(relative.filter_map(|(outcome, _)| outcome.error()).map(libm::log1p).collect());
        for (rank, name) in stage.profiles.iter().enumerate() {
            let (spreads, borrowed) =
                (self.spreads.get_mut(name).expect("a test fits the profiles"), f64::from(rank > 0) * BORROWED_SPREAD);
            for ((name, spread), shares) in stage.constants.iter().zip(&fitted.spreads).zip(&fitted.weights) {
                let spread = (spread * misfit).min(ASSUMED_SPREAD);
                let mut own =
                    weights(stage.constants.iter().map(String::as_str).zip(shares.iter().map(|it| it * spread)));
                own[place(name)] = libm::hypot(own[place(name)], borrowed);
                spreads.constants[place(name)] = own;
            }
            match stage.scatter.as_deref() {
                Some("noise") => spreads.noise = scatter,
                Some("waits") => spreads.waits = scatter,
                Some(name) => spreads.constants[place(name)] = weights([(name, scatter)]),
                None => {}
            }
        }
    }
}

fn constant(name: &str) -> &'static Constant {
    &Machine::CONSTANTS[place(name)]
}

fn place(name: &str) -> usize {
    Machine::CONSTANTS.iter().position(|constant| constant.name == name).expect("a test fits the profiles")
}

/// One constant's entry in [`Spreads::constants`], from the weights that are not 0.
fn weights<'a>(named: impl IntoIterator<Item = (&'a str, f64)>) -> Vec<f64> {
    let mut all = vec![0.0; Machine::CONSTANTS.len()];
    named.into_iter().for_each(|(name, weight)| all[place(name)] = weight);
    all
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
    let measured = outcome.measured.map(number);
    let tolerance = match (outcome.bound, measured) {
        (Some(Bound::Within(fraction) | Bound::AtMost(fraction)), _) => fraction,
        (Some(Bound::AtLeast(least)), Some(measured)) if measured > least => libm::log(measured / least),
        _ => LOOSE,
    };
    match measured {
        Some(measured) if measured > 0.0 => libm::log(predicted.max(1e-3 * measured) / measured) / tolerance,
        // Otherwise a run that failed would fit a figure of 0 perfectly.
        _ if outcome.failure.is_some() => 1.0 / tolerance,
        _ => predicted / tolerance,
    }
}
