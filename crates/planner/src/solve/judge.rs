//! Whether a value passes: at every phase of retention's rounds and, for an outage, at every time of a load cycle.

use pghorizon_analysis::Progress;
use pghorizon_analysis::ensemble::{Ensemble, MS_OF_WORK, PARTLY, PHASES_S, Probe, variant};
use pghorizon_analysis::words::significant;
use pghorizon_scenario::Scenario;
use pghorizon_sim::Options;

use super::Question;
use super::knob::Knob;
use super::search::{Domain, Search};

/// Past this much work, a search tries no value that it does not need for an answer; past the second, no more at all
/// unless one has passed.
const AMPLE_WORK: u64 = 400 * MS_OF_WORK;
const MOST_WORK: u64 = 1_500 * MS_OF_WORK;
/// Past this much, it narrows an edge only roughly, and confirms fewer values below the answer.
const SLOW_WORK: u64 = 2_000 * MS_OF_WORK;
const ROUGH_EDGE_RATIO: f64 = 1.15;
/// A longer outage makes a longer run. The ladder ends where one run costs this much more than that of its first rung,
/// since the answer takes dozens to confirm.
const MOST_FURTHER_WORK: u64 = 10 * MS_OF_WORK;
/// Xmin advances in jumps, which makes an edge ragged, so these fractions of an answer must pass too.
const JUST_BELOW: [f64; 4] = [0.98, 0.95, 0.9, 0.8];
/// Retention stops when a round outlasts its limit, so a slightly longer limit is as good as a slightly shorter round:
/// it stands for the chance in the rounds that follow an outage, which have no phase.
const LIKE_LIMITS: [f64; 2] = [1.02, 1.05];
/// A horizon this old has advanced in jumps, so the answer is then given with few digits.
const STAIRCASE_AGE_S: f64 = 2.0;
const STAIRCASE_DIGITS: usize = 2;

/// Judges values at one speed of apply. It remembers the case that last failed, which is the likeliest to fail again.
pub(super) struct Judge<'a> {
    knob: &'a Knob,
    apply_speed: f64,
    ensemble: Ensemble,
    worst_start_s: f64,
    worst_phase_s: f64,
}

/// A finished search.
pub(super) struct Finding {
    pub search: Search,
    /// The best value, with its scenario and its run.
    pub best: Option<(f64, Scenario, Probe)>,
    /// Whether values were left untried that might have passed.
    pub was_cut_short: bool,
}

impl<'a> Judge<'a> {
    pub(super) fn new(knob: &'a Knob, apply_speed: f64) -> Self {
        let ensemble = Ensemble::unlimited();
        Self { knob, apply_speed, ensemble, worst_start_s: knob.outage_starts_s[0], worst_phase_s: PHASES_S[0] }
    }

    /// With `finds_gaps` it goes on past the answer, to see whether other values do as one would expect.
    pub(super) async fn explore(mut self, finds_gaps: bool, progress: Progress) -> Result<Finding, String> {
        let (mut search, mut was_cut_short, mut is_coarse) = (Search::new(self.knob.domain), false, false);
        let mut first_work = None;
        loop {
            while let Some(value) = search.next_value() {
                let before = self.work();
                // A pass beyond a failure is suspect.
                let passed = self.passes(value, self.worst_start_s, search.is_past_an_edge(value)).await?.is_some();
                search.record(value, passed);
                progress.set(search.progress());

                let (work, run_work) = (self.work(), self.work() - before);
                if work > SLOW_WORK {
                    search.leave_edges_within(ROUGH_EDGE_RATIO);
                }
                let first_work = *first_work.get_or_insert(run_work);
                let is_too_long =
                    self.knob.question == Question::Outage && run_work > 2 * first_work + MOST_FURTHER_WORK;
                if search.is_open() && (is_too_long || (search.best().is_none() && work > MOST_WORK)) {
                    was_cut_short |= search.stop();
                } else if !search.is_open() && (!finds_gaps || work > AMPLE_WORK) {
                    search.pause();
                }
            }
            let Some(value) = search.best() else { return Ok(Finding { search, best: None, was_cut_short }) };
            if !is_coarse && self.work() > SLOW_WORK {
                search.coarsen(STAIRCASE_DIGITS);
                is_coarse = true;
                continue;
            }
            match self.confirm(value, search.ranges(true)[0][0]).await? {
                Err(failed) => search.record(failed, false),
                Ok((_, probe)) if !is_coarse && self.has_staircase(&probe) => {
                    search.coarsen(STAIRCASE_DIGITS);
                    is_coarse = true;
                }
                Ok((scenario, probe)) => {
                    return Ok(Finding { search, best: Some((value, scenario, probe)), was_cut_short });
                }
            }
        }
    }

