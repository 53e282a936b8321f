//! Lays out the model of a draft that has passed every check.

mod settings;
mod timeline;

use std::collections::BTreeSet;

use pghorizon_sim::Model;
use pghorizon_sim::model::{
    Node, ReplicaIdentity, Script, Server, Split, SplitBy, Standby, Subscription, Table, TableSet, Workload,
};

pub(crate) use timeline::{UNSEEN_RESTART, in_time_order, links_of};

use crate::draft::{Draft, Part};
use crate::{Section, machine};

pub(crate) fn model(draft: &Draft) -> Model {
    let owners: Vec<&Part> = draft.workloads.iter().filter(|workload| !workload.states("tables_of")).collect();
    let set_of = |workload: &Part| {
        let owner = if workload.states("tables_of") { workload.text("tables_of") } else { &workload.name };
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
    builder.costed_tables = (0..draft.subscriptions.len()).map(|index| builder.find_costed_tables(index)).collect();
    Model {
        duration_s: draft.run.number("duration"),
        machine: machine::build(&draft.machine),
        nodes: draft.nodes.iter().map(|part| builder.node(part)).collect(),
        standbys: draft.standbys.iter().map(|part| builder.standby(part)).collect(),
        workloads: (0..draft.workloads.len()).map(|index| builder.workload(index)).collect(),
        subscriptions: (0..draft.subscriptions.len()).map(|index| builder.subscription(index)).collect(),
        events: builder.events(),
        table_sets: builder.table_sets,
    }
}

/// The tables that a workload defines: pgbench's, changed or joined by its own.
pub(crate) fn table_set(workload: &Part) -> TableSet {
    let pgbench = |script| TableSet::pgbench(script, workload.number("scale"));
    let mut set = match workload.text("script") {
        "custom" => TableSet { tables: vec![] },
        "simple-update" => pgbench(Script::SimpleUpdate),
        "select-only" => pgbench(Script::SelectOnly),
        _ => pgbench(Script::TpcbLike),
    };
    let built_in = set.tables.len();
    for own in &workload.tables {
        let known = set.tables[..built_in].iter().position(|table| table.name == own.name);
        let index = known.unwrap_or_else(|| {
            set.tables.push(Table::new(&own.name, own.number("rows"), own.number("row_bytes")));
            set.tables.len() - 1
        });
        for entry in &own.entries {
            let (table, number) = (&mut set.tables[index], entry.value.number());
            match (entry.field.key, number) {
                ("count", Some(count)) => table.count = count as u32,
                ("rows", Some(rows)) => table.rows = rows,
                ("hot_rows", _) => table.hot_rows = number,
                ("row_bytes", Some(bytes)) => table.row_bytes = bytes,
                ("reads", Some(rows)) => table.reads = rows,
                ("inserts", Some(rows)) => table.inserts = rows,
                ("updates", Some(rows)) => table.updates = rows,
                ("deletes", Some(rows)) => table.deletes = rows,
                _ => {}
            }
        }
        set.tables[index].replica_identity = match own.text("replica_identity") {
            "full" => ReplicaIdentity::FullIndexed,
            "full-no-index" => ReplicaIdentity::FullUnindexed,
            _ => ReplicaIdentity::Key,
        };
    }
    set
}

/// pgbench's tables answer to their names with or without `pgbench_`.
pub(crate) fn is_named(table: &str, name: &str) -> bool {
    table == name || name.strip_prefix("pgbench_") == Some(table)
}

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
    fn host(&self, server: &Part) -> usize {
        let mut labels = Vec::new();
        for label in self.draft.nodes.iter().chain(&self.draft.standbys).map(|part| part.text("host")) {
            if label == server.text("host") {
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
        for name in subscription.value("workloads").list() {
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
        Node { name: part.name.clone(), host: self.host(part), settings: self.node_settings(part) }
    }

    fn standby(&self, part: &Part) -> Standby {
        Standby {
            name: part.name.clone(),
            host: self.host(part),
            of: self.index(Section::Node, part.text("of")),
            slot: part.flag("slot"),
            connected_for_s: part.number("connected_for"),
            settings: settings::standby(part),
        }
    }

    fn workload(&self, index: usize) -> Workload {
        let part = &self.draft.workloads[index];
        Workload {
            name: part.name.clone(),
            server: self.server(part.text("node")),
            table_set: self.workload_sets[index],
            settings: self.workload_settings(index, part, self.first_clients(part)),
        }
    }

    fn subscription(&self, index: usize) -> Subscription {
        let part = &self.draft.subscriptions[index];
        let by = match part.text("split_by") {
            "range" => SplitBy::Range,
            "table" => SplitBy::Table,
            _ => SplitBy::Remainder,
        };
        Subscription {
            name: part.name.clone(),
            from: self.index(Section::Node, part.text("from")),
            to: self.index(Section::Node, part.text("to")),
            table_sets: self.subscription_sets[index].clone(),
            split: Split { parts: part.count("split"), by, skew: part.number("skew") },
            local_origin_only: part.text("origin") == "none",
            copy_data: part.flag("copy_data"),
            backlog_bytes: part.number("backlog"),
            settings: self.subscription_settings(index, part),
        }
    }
}
