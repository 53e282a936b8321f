//! What would happen after the end of a run, if nothing more were changed.

use super::stepping::Stride;
use super::{Engine, TooLarge};
use crate::output::{Occurrence, Timelines, Totals};

/// A run that goes on with no further events and no readings.
///
/// It takes the very steps of a longer run for its first hours, or the first eighth of a load cycle, and longer ones
/// after that.
#[derive(Clone, Debug)]
pub struct Sequel {
    /// Always settled, and ready for its next step.
    engine: Engine,
    from_s: f64,
}

impl Sequel {
    /// `engine` is about to take the step that the end of its run, at `from_s`, would cut short.
    pub(super) fn new(mut engine: Engine, from_s: f64) -> Self {
        engine.script.cancel();
        engine.recorder.forget_peaks();
        Self { engine, from_s }
    }

    /// How far it has come. At first that is a little before the end of the run.
    pub fn now_s(&self) -> f64 {
        self.engine.now_s()
    }

    /// Takes one step.
    pub fn step(&mut self) -> Result<(), TooLarge> {
        let engine = &mut self.engine;
        let to_s = engine.open_step(engine.plan_step(Stride::Growing { from_s: self.from_s }));
        engine.close_step(to_s);
        engine.settle();
        engine.check_size()
    }

    /// From the start of the run.
    pub fn timelines(&self) -> &Timelines {
        self.engine.recorder.timelines()
    }

    /// From the start of the run.
    pub fn occurrences(&self) -> &[Occurrence] {
        self.engine.journal.occurrences()
    }

    /// From the start of the run, but for `busiest` and `peak_lag_s`, which are of the sequel alone.
    pub fn totals(&self) -> &Totals {
        self.engine.recorder.totals()
    }
}
