//! The scenario that the visitor is working on, with its run and its playhead, for every view.

pub mod catalogue;
mod document;
mod keep;
pub mod later;
pub mod library;
mod links;
mod playhead;
mod state;

use std::cell::Cell;
use std::ops::Deref;

use pghorizon_analysis::Report;
use pghorizon_playground::chart::Measured;
use pghorizon_playground::{with_profile, with_room_for_events};
use pghorizon_scenario::{Problems, Scenario};
use pghorizon_sim::Machine;
use yew::prelude::*;

pub use self::document::{Document, Unfinished};
pub use self::keep::{note_tour_offered, open_bytes, open_file};
pub use self::links::{link, prepare_for};
use self::playhead::PlayheadProvider;
pub use self::playhead::{use_playhead, use_playhead_s};
pub use self::state::{Action, State, TEXT, Tour};
use crate::browser::{host, now_ms};
use crate::instrument::{Running, use_report};
use crate::ui::{Shared, Tone, Unit, notify};

/// The [`State`], which it derefs to, and the ways to change it. It does not change as the run plays.
#[derive(Clone, PartialEq)]
pub struct Store {
    state: UseReducerHandle<State>,
    pub running: Running,
    playhead_s: Shared<Cell<f64>>,
}

impl Deref for Store {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}

impl Store {
    pub fn dispatch(&self, action: Action) {
        self.state.dispatch(action);
    }

    /// A callback that dispatches.
    pub fn on<T: 'static>(&self, action: impl Fn(T) -> Action + 'static) -> Callback<T> {
        let dispatcher = self.state.dispatcher();
        Callback::from(move |input| dispatcher.dispatch(action(input)))
    }

    pub fn scenario(&self) -> &Scenario {
        &self.document.scenario
    }

    /// The last run that finished. While a long run is under way it is an earlier scenario's.
    pub fn report(&self) -> Option<&Shared<Report>> {
        self.running.report.as_ref()
    }

    /// Where the playhead is now, to the second: the time for a new event. To follow it, see [`use_playhead_s`].
    pub fn playhead_s(&self) -> f64 {
        let (t_s, duration_s) = (self.playhead_s.get(), self.scenario().model().duration_s);
        let grain_s = if duration_s < 30.0 { 0.1 } else { 1.0 };
        ((t_s / grain_s).round() * grain_s).min(duration_s)
    }

    /// The time that controls read and change values at, where they do not do so for the whole run.
    pub fn edit_time_s(&self) -> Option<f64> {
        self.edits_at_playhead.then(|| self.playhead_s())
    }

    /// An edit that is undone together with those that the same control made just before.
    pub fn adjust(&self, control: &str, scenario: Scenario) {
        if let Some(scenario) = if control == TEXT { Some(scenario) } else { self.with_room(scenario) } {
            self.dispatch(Action::Adjust { scenario, control: control.to_owned(), at_ms: now_ms() });
        }
    }

    /// Makes an edit that has no field to show its problems in, or tells the user why not.
    pub fn try_edit(&self, edited: Result<Scenario, Problems>) -> bool {
        let edited = edited.map_err(refuse).ok().and_then(|scenario| self.with_room(scenario));
        edited.map(|scenario| self.dispatch(Action::Edit(scenario))).is_some()
    }

    /// Puts a machine into the scenario, with any marks that it was fitted to, and says what that changed.
    pub fn use_profile(&self, machine: &Machine, measured: Option<Vec<Measured>>) -> bool {
        let Ok((scenario, said)) = with_profile(self.scenario(), machine).map_err(refuse) else { return false };
        let document = Document { scenario, edited: true, ..self.document.clone() };
        self.dispatch(Action::Replace(match measured {
            Some(measured) => Document { case: None, measured: Some(Shared::new(measured)), edited: false, ..document },
            None => document,
        }));
        notify(Tone::Good, said);
        true
    }

    /// Makes the run long enough for a new event to show, and says so.
    fn with_room(&self, edited: Scenario) -> Option<Scenario> {
        let Some(longer) = with_room_for_events(self.scenario(), &edited).map_err(refuse).ok()? else {
            return Some(edited);
        };
        let length = Unit::Seconds.show(longer.model().duration_s);
        notify(Tone::Good, format!("The run now lasts {length}, so that the event's effect can be seen."));
        Some(longer)
    }
}

fn refuse(why: impl std::fmt::Display) {
    notify(Tone::Bad, format!("Nothing was changed: {why}"));
}

#[hook]
pub fn use_store() -> Store {
    use_context().expect("the app provides the store")
}

#[component]
pub fn StoreProvider(props: &html::ChildrenProps) -> Html {
    let state = use_reducer(keep::restore);
    // Before the run, which is the likeliest thing to trap.
    use_memo(state.document.scenario.clone(), |scenario| host::keep_for_trap(scenario.text()));
    let running = use_report(&state.document.scenario);
    let playhead_s = use_memo((), |()| Cell::new(0.0));
    let store = Store { state, running, playhead_s: playhead_s.into() };
    keep::use_keeping(&store);
    html! {
        <ContextProvider<Store> context={store}>
            <PlayheadProvider>{props.children.clone()}</PlayheadProvider>
        </ContextProvider<Store>>
    }
}
