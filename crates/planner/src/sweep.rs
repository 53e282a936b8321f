//! A scenario run at every value of one or two paths.

use pghorizon_analysis::ensemble::Outlook;
use pghorizon_analysis::{Figure, Measure, Output, Progress, Trial};
use pghorizon_scenario::{Scenario, limits, path};
use pghorizon_sim::model::{Server, Workload};
use serde::Serialize;

use crate::Axis;

/// Cells are numbered along `x`, a row for each value of `y`.
#[derive(Clone, Debug, PartialEq)]
pub struct Sweep {
    pub scenario: Scenario,
    pub x: Axis,
    pub y: Option<Axis>,
    /// At least one.
    pub outputs: Vec<Output>,
}

/// How a run ends, by its worst subscription. The cliff is where `FallsBehind` begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    KeepsUp,
    /// It has a backlog that will drain.
    CatchesUp,
    /// It stays behind, or falls behind after the run, as far ahead as a verdict looks.
    FallsBehind,
}

impl Outcome {
    pub fn label(self) -> &'static str {
        match self {
            Self::KeepsUp => "keeps up",
            Self::CatchesUp => "catches up",
            Self::FallsBehind => "never catches up",
        }
    }

    fn of(outlook: Outlook) -> Self {
        match outlook.catches_up_in_s {
            _ if !outlook.holds() => Self::FallsBehind,
            Some(0.0) => Self::KeepsUp,
            _ => Self::CatchesUp,
        }
    }
}

/// One run of a sweep.
#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    pub outcome: Outcome,
    /// As the sweep's outputs.
    pub figures: Vec<Figure>,
}

impl Sweep {
    /// The error is a message for the user.
    pub fn new(scenario: Scenario, x: Axis, y: Option<Axis>, outputs: Vec<Output>) -> Result<Self, String> {
        if y.as_ref().is_some_and(|y| y.path == x.path) {
            return Err(format!("both axes are {}; choose two different paths", x.path));
        }
        if outputs.is_empty() {
            return Err("a sweep needs an output, and this scenario has none; add a workload".into());
        }
        let sweep = Self { scenario, x, y, outputs };
        limits::SWEEP_CELLS.check(sweep.cell_count()).map_err(|refusal| refusal.to_string())?;
        limits::SWEEP_VALUES.check(sweep.cell_count() * sweep.outputs.len()).map_err(|refusal| refusal.to_string())?;
        Ok(sweep)
    }

    /// The throughput that retention puts at stake: that of a workload on a subscriber, or else the first lag or
    /// throughput that there is.
    pub fn default_output(scenario: &Scenario) -> Option<Output> {
        let model = scenario.model();
        let is_on_subscriber =
            |it: &Workload| model.subscriptions.iter().any(|feed| it.server == Server::Node(feed.to));
        let local = model.workloads.iter().position(is_on_subscriber).map(|it| Output::of(model, Measure::MeanTps, it));
        let lag = model.subscriptions.first().map(|_| Output::of(model, Measure::FinalLag, 0));
        local.or(lag).or_else(|| Output::all(model).into_iter().next())
    }

    /// What that subscription's falling behind would change: the throughput of its subscriber's clients where no rate
    /// holds them steady, and otherwise its lag.
    pub fn telling_output(scenario: &Scenario, subscription: usize) -> Option<Output> {
        let model = scenario.model();
        let Some(feed) = model.subscriptions.get(subscription) else { return Self::default_output(scenario) };
        let is_at_stake = |it: &Workload| it.server == Server::Node(feed.to) && it.settings.rate_tps.is_none();
        Some(match model.workloads.iter().position(is_at_stake) {
            Some(workload) => Output::of(model, Measure::MeanTps, workload),
            None => Output::of(model, Measure::FinalLag, subscription),
        })
    }

    /// The paths that most often decide whether a subscription keeps up: its load, and then its split.
    pub fn default_paths(scenario: &Scenario, subscription: usize) -> (String, Option<String>) {
        let model = scenario.model();
        let feed = model.subscriptions.get(subscription);
        let is_published = |workload: &&Workload| feed.is_none_or(|feed| workload.server == Server::Node(feed.from));
        let load = model.workloads.iter().find(is_published).map(|workload| {
            let of = |key| path::join(&["workload", &workload.name, key]);
            ["rate", "wal_per_hour"].map(of).into_iter().find(|path| scenario.is_set(path)).unwrap_or(of("clients"))
        });
        (load.unwrap_or("duration".into()), feed.map(|feed| path::join(&["subscription", &feed.name, "split"])))
    }

    pub fn columns(&self) -> usize {
        self.x.values.len()
    }

    pub fn rows(&self) -> usize {
        self.y.as_ref().map_or(1, |y| y.values.len())
    }

    pub fn cell_count(&self) -> usize {
        self.columns() * self.rows()
    }

    /// The path and value that each axis gives a cell.
    pub fn settings(&self, cell: usize) -> Vec<(&str, &str)> {
        let places = [(Some(&self.x), cell % self.columns()), (self.y.as_ref(), cell / self.columns())];
        let places = places.into_iter().filter_map(|(axis, place)| Some((axis?, place)));
        places.map(|(axis, place)| (axis.path.as_str(), axis.values[place].as_str())).collect()
    }

    /// A sentence that says so, if an axis `node.NAME.workers` turns on the unreleased patch.
    pub fn patch_note(&self) -> Option<String> {
        let mut axes = std::iter::once(&self.x).chain(&self.y);
        let axis = axes.find(|axis| self.scenario.workers_node(&axis.path).is_some())?;
        Some(format!("Above 0, {} runs the unreleased parallel-apply patch.", axis.path))
    }

    /// What a cell runs. The error is why the scenario refuses its values.
    pub fn scenario_at(&self, cell: usize) -> Result<Scenario, String> {
        self.scenario.with_controls(&self.settings(cell)).map_err(|problems| problems.to_string())
    }

    /// Runs one cell, inside a [`pghorizon_analysis::Job`].
    pub async fn run_cell(&self, cell: usize, progress: Progress) -> Result<Cell, String> {
        let trial = Trial { baseline: self.outputs.iter().any(Output::needs_baseline), ..Trial::default() };
        let report = trial.run(self.scenario_at(cell)?, progress).await.map_err(|error| error.to_string())?;
        let outcome = report.outlooks().await.into_iter().map(Outcome::of).max().unwrap_or(Outcome::KeepsUp);
        let mut figures = Vec::with_capacity(self.outputs.len());
        for output in &self.outputs {
            figures.push(output.read_in_slices(&report).await);
        }
        Ok(Cell { outcome, figures })
    }

    /// Runs one cell at once.
    pub fn cell(&self, cell: usize) -> Result<Cell, String> {
        pghorizon_analysis::finish(self.run_cell(cell, Progress::default()))
    }

    /// Every cell once, in ever finer lattices, so that the picture is whole from the start and then sharpens.
    pub fn coarse_to_fine(&self) -> Vec<usize> {
        let mut cells: Vec<usize> = (0..self.cell_count()).collect();
        cells.sort_by_key(|cell| {
            std::cmp::Reverse(((cell % self.columns()) | (cell / self.columns())).trailing_zeros())
        });
        cells
    }
}
