//! The `pghorizon` command.

mod catalog;
mod commands;
mod input;
mod output;
mod rejection;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::output::{Text, style};
use crate::rejection::Rejection;

const AFTER_HELP: &str = "Examples:
  pghorizon run collapse
  pghorizon run collapse --set subscription.feed.split=15
  pghorizon presets collapse -o mine.toml

The exit status is 0 on success, 1 if a requested check failed, and 2 for bad input.
Set NO_COLOR for output without colour.";

#[derive(Parser)]
#[command(name = "pghorizon", version, about, after_help = AFTER_HELP, max_term_width = 120)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(commands::run::Args),
    Why(commands::why::Args),
    Summary(commands::summary::Args),
    Presets(commands::presets::Args),
    Validate(commands::validate::Args),
    Sweep(commands::sweep::Args),
    Solve(commands::solve::Args),
    Import(commands::import::Args),
    Export(commands::export::Args),
    Upgrade(commands::upgrade::Args),
    Calibrate(commands::calibrate::Args),
    Measure(commands::measure::Args),
    Rows(commands::rows::Args),
    Teach(commands::teach::Args),
    Schema(commands::schema::Args),
    Completions(commands::manual::Completions),
    Man(commands::manual::Manual),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Run(args) => args.run(),
        Command::Why(args) => args.run(),
        Command::Summary(args) => args.run(),
        Command::Presets(args) => args.run(),
        Command::Validate(args) => args.run(),
        Command::Sweep(args) => args.run(),
        Command::Solve(args) => args.run(),
        Command::Import(args) => args.run(),
        Command::Export(args) => args.run(),
        Command::Upgrade(args) => args.run(),
        Command::Calibrate(args) => args.run(),
        Command::Measure(args) => args.run(),
        Command::Rows(args) => args.run(),
        Command::Teach(args) => args.run(),
        Command::Schema(args) => args.run(),
        Command::Completions(args) => args.run(),
        Command::Man(args) => args.run(),
    };
    result.unwrap_or_else(|error| {
        match error.downcast_ref::<Rejection>() {
            Some(rejection) => rejection.report().eprint(),
            None => Text::default().styled(style::BAD, "error: ").plain(&format!("{error:#}\n")).eprint(),
        }
        ExitCode::from(2)
    })
}
