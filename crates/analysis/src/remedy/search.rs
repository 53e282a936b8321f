//! Runs each candidate, and keeps the rung of each ladder that is worth its price.

use pghorizon_scenario::Scenario;
use pghorizon_sim::model::Action;
use pghorizon_sim::order::sort_by_key;
use pghorizon_sim::{Options, TooLarge};

use super::candidates::{Ladder, Rung};
use super::tried::{Standing, Tried, saves_disk};
use super::troubles::Trouble;
use super::{Advice, Remedy, RemedyKind, wording};
use crate::compare::Shift;
use crate::ensemble::{Aim, Ensemble, MS_OF_WORK, PHASES_S, Probe, Raise, variant, with_raises};
use crate::moment::Moment;
use crate::{Progress, Report, changes};

/// What all remedies together may cost. They may always cost as much as so many runs of the scenario.
const WORK: u64 = 400 * MS_OF_WORK;
const LEAST_RUNS: u64 = 2;
/// A gain below this is not worth a change to a server.
const LEAST_GAIN: f64 = 0.05;
/// A stronger rung is taken only if it gains this many times as much as the last.
const WORTH_A_RUNG: f64 = 1.1;

/// A rung that gains something.
struct Step {
    remedy: Remedy,
    standing: Standing,
    gain: f64,
    /// Whether its subscriptions never lag, so that a stronger rung has nothing left to fix.
    is_complete: bool,
}

pub(super) struct Search {
    before: Tried,
    from_s: Option<f64>,
    ensemble: Ensemble,
}

impl Search {
    pub(super) async fn new(report: &Report, from_s: Option<f64>) -> Self {
        let forecast = report.forecast(Moment::last(report)).await.clone();
        let ensemble = Ensemble::with_budget(WORK.max(LEAST_RUNS * report.run.totals.work));
        Self { before: Tried { report: report.clone(), forecast, raises: Vec::new() }, from_s, ensemble }
    }

    pub(super) async fn advise(&self, troubles: Vec<Trouble>, progress: Progress) -> Advice {
        let mut ladders: Vec<_> =
            troubles.iter().flat_map(|it| it.ladders.iter().map(move |ladder| (it, ladder))).collect();
        ladders.retain(|(_, ladder)| !ladder.rungs.is_empty());
        // Ideas that take most runs, or need an unreleased patch, go last, in case the budget runs out.
        let mut order: Vec<_> = (0..ladders.len()).collect();
        sort_by_key(&mut order, |&place| (ladders[place].1.kind.is_unreleased(), ladders[place].1.rungs.len() > 1));

        let (mut found, mut untried) = (Vec::new(), Vec::new());
        let mut with_room = None;
        for (done, place) in order.into_iter().enumerate() {
            let (trouble, ladder) = ladders[place];
            match self.climb(trouble, ladder, &mut with_room).await {
                Ok(step) => found.extend(step.map(|step| (place, step))),
                Err(_) if !untried.contains(&ladder.idea) => untried.push(ladder.idea),
                Err(_) => {}
            }
            progress.set((done + 1) as f64 / ladders.len() as f64);
        }
        sort_by_key(&mut found, |(place, step)| {
            let trouble = troubles.iter().position(|it| std::ptr::eq(it, ladders[*place].0));
            (step.remedy.kind.is_unreleased(), trouble, step.standing <= Standing::Lucky, *place)
        });
        let mut remedies: Vec<Remedy> = Vec::new();
        for (_, Step { remedy, .. }) in found {
            if remedies.iter().all(|earlier| earlier.scenario != remedy.scenario) {
                remedies.push(remedy);
            }
        }
        Advice { remedies, untried: untried.into_iter().map(String::from).collect() }
    }

    /// The best standing that any rung reaches, with the mildest rung that gains nearly as much as any.
    async fn climb(
        &self,
        trouble: &Trouble,
        ladder: &Ladder,
        with_room: &mut Option<Tried>,
    ) -> Result<Option<Step>, TooLarge> {
        let mut best: Option<Step> = None;
        for rung in &ladder.rungs {
            let step = match self.test(trouble, ladder, rung, with_room).await {
                Err(_) if best.is_some() => break,
                step => step?,
            };
            let Some(step) = step else { continue };
            let beats = |best: &Step| match step.standing.cmp(&best.standing) {
                std::cmp::Ordering::Equal if ladder.wants_mildest && step.standing > Standing::Behind => false,
                std::cmp::Ordering::Equal => step.gain > WORTH_A_RUNG * best.gain,
                better => better.is_gt(),
            };
            let is_top = step.standing == Standing::KeepsUp;
            if best.as_ref().is_some_and(|best| !beats(best)) {
                if is_top {
                    break;
                }
            } else if best.insert(step).is_complete || (is_top && ladder.wants_mildest) {
                break;
            }
        }
        Ok(best)
    }

