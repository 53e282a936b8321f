//! The Playground: a scenario to edit on the left, its run on the right, and time along the bottom.

mod cases;
mod charts;
mod controls;
mod events;
mod share;
mod time;
mod toolbar;
mod topology;

use pghorizon_scenario::Problems;
use yew::prelude::*;

pub use self::cases::Cases;
use self::charts::Charts;
use self::controls::Controls;
use self::time::Time;
use self::toolbar::Toolbar;
pub use self::toolbar::WayOut;
use self::topology::Topology;
use crate::lazy::{self, BelowTheFold};
use crate::route::use_route;
use crate::store::{Action, use_store};
use crate::ui::Segments;
use crate::why::Why;

#[derive(Clone, Copy)]
pub enum Dialog {
    Share,
    AddEvent,
}

impl Dialog {
    fn show(self, onclose: Callback<()>) -> Html {
        lazy::show("dialog", move || lazy::dialog(self, onclose.clone()))
    }

    pub fn html(self, onclose: Callback<()>) -> Html {
        match self {
            Self::Share => html! { <share::Share {onclose} /> },
            Self::AddEvent => html! { <events::AddEvent {onclose} /> },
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
            <section class="bench" aria-label="Scenario">
                <Topology editable={!embedded} />
                if embedded { <div class="card"><Controls /></div> } else { <Editors /> }
            </section>
            <section class="results" aria-label="Run" aria-busy={store.running.progress.is_some().to_string()}>
                if let Some(done) = store.running.progress {
                    <label class="running note">{"Running…"}<progress value={format!("{done:.2}")} /></label>
                }
                if let Some(problem) = &store.running.problem {
                    <p class="note tone-bad" role="alert">{format!("This scenario cannot be run: {problem}. The last run that could be is shown.")}</p>
                }
                <Why />
                <Charts only_tps={embedded} />
                if !embedded { <BelowTheFold>{lazy::show("views", lazy::server_views)}</BelowTheFold> }
            </section>
            <Time editable={!embedded} />
        </div>
    }
}

/// The three ways to edit. Selecting a part brings up its settings.
#[component]
fn Editors() -> Html {
    const TABS: [Tab; 3] = [Tab::Controls, Tab::Settings, Tab::Text];
    let store = use_store();
    let tab = use_state_eq(|| Tab::Controls);
    use_effect_with(store.selection.clone(), {
        let tab = tab.clone();
        move |selection| {
            if selection.is_some() && *tab == Tab::Controls {
                tab.set(Tab::Settings);
            }
        }
    });
    let chosen = TABS.iter().position(|&other| other == *tab).unwrap_or(0);
    let options = ["Main controls", "All settings", "Text"].map(AttrValue::from).to_vec();
    let onchange = {
        let tab = tab.setter();
        move |index: usize| {
            tab.set(TABS[index]);
            // So that choosing the same part again is a change, and brings its settings back.
            if TABS[index] == Tab::Controls {
                store.dispatch(Action::Select(None));
            }
        }
    };
    html! {
        <div class="card stack editors">
            <Segments label="Edit by" {options} {chosen} {onchange} />
            {match *tab {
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
