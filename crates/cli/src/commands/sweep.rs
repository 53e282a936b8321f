//! `pghorizon sweep`.

use std::process::ExitCode;

use anyhow::{Error, Result};
use indicatif::{ProgressBar, ProgressStyle};
use pghorizon_analysis::{Figure, Output};
use pghorizon_planner::{Axis, Grid, Sweep, assumed_note};
use rayon::prelude::*;

use crate::input::ScenarioArgs;
use crate::output::{self, Destination, Text, style};

const EXAMPLES: &str = "Examples:
  pghorizon sweep collapse -x workload.orders.clients=1..16
  pghorizon sweep collapse -x workload.orders.clients=1..32 -y subscription.feed.split=1..8
  pghorizon sweep limit-60s -x subscription.feed.max_retention_duration=5s..5min:12:log \\
      --show workload.local.loss_pct --show subscription.feed.stop_s --format csv

VALUES is a list, A,B,C, or a range, FROM..TO. A range has 32 steps unless :STEPS follows it, and :log spaces them by
equal ratios. A path alone takes a range around the scenario's own value.

PATH may also be node.NAME.workers: 0 is a released server, and more turns on the unreleased parallel-apply patch.";

/// From the lowest value to the highest.
const SHADES: [char; 5] = ['·', '░', '▒', '▓', '█'];
const BAR_WIDTH: f64 = 24.0;

/// Run a scenario over a range of one or two values, and show the cliff beyond which apply stays behind
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,

    /// The scenario value to vary, as a path, and the values to try
    #[arg(short, long, value_name = "PATH[=VALUES]")]
    x: String,

    /// A second path, which makes the curve a heat map
    #[arg(short, long, value_name = "PATH[=VALUES]")]
    y: Option<String>,

    /// A summary value to report, such as workload.local.loss_pct; may be repeated [default: the subscriber's mean TPS]
    #[arg(long, value_name = "OUTPUT")]
    show: Vec<String>,

    /// The output format: text draws a chart, and JSON and CSV give every run
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

    #[command(flatten)]
    destination: Destination,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Csv,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let scenario = self.scenario.load()?;
        let axis = |text: &String| Axis::parse(&scenario, text).map_err(Error::msg);
        let (x, y) = (axis(&self.x)?, self.y.as_ref().map(axis).transpose()?);
        let outputs = match self.show.as_slice() {
            [] => Sweep::default_output(&scenario).into_iter().collect(),
            paths => paths.iter().map(|path| Output::find(scenario.model(), path)).collect::<Result<_, _>>()?,
        };
        let assumed = assumed_note(&scenario);
        let sweep = Sweep::new(scenario, x, y, outputs).map_err(Error::msg)?;
        sweep.patch_note().into_iter().chain(assumed).for_each(|note| output::note(&note));
        let grid = fill(sweep);
        if let (None, Some(refusal)) = ((0..grid.cells.len()).find_map(|cell| grid.cell(cell)), grid.refusals().next())
        {
            anyhow::bail!("none of the values could be run: {refusal}");
        }
        match self.format {
            Format::Text => self.destination.write_each((0..grid.sweep.outputs.len()).map(|index| draw(&grid, index))),
            Format::Json => self.destination.stream(|out| grid.write_json(&mut *out).and_then(|()| writeln!(out))),
            Format::Csv => self.destination.stream(|out| grid.write_csv(out)),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Runs every cell, on all cores. The progress bar shows only on a terminal.
fn fill(sweep: Sweep) -> Grid {
    let look = ProgressStyle::with_template("{bar:40} {pos}/{len} runs, {eta} left").expect("the template is valid");
    let bar = ProgressBar::new(sweep.cell_count() as u64).with_style(look);
    let cells = (0..sweep.cell_count()).into_par_iter().map(|cell| Some(sweep.cell(cell)));
    let cells = cells.inspect(|_| bar.inc(1)).collect();
    bar.finish_and_clear();
    Grid { sweep, cells }
}

/// The picture of one output, and what it shows.
fn draw(grid: &Grid, index: usize) -> Text {
    let mut text = Text::default();
    text.plain(if index > 0 { "\n" } else { "" }).styled(style::BOLD, &grid.sweep.outputs[index].path).plain("\n\n");
    match &grid.sweep.y {
        None => curve(&mut text, grid, index),
        Some(y) => heat_map(&mut text, grid, y, index),
    }
    text.plain(&format!("\n{}\n", grid.findings(index).join("\n")));
    text
}

fn curve(text: &mut Text, grid: &Grid, output: usize) {
    let (x, unit) = (&grid.sweep.x, grid.sweep.outputs[output].unit);
    let (width, most) = (widest(&x.values), grid.extent(output).map_or(0.0, |[_, most]| most));
    let cliff = grid.cliff();
    text.styled(style::DIM, &x.path).plain("\n");
    for (index, value) in x.values.iter().enumerate() {
        text.plain(&format!("  {value:>width$}  "));
        match grid.cell(index) {
            Some(cell) => {
                let length = cell.figures[output].number().map_or(0.0, |figure| BAR_WIDTH * figure / most);
                let bar = "█".repeat(length.round() as usize);
                text.plain(&format!("{bar:<24}  {:>14}  ", unit.say(cell.figures[output])));
                let look = if grid.is_over_cliff(index) == Some(true) { style::BAD } else { style::DIM };
                text.styled(look, cell.outcome.label()).plain("\n")
            }
            None => text.plain("refused\n"),
        };
        if cliff.contains(&[index, index + 1]) {
            text.styled(style::WARN, &format!("  {:>width$}  ╌╌╌╌╌╌╌╌╌ cliff ╌╌╌╌╌╌╌╌", "")).plain("\n");
        }
    }
}

/// Two characters a cell. Beyond the cliff the second is `x`, so that it shows without colour too.
fn heat_map(text: &mut Text, grid: &Grid, y: &Axis, output: usize) {
    let (x, width) = (&grid.sweep.x, widest(&y.values));
    let [least, most] = grid.extent(output).unwrap_or_default();
    let shade = |figure: f64| SHADES[(((figure - least) / (most - least) * 5.0) as usize).min(SHADES.len() - 1)];
    text.styled(style::DIM, &y.path).plain("\n");
    for (row, value) in y.values.iter().enumerate().rev() {
        text.plain(&format!("  {value:>width$} │"));
        for cell in row * x.values.len()..(row + 1) * x.values.len() {
            let mark = grid.cell(cell).map_or('?', |cell| cell.figures[output].number().map_or(' ', shade));
            match grid.is_over_cliff(cell) {
                Some(true) => text.styled(style::BAD, &format!("{mark}x")),
                _ => text.plain(&format!("{mark}{mark}")),
            };
        }
        text.plain("\n");
    }
    let stride = widest(&x.values) / 2 + 1;
    let ticks: String = x.values.iter().step_by(stride).map(|value| format!("{value:<0$}", 2 * stride)).collect();
    let (indent, rule) = (" ".repeat(width + 3), "──".repeat(x.values.len()));
    text.plain(&format!("{indent}└{rule}\n{indent} {}\n{indent} ", ticks.trim_end())).styled(style::DIM, &x.path);
    let [least, most] = [least, most].map(|end| grid.sweep.outputs[output].unit.say(Figure::Number(end)));
    text.plain(&format!(
        "\n\n{least} {} {most}    x: beyond the cliff, where apply stays behind\n",
        String::from_iter(SHADES)
    ));
}

fn widest(values: &[String]) -> usize {
    values.iter().map(|value| value.chars().count()).max().unwrap_or_default()
}
