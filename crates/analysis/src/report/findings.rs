//! The further runs that a verdict rests on. A report keeps them, since all moments between two events share them.

use std::sync::OnceLock;

use pghorizon_scenario::doubt::Assumption;
use pghorizon_sim::model::NodeSettings;
use pghorizon_sim::output::Holder;
use pghorizon_sim::{Model, Options, Run, Simulation};

use super::{Report, default_interval_s, index_at};
use crate::Progress;
use crate::ensemble::variant::{self, Without};
use crate::ensemble::{Aim, DRAWS, Doubts, Ensemble, Forecast, HighestInput, MS_OF_WORK, Margin, Odds};
use crate::moment::Moment;

/// What one verdict may spend on each of these. Past it, the verdict leaves out the margin, or judges the cliff and the
/// highest input by capacity alone.
const MARGINS_WORK: u64 = 35 * MS_OF_WORK;
const ODDS_WORK: u64 = 100 * MS_OF_WORK;
const NEIGHBOUR_WORK: u64 = 40 * MS_OF_WORK;
const HIGHEST_INPUTS_WORK: u64 = 15 * MS_OF_WORK;
/// Long enough for retention's rounds and a standby's feedback to settle.
const CLEAN_RUN_S: f64 = 30.0;
/// A workload that spends less of its time than this on dead versions has lost too little to run anything for.
const LEAST_VERSION_SHARE: f64 = 0.05;
/// A holder that is at least this fraction of the oldest's age would slow clients much the same without it.
const ALIKE_IN_AGE: f64 = 0.1;

#[derive(Clone, Debug)]
pub(super) struct Cache {
    /// By the number of events that have happened.
    between_events: Vec<BetweenEvents>,
    /// By the holders that they do without.
    unheld: [OnceLock<Option<Throughputs>>; 16],
    /// By subscription.
    stop_ranges_s: Vec<OnceLock<Option<[f64; 2]>>>,
}

#[derive(Clone, Debug, Default)]
struct BetweenEvents {
    forecast: OnceLock<Box<Forecast>>,
    neighbours: [OnceLock<Option<Box<Forecast>>>; 2],
    odds: OnceLock<Vec<Odds>>,
    margins: OnceLock<Vec<Option<Margin>>>,
    highest_inputs: OnceLock<Vec<Option<HighestInput>>>,
}

/// What is kept of a run without some holders. The lists are by workload.
#[derive(Clone, Debug)]
struct Throughputs {
    t_s: Vec<f64>,
    tps: Vec<Vec<f64>>,
    txns: Vec<f64>,
}

/// What a workload does in the same scenario without the holders of its horizon.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Unheld {
    pub tps: f64,
    /// In the whole run.
    pub txns: f64,
}

/// All that a verdict needs besides the run itself.
pub(crate) struct Findings<'a> {
    /// The inputs that the scenario marks as assumed.
    pub assumed: Vec<Assumption>,
    pub forecast: &'a Forecast,
    /// By workload, for those that dead versions slow.
    pub unheld: Vec<Option<Unheld>>,
    /// The forecast with a likely error for the worse, and for the better.
    pub neighbours: [Option<&'a Forecast>; 2],
    /// By subscription, where a likely error would put one on the other side of the cliff. It may be empty.
    pub odds: &'a [Odds],
    /// By subscription. Either list may be empty.
    pub margins: &'a [Option<Margin>],
    pub highest_inputs: &'a [Option<HighestInput>],
}

impl Cache {
    pub(super) fn new(model: &Model) -> Self {
        Self {
            between_events: vec![BetweenEvents::default(); model.events.len() + 1],
            unheld: Default::default(),
            stop_ranges_s: vec![OnceLock::new(); model.subscriptions.len()],
        }
    }
}

impl<'a> Findings<'a> {
    /// Enough for each subscription's state.
    pub(crate) async fn brief(report: &'a Report, now: Moment<'_>) -> Self {
        let mut unheld = Vec::new();
        for workload in 0..now.model.workloads.len() {
            unheld.push(report.unheld(now, workload).await);
        }
        Self {
            assumed: report.scenario.assumptions(),
            forecast: report.forecast(now).await,
            unheld,
            neighbours: [None; 2],
            odds: &[],
            margins: &[],
            highest_inputs: &[],
        }
    }

