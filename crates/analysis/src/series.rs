//! Every value over time, by its dotted path.

use pghorizon_sim::output::Reading;

use crate::{Report, path};

/// One value at each of the run's `t_s`.
pub struct Series<'a> {
    /// Such as `workload.orders.tps`, or `subscription.feed.part.0.lag_txns` for one subscription of a split.
    pub path: String,
    pub meaning: &'static str,
    len: usize,
    get: Box<dyn Fn(usize) -> f64 + 'a>,
}

impl Series<'_> {
    /// The value at `t_s[index]`.
    pub fn at(&self, index: usize) -> f64 {
        (self.get)(index)
    }

    pub fn values(&self) -> Vec<f64> {
        (0..self.len).map(&self.get).collect()
    }
}

impl Report {
    /// All series but `t_s`. Their values are read when asked for.
    pub fn series(&self) -> Vec<Series<'_>> {
        self.series_of(true)
    }

    /// The same without those of a split's single subscriptions.
    pub(crate) fn whole_series(&self) -> Vec<Series<'_>> {
        self.series_of(false)
    }

    fn series_of(&self, with_parts: bool) -> Vec<Series<'_>> {
        let (model, run) = (self.model(), &self.run);
        let mut all = Vec::new();
        for (index, workload) in model.workloads.iter().enumerate() {
            let prefix = path::of("workload", &workload.name);
            all.extend(of_part(&prefix, &run.workloads[index]));
            all.extend(self.baseline.iter().map(|baseline| Series {
                path: format!("{prefix}.baseline_tps"),
                meaning: "Transactions per second in the same scenario with retain_dead_tuples off.",
                len: run.t_s.len(),
                get: Box::new(move |at| baseline.workloads[index][at].tps),
            }));
        }
        for (index, subscription) in model.subscriptions.iter().enumerate() {
            let prefix = path::of("subscription", &subscription.name);
            all.extend(of_part(&prefix, &run.subscriptions[index]));
            for (part, readings) in run.parts[index].iter().enumerate().filter(|_| with_parts) {
                all.extend(of_part(&format!("{prefix}.part.{part}"), readings));
            }
        }
        for (node, readings) in model.nodes.iter().zip(&run.nodes) {
            all.extend(of_part(&path::of("node", &node.name), readings));
        }
        for (standby, readings) in model.standbys.iter().zip(&run.standbys) {
            all.extend(of_part(&path::of("standby", &standby.name), readings));
        }
        all
    }

    /// The values of the series with this path.
    pub fn values(&self, path: &str) -> Result<Vec<f64>, path::UnknownOutput> {
        path::find(self.series(), path, |series| &series.path).map(|series| series.values())
    }
}

fn of_part<'a, R: Reading>(prefix: &str, readings: &'a [R]) -> Vec<Series<'a>> {
    let series = R::METRICS.iter().map(|metric| Series {
        path: format!("{prefix}.{}", metric.name),
        meaning: metric.meaning,
        len: readings.len(),
        get: Box::new(|at| (metric.get)(&readings[at])),
    });
    series.collect()
}
