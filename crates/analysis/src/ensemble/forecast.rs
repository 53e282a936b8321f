//! What happens after a run if nothing more is changed. It is found by running on, never by extending a trend.

use pghorizon_sim::model::{Action, Limits, Server, Subscription, Workload};
use pghorizon_sim::output::{Busiest, Kind, Occurrence, Stall, Subject, Timeline, WorkerState};
use pghorizon_sim::{Model, Sequel};
use serde::Serialize;

use super::{Ensemble, MS_OF_WORK};

/// Nothing is forecast beyond a year.
pub(crate) const FURTHEST_S: f64 = 365.0 * 86_400.0;
/// A subscription is watched for this many lengths of the run, and of a load cycle, to see that it stays caught up.
const WATCHED_LENGTHS: f64 = 2.0;
/// The most that one forecast may cost. It may always cost as much as its run did.
const PATIENT_WORK: u64 = 25 * MS_OF_WORK;
const HASTY_WORK: u64 = 4 * MS_OF_WORK;
/// Whatever is forecast within this time is simulated again in exact steps, up to a multiple of the time until it
/// happens. Exact steps could not reach anything later within their budget.
const FURTHEST_EXACT_S: f64 = 7.0 * 86_400.0;
const EXACT_LENGTHS: f64 = 2.0;
/// Under a load cycle, a hasty forecast gives up on a backlog that has reached a new peak in this many doublings of the
/// time simulated.
const MOST_RECORDS: u32 = 2;

/// What a forecast must find out.
#[derive(Clone, Debug)]
pub struct Aim {
    /// It goes on until it knows whether these catch up, and stay so.
    pub subscriptions: Vec<usize>,
    /// Whether it also looks for full disks and lost slots.
    pub losses: bool,
    /// One of many in a search, where giving up too soon errs on the safe side.
    pub is_hasty: bool,
}

impl Aim {
    /// All that a verdict forecasts.
    pub fn everything(model: &Model) -> Self {
        Self { subscriptions: (0..model.subscriptions.len()).collect(), losses: true, is_hasty: false }
    }

    pub fn search(subscriptions: &[usize]) -> Self {
        Self { subscriptions: subscriptions.to_vec(), losses: false, is_hasty: true }
    }
}

/// Where one subscription is heading.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outlook {
    /// How long until it has no backlog: 0 if it has none.
    pub catches_up_in_s: Option<f64>,
    /// How long until, having caught up, it falls behind and stays so.
    pub falls_behind_in_s: Option<f64>,
    /// How far ahead it was followed, where it ends behind and might yet catch up after that.
    pub looked_ahead_s: Option<f64>,
}

impl Outlook {
    /// Whether it catches up, and keeps up from then on.
    pub fn holds(self) -> bool {
        self.catches_up_in_s.is_some() && self.falls_behind_in_s.is_none()
    }
}

/// The worst moment of a load cycle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Peak {
    /// Counted from the start of a cycle.
    pub at_s: f64,
    pub input_tps: f64,
    /// Input over capacity.
    pub load: f64,
    /// The most that it lags in a cycle.
    pub lag_s: f64,
}

#[derive(Clone, Debug)]
pub struct Forecast {
    /// The end of the run, of the watch for a relapse, and of the forecast.
    from_s: f64,
    watched_to_s: f64,
    seen_to_s: f64,
    /// The longest load cycle, or 0.
    cycle_s: f64,
    /// By subscription: the longest cycle among the workloads that feed it or share its subscriber.
    own_cycles_s: Vec<Option<f64>>,
    /// Whether a disk can fill or a slot be lost.
    has_disk_limits: bool,
    /// By subscription: whether it was furthest behind, and not catching up, when its publisher ran out of xids.
    is_sunk: Vec<bool>,
    /// From the start of the run.
    workers: Vec<Timeline<WorkerState>>,
    occurrences: Vec<Occurrence>,
    /// By subscription; empty unless a whole load cycle was seen.
    peaks: Vec<Option<Peak>>,
    limits_used: Vec<Limits>,
    depends_on_phase: bool,
    /// Whether a subscription that resumes retention then drains or collapses again turns on the very instant of the
    /// resume, so long steps can see no further than that.
    ends_at_resume: bool,
}

