//! What a run yields: readings at each output time, timelines of who did what, and totals.

mod occurrences;
mod readings;
pub(crate) mod sampler;
mod timeline;

pub use self::occurrences::{Invalidation, Kind, Occurrence, Pool, Round, StopCause, Subject, TableSync};
pub use self::readings::{
    Metric, NodeReading, Reading, Sampling, StandbyReading, SubscriptionReading, WorkloadReading,
};
pub use self::timeline::{Awaited, Bottleneck, CopyFault, Holder, Pin, Stall, Timeline, Timelines, WorkerState};
use crate::model::Limits;

/// The result of a run. Each list of readings is indexed as the model's parts are, then as `t_s` is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    /// The end of each output interval.
    pub t_s: Vec<f64>,
    pub nodes: Vec<Vec<NodeReading>>,
    pub standbys: Vec<Vec<StandbyReading>>,
    pub workloads: Vec<Vec<WorkloadReading>>,
    /// Each subscription as a whole: its slowest part, with workers, commits, rows and bytes sent added up. As a whole
    /// it filters out only what its `row_filter` does.
    pub subscriptions: Vec<Vec<SubscriptionReading>>,
    /// By subscription, then by part; empty for a subscription that is not split.
    pub parts: Vec<Vec<Vec<SubscriptionReading>>>,
    /// In order of time.
    pub occurrences: Vec<Occurrence>,
    pub table_syncs: Vec<TableSync>,
    /// Retention's rounds, each worker's in order of time, apart from those that are too short to simulate one by one.
    pub rounds: Vec<(Subject, Round)>,
    pub totals: Totals,
    pub timelines: Timelines,
}

/// Values taken at every step, so that the output interval cannot change them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Totals {
    pub steps: u64,
    /// By workload.
    pub txns: Vec<f64>,
    /// By node.
    pub peak_horizon_age_s: Vec<f64>,
    pub peak_dead_versions: Vec<f64>,
    pub peak_retained_wal_bytes: Vec<f64>,
    /// By subscription.
    pub peak_lag_txns: Vec<f64>,
    pub peak_lag_s: Vec<f64>,
    pub commits: Vec<f64>,
    /// When the last backlog ran out, for a subscription that had one and ends the run with none.
    pub caught_up_s: Vec<Option<f64>>,
    /// By subscription: the moment of its highest load.
    pub busiest: Vec<Busiest>,
    /// By node: the least limits that would hold all the workers, slots and walsenders that it had at once.
    pub limits_used: Vec<Limits>,
    /// What the run cost: its steps, each weighted by how much it had to move and solve.
    pub work: u64,
    /// Whether the phase of retention's rounds had any effect. If not, every phase gives this same run.
    pub depends_on_phase: bool,
}

/// The moment at which a subscription had the least to spare.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Busiest {
    /// The time in the run.
    pub t_s: f64,
    /// Incoming work divided by capacity.
    pub load: f64,
    /// The input itself.
    pub input_tps: f64,
}
