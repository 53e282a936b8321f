//! Measurements of real servers, and the model fitted and checked against them.
//!
//! A [`Study`] is a published benchmark or a group of recordings. Each of its cases is a scenario with the figures that
//! were measured on it, and has a [`Role`]: only `fit` cases may move a constant.

#![warn(unreachable_pub)]

mod figure;
pub mod fit;
mod judge;
mod marks;
mod profiles;
mod recording;
mod study;
mod terms;
mod trial;
mod validation;

pub use figure::{Unit, Value};
pub use judge::{Outcome, Status};
pub use marks::{Mark, Marks};
pub use profiles::Fit;
pub use study::{Case, Preset, Role, Study, find, presets, studies};
pub use terms::TERMS;
pub use validation::{Criterion, Validation};
