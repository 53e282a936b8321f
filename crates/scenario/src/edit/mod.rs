//! Edits. Each changes the text as a careful person would, and the result is read and checked like any file.

mod additions;
mod controls;
mod document;
mod editor;
mod existing;
mod faults;
mod parts;
mod quorum;
mod shortcuts;
mod stops;
mod undo;

pub use self::additions::Addition;
use self::editor::Editor;
pub use self::undo::Undo;
use crate::fields::event;
use crate::problem::excerpt;
use crate::units::spell_duration;
use crate::{Problems, Scenario, Section, path};

impl Scenario {
    /// Sets one value, as `--set PATH=VALUE` does. The value needs no quotes.
    ///
    /// `none` unsets an optional number. A table in braces sets each of its values, and at the path of a part that
    /// is not there it adds the part.
    pub fn with(&self, path: &str, value: &str) -> Result<Self, Problems> {
        self.with_all([(path, value)])
    }

    /// Sets several values, and checks them together.
    pub fn with_all<P: AsRef<str>, V: AsRef<str>>(
        &self,
        values: impl IntoIterator<Item = (P, V)>,
    ) -> Result<Self, Problems> {
        let mut editor = Editor::new(self);
        for (path, value) in values {
            editor.set(path.as_ref(), value.as_ref());
        }
        editor.finish()
    }

    /// Returns a value to its default, or removes a part or an event with all that depends on it.
    pub fn without(&self, path: &str) -> Result<Self, Problems> {
        let keys = path::split(path)?;
        let place = self.place(&keys).map_err(|problem| problem.at(None, excerpt(path)))?;
        let mut editor = Editor::new(self);
        if place.keys.is_empty() {
            return editor.remove_part(&place);
        }
        if !matches!(place.keys, [group] if place.section.has_group(group)) {
            self.field(path)?;
        }
        editor.unset(&editor.numbered(&keys));
        editor.drop_idle_events();
        editor.finish()
    }

    /// Adds an event at the end of the file. Keys are paths within it, as in `("outage.for", "30s")` or
    /// `("set.workload.orders.clients", "7")`.
    pub fn add_event<K: AsRef<str>, V: AsRef<str>>(&self, at_s: f64, values: &[(K, V)]) -> Result<Self, Problems> {
        let mut editor = Editor::new(self);
        document::push_event(&mut editor.document);
        let event = ["event".to_owned(), (self.draft().events.len() + 1).to_string()];
        editor.set_within(Section::Event, &event, "at", &spell_time(at_s));
        for (key, value) in values {
            editor.set_within(Section::Event, &event, key.as_ref(), value.as_ref());
        }
        editor.finish()
    }

    /// `index` counts from 0 in [`Self::events`].
    pub fn move_event(&self, index: usize, at_s: f64) -> Result<Self, Problems> {
        self.with(&format!("event.{}.at", index + 1), &spell_time(at_s))
    }

    /// `index` counts from 0 in [`Self::events`].
    pub fn remove_event(&self, index: usize) -> Result<Self, Problems> {
        self.without(&format!("event.{}", index + 1))
    }

    /// Changes values by an event. One that already sets values at that time is amended, so that dragging a slider
    /// leaves one event.
    pub fn with_all_at<P: AsRef<str>, V: AsRef<str>>(&self, at_s: f64, values: &[(P, V)]) -> Result<Self, Problems> {
        let keys: Vec<_> = values.iter().map(|(path, value)| (format!("set.{}", path.as_ref()), value)).collect();
        let amends =
            |event: &crate::draft::Part| (event.get(event::AT) - at_s).abs() < 0.001 && !event.changes.is_empty();
        match self.draft().events.iter().rposition(amends) {
            Some(index) => self.with_all(keys.iter().map(|(key, value)| (format!("event.{}.{key}", index + 1), value))),
            None => self.add_event(at_s, &keys),
        }
    }
}

/// To the millisecond, which is as fine as a playhead goes.
fn spell_time(at_s: f64) -> String {
    spell_duration((at_s * 1000.0).round() / 1000.0)
}
