//! The diagram as an editor: adding, connecting and removing parts.

use pghorizon_scenario::{Problems, Scenario, Section, path, quote};
use pghorizon_sim::model::Server;
use yew::prelude::*;

use crate::instrument::{Diagram, Gesture, Part};
use crate::store::{Action, Store, use_playhead, use_store};
use crate::ui::{Button, Icon};

/// An edit that adds a part beside a node, and the part that it added.
type Addition = fn(&Scenario, Option<&str>) -> Result<(Scenario, Part), Problems>;

const ADDITIONS: [(&str, Addition, bool); 4] = [
    ("Publisher", publisher, false),
    ("Subscriber", subscriber, false),
    ("Standby", standby, true),
    ("Workload", workload, true),
];

#[derive(Properties, PartialEq)]
pub struct Props {
    pub editable: bool,
}

#[component]
pub fn Topology(props: &Props) -> Html {
    let store = use_store();
    let empty = store.scenario().model().nodes.is_empty();
    let buttons = ADDITIONS.map(|(label, addition, needs_node)| {
        let store = store.clone();
        let onclick = move |()| add(&store, addition(store.scenario(), anchor(&store)));
        let title = format!("Add a {}", label.to_ascii_lowercase());
        html! { <Button {label} {title} icon={Icon::PLUS} look="quiet small" disabled={needs_node && empty} {onclick} /> }
    });
    html! {
        <div class="card topology">
            if empty { <p class="muted topology-empty">{"There are no servers yet. Start with a publisher."}</p> } else { <Live editable={props.editable} /> }
            if props.editable {
                <div class="topology-tools" role="group" aria-label="Add a part">{for buttons}</div>
            }
        </div>
    }
}

#[component]
fn Live(props: &Props) -> Html {
    let (store, clock) = (use_store(), use_playhead());
    let Some(report) = store.report().cloned() else { return Html::default() };
    let selection = store.selection.clone();
    let ongesture = props.editable.then(|| Callback::from(move |gesture| respond(&store, gesture)));
    html! { <Diagram {report} t_s={clock.t_s} {selection} {ongesture} /> }
}

fn respond(store: &Store, gesture: Gesture) {
    match gesture {
        Gesture::Select(part) => store.dispatch(Action::Select(Some(part))),
        Gesture::Remove(part) => drop(store.try_edit(store.scenario().without(&part.path()))),
        Gesture::Connect(from, to) => add(store, subscription(store.scenario(), &from, &to)),
    }
}

fn add(store: &Store, added: Result<(Scenario, Part), Problems>) {
    let part = added.as_ref().ok().map(|(_, part)| part.clone());
    if store.try_edit(added.map(|(scenario, _)| scenario)) {
        store.dispatch(Action::Select(part));
    }
}

/// The node that a new part goes with: the selected one, or else the first.
fn anchor(store: &Store) -> Option<&str> {
    let selected = store.selection.as_ref().filter(|part| part.section == Section::Node);
    selected.map(|part| part.name.as_str()).or(store.scenario().model().nodes.first().map(|node| node.name.as_str()))
}

fn add_part(
    scenario: &Scenario,
    section: Section,
    stem: &str,
    values: &[(&str, &str)],
) -> Result<(Scenario, Part), Problems> {
    let part = Part::new(section, &scenario.free_name(stem));
    Ok((scenario.add_part(&part.path(), values)?, part))
}

/// The load of the published benchmarks, so that a new server has something to show.
fn pgbench(scenario: &Scenario, stem: &str, node: &str) -> Result<(Scenario, Part), Problems> {
    let values = [("node", &*quote(node)), ("script", "tpcb-like"), ("scale", "60"), ("clients", "15")];
    add_part(scenario, Section::Workload, stem, &values)
}

fn publisher(scenario: &Scenario, _: Option<&str>) -> Result<(Scenario, Part), Problems> {
    let (scenario, node) = add_part(scenario, Section::Node, "pub", &[])?;
    Ok((pgbench(&scenario, "orders", &node.name)?.0, node))
}

/// It subscribes to the selected node if that publishes or stands alone, and otherwise to what that one subscribes to.
fn subscriber(scenario: &Scenario, anchor: Option<&str>) -> Result<(Scenario, Part), Problems> {
    let model = scenario.model();
    let feeding = model.subscriptions.iter().find(|feed| Some(model.nodes[feed.to].name.as_str()) == anchor);
    let from = feeding.map(|feed| model.nodes[feed.from].name.as_str()).or(anchor);
    let (scenario, node) = add_part(scenario, Section::Node, "sub", &[("settings.track_commit_timestamp", "true")])?;
    let (scenario, _) = pgbench(&scenario, "local", &node.name)?;
    match from {
        Some(from) => Ok((subscription(&scenario, from, &node.name)?.0, node)),
        None => Ok((scenario, node)),
    }
}

fn standby(scenario: &Scenario, anchor: Option<&str>) -> Result<(Scenario, Part), Problems> {
    add_part(scenario, Section::Standby, "replica", &[("of", &quote(anchor.unwrap_or_default()))])
}

fn workload(scenario: &Scenario, anchor: Option<&str>) -> Result<(Scenario, Part), Problems> {
    pgbench(scenario, "load", anchor.unwrap_or_default())
}

/// It carries every workload of its publisher.
fn subscription(scenario: &Scenario, from: &str, to: &str) -> Result<(Scenario, Part), Problems> {
    let model = scenario.model();
    let publishes = |server| matches!(server, Server::Node(node) if model.nodes[node].name == from);
    let workloads: Vec<_> =
        model.workloads.iter().filter(|it| publishes(it.server)).map(|it| quote(&it.name)).collect();
    let mut values = vec![
        ("from", quote(from)),
        ("to", quote(to)),
        ("workloads", format!("[{}]", workloads.join(", "))),
        ("copy_data", "false".to_owned()),
    ];
    // As in the headline case, where the subscriber is set up for it.
    if scenario.get(&path::join(&["node", to, "settings", "track_commit_timestamp"])).is_some_and(|on| on.is_true()) {
        values.push(("retain_dead_tuples", "true".to_owned()));
    }
    if model.subscriptions.iter().any(|feed| model.nodes[feed.from].name == to && model.nodes[feed.to].name == from) {
        values.push(("origin", quote("none")));
    }
    let values: Vec<_> = values.iter().map(|(key, value)| (*key, value.as_str())).collect();
    add_part(scenario, Section::Subscription, "feed", &values)
}
