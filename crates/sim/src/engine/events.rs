//! The model's timed events, each handed to the components that it concerns.

use std::sync::Arc;

use super::components::Components;
use crate::journal::Journal;
use crate::ledger::{Catalog, Ledger};
use crate::model::{Action, Event, Link, Model, NodeId, Server, StandbyId, SubscriptionId, WorkloadId};
use crate::timers::{Timer, Timers};

#[derive(Clone, Debug)]
pub(super) struct Script {
    events: Arc<[Event]>,
    done: usize,
}

impl Script {
    pub(super) fn new(model: &Model) -> Self {
        Self { events: model.events.as_slice().into(), done: 0 }
    }

    pub(super) fn events_done(&self) -> usize {
        self.done
    }

    pub(super) fn next_due(&mut self, now_s: f64) -> Option<&Action> {
        let event = self.events.get(self.done).filter(|event| event.at_s <= now_s)?;
        self.done += 1;
        Some(&event.action)
    }

    pub(super) fn schedule(&self, timers: &mut Timers) {
        self.events.get(self.done).into_iter().for_each(|event| timers.set(Timer::Event, event.at_s));
    }

    /// Leaves out the events that are still to come.
    pub(super) fn cancel(&mut self) {
        self.events = Arc::default();
    }
}

pub(super) fn act(action: &Action, all: &mut Components, catalog: &Catalog, ledger: &Ledger, journal: &mut Journal) {
    let now_s = journal.now_s();
    match *action {
        Action::SetNode(node, ref settings) => {
            let node = NodeId(node);
            if all.primaries[node].reload(settings.as_ref().clone()) {
                let joined = all.parts.iter_mut().filter(|part| [part.publisher(), part.subscriber()].contains(&node));
                joined.for_each(|part| part.restart(journal));
            }
        }
        Action::SetStandby(standby, ref settings) => all.standbys[StandbyId(standby)].reload(settings.clone(), now_s),
        Action::SetWorkload(workload, ref settings) => {
            all.workloads[WorkloadId(workload)].reload(settings.clone(), catalog)
        }
        Action::SetSubscription(subscription, ref settings) => {
            all.parts_of_mut(SubscriptionId(subscription)).iter_mut().for_each(|part| part.alter(settings, journal));
        }
        Action::HoldSnapshot { server: Server::Node(node), for_s, age_s } => {
            let primary = &mut all.primaries[NodeId(node)];
            let for_s = primary.settings().open_for_s(for_s);
            primary.transactions_mut().hold_snapshot(now_s - age_s, age_s + for_s);
        }
        Action::HoldSnapshot { server: Server::Standby(standby), for_s, .. } => {
            let standby = &mut all.standbys[StandbyId(standby)];
            standby.start_query(&all.primaries[standby.primary()], now_s + for_s);
        }
        Action::OpenTransaction { node, for_s, age_s } => {
            let primary = &mut all.primaries[NodeId(node)];
            let for_s = primary.settings().open_for_s(for_s);
            primary.transactions_mut().open_writer(now_s - age_s, age_s + for_s);
        }
        Action::IdleTransaction { node, for_s, has_snapshot, wrote } => {
            let primary = &mut all.primaries[NodeId(node)];
            let for_s = primary.settings().idle_for_s(for_s);
            // At READ COMMITTED a snapshot ends with its statement (`SnapshotResetXmin`).
            if has_snapshot {
                primary.transactions_mut().hold_snapshot(now_s, for_s);
            }
            if wrote {
                primary.transactions_mut().open_writer(now_s, for_s);
            }
        }
        Action::BigTransaction { workload, rows, for_s } => {
            let clients = &all.workloads[WorkloadId(workload)];
            let primary = &mut all.primaries[clients.node()];
            if matches!(clients.server(), Server::Node(_)) && primary.accepts_writes() {
                let (place, settings) = ((clients.node(), clients.table_set()), primary.settings().clone());
                primary.transactions_mut().begin_big(now_s, place, (rows, for_s), &settings, catalog);
            }
        }
        Action::Crash { subscription, for_s } => {
            all.parts_of_mut(SubscriptionId(subscription)).iter_mut().for_each(|part| part.crash(for_s, journal));
        }
        // Of a split, the one subscription that gets the bad row fails.
        Action::ApplyError { subscription, for_s } => {
            all.parts_of_mut(SubscriptionId(subscription))[0].spoil_latest(for_s, ledger)
        }
        Action::Skip(subscription) => all.parts_of_mut(SubscriptionId(subscription))[0].skip(journal),
        Action::Enable(subscription) => {
            all.parts_of_mut(SubscriptionId(subscription)).iter_mut().for_each(|part| part.enable())
        }
        Action::Lock { subscription, for_s } => {
            all.parts_of_mut(SubscriptionId(subscription)).iter_mut().for_each(|part| part.lock_until(now_s + for_s));
        }
        Action::Outage { for_s: 0.0, .. } => {}
        Action::Outage { link: Link::Subscription(subscription), for_s } => {
            all.parts_of_mut(SubscriptionId(subscription)).iter_mut().for_each(|part| part.cut_link(for_s, journal));
        }
        Action::Outage { link: Link::Standby(standby), for_s } => {
            all.standbys[StandbyId(standby)].cut_link(now_s, for_s)
        }
        Action::Vacuum { node } => all.primaries[NodeId(node)].vacuum(),
        Action::DropSubscription(subscription) => {
            all.parts_of_mut(SubscriptionId(subscription)).iter_mut().for_each(|part| part.drop_slot(journal));
        }
    }
}
