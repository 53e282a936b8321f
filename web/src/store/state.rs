//! What the visitor has done, and every way in which that changes.

use std::rc::Rc;

use pghorizon_analysis::Report;
use pghorizon_scenario::{Scenario, Section, Undo};
use yew::prelude::*;

use crate::instrument::{Measured, Part};
use crate::ui::Shared;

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
    pub steps: Undo<Document>,
}

impl State {
    pub(super) fn new(document: Document) -> Self {
        let steps = Undo::default();
        Self { document, selection: None, pinned: None, edits_at_playhead: false, opened: (0, None), steps }
    }

    pub(super) fn apply(&mut self, action: Action) {
        if !matches!(action, Action::Adjust { .. }) {
            self.steps.end_gesture();
        }
        match action {
            Action::Open(document) => self.open(document, None),
            Action::OpenAt(document, t_s) => self.open(document, Some(t_s)),
            Action::Overlay(case) if case.case == self.document.case => {
                (self.document.measured, self.document.edited) =
                    (case.measured, case.scenario != self.document.scenario);
            }
            Action::Overlay(_) => {}
            Action::Edit(scenario) => {
                if let Some(before) = self.edit(scenario) {
                    self.steps.record(before);
                }
            }
            Action::Adjust { scenario, control, at_ms } => {
                if let Some(before) = self.edit(scenario) {
                    self.steps.record_move(before, &control, at_ms);
                }
            }
            Action::Undo => self.steps.undo(&mut self.document),
            Action::Redo => self.steps.redo(&mut self.document),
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
        let before = std::mem::replace(&mut self.document, document);
        if before.scenario != self.document.scenario {
            self.steps.record(before);
        }
        (self.selection, self.edits_at_playhead, self.opened) = (None, false, (self.opened.0 + 1, t_s));
    }

    /// Gives the document as it was, unless nothing changes.
    fn edit(&mut self, scenario: Scenario) -> Option<Document> {
        (scenario != self.document.scenario).then(|| {
            let edited = Document { scenario, preset: None, edited: true, ..self.document.clone() };
            std::mem::replace(&mut self.document, edited)
        })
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