impl Forecast {
    /// Long steps find what happens, and unless the aim is hasty the steps of an ordinary run then find when.
    pub(crate) async fn look_ahead(ensemble: &Ensemble, sequel: Sequel, model: &Model, aim: &Aim) -> Self {
        let rough = Self::run_on(ensemble, sequel.clone(), model, aim, 0.0).await;
        let waits_s = rough.waits_s().filter(|&wait_s| 0.0 < wait_s && wait_s < FURTHEST_EXACT_S);
        let exact_for_s = match waits_s.reduce(f64::max) {
            _ if rough.ends_at_resume => f64::INFINITY,
            Some(wait_s) if !aim.is_hasty => EXACT_LENGTHS * wait_s,
            _ => return rough,
        };
        Self::run_on(ensemble, sequel, model, aim, exact_for_s).await
    }

    async fn run_on(ensemble: &Ensemble, mut sequel: Sequel, model: &Model, aim: &Aim, exact_for_s: f64) -> Self {
        let mut forecast = Self::new(model);
        let (from_s, watched_to_s) = (forecast.from_s, forecast.watched_to_s);
        let run_work = sequel.totals().work;
        let allowance = run_work.max(if aim.is_hasty { HASTY_WORK } else { PATIENT_WORK });
        let (mut exact_until_s, mut most_work) = (from_s, run_work + allowance);
        let seeks_losses = aim.losses && forecast.has_disk_limits;
        let may_give_up = aim.is_hasty && forecast.cycle_s > 0.0 && !seeks_losses;
        let mut open: Vec<_> = aim.subscriptions.iter().map(|&index| Backlog::of(index)).collect();
        let mut check_s = watched_to_s;
        forecast.note_wraparounds(&sequel, 0, model);

        while sequel.now_s() <= from_s || (sequel.totals().work < most_work && sequel.now_s() < from_s + FURTHEST_S) {
            let (before, seen) = (sequel.totals().work, sequel.occurrences().len());
            let is_exact = sequel.now_s() < from_s + exact_for_s && before < run_work + allowance;
            if is_exact {
                // Exact steps have an allowance of their own.
                (exact_until_s, most_work) = (from_s.max(sequel.now_s()), before + allowance);
            }
            if sequel.step(if is_exact { f64::INFINITY } else { exact_until_s }).is_err() {
                break;
            }
            ensemble.spend(sequel.totals().work - before).await;
            if !is_exact && sequel.now_s() > from_s && may_have_resumed(&sequel, forecast.seen_to_s, seen) {
                forecast.ends_at_resume = true;
                break;
            }
            forecast.seen_to_s = sequel.now_s().max(from_s);
            forecast.note_wraparounds(&sequel, seen, model);
            if forecast.peaks.is_empty() && forecast.cycle_s > 0.0 && sequel.now_s() >= from_s + forecast.cycle_s {
                forecast.note_peaks(&sequel);
            }
            if sequel.now_s() >= watched_to_s {
                let is_open =
                    |index: usize| !forecast.is_sunk[index] && !is_settled(sequel.timelines().workers[index].last());
                open.retain(|backlog| is_open(backlog.subscription));
                if may_give_up && sequel.now_s() >= check_s {
                    open.retain_mut(|backlog| backlog.may_drain(&sequel));
                    check_s += check_s - from_s;
                }
            }
            let seeks_wraparound = aim.losses && !aim.is_hasty && sequel.xids_are_ageing();
            if open.is_empty() && !seeks_losses && !seeks_wraparound {
                break;
            }
        }
        let is_kept = |it: &&Occurrence| it.kind.is_loss() || it.kind == Kind::SyncFinished;
        Self {
            workers: sequel.timelines().workers.clone(),
            occurrences: sequel.occurrences().iter().filter(is_kept).copied().collect(),
            limits_used: sequel.totals().limits_used.clone(),
            depends_on_phase: sequel.totals().depends_on_phase,
            ..forecast
        }
    }