    /// The answer's scenario and run if it holds in every case, as do the values just below it down to `least`.
    /// Otherwise the value that fails.
    async fn confirm(&mut self, value: f64, least: f64) -> Result<Result<(Scenario, Probe), f64>, String> {
        let worst_s = self.worst_start_s;
        for &start_s in self.knob.outage_starts_s.iter().filter(|&&start_s| start_s != worst_s) {
            if self.passes(value, start_s, false).await?.is_none() {
                self.worst_start_s = start_s;
                return Ok(Err(value));
            }
        }
        let Some(answer) = self.passes(value, worst_s, true).await? else { return Ok(Err(value)) };
        if self.knob.wants_most() {
            let partly = self.knob.present.filter(|&present| present < value).map(|it| it + PARTLY * (value - it));
            let shares = if self.work() > SLOW_WORK { &[PARTLY][..] } else { &JUST_BELOW };
            for below in shares.iter().map(|share| share * value).chain(partly).filter(|&below| below > least) {
                let below = significant(below, 4);
                if below < value && self.passes(below, worst_s, true).await?.is_none() {
                    return Ok(Err(below));
                }
            }
        }
        Ok(Ok(answer))
    }

    /// In the worst case so far, or `thoroughly`.
    async fn passes(
        &mut self,
        value: f64,
        start_s: f64,
        thoroughly: bool,
    ) -> Result<Option<(Scenario, Probe)>, String> {
        if thoroughly && matches!(self.knob.question, Question::RetentionLimit { .. }) {
            for share in LIKE_LIMITS {
                if self.run(share * value, start_s, true).await?.is_none() {
                    return Ok(None);
                }
            }
        }
        self.run(value, start_s, thoroughly).await
    }

    /// At the worst phase so far, or at all of them.
    async fn run(
        &mut self,
        value: f64,
        start_s: f64,
        at_all_phases: bool,
    ) -> Result<Option<(Scenario, Probe)>, String> {
        let scenario = self.knob.set_to(value, start_s)?;
        let mut model = variant::with_apply_speed(scenario.model(), self.apply_speed);
        if !self.knob.wants_most() {
            model = variant::without_limits(&model);
        }
        let phases_s = if at_all_phases { &PHASES_S[..] } else { &[self.worst_phase_s] };
        let case = (&model, Options::new(model.duration_s), &self.knob.aim());
        let judged = self.ensemble.at_each_phase(case, phases_s.iter().copied(), |probe| self.knob.passes(probe)).await;
        let judged = judged.map_err(|error| error.to_string())?;
        Ok(judged.inspect_err(|&phase_s| self.worst_phase_s = phase_s).ok().map(|probe| (scenario, probe)))
    }

    fn work(&self) -> u64 {
        u64::MAX - self.ensemble.work_left()
    }

    fn has_staircase(&self, probe: &Probe) -> bool {
        let subscription = &self.knob.model().subscriptions[self.knob.subscription];
        let has_more_digits = matches!(self.knob.domain, Domain::Span { digits, .. } if digits > STAIRCASE_DIGITS);
        let is_held = probe.run.totals.peak_horizon_age_s[subscription.to] > STAIRCASE_AGE_S;
        has_more_digits && (probe.forecast.depends_on_phase() || is_held)
    }
}
