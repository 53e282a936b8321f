//! Where each workload's tables are, and how their changes travel.

use std::collections::{BTreeMap, BTreeSet};

use super::{dangling, held};
use crate::build::{is_named, table_set};
use crate::draft::{Draft, Part};
use crate::problem::{Dangling, Log, excerpt};
use crate::{Problem, Section};

/// One subscription carrying one set of tables.
struct Route<'a> {
    subscription: &'a Part,
    /// The workload that the subscription lists.
    listed: &'a str,
    from: usize,
    to: usize,
}

pub(super) fn check(draft: &Draft, log: &mut Log) {
    let node = |part: &Part, key: &str| draft.index(Section::Node, part.text(key));
    let owners: BTreeMap<&str, &Part> =
        draft.workloads.iter().filter_map(|it| Some((it.name.as_str(), draft.table_owner(&it.name)?))).collect();
    let mut routes: BTreeMap<&str, Vec<Route>> = BTreeMap::new();
    // Where a reference is broken, nobody can say where the tables were meant to be.
    let traceable = log.dangling.is_empty();
    for subscription in &draft.subscriptions {
        let (Some(from), Some(to)) = (node(subscription, "from"), node(subscription, "to")) else { continue };
        if from == to {
            let problem = Problem::new("a node cannot subscribe to its own tables").fix("name another node");
            log.error(subscription.locate("to", problem));
            continue;
        }
        for listed in subscription.value("workloads").list() {
            let Some(owner) = owners.get(listed.as_str()) else { continue };
            routes.entry(&owner.name).or_default().push(Route { subscription, listed, from, to });
        }
    }
    for owner in draft.workloads.iter().filter(|workload| !workload.states("tables_of")) {
        let routes = routes.remove(owner.name.as_str()).unwrap_or_default();
        let shares = |it: &&Part| owners.get(it.name.as_str()).is_some_and(|its| its.name == owner.name);
        let users: Vec<&Part> = draft.workloads.iter().filter(shares).collect();
        if traceable {
            presence(draft, owner, &users, &routes, log);
        }
        loops(draft, &routes, log);
    }
    row_costs(draft, &owners, log);
}

fn presence(draft: &Draft, owner: &Part, users: &[&Part], routes: &[Route], log: &mut Log) {
    let primary = |workload: &Part| {
        let server = workload.text("node");
        draft.index(Section::Node, draft.part(Section::Standby, server).map_or(server, |standby| standby.text("of")))
    };
    let on_standby = |workload: &Part| draft.part(Section::Standby, workload.text("node")).is_some();
    let homes = users.iter().filter(|user| user.name == owner.name || !on_standby(user)).filter_map(|it| primary(it));
    let present = reach(homes.collect(), routes.iter());
    if present.is_empty() {
        return;
    }
    let absent = |node: usize| {
        Problem::new(format!("the tables of `{}` never reach `{}`", owner.name, draft.nodes[node].name))
            .fix(format!("they start on `{}`: add a subscription from there", owner.text("node")))
    };
    for route in routes.iter().filter(|route| !present.contains(&route.from)) {
        log.error(route.subscription.locate("workloads", absent(route.from)));
        log.dangling.push(dangling(route.subscription, &["workloads"], Some(route.listed)));
    }
    for reader in users {
        if let Some(node) = primary(reader).filter(|node| !present.contains(node)) {
            log.error(reader.locate("tables_of", absent(node)));
            log.dangling.push(dangling(reader, &[], None));
        }
    }
}

/// Changes go round for ever in a ring of subscriptions that all pass on what they receive.
fn loops(draft: &Draft, routes: &[Route], log: &mut Log) {
    let mut ring: Vec<&Route> = routes.iter().filter(|route| route.subscription.text("origin") == "any").collect();
    // Peel off the routes that nothing feeds or that feed nothing; what stays lies on or between rings.
    loop {
        let (starts, ends): (BTreeSet<usize>, BTreeSet<usize>) = ring.iter().map(|it| (it.from, it.to)).unzip();
        let before = ring.len();
        ring.retain(|route| ends.contains(&route.from) && starts.contains(&route.to));
        if ring.len() == before {
            break;
        }
    }
    let closes = |route: &&&Route| reach([route.to].into(), ring.iter().copied()).contains(&route.from);
    if let Some(route) = ring.iter().rev().find(closes) {
        let (from, to) = (&draft.nodes[route.from].name, &draft.nodes[route.to].name);
        let problem = Problem::new(format!("changes to `{}` would loop between `{from}` and `{to}`", route.listed));
        log.error(route.subscription.locate("origin", problem.fix("set origin = \"none\" on each side")));
    }
}

fn reach<'a>(mut nodes: BTreeSet<usize>, routes: impl Iterator<Item = &'a Route<'a>> + Clone) -> BTreeSet<usize> {
    loop {
        let before = nodes.len();
        for route in routes.clone() {
            if nodes.contains(&route.from) {
                nodes.insert(route.to);
            }
        }
        if nodes.len() == before {
            return nodes;
        }
    }
}

fn row_costs(draft: &Draft, owners: &BTreeMap<&str, &Part>, log: &mut Log) {
    let mut carried: BTreeMap<&str, Option<BTreeSet<String>>> = BTreeMap::new();
    for cost in held(draft, Section::Subscription, "extra_row_cost.*") {
        let tables = carried.entry(&cost.part.name).or_insert_with(|| {
            let listed = Some(cost.part).filter(|it| it.states("workloads"))?.value("workloads").list().iter();
            let sets: Option<Vec<_>> = listed.map(|name| owners.get(name.as_str()).map(|it| table_set(it))).collect();
            Some(sets?.into_iter().flat_map(|set| set.tables).map(|table| table.name).collect())
        });
        let (Some(tables), Some(name)) = (tables, &cost.entry.table) else { continue };
        if !tables.iter().any(|table| is_named(table, name)) {
            if !log.is_full() {
                let problem = Problem::new(format!("the subscription carries no table named `{}`", excerpt(name)));
                log.error(cost.locate(problem.choose(name, tables.iter().map(String::as_str))));
            }
            log.dangling.push(Dangling { keys: cost.keys(), element: None });
        }
    }
}
