//! How a scenario comes and goes: by link, by file and by the browser's storage.

use pghorizon_scenario::{Problems, Scenario, decode_text, limits, link};
use web_sys::File;
use yew::prelude::*;

use super::{Action, Document, State, Store, catalogue};
use crate::browser::{host, read_file, storage};
use crate::route::{self, Route, View};
use crate::ui::{Tone, notify, use_listener};

const KEY: &str = "scenario";
/// Problems beyond these would not fit in a notice.
const MOST_PROBLEMS: usize = 5;

/// The fragment that opens a scenario in the playground, paused at a time or else playing.
pub fn link(scenario: &Scenario, t_s: Option<f64>) -> String {
    // The scenario goes last, where its checksum shows if the link has been cut.
    let time = t_s.map_or(String::new(), |t_s| format!("t={t_s}&"));
    format!("#playground?{time}scenario={}", link::encode(scenario))
}

/// The last visit's work or the headline case, and then whatever the address asks for.
pub(super) fn restore() -> State {
    let route = Route::current();
    let kept = (!route.is_embedded()).then(|| storage::load(KEY)).flatten().and_then(|text| {
        let refuse = |problems| refuse("The scenario that this browser kept", &problems);
        Scenario::parse(&text).map(catalogue::recognise).map_err(refuse).ok()
    });
    let mut state = State::new(kept.unwrap_or_else(catalogue::headline));
    if let Some(action) = linked(&route) {
        state.apply(action);
    }
    state
}

/// Follows links, and keeps each edit for the next visit.
#[hook]
pub(super) fn use_keeping(store: &Store) {
    let follower = store.clone();
    let follow = move |_: Event| linked(&Route::current()).into_iter().for_each(|action| follower.dispatch(action));
    use_listener("hashchange", follow.into());

    let first = use_mut_ref(|| true);
    let can_undo = store.can_undo();
    use_effect_with(store.document.clone(), move |document| {
        let route = Route::current();
        host::keep_for_trap(document.scenario.text());
        // Merely looking at the page replaces nothing that was kept.
        if route.is_embedded() || (first.replace(false) && !can_undo) {
            return;
        }
        storage::save(KEY, document.scenario.text());
        // The address no longer describes the work, and a reload must not bring its scenario back.
        let is_linked = |linked: Document| linked.scenario == document.scenario;
        if requested(&route).is_some_and(|linked| !linked.is_ok_and(is_linked)) {
            route::rewrite(&View::Playground.href());
        }
    });
}

/// Opens a scenario file, or says why not.
pub fn open_file(store: &Store, file: &File) {
    let (store, name) = (store.clone(), file.name());
    // UTF-16 takes two bytes for each that counts.
    read_file(file, 2 * limits::FILE_BYTES.max, move |bytes| {
        match decode_text(&bytes).map_err(Problems::from).and_then(|text| Scenario::parse(&text)) {
            Ok(scenario) => {
                store.dispatch(Action::Open(catalogue::recognise(scenario)));
                notify(Tone::Good, format!("Opened {name}."));
            }
            Err(problems) => refuse(&name, &problems),
        }
    });
}

fn linked(route: &Route) -> Option<Action> {
    if route.foreign {
        notify(Tone::Bad, "This is not a pghorizon link, so your work is as it was.");
    }
    let document = requested(route)?.map_err(|problems| refuse("The link", &problems)).ok()?;
    Some(match route.get("t").and_then(|t_s| t_s.parse::<f64>().ok()).filter(|t_s| t_s.is_finite()) {
        Some(t_s) => Action::OpenAt(document, t_s),
        None => Action::Open(document),
    })
}

fn requested(route: &Route) -> Option<Result<Document, Problems>> {
    if route.view != View::Playground {
        return None;
    }
    let packed = route.get("scenario").map(|packed| link::decode(&packed).map(catalogue::recognise));
    packed.or_else(|| Some(catalogue::find(&route.get("preset")?)))
}

fn refuse(what: &str, problems: &Problems) {
    let mut lines: Vec<String> = problems.iter().take(MOST_PROBLEMS).map(ToString::to_string).collect();
    if problems.len() > MOST_PROBLEMS {
        lines.push(format!("and {} more", problems.len() - MOST_PROBLEMS));
    }
    notify(Tone::Bad, format!("{what} could not be opened, so your work is as it was.\n{}", lines.join("\n")));
}
