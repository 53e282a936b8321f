//! The wasm inside `dist/pghorizon.mjs`. `js/pghorizon.ts` is what its users see.

#![cfg(target_arch = "wasm32")]

use pghorizon_analysis::Report;
use pghorizon_scenario::{Scenario, presets};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn preset_names() -> Vec<String> {
    presets::all().iter().chain(presets::questions()).map(|preset| preset.name.to_owned()).collect()
}

#[wasm_bindgen]
pub fn preset_text(name: &str) -> Option<String> {
    presets::find(name).map(|preset| preset.text.to_owned())
}

/// What `pghorizon run --format json` prints, with each of `paths` set to its entry of `values`.
#[wasm_bindgen]
pub fn run_json(
    text: &str,
    paths: Vec<String>,
    values: Vec<String>,
    interval_s: Option<f64>,
) -> Result<String, JsError> {
    let scenario = Scenario::parse(text)?.with_all(paths.iter().zip(&values))?;
    Ok(Report::new(&scenario, interval_s)?.to_json())
}
