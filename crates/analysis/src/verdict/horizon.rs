//! Who holds each horizon, and which clients pay for it.

use pghorizon_sim::model::{Action, Server};
use serde::Serialize;

use crate::moment::Moment;
use crate::summary::shortfall;
use crate::{Report, order};

/// A loss below this is within the run-to-run noise of a benchmark, twice over.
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
    /// A long query, or a read-only transaction.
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

/// The three things that a node can be made to keep.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Horizon {
    pub node: String,
    /// The oldest holder of the horizon of user tables.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holder: Option<Holder>,
    pub age_s: f64,
    pub dead_versions: f64,
    /// Logical slots hold this one too.
    pub catalog_age_s: f64,
    pub retained_wal_bytes: f64,
}

impl Horizon {
    pub(crate) fn of(now: Moment, node: usize) -> Self {
        let (model, reading) = (now.model, now.node(node));
        let subscriptions = (0..model.subscriptions.len()).filter(|&index| model.subscriptions[index].to == node);
        // One with no worker freezes the slot for all, so it is the one to name.
        let blame = |index: usize| {
            let reading = now.subscription(index);
            (reading.retaining > 0.0, now.stall(index).is_some(), reading.horizon_age_s)
        };
        let conflict_slot = oldest(subscriptions, blame)
            .map(|index| Holder::ConflictSlot { subscription: model.subscriptions[index].name.clone(), index });
        let standbys = (0..model.standbys.len()).filter(|&index| model.standbys[index].of == node);
        let feedback = oldest(standbys, |index| now.standby(index).feedback_age_s)
            .map(|index| Holder::StandbyFeedback { standby: model.standbys[index].name.clone(), index });
        let is_query =
            |action: &Action| matches!(action, Action::HoldSnapshot { server, .. } if *server == Server::Node(node));
        let snapshot = if now.ongoing().any(is_query) { Holder::Snapshot } else { Holder::OpenTransaction };
        let holders = [
            (reading.copy_age_s, Some(Holder::InitialCopy)),
            (reading.conflict_slot_age_s, conflict_slot),
            (reading.feedback_age_s, feedback),
            (reading.snapshot_age_s, Some(snapshot)),
        ];
        let holder = holders.into_iter().filter(|(age_s, _)| *age_s > 0.0).max_by(|a, b| a.0.total_cmp(&b.0));
        Self {
            node: model.nodes[node].name.clone(),
            holder: holder.and_then(|(_, holder)| holder),
            age_s: reading.horizon_age_s,
            dead_versions: reading.dead_versions,
            catalog_age_s: reading.catalog_horizon_age_s,
            retained_wal_bytes: reading.retained_wal_bytes,
        }
    }

    /// Whether it is older than healthy rounds of retention leave it.
    pub(crate) fn is_held(&self) -> bool {
        self.holder.is_some() && self.age_s >= 1.5
    }
}

fn oldest<K: PartialOrd>(indexes: impl Iterator<Item = usize>, age: impl Fn(usize) -> K) -> Option<usize> {
    indexes.reduce(|best, next| if age(next) > age(best) { next } else { best })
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
    /// What it would do without them.
    pub unheld_tps: f64,
    /// The fraction of that which it loses.
    pub loss: f64,
}

impl Slowdown {
    pub(crate) fn all(report: &Report, now: Moment) -> Vec<Self> {
        let slowdowns = (0..now.model.workloads.len()).filter_map(|index| Self::of(report, now, index));
        order::by(slowdowns, |slowdown| -slowdown.loss)
    }

    fn of(report: &Report, now: Moment, index: usize) -> Option<Self> {
        let (node, reading, settings) = (now.node_of(index), now.workload(index), now.workload_settings(index));
        if reading.version_cost_s <= 0.0 || reading.tps <= 0.0 {
            return None;
        }
        let by_retention = now.node(node).conflict_slot_age_s >= now.node(node).horizon_age_s;
        let unheld_tps = match &report.baseline {
            // The dashed line of the charts.
            Some(baseline) if by_retention => baseline.workloads[index][now.index].tps,
            _ => {
                let free_tps = reading.tps / (1.0 - reading.version_cost_s / reading.latency_s).max(1e-9);
                let has_idle_time = reading.tps * reading.latency_s < 0.9 * f64::from(settings.clients);
                match settings.rate_tps {
                    Some(_) if has_idle_time => reading.tps,
                    rate_tps => free_tps.min(rate_tps.unwrap_or(f64::INFINITY)),
                }
            }
        };
        let (workload, loss) = (now.model.workloads[index].name.clone(), shortfall(reading.tps, unheld_tps));
        (loss >= NOTICEABLE_LOSS).then_some(Self { index, node, workload, tps: reading.tps, unheld_tps, loss })
    }
}
