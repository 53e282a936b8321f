//! Running a model, whole or in slices.

use std::fmt;

use crate::output::{Kind, NodeReading, Reading, StandbyReading, Subject, SubscriptionReading, WorkloadReading};
use crate::sampler::{Track, output_times_s};
use crate::world::World;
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
}

impl Options {
    pub fn new(interval_s: f64) -> Self {
        Self { interval_s, step_scale: 1.0, phase_s: 0.0 }
    }
}

/// A run that would take too much time or memory as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TooLarge {
    Output,
    History,
    Work,
    TableSyncs,
}

impl TooLarge {
    pub const fn limit(self) -> u64 {
        match self {
            Self::Output => 12_000_000,
            Self::History => 8_000_000,
            Self::Work => 100_000_000,
            Self::TableSyncs => 200_000,
        }
    }

    fn check(self, size: f64) -> Result<(), Self> {
        if size <= self.limit() as f64 { Ok(()) } else { Err(self) }
    }
}

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (what, fix) = match self {
            Self::Output => ("output figures", "use a longer interval, a shorter duration or fewer parts"),
            Self::History => ("figures of history", "shorten the duration, or use fewer nodes or tables"),
            Self::Work => ("units of work (steps times parts)", "shorten the duration or use fewer parts"),
            Self::TableSyncs => ("table copies", "use fewer tables or a smaller split"),
        };
        write!(f, "the run is too large: it needs more than the limit of {} {what}; {fix}", self.limit())
    }
}

impl std::error::Error for TooLarge {}

/// Runs a model to its end.
pub fn run(model: &Model, options: Options) -> Result<Run, TooLarge> {
    let mut simulation = Simulation::new(model, options)?;
    simulation.advance(u64::MAX)?;
    Ok(simulation.finish())
}

/// The earliest and latest first stop of a subscription's retention, over the phases of the staircase.
///
/// A real server's phase is chance, and half a second in the first round can move the stop by a minute. `None` if it
/// stops at no phase.
pub fn stop_range_s(model: &Model, subscription: usize) -> Result<Option<[f64; 2]>, TooLarge> {
    const PHASES: u32 = 32;
    const SHORTEST_ROUND_S: f64 = 0.1;
    // Rounds grow by a factor, so the phases do too, over more than any factor that apply's lag gives.
    const SPAN: f64 = 16.0;

    let mut range: Option<[f64; 2]> = None;
    for phase in 0..=PHASES {
        let phase_s = SHORTEST_ROUND_S * (libm::pow(SPAN, f64::from(phase) / f64::from(PHASES)) - 1.0);
        let mut simulation = Simulation::new(model, Options { phase_s, ..Options::new(model.duration_s) })?;
        let (mut seen, mut done, mut stop_s) = (0, false, None);
        while !done && stop_s.is_none() {
            done = simulation.advance(1)?;
            let stops = simulation.world.occurrences[seen..].iter().filter(|occurrence| {
                matches!(occurrence.subject, Subject::Part { subscription: other, .. } if other == subscription)
                    && occurrence.kind == Kind::RetentionStopped
            });
            stop_s = stops.map(|stop| stop.t_s).reduce(f64::min);
            seen = simulation.world.occurrences.len();
        }
        if let Some(t_s) = stop_s {
            range = Some(range.map_or([t_s; 2], |[earliest, latest]| [earliest.min(t_s), latest.max(t_s)]));
        }
        if !simulation.world.has_used_phase {
            break;
        }
    }
    Ok(range)
}

/// A run in progress. However it is sliced, the result is the same.
#[derive(Clone, Debug)]
pub struct Simulation {
    world: World,
    t_s: Vec<f64>,
    recorded: usize,
    nodes: Vec<Track<NodeReading>>,
    standbys: Vec<Track<StandbyReading>>,
    workloads: Vec<Track<WorkloadReading>>,
    subscriptions: Vec<Track<SubscriptionReading>>,
    parts: Vec<Vec<Track<SubscriptionReading>>>,
}

