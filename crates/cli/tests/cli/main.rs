//! The `pghorizon` command, run as a user runs it. One module for each subcommand.

mod support;
mod validate;

mod limits;
mod presets;
mod rows;
mod run;
mod shell;
mod solve;
mod sweep;
