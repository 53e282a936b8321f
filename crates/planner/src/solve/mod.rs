//! The five planning questions, each answered by trying values of one knob.

mod answer;
mod judge;
mod knob;
mod search;

use pghorizon_analysis::Job;
use pghorizon_analysis::ensemble::variant::PLANNING_ERROR;
use pghorizon_scenario::Scenario;

pub use self::answer::Answer;
use self::judge::Judge;
use self::knob::Knob;

#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    /// The fewest parallel apply workers that keep up.
    Workers,
    /// The fewest subscriptions that a split needs to keep up.
    Parts,
    /// The highest rate of a workload at which the subscription keeps up.
    Load,
    /// The longest outage from which the subscription recovers.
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
            let nominal = Judge::new(&knob, 1.0).explore(true, progress.piece(0, 2)).await?;
            let slower = Judge::new(&knob, 1.0 - PLANNING_ERROR).explore(false, progress.piece(2, 4)).await?;
            let faster = Judge::new(&knob, 1.0 + PLANNING_ERROR).explore(false, progress.piece(3, 4)).await?;
            Answer::new(&knob, [slower, nominal, faster]).await
        })
    }
}
