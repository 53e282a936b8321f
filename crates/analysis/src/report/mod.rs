//! A scenario with its run.

mod findings;

use std::sync::Arc;

use pghorizon_scenario::Scenario;
use pghorizon_sim::{Model, Options, Run, Sequel, Simulation, TooLarge};

use self::findings::Cache;
pub(crate) use self::findings::{Findings, Unheld};
use crate::ensemble::variant::{self, Without};
use crate::ensemble::{Ensemble, Outlook};
use crate::job::{Job, Progress, finish};
use crate::moment::Moment;

/// Enough readings to see a run's shape, and few enough to cost nothing.
const TRIAL_READINGS: f64 = 40.0;
/// A run with more history than this is made again for a forecast, so that the report stays small.
const LARGEST_KEPT_SEQUEL_BYTES: usize = 8 << 20;
/// A time this little past a reading is that reading's own, however it was added up.
const SAME_TIME_S: f64 = 1e-9;
/// The most readings that the default interval gives a run of over an hour.
const DEFAULT_READINGS: f64 = 1_500.0;

/// A scenario, its run, and all that is read from them.
#[derive(Clone, Debug)]
pub struct Report {
    pub scenario: Scenario,
    pub run: Run,
    /// The same scenario with `retain_dead_tuples` off, if it is ever on.
    pub baseline: Option<Run>,
    pub interval_s: f64,
    model: Model,
    /// The run as it would go on.
    pub(crate) sequel: Option<Arc<Sequel>>,
    /// Further runs, which wait until they are asked for.
    cache: Cache,
}

/// A cheap run for searches and sweeps. Its summary is that of the full report, but it keeps few readings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trial {
    /// Whether to run the baseline too, for the outputs that need it.
    pub baseline: bool,
    /// 1.2 makes apply 20% faster than the scenario says.
    pub apply_speed: f64,
}

/// What a report keeps of the run without retention.
#[derive(Clone, Copy, PartialEq)]
enum Baseline {
    NotRun,
    WorkloadsOnly,
    Whole,
}

impl Default for Trial {
    fn default() -> Self {
        Self { baseline: false, apply_speed: 1.0 }
    }
}

impl Trial {
    /// Runs it, inside a [`Job`].
    pub async fn run(self, scenario: Scenario, progress: Progress) -> Result<Report, TooLarge> {
        let model = variant::with_apply_speed(scenario.model(), self.apply_speed);
        let interval_s = model.duration_s / TRIAL_READINGS;
        let baseline = if self.baseline { Baseline::Whole } else { Baseline::NotRun };
        Report::build(scenario, model, interval_s, baseline, progress).await
    }

    /// Runs it at once.
    pub fn finish(self, scenario: &Scenario) -> Result<Report, TooLarge> {
        finish(self.run(scenario.clone(), Progress::default()))
    }
}

impl Report {
    /// Runs a scenario, with a reading every `interval_s` or at [`default_interval_s`].
    pub fn new(scenario: &Scenario, interval_s: Option<f64>) -> Result<Self, TooLarge> {
        Self::job(scenario, interval_s).finish()
    }

    /// The same for writing out. Of the baseline's readings it keeps only the workloads', which halves the memory.
    #[doc(hidden)]
    pub fn lean(scenario: &Scenario, interval_s: Option<f64>) -> Result<Self, TooLarge> {
        let model = scenario.model();
        let interval_s = interval_s.unwrap_or_else(|| default_interval_s(model.duration_s));
        finish(Self::build(scenario.clone(), model.clone(), interval_s, Baseline::WorkloadsOnly, Progress::default()))
    }

    /// [`Self::new`] in slices.
    pub fn job(scenario: &Scenario, interval_s: Option<f64>) -> Job<Result<Self, TooLarge>> {
        let model = scenario.model().clone();
        let interval_s = interval_s.unwrap_or_else(|| default_interval_s(model.duration_s));
        Job::start(|progress| Self::build(scenario.clone(), model, interval_s, Baseline::Whole, progress))
    }

