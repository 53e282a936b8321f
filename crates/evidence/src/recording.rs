//! Curves over time, whether recorded or predicted.

use pghorizon_sim::Run;
use serde::Deserialize;

/// Readings at the end of each interval. A curve that was not recorded is empty.
///
/// Every study names its parts alike: the workloads `orders` and then `local`, the subscription `feed`, and the nodes
/// `pub` and then `sub`.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Recording {
    pub interval_s: f64,
    pub publisher_tps: Vec<f64>,
    pub subscriber_tps: Vec<f64>,
    pub lag_txns: Vec<f64>,
    pub applied_tps: Vec<f64>,
    pub slot_xmin: Vec<f64>,
    pub feedback_xmin: Vec<f64>,
}

impl Default for Recording {
    fn default() -> Self {
        Self::of(&Run::default(), 1.0)
    }
}

impl Recording {
    /// What recording a run would have given.
    pub(crate) fn of(run: &Run, interval_s: f64) -> Self {
        fn curve<R>(parts: &[Vec<R>], part: usize, get: fn(&R) -> f64) -> Vec<f64> {
            parts.get(part).map_or_else(Vec::new, |readings| readings.iter().map(get).collect())
        }
        Self {
            interval_s,
            publisher_tps: curve(&run.workloads, 0, |reading| reading.tps),
            subscriber_tps: curve(&run.workloads, 1, |reading| reading.tps),
            lag_txns: curve(&run.subscriptions, 0, |reading| reading.lag_txns),
            applied_tps: curve(&run.subscriptions, 0, |reading| reading.applied_tps),
            slot_xmin: curve(&run.nodes, 1, |reading| reading.conflict_slot_xmin),
            feedback_xmin: curve(&run.standbys, 0, |reading| reading.feedback_xmin),
        }
    }

    /// The readings whose intervals lie between two times.
    pub(crate) fn between<'a>(&self, curve: &'a [f64], from_s: f64, to_s: f64) -> &'a [f64] {
        let index = |t_s: f64| ((t_s / self.interval_s).round() as usize).min(curve.len());
        &curve[index(from_s)..index(to_s)]
    }

    /// The times at which a curve was first seen to have changed.
    pub(crate) fn moves_s(&self, curve: &[f64]) -> Vec<f64> {
        (1..curve.len()).filter(|&at| curve[at] != curve[at - 1]).map(|at| (at + 1) as f64 * self.interval_s).collect()
    }
}
