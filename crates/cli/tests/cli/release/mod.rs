//! Everything that release 0.1.0 took and gave still works. Additions are allowed.

mod api;

use std::collections::BTreeSet;

use pghorizon_scenario::{Scenario, fields};
use rayon::prelude::*;
use serde_json::Value;

use crate::support::{Folder, Outcome, outcome, pghorizon};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/release-0.1.0");

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{FIXTURES}/{name}")).unwrap().replace("\r\n", "\n")
}

/// Runs a command among the fixtures.
fn run(line: &str) -> Outcome {
    outcome(Folder::new().command(&line.split(' ').collect::<Vec<_>>()).current_dir(FIXTURES))
}

#[test]
fn every_command_flag_and_choice_is_taken() {
    // Arguments are checked in order, so `--help` is reached only if those before it are good.
    for unknown in ["walk", "run --pace 19", "run --format yaml", "solve collapse cores"] {
        assert!(run(&format!("{unknown} --help")).refused().contains("error"), "{unknown}");
    }
    for line in fixture("commands.txt").lines() {
        assert_eq!(run(&format!("{line} --help")).status, 0, "{line}");
    }
}

#[test]
fn every_json_field_is_given_with_its_type() {
    for group in fixture("json.txt").split("\n\n") {
        let (commands, released): (Vec<_>, Vec<_>) = group.lines().partition(|line| line.starts_with("$ "));
        let today: BTreeSet<String> = commands.par_iter().flat_map(|command| fields_given(&command[2..])).collect();
        let missing: Vec<_> = released.into_iter().filter(|field| !today.contains(*field)).collect();
        assert!(missing.is_empty(), "{} and its like no longer give {missing:#?}", commands[0]);
    }
}

fn fields_given(command: &str) -> BTreeSet<String> {
    let outcome = run(command);
    let json = serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{command}: {outcome:#?}"));
    let mut found = BTreeSet::new();
    collect_fields(&json, "", &mut found);
    found
}

fn collect_fields(value: &Value, path: &str, found: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            // A series is thousands of numbers, and one of them shows the type.
            let count = if path.starts_with("/series/") { 1 } else { items.len() };
            items.iter().take(count).for_each(|item| collect_fields(item, &format!("{path}[]"), found));
            "array"
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| collect_fields(field, &format!("{path}/{}", unnamed(key)), found));
            "object"
        }
    };
    // Where the release gave only null, the field's type is not known, and any will do.
    found.extend([format!("{path} {kind}"), format!("{path} null")]);
}

/// `subscription.feed.part.0.lag_s` as `subscription.*.part.*.lag_s`.
fn unnamed(key: &str) -> String {
    let mut keys: Vec<_> = key.split('.').collect();
    if let ["workload" | "subscription" | "node" | "standby", name, _, ..] = keys.as_mut_slice() {
        *name = "*";
    }
    if let [_, _, "part", number, _, ..] = keys.as_mut_slice() {
        *number = "*";
    }
    keys.join(".")
}

#[test]
fn every_csv_column_is_given_in_its_order() {
    for group in fixture("csv.txt").split("$ ").skip(1) {
        let (command, released) = group.trim().split_once('\n').unwrap();
        let csv = run(command).ok();
        let mut today = csv.lines().next().unwrap().split(',');
        for column in released.split(',') {
            assert!(today.any(|it| it == column), "{command}: {column}");
        }
    }
}

#[test]
fn every_scenario_path_takes_its_values() {
    for line in fixture("paths.txt").lines() {
        let (pattern, values) = line.split_once(' ').unwrap();
        let field = fields().iter().find(|field| field.pattern() == pattern).expect(pattern);
        for value in values.split(' ') {
            assert_eq!(field.parse(value).err(), None, "{pattern}={value}");
        }
    }
}

#[test]
fn every_preset_keeps_its_name() {
    let list = pghorizon(&["presets", "--format", "json"]).json();
    for name in fixture("names.txt").lines() {
        assert!(list["presets"].as_array().unwrap().iter().any(|preset| preset["name"] == name), "{name}");
    }
}

#[test]
fn the_text_of_every_preset_opens_unchanged_and_runs() {
    for preset in fixture("presets.txt").split("==> ").skip(1) {
        let (name, text) = preset.split_once('\n').unwrap();
        let scenario = Scenario::parse(text).expect(name);
        assert_eq!(scenario.text(), text);
        pghorizon_analysis::Trial::default().finish(&scenario).expect(name);
    }
}

#[test]
fn links_open() {
    let packed = include_str!("../../../../scenario/tests/fixtures/link-1.txt").trim();
    assert!(run(&format!("export https://example.org/#playground?scenario={packed}")).ok().contains("SUBSCRIPTION"));
    assert!(run(&format!("rows {}", fixture("history-link.txt").trim())).ok().contains("TRUNCATE"));
}
