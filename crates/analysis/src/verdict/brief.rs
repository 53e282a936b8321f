//! A verdict for a reader who does not know the mechanism: what is lost, and the plainest cause.

use pghorizon_scenario::units::Precision::Readout;
use pghorizon_sim::model::Server;
use pghorizon_sim::output::{Stall, SubscriptionReading};

use super::assumed::AssumedInputs;
use super::headline::{
    NO_CLIENTS, caveat, copy_effect, disk_full, is_bound_by_reads, most_held, no_catch_up, why_stalled,
};
use super::{Bottleneck, Feed, Holder, Horizon, Slowdown, State, Verdict, slowing_wait, waits};
use crate::moment::Moment;
use crate::report::Findings;
use crate::words::{duration, percent, plural};
use crate::{Report, Scope};

/// The unit in which a lag is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LagUnit {
    Time,
    Bytes,
}

impl LagUnit {
    /// Bytes where the scenario gives its own load or backlog as WAL.
    pub fn of(report: &Report) -> Self {
        let (scenario, model) = (&report.scenario, report.model());
        let gives_wal = |name: &str| scenario.is_set(&format!("{}.wal_per_hour", crate::path::of("workload", name)));
        let has_backlog = model.subscriptions.iter().any(|subscription| subscription.backlog_bytes > 0.0);
        if has_backlog || model.workloads.iter().any(|it| gives_wal(&it.name)) { Self::Bytes } else { Self::Time }
    }

    pub fn show(self, reading: &SubscriptionReading) -> String {
        match self {
            Self::Time => Readout.duration(reading.lag_s),
            Self::Bytes => Readout.size(reading.lag_bytes),
        }
    }
}

/// The verdict on a [`Scope`].
#[derive(Clone, Debug, PartialEq)]
pub struct Brief {
    /// A few plain sentences. Their lags, ages and sizes have the digits of a chart's label.
    pub text: String,
    /// Of the scope alone.
    pub verdict: Verdict,
    /// Of the whole scenario.
    pub whole: Verdict,
}

impl Brief {
    /// At the reading whose interval holds `t_s`, inside a [`crate::Job`].
    pub async fn in_slices(report: &Report, t_s: f64, scope: &Scope) -> Self {
        let now = Moment::at(report, t_s);
        let findings = Findings::full(report, now).await;
        let [verdict, whole] = [scope, &Scope::whole(now.model)].map(|scope| Verdict::judge(now, &findings, scope));
        let sentences = Teller { verdict: &verdict, now, scope, lag_unit: LagUnit::of(report) }.sentences();
        let text = AssumedInputs::on(verdict.state, &findings.assumed, now, scope).qualify(sentences.join(". ") + ".");
        Self { text, verdict, whole }
    }
}

struct Teller<'a> {
    verdict: &'a Verdict,
    now: Moment<'a>,
    scope: &'a Scope,
    lag_unit: LagUnit,
}

