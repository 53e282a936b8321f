//! Sweeps and solvers, held against plain runs.

mod solve;
mod sweep;

use pghorizon_scenario::{Scenario, presets};

fn collapse(changes: &[(&str, &str)]) -> Scenario {
    presets::find("collapse").unwrap().scenario().with_all(changes.iter().copied()).unwrap()
}
