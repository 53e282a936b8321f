//! What a question varies, over which values, and what counts as a pass.

use pghorizon_analysis::ensemble::{Aim, Ensemble, Probe};
use pghorizon_analysis::words::{list, significant};
use pghorizon_analysis::{Progress, Report, Trial};
use pghorizon_scenario::path::Path;
use pghorizon_scenario::units::spell_duration;
use pghorizon_scenario::{Scenario, Section, quote};
use pghorizon_sim::model::{Action, Link, Server};
use pghorizon_sim::{Model, Options};

use super::search::Domain;
use super::{Question, Solver};

const MOST_WORKERS: u32 = 32;
const MOST_PARTS: u32 = 32;
const MOST_CLIENTS: u32 = 1024;
const LONGEST_OUTAGE_S: f64 = 86_400.0;
/// The most that `max_retention_duration` takes, rounded.
const LONGEST_LIMIT_S: f64 = 2e6;
/// An outage is tried at each hour of a load cycle, within these bounds on the number of times.
const STARTS_PER_CYCLE: [u32; 2] = [4, 24];
/// A run is made long enough for an outage and twice that to recover in.
const LENGTHS_PER_OUTAGE: f64 = 3.0;
/// Loads are tried down to this fraction of the scenario's own.
const LEAST_LOAD: f64 = 1e-3;
/// Twice the clients must send this many times as much to be worth having.
const WORTH_MORE_CLIENTS: f64 = 1.05;
/// A load this many times the capacity is past any answer.
const PLAIN_OVERLOAD: f64 = 1.5;
/// The share of its retention-off throughput that a workload is to keep, unless a floor is given.
const DEFAULT_FLOOR: f64 = 0.8;

pub(super) struct Knob {
    pub question: Question,
    /// The user's scenario, made ready for the knob to turn.
    base: Scenario,
    pub original: Scenario,
    pub subscription: usize,
    /// Only [`Question::Load`] and [`Question::RetentionLimit`] have one.
    pub workload: usize,
    pub domain: Domain,
    pub floor_tps: f64,
    /// The value that the scenario has now, where that makes a margin.
    pub present: Option<f64>,
    /// When an outage may start, the likeliest to be worst first. Other questions have one start, which they ignore.
    pub outage_starts_s: Vec<f64>,
    /// What was assumed.
    pub notes: Vec<String>,
}

impl Knob {
    pub(super) async fn new(solver: &Solver) -> Result<Self, String> {
        let model = solver.scenario.model();
        let mut knob = Self {
            question: solver.question.clone(),
            original: solver.scenario.clone(),
            base: solver.scenario.clone(),
            subscription: choose_subscription(model, solver.subscription.as_deref())?,
            workload: 0,
            domain: Domain::Whole(0, MOST_WORKERS),
            floor_tps: 0.0,
            present: None,
            outage_starts_s: vec![significant(model.duration_s / 10.0, 1)],
            notes: Vec::new(),
        };
        match solver.question {
            Question::Workers => {}
            Question::Parts => knob.domain = Domain::Whole(1, MOST_PARTS),
            Question::Load => knob.prepare_load(solver.workload.as_deref()).await?,
            Question::Outage => knob.prepare_outage()?,
            Question::RetentionLimit { floor_tps } => knob.prepare_limit(solver.workload.as_deref(), floor_tps).await?,
        }
        Ok(knob)
    }

    pub(super) fn model(&self) -> &Model {
        self.base.model()
    }

    pub(super) fn wants_most(&self) -> bool {
        !matches!(self.question, Question::Workers | Question::Parts)
    }

    pub(super) fn set_to(&self, value: f64, outage_at_s: f64) -> Result<Scenario, String> {
        let (base, subscription) = (&self.base, &self.model().subscriptions[self.subscription]);
        let feed = |key| Path::of(Section::Subscription, &subscription.name).field(key);
        let scenario = match self.question {
            Question::Workers => base.with_workers(&self.model().nodes[subscription.to].name, value as u32),
            Question::Parts => base.with(&feed("split"), &value.to_string()),
            Question::Load => base.with(&self.workload_path("rate"), &value.to_string()),
            Question::RetentionLimit { .. } => base.with(&feed("max_retention_duration"), &format!("{value}s")),
            Question::Outage => {
                let outage = [("outage.subscription", quote(&subscription.name)), ("outage.for", format!("{value}s"))];
                let needed_s = (outage_at_s + LENGTHS_PER_OUTAGE * value).ceil();
                let long_enough = match needed_s > self.model().duration_s {
                    true => base.with("duration", &spell_duration(needed_s)),
                    false => Ok(base.clone()),
                };
                long_enough.and_then(|scenario| scenario.add_event(outage_at_s, &outage))
            }
        };
        scenario.map_err(|problems| problems.to_string())
    }