    /// The end of the run that it follows.
    pub fn from_s(&self) -> f64 {
        self.from_s
    }

    pub fn outlook(&self, subscription: usize, now_s: f64) -> Outlook {
        let states = self.workers[subscription].from(now_s);
        let states = &states[..states.partition_point(|(t_s, _)| *t_s < self.seen_to_s).max(1)];
        let is_caught_up = |(_, state): &(f64, WorkerState)| state.is_caught_up();
        let catches_up_s = states.iter().position(is_caught_up).map(|first| match states[first..] {
            // The last second of lag can take long to go, and a run reports when all of it has.
            [_, (gone_s, WorkerState::Current), ..] if first > 0 => gone_s,
            _ => states[first].0,
        });
        let behind = states.iter().rposition(is_caught_up).map_or(&[][..], |last| &states[last + 1..]);
        let falls_behind_s = behind.first().map(|(t_s, _)| *t_s).filter(|&from_s| {
            // A full disk has a warning of its own, and the lag of one peak goes with the next trough.
            let full = behind.iter().find(|(_, state)| matches!(state.stall(), Some(Stall::DiskFull(_))));
            from_s <= self.watched_to_s && full.map_or(self.seen_to_s, |(t_s, _)| *t_s) - from_s > self.cycle_s
        });
        let ends_behind = catches_up_s.is_none() || falls_behind_s.is_some();
        let wait_s = |t_s: f64| (t_s - now_s).max(0.0);
        Outlook {
            catches_up_in_s: catches_up_s.map(wait_s),
            falls_behind_in_s: falls_behind_s.map(wait_s),
            looked_ahead_s: (ends_behind && !self.is_hopeless(subscription)).then(|| self.seen_for_s(now_s)),
        }
    }

    /// How long until the last of its `parts` has copied its tables.
    pub(crate) fn synced_in_s(&self, subscription: usize, parts: u32, now_s: f64) -> Option<f64> {
        let is_own = |it: &&Occurrence| it.kind == Kind::SyncFinished && it.subscription() == Some(subscription);
        self.occurrences.iter().filter(is_own).nth(parts as usize - 1).map(|last| (last.t_s - now_s).max(0.0))
    }

    /// The disks that fill, the xids that run out and the slots that are lost from a time on, in order. The parts of a
    /// split lose their slots one after another, and the first stands for all as part 0.
    pub(crate) fn losses(&self, now_s: f64) -> Vec<Occurrence> {
        let mut losses: Vec<Occurrence> = Vec::new();
        for loss in self.occurrences.iter().filter(|it| it.t_s >= now_s && it.kind != Kind::SyncFinished) {
            let subject =
                loss.subscription().map_or(loss.subject, |subscription| Subject::Part { subscription, part: 0 });
            if losses.iter().all(|earlier| (earlier.subject, earlier.kind.name()) != (subject, loss.kind.name())) {
                losses.push(Occurrence { subject, ..*loss });
            }
        }
        losses
    }

    /// How far ahead losses were looked for, where there could be some and that is less than a year.
    pub(crate) fn losses_unknown_after_s(&self, now_s: f64) -> Option<f64> {
        (self.has_disk_limits && !self.saw_a_year()).then(|| self.seen_for_s(now_s))
    }

    pub(crate) fn peak(&self, subscription: usize) -> Option<Peak> {
        *self.peaks.get(subscription)?
    }

    pub(super) fn limits_used(&self) -> &[Limits] {
        &self.limits_used
    }