    pub(crate) async fn full(report: &'a Report, now: Moment<'_>) -> Self {
        let mut findings = Self::brief(report, now).await;
        for index in (0..now.model.subscriptions.len()).filter(|&index| now.stall(index).is_none_or(|it| it.passes())) {
            let for_better = !findings.forecast.outlook(index, now.t_s).holds();
            findings.neighbours[usize::from(for_better)] = report.neighbour(now, for_better).await;
        }
        let is_near = |index: usize| findings.could_go_either_way(now, index) == Some(true);
        if (0..now.model.subscriptions.len()).any(is_near) {
            findings.odds = report.odds(now).await;
        }
        Self { margins: report.margins(now).await, highest_inputs: report.highest_inputs(now).await, ..findings }
    }

    /// Whether a likely error would decide if a subscription catches up; `None` where that run took too long.
    pub(crate) fn could_go_either_way(&self, now: Moment, index: usize) -> Option<bool> {
        let holds = now.outlook(self.forecast, index).holds();
        if now.stall(index).is_some_and(|stall| !stall.passes()) {
            return Some(false);
        }
        self.neighbours[usize::from(!holds)].map(|other| other.outlook(index, now.t_s).holds() != holds)
    }
}

/// The value of a cell, which `work` gives the first time.
async fn once<T>(cell: &OnceLock<T>, work: impl Future<Output = T>) -> &T {
    if let Some(value) = cell.get() {
        return value;
    }
    let value = work.await;
    cell.get_or_init(|| value)
}

impl Report {
    /// The earliest and latest first stop of retention, over the phase of its rounds.
    pub(crate) async fn find_stop_range_s(&self, subscription: usize) -> Option<[f64; 2]> {
        let find = async {
            let mut settings = variant::settings_over_time(self.model(), subscription);
            settings.find(|it| it.retain_dead_tuples && it.max_retention_duration_s > 0.0)?;
            Ensemble::unlimited().stop_range_s(self.model(), subscription).await.ok()?
        };
        *once(&self.cache.stop_ranges_s[subscription], find).await
    }

    /// What follows from the events before a moment.
    pub(crate) async fn forecast(&self, now: Moment<'_>) -> &Forecast {
        let look_ahead = async {
            let (ensemble, model) = (Ensemble::unlimited(), until_next_event(now));
            let aim = Aim::everything(&model);
            Box::new(match self.sequel.as_deref().filter(|_| model.duration_s == now.model.duration_s) {
                Some(sequel) => Forecast::look_ahead(&ensemble, sequel.clone(), &model, &aim).await,
                None => {
                    let probe = ensemble.probe(&model, Options::new(model.duration_s), &aim).await;
                    probe.expect("the report's own run took the same steps").forecast
                }
            })
        };
        once(&self.between_events(now).forecast, look_ahead).await
    }

    pub(crate) async fn highest_inputs(&self, now: Moment<'_>) -> &[Option<HighestInput>] {
        let search = async {
            let (model, mut all) = (afresh(now, CLEAN_RUN_S), Vec::new());
            for index in 0..model.subscriptions.len() {
                let ensemble = Ensemble::with_budget(HIGHEST_INPUTS_WORK / model.subscriptions.len() as u64);
                all.push(ensemble.highest_input(&model, index).await);
            }
            all
        };
        once(&self.between_events(now).highest_inputs, search).await
    }

    async fn margins(&self, now: Moment<'_>) -> &[Option<Margin>] {
        let search = async {
            let (model, forecast, mut all) = (so_far(now), self.forecast(now).await, Vec::new());
            for index in 0..model.subscriptions.len() {
                let work = MARGINS_WORK / model.subscriptions.len() as u64;
                // A margin takes at least two runs.
                let is_worth_trying =
                    forecast.outlook(index, forecast.from_s()).holds() && 2 * self.run.totals.work < work;
                all.push(if is_worth_trying { Ensemble::with_budget(work).margin(&model, index).await } else { None });
            }
            all
        };
        once(&self.between_events(now).margins, search).await
    }

    async fn odds(&self, now: Moment<'_>) -> &[Odds] {
        let count = async {
            (DRAWS as u64 * self.run.totals.work < ODDS_WORK).then_some(())?;
            let (model, doubts) = (until_next_event(now), Doubts::of(&self.scenario));
            Ensemble::with_budget(ODDS_WORK).odds(&model, &doubts).await
        };
        once(&self.between_events(now).odds, async { count.await.unwrap_or_default() }).await
    }

