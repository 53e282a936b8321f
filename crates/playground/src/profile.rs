//! Putting a fitted machine into a scenario.

use pghorizon_analysis::words::list;
use pghorizon_scenario::path::Path;
use pghorizon_scenario::{Problems, Scenario, Section};
use pghorizon_sim::Machine;
use pghorizon_sim::model::Node;

/// The scenario on that machine, and a sentence on what has changed.
///
/// A workload's `measured_tps` goes, since it would override the profile unseen.
pub fn with_profile(scenario: &Scenario, machine: &Machine) -> Result<(Scenario, String), Problems> {
    let (mut changed, mut freed) = (scenario.with_machine(machine)?, Vec::new());
    for name in scenario.names(Section::Workload) {
        let [tps, clients] =
            ["measured_tps", "measured_clients"].map(|key| Path::of(Section::Workload, name).field(key));
        if scenario.is_set(&tps) {
            changed = changed.without(&clients)?.without(&tps)?;
            freed.push(name.to_owned());
        }
    }
    let mut said = "The scenario now runs on the profile's machine.".to_owned();
    if !freed.is_empty() {
        said += &format!(" The measured_tps of {} is removed, since it would override the profile.", list(&freed));
    }
    let nodes = &scenario.model().nodes;
    let shares = |node: &&Node| nodes.iter().any(|other| other.host == node.host && other.name != node.name);
    let sharing: Vec<_> = nodes.iter().filter(shares).map(|node| node.name.clone()).collect();
    if !sharing.is_empty() {
        said += &format!(
            " Servers {} each share a machine with another server, and compete for its cores. To keep them apart, give each a different host.",
            list(&sharing)
        );
    }
    if scenario.model().subscriptions.iter().any(|subscription| subscription.settings.measured_apply.is_some()) {
        said += " Where a subscription gives its own measured rate of apply, that rate still overrides the profile.";
    }
    Ok((changed, said))
}

/// Whether a text is meant as a profile. No scenario can start with its `[machine]` table.
pub fn is_profile(text: &str) -> bool {
    text.lines()
        .map(str::trim)
        .find(|line| !line.is_empty() && !line.starts_with('#'))
        .is_some_and(|line| line.starts_with("[machine]"))
}
