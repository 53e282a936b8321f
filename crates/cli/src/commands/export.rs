//! `pghorizon export`

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use pghorizon_analysis::{Progress, finish};
use pghorizon_paste::export::{Plan, Stage, Step};
use pghorizon_scenario::{FORMAT, Scenario, Section, path};
use serde_json::json;

use crate::input::ScenarioArgs;
use crate::output::{Destination, Text, style, table, wrap, write_file};

/// Write the SQL that sets servers up as a scenario describes, as steps in the order to run them
///
/// For a scenario imported from the output of `pghorizon import --query`, this is a runbook that changes only what
/// differs on the live servers. For an upgrade, it is the upgrade's runbook. For any other scenario, it is the set-up
/// of new servers.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pghorizon export split-15
  pghorizon export plan.toml --folder steps
  pghorizon export plan.toml --step 1 | psql -X -f - -h db1 shop")]
pub struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,

    /// Write only the steps for this server
    #[arg(long, value_name = "NAME")]
    server: Option<String>,

    /// Write only this step
    #[arg(long, value_name = "N", conflicts_with = "server")]
    step: Option<usize>,

    /// Write each step to a file of its own in this new or empty folder, and list them
    #[arg(long, value_name = "DIR", conflicts_with_all = ["step", "server", "format", "output"])]
    folder: Option<PathBuf>,

    /// The connection string by which other servers reach a server, without a password; may be repeated. By default, a
    /// runbook for live servers reuses the old subscription's if it may read it, and other SQL has blanks to fill in
    #[arg(long, value_name = "NODE=CONNINFO")]
    connection: Vec<String>,

    /// Write the set-up of new servers, even if the scenario records live ones
    #[arg(long)]
    fresh: bool,

    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    destination: Destination,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Sql,
    Json,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let scenario = self.scenario.load()?;
        let connections = self.connections(&scenario)?;
        let plan = match self.fresh {
            true => Plan::new(&scenario, &connections),
            false => finish(pghorizon_runbook::plan(&scenario, &connections, Progress::default()))?,
        };
        if let Some(folder) = &self.folder {
            return write_files(&plan, folder);
        }
        if let Some(server) = &self.server {
            check_server(&scenario, server)?;
        }
        let count = plan.steps.len();
        ensure!(self.step.is_none() || count > 0, "the plan has no steps");
        ensure!(self.step.is_none_or(|step| (1..=count).contains(&step)), "the plan's steps run from 1 to {count}");
        let keep = |step: &Step| {
            self.server.as_ref().is_none_or(|server| step.server == *server)
                && self.step.is_none_or(|number| step.number == number)
        };
        self.destination.write(match self.format {
            Format::Sql => plan.script(keep),
            Format::Json => {
                let steps: Vec<&Step> = plan.steps.iter().filter(|step| keep(step)).collect();
                format!(
                    "{:#}\n",
                    json!({"format": FORMAT, "title": plan.title, "purpose": plan.purpose, "warnings": plan.warnings, "steps": steps})
                )
            }
        })?;
        Ok(ExitCode::SUCCESS)
    }

    fn connections(&self, scenario: &Scenario) -> Result<BTreeMap<String, String>> {
        let nodes = scenario.names(Section::Node);
        let connection = |given: &String| {
            let (key, connection) = path::split_assignment(given).unwrap_or_default();
            match path::split(key).as_deref() {
                Ok([node]) if nodes.contains(&node.as_str()) => Ok((node.clone(), connection.to_owned())),
                // What was given is not repeated, since it may hold a password.
                _ => {
                    bail!("--connection must be NODE=CONNINFO, where NODE is one of: {}", nodes.join(", "))
                }
            }
        };
        self.connection.iter().map(connection).collect()
    }
}

fn write_files(plan: &Plan, folder: &Path) -> Result<ExitCode> {
    let mut files = fs::create_dir_all(folder)
        .and_then(|()| fs::read_dir(folder))
        .with_context(|| format!("cannot write to {}", folder.display()))?;
    ensure!(files.next().is_none(), "{} is not empty, and the steps of two plans must not be mixed", folder.display());
    let mut text = Text::default();
    text.styled(style::BOLD, &format!("{}: {}", plan.purpose.heading(), plan.title)).plain("\n");
    text.plain(&wrap(plan.purpose.how_to_run(), 0, 0));
    table(&mut text, plan.warnings.iter().map(|warning| ("Warning".to_owned(), warning.clone())).collect());
    for steps in plan.steps.chunk_by(|a, b| (a.stage == Stage::Rollback) == (b.stage == Stage::Rollback)) {
        for step in steps {
            write_file(&folder.join(step.file_name()), plan.script(|it| it.number == step.number))?;
        }
        if steps[0].stage == Stage::Rollback {
            text.plain("\n").plain(&wrap(Plan::WAY_BACK, 0, 0));
        }
        table(&mut text, steps.iter().map(|step| (step.file_name(), step.description())).collect());
    }
    text.print()?;
    Ok(ExitCode::SUCCESS)
}

pub fn check_server(scenario: &Scenario, name: &str) -> Result<()> {
    let names = [Section::Node, Section::Standby].map(|section| scenario.names(section)).concat();
    ensure!(names.contains(&name), "there is no server named `{name}`; use one of: {}", names.join(", "));
    Ok(())
}