    /// Whether another phase of retention's rounds could give another run or forecast.
    pub fn depends_on_phase(&self) -> bool {
        self.depends_on_phase
    }

    fn new(model: &Model) -> Self {
        let mut cycles: Vec<_> = model.workloads.iter().map(|workload| workload.settings.cycle).collect();
        let mut nodes: Vec<_> = model.nodes.iter().map(|node| &node.settings).collect();
        let mut quiet_s = model.duration_s;
        for event in model.events.iter().filter(|event| event.at_s < model.duration_s) {
            match &event.action {
                Action::SetWorkload(workload, settings) => cycles[*workload] = settings.cycle,
                Action::SetNode(node, settings) => nodes[*node] = settings,
                action => quiet_s = quiet_s.max(event.at_s + length_s(action)),
            }
        }
        let longest_s = |matters: &dyn Fn(&Workload) -> bool| {
            let own = model.workloads.iter().zip(&cycles).filter(|(workload, _)| matters(workload));
            own.filter_map(|(_, cycle)| Some((*cycle)?.period_s)).reduce(f64::max)
        };
        let own_cycle_s =
            |it: &Subscription| longest_s(&|load| it.is_fed_by(load) || load.server == Server::Node(it.to));
        let cycle_s = longest_s(&|_| true).unwrap_or_default();
        Self {
            from_s: model.duration_s,
            watched_to_s: quiet_s + WATCHED_LENGTHS * model.duration_s.max(cycle_s),
            seen_to_s: model.duration_s,
            cycle_s,
            own_cycles_s: model.subscriptions.iter().map(own_cycle_s).collect(),
            has_disk_limits: nodes.iter().any(|it| {
                it.disk_free_bytes.or(it.max_slot_wal_keep_size_bytes).is_some()
                    || it.idle_replication_slot_timeout_s > 0.0
            }),
            is_sunk: vec![false; model.subscriptions.len()],
            workers: Vec::new(),
            occurrences: Vec::new(),
            peaks: Vec::new(),
            limits_used: Vec::new(),
            depends_on_phase: false,
            ends_at_resume: false,
        }
    }

    /// How long after the run each forecast event happens.
    fn waits_s(&self) -> impl Iterator<Item = f64> {
        let outlooks = (0..self.workers.len()).map(|index| self.outlook(index, self.from_s));
        let of_backlogs = outlooks.flat_map(|it| [it.catches_up_in_s, it.falls_behind_in_s]).flatten();
        // Xids run out at a steady rate, which long steps follow as well as short ones.
        of_backlogs
            .chain(self.occurrences.iter().filter(|it| it.kind != Kind::XidsRanOut).map(|it| it.t_s - self.from_s))
    }

    /// Looks at the occurrences after the first `seen`. Once xids have run out, the publisher writes only as fast as
    /// the subscription that is furthest behind frees them. That one stays behind, and the others may well catch up.
    fn note_wraparounds(&mut self, sequel: &Sequel, seen: usize, model: &Model) {
        for stop in
            sequel.occurrences()[seen..].iter().filter(|it| it.kind == Kind::XidsRanOut && it.t_s >= self.from_s)
        {
            let own = (0..model.subscriptions.len())
                .filter(|&it| stop.subject == Subject::Node(model.subscriptions[it].from));
            let lags_s = &sequel.totals().peak_lag_s;
            let most_s = own.clone().map(|index| lags_s[index]).fold(0.0, f64::max);
            for index in own.filter(|&index| lags_s[index] == most_s) {
                let state = sequel.timelines().workers[index].at(stop.t_s);
                let is_stuck = state == WorkerState::Overloaded || state.stall().is_some_and(|stall| !stall.passes());
                self.is_sunk[index] |= is_stuck;
            }
        }
    }

