//! Curves over time, whether recorded or predicted, and the marks that show a case's measurements on a chart.

use pghorizon_sim::Run;
use serde::Deserialize;

use crate::Preset;
use crate::figure::Figure;
use crate::trial::unpatched_drain_s;

/// Readings at the end of each interval. A curve that was not recorded is empty.
///
/// Every study names its parts alike: the workloads `orders` and then `local`, the subscription `feed`, and the nodes
/// `pub` and then `sub`.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recording {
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
    pub fn of(run: &Run, interval_s: f64) -> Self {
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
    pub fn between<'a>(&self, curve: &'a [f64], from_s: f64, to_s: f64) -> &'a [f64] {
        let index = |t_s: f64| ((t_s / self.interval_s).round() as usize).min(curve.len());
        &curve[index(from_s)..index(to_s)]
    }

    /// The times at which a curve was first seen to have changed.
    pub fn moves_s(&self, curve: &[f64]) -> Vec<f64> {
        (1..curve.len()).filter(|&at| curve[at] != curve[at - 1]).map(|at| (at + 1) as f64 * self.interval_s).collect()
    }
}

/// Measurements of one series of a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Marks {
    /// Such as `workload.orders.tps`.
    pub path: &'static str,
    pub marks: Vec<Mark>,
    /// How their place was worked out, where it was not measured as such.
    pub basis: Option<&'static str>,
}

/// A mean over a span, or a reading where the span is empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mark {
    pub from_s: f64,
    pub to_s: f64,
    pub value: f64,
}

const PUBLISHER_TPS: &str = "workload.orders.tps";
const LAG: &str = "subscription.feed.lag_txns";

impl Preset<'_> {
    /// What was measured, to draw over the prediction.
    pub fn marks(&self) -> Vec<Marks> {
        let mut all: Vec<Marks> = Vec::new();
        let is_ratio = self.case.points.iter().any(|point| point.figure == Figure::Speedup);
        let basis =
            is_ratio.then_some("where the backlog would end, by the model's unpatched time and the measured speed-up");
        let mut add = |path, from_s, to_s, value| {
            let mark = Mark { from_s, to_s, value };
            match all.iter_mut().find(|marks| marks.path == path) {
                Some(marks) => marks.marks.push(mark),
                None => all.push(Marks { path, marks: vec![mark], basis }),
            }
        };
        let (recording, duration_s) = (&self.case.recording, self.scenario().model().duration_s);
        let per_second = (1.0 / recording.interval_s).ceil() as usize;
        for (path, curve) in [(PUBLISHER_TPS, &recording.publisher_tps), (LAG, &recording.lag_txns)] {
            for (index, &value) in curve.iter().enumerate().skip(per_second - 1).step_by(per_second) {
                let t_s = (index + 1) as f64 * recording.interval_s;
                add(path, t_s, t_s, value);
            }
        }
        // Just after each report, the age that feedback holds is the delay.
        let delay_s = self.scenario().model().standbys.first().map_or(0.0, |it| it.settings.recovery_min_apply_delay_s);
        for t_s in recording.moves_s(&recording.feedback_xmin) {
            add("node.pub.horizon_age_s", t_s, t_s, delay_s);
        }
        for point in &self.case.points {
            let (from_s, to_s) = (point.from_s, point.to_s.unwrap_or(duration_s));
            match (point.figure, point.measured) {
                (Figure::PublisherTps, Some(tps)) => add(PUBLISHER_TPS, from_s, to_s, tps),
                (Figure::SubscriberTps, Some(tps)) => add("workload.local.tps", from_s, to_s, tps),
                (Figure::DrainS, Some(drain_s)) => add(LAG, from_s + drain_s, from_s + drain_s, 0.0),
                (Figure::Speedup, Some(ratio)) => {
                    if let Ok(Some(serial_s)) = unpatched_drain_s(self.scenario().model(), point) {
                        add(LAG, from_s + serial_s / ratio, from_s + serial_s / ratio, 0.0);
                    }
                }
                (Figure::WalBytes, Some(bytes)) => add("node.pub.wal_bytes_per_s", 0.0, duration_s, bytes / duration_s),
                (Figure::TableBytes, Some(bytes)) => add("node.sub.table_bytes", to_s, to_s, bytes),
                (Figure::SyncS, Some(t_s)) => add("subscription.feed.tables_pending", t_s, t_s, 0.0),
                _ => {}
            }
        }
        all
    }
}
