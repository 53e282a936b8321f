//! What a chart shows. `web/js/plot.ts` is the other side.

use serde::{Deserialize, Serialize};

use super::{Tone, Unit};
use crate::Part;

/// Lines coincide if they are within this share of the axis of each other, along this share of their length.
const COINCIDING: (f64, f64) = (0.012, 0.6);
/// Enough places to tell whether two lines coincide.
const SAMPLES: usize = 50;
/// More panels than this are easier to read apart than on one axis.
const FEW_PANELS: usize = 4;
/// Labels with more letters than this between them are cut short on a phone.
const FEW_LETTERS: usize = 100;
/// One axis has room for this many labels.
const MOST_LABELS: usize = 24;

/// Lines and marks on one pair of axes. The numbers go to the script apart from the rest: see [`Self::numbers`].
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Plot {
    /// It names what is counted.
    pub title: String,
    /// Of the lines and marks.
    pub unit: Unit,
    /// The axis reaches at least this, so that next to nothing does not look like much.
    pub least_top: f64,
    /// Of `x`.
    pub x_unit: Unit,
    /// Said under the axis; time needs none.
    pub x_title: String,
    /// In rising order.
    #[serde(skip)]
    pub x: Vec<f64>,
    /// Modelled values.
    pub lines: Vec<Line>,
    /// Measured values, which are never drawn as lines.
    pub marks: Vec<Marks>,
    /// What happened when.
    pub flags: Vec<Flag>,
}

/// One modelled value along the x axis.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Line {
    /// No other line of its plot has it.
    pub label: String,
    /// The label with any long name cut short.
    pub short_label: String,
    /// Its colour.
    pub tone: Tone,
    /// Its kind.
    pub stroke: Stroke,
    /// Whether it stands back, so that others come forward.
    pub is_dim: bool,
    /// By how many widths it is drawn above its place, so as not to hide a line that it coincides with.
    pub lane: f64,
    /// One for each `x`; NaN leaves a gap.
    #[serde(skip)]
    pub values: Vec<f64>,
    /// The low and the high edge of its error band. The script is told only whether it has one.
    #[serde(rename = "has_band", serialize_with = "is_some")]
    pub band: Option<[Vec<f64>; 2]>,
    /// What choosing it selects.
    #[serde(skip)]
    pub part: Option<Part>,
    /// The name of the small chart that it is in, when the lines are drawn apart.
    #[serde(skip)]
    pub panel: String,
}

/// How a line is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Stroke {
    /// The main value of its server or subscription.
    Solid,
    /// The same scenario with retention off, or another yardstick.
    Dashed,
    /// A second value of the same server.
    Dotted,
    /// A pinned run: wide and pale.
    Pinned,
}

/// The measurements of one line.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Marks {
    /// For the key.
    pub label: String,
    /// That of the line.
    pub tone: Tone,
    /// In any order.
    pub points: Vec<Mark>,
}

/// A mean over a span, or a reading at one place if `from` equals `to`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// On the x axis.
    pub from: f64,
    /// On the x axis.
    pub to: f64,
    /// In the plot's unit.
    pub value: f64,
}

/// An upright line where something happened.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Flag {
    /// Where.
    pub x: f64,
    /// It may be empty.
    pub label: String,
    /// Its colour.
    pub tone: Tone,
}

impl Line {
    /// A line in a panel of its own, which selects nothing.
    pub fn new(label: String, tone: Tone, stroke: Stroke, values: Vec<f64>) -> Self {
        let (short_label, panel) = (label.clone(), label.clone());
        Self { label, short_label, tone, stroke, is_dim: false, lane: 0.0, values, band: None, part: None, panel }
    }

    /// Its greatest value, or 0.
    pub fn peak(&self) -> f64 {
        self.values.iter().copied().fold(0.0, f64::max)
    }
}

impl Plot {
    /// `x`, and then each line's values and the edges of its band.
    pub fn numbers(&self) -> Vec<f64> {
        self.x
            .iter()
            .chain(self.lines.iter().flat_map(|line| line.values.iter().chain(line.band.iter().flatten().flatten())))
            .copied()
            .collect()
    }

    /// With nothing of what comes after `x`, not even in the height of its axis.
    pub fn up_to(mut self, x: f64) -> Self {
        let known = self.x.partition_point(|own| *own <= x);
        self.lines.iter_mut().for_each(|line| line.values[known..].fill(f64::NAN));
        self.flags.retain(|flag| flag.x <= x);
        self
    }

    /// The top of its axis.
    pub fn top(&self) -> f64 {
        self.lines.iter().map(Line::peak).fold(self.least_top, f64::max)
    }

    /// The lines of each small chart, in the order of their first lines.
    pub fn panels(&self) -> Vec<Vec<&Line>> {
        let mut panels: Vec<Vec<&Line>> = Vec::new();
        for line in &self.lines {
            match panels.iter_mut().find(|panel| panel[0].panel == line.panel) {
                Some(panel) => panel.push(line),
                None => panels.push(vec![line]),
            }
        }
        panels
    }

    /// Whether its lines are better drawn apart. Marks can only be drawn with them together.
    pub fn is_crowded(&self) -> bool {
        let own = self.lines.iter().filter(|line| line.stroke != Stroke::Pinned);
        let is_wordy = own.map(|line| line.short_label.chars().count()).sum::<usize>() > FEW_LETTERS;
        let most_panels = if is_wordy { 1 } else { FEW_PANELS };
        self.panels().len() > most_panels && self.marks.is_empty()
    }

    /// Whether one axis has room for all its labels.
    pub fn fits_together(&self) -> bool {
        self.lines.len() <= MOST_LABELS
    }

    /// As it is drawn: without the `hidden` labels, with the `picked` one in front, and with no line on top of another.
    pub fn arranged(&self, hidden: &[String], picked: Option<&str>) -> Self {
        let mut plot = self.clone();
        plot.lines.retain(|line| !hidden.contains(&line.label));
        if plot.lines.iter().any(|line| Some(&*line.label) == picked) {
            plot.lines.iter_mut().for_each(|line| line.is_dim = Some(&*line.label) != picked);
        }
        let top = plot.top();
        let mut bundles: Vec<Vec<usize>> = Vec::new();
        for (index, line) in plot.lines.iter().enumerate() {
            match bundles.iter_mut().find(|bundle| coincide(&plot.lines[bundle[0]], line, top)) {
                Some(bundle) => bundle.push(index),
                None => bundles.push(vec![index]),
            }
        }
        for bundle in bundles {
            // Below the axis they would be cut off.
            let is_on_axis = plot.lines[bundle[0]].values.last().is_some_and(|&last| last < 2.0 * COINCIDING.0 * top);
            let lowest = if is_on_axis { 0.0 } else { (1.0 - bundle.len() as f64) / 2.0 };
            for (place, &index) in bundle.iter().rev().enumerate() {
                plot.lines[index].lane = lowest + place as f64;
            }
        }
        plot
    }
}

fn coincide(one: &Line, other: &Line, top: f64) -> bool {
    let pairs = one.values.iter().zip(&other.values).step_by(one.values.len().div_ceil(SAMPLES).max(1));
    let count = pairs.len() as f64;
    pairs.filter(|(a, b)| (*a - *b).abs() <= COINCIDING.0 * top).count() as f64 >= COINCIDING.1 * count
}

fn is_some<T, S: serde::Serializer>(value: &Option<T>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(value.is_some())
}
