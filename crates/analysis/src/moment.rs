//! One instant of a run: its readings, the states that it reports, and the settings that events had brought by then.

use pghorizon_sim::model::{
    Action, Event, Link, NodeSettings, Server, StandbySettings, SubscriptionSettings, WorkloadSettings,
};
use pghorizon_sim::output::{
    Awaited, Bottleneck, CopyFault, Holder, NodeReading, Occurrence, Pin, Pool, Stall, StandbyReading,
    SubscriptionReading, WorkerState, WorkloadReading,
};
use pghorizon_sim::{Model, Run};

use crate::ensemble::{FURTHEST_S, Forecast, Outlook};

#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub model: &'a Model,
    pub run: &'a Run,
    pub index: usize,
    pub t_s: f64,
}

impl<'a> Moment<'a> {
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

    pub(crate) fn past_occurrences(self) -> &'a [Occurrence] {
        &self.run.occurrences[..self.run.occurrences.partition_point(|occurrence| occurrence.t_s <= self.t_s)]
    }

    pub fn node_settings(self, node: usize) -> &'a NodeSettings {
        self.latest(&self.model.nodes[node].settings, |action| match action {
            Action::SetNode(index, settings) if *index == node => Some(settings.as_ref()),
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

    /// The node whose horizon a workload lives under.
    pub fn node_of(self, workload: usize) -> usize {
        self.model.primary(self.model.workloads[workload].server)
    }

    /// The worst state among a subscription's apply workers.
    pub fn worker(self, subscription: usize) -> WorkerState {
        self.run.timelines.workers[subscription].at(self.t_s)
    }

    pub fn stall(self, subscription: usize) -> Option<Stall> {
        self.worker(subscription).stall()
    }

    /// The same for one subscription of a split.
    pub fn stall_of_part(self, subscription: usize, part: usize) -> Option<Stall> {
        self.run.timelines.parts[subscription].get(part).map_or(self.stall(subscription), |it| it.at(self.t_s).stall())
    }

    /// Whether its stall ends by itself, and soon enough for a forecast to see what follows.
    pub(crate) fn stall_passes(self, subscription: usize) -> bool {
        let outlasts = |event: &Event| match event.action {
            Action::Lock { subscription: own, for_s } | Action::Outage { link: Link::Subscription(own), for_s } => {
                own == subscription && for_s > FURTHEST_S
            }
            _ => false,
        };
        self.stall(subscription).is_some_and(Stall::passes) && !self.past_events().iter().any(outlasts)
    }

    pub fn is_dropped(self, subscription: usize) -> bool {
        self.stall(subscription) == Some(Stall::Dropped)
    }

    pub fn is_caught_up(self, subscription: usize) -> bool {
        self.worker(subscription).is_caught_up()
    }

    pub fn bottleneck(self, subscription: usize) -> Bottleneck {
        self.run.timelines.bottlenecks[subscription].at(self.t_s)
    }

    /// The limit that keeps a worker of this subscription from starting.
    pub fn shortage(self, subscription: usize) -> Option<Pool> {
        self.run.timelines.shortages[subscription].at(self.t_s)
    }

    pub fn pin(self, subscription: usize) -> Option<Pin> {
        self.run.timelines.pins[subscription].at(self.t_s)
    }

    pub fn copy_fault(self, subscription: usize) -> Option<CopyFault> {
        self.run.timelines.copy_faults[subscription].at(self.t_s)
    }

    /// Whether a table's copy cannot end, while its leader applies.
    pub(crate) fn only_copy_fails(self, subscription: usize) -> bool {
        self.stall(subscription).is_none() && self.copy_fault(subscription).is_some()
    }

    /// Whom a node's commits wait for, if it has clients that write.
    pub fn awaited(self, node: usize) -> Option<Awaited> {
        self.run.timelines.awaited[node].at(self.t_s).filter(|_| self.writers_on(node).next().is_some())
    }

    /// The workloads that write on a node, or would if they could.
    pub(crate) fn writers_on(self, node: usize) -> impl Iterator<Item = usize> {
        (0..self.model.workloads.len()).filter(move |&index| {
            let (workload, settings) = (&self.model.workloads[index], self.workload_settings(index));
            let is_running = settings.clients > 0 && settings.rate_tps != Some(0.0);
            workload.server == Server::Node(node)
                && is_running
                && self.model.table_sets[workload.table_set].changes() > 0.0
        })
    }

    /// The sessions that are idle in a transaction on a node: since when, and whether each has a snapshot and has
    /// written.
    pub(crate) fn idle_sessions(self, node: usize) -> impl Iterator<Item = (f64, bool, bool)> {
        self.past_events().iter().filter_map(move |event| match event.action {
            Action::IdleTransaction { node: on, for_s, has_snapshot, wrote } if on == node => {
                let then = Self { t_s: event.at_s.next_up(), ..self };
                let is_open = self.t_s <= event.at_s + then.node_settings(node).idle_for_s(for_s);
                is_open.then_some((event.at_s, has_snapshot, wrote))
            }
            _ => None,
        })
    }

    pub fn holder(self, node: usize) -> Option<Holder> {
        self.run.timelines.holders[node].at(self.t_s)
    }

    /// The run's own state overrides the forecast for the present, since a forecast does not end a step where the run
    /// ends.
    pub fn outlook(self, forecast: &Forecast, subscription: usize) -> Outlook {
        let outlook = forecast.outlook(subscription, self.t_s);
        Outlook {
            catches_up_in_s: self.is_caught_up(subscription).then_some(0.0).or(outlook.catches_up_in_s),
            ..outlook
        }
    }
}
