//! `pghorizon calibrate`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use pghorizon_analysis::words::percent;
use pghorizon_calibrate::{Calibration, Setup, Standing};
use pghorizon_scenario::machine;
use pghorizon_sim::Machine;

use super::import::{listed, sources, texts};
use crate::input;
use crate::output::{Destination, Text, style};
use crate::rejection::Rejection;

/// Fit a machine profile to pgbench output or recordings, and report which constants the data could not determine
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pghorizon calibrate pgbench.txt --cores 16
  pghorizon calibrate recording.json --format toml -o machine.toml
  pghorizon calibrate pgbench.txt recording.json --into mine.toml --format toml -o mine.toml")]
pub struct Args {
    /// pgbench output, recordings from measure, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// The number of CPU cores [default: that of a recording, or of the starting profile]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=4096))]
    cores: Option<u32>,

    /// The profile to start from, by name or as a file [default: that of --into, or xeon-88]
    #[arg(long, value_name = "PROFILE")]
    from: Option<PathBuf>,

    /// The scenario that was running; needed for the JSON of a run, and if pgbench was not the only load on its server
    #[arg(long, value_name = "SCENARIO")]
    scenario: Option<PathBuf>,

    /// The workload of that scenario that the pgbench output belongs to
    #[arg(long, value_name = "NAME", requires = "scenario")]
    workload: Option<String>,

    /// With --format toml, write this scenario with the fitted machine instead of the profile alone
    #[arg(long, value_name = "SCENARIO")]
    into: Option<PathBuf>,

    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    destination: Destination,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Each constant, and how well the data fits
    #[default]
    Text,
    /// The same, for programs
    Json,
    /// The profile; the report goes to standard error
    Toml,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let into = self.into.as_deref().map(input::scenario).transpose()?;
        let scenario = self.scenario.as_deref().map(input::scenario).transpose()?;
        let start = match (&self.from, &into) {
            (Some(from), _) => profile(from)?,
            (None, Some(into)) => into.model().machine.clone(),
            (None, None) => profile(machine::NAMES[0].as_ref())?,
        };
        let setup =
            Setup { start: &start, cores: self.cores, scenario: scenario.as_ref(), workload: self.workload.as_deref() };
        let calibration = pghorizon_calibrate::calibrate(&sources(&texts(&self.files)?), &setup)?;
        match self.format {
            Format::Text => self.destination.write(report(&calibration))?,
            Format::Json => self.destination.write(serde_json::to_string_pretty(&calibration)? + "\n")?,
            Format::Toml => {
                report(&calibration).eprint();
                let fitted = into.map(|into| into.with_machine(&calibration.machine)).transpose()?;
                self.destination
                    .write(fitted.map_or_else(|| machine::to_toml(&calibration.machine), |it| it.text().to_owned()))?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn profile(source: &std::path::Path) -> Result<Machine> {
    if let Some(named) = source.to_str().and_then(machine::named) {
        return Ok(named);
    }
    let text = input::text(source)?;
    Ok(machine::parse(&text).map_err(|problems| Rejection::new(&input::label(source), &text, problems))?)
}

fn report(calibration: &Calibration) -> Text {
    let fits = calibration.fits.iter().map(|fit| {
        format!("{}: {} ({} before fitting)", fit.label, percent(fit.error_after), percent(fit.error_before))
    });
    let mut text = listed(&[
        ("Worst error", fits.collect()),
        ("Warnings", calibration.warnings.clone()),
        ("Assumed", calibration.assumed.clone()),
        ("Left out", calibration.left_out.clone()),
    ]);
    text.styled(style::BOLD, &format!("{:26}{:>10}{:>10}", "Constant", "start", "fitted")).plain("\n");
    for constant in &calibration.constants {
        text.plain(&format!("  {:24}{:>10}{:>10}  ", constant.name, constant.start, constant.value));
        let style = if constant.standing == Standing::Determined { style::GOOD } else { style::DIM };
        text.styled(style, &constant.verdict()).plain("\n");
    }
    text
}
