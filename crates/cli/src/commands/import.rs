//! `pghorizon import`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use pghorizon_paste::{Diagnosis, Health, Import, Severity, Source, Target, collect_sql};
use pghorizon_scenario::limits;

use crate::input;
use crate::output::{Destination, Text, style};

/// Diagnose servers from their views, logs, settings, SQL and pgbench output, and build a scenario from them
///
/// The kind of each file is detected automatically. No file is changed, and passwords are dropped on reading.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pghorizon import --query > collect.sql
  pghorizon import publisher.txt subscriber.txt
  pghorizon import pgbench.txt --into collapse --format toml -o mine.toml")]
pub struct Args {
    /// Files of output from psql, server logs or pgbench, or - for standard input
    #[arg(value_name = "FILE", required_unless_present = "query")]
    files: Vec<PathBuf>,

    /// Change this scenario or preset, instead of making a new one
    #[arg(long, value_name = "SCENARIO")]
    into: Option<PathBuf>,

    /// The server in that scenario that the settings and pgbench runs come from
    #[arg(long, value_name = "NAME", requires = "into")]
    server: Option<String>,

    /// The major version of servers whose output does not show one [default: 19]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(10..=99))]
    pg_version: Option<u32>,

    /// Print the collecting query: a read-only query to run on each server, whose output import reads
    #[arg(long, conflicts_with_all = ["files", "into", "format"])]
    query: bool,

    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    destination: Destination,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// The findings, what was read, assumed and ignored, and what would change
    #[default]
    Text,
    /// The same, with every value as it was read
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
            (Format::Text, _) if !import.is_empty() => {
                self.destination.write(report(&import, import.scenario.is_some()))?
            }
            (Format::Toml, Some(scenario)) => {
                report(&import, false).eprint();
                self.destination.write(scenario.text())?;
            }
            _ => report(&import, false).eprint(),
        }
        if import.is_empty() {
            bail!(
                "nothing in the input can go into a scenario; import takes psql's results, logs, settings, SQL and \
                 pgbench output"
            );
        } else if import.scenario.is_none() && matches!(self.format, Format::Toml) {
            bail!(
                "the input shows no load or subscription to build a scenario from; add the output of `pghorizon \
                 import --query`"
            );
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
    add_lists(&mut text, sections);
    text
}

fn add_lists(text: &mut Text, sections: &[(&str, Vec<String>)]) {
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
}

fn diagnosed(Diagnosis { health, summary, findings }: &Diagnosis) -> Text {
    let mut text = Text::default();
    let look = match health {
        Health::Problem => style::BAD,
        Health::Unknown => style::WARN,
        Health::Healthy => style::GOOD,
    };
    text.styled(look, &format!("{}.", health.label())).plain(&format!(" {summary}\n\n"));
    for (number, finding) in (1..).zip(findings) {
        let look = match finding.severity {
            Severity::Problem => style::BAD,
            Severity::Unknown => style::WARN,
            Severity::Note => style::BOLD,
        };
        text.styled(look, &format!("{number}. {}:", finding.severity.label())).plain(&format!(" {}\n", finding.text));
        for line in &finding.lines {
            text.styled(style::DIM, &format!("   {line}")).plain("\n");
        }
        if let Some(outlook) = &finding.outlook {
            text.plain(&format!("   {}: {outlook}\n", finding.premise()));
        }
        text.plain(&format!("   {}:\n", finding.instruction()));
        for line in finding.sql.lines() {
            text.plain(&format!("     {line}\n"));
        }
        if let Some(price) = &finding.price {
            text.plain(&format!("   The price: {price}\n"));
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
    let mut text = if import.is_empty() { Text::default() } else { diagnosed(&import.diagnosis) };
    add_lists(&mut text, &sections);
    if with_changes {
        text.styled(style::DIM, "Nothing is saved yet. Add --format toml -o FILE to write the scenario.").plain("\n");
    }
    text
}
