//! Whether one subscription keeps up.

use pghorizon_sim::retention::MIN_INTERVAL_S;
use serde::Serialize;

use super::{Slowdown, State};
use crate::moment::{Moment, Stall, load};
use crate::outlook::{Outlook, is_light, is_plainly_overloaded};
use crate::{Progress, Report, finish, variants};

/// An error in apply's speed that the model may well have: its bound against the published figures.
pub(super) const SMALL_ERROR: f64 = 0.1;
/// The cost of a version is less certain: recordings on one machine put it anywhere from 11 to 35 ns.
const VERSION_SPREAD: f64 = 1.5;
/// The share of its time that apply must lose to dead versions for falling behind to count as a collapse.
const COLLAPSED_SHARE: f64 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Bottleneck {
    Decoding,
    Network,
    Apply,
}

impl Bottleneck {
    pub fn label(self) -> &'static str {
        match self {
            Self::Decoding => "decoding",
            Self::Network => "the network",
            Self::Apply => "apply",
        }
    }
}

/// The verdict on one subscription. A split one is judged by its slowest part.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Feed {
    #[serde(skip)]
    pub index: usize,
    pub name: String,
    pub state: State,
    /// How long until it has no backlog: 0 if it has none, and absent if it never gets there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub catches_up_in_s: Option<f64>,
    /// How long until its initial copy is done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub synced_in_s: Option<f64>,
    /// The slowest stage, whether or not it is too slow.
    pub bottleneck: Bottleneck,
    pub input_tps: f64,
    /// What it can take now, dead versions and all.
    pub capacity_tps: f64,
    /// Input over capacity; above 1 it falls behind.
    pub load: f64,
    /// The highest input that it would keep up with, starting with no backlog.
    pub highest_input_tps: f64,
    /// The same in the publisher's WAL.
    pub highest_input_bytes_per_s: f64,
    /// How much more input it can take now, as a fraction of the input; absent with no input or no room.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headroom: Option<f64>,
    /// Whether a likely error in apply's costs would decide if it catches up.
    pub near_cliff: bool,
    #[serde(skip)]
    pub(crate) stall: Option<Stall>,
}

impl Feed {
    /// Each subscription that still exists at `t_s`. Cheaper than a whole verdict, it leaves `near_cliff` false.
    pub fn all(report: &Report, t_s: f64) -> Vec<Self> {
        let now = Moment::at(report, t_s);
        let existing = (0..now.model.subscriptions.len()).filter(|&index| !now.is_dropped(index));
        existing.map(|index| Self::of(report, now, index)).collect()
    }

    /// Whether it keeps up, or will catch up.
    pub fn copes(&self) -> bool {
        self.catches_up_in_s.is_some()
    }

    fn of(report: &Report, now: Moment, index: usize) -> Self {
        let (subscription, reading) = (&now.model.subscriptions[index], now.subscription(index));
        let (outlook, stall) = (Outlook::new(report, now), now.stall(index));
        let wait_s = |t_s: f64| (t_s - now.t_s).max(0.0);
        let lasting = matches!(stall, Some(Stall::Disabled | Stall::SlotLost | Stall::DiskFull(_)));
        let catches_up_in_s = if lasting { None } else { outlook.caught_up_s(index).map(wait_s) };
        let copying = reading.tables_pending > 0.0;
        let synced_in_s = (copying && !lasting).then(|| outlook.synced_s(index)).flatten().map(wait_s);
        let state = match catches_up_in_s {
            _ if stall.is_some_and(|stall| stall != Stall::Restarting) => State::Stalled,
            _ if copying && synced_in_s.is_none() && reading.sync_workers == 0.0 => State::Stalled,
            _ if copying => State::Copying,
            _ if now.is_caught_up(index) => State::KeepsUp,
            Some(_) => State::CatchesUp,
            None if suffers_from_retention(report, now, index) => State::Collapsed,
            None => State::NeverCatchesUp,
        };
        let bottleneck = match load(reading) {
            worst if worst == reading.apply_load => Bottleneck::Apply,
            worst if worst == reading.network_load => Bottleneck::Network,
            _ => Bottleneck::Decoding,
        };
        let highest_input_tps = highest_input_tps(report, now, index);
        let wal_bytes_per_s = now.node(subscription.from).wal_bytes_per_s;
        let bytes_per_txn = if reading.published_tps > 0.0 { wal_bytes_per_s / reading.published_tps } else { 0.0 };
        Self {
            index,
            name: subscription.name.clone(),
            state,
            catches_up_in_s,
            synced_in_s,
            bottleneck,
            input_tps: reading.published_tps,
            capacity_tps: reading.capacity_tps,
            load: load(reading),
            highest_input_tps,
            highest_input_bytes_per_s: highest_input_tps * bytes_per_txn,
            headroom: (stall.is_none() && reading.published_tps > 0.0 && load(reading) > 0.0 && load(reading) <= 1.0)
                .then(|| 1.0 / load(reading) - 1.0),
            near_cliff: false,
            stall,
        }
    }

