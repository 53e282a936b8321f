//! The model of PostgreSQL logical replication and dead-tuple retention.
//!
//! A run is a pure function of its [`Model`]. This crate knows no file format, clock or browser type, and takes its
//! maths from `libm` so that native and wasm builds give the same bits.

mod apply;
mod clients;
mod heap;
mod horizon;
mod host;
mod layout;
mod ledger;
mod machine;
pub mod model;
pub mod output;
pub mod retention;
mod rounds;
mod sampler;
mod simulation;
mod standby;
mod tables;
mod world;

pub use machine::{Constant, Machine};
pub use model::Model;
pub use output::Run;
pub use simulation::{Options, Simulation, TooLarge, run, stop_range_s};
