//! The chart that a run is about, as SVG.

use std::fmt::Write;

use maud::{Markup, html};
use pghorizon_analysis::{Ranges, Report};
use pghorizon_playground::chart::{Line, Plot, Quantity, Stroke, Topic, Unit, View};
use pghorizon_playground::names::shortened;

const WIDTH: f64 = 700.0;
const HEIGHT: f64 = 190.0;
/// The edges of the plot, which leave room for the axes and the lines' labels.
const LEFT: f64 = 52.0;
const RIGHT: f64 = 550.0;
const TOP: f64 = 16.0;
const BOTTOM: f64 = 168.0;
const LABEL_HEIGHT: f64 = 13.0;
const LABEL_LETTERS: usize = 20;
const MOST_LINES: usize = 8;
const MOST_TICKS: f64 = 6.0;

pub(crate) fn figure(report: &Report, ranges: Option<&Ranges>, worst_s: f64) -> Markup {
    let view = View { ranges, ..View::default() };
    let quantity = match Topic::subject(report, view) {
        Topic::Lines(quantity) => quantity,
        Topic::Syncs => Quantity::TablesPending,
    };
    chart(quantity.plot(report, view), Some((worst_s, "worst")))
}

/// A plot over time, for paper, with one moment marked and named.
pub fn chart(mut plot: Plot, marked: Option<(f64, &str)>) -> Markup {
    let count = plot.lines.len();
    plot.lines.sort_by(|a, b| b.peak().total_cmp(&a.peak()));
    plot.lines.truncate(MOST_LINES);
    let highest = plot.lines.iter().flat_map(|line| &line.band).flat_map(|[_, high]| high);
    let highest = highest.copied().filter(|it| it.is_finite()).fold(plot.top(), f64::max);
    let (end_s, step) = (plot.x.last().copied().unwrap_or(1.0), tick_step(plot.unit, highest));
    let top = (highest / step).ceil() * step;
    let x = |t_s: f64| tenths(LEFT + (RIGHT - LEFT) * t_s / end_s);
    let y = |value: f64| tenths(BOTTOM - (BOTTOM - TOP) * value / top);
    let points = |values: &[f64]| -> Vec<_> {
        plot.x.iter().zip(values).filter(|(_, it)| it.is_finite()).map(|(&t_s, &it)| (x(t_s), y(it))).collect()
    };
    let ends = spread(plot.lines.iter().map(|line| points(&line.values).last().map_or(BOTTOM, |it| it.1)).collect());
    let step_s = tick_step(Unit::Seconds, end_s);
    html! {
        figure {
            figcaption {
                h2 { (plot.title) }
                span.muted.small {
                    "Modelled"
                    @if plot.lines.iter().any(|line| line.band.is_some()) { "; eight runs in ten fall in the shaded band" }
                    @if count > MOST_LINES { "; the highest " (MOST_LINES) " of " (count) " lines" }
                }
            }
            svg viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="img" aria-label=(plot.title) {
                @for value in ticks(step, top) {
                    path.grid d={ "M" (LEFT) " " (y(value)) "H" (RIGHT) } {}
                    text.axis x=(LEFT - 6.0) y=(y(value) + 4.0) text-anchor="end" { (plot.unit.tick(value)) }
                }
                @for t_s in ticks(step_s, end_s) {
                    text.axis x=(x(t_s)) y=(BOTTOM + 16.0) text-anchor="middle" { (Unit::Seconds.x_tick(t_s, step_s)) }
                }
                @if let Some((t_s, name)) = marked {
                    path.marked d={ "M" (x(t_s)) " " (TOP - 3.0) "V" (BOTTOM) } {}
                    text.axis x=(x(t_s)) y=(TOP - 6.0) text-anchor="middle" { (name) }
                }
                @for (line, end) in plot.lines.iter().zip(ends) {
                    g.(line.tone.class()) {
                        @if let Some([low, high]) = &line.band {
                            path.band d=(path(points(low).into_iter().chain(points(high).into_iter().rev()))) {}
                        }
                        path.line stroke-dasharray=[dashes(line)] d=(path(points(&line.values))) {}
                        path.line stroke-dasharray=[dashes(line)] d={ "M" (RIGHT + 6.0) " " (end) "h14" } {}
                        text.label x=(RIGHT + 24.0) y=(end + 4.0) { (shortened(&line.short_label, LABEL_LETTERS)) }
                    }
                }
            }
        }
    }
}

/// Colour is lost on many printers, and these are not.
fn dashes(line: &Line) -> Option<&'static str> {
    match line.stroke {
        Stroke::Dashed => Some("5 3"),
        Stroke::Dotted => Some("1.5 2.5"),
        Stroke::Solid | Stroke::Pinned => None,
    }
}

fn tenths(place: f64) -> f64 {
    (10.0 * place).round() / 10.0
}

fn path(points: impl IntoIterator<Item = (f64, f64)>) -> String {
    points.into_iter().fold(String::new(), |mut path, (x, y)| {
        let _ = write!(path, "{}{x} {y}", if path.is_empty() { 'M' } else { 'L' });
        path
    })
}

/// The least round step, in the unit that a reader would use, that reaches `top` in a few ticks.
fn tick_step(unit: Unit, top: f64) -> f64 {
    let least = top / MOST_TICKS;
    let scale = match unit {
        Unit::Seconds => [86_400.0, 3_600.0, 60.0].into_iter().find(|&it| top >= 3.0 * it).unwrap_or(1.0),
        Unit::Bytes | Unit::BytesPerSecond => {
            (1..6).rev().map(|it| 1024_f64.powi(it)).find(|&it| top >= it).unwrap_or(1.0)
        }
        _ => 1.0,
    };
    let steps = (-3..20).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| scale * digit * 10_f64.powi(power)));
    steps.into_iter().find(|&step| step >= least).unwrap_or(top)
}

fn ticks(step: f64, top: f64) -> impl Iterator<Item = f64> {
    (0..=(top / step + 1e-9) as u32).map(move |tick| f64::from(tick) * step)
}

/// Moves labels apart, and keeps them within the plot.
fn spread(mut places: Vec<f64>) -> Vec<f64> {
    let mut order: Vec<_> = (0..places.len()).collect();
    order.sort_by(|&a, &b| places[a].total_cmp(&places[b]));
    let mut above = TOP - LABEL_HEIGHT;
    for (rank, &index) in order.iter().enumerate() {
        let lowest = BOTTOM - LABEL_HEIGHT * (order.len() - 1 - rank) as f64;
        above = places[index].max(above + LABEL_HEIGHT).min(lowest);
        places[index] = above;
    }
    places
}