impl Simulation {
    pub fn new(model: &Model, options: Options) -> Result<Self, TooLarge> {
        let reported_parts = || model.subscriptions.iter().map(|s| if s.split.parts > 1 { s.split.parts } else { 0 });
        let figures = model.nodes.len() * NodeReading::METRICS.len()
            + model.standbys.len() * StandbyReading::METRICS.len()
            + model.workloads.len() * WorkloadReading::METRICS.len()
            + reported_parts().map(|parts| (1 + parts as usize) * SubscriptionReading::METRICS.len()).sum::<usize>();
        TooLarge::Output.check((figures + 1) as f64 * model.duration_s / options.interval_s)?;
        let copies = model.subscriptions.iter().filter(|subscription| subscription.copy_data).map(|subscription| {
            let tables = subscription.table_sets.iter().flat_map(|&set| &model.table_sets[set].tables);
            f64::from(subscription.split.parts) * tables.map(|table| f64::from(table.count)).sum::<f64>()
        });
        TooLarge::TableSyncs.check(copies.sum())?;

        let world = World::new(model.clone(), options);
        let parts = reported_parts()
            .enumerate()
            .map(|(index, parts)| tracks(parts as usize, |part| world.read_part(index, part)));
        Ok(Self {
            t_s: output_times_s(model.duration_s, options.interval_s),
            recorded: 0,
            nodes: tracks(model.nodes.len(), |node| world.read_node(node)),
            standbys: tracks(model.standbys.len(), |standby| world.read_standby(standby)),
            workloads: tracks(model.workloads.len(), |workload| world.read_workload(workload)),
            subscriptions: tracks(model.subscriptions.len(), |subscription| world.read_subscription(subscription)),
            parts: parts.collect(),
            world,
        })
    }

    pub fn now_s(&self) -> f64 {
        self.world.now_s
    }

    /// Takes up to `max_steps` steps, and returns whether the run is over.
    pub fn advance(&mut self, max_steps: u64) -> Result<bool, TooLarge> {
        for _ in 0..max_steps {
            if self.is_over() {
                break;
            }
            self.step();
            TooLarge::Work.check(self.world.work as f64)?;
            TooLarge::History.check(self.world.history_figures() as f64)?;
        }
        Ok(self.is_over())
    }

    /// The run so far.
    pub fn finish(mut self) -> Run {
        fn readings<R>(tracks: Vec<Track<R>>) -> Vec<Vec<R>> {
            tracks.into_iter().map(|track| track.readings).collect()
        }
        self.t_s.truncate(self.recorded);
        Run {
            t_s: self.t_s,
            nodes: readings(self.nodes),
            standbys: readings(self.standbys),
            workloads: readings(self.workloads),
            subscriptions: readings(self.subscriptions),
            parts: self.parts.into_iter().map(readings).collect(),
            occurrences: self.world.occurrences,
            table_syncs: self.world.table_syncs,
            totals: self.world.totals,
        }
    }

    fn is_over(&self) -> bool {
        self.recorded == self.t_s.len()
    }

    fn step(&mut self) {
        let from_s = self.world.now_s;
        let to_s = self.world.open_step();
        if self.t_s[self.recorded] > to_s {
            return self.world.close_step(to_s);
        }
        self.read(false);
        self.world.close_step(to_s);
        self.read(true);

        while let Some(&t_s) = self.t_s.get(self.recorded).filter(|&&t_s| t_s <= to_s) {
            let fraction = ((t_s - from_s) / (to_s - from_s)).min(1.0);
            let interval_s = t_s - self.recorded.checked_sub(1).map_or(0.0, |last| self.t_s[last]);
            for (index, track) in self.workloads.iter_mut().enumerate() {
                let mut reading = track.between(fraction);
                // The pace changes within a step too, and a curve drawn without that would show the steps.
                reading.tps += self.world.tps_rise(index) * (to_s - from_s) * fraction * (fraction - 1.0);
                track.record(reading, interval_s);
            }
            record(&mut self.nodes, fraction, interval_s);
            record(&mut self.standbys, fraction, interval_s);
            record(&mut self.subscriptions, fraction, interval_s);
            self.parts.iter_mut().for_each(|parts| record(parts, fraction, interval_s));
            self.recorded += 1;
        }
    }

    fn read(&mut self, closing: bool) {
        let world = &self.world;
        take(&mut self.nodes, closing, |node| world.read_node(node));
        take(&mut self.standbys, closing, |standby| world.read_standby(standby));
        take(&mut self.workloads, closing, |workload| world.read_workload(workload));
        take(&mut self.subscriptions, closing, |subscription| world.read_subscription(subscription));
        for (subscription, parts) in self.parts.iter_mut().enumerate() {
            take(parts, closing, |part| world.read_part(subscription, part));
        }
    }
}

fn tracks<R: Reading>(count: usize, read: impl Fn(usize) -> R) -> Vec<Track<R>> {
    (0..count).map(|index| Track::new(read(index))).collect()
}

fn take<R: Reading>(tracks: &mut [Track<R>], closing: bool, read: impl Fn(usize) -> R) {
    for (index, track) in tracks.iter_mut().enumerate() {
        if closing { track.close(read(index)) } else { track.open(read(index)) }
    }
}

fn record<R: Reading>(tracks: &mut [Track<R>], fraction: f64, interval_s: f64) {
    for track in tracks {
        track.record(track.between(fraction), interval_s);
    }
}
