//! How long an upgrade takes and how much WAL it keeps, each as the range that eight runs of ten fall in.

use pghorizon_analysis::{Figure, Measure, Output, Progress, Ranges, Report, TooLarge, Trial, words};
use pghorizon_paste::{Source, Upgrade};
use pghorizon_scenario::path::Path;
use pghorizon_scenario::units::{Precision, spell_duration};
use pghorizon_scenario::{Scenario, Section};
use pghorizon_sim::model::{IndexBuild, TUPLE_HEADER_BYTES};
use serde::Serialize;

use super::{MB, WHOLE_TABLE_BYTES, subscription};

/// The lengths of run that are tried, until the new server catches up in one.
const DURATIONS_S: [f64; 9] = [60.0, 600.0, 3_600.0, 10_800.0, 28_800.0, 86_400.0, 259_200.0, 864_000.0, 2_592_000.0];
/// Assumed, as the least and the most: what the four steps of the cut-over take besides comparing rows, which is
/// mostly ending sessions and starting a worker, and how fast each server hashes rows.
const CUT_OVER_S: [f64; 2] = [1.0, 15.0];
const HASHED_BYTES_PER_S: [f64; 2] = [100.0 * MB, 10.0 * MB];
/// Slots may keep this share of the free disk, less what checkpoints may keep beyond any limit.
const DISK_SHARE: f64 = 0.8;

/// An upgrade, with indexes built before or after the copy. An end of a range that is not reached in 30 days is
/// infinite, and `null` in JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// With all indexes in place during the copy.
    pub indexes_before: Route,
    /// With only the keys and unique indexes in place.
    pub indexes_after: Route,
    /// If the steps of the cut-over run without a pause.
    pub write_stop_s: [f64; 2],
    /// The `max_slot_wal_keep_size` that protects the old server; `None` where its free disk is not given.
    pub wal_limit_bytes: Option<f64>,
}

/// One way to upgrade. Times count from the start of the copy.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Route {
    /// Until every table is ready, with its indexes.
    pub copy_s: [f64; 2],
    /// The most that the old server keeps.
    pub retained_wal_bytes: [f64; 2],
    /// Until no backlog is left.
    pub caught_up_s: [f64; 2],
}

