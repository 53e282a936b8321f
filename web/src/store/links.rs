//! Scenarios in the page's address.

use pghorizon_playground::chart::Picture;
use pghorizon_playground::{Part, Pin};
use pghorizon_scenario::{Problems, Scenario, link};

use super::{Action, Document, State, catalogue, later};
use crate::lazy;
use crate::route::{self, Route, View};

/// The fragment that opens a scenario in the playground, playing.
pub fn link(scenario: &Scenario) -> String {
    Document::new(scenario.clone()).link(None, None, None)
}

impl Document {
    /// The fragment that opens it with its marks and pins, paused if there is a time.
    pub fn link(&self, selection: Option<&Part>, inside: Option<Picture>, t_s: Option<f64>) -> String {
        let values = [
            ("t", t_s.map(|t_s| t_s.to_string())),
            ("select", selection.map(|part| route::escape(&part.path()))),
            ("inside", inside.map(|picture| picture.name().to_owned())),
            ("marks", self.case.as_deref().map(route::escape)),
            ("pins", (!self.pins.is_empty()).then(|| Pin::pack(&self.pins))),
            // The scenario goes last, where its checksum shows if the link has been cut.
            ("scenario", Some(link::encode(&self.scenario))),
        ];
        let pairs: Vec<_> = values.into_iter().filter_map(|(key, value)| Some(format!("{key}={}", value?))).collect();
        format!("#playground?{}", pairs.join("&"))
    }
}

/// Fetches what it takes to follow an address, if the first screen lacks that.
pub async fn prepare_for(route: &Route) {
    let is_missing = |name: String| !name.contains('/') && catalogue::text(&name).is_none();
    if route.get("preset").is_some_and(is_missing) || route.get("scenario").or(route.get("pins")).is_some() {
        // A failure is reported later, by `later::fetched`.
        _ = lazy::links().await;
    }
}

/// What the address asks to open, unless it is a measured case, which must be fetched first.
pub(super) fn requested(route: &Route) -> Option<Result<Document, Problems>> {
    if route.view != View::Playground || requested_case(route).is_some() {
        return None;
    }
    let unpack = |packed: &str| (later::fetched()?.unpack_scenario)(packed).map(Document::new);
    let document = match (route.get("scenario"), route.get("preset")) {
        (Some(packed), _) => unpack(&packed),
        (None, Some(name)) => catalogue::preset(&name),
        // A link that is cut before its scenario.
        (None, None) => route.get("pins").map(|_| unpack("1."))?,
    };
    Some(document.and_then(|document| {
        let pins = route.get("pins").map_or(Ok(Vec::new()), |packed| (later::fetched()?.unpack_pins)(&packed))?;
        Ok(Document { case: route.get("marks"), pins, ..document })
    }))
}

pub(super) fn requested_case(route: &Route) -> Option<String> {
    route.get("preset").filter(|name| route.view == View::Playground && name.contains('/'))
}

pub(super) fn pictured(route: &Route) -> Option<Picture> {
    Picture::named(&route.get("inside")?)
}

fn selected(route: &Route) -> Option<Part> {
    Part::parse(&route.get("select")?)
}

/// Whether the document that is open has all that a linked one has.
pub(super) fn has_all_of(open: &Document, linked: &Document) -> bool {
    (&open.scenario, &open.case) == (&linked.scenario, &linked.case)
        && (linked.pins.is_empty() || open.pins == linked.pins)
}

/// Whether following the address again would change nothing but the playhead.
pub(super) fn describes(route: &Route, state: &State) -> bool {
    let has_document = match requested_case(route) {
        Some(case) => state.document.case == Some(case) && !state.document.edited,
        None => requested(route).is_none_or(|linked| linked.is_ok_and(|linked| has_all_of(&state.document, &linked))),
    };
    has_document && (route.view != View::Playground || selected(route).is_none_or(|part| state.selection == Some(part)))
}

/// A link to what is open already leaves that as it is, with its selection, its pins and any unfinished text.
pub(super) fn opening(route: &Route, state: &State, linked: Document) -> Action {
    let t_s = route.get("t").and_then(|t_s| t_s.parse::<f64>().ok()).filter(|t_s| t_s.is_finite());
    match has_all_of(&state.document, &linked) {
        true => {
            let document =
                Document { measured: linked.measured.or(state.document.measured.clone()), ..state.document.clone() };
            Action::OpenAt(document, selected(route).or(state.selection.clone()), t_s)
        }
        false => Action::OpenAt(linked, selected(route), t_s),
    }
}
