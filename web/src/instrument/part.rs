//! What can be selected.

use pghorizon_scenario::{Section, path};

/// A node, standby, workload or subscription by its name, or an event by its number.
#[derive(Clone, PartialEq)]
pub struct Part {
    pub section: Section,
    pub name: String,
}

impl Part {
    pub fn new(section: Section, name: &str) -> Self {
        Self { section, name: name.to_owned() }
    }

    /// `index` counts from 0 in `Scenario::events`.
    pub fn event(index: usize) -> Self {
        Self { section: Section::Event, name: (index + 1).to_string() }
    }

    pub fn event_index(&self) -> Option<usize> {
        self.name.parse::<usize>().ok()?.checked_sub(1).filter(|_| self.section == Section::Event)
    }

    /// Such as `node.sub` or `event.2`.
    pub fn path(&self) -> String {
        path::join(&[self.section.key(), &self.name])
    }
}
