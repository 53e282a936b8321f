//! What the visitor has done, and every way in which that changes.

use std::rc::Rc;

use pghorizon_analysis::Report;
use pghorizon_scenario::{Scenario, Section};
use yew::prelude::*;

use crate::instrument::{Measured, Part};
use crate::ui::Shared;

const MOST_UNDOS: usize = 200;
/// Moves of one control that come closer together than this are one step to undo.
const GESTURE_MS: f64 = 1200.0;

/// What undo brings back.
#[derive(Clone, PartialEq)]
pub struct Document {
    pub scenario: Scenario,
    /// The preset that the scenario is, until it is edited.
    pub preset: Option<String>,
    /// The measured case, `STUDY/CASE`, whose marks it has or is about to get.
    pub case: Option<String>,
    /// Marks for the charts. They outlast edits, so that a fit can be tried against them.
    pub measured: Option<Shared<Vec<Measured>>>,
    /// Whether the scenario has changed since it was opened, and so is no longer what was measured.
    pub edited: bool,
}

impl Document {
    pub fn new(scenario: Scenario) -> Self {
        Self { scenario, preset: None, case: None, measured: None, edited: false }
    }

    pub fn measured(scenario: Scenario, measured: Vec<Measured>) -> Self {
        Self { measured: Some(Shared::new(measured)), ..Self::new(scenario) }
    }
}

pub enum Action {
    /// Another scenario, played from its start.
    Open(Document),
    /// The same, paused at a time.
    OpenAt(Document, f64),
    /// Lays the marks of a case over a scenario that came with its name alone.
    Overlay(Document),
    /// One step to undo.
    Edit(Scenario),
    /// See `Store::adjust`.
    Adjust {
        scenario: Scenario,
        control: String,
        at_ms: f64,
    },
    Undo,
    Redo,
    Select(Option<Part>),
    Pin(Option<Shared<Report>>),
    EditAtPlayhead(bool),
}

#[derive(Clone, PartialEq)]
pub struct State {
    pub document: Document,
    /// Always a part that the scenario has.
    pub selection: Option<Part>,
    pub pinned: Option<Shared<Report>>,
    pub edits_at_playhead: bool,
    /// How many scenarios have been opened, and where the last one's playhead starts.
    pub(super) opened: (u32, Option<f64>),
    past: Vec<Rc<Document>>,
    future: Vec<Rc<Document>>,
    /// The control that made the last edit, and when.
    gesture: Option<(String, f64)>,
}

impl State {
    pub(super) fn new(document: Document) -> Self {
        let (past, future) = (Vec::new(), Vec::new());
        Self {
            document,
            selection: None,
            pinned: None,
            edits_at_playhead: false,
            opened: (0, None),
            past,
            future,
            gesture: None,
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub(super) fn apply(&mut self, action: Action) {
        let gesture = self.gesture.take();
        match action {
            Action::Open(document) => self.open(document, None),
            Action::OpenAt(document, t_s) => self.open(document, Some(t_s)),
            Action::Overlay(case) if case.case == self.document.case => {
                (self.document.measured, self.document.edited) =
                    (case.measured, case.scenario != self.document.scenario);
            }
            Action::Overlay(_) => {}
            Action::Edit(scenario) => self.edit(scenario, false),
            Action::Adjust { scenario, .. } if scenario == self.document.scenario => self.gesture = gesture,
            Action::Adjust { scenario, control, at_ms } => {
                self.edit(
                    scenario,
                    gesture.is_some_and(|(last, last_ms)| last == control && at_ms - last_ms < GESTURE_MS),
                );
                self.gesture = Some((control, at_ms));
            }
            Action::Undo => travel(&mut self.document, &mut self.past, &mut self.future),
            Action::Redo => travel(&mut self.document, &mut self.future, &mut self.past),
            Action::Select(part) => self.selection = part,
            Action::Pin(report) => self.pinned = report,
            Action::EditAtPlayhead(on) => self.edits_at_playhead = on,
        }
        let scenario = &self.document.scenario;
        self.selection.take_if(|part| match part.section {
            Section::Event => part.event_index().is_none_or(|index| index >= scenario.names(Section::Event).len()),
            section => !scenario.names(section).contains(&part.name.as_str()),
        });
    }

    fn open(&mut self, document: Document, t_s: Option<f64>) {
        self.replace(document);
        (self.selection, self.edits_at_playhead, self.opened) = (None, false, (self.opened.0 + 1, t_s));
    }

    fn edit(&mut self, scenario: Scenario, continues: bool) {
        if scenario == self.document.scenario {
            return;
        }
        let document = Document { scenario, preset: None, edited: true, ..self.document.clone() };
        if continues { self.document = document } else { self.replace(document) }
    }

    fn replace(&mut self, document: Document) {
        let before = std::mem::replace(&mut self.document, document);
        if before.scenario != self.document.scenario {
            self.past.drain(..self.past.len().saturating_sub(MOST_UNDOS - 1));
            self.past.push(Rc::new(before));
            self.future.clear();
        }
    }
}

fn travel(document: &mut Document, from: &mut Vec<Rc<Document>>, to: &mut Vec<Rc<Document>>) {
    if let Some(other) = from.pop() {
        to.push(Rc::new(std::mem::replace(document, Rc::unwrap_or_clone(other))));
    }
}

impl Reducible for State {
    type Action = Action;

    fn reduce(self: Rc<Self>, action: Action) -> Rc<Self> {
        let mut state = Rc::unwrap_or_clone(self);
        state.apply(action);
        Rc::new(state)
    }
}
