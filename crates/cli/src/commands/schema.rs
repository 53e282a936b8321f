//! `pghorizon schema`

use std::process::ExitCode;

use anyhow::Result;
use pghorizon_scenario::reference;

use crate::output::Destination;

/// Describe every value that a scenario file can set, as a JSON Schema for editors or as Markdown
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pghorizon schema -o scenario.schema.json    then start a file with  #:schema ./scenario.schema.json
  pghorizon schema --format markdown")]
pub struct Args {
    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    destination: Destination,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// A JSON Schema
    #[default]
    Json,
    /// Tables of paths, defaults and ranges
    Markdown,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        self.destination.write(match self.format {
            Format::Json => reference::json_schema(),
            Format::Markdown => reference::markdown(),
        })?;
        Ok(ExitCode::SUCCESS)
    }
}
