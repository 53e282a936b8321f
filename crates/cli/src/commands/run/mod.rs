//! `pghorizon run`

mod chart;
pub mod summary;

use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use pghorizon_analysis::{Check, Checked, Ranges, Report};
use pghorizon_scenario::limits;
use pghorizon_scenario::units::{parse_duration, spell_duration};

use crate::input::ScenarioArgs;
use crate::output::{self, Destination, Text, style};

/// Simulate a scenario, and report whether replication keeps up and what throughput is lost
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pghorizon run collapse
  pghorizon run collapse --set subscription.feed.max_retention_duration=60s
  pghorizon run collapse --ranges
  pghorizon run mine.toml --format csv --interval 10s -o series.csv
  pghorizon run mine.toml --check 'workload.local.mean_tps>=15000' --check 'subscription.feed.peak_lag_s<1min'")]
pub struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,

    /// The time between readings, such as 1s or 5min [default: 1s, and longer for runs of over an hour]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    interval: Option<String>,

    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Add 80% error bands, from 20 more runs with varied inputs; not available with CSV
    #[arg(long)]
    ranges: bool,

    /// Exit with status 1 unless a summary value meets this condition; also takes <=, >, <, == and !=; may be repeated
    #[arg(long, value_name = "PATH>=VALUE")]
    check: Vec<String>,

    #[command(flatten)]
    destination: Destination,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// The verdict, a small chart and the main results
    #[default]
    Text,
    /// The verdict, the summary, the events and every series
    Json,
    /// Every series, a row for each reading
    Csv,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let scenario = self.scenario.load()?;
        let model = scenario.model();
        let interval_s =
            self.interval.map(|text| interval_s(&text, model.duration_s)).transpose().context("--interval")?;
        let parse = |text: &String| Check::parse(model, text).map_err(|cause| anyhow!("--check '{text}': {cause}"));
        let checks: Vec<Check> = self.check.iter().map(parse).collect::<Result<_>>()?;

        anyhow::ensure!(!(self.ranges && matches!(self.format, Format::Csv)), "--ranges needs --format text or json");
        let report = Report::lean(&scenario, interval_s)?;
        let ranges = self.ranges.then(|| Ranges::new(&report)).transpose()?;
        match self.format {
            Format::Text => self
                .destination
                .write_each([summary::write(&report)].into_iter().chain(ranges.map(|it| summary::bands(&report, &it)))),
            Format::Json => self
                .destination
                .stream(|out| report.write_json_with(ranges.as_ref(), &mut *out).and_then(|()| writeln!(out))),
            Format::Csv => self.destination.stream(|out| report.write_csv(out)),
        }?;
        let checked: Vec<Checked> = checks.iter().map(|check| check.judge(&report)).collect();
        for check in &checked {
            let (style, word) = if check.passed { (style::GOOD, "passed: ") } else { (style::BAD, "failed: ") };
            Text::default().styled(style, word).plain(&check.text).plain("\n").eprint();
        }
        Ok(output::verdict(checked.iter().all(|check| check.passed)))
    }
}

fn interval_s(text: &str, duration_s: f64) -> Result<f64> {
    let interval_s = parse_duration(text)?;
    anyhow::ensure!(interval_s > 0.0, "it must be above zero");
    if let Err(problem) = limits::OUTPUT_POINTS.check((duration_s / interval_s - 1e-6).ceil() as usize) {
        let least_s = (duration_s / limits::OUTPUT_POINTS.max as f64 * 1000.0).ceil() / 1000.0;
        return Err(problem.fix(format!("use {} or more", spell_duration(least_s))).into());
    }
    Ok(interval_s.min(duration_s))
}
