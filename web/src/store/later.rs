//! What some addresses need and a first visit does not. It is fetched before such an address is followed.

use std::cell::Cell;

use pghorizon_playground::Pin;
use pghorizon_scenario::presets::{self, Preset};
use pghorizon_scenario::{Problem, Problems, Scenario, link};

use crate::lazy::Unfetched;

/// The first screen has only pointers to these, so none of their code or text is in its file.
#[derive(Clone, Copy)]
pub(super) struct Later {
    pub questions: &'static [Preset],
    pub unpack_scenario: fn(&str) -> Result<Scenario, Problems>,
    pub unpack_pins: fn(&str) -> Result<Vec<Pin>, Problems>,
}

thread_local! {
    static LATER: Cell<Option<Later>> = const { Cell::new(None) };
}

/// Only code that is itself fetched on demand may call this.
pub fn install() {
    LATER.set(Some(Later { questions: presets::questions(), unpack_scenario: link::decode, unpack_pins: Pin::unpack }));
}

pub(super) fn fetched() -> Result<Later, Problem> {
    LATER.get().ok_or_else(|| Problem::new(Unfetched::MESSAGE))
}
