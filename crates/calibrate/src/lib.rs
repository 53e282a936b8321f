//! Fits a machine profile to pgbench output and recordings, and says which constants they did not determine.

#![warn(unreachable_pub)]

mod case;
mod fit;
mod inputs;

use pghorizon_paste::Source;
use pghorizon_scenario::limits::{CALIBRATION_RUNS, CALIBRATION_STEPS};
use pghorizon_scenario::path::Path;
use pghorizon_scenario::{FORMAT, Problem, Scenario, Section};
use pghorizon_sim::model::Workload;
use pghorizon_sim::{Constant, Machine};
use serde::Serialize;

use self::case::Case;
use self::fit::{MAX_SPREAD, fit};

/// A fit that is further off than this is not to be trusted.
const POOR_FIT: f64 = 0.25;

/// What is known besides the measurements.
#[derive(Clone, Copy, Debug)]
pub struct Setup<'a> {
    /// The profile to start from, whose constants stand where the data says nothing.
    pub start: &'a Machine,
    /// Never fitted. The default is the core count of the first recording, or else of `start`.
    pub cores: Option<u32>,
    /// What was running, for pgbench output and for series that do not hold their scenario.
    pub scenario: Option<&'a Scenario>,
    /// Which of its workloads pgbench was.
    pub workload: Option<&'a str>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Calibration {
    format: u32,
    #[serde(skip)]
    pub machine: Machine,
    pub constants: Vec<Estimate>,
    pub fits: Vec<Fit>,
    pub warnings: Vec<String>,
    pub assumed: Vec<String>,
    pub left_out: Vec<String>,
    #[serde(skip)]
    pub benchmarks: Vec<Benchmark>,
}

impl Calibration {
    /// Why the profile should not be relied on, if there is a reason.
    pub fn objection(&self) -> Option<&'static str> {
        let worst = |error: fn(&Fit) -> f64| self.fits.iter().map(error).fold(0.0, f64::max);
        let is_worse = |fit: &Fit| fit.error_after > fit.error_before + case::TOLERANCE;
        if worst(|fit| fit.error_after) > POOR_FIT {
            Some("The fitted profile is still far from this data. Check that all the runs come from one machine.")
        } else {
            self.fits
                .iter()
                .any(is_worse)
                .then_some("The fitted profile is further from some of this data than the starting profile is.")
        }
    }
}

/// A pgbench run that had its server to itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Benchmark {
    pub label: String,
    pub script: &'static str,
    pub scale: u64,
    pub clients: u64,
    pub tps: f64,
}

impl Benchmark {
    /// The first workload that is this very run: its script, scale and clients, with no limit on its rate.
    pub fn workload_in<'a>(&self, scenario: &'a Scenario) -> Option<&'a str> {
        let is_it = |workload: &&Workload| {
            let get = |key| scenario.get(&Path::of(Section::Workload, &workload.name).field(key));
            get("script").is_some_and(|script| script.text() == self.script)
                && get("scale").and_then(|scale| scale.number()) == Some(self.scale as f64)
                && (u64::from(workload.settings.clients), workload.settings.rate_tps) == (self.clients, None)
        };
        scenario.model().workloads.iter().find(is_it).map(|workload| workload.name.as_str())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub name: &'static str,
    #[serde(skip)]
    pub meaning: &'static str,
    pub start: f64,
    pub value: f64,
    pub standing: Standing,
    /// How far a determined constant could be off, as a fraction.
    pub uncertainty: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Given,
    Determined,
    /// It moves the fit, but other values of it would do as well.
    Loose,
    /// Nothing that was measured depends on it.
    Untested,
}

/// How far the model is from one run or recording at its worst point, as a fraction.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fit {
    pub label: String,
    pub error_before: f64,
    pub error_after: f64,
}

