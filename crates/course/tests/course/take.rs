//! Takes a lesson as a reader would.

use pghorizon_analysis::Report;
use pghorizon_course::{Lesson, Played, Prose, Scene, Span, Step, Task};

/// Plays a step's scene as the reader finds it, or after its solution or its revealed steps.
pub fn play<T>(step: &Step, to_the_end: bool, look: impl FnOnce(Played) -> T) -> T {
    match &step.scene {
        Scene::Flow(flow) => {
            let scenario = flow.with(&if to_the_end { flow.solution.clone() } else { flow.start() }).unwrap();
            look(Played::Flow(&Report::new(&scenario, None).unwrap()))
        }
        Scene::Rows(rows) => {
            look(Played::Rows(&rows.with(if to_the_end { &rows.sequel } else { &[] }).play().unwrap()))
        }
    }
}

pub fn plain(prose: &Prose, played: Played) -> String {
    let text = |span: &Span| match span {
        Span::Text(text)
        | Span::Strong(text)
        | Span::Code(text)
        | Span::Link { text, .. }
        | Span::Term { text, .. } => text.clone(),
        Span::Figure(measure) => measure.say(played),
    };
    prose.0.iter().map(|paragraph| paragraph.spans.iter().map(text).collect::<String>() + "\n").collect()
}

/// Whatever in a lesson the simulation does not bear out.
pub fn faults(lesson: &Lesson) -> Vec<String> {
    let mut faults = Vec::new();
    for step in &lesson.steps {
        let mut expect = |holds: bool, fault: &str| {
            if !holds {
                faults.push(format!("{} / {}: {fault}", lesson.title, step.title));
            }
        };
        match &step.task {
            Task::Read => {}
            Task::Predict(prediction) => {
                expect(!prediction.proof.is_empty(), "its answer has no proof");
                expect(play(step, true, |played| prediction.is_borne_out(played)), "its answer is wrong");
            }
            Task::Reach(goal) => {
                expect(!play(step, false, |played| goal.is_met(played)), "its goal is met at the start");
                expect(play(step, true, |played| goal.is_met(played)), "its solution misses the goal");
            }
        }
    }
    faults
}
