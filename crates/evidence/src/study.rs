//! The studies' data files.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use pghorizon_scenario::{Scenario, quote};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::figure::Point;
use crate::recording::Recording;

#[derive(Clone, Debug, Deserialize)]
pub struct Study {
    /// Its file's name.
    #[serde(skip)]
    pub name: &'static str,
    pub title: String,
    /// Who measured it, and where that was published.
    pub source: String,
    pub hardware: String,
    /// What was done, and what is assumed where the source is silent.
    pub notes: Vec<String>,
    /// Whether each prediction is the mean over the phases of retention's rounds, in fitting and in judging alike.
    /// The moments at which xmin advances are a matter of chance, and change TPS by several per cent.
    #[serde(default)]
    pub(crate) over_phases: bool,
    scenario: String,
    /// Values of the scenario that were fitted, by path.
    #[serde(skip)]
    pub unknowns: BTreeMap<String, f64>,
    #[serde(rename = "case")]
    pub cases: Vec<Case>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub name: String,
    /// Its name for people.
    pub title: String,
    pub role: Role,
    #[serde(default)]
    pub note: String,
    /// Whether it ran something that the model cannot express.
    #[serde(default)]
    pub(crate) unmodelled: bool,
    /// How it differs from the study's scenario: values by path, and events to add.
    #[serde(default)]
    set: BTreeMap<String, String>,
    #[serde(default)]
    events: String,
    pub points: Vec<Point>,
    #[serde(default)]
    pub(crate) recording: Recording,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// May be used to set constants.
    Fit,
    /// Only ever predicted.
    Check,
    /// Shown, with no bound.
    Context,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fit => "fit",
            Self::Check => "check",
            Self::Context => "context",
        }
    }
}

/// A case, which can be opened like any other preset.
#[derive(Clone, Copy, Debug)]
pub struct Preset<'a> {
    pub study: &'a Study,
    pub case: &'a Case,
}

impl Preset<'_> {
    /// `STUDY/CASE`.
    pub fn name(&self) -> String {
        format!("{}/{}", self.study.name, self.case.name)
    }

    pub fn scenario(&self) -> Scenario {
        let (study, case) = (self.study, self.case);
        let (title, source) = (quote(&format!("{}: {}", study.title, case.title)), quote(&study.source));
        let body = study.scenario.replacen('\n', &format!("\ntitle = {title}\ndescription = {source}\n"), 1);
        let text = if case.events.is_empty() { body } else { format!("{body}\n{}", case.events) };
        let unknowns = study.unknowns.iter().map(|(path, value)| (path, value.to_string()));
        let values = unknowns.chain(case.set.iter().map(|(path, value)| (path, value.clone())));
        Scenario::parse(&text).and_then(|base| base.with_all(values)).expect("a test opens every case")
    }
}

impl Study {
    pub fn presets(&self) -> impl Iterator<Item = Preset<'_>> {
        self.cases.iter().map(move |case| Preset { study: self, case })
    }

    /// The subject of the pgsql-hackers thread in which it was published.
    pub fn thread(&self) -> Option<&str> {
        Some(self.source.split_once("thread “")?.1.split_once('”')?.0)
    }

    /// Whether its figures come from a post rather than from a recording.
    pub fn is_published(&self) -> bool {
        !self.name.starts_with("recorded-")
    }
}

pub fn studies() -> &'static [Study] {
    macro_rules! studies {
        ($($name:literal)*) => {
            [$(($name, include_str!(concat!("../data/", $name, ".toml")))),*]
        };
    }
    static STUDIES: LazyLock<Vec<Study>> = LazyLock::new(|| {
        let files = studies!(
            "parallel-apply" "retention-limit" "row-filter-split" "early-retention" "standby-feedback" "parallel-drain"
            "table-sync" "recorded-retention" "recorded-outage" "recorded-pinned" "recorded-feedback" "recorded-drain"
            "recorded-sync" "recorded-wal" "recorded-commit" "recorded-storage" "recorded-faults" "recorded-apply-cost"
            "recorded-copy-cost" "recorded-decoding"
        );
        let mut unknowns: BTreeMap<String, _> = read(include_str!("../data/unknowns.toml"));
        let study = |(name, text)| Study { name, unknowns: unknowns.remove(name).unwrap_or_default(), ..read(text) };
        files.into_iter().map(study).collect()
    });
    &STUDIES
}

/// Every case of every study.
pub fn presets() -> impl Iterator<Item = Preset<'static>> {
    studies().iter().flat_map(Study::presets)
}

pub fn find(name: &str) -> Option<Preset<'static>> {
    let (study, case) = name.split_once('/')?;
    presets().find(|preset| preset.study.name == study && preset.case.name == case)
}

pub(crate) fn read<T: DeserializeOwned>(text: &str) -> T {
    toml_edit::de::from_str(text).unwrap_or_else(|error| panic!("a test reads every data file: {}", error.message()))
}
