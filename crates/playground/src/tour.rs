//! A newcomer's first minute, on the collapse.

use pghorizon_analysis::Report;
use pghorizon_analysis::words::tps;
use pghorizon_sim::Run;
use pghorizon_sim::model::Server;

/// The preset that the tour is about.
pub const PRESET: &str = "collapse";
/// The share of its unhindered throughput at which the subscriber counts as rescued.
const RESCUED: f64 = 0.8;

/// One stop of the tour.
pub struct Stop {
    /// The class of the element that it points at.
    pub place: &'static str,
    /// A few words.
    pub title: &'static str,
    /// Two or three sentences.
    pub text: &'static str,
}

/// The last one waits for the [`rescue`].
pub const STOPS: [Stop; 4] = [
    Stop {
        place: "topology",
        title: "Two servers",
        text: "The publisher, pub, takes orders. The subscriber, sub, keeps a copy of them by logical replication, and \
               has clients of its own.",
    },
    Stop {
        place: "tall",
        title: "The subscriber is in trouble",
        text: "Its clients' throughput keeps falling. The dashed line is what it would be with one setting, \
               retain_dead_tuples, turned off.",
    },
    Stop {
        place: "why-top",
        title: "The cause",
        text: "That setting keeps dead rows until replication has caught up, so that conflicts can be detected. One \
               apply worker cannot catch up, so dead rows pile up and slow every query that meets them.",
    },
    Stop {
        place: "controls",
        title: "Your turn",
        text: "Add apply workers: drag Split or Parallel workers to the right, until the subscriber's line is back at \
               the dashed one.",
    },
];

/// A sentence on it, once the subscriber's clients do well throughout the second half of the run.
pub fn rescue(report: &Report) -> Option<String> {
    let model = report.model();
    let subscriber = Server::Node(model.subscriptions.first()?.to);
    let workload = model.workloads.iter().position(|workload| workload.server == subscriber)?;
    let late_tps = |run: &Run| {
        let readings = &run.workloads[workload][run.t_s.len() / 2..];
        readings.iter().map(|reading| reading.tps).sum::<f64>() / readings.len() as f64
    };
    let (own_tps, unhindered_tps) = (late_tps(&report.run), late_tps(report.baseline.as_ref().unwrap_or(&report.run)));
    (own_tps > 0.0 && own_tps >= RESCUED * unhindered_tps).then(|| {
        format!("The subscriber's clients now do {}. Every remedy has a cost, as the lessons explain.", tps(own_tps))
    })
}
