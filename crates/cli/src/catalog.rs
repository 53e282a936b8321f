//! Every scenario that is built into the command: the presets, and each case of the evidence.

use pghorizon_evidence as evidence;
use pghorizon_scenario::{Scenario, nearest, presets};

pub fn find(name: &str) -> Option<Scenario> {
    presets::find(name).map(|preset| preset.scenario()).or_else(|| evidence::find(name).map(|case| case.scenario()))
}

/// What to try instead of a name that no preset has.
pub fn suggest(name: &str) -> String {
    let presets = presets::all().iter().chain(presets::questions()).map(|preset| preset.name.to_owned());
    let names: Vec<String> = presets.chain(evidence::presets().map(|case| case.name())).collect();
    match nearest(name, names.iter().map(String::as_str)) {
        Some(near) => format!("did you mean the preset `{near}`?"),
        None => "`pghorizon presets` lists the presets".to_owned(),
    }
}
