//! Keeps what the components say after every step: totals, peaks and timelines.

use super::components::Components;
use super::solver::Solver;
use crate::ledger::{Ledger, Row};
use crate::model::{ById, Limits, PartId};
use crate::output::{Bottleneck, Busiest, Stall, Timeline, Timelines, Totals, WorkerState};
use crate::subscription::{Status, Subscription};

/// A change on a timeline takes as much memory as so many numbers.
const CELLS_PER_CHANGE: usize = 3;

#[derive(Clone, Debug)]
pub(super) struct Recorder {
    totals: Totals,
    timelines: Timelines,
    changes: usize,
    /// After the last step: each part, and each subscription as a whole.
    parts: ById<PartId, Status>,
    subscriptions: Vec<Status>,
}

impl Recorder {
    pub(super) fn new(all: &Components, ledger: &Ledger, rates: &Row) -> Self {
        let parts: ById<PartId, Status> = all.parts.iter().map(|part| part.status(ledger, rates)).collect();
        let wholes =
            all.splits.iter().filter_map(|split| parts[split.clone()].iter().copied().reduce(Status::together));
        let subscriptions: Vec<_> = wholes.collect();
        let (nodes, count, worker) = (all.primaries.len(), subscriptions.len(), Timeline::new(WorkerState::Current));
        let totals = Totals {
            steps: 1,
            txns: vec![0.0; all.workloads.len()],
            peak_horizon_age_s: vec![0.0; nodes],
            peak_dead_versions: vec![0.0; nodes],
            peak_retained_wal_bytes: all.primaries.iter().map(|primary| primary.retained_wal_bytes()).collect(),
            peak_lag_txns: subscriptions.iter().map(|status| status.lag_txns).collect(),
            peak_lag_s: subscriptions.iter().map(|status| status.lag_s).collect(),
            commits: vec![0.0; count],
            caught_up_s: vec![None; count],
            busiest: vec![Busiest::default(); count],
            limits_used: vec![Limits::NONE; nodes],
            work: 0,
            depends_on_phase: false,
        };
        let split_parts =
            all.splits.iter().map(|split| split.end.0 - split.start.0).map(|parts| if parts > 1 { parts } else { 0 });
        let timelines = Timelines {
            parts: split_parts.map(|parts| vec![worker.clone(); parts]).collect(),
            workers: vec![worker; count],
            bottlenecks: vec![Timeline::new(Bottleneck::Apply); count],
            shortages: vec![Timeline::new(None); count],
            pins: vec![Timeline::new(None); count],
            copy_faults: vec![Timeline::new(None); count],
            awaited: vec![Timeline::new(None); nodes],
            holders: vec![Timeline::new(None); nodes],
            costliest_tables: vec![Timeline::new(None); all.workloads.len()],
            unconverged_s: Vec::new(),
        };
        Self { totals, timelines, changes: 0, parts, subscriptions }
    }

    pub(super) fn totals(&self) -> &Totals {
        &self.totals
    }

    pub(super) fn timelines(&self) -> &Timelines {
        &self.timelines
    }

    /// The memory that the timelines take, counted as the ledger's is.
    pub(super) fn cells(&self) -> usize {
        CELLS_PER_CHANGE * self.changes
    }

    /// From now on, each subscription's peaks are those of the time to come.
    pub(super) fn forget_peaks(&mut self) {
        self.totals.busiest.fill(Busiest::default());
        self.totals.peak_lag_s.fill(0.0);
        self.totals.peak_lag_txns.fill(0.0);
    }

    pub(super) fn close(self) -> (Totals, Timelines) {
        (self.totals, self.timelines)
    }

    /// Records the step from `from_s` to the ledger's latest row.
    pub(super) fn record(&mut self, from_s: f64, work: u64, all: &Components, ledger: &Ledger, solver: &Solver) {
        let (Self { totals, timelines, changes, .. }, to_s) = (&mut *self, ledger.now_s());
        totals.steps += 1;
        totals.work += work;
        totals.depends_on_phase |= all.parts.iter().any(Subscription::depends_on_phase);
        for (index, clients) in all.workloads.iter().enumerate() {
            totals.txns[index] = clients.txns();
            *changes += timelines.costliest_tables[index].record(from_s, clients.costliest_table(solver.tuples()));
        }
        for (index, primary) in all.primaries.iter().enumerate() {
            raise(&mut totals.peak_horizon_age_s[index], to_s - primary.horizon().at(to_s));
            raise(&mut totals.peak_dead_versions[index], primary.held_versions());
            raise(&mut totals.peak_retained_wal_bytes[index], primary.retained_wal_bytes());
            totals.limits_used[index] = primary.pools().widen(totals.limits_used[index]);
            let awaited = primary.waits().awaited(primary.settings().synchronous_commit);
            *changes += timelines.awaited[index].record(from_s, awaited);
            for (t_s, holder) in primary.horizon().oldest_holders(from_s, to_s) {
                *changes += timelines.holders[index].record(t_s, holder);
            }
        }
        match timelines.unconverged_s.last_mut() {
            _ if solver.has_converged() => {}
            Some([_, end_s]) if *end_s == from_s => *end_s = to_s,
            _ => {
                timelines.unconverged_s.push([from_s, to_s]);
                *changes += 1;
            }
        }
        self.record_subscriptions(from_s, all, ledger, solver.rates());
    }

    fn record_subscriptions(&mut self, from_s: f64, all: &Components, ledger: &Ledger, rates: &Row) {
        let (Self { totals, timelines, changes, parts, subscriptions }, to_s) = (self, ledger.now_s());
        let mut follow = |timeline: &mut Timeline<WorkerState>, before: Status, now: Status| {
            now.states(from_s, to_s, before.lag_s)
                .into_iter()
                .for_each(|(t_s, it)| *changes += timeline.record(t_s, it));
        };
        let mut other_changes = 0;
        for (index, split) in all.splits.iter().enumerate() {
            let mut of_parts = timelines.parts[index].iter_mut();
            let statuses = all.parts[split.clone()].iter().zip(&mut parts[split.clone()]).map(|(part, last)| {
                let before = std::mem::replace(last, part.status(ledger, rates));
                of_parts.next().into_iter().for_each(|timeline| follow(timeline, before, *last));
                *last
            });
            let Some(now) = statuses.reduce(Status::together) else { continue };
            let before = std::mem::replace(&mut subscriptions[index], now);
            follow(&mut timelines.workers[index], before, now);
            other_changes += timelines.bottlenecks[index].record(from_s, now.load.bottleneck());
            other_changes += timelines.shortages[index].record(from_s, now.shortage);
            other_changes += timelines.pins[index].record(from_s, now.pin);
            other_changes += timelines.copy_faults[index].record(from_s, now.copy_fault);

            raise(&mut totals.peak_lag_txns[index], now.lag_txns);
            raise(&mut totals.peak_lag_s[index], now.lag_s);
            totals.commits[index] = now.commits;
            if now.load.slowest_s() > totals.busiest[index].load {
                let (t_s, load) = (from_s.midpoint(to_s), now.load.slowest_s());
                totals.busiest[index] = Busiest { t_s, load, input_tps: now.input_tps };
            }
            if now.has_backlog {
                totals.caught_up_s[index] = None;
            } else if before.has_backlog && now.state != WorkerState::Stalled(Stall::Dropped) {
                totals.caught_up_s[index] = Some(to_s);
            }
        }
        *changes += other_changes;
    }
}

fn raise(peak: &mut f64, value: f64) {
    *peak = peak.max(value);
}
