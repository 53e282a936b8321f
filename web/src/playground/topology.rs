//! The diagram as an editor: adding, connecting and removing parts.

use pghorizon_scenario::{Addition, Section};
use yew::prelude::*;

use crate::instrument::{Diagram, Gesture, Part};
use crate::store::{Action, Store, use_playhead, use_store};
use crate::ui::{Button, Icon};

/// What a button adds beside a node; `None` where it needs one and there is none.
type Beside = fn(Option<&str>) -> Option<Addition>;

const ADDITIONS: [(&str, Beside); 4] = [
    ("Publisher", |_| Some(Addition::Publisher)),
    ("Subscriber", |node| Some(Addition::Subscriber(node))),
    ("Standby", |node| node.map(Addition::Standby)),
    ("Workload", |node| node.map(Addition::Workload)),
];

#[derive(Properties, PartialEq)]
pub struct Props {
    pub editable: bool,
}

#[component]
pub fn Topology(props: &Props) -> Html {
    let store = use_store();
    let empty = store.scenario().model().nodes.is_empty();
    let buttons = ADDITIONS.map(|(label, beside)| {
        let (store, disabled) = (store.clone(), beside(anchor(&store)).is_none());
        let onclick = move |()| beside(anchor(&store)).into_iter().for_each(|addition| add(&store, addition));
        let title = format!("Add a {}", label.to_ascii_lowercase());
        html! { <Button {label} {title} icon={Icon::PLUS} look="quiet small" {disabled} {onclick} /> }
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
        Gesture::Connect(from, to) => add(store, Addition::Subscription { from: &from, to: &to }),
    }
}

fn add(store: &Store, addition: Addition) {
    let added = store.scenario().add(addition);
    let part = added.as_ref().ok().map(|(_, section, name)| Part::new(*section, name));
    if store.try_edit(added.map(|(scenario, ..)| scenario)) {
        store.dispatch(Action::Select(part));
    }
}

/// The node that a new part goes with: the selected one, or else the first.
fn anchor(store: &Store) -> Option<&str> {
    let selected = store.selection.as_ref().filter(|part| part.section == Section::Node);
    selected.map(|part| part.name.as_str()).or(store.scenario().model().nodes.first().map(|node| node.name.as_str()))
}
