//! The components of a run, by their ids.

use std::ops::Range;

use crate::ledger::{Catalog, Ledger, Row};
use crate::model::{ById, Link, Member, NodeId, PartId, Server, StandbyId, SubscriptionId, WorkloadId};
use crate::output::NodeReading;
use crate::server::{Answer, Kept, Primary, Repriced, Standby};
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

    /// Works out what every node's pages cost at these `rates`, and brings the WAL among them up to date.
    pub(super) fn price_pages(
        &mut self,
        ledger: &Ledger,
        rates: &mut Row,
        tuples: &Row,
        catalog: &Catalog,
    ) -> Repriced {
        let mut most = Repriced::Nothing;
        for (node, primary) in self.primaries.iter_mut_enumerated().filter(|(node, _)| !catalog.is_consumer(*node)) {
            let own = || self.workloads.iter().filter(|clients| clients.node() == node);
            let readers_tps = |set| own().filter(|it| it.table_set() == set).map(Clients::readers_tps).sum();
            let repriced = primary.price_pages((ledger.latest(), rates, tuples), readers_tps, catalog);
            if repriced > Repriced::Nothing {
                self.workloads
                    .iter_mut()
                    .filter(|it| it.node() == node)
                    .for_each(|it| it.price_pages(primary, catalog));
                self.parts
                    .iter_mut()
                    .filter(|it| it.subscriber() == node)
                    .for_each(|it| it.price_pages(primary, catalog));
            }
            most = most.max(repriced);
        }
        most
    }

    /// How a node's synchronous standbys answer its commits; `None` if it has too few.
    pub(super) fn answer(&self, node: NodeId, ledger: &Ledger, rates: &Row) -> Option<Answer> {
        let primary = &self.primaries[node];
        let of_member = |Member { link, part }| match link {
            Link::Standby(standby) => self.standbys.get(StandbyId(standby))?.answer(primary),
            Link::Subscription(subscription) => {
                let all = self.parts_of(SubscriptionId(subscription));
                let parts = part.map_or(all, |part| &all[part..=part]).iter();
                let answers = parts.map(|it| it.answer(primary, &self.primaries[it.subscriber()], ledger, rates));
                answers.reduce(|one, other| Some(one?.and(other?)))?
            }
        };
        Answer::of_quorum(primary.settings().quorum.as_ref()?, primary.settings().synchronous_commit, of_member)
    }

    pub(super) fn kept_by(&self, node: NodeId, ledger: &Ledger) -> Kept {
        let physical = self.standbys.iter().filter(|it| it.primary() == node).map(|it| it.retained_wal_bytes(ledger));
        let position = self.published_by(node).filter_map(Subscription::slot_position).fold(ledger.head(), f64::min);
        let wal = self.primaries[node].wal().bytes;
        let spilled = self.parts.iter().filter_map(|part| {
            let end = [part.publisher(), part.subscriber()].iter().position(|&end| end == node)?;
            Some(part.spilled_bytes(&self.primaries[part.publisher()], ledger)[end])
        });
        let wal_bytes = physical.fold(ledger.latest()[wal] - ledger.at(position, wal), f64::max);
        Kept { wal_bytes, position, spilled_bytes: spilled.sum() }
    }

    /// The time up to which all of a node's standbys and slots have got.
    pub(super) fn passed_s(&self, node: NodeId, now_s: f64) -> f64 {
        let replayed = self.standbys.iter().filter(|it| it.primary() == node).filter_map(Standby::replayed_s);
        replayed.chain(self.published_by(node).filter_map(Subscription::confirmed_s)).fold(now_s, f64::min)
    }

    pub(super) fn read_node(&self, node: NodeId, ledger: &Ledger, rates: &Row) -> NodeReading {
        let slots = self.published_by(node).filter_map(|part| part.catalog_xmin_s(ledger));
        self.primaries[node].reading(ledger, rates, slots.fold(f64::INFINITY, f64::min))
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
