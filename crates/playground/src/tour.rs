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
        text: "Its clients get less and less done. The dashed line is what they would do with one setting, \
               retain_dead_tuples, turned off.",
    },
    Stop {
        place: "why-top",
        title: "The cause",
        text: "That setting keeps old versions of rows until replication has caught up, so that conflicts can be \
               detected. One worker cannot catch up, so they pile up and every query steps over them.",
    },
    Stop {
        place: "controls",
        title: "Your turn",
        text: "Give replication more hands: drag Split or Parallel workers to the right, until the line of sub is back \
               at the dashed one.",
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
        format!("The subscriber's clients now do {}. Every cure has its price, which the lessons weigh.", tps(own_tps))
    })
}
