//! The marks that show a case's measurements on a chart.

use crate::Preset;
use crate::figure::Figure;
use crate::trial::unpatched_drain_s;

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
