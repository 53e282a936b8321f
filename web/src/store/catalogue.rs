//! The scenarios that come with the page.

use pghorizon_scenario::{Problem, Problems, Scenario, presets};

use super::Document;

const EMPTY: &str = "format = 1\ntitle = \"A new scenario\"\nduration = \"10min\"\n";

/// A heading of the menu, with the name and title of each of its presets.
pub struct Group {
    pub title: String,
    pub presets: Vec<(String, String)>,
}

pub fn groups() -> Vec<Group> {
    let titled = |preset: &presets::Preset| (preset.name.to_owned(), preset.scenario().title().to_owned());
    let empty = ("empty".to_owned(), "Start from nothing".to_owned());
    vec![
        Group { title: "Presets".to_owned(), presets: presets::all().iter().map(titled).chain([empty]).collect() },
        Group { title: "Operators' questions".to_owned(), presets: presets::questions().iter().map(titled).collect() },
    ]
}

pub fn find(name: &str) -> Result<Document, Problems> {
    let text = if name == "empty" { Some(EMPTY) } else { presets::find(name).map(|preset| preset.text) };
    let text = text.ok_or_else(|| Problem::new("it names no preset that this page has"))?;
    Ok(Document { preset: Some(name.to_owned()), ..Document::new(Scenario::parse(text)?) })
}

/// What a first visit opens.
pub(super) fn headline() -> Document {
    find("collapse").expect("the collapse is a preset")
}

/// A scenario from a link or a file is a preset again if it has the text of one.
pub(super) fn recognise(scenario: Scenario) -> Document {
    let preset = presets::all().iter().chain(presets::questions()).find(|preset| preset.text == scenario.text());
    Document { preset: preset.map(|preset| preset.name.to_owned()), ..Document::new(scenario) }
}
