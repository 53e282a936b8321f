//! `pghorizon summary`

use std::process::ExitCode;

use anyhow::Result;
use pghorizon_analysis::{Progress, finish};

use crate::input::ScenarioArgs;
use crate::output::Destination;

/// Summarise a run on one printable HTML page: its worst moment, a chart, the options, and what was measured or assumed
#[derive(clap::Args)]
#[command(after_help = "Example:
  pghorizon summary collapse -o collapse.html")]
pub struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,

    #[command(flatten)]
    destination: Destination,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        self.destination.write(finish(pghorizon_summary::summary(&self.scenario.load()?, Progress::default()))?)?;
        Ok(ExitCode::SUCCESS)
    }
}
