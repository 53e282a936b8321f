//! Which history is shown, and how far it has been played. The address holds all of it, so that any moment can be
//! shared and the browser's Back button undoes anything.

use pghorizon_rows::{History, Problem, Step, demos};
use pghorizon_scenario::link;
use yew::Callback;

use crate::route::{self, Route};
use crate::storage::Area;
use crate::ui::{Tone, offer};

/// The name of any history that is not a demonstration.
pub const OWN: &str = "own";
const STORAGE_KEY: &str = "history";

#[derive(Clone, PartialEq)]
pub struct Place {
    pub name: &'static str,
    pub history: History,
    /// How many steps have been played.
    pub step: usize,
    /// Whether it is played twice, without and with retention.
    pub compare: bool,
    /// Whether a change to it is stored as the visitor's own history. That is so for the stored one and its earlier
    /// states, and for any other only while nothing is stored that it would replace.
    pub is_kept: bool,
}

fn stored() -> Option<History> {
    History::parse(&Area::Browser.load(STORAGE_KEY)?).ok().filter(|history| !history.steps.is_empty())
}

/// Whether `later` has all the steps of `earlier`, and then any more.
fn continues(later: &History, earlier: &History) -> bool {
    let is_same = |(a, b): (&Step, &Step)| (a.node, &a.action, a.part) == (b.node, &b.action, b.part);
    later.steps.len() >= earlier.steps.len() && later.steps.iter().zip(&earlier.steps).all(is_same)
}

impl Place {
    pub fn find(route: &Route) -> Result<Self, String> {
        let mut place = match (route.get("h"), route.path.as_str()) {
            (Some(packed), _) => Self::open(&link::unpack(&packed).map_err(|problem| problem.to_string())?)?,
            (None, OWN) => {
                Area::Browser.load(STORAGE_KEY).map_or_else(|| Ok(Self::blank()), |text| Self::open(&text))?
            }
            (None, "") => Self::central(),
            (None, "splits") => Self::demo(&demos::SPLIT_HAZARDS[0]),
            (None, name) => {
                Self::demo(demos::all().find(|demo| demo.name == name).ok_or("no demonstration has that name")?)
            }
        };
        if let Some(step) = route.get("step").and_then(|step| step.parse().ok()) {
            place.step = place.history.steps.len().min(step);
        }
        place.compare = route.get("compare").map_or(place.compare, |compare| compare != "0");
        place.is_kept = stored().is_none_or(|stored| place.name == OWN && continues(&stored, &place.history));
        Ok(place)
    }

    /// The text of a history file, played to its end.
    pub fn open(text: &str) -> Result<Self, String> {
        let playable = History::parse(text).and_then(|history| history.play().map(|_| history));
        let history = playable.map_err(|problem| problem.to_string())?;
        Ok(Self { name: OWN, step: history.steps.len(), history, compare: false, is_kept: stored().is_none() })
    }

    pub fn central() -> Self {
        Self::demo(&demos::CONFLICTS[0])
    }

    /// Two rows and no steps.
    pub fn blank() -> Self {
        Self { compare: false, is_kept: true, ..Self::central().changed(|history| history.steps.clear()) }
    }

    fn demo(demo: &demos::Demo) -> Self {
        Self { name: demo.name, history: demo.history(), step: 0, compare: demo.name == demos::CENTRAL, is_kept: false }
    }

    pub fn at(&self, step: usize) -> Self {
        Self { step, ..self.clone() }
    }

    /// Takes a step from here. Unless it is the one that comes next anyway, it replaces the rest.
    pub fn after(&self, step: Step) -> Result<Self, Problem> {
        let is_next = |next: &Step| (next.node, &next.action, next.part) == (step.node, &step.action, step.part);
        if self.history.steps.get(self.step).is_some_and(is_next) {
            return Ok(self.at(self.step + 1));
        }
        let place = self.changed(|history| {
            history.steps.truncate(self.step);
            history.steps.push(step);
        });
        place.history.play()?;
        Ok(place.at(self.step + 1))
    }

    /// The visitor's own version of the history. Its narration goes, since that may no longer be true.
    pub fn changed(&self, change: impl FnOnce(&mut History)) -> Self {
        let mut history = History { title: String::new(), about: String::new(), ..self.history.clone() };
        history.steps.iter_mut().for_each(|step| step.note.clear());
        change(&mut history);
        Self { name: OWN, step: self.step.min(history.steps.len()), history, ..*self }
    }

    pub fn fragment(&self) -> String {
        let mut fragment = format!("#conflicts/{}?step={}", self.name, self.step);
        if self.compare != (self.name == demos::CENTRAL) {
            fragment += if self.compare { "&compare=1" } else { "&compare=0" };
        }
        if self.name == OWN {
            fragment += &format!("&h={}", link::pack(&self.history.to_json().to_string()));
        }
        fragment
    }

    pub fn go(&self) {
        if self.name == OWN && self.is_kept {
            self.store();
        }
        let is_embedded = Route::current().is_embedded();
        route::go(&if is_embedded { route::embedded(&self.fragment()) } else { self.fragment() });
    }

    /// Stores it, and offers back any steps that this replaces.
    fn store(&self) {
        let replaced = stored().filter(|stored| !continues(&self.history, stored));
        Area::Browser.save(STORAGE_KEY, &self.history.to_json().to_string());
        if let Some(history) = replaced {
            let earlier = Self { step: history.steps.len(), history, ..self.clone() };
            offer(
                Tone::Ink,
                "This replaces some steps of your own history.",
                "Bring them back",
                Callback::from(move |()| earlier.go()),
            );
        }
    }
}
