//! Which charts a run has something to show in, and which of them it is about.

use pghorizon_analysis::Report;
use pghorizon_sim::model::Server;
use pghorizon_sim::output::{CopyFault, Kind, WorkerState};

use super::curves::curves;
use super::{Quantity, View};
use crate::scope_of;

/// A lag, or a held horizon, of less than this is normal.
const NOTABLE_S: f64 = 10.0;
/// Clients that spend this share of their time on dead rows put the TPS chart first.
const NOTABLE_VERSION_SHARE: f64 = 0.2;
/// Tables that grow by less than this share draw a level line.
const NOTABLE_GROWTH: f64 = 0.02;
/// A copy is the subject of a run if it takes this share of it.
const LONG_COPY: f64 = 0.25;

/// One chart of the Playground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// Lines over time.
    Lines(Quantity),
    /// The timeline of the initial copy.
    Syncs,
}

impl Topic {
    /// Every chart of a run in the usual order, each with whether it has anything to show.
    pub fn all(report: &Report, view: View) -> Vec<(Self, bool)> {
        use Quantity::{DeadVersions, HorizonAge, RetainedWal, TableSize, TablesPending, Tps, WalRate, Workers};
        let lag =
            if is_measured(Quantity::LagTxns, report, view) { Quantity::LagTxns } else { Quantity::lag_of(report) };
        let reports = || view.pinned.iter().map(|(_, pinned)| *pinned).chain([report]);
        let lines = |quantity| {
            let shows = is_measured(quantity, report, view) || reports().any(|report| has_news(quantity, report));
            (Self::Lines(quantity), shows)
        };
        let wal = if is_measured(WalRate, report, view) { WalRate } else { RetainedWal };
        let mut all = Vec::from([Tps, lag, HorizonAge, DeadVersions, Workers, TableSize, wal].map(lines));
        all.extend(is_measured(TablesPending, report, view).then_some((Self::Lines(TablesPending), true)));
        all.extend((!report.run.table_syncs.is_empty()).then_some((Self::Syncs, true)));
        all
    }

    /// What was measured, or else what goes wrong with the selected part.
    pub fn subject(report: &Report, view: View) -> Self {
        let measured =
            [Quantity::Tps, Quantity::LagTxns, Quantity::HorizonAge, Quantity::TablesPending, Quantity::WalRate];
        if let Some(quantity) = measured.into_iter().find(|&quantity| is_measured(quantity, report, view)) {
            return Self::Lines(quantity);
        }
        let (model, run, scope) = (report.model(), &report.run, scope_of(view.selection, &report.scenario));
        let any_subscription = |holds: &dyn Fn(usize) -> bool| scope.subscriptions.iter().any(|&index| holds(index));
        let clients_are_at_stake = model.workloads.iter().zip(&run.workloads).any(|(workload, readings)| {
            let is_on_subscriber = any_subscription(&|it| Server::Node(model.subscriptions[it].to) == workload.server);
            let is_slowed = readings.iter().any(|it| it.version_cost_s > NOTABLE_VERSION_SHARE * it.latency_s);
            scope.nodes.contains(&model.primary(workload.server))
                && workload.settings.rate_tps.is_none()
                && (is_on_subscriber || is_slowed)
        });
        let is_stalled = any_subscription(&|it| run.timelines.workers[it].last().stall().is_some());
        let is_held = scope.nodes.iter().any(|&node| run.totals.peak_horizon_age_s[node] > NOTABLE_S);
        let ends_held =
            scope.nodes.iter().any(|&node| run.nodes[node].last().is_some_and(|it| it.horizon_age_s > NOTABLE_S));
        let copies_long =
            any_subscription(&|it| run.timelines.workers[it].at(LONG_COPY * model.duration_s) == WorkerState::Copying);
        let disk_counts =
            any_subscription(&|it| model.nodes[model.subscriptions[it].from].settings.disk_free_bytes.is_some());
        let is_starved = any_subscription(&|it| run.timelines.shortages[it].last().is_some());
        let loses_slot = run.occurrences.iter().any(|occurrence| matches!(occurrence.kind, Kind::SlotLost(_)));
        let is_pinned = any_subscription(&|it| run.timelines.pins[it].last().is_some());
        let copy_fails =
            any_subscription(&|it| matches!(run.timelines.copy_faults[it].last(), Some(CopyFault::TimesOut(_))));
        let writes_wait = run.occurrences.iter().any(|it| it.kind == Kind::XidsRanOut)
            || scope.nodes.iter().any(|&node| run.timelines.awaited[node].last().is_some());
        let subjects = [
            (clients_are_at_stake || writes_wait, Self::Lines(Quantity::Tps)),
            (copy_fails, Self::Lines(Quantity::TableSize)),
            (is_pinned, Self::Lines(Quantity::RetainedWal)),
            (is_stalled && ends_held, Self::Lines(Quantity::HorizonAge)),
            (is_stalled && is_starved, Self::Lines(Quantity::Workers)),
            (is_stalled || loses_slot || (copies_long && disk_counts), Self::Lines(Quantity::RetainedWal)),
            (copies_long, Self::Syncs),
            (any_subscription(&|it| run.totals.peak_lag_s[it] > NOTABLE_S), Self::Lines(Quantity::lag_of(report))),
            (is_held, Self::Lines(Quantity::HorizonAge)),
        ];
        subjects.into_iter().find(|(applies, _)| *applies).map_or(Self::Lines(Quantity::Tps), |(_, topic)| topic)
    }

    /// The title of its chart.
    pub fn title(self) -> &'static str {
        match self {
            Self::Lines(quantity) => quantity.axis().0,
            Self::Syncs => "Table syncs",
        }
    }
}

fn is_measured(quantity: Quantity, report: &Report, view: View) -> bool {
    let is_marked = |series: &String| view.measured.iter().any(|measured| measured.series == *series);
    !view.measured.is_empty()
        && curves(quantity, report, false).iter().filter_map(|it| it.series.as_ref()).any(is_marked)
}

fn has_news(quantity: Quantity, report: &Report) -> bool {
    let least = quantity.axis().2;
    curves(quantity, report, false).iter().any(|curve| match (quantity, curve.line.peak()) {
        (Quantity::Tps | Quantity::Workers, peak) => peak > 0.0,
        (Quantity::TableSize, peak) => {
            let smallest = curve.line.values.iter().copied().fold(peak, f64::min);
            peak - smallest >= least.max(NOTABLE_GROWTH * peak)
        }
        (_, peak) => peak >= least,
    })
}
