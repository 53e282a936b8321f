//! A trainer's file, which is a lesson or a drill, and the check of it.

use pghorizon_analysis::Progress;
use pghorizon_analysis::words::plural;
use pghorizon_scenario::Problems;

use crate::read::Draft;
use crate::{Drill, Lesson, Problem, doubts, toml};

/// Enough to fix a file in one go, and few enough to read.
const MOST_PROBLEMS: usize = 100;

#[derive(Clone, Debug)]
pub enum Material {
    Lesson(Lesson),
    /// A file with an `alert` or an `[[action]]`.
    Drill(Drill),
}

impl Material {
    /// Reads a file without running it.
    pub fn parse(text: &str) -> Result<Self, Problems> {
        let (value, mut problems) = (toml::read(text)?, Vec::new());
        let material = match Drill::is_in(&value) {
            true => Drill::read(value, &mut problems)
                .inspect(|drill| drop(drill.read_case(1, &mut problems)))
                .map(Self::Drill),
            false => Draft::read(&value, &mut problems).and_then(Draft::lesson).map(Self::Lesson),
        };
        material.filter(|_| problems.is_empty()).ok_or(Problems(problems))
    }

    pub fn title(&self) -> &str {
        match self {
            Self::Lesson(lesson) => &lesson.title,
            Self::Drill(drill) => &drill.title,
        }
    }

    /// What it means that [`check`] has found nothing.
    pub fn assurance(&self) -> String {
        match self {
            Self::Lesson(lesson) => {
                format!(
                    "{}; every proof holds, and every solution meets its goal",
                    plural(lesson.steps.len() as f64, "step")
                )
            }
            Self::Drill(_) => format!(
                "with each of {} seeds the clues can be seen, the solution meets the goal, and no other single \
                 action does",
                Drill::SEEDS
            ),
        }
    }

    pub fn summary(&self) -> &str {
        match self {
            Self::Lesson(lesson) => &lesson.summary,
            Self::Drill(drill) => &drill.summary,
        }
    }
}

/// All that is wrong with a file. It reads the file, and then runs each step or case that can be run.
pub async fn check(text: &str, progress: Progress) -> Vec<Problem> {
    let mut problems = Vec::new();
    match toml::read(text) {
        Err(problem) => problems.push(problem),
        Ok(value) if Drill::is_in(&value) => {
            if let Some(drill) = Drill::read(value, &mut problems) {
                problems.extend(drill.check(progress).await);
            }
        }
        Ok(value) => {
            let steps = Draft::read(&value, &mut problems).unwrap_or_default().steps;
            for (number, step) in (1..).zip(&steps).filter_map(|(number, step)| Some((number, step.as_ref()?))) {
                problems.extend(doubts::of_step(number, step).await);
                progress.set(number as f64 / steps.len() as f64);
            }
            let step =
                |problem: &Problem| problem.path.strip_prefix("step ")?.split([' ', ',']).next()?.parse::<usize>().ok();
            problems.sort_by_key(step);
        }
    }
    if problems.len() > MOST_PROBLEMS {
        let more = problems.split_off(MOST_PROBLEMS).len();
        problems.push(Problem::new(format!("and {more} more")));
    }
    problems
}
