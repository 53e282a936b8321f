//! From the servers that a scenario records to what it plans.

mod alter;
mod change;
mod filter;
mod hand_over;
mod parts;
mod servers;
mod settings;
mod waits;
mod warnings;

use std::collections::BTreeMap;

use pghorizon_analysis::Progress;
use pghorizon_paste::existing::Records;
use pghorizon_paste::export::{Plan, Purpose, Stage, without_passwords};
use pghorizon_scenario::Scenario;

use self::change::Change;
use self::hand_over::HandOver;
use self::servers::Servers;
use self::settings::Settings;
use crate::Refusal;

const NOTHING_DIFFERS: &str =
    "There is nothing to run: the servers already match the scenario in everything that a runbook can change.";

pub(crate) async fn plan(
    scenario: &Scenario,
    records: &Records,
    connections: &BTreeMap<String, String>,
    progress: Progress,
) -> Result<Plan, Refusal> {
    let mut servers = Servers::new(scenario, records)?;
    let changes = Change::all(&mut servers)?;
    let settings = Settings::all(&servers, &changes)?;
    let (connections, left_out) = without_passwords(connections);
    let (splits, options): (Vec<_>, Vec<_>) = changes.iter().partition(|change| !change.parts.is_empty());

    let mut warnings = Vec::new();
    if !changes.is_empty() {
        warnings.extend(warnings::about_outcome(scenario).await);
    }
    warnings.extend(warnings::about(&servers, &changes, &settings));
    let mut hand_overs = Vec::new();
    for (index, change) in splits.iter().enumerate() {
        let waits = waits::estimate(&servers, change, &progress.piece(index, splits.len())).await;
        warnings.extend(warnings::about_waits(&servers, change, &waits));
        hand_overs.push(HandOver::new(&servers, change, &changes, &settings, &connections, waits));
    }
    let own_names: Vec<String> = hand_overs.iter().flat_map(HandOver::own_names).collect();
    let mut plan = Plan::empty(Purpose::LiveChange, scenario, warnings.into_iter().chain(left_out));

    for node in 0..servers.model.nodes.len() {
        let is_changed = |it: &&Settings| it.is_checked_on(node, &changes);
        if let Some(settings) = settings.iter().find(is_changed) {
            let checks: String = hand_overs.iter().map(|it| it.checks(node)).collect();
            let body = servers.unchanged(node, &own_names, servers::ALL_KINDS) + &settings.check() + &checks;
            let instruction = "Check that the server still matches what was collected, and that you have the \
                privileges needed. This changes nothing.";
            servers.push(&mut plan, node, Stage::Check, instruction, &body);
        }
    }
    settings.iter().for_each(|it| it.push(&servers, &mut plan));
    options.iter().for_each(|change| alter::push(&servers, change, &settings, &mut plan));
    hand_overs.iter_mut().for_each(|it| it.push_preparation(&own_names, &mut plan));
    hand_overs.iter_mut().for_each(|it| it.push_hand_over(&mut plan));
    if let Some(step) = plan.steps.iter_mut().find(|step| step.stage == Stage::HandOver) {
        step.is_point_of_no_return = true;
    }
    hand_overs.iter_mut().for_each(|it| it.push_finish(&mut plan));

    hand_overs.iter().for_each(|it| it.push_way_back(&mut plan));
    options.iter().for_each(|change| alter::push_way_back(&servers, change, &mut plan));
    settings.iter().for_each(|it| it.push_way_back(&servers, &mut plan));
    if plan.steps.is_empty() {
        plan.warnings.insert(0, NOTHING_DIFFERS.to_owned());
    }
    Ok(plan)
}
