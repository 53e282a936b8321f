//! The Planner view: solvers and sweeps over the Playground's scenario.

mod choice;
mod heat_map;
mod solve;
mod sweep;

use std::cell::RefCell;

use pghorizon_analysis::changes;
use pghorizon_scenario::Scenario;
use yew::prelude::*;

use self::solve::Solve;
use self::sweep::SweepCard;
use crate::route;
use crate::store::{Action, Store, use_store};
use crate::ui::Button;

thread_local! {
    /// The scenario from which a run was first opened, and the count of scenarios that had been opened by then.
    static PLANNED_FROM: RefCell<Option<(u32, Scenario)>> = RefCell::default();
}

#[component]
pub fn Planner() -> Html {
    let store = use_store();
    html! {
        <div class="view">
            <h1>{"Planner"}</h1>
            <p class="lede">
                {"Find a set-up that keeps up, and the cliff beyond which apply never catches up. Every value here comes \
                  from a whole run of the Playground's scenario, "}
                <a href="#playground">{store.scenario().title()}</a>{"."}
            </p>
            {changed(&store)}
            <Solve />
            <SweepCard />
        </div>
    }
}

fn planned_from(store: &Store) -> Option<Scenario> {
    PLANNED_FROM.with_borrow(Clone::clone).filter(|(opened, _)| *opened == store.opened.0).map(|(_, scenario)| scenario)
}

/// Says that the answers are no longer for the scenario that the planning began with.
fn changed(store: &Store) -> Html {
    let Some(from) = planned_from(store).filter(|from| from != store.scenario()) else { return Html::default() };
    html! {
        <section class="note tone-warn row" aria-label="What has changed">
            <p class="spacer">
                {"The scenario has changed since you opened a run from here, and the answers include these changes: "}
                <code>{changes(&from, store.scenario()).join(", ")}</code>
            </p>
            <Button label="Take the change back" look="small" onclick={store.on(move |()| Action::Edit(from.clone()))} />
        </section>
    }
}

/// The index of the subscription that the selection is about, or else of the first.
fn subscription(store: &Store) -> usize {
    store.selection.as_ref().and_then(|part| part.subscription(store.scenario())).unwrap_or(0)
}

/// As an edit, so that undo brings back the scenario that was planned from.
fn open(store: &Store, scenario: Scenario) {
    PLANNED_FROM.set(Some((store.opened.0, planned_from(store).unwrap_or_else(|| store.scenario().clone()))));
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
