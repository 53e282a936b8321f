//! Error bands: where the main curves and totals lie in eight runs of ten, given how sure the inputs are.

use pghorizon_sim::{Simulation, TooLarge};
use serde::{Serialize, Serializer};

use crate::ensemble::{DRAWS, Doubts, Ensemble, MS_OF_WORK};
use crate::{Figure, Measure, Output, Progress, Report, finish};

/// The last keys of the series that have a band.
const MAIN_SERIES: [&str; 12] = [
    "wal_bytes_per_s",
    "table_bytes",
    "xid_age",
    "tps",
    "lag_s",
    "lag_bytes",
    "lag_txns",
    "applied_tps",
    "horizon_age_s",
    "dead_versions",
    "retained_wal_bytes",
    "replay_lag_s",
];
const MAIN_MEASURES: [Measure; 10] = [
    Measure::MeanTps,
    Measure::FinalLag,
    Measure::PeakLag,
    Measure::CaughtUp,
    Measure::Sync,
    Measure::SlotLost,
    Measure::PeakHorizonAge,
    Measure::PeakRetainedWal,
    Measure::DiskFull,
    Measure::XidsOut,
];
/// A band runs from the second least of the draws to the second greatest. One more draw falls between those with the
/// chance 17 / 21, whatever the distribution.
const KEPT: usize = 2;
const QUICK_WORK: u64 = 3_000 * MS_OF_WORK;

/// The bands of one run. Each is widened where it would not hold the run's own value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Ranges {
    /// How many runs they come from.
    pub runs: usize,
    /// By an output's path: its low and its high. What never happens is infinite here, and `null` in JSON.
    #[serde(serialize_with = "as_map")]
    pub summary: Vec<(String, [f64; 2])>,
    /// By a series' path.
    #[serde(serialize_with = "as_map")]
    pub series: Vec<(String, Band)>,
}

/// The edges of a band at each of the run's `t_s`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Band {
    pub low: Vec<f64>,
    pub high: Vec<f64>,
}

impl Ranges {
    /// It takes as long as twenty runs.
    pub fn new(report: &Report) -> Result<Self, TooLarge> {
        finish(Self::in_slices(report, Progress::default()))
    }

    /// The same inside a [`crate::Job`].
    pub async fn in_slices(report: &Report, progress: Progress) -> Result<Self, TooLarge> {
        let (doubts, ensemble, times) = (Doubts::of(&report.scenario), Ensemble::unlimited(), report.run.t_s.len());
        let outputs: Vec<_> =
            Output::all(report.model()).into_iter().filter(|it| MAIN_MEASURES.contains(&it.measure())).collect();
        let number = |figure: Figure| figure.number().unwrap_or(f64::INFINITY);
        let mut of_series = vec![vec![Extremes::default(); times]; report.main_series().count()];
        let mut of_outputs = vec![Extremes::default(); outputs.len()];
        for draw in 0..DRAWS {
            let (model, options) = doubts.draw(report.model(), draw, report.interval_s);
            let (run, _) = ensemble.run(Simulation::new(&model, options)?, &progress.piece(draw, DRAWS)).await?;
            let drawn = Report::of_run(report.scenario.clone(), run);
            for (series, all) in drawn.main_series().zip(&mut of_series) {
                all.iter_mut().enumerate().for_each(|(at, extremes)| extremes.add(series.at(at)));
            }
            outputs
                .iter()
                .zip(&mut of_outputs)
                .for_each(|(output, extremes)| extremes.add(number(output.read(&drawn))));
        }
        let band = |(series, all): (crate::Series, Vec<Extremes>)| {
            let edges = all.iter().enumerate().map(|(at, extremes)| extremes.around(series.at(at)));
            let (low, high) = edges.map(|[low, high]| (low, high)).unzip();
            (series.path, Band { low, high })
        };
        let summary = outputs
            .iter()
            .zip(of_outputs)
            .map(|(it, extremes)| (it.path.clone(), extremes.around(number(it.read(report)))));
        Ok(Self {
            runs: DRAWS,
            summary: summary.collect(),
            series: report.main_series().zip(of_series).map(band).collect(),
        })
    }

    /// Whether a report's bands would take no more than a few seconds.
    #[doc(hidden)]
    pub fn is_quick(report: &Report) -> bool {
        DRAWS as u64 * report.run.totals.work <= QUICK_WORK
    }

    /// The band of a series, if it has one.
    pub fn band(&self, path: &str) -> Option<&Band> {
        self.series.iter().find(|(own, _)| own == path).map(|(_, band)| band)
    }
}

impl Report {
    /// Those of whole subscriptions, and not of a split's.
    fn main_series(&self) -> impl Iterator<Item = crate::Series<'_>> {
        self.whole_series()
            .into_iter()
            .filter(|series| series.path.rsplit('.').next().is_some_and(|key| MAIN_SERIES.contains(&key)))
    }
}

/// The few least and greatest of one value over the draws.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Extremes {
    least: [f64; KEPT],
    greatest: [f64; KEPT],
}

impl Default for Extremes {
    fn default() -> Self {
        Self { least: [f64::INFINITY; KEPT], greatest: [f64::NEG_INFINITY; KEPT] }
    }
}

impl Extremes {
    pub fn add(&mut self, value: f64) {
        let (mut low, mut high) = (value, value);
        for (least, greatest) in self.least.iter_mut().zip(&mut self.greatest) {
            (*least, low) = (least.min(low), least.max(low));
            (*greatest, high) = (greatest.max(high), greatest.min(high));
        }
    }

    /// The band, once all draws are added, around the run's `own` value.
    pub fn around(&self, own: f64) -> [f64; 2] {
        let [low, high] = [self.least, self.greatest].map(|kept| kept[KEPT - 1]);
        [low.min(own), high.max(own)]
    }
}

pub(crate) fn as_map<S: Serializer, T: Serialize>(pairs: &[(String, T)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(path, value)| (path, value)))
}
