//! What a lesson is made of.

use crate::{Condition, Measure, Played, Prose, Scene};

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

impl Step {
    /// What is said once its question is answered or its goal is met.
    pub fn explanation(&self) -> Option<&Prose> {
        match &self.task {
            Task::Read => None,
            Task::Predict(Prediction { explanation, .. }) | Task::Reach(Goal { explanation, .. }) => Some(explanation),
        }
    }

    /// How much of the run its text has told of, and so may be shown before its question is answered.
    pub fn told_s(&self) -> f64 {
        self.text.figures().filter_map(Measure::moment_s).fold(0.0, f64::max)
    }

    /// The values in its prose that no chart or picture has, each with a label, for the scene to list.
    pub fn facts(&self, played: Played, is_explained: bool) -> Vec<(String, String)> {
        let mut facts = Vec::new();
        for figure in
            [&self.text].into_iter().chain(self.explanation().filter(|_| is_explained)).flat_map(Prose::figures)
        {
            facts.extend(figure.label().map(|label| (label, figure.say(played))).filter(|fact| !facts.contains(fact)));
        }
        facts
    }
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
