//! What a step or a drill shows: a scenario with its charts, or a history of rows.

use pghorizon_analysis::Report;
use pghorizon_playground::Part;
use pghorizon_playground::chart::{Picture, Quantity};
use pghorizon_rows::History;
use pghorizon_scenario::{Problems, Scenario};

use crate::Control;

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