    async fn neighbour(&self, now: Moment<'_>, for_better: bool) -> Option<&Forecast> {
        let probe = async {
            (self.run.totals.work < NEIGHBOUR_WORK).then_some(())?;
            let mut model = variant::with_likely_error(&until_next_event(now), for_better);
            Doubts::of(&self.scenario).move_assumed(&mut model, for_better);
            let aim = Aim::search(&Aim::everything(&model).subscriptions);
            let probe = Ensemble::with_budget(NEIGHBOUR_WORK).probe(&model, Options::new(model.duration_s), &aim).await;
            Some(Box::new(probe.ok()?.forecast))
        };
        once(&self.between_events(now).neighbours[usize::from(for_better)], probe).await.as_deref()
    }

    pub(crate) async fn unheld(&self, now: Moment<'_>, workload: usize) -> Option<Unheld> {
        let reading = now.workload(workload);
        if reading.tps_now <= 0.0 || reading.version_cost_s < LEAST_VERSION_SHARE * reading.latency_s {
            return None;
        }
        let without = holders(now, now.node_of(workload));
        if let Some(baseline) = self.baseline.as_ref().filter(|_| without == Without::RETENTION) {
            let (tps, txns) = (baseline.workloads[workload][now.index].tps_now, baseline.totals.txns[workload]);
            return Some(Unheld { tps, txns });
        }
        let run = async {
            let interval_s = self.interval_s.max(default_interval_s(now.model.duration_s));
            // What clients would do without the holder should not turn on when the last feedback happened to come.
            let options = Options { averages_sawteeth: true, ..Options::new(interval_s) };
            let simulation = Simulation::new(&without.apply(now.model), options).ok()?;
            let (Run { t_s, workloads, totals, .. }, _) =
                Ensemble::unlimited().run(simulation, &Progress::default()).await.ok()?;
            let tps = workloads.iter().map(|readings| readings.iter().map(|it| it.tps_now).collect()).collect();
            Some(Throughputs { t_s, tps, txns: totals.txns })
        };
        let kinds = [without.retention, without.transactions, without.feedback, without.copies];
        let place = kinds.into_iter().fold(0, |place, is_left_out| 2 * place + usize::from(is_left_out));
        let run = once(&self.cache.unheld[place], run).await.as_ref()?;
        Some(Unheld { tps: run.tps[workload][index_at(&run.t_s, now.t_s)], txns: run.txns[workload] })
    }

    fn between_events(&self, now: Moment<'_>) -> &BetweenEvents {
        &self.cache.between_events[now.past_events().len()]
    }
}

/// The kinds of holder that keep a node's horizon about as old as it is.
fn holders(now: Moment, node: usize) -> Without {
    let reading = now.node(node);
    let matters = |age_s: f64| age_s >= ALIKE_IN_AGE * reading.horizon_age_s;
    let is_for_query = matches!(now.holder(node), Some(Holder::StandbyQuery(_)));
    Without {
        retention: matters(reading.conflict_slot_age_s),
        transactions: matters(reading.snapshot_age_s) || is_for_query,
        feedback: matters(reading.feedback_age_s) && !is_for_query,
        copies: matters(reading.copy_age_s),
    }
}

/// The scenario with only the events before a moment.
fn so_far(now: Moment) -> Model {
    Model { events: now.past_events().to_vec(), ..now.model.clone() }
}

/// The same, ending where the next event would come.
fn until_next_event(now: Moment) -> Model {
    let next_s = now.model.events.get(now.past_events().len()).map_or(f64::INFINITY, |event| event.at_s);
    Model { duration_s: next_s.min(now.model.duration_s), ..so_far(now) }
}

/// The settings of a moment from a clean start: no backlog, copy, fault or full disk, and every load at its peak.
fn afresh(now: Moment, duration_s: f64) -> Model {
    let mut model = Model { duration_s, events: Vec::new(), ..now.model.clone() };
    for (index, node) in model.nodes.iter_mut().enumerate() {
        let settings = now.node_settings(index).clone();
        node.settings = NodeSettings { disk_free_bytes: None, max_slot_wal_keep_size_bytes: None, ..settings };
    }
    for (index, standby) in model.standbys.iter_mut().enumerate() {
        standby.settings = now.standby_settings(index).clone();
    }
    for (index, workload) in model.workloads.iter_mut().enumerate() {
        workload.settings = now.workload_settings(index).clone();
        workload.settings.cycle = None;
    }
    for (index, subscription) in model.subscriptions.iter_mut().enumerate() {
        subscription.settings = now.subscription_settings(index).clone();
        subscription.settings.enabled = !now.is_dropped(index);
        subscription.settings.retain_dead_tuples &= !now.is_dropped(index);
        (subscription.copy_data, subscription.backlog_bytes) = (false, 0.0);
    }
    model
}
