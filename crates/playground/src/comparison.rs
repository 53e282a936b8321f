//! Pinned runs beside the present one: what each gains, and what it costs.

use std::cmp::Ordering;

use pghorizon_analysis::{Brief, LagUnit, Measure, Output, Remedy, RemedyKind, Report, changes, why_incomparable};
use pghorizon_scenario::Scenario;
use pghorizon_sim::model::Patches;
use pghorizon_sim::output::Kind;

use crate::names::shortened;
use crate::{Part, scope_of};

/// More would not be told apart on a chart.
pub const MOST_PINS: usize = 4;
const MOST_COLUMNS: usize = 4;
const NAME_LETTERS: usize = 40;

/// A scenario that is kept, to compare others with.
#[derive(Clone, Debug, PartialEq)]
pub struct Pin {
    /// The user's own, or one that says how it differs.
    pub name: String,
    /// A price that its run cannot show, such as a restart. It may be empty.
    pub cost: String,
    /// What is run.
    pub scenario: Scenario,
}

impl Pin {
    /// Named by how it differs from the first of the `others`, where that is short, and otherwise by its title.
    pub fn new(scenario: &Scenario, others: &[Self]) -> Self {
        let first = others.first().filter(|first| first.scenario.title() == scenario.title());
        let changed = first.map_or(Vec::new(), |first| changes(&first.scenario, scenario));
        let name = match changed.last().and_then(|change| change.split_once('=')) {
            Some((path, value)) if changed.len() <= 2 => {
                let key = path.rsplit('.').next().unwrap_or(path);
                format!("{} = {value}", key.replace("max_parallel_apply_workers_per_subscription", "parallel workers"))
            }
            _ => scenario.title().to_owned(),
        };
        Self { name: Self::free_name(&name, others), cost: String::new(), scenario: scenario.clone() }
    }

    /// The name, cut short and numbered if need be, so that none of the `others` has it.
    pub fn free_name(name: &str, others: &[Self]) -> String {
        let name = shortened(name.trim(), NAME_LETTERS);
        let mut names = (1..).map(|count| if count == 1 { name.clone() } else { format!("{name} ({count})") });
        names.find(|name| others.iter().all(|other| other.name != *name)).unwrap_or_default()
    }

    /// As many remedies as can be pinned. Of too many, one that only does less work is the first to be left out.
    pub fn of_remedies(remedies: &[Remedy]) -> Vec<Self> {
        let is_wanted = |remedy: &&Remedy| remedies.len() <= MOST_PINS || remedy.kind != RemedyKind::EaseLoad;
        let pin =
            |it: &Remedy| Self { name: it.title.clone(), cost: it.price_tag().into(), scenario: it.scenario.clone() };
        remedies.iter().filter(is_wanted).take(MOST_PINS).map(pin).collect()
    }
}

/// A small table of runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Comparison {
    /// The values in which the runs differ, such as `Mean throughput of local`.
    pub columns: Vec<String>,
    /// The present run, and then each pinned one or why it cannot be compared.
    pub rows: Vec<Result<Outcome, String>>,
}

/// How one run of a [`Comparison`] ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// Its verdict at the end, such as `Keeps up`.
    pub state: &'static str,
    /// By column: the value, and whether it is noticeably better (`Greater`) or worse than the present run's.
    pub cells: Vec<(String, Ordering)>,
    /// What it gives up, each in a few words.
    pub costs: Vec<String>,
}

