//! The figures that sum up a run. Each comes from the run's totals, its events or its last instant, so the output
//! interval cannot change it.

use std::fmt;

use pghorizon_sim::Model;
use pghorizon_sim::output::{Kind, Occurrence, Subject, SubscriptionReading};
use serde::Serialize;

use crate::events::subscription_of;
use crate::moment::Moment;
use crate::path::{self, UnknownOutput};
use crate::{Report, variants, words};

/// The value of an [`Output`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Figure {
    Number(f64),
    /// The earliest and the latest.
    Range([f64; 2]),
    /// The time of something that does not happen in the run.
    Never,
}

impl Figure {
    /// The number, or the middle of a range.
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Number(value) => Some(value),
            Self::Range([low, high]) => Some(low.midpoint(high)),
            Self::Never => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Tps,
    Count,
    Seconds,
    Bytes,
    Percent,
    /// 1 or 0.
    Flag,
}

impl Unit {
    /// A figure in words: `18,300 TPS`, `70 s to 2.1 min`, `never`.
    pub fn say(self, figure: Figure) -> String {
        match (figure, self) {
            (Figure::Never, _) => "never".into(),
            (Figure::Range(ends), _) => ends.map(|end| self.say(Figure::Number(end))).join(" to "),
            (Figure::Number(value), Self::Tps) => words::tps(value),
            (Figure::Number(value), Self::Count) => words::count(value),
            (Figure::Number(value), Self::Seconds) => words::duration(value),
            (Figure::Number(value), Self::Bytes) => words::size(value),
            (Figure::Number(value), Self::Percent) => words::percent(value / 100.0),
            (Figure::Number(value), Self::Flag) => if value > 0.0 { "yes" } else { "no" }.into(),
        }
    }
}

/// One figure of the summary, such as `workload.orders.mean_tps`. It can be read from any scenario with the same parts.
#[derive(Clone, Debug)]
pub struct Output {
    pub path: String,
    /// Such as `Mean throughput of orders`.
    pub label: String,
    pub unit: Unit,
    pub meaning: &'static str,
    part: usize,
    read: Read,
}

impl PartialEq for Output {
    fn eq(&self, other: &Self) -> bool {
        (&self.path, self.part) == (&other.path, other.part)
    }
}

impl fmt::Display for Output {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.path)
    }
}

impl Output {
    /// Every output that a model has.
    pub fn all(model: &Model) -> Vec<Self> {
        let mut all = Vec::new();
        let mut add = |section, names: Vec<&String>, rows: &[Row]| {
            for (part, name) in names.into_iter().enumerate() {
                let prefix = path::of(section, name);
                all.extend(rows.iter().map(|&(key, label, unit, meaning, read)| {
                    let (path, label) = (format!("{prefix}.{key}"), format!("{label} of {name}"));
                    Self { path, label, unit, meaning, part, read }
                }));
            }
        };
        add("workload", model.workloads.iter().map(|part| &part.name).collect(), WORKLOAD);
        add("subscription", model.subscriptions.iter().map(|part| &part.name).collect(), SUBSCRIPTION);
        add("node", model.nodes.iter().map(|part| &part.name).collect(), NODE);
        add("standby", model.standbys.iter().map(|part| &part.name).collect(), STANDBY);
        all
    }

    pub fn find(model: &Model, path: &str) -> Result<Self, UnknownOutput> {
        path::find(Self::all(model), path, |output| &output.path)
    }

    pub fn read(&self, report: &Report) -> Figure {
        (self.read)(report, self.part)
    }

    /// Whether reading it takes more runs than one.
    pub fn is_costly(&self) -> bool {
        self.needs_baseline() || self.path.ends_with(".stop_range_s")
    }

    /// Whether a [`crate::Trial`] must run the baseline for it.
    pub fn needs_baseline(&self) -> bool {
        self.path.ends_with(".baseline_mean_tps") || self.path.ends_with(".loss_pct")
    }
}

impl Report {
    /// Every output with its figure, leaving out the times of what never happens.
    pub fn summary(&self) -> Vec<(Output, Figure)> {
        let has_baseline = self.baseline.is_some() || !variants::retains(self.model());
        let outputs = Output::all(self.model()).into_iter().filter(|output| has_baseline || !output.needs_baseline());
        let figures = outputs.map(|output| (output.read(self), output));
        figures.filter(|(figure, _)| *figure != Figure::Never).map(|(figure, output)| (output, figure)).collect()
    }

    /// One figure of the summary.
    pub fn figure(&self, path: &str) -> Result<Figure, UnknownOutput> {
        Output::find(self.model(), path).map(|output| output.read(self))
    }
}

