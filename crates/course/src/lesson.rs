//! What a lesson is made of.

use pghorizon_rows::History;
use pghorizon_scenario::{Problems, Scenario};

use crate::{Condition, Control, Played, Prose};

/// The newest version of the file format.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug)]
pub struct Lesson {
    pub title: String,
    pub summary: String,
    /// Never empty. Each stands alone, so that a link can lead to any of them.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub title: String,
    pub text: Prose,
    pub scene: Scene,
    pub task: Task,
}

#[derive(Clone, Debug)]
pub enum Scene {
    Flow(Flow),
    Rows(Rows),
}

/// A scenario, with the few charts and controls that a step needs.
#[derive(Clone, Debug)]
pub struct Flow {
    pub scenario: Scenario,
    pub charts: Vec<Chart>,
    pub controls: Vec<Control>,
    /// For each control, the index of the value that meets the goal.
    pub solution: Vec<usize>,
}

impl Flow {
    /// For each control, the index of the value that it starts at.
    pub fn start(&self) -> Vec<usize> {
        self.controls.iter().map(|control| control.start).collect()
    }

    /// The scenario with each control at the chosen value.
    pub fn with(&self, chosen: &[usize]) -> Result<Scenario, Problems> {
        let mut moved = self.controls.iter().zip(chosen).filter(|(control, index)| control.start != **index);
        moved.try_fold(self.scenario.clone(), |scenario, (control, &index)| control.apply(&scenario, index))
    }
}

/// A history, played up to some step.
#[derive(Clone, Debug)]
pub struct Rows {
    /// Holds the steps that have happened when the reader arrives.
    pub history: History,
    /// What happens once a prediction is made, or what meets the goal.
    pub sequel: Vec<pghorizon_rows::Step>,
    /// The steps that the reader may take, as `NODE.OP`.
    pub controls: Vec<String>,
    /// Whether to show the publisher alone, as a plain server.
    pub alone: bool,
}

impl Rows {
    /// The history with more steps.
    pub fn with(&self, steps: &[pghorizon_rows::Step]) -> History {
        History { steps: [&self.history.steps, steps].concat(), ..self.history.clone() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chart {
    Tps,
    Lag,
    Horizon,
    DeadVersions,
    TableSize,
    RetainedWal,
    Workers,
    Apply,
    Syncs,
}

impl Chart {
    pub(crate) const NAMES: [(&str, Self); 9] = [
        ("tps", Self::Tps),
        ("lag", Self::Lag),
        ("horizon", Self::Horizon),
        ("dead_versions", Self::DeadVersions),
        ("table_size", Self::TableSize),
        ("retained_wal", Self::RetainedWal),
        ("workers", Self::Workers),
        ("apply", Self::Apply),
        ("syncs", Self::Syncs),
    ];
}

#[derive(Clone, Debug)]
pub enum Task {
    Read,
    Predict(Prediction),
    Reach(Goal),
}

/// A question to answer before the scene plays.
#[derive(Clone, Debug)]
pub struct Prediction {
    pub question: String,
    pub choices: Vec<String>,
    /// An index into `choices`.
    pub answer: usize,
    /// What the run must show for that answer to be true.
    pub proof: Vec<Condition>,
    pub explanation: Prose,
}

impl Prediction {
    pub fn is_borne_out(&self, played: Played) -> bool {
        self.proof.iter().all(|condition| condition.holds(played))
    }
}

#[derive(Clone, Debug)]
pub struct Goal {
    /// Each in words, and as the simulation checks it. Never empty.
    pub checks: Vec<(String, Condition)>,
    pub hint: Prose,
    /// Shown once the goal is met.
    pub explanation: Prose,
}

impl Goal {
    pub fn is_met(&self, played: Played) -> bool {
        self.checks.iter().all(|(_, condition)| condition.holds(played))
    }
}
