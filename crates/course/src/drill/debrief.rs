//! How an attempt went, beside the best one and beside doing nothing.

use pghorizon_analysis::words::{duration, plural};
use pghorizon_analysis::{Measure, Moment, Output, Progress, Report, Trial};
use pghorizon_playground::chart::{Line, Plot, Stroke, Tone};
use pghorizon_scenario::path::Path;
use pghorizon_scenario::{Scenario, Section};
use pghorizon_sim::output::{Kind, Stall};

use super::case::monitored;
use super::{Attempt, Case};

/// A new copy is followed for this long.
const LONGEST_COPY: &str = "7d";

#[derive(Clone, Debug)]
pub struct Debrief {
    pub own: Report,
    /// The solution, taken at the alert.
    pub best: Report,
    /// Doing nothing.
    pub idle: Report,
    /// All three on the first chart, by the line in which the solution makes most difference.
    pub overlay: Plot,
    pub grade: Grade,
    /// What the learner's run has lost for good, in sentences.
    pub losses: Vec<String>,
}

/// From worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Unresolved,
    /// The goal is met, but the cause was not named.
    Lucky,
    /// It is resolved, with actions that were not needed.
    Untidy,
    Resolved,
}

impl Grade {
    pub fn passes(self) -> bool {
        self >= Self::Untidy
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Unresolved => "Not resolved",
            Self::Lucky => "Fixed, but you did not name the cause",
            Self::Untidy => "Resolved, with steps that were not needed",
            Self::Resolved => "Resolved",
        }
    }
}

impl Case {
    /// It takes several runs, inside a [`pghorizon_analysis::Job`].
    pub async fn debrief(&self, attempt: &Attempt) -> Result<Debrief, String> {
        let own = self.run(&attempt.taken).await?;
        let is_tidy = attempt.taken.iter().all(|(index, _)| self.actions[*index].solves);
        let grade = match (self.is_met(&own), attempt.cause == Some(self.cause), is_tidy) {
            (false, ..) => Grade::Unresolved,
            (true, false, _) => Grade::Lucky,
            (true, true, false) => Grade::Untidy,
            (true, true, true) => Grade::Resolved,
        };
        let (best, idle) = (self.run(&self.solution(self.alert_s)).await?, self.run(&[]).await?);
        let overlay =
            Plot { flags: self.flags(&attempt.taken), ..self.overlay([&own, &best, &idle]).unwrap_or_default() };
        Ok(Debrief { losses: self.losses(&own).await, own, best, idle, overlay, grade })
    }

    fn overlay(&self, reports: [&Report; 3]) -> Option<Plot> {
        let [own, best, idle] = reports.map(|report| monitored(self.flow.charts[0], report));
        let (own, best, idle) = (own?, best?, idle?);
        let values = |plot: &Plot, label: &str| Some(plot.lines.iter().find(|it| it.label == label)?.values.clone());
        let gain = |line: &Line| {
            let best = values(&best, &line.label).unwrap_or_default();
            best.iter()
                .zip(&line.values)
                .map(|(best, idle)| (best - idle).abs())
                .filter(|gap| gap.is_finite())
                .sum::<f64>()
        };
        let label = &idle.lines.iter().rev().max_by(|a, b| gain(a).total_cmp(&gain(b)))?.label;
        let line = |name: &str, tone, stroke, plot| Some(Line::new(name.into(), tone, stroke, values(plot, label)?));
        let lines = vec![
            line("doing nothing", Tone::Bad, Stroke::Pinned, &idle)?,
            line("best response", Tone::Good, Stroke::Pinned, &best)?,
            line("your run", Tone::Ink, Stroke::Solid, &own)?,
        ];
        Some(Plot { title: format!("{}: {label}", own.title), lines, ..own.clone() })
    }

    async fn losses(&self, report: &Report) -> Vec<String> {
        let skipped = report.run.occurrences.iter().filter(|it| it.kind == Kind::Skipped).count();
        let mut losses = Vec::from_iter((skipped > 0).then(|| {
            format!("SKIP has lost {}: the subscriber has none of its changes.", plural(skipped as f64, "transaction"))
        }));
        for (index, subscription) in report.model().subscriptions.iter().enumerate() {
            if matches!(Moment::last(report).stall(index), Some(Stall::Dropped | Stall::SlotLost)) {
                let takes = copy_s(&self.flow.scenario, index).await;
                let takes = takes.map_or(String::new(), |copy_s| {
                    format!(" The model predicts that this takes {}.", duration(copy_s))
                });
                losses.push(format!(
                    "The slot of subscription {} is gone, so its tables must be copied again.{takes}",
                    subscription.name
                ));
            }
        }
        losses
    }
}

/// How long a subscription's initial copy would take, with the incident over.
async fn copy_s(scenario: &Scenario, index: usize) -> Option<f64> {
    let calm = (0..scenario.events().len()).try_fold(scenario.clone(), |scenario, _| scenario.remove_event(0)).ok()?;
    let copy_data = Path::of(Section::Subscription, &scenario.model().subscriptions[index].name).field("copy_data");
    let copying = calm.with_all([(&*copy_data, "true"), ("duration", LONGEST_COPY)]).ok()?;
    let report = Trial::default().run(copying, Progress::default()).await.ok()?;
    Output::of(report.model(), Measure::Sync, index).read(&report).number()
}
