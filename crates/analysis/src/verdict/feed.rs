//! Whether one subscription keeps up.

use pghorizon_sim::output::{self, Stall, WorkerState};
use serde::{Serialize, Serializer};

use super::{Slowdown, State};
use crate::ensemble::variant::LIKELY_ERROR;
use crate::ensemble::{Margin, Peak};
use crate::moment::Moment;
use crate::report::Findings;
use crate::{Report, Verdict};

pub(super) const UNKNOWN: &str = "Unknown";
/// The share of its time that apply must lose to dead versions for falling behind to count as a collapse.
const COLLAPSED_SHARE: f64 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Bottleneck {
    Decoding,
    Network,
    Apply,
}

impl Bottleneck {
    pub fn label(self) -> &'static str {
        match self {
            Self::Decoding => "decoding",
            Self::Network => "the network",
            Self::Apply => "apply",
        }
    }
}

/// The verdict on one subscription. A split is judged by its slowest subscription.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Feed {
    #[serde(skip)]
    pub index: usize,
    pub name: String,
    #[serde(skip)]
    pub state: State,
    /// The same, unless it is healthy and depends on an assumed input.
    #[serde(rename = "state", serialize_with = "or_unknown")]
    pub(super) known_state: Option<State>,
    /// The headline for this subscription alone.
    pub headline: String,
    /// How long until it has no backlog: 0 if it has none, and absent if it is not seen to get there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub catches_up_in_s: Option<f64>,
    /// How long until, though it keeps up or catches up first, it falls behind and stays so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub falls_behind_in_s: Option<f64>,
    /// Present where it stays behind as far ahead as it was followed, but might catch up later: how far that was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub looked_ahead_s: Option<f64>,
    /// How long until its initial copy is done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub synced_in_s: Option<f64>,
    /// The slowest stage, whether or not it is too slow.
    pub bottleneck: Bottleneck,
    pub input_tps: f64,
    /// What it can apply now, allowing for dead rows.
    pub capacity_tps: f64,
    /// Input divided by capacity; above 1 it falls behind.
    pub load: f64,
    /// The highest input that it would keep up with, starting with no backlog.
    pub highest_input_tps: f64,
    /// The same in the publisher's WAL.
    pub highest_input_bytes_per_s: f64,
    /// How much more input it could take throughout the scenario so far, as a fraction of the input. It is absent with
    /// no input or no room, and where the runs that find it would take too long.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headroom: Option<f64>,
    /// The worst moment of the next load cycle, where there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peak: Option<Peak>,
    /// Whether it will fall behind and stay so, or a likely error in the model would decide if it catches up.
    pub near_cliff: bool,
    #[serde(skip)]
    pub(crate) stall: Option<Stall>,
    #[serde(skip)]
    pub(crate) margin: Option<Margin>,
}

impl Feed {
    /// Each subscription that still exists at `t_s`.
    pub fn all(report: &Report, t_s: f64) -> Vec<Self> {
        Verdict::at(report, t_s).subscriptions
    }

    /// Whether it keeps up, or will catch up.
    pub fn copes(&self) -> bool {
        self.catches_up_in_s.is_some()
    }

    /// As [`Verdict::is_unknown`].
    pub fn is_unknown(&self) -> bool {
        self.known_state.is_none()
    }

    /// Its state in a word or two, which says "never" only where that is known.
    pub fn label(&self) -> &'static str {
        match self.state {
            _ if self.is_unknown() => UNKNOWN,
            State::NeverCatchesUp if self.looked_ahead_s.is_some() => "Stays behind",
            State::KeepsUp if self.falls_behind_in_s.is_some() => "Keeps up for now",
            state => state.label(),
        }
    }

    /// With no headline yet.
    pub(super) fn of(now: Moment, index: usize, findings: &Findings, slowdowns: &[Slowdown]) -> Self {
        let (subscription, reading) = (&now.model.subscriptions[index], now.subscription(index));
        let (outlook, stall, load) = (now.outlook(findings.forecast, index), now.stall(index), reading.load());
        let is_copying = reading.tables_pending > 0.0;
        let synced_in_s =
            findings.forecast.synced_in_s(index, subscription.split.parts, now.t_s).filter(|_| is_copying);
        let slows_clients = slowdowns.iter().any(|slowdown| slowdown.node == subscription.to);
        let state = match now.worker(index) {
            WorkerState::Stalled(stall) if stall != Stall::Restarting => State::Stalled,
            _ if is_copying && synced_in_s.is_none() && reading.sync_workers == 0.0 => State::Stalled,
            _ if now.copy_fault(index).is_some() => State::Stalled,
            _ if is_copying => State::Copying,
            worker if worker.is_caught_up() => State::KeepsUp,
            _ if outlook.catches_up_in_s.is_some() => State::CatchesUp,
            _ if reading.retaining > 0.0 && (reading.version_cost_share >= COLLAPSED_SHARE || slows_clients) => {
                State::Collapsed
            }
            _ => State::NeverCatchesUp,
        };
        let could_go_either_way =
            findings.could_go_either_way(now, index).unwrap_or((load - 1.0).abs() <= LIKELY_ERROR);
        let (highest_input_tps, highest_input_bytes_per_s) = match findings.highest_inputs.get(index) {
            Some(Some(highest)) => (highest.tps, highest.wal_bytes_per_s),
            _ => capacity_without_dead_versions(now, index),
        };
        let margin = findings.margins.get(index).copied().flatten();
        let margin = margin.filter(|_| outlook.holds() && stall.is_none() && reading.published_tps_now > 0.0);
        Self {
            index,
            name: subscription.name.clone(),
            state,
            headline: String::new(),
            catches_up_in_s: outlook.catches_up_in_s,
            falls_behind_in_s: outlook.falls_behind_in_s,
            looked_ahead_s: outlook.looked_ahead_s,
            synced_in_s,
            bottleneck: match now.bottleneck(index) {
                output::Bottleneck::Decoding => Bottleneck::Decoding,
                output::Bottleneck::Network => Bottleneck::Network,
                output::Bottleneck::Apply => Bottleneck::Apply,
            },
            input_tps: reading.published_tps_now,
            capacity_tps: reading.capacity_tps,
            load,
            highest_input_tps,
            highest_input_bytes_per_s,
            headroom: margin.map(|margin| margin.share),
            peak: findings.forecast.peak(index),
            near_cliff: could_go_either_way || outlook.falls_behind_in_s.is_some(),
            known_state: Some(state),
            stall,
            margin,
        }
    }
}

/// In transactions, and in the publisher's WAL, a second.
fn capacity_without_dead_versions(now: Moment, index: usize) -> (f64, f64) {
    let (reading, publisher) = (now.subscription(index), now.node(now.model.subscriptions[index].from));
    let (tps, input_tps) = (reading.clean_capacity_tps_now, reading.published_tps_now);
    (tps, if input_tps > 0.0 { tps * publisher.wal_bytes_per_s_now / input_tps } else { 0.0 })
}

fn or_unknown<S: Serializer>(state: &Option<State>, serializer: S) -> Result<S::Ok, S::Error> {
    match state {
        Some(state) => state.serialize(serializer),
        None => serializer.serialize_str("unknown"),
    }
}
