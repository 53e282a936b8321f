//! Where each workload's tables are, and how their changes travel.

use super::{dangling, held};
use crate::build::{is_named, table_set};
use crate::draft::{Draft, Part};
use crate::fields::{Origin, standby, subscription, workload};
use crate::problem::{Dangling, Log, excerpt};
use crate::{Problem, Section, limits};

/// A set of nodes, a bit for each.
#[derive(Clone, Copy)]
struct Nodes(u64);

const _: () = assert!(limits::NODES.max <= u64::BITS as usize);

impl Nodes {
    fn has(self, node: usize) -> bool {
        self.0 & (1 << node) != 0
    }
}

impl FromIterator<usize> for Nodes {
    fn from_iter<I: IntoIterator<Item = usize>>(nodes: I) -> Self {
        Self(nodes.into_iter().fold(0, |bits, node| bits | (1 << node)))
    }
}

/// One subscription carrying one set of tables.
struct Route<'a> {
    subscription: &'a Part,
    /// The workload that the subscription lists.
    listed: &'a str,
    from: usize,
    to: usize,
}

pub(super) fn check(draft: &Draft, log: &mut Log) {
    let node = |part: &Part, key| draft.index(Section::Node, part.text(key));
    let owner = |workload: &Part| draft.index(Section::Workload, &draft.table_owner(&workload.name)?.name);
    let owners: Vec<Option<usize>> = draft.workloads.iter().map(owner).collect();
    // By the workload that defines the tables.
    let mut routes: Vec<Vec<Route>> = owners.iter().map(|_| Vec::new()).collect();
    // Where a reference is broken, nobody can say where the tables were meant to be.
    let traceable = log.dangling.is_empty();
    for subscription in &draft.subscriptions {
        let (Some(from), Some(to)) = (node(subscription, subscription::FROM), node(subscription, subscription::TO))
        else {
            continue;
        };
        if from == to {
            let problem = Problem::new("a server cannot subscribe to its own tables").fix("name another server");
            log.error(subscription.locate(subscription::TO.name, problem));
            continue;
        }
        for listed in subscription.names(subscription::WORKLOADS) {
            let Some(owner) = draft.index(Section::Workload, listed).and_then(|index| owners[index]) else { continue };
            routes[owner].push(Route { subscription, listed, from, to });
        }
    }
    for (index, owner) in
        draft.workloads.iter().enumerate().filter(|(_, workload)| !workload.states(workload::TABLES_OF))
    {
        let users = draft.workloads.iter().zip(&owners).filter(|(_, its)| **its == Some(index));
        let (users, routes): (Vec<&Part>, _) = (users.map(|(user, _)| user).collect(), &routes[index]);
        if traceable {
            presence(draft, owner, &users, routes, log);
        }
        loops(draft, routes, log);
        duplicates(routes, log);
    }
    row_costs(draft, log);
}

fn presence(draft: &Draft, owner: &Part, users: &[&Part], routes: &[Route], log: &mut Log) {
    let primary = |workload: &Part| {
        let server = workload.text(workload::NODE);
        draft.index(
            Section::Node,
            draft.part(Section::Standby, server).map_or(server, |standby| standby.text(standby::OF)),
        )
    };
    let on_standby = |workload: &Part| draft.part(Section::Standby, workload.text(workload::NODE)).is_some();
    let homes = users.iter().filter(|user| user.name == owner.name || !on_standby(user)).filter_map(|it| primary(it));
    let present = reach(homes.collect(), &routes.iter().collect::<Vec<_>>());
    if present.0 == 0 {
        return;
    }
    let absent = |node: usize| {
        Problem::new(format!("the tables of workload `{}` never reach server `{}`", owner.name, draft.nodes[node].name))
            .fix(format!("they start on `{}`: add a subscription from there", owner.text(workload::NODE)))
    };
    for route in routes.iter().filter(|route| !present.has(route.from)) {
        log.error(route.subscription.locate(subscription::WORKLOADS.name, absent(route.from)));
        log.dangling.push(dangling(route.subscription, &[subscription::WORKLOADS.name], Some(route.listed)));
    }
    for reader in users {
        if let Some(node) = primary(reader).filter(|node| !present.has(*node)) {
            log.error(reader.locate(workload::TABLES_OF.name, absent(node)));
            log.dangling.push(dangling(reader, &[], None));
        }
    }
}

