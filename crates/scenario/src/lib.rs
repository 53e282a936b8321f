//! Scenario files, presets and share links.
//!
//! A [`Scenario`] is a checked TOML document together with the model that it describes. It keeps the user's text and
//! comments, and every edit yields a new one or the [`Problems`] that forbid it.
//!
//! ```
//! use pghorizon_scenario::presets;
//!
//! let collapse = presets::find("collapse").unwrap().scenario();
//! let split = collapse.with("subscription.feed.split", "15").unwrap();
//! assert_eq!(split.model().subscriptions[0].split.parts, 15);
//! ```
//!
//! Text becomes a model in four steps: `syntax` parses it, `read` checks each value against its entry in [`fields()`],
//! `check` tests the parts against each other, and `build` lays out the model.

#![warn(unreachable_pub)]

mod build;
mod check;
#[doc(hidden)]
pub mod doubt;
mod draft;
mod edit;
mod events;
mod fields;
pub mod limits;
pub mod link;
pub mod machine;
pub mod path;
pub mod presets;
mod problem;
mod quorum;
mod read;
pub mod reference;
mod scenario;
mod syntax;
mod text;
pub mod units;
mod value;

pub use edit::{Addition, Undo};
pub use events::EventEntry;
pub use fields::{Field, Kind, Liveness, Section, Setting, fields, released_name};
pub use problem::{Problem, Problems, may_hold_password, nearest};
pub use scenario::Scenario;
pub use text::{decode_text, printable, tidy_text};
pub use value::{Value, quote};

/// The newest version of the file format that this build reads, and the one that it writes.
pub const FORMAT: u32 = 1;
