//! What the page shows, tested with no browser.

mod charts;
mod comparing;
mod keeping;
mod selecting;
mod telling;

use pghorizon_analysis::Report;
use pghorizon_playground::{NewPart, Part};
use pghorizon_scenario::{Scenario, presets};

fn preset(name: &str) -> Scenario {
    presets::find(name).unwrap().scenario()
}

fn run(scenario: &Scenario) -> Report {
    Report::new(scenario, None).unwrap()
}

fn part(path: &str) -> Part {
    Part::parse(path).unwrap()
}

/// The collapse, and then a publisher, its subscriber and a standby of that, each added beside the last.
fn two_pairs() -> Scenario {
    let add = |(scenario, last): (Scenario, Option<Part>), new: NewPart| {
        let (scenario, added) = new.add(&scenario, last.as_ref()).unwrap();
        (scenario, Some(added))
    };
    [NewPart::Publisher, NewPart::Subscriber, NewPart::Standby].into_iter().fold((preset("collapse"), None), add).0
}
