//! The Playground: a scenario to edit on the left, its run on the right, and time along the bottom.

mod cases;
mod charts;
mod comparison;
mod controls;
mod events;
mod gallery;
mod inside;
mod mine;
mod picker;
mod share;
mod summary;
mod time;
mod toolbar;
mod topology;
mod tour;

use pghorizon_scenario::Problems;
use yew::prelude::*;

pub use self::cases::Cases;
use self::charts::Charts;
pub use self::comparison::Comparison;
use self::controls::Controls;
pub use self::inside::ChosenPicture;
use self::picker::Picker;
pub use self::summary::SaveSummary;
use self::time::Time;
use self::toolbar::Toolbar;
pub use self::toolbar::WayOut;
use self::topology::Topology;
use crate::lazy::{self, BelowTheFold};
use crate::route::use_route;
use crate::store::{Action, use_store};
use crate::ui::Segments;
use crate::why::Why;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialog {
    Share,
    AddEvent,
    Gallery,
    Mine,
}

impl Dialog {
    fn show(self, onclose: Callback<()>) -> Html {
        let key = ["share", "add event", "gallery", "mine"][self as usize];
        lazy::show(key, move || lazy::dialog(self, onclose.clone()))
    }

    pub fn html(self, onclose: Callback<()>) -> Html {
        match self {
            Self::Share => html! { <share::Share {onclose} /> },
            Self::AddEvent => html! { <events::AddEvent {onclose} /> },
            Self::Gallery => html! { <gallery::Gallery {onclose} /> },
            Self::Mine => html! { <mine::Mine {onclose} /> },
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Controls,
    Settings,
    Text,
}

#[component]
pub fn Playground() -> Html {
    let (store, route) = (use_store(), use_route());
    let embedded = route.is_embedded();
    html! {
        <div class="playground">
            <Toolbar {embedded} />
            <tour::Strip />
            <section class="bench" aria-label="Scenario">
                <Topology editable={!embedded} />
                if embedded {
                    <div class="card stack editors">
                        if store.scenario().model().subscriptions.len() > 1 { <Picker removes=false /> }
                        <Controls />
                    </div>
                } else {
                    <Editors />
                }
            </section>
            <section class="results" aria-label="Run" aria-busy={store.running.progress.is_some().to_string()}>
                if let Some(done) = store.running.progress {
                    <label class="running note">{"Running…"}<progress value={format!("{done:.2}")} /></label>
                }
                if let Some(problem) = &store.running.problem {
                    <p class="note tone-bad unrunnable" role="alert">{format!("This scenario cannot be run: {problem}. The last successful run is shown.")}</p>
                }
                <Why />
                <Charts only_lead={embedded} />
                // Until there are charts above it, its place is on the first screen.
                if !embedded && store.report().is_some() {
                    <BelowTheFold>{lazy::show("views", lazy::server_views)}</BelowTheFold>
                }
            </section>
            <Time editable={!embedded} />
        </div>
    }
}

/// The selected part, and the three ways to edit it.
#[component]
fn Editors() -> Html {
    const TABS: [Tab; 3] = [Tab::Controls, Tab::Settings, Tab::Text];
    let store = use_store();
    let tab = use_state_eq(|| if store.document.typed().is_some() { Tab::Text } else { Tab::Controls });
    // An event has no main controls.
    let is_event = store.selection.as_ref().is_some_and(|part| part.event_index().is_some());
    let shown = if is_event && *tab == Tab::Controls { Tab::Settings } else { *tab };
    let chosen = TABS.iter().position(|&other| other == shown).unwrap_or(0);
    let text = if store.document.unfinished.is_some() { "Text, unfinished" } else { "Text" };
    let options = ["Main controls", "All settings", text].map(AttrValue::from).to_vec();
    let onchange = move |index: usize| {
        tab.set(TABS[index]);
        if is_event && TABS[index] == Tab::Controls {
            store.dispatch(Action::Select(None));
        }
    };
    html! {
        <div class="card stack editors">
            <Picker removes=true />
            <Segments label="Edit by" {options} {chosen} {onchange} />
            {match shown {
                Tab::Controls => html! { <Controls /> },
                Tab::Settings => lazy::show("inspector", lazy::inspector),
                Tab::Text => lazy::show("text", lazy::text_view),
            }}
        </div>
    }
}

/// Where a field shows the place of a problem, only its cause and its fix are said.
fn cause(problems: &Problems) -> String {
    problems[0].clone().at(None, "").to_string()
}
