//! The summary and the verdict of every built-in scenario, so that a change to the model shows as a diff.
//!
//! `UPDATE_SNAPSHOTS=1 cargo test -p pghorizon snapshots` rewrites the files, and `git diff --word-diff` shows what
//! moved.

use std::fs;
use std::path::Path;

use pghorizon_analysis::words::significant;
use pghorizon_analysis::{Report, Verdict};
use pghorizon_scenario::{Scenario, presets};
use rayon::prelude::*;
use serde_json::{Value, json};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/snapshots");

#[test]
fn no_summary_or_verdict_has_moved() {
    let presets = presets::all().iter().chain(presets::questions());
    let mut files = vec![("presets".to_owned(), presets.map(|it| (it.name.to_owned(), it.scenario())).collect())];
    for study in pghorizon_evidence::studies() {
        files.push((study.name.to_string(), study.presets().map(|it| (it.name(), it.scenario())).collect::<Vec<_>>()));
    }
    let mut moved = Vec::new();
    for (file, scenarios) in files {
        let path = Path::new(FOLDER).join(format!("{file}.txt"));
        let today: String = scenarios.par_iter().map(|(name, scenario)| snapshot(name, scenario)).collect();
        if std::env::var("UPDATE_SNAPSHOTS").as_deref() == Ok("1") {
            fs::write(&path, &today).unwrap();
        }
        let stored = fs::read_to_string(&path).unwrap_or_default().replace("\r\n", "\n");
        if stored != today {
            let first = stored.lines().zip(today.lines()).find(|(stored, today)| stored != today);
            let (stored, today) = first.unwrap_or(("(another number of lines)", ""));
            moved.push(format!("{file}.txt, first at\n- {stored}\n+ {today}"));
        }
    }
    assert!(moved.is_empty(), "{}\nIf that is meant, run again with UPDATE_SNAPSHOTS=1.", moved.join("\n"));
}

/// A line for each part of the summary and for each entry of the verdict.
fn snapshot(name: &str, scenario: &Scenario) -> String {
    let report = Report::new(scenario, None).unwrap();
    let mut lines = Vec::new();
    let mut parts = json!({});
    for (output, figure) in report.summary() {
        let (part, key) = output.path.rsplit_once('.').unwrap();
        parts[part][key] = json!(figure);
    }
    for (part, figures) in parts.as_object().unwrap() {
        lines.push(format!("{part} {}", show(figures)));
    }
    for (key, value) in json!(Verdict::last(&report)).as_object().unwrap() {
        let entries = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        lines.extend(entries.iter().map(|entry| format!("verdict.{key} {}", show(entry))));
    }
    let case = name.rsplit('/').next().unwrap();
    lines.iter().map(|line| format!("{case}: {line}\n")).collect::<String>() + "\n"
}

fn show(value: &Value) -> String {
    match value {
        Value::Number(number) => significant(number.as_f64().unwrap(), 6).to_string(),
        Value::Array(items) => format!("[{}]", items.iter().map(show).collect::<Vec<_>>().join(" ")),
        Value::Object(fields) => {
            let fields: Vec<_> = fields.iter().map(|(key, value)| format!("{key}={}", show(value))).collect();
            format!("{{ {} }}", fields.join(" "))
        }
        other => other.to_string(),
    }
}
