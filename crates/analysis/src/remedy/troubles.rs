//! What there is to fix in a run, and the one value by which each trouble is measured.

use pghorizon_sim::order::sort_by;
use pghorizon_sim::output::{Awaited, Holder, Kind, Occurrence, Stall, Subject, WorkerState};

use super::candidates::{self, Ladder, Replication};
use super::production;
use crate::moment::Moment;
use crate::summary::shortfall;
use crate::verdict::{HARMLESS_AGE_S, Wait};
use crate::{Figure, Measure, Output, Report, Scope, Slowdown};

/// A loss of throughput over the whole run that is too small to measure remedies by.
const LEAST_MEAN_LOSS: f64 = 0.05;
/// A lag of no more than this, or a copy that is over this soon, needs no remedy.
const HARMLESS_LAG_S: f64 = 2.0;
const HARMLESS_COPY_S: f64 = 30.0;

pub(super) struct Trouble {
    /// Those that should catch up and keep up. There are none where a horizon or a disk is the trouble.
    pub subscriptions: Vec<usize>,
    pub goal: Output,
    pub ladders: Vec<Ladder>,
}

/// Those of lagging subscriptions come first, and of those the one that is in trouble longest.
pub(super) async fn all(report: &Report, scope: &Scope, from_s: Option<f64>) -> Vec<Trouble> {
    let (model, mut troubles) = (report.model(), Vec::new());
    let mut troubled = Vec::new();
    for index in 0..model.subscriptions.len() {
        match worst_moment(report, index).await {
            Some(now) => troubled.push((index, now)),
            None => troubles.extend(needless_split(report, index)),
        }
    }
    let lasts_s = |&(index, _): &(usize, Moment)| {
        let read = |measure| Output::of(model, measure, index).read(report).number();
        read(Measure::CaughtUp).unwrap_or(f64::INFINITY).max(read(Measure::Sync).unwrap_or_default())
    };
    let mut worst_first = troubled.clone();
    sort_by(&mut worst_first, |a, b| lasts_s(b).total_cmp(&lasts_s(a)));
    for (place, (index, now)) in worst_first.into_iter().enumerate() {
        // One slot serves a whole subscriber, so its clients gain nothing until every backlog that holds it is gone.
        let holds_slot = |&&(other, now): &&(usize, Moment)| {
            model.subscriptions[other].to == model.subscriptions[index].to && now.subscription(other).retaining > 0.0
        };
        let together: Vec<_> = troubled.iter().filter(holds_slot).map(|(other, _)| *other).collect();
        let slowed = slowed_workload(report, now, model.subscriptions[index].to).await;
        let of_clients = slowed.filter(|_| together.contains(&index)).map(|it| Output::of(model, Measure::MeanTps, it));
        let highest_input = report.highest_inputs(now).await[index];
        let mut ladders = production::for_subscription(&report.scenario, now, index);
        ladders.extend(Replication { now, index }.ladders(highest_input.map(|highest| highest.tps)));
        let goal = match of_clients {
            Some(goal) if together.len() == 1 => goal,
            Some(goal) if together[0] == index => {
                troubles.push(Trouble { ladders: candidates::together(now, &together), subscriptions: together, goal });
                own_goal(report, now, index)
            }
            _ => own_goal(report, now, index),
        };
        troubles.insert(place, Trouble { subscriptions: vec![index], goal, ladders });
    }
    troubles.retain(|trouble| trouble.subscriptions.iter().any(|index| scope.subscriptions.contains(index)));
    for node in (0..model.nodes.len()).filter(|&node| scope.touches(model, node)) {
        if scope.nodes.contains(&node) {
            troubles.extend(held_horizon(report, node, |index| troubled.iter().any(|(it, _)| *it == index)).await);
        }
        troubles.extend(kept_wal(report, node, from_s).await);
        troubles.extend(waiting_commits(report, node));
        troubles.extend(wraparound(report, node).await);
    }
    troubles
}