    pub(super) fn aim(&self) -> Aim {
        let needs_forecast = !matches!(self.question, Question::RetentionLimit { .. });
        Aim::search(needs_forecast.then_some(self.subscription).as_slice())
    }

    pub(super) fn passes(&self, probe: &Probe) -> bool {
        match self.question {
            Question::RetentionLimit { .. } => self.mean_tps(probe) >= self.floor_tps,
            _ => probe.outlook(self.subscription).holds(),
        }
    }

    pub(super) fn mean_tps(&self, probe: &Probe) -> f64 {
        probe.run.totals.txns[self.workload] / probe.forecast.from_s()
    }

    fn workload_path(&self, key: &str) -> Path {
        Path::of(Section::Workload, &self.model().workloads[self.workload].name).field(key)
    }

    /// Gives the workload enough clients to overload the subscription, if any number can.
    async fn prepare_load(&mut self, name: Option<&str>) -> Result<(), String> {
        let (model, feed) = (self.model(), &self.model().subscriptions[self.subscription]);
        let workload = choose_workload(model, name, "publishes to it", |workload| feed.is_fed_by(workload))?;
        let is_changed = |action: &Action| matches!(action, Action::SetWorkload(index, _) if *index == workload);
        if model.events.iter().any(|event| is_changed(&event.action)) {
            self.notes.push("Events that change the workload are kept; only its starting rate is varied.".into());
        }
        self.workload = workload;
        let settings = self.model().workloads[self.workload].settings.clone();
        self.present = Some(settings.rate_tps.unwrap_or(self.opening_rates(&self.base).await?.0));
        for key in ["rate", "wal_per_hour"] {
            self.base = self.base.without(&self.workload_path(key)).unwrap_or(self.base.clone());
        }
        if let Some(measured) = settings.measured {
            self.base = with(&self.base, &self.workload_path("measured_clients"), &measured.clients.to_string())?;
        }
        let (mut clients, mut most_tps) = (settings.clients.max(1), 0.0);
        while clients <= MOST_CLIENTS {
            let scenario = with(&self.base, &self.workload_path("clients"), &clients.to_string())?;
            let (tps, load) = self.opening_rates(&scenario).await?;
            if tps <= WORTH_MORE_CLIENTS * most_tps {
                break;
            }
            (self.base, most_tps) = (scenario, tps);
            clients = if load > PLAIN_OVERLOAD { u32::MAX } else { 2 * clients };
        }
        if most_tps <= 0.0 {
            return Err("the workload runs no transactions in this scenario, whatever its rate".into());
        }
        let clients = self.model().workloads[self.workload].settings.clients;
        if clients != settings.clients {
            self.notes.push(format!("The workload is given {clients} clients, so that it can reach the rates tried."));
        }
        let least = LEAST_LOAD * most_tps.min(self.present.filter(|&tps| tps > 0.0).unwrap_or(most_tps));
        self.domain = Domain::Span { least, most: most_tps, digits: 3 };
        Ok(())
    }

    /// The workload's TPS and the subscription's load in the first second, at the peak of any cycle.
    async fn opening_rates(&self, scenario: &Scenario) -> Result<(f64, f64), String> {
        let mut model = Model { duration_s: 1.0, events: Vec::new(), ..scenario.model().clone() };
        model.workloads[self.workload].settings.cycle = None;
        let probe = Ensemble::unlimited().probe(&model, Options::new(1.0), &Aim::search(&[])).await;
        let run = probe.map_err(|error| error.to_string())?.run;
        Ok((run.workloads[self.workload][0].tps, run.subscriptions[self.subscription][0].load()))
    }

