//! Where things are heading if nothing more is changed.
//!
//! The run itself answers up to the scenario's next event. Beyond that, the scenario is run on without its later
//! events, and what has not happened by the end of that longer run is projected from its last trend.

use pghorizon_sim::model::{Action, Event, Subscription};
use pghorizon_sim::output::{Kind, Subject};
use pghorizon_sim::{Model, Options, Run, Simulation};

use crate::events::subscription_of;
use crate::moment::{Moment, length_s, load};
use crate::{Report, order, variants};

/// The most steps, times parts, that a verdict may spend on a run of its own: some tens of milliseconds.
const PART_STEP_BUDGET: u64 = 400_000;
const READINGS: f64 = 200.0;
/// Nothing is foretold beyond a year.
const FURTHEST_S: f64 = 365.0 * 86_400.0;
/// Input this far above capacity never drains, whatever small shifts the shared host brings.
const PLAIN_OVERLOAD: f64 = 1.15;
/// The end of a round frees at most the older of two rounds' versions, which cannot make up an overload this large.
const PAST_HEALING: f64 = 5.0;

/// When each thing first happens, in the run's time.
#[derive(Clone, Debug, Default)]
pub(crate) struct Forecast {
    /// By subscription.
    caught_up_s: Vec<Option<f64>>,
    synced_s: Vec<Option<f64>>,
    /// Full disks and lost slots.
    losses: Vec<Loss>,
}

/// A disk that fills, or a slot that is lost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Loss {
    pub t_s: f64,
    /// A node for a disk; a standby or the first part of a subscription for a slot.
    pub subject: Subject,
}

#[derive(Clone, Copy)]
pub(crate) struct Outlook<'a> {
    report: &'a Report,
    now: Moment<'a>,
    /// The last reading before the next event.
    last: Moment<'a>,
}

impl<'a> Outlook<'a> {
    pub fn new(report: &'a Report, now: Moment<'a>) -> Self {
        let next_event_s = now.model.events.get(now.past_events().len()).map_or(f64::INFINITY, |event| event.at_s);
        let readings = now.run.t_s.partition_point(|&t_s| t_s <= next_event_s);
        Self { report, now, last: Moment::new(now.model, now.run, readings.saturating_sub(1).max(now.index)) }
    }

    pub fn caught_up_s(self, subscription: usize) -> Option<f64> {
        first_caught_up_s(self.now, self.last, subscription).or_else(|| {
            let hopeless = is_plainly_overloaded(self.last, subscription) || is_past_healing(self.last, subscription);
            if hopeless { None } else { self.forecast().caught_up_s[subscription] }
        })
    }

    pub fn synced_s(self, subscription: usize) -> Option<f64> {
        first_synced_s(self.now, self.last, subscription).or_else(|| self.forecast().synced_s[subscription])
    }

    /// Those still to come, in order of time.
    pub fn losses(self) -> Vec<Loss> {
        let bounded = (0..self.now.model.nodes.len())
            .map(|node| self.now.node_settings(node))
            .any(|settings| settings.disk_free_bytes.is_some() || settings.max_slot_wal_keep_size_bytes.is_some());
        let mut losses = losses_between(self.now, self.last);
        if bounded {
            losses.extend(&self.forecast().losses);
        }
        losses
    }

    fn forecast(self) -> &'a Forecast {
        self.report.forecasts[self.now.past_events().len()].get_or_init(|| match run_on(self.last) {
            Some((model, run)) => {
                let from = run.t_s.partition_point(|&t_s| t_s <= self.last.t_s).min(run.t_s.len() - 1);
                let (first, end) = (Moment::new(&model, &run, from), Moment::new(&model, &run, run.t_s.len() - 1));
                Forecast::read(Moment { t_s: self.last.t_s, ..first }, end)
            }
            None => Forecast::read(self.last, self.last),
        })
    }
}

impl Forecast {
    fn read(from: Moment, end: Moment) -> Self {
        let trend = Trend::ending_at(end);
        let subscriptions = 0..end.model.subscriptions.len();
        let drained_s = |subscription| {
            let applying = end.stall(subscription).is_none();
            trend.reaches(0.0, |moment| moment.subscription(subscription).lag_bytes).filter(|_| applying)
        };
        Self {
            caught_up_s: (subscriptions.clone())
                .map(|subscription| first_caught_up_s(from, end, subscription).or_else(|| drained_s(subscription)))
                .collect(),
            synced_s: subscriptions.map(|subscription| first_synced_s(from, end, subscription)).collect(),
            losses: [losses_between(from, end), trend.losses()].concat(),
        }
    }
}

