//! What a slider, a lesson or the axis of a sweep reads and sets.
//!
//! A control is any path, or `node.NAME.workers`. That is no value of a file: it stands for the unreleased
//! parallel-apply patch and its number of workers together, and 0 is a released server.

use super::shortcuts::{START_S, WORKERS};
use crate::{Field, Problem, Problems, Scenario, Value, limits, path};

impl Scenario {
    /// The node of a control `node.NAME.workers`, which sets the parallel-apply patch and its workers together.
    pub fn workers_node(&self, control: &str) -> Option<&str> {
        let typed = control.strip_prefix("node.")?.strip_suffix(".workers")?;
        let mut names = self.model().nodes.iter().map(|node| node.name.as_str());
        names.find(|name| *name == typed || path::key(name) == typed)
    }

    /// [`Self::field`] for a path or for `node.NAME.workers`.
    pub fn control_field(&self, control: &str) -> Result<&'static Field, Problem> {
        match self.workers_node(control) {
            Some(node) => self.field(&format!("node.{}.{WORKERS}", path::key(node))),
            None => self.field(control),
        }
    }

    /// The value of a path or of `node.NAME.workers` at a time, or else before any event.
    pub fn control_value(&self, control: &str, at_s: Option<f64>) -> Option<Value> {
        match (self.workers_node(control), at_s) {
            (Some(node), _) => Some(Value::Number(self.workers_at(node, at_s.unwrap_or(START_S)).into())),
            (None, Some(at_s)) => self.get_at(control, at_s),
            (None, None) => self.get(control),
        }
    }

    /// Sets a path or `node.NAME.workers` by an event at a time, or else for the whole run as [`Self::adjust`] does.
    pub fn adjust_control(&self, control: &str, value: &str, at_s: Option<f64>) -> Result<Self, Problems> {
        match (self.workers_node(control), at_s) {
            (Some(node), Some(at_s)) => self.with_workers_at(at_s, node, workers(control, value)?),
            (Some(node), None) => self.with_workers(node, workers(control, value)?),
            (None, Some(at_s)) => self.with_all_at(at_s, &[(control, value)]),
            (None, None) => self.adjust(control, value),
        }
    }

    /// [`Self::with_all`] for paths and for `node.NAME.workers`, which is set last.
    pub fn with_controls(&self, values: &[(&str, &str)]) -> Result<Self, Problems> {
        let (workers, paths): (Vec<_>, Vec<_>) =
            values.iter().copied().partition(|(control, _)| self.workers_node(control).is_some());
        let start = if paths.is_empty() { self.clone() } else { self.with_all(paths)? };
        workers.into_iter().try_fold(start, |scenario, (control, value)| scenario.adjust_control(control, value, None))
    }
}

fn workers(control: &str, text: &str) -> Result<u32, Problem> {
    let workers = text.trim().parse::<u32>().ok().filter(|&workers| workers as usize <= limits::WORKERS.max);
    let refusal = || Problem::new(format!("give a whole number from 0 to {}", limits::WORKERS.max)).at(None, control);
    workers.ok_or_else(refusal)
}
