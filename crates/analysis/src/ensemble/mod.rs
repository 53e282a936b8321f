//! Every run beyond a scenario's own: forecasts, other phases and loads, and the runs that ask "what if we are wrong".
//!
//! All of them go through an [`Ensemble`], which pauses between slices and counts their work against a budget. Work is
//! counted in steps and not in time, so an answer is the same on every machine.

mod draws;
mod forecast;
mod hypercube;
mod margin;
mod odds;
mod room;
pub mod variant;

use std::cell::Cell;

use pghorizon_sim::output::Kind;
use pghorizon_sim::{Model, Options, Run, Sequel, Simulation, TooLarge};

pub use self::draws::Doubts;
pub(crate) use self::forecast::FURTHEST_S;
pub use self::forecast::{Aim, Forecast, Outlook, Peak};
pub(crate) use self::margin::HighestInput;
pub use self::margin::{Margin, PARTLY};
pub(crate) use self::odds::{Odds, Unknown};
pub use self::room::{Raise, with_raises};
use crate::job::{Progress, pause};

/// A millisecond or two, in units of `Totals::work`.
pub const MS_OF_WORK: u64 = 8_000;

/// The number of draws: the fewest that leave one beyond each edge of a band that holds eight runs in ten.
pub const DRAWS: usize = 20;

/// How late the first slow round of retention comes. This is called the phase. On a real server it is chance, and it
/// shifts every later advance of xmin. Each round is longer than the last by a factor, so the phases are spaced by a
/// factor too. These are every fourth of the phases of [`Ensemble::stop_range_s`].
pub const PHASES_S: [f64; 8] = [0.0, 0.04, 0.1, 0.18, 0.3, 0.47, 0.7, 1.03];
/// Half a second in the first round can move a stop by a minute, so its range takes finer phases.
const STOP_PHASES: u32 = 32;
/// The phases span this ratio of first rounds, which is more than one round ever is to the last.
const PHASE_SPAN: f64 = 16.0;

/// A series of runs with one budget.
#[derive(Debug)]
pub struct Ensemble {
    work_left: Cell<u64>,
    work_in_slice: Cell<u64>,
}

/// A run with one reading, at its end, and what follows it.
#[derive(Clone, Debug)]
pub struct Probe {
    pub run: Run,
    pub forecast: Forecast,
}

impl Probe {
    /// From the end of the run.
    pub fn outlook(&self, subscription: usize) -> Outlook {
        self.forecast.outlook(subscription, self.forecast.from_s())
    }
}

impl Ensemble {
    /// A run that would pass the budget ends with [`TooLarge::Work`].
    pub fn with_budget(work: u64) -> Self {
        Self { work_left: work.into(), work_in_slice: 0.into() }
    }

    pub fn unlimited() -> Self {
        Self::with_budget(u64::MAX)
    }

    pub fn work_left(&self) -> u64 {
        self.work_left.get()
    }

    /// Takes a simulation to its end.
    pub async fn run(
        &self,
        mut simulation: Simulation,
        progress: &Progress,
    ) -> Result<(Run, Option<Sequel>), TooLarge> {
        while !self.advance(&mut simulation).await? {
            progress.set(simulation.progress());
        }
        progress.set(1.0);
        pause().await;
        let sequel = simulation.take_sequel();
        Ok((simulation.finish(), sequel))
    }

    /// Runs a model and looks past its end. Only the options' interval is ignored.
    pub async fn probe(&self, model: &Model, options: Options, aim: &Aim) -> Result<Probe, TooLarge> {
        let simulation = Simulation::new(model, Options { interval_s: model.duration_s, ..options })?;
        let (run, sequel) = self.run(simulation.with_sequel(), &Progress::default()).await?;
        let sequel = sequel.expect("a run that is over has the sequel that was asked for");
        Ok(Probe { run, forecast: Forecast::look_ahead(self, sequel, model, aim).await })
    }

    /// The probe at the first of `phases_s` if it `passes` at all of them; otherwise the first phase at which it fails.
    pub async fn at_each_phase(
        &self,
        (model, options, aim): (&Model, Options, &Aim),
        phases_s: impl IntoIterator<Item = f64>,
        passes: impl Fn(&Probe) -> bool,
    ) -> Result<Result<Probe, f64>, TooLarge> {
        let mut first = None;
        for phase_s in phases_s {
            let probe = self.probe(model, Options { phase_s, ..options }, aim).await?;
            if !passes(&probe) {
                return Ok(Err(phase_s));
            }
            if !first.get_or_insert(probe).forecast.depends_on_phase() {
                break;
            }
        }
        Ok(first.ok_or(options.phase_s))
    }

    /// The earliest and latest first stop of a subscription's retention, over the phases. `None` if it stops at none.
    pub async fn stop_range_s(&self, model: &Model, subscription: usize) -> Result<Option<[f64; 2]>, TooLarge> {
        let mut range: Option<[f64; 2]> = None;
        for phase in 0..=STOP_PHASES {
            let growth = libm::pow(PHASE_SPAN, f64::from(phase) / f64::from(STOP_PHASES));
            let phase_s = pghorizon_sim::retention::MIN_INTERVAL_S * (growth - 1.0);
            let mut simulation = Simulation::new(model, Options { phase_s, ..Options::new(model.duration_s) })?;
            let (mut seen, mut is_over, mut stop_s) = (0, false, None);
            while !is_over && stop_s.is_none() {
                is_over = self.advance(&mut simulation).await?;
                let mut new = simulation.occurrences()[seen..].iter();
                let stop = new.find(|it| it.kind == Kind::RetentionStopped && it.subscription() == Some(subscription));
                (stop_s, seen) = (stop.map(|stop| stop.t_s), simulation.occurrences().len());
            }
            if let Some(t_s) = stop_s {
                range = Some(range.map_or([t_s; 2], |[earliest, latest]| [earliest.min(t_s), latest.max(t_s)]));
            }
            if !simulation.totals().depends_on_phase {
                break;
            }
        }
        Ok(range)
    }

    /// Takes one step, and returns whether the run is over.
    async fn advance(&self, simulation: &mut Simulation) -> Result<bool, TooLarge> {
        if self.work_left() == 0 {
            return Err(TooLarge::Work);
        }
        let before = simulation.totals().work;
        let is_over = simulation.advance(1)?;
        self.spend(simulation.totals().work - before).await;
        Ok(is_over)
    }

    async fn spend(&self, work: u64) {
        self.work_left.update(|left| left.saturating_sub(work));
        self.work_in_slice.update(|done| done + work);
        if self.work_in_slice.get() >= MS_OF_WORK {
            self.work_in_slice.set(0);
            pause().await;
        }
    }
}
