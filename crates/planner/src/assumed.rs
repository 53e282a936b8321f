//! The sentence that names a scenario's assumed values.

use pghorizon_analysis::words::{assumed_input, list};
use pghorizon_scenario::Scenario;

/// The note for a sweep's results, if the scenario has values that are assumed rather than measured.
pub fn assumed_note(scenario: &Scenario) -> Option<String> {
    on_assumed("These results depend", scenario)
}

/// The same sentence with another subject and verb, such as "That depends".
pub(crate) fn on_assumed(lead: &str, scenario: &Scenario) -> Option<String> {
    let mut assumed: Vec<_> = scenario.assumptions().iter().map(|&it| assumed_input(it, scenario.model())).collect();
    assumed.dedup();
    (!assumed.is_empty()).then(|| format!("{lead} on what is assumed for {}.", list(&assumed)))
}