impl Teller<'_> {
    fn sentences(&self) -> Vec<String> {
        let Self { verdict, now, .. } = *self;
        if verdict.state == State::DiskFull {
            return vec![disk_full(verdict, now, self.scope)];
        }
        let feed = verdict.worst_feed();
        let subscriber = feed.map(|feed| now.model.subscriptions[feed.index].to);
        let own = verdict.slowdowns.iter().find(|it| Some(it.node) == subscriber && verdict.state == State::Collapsed);
        let slowdown = own.or(verdict.slowdowns.first());
        let held = slowdown.map(|it| &verdict.horizons[it.node]).or(most_held(verdict));
        let is_by_feed = |horizon: &Horizon, feed: &Feed| match horizon.holder {
            Some(Holder::ConflictSlot { index, .. }) => index == feed.index,
            _ => false,
        };
        let of_writes = waits::halt(now, self.scope).or(slowing_wait(now, self.scope).map(|wait| wait.sentence(now)));
        let mut sentences = Vec::from_iter(of_writes.into_iter().chain(slowdown.map(|slowdown| self.loss(slowdown))));
        match (feed, held) {
            (Some(feed), Some(held)) if feed.state == State::Collapsed && is_by_feed(held, feed) => {
                let lag = format!("{} is {} behind", self.name(feed), self.lag(feed));
                sentences.push(match slowdown {
                    Some(_) => format!("{lag}, so dead rows cannot be cleaned up{}", caveat(feed)),
                    None => format!(
                        "{lag}, so dead rows cannot be cleaned up. They slow it, and it {}{}",
                        no_catch_up(feed),
                        caveat(feed)
                    ),
                });
            }
            _ => {
                sentences.extend(feed.map(|feed| self.replication(feed)));
                let kept = waits::kept_wal(&verdict.subscriptions, now, |bytes| Readout.size(bytes));
                sentences.extend(kept.map(|kept| format!("The {kept}")));
                sentences.extend(held.and_then(|held| self.holder(held)));
            }
        }
        if sentences.is_empty() {
            let has_clients = (0..now.model.workloads.len()).any(|it| self.scope.nodes.contains(&now.node_of(it)));
            sentences.push(match has_clients {
                true => "Dead rows are cleaned up as usual, and slow no client".into(),
                false if now.model.workloads.is_empty() => NO_CLIENTS.into(),
                false => "No clients run on this server, and nothing is replicated to or from it".into(),
            });
        }
        sentences
    }

    fn name(&self, feed: &Feed) -> String {
        if self.now.model.subscriptions.len() == 1 {
            "Replication".into()
        } else {
            format!("Subscription {}", feed.name)
        }
    }

    fn lag(&self, feed: &Feed) -> String {
        self.lag_unit.show(self.now.subscription(feed.index))
    }

    fn loss(&self, slowdown: &Slowdown) -> String {
        let model = self.now.model;
        let server = model.workloads[slowdown.index].server;
        let is_alone = model.workloads.iter().filter(|workload| workload.server == server).count() == 1;
        let who = match (server, &model.subscriptions[..]) {
            _ if !is_alone => format!("Workload {}", slowdown.workload),
            (Server::Node(node), [only]) if only.to == node => "The subscriber".into(),
            (Server::Node(node), _) => format!("Server {}", model.nodes[node].name),
            (Server::Standby(standby), _) => format!("Standby {}", model.standbys[standby].name),
        };
        format!("{who} has lost {} of its TPS", percent(slowdown.loss))
    }

    fn replication(&self, feed: &Feed) -> String {
        let (name, lag) = (self.name(feed), self.lag(feed));
        let state = match feed.state {
            State::Stalled => self.stalled(feed),
            State::Copying => {
                let tables = plural(self.now.subscription(feed.index).tables_pending, "table");
                let end =
                    feed.synced_in_s.map_or(String::new(), |wait_s| format!(", and is done in {}", duration(wait_s)));
                let then = if feed.copes() || end.is_empty() {
                    String::new()
                } else {
                    format!(". Then it {}", no_catch_up(feed))
                };
                format!("{name} has {tables} left to copy{end}{then}")
            }
            State::CatchesUp => {
                format!(
                    "{name} is {lag} behind, and catches up in {}",
                    duration(feed.catches_up_in_s.unwrap_or_default())
                )
            }
            State::NeverCatchesUp | State::Collapsed => format!("{name} is {lag} behind, and {}", no_catch_up(feed)),
            State::Steady | State::KeepsUp | State::HorizonHeld | State::Slowed | State::DiskFull => {
                self.keeps_up(feed)
            }
        };
        let cause = match feed.bottleneck {
            _ if feed.state < State::NeverCatchesUp || feed.load <= 1.0 || feed.stall.is_some() => "",
            Bottleneck::Decoding => ". Changes are written faster than the publisher can decode them",
            Bottleneck::Network => ". Changes are written faster than the network can carry them",
            _ if is_bound_by_reads(feed, self.now) => ". Apply waits for the disk, one page at a time",
            Bottleneck::Apply => ". Changes are written faster than the subscriber can apply them",
        };
        format!("{state}{}{cause}", caveat(feed))
    }

    fn keeps_up(&self, feed: &Feed) -> String {
        let room = feed.margin.map(|margin| format!("could take {} load", margin.say()));
        match (self.verdict.subscriptions.len(), room) {
            (1, _) if feed.input_tps == 0.0 => format!("{} has nothing to apply", self.name(feed)),
            (1, Some(room)) => format!("{} keeps up, and {room}", self.name(feed)),
            (1, None) => format!("{} keeps up", self.name(feed)),
            (count, room) => {
                let all = if count == 2 { "Both".into() } else { format!("All {count}") };
                format!(
                    "{all} subscriptions keep up. Subscription {} {}",
                    feed.name,
                    room.unwrap_or("is the one to watch".into())
                )
            }
        }
    }

    fn stalled(&self, feed: &Feed) -> String {
        let publisher = &self.verdict.horizons[self.now.model.subscriptions[feed.index].from];
        let state = format!("Subscription {} {}", feed.name, why_stalled(feed, self.now));
        let effect = match feed.catches_up_in_s {
            Some(wait_s) => format!("It catches up in {}", duration(wait_s)),
            None if self.now.only_copy_fails(feed.index) => {
                return format!("{state}, and {}", copy_effect(feed, self.now));
            }
            None if self.now.stall_passes(feed.index) => format!("Even once that ends, it {}", no_catch_up(feed)),
            None if feed.stall == Some(Stall::SlotLost) => "It must be created and copied again from scratch".into(),
            None if !self.verdict.slowdowns.is_empty() => return state,
            None => {
                format!("Slots keep {} of WAL on server {}", Readout.size(publisher.retained_wal_bytes), publisher.node)
            }
        };
        format!("{state}. {effect}")
    }

    fn holder(&self, horizon: &Horizon) -> Option<String> {
        let who = match horizon.holder.as_ref()? {
            Holder::ConflictSlot { subscription, .. } => format!("subscription {subscription} retains them"),
            Holder::StandbyFeedback { standby, .. } => format!("standby {standby} may still need them"),
            Holder::Snapshot => "the snapshot of a long query or transaction may still need them".into(),
            Holder::OpenTransaction => "an open transaction may still need them".into(),
            Holder::InitialCopy => "an initial copy may still need them".into(),
        };
        let age = Readout.duration(horizon.age_s);
        Some(format!("Dead rows from the last {age} cannot be cleaned up on server {}: {who}", horizon.node))
    }
}
