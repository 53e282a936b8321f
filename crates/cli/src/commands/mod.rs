//! One module for each subcommand.

pub mod calibrate;
pub mod export;
pub mod import;
pub mod manual;
pub mod measure;
pub mod presets;
pub mod rows;
pub mod run;
pub mod schema;
pub mod solve;
pub mod summary;
pub mod sweep;
pub mod teach;
pub mod upgrade;
pub mod validate;
pub mod why;
