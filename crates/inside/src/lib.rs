//! Four pictures of what goes on inside the servers at one moment of a run.
//!
//! Each has a module with its values, which are read from the run, and their drawing. An [`Inside`] picks what to draw
//! for the selected part, and gives a [`Drawing`]: plain paths and labels, which [`STYLES`] colours.

#![warn(missing_docs, unreachable_pub)]

mod chain;
mod drawing;
mod lanes;
mod round;
mod ruler;

use pghorizon_analysis::{Report, Unit};
use pghorizon_playground::Part;
use pghorizon_playground::chart::{self, Picture, Tone};

pub use self::chain::{Chain, HotRow};
pub use self::drawing::{Drawing, Label};
pub use self::lanes::{Activity, Lane, Lanes, Span};
pub use self::round::{Retainer, Rounds};
pub use self::ruler::{Ruler, Slot};

/// The style sheet of a drawing, for an `svg` in an element of the class `picture`.
pub const STYLES: &str = include_str!("picture.css");

/// The values that only a picture shows, by their names in lessons.
pub const VALUES: [(Picture, &str, Unit); 6] = [
    (Picture::Chain, "versions", Unit::Count),
    (Picture::Chain, "lookup_s", Unit::Seconds),
    (Picture::Chain, "versions_pct", Unit::Percent),
    (Picture::Round, "round_s", Unit::Seconds),
    (Picture::Lanes, "txn_s", Unit::Seconds),
    (Picture::Lanes, "busy_pct", Unit::Percent),
];

/// One picture of one part of a run.
#[derive(Clone, Debug, PartialEq)]
pub enum Inside {
    /// A hot row's versions, and the lookup that walks them.
    Chain(HotRow),
    /// The WAL, with a slot's positions.
    Ruler(Slot),
    /// Retention's rounds, and the horizon that they move.
    Round(Retainer),
    /// The workers of the subscription with this index.
    Lanes(usize),
}

/// When, and how wide, a picture is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// The moment of the shapes.
    pub t_s: f64,
    /// The moment of the values in the labels, which should not change too fast to read.
    pub shown_s: f64,
    /// How long its slow motion has run, in the viewer's seconds; `None` for a still.
    pub motion_s: Option<f64>,
    /// In units of which its text is 12 high. It is laid out for 320 to 760.
    pub width: f64,
}

impl Frame {
    /// A still of one moment.
    pub fn still(t_s: f64, width: f64) -> Self {
        Self { t_s, shown_s: t_s, motion_s: None, width }
    }

    /// How far it is through a motion that repeats, from 0 to 1.
    fn phase(self, period_s: f64) -> Option<f64> {
        self.motion_s.map(|motion_s| (motion_s / period_s).fract())
    }
}

impl Inside {
    /// The picture of the selected part, or else of the part near it that has most to show. The error says what is
    /// missing.
    pub fn new(picture: Picture, report: &Report, selection: Option<&Part>) -> Result<Self, &'static str> {
        match picture {
            Picture::Chain => HotRow::of(report, selection)
                .map(Self::Chain)
                .ok_or("No row is updated or deleted here, so there are no dead rows."),
            Picture::Ruler => Slot::of(report, selection)
                .map(Self::Ruler)
                .ok_or("There is no slot here. A subscription has one, and a standby may."),
            Picture::Round => Retainer::of(report, selection)
                .map(Self::Round)
                .ok_or("No subscription here has retain_dead_tuples on, so there are no retention rounds."),
            Picture::Lanes => Lanes::subject(report, selection)
                .map(Self::Lanes)
                .ok_or("No subscription applies changes here, so there are no workers."),
        }
    }

    /// What it is a picture of.
    pub fn title(&self, report: &Report) -> String {
        let model = report.model();
        match self {
            Self::Chain(row) => row.title(model),
            Self::Ruler(slot) => slot.title(model),
            Self::Round(retainer) => retainer.title(model),
            Self::Lanes(index) => format!("The workers of subscription {}", model.subscriptions[*index].name),
        }
    }

    /// The colour of the server that it is about.
    pub fn tone(&self, report: &Report) -> Tone {
        let subscription = |index| pghorizon_playground::names::subscription_tone(report.model(), index);
        match self {
            Self::Chain(row) => Tone::Server(row.node),
            Self::Ruler(slot) => Tone::Server(slot.node),
            Self::Round(retainer) => subscription(retainer.subscription),
            Self::Lanes(index) => subscription(*index),
        }
    }

    /// Whether anything in it moves while the playhead rests.
    pub fn has_slow_motion(&self) -> bool {
        !matches!(self, Self::Ruler(_))
    }

    /// Its shapes and labels.
    pub fn draw(&self, report: &Report, frame: Frame) -> Drawing {
        let Frame { t_s, shown_s, .. } = frame;
        match self {
            Self::Chain(row) => row.at(report, t_s).draw(&row.at(report, shown_s), frame),
            Self::Ruler(slot) => slot.at(report, t_s).draw(&slot.at(report, shown_s), frame),
            Self::Round(retainer) => retainer.at(report, t_s).draw(&retainer.at(report, shown_s), frame),
            // A sample that changed with every frame could not be followed.
            Self::Lanes(index) => Lanes::at(report, *index, shown_s).draw(frame),
        }
    }

    /// All that it shows at a moment, in words.
    pub fn caption(&self, report: &Report, t_s: f64) -> String {
        match self {
            Self::Chain(row) => row.at(report, t_s).caption(),
            Self::Ruler(slot) => slot.at(report, t_s).caption(),
            Self::Round(retainer) => retainer.at(report, t_s).caption(),
            Self::Lanes(index) => Lanes::at(report, *index, t_s).caption(),
        }
    }

    /// One of its [`VALUES`], rounded as its caption has it.
    pub fn value(&self, name: &str, report: &Report, t_s: f64) -> Option<f64> {
        Some(match (self, name) {
            (Self::Chain(row), "versions") => row.at(report, t_s).versions.round(),
            (Self::Chain(row), "lookup_s") => row.at(report, t_s).lookup_s,
            (Self::Chain(row), "versions_pct") => (100.0 * row.at(report, t_s).share).round(),
            (Self::Round(retainer), "round_s") => retainer.at(report, t_s).last_length_s()?,
            (Self::Lanes(index), "txn_s") => Lanes::at(report, *index, t_s).txn_s,
            (Self::Lanes(index), "busy_pct") => (100.0 * Lanes::at(report, *index, t_s).run_busy_share()).round(),
            _ => return None,
        })
    }
}

/// The first of those with the highest `peak`.
fn highest<T>(all: impl DoubleEndedIterator<Item = T>, peak: impl Fn(&T) -> f64) -> Option<T> {
    all.rev().map(|it| (peak(&it), it)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, it)| it)
}

fn peak<R>(readings: &[R], value: impl Fn(&R) -> f64) -> f64 {
    readings.iter().map(value).fold(0.0, f64::max)
}

// Values are rounded as the charts' labels are, so that the two never differ.

fn time(seconds: f64) -> String {
    chart::Unit::Seconds.show(seconds)
}

fn size(bytes: f64) -> String {
    chart::Unit::Bytes.show(bytes)
}

fn count(number: f64) -> String {
    chart::Unit::Count.show(number.round())
}
