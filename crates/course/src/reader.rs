//! Reads the keys of one table, and goes on after a problem, so that a file reports all of its problems at once.

use std::sync::Arc;

use pghorizon_rows::fields::Fields;
use pghorizon_scenario::{limits, units};
use serde_json::{Map, Value};

use crate::{Condition, Problem, Prose, Scene, Term, glossary, toml};

pub(crate) const LIST: usize = limits::LESSON_LIST.max;

/// A key that is faulty reads as if it were absent.
pub(crate) struct Reader<'a, 'p> {
    pub fields: Fields<'a>,
    problems: &'p mut Vec<Problem>,
}

impl<'a, 'p> Reader<'a, 'p> {
    pub(crate) fn new(value: &'a Value, place: String, problems: &'p mut Vec<Problem>) -> Option<Self> {
        let fields = Fields::of(value, place).map_err(|problem| problems.push(problem)).ok()?;
        Some(Self { fields, problems })
    }

    /// A reader of a table within this one.
    pub(crate) fn within<'b>(&mut self, value: &'b Value, place: String) -> Option<Reader<'b, '_>> {
        Reader::new(value, place, self.problems)
    }

    /// How many problems the whole file has had so far.
    pub(crate) fn problems(&self) -> usize {
        self.problems.len()
    }

    pub(crate) fn fault(&mut self, cause: impl Into<String>) {
        self.problems.push(self.fields.problem(cause));
    }

    /// The value, or else `None` with the cause noted.
    pub(crate) fn check<T>(&mut self, result: Result<T, String>) -> Option<T> {
        result.map_err(|cause| self.fault(cause)).ok()
    }

    pub(crate) fn read<T>(&mut self, read: impl FnOnce(&mut Fields<'a>) -> Result<T, Problem>) -> Option<T> {
        read(&mut self.fields).map_err(|problem| self.problems.push(problem)).ok()
    }

    /// Notes each of these keys that is absent.
    pub(crate) fn require(&mut self, keys: &[&str]) {
        for key in keys.iter().filter(|key| !self.fields.has(key)).collect::<Vec<_>>() {
            self.fault(format!("{key:?} is missing"));
        }
    }

    pub(crate) fn text(&mut self, key: &'static str) -> String {
        self.read(|fields| fields.text(key)).unwrap_or_default()
    }

    pub(crate) fn needed_text(&mut self, key: &'static str) -> String {
        let text = self.read(|fields| {
            fields.need(key, |fields, key| Ok(Some(fields.text(key)?).filter(|it| !it.trim().is_empty())))
        });
        text.unwrap_or_default()
    }

    pub(crate) fn flag(&mut self, key: &'static str) -> bool {
        self.read(|fields| fields.flag(key)).flatten().unwrap_or(false)
    }

    pub(crate) fn time_s(&mut self, key: &'static str) -> Option<f64> {
        let text = toml::spell(self.fields.take(key)?);
        self.check(units::parse_duration(&text).map_err(|problem| format!("in {key:?}, {problem}")))
    }

    pub(crate) fn list(&mut self, key: &'static str, limit: usize) -> &'a [Value] {
        self.read(|fields| fields.list(key, limit)).flatten().unwrap_or_default()
    }

    pub(crate) fn texts(&mut self, key: &'static str) -> Vec<String> {
        self.list(key, LIST).iter().map(toml::spell).collect()
    }

    pub(crate) fn table(&mut self, key: &'static str) -> Option<&'a Map<String, Value>> {
        let table = self.read(|fields| fields.read(key, "a table", Value::as_object)).flatten()?;
        let too_long = || format!("{key:?} has {} entries; the limit is {LIST}", table.len());
        self.check(Some(table).filter(|table| table.len() <= LIST).ok_or_else(too_long))
    }

    /// The built-in terms, and those of its `glossary`.
    pub(crate) fn terms(&mut self) -> Vec<Arc<Term>> {
        let own = self.table("glossary").map_or(Some(Vec::new()), glossary::terms);
        let own = self.check(own.ok_or_else(|| "write each entry of [glossary] as \"term\" = \"meaning\"".into()));
        [glossary::glossary(), &own.unwrap_or_default()].concat()
    }

    pub(crate) fn prose(&mut self, key: &'static str, scene: &Scene, terms: &[Arc<Term>]) -> Prose {
        let text = self.text(key);
        if limits::TEXT_BYTES.check(text.len()).is_err() {
            self.fault(format!("{key:?} is too long; the limit is {} bytes", limits::TEXT_BYTES.max));
            return Prose::default();
        }
        let (prose, causes) = Prose::parse(&text, scene, terms);
        causes.into_iter().for_each(|cause| self.fault(format!("in {key:?}, {cause}")));
        prose
    }

    /// The checks of its `goal`, each with its words.
    pub(crate) fn checks(&mut self, scene: &Scene) -> Vec<(String, Condition)> {
        let before = self.problems();
        let checks = self.table("goal").filter(|checks| !checks.is_empty());
        if checks.is_none() && self.problems() == before {
            self.fault("write each line of the goal as \"words\" = \"check\"");
        }
        let read = |(words, check): (&String, &Value)| {
            Some((words.clone(), self.check(Condition::parse(&toml::spell(check), scene))?))
        };
        checks.into_iter().flatten().filter_map(read).collect()
    }

    /// Notes each key that nothing has asked for.
    pub(crate) fn finish(self) {
        self.problems.extend(self.fields.unknown_keys());
    }
}
