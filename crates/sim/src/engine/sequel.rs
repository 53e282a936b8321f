//! What would happen after the end of a run, if nothing more were changed.

use super::{Engine, TooLarge};
use crate::output::{Occurrence, Timelines, Totals};

/// A sequel draws no chart, so its steps may grow to this fraction of the time since they were last exact.
const BLUR: f64 = 0.04;

/// A run that goes on with no further events and no readings.
#[derive(Clone, Debug)]
pub struct Sequel {
    /// Always settled, and ready for its next step.
    engine: Engine,
}

impl Sequel {
    /// `engine` is about to take the step that the end of its run would cut short.
    pub(super) fn new(mut engine: Engine) -> Self {
        engine.script.cancel();
        engine.recorder.forget_peaks();
        Self { engine }
    }

    /// How far it has come. At first that is a little before the end of the run.
    pub fn now_s(&self) -> f64 {
        self.engine.now_s()
    }

    /// The memory that it takes, roughly.
    pub fn bytes(&self) -> usize {
        size_of::<f64>() * self.engine.cells()
    }

    /// Takes one step. Up to `exact_until_s` the steps are exactly those of a longer run. After that they grow.
    pub fn step(&mut self, exact_until_s: f64) -> Result<(), TooLarge> {
        let engine = &mut self.engine;
        let to_s = engine.open_step(engine.plan_step());
        engine.close_step(to_s);
        engine.journal.set_blur_s(BLUR * (to_s - exact_until_s));
        engine.settle();
        engine.check_size()
    }

    /// Whether some node is on its way to running out of xids.
    pub fn xids_are_ageing(&self) -> bool {
        self.engine.all.primaries.iter().any(|primary| primary.xids_are_ageing(self.engine.solver.rates()))
    }

    /// From the start of the run.
    pub fn timelines(&self) -> &Timelines {
        self.engine.recorder.timelines()
    }

    /// From the start of the run.
    pub fn occurrences(&self) -> &[Occurrence] {
        self.engine.journal.occurrences()
    }

    /// From the start of the run, except for `busiest` and the peaks of lag, which cover the sequel alone.
    pub fn totals(&self) -> &Totals {
        self.engine.recorder.totals()
    }
}
