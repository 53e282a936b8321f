//! Takes every component's readings, in the steps that hold an output time.

use super::Engine;
use crate::model::{ById, NodeId, StandbyId, SubscriptionId, WorkloadId};
use crate::output::sampler::{Edge, Track};
use crate::output::{NodeReading, Reading, StandbyReading, SubscriptionReading, WorkloadReading};

#[derive(Clone, Debug, Default)]
pub(super) struct Tracks {
    pub nodes: ById<NodeId, Track<NodeReading>>,
    pub standbys: ById<StandbyId, Track<StandbyReading>>,
    pub workloads: ById<WorkloadId, Track<WorkloadReading>>,
    pub subscriptions: ById<SubscriptionId, Track<SubscriptionReading>>,
    /// Empty for a subscription that is not split.
    pub parts: ById<SubscriptionId, Vec<Track<SubscriptionReading>>>,
}

impl Tracks {
    pub(super) fn new(engine: &Engine, readings: usize) -> Self {
        fn blank<R: Reading, List: FromIterator<Track<R>>>(count: usize, readings: usize) -> List {
            (0..count).map(|_| Track::with_room_for(readings)).collect()
        }
        let all = &engine.all;
        let mut tracks = Self { workloads: blank(all.workloads.len(), readings), ..Self::default() };
        if !engine.options.reads_workloads_only {
            let parts = all.splits.keys().map(|subscription| all.parts_of(subscription).len());
            tracks.nodes = blank(all.primaries.len(), readings);
            tracks.standbys = blank(all.standbys.len(), readings);
            tracks.subscriptions = blank(all.splits.len(), readings);
            tracks.parts = parts.map(|parts| blank(if parts > 1 { parts } else { 0 }, readings)).collect();
        }
        tracks.read(engine, Edge::Start);
        tracks
    }

    pub(super) fn read(&mut self, engine: &Engine, edge: Edge) {
        let (all, ledger, rates, machine) =
            (&engine.all, &engine.ledger, engine.solver.rates(), &engine.catalog.machine);
        for (node, track) in self.nodes.iter_mut_enumerated() {
            track.read(edge, all.read_node(node, ledger, rates));
        }
        for (track, standby) in self.standbys.iter_mut().zip(&all.standbys) {
            track.read(edge, standby.reading(ledger, &all.primaries[standby.primary()]));
        }
        for (track, clients) in self.workloads.iter_mut().zip(&all.workloads) {
            track.read(edge, clients.reading(&all.primaries[clients.node()], ledger, &engine.catalog));
        }
        for (subscription, track) in self.subscriptions.iter_mut_enumerated() {
            let parts = all.parts_of(subscription);
            let publisher = &all.primaries[parts[0].publisher()];
            let shares = parts.iter().map(|part| part.reading(publisher, ledger, rates, machine, true));
            let whole = shares.reduce(SubscriptionReading::together).unwrap_or_default();
            let (hot_row_versions, set) =
                parts[0].hot_row(&all.primaries[parts[0].subscriber()], ledger, &engine.catalog);
            track.read(edge, SubscriptionReading { hot_row_versions, hot_table_set: set as f64, ..whole });
            for (track, part) in self.parts[subscription].iter_mut().zip(parts) {
                track.read(edge, part.reading(publisher, ledger, rates, machine, false));
            }
        }
    }

    /// Adds the readings at `fraction` of the step that has just closed.
    pub(super) fn record(&mut self, engine: &Engine, fraction: f64, step_s: f64, interval_s: f64) {
        fn record<'a, R: Reading>(tracks: impl IntoIterator<Item = &'a mut Track<R>>, fraction: f64, interval_s: f64) {
            tracks.into_iter().for_each(|track| track.record(track.between(fraction), interval_s));
        }
        for (track, clients) in self.workloads.iter_mut().zip(&engine.all.workloads) {
            let mut reading = track.between(fraction);
            clients.smooth(&mut reading, fraction, step_s);
            track.record(reading, interval_s);
        }
        record(&mut self.nodes, fraction, interval_s);
        record(&mut self.standbys, fraction, interval_s);
        record(self.subscriptions.iter_mut().chain(self.parts.iter_mut().flatten()), fraction, interval_s);
    }
}
