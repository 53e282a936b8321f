//! What a runbook says and refuses. `crates/lab` runs runbooks on real servers.

mod harms;
mod refusals;
mod upgrade;
mod waits;

use pghorizon_analysis::{Progress, finish};
use pghorizon_paste::export::{Plan, Stage};
use pghorizon_paste::{Source, Target};
use pghorizon_runbook::Refusal;
use pghorizon_scenario::Scenario;

const SPLIT: (&str, &str) = ("subscription.feed.split", "2");
const RETAIN: (&str, &str) = ("subscription.feed.retain_dead_tuples", "true");

/// See `collected/README.md`.
fn collected(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/collected/{name}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn pair() -> String {
    collected("19-db1") + &collected("19-db2")
}

/// The paste, as if the servers had differed so.
#[track_caller]
fn pair_with(old: &str, new: &str) -> String {
    assert!(pair().contains(old), "{old}");
    pair().replace(old, new)
}

fn imported(text: &str) -> Scenario {
    let reading = pghorizon_paste::read(&[Source { name: "psql", text }], None);
    pghorizon_paste::import(reading, Target::default()).scenario.unwrap()
}

fn try_plan(scenario: &Scenario, values: &[(&str, &str)]) -> Result<Plan, Refusal> {
    let scenario = scenario.with_all(values.iter().copied()).unwrap();
    finish(pghorizon_runbook::plan(&scenario, &Default::default(), Progress::default()))
}

#[track_caller]
fn plan(text: &str, values: &[(&str, &str)]) -> Plan {
    try_plan(&imported(text), values).unwrap()
}

#[track_caller]
fn refusal(text: &str, values: &[(&str, &str)]) -> String {
    try_plan(&imported(text), values).unwrap_err().to_string()
}

/// That of the steps that go forward.
fn sql(plan: &Plan) -> String {
    plan.steps.iter().filter(|step| step.stage != Stage::Rollback).map(|step| step.sql.as_str()).collect()
}

#[track_caller]
fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "{part}\nis not in\n{text}");
}

#[track_caller]
fn assert_warns(plan: &Plan, part: &str) {
    assert_says(&plan.warnings.join("\n"), part);
}
