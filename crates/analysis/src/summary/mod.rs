//! The values that sum up a run. Each comes from the run's totals, its events or its last instant, so the output
//! interval cannot change it.

mod measures;

use std::fmt;

use pghorizon_scenario::Section;
use pghorizon_scenario::path::Path;
use pghorizon_scenario::units::Precision;
use pghorizon_sim::Model;
use serde::Serialize;

pub use self::measures::Measure;
pub(crate) use self::measures::{Better, shortfall};
use crate::ensemble::variant;
use crate::path::{self, UnknownOutput};
use crate::{Report, words};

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
    /// A value in words: `18,300 TPS`, `70 to 125 s`, `never`.
    pub fn say(self, figure: Figure) -> String {
        match (figure, self) {
            (Figure::Never, _) => "never".into(),
            (Figure::Range(ends), Self::Seconds) => Precision::Prose.duration_range(ends),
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

/// One value of the summary, such as `workload.orders.mean_tps`. It can be read from any scenario with the same parts.
#[derive(Clone, Debug)]
pub struct Output {
    pub path: String,
    /// Such as `Mean throughput of orders`.
    pub label: String,
    pub unit: Unit,
    pub meaning: &'static str,
    part: usize,
    measure: Measure,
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
        let sections = [Section::Workload, Section::Subscription, Section::Node, Section::Standby];
        let parts =
            sections.into_iter().flat_map(|section| (0..names(model, section).len()).map(move |part| (section, part)));
        let outputs = parts.flat_map(|(section, part)| {
            let measures = Measure::ALL.iter().filter(move |measure| measure.row().section == section);
            measures.map(move |&measure| Self::of(model, measure, part))
        });
        outputs.collect()
    }

    /// `part` is an index into the model's list of the measure's kind of part.
    #[doc(hidden)]
    pub fn of(model: &Model, measure: Measure, part: usize) -> Self {
        let row = measure.row();
        let name = names(model, row.section)[part];
        let (path, label) =
            (Path::of(row.section, name).field(row.key).to_string(), format!("{} of {name}", row.label));
        Self { path, label, unit: row.unit, meaning: row.meaning, part, measure }
    }

    #[doc(hidden)]
    pub fn measure(&self) -> Measure {
        self.measure
    }

    pub(crate) fn part(&self) -> usize {
        self.part
    }

    pub fn find(model: &Model, path: &str) -> Result<Self, UnknownOutput> {
        path::find(Self::all(model), path, |output| &output.path)
    }

    pub fn read(&self, report: &Report) -> Figure {
        (self.measure.row().read)(report, self.part)
    }

    /// The same inside a [`crate::Job`], which pauses during any further runs that it takes.
    #[doc(hidden)]
    pub async fn read_in_slices(&self, report: &Report) -> Figure {
        if self.measure == Measure::StopRange {
            report.find_stop_range_s(self.part).await;
        }
        self.read(report)
    }

    /// Its label for a sentence, such as `Mean throughput of workload orders`.
    pub(crate) fn label_with_kind(&self) -> String {
        let kind = match self.measure.row().section {
            Section::Workload => " of workload ",
            Section::Subscription => " of subscription ",
            Section::Standby => " of standby ",
            _ => " of server ",
        };
        self.label.replacen(" of ", kind, 1)
    }

    /// Whether reading it takes more runs than one.
    pub fn is_costly(&self) -> bool {
        self.needs_baseline() || self.measure == Measure::StopRange
    }

    /// Whether a [`crate::Trial`] must run the baseline for it.
    pub fn needs_baseline(&self) -> bool {
        matches!(self.measure, Measure::BaselineMeanTps | Measure::Loss)
    }
}

fn names(model: &Model, section: Section) -> Vec<&str> {
    match section {
        Section::Workload => model.workloads.iter().map(|part| part.name.as_str()).collect(),
        Section::Subscription => model.subscriptions.iter().map(|part| part.name.as_str()).collect(),
        Section::Node => model.nodes.iter().map(|part| part.name.as_str()).collect(),
        Section::Standby => model.standbys.iter().map(|part| part.name.as_str()).collect(),
        Section::Run | Section::Machine | Section::Table | Section::Event => Vec::new(),
    }
}

impl Report {
    /// Every output with its value, leaving out the times of what never happens.
    pub fn summary(&self) -> Vec<(Output, Figure)> {
        let has_baseline = self.baseline.is_some() || !variant::retains(self.model());
        let outputs = Output::all(self.model()).into_iter().filter(|output| has_baseline || !output.needs_baseline());
        let figures = outputs.map(|output| (output.read(self), output));
        figures.filter(|(figure, _)| *figure != Figure::Never).map(|(figure, output)| (output, figure)).collect()
    }

    /// One value of the summary.
    pub fn figure(&self, path: &str) -> Result<Figure, UnknownOutput> {
        Output::find(self.model(), path).map(|output| output.read(self))
    }
}
