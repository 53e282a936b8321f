//! Sorts each node's tables into workloads: tables that the same subscriptions carry belong together.

use std::collections::{BTreeMap, BTreeSet};

use pghorizon_scenario::path::Path;
use pghorizon_scenario::{Section, limits};
use pghorizon_sim::model::Server;

use super::feeds::Feed;
use super::tables::{self, MAX_DEFINITIONS};
use super::{Edit, Importer, rounded};
use crate::activity::{self, Facts, Tables};
use crate::reading::{Reading, Role};
use crate::words::{list, short_table};

const ASSUMED_TPS: f64 = 1000.0;

/// What a paste says of one node's tables.
#[derive(Default)]
struct Node<'a> {
    tables: Tables<'a>,
    tps: Option<f64>,
    named: Vec<&'a (String, Vec<String>)>,
}

/// Tables on one node that belong together.
struct Group<'a> {
    node: String,
    /// The workload that an export said they are.
    name: Option<&'a String>,
    tables: Tables<'a>,
    /// The feeds that take them from the node, and that bring them to it.
    takers: Vec<usize>,
    senders: Vec<usize>,
    tps: Option<f64>,
}

/// A group and its workload.
type Placed<'a> = (Group<'a>, String);

impl<'a> Importer<'a> {
    /// Returns the workloads of each feed.
    pub(super) fn add_workloads(&mut self, feeds: &[Feed<'a>]) -> Vec<Vec<String>> {
        let mut groups: Vec<Group> =
            self.gather(feeds).iter().flat_map(|(name, node)| groups(self.reading, name, node, feeds)).collect();
        // Tables are defined where they start, before any node that receives them.
        groups.sort_by_key(|group| (!group.senders.is_empty(), group.name.is_none(), group.takers.is_empty()));
        let mut carried = vec![Vec::new(); feeds.len()];
        let mut placed = Vec::new();
        self.keep_within(limits::WORKLOADS, &mut groups);
        for group in groups {
            if let Some(workload) = self.place(&group, feeds, &placed) {
                group.takers.iter().for_each(|&taker| carried[taker].push(workload.clone()));
                placed.push((group, workload));
            }
        }
        for (feed, workloads) in feeds.iter().zip(&mut carried) {
            self.complete(feed, workloads);
        }
        carried
    }

    /// The workload that writes a group; `None` where only apply does, or nothing is known to.
    fn place(&mut self, group: &Group, feeds: &[Feed], placed: &[Placed]) -> Option<String> {
        let (is_named, is_received) = (group.name.is_some(), !group.senders.is_empty());
        let is_quiet = |facts: &Facts| {
            facts.sample.is_none_or(|it| it.n_tup_ins.is_some() && facts.changes() + facts.activity().lookups == 0.0)
        };
        let sends_back =
            group.senders.iter().any(|&sender| group.takers.iter().any(|&taker| feeds[taker].to == feeds[sender].from));
        let owner =
            placed.iter().find(|(other, _)| (is_named || is_received) && other.tables.keys().eq(group.tables.keys()));
        match owner {
            Some((_, owner)) if is_named || sends_back => return Some(self.add_sharer(group.name, &group.node, owner)),
            Some((_, owner)) => return Some(owner.clone()),
            None if is_named || !group.takers.is_empty() => {}
            None if is_received || group.tables.values().all(is_quiet) => return None,
            None => {}
        }
        let existing =
            self.existing_workload(&group.node, group.takers.first().map(|&it| &feeds[it]), group.name, placed);
        let is_local = group.takers.is_empty() && feeds.iter().any(|feed| feed.to == group.node);
        self.named.extend(group.name.cloned());
        let name = existing
            .clone()
            .or(group.name.cloned())
            .unwrap_or_else(|| self.free_name(if is_local { "local" } else { "app" }));
        self.define(&name, &group.node, &group.tables, group.tps, existing.is_some());
        Some(name)
    }

    fn gather(&mut self, feeds: &[Feed<'a>]) -> BTreeMap<String, Node<'a>> {
        let reading = self.reading;
        let mut nodes: BTreeMap<String, Node> = BTreeMap::new();
        for publication in &reading.publications {
            let node = nodes.entry(self.node_of(publication.server, Role::Publisher)).or_default();
            for (table, filter) in &publication.tables {
                let column = filter.as_ref().filter(|it| it.columns.len() == 1).map(|it| it.columns[0].as_str());
                node.tables.entry(table).or_default().key = column;
            }
        }
        for (index, server) in reading.servers.iter().enumerate().filter(|(_, it)| it.standby.is_none()) {
            if server.tables.is_empty() && server.workloads.is_empty() {
                continue;
            }
            let name = self.node_of(index, Role::Publisher);
            let node = nodes.entry(name).or_default();
            for (&name, facts) in &self.tables[index] {
                let known = node.tables.entry(name).or_default();
                let (key, identity_full) = (facts.key.or(known.key), facts.identity_full || known.identity_full);
                *known =
                    Facts { key, identity_full, ..if facts.sample.is_some() { facts.clone() } else { known.clone() } };
            }
            node.named.extend(&server.workloads);
            server
                .workloads
                .iter()
                .flat_map(|(_, tables)| tables)
                .for_each(|table| _ = node.tables.entry(table).or_default());
            node.tps = activity::tps(reading, index, &self.tables[index]).filter(|tps| *tps > 0.0).or(node.tps);
        }
        nodes.values_mut().for_each(|node| node.tables.retain(|_, facts| !facts.is_empty_parent));
        let ends: BTreeSet<(&String, &String)> = feeds.iter().map(|feed| (&feed.from, &feed.to)).collect();
        for (from, to) in ends {
            let Some(copies) = nodes.get(to).map(|node| node.tables.clone()) else { continue };
            for (name, facts) in nodes.get_mut(from).into_iter().flat_map(|node| &mut node.tables) {
                copies.get(name).into_iter().for_each(|copy| learn_from_copy(facts, copy));
            }
        }
        nodes.retain(|name, node| !node.tables.is_empty() || feeds.iter().any(|feed| feed.from == *name));
        nodes
    }

    /// The scenario's workload that some tables take the place of.
    fn existing_workload(
        &self,
        node: &str,
        feed: Option<&Feed>,
        name: Option<&String>,
        placed: &[Placed],
    ) -> Option<String> {
        let model = self.target.into?.model();
        let is_carried = |set, index: usize| model.subscriptions[index].table_sets.contains(&set);
        let mut candidates = model.workloads.iter().filter(|it| {
            matches!(it.server, Server::Node(index) if model.nodes[index].name == node)
                && placed.iter().all(|(_, name)| *name != it.name)
        });
        let found = candidates.find(|it| match (name, feed) {
            (Some(name), _) => it.name == *name,
            (None, Some(feed)) => feed.existing.is_some_and(|index| is_carried(it.table_set, index)),
            (None, None) => !(0..model.subscriptions.len()).any(|index| is_carried(it.table_set, index)),
        });
        found.map(|workload| workload.name.clone())
    }

    fn add_sharer(&mut self, given: Option<&String>, node: &str, owner: &str) -> String {
        let name = given.cloned().unwrap_or_else(|| self.free_name("app"));
        if !self.scenario().names(Section::Workload).contains(&name.as_str()) {
            self.apply(Edit::adding(Section::Workload, &name).set_text("node", node).set_text("tables_of", owner));
            self.unloaded.insert(name.clone());
        }
        name
    }

    fn define(&mut self, name: &str, node: &str, tables: &Tables, tps: Option<f64>, exists: bool) {
        let busiest = tables.values().map(Facts::changes).fold(0.0, f64::max);
        let has_rates = tables.values().any(|facts| facts.per_s.is_some());
        let listed = list(tables.keys().map(|table| short_table(table)));
        if exists && tables.values().all(|facts| facts.sample.is_none()) {
            return self.assume(format!("Workload {name} keeps its tables and load, and stands for {listed}."));
        }
        let mut edit = Edit::adding(Section::Workload, name);
        edit.set_text("node", node);
        let transactions = tps.filter(|&tps| has_rates && tps > 0.0).unwrap_or(busiest);
        if tables::is_pgbench(tables) {
            tables::set_pgbench(&mut edit, tables);
        } else {
            tables::set_own(&mut edit, tables, transactions);
            self.assume(match (busiest > 0.0, has_rates && tps.is_some()) {
                (false, _) => format!(
                    "The paste has no change counts for {listed}, so each transaction of workload {name} is assumed to \
                     update a few rows, spread evenly."
                ),
                (true, false) => format!(
                    "Each transaction of workload {name} is assumed to change one row of its busiest table, and the \
                     other tables in proportion."
                ),
                (true, true) => "Changes are assumed to be spread evenly over each table's rows. Set hot_rows where \
                    they are not."
                    .to_owned(),
            });
        }
        if tables.len() > MAX_DEFINITIONS {
            self.assume(format!(
                "Beyond its busiest {MAX_DEFINITIONS}, the tables of workload {name} are modelled as identical tables \
                 named \"other\"."
            ));
        }
        let unsized_tables =
            list(tables.iter().filter(|(_, it)| it.rows.or(it.bytes).is_none()).map(|(name, _)| short_table(name)));
        if !unsized_tables.is_empty() && !tables::is_pgbench(tables) {
            self.assume(format!(
                "The paste does not give the size of {unsized_tables}, so each is assumed to have a million rows."
            ));
        }
        let rate = if has_rates { Some(transactions) } else { tps };
        if let Some(rate) = rate {
            edit.set("rate", rounded(rate));
            self.mark(Section::Workload, name, "rate", false);
        } else if !exists {
            self.unloaded.insert(name.to_owned());
        }
        if exists {
            edit.set("measured_tps", "none")
                .set("measured_clients", "none")
                .set_some("clients", has_rates.then_some(64));
        }
        self.apply(&edit);
        if exists {
            self.drop_old_tables(name, &edit, tables::is_pgbench(tables));
        }
    }

    /// Removes the workload's tables that the edit does not define again.
    fn drop_old_tables(&mut self, workload: &str, edit: &Edit, is_pgbench: bool) {
        let (part, before) = (Path::of(Section::Workload, workload), self.scenario.clone());
        let old = before
            .tables(workload)
            .iter()
            .map(|it| part.table(&it.name))
            .chain((!is_pgbench).then(|| part.field("scale")));
        if self.scenario() != before {
            for path in old.filter(|old| edit.values.iter().all(|(path, _)| path != old)) {
                self.scenario = self.scenario.without(&path).unwrap_or_else(|_| self.scenario.clone());
            }
        }
    }

    /// Gives workloads to a feed whose tables the paste does not name.
    fn complete(&mut self, feed: &Feed, workloads: &mut Vec<String>) {
        if !workloads.is_empty() {
            return;
        }
        let scenario = self.scenario();
        let model = scenario.model();
        let on_publisher = model
            .workloads
            .iter()
            .filter(|it| matches!(it.server, Server::Node(node) if model.nodes[node].name == feed.from));
        match feed.existing.and_then(|_| scenario.get(&Path::of(Section::Subscription, &feed.name).field("workloads")))
        {
            Some(kept) => return workloads.extend_from_slice(kept.list()),
            None => workloads.extend(on_publisher.map(|workload| workload.name.clone())),
        }
        if workloads.is_empty() {
            workloads.push(self.add_pgbench(&feed.from));
        }
        self.assume(format!(
            "The paste does not name the tables of subscription {}, so it is assumed to replicate those written by {}.",
            feed.name,
            list(&*workloads)
        ));
    }

    pub(super) fn add_pgbench(&mut self, node: &str) -> String {
        let name = self.free_name("pgbench");
        self.apply(
            Edit::adding(Section::Workload, &name).set_text("node", node).set("script", "tpcb-like").set("scale", 60),
        );
        self.unloaded.insert(name.clone());
        name
    }

    pub(super) fn assume_loads(&mut self) {
        let scenario = self.scenario();
        for name in std::mem::take(&mut self.unloaded) {
            if scenario.names(Section::Workload).contains(&name.as_str()) {
                self.apply(Edit::of(Section::Workload, &name).set("rate", ASSUMED_TPS));
                self.mark(Section::Workload, &name, "rate", true);
                self.assume(format!(
                    "The paste does not give the load of workload {name}, so it is assumed to be {ASSUMED_TPS} TPS. \
                     Two samples of the collecting query would measure it."
                ));
            }
        }
    }
}

/// A table has the same indexes everywhere in the model, and those that apply keeps up matter most.
fn learn_from_copy<'a>(facts: &mut Facts<'a>, copy: &Facts<'a>) {
    facts.is_scanned |= copy.indexes == Some(0.0);
    facts.indexes = copy.indexes.or(facts.indexes);
    if facts.sample.is_none() {
        (facts.sample, facts.rows, facts.bytes) = (copy.sample, copy.rows, copy.bytes);
    }
}

/// The workloads that an export named, then the other tables by the feeds that carry them.
fn groups<'a>(reading: &Reading, name: &str, node: &Node<'a>, feeds: &[Feed]) -> Vec<Group<'a>> {
    let flow = |table: &str| {
        let carrying = |is_end: &dyn Fn(&Feed) -> bool| {
            (0..feeds.len()).filter(|&it| is_end(&feeds[it]) && feeds[it].covers(reading, table)).collect()
        };
        (carrying(&|feed| feed.from == name), carrying(&|feed| feed.to == name))
    };
    let mut rest = node.tables.clone();
    let mut sets: Vec<(Option<&String>, Tables)> = Vec::new();
    for (name, tables) in node.named.iter().copied() {
        tables.iter().for_each(|table| _ = rest.remove(table.as_str()));
        sets.push((
            Some(name),
            tables.iter().map(|table| (table.as_str(), node.tables[table.as_str()].clone())).collect(),
        ));
    }
    let mut by_flow: BTreeMap<(Vec<usize>, Vec<usize>), Tables> = BTreeMap::new();
    for (table, facts) in rest {
        by_flow.entry(flow(table)).or_default().insert(table, facts);
    }
    sets.extend(by_flow.into_values().map(|tables| (None, tables)));
    let changes = |tables: &Tables| tables.values().map(Facts::changes).sum::<f64>();
    let all_changes = changes(&node.tables);
    let group = |(given, tables): (Option<&'a String>, Tables<'a>)| {
        let (takers, senders) = flow(tables.keys().next()?);
        // Transactions are only counted for the node as a whole.
        let tps = node.tps.map(|tps| tps * changes(&tables) / all_changes).filter(|tps| tps.is_finite());
        Some(Group { node: name.to_owned(), name: given, tables, takers, senders, tps })
    };
    sets.into_iter().filter_map(group).collect()
}
