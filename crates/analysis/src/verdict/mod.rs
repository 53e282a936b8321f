//! What is happening at one moment of a run, why, and where it leads.

mod causes;
mod extrapolation;
mod feed;
mod headline;
mod horizon;
mod warnings;

use serde::Serialize;

pub use self::feed::{Bottleneck, Feed};
pub use self::horizon::{Holder, Horizon, Slowdown};
use crate::Report;
use crate::moment::Moment;
use crate::outlook::Outlook;

/// Horizons younger than this are everyday life, unless they slow somebody.
const HARMLESS_AGE_S: f64 = 120.0;

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// There is no subscription, and nothing is wrong.
    Steady,
    KeepsUp,
    /// Nobody is slowed yet, but a horizon is minutes old and tables bloat.
    HorizonHeld,
    /// The initial copy is under way.
    Copying,
    /// There is a backlog, and it will drain.
    CatchesUp,
    /// Replication keeps up, but a held horizon slows clients.
    Slowed,
    /// A subscription, or a part of one, has no worker.
    Stalled,
    NeverCatchesUp,
    /// It never catches up, and the dead versions that it retains slow the subscriber.
    Collapsed,
    DiskFull,
}

impl State {
    pub fn label(self) -> &'static str {
        match self {
            Self::Steady => "Steady",
            Self::HorizonHeld => "Horizon held",
            Self::KeepsUp => "Keeps up",
            Self::Copying => "Copying",
            Self::CatchesUp => "Catches up",
            Self::Slowed => "Slowed",
            Self::Stalled => "Stalled",
            Self::NeverCatchesUp => "Never catches up",
            Self::Collapsed => "Collapsed",
            Self::DiskFull => "Disk full",
        }
    }
}

/// One link in the chain of causes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cause {
    /// Such as `Backlog`.
    pub topic: &'static str,
    /// Its main figure, such as `4.1 GB`.
    pub figure: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Warning {
    pub kind: WarningKind,
    pub text: String,
    /// How long until it happens, for a disk that will fill or a slot that will be lost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_s: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WarningKind {
    DiskFills,
    SlotLost,
    /// A small error in the model would change the verdict.
    NearCliff,
    Starved,
    RetentionStopped,
    /// `max_retention_duration` is set, but no worker runs to enforce it.
    LimitNotEnforced,
    /// A setting that does nothing here.
    NoEffect,
    Split,
    UnreleasedPatch,
    /// The scenario lies outside what the model was checked against.
    Extrapolation,
}

impl WarningKind {
    /// Whether it calls for action, rather than qualifying the verdict.
    pub fn is_urgent(self) -> bool {
        !matches!(self, Self::NoEffect | Self::Split | Self::UnreleasedPatch | Self::Extrapolation)
    }
}

/// The judgement of a run at one moment. What it foretells holds if the scenario's later events are left out.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Verdict {
    pub t_s: f64,
    /// The worst of all parts.
    pub state: State,
    /// One plain sentence.
    pub headline: String,
    /// Each leads to the next.
    pub causes: Vec<Cause>,
    pub warnings: Vec<Warning>,
    /// Those that have not been dropped.
    pub subscriptions: Vec<Feed>,
    /// By node.
    pub horizons: Vec<Horizon>,
    /// The workloads that dead versions slow noticeably, worst first.
    pub slowdowns: Vec<Slowdown>,
}

impl Verdict {
    /// The verdict at the reading whose interval holds `t_s`.
    ///
    /// Where the run alone cannot tell, the first call makes a few short runs of its own, which the report keeps.
    pub fn at(report: &Report, t_s: f64) -> Self {
        let now = Moment::at(report, t_s);
        let mut subscriptions = Feed::all(report, now.t_s);
        subscriptions.iter_mut().for_each(|feed| feed.near_cliff = feed.is_near_cliff(report, now));
        let horizons: Vec<_> = (0..now.model.nodes.len()).map(|node| Horizon::of(now, node)).collect();
        let slowdowns = Slowdown::all(report, now);
        let disk_full = (0..now.model.nodes.len()).any(|node| now.node(node).running == 0.0);
        let state = (subscriptions.iter().map(|feed| feed.state))
            .chain(horizons.iter().any(|horizon| horizon.age_s > HARMLESS_AGE_S).then_some(State::HorizonHeld))
            .chain((!slowdowns.is_empty()).then_some(State::Slowed))
            .chain(disk_full.then_some(State::DiskFull))
            .max()
            .unwrap_or(State::Steady);
        let (headline, causes, warnings) = Default::default();
        let mut verdict = Self { t_s: now.t_s, state, headline, causes, warnings, subscriptions, horizons, slowdowns };
        verdict.headline = headline::write(&verdict, now);
        verdict.causes = causes::chain(&verdict, now);
        verdict.warnings = warnings::all(&verdict, now, Outlook::new(report, now));
        verdict
    }

    /// The verdict at the end of the run.
    pub fn last(report: &Report) -> Self {
        Self::at(report, f64::INFINITY)
    }

    /// The subscription in the worst state, and of those the last to finish its copy or the one with the least headroom.
    pub fn worst_feed(&self) -> Option<&Feed> {
        let trouble = |feed: &Feed| feed.synced_in_s.unwrap_or(feed.load);
        self.subscriptions.iter().rev().max_by(|a, b| a.state.cmp(&b.state).then(trouble(a).total_cmp(&trouble(b))))
    }

    pub fn warning(&self, kind: WarningKind) -> Option<&Warning> {
        self.warnings.iter().find(|warning| warning.kind == kind)
    }
}
