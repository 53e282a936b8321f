//! Lays out the model of a draft that has passed every check.

mod settings;
mod tables;
mod timeline;
mod wal;

use std::collections::BTreeSet;

use pghorizon_sim::Model;
use pghorizon_sim::model::{Node, Server, Split, Standby, Subscription, TableSet, Workload};

pub(crate) use tables::{is_named, table_set, table_value};
pub(crate) use timeline::{UNSEEN_RESTART, can_have_age, links_of};

use crate::draft::{Draft, Part};
use crate::fields::{Origin, node, run, standby, subscription, workload};
use crate::{Section, machine};

pub(crate) fn model(draft: &Draft) -> Model {
    let owners: Vec<&Part> = draft.workloads.iter().filter(|workload| !workload.states(workload::TABLES_OF)).collect();
    let set_of = |workload: &Part| {
        let owner =
            if workload.states(workload::TABLES_OF) { workload.text(workload::TABLES_OF) } else { &workload.name };
        owners.iter().position(|part| part.name == owner).expect("references are checked")
    };
    let mut builder = Builder {
        draft,
        table_sets: owners.iter().map(|owner| table_set(owner)).collect(),
        workload_sets: draft.workloads.iter().map(set_of).collect(),
        subscription_sets: vec![],
        costed_tables: vec![],
    };
    builder.subscription_sets = draft.subscriptions.iter().map(|part| builder.carried_sets(part)).collect();
    builder.state_wal();
    builder.costed_tables = (0..draft.subscriptions.len()).map(|index| builder.find_costed_tables(index)).collect();
    Model {
        duration_s: draft.run.get(run::DURATION),
        machine: machine::build(&draft.machine),
        nodes: draft.nodes.iter().map(|part| builder.node(part)).collect(),
        standbys: draft.standbys.iter().map(|part| builder.standby(part)).collect(),
        workloads: (0..draft.workloads.len()).map(|index| builder.workload(index)).collect(),
        subscriptions: (0..draft.subscriptions.len()).map(|index| builder.subscription(index)).collect(),
        events: builder.events(),
        table_sets: builder.table_sets,
    }
}

const HOUR_S: f64 = 3600.0;

struct Builder<'a> {
    draft: &'a Draft,
    table_sets: Vec<TableSet>,
    workload_sets: Vec<usize>,
    subscription_sets: Vec<Vec<usize>>,
    /// By subscription, the set and table of each that ever has an extra row cost. Events need not search the rest.
    costed_tables: Vec<Vec<(usize, usize)>>,
}

impl Builder<'_> {
    fn index(&self, section: Section, name: &str) -> usize {
        self.draft.index(section, name).expect("references are checked")
    }

    fn server(&self, name: &str) -> Server {
        let standby = self.draft.index(Section::Standby, name);
        standby.map_or_else(|| Server::Node(self.index(Section::Node, name)), Server::Standby)
    }

    /// Hosts are numbered as they first appear.
    fn host(&self, own: &str) -> usize {
        let nodes = self.draft.nodes.iter().map(|part| part.text(node::HOST));
        let mut labels = Vec::new();
        for label in nodes.chain(self.draft.standbys.iter().map(|part| part.text(standby::HOST))) {
            if label == own {
                break;
            }
            if !labels.contains(&label) {
                labels.push(label);
            }
        }
        labels.len()
    }

    fn carried_sets(&self, subscription: &Part) -> Vec<usize> {
        let mut sets = Vec::new();
        for name in subscription.names(subscription::WORKLOADS) {
            let set = self.workload_sets[self.index(Section::Workload, name)];
            if !sets.contains(&set) {
                sets.push(set);
            }
        }
        sets
    }

    fn find_costed_tables(&self, subscription: usize) -> Vec<(usize, usize)> {
        let part = &self.draft.subscriptions[subscription];
        let changes = self.draft.events.iter().flat_map(|event| &event.changes).filter(|it| it.part == part.name);
        let entries = part.entries.iter().chain(changes.map(|change| &change.entry));
        let mut names = BTreeSet::new();
        names.extend(entries.filter_map(|entry| entry.table.as_deref()));
        let sets = self.subscription_sets[subscription].iter();
        let tables = sets.flat_map(|&set| (0..self.table_sets[set].tables.len()).map(move |table| (set, table)));
        tables
            .filter(|&(set, table)| names.iter().any(|name| is_named(&self.table_sets[set].tables[table].name, name)))
            .collect()
    }

    fn node(&self, part: &Part) -> Node {
        Node {
            name: part.name.clone(),
            host: self.host(part.text(node::HOST)),
            is_consumer: part.get(node::CONSUMER),
            settings: self.node_settings(part),
        }
    }

    fn standby(&self, part: &Part) -> Standby {
        Standby {
            name: part.name.clone(),
            host: self.host(part.text(standby::HOST)),
            of: self.index(Section::Node, part.text(standby::OF)),
            slot: part.get(standby::SLOT),
            connected_for_s: part.get(standby::CONNECTED_FOR),
            backlog_bytes: part.get(standby::BACKLOG),
            settings: settings::standby(part),
        }
    }

    fn workload(&self, index: usize) -> Workload {
        let part = &self.draft.workloads[index];
        Workload {
            name: part.name.clone(),
            server: self.server(part.text(workload::NODE)),
            table_set: self.workload_sets[index],
            settings: self.workload_settings(index, part, self.first_clients(part)),
        }
    }

    fn subscription(&self, index: usize) -> Subscription {
        let part = &self.draft.subscriptions[index];
        Subscription {
            name: part.name.clone(),
            from: self.index(Section::Node, part.text(subscription::FROM)),
            to: self.index(Section::Node, part.text(subscription::TO)),
            table_sets: self.subscription_sets[index].clone(),
            split: Split {
                parts: part.get(subscription::SPLIT),
                by: part.get(subscription::SPLIT_BY),
                skew: part.get(subscription::SKEW),
            },
            row_filter: part.get(subscription::ROW_FILTER),
            local_origin_only: match part.get(subscription::ORIGIN) {
                Origin::Any => false,
                Origin::None => true,
            },
            copy_data: part.get(subscription::COPY_DATA),
            backlog_bytes: part.get(subscription::BACKLOG),
            settings: self.subscription_settings(index, part),
        }
    }
}
