//! The diagram as an editor: adding, connecting and removing parts.

use pghorizon_playground::{NewPart, Part};
use pghorizon_scenario::{Addition, Problems, Scenario};
use yew::prelude::*;

use crate::editor::in_prose;
use crate::instrument::{Diagram, Gesture};
use crate::store::{Action, Store, use_playhead, use_store};
use crate::ui::{Button, Icon};

/// The text view has them all.
const MOST_NOTES: usize = 2;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub editable: bool,
}

#[component]
pub fn Topology(props: &Props) -> Html {
    let store = use_store();
    let empty = store.scenario().model().nodes.is_empty();
    let buttons = NewPart::ALL.map(|(new, label)| {
        let (store, title) = (store.clone(), new.describe(store.scenario(), store.selection.as_ref()));
        let onclick = move |()| add(&store, new.add(store.scenario(), store.selection.as_ref()));
        html! { <Button {label} disabled={title.is_none()} title={title.map(AttrValue::from)} icon={Icon::PLUS} look="quiet small" {onclick} /> }
    });
    html! {
        <div class="card topology">
            if empty { <p class="muted topology-empty">{"There are no servers yet. Start with a publisher."}</p> } else { <Live editable={props.editable} /> }
            if props.editable {
                <div class="topology-tools" role="group" aria-label="Add to the diagram">{for buttons}</div>
                for note in store.scenario().notes().iter().take(MOST_NOTES) {
                    <p class="note tone-warn" role="status">{in_prose(&note.clone().at(None, &note.path))}</p>
                }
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
    html! { <Diagram {report} shown_s={clock.shown_s} t_s={clock.t_s} {selection} {ongesture} /> }
}

fn respond(store: &Store, gesture: Gesture) {
    match gesture {
        Gesture::Select(part) => store.dispatch(Action::Select(part)),
        Gesture::Remove(part) => drop(store.try_edit(store.scenario().without(&part.path()))),
        Gesture::Connect(from, to) => {
            let added = store.scenario().add(Addition::Subscription { from: &from, to: &to });
            add(store, added.map(|(scenario, section, name)| (scenario, Part::new(section, &name))));
        }
    }
}

fn add(store: &Store, added: Result<(Scenario, Part), Problems>) {
    let part = added.as_ref().ok().map(|(_, part)| part.clone());
    if store.try_edit(added.map(|(scenario, _)| scenario)) {
        store.dispatch(Action::Select(part));
    }
}
