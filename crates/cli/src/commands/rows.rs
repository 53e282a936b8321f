//! `pghorizon rows`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use pghorizon_rows::{Entry, Event, History, Node, World, demos};
use pghorizon_scenario::{limits, link};

use crate::input;
use crate::output::{Destination, Format, Text, style};

/// Replay a history of transactions on two servers, row by row, and show the replication conflicts
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pghorizon rows --list
  pghorizon rows deleted-or-missing
  pghorizon rows deleted-or-missing --print -o mine.json
  pghorizon rows mine.json --format json")]
pub struct Args {
    /// A JSON file with settings, initial_rows and steps; a demonstration's name; a share link; or - for standard input
    #[arg(required_unless_present = "list")]
    file: Option<PathBuf>,

    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// List the built-in demonstrations
    #[arg(long, conflicts_with_all = ["file", "format"])]
    list: bool,

    /// Print the history as a file, instead of playing it
    #[arg(long, conflicts_with_all = ["list", "format"])]
    print: bool,

    #[command(flatten)]
    destination: Destination,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let text = match &self.file {
            None => list(),
            Some(file) => {
                let history = load(file)?;
                let world = history.play().with_context(|| input::label(file))?;
                match self.format {
                    _ if self.print => format!("{:#}\n", history.to_json()).into(),
                    Format::Text => story(&history, &world),
                    Format::Json => format!("{:#}\n", world.observed()).into(),
                }
            }
        };
        self.destination.write(text)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// A file of that name comes first.
fn load(source: &Path) -> Result<History> {
    let name = source.to_string_lossy();
    if name != "-" && !source.exists() {
        if let Some(demo) = demos::find(&name) {
            return Ok(demo);
        }
        let Some(packed) = name.split(['?', '&']).skip(1).find_map(|pair| pair.strip_prefix("h=")) else {
            bail!("there is no file or demonstration named `{name}`; `pghorizon rows --list` shows the demonstrations");
        };
        return History::parse(&link::unpack(packed)?).context("the link");
    }
    History::parse(&input::text_within(source, limits::HISTORY_BYTES)?).with_context(|| input::label(source))
}

fn list() -> Text {
    let lines = demos::all().map(|demo| format!("{:24}{}\n", demo.name, demo.history().title));
    lines.collect::<String>().into()
}

fn story(history: &History, world: &World) -> Text {
    let mut text = Text::default();
    if !history.title.is_empty() {
        text.styled(style::BOLD, &history.title).plain("\n");
    }
    for line in std::iter::once(history.about.clone()).chain(world.setup_warnings()).filter(|line| !line.is_empty()) {
        text.plain(&line).plain("\n\n");
    }
    for (number, step) in history.steps.iter().enumerate() {
        text.plain(&format!("{number:>3}  {:10}  ", step.node.name()))
            .styled(style::BOLD, &step.to_string())
            .plain("\n");
        for entry in world.journal_of(number) {
            add_entry(&mut text, world, entry);
        }
        if !step.note.is_empty() {
            text.styled(style::DIM, &format!("{:17}-- {}", "", step.note)).plain("\n");
        }
    }
    for &node in Node::ALL {
        add_node(&mut text, world, node);
    }
    text.plain(if world.nodes_equal() { "\nThe nodes have the same rows.\n" } else { "\nThe nodes differ.\n" });
    text
}

fn add_entry(text: &mut Text, world: &World, entry: &Entry) {
    let line = world.describe(entry);
    text.plain(&format!("     {:10}  ", entry.node.name()));
    match &entry.event {
        Event::Conflict { conflict, .. } => {
            text.styled(if conflict.kind.is_error() { style::BAD } else { style::WARN }, &line).plain("\n");
            for detail in conflict.log_detail().lines() {
                text.plain(&format!("{:17}{detail}\n", ""));
            }
        }
        Event::Refused(_) => drop(text.styled(style::BAD, &line).plain("\n")),
        _ => drop(text.plain(&line).plain("\n")),
    }
}

fn add_node(text: &mut Text, world: &World, node: Node) {
    let server = world.server(node);
    let rows = server.rows();
    let dead = server.versions().len() - rows.len();
    text.plain("\n").styled(style::BOLD, node.name()).plain(&format!(": {} live, {dead} dead\n", rows.len()));
    for row in rows {
        text.plain(&format!("  {row}\n"));
    }
    for (part, subscription) in server.subscriptions().iter().enumerate() {
        let waiting = world.in_flight(node, part).len();
        if waiting > 0 {
            let state = if subscription.is_stuck() { "is stuck on an error" } else { "is behind" };
            text.plain(&format!("  subscription {} {state}; transactions in flight: {waiting}\n", subscription.name()));
        }
    }
}
