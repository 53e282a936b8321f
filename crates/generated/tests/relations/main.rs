//! What must hold between the answers for one scenario, and between those for two that hardly differ.
//!
//! Each test takes a seeded sample. `SEEDS=0..2000 cargo test --release -p pghorizon-generated` takes them all.

mod diagnosis;
mod forecasts;
mod invariance;
mod promises;
mod sanity;

use pghorizon_analysis::Report;
use pghorizon_generated::Generated;
use pghorizon_scenario::Scenario;
use rayon::prelude::*;

/// What a check finds in one scenario.
#[derive(Default)]
struct Findings {
    /// The claims that it could put to the test.
    claims: usize,
    faults: Vec<String>,
}

impl Findings {
    fn check(&mut self, holds: bool, fault: impl FnOnce() -> String) {
        self.claims += 1;
        self.faults.extend((!holds).then(fault));
    }
}

/// Fails with every fault, or if the sample held nothing to check.
fn for_seeds(sample: u64, check: impl Fn(&Generated, &mut Findings) + Sync) {
    let seeds = std::env::var("SEEDS").map_or(0..sample, |seeds| {
        let (first, end) = seeds.split_once("..").expect("SEEDS is FIRST..END");
        first.parse().unwrap()..end.parse().unwrap()
    });
    let check_one = |seed| {
        let mut findings = Findings::default();
        check(&Generated::new(seed), &mut findings);
        (seed, findings)
    };
    let all: Vec<_> = seeds.into_par_iter().map(check_one).collect();
    let claims: usize = all.iter().map(|(_, findings)| findings.claims).sum();
    let faults = all.iter().flat_map(|(seed, it)| it.faults.iter().map(move |fault| format!("seed {seed}: {fault}")));
    let faults: Vec<_> = faults.collect();
    println!("{claims} claims in {} scenarios", all.len());
    let first = all.iter().find(|(_, it)| !it.faults.is_empty()).map(|(seed, _)| Generated::new(*seed).scenario());
    assert!(
        first.is_none(),
        "{} of {claims} claims fail:\n{}\n\n{}",
        faults.len(),
        faults.join("\n"),
        first.unwrap().text()
    );
    assert!(claims > 0, "the sample tests nothing");
}

/// With twenty readings.
fn report(scenario: &Scenario) -> Report {
    Report::new(scenario, Some(scenario.model().duration_s / 20.0)).unwrap()
}
