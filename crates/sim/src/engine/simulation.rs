//! Running a model, whole or in slices.

use super::Engine;
use super::sequel::Sequel;
use super::size::{self, TooLarge};
use super::stepping::fewest_steps;
use super::tracks::Tracks;
use crate::model::SubscriptionId;
use crate::output::sampler::{Edge, Track, output_times_s};
use crate::output::{Occurrence, Totals};
use crate::{Model, Run};

/// How a run is taken and reported.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// The time between readings, above zero. It has no effect on the steps.
    pub interval_s: f64,
    /// Multiplies every bound on a step: 0.5 takes about twice as many.
    pub step_scale: f64,
    /// How late the first round comes once apply begins to lag. It sets the phase of xmin's staircase.
    pub phase_s: f64,
    /// Multiplies the load of the workloads that feed one subscription, as so many times the users would.
    pub scaled_input: Option<(SubscriptionId, f64)>,
    /// Whether every sawtooth of a healthy horizon is replaced by its mean, and not only those too fine to draw.
    pub averages_sawteeth: bool,
    /// Whether only the workloads have readings, to save memory.
    pub reads_workloads_only: bool,
}

impl Options {
    pub fn new(interval_s: f64) -> Self {
        Self {
            interval_s,
            step_scale: 1.0,
            phase_s: 0.0,
            scaled_input: None,
            averages_sawteeth: false,
            reads_workloads_only: false,
        }
    }
}

/// Runs a model to its end.
pub fn run(model: &Model, options: Options) -> Result<Run, TooLarge> {
    let mut simulation = Simulation::new(model, options)?;
    simulation.advance(u64::MAX)?;
    Ok(simulation.finish())
}

/// A run in progress. However it is sliced, the result is the same.
#[derive(Clone, Debug)]
pub struct Simulation {
    engine: Engine,
    duration_s: f64,
    /// What the run was admitted on. A finished run that took fewer would show that the bound can refuse wrongly.
    fewest_steps: f64,
    t_s: Vec<f64>,
    recorded: usize,
    tracks: Tracks,
    wants_sequel: bool,
    sequel: Option<Sequel>,
}

impl Simulation {
    pub fn new(model: &Model, options: Options) -> Result<Self, TooLarge> {
        size::check_model(model, options.interval_s)?;
        let engine = Engine::new(model, options);
        let fewest_steps = fewest_steps(model, options.step_scale);
        TooLarge::Work.check(engine.size_of_step() as f64 * fewest_steps)?;
        let t_s = output_times_s(model.duration_s, options.interval_s);
        let tracks = Tracks::new(&engine, t_s.len());
        let duration_s = model.duration_s;
        Ok(Self { engine, duration_s, fewest_steps, t_s, recorded: 0, tracks, wants_sequel: false, sequel: None })
    }

    /// The same, but it keeps what [`Self::take_sequel`] needs.
    pub fn with_sequel(self) -> Self {
        Self { wants_sequel: true, ..self }
    }

    pub fn now_s(&self) -> f64 {
        self.engine.now_s()
    }

    /// How much of the run's time has passed, from 0 to 1.
    pub fn progress(&self) -> f64 {
        self.now_s() / self.duration_s
    }

    /// What has happened so far.
    pub fn occurrences(&self) -> &[Occurrence] {
        self.engine.journal.occurrences()
    }

    /// The totals so far.
    pub fn totals(&self) -> &Totals {
        self.engine.recorder.totals()
    }

    /// Takes up to `max_steps` steps, and returns whether the run is over.
    pub fn advance(&mut self, max_steps: u64) -> Result<bool, TooLarge> {
        for _ in 0..max_steps {
            if self.is_over() {
                break;
            }
            self.step();
            self.engine.check_size()?;
        }
        debug_assert!(!self.is_over() || self.totals().steps as f64 >= self.fewest_steps.floor());
        Ok(self.is_over())
    }

    /// The continuation of a run that is over, if it was made [`Self::with_sequel`].
    pub fn take_sequel(&mut self) -> Option<Sequel> {
        self.sequel.take()
    }

    /// The run so far.
    pub fn finish(mut self) -> Run {
        fn readings<R>(tracks: impl IntoIterator<Item = Track<R>>) -> Vec<Vec<R>> {
            tracks.into_iter().map(|track| track.readings).collect()
        }
        self.t_s.truncate(self.recorded);
        let Tracks { nodes, standbys, workloads, subscriptions, parts } = self.tracks;
        let ((occurrences, table_syncs, rounds), (totals, timelines)) =
            (self.engine.journal.close(), self.engine.recorder.close());
        Run {
            t_s: self.t_s,
            nodes: readings(nodes),
            standbys: readings(standbys),
            workloads: readings(workloads),
            subscriptions: readings(subscriptions),
            parts: parts.into_iter().map(readings).collect(),
            occurrences,
            table_syncs,
            rounds,
            totals,
            timelines,
        }
    }

    fn is_over(&self) -> bool {
        self.recorded == self.t_s.len()
    }

    fn step(&mut self) {
        let (from_s, engine) = (self.now_s(), &mut self.engine);
        engine.settle();
        let planned_s = engine.plan_step();
        if planned_s >= self.duration_s && std::mem::take(&mut self.wants_sequel) {
            self.sequel = Some(Sequel::new(engine.clone()));
        }
        let to_s = engine.open_step(planned_s.min(self.duration_s));
        if self.t_s[self.recorded] > to_s {
            return engine.close_step(to_s);
        }
        self.tracks.read(engine, Edge::Opening);
        engine.close_step(to_s);
        self.tracks.read(engine, Edge::Closing);
        while let Some(&t_s) = self.t_s.get(self.recorded).filter(|&&t_s| t_s <= to_s) {
            let interval_s = t_s - self.recorded.checked_sub(1).map_or(0.0, |last| self.t_s[last]);
            self.tracks.record(engine, ((t_s - from_s) / (to_s - from_s)).min(1.0), to_s - from_s, interval_s);
            self.recorded += 1;
        }
    }
}