impl Estimate {
    pub fn verdict(&self) -> String {
        match (self.standing, self.uncertainty) {
            _ if self.name == "cores" && self.standing != Standing::Given => "not given, and never fitted".to_owned(),
            (Standing::Given, _) => "given".to_owned(),
            (_, Some(uncertainty)) => format!("determined, to about {}%", (uncertainty * 100.0).ceil()),
            (Standing::Loose, _) if self.value != self.start => {
                "not determined, but changed to improve the fit".to_owned()
            }
            (Standing::Loose, _) => "not determined".to_owned(),
            _ => "not determined: no effect on this data".to_owned(),
        }
    }
}

pub fn calibrate(sources: &[Source], setup: &Setup) -> Result<Calibration, Problem> {
    let inputs::Inputs { cases, cores, left_out, mut assumed, benchmarks } = inputs::gather(sources, setup)?;
    let mut start = setup.start.clone();
    match setup.cores.or(cores.first().copied()) {
        Some(cores) => start.cores = cores.into(),
        None => assumed.push(format!(
            "The machine is assumed to have {} cores, like the starting profile. If it does not, give its core count.",
            start.cores
        )),
    }
    check_size(&cases, &start, &left_out)?;
    let (machine, spreads) = fit(&cases, &start).ok_or_else(|| Problem::new("the fit does not converge"))?;
    let worst = |case: &Case, machine| case.errors(machine).into_iter().map(f64::abs).fold(0.0, f64::max);
    let fit_of = |case: &Case| Fit {
        label: case.label.clone(),
        error_before: worst(case, &start),
        error_after: worst(case, &machine),
    };
    let fits: Vec<Fit> = cases.iter().map(fit_of).collect();
    let poor = fits.iter().filter(|fit| fit.error_after > POOR_FIT);
    let mut warnings: Vec<String> = poor
        .map(|fit| {
            format!(
                "The model still differs from {} by up to {:.0}%. The data is noisy, or shows an effect that is not \
                 modelled.",
                fit.label,
                fit.error_after * 100.0
            )
        })
        .collect();
    let is_trusted = warnings.is_empty();
    warnings.extend((!is_trusted).then(|| "With so poor a fit, no constant counts as determined.".to_owned()));
    if cores.iter().any(|&other| other != cores[0]) {
        warnings.push("The recordings come from machines with different numbers of cores.".to_owned());
    }
    let estimate = |constant: &Constant| {
        let spread = spreads.iter().find(|(name, _)| *name == constant.name).map(|&(_, spread)| spread);
        let uncertainty = spread.filter(|&spread| is_trusted && spread < MAX_SPREAD).map(libm::expm1);
        let standing = match (spread, uncertainty) {
            _ if constant.name == "cores" && (setup.cores.is_some() || !cores.is_empty()) => Standing::Given,
            _ if constant.name == "cores" => Standing::Loose,
            (_, Some(_)) => Standing::Determined,
            (Some(_), None) => Standing::Loose,
            (None, None) => Standing::Untested,
        };
        let Constant { name, meaning, get, .. } = *constant;
        Estimate { name, meaning, start: get(setup.start), value: get(&machine), standing, uncertainty }
    };
    let constants = Machine::CONSTANTS.iter().map(estimate).collect();
    Ok(Calibration { format: FORMAT, machine, constants, fits, warnings, assumed, left_out, benchmarks })
}

fn check_size(cases: &[Case], machine: &Machine, left_out: &[String]) -> Result<(), Problem> {
    if cases.is_empty() {
        let reasons: String = left_out.iter().take(10).map(|reason| format!("\n  {reason}")).collect();
        return Err(Problem::new(format!("there is no unthrottled pgbench run or recording to fit to{reasons}")));
    }
    CALIBRATION_RUNS.check(cases.len())?;
    // A fit simulates each case some thousands of times.
    let mut steps = 0;
    for case in cases {
        steps += case.run(machine).map_err(|error| Problem::new(error.to_string()).at(None, &case.label))?.totals.steps;
        CALIBRATION_STEPS.check(steps as usize).map_err(|problem| problem.fix("use fewer or shorter recordings"))?;
    }
    Ok(())
}