    /// With retention the cliff is not where input meets capacity, so the run is tried again on its other side.
    pub(super) fn is_near_cliff(&self, report: &Report, now: Moment) -> bool {
        let reading = now.subscription(self.index);
        if self.stall.is_some() && !matches!(self.stall, Some(Stall::Outage | Stall::Crashed)) {
            return false;
        }
        let steady = (0..now.model.workloads.len()).all(|workload| now.workload_settings(workload).cycle.is_none());
        let looping = now.subscription_settings(self.index).retain_dead_tuples;
        let on_the_edge = (1.0 - SMALL_ERROR..=1.0 + SMALL_ERROR).contains(&self.load);
        if steady && !looping {
            return on_the_edge;
        }
        let never_behind = report.run.totals.peak_lag_s[self.index] < 2.0;
        let relaxed = never_behind && self.load < 0.9 - reading.version_cost_share * 2.0;
        if relaxed || is_plainly_overloaded(now, self.index) {
            return false;
        }
        neighbour(report, !self.copes()).map_or(on_the_edge, |other| {
            Self::of(other, Moment::at(other, now.t_s), self.index).copes() != self.copes()
        })
    }
}

/// Even healthy rounds of retention leave versions, more of them the higher the input. The highest input is the one
/// that fills apply together with its own versions: input x (1 + cost x input) = capacity with none.
fn highest_input_tps(report: &Report, now: Moment, index: usize) -> f64 {
    let reading = now.subscription(index);
    let Some(baseline) = report.baseline.as_ref().filter(|_| reading.retaining > 0.0) else {
        return reading.capacity_tps;
    };
    let free_tps = baseline.subscriptions[index][now.index].capacity_tps;
    let age_s = now.node(now.model.subscriptions[index].to).conflict_slot_age_s;
    let retained_txns = applied_txns_since(now, index, now.t_s - age_s);
    if reading.capacity_tps <= 0.0 || retained_txns <= 0.0 || free_tps <= reading.capacity_tps {
        return free_tps;
    }
    let healthy_age_s = if now.is_caught_up(index) { age_s } else { healthy_age_s(now, index) };
    let cost = (free_tps / reading.capacity_tps - 1.0) / retained_txns * healthy_age_s;
    2.0 * free_tps / (1.0 + (1.0 + 4.0 * cost * free_tps).sqrt())
}

/// A round, and half the time between two. With no local commit to flush apply's, a round waits for the WAL writer.
fn healthy_age_s(now: Moment, index: usize) -> f64 {
    let subscriber = now.model.subscriptions[index].to;
    let local = (0..now.model.workloads.len()).filter(|&workload| now.node_of(workload) == subscriber);
    let local_tps: f64 = local.map(|workload| now.workload(workload).tps).sum();
    let flush_s = now.node_settings(subscriber).wal_writer_delay_s.min(1.0 / local_tps);
    let round_s = 2.0 * now.subscription_settings(index).network_latency_s + flush_s;
    round_s + 0.5 * round_s.max(MIN_INTERVAL_S)
}

fn applied_txns_since(now: Moment, index: usize, since_s: f64) -> f64 {
    let start_s = |at: usize| at.checked_sub(1).map_or(0.0, |before| now.run.t_s[before]);
    let intervals = (0..=now.index).rev().take_while(|&at| now.run.t_s[at] > since_s);
    intervals
        .map(|at| now.run.subscriptions[index][at].applied_tps * (now.run.t_s[at] - start_s(at).max(since_s)))
        .sum()
}

fn suffers_from_retention(report: &Report, now: Moment, index: usize) -> bool {
    let (subscriber, reading) = (now.model.subscriptions[index].to, now.subscription(index));
    let slows_clients = || Slowdown::all(report, now).iter().any(|slowdown| slowdown.node == subscriber);
    reading.retaining > 0.0 && (reading.version_cost_share >= COLLAPSED_SHARE || slows_clients())
}

/// The same run with apply a little faster or slower, unless that would take too long.
fn neighbour(report: &Report, faster: bool) -> Option<&Report> {
    let run = || {
        let speed = if faster { 1.0 + SMALL_ERROR } else { 1.0 - SMALL_ERROR };
        let (scenario, mut model) = (report.scenario.clone(), variants::with_apply_speed(report.model(), speed));
        model.machine.apply_version_ns =
            report.model().machine.apply_version_ns * if faster { 1.0 / VERSION_SPREAD } else { VERSION_SPREAD };
        finish(Report::build(scenario, model, report.interval_s, false, Progress::default())).ok()
    };
    let light = is_light(report.model(), &report.run);
    report.neighbours[usize::from(faster)].get_or_init(|| light.then(run).flatten().map(Box::new)).as_deref()
}