/// Changes go round for ever in a ring of subscriptions that all pass on what they receive.
fn loops(draft: &Draft, routes: &[Route], log: &mut Log) {
    let mut ring: Vec<&Route> =
        routes.iter().filter(|route| route.subscription.is(subscription::ORIGIN, Origin::Any)).collect();
    // Peel off the routes that nothing feeds or that feed nothing; what stays lies on or between rings.
    loop {
        let (starts, ends): (Nodes, Nodes) =
            (ring.iter().map(|it| it.from).collect(), ring.iter().map(|it| it.to).collect());
        let before = ring.len();
        ring.retain(|route| ends.has(route.from) && starts.has(route.to));
        if ring.len() == before {
            break;
        }
    }
    let closes = |route: &&&Route| reach(Nodes(1 << route.to), &ring).has(route.from);
    if let Some(route) = ring.iter().rev().find(closes) {
        let (from, to) = (&draft.nodes[route.from].name, &draft.nodes[route.to].name);
        let problem = Problem::new(format!("changes to `{}` would loop between `{from}` and `{to}`", route.listed));
        log.error(
            route.subscription.locate(subscription::ORIGIN.name, problem.fix("set origin = \"none\" on each side")),
        );
    }
}

/// A server accepts a second subscription to the same tables, and then applies each change twice.
fn duplicates(routes: &[Route], log: &mut Log) {
    for (place, route) in routes.iter().enumerate() {
        let is_twin =
            |it: &&Route| (it.from, it.to) == (route.from, route.to) && it.subscription.name != route.subscription.name;
        if let Some(first) = routes[..place].iter().find(is_twin) {
            let message = format!(
                "subscription `{}` already replicates the tables of `{}` between these servers, so each row would \
                 arrive twice",
                first.subscription.name, route.listed
            );
            let note = Problem::new(message).fix("remove one of the two, or use `split` to share the rows out");
            log.note(route.subscription.locate(subscription::WORKLOADS.name, note));
        }
    }
}

/// Where changes get to from some nodes.
fn reach(nodes: Nodes, routes: &[&Route]) -> Nodes {
    let next: Nodes = routes.iter().filter(|route| nodes.has(route.from)).map(|route| route.to).collect();
    if next.0 & !nodes.0 == 0 { nodes } else { reach(Nodes(nodes.0 | next.0), routes) }
}

fn row_costs(draft: &Draft, log: &mut Log) {
    // By subscription, once it is needed; `None` within where a reference is broken.
    let mut carried: Vec<Option<Option<Vec<String>>>> = vec![None; draft.subscriptions.len()];
    let mut costed: Vec<Vec<usize>> = vec![vec![]; draft.subscriptions.len()];
    for cost in held(draft, Section::Subscription, subscription::EXTRA_ROW_COST.name) {
        let Some(index) = draft.index(Section::Subscription, &cost.part.name) else { continue };
        let tables = carried[index].get_or_insert_with(|| {
            let listed =
                Some(cost.part).filter(|it| it.states(subscription::WORKLOADS))?.names(subscription::WORKLOADS).iter();
            let sets: Option<Vec<_>> = listed.map(|name| draft.table_owner(name).map(table_set)).collect();
            Some(sets?.into_iter().flat_map(|set| set.tables).map(|table| table.name).collect())
        });
        let (Some(tables), Some(name)) = (tables, &cost.entry.table) else { continue };
        let named: Vec<usize> = (0..tables.len()).filter(|table| is_named(&tables[*table], name)).collect();
        let costed = &mut costed[index];
        if named.first().is_some_and(|first| !costed.contains(first)) {
            costed.extend(&named);
            if let Err(problem) = limits::ROW_COSTS.check(costed.len()) {
                return log.error(cost.locate(problem));
            }
        }
        if named.is_empty() {
            if !log.is_full() {
                let problem = Problem::new(format!("the subscription replicates no table named `{}`", excerpt(name)));
                log.error(cost.locate(problem.choose(name, tables.iter().map(String::as_str))));
            }
            log.dangling.push(Dangling { keys: cost.keys(), element: None });
        }
    }
}
