//! Lessons, their goals and the glossary.
//!
//! A [`Lesson`] is a TOML file of steps. Each step shows a [`Scene`], which is a scenario or a history of rows, and may
//! ask for a prediction or set a goal. Its figures and its goal are read from the scene once it is [`Played`].
//! `docs/teaching.md` describes the file.

mod catalog;
mod control;
mod doubts;
mod figure;
mod glossary;
mod lesson;
mod progress;
mod prose;
mod read;
mod toml;

pub use catalog::{NAMES, built_in};
pub use control::Control;
pub use figure::{Condition, Measure, Played};
pub use glossary::{Term, glossary};
pub use lesson::{Chart, FORMAT, Flow, Goal, Lesson, Prediction, Rows, Scene, Step, Task};
pub use pghorizon_scenario::Problem;
pub use progress::Progress;
pub use prose::{Paragraph, Prose, Span};
