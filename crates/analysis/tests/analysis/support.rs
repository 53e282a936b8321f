use pghorizon_analysis::{RemedyKind, Report, Verdict, remedies};
use pghorizon_scenario::{Scenario, presets};

/// A preset with some values changed.
pub fn scenario(preset: &str, changes: &[(&str, &str)]) -> Scenario {
    presets::find(preset).unwrap().scenario().with_all(changes.iter().copied()).unwrap()
}

pub fn file(name: &str) -> Scenario {
    let path = format!("{}/tests/scenarios/{name}.toml", env!("CARGO_MANIFEST_DIR"));
    Scenario::parse(&std::fs::read_to_string(path).unwrap()).unwrap()
}

pub fn run(preset: &str, changes: &[(&str, &str)]) -> Report {
    report(&scenario(preset, changes))
}

pub fn report(scenario: &Scenario) -> Report {
    Report::new(scenario, None).unwrap()
}

/// The collapse's servers with a measured apply throughput of 5,000 TPS, so that no fitted constant decides a test.
pub fn paced(rate_tps: f64, changes: &[(&str, &str)]) -> Scenario {
    let paced = [("workload.orders.rate", rate_tps.to_string()), ("subscription.feed.apply_tps", "5000".into())];
    scenario("collapse", changes).with_all(paced).unwrap()
}

pub fn with_outage(scenario: &Scenario, at_s: f64, for_s: f64) -> Scenario {
    scenario.add_event(at_s, &[("outage.subscription", "feed".into()), ("outage.for", format!("{for_s}s"))]).unwrap()
}

pub fn every_preset() -> impl Iterator<Item = (&'static str, Scenario)> {
    presets::all().iter().chain(presets::questions()).map(|preset| (preset.name, preset.scenario()))
}

#[track_caller]
pub fn figure(report: &Report, path: &str) -> f64 {
    report.figure(path).unwrap().number().unwrap_or_else(|| panic!("{path} never happens"))
}

/// A series' value at a time.
#[track_caller]
pub fn at(report: &Report, path: &str, t_s: f64) -> f64 {
    report.values(path).unwrap()[report.index_at(t_s)]
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual / expected - 1.0).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "`{words}` is not in: {text}");
}

pub const HOUR: f64 = 3_600.0;
pub const GB: f64 = 1024.0 * 1024.0 * 1024.0;
pub const RETENTION_OFF: (&str, &str) = ("subscription.feed.retain_dead_tuples", "false");

pub fn chain(verdict: &Verdict) -> String {
    verdict.causes.iter().map(|cause| format!("{} ", cause.text)).collect()
}

pub fn offered(report: &Report) -> Vec<RemedyKind> {
    remedies(report).iter().map(|remedy| remedy.kind).collect()
}

pub fn peak(report: &Report, path: &str) -> f64 {
    report.values(path).unwrap().into_iter().fold(0.0, f64::max)
}
