//! Reads a lesson, naming the step and the cause of each thing that is wrong.

pub(crate) mod scene;

use std::sync::Arc;

use pghorizon_scenario::limits;
use serde_json::Value;

use self::scene::Stage;
use crate::reader::Reader;
use crate::{Condition, FORMAT, Goal, Lesson, Prediction, Problem, Scene, Step, Task, Term, toml};

/// As much of a lesson as could be read.
#[derive(Default)]
pub(crate) struct Draft {
    title: String,
    summary: String,
    /// `None` for a step whose scene cannot be played.
    pub steps: Vec<Option<Step>>,
}

impl Draft {
    pub(crate) fn read(value: &Value, problems: &mut Vec<Problem>) -> Option<Self> {
        let mut reader = Reader::new(value, "the lesson".into(), problems)?;
        // Nothing else can be trusted to mean what it does here.
        reader.read(|fields| fields.format(FORMAT))?;
        reader.require(&["format"]);
        let steps =
            reader.read(|fields| fields.list("step", limits::LESSON_STEPS.max))?.filter(|steps| !steps.is_empty());
        let steps = reader.check(steps.ok_or("it has no [[step]]; is it a scenario rather than a lesson?".into()))?;
        let (title, summary, terms) = (reader.needed_text("title"), reader.text("summary"), reader.terms());
        let stage = Stage::read(&mut reader, &Stage::Absent);
        reader.finish();
        let steps = (1..).zip(steps).map(|(number, value)| step(number, value, &stage, &terms, problems));
        Some(Self { title, summary, steps: steps.collect() })
    }

    pub(crate) fn lesson(self) -> Option<Lesson> {
        Some(Lesson { title: self.title, summary: self.summary, steps: self.steps.into_iter().collect::<Option<_>>()? })
    }
}

impl Lesson {
    /// The error is its first problem. [`crate::check`] gives them all.
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let mut problems = Vec::new();
        let lesson = Draft::read(&toml::read(text)?, &mut problems).and_then(Draft::lesson);
        lesson.filter(|_| problems.is_empty()).ok_or_else(|| problems.swap_remove(0))
    }
}

pub(crate) fn place(number: usize, title: &str) -> String {
    if title.is_empty() { format!("step {number}") } else { format!("step {number} ({title})") }
}

fn step(number: usize, value: &Value, stage: &Stage, terms: &[Arc<Term>], problems: &mut Vec<Problem>) -> Option<Step> {
    let mut reader = Reader::new(value, place(number, ""), problems)?;
    let title = reader.needed_text("title");
    reader.fields.place = place(number, &title);
    let stage = Stage::read(&mut reader, stage);
    let [has_question, has_goal] = ["question", "goal"].map(|key| reader.fields.has(key));
    if has_question && has_goal {
        reader.fault("a step has a \"question\" or a \"goal\", not both");
        return None;
    }
    let (scene, is_playable) = stage.scene(&mut reader, has_goal)?;
    let text = reader.prose("text", &scene, terms);
    let task = match (has_question, has_goal) {
        (true, _) => Task::Predict(prediction(&mut reader, &scene, terms)),
        (_, true) => Task::Reach(Goal {
            checks: reader.checks(&scene),
            hint: reader.prose("hint", &scene, terms),
            explanation: reader.prose("explanation", &scene, terms),
        }),
        _ => Task::Read,
    };
    // So that a mistyped one is answered with the right spelling.
    reader.fields.take("question");
    reader.fields.take("goal");
    reader.finish();
    is_playable.then_some(Step { title, text, scene, task })
}

fn prediction(reader: &mut Reader, scene: &Scene, terms: &[Arc<Term>]) -> Prediction {
    let before = reader.problems();
    let choices = reader.texts("choices");
    if choices.len() < 2 && reader.problems() == before {
        reader.fault("a question needs two or more \"choices\"");
    }
    let last = if choices.len() < 2 { i64::MAX } else { choices.len() as i64 };
    let answer = reader.read(|fields| fields.need("answer", |fields, key| fields.integer(key, 1, last)));
    Prediction {
        question: reader.needed_text("question"),
        answer: answer.map_or(0, |answer| answer as usize - 1),
        proof: reader.texts("proof").iter().filter_map(|text| reader.check(Condition::parse(text, scene))).collect(),
        explanation: reader.prose("explanation", scene, terms),
        choices,
    }
}
