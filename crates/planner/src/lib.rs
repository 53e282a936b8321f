//! Questions that take many runs: sweeps over one or two paths, and solvers.
//!
//! Nothing here starts a thread. Each piece of work is a future or a [`pghorizon_analysis::Job`], which the command
//! line spreads over cores and the page takes in slices.

#![warn(unreachable_pub)]

mod assumed;
mod axis;
mod grid;
mod solve;
mod sweep;

pub use assumed::assumed_note;
pub use axis::Axis;
pub use grid::{Edge, Grid};
pub use solve::{Answer, Question, Solver};
pub use sweep::{Cell, Outcome, Sweep};
