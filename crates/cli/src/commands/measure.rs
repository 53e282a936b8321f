//! `pghorizon measure`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use pghorizon_analysis::Report;
use pghorizon_analysis::words;
use pghorizon_paste::Recording;
use pghorizon_scenario::units;

use crate::input::ScenarioArgs;
use crate::output::{self, Text, style};

/// Series are shown as their means over this many stretches of the run.
const STRETCHES: usize = 6;

/// Run a scenario on throwaway PostgreSQL servers, and show what they did beside the prediction
///
/// It runs in real time, in a temporary folder and on Unix sockets, and never touches an existing server.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pghorizon measure baseline --set duration=30s --set workload.orders.scale=2 --set workload.local.scale=2
  pghorizon measure mine.toml --pg-bin /usr/lib/postgresql/19/bin -o recording.json")]
pub struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,

    /// PostgreSQL's bin folder [default: $PGHORIZON_PG_BIN, or else found on PATH]
    #[arg(long, value_name = "DIR")]
    pg_bin: Option<PathBuf>,

    /// Leave fsync on, so that commits wait for the disk
    #[arg(long)]
    fsync: bool,

    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Also save the recording, which calibrate reads, to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// The measured values beside the predicted ones
    #[default]
    Text,
    /// The recording
    Json,
}

impl Args {
    #[cfg(not(unix))]
    pub fn run(self) -> Result<ExitCode> {
        anyhow::bail!("measure needs Unix sockets and signals; on Windows, run it under WSL")
    }

    #[cfg(unix)]
    pub fn run(self) -> Result<ExitCode> {
        use pghorizon_lab::{Interrupted, Options, Postgres};

        let scenario = self.scenario.load()?;
        let postgres = Postgres::find(self.pg_bin.as_deref())?;
        let obstacles = pghorizon_lab::obstacles(&scenario, &postgres);
        anyhow::ensure!(
            obstacles.refusals.is_empty(),
            "measure cannot run this scenario:\n  {}",
            obstacles.refusals.join("\n  ")
        );
        obstacles.notes.iter().for_each(|note| output::note(note));
        // pgbench reports once a second.
        let interval_s = pghorizon_analysis::default_interval_s(scenario.model().duration_s).max(1.0);
        let predicted = Report::new(&scenario, Some(interval_s))?;
        pghorizon_lab::catch_signals()?;
        let options = Options { interval_s, fsync: self.fsync };
        let recording =
            match pghorizon_lab::measure(&scenario, &postgres, options, narrator(scenario.model().duration_s)) {
                Ok(recording) => recording,
                Err(error) => {
                    let signal = error.downcast_ref::<Interrupted>().map(|it| it.signal).ok_or(error)?;
                    output::note("interrupted; the servers are stopped and their folder is removed");
                    return Ok(ExitCode::from(128 + signal));
                }
            };
        match self.format {
            Format::Text => comparison(&recording, &predicted).print()?,
            Format::Json => output::print(&recording.to_json())?,
        }
        self.output.iter().try_for_each(|path| output::write_file(path, recording.to_json()))?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Says what is going on at each stage, and at each tenth of a long run.
#[cfg(unix)]
fn narrator(duration_s: f64) -> impl FnMut(pghorizon_lab::Progress) {
    use pghorizon_lab::Progress;

    let mut next_s = 0.0;
    move |progress| match progress {
        Progress::StartingServers => output::eprint("Starting servers\n"),
        Progress::LoadingTables => output::eprint("Loading tables\n"),
        Progress::Running { t_s } if t_s >= next_s => {
            next_s = t_s + (duration_s / 10.0).max(30.0);
            output::eprint(&format!("Running, with {} to go\n", words::duration(duration_s - t_s)));
        }
        Progress::Running { .. } => {}
    }
}

fn comparison(recording: &Recording, predicted: &Report) -> Text {
    let mut text = Text::default();
    let t_s = &recording.series["t_s"];
    let stretch = t_s.len().div_ceil(STRETCHES);
    let cores = words::plural(recording.cores.into(), "core");
    text.styled(style::BOLD, predicted.scenario.title()).plain(&format!("\n{} on {cores}\n\n", recording.postgres));
    let ends = t_s.chunks(stretch).map(|times| units::show_duration(times[times.len() - 1]));
    text.styled(style::DIM, &row("mean up to", ends.chain(["whole run".to_owned()])));
    for series in predicted.series() {
        let shown = ["tps", "applied_tps", "lag_txns", "horizon_age_s", "replay_lag_s"];
        let Some(measured) = recording.series.get(&series.path) else { continue };
        if !series.path.rsplit('.').next().is_some_and(|name| shown.contains(&name)) {
            continue;
        }
        text.styled(style::BOLD, &series.path).plain("\n");
        for (label, values) in [("  measured", measured), ("  predicted", &series.values())] {
            let means = values.chunks(stretch).chain([&values[..]]).map(|it| it.iter().sum::<f64>() / it.len() as f64);
            text.plain(&row(label, means.map(|mean| words::count((mean * 10.0).round() / 10.0))));
        }
    }
    for event in &recording.events {
        text.plain(&format!("measured at {:.1} s: {} {}\n", event.t_s, event.subject, event.kind));
    }
    let is_recorded = |kind: &str| !kind.starts_with("worker") && kind != "starved";
    let events = predicted.events().into_iter().filter(|event| is_recorded(event.kind));
    let mut lines: Vec<_> =
        events.map(|it| format!("predicted at {:.1} s: {} {}\n", it.t_s, it.subject, it.kind)).collect();
    lines.dedup();
    text.plain(&lines.concat());
    for (index, subscription) in predicted.model().subscriptions.iter().enumerate() {
        if let Some([first_s, last_s]) = predicted.stop_range_s(index) {
            text.plain(&format!(
                "predicted: dead-tuple retention for subscription {} stops between {first_s:.1} s and {last_s:.1} s, \
                 depending on when xmin last advanced\n",
                subscription.name
            ));
        }
    }
    let advice = "\nThe prediction is for the scenario's machine. To fit it to this machine, save with -o and run \
                  `pghorizon calibrate`.\n";
    text.styled(style::DIM, advice);
    text
}

fn row(label: &str, cells: impl Iterator<Item = String>) -> String {
    format!("{label:12}{}\n", cells.map(|cell| format!("{cell:>11}")).collect::<String>())
}
