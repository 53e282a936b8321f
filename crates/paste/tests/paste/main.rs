mod limits;
mod pgbench;
mod saving;
mod sql;
mod statements;
mod views;

use pghorizon_paste::reading::RemarkKind;
use pghorizon_paste::{Reading, Source};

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