/// Whether a verdict can afford further runs as long as this one.
pub(crate) fn is_light(model: &Model, run: &Run) -> bool {
    run.totals.steps * variants::part_count(model) <= PART_STEP_BUDGET / 2
}

/// The scenario without its later events, for long enough to see where it goes.
fn run_on(last: Moment) -> Option<(Model, Run)> {
    if !is_light(last.model, last.run) {
        return None;
    }
    let subscriptions = last.model.subscriptions.iter().enumerate();
    let ahead_s = (subscriptions.map(|(index, subscription)| time_needed_s(last, index, subscription)))
        .chain([last.model.duration_s, 2.0 * longest_cycle_s(last)])
        .fold(0.0, f64::max);
    let fault_s = last.ongoing().map(length_s).fold(0.0, f64::max);
    let duration_s = last.t_s + (3.0 * fault_s + ahead_s).min(FURTHEST_S);
    let model = Model { duration_s, events: last.past_events().to_vec(), ..last.model.clone() };
    let mut simulation = Simulation::new(&model, Options::new(duration_s / READINGS)).ok()?;
    simulation.advance(PART_STEP_BUDGET / variants::part_count(&model)).ok()?;
    let run = simulation.finish();
    (run.t_s.last() > Some(&last.t_s)).then_some((model, run))
}

/// A generous guess at the time to copy and to drain.
fn time_needed_s(last: Moment, index: usize, subscription: &Subscription) -> f64 {
    let reading = last.subscription(index);
    let spare_tps = (reading.capacity_tps - reading.published_tps).max(0.05 * reading.capacity_tps);
    let drain_s = if spare_tps > 0.0 { reading.lag_txns / spare_tps } else { 0.0 };
    let tables = subscription.table_sets.iter().flat_map(|&set| &last.model.table_sets[set].tables);
    let bytes: f64 = tables.map(|table| f64::from(table.count) * table.rows * table.tuple_bytes()).sum();
    let copy_s = bytes / last.subscription_settings(index).copy_bytes_per_s + reading.tables_pending;
    2.0 * (drain_s + if reading.tables_pending > 0.0 { copy_s } else { 0.0 })
}

fn longest_cycle_s(moment: Moment) -> f64 {
    let cycles = (0..moment.model.workloads.len()).filter_map(|workload| moment.workload_settings(workload).cycle);
    cycles.map(|cycle| cycle.period_s).fold(0.0, f64::max)
}

/// Whether steady input is well above what the subscription could take even with no dead versions.
pub(crate) fn is_plainly_overloaded(moment: Moment, subscription: usize) -> bool {
    let reading = moment.subscription(subscription);
    let has_burst = moment.past_events().iter().any(|event| matches!(event.action, Action::BigTransaction { .. }));
    load(reading) * (1.0 - reading.version_cost_share) > PLAIN_OVERLOAD
        && reading.tables_pending == 0.0
        && longest_cycle_s(moment) == 0.0
        && !has_burst
}

/// Whether its own lag has slowed it so far that each round of retention must outlast the one before. Running such a
/// collapse on takes many steps, and shows only that.
fn is_past_healing(moment: Moment, subscription: usize) -> bool {
    let (reading, subscriber) = (moment.subscription(subscription), moment.model.subscriptions[subscription].to);
    let only_faults = |event: &Event| matches!(event.action, Action::Outage { .. } | Action::Crash { .. });
    load(reading) > PAST_HEALING
        && reading.retaining > 0.0
        && reading.lag_s > moment.node(subscriber).horizon_age_s / 2.0
        && moment.subscription_settings(subscription).max_retention_duration_s == 0.0
        && reading.tables_pending == 0.0
        && longest_cycle_s(moment) == 0.0
        && moment.past_events().iter().all(only_faults)
}

