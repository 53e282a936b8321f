//! One module for each behaviour.

mod additions;
mod controls;
mod edits;
mod errors;
mod events;
mod faults;
mod limits;
mod links;
mod postgres;
mod properties;
mod quorum;
mod reading;
mod showing;
mod sliders;
mod undo;
mod units;
mod versions;

use pghorizon_scenario::{Problems, Scenario, presets};

/// A file with one of every kind of part.
const FORMAT_1: &str = include_str!("../fixtures/format-1.toml");

fn full() -> Scenario {
    parse(FORMAT_1)
}

fn collapse() -> Scenario {
    presets::find("collapse").unwrap().scenario()
}

#[track_caller]
fn parse(text: &str) -> Scenario {
    Scenario::parse(text).unwrap_or_else(|problems| panic!("{problems}\n{text}"))
}

/// A scenario with `PATH=VALUE` pairs set, separated by semicolons.
fn with(scenario: &Scenario, sets: &str) -> Result<Scenario, Problems> {
    let sets = sets.split(';').filter(|set| !set.trim().is_empty());
    scenario.with_all(sets.map(|set| pghorizon_scenario::path::split_assignment(set).unwrap()))
}

#[track_caller]
fn assert_refused(result: Result<Scenario, Problems>, wanted: &str) {
    let message = result.expect_err(wanted).to_string();
    assert!(message.contains(wanted), "no `{wanted}` in: {message}");
}
