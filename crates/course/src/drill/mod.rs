//! A drill: an incident whose cause the learner must find, and fix while the clock runs.
//!
//! A [`Drill`] is a file with blanks. A seed fills them in, which gives a [`Case`]. What the learner does with that is
//! an [`Attempt`], and how it went is a [`Debrief`].

mod attempt;
mod case;
mod check;
mod clue;
mod debrief;
mod log;
mod read;
mod vary;

use pghorizon_scenario::Problems;
use serde_json::Value;

pub use self::attempt::Attempt;
pub use self::case::{Action, Case};
pub use self::clue::{Clue, Source};
pub use self::debrief::{Debrief, Grade};
pub use self::log::log;

#[derive(Clone, Debug)]
pub struct Drill {
    /// It tells the symptom, and never the cause.
    pub title: String,
    pub summary: String,
    /// The file, with its blanks.
    template: Value,
}

impl Drill {
    /// A check takes each seed from 1 to this, and the page deals no other unless a link asks for it.
    pub const SEEDS: u64 = 20;

    pub(crate) fn is_in(file: &Value) -> bool {
        ["alert", "action"].iter().any(|key| file.get(key).is_some()) && file.get("step").is_none()
    }

    /// The same seed always gives the same case.
    pub fn case(&self, seed: u64) -> Result<Case, Problems> {
        let mut problems = Vec::new();
        self.read_case(seed, &mut problems).filter(|_| problems.is_empty()).ok_or(Problems(problems))
    }
}
