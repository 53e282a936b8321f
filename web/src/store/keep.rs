//! How a scenario comes and goes: by link, by file and by the browser's storage.

use pghorizon_scenario::{Problems, Scenario, decode_text, limits, link};
use web_sys::File;
use yew::platform::spawn_local;
use yew::prelude::*;

use super::{Action, Document, State, Store, catalogue};
use crate::browser::{read_file, storage};
use crate::lazy::{self, Unfetched};
use crate::route::{self, Route, View};
use crate::ui::{Tone, notify, use_listener};

const SCENARIO_KEY: &str = "scenario";
/// The measured case whose marks are shown, in storage and in links.
const MARKS_KEY: &str = "marks";
/// Problems beyond these would not fit in a notice.
const MOST_PROBLEMS: usize = 5;

/// The fragment that opens a scenario in the playground, paused at a time or else playing.
pub fn link(scenario: &Scenario, t_s: Option<f64>) -> String {
    Document::new(scenario.clone()).link(t_s)
}

impl Document {
    /// [`link`], with the marks of its case.
    pub fn link(&self, t_s: Option<f64>) -> String {
        let time = t_s.map_or(String::new(), |t_s| format!("t={t_s}&"));
        let marks = self.case.as_ref().map_or(String::new(), |case| format!("{MARKS_KEY}={}&", route::escape(case)));
        // The scenario goes last, where its checksum shows if the link has been cut.
        format!("#playground?{time}{marks}scenario={}", link::encode(&self.scenario))
    }
}

/// The last visit's work or the headline case, and then whatever the address asks for.
pub(super) fn restore() -> State {
    let route = Route::current();
    let kept = (!route.is_embedded()).then(|| storage::load(SCENARIO_KEY)).flatten().and_then(|text| {
        let refuse = |problems| refuse("The scenario that this browser kept", &problems);
        let document = Scenario::parse(&text).map(catalogue::recognise).map_err(refuse).ok()?;
        Some(Document { case: storage::load(MARKS_KEY).filter(|case| !case.is_empty()), ..document })
    });
    let mut state = State::new(kept.unwrap_or_else(catalogue::headline));
    if let Some(document) = linked(&route) {
        state.apply(opening(&route, document));
    }
    state
}

/// Follows links, and keeps each edit for the next visit.
#[hook]
pub(super) fn use_keeping(store: &Store) {
    let follower = store.clone();
    let follow = move |_: Event| {
        let route = Route::current();
        linked(&route).into_iter().for_each(|document| follower.dispatch(opening(&route, document)));
        follow_to_case(&follower, route);
    };
    use_listener("hashchange", follow.into());

    let (first, store) = (use_mut_ref(|| true), store.clone());
    use_effect_with(store.document.clone(), move |document| {
        let (route, first) = (Route::current(), first.replace(false));
        if first {
            follow_to_case(&store, route.clone());
        }
        if let Some(name) = document.case.clone().filter(|_| document.measured.is_none()) {
            with_case(&store, name, Action::Overlay);
        }
        // Merely looking at the page replaces nothing that was kept.
        if route.is_embedded() || (first && !store.steps.can_undo()) {
            return;
        }
        storage::save(SCENARIO_KEY, document.scenario.text());
        storage::save(MARKS_KEY, document.case.as_deref().unwrap_or_default());
        if !describes(&route, document) {
            // Or a reload would bring the address's scenario back over the work.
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

/// What the address asks to open, unless it is a measured case, which must be fetched first.
fn requested(route: &Route) -> Option<Result<Document, Problems>> {
    if route.view != View::Playground || requested_case(route).is_some() {
        return None;
    }
    let with_marks = |scenario| Document { case: route.get(MARKS_KEY), ..catalogue::recognise(scenario) };
    let packed = route.get("scenario").map(|packed| link::decode(&packed).map(with_marks));
    packed.or_else(|| Some(catalogue::preset(&route.get("preset")?)))
}

fn requested_case(route: &Route) -> Option<String> {
    route.get("preset").filter(|name| route.view == View::Playground && name.contains('/'))
}

/// Whether following the address again would lose nothing.
fn describes(route: &Route, document: &Document) -> bool {
    match requested_case(route) {
        Some(case) => document.case == Some(case) && !document.edited,
        None => requested(route).is_none_or(|linked| linked.is_ok_and(|linked| linked.scenario == document.scenario)),
    }
}

fn linked(route: &Route) -> Option<Document> {
    if route.foreign {
        notify(Tone::Bad, "This is not a pghorizon link, so your work is as it was.");
    }
    requested(route)?.map_err(|problems| refuse("The link", &problems)).ok()
}

fn follow_to_case(store: &Store, route: Route) {
    if let Some(name) = requested_case(&route) {
        with_case(store, name, move |document| opening(&route, document));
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

fn opening(route: &Route, document: Document) -> Action {
    match route.get("t").and_then(|t_s| t_s.parse::<f64>().ok()).filter(|t_s| t_s.is_finite()) {
        Some(t_s) => Action::OpenAt(document, t_s),
        None => Action::Open(document),
    }
}

fn refuse(what: &str, problems: &Problems) {
    let mut lines: Vec<String> = problems.iter().take(MOST_PROBLEMS).map(ToString::to_string).collect();
    if problems.len() > MOST_PROBLEMS {
        lines.push(format!("and {} more", problems.len() - MOST_PROBLEMS));
    }
    let apart = if lines.len() > 1 { "\n" } else { " " };
    let causes = lines.join("\n");
    notify(Tone::Bad, format!("{what} could not be opened:{apart}{causes}\nYour work is as it was."));
}
