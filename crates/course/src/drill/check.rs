//! Plays a drill with every seed, as a learner might, to see that it is fair.

use pghorizon_analysis::Progress;

use super::read::PLACE;
use super::{Case, Drill};
use crate::{Played, Problem, doubts};

impl Drill {
    /// One problem for each kind of fault in each place, with the first seed that shows it.
    pub(crate) async fn check(&self, progress: Progress) -> Vec<Problem> {
        let (mut problems, mut kinds) = (Vec::new(), Vec::new());
        for seed in 1..=Self::SEEDS {
            let mut read = Vec::new();
            let case = self.read_case(seed, &mut read);
            // A mistake in the file would be found again with each seed's names.
            let is_known = seed > 1 && kinds.iter().any(|(_, kind)| *kind == "read");
            let mut found: Vec<_> = read.into_iter().filter(|_| !is_known).map(|problem| ("read", problem)).collect();
            if let Some(case) = case {
                let unrunnable = |why| vec![("run", Problem::new(format!("it cannot be run: {why}")).at(None, PLACE))];
                found.extend(case.faults().await.unwrap_or_else(unrunnable));
            }
            found.retain(|(kind, problem)| !kinds.contains(&(problem.path.clone(), *kind)));
            for (kind, mut problem) in found {
                kinds.push((problem.path.clone(), kind));
                if seed > 1 || kind != "read" {
                    problem.message += &format!(" (seed {seed})");
                }
                problems.push(problem);
            }
            progress.set(seed as f64 / Self::SEEDS as f64);
        }
        problems
    }
}

impl Case {
    /// Each with a word for its kind.
    async fn faults(&self) -> Result<Vec<(&'static str, Problem)>, String> {
        let mut faults = Vec::new();
        let mut note = |kind, place: &str, cause: String| faults.push((kind, Problem::new(cause).at(None, place)));
        let (idle, late_s) = (self.run(&[]).await?, self.alert_s + self.within_s);
        if self.is_met(&idle) {
            note("idle", PLACE, "doing nothing meets the goal".into());
        }
        doubts::of_scene(&self.flow, &idle).into_iter().for_each(|cause| note("scene", PLACE, cause));
        if self.alert.figures().any(|figure| !figure.is_known_at(self.alert_s)) {
            note("alert", PLACE, "the alert has a value that monitoring could not know at that time".into());
        }
        for (t_s, when) in [(self.alert_s, "at the alert"), (late_s, "at the end of \"within\"")] {
            let solved = self.run(&self.solution(t_s)).await?;
            if let Some(missed) = doubts::missed(&self.checks, Played::Flow(&solved)) {
                note(when, PLACE, format!("{when}, {missed}"));
            }
            for clue in &self.clues {
                let cause = clue.fault(&idle, t_s).map(|cause| format!("{when}, {cause}"));
                cause.into_iter().for_each(|cause| note(when, &format!("clue {}", clue.number), cause));
            }
        }
        for (index, action) in self.actions.iter().enumerate().filter(|(_, action)| !action.solves) {
            if self.is_met(&self.run(&[(index, self.alert_s)]).await?) {
                let cause = format!("“{}” meets the goal, though it does not have solves = true", action.label);
                note("wrong", &format!("action {}", action.number), cause);
            }
        }
        Ok(faults)
    }
}