    /// `with_room` keeps the scenario with its limits raised and nothing else changed.
    async fn test(
        &self,
        trouble: &Trouble,
        ladder: &Ladder,
        rung: &Rung,
        with_room: &mut Option<Tried>,
    ) -> Result<Option<Step>, TooLarge> {
        let (original, subjects) = (&self.before.report.scenario, &trouble.subscriptions);
        let Some(scenario) = rung.apply(original, self.from_s) else { return Ok(None) };
        let Some(after) = self.run(scenario, ladder.adds_workers).await? else { return Ok(None) };
        if !is_better(trouble, &self.before, &after) {
            return Ok(None);
        }
        if !after.raises.is_empty() && ladder.kind != RemedyKind::RaiseLimits {
            // The higher limits may be the whole gain.
            if with_room.is_none() {
                *with_room = self.run(original.clone(), true).await?;
            }
            if with_room.as_ref().is_some_and(|with_room| !is_better(trouble, with_room, &after)) {
                return Ok(None);
            }
        }
        let mut standing = after.standing(subjects);
        if standing > Standing::Behind && !subjects.is_empty() && !self.holds_at_other_phases(&after, subjects).await {
            standing = Standing::Lucky;
        }
        if standing == Standing::Lucky && self.before.standing(subjects) > Standing::Behind {
            return Ok(None);
        }
        let shift = shift(trouble, &self.before, &after);
        let remedy = Remedy {
            kind: ladder.kind,
            title: rung.title.clone(),
            changes: changes(original, &after.report.scenario),
            scenario: after.report.scenario.clone(),
            output: trouble.goal.clone(),
            before: shift.was,
            after: shift.is,
            cures: after.subscriptions().all(|index| after.outlook(index).catches_up_in_s.is_some()),
            gain: wording::gain(&shift, subjects, &self.before, &after),
            price: wording::price(ladder, standing, &self.before, &after),
        };
        let never_lags =
            |&index: &usize| after.report.run.timelines.workers[index].from(0.0).iter().all(|it| it.1.is_caught_up());
        Ok(Some(Step { remedy, standing, gain: shift.gain(), is_complete: subjects.iter().all(never_lags) }))
    }

    /// With `adds_workers`, it first raises any limit that would keep a worker from starting. `None` where the scenario
    /// refuses that.
    async fn run(&self, mut scenario: Scenario, adds_workers: bool) -> Result<Option<Tried>, TooLarge> {
        let aim = Aim { is_hasty: true, ..Aim::everything(scenario.model()) };
        let options = Options::new(scenario.model().duration_s);
        let model = if adds_workers { &variant::without_limits(scenario.model()) } else { scenario.model() };
        let mut probe = self.ensemble.probe(model, options, &aim).await?;
        let raises = if adds_workers { Raise::all(scenario.model(), &probe.forecast) } else { Vec::new() };
        if model != scenario.model() {
            let Ok(raised) = with_raises(&scenario, &raises, self.from_s) else { return Ok(None) };
            scenario = raised;
            // Limits that hold all that was used, from start to end, give the run that has just been made.
            if scenario.model().events.iter().any(|event| matches!(event.action, Action::SetNode(..))) {
                probe = self.ensemble.probe(scenario.model(), options, &aim).await?;
            }
        }
        Ok(Some(Tried { report: Report::of_run(scenario, probe.run), forecast: probe.forecast, raises }))
    }

    /// If the budget runs out before all phases are tried, its own run decides.
    async fn holds_at_other_phases(&self, tried: &Tried, subjects: &[usize]) -> bool {
        let (model, others) = (tried.report.model(), PHASES_S.into_iter().skip(1));
        let work = tried.report.run.totals.work * others.len() as u64;
        if !tried.forecast.depends_on_phase() || 2 * work > self.ensemble.work_left() {
            return true;
        }
        let holds = |probe: &Probe| subjects.iter().all(|&index| probe.outlook(index).holds());
        let case = (model, Options::new(model.duration_s), &Aim::search(subjects));
        !matches!(self.ensemble.at_each_phase(case, others, holds).await, Ok(Err(_)))
    }
}

fn shift(trouble: &Trouble, before: &Tried, after: &Tried) -> Shift {
    Shift { output: trouble.goal.clone(), was: trouble.goal.read(&before.report), is: trouble.goal.read(&after.report) }
}

/// Whether it makes the trouble's subscriptions catch up, or moves its goal enough and leaves them no worse.
fn is_better(trouble: &Trouble, before: &Tried, after: &Tried) -> bool {
    let [was, is] = [before, after].map(|tried| tried.standing(&trouble.subscriptions));
    let shift = shift(trouble, before, after);
    let gains = shift.gain() > LEAST_GAIN * shift.was.number().unwrap_or_default();
    (gains && is >= was) || (was == Standing::Behind && is > was) || saves_disk(&trouble.goal, before, after)
}
