//! The Conflicts view: a history of single transactions, played one step at a time.

mod board;
mod form;
mod happened;
mod place;
mod settings;
mod story;

use pghorizon_rows::{Action, History, Step, demos};
use yew::prelude::*;

pub use self::board::Board;
use self::place::Place;
use crate::route::use_route;
use crate::ui::{Shared, Tone, notify};

const TITLE: &str = "Conflicts, row by row";

#[component]
pub fn Conflicts() -> Html {
    let route = use_route();
    let embedded = route.is_embedded();
    // Keeping a history changes what is stored, and not the address.
    let keeps = use_state(|| 0);
    let found = use_memo((route, *keeps), |(route, _)| Place::find(route));
    let (place, problem) = match &*found {
        Ok(place) => (Shared::new(place.clone()), None),
        Err(problem) => (Shared::new(Place::central()), Some(problem)),
    };
    html! {
        <div class="view conflicts">
            if embedded {
                <h1 class="visually-hidden">{TITLE}</h1>
            } else {
                <div class="conflicts-head">
                    <h1>{TITLE}</h1>
                    <nav class="demos" aria-label="Histories">
                        {links("Conflicts", demos::CONFLICTS, &place, true)}
                        {links("Hazards of a split", demos::SPLIT_HAZARDS, &place, false)}
                    </nav>
                </div>
            }
            if let Some(problem) = problem {
                <p class="note tone-bad" role="alert">{format!("That history cannot be opened: {problem}.")}</p>
            }
            {story::card(&place, Callback::from(move |()| keeps.set(*keeps + 1)))}
            {boards(&place)}
            if !embedded {
                <p class="muted small">
                    {"Struck-out rows are dead. VACUUM may remove those above the dashed line, the xmin horizon. \
                      A row version's xmin is the transaction that wrote it, and its xmax the one that deleted or \
                      replaced it. "}
                    <a href="#lessons/versions/1">{"The first lesson explains these."}</a>
                </p>
                <div class="columns">{story::steps(&place)}{settings::card(&place)}</div>
            }
        </div>
    }
}

fn links(title: &'static str, demos: &[demos::Demo], place: &Place, with_own: bool) -> Html {
    let named = demos.iter().map(|demo| (demo.name, demo.history().title));
    let all = named.chain(with_own.then(|| (place::OWN, "Your own".to_owned())));
    html! {
        <>
            <span class="eyebrow">{title}</span>
            <div class="row">
                for (name, title) in all {
                    <a class="button small" href={format!("#conflicts/{name}")}
                        aria-current={(name == place.name && (name != place::OWN || place.is_kept)).then_some("page")}>{title}</a>
                }
            </div>
        </>
    }
}

fn boards(place: &Shared<Place>) -> Html {
    let onstep = {
        let place = place.clone();
        Callback::from(move |step: Step| match place.after(step) {
            Ok(next) => next.go(),
            Err(problem) => notify(Tone::Warn, format!("That cannot happen now: {}.", problem.message)),
        })
    };
    let board = |history: &History, label: &'static str| match history.play_first(place.step) {
        Ok(world) => html! { <Board {label} world={Shared::new(world)} onstep={&onstep} /> },
        Err(problem) => {
            html! { <p class="note tone-warn">{format!("{label}, this history ends early: {problem}.")}</p> }
        }
    };
    if !place.compare {
        return board(&place.history, "");
    }
    let with_retention = |on: bool| {
        let mut history = place.history.clone();
        history.settings.retain_dead_tuples = on;
        // With no slot there is no xmin to wait for.
        for step in history.steps.iter_mut().filter(|_| !on) {
            if matches!(step.action, Action::WaitXminAdvanced | Action::WaitRetentionResumed | Action::StopRetention) {
                step.action = Action::Sleep { ms: 0 };
            }
        }
        history
    };
    html! {
        <div class="compared">
            {board(&with_retention(false), "Without retention")}
            {board(&with_retention(true), "With retention")}
        </div>
    }
}
