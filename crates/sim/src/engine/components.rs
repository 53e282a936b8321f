//! The components of a run, by their ids.

use std::ops::Range;

use crate::ledger::{Catalog, Ledger, Row, TIME};
use crate::model::{ById, NodeId, PartId, Server, StandbyId, SubscriptionId, WorkloadId};
use crate::output::NodeReading;
use crate::server::{Primary, Standby};
use crate::subscription::{Ends, Subscription};
use crate::workload::Clients;

#[derive(Clone, Debug)]
pub(super) struct Components {
    pub primaries: ById<NodeId, Primary>,
    pub standbys: ById<StandbyId, Standby>,
    pub workloads: ById<WorkloadId, Clients>,
    pub parts: ById<PartId, Subscription>,
    /// The parts that each of the model's subscriptions is split into.
    pub splits: ById<SubscriptionId, Range<PartId>>,
    /// An order in which the changes of a cascade flow.
    pub apply_order: Vec<PartId>,
}

impl Components {
    /// Visits each part with the two servers that it joins.
    pub(super) fn each_part(&mut self, mut visit: impl FnMut(&mut Subscription, &mut Ends)) {
        for part in &mut self.parts {
            visit(part, &mut ends(&mut self.primaries, part));
        }
    }

    pub(super) fn parts_of(&self, subscription: SubscriptionId) -> &[Subscription] {
        &self.parts[self.splits[subscription].clone()].raw
    }

    pub(super) fn parts_of_mut(&mut self, subscription: SubscriptionId) -> &mut [Subscription] {
        &mut self.parts[self.splits[subscription].clone()].raw
    }

    pub(super) fn count_usage(&mut self) {
        self.primaries.iter_mut().for_each(Primary::empty_pools);
        self.standbys.iter().for_each(|standby| standby.count_usage(self.primaries[standby.primary()].pools_mut()));
        self.each_part(|part, ends| part.count_usage(ends));
    }

    /// Brings each part's costs up to date, after so many events.
    pub(super) fn configure(&mut self, events: usize, catalog: &Catalog) {
        for part in &mut self.parts {
            let publisher = Server::Node(part.publisher().0);
            let clients_on = |set: usize| {
                let writers = self.workloads.iter().filter(|it| it.server() == publisher && it.table_set() == set);
                writers.map(|clients| clients.settings().clients).sum()
            };
            part.configure(events, &ends(&mut self.primaries, part), clients_on, catalog);
        }
    }

    /// The WAL that a node keeps for the slot that is furthest behind.
    pub(super) fn retained_wal_bytes(&self, node: NodeId, ledger: &Ledger) -> f64 {
        let logical = self.published_by(node).map(|part| part.retained_wal_bytes(ledger));
        let physical = self.standbys.iter().filter(|it| it.primary() == node).map(|it| it.retained_wal_bytes(ledger));
        logical.chain(physical).fold(0.0, f64::max)
    }

    pub(super) fn read_node(&self, node: NodeId, ledger: &Ledger, rates: &Row) -> NodeReading {
        let slots = self.published_by(node).filter_map(Subscription::slot_position);
        let catalog_xmin_s = slots.map(|position| ledger.at(position, TIME)).fold(f64::INFINITY, f64::min);
        self.primaries[node].reading(ledger, rates, catalog_xmin_s)
    }

    fn published_by(&self, node: NodeId) -> impl Iterator<Item = &Subscription> {
        self.parts.iter().filter(move |part| part.publisher() == node)
    }
}

fn ends<'a>(primaries: &'a mut ById<NodeId, Primary>, part: &Subscription) -> Ends<'a> {
    let nodes = primaries.raw.get_disjoint_mut([part.publisher().0, part.subscriber().0]);
    let [publisher, subscriber] = nodes.expect("a subscription joins two different nodes");
    Ends { publisher, subscriber }
}
