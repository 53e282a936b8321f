//! Which history is shown, and how far it has been played. The address holds all of it, so that any moment can be
//! shared and the browser's Back button undoes anything.

use pghorizon_rows::{History, Problem, Step, demos};
use pghorizon_scenario::link;

use crate::browser::storage;
use crate::route::{self, Route};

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
}

impl Place {
    pub fn find(route: &Route) -> Result<Self, String> {
        let mut place = match (route.get("h"), route.path.as_str()) {
            (Some(packed), _) => Self::open(&link::unpack(&packed).map_err(|problem| problem.to_string())?)?,
            (None, OWN) => storage::load(STORAGE_KEY).map_or_else(|| Ok(Self::blank()), |text| Self::open(&text))?,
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
        Ok(place)
    }

    /// The text of a history file, played to its end.
    pub fn open(text: &str) -> Result<Self, String> {
        let playable = History::parse(text).and_then(|history| history.play().map(|_| history));
        let history = playable.map_err(|problem| problem.to_string())?;
        Ok(Self { name: OWN, step: history.steps.len(), history, compare: false })
    }

    pub fn central() -> Self {
        Self::demo(&demos::CONFLICTS[0])
    }

    /// Two rows and no steps.
    pub fn blank() -> Self {
        Self { compare: false, ..Self::central().changed(|history| history.steps.clear()) }
    }

    fn demo(demo: &demos::Demo) -> Self {
        Self { name: demo.name, history: demo.history(), step: 0, compare: demo.name == demos::CENTRAL }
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
        Self { name: OWN, step: self.step.min(history.steps.len()), history, compare: self.compare }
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
        let embedded = Route::current().is_embedded();
        if self.name == OWN && !embedded {
            storage::save(STORAGE_KEY, &self.history.to_json().to_string());
        }
        route::go(&(self.fragment() + if embedded { "&embed" } else { "" }));
    }
}
