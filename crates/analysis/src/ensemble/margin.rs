//! How much load a subscription can take, found by running the scenario under more or less of it.

use pghorizon_sim::model::SubscriptionId;
use pghorizon_sim::{Model, Options, Run, Simulation, TooLarge};

use super::{Aim, Ensemble, PHASES_S, Probe};
use crate::Progress;
use crate::words::{count, percent, round_down};

/// A search ends when a load that passes and one that fails are this close.
const PRECISION: f64 = 1.0041;
/// Its first try is just under what the capacity suggests, which is right where nothing else changes with the load.
const FIRST_TRY: f64 = 0.9999;
/// How far each further try goes from the last, as long as they all pass or all fail.
const STRIDES: [f64; 4] = [1.004, 1.06, 1.5, 4.0];
/// A load below this share of the first try is no load at all.
const LEAST_SHARE: f64 = 1e-3;
/// Where the clients reach less than this share of the load that is asked of them, the publisher is the limit.
const LEAST_REACH: f64 = 0.25;
/// Near the cliff a lower load can fail where a higher one passed, so a margin is also tried at this share of itself.
pub const PARTLY: f64 = 0.9;

/// How much more load a whole scenario can take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Margin {
    /// As a fraction of the load that it has.
    pub share: f64,
    /// Whether a load that fails was found just above it. If not, there may be more room.
    pub is_exact: bool,
}

impl Margin {
    /// `9% more` or `at least 2.1 times as much`, rounded down so that it stays true.
    pub fn say(self) -> String {
        let at_least = if self.is_exact { "" } else { "at least " };
        match self.share {
            ..0.01 => "hardly any more".into(),
            ..1.0 => format!("{at_least}{} more", percent((100.0 * self.share).floor() / 100.0)),
            share => format!("{at_least}{} times as much", count(round_down(1.0 + share, 2))),
        }
    }
}

/// The most input that a subscription keeps up with from a clean start.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct HighestInput {
    pub tps: f64,
    pub wal_bytes_per_s: f64,
}

impl Ensemble {
    /// How much more load a subscription can take throughout a scenario, with its faults and its load cycle, and still
    /// keep up at every phase. `None` if it does not do so as it is, gets no input, or the budget allows no answer.
    pub async fn margin(&self, model: &Model, subscription: usize) -> Option<Margin> {
        let search = LoadSearch { ensemble: self, model, subscription };
        let usual = search.holding_at(1.0).await.ok()??;
        let usual_txns = Some(search.txns(&usual.run)).filter(|&txns| txns > 0.0)?;
        let peak_load = usual.forecast.peak(subscription).map_or(0.0, |peak| peak.load);
        let capacity = 1.0 / usual.run.subscriptions[subscription][0].load().max(peak_load);

        // Each load that passed, with the multiple of the usual input that the clients reached under it.
        let mut passed = vec![(1.0, 1.0)];
        let mut bracket = Bracket::new(1.0, if capacity.is_finite() { capacity } else { 1.0 });
        loop {
            let (scale, reached) = passed[passed.len() - 1];
            let next = bracket.next().filter(|_| reached >= LEAST_REACH * scale);
            let tried = next.unwrap_or(1.0 + PARTLY * (scale - 1.0));
            let margin = Margin { share: reached.min(scale).max(1.0) - 1.0, is_exact: bracket.is_closed() };
            match (search.holding_at(tried).await, next) {
                (Err(_), _) => return (scale > 1.0).then_some(Margin { is_exact: false, ..margin }),
                (Ok(Some(_)), None) => return Some(margin),
                (Ok(Some(probe)), Some(_)) => passed.push((tried, search.txns(&probe.run) / usual_txns)),
                (Ok(None), _) => passed.retain(|&(scale, _)| scale < tried || scale == 1.0),
            }
            bracket.record(tried, passed[passed.len() - 1].0);
        }
    }

