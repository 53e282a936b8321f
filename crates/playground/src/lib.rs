//! What the page shows of a scenario and its run, worked out with no browser.
//!
//! One [`Part`] may be selected. It decides which [`controls()`] there are, where a [`NewPart`] goes, what the verdict is
//! about, and which lines a [`chart`] brings forward.

#![warn(missing_docs, unreachable_pub)]

pub mod chart;
mod comparison;
mod controls;
mod events;
mod flags;
pub mod names;
mod new_part;
mod part;
mod profile;
mod tone;
pub mod tour;
mod work;

pub use comparison::{Comparison, MOST_PINS, Outcome, Pin};
pub use controls::{Control, Input, controls};
pub use events::{from_clock_time, with_room_for_events};
pub use flags::flags;
pub use new_part::NewPart;
pub use part::{Part, scope_of};
pub use profile::{is_profile, with_profile};
pub use work::Work;
