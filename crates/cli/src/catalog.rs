//! Every scenario that is built into the command.

use pghorizon_scenario::{Scenario, presets};

/// Presets that belong together.
pub struct Group {
    pub title: &'static str,
    pub presets: Vec<(String, Scenario)>,
}

pub fn groups() -> Vec<Group> {
    let read =
        |list: &[presets::Preset]| list.iter().map(|preset| (preset.name.to_owned(), preset.scenario())).collect();
    vec![
        Group { title: "Presets", presets: read(presets::all()) },
        Group { title: "Operators' questions", presets: read(presets::questions()) },
    ]
}

pub fn find(name: &str) -> Option<Scenario> {
    // The common ones first, which spares reading the rest.
    presets::find(name).map(|preset| preset.scenario()).or_else(|| {
        groups().into_iter().flat_map(|group| group.presets).find(|preset| preset.0 == name).map(|preset| preset.1)
    })
}

/// What to try instead of a name that no preset has.
pub fn suggest(name: &str) -> String {
    let names = groups().into_iter().flat_map(|group| group.presets).map(|preset| preset.0).collect::<Vec<_>>();
    match pghorizon_scenario::nearest(name, names.iter().map(String::as_str)) {
        Some(near) => format!("did you mean the preset `{near}`?"),
        None => "`pghorizon presets` lists the presets".to_owned(),
    }
}
