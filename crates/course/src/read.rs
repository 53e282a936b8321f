//! Reads a lesson, naming the step and the cause of the first thing that is wrong.

mod scene;

use std::sync::Arc;

use pghorizon_rows::fields::Fields;
use pghorizon_scenario::{limits, tidy_text};
use serde_json::{Map, Value};

use self::scene::Stage;
use crate::{Condition, FORMAT, Goal, Lesson, Prediction, Problem, Prose, Scene, Step, Task, Term, glossary, toml};

const LIST: usize = limits::LESSON_LIST.max;

impl Lesson {
    pub fn parse(text: &str) -> Result<Self, Problem> {
        limits::LESSON_BYTES.check(text.len())?;
        let value = toml::parse(&tidy_text(text))?;
        let mut fields = Fields::of(&value, "the lesson".into())?;
        fields.need("format", |fields, _| fields.format(FORMAT))?;
        let steps = fields.list("step", limits::LESSON_STEPS.max)?.filter(|steps| !steps.is_empty());
        let steps =
            steps.ok_or_else(|| fields.problem("it has no [[step]]; is it a scenario rather than a lesson?"))?;
        let (title, summary) = (needed_text(&mut fields, "title")?, fields.text("summary")?);
        let own_terms = table(&mut fields, "glossary")?.map_or(Some(Vec::new()), glossary::terms);
        let own_terms =
            own_terms.ok_or_else(|| fields.problem("write each entry of [glossary] as \"term\" = \"meaning\""))?;
        let terms = [glossary::glossary(), &own_terms].concat();
        let stage = Stage::read(&mut fields, None)?;
        fields.finish(())?;
        let steps = steps.iter().enumerate().map(|(index, value)| step(index + 1, value, stage.as_ref(), &terms));
        Ok(Self { title, summary, steps: steps.collect::<Result<_, _>>()? })
    }
}

fn step(number: usize, value: &Value, stage: Option<&Stage>, terms: &[Arc<Term>]) -> Result<Step, Problem> {
    let mut fields = Fields::of(value, format!("step {number}"))?;
    let title = needed_text(&mut fields, "title")?;
    fields.place = format!("step {number} ({title})");
    let stage = Stage::read(&mut fields, stage)?;
    let stage = stage.ok_or_else(|| fields.problem("neither it nor the lesson has a \"scenario\" or a \"history\""))?;
    let has = |key| value.get(key).is_some();
    if has("question") && has("goal") {
        return Err(fields.problem("a step has a \"question\" or a \"goal\", not both"));
    }
    let scene = stage.scene(&mut fields, has("goal"))?;
    let mut reader = Reader { fields, scene: &scene, terms };
    let text = reader.prose("text")?;
    let task = match (has("question"), has("goal")) {
        (true, _) => Task::Predict(reader.prediction()?),
        (_, true) => Task::Reach(reader.goal()?),
        _ => Task::Read,
    };
    // So that a mistyped one is answered with the right spelling.
    reader.fields.take("question");
    reader.fields.take("goal");
    reader.fields.finish(())?;
    Ok(Step { title, text, scene, task })
}

/// Reads those parts of a step that speak of its scene.
struct Reader<'a> {
    fields: Fields<'a>,
    scene: &'a Scene,
    terms: &'a [Arc<Term>],
}

impl Reader<'_> {
    fn prose(&mut self, key: &'static str) -> Result<Prose, Problem> {
        let text = self.fields.text(key)?;
        limits::TEXT_BYTES.check(text.len()).map_err(|_| {
            self.fields.problem(format!("{key:?} is too long; the limit is {} bytes", limits::TEXT_BYTES.max))
        })?;
        Prose::parse(&text, self.scene, self.terms).map_err(|cause| self.fields.problem(format!("in {key:?}, {cause}")))
    }

    fn condition(&self, text: &str) -> Result<Condition, Problem> {
        Condition::parse(text, self.scene).map_err(|cause| self.fields.problem(cause))
    }

    fn prediction(&mut self) -> Result<Prediction, Problem> {
        let choices = texts(&mut self.fields, "choices")?;
        if choices.len() < 2 {
            return Err(self.fields.problem("a question needs two or more \"choices\""));
        }
        Ok(Prediction {
            question: needed_text(&mut self.fields, "question")?,
            answer: self.fields.need("answer", |fields, key| fields.integer(key, 1, choices.len() as i64))? as usize
                - 1,
            proof: texts(&mut self.fields, "proof")?
                .iter()
                .map(|text| self.condition(text))
                .collect::<Result<_, _>>()?,
            explanation: self.prose("explanation")?,
            choices,
        })
    }

    fn goal(&mut self) -> Result<Goal, Problem> {
        let checks = table(&mut self.fields, "goal")?.filter(|checks| !checks.is_empty());
        let checks =
            checks.ok_or_else(|| self.fields.problem("write each line of the goal as \"words\" = \"check\""))?;
        let check = |(words, check): (&String, &Value)| Ok((words.clone(), self.condition(&toml::spell(check))?));
        Ok(Goal {
            checks: checks.iter().map(check).collect::<Result<_, _>>()?,
            hint: self.prose("hint")?,
            explanation: self.prose("explanation")?,
        })
    }
}

fn needed_text(fields: &mut Fields, key: &'static str) -> Result<String, Problem> {
    fields.need(key, |fields, key| Ok(Some(fields.text(key)?).filter(|text| !text.trim().is_empty())))
}

fn texts(fields: &mut Fields, key: &'static str) -> Result<Vec<String>, Problem> {
    Ok(fields.list(key, LIST)?.unwrap_or_default().iter().map(toml::spell).collect())
}

fn table<'a>(fields: &mut Fields<'a>, key: &'static str) -> Result<Option<&'a Map<String, Value>>, Problem> {
    match fields.read(key, "a table", Value::as_object)? {
        Some(table) if table.len() > LIST => {
            Err(fields.problem(format!("{key:?} has {} entries; the limit is {LIST}", table.len())))
        }
        table => Ok(table),
    }
}