/// The scenario of an upgrade, long enough for the new server to catch up. The error names the answer at fault.
pub async fn upgrade_scenario(answers: &Upgrade, pasted: &[Source<'_>]) -> Result<Scenario, String> {
    let scenario = answers.scenario(pasted)?;
    let report = long_enough(&unlimited(&scenario, 0), 0).await.map_err(|it| it.to_string())?;
    let duration = spell_duration(report.model().duration_s);
    scenario.with("duration", &duration).map_err(|problems| problems[0].to_string())
}

impl Estimate {
    /// Of the scenario's upgrade, or else its first subscription, without its events or any limit on WAL.
    pub async fn new(scenario: &Scenario, progress: Progress) -> Result<Self, TooLarge> {
        let (model, index) = (scenario.model(), subscription(scenario).unwrap_or_default());
        let (feed, unlimited) = (&model.subscriptions[index], unlimited(scenario, index));
        let path = Path::of(Section::Subscription, &feed.name).field("build_indexes");
        let route = async |when: &str, piece| {
            Route::new(&unlimited.with(&path, when).unwrap_or(unlimited.clone()), index, progress.piece(piece, 2)).await
        };
        let tables = feed.table_sets.iter().flat_map(|&set| &model.table_sets[set].tables);
        let compared_bytes: f64 = tables
            .map(|it| f64::from(it.count) * (it.rows * (it.row_bytes + TUPLE_HEADER_BYTES)).min(WHOLE_TABLE_BYTES))
            .sum();
        let old = &model.nodes[feed.from].settings;
        let fitting = old.disk_free_bytes.map(|free| (DISK_SHARE * free - old.max_wal_size_bytes).max(free / 4.0));
        Ok(Self {
            indexes_before: route("before", 0).await?,
            indexes_after: route("after", 1).await?,
            write_stop_s: [0, 1].map(|end| CUT_OVER_S[end] + 2.0 * compared_bytes / HASHED_BYTES_PER_S[end]),
            wal_limit_bytes: old.max_slot_wal_keep_size_bytes.or(fitting).map(|bytes| (bytes / MB).floor() * MB),
        })
    }

    pub(super) fn route(&self, build: IndexBuild) -> &Route {
        if build == IndexBuild::AfterCopy { &self.indexes_after } else { &self.indexes_before }
    }

    /// The headings of the two ranges in each of [`Self::rows`].
    pub const COLUMNS: [&str; 2] = ["Indexes before the copy", "Indexes after it"];

    /// A table in words: what is estimated, and its range each way.
    pub fn rows(&self) -> [[String; 3]; 4] {
        let row = |label: &str, say: &dyn Fn(&Route) -> String| {
            [label.to_owned(), say(&self.indexes_before), say(&self.indexes_after)]
        };
        [
            row("Copy and indexes", &|it| times(it.copy_s)),
            row("Most WAL kept", &Route::kept),
            row("Caught up after", &|it| times(it.caught_up_s)),
            row("Writes stop for", &|it| {
                if it.caught_up_s[0].is_finite() { times(self.write_stop_s) } else { "no cut-over".into() }
            }),
        ]
    }

    /// Whether the upgrade fits, in a sentence or two.
    pub fn conclusion(&self) -> String {
        let routes = [("before", &self.indexes_before), ("after", &self.indexes_after)];
        let limit = self.wal_limit_bytes;
        let fits = |route: &Route, end: usize| {
            route.caught_up_s[end].is_finite() && limit.is_none_or(|it| route.retained_wal_bytes[end] <= it)
        };
        let within = limit.map_or("though the old server's free disk space is not known".to_owned(), |it| {
            format!("within a WAL limit of {}", words::size(it))
        });
        match routes.map(|(_, route)| fits(route, 1)) {
            [true, true] => format!(
                "The model predicts that the new server catches up whether indexes are built before or after the copy, \
                 {within}."
            ),
            [false, false] if routes.iter().any(|(_, route)| fits(route, 0)) => {
                format!(
                    "The new server may not catch up {within}. First measure the speed of a copy, or free more disk \
                     space."
                )
            }
            [false, false] if routes.iter().any(|(_, route)| route.caught_up_s[0].is_finite()) => {
                format!(
                    "The new server does not catch up {within}: the slot would be lost. Free more disk space first."
                )
            }
            [false, false] => {
                "The new server never catches up: the old server writes changes faster than the new one can apply them."
                    .to_owned()
            }
            [before, _] => {
                let when = routes[usize::from(!before)].0;
                format!(
                    "Build the indexes {when} the copy. Only then does the model predict that the new server catches \
                     up {within}."
                )
            }
        }
    }

    /// What the ranges rest on.
    pub const METHOD: &str = "Each range covers eight in ten simulated runs, in which the machine's speeds and the \
        load vary. A real copy can fall outside it, for example if the tables differ from those assumed, or the disk \
        or network is slow. The time for which writes stop is not simulated: it is an allowance for steps that are run \
        without a pause.";
}

impl Route {
    async fn new(scenario: &Scenario, index: usize, progress: Progress) -> Result<Self, TooLarge> {
        let report = long_enough(scenario, index).await?;
        // The slowest of the runs must have time to end too.
        let longer =
            (4.0 * caught_up_s(&report, index).unwrap_or(0.0)).clamp(report.model().duration_s, DURATIONS_S[8]);
        let report = run(scenario, longer.ceil()).await?;
        let (ranges, model) = (Ranges::in_slices(&report, progress).await?, report.model());
        let range = |measure, part| {
            let path = Output::of(model, measure, part).path;
            ranges.summary.iter().find(|(own, _)| *own == path).map_or([f64::INFINITY; 2], |(_, range)| *range)
        };
        let (copy_s, caught_up_s) = (range(Measure::Sync, index), range(Measure::CaughtUp, index));
        let caught_up_s = [0, 1].map(|end| caught_up_s[end].max(copy_s[end]));
        let kept = range(Measure::PeakRetainedWal, model.subscriptions[index].from);
        let retained_wal_bytes = [0, 1].map(|end| if caught_up_s[end].is_finite() { kept[end] } else { f64::INFINITY });
        Ok(Self { copy_s, retained_wal_bytes, caught_up_s })
    }

    pub(super) fn kept(&self) -> String {
        match self.retained_wal_bytes.map(|it| it.is_finite().then(|| words::size(it))) {
            [Some(low), Some(high)] if low == high => low,
            [Some(low), Some(high)] => format!("{low} to {high}"),
            [Some(low), None] => format!("{low} or more"),
            [None, _] => "unbounded".to_owned(),
        }
    }
}

pub(super) fn times([low_s, high_s]: [f64; 2]) -> String {
    match (low_s.is_finite(), high_s.is_finite()) {
        (true, true) => Precision::Prose.duration_range([low_s, high_s]),
        (true, false) => format!("{} to over 30 days", words::duration(low_s)),
        (false, _) => "over 30 days".to_owned(),
    }
}

/// The scenario without events or limits on WAL, so that a run shows how much WAL the upgrade would keep.
fn unlimited(scenario: &Scenario, index: usize) -> Scenario {
    let model = scenario.model();
    let old = Path::of(Section::Node, &model.nodes[model.subscriptions[index].from].name);
    let mut scenario = scenario.clone();
    for path in [old.field("disk_free"), old.field("settings").field("max_slot_wal_keep_size")] {
        scenario = scenario.without(&path).unwrap_or(scenario);
    }
    scenario.events().iter().fold(scenario, |scenario, _| scenario.remove_event(0).unwrap_or(scenario))
}

async fn long_enough(scenario: &Scenario, index: usize) -> Result<Report, TooLarge> {
    for duration_s in &DURATIONS_S[..8] {
        let report = run(scenario, *duration_s).await?;
        if caught_up_s(&report, index).is_some_and(|t_s| t_s < 0.9 * duration_s) {
            return Ok(report);
        }
    }
    run(scenario, DURATIONS_S[8]).await
}

async fn run(scenario: &Scenario, duration_s: f64) -> Result<Report, TooLarge> {
    let scenario = scenario.with("duration", &spell_duration(duration_s)).map_err(|_| TooLarge::Work)?;
    Trial::default().run(scenario, Progress::default()).await
}

fn caught_up_s(report: &Report, index: usize) -> Option<f64> {
    let [copied, caught_up] =
        [Measure::Sync, Measure::CaughtUp].map(|it| Output::of(report.model(), it, index).read(report));
    Some(Figure::number(copied)?.max(caught_up.number()?))
}