/// The end, if it does not catch up and stay so; otherwise early in its copy, or when its lag is greatest.
async fn worst_moment(report: &Report, index: usize) -> Option<Moment<'_>> {
    let (last, run) = (Moment::last(report), &report.run);
    let holds = last.outlook(report.forecast(last).await, index).holds();
    let copy_s = Output::of(last.model, Measure::Sync, index).read(report).number().unwrap_or_default();
    if last.is_dropped(index) {
        None
    } else if !holds || !last.is_caught_up(index) {
        Some(last)
    } else if copy_s > HARMLESS_COPY_S.max(run.totals.peak_lag_s[index]) {
        Some(Moment::at(report, copy_s / 4.0))
    } else {
        let worst = peak(report, |at| run.subscriptions[index][at].lag_s);
        let states = run.timelines.workers[index].from(0.0);
        (run.totals.peak_lag_s[index] > HARMLESS_LAG_S && states.iter().any(|(_, it)| !it.is_caught_up()))
            .then_some(worst)
    }
}

fn own_goal(report: &Report, now: Moment, index: usize) -> Output {
    let (model, last) = (report.model(), Moment::last(report));
    let measure = match last.is_caught_up(index) {
        _ if now.worker(index) == WorkerState::Copying => Measure::Sync,
        false => Measure::FinalLagBytes,
        // No remedy can lessen a lag that is there from the start.
        true if model.subscriptions[index].backlog_bytes > 0.0 => Measure::CaughtUp,
        true => Measure::PeakLag,
    };
    Output::of(model, measure, index)
}

/// The workload under a node's horizon that loses most, if that shows in its mean.
async fn slowed_workload(report: &Report, now: Moment<'_>, node: usize) -> Option<usize> {
    let mut worst = None;
    for index in (0..now.model.workloads.len()).filter(|&index| now.node_of(index) == node) {
        let Some(unheld) = report.unheld(now, index).await else { continue };
        let mean_loss = shortfall(now.run.totals.txns[index], unheld.txns);
        if Slowdown::of(now, index, unheld).is_some() && mean_loss > worst.map_or(LEAST_MEAN_LOSS, |(_, loss)| loss) {
            worst = Some((index, mean_loss));
        }
    }
    worst.map(|(index, _)| index)
}

/// `is_troubled` tells the subscriptions that have remedies of their own.
async fn held_horizon(report: &Report, node: usize, is_troubled: impl Fn(usize) -> bool) -> Option<Trouble> {
    let now = peak(report, |at| report.run.nodes[node][at].horizon_age_s);
    let mut ladders = match now.holder(node)? {
        Holder::Feedback(standby) | Holder::StandbyQuery(standby) => candidates::feedback(now, standby.0),
        Holder::ConflictSlot(id) | Holder::FrozenConflictSlot(id) if !is_troubled(id.0) => {
            candidates::retention(now, &[id.0])
        }
        Holder::ConflictSlot(_) | Holder::FrozenConflictSlot(_) => Vec::new(),
        Holder::Snapshot | Holder::OpenTransaction | Holder::Apply(_) | Holder::Copy(_) => Vec::new(),
    };
    ladders.extend(candidates::shorter_queries(&report.scenario, now, node));
    ladders.first()?;
    let goal = match slowed_workload(report, now, node).await {
        Some(workload) => Output::of(now.model, Measure::MeanTps, workload),
        None if now.node(node).horizon_age_s > HARMLESS_AGE_S => Output::of(now.model, Measure::PeakHorizonAge, node),
        None => return None,
    };
    Some(Trouble { subscriptions: Vec::new(), goal, ladders })
}

