//! What the visitor has chosen to sweep.

use pghorizon_analysis::Output;
use pghorizon_planner::{Axis, Sweep};
use pghorizon_scenario::Scenario;

/// Up to this many values in all, a sweep reads every cheap output, so that showing another takes no new runs.
const SPARE_VALUES: usize = 200_000;

#[derive(Clone, Default, PartialEq)]
pub struct Choice {
    /// A path and its values, across and then up. An empty second path makes a curve.
    pub axes: [(String, String); 2],
    pub output: String,
}

impl Choice {
    /// The same where it suits the scenario, and otherwise a first sweep for that subscription.
    pub fn suited(chosen: Option<&Self>, scenario: &Scenario, subscription: usize) -> Self {
        let suits = |choice: &&Self| {
            choice.axes.iter().all(|(path, _)| path.is_empty() || scenario.control_field(path).is_ok())
                && Output::find(scenario.model(), &choice.output).is_ok()
        };
        chosen.filter(suits).cloned().unwrap_or_else(|| {
            let (x, y) = Sweep::default_paths(scenario, subscription);
            let output = Sweep::telling_output(scenario, subscription).map(|output| output.path).unwrap_or_default();
            Self { axes: [usual(scenario, x), usual(scenario, y.unwrap_or_default())], output }
        })
    }

    pub fn sweep(&self, scenario: &Scenario) -> Result<Sweep, String> {
        let [x, y] = self.axes.each_ref().map(|(path, values)| Axis::new(scenario, path, values));
        let (x, y) = (x?, (!self.axes[1].0.is_empty()).then_some(y).transpose()?);
        let cells = x.values.len() * y.as_ref().map_or(1, |y| y.values.len());
        let mut outputs = Output::all(scenario.model());
        let has_room = cells.saturating_mul(outputs.len()) <= SPARE_VALUES;
        outputs.retain(|output| output.path == self.output || (has_room && !output.is_costly()));
        Sweep::new(scenario.clone(), x, y, outputs)
    }
}

/// A path with values worth a first look.
pub fn usual(scenario: &Scenario, path: String) -> (String, String) {
    let values = Axis::usual_values(scenario, &path).unwrap_or_default();
    (path, values)
}