fn first_caught_up_s(from: Moment, to: Moment, subscription: usize) -> Option<f64> {
    let mut moments = (from.index..=to.index).map(|index| Moment::new(from.model, from.run, index));
    let found = moments.find(|moment| moment.is_caught_up(subscription))?;
    let before_s = found.index.checked_sub(1).map_or(0.0, |index| from.run.t_s[index]).max(from.t_s);
    let exact_s = from.run.totals.caught_up_s[subscription].filter(|t_s| (before_s..=found.t_s).contains(t_s));
    Some(exact_s.unwrap_or(found.t_s))
}

fn first_synced_s(from: Moment, to: Moment, subscription: usize) -> Option<f64> {
    let finishes = to.past_occurrences().iter().filter(|occurrence| {
        occurrence.kind == Kind::SyncFinished && subscription_of(occurrence) == Some(subscription)
    });
    let last_s = finishes.map(|occurrence| occurrence.t_s).next_back()?;
    (last_s >= from.t_s && to.subscription(subscription).tables_pending == 0.0).then_some(last_s)
}

fn losses_between(from: Moment, to: Moment) -> Vec<Loss> {
    let coming = to.past_occurrences().iter().filter(|occurrence| occurrence.t_s > from.t_s);
    let losses = coming.filter(|occurrence| matches!(occurrence.kind, Kind::DiskFull | Kind::SlotLost));
    losses.map(|occurrence| Loss { t_s: occurrence.t_s, subject: occurrence.subject }).collect()
}

/// Straight lines through two late readings: a whole load cycle apart, or a quarter of the time since the last event.
struct Trend<'a> {
    earlier: Moment<'a>,
    end: Moment<'a>,
}

impl<'a> Trend<'a> {
    fn ending_at(end: Moment<'a>) -> Self {
        let steady_s = end.t_s - end.past_events().last().map_or(0.0, |event| event.at_s);
        let cycle_s = longest_cycle_s(end);
        let span_s = if cycle_s > 0.0 { cycle_s * (steady_s / 4.0 / cycle_s).ceil() } else { steady_s / 4.0 };
        let index = end.run.t_s.partition_point(|&t_s| t_s < end.t_s - span_s).min(end.index.saturating_sub(1));
        Self { earlier: Moment::new(end.model, end.run, index), end }
    }

    fn reaches(&self, level: f64, figure: impl Fn(Moment) -> f64) -> Option<f64> {
        let per_s = (figure(self.end) - figure(self.earlier)) / (self.end.t_s - self.earlier.t_s);
        let wait_s = (level - figure(self.end)) / per_s;
        (wait_s > 0.0 && wait_s <= FURTHEST_S).then_some(self.end.t_s + wait_s)
    }

    /// On each node, the slots that go before the disk does; if none, the disk.
    fn losses(&self) -> Vec<Loss> {
        let mut losses = Vec::new();
        for node in (0..self.end.model.nodes.len()).filter(|&node| self.end.node(node).running > 0.0) {
            let settings = self.end.node_settings(node);
            let full_s = settings.disk_free_bytes.and_then(|free| self.reaches(free, |m| m.node(node).disk_used_bytes));
            let mut slots = settings.max_slot_wal_keep_size_bytes.map_or_else(Vec::new, |keep| self.slots(node, keep));
            slots.retain(|slot| full_s.is_none_or(|full_s| slot.t_s < full_s));
            losses.extend(full_s.filter(|_| slots.is_empty()).map(|t_s| Loss { t_s, subject: Subject::Node(node) }));
            losses.extend(slots);
        }
        order::by(losses, |loss| loss.t_s)
    }

    fn slots(&self, node: usize, keep_bytes: f64) -> Vec<Loss> {
        let model = self.end.model;
        let logical = (0..model.subscriptions.len()).filter(|&index| model.subscriptions[index].from == node);
        let logical = logical.filter_map(|subscription| {
            let kept = |m: Moment| m.parts(subscription).iter().map(|p| p.retained_wal_bytes).fold(0.0, f64::max);
            Some(Loss { t_s: self.reaches(keep_bytes, kept)?, subject: Subject::Part { subscription, part: 0 } })
        });
        let physical = (0..model.standbys.len()).filter(|&index| model.standbys[index].of == node);
        let physical = physical.filter_map(|standby| {
            let t_s = self.reaches(keep_bytes, |moment| moment.standby(standby).retained_wal_bytes)?;
            Some(Loss { t_s, subject: Subject::Standby(standby) })
        });
        logical.chain(physical).collect()
    }
}
