//! Turns a reading into a scenario. Each part goes in by an edit of its own, so that one that the scenario refuses
//! costs only itself.

mod describe;
mod feeds;
mod runs;
mod samples;
mod servers;
mod settings;
mod tables;
mod workloads;

use std::collections::BTreeSet;

use pghorizon_scenario::limits::Limit;
use pghorizon_scenario::path::Path;
use pghorizon_scenario::{FORMAT, Scenario, Section, quote};
use serde::Serialize;

use crate::reading::{Reading, Remark, RemarkKind};

/// What a paste said, and what it would do to a scenario.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Import {
    format: u32,
    /// The reading in words, a line for each thing.
    pub read: Vec<String>,
    /// Its remarks include those made in applying it.
    #[serde(flatten)]
    pub reading: Reading,
    pub changes: Vec<Change>,
    #[serde(skip)]
    pub curves: Vec<Curve>,
    /// `None` where nothing in the paste is usable.
    #[serde(serialize_with = "as_text")]
    pub scenario: Option<Scenario>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    pub path: String,
    /// `None` where the scenario had no such path.
    pub from: Option<String>,
    pub to: String,
}

/// Measured TPS, to draw over a workload's.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    pub workload: String,
    pub label: String,
    pub t_s: Vec<f64>,
    pub tps: Vec<f64>,
}

/// Where a paste goes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Target<'a> {
    /// The scenario to change; without one, a new one is made.
    pub into: Option<&'a Scenario>,
    /// The node or standby that settings and pgbench runs come from, where the paste does not say.
    pub server: Option<&'a str>,
}

pub fn import(mut reading: Reading, target: Target) -> Import {
    let read = describe::lines(&reading);
    let start = target.into.cloned().unwrap_or_else(blank);
    let mut importer = Importer {
        reading: &reading,
        target,
        scenario: start.clone(),
        places: servers::Places::default(),
        unloaded: BTreeSet::new(),
        remarks: Vec::new(),
        curves: Vec::new(),
    };
    let is_usable = reading.is_usable();
    if is_usable {
        importer.place_servers();
        let feeds = importer.find_feeds();
        let carried = importer.add_workloads(&feeds);
        importer.add_feeds(&feeds, &carried);
        importer.add_standbys();
        importer.apply_runs();
        importer.apply_samples(&feeds);
        importer.assume_loads();
        importer.apply_settings();
    }
    let Importer { scenario, remarks, curves, .. } = importer;
    reading.remarks.extend(remarks);
    let changes = changes(&start, &scenario);
    let scenario = (is_usable && (target.into.is_some() || !changes.is_empty())).then_some(scenario);
    Import { format: FORMAT, read, reading, changes, curves, scenario }
}

impl std::fmt::Display for Change {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} = {}", self.path, self.to)?;
        self.from.iter().filter(|from| *from != "none").try_for_each(|from| write!(f, " (was {from})"))
    }
}

impl Import {
    /// The report under its headings, without the empty ones.
    pub fn sections(&self) -> Vec<(&'static str, Vec<String>)> {
        let of_kind = |kind| self.reading.remarks.iter().filter(|it| it.kind == kind).map(Remark::to_string).collect();
        let sections = [
            ("Read", self.read.clone()),
            ("Refused", of_kind(RemarkKind::Refused)),
            ("Warnings", of_kind(RemarkKind::Warning)),
            ("Assumed", of_kind(RemarkKind::Assumed)),
            ("Ignored", of_kind(RemarkKind::Ignored)),
        ];
        sections.into_iter().filter(|(_, lines)| !lines.is_empty()).collect()
    }
}

struct Importer<'a> {
    reading: &'a Reading,
    target: Target<'a>,
    scenario: Scenario,
    places: servers::Places,
    /// New workloads whose load nothing has given yet.
    unloaded: BTreeSet<String>,
    remarks: Vec<Remark>,
    curves: Vec<Curve>,
}

/// Values for one part, by their paths, spelled as `--set` takes them.
struct Edit {
    part: Path,
    values: Vec<(Path, String)>,
}

impl Edit {
    fn of(section: Section, name: &str) -> Self {
        Self { part: Path::of(section, name), values: Vec::new() }
    }

    /// Adds the part if it is not there.
    fn adding(section: Section, name: &str) -> Self {
        let part = Path::of(section, name);
        Self { values: vec![(part.clone(), "{}".to_owned())], part }
    }

    fn set(&mut self, key: &str, value: impl ToString) -> &mut Self {
        self.values.push((self.part.field(key), value.to_string()));
        self
    }

    fn set_some(&mut self, key: &str, value: Option<impl ToString>) -> &mut Self {
        if let Some(value) = value { self.set(key, value) } else { self }
    }

    fn set_text(&mut self, key: &str, text: &str) -> &mut Self {
        self.set(key, quote(text))
    }

    fn set_list(&mut self, key: &str, items: &[String]) -> &mut Self {
        self.set(key, format!("[{}]", items.iter().map(|item| quote(item)).collect::<Vec<_>>().join(", ")))
    }
}

impl Importer<'_> {
    /// Whether the scenario took it.
    fn apply(&mut self, edit: &Edit) -> bool {
        let edited = self.scenario.with_all(edit.values.iter().map(|(path, value)| (path, value)));
        match edited {
            Ok(scenario) => self.scenario = scenario,
            Err(problems) => {
                self.remark(RemarkKind::Refused, format!("The scenario cannot take {}: {}", edit.part, problems[0]));
                return false;
            }
        }
        true
    }

    fn remark(&mut self, kind: RemarkKind, message: String) {
        let remark = Remark::new(kind, message);
        if self.remarks.last() != Some(&remark) {
            self.remarks.push(remark);
        }
    }

    fn keep_within<T>(&mut self, limit: Limit, parts: &mut Vec<T>) {
        if let Err(problem) = limit.check(parts.len()) {
            self.remark(RemarkKind::Refused, format!("Only the first are taken: {problem}."));
            parts.truncate(limit.max);
        }
    }

    fn assume(&mut self, message: String) {
        self.remark(RemarkKind::Assumed, message);
    }

    /// A name that no part has yet, short enough for a number to follow it.
    fn free_name(&self, wanted: &str) -> String {
        let wanted = crate::words::printable(wanted);
        self.scenario.free_name(&wanted[..wanted.floor_char_boundary(58)])
    }
}

fn blank() -> Scenario {
    let text = format!("format = {FORMAT}\ntitle = \"Imported from real servers\"\nduration = \"10min\"\n");
    Scenario::parse(&text).expect("a test imports into it")
}

fn changes(before: &Scenario, after: &Scenario) -> Vec<Change> {
    let change = |path: String| {
        let (from, to) = (before.spelled(&path), after.spelled(&path)?);
        (from.as_ref() != Some(&to)).then_some(Change { path, from, to })
    };
    after.paths().into_iter().filter(|path| after.is_set(path) || before.is_set(path)).filter_map(change).collect()
}

fn as_text<S: serde::Serializer>(scenario: &Option<Scenario>, serializer: S) -> Result<S::Ok, S::Error> {
    scenario.as_ref().map(Scenario::text).serialize(serializer)
}

/// Four digits are as many as two samples can give.
fn rounded(figure: f64) -> f64 {
    pghorizon_scenario::units::significant(figure, 4)
}