    fn note_peaks(&mut self, sequel: &Sequel) {
        let peak = |(index, cycle_s): (usize, &Option<f64>)| {
            let Busiest { t_s, input_tps, load } = sequel.totals().busiest[index];
            Some(Peak { at_s: t_s % (*cycle_s)?, input_tps, load, lag_s: sequel.totals().peak_lag_s[index] })
        };
        self.peaks = self.own_cycles_s.iter().enumerate().map(peak).collect();
    }

    fn saw_a_year(&self) -> bool {
        self.seen_to_s >= self.from_s + FURTHEST_S
    }

    fn seen_for_s(&self, now_s: f64) -> f64 {
        (self.seen_to_s - now_s).clamp(0.0, FURTHEST_S)
    }

    /// Whether it has stopped for good, or after a year of steady load still gets more than it can take.
    fn is_hopeless(&self, subscription: usize) -> bool {
        match self.workers[subscription].last() {
            WorkerState::Stalled(stall) if stall.is_final() => true,
            _ if self.is_sunk[subscription] => true,
            WorkerState::Stalled(Stall::Starved(_) | Stall::TimingOut) => self.saw_a_year(),
            WorkerState::Overloaded => self.saw_a_year() && self.cycle_s == 0.0,
            _ => false,
        }
    }
}

/// Whether there is no more to learn about a subscription by running on.
fn is_settled(state: WorkerState) -> bool {
    state == WorkerState::Current || state.stall().is_some_and(Stall::is_final)
}

/// Whether retention resumed in the step from `from_s`, or would have on the way to a backlog's end. `seen` occurrences
/// came before that step.
fn may_have_resumed(sequel: &Sequel, from_s: f64, seen: usize) -> bool {
    let is_stopped = |subscription| {
        let own = sequel.occurrences().iter().rev().filter(|it| it.subscription() == Some(subscription));
        own.map(|it| it.kind).find(|kind| matches!(kind, Kind::RetentionStopped | Kind::RetentionResumed))
            == Some(Kind::RetentionStopped)
    };
    let drains = |worker: &Timeline<WorkerState>| worker.last().is_caught_up() && !worker.at(from_s).is_caught_up();
    sequel.occurrences()[seen..].iter().any(|it| it.kind == Kind::RetentionResumed)
        || sequel.timelines().workers.iter().enumerate().any(|(index, worker)| drains(worker) && is_stopped(index))
}

/// A backlog that a forecast is waiting for.
struct Backlog {
    subscription: usize,
    most_txns: f64,
    records: u32,
}

impl Backlog {
    fn of(subscription: usize) -> Self {
        Self { subscription, most_txns: f64::INFINITY, records: 0 }
    }

    fn may_drain(&mut self, sequel: &Sequel) -> bool {
        let most_txns = sequel.totals().peak_lag_txns[self.subscription];
        let is_copying = sequel.timelines().workers[self.subscription].last() == WorkerState::Copying;
        self.records = if most_txns > self.most_txns && !is_copying { self.records + 1 } else { 0 };
        self.most_txns = most_txns;
        self.records < MOST_RECORDS
    }
}

/// How long an event lasts; 0 for one that is over at once.
fn length_s(action: &Action) -> f64 {
    match *action {
        Action::HoldSnapshot { for_s, .. }
        | Action::OpenTransaction { for_s, .. }
        | Action::BigTransaction { for_s: Some(for_s), .. }
        | Action::IdleTransaction { for_s, .. }
        | Action::ApplyError { for_s: Some(for_s), .. }
        | Action::Lock { for_s, .. }
        | Action::Crash { for_s, .. }
        | Action::Outage { for_s, .. } => for_s,
        Action::BigTransaction { for_s: None, .. }
        | Action::ApplyError { for_s: None, .. }
        | Action::Skip(_)
        | Action::Enable(_)
        | Action::SetNode(..)
        | Action::SetStandby(..)
        | Action::SetWorkload(..)
        | Action::SetSubscription(..)
        | Action::Vacuum { .. }
        | Action::DropSubscription(_) => 0.0,
    }
}
