//! One instant of a run: its readings, and the settings and faults that events had brought by then.

use pghorizon_sim::model::{
    Action, Event, Link, NodeSettings, Server, StandbySettings, SubscriptionSettings, WorkloadSettings,
};
use pghorizon_sim::output::{
    Kind, NodeReading, Occurrence, Pool, StandbyReading, SubscriptionReading, WorkloadReading,
};
use pghorizon_sim::{Model, Run};

use crate::Report;
use crate::events::subscription_of;

/// Lag below this is the ordinary delay of a healthy subscription, not a backlog.
const HEALTHY_LAG_S: f64 = 1.0;

#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub model: &'a Model,
    pub run: &'a Run,
    pub index: usize,
    pub t_s: f64,
}

/// Why a subscription, or a part of it, has no apply worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stall {
    Dropped,
    DiskFull(usize),
    SlotLost,
    Disabled,
    Outage,
    Crashed,
    Starved(Pool),
    Restarting,
}

impl<'a> Moment<'a> {
    pub fn new(model: &'a Model, run: &'a Run, index: usize) -> Self {
        Self { model, run, index, t_s: run.t_s[index] }
    }

    pub fn at(report: &'a Report, t_s: f64) -> Self {
        Self::new(report.model(), &report.run, report.index_at(t_s))
    }

    pub fn last(report: &'a Report) -> Self {
        Self::at(report, f64::INFINITY)
    }

    pub fn node(self, node: usize) -> &'a NodeReading {
        &self.run.nodes[node][self.index]
    }

    pub fn standby(self, standby: usize) -> &'a StandbyReading {
        &self.run.standbys[standby][self.index]
    }

    pub fn workload(self, workload: usize) -> &'a WorkloadReading {
        &self.run.workloads[workload][self.index]
    }

    pub fn subscription(self, subscription: usize) -> &'a SubscriptionReading {
        &self.run.subscriptions[subscription][self.index]
    }

    /// A subscription's parts; one that is not split is its own only part.
    pub fn parts(self, subscription: usize) -> Vec<&'a SubscriptionReading> {
        match self.run.parts[subscription].as_slice() {
            [] => vec![self.subscription(subscription)],
            parts => parts.iter().map(|readings| &readings[self.index]).collect(),
        }
    }

    /// The scenario's events that the readings reflect.
    pub fn past_events(self) -> &'a [Event] {
        &self.model.events[..self.model.events.partition_point(|event| event.at_s < self.t_s)]
    }

    pub fn past_occurrences(self) -> &'a [Occurrence] {
        &self.run.occurrences[..self.run.occurrences.partition_point(|occurrence| occurrence.t_s <= self.t_s)]
    }

    pub fn node_settings(self, node: usize) -> &'a NodeSettings {
        self.latest(&self.model.nodes[node].settings, |action| match action {
            Action::SetNode(index, settings) if *index == node => Some(settings),
            _ => None,
        })
    }

    pub fn standby_settings(self, standby: usize) -> &'a StandbySettings {
        self.latest(&self.model.standbys[standby].settings, |action| match action {
            Action::SetStandby(index, settings) if *index == standby => Some(settings),
            _ => None,
        })
    }

    pub fn workload_settings(self, workload: usize) -> &'a WorkloadSettings {
        self.latest(&self.model.workloads[workload].settings, |action| match action {
            Action::SetWorkload(index, settings) if *index == workload => Some(settings),
            _ => None,
        })
    }

    pub fn subscription_settings(self, subscription: usize) -> &'a SubscriptionSettings {
        self.latest(&self.model.subscriptions[subscription].settings, |action| match action {
            Action::SetSubscription(index, settings) if *index == subscription => Some(settings),
            _ => None,
        })
    }

    fn latest<T>(self, initial: &'a T, set_by: impl Fn(&'a Action) -> Option<&'a T>) -> &'a T {
        self.past_events().iter().rev().find_map(|event| set_by(&event.action)).unwrap_or(initial)
    }

    /// The held snapshots, open transactions, crashes and outages that have begun and not ended.
    pub fn ongoing(self) -> impl Iterator<Item = &'a Action> {
        let ongoing = self.past_events().iter().filter(move |event| self.t_s <= event.at_s + length_s(&event.action));
        ongoing.map(|event| &event.action)
    }

    /// The node whose horizon a workload lives under.
    pub fn node_of(self, workload: usize) -> usize {
        match self.model.workloads[workload].server {
            Server::Node(node) => node,
            Server::Standby(standby) => self.model.standbys[standby].of,
        }
    }

    pub fn is_dropped(self, subscription: usize) -> bool {
        self.past_events().iter().any(|event| event.action == Action::DropSubscription(subscription))
    }

    pub fn stall(self, subscription: usize) -> Option<Stall> {
        let (described, reading) = (&self.model.subscriptions[subscription], self.subscription(subscription));
        if reading.leaders >= f64::from(described.split.parts) {
            return None;
        }
        let full = [described.to, described.from].into_iter().find(|&node| self.node(node).running == 0.0);
        let fault = self.ongoing().find_map(|action| match *action {
            Action::Outage { link, .. } if link == Link::Subscription(subscription) => Some(Stall::Outage),
            Action::Crash { subscription: crashed, .. } if crashed == subscription => Some(Stall::Crashed),
            _ => None,
        });
        let stall = (self.is_dropped(subscription).then_some(Stall::Dropped))
            .or(full.map(Stall::DiskFull))
            .or(self.parts(subscription).iter().any(|part| part.slot_lost > 0.0).then_some(Stall::SlotLost))
            .or((!self.subscription_settings(subscription).enabled).then_some(Stall::Disabled))
            .or(fault)
            .or_else(|| self.short_pool(subscription).map(Stall::Starved));
        Some(stall.unwrap_or(Stall::Restarting))
    }

    /// The pool that last kept a worker of this subscription from starting.
    pub fn short_pool(self, subscription: usize) -> Option<Pool> {
        self.past_occurrences().iter().rev().find_map(|occurrence| match occurrence.kind {
            Kind::Starved(pool) if subscription_of(occurrence) == Some(subscription) => Some(pool),
            _ => None,
        })
    }

    /// Whether every part is applying, with all tables ready and no backlog.
    pub fn is_caught_up(self, subscription: usize) -> bool {
        let reading = self.subscription(subscription);
        let healthy_lag_s = HEALTHY_LAG_S + 2.0 * self.subscription_settings(subscription).network_latency_s;
        reading.leaders >= f64::from(self.model.subscriptions[subscription].split.parts)
            && reading.tables_pending == 0.0
            && reading.lag_s <= healthy_lag_s
            && load(reading) <= 1.0
    }
}

/// Input over what the slowest stage can take.
pub(crate) fn load(reading: &SubscriptionReading) -> f64 {
    reading.apply_load.max(reading.decode_load).max(reading.network_load)
}

/// How long an event lasts; 0 for one that is over at once.
pub(crate) fn length_s(action: &Action) -> f64 {
    match *action {
        Action::HoldSnapshot { for_s, .. }
        | Action::OpenTransaction { for_s, .. }
        | Action::BigTransaction { for_s: Some(for_s), .. }
        | Action::Crash { for_s, .. }
        | Action::Outage { for_s, .. } => for_s,
        _ => 0.0,
    }
}
