//! What shows a run, whichever scenario it is of.

mod clock;

pub use clock::{Clock, Transport, use_clock};
