//! The strokes that cards are drawn with.

use std::fmt::Write;

use pghorizon_playground::names::short_name;
use pghorizon_sim::Model;
use yew::prelude::*;

/// From a card's edge to its text.
pub const PAD: f64 = 8.0;
/// The width of an average letter.
const LETTER: f64 = 6.1;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Frame {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Frame {
    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn middle(self) -> f64 {
        self.y + self.height / 2.0
    }
}

/// Many shapes as one path, which costs the same to redraw however many lanes and workers there are.
#[derive(Default)]
pub struct Shapes(String);

impl Shapes {
    pub fn rectangle(&mut self, x: f64, y: f64, width: f64, height: f64) {
        let _ = write!(self.0, "M{x:.1} {y:.1}h{width:.1}v{height:.1}H{x:.1}z");
    }

    /// A line that leaves and arrives level.
    pub fn wire(&mut self, (x0, y0): (f64, f64), (x1, y1): (f64, f64)) {
        let bend = (x0 + x1) / 2.0;
        let _ = write!(self.0, "M{x0:.1} {y0:.1}C{bend:.1} {y0:.1} {bend:.1} {y1:.1} {x1:.1} {y1:.1}");
    }

    pub fn data(self) -> String {
        self.0
    }

    pub fn html(self, class: &'static str) -> Html {
        path(class, self.0)
    }
}

pub fn path(class: &'static str, d: String) -> Html {
    html! { <path {class} {d} /> }
}

pub fn panel(class: &'static str, frame: Frame) -> Html {
    let [x, y, width, height] = [frame.x, frame.y, frame.width, frame.height].map(|value| format!("{value:.1}"));
    html! { <rect {class} {x} {y} {width} {height} rx="7" /> }
}

/// Text that starts at the left of a frame, or ends at its right if `class` has `end`.
pub fn text(class: &'static str, frame: Frame, baseline: f64, words: &str) -> Html {
    let x = if class.contains("end") { frame.right() - PAD } else { frame.x + PAD };
    html! { <text {class} x={format!("{x:.1}")} y={format!("{:.1}", frame.y + baseline)}>{words}</text> }
}

/// As much of a name as fits in a width.
pub fn fitted(model: &Model, name: &str, width: f64) -> String {
    short_name(model, name, (width / LETTER) as usize)
}
