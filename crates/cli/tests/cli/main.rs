//! The `pghorizon` command, run as a user runs it. One module for each subcommand.

mod support;
mod teach;
mod validate;

mod calibrate;
mod export;
mod import;
mod limits;
mod measure;
mod planning;
mod presets;
mod release;
mod rows;
mod run;
mod shell;
mod snapshots;
mod solve;
mod sweep;
mod why;
