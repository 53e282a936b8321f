//! What the visitor has done, and every way in which that changes.

use std::rc::Rc;

use pghorizon_playground::chart::Picture;
use pghorizon_playground::{Part, Pin};
use pghorizon_scenario::{Scenario, Undo};
use yew::prelude::*;

use super::{Document, Unfinished};

/// The control of an edit that was typed in the text view.
pub const TEXT: &str = "text";

pub enum Action {
    /// Another scenario, played from its start. One that has no pins and no place of its own keeps the present pins.
    Open(Document),
    /// The same with a part selected, and paused if there is a time.
    OpenAt(Document, Option<Part>, Option<f64>),
    /// Lays the marks of a case over a scenario that came with its name alone.
    Overlay(Document),
    /// One step to undo.
    Edit(Scenario),
    /// The same for a whole document.
    Replace(Document),
    /// See `Store::adjust`.
    Adjust {
        scenario: Scenario,
        control: String,
        at_ms: f64,
    },
    /// Keeps text that has errors. The text area has its own undo.
    Type(Unfinished),
    Undo,
    Redo,
    Select(Option<Part>),
    Inside(Option<Picture>),
    Pins(Vec<Pin>),
    EditAtPlayhead(bool),
    Tour(Option<Tour>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tour {
    Offered,
    /// An index into its stops.
    At(usize),
}

#[derive(Clone, PartialEq)]
pub struct State {
    pub document: Document,
    /// Always a part that the scenario has.
    pub selection: Option<Part>,
    /// The picture that is open.
    pub inside: Option<Picture>,
    pub edits_at_playhead: bool,
    /// How many scenarios have been opened, and where the last one's playhead starts.
    pub opened: (u32, Option<f64>),
    pub steps: Undo<Document>,
    pub tour: Option<Tour>,
}

impl State {
    pub(super) fn new(document: Document) -> Self {
        let steps = Undo::default();
        Self { document, selection: None, inside: None, edits_at_playhead: false, opened: (0, None), steps, tour: None }
    }

    pub(super) fn apply(&mut self, action: Action) {
        if !matches!(action, Action::Adjust { .. } | Action::Type(_)) {
            self.steps.end_gesture();
        }
        match action {
            Action::Open(document) => self.open(document, None, None),
            Action::OpenAt(document, part, t_s) => self.open(document, part, t_s),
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
            Action::Replace(document) => self.replace(document),
            Action::Adjust { scenario, control, at_ms } => {
                self.document.unfinished.take_if(|unfinished| control == TEXT && !unfinished.is_set_aside);
                if let Some(before) = self.edit(scenario) {
                    self.steps.record_move(before, &control, at_ms);
                }
            }
            Action::Type(text) => self.document = Document { unfinished: Some(text), ..self.document.clone() }.owned(),
            Action::Undo => self.steps.undo(&mut self.document),
            Action::Redo => self.steps.redo(&mut self.document),
            Action::Select(part) => self.selection = part,
            Action::Inside(picture) => self.inside = picture,
            Action::Pins(pins) => self.replace(Document { pins, ..self.document.clone() }),
            Action::EditAtPlayhead(on) => self.edits_at_playhead = on,
            Action::Tour(tour) => self.tour = tour,
        }
        let scenario = &self.document.scenario;
        self.selection.take_if(|part| part.index(scenario).is_none());
    }

    fn open(&mut self, mut document: Document, part: Option<Part>, t_s: Option<f64>) {
        if document.pins.is_empty() && document.place.is_none() {
            document.pins.clone_from(&self.document.pins);
        }
        let before = std::mem::replace(&mut self.document, document);
        if before.work() != self.document.work() {
            self.steps.record(before);
        }
        (self.selection, self.edits_at_playhead, self.opened) = (part, false, (self.opened.0 + 1, t_s));
        self.tour = None;
    }

    fn replace(&mut self, document: Document) {
        self.steps.record(std::mem::replace(&mut self.document, document.owned()));
    }

    /// Gives the document as it was, unless nothing changes.
    fn edit(&mut self, scenario: Scenario) -> Option<Document> {
        (scenario != self.document.scenario).then(|| {
            let mut edited = Document { scenario, edited: true, ..self.document.clone() }.owned();
            edited.unfinished.iter_mut().for_each(|unfinished| unfinished.is_set_aside = true);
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
