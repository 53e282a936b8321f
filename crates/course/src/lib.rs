//! Lessons, drills and the glossary.
//!
//! A [`Lesson`] is a TOML file of steps. Each step shows a [`Scene`], which is a scenario or a history of rows, and may
//! ask for a prediction or set a goal. Its values and its goal are read from the scene once it is [`Played`].
//! A [`Drill`] is a TOML file too, of an incident to diagnose and fix. `docs/teaching.md` describes both.

#![warn(unreachable_pub)]

mod catalog;
mod control;
mod doubts;
pub mod drill;
mod figure;
mod glossary;
mod lesson;
mod material;
mod progress;
mod prose;
mod read;
mod reader;
mod scene;
mod toml;

pub use catalog::{DRILLS, HOUR, NAMES, built_in, built_in_drill, built_in_text};
pub use control::Control;
pub use drill::Drill;
pub use figure::{Condition, Measure, Played};
pub use glossary::{Term, glossary};
pub use lesson::{FORMAT, Goal, Lesson, Prediction, Step, Task};
pub use material::{Material, check};
pub use pghorizon_scenario::Problem;
pub use progress::Progress;
pub use prose::{Paragraph, Prose, Span};
pub use scene::{Chart, Flow, Panel, Rows, Scene};
