//! A small line chart, drawn in characters.

use anstyle::{AnsiColor, Style};
use pghorizon_scenario::units::{show_count, show_duration};

use crate::output::{Text, style};

const COLUMNS: usize = 64;
const ROWS: usize = 9;
/// Shapes tell the lines apart where there is no colour.
const PENS: [(char, AnsiColor); 4] =
    [('•', AnsiColor::Blue), ('+', AnsiColor::Magenta), ('x', AnsiColor::Cyan), ('o', AnsiColor::Green)];
pub const MOST_LINES: usize = PENS.len();

pub struct Line {
    pub label: String,
    /// At even steps over the run.
    pub values: Vec<f64>,
    /// Drawn faintly, under the others.
    pub is_baseline: bool,
}

pub fn draw(text: &mut Text, unit: &str, lines: &[Line], duration_s: f64) {
    let mut solid = PENS.iter().cycle().map(|(mark, colour)| (*mark, colour.on_default()));
    let pen = |line: &Line| if line.is_baseline { None } else { solid.next() }.unwrap_or(('-', style::DIM));
    let pens: Vec<(char, Style)> = lines.iter().map(pen).collect();
    let columns: Vec<Vec<f64>> = lines.iter().map(|line| resample(&line.values)).collect();
    let top = round_up(columns.iter().flatten().copied().fold(0.0, f64::max));

    let mut grid = [[(' ', Style::new()); COLUMNS]; ROWS];
    for is_baseline in [true, false] {
        for index in (0..lines.len()).filter(|index| lines[*index].is_baseline == is_baseline) {
            for (column, value) in columns[index].iter().enumerate() {
                let cell = &mut grid[(value / top * (ROWS - 1) as f64).round() as usize][column];
                // Lines that run together take turns, so that neither hides the other.
                if cell.0 == ' ' || cell.0 == '-' || column % 2 == 1 {
                    *cell = pens[index];
                }
            }
        }
    }

    let labels = [0.0, top / 2.0, top].map(show_count);
    let margin = labels.iter().map(String::len).chain([unit.len()]).max().unwrap_or(0);
    text.styled(style::DIM, &format!("{unit:>margin$}"));
    for (line, (mark, pen)) in lines.iter().zip(&pens) {
        text.plain("  ").styled(*pen, &mark.to_string()).plain(&format!(" {}", line.label));
    }
    for (row, cells) in grid.iter().enumerate().rev() {
        let label = (row % (ROWS / 2) == 0).then(|| &labels[row / (ROWS / 2)]);
        let axis = label.map_or(format!("{:margin$} │", ""), |label| format!("{label:>margin$} ┤"));
        text.plain("\n").styled(style::DIM, &axis);
        let used = cells.iter().rposition(|cell| cell.0 != ' ').map_or(0, |last| last + 1);
        for run in cells[..used].chunk_by(|a, b| a == b) {
            text.styled(run[0].1, &run[0].0.to_string().repeat(run.len()));
        }
    }
    let (middle, end, half) = (show_duration(duration_s / 2.0), show_duration(duration_s), COLUMNS / 2);
    let lead = half + middle.len() / 2;
    let rest = COLUMNS - lead;
    text.plain("\n").styled(style::DIM, &format!("{:margin$} 0{middle:>lead$}{end:>rest$}", "")).plain("\n");
}

/// The mean of the readings under each column.
fn resample(values: &[f64]) -> Vec<f64> {
    let mean = |column: usize| {
        let start = column * values.len() / COLUMNS;
        let under = values.get(start..((column + 1) * values.len() / COLUMNS).max(start + 1)).unwrap_or(&[0.0]);
        under.iter().sum::<f64>() / under.len() as f64
    };
    (0..COLUMNS).map(mean).collect()
}

/// The next round number, for the top of the axis.
fn round_up(value: f64) -> f64 {
    let power = 10f64.powf(value.max(1.0).log10().floor());
    let steps = [1.0, 1.2, 1.6, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0];
    steps.into_iter().map(|step| step * power).find(|top| *top >= value).unwrap_or(value)
}
