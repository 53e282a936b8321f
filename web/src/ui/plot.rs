//! What a chart shows. `web/js/plot.ts` is the other side.

use serde::Serialize;

use super::{Tone, Unit};

#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Plot {
    pub title: String,
    pub unit: Unit,
    /// The axis reaches at least this, so that next to nothing does not look like much.
    pub least_top: f64,
    pub x_unit: Unit,
    /// Said under the axis; time needs none.
    pub x_title: String,
    /// In rising order.
    pub x: Vec<f64>,
    /// Modelled values.
    pub lines: Vec<Line>,
    /// Measured values, which are never drawn as lines.
    pub marks: Vec<Marks>,
    pub flags: Vec<Flag>,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Line {
    pub label: String,
    pub tone: Tone,
    pub stroke: Stroke,
    /// One for each `x`; NaN leaves a gap.
    pub values: Vec<f64>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub enum Stroke {
    Solid,
    /// The same scenario with retention off, or another yardstick.
    Dashed,
    /// A second figure of the same server.
    Dotted,
    /// A pinned run: wide and pale.
    Pinned,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Marks {
    pub label: String,
    pub tone: Tone,
    pub points: Vec<Mark>,
}

/// A mean over a span, or a reading at one place if `from` equals `to`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Mark {
    pub from: f64,
    pub to: f64,
    pub value: f64,
}

/// An upright line where something happened.
#[derive(Clone, PartialEq, Serialize)]
pub struct Flag {
    pub x: f64,
    pub label: String,
    pub tone: Tone,
}

impl Plot {
    /// An empty plot against time.
    pub fn over_time(title: impl Into<String>, unit: Unit, t_s: &[f64]) -> Self {
        Self { title: title.into(), unit, x_unit: Unit::Seconds, x: t_s.to_vec(), ..Self::default() }
    }

    pub fn add_line(&mut self, label: impl Into<String>, tone: Tone, stroke: Stroke, values: Vec<f64>) {
        self.lines.push(Line { label: label.into(), tone, stroke, values });
    }
}
