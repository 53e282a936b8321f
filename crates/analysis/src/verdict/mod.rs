//! What is happening at one moment of a run, why, and where it leads.

mod assumed;
mod brief;
mod causes;
mod extrapolation;
mod feed;
mod headline;
mod horizon;
mod waits;
mod warnings;

use serde::Serialize;
use serde::ser::SerializeStruct;

pub use self::brief::{Brief, LagUnit};
pub use self::feed::{Bottleneck, Feed};
pub use self::horizon::{Holder, Horizon, Slowdown};
pub(crate) use self::waits::Wait;
use crate::moment::Moment;
use crate::report::Findings;
use crate::{Report, Scope, finish};

/// A horizon younger than this is normal, unless it slows a workload.
pub(crate) const HARMLESS_AGE_S: f64 = 120.0;

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// There is no subscription, and nothing is wrong.
    Steady,
    KeepsUp,
    /// Nobody is slowed yet, but a horizon or a slot is minutes old, and dead rows or WAL pile up.
    HorizonHeld,
    /// The initial copy is under way.
    Copying,
    /// There is a backlog, and it will drain.
    CatchesUp,
    /// Replication keeps up, but a held horizon or a synchronous standby slows clients.
    Slowed,
    /// A subscription, or one subscription of a split, applies nothing; or a server takes no writes.
    Stalled,
    /// The backlog does not drain: never, or as far ahead as [`Feed::looked_ahead_s`].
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
    /// Its main value, such as `4.1 GB`.
    pub figure: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Warning {
    pub kind: WarningKind,
    pub text: String,
    /// How long until it happens, for a disk that will fill, xids that will run out, a slot that will be lost or a
    /// backlog that will stay.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_s: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WarningKind {
    DiskFills,
    SlotLost,
    /// A small error in the model would change the verdict, or a subscription is about to fall behind and stay so.
    NearCliff,
    /// Workers or slots have run out or, with [`Warning::in_s`], xids are going to.
    Starved,
    RetentionStopped,
    /// `max_retention_duration` is set, but no worker runs to enforce it.
    LimitNotEnforced,
    /// A setting that does nothing here.
    NoEffect,
    Split,
    UnreleasedPatch,
    /// The scenario lies outside what the model was checked against, or the answer is less certain in another way.
    Extrapolation,
}

impl WarningKind {
    /// Whether it calls for action, rather than qualifying the verdict.
    pub fn is_urgent(self) -> bool {
        !matches!(self, Self::NoEffect | Self::Split | Self::UnreleasedPatch | Self::Extrapolation)
    }
}

/// The judgement of a run at one moment. Its forecasts leave out the scenario's later events.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub t_s: f64,
    /// The worst state among all servers, workloads and subscriptions.
    pub state: State,
    /// The state and its main cause in a few plain sentences, with any assumed inputs that it depends on.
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

/// Its fields, but for a `state` of `unknown` where [`Verdict::is_unknown`].
impl Serialize for Verdict {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Verdict", 8)?;
        fields.serialize_field("t_s", &self.t_s)?;
        match self.is_unknown() {
            true => fields.serialize_field("state", "unknown")?,
            false => fields.serialize_field("state", &self.state)?,
        }
        fields.serialize_field("headline", &self.headline)?;
        fields.serialize_field("causes", &self.causes)?;
        fields.serialize_field("warnings", &self.warnings)?;
        fields.serialize_field("subscriptions", &self.subscriptions)?;
        fields.serialize_field("horizons", &self.horizons)?;
        fields.serialize_field("slowdowns", &self.slowdowns)?;
        fields.end()
    }
}

impl Verdict {
    /// The verdict at the reading whose interval holds `t_s`.
    ///
    /// It rests on some further runs, which the first call makes and the report keeps.
    pub fn at(report: &Report, t_s: f64) -> Self {
        finish(Self::in_slices(report, t_s))
    }

    /// The same inside a [`crate::Job`].
    pub async fn in_slices(report: &Report, t_s: f64) -> Self {
        let now = Moment::at(report, t_s);
        Self::judge(now, &Findings::full(report, now).await, &Scope::whole(now.model))
    }

