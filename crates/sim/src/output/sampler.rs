//! Turns readings at the ends of steps into readings at the output times.

use super::{Reading, Sampling};
use crate::rounding::{RELATIVE_ERROR, excess};

/// Where a reading is taken.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Edge {
    /// The start of the run, where a backlog makes the totals more than zero.
    Start,
    /// Of a step.
    Opening,
    Closing,
}

/// The readings of one component. It is given running totals for the values that are means.
#[derive(Clone, Debug, Default)]
pub(crate) struct Track<R> {
    opening: R,
    closing: R,
    totals: R,
    pub readings: Vec<R>,
}

impl<R: Reading> Track<R> {
    pub(crate) fn with_room_for(readings: usize) -> Self {
        Self { readings: Vec::with_capacity(readings), ..Self::default() }
    }

    pub(crate) fn read(&mut self, edge: Edge, reading: R) {
        match edge {
            Edge::Start => self.totals = reading,
            Edge::Opening => self.opening = reading,
            Edge::Closing => self.closing = reading,
        }
    }

    /// The reading at `fraction` of the step.
    pub(crate) fn between(&self, fraction: f64) -> R {
        self.opening.zip(&self.closing, |sampling, opening, closing| match sampling {
            Sampling::Level | Sampling::Mean => opening + (closing - opening) * fraction,
            Sampling::State => opening,
        })
    }

    pub(crate) fn record(&mut self, reading: R, interval_s: f64) {
        self.readings.push(self.totals.zip(&reading, |sampling, before, now| {
            // Adding zero turns -0, on which platforms disagree, into 0.
            0.0 + if sampling == Sampling::Mean { excess(now, before) / interval_s } else { now }
        }));
        self.totals = reading;
    }
}

/// The output times: every interval, and the end of the run.
pub(crate) fn output_times_s(duration_s: f64, interval_s: f64) -> Vec<f64> {
    let points = (duration_s / interval_s - RELATIVE_ERROR).ceil().max(1.0) as usize;
    (1..points).map(|point| point as f64 * interval_s).chain([duration_s]).collect()
}