impl Comparison {
    /// For the selected part, inside a [`pghorizon_analysis::Job`].
    pub async fn in_slices(now: &Report, pinned: &[(&Pin, &Report)], selection: Option<&Part>) -> Self {
        let obstacle = |report: &Report| why_incomparable(&now.scenario, &report.scenario);
        let comparable = || pinned.iter().map(|(_, report)| *report).filter(|report| obstacle(report).is_none());
        let gain = |output: &Output, report: &Report| {
            report.figure(&output.path).map_or(0.0, |figure| output.gain(output.read(now), figure))
        };
        let all = outputs(now, selection);
        let mut shown: Vec<_> = all.iter().filter(|it| comparable().any(|report| gain(it, report) != 0.0)).collect();
        if shown.is_empty() {
            shown.extend(all.iter().filter(|output| output.measure() == Measure::MeanTps));
        }
        let unshown = shown.split_off(shown.len().min(MOST_COLUMNS));
        let any_retains = comparable().chain([now]).any(|report| report.baseline.is_some());

        let mut rows = Vec::new();
        for (cost, report) in [("", now)].into_iter().chain(pinned.iter().map(|(pin, report)| (&*pin.cost, *report))) {
            if let Some(why) = obstacle(report) {
                rows.push(Err(format!("It cannot be compared with this scenario: {why}.")));
                continue;
            }
            let cell = |output: &&Output| {
                let value = report.figure(&output.path).map_or("–".into(), |figure| output.unit.say(figure));
                (value, gain(output, report).partial_cmp(&0.0).unwrap_or(Ordering::Equal))
            };
            let mut costs = costs(report, any_retains);
            costs.extend(Some(cost.to_owned()).filter(|cost| !cost.is_empty() && !costs.contains(cost)));
            let worse = unshown.iter().filter(|output| gain(output, report) < 0.0);
            costs.extend(worse.map(|output| format!("{} is worse", output.label)));
            let brief = Brief::in_slices(report, f64::INFINITY, &scope_of(selection, &report.scenario)).await;
            rows.push(Ok(Outcome { state: brief.verdict.label(), cells: shown.iter().map(cell).collect(), costs }));
        }
        Self { columns: shown.iter().map(|output| output.label.clone()).collect(), rows }
    }
}

/// What could be a column, most telling first. The publishers' clients count, since a cure may slow them.
fn outputs(report: &Report, selection: Option<&Part>) -> Vec<Output> {
    let (model, scope) = (report.model(), scope_of(selection, &report.scenario));
    let nodes: Vec<_> = (0..model.nodes.len()).filter(|&node| scope.touches(model, node)).collect();
    let node_of = |workload: usize| model.primary(model.workloads[workload].server);
    let mut workloads: Vec<_> = (0..model.workloads.len()).filter(|&it| nodes.contains(&node_of(it))).collect();
    workloads.sort_by_key(|&workload| model.subscriptions.iter().all(|it| it.to != node_of(workload)));
    let lag = if LagUnit::of(report) == LagUnit::Bytes { Measure::FinalLagBytes } else { Measure::PeakLag };
    let measures = [
        (Measure::MeanTps, &workloads),
        (Measure::DiskFull, &nodes),
        (Measure::SlotLost, &scope.subscriptions),
        (Measure::Sync, &scope.subscriptions),
        (lag, &scope.subscriptions),
        (Measure::PeakHorizonAge, &scope.nodes),
        (Measure::PeakRetainedWal, &nodes),
    ];
    measures.iter().flat_map(|(measure, parts)| parts.iter().map(|&part| Output::of(model, *measure, part))).collect()
}

/// What a run gives up that no number shows, in the words of the remedy that does so.
fn costs(report: &Report, any_retains: bool) -> Vec<String> {
    let model = report.model();
    let costs = [
        (RemedyKind::ParallelWorkers, model.nodes.iter().any(|node| node.settings.patches != Patches::default())),
        (RemedyKind::Split, model.subscriptions.iter().any(|subscription| subscription.split.parts > 1)),
        (RemedyKind::RetentionLimit, report.run.occurrences.iter().any(|it| it.kind == Kind::RetentionStopped)),
        (RemedyKind::RetentionOff, any_retains && report.baseline.is_none()),
    ];
    costs.into_iter().filter(|(_, applies)| *applies).map(|(kind, _)| kind.price_tag().to_owned()).collect()
}
