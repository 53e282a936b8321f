//! `pghorizon import`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use pghorizon_paste::{Import, Source, Target, collect_sql};
use pghorizon_scenario::limits;

use crate::input;
use crate::output::{Destination, Text, style};

/// Make a scenario from pgbench output, SQL, settings and PostgreSQL's views
///
/// The kind of each file is recognised by itself. No file is changed, and passwords are dropped on reading.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pghorizon import --query > collect.sql
  pghorizon import publisher.txt subscriber.txt
  pghorizon import pgbench.txt --into collapse --format toml -o mine.toml")]
pub struct Args {
    /// What servers and pgbench printed, or - for standard input
    #[arg(value_name = "FILE", required_unless_present = "query")]
    files: Vec<PathBuf>,

    /// Change this scenario or preset, instead of making a new one
    #[arg(long, value_name = "SCENARIO")]
    into: Option<PathBuf>,

    /// The node or standby of that scenario that settings and pgbench runs come from
    #[arg(long, value_name = "NAME", requires = "into")]
    server: Option<String>,

    /// The major version of servers that do not give their own; without it, 19
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(10..=99))]
    pg_version: Option<u32>,

    /// Print the read-only query that collects all that a plan needs
    #[arg(long, conflicts_with_all = ["files", "into", "format"])]
    query: bool,

    /// What to write
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    destination: Destination,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// What was read, assumed and ignored, and what would change
    #[default]
    Text,
    /// The same, with every figure as it was read
    Json,
    /// The scenario; the report goes to standard error
    Toml,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        if self.query {
            self.destination.write(collect_sql().as_str())?;
            return Ok(ExitCode::SUCCESS);
        }
        let into = self.into.as_deref().map(input::scenario).transpose()?;
        if let (Some(scenario), Some(server)) = (&into, &self.server) {
            super::export::check_server(scenario, server)?;
        }
        let files = texts(&self.files)?;
        let reading = pghorizon_paste::read(&sources(&files), self.pg_version);
        let import = pghorizon_paste::import(reading, Target { into: into.as_ref(), server: self.server.as_deref() });
        match (self.format, &import.scenario) {
            (Format::Json, _) => self.destination.write(serde_json::to_string_pretty(&import)? + "\n")?,
            (Format::Text, Some(_)) => self.destination.write(report(&import, true))?,
            (Format::Toml, Some(scenario)) => {
                report(&import, false).eprint();
                self.destination.write(scenario.text())?;
            }
            (_, None) => report(&import, false).eprint(),
        }
        if import.scenario.is_none() {
            bail!("nothing here can go into a scenario; import takes pgbench output, SQL, settings and psql's results");
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Each file's name and text, which together stay within the limit.
pub fn texts(files: &[PathBuf]) -> Result<Vec<(String, String)>> {
    let mut bytes = 0;
    let read = |file: &PathBuf| {
        let text = input::text(file)?;
        bytes += text.len();
        limits::PASTE_BYTES.check(bytes)?;
        Ok((input::label(file), text))
    };
    files.iter().map(read).collect()
}

pub fn sources(files: &[(String, String)]) -> Vec<Source<'_>> {
    files.iter().map(|(name, text)| Source { name, text }).collect()
}

/// Lists under their headings.
pub fn listed(sections: &[(&str, Vec<String>)]) -> Text {
    let mut text = Text::default();
    for (heading, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
        let style = match *heading {
            "Refused" => style::BAD,
            "Warnings" => style::WARN,
            _ => style::BOLD,
        };
        text.styled(style, heading).plain("\n");
        for line in lines {
            text.plain(&format!("  {line}\n"));
        }
        text.plain("\n");
    }
    text
}

fn report(import: &Import, with_changes: bool) -> Text {
    let mut sections = import.sections();
    if with_changes {
        sections.push(("Changes", import.changes.iter().map(ToString::to_string).collect()));
    }
    let mut text = listed(&sections);
    if with_changes {
        text.styled(style::DIM, "Nothing is saved yet. Add --format toml -o FILE to write the scenario.").plain("\n");
    }
    text
}