    /// The outage takes the place of any that the scenario has.
    fn prepare_outage(&mut self) -> Result<(), String> {
        self.domain = Domain::Span { least: 1.0, most: LONGEST_OUTAGE_S, digits: 2 };
        let own = self.model().events.iter().find_map(|event| match event.action {
            Action::Outage { link, for_s } if link == Link::Subscription(self.subscription) => {
                Some((event.at_s, for_s))
            }
            _ => None,
        });
        if let Some((at_s, for_s)) = own {
            (self.outage_starts_s, self.present) = (vec![at_s], Some(for_s));
            let name = &self.model().subscriptions[self.subscription].name.clone();
            for event in self.base.events().iter().rev() {
                if self.base.get(&format!("{}.outage.subscription", event.path)).is_some_and(|cut| cut.text() == name) {
                    self.base = self.base.without(&event.path).map_err(|problems| problems.to_string())?;
                }
            }
        }
        let cycles = self.model().workloads.iter().filter_map(|workload| workload.settings.cycle);
        if let Some(cycle) = cycles.max_by(|a, b| a.period_s.total_cmp(&b.period_s)) {
            let earliest_s = self.outage_starts_s[0];
            let starts = ((cycle.period_s / 3_600.0) as u32).clamp(STARTS_PER_CYCLE[0], STARTS_PER_CYCLE[1]);
            let start_s = |step| {
                let in_cycle_s = cycle.peak_at_s - cycle.period_s * f64::from(step) / f64::from(starts);
                (earliest_s + (in_cycle_s - earliest_s).rem_euclid(cycle.period_s)).round()
            };
            self.outage_starts_s = (0..starts).map(start_s).collect();
            self.outage_starts_s.dedup();
        }
        Ok(())
    }

    async fn prepare_limit(&mut self, name: Option<&str>, floor_tps: Option<f64>) -> Result<(), String> {
        let (model, feed) = (self.model(), &self.model().subscriptions[self.subscription]);
        if !feed.settings.retain_dead_tuples {
            return Err(format!(
                "max_retention_duration does nothing for subscription {}, which has retain_dead_tuples off",
                feed.name
            ));
        }
        if floor_tps.is_some_and(|floor| !(floor.is_finite() && floor > 0.0)) {
            return Err("the floor must be a number of TPS above 0".into());
        }
        let (domain, subscriber) = (
            Domain::Span { least: 1.0, most: model.duration_s.clamp(2.0, LONGEST_LIMIT_S), digits: 2 },
            Server::Node(feed.to),
        );
        self.workload =
            choose_workload(model, name, "runs on its subscriber", |workload| workload.server == subscriber)?;
        self.domain = domain;
        self.notes.push(
            "The answer moves in jumps. Retention stops when one advance of the conflict slot's xmin takes longer than \
             the limit, and each advance takes longer than the one before."
                .into(),
        );
        self.floor_tps = match floor_tps {
            Some(floor_tps) => floor_tps,
            None => {
                let report = run_with_baseline(&self.base).await?;
                let txns = report.baseline.as_ref().unwrap_or(&report.run).totals.txns[self.workload];
                self.notes.push("The floor is 80% of the workload's throughput with retain_dead_tuples off.".into());
                significant(DEFAULT_FLOOR * txns / self.model().duration_s, 3)
            }
        };
        Ok(())
    }
}

async fn run_with_baseline(scenario: &Scenario) -> Result<Report, String> {
    let trial = Trial { baseline: true, ..Trial::default() };
    trial.run(scenario.clone(), Progress::default()).await.map_err(|error| error.to_string())
}

fn with(scenario: &Scenario, path: &str, value: &str) -> Result<Scenario, String> {
    scenario.with(path, value).map_err(|problems| problems.to_string())
}

fn choose_subscription(model: &Model, name: Option<&str>) -> Result<usize, String> {
    let names: Vec<_> = model.subscriptions.iter().map(|subscription| subscription.name.clone()).collect();
    match (name, names.len()) {
        (_, 0) => Err("the scenario has no subscription to plan for".into()),
        (None, 1) => Ok(0),
        (None, _) => Err(format!("say which subscription: the scenario has {}", list(&names))),
        (Some(name), _) => names.iter().position(|known| known == name).ok_or_else(|| {
            format!("there is no subscription `{}`; the scenario has {}", name.escape_debug(), list(&names))
        }),
    }
}

fn choose_workload(
    model: &Model,
    name: Option<&str>,
    role: &str,
    suits: impl Fn(&pghorizon_sim::model::Workload) -> bool,
) -> Result<usize, String> {
    let Some(name) = name else {
        return model
            .workloads
            .iter()
            .position(suits)
            .ok_or_else(|| format!("the subscription has no workload that {role}"));
    };
    let names: Vec<_> = model.workloads.iter().map(|workload| workload.name.clone()).collect();
    let index = names.iter().position(|known| known == name);
    index.ok_or_else(|| format!("there is no workload `{}`; the scenario has {}", name.escape_debug(), list(&names)))
}