type Read = fn(&Report, usize) -> Figure;
/// Key, label, unit, meaning, and how to read it for the part with a given index.
type Row = (&'static str, &'static str, Unit, &'static str, Read);

use Figure::Number;
use Unit::{Bytes, Count, Flag, Percent, Seconds, Tps};

#[rustfmt::skip]
const WORKLOAD: &[Row] = &[
    ("mean_tps", "Mean throughput", Tps, "Transactions a second over the whole run.",
        |r, i| Number(r.run.totals.txns[i] / r.model().duration_s)),
    ("baseline_mean_tps", "Retention-off throughput", Tps, "The same with retain_dead_tuples off.",
        |r, i| Number(baseline_txns(r, i) / r.model().duration_s)),
    ("loss_pct", "Throughput loss", Percent, "How much of that it loses to retention; 0 if it gains.",
        |r, i| Number(100.0 * shortfall(r.run.totals.txns[i], baseline_txns(r, i)))),
    ("txns", "Transactions", Count, "Transactions in the whole run.",
        |r, i| Number(r.run.totals.txns[i])),
];

#[rustfmt::skip]
const SUBSCRIPTION: &[Row] = &[
    ("keeps_up", "Keeping up", Flag, "1 if it ends the run applying, with no backlog.",
        |r, i| Number(f64::from(Moment::last(r).is_caught_up(i)))),
    ("final_lag_txns", "Final backlog", Count, "Publisher transactions not applied at the end.",
        |r, i| Number(last(r, i).lag_txns)),
    ("final_lag_bytes", "Final WAL lag", Bytes, "The same in WAL.",
        |r, i| Number(last(r, i).lag_bytes)),
    ("final_lag_s", "Final lag", Seconds, "The age of the oldest change not applied at the end.",
        |r, i| Number(last(r, i).lag_s)),
    ("peak_lag_txns", "Peak backlog", Count, "The most transactions that waited.",
        |r, i| Number(r.run.totals.peak_lag_txns[i])),
    ("peak_lag_s", "Peak lag", Seconds, "The longest that a change waited.",
        |r, i| Number(r.run.totals.peak_lag_s[i])),
    ("final_capacity_tps", "Final capacity", Tps, "Publisher transactions that it could take a second at the end.",
        |r, i| Number(last(r, i).capacity_tps)),
    ("commits", "Local commits", Count, "Commits on the subscriber, over all parts.",
        |r, i| Number(r.run.totals.commits[i])),
    ("caught_up_s", "Catch-up time", Seconds, "When its last backlog ran out; 0 if it never had one.",
        |r, i| time(r.run.totals.caught_up_s[i].or(Moment::last(r).is_caught_up(i).then_some(0.0)))),
    ("stops", "Retention stops", Count, "How often retention stopped, over all parts.",
        |r, i| Number(times(r, Kind::RetentionStopped, |o| subscription_of(o) == Some(i)).count() as f64)),
    ("stop_s", "First retention stop", Seconds, "When retention first stopped in this run.",
        |r, i| time(times(r, Kind::RetentionStopped, |o| subscription_of(o) == Some(i)).next())),
    ("stop_range_s", "Stop range", Seconds, "The earliest and latest first stop, over the phase of its rounds.",
        |r, i| r.stop_range_s(i).map_or(Figure::Never, Figure::Range)),
    ("resume_s", "First retention resume", Seconds, "When retention first resumed.",
        |r, i| time(times(r, Kind::RetentionResumed, |o| subscription_of(o) == Some(i)).next())),
    ("sync_s", "Initial sync time", Seconds, "When the last table of its initial copy was ready.",
        |r, i| time(times(r, Kind::SyncFinished, |o| subscription_of(o) == Some(i)).last()
            .filter(|_| last(r, i).tables_pending == 0.0))),
    ("slot_lost_s", "Slot loss time", Seconds, "When its slot passed max_slot_wal_keep_size.",
        |r, i| time(times(r, Kind::SlotLost, |o| subscription_of(o) == Some(i)).next())),
];

#[rustfmt::skip]
const NODE: &[Row] = &[
    ("peak_horizon_age_s", "Peak horizon age", Seconds, "The furthest back that its xmin horizon was held.",
        |r, i| Number(r.run.totals.peak_horizon_age_s[i])),
    ("final_horizon_age_s", "Final horizon age", Seconds, "How far back it is held at the end.",
        |r, i| Number(Moment::last(r).node(i).horizon_age_s)),
    ("peak_dead_versions", "Peak dead versions", Count, "The most row versions that were dead but not removable.",
        |r, i| Number(r.run.totals.peak_dead_versions[i])),
    ("peak_retained_wal_bytes", "Peak retained WAL", Bytes, "The most WAL that its slots kept.",
        |r, i| Number(r.run.totals.peak_retained_wal_bytes[i])),
    ("final_table_bytes", "Final table size", Bytes, "The size of all its tables at the end.",
        |r, i| Number(Moment::last(r).node(i).table_bytes)),
    ("disk_full_s", "Disk-full time", Seconds, "When its disk filled.",
        |r, i| time(times(r, Kind::DiskFull, |o| o.subject == Subject::Node(i)).next())),
];

#[rustfmt::skip]
const STANDBY: &[Row] = &[
    ("final_replay_lag_s", "Final replay lag", Seconds, "How far replay is behind at the end.",
        |r, i| Number(Moment::last(r).standby(i).replay_lag_s)),
    ("cancelled_queries", "Cancelled queries", Count, "Queries that replay cancelled.",
        |r, i| Number(times(r, Kind::QueryCancelled, |o| o.subject == Subject::Standby(i)).count() as f64)),
    ("slot_lost_s", "Slot loss time", Seconds, "When its slot passed max_slot_wal_keep_size.",
        |r, i| time(times(r, Kind::SlotLost, |o| o.subject == Subject::Standby(i)).next())),
];

/// The fraction by which `actual` falls short of `possible`.
pub(crate) fn shortfall(actual: f64, possible: f64) -> f64 {
    if possible > actual { 1.0 - actual / possible } else { 0.0 }
}

fn baseline_txns(report: &Report, workload: usize) -> f64 {
    report.baseline.as_ref().unwrap_or(&report.run).totals.txns[workload]
}

fn last(report: &Report, subscription: usize) -> &SubscriptionReading {
    Moment::last(report).subscription(subscription)
}

fn times(report: &Report, kind: Kind, concerns: impl Fn(&Occurrence) -> bool) -> impl Iterator<Item = f64> {
    report.run.occurrences.iter().filter(move |o| o.kind == kind && concerns(o)).map(|o| o.t_s)
}

fn time(t_s: Option<f64>) -> Figure {
    t_s.map_or(Figure::Never, Number)
}