    /// For a model that starts clean and is short. `None` if it has no input to scale, or the budget allows no answer.
    pub(crate) async fn highest_input(&self, model: &Model, subscription: usize) -> Option<HighestInput> {
        let search = LoadSearch { ensemble: self, model, subscription };
        let usual = search.run(1.0).await.ok()?.subscriptions[subscription][0];
        let capacity = usual.clean_capacity_tps_now / usual.published_tps_now;
        let mut bracket = (capacity.is_finite() && usual.capacity_tps > 0.0).then(|| Bracket::new(0.0, capacity))?;
        let (mut highest, mut passed) = (HighestInput::default(), 0.0);
        while let Some(scale) = bracket.next() {
            let run = search.run(scale).await.ok()?;
            if run.timelines.workers[subscription].last().is_caught_up() {
                let (reading, publisher) = (run.subscriptions[subscription][0], model.subscriptions[subscription].from);
                highest.tps = reading.published_tps_now;
                (highest.wal_bytes_per_s, passed) = (run.nodes[publisher][0].wal_bytes_per_s_now, scale);
                if highest.tps < LEAST_REACH * scale * usual.published_tps_now {
                    break;
                }
            }
            bracket.record(scale, passed);
        }
        Some(highest)
    }
}

struct LoadSearch<'a> {
    ensemble: &'a Ensemble,
    model: &'a Model,
    subscription: usize,
}

impl LoadSearch<'_> {
    fn options(&self, scale: f64) -> Options {
        Options {
            scaled_input: Some((SubscriptionId(self.subscription), scale)),
            ..Options::new(self.model.duration_s)
        }
    }

    async fn run(&self, scale: f64) -> Result<Run, TooLarge> {
        Ok(self.ensemble.run(Simulation::new(self.model, self.options(scale))?, &Progress::default()).await?.0)
    }

    async fn holding_at(&self, scale: f64) -> Result<Option<Probe>, TooLarge> {
        let case = (self.model, self.options(scale), &Aim::search(&[self.subscription]));
        Ok(self.ensemble.at_each_phase(case, PHASES_S, |probe| probe.outlook(self.subscription).holds()).await?.ok())
    }

    /// Those of the workloads that feed the subscription.
    fn txns(&self, run: &Run) -> f64 {
        let (subscription, workloads) = (&self.model.subscriptions[self.subscription], &self.model.workloads);
        workloads.iter().zip(&run.totals.txns).filter(|(it, _)| subscription.is_fed_by(it)).map(|(_, txns)| txns).sum()
    }
}

/// Narrows down the multiple of a load at which passing turns to failing.
struct Bracket {
    /// The highest that passed, or 0; and the lowest that failed.
    passes: f64,
    fails: f64,
    first: f64,
    tries: usize,
    last_passed: bool,
}

impl Bracket {
    fn new(passes: f64, guess: f64) -> Self {
        let first = (FIRST_TRY * guess).max(passes * STRIDES[0]);
        Self { passes, fails: f64::INFINITY, first, tries: 0, last_passed: false }
    }

    fn is_closed(&self) -> bool {
        self.fails <= PRECISION * self.passes
    }

    fn next(&self) -> Option<f64> {
        let Some(earlier) = self.tries.checked_sub(1) else { return Some(self.first) };
        let (stride, middle) = (STRIDES[earlier.min(STRIDES.len() - 1)], (self.passes * self.fails).sqrt());
        let next = if self.last_passed { middle.min(self.passes * stride) } else { middle.max(self.fails / stride) };
        let is_within_reason = (LEAST_SHARE..1.0 / LEAST_SHARE).contains(&(next / self.first)) || self.is_bounded();
        (!self.is_closed() && is_within_reason).then_some(next)
    }

    fn is_bounded(&self) -> bool {
        self.passes > 0.0 && self.fails.is_finite()
    }

    /// `passes` is the highest that now counts as passing.
    fn record(&mut self, tried: f64, passes: f64) {
        (self.passes, self.last_passed, self.tries) = (passes, passes >= tried, self.tries + 1);
        if !self.last_passed {
            self.fails = tried;
        }
    }
}
