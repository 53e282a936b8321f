//! How a scenario comes and goes: by link, by file and by the browser's storage.

use pghorizon_playground::is_profile;
use pghorizon_scenario::{Problems, Scenario, decode_text, limits, machine};
use web_sys::File;
use yew::platform::spawn_local;
use yew::prelude::*;

use super::links::{describes, has_all_of, opening, pictured, prepare_for, requested, requested_case};
use super::{Action, Document, State, Store, Tour, catalogue, library};
use crate::lazy::{self, Unfetched};
use crate::route::{self, Route, View};
use crate::storage::Area;
use crate::ui::{Tone, notify, offer, read_file, use_listener};

/// Present once the tour has been offered.
const TOUR_KEY: &str = "tour";
/// Problems beyond these would not fit in a notice.
const MOST_PROBLEMS: usize = 5;

/// What this tab had open, or else the last work or the headline case; and then whatever the address asks for.
pub(super) fn restore() -> State {
    let route = Route::current();
    let readable = |kept: Result<Document, Problems>| {
        kept.map_err(|problems| refuse("The scenario that this browser kept", &problems)).ok()
    };
    let released = library::take_released().and_then(readable);
    let latest = || released.or_else(|| readable(library::Entry::all().first()?.open()));
    let mut state = library::load_tab().or_else(|| latest().map(State::new)).unwrap_or_else(|| {
        let is_newcomer = !route.is_embedded() && Area::Browser.load(TOUR_KEY).is_none();
        State { tour: is_newcomer.then_some(Tour::Offered), ..State::new(catalogue::headline()) }
    });
    if let Some(document) = linked(&route) {
        // A link to another scenario does not inherit the pins of the last visit.
        let pins = document.pins.clone();
        let is_other = !has_all_of(&state.document, &document);
        state.apply(opening(&route, &state, document));
        if is_other {
            state.document.pins = pins;
        }
    }
    State { inside: pictured(&route), ..state }
}

/// Notes that the tour has been offered, so that it never is again.
pub fn note_tour_offered() {
    Area::Browser.save(TOUR_KEY, "offered");
}

/// Follows links, and keeps each edit for the next visit.
#[hook]
pub(super) fn use_keeping(store: &Store) {
    let follower = store.clone();
    let follow = move |_: Event| {
        let (route, store) = (Route::current(), follower.clone());
        spawn_local(async move {
            prepare_for(&route).await;
            linked(&route).into_iter().for_each(|document| store.dispatch(opening(&route, &store, document)));
            pictured(&route).into_iter().for_each(|picture| store.dispatch(Action::Inside(Some(picture))));
            follow_to_case(&store, route);
        });
    };
    use_listener("hashchange", follow.into());

    let (last, store) = (use_mut_ref(|| None::<(Document, u32)>), store.clone());
    use_effect_with((store.document.clone(), store.selection.clone()), move |(document, _)| {
        let (route, before) = (Route::current(), last.replace(Some((document.clone(), store.opened.0))));
        if let Some(name) = document.case.clone().filter(|_| document.measured.is_none()) {
            with_case(&store, name, Action::Overlay);
        }
        match &before {
            None => follow_to_case(&store, route.clone()),
            Some((before, _)) if before.work() == document.work() && before.place == document.place => {}
            Some((before, opened)) => {
                library::save(document);
                if *opened != store.opened.0 && before.place.is_some() && before.place != document.place {
                    offer_way_back(&store, before);
                }
            }
        }
        library::save_tab(&store);
        if before.is_some() && !route.is_embedded() && !describes(&route, &store) {
            // Otherwise a reload would bring the address's scenario back over the work.
            route::rewrite(&View::Playground.href());
        }
    });
}

fn offer_way_back(store: &Store, left: &Document) {
    if left.place.as_ref().is_some_and(|place| place.borrow().is_some()) {
        let (text, left) = (format!("Your work on “{}” is kept in My scenarios.", left.scenario.title()), left.clone());
        offer(Tone::Ink, text, "Go back to it", store.on(move |()| Action::Open(left.clone())));
    }
}

/// Opens a scenario file, or puts a profile into the scenario; or says why not.
pub fn open_file(store: &Store, file: &File) {
    let (store, name) = (store.clone(), file.name());
    // UTF-16 takes two bytes for each that counts.
    read_file(file, 2 * limits::FILE_BYTES.max, move |bytes| {
        spawn_local(async move {
            if lazy::open_bytes(&store, &name, &bytes).await.is_err() {
                notify(Tone::Bad, Unfetched::MESSAGE);
            }
        });
    });
}

/// [`open_file`] reaches this through `lazy`, since it brings in the decoding of text and the reading of profiles.
pub fn open_bytes(store: &Store, name: &str, bytes: &[u8]) {
    let text = decode_text(bytes).map_err(Problems::from);
    let profile = text.as_ref().ok().filter(|text| is_profile(text)).map(|text| machine::parse(text));
    match (profile, text.and_then(|text| Scenario::parse(&text))) {
        (_, Ok(scenario)) => {
            store.dispatch(Action::Open(
                Document { pins: store.document.pins.clone(), ..Document::new(scenario) }.owned(),
            ));
            notify(Tone::Good, format!("Opened {name}."));
        }
        (Some(Ok(machine)), _) => drop(store.use_profile(&machine, None)),
        (Some(Err(problems)), _) | (None, Err(problems)) => refuse(name, &problems),
    }
}

fn linked(route: &Route) -> Option<Document> {
    let requested = requested(route);
    if route.foreign && requested.is_none() && requested_case(route).is_none() {
        notify(Tone::Bad, "This is not a pghorizon link, so your work is unchanged.");
    }
    requested?.map_err(|problems| refuse("The link", &problems)).ok()
}

fn follow_to_case(store: &Store, route: Route) {
    if let Some(name) = requested_case(&route) {
        let state = store.clone();
        with_case(store, name, move |document| opening(&route, &state, document));
    }
}

fn with_case(store: &Store, name: String, action: impl FnOnce(Document) -> Action + 'static) {
    let store = store.clone();
    spawn_local(async move {
        match lazy::case(&name).await {
            Ok(Some(document)) => store.dispatch(action(document)),
            Ok(None) => refuse("The measured case", &catalogue::unknown().into()),
            Err(Unfetched) => notify(Tone::Bad, Unfetched::MESSAGE),
        }
    });
}

fn refuse(what: &str, problems: &Problems) {
    let mut lines: Vec<String> = problems.iter().take(MOST_PROBLEMS).map(ToString::to_string).collect();
    if problems.len() > MOST_PROBLEMS {
        lines.push(format!("and {} more", problems.len() - MOST_PROBLEMS));
    }
    let apart = if lines.len() > 1 { "\n" } else { " " };
    let causes = lines.join("\n");
    notify(Tone::Bad, format!("{what} could not be opened:{apart}{causes}\nYour work is unchanged."));
}
