//! The scenarios that come with the page.

use pghorizon_playground::chart::Measured;
use pghorizon_playground::tour;
use pghorizon_scenario::{Problem, Problems, Scenario, presets};

use super::{Document, later};
use crate::ui::{Mark, Shared};

const EMPTY: &str = "format = 1\ntitle = \"A new scenario\"\nduration = \"10min\"\n";

pub(super) fn text(name: &str) -> Option<&'static str> {
    let questions = later::fetched().map_or(&[][..], |later| later.questions);
    let preset = presets::all().iter().chain(questions).find(|preset| preset.name == name);
    preset.map(|preset| preset.text).or((name == "empty").then_some(EMPTY))
}

/// Whether a scenario is that preset, unedited.
pub fn is_preset(scenario: &Scenario, name: &str) -> bool {
    text(name) == Some(scenario.text())
}

/// One of `presets`, or `empty`.
pub fn preset(name: &str) -> Result<Document, Problems> {
    let missing = || later::fetched().err().unwrap_or_else(unknown);
    Ok(Document::new(Scenario::parse(text(name).ok_or_else(missing)?)?))
}

/// A measured case, by its name `STUDY/CASE`. The Playground reaches this through `lazy`, since it brings in the data.
pub fn case(name: &str) -> Option<Document> {
    let case = pghorizon_evidence::find(name)?;
    let how = if case.study.is_published() { "as published" } else { "as recorded" };
    let measured = case.marks().into_iter().map(|series| Measured {
        series: series.path.to_owned(),
        label: series.basis.map_or(format!("measured, {how}"), str::to_owned),
        points: series.marks.iter().map(|mark| Mark { from: mark.from_s, to: mark.to_s, value: mark.value }).collect(),
    });
    let measured = Some(Shared::new(measured.collect()));
    Some(Document { case: Some(name.to_owned()), measured, ..Document::new(case.scenario()) })
}

pub(super) fn unknown() -> Problem {
    Problem::new("it names no preset that this page has")
}

/// What a first visit opens.
pub fn headline() -> Document {
    preset(tour::PRESET).expect("the tour is of a preset")
}