/// A disk that fills, a slot that is lost, or a slot that does not advance although its subscription has no lag.
async fn kept_wal(report: &Report, node: usize, from_s: Option<f64>) -> Option<Trouble> {
    let (last, model) = (Moment::last(report), report.model());
    let losses = report.forecast(last).await.losses(0.0);
    let fills = losses.iter().find(|loss| loss.kind == Kind::DiskFull && loss.subject == Subject::Node(node));
    let is_own = |loss: &Occurrence| loss.subscription().is_some_and(|index| model.subscriptions[index].from == node);
    let now = peak(report, |at| report.run.nodes[node][at].retained_wal_bytes);
    let published = (0..model.subscriptions.len()).filter(|&index| model.subscriptions[index].from == node);
    let mut ladders: Vec<_> = published
        .filter(|&index| now.subscription(index).catalog_xmin_age_s > HARMLESS_AGE_S)
        .filter_map(|index| production::for_pin(now, index))
        .collect();
    // Once the disk is full, a cap can only have helped from an earlier time.
    let in_time =
        |full: &Occurrence| if full.t_s < model.duration_s { Moment::at(report, from_s.unwrap_or(0.0)) } else { now };
    ladders.extend(fills.and_then(|full| candidates::slot_limit(in_time(full), node)));
    ladders.extend(production::longer_checkpoints(now, node).filter(|_| fills.is_some() || losses.iter().any(is_own)));
    let goal = Output::of(model, Measure::PeakRetainedWal, node);
    (!ladders.is_empty()).then_some(Trouble { subscriptions: Vec::new(), goal, ladders })
}

fn waiting_commits(report: &Report, node: usize) -> Option<Trouble> {
    let now = Moment::last(report);
    let wait = Wait::all(now).find(|wait| wait.node == node && wait.slows(now));
    let hanging = now.writers_on(node).next().filter(|_| now.awaited(node) == Some(Awaited::Nobody));
    let goal = Output::of(now.model, Measure::MeanTps, wait.map(|wait| wait.workload).or(hanging)?);
    Some(Trouble { subscriptions: Vec::new(), goal, ladders: production::for_commits(now, node, wait) })
}

/// Xids that run out behind the slot of a subscription that is disabled.
async fn wraparound(report: &Report, node: usize) -> Option<Trouble> {
    let (now, model) = (Moment::last(report), report.model());
    report
        .forecast(now)
        .await
        .losses(0.0)
        .iter()
        .find(|it| it.kind == Kind::XidsRanOut && it.subject == Subject::Node(node))?;
    let holds = |&index: &usize| {
        let is_forgotten =
            now.stall(index) == Some(Stall::Disabled) && now.subscription(index).catalog_xmin_age_s > 0.0;
        model.subscriptions[index].from == node && is_forgotten
    };
    let ladders = (0..model.subscriptions.len()).filter(holds).map(|index| production::drop_subscription(now, index));
    Some(Trouble {
        subscriptions: Vec::new(),
        goal: Output::of(model, Measure::FinalXidAge, node),
        ladders: ladders.collect(),
    })
}

/// A split that keeps up may have more parts than it needs, and each part's walsender costs its host something.
fn needless_split(report: &Report, index: usize) -> Option<Trouble> {
    let (last, model) = (Moment::last(report), report.model());
    let subscription = Some(&model.subscriptions[index]).filter(|it| it.split.parts > 1 && !last.is_dropped(index))?;
    let could_gain = |workload: &usize| last.workload_settings(*workload).rate_tps.is_none();
    let on = |node| (0..model.workloads.len()).filter(could_gain).find(|&workload| last.node_of(workload) == node);
    let goal = Output::of(model, Measure::MeanTps, on(subscription.to).or(on(subscription.from))?);
    let ladders = vec![Replication { now: last, index }.fewer_parts()];
    (goal.read(report) != Figure::Number(0.0)).then_some(Trouble { subscriptions: vec![index], goal, ladders })
}

/// The reading at which a value is greatest.
fn peak(report: &Report, value: impl Fn(usize) -> f64) -> Moment<'_> {
    let times_s = &report.run.t_s;
    Moment::at(report, (0..times_s.len()).max_by(|&a, &b| value(a).total_cmp(&value(b))).map_or(0.0, |at| times_s[at]))
}
