mod collected;
mod diagnosis;
mod export;
mod healthy;
mod import;
mod layouts;
mod limits;
mod logs;
mod pgbench;
mod recording;
mod saving;
mod settings;
mod sql;
mod statements;
mod views;

use pghorizon_analysis::{Report, Verdict};
use pghorizon_paste::reading::RemarkKind;
use pghorizon_paste::{Finding, Import, Kind, Reading, Source, Target};
use pghorizon_scenario::Scenario;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples");

fn sample(name: &str) -> String {
    std::fs::read_to_string(format!("{SAMPLES}/{name}")).unwrap()
}

fn read(text: &str) -> Reading {
    pghorizon_paste::read(&[Source { name: "paste", text }], None)
}

/// The remarks of one kind, a line each.
fn said(reading: &Reading, kind: RemarkKind) -> String {
    reading.remarks.iter().filter(|remark| remark.kind == kind).map(|remark| format!("{}\n", remark.message)).collect()
}

#[track_caller]
fn assert_says(reading: &Reading, kind: RemarkKind, words: &str) {
    assert!(said(reading, kind).contains(words), "no {kind:?} with {words:?} in {:#?}", reading.remarks);
}

fn imported(text: &str, into: Option<&Scenario>) -> Import {
    pghorizon_paste::import(read(text), Target { into, server: None })
}

fn preset(name: &str) -> Scenario {
    pghorizon_scenario::presets::find(name).unwrap().scenario()
}

const MB: f64 = 1_048_576.0;
const GB: f64 = 1024.0 * MB;

/// A finding that must be there, with some of its figures.
#[track_caller]
fn found(import: &Import, kind: Kind, subject: &str, figures: &[(&str, f64)]) -> Finding {
    let findings = &import.diagnosis.findings;
    let finding = findings.iter().find(|it| it.kind == kind && it.subject == subject);
    let finding =
        finding.unwrap_or_else(|| panic!("no {kind:?} of {subject} in {findings:#?}\n{:#?}", import.reading.remarks));
    for (name, expected) in figures {
        let is_near =
            finding.figures.get(*name).is_some_and(|actual| (actual - expected).abs() <= 0.005 * expected.abs());
        assert!(is_near, "{name} is not {expected} in {finding:#?}");
    }
    finding.clone()
}

fn run(import: &Import) -> Report {
    Report::new(import.scenario.as_ref().unwrap(), Some(1.0)).unwrap()
}

fn verdict(import: &Import) -> Verdict {
    Verdict::last(&run(import))
}