    /// Puts finished runs into words. It runs nothing. A horizon outside `scope` is given no holder.
    pub(crate) fn judge(now: Moment, findings: &Findings, scope: &Scope) -> Self {
        let mut slowdowns = Slowdown::all(now, &findings.unheld);
        slowdowns.retain(|slowdown| scope.nodes.contains(&slowdown.node));
        let existing = scope.subscriptions.iter().copied().filter(|&index| !now.is_dropped(index));
        let subscriptions: Vec<_> = existing.map(|index| Feed::of(now, index, findings, &slowdowns)).collect();
        let mut horizons: Vec<_> = (0..now.model.nodes.len()).map(|node| Horizon::of(now, node)).collect();
        for (node, horizon) in horizons.iter_mut().enumerate() {
            horizon.holder.take_if(|_| !scope.nodes.contains(&node));
        }
        let is_held = scope.nodes.iter().any(|&node| horizons[node].age_s > HARMLESS_AGE_S)
            || subscriptions.iter().any(|feed| waits::pin(now, feed.index).is_some());
        let state = (subscriptions.iter().map(|feed| feed.state))
            .chain(is_held.then_some(State::HorizonHeld))
            .chain((!slowdowns.is_empty() || slowing_wait(now, scope).is_some()).then_some(State::Slowed))
            .chain(waits::halt(now, scope).map(|_| State::Stalled))
            .chain(full_disk(now, scope).map(|_| State::DiskFull))
            .max()
            .unwrap_or(State::Steady);
        let (headline, causes, warnings) = Default::default();
        let mut verdict = Self { t_s: now.t_s, state, headline, causes, warnings, subscriptions, horizons, slowdowns };
        for index in 0..verdict.subscriptions.len() {
            verdict.subscriptions[index].headline = headline::of_one(&verdict, &verdict.subscriptions[index], now);
        }
        verdict.headline = headline::of_all(&verdict, now, scope);
        verdict.causes = causes::chain(&verdict, now, scope);
        verdict.warnings = warnings::all(&verdict, now, findings, scope);
        verdict.allow_for(&findings.assumed, now, scope);
        verdict
    }

    /// Its state in a word or two, which says "never" only where that is known.
    pub fn label(&self) -> &'static str {
        if self.is_unknown() {
            return feed::UNKNOWN;
        }
        self.worst_feed().filter(|feed| feed.state == self.state).map_or(self.state.label(), Feed::label)
    }

    /// The verdict at the end of the run.
    pub fn last(report: &Report) -> Self {
        Self::at(report, f64::INFINITY)
    }

    /// The subscription in the worst state. Of those it is one that will fall behind, the last to finish its copy, or
    /// the busiest at its peak.
    pub fn worst_feed(&self) -> Option<&Feed> {
        let rank = |feed: &Feed| (feed.state, feed.falls_behind_in_s.is_some());
        let strain = |feed: &Feed| feed.synced_in_s.unwrap_or(feed.peak.map_or(feed.load, |peak| peak.load));
        self.subscriptions.iter().rev().max_by(|a, b| rank(a).cmp(&rank(b)).then(strain(a).total_cmp(&strain(b))))
    }

    /// The subscriptions whose own verdicts add to the headline. There are none while all keep up with room to spare.
    pub fn subscriptions_to_list(&self) -> Vec<&Feed> {
        let is_in_trouble = |feed: &Feed| feed.state != State::KeepsUp || feed.near_cliff;
        let is_needed = self.subscriptions.len() > 1 && self.subscriptions.iter().any(is_in_trouble);
        self.subscriptions.iter().filter(|feed| is_needed && feed.headline != self.headline).collect()
    }

    /// Whether a subscription that keeps up, or catches up, is going to fall behind and stay so.
    pub fn foresees_trouble(&self) -> bool {
        self.subscriptions.iter().any(|feed| feed.falls_behind_in_s.is_some())
    }

    pub fn warning(&self, kind: WarningKind) -> Option<&Warning> {
        self.warnings.iter().find(|warning| warning.kind == kind)
    }
}

fn full_disk(now: Moment, scope: &Scope) -> Option<usize> {
    (0..now.model.nodes.len()).find(|&node| now.node(node).running == 0.0 && scope.touches(now.model, node))
}

fn slowing_wait(now: Moment, scope: &Scope) -> Option<Wait> {
    Wait::all(now).find(|wait| scope.touches(now.model, wait.node) && wait.slows(now))
}
