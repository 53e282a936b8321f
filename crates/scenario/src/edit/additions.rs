//! What a new part starts with, so that it has something to show at once.

use pghorizon_sim::model::Server;

use crate::{Problems, Scenario, Section, path, quote};

/// A part to add, with the nodes that it goes with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Addition<'a> {
    /// A node with a pgbench load.
    Publisher,
    /// A node with a pgbench load, set up for `retain_dead_tuples`. It subscribes to the node named or, where that is a
    /// subscriber itself, to its publisher.
    Subscriber(Option<&'a str>),
    /// A standby of this node.
    Standby(&'a str),
    /// A pgbench load on this node, or one that only reads on this standby.
    Workload(&'a str),
    /// A subscription to every workload of a node.
    Subscription {
        /// The publisher.
        from: &'a str,
        /// The subscriber.
        to: &'a str,
    },
}

/// The scenario with a new part, and that part's section and name.
type Added = Result<(Scenario, Section, String), Problems>;

impl Scenario {
    /// Adds a part with its usual values, under a free name. Gives the new scenario, and the part's section and name.
    pub fn add(&self, addition: Addition) -> Added {
        match addition {
            Addition::Publisher => {
                let (scenario, section, name) = self.add_named(Section::Node, "pub", &[])?;
                Ok((scenario.add_pgbench("orders", &name)?.0, section, name))
            }
            Addition::Subscriber(beside) => self.add_subscriber(beside),
            Addition::Standby(node) => self.add_named(Section::Standby, "replica", &[("of", &quote(node))]),
            Addition::Workload(server) if self.names(Section::Standby).contains(&server) => self.add_reader(server),
            Addition::Workload(node) => self.add_pgbench("load", node),
            Addition::Subscription { from, to } => self.add_subscription(from, to),
        }
    }

    fn add_named(&self, section: Section, stem: &str, values: &[(&str, &str)]) -> Added {
        let name = self.free_name(stem);
        Ok((self.add_part(&path::join(&[section.key(), &name]), values)?, section, name))
    }

    /// The load of the published benchmarks.
    fn add_pgbench(&self, stem: &str, node: &str) -> Added {
        let values = [("node", &*quote(node)), ("script", "tpcb-like"), ("scale", "60"), ("clients", "15")];
        self.add_named(Section::Workload, stem, &values)
    }

    /// It reads its primary's tables, so that their dead rows slow it.
    fn add_reader(&self, standby: &str) -> Added {
        let model = self.model();
        let primary = model.standbys.iter().find(|it| it.name == standby).map(|it| Server::Node(it.of));
        let writer = model.workloads.iter().find(|workload| Some(workload.server) == primary);
        let owner = writer.and_then(|writer| self.draft().table_owner(&writer.name)).map(|owner| quote(&owner.name));
        let tables = owner.as_deref().map_or(("scale", "60"), |owner| ("tables_of", owner));
        self.add_named(Section::Workload, "reads", &[("node", &quote(standby)), tables, ("clients", "15")])
    }

    fn add_subscriber(&self, beside: Option<&str>) -> Added {
        let model = self.model();
        let feeding = model.subscriptions.iter().find(|feed| Some(model.nodes[feed.to].name.as_str()) == beside);
        let (scenario, section, name) =
            self.add_named(Section::Node, "sub", &[("settings.track_commit_timestamp", "true")])?;
        let mut scenario = scenario.add_pgbench("local", &name)?.0;
        if let Some(from) = feeding.map(|feed| model.nodes[feed.from].name.as_str()).or(beside) {
            scenario = scenario.add_subscription(from, &name)?.0;
        }
        Ok((scenario, section, name))
    }

    fn add_subscription(&self, from: &str, to: &str) -> Added {
        let model = self.model();
        let name = |node: usize| model.nodes[node].name.as_str();
        let published =
            model.workloads.iter().filter(|it| matches!(it.server, Server::Node(node) if name(node) == from));
        let workloads = format!("[{}]", published.map(|it| quote(&it.name)).collect::<Vec<_>>().join(", "));
        let ends = [from, to].map(quote);
        let mut values = vec![("from", &*ends[0]), ("to", &ends[1]), ("workloads", &workloads), ("copy_data", "false")];
        // As in the headline case, where the subscriber is set up for it.
        if self.get(&path::join(&["node", to, "settings", "track_commit_timestamp"])).is_some_and(|on| on.is_true()) {
            values.push(("retain_dead_tuples", "true"));
        }
        // Otherwise each change would come back to the node that made it.
        if model.subscriptions.iter().any(|feed| name(feed.from) == to && name(feed.to) == from) {
            values.push(("origin", "\"none\""));
        }
        self.add_named(Section::Subscription, "feed", &values)
    }
}
