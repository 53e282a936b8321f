mod export;
mod import;
mod limits;
mod pgbench;
mod recording;
mod saving;
mod settings;
mod sql;
mod statements;
mod views;

use pghorizon_paste::reading::RemarkKind;
use pghorizon_paste::{Import, Reading, Source, Target};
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
