//! Turns readings at the ends of steps into readings at the output times.

use crate::output::{Reading, Sampling};

/// The readings of one part. It is given running totals for the figures that are means.
#[derive(Clone, Debug, Default)]
pub struct Track<R> {
    opening: R,
    closing: R,
    totals: R,
    pub readings: Vec<R>,
}

impl<R: Reading> Track<R> {
    /// Starts from the totals at the beginning of the run, which a backlog makes more than zero.
    pub fn new(totals: R) -> Self {
        Self { totals, ..Self::default() }
    }

    pub fn open(&mut self, reading: R) {
        self.opening = reading;
    }

    pub fn close(&mut self, reading: R) {
        self.closing = reading;
    }

    /// The reading at `fraction` of the step.
    pub fn between(&self, fraction: f64) -> R {
        self.opening.zip(&self.closing, |sampling, opening, closing| match sampling {
            Sampling::Level | Sampling::Mean => opening + (closing - opening) * fraction,
            Sampling::State => opening,
        })
    }

    pub fn record(&mut self, reading: R, interval_s: f64) {
        self.readings.push(self.totals.zip(&reading, |sampling, before, now| {
            let figure = if sampling == Sampling::Mean { (now - before) / interval_s } else { now };
            // Rounding can leave a difference just below zero, and platforms disagree on the sign of zero.
            if figure <= 0.0 { 0.0 } else { figure }
        }));
        self.totals = reading;
    }
}

/// The output times: every interval, and the end of the run.
pub fn output_times_s(duration_s: f64, interval_s: f64) -> Vec<f64> {
    let points = (duration_s / interval_s - 1e-9).ceil().max(1.0) as usize;
    (1..points).map(|point| point as f64 * interval_s).chain([duration_s]).collect()
}
