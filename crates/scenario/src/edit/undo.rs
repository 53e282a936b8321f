//! The steps that can be undone and redone.

use std::rc::Rc;

const MOST_STEPS: usize = 200;
/// Moves of one control that come closer together than this are one step.
const GESTURE_MS: f64 = 1200.0;

/// What a document was before each of its last 200 edits, and after those that were undone. The caller holds the
/// document itself, and the clock. A clone copies no document.
#[derive(Clone, Debug, PartialEq)]
pub struct Undo<T> {
    past: Vec<Rc<T>>,
    future: Vec<Rc<T>>,
    /// The control that made the last edit, and when.
    gesture: Option<(String, f64)>,
}

impl<T> Default for Undo<T> {
    fn default() -> Self {
        Self { past: Vec::new(), future: Vec::new(), gesture: None }
    }
}

impl<T: Clone> Undo<T> {
    /// Keeps what the document was before an edit. What was undone can no longer be redone.
    pub fn record(&mut self, before: T) {
        self.past.drain(..self.past.len().saturating_sub(MOST_STEPS - 1));
        self.past.push(Rc::new(before));
        self.future.clear();
        self.end_gesture();
    }

    /// [`Self::record`], unless the same control made the last edit a moment ago: a drag is one step.
    pub fn record_move(&mut self, before: T, control: &str, at_ms: f64) {
        if !self.gesture.as_ref().is_some_and(|(last, last_ms)| last == control && at_ms - last_ms < GESTURE_MS) {
            self.record(before);
        }
        self.gesture = Some((control.to_owned(), at_ms));
    }

    /// Makes the next move a step of its own.
    pub fn end_gesture(&mut self) {
        self.gesture = None;
    }

    /// Whether there is a step to go back to.
    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    /// Whether a step has been undone since the last edit.
    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    /// Takes the document one step back, if there is one.
    pub fn undo(&mut self, document: &mut T) {
        travel(document, &mut self.past, &mut self.future);
        self.end_gesture();
    }

    /// Takes the document one step forward, if there is one.
    pub fn redo(&mut self, document: &mut T) {
        travel(document, &mut self.future, &mut self.past);
        self.end_gesture();
    }
}

fn travel<T: Clone>(document: &mut T, from: &mut Vec<Rc<T>>, to: &mut Vec<Rc<T>>) {
    if let Some(other) = from.pop() {
        to.push(Rc::new(std::mem::replace(document, Rc::unwrap_or_clone(other))));
    }
}
