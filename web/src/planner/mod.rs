//! The Planner view: solvers and sweeps over the Playground's scenario.

mod choice;
mod heat_map;
mod solve;
mod sweep;

use pghorizon_scenario::Scenario;
use yew::prelude::*;

use self::solve::Solve;
use self::sweep::SweepCard;
use crate::route;
use crate::store::{Action, Store, use_store};

#[component]
pub fn Planner() -> Html {
    let store = use_store();
    html! {
        <div class="view">
            <h1>{"Planner"}</h1>
            <p class="lede">
                {"What would keep up, and where is the cliff? Every figure here is a whole run of the Playground's scenario, "}
                <a href="#playground">{store.scenario().title()}</a>{"."}
            </p>
            <Solve />
            <SweepCard />
        </div>
    }
}

/// As an edit, so that undo brings back the scenario that was planned from.
fn open(store: &Store, scenario: Scenario) {
    store.dispatch(Action::Edit(scenario));
    route::go("#playground");
}

fn problem(text: &str) -> Html {
    html! { <p class="note tone-bad planner-problem" role="alert">{sentence(text)}</p> }
}

/// The crates word their errors to follow "error: ".
fn sentence(text: &str) -> String {
    format!("That cannot be done: {text}.")
}

fn options<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<(AttrValue, AttrValue)> {
    names.into_iter().map(|name| AttrValue::from(name.to_owned())).map(|name| (name.clone(), name)).collect()
}
