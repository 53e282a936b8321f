//! One value of a scenario that the reader may change.

use pghorizon_scenario::{Kind, Problems, Scenario};

#[derive(Clone, Debug)]
pub struct Control {
    pub path: String,
    pub label: String,
    pub help: String,
    /// As they would be typed after `--set PATH=`.
    pub values: Vec<String>,
    /// The index of the value that the scene has.
    pub start: usize,
}

impl Control {
    /// An empty `label`, `help` or `values` is filled in from the path's field.
    pub(crate) fn complete(mut self, scenario: &Scenario) -> Result<Self, String> {
        let field = scenario.field(&self.path).ok();
        if self.values.is_empty() && field.is_some_and(|field| matches!(field.kind, Kind::Bool)) {
            self.values = vec!["false".into(), "true".into()];
        }
        if self.values.len() < 2 {
            return Err("it needs two or more \"values\" to choose from".into());
        }
        // The ends are where a value is out of range.
        for end in [0, self.values.len() - 1] {
            self.apply(scenario, end).map_err(|problems| problems.to_string())?;
        }
        let parser = scenario.control_field(&self.path).map_err(|problem| problem.to_string())?;
        let values = self.values.iter().map(|text| parser.parse(text).map_err(|problem| problem.to_string()));
        let (values, now) = (values.collect::<Result<Vec<_>, _>>()?, scenario.control_value(&self.path, None));
        // A limit of -1 is the same as none.
        let changes_nothing =
            |index: &usize| self.apply(scenario, *index).is_ok_and(|it| it.model() == scenario.model());
        let start = values.iter().position(|value| Some(value) == now.as_ref());
        let start = start.or_else(|| [0, values.len() - 1].into_iter().find(changes_nothing));
        self.start = start.ok_or("the value that the scene starts with must be among its \"values\"")?;
        if self.label.is_empty() {
            self.label = field.map_or("Parallel workers (unreleased patch)", |field| field.name()).into();
        }
        if self.help.is_empty() {
            self.help = field.map_or("0 means no patch, as in released versions.", |field| field.help).into();
        }
        Ok(self)
    }

    pub fn is_switch(&self) -> bool {
        self.values == ["false", "true"]
    }

    pub(crate) fn apply(&self, scenario: &Scenario, index: usize) -> Result<Scenario, Problems> {
        scenario.with_controls(&[(&self.path, &self.values[index])])
    }
}
