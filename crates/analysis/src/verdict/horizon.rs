//! Who holds each horizon, and which clients pay for it.

use pghorizon_sim::order::sort_by;
use pghorizon_sim::output;
use serde::Serialize;

use crate::Report;
use crate::moment::Moment;
use crate::report::Unheld;
use crate::summary::shortfall;

/// Healthy rounds of retention leave a horizon younger than this, unless the link is very slow.
const HEALTHY_AGE_S: f64 = 1.5;
/// A loss below this is less than twice the run-to-run noise of a benchmark.
const NOTICEABLE_LOSS: f64 = 0.1;

/// What keeps a node's xmin horizon back.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Holder {
    ConflictSlot {
        subscription: String,
        #[serde(skip)]
        index: usize,
    },
    StandbyFeedback {
        standby: String,
        #[serde(skip)]
        index: usize,
    },
    /// A long query, or a transaction that keeps its snapshot.
    Snapshot,
    OpenTransaction,
    InitialCopy,
}

impl Holder {
    /// As the subject of a sentence.
    pub fn label(&self) -> String {
        match self {
            Self::ConflictSlot { .. } => "pg_conflict_detection".into(),
            Self::StandbyFeedback { standby, .. } => format!("feedback from standby {standby}"),
            Self::Snapshot => "an open snapshot".into(),
            Self::OpenTransaction => "an open transaction".into(),
            Self::InitialCopy => "an initial copy".into(),
        }
    }
}

/// What a server is made to keep: dead rows, old catalog rows and WAL.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Horizon {
    pub node: String,
    /// The oldest holder of the horizon of user tables.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holder: Option<Holder>,
    pub age_s: f64,
    pub dead_versions: f64,
    /// The age of the system catalogs' horizon, which logical slots also hold back.
    pub catalog_age_s: f64,
    pub retained_wal_bytes: f64,
}

impl Horizon {
    /// A node's horizon at the reading whose interval holds `t_s`.
    pub fn at(report: &Report, node: usize, t_s: f64) -> Self {
        Self::of(Moment::at(report, t_s), node)
    }

    pub(crate) fn of(now: Moment, node: usize) -> Self {
        let (model, reading) = (now.model, now.node(node));
        let holder = now.holder(node).map(|holder| match holder {
            output::Holder::ConflictSlot(id) | output::Holder::FrozenConflictSlot(id) => {
                Holder::ConflictSlot { subscription: model.subscriptions[id.0].name.clone(), index: id.0 }
            }
            output::Holder::Feedback(id) | output::Holder::StandbyQuery(id) => {
                Holder::StandbyFeedback { standby: model.standbys[id.0].name.clone(), index: id.0 }
            }
            output::Holder::Snapshot => Holder::Snapshot,
            output::Holder::OpenTransaction | output::Holder::Apply(_) => Holder::OpenTransaction,
            output::Holder::Copy(_) => Holder::InitialCopy,
        });
        Self {
            node: model.nodes[node].name.clone(),
            holder,
            age_s: reading.horizon_age_s,
            dead_versions: reading.dead_versions,
            catalog_age_s: reading.catalog_horizon_age_s,
            retained_wal_bytes: reading.retained_wal_bytes,
        }
    }

    /// Whether it is older than healthy rounds of retention leave it.
    pub fn is_held(&self) -> bool {
        self.holder.is_some() && self.age_s >= HEALTHY_AGE_S
    }
}

/// A workload that dead versions slow.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Slowdown {
    #[serde(skip)]
    pub index: usize,
    #[serde(skip)]
    pub node: usize,
    pub workload: String,
    pub tps: f64,
    /// What it does in the same scenario without the holders of its horizon.
    pub unheld_tps: f64,
    /// The fraction of that which it loses.
    pub loss: f64,
}

impl Slowdown {
    /// Worst first. `unheld` is by workload.
    pub(crate) fn all(now: Moment, unheld: &[Option<Unheld>]) -> Vec<Self> {
        let slowdowns = unheld.iter().enumerate().filter_map(|(index, unheld)| Self::of(now, index, (*unheld)?));
        let mut slowdowns: Vec<_> = slowdowns.collect();
        sort_by(&mut slowdowns, |a, b| b.loss.total_cmp(&a.loss));
        slowdowns
    }

    pub(crate) fn of(now: Moment, index: usize, unheld: Unheld) -> Option<Self> {
        let (workload, tps) = (now.model.workloads[index].name.clone(), now.workload(index).tps_now);
        let (node, loss) = (now.node_of(index), shortfall(tps, unheld.tps));
        (loss >= NOTICEABLE_LOSS).then_some(Self { index, node, workload, tps, unheld_tps: unheld.tps, loss })
    }
}
