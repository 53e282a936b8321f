//! The scenarios that come with the page.

use pghorizon_scenario::presets::{self, Preset};
use pghorizon_scenario::{Problem, Problems, Scenario};

use super::Document;
use crate::instrument::Measured;
use crate::ui::Mark;

const EMPTY: &str = "format = 1\ntitle = \"A new scenario\"\nduration = \"10min\"\n";

/// Each heading of the menu, with the name and title of its presets.
pub fn menu() -> [(&'static str, Vec<(&'static str, String)>); 3] {
    let titled = |presets: &[Preset]| presets.iter().map(|it| (it.name, it.scenario().title().to_owned())).collect();
    [
        ("The collapse and its cures", titled(presets::all())),
        ("Operators' questions", titled(presets::questions())),
        ("Your own", vec![("empty", "Start from nothing".to_owned())]),
    ]
}

pub fn preset(name: &str) -> Result<Document, Problems> {
    let text = if name == "empty" { Some(EMPTY) } else { presets::find(name).map(|preset| preset.text) };
    Ok(Document { preset: Some(name.to_owned()), ..Document::new(Scenario::parse(text.ok_or_else(unknown)?)?) })
}

/// A measured case, by its name `STUDY/CASE`. The Playground reaches this through `lazy`, since it brings in the data.
pub fn case(name: &str) -> Option<Document> {
    let case = pghorizon_evidence::find(name)?;
    let label = if case.study.is_published() { "measured, as published" } else { "measured, as recorded" };
    let measured = case.marks().into_iter().map(|series| Measured {
        series: series.path.to_owned(),
        label: label.to_owned(),
        points: series.marks.iter().map(|mark| Mark { from: mark.from_s, to: mark.to_s, value: mark.value }).collect(),
    });
    Some(Document { case: Some(name.to_owned()), ..Document::measured(case.scenario(), measured.collect()) })
}

pub(super) fn unknown() -> Problem {
    Problem::new("it names no preset that this page has")
}

/// What a first visit opens.
pub(super) fn headline() -> Document {
    preset("collapse").expect("the collapse is a preset")
}

/// A scenario from a link or a file is a preset again if it has the text of one.
pub(super) fn recognise(scenario: Scenario) -> Document {
    let preset = presets::all().iter().chain(presets::questions()).find(|preset| preset.text == scenario.text());
    Document { preset: preset.map(|preset| preset.name.to_owned()), ..Document::new(scenario) }
}
