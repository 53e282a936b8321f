//! The model of PostgreSQL logical replication and dead-tuple retention.
//!
//! A run is a pure function of its [`Model`]. This crate knows no file format, clock or browser type, and takes its
//! maths from `libm` so that native and wasm builds give the same bits.

mod machine;
pub mod model;
pub mod output;
pub mod retention;
mod tables;

pub use machine::{Constant, Machine};
pub use model::Model;
pub use output::Run;