    /// [`Self::new`] at the default interval, inside a [`Job`].
    #[doc(hidden)]
    pub async fn in_slices(scenario: Scenario, progress: Progress) -> Result<Self, TooLarge> {
        let model = scenario.model().clone();
        let interval_s = default_interval_s(model.duration_s);
        Self::build(scenario, model, interval_s, Baseline::Whole, progress).await
    }

    async fn build(
        scenario: Scenario,
        model: Model,
        interval_s: f64,
        baseline: Baseline,
        progress: Progress,
    ) -> Result<Self, TooLarge> {
        let (ensemble, options) = (Ensemble::unlimited(), Options::new(interval_s));
        let unretained =
            (baseline != Baseline::NotRun && variant::retains(&model)).then(|| Without::RETENTION.apply(&model));
        let runs = 1 + usize::from(unretained.is_some());
        // Before the baseline, which has less backlog, so that a run that is too large is refused sooner.
        let (run, sequel) =
            ensemble.run(Simulation::new(&model, options)?.with_sequel(), &progress.piece(0, runs)).await?;
        let sequel = sequel.filter(|sequel| sequel.bytes() <= LARGEST_KEPT_SEQUEL_BYTES).map(Arc::new);
        let options = Options { reads_workloads_only: baseline == Baseline::WorkloadsOnly, ..options };
        let baseline = match unretained {
            Some(model) => Some(ensemble.run(Simulation::new(&model, options)?, &progress.piece(1, runs)).await?.0),
            None => None,
        };
        Ok(Self { scenario, run, baseline, interval_s, cache: Cache::new(&model), model, sequel })
    }

    /// For reading the summary of a run that has been made already.
    pub(crate) fn of_run(scenario: Scenario, run: Run) -> Self {
        let model = scenario.model().clone();
        let (interval_s, cache) = (model.duration_s, Cache::new(&model));
        Self { scenario, run, baseline: None, interval_s, model, sequel: None, cache }
    }

    /// What was run.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The index of the reading whose interval holds `t_s`.
    pub fn index_at(&self, t_s: f64) -> usize {
        index_at(&self.run.t_s, t_s)
    }

    /// The earliest and latest first stop of retention, over the phase of its rounds. The first call takes several
    /// runs.
    pub fn stop_range_s(&self, subscription: usize) -> Option<[f64; 2]> {
        finish(self.find_stop_range_s(subscription))
    }

    /// Where each subscription that still exists is heading at the end of the run.
    #[doc(hidden)]
    pub async fn outlooks(&self) -> Vec<Outlook> {
        let (now, subscriptions) = (Moment::last(self), 0..self.model.subscriptions.len());
        let forecast = self.forecast(now).await;
        subscriptions.filter(|&index| !now.is_dropped(index)).map(|index| now.outlook(forecast, index)).collect()
    }
}

impl<'a> Moment<'a> {
    pub fn at(report: &'a Report, t_s: f64) -> Self {
        let index = report.index_at(t_s);
        Self { model: report.model(), run: &report.run, index, t_s: report.run.t_s[index] }
    }

    pub fn last(report: &'a Report) -> Self {
        Self::at(report, f64::INFINITY)
    }
}

fn index_at(times_s: &[f64], t_s: f64) -> usize {
    times_s.partition_point(|&end_s| end_s < t_s - SAME_TIME_S).min(times_s.len().saturating_sub(1))
}

/// One second for runs of ten seconds to an hour; beyond that, a round interval that gives at most 1,500 readings.
pub fn default_interval_s(duration_s: f64) -> f64 {
    const ROUND_S: [f64; 12] = [5.0, 10.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0, 3600.0, 7200.0, 21600.0, 86400.0];
    if duration_s < 10.0 {
        return duration_s.min(0.1);
    }
    if duration_s <= 3_600.0 {
        return 1.0;
    }
    let least_s = duration_s / DEFAULT_READINGS;
    ROUND_S.into_iter().find(|&round_s| round_s >= least_s).unwrap_or(least_s)
}
