//! The `pghorizon` command.

mod commands;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(name = "pghorizon", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(commands::run::Args),
    Presets(commands::presets::Args),
    Validate(commands::validate::Args),
    Sweep(commands::sweep::Args),
    Solve(commands::solve::Args),
    Import(commands::import::Args),
    Export(commands::export::Args),
    Calibrate(commands::calibrate::Args),
    Measure(commands::measure::Args),
    Rows(commands::rows::Args),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Run(args) => args.run(),
        Command::Presets(args) => args.run(),
        Command::Validate(args) => args.run(),
        Command::Sweep(args) => args.run(),
        Command::Solve(args) => args.run(),
        Command::Import(args) => args.run(),
        Command::Export(args) => args.run(),
        Command::Calibrate(args) => args.run(),
        Command::Measure(args) => args.run(),
        Command::Rows(args) => args.run(),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
