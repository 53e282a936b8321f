//! Turns a reading into a scenario. Each part has an edit of its own, so that one that the scenario refuses
//! costs only itself.

mod describe;
mod faults;
mod feeds;
mod record;
mod runs;
mod samples;
mod servers;
mod settings;
mod tables;
mod upgrade;
mod workloads;

use std::collections::{BTreeMap, BTreeSet};

use pghorizon_scenario::limits::Limit;
use pghorizon_scenario::path::Path;
use pghorizon_scenario::{FORMAT, Scenario, Section, quote};
use serde::Serialize;

pub use self::tables::find_table;
pub use self::upgrade::Upgrade;
use crate::activity::{self, Tables};
use crate::diagnose::{Case, Diagnosis, Kind};
use crate::reading::{Reading, Remark, RemarkKind};

/// What a paste said, and what it would do to a scenario.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Import {
    format: u32,
    #[serde(flatten)]
    pub diagnosis: Diagnosis,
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
    let tables = activity::of(&reading);
    let case = Case::examine(&reading, &tables);
    let (places, queued, named, marks, modelled, unloaded, remarks, curves) = Default::default();
    let mut importer = Importer {
        reading: &reading,
        tables: &tables,
        case: &case,
        target,
        scenario: start.clone(),
        queued,
        named,
        marks,
        modelled,
        places,
        unloaded,
        remarks,
        curves,
    };
    let is_usable = reading.is_usable();
    if is_usable {
        importer.build();
    }
    let (diagnosis, Importer { scenario, remarks, curves, .. }) = (case.diagnosis(), importer);
    reading.remarks.extend(remarks);
    let changes = changes(&start, &scenario);
    let has_parts = target.into.is_some() || !scenario.model().nodes.is_empty();
    let scenario = (is_usable && has_parts).then_some(scenario);
    let changes = if scenario.is_some() { changes } else { Vec::new() };
    Import { format: FORMAT, diagnosis, read, reading, changes, curves, scenario }
}

impl std::fmt::Display for Change {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} = {}", self.path, self.to)?;
        self.from.iter().filter(|from| *from != "none").try_for_each(|from| write!(f, " (was {from})"))
    }
}

impl Import {
    /// Whether the paste gave neither a scenario nor anything to diagnose.
    pub fn is_empty(&self) -> bool {
        self.scenario.is_none() && !self.reading.shows_state()
    }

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
    /// By server.
    tables: &'a [Tables<'a>],
    case: &'a Case<'a>,
    target: Target<'a>,
    /// Without the edits that are queued.
    scenario: Scenario,
    queued: Vec<Edit>,
    /// The names that new parts have been given.
    named: BTreeSet<String>,
    /// By the path of each `assumed`, whether each input belongs in it.
    marks: BTreeMap<String, BTreeMap<&'static str, bool>>,
    /// The kind and subject of each finding that the scenario starts with.
    modelled: BTreeSet<(Kind, String)>,
    places: servers::Places,
    /// New workloads whose load nothing has given yet.
    unloaded: BTreeSet<String>,
    remarks: Vec<Remark>,
    curves: Vec<Curve>,
}

/// Values for one part, by their paths, spelled as `--set` takes them.
#[derive(Clone)]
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
    fn build(&mut self) {
        self.place_servers();
        let feeds = self.find_feeds();
        let carried = self.add_workloads(&feeds);
        self.add_feeds(&feeds, &carried);
        self.add_standbys();
        self.apply_runs();
        self.apply_settings();
        self.apply_wal_rates();
        self.apply_samples(&feeds);
        self.assume_loads();
        self.apply_faults(&feeds);
        self.mark_health_and_machine(&feeds);
        self.apply_marks();
        self.apply_exported_limits();
        self.record(&feeds);
    }

    /// Queues an edit. Parsing the scenario takes time in proportion to its length, so edits are applied in batches.
    fn apply(&mut self, edit: &Edit) {
        self.queued.extend((!edit.values.is_empty()).then(|| edit.clone()));
    }

    /// With all edits so far.
    fn scenario(&mut self) -> Scenario {
        let queued = std::mem::take(&mut self.queued);
        self.try_edits(&queued);
        self.scenario.clone()
    }

    /// Applies edits together. If that fails, it halves them until each invalid edit is found and reported.
    fn try_edits(&mut self, edits: &[Edit]) {
        let values = edits.iter().flat_map(|edit| &edit.values).map(|(path, value)| (path, value));
        match (edits, (!edits.is_empty()).then(|| self.scenario.with_all(values))) {
            (_, None) => {}
            (_, Some(Ok(scenario))) => self.scenario = scenario,
            ([edit], Some(Err(problems))) => {
                self.remark(
                    RemarkKind::Refused,
                    format!("The imported values for {} cannot be used: {}", edit.part, problems[0]),
                );
            }
            (_, Some(Err(_))) => edits.chunks(edits.len().div_ceil(2)).for_each(|half| self.try_edits(half)),
        }
    }

    /// Records whether an input of a server, workload or subscription is an assumed value.
    fn mark(&mut self, section: Section, name: &str, input: &'static str, is_assumed: bool) {
        let part = if section == Section::Run { Path::default() } else { Path::of(section, name) };
        self.marks.entry(part.field("assumed").to_string()).or_default().insert(input, is_assumed);
    }

    /// Marks that the paste has no bearing on stay as they are.
    fn apply_marks(&mut self) {
        let scenario = self.scenario();
        for (path, marks) in
            std::mem::take(&mut self.marks).into_iter().filter(|(path, _)| scenario.field(path).is_ok())
        {
            let old = scenario.get(&path).map(|value| value.list().to_vec()).unwrap_or_default();
            let kept = old.iter().filter(|input| !marks.contains_key(input.as_str())).cloned();
            let new: Vec<String> = kept
                .chain(marks.iter().filter(|(_, is_assumed)| **is_assumed).map(|(input, _)| input.to_string()))
                .collect();
            if new != old {
                self.apply(Edit { part: Path::default(), values: Vec::new() }.set_list(&path, &new));
            }
        }
    }

    fn remark(&mut self, kind: RemarkKind, message: String) {
        let remark = Remark::new(kind, message);
        if self.remarks.last() != Some(&remark) {
            self.remarks.push(remark);
        }
    }

    fn keep_within<T>(&mut self, limit: Limit, parts: &mut Vec<T>) {
        if let Err(problem) = limit.check(parts.len()) {
            self.remark(RemarkKind::Refused, format!("Only the first ones are imported: {problem}."));
            parts.truncate(limit.max);
        }
    }

    fn assume(&mut self, message: String) {
        self.remark(RemarkKind::Assumed, message);
    }

    /// A name that no part has yet, short enough for a number to follow it.
    fn free_name(&mut self, wanted: &str) -> String {
        let wanted = crate::words::printable(wanted);
        let wanted = &wanted[..wanted.floor_char_boundary(58)];
        let mut names = [wanted.to_owned()].into_iter().chain((2..).map(|copy| format!("{wanted}{copy}")));
        let name = names.find(|name| self.named.insert(name.clone()) && self.scenario.free_name(name) == *name);
        name.unwrap_or_default()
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
