//! The four planning questions, each answered by trying values of one knob.

mod answer;
mod knob;
mod search;

use pghorizon_analysis::{Job, Progress, Report, Trial};
use pghorizon_scenario::Scenario;

pub use self::answer::Answer;
use self::knob::Knob;
use self::search::Search;

/// How much faster and slower apply is made, to see how far an answer can be trusted.
const APPLY_SHIFT: f64 = 0.2;

#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    /// The fewest parallel apply workers that keep up.
    Workers,
    /// The fewest parts of a split that keep up.
    Parts,
    /// The highest rate of a workload that is kept up with.
    Load,
    /// The longest outage that still heals.
    Outage,
    /// The longest `max_retention_duration` that keeps a workload's mean TPS at or above a floor. Without one, the
    /// floor is four fifths of its TPS with retention off.
    RetentionLimit { floor_tps: Option<f64> },
}

/// A question about one subscription of a scenario.
#[derive(Clone, Debug, PartialEq)]
pub struct Solver {
    pub scenario: Scenario,
    pub question: Question,
    /// It may be left out where there is only one.
    pub subscription: Option<String>,
    /// The workload to vary, or to protect; by default the first on the publisher, or on the subscriber.
    pub workload: Option<String>,
}

impl Solver {
    pub fn new(scenario: Scenario, question: Question) -> Self {
        Self { scenario, question, subscription: None, workload: None }
    }

    /// The error is a message for the user.
    pub fn solve(self) -> Result<Answer, String> {
        self.job().finish()
    }

    /// The same in slices.
    pub fn job(self) -> Job<Result<Answer, String>> {
        Job::start(|progress| async move {
            let knob = Knob::new(&self).await?;
            let nominal = explore(&knob, 1.0, progress.piece(0, 2)).await?;
            let slower = explore(&knob, 1.0 - APPLY_SHIFT, progress.piece(2, 4)).await?.best();
            let faster = explore(&knob, 1.0 + APPLY_SHIFT, progress.piece(3, 4)).await?.best();
            let best = match nominal.best() {
                Some(value) => Some((value, try_value(&knob, value, 1.0, Progress::default()).await?)),
                None => None,
            };
            Ok(Answer::new(&knob, &nominal, best, [slower, faster]))
        })
    }
}

/// At apply's own speed every value is tried, to find gaps; at the others only the answer is wanted.
async fn explore(knob: &Knob, apply_speed: f64, progress: Progress) -> Result<Search, String> {
    let mut search = Search::new(knob.domain, knob.wants_most(), apply_speed != 1.0);
    let mut tries = 0;
    while let Some(value) = search.next_value() {
        let report = try_value(knob, value, apply_speed, progress.piece(tries, search.expected() + 1)).await?;
        search.record(value, knob.passes(&report));
        tries += 1;
    }
    Ok(search)
}

async fn try_value(knob: &Knob, value: f64, apply_speed: f64, progress: Progress) -> Result<Report, String> {
    let trial = Trial { apply_speed, ..Trial::default() };
    trial.run(knob.set_to(value)?, progress).await.map_err(|error| error.to_string())
}
