//! `pghorizon solve`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Error, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use pghorizon_planner::{Answer, Question, Solver};

use crate::input::ScenarioArgs;
use crate::output::{self, Format, Text, style};

const EXAMPLES: &str = "Examples:
  pghorizon solve collapse workers
  pghorizon solve collapse parts --save plan.toml
  pghorizon solve collapse limit --floor 12000

The exit status is 1 if no value works.";

/// Find the fewest workers or subscriptions, the highest load, the longest outage or the retention limit that works
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,

    /// What to find
    #[arg(value_enum)]
    question: Ask,

    /// The subscription to plan for, where there are several
    #[arg(long, value_name = "NAME")]
    subscription: Option<String>,

    /// The workload to vary, for `load` [default: the publisher's first], or to protect, for `limit` [default: the
    /// subscriber's first]
    #[arg(long, value_name = "NAME")]
    workload: Option<String>,

    /// The mean TPS to stay above, for `limit` [default: 80% of the TPS with retention off]
    #[arg(long, value_name = "TPS")]
    floor: Option<String>,

    /// Write the scenario to this file, with the answer applied
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Ask {
    /// The fewest parallel apply workers that keep up (an unreleased patch)
    Workers,
    /// The fewest subscriptions to split into so that apply keeps up
    Parts,
    /// The highest safe load
    Load,
    /// The longest outage after which apply still catches up
    Outage,
    /// The longest max_retention_duration that keeps TPS above --floor
    Limit,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        ensure!(
            self.floor.is_none() || self.question == Ask::Limit,
            "--floor can be used only with the question `limit`"
        );
        let takes_workload = matches!(self.question, Ask::Load | Ask::Limit);
        ensure!(
            self.workload.is_none() || takes_workload,
            "--workload can be used only with the questions `load` and `limit`"
        );
        let floor_tps = self.floor.as_deref().map(pghorizon_scenario::units::parse_count).transpose();
        let question = match self.question {
            Ask::Workers => Question::Workers,
            Ask::Parts => Question::Parts,
            Ask::Load => Question::Load,
            Ask::Outage => Question::Outage,
            Ask::Limit => {
                Question::RetentionLimit { floor_tps: floor_tps.map_err(|why| Error::new(why).context("--floor"))? }
            }
        };
        let scenario = self.scenario.load()?;
        let answer = solve(Solver { scenario, question, subscription: self.subscription, workload: self.workload })?;
        if let (Some(path), Some(scenario)) = (&self.save, &answer.scenario) {
            output::write_file(path, scenario.text())?;
        }
        match self.format {
            Format::Text => describe(&answer).print()?,
            Format::Json => output::print(&(serde_json::to_string_pretty(&answer)? + "\n"))?,
        }
        Ok(output::verdict(answer.value.is_some()))
    }
}

fn solve(solver: Solver) -> Result<Answer> {
    let bar = ProgressBar::new(100).with_style(ProgressStyle::with_template("{bar:40} {pos}%")?);
    let mut job = solver.job();
    loop {
        if let Some(answer) = job.advance() {
            bar.finish_and_clear();
            return answer.map_err(Error::msg);
        }
        bar.set_position((100.0 * job.progress()) as u64);
    }
}

fn describe(answer: &Answer) -> Text {
    let mut text = Text::default();
    text.styled(style::BOLD, &answer.headline).plain("\n");
    let [slower, _, faster] = &answer.spread;
    let spread = format!("With apply 20% slower: {slower}. With apply 20% faster: {faster}.");
    for line in [&answer.margin_text, &spread].into_iter().chain(&answer.notes) {
        text.plain(line).plain(if line.is_empty() { "" } else { "\n" });
    }
    for (index, change) in answer.changes.iter().enumerate() {
        text.plain(if index == 0 { "\n  " } else { "  " }).styled(style::DIM, change).plain("\n");
    }
    text
}
