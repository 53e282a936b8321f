//! `pghorizon upgrade`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Error, Result};
use pghorizon_analysis::{Progress, finish};
use pghorizon_paste::Upgrade;
use pghorizon_runbook::{Estimate, upgrade_scenario};
use pghorizon_scenario::FORMAT;
use serde_json::json;

use super::import::{sources, texts};
use crate::output::{Destination, Format, Text, style, wrap, write_file};

/// Plan an upgrade by logical replication: how long the copy takes, how much WAL it keeps and how long writes stop
///
/// Describe the old server with the options below, or give its output for the query that `pghorizon import --query`
/// prints. After --save FILE, `pghorizon export FILE` writes the runbook.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pghorizon upgrade --from 15 --to 18 --size 2TB --wal-per-hour 40GB --disk-free 2TB
  pghorizon upgrade old.txt --to 18 --disk-free 500GB --save upgrade.toml")]
pub struct Args {
    /// The old server's output from two runs of that query, or - for standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The old server's major version
    #[arg(long, value_name = "VERSION")]
    from: Option<String>,

    /// The new server's major version
    #[arg(long, value_name = "VERSION")]
    to: Option<String>,

    /// The size of all tables, without their indexes
    #[arg(long, value_name = "SIZE")]
    size: Option<String>,

    /// The WAL that the old server writes in an hour
    #[arg(long, value_name = "SIZE")]
    wal_per_hour: Option<String>,

    /// The free space on the disk that holds the old server's WAL
    #[arg(long, value_name = "SIZE")]
    disk_free: Option<String>,

    /// The size of the largest table, which one worker copies alone [default: a quarter of --size]
    #[arg(long, value_name = "SIZE")]
    largest_table: Option<String>,

    /// How much of one table a trial run copied in an hour
    #[arg(long, value_name = "SIZE")]
    copy_per_hour: Option<String>,

    /// Have the saved scenario build indexes after the copy
    #[arg(long)]
    indexes_after: bool,

    /// Write the scenario to this file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    destination: Destination,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let answers = Upgrade {
            from: self.from.unwrap_or_default(),
            to: self.to.unwrap_or_default(),
            size: self.size.unwrap_or_default(),
            wal_per_hour: self.wal_per_hour.unwrap_or_default(),
            disk_free: self.disk_free.unwrap_or_default(),
            largest_table: self.largest_table.unwrap_or_default(),
            copy_per_hour: self.copy_per_hour.unwrap_or_default(),
            builds_indexes_after: self.indexes_after,
        };
        let scenario = finish(upgrade_scenario(&answers, &sources(&texts(&self.files)?))).map_err(Error::msg)?;
        let estimate = finish(Estimate::new(&scenario, Progress::default()))?;
        if let Some(file) = &self.save {
            write_file(file, scenario.text())?;
        }
        match self.format {
            Format::Json => {
                let (title, conclusion) = (scenario.title(), estimate.conclusion());
                let json = json!({"format": FORMAT, "title": title, "conclusion": conclusion, "estimate": estimate});
                self.destination.write(format!("{json:#}\n"))?;
            }
            Format::Text => {
                let mut text = Text::default();
                text.styled(style::BOLD, scenario.title()).plain("\n\n");
                text.plain(&wrap(&estimate.conclusion(), 0, 0)).plain("\n");
                let [before, after] = Estimate::COLUMNS;
                text.styled(style::DIM, &format!("  {:18}{before:26}{after}", "")).plain("\n");
                for [label, before, after] in estimate.rows() {
                    text.plain(&format!("  {label:18}{before:26}{after}\n"));
                }
                text.plain("\n").plain(&wrap(scenario.description(), 0, 0)).plain(&wrap(Estimate::METHOD, 0, 0));
                let next = match self.save {
                    Some(file) => format!("For the runbook: pghorizon export {}", file.display()),
                    None => "For the runbook, add --save FILE and then run: pghorizon export FILE".to_owned(),
                };
                text.styled(style::DIM, &next).plain("\n");
                self.destination.write(text)?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
