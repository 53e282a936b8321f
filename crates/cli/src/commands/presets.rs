//! `pghorizon presets`

use std::process::ExitCode;

use anyhow::{Context, Result};
use serde_json::json;

use crate::catalog;
use crate::output::{Destination, Text, style};

/// List the built-in scenarios, or print one to start from
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pghorizon presets
  pghorizon presets collapse -o mine.toml")]
pub struct Args {
    /// The preset to print, as a scenario file
    name: Option<String>,

    /// How to write the list
    #[arg(long, value_enum, default_value_t, conflicts_with = "name")]
    format: Format,

    #[command(flatten)]
    destination: Destination,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let text = match (&self.name, self.format) {
            (Some(name), _) => {
                let unknown = || format!("there is no preset named `{name}`; {}", catalog::suggest(name));
                catalog::find(name).with_context(unknown)?.text().into()
            }
            (None, Format::Text) => list(),
            (None, Format::Json) => list_json().into(),
        };
        self.destination.write(text)?;
        Ok(ExitCode::SUCCESS)
    }
}

fn list() -> Text {
    let mut text = Text::default();
    for (index, group) in catalog::groups().iter().enumerate() {
        text.plain(if index == 0 { "" } else { "\n" }).styled(style::BOLD, group.title).plain("\n");
        let width = group.presets.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        for (name, scenario) in &group.presets {
            text.plain(&format!("  {name:width$}  {}\n", scenario.title()));
        }
    }
    text
}

fn list_json() -> String {
    let groups = catalog::groups();
    let presets = groups.iter().flat_map(|group| {
        group.presets.iter().map(|(name, scenario)| {
            json!({"name": name, "group": group.title, "title": scenario.title(), "description": scenario.description()})
        })
    });
    format!("{:#}\n", json!({"format": 1, "presets": presets.collect::<Vec<_>>()}))
}
