//! A drill as one seed deals it, and what the learner may see of it.

use pghorizon_analysis::{Moment, Progress, Report};
use pghorizon_playground::chart::{Flag, Plot, Stroke, Tone, View};
use pghorizon_scenario::units::spell_duration;
use pghorizon_scenario::{EventEntry, Problems, Scenario, Section};

use super::Clue;
use crate::{Chart, Condition, Flow, Played, Prose};

#[derive(Clone, Debug)]
pub struct Case {
    /// The incident if nobody acts, its charts, and the picture that the debrief shows.
    pub flow: Flow,
    pub alert: Prose,
    pub alert_s: f64,
    /// The solution works if it is taken within this time of the alert.
    pub within_s: f64,
    /// In an order that the seed gives.
    pub causes: Vec<String>,
    /// An index into `causes`.
    pub cause: usize,
    pub clues: Vec<Clue>,
    /// In the order of their labels.
    pub actions: Vec<Action>,
    /// What must hold of the whole run.
    pub checks: Vec<(String, Condition)>,
    /// Its values are those of the run in which nobody acts.
    pub explanation: Prose,
}

/// Something that the learner can do, once.
#[derive(Clone, Debug)]
pub struct Action {
    /// Its place in the file, from 1.
    pub(super) number: usize,
    pub label: String,
    /// It may be empty.
    pub sql: String,
    /// Whether it is part of the solution.
    pub solves: bool,
    /// For the debrief.
    pub result: Prose,
    /// The event that it cuts short, and the path of that event's length.
    pub(super) ends: Option<(EventEntry, String)>,
    /// The values of the event that it adds.
    pub(super) event: Vec<(String, String)>,
}

impl Case {
    /// The scenario in which these actions are taken, each by its index and at its time.
    pub fn with(&self, taken: &[(usize, f64)]) -> Result<Scenario, Problems> {
        let mut scenario = self.flow.scenario.clone();
        for &(index, t_s) in taken {
            let Action { ends, event, .. } = &self.actions[index];
            if let Some((ended, length)) = ends {
                let (so_far_s, whole_s) = (t_s - ended.at_s, scenario.get(length).and_then(|value| value.number()));
                if so_far_s > 0.0 && whole_s.is_none_or(|whole_s| so_far_s < whole_s) {
                    scenario = scenario.with(length, &spell_duration(so_far_s))?;
                }
            }
            if !event.is_empty() {
                scenario = scenario.add_event(t_s, event)?;
            }
        }
        Ok(scenario)
    }

    /// The run of that, inside a [`pghorizon_analysis::Job`].
    pub async fn run(&self, taken: &[(usize, f64)]) -> Result<Report, String> {
        let scenario = self.with(taken).map_err(|problems| problems.to_string())?;
        Report::in_slices(scenario, Progress::default()).await.map_err(|why| why.to_string())
    }

    /// The actions that solve it, all at one time.
    pub fn solution(&self, t_s: f64) -> Vec<(usize, f64)> {
        (0..self.actions.len()).filter(|&index| self.actions[index].solves).map(|index| (index, t_s)).collect()
    }

    pub fn is_met(&self, report: &Report) -> bool {
        self.checks.iter().all(|(_, check)| check.holds(Played::Flow(report)))
    }

    /// The charts as monitoring has them at a moment: with no future, no run to compare with, and no event but the
    /// learner's own.
    pub fn monitoring(&self, report: &Report, t_s: f64, taken: &[(usize, f64)]) -> Vec<Plot> {
        let points = 1 + report.index_at(t_s.max(self.alert_s + self.within_s));
        let plot = |mut plot: Plot| {
            plot.x.truncate(points);
            plot.lines.iter_mut().for_each(|line| line.values.truncate(points));
            Plot { flags: self.flags(taken), ..plot.up_to(Moment::at(report, t_s).t_s) }
        };
        self.flow.charts.iter().filter_map(|chart| monitored(*chart, report)).map(plot).collect()
    }

    pub(super) fn flags(&self, taken: &[(usize, f64)]) -> Vec<Flag> {
        let own = taken.iter().map(|&(_, x)| Flag { x, label: "you acted".into(), tone: Tone::Muted });
        [Flag { x: self.alert_s, label: "alert".into(), tone: Tone::Bad }].into_iter().chain(own).collect()
    }

    /// The nodes that take queries, in the order of their names, since the file's order might tell.
    pub fn nodes(report: &Report) -> Vec<(usize, &str)> {
        let nodes = report.model().nodes.iter().enumerate().filter(|(_, node)| !node.is_consumer);
        let mut nodes: Vec<_> = nodes.map(|(index, node)| (index, node.name.as_str())).collect();
        nodes.sort_by_key(|(_, name)| *name);
        nodes
    }
}

/// A chart with no line that only a model could have. A dropped subscription has no lag, which is not a lag of 0.
pub(super) fn monitored(chart: Chart, report: &Report) -> Option<Plot> {
    let mut plot = chart.quantity(report)?.plot(report, View::default());
    plot.lines.retain(|line| line.stroke != Stroke::Dashed);
    for line in &mut plot.lines {
        let subscription = line.part.as_ref().filter(|part| part.section == Section::Subscription);
        if let Some(index) = subscription.and_then(|part| part.index(&report.scenario)) {
            let readings = line.values.iter_mut().zip(&report.run.subscriptions[index]);
            readings.filter(|(_, reading)| reading.has_slot == 0.0).for_each(|(value, _)| *value = f64::NAN);
        }
    }
    Some(plot)
}
