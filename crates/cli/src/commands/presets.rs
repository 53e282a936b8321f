//! `pghorizon presets`

use std::process::ExitCode;

use anyhow::{Context, Result};
use pghorizon_evidence as evidence;
use pghorizon_scenario::{Scenario, presets};
use serde_json::json;

use crate::catalog;
use crate::output::{Destination, Format, Text, style};

/// List the built-in scenarios, or print one to start from
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pghorizon presets
  pghorizon presets collapse -o mine.toml")]
pub struct Args {
    /// The preset to print, as a scenario file
    name: Option<String>,

    /// Also list every case that was measured on real servers
    #[arg(long, conflicts_with = "name")]
    all: bool,

    /// The format of the list; JSON always includes every case
    #[arg(long, value_enum, default_value_t, conflicts_with = "name")]
    format: Format,

    #[command(flatten)]
    destination: Destination,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let text = match (&self.name, self.format) {
            (Some(name), _) => {
                let unknown = || format!("there is no preset named `{name}`; {}", catalog::suggest(name));
                catalog::find(name).with_context(unknown)?.text().into()
            }
            (None, Format::Text) => list(self.all),
            (None, Format::Json) => list_json().into(),
        };
        self.destination.write(text)?;
        Ok(ExitCode::SUCCESS)
    }
}

fn list(all: bool) -> Text {
    let mut text = Text::default();
    for (title, group) in [("Presets", presets::all()), ("Questions that operators ask", presets::questions())] {
        let width = group.iter().map(|preset| preset.name.len()).max().unwrap_or(0);
        text.styled(style::BOLD, title).plain("\n");
        for preset in group {
            text.plain(&format!("  {:width$}  {}\n", preset.name, preset.scenario().title()));
        }
        text.plain("\n");
    }
    text.styled(style::BOLD, "Measured on real servers");
    text.plain(if all { "\n" } else { " (--all lists each case)\n" });
    let width = evidence::studies().iter().map(|study| study.name.len() + "/CASE".len()).max().unwrap_or(0);
    for study in evidence::studies() {
        text.plain(&format!("  {:width$}  {}\n", format!("{}/CASE", study.name), study.title));
        for case in study.presets().filter(|_| all) {
            text.plain(&format!("    {}\n", case.name()));
        }
    }
    text
}

fn list_json() -> String {
    let presets =
        presets::all().iter().chain(presets::questions()).map(|preset| (preset.name.to_owned(), preset.scenario()));
    let cases = evidence::presets().map(|case| (case.name(), case.scenario()));
    let entry = |(name, scenario): (String, Scenario)| json!({"name": name, "title": scenario.title(), "description": scenario.description()});
    format!("{:#}\n", json!({"format": 1, "presets": presets.chain(cases).map(entry).collect::<Vec<_>>()}))
}
