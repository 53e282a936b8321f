//! A scenario with its run.

use std::sync::OnceLock;

use pghorizon_scenario::Scenario;
use pghorizon_sim::{Model, Run, TooLarge};

use crate::job::{Job, Progress, finish, simulate};
use crate::outlook::Forecast;
use crate::variants;

/// Enough readings for a verdict's trends, and few enough to cost nothing.
const TRIAL_READINGS: f64 = 40.0;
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
    /// By subscription. Each takes several runs, so it waits until it is asked for.
    stop_ranges_s: Vec<OnceLock<Option<[f64; 2]>>>,
    /// By the number of events that have happened.
    pub(crate) forecasts: Vec<OnceLock<Forecast>>,
    /// The same run with apply a little slower, and a little faster.
    pub(crate) neighbours: [OnceLock<Option<Box<Report>>>; 2],
}

/// A cheap run for searches and sweeps. Its summary is that of the full report, but it keeps few readings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trial {
    /// Whether to run the baseline too, for the outputs that need it.
    pub baseline: bool,
    /// 1.2 makes apply 20% faster than the scenario says.
    pub apply_speed: f64,
}

impl Default for Trial {
    fn default() -> Self {
        Self { baseline: false, apply_speed: 1.0 }
    }
}

impl Trial {
    /// Runs it, inside a [`Job`].
    pub async fn run(self, scenario: Scenario, progress: Progress) -> Result<Report, TooLarge> {
        let model = variants::with_apply_speed(scenario.model(), self.apply_speed);
        let interval_s = model.duration_s / TRIAL_READINGS;
        Report::build(scenario, model, interval_s, self.baseline, progress).await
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

    /// The same in slices.
    pub fn job(scenario: &Scenario, interval_s: Option<f64>) -> Job<Result<Self, TooLarge>> {
        let model = scenario.model().clone();
        let interval_s = interval_s.unwrap_or_else(|| default_interval_s(model.duration_s));
        Job::start(|progress| Self::build(scenario.clone(), model, interval_s, true, progress))
    }

    pub(crate) async fn build(
        scenario: Scenario,
        model: Model,
        interval_s: f64,
        with_baseline: bool,
        progress: Progress,
    ) -> Result<Self, TooLarge> {
        let unretained = with_baseline.then(|| variants::without_retention(&model)).flatten();
        let runs = 1 + usize::from(unretained.is_some());
        let run = simulate(&model, interval_s, progress.piece(0, runs)).await?;
        let baseline = match unretained {
            Some(model) => Some(simulate(&model, interval_s, progress.piece(1, runs)).await?),
            None => None,
        };
        let stop_ranges_s = vec![OnceLock::new(); model.subscriptions.len()];
        let forecasts = vec![OnceLock::new(); model.events.len() + 1];
        Ok(Self {
            scenario,
            run,
            baseline,
            interval_s,
            model,
            stop_ranges_s,
            forecasts,
            neighbours: Default::default(),
        })
    }

    /// What was run.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The index of the reading whose interval holds `t_s`.
    pub fn index_at(&self, t_s: f64) -> usize {
        self.run.t_s.partition_point(|&end_s| end_s < t_s - 1e-9).min(self.run.t_s.len().saturating_sub(1))
    }

    /// The earliest and latest first stop of retention, over the phase of its rounds. The first call takes several runs.
    pub fn stop_range_s(&self, subscription: usize) -> Option<[f64; 2]> {
        *self.stop_ranges_s[subscription].get_or_init(|| {
            let limited = variants::settings_over_time(&self.model, subscription)
                .any(|settings| settings.retain_dead_tuples && settings.max_retention_duration_s > 0.0);
            limited.then(|| crate::stop_range_s(&self.model, subscription).ok().flatten()).flatten()
        })
    }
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
