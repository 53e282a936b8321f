//! What the visitor has chosen to sweep.

use std::cell::RefCell;

use pghorizon_analysis::Output;
use pghorizon_planner::{Axis, Sweep};
use pghorizon_scenario::{Scenario, path};

const WORKERS: &str = "max_parallel_apply_workers_per_subscription";
/// Up to this many figures, a sweep reads every cheap output, so that showing another takes no new runs.
const SPARE_FIGURES: usize = 200_000;

#[derive(Clone, Default, PartialEq)]
pub struct Choice {
    /// A path and its values, across and then up. An empty second path makes a curve.
    pub axes: [(String, String); 2],
    pub output: String,
}

thread_local! {
    /// Outlives the view, so that opening a cell and coming back loses nothing.
    static LAST: RefCell<Option<Choice>> = const { RefCell::new(None) };
}

impl Choice {
    pub fn last() -> Option<Self> {
        LAST.with_borrow(Clone::clone)
    }

    pub fn remember(&self) {
        LAST.set(Some(self.clone()));
    }

    /// The same where it suits the scenario, and otherwise a first sweep that does.
    pub fn suited(chosen: Option<&Self>, scenario: &Scenario) -> Self {
        let suits = |choice: &&Self| {
            choice.axes.iter().all(|(path, _)| path.is_empty() || scenario.field(path).is_ok())
                && Output::find(scenario.model(), &choice.output).is_ok()
        };
        chosen.filter(suits).cloned().unwrap_or_else(|| {
            let (x, y) = Sweep::default_paths(scenario);
            let output = Sweep::default_output(scenario).map(|output| output.path).unwrap_or_default();
            Self { axes: [usual(scenario, x), usual(scenario, y.unwrap_or_default())], output }
        })
    }

    pub fn sweep(&self, scenario: &Scenario) -> Result<Sweep, String> {
        let scenario = self.patched(scenario).unwrap_or(scenario.clone());
        let [x, y] = self.axes.each_ref().map(|(path, values)| Axis::new(&scenario, path, values));
        let (x, y) = (x?, (!self.axes[1].0.is_empty()).then_some(y).transpose()?);
        let cells = x.values.len() * y.as_ref().map_or(1, |y| y.values.len());
        let mut outputs = Output::all(scenario.model());
        let has_room = cells.saturating_mul(outputs.len()) <= SPARE_FIGURES;
        outputs.retain(|output| output.path == self.output || (has_room && !output.is_costly()));
        Sweep::new(scenario, x, y, outputs)
    }

    /// Like the Playground's control, an axis of workers turns on the patch that makes them work.
    pub fn patched(&self, scenario: &Scenario) -> Option<Scenario> {
        let (workers, _) = self.axes.iter().find(|(path, _)| path.ends_with(WORKERS))?;
        let node = path::split(workers).ok()?.get(1)?.clone();
        (scenario.workers(&node) == 0).then(|| scenario.with_workers(&node, 2).ok()).flatten()
    }
}

/// A path with values worth a first look.
pub fn usual(scenario: &Scenario, path: String) -> (String, String) {
    let values = Axis::usual_values(scenario, &path).unwrap_or_default();
    (path, values)
}

/// Every path that can be swept, the main ones first.
pub fn paths(scenario: &Scenario) -> Vec<String> {
    let mut paths = scenario.paths();
    paths.retain(|path| Axis::usual_values(scenario, path).is_some());
    let (mut main, rest): (Vec<_>, Vec<_>) =
        paths.into_iter().partition(|path| scenario.field(path).is_ok_and(|field| field.main));
    main.extend(rest);
    main
}
