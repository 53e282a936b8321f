//! Any lines as edits: `PATH=VALUE` sets, `PATH=>NAME` renames and a bare path removes.
#![no_main]

use std::sync::LazyLock;

use pghorizon_scenario::{Scenario, path};

static START: LazyLock<Scenario> =
    LazyLock::new(|| Scenario::parse(include_str!("../../crates/scenario/tests/fixtures/every-path.toml")).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut scenario = START.clone();
    for line in text.lines().take(6) {
        let edited = match path::split_assignment(line) {
            Ok((path, value)) => match value.strip_prefix('>') {
                Some(name) => scenario.rename(path, name),
                None => scenario.adjust(path, value).or_else(|_| scenario.with(path, value)),
            },
            Err(_) => scenario.without(line),
        };
        scenario = edited.unwrap_or(scenario);
    }
    assert_eq!(Scenario::parse(scenario.text()).unwrap().model(), scenario.model());
});
