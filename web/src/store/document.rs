//! A scenario with all that goes with it. It is what undo brings back.

use std::cell::RefCell;

use pghorizon_playground::chart::Measured;
use pghorizon_playground::{Pin, Work};
use pghorizon_scenario::Scenario;

use crate::ui::Shared;

#[derive(Clone, PartialEq)]
pub struct Document {
    pub scenario: Scenario,
    /// Where it is kept, once it holds work of the user's own.
    pub place: Option<Place>,
    /// The measured case, `STUDY/CASE`, whose marks it has or is about to get.
    pub case: Option<String>,
    /// Marks for the charts. They outlast edits, so that a fit can be tried against them.
    pub measured: Option<Shared<Vec<Measured>>>,
    /// Whether the scenario has changed since it was opened, and so is no longer what was measured.
    pub edited: bool,
    pub pins: Vec<Pin>,
    pub unfinished: Option<Unfinished>,
}

/// Where a document is kept. All its steps of undo share one.
pub type Place = Shared<RefCell<Option<Saved>>>;

/// An entry, as this tab last read or wrote it.
#[derive(Clone, PartialEq)]
pub struct Saved {
    pub key: String,
    pub at_ms: u64,
}

/// Typed text that is not a scenario yet.
#[derive(Clone, PartialEq)]
pub struct Unfinished {
    pub text: String,
    /// Whether the text view has gone back to the scenario.
    pub is_set_aside: bool,
}

impl Document {
    pub fn new(scenario: Scenario) -> Self {
        Self::of_work(Work::new(scenario), None)
    }

    pub(super) fn of_work(Work { scenario, case, pins, unfinished, .. }: Work, saved: Option<Saved>) -> Self {
        let place = saved.map(|saved| Shared::new(RefCell::new(Some(saved))));
        let unfinished = unfinished.map(|text| Unfinished { text, is_set_aside: false });
        Self { scenario, place, case, measured: None, edited: false, pins, unfinished }
    }

    /// The same as the user's own, so that it is kept.
    pub fn owned(self) -> Self {
        Self { place: Some(self.place.unwrap_or_else(|| Shared::new(RefCell::default()))), ..self }
    }

    pub(super) fn work(&self) -> Work {
        let (case, pins, unfinished) = (self.case.clone(), self.pins.clone(), self.unfinished.clone());
        Work { case, pins, unfinished: unfinished.map(|it| it.text), ..Work::new(self.scenario.clone()) }
    }

    /// The text that the text view shows in place of the scenario's.
    pub fn typed(&self) -> Option<&str> {
        self.unfinished.as_ref().filter(|it| !it.is_set_aside).map(|it| it.text.as_str())
    }
}
