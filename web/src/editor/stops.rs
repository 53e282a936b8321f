//! Where the sliders stop. A typed value may lie anywhere in its field's range.

use pghorizon_scenario::{Field, Section};

const SPANS_S: [f64; 12] = [0.0, 1.0, 5.0, 10.0, 20.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0, 3600.0];
const DURATIONS_S: [f64; 11] =
    [30.0, 60.0, 120.0, 300.0, 600.0, 1800.0, 3600.0, 21_600.0, 86_400.0, 604_800.0, 2_592_000.0];
const SCALES: [f64; 12] = [1.0, 2.0, 5.0, 10.0, 20.0, 30.0, 60.0, 100.0, 200.0, 300.0, 500.0, 1000.0];

/// `None` for a field that has no slider.
pub fn of(field: &Field) -> Option<Vec<f64>> {
    Some(match (field.section, field.name()) {
        (Section::Run, "duration") => DURATIONS_S.to_vec(),
        (Section::Workload, "clients") => counts(0, 32, &[40.0, 48.0, 64.0, 96.0, 128.0]),
        (Section::Workload, "scale") => SCALES.to_vec(),
        (Section::Subscription, "split") => counts(1, 16, &[20.0, 24.0, 32.0]),
        (Section::Subscription | Section::Standby, _) if field.main && field.quantity().is_some() => SPANS_S.to_vec(),
        _ => return None,
    })
}

pub fn workers() -> Vec<f64> {
    counts(0, 16, &[])
}

fn counts(first: u32, last: u32, more: &[f64]) -> Vec<f64> {
    (first..=last).map(f64::from).chain(more.iter().copied()).collect()
}
