//! The `pghorizon` command, run as a user runs it. One module for each subcommand, and three for the manual.

mod support;

mod calibrate;
mod docs;
mod examples;
mod export;
mod import;
mod limits;
mod measure;
mod presets;
mod release;
mod rows;
mod run;
mod shell;
mod snapshots;
mod solve;
mod sweep;
mod teach;
mod thresholds;
mod validate;
mod why;
