//! What a lesson is made of.

use pghorizon_analysis::Report;
use pghorizon_inside::{Frame, Inside};
use pghorizon_playground::Part;
use pghorizon_playground::chart::{Picture, Quantity, View};
use pghorizon_rows::History;
use pghorizon_scenario::{Problems, Scenario};

use crate::{Condition, Control, Measure, Played, Prose};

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
pub enum Scene {
    Flow(Flow),
    Rows(Rows),
}

/// A scenario, with the few charts and controls that a step needs.
#[derive(Clone, Debug)]
pub struct Flow {
    pub scenario: Scenario,
    pub charts: Vec<Chart>,
    /// It comes before the charts.
    pub picture: Option<Picture>,
    /// The part that the picture is of, where it is not the one with most to show.
    pub selection: Option<Part>,
    pub has_diagram: bool,
    /// Where the playhead comes to rest, if not at the end.
    pub rests_at_s: Option<f64>,
    pub controls: Vec<Control>,
    /// For each control, the index of the value that meets the goal.
    pub solution: Vec<usize>,
}

/// One part of a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Panel {
    Picture,
    Diagram,
    /// By its place among the scene's charts.
    Chart(usize),
}

impl Flow {
    /// For each control, the index of the value that it starts at.
    pub fn start(&self) -> Vec<usize> {
        self.controls.iter().map(|control| control.start).collect()
    }

    /// Where its run shows a value that has a moment: in the picture if it can, or else in a chart.
    pub fn panel_of(&self, figure: &Measure, report: &Report) -> Option<Panel> {
        let (t_s, said) = (figure.moment_s()?, figure.say(Played::Flow(report)));
        let inside = self.picture.and_then(|picture| Inside::new(picture, report, self.selection.as_ref()).ok());
        // Its labels, since a phone has no room for its caption.
        let labels = inside.map(|inside| inside.draw(report, Frame::still(t_s, 320.0)).labels).unwrap_or_default();
        if labels.iter().any(|label| format!(" {} ", label.text).contains(&format!(" {said} "))) {
            return Some(Panel::Picture);
        }
        let shows = |quantity: Quantity| {
            let plot = quantity.plot(report, View::default());
            let mut labels = plot.lines.iter().map(|line| plot.unit.show(line.values[report.index_at(t_s)]));
            labels.any(|label| label == said || label.starts_with(&format!("{said} ")))
        };
        self.charts.iter().position(|chart| chart.quantity(report).is_some_and(shows)).map(Panel::Chart)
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

    /// In a word, for a tab.
    pub fn label(self) -> &'static str {
        match self {
            Self::Tps => "TPS",
            Self::Lag => "Lag",
            Self::Horizon => "Horizon",
            Self::DeadVersions => "Dead rows",
            Self::TableSize => "Size",
            Self::RetainedWal => "Kept WAL",
            Self::Workers | Self::Apply => "Apply",
            Self::Syncs => "Syncs",
        }
    }

    /// What its lines are of. The timeline of table syncs has none.
    pub fn quantity(self, report: &Report) -> Option<Quantity> {
        Some(match self {
            Self::Tps => Quantity::Tps,
            Self::Lag => Quantity::lag_of(report),
            Self::Horizon => Quantity::HorizonAge,
            Self::DeadVersions => Quantity::DeadVersions,
            Self::TableSize => Quantity::TableSize,
            Self::RetainedWal => Quantity::RetainedWal,
            Self::Workers => Quantity::Workers,
            Self::Apply => Quantity::ApplyRate,
            Self::Syncs => return None,
        })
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
