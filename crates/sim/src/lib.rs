//! The model of PostgreSQL logical replication and dead-tuple retention.
//!
//! A run is a pure function of its [`Model`]. This crate knows no file format, clock or browser type, and takes its
//! maths from `libm` so that native and wasm builds give the same bits.
//!
//! `server`, `subscription` and `workload` hold the components, each with private state. Only `engine` sees them all,
//! and calls them in order. They speak to it in the types of `ledger`, `demand`, `journal` and `timers`.

#![warn(unreachable_pub)]

mod demand;
mod engine;
mod journal;
mod ledger;
pub mod model;
#[doc(hidden)]
pub mod order;
pub mod output;
pub mod retention;
mod rounding;
mod server;
mod subscription;
mod timers;
mod workload;

pub use engine::{Options, Sequel, Simulation, TooLarge, run};
pub use model::{Constant, Machine, Model};
pub use output::Run;
