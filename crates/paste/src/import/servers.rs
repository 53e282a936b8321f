//! Which node of the scenario each server of a paste is.

use std::collections::{BTreeMap, BTreeSet};

use pghorizon_scenario::Section;

use super::{Edit, Importer};
use crate::reading::{Role, Server, Subscription};

#[derive(Default)]
pub(super) struct Places {
    /// By server. One that holds both ends of a subscription is two nodes, and has no entry.
    pub nodes: BTreeMap<usize, String>,
    pub standbys: BTreeMap<usize, String>,
    /// Where whatever does not name its server goes.
    usual: BTreeMap<Role, String>,
    hosts: BTreeMap<String, String>,
    claimed: BTreeSet<String>,
}

impl Importer<'_> {
    pub(super) fn place_servers(&mut self) {
        let primaries = self.reading.servers.iter().enumerate().filter(|(_, it)| it.standby.is_none());
        let mut known: Vec<_> =
            primaries.filter_map(|(index, server)| Some((self.role(index)?, index, server))).collect();
        known.sort_by_key(|&(role, _, server)| (!server.is_exported).then_some(role));
        for (role, index, server) in known {
            let scenario = self.scenario();
            let same = server.name.clone().filter(|name| scenario.names(Section::Node).contains(&name.as_str()));
            let name = match (same, &server.name) {
                (Some(same), _) if !self.places.claimed.contains(&same) => same,
                (_, Some(name)) if server.is_exported => self.add_node(name.clone(), false),
                _ => self.claim(role, server.name.as_deref()),
            };
            self.describe_node(&name, server);
            self.places.claimed.insert(name.clone());
            self.places.usual.entry(role).or_insert_with(|| name.clone());
            self.places.nodes.insert(index, name);
        }
    }

    /// `None` for a stretch of the paste that could be from any server, or is from two.
    fn role(&self, server: usize) -> Option<Role> {
        let reading = self.reading;
        let mut subscriptions = reading.subscriptions.iter().filter(|it| it.server == server).peekable();
        let subscribes = subscriptions.peek().is_some();
        let publishes = reading.publications.iter().any(|it| it.server == server);
        let is_own =
            |it: &Subscription, name| reading.publication_for(it, name).is_some_and(|found| found.server == server);
        let is_identified = reading.servers[server].is_identified;
        if !is_identified
            && (!subscribes && !publishes
                || subscriptions.any(|it| it.publications.iter().any(|name| is_own(it, name))))
        {
            return reading.servers[server].role.filter(|_| !subscribes && !publishes);
        }
        Some(if subscribes && !publishes { Role::Subscriber } else { Role::Publisher })
    }

    /// The first node in that role that no server has taken, or else a new one.
    pub(super) fn claim(&mut self, role: Role, name: Option<&str>) -> String {
        // A publisher reads best as the first node.
        let has_feed = !(self.reading.subscriptions.is_empty()
            && self.reading.publications.is_empty()
            && self.reading.feeds.is_empty());
        if role == Role::Subscriber && has_feed && self.scenario().model().nodes.is_empty() {
            self.usual_node(Role::Publisher);
        }
        let scenario = self.scenario();
        let model = scenario.model();
        let has_role = |node: usize, role| {
            model.subscriptions.iter().any(|it| node == if role == Role::Publisher { it.from } else { it.to })
        };
        let mut ends =
            model.subscriptions.iter().map(|it| if role == Role::Publisher { it.from } else { it.to }).chain(
                (0..model.nodes.len())
                    .filter(|&node| !has_role(node, Role::Publisher) && !has_role(node, Role::Subscriber)),
            );
        let free = ends
            .find(|&node| !self.places.claimed.contains(&model.nodes[node].name))
            .map(|node| model.nodes[node].name.clone());
        let name = free.unwrap_or_else(|| {
            let name = self.free_name(name.unwrap_or(if role == Role::Publisher { "pub" } else { "sub" }));
            self.add_node(name, true)
        });
        self.places.claimed.insert(name.clone());
        name
    }

    fn add_node(&mut self, name: String, has_own_host: bool) -> String {
        let mut edit = Edit::adding(Section::Node, &name);
        if has_own_host && !self.scenario().model().nodes.is_empty() {
            edit.set_text("host", &name);
            self.assume(format!("Server {name} is assumed to have a machine of its own."));
        }
        self.apply(&edit);
        name
    }

    fn describe_node(&mut self, name: &str, server: &Server) {
        let mut edit = Edit::of(Section::Node, name);
        if let Some(version) = server.version {
            let nearest = version.clamp(14, 19);
            if nearest != version {
                self.assume(format!(
                    "Server {name} runs PostgreSQL {version}, and is modelled and exported as {nearest}."
                ));
            }
            edit.set("version", nearest);
        }
        if !server.patches.is_empty() {
            edit.set_list("patches", &server.patches);
        }
        self.apply(&edit);
    }

    pub(super) fn usual_node(&mut self, role: Role) -> String {
        if !self.places.usual.contains_key(&role) {
            let name = self.claim(role, None);
            self.places.usual.insert(role, name);
        }
        self.places.usual[&role].clone()
    }

    pub(super) fn node_of(&mut self, server: usize, role: Role) -> String {
        self.places.nodes.get(&server).cloned().unwrap_or_else(|| self.usual_node(role))
    }

    /// The node at the other end of a subscription, which is never `subscriber`.
    pub(super) fn publisher_of(&mut self, subscription: &Subscription, subscriber: &str) -> String {
        let named = subscription.part_of.as_ref().and_then(|whole| whole.from.as_ref()).or(subscription.host.as_ref());
        let scenario = self.scenario();
        let known = named.filter(|name| scenario.names(Section::Node).contains(&name.as_str()));
        let pasted = subscription.publications.iter().find_map(|name| self.reading.publication_for(subscription, name));
        let node = match (known, pasted, named) {
            (Some(known), ..) => known.clone(),
            _ if let Some(server) = subscription.publisher => self.node_of(server, Role::Publisher),
            (None, Some(publication), _) => self.node_of(publication.server, Role::Publisher),
            (None, None, Some(host)) => self.node_at(host),
            (None, None, None) => self.usual_node(Role::Publisher),
        };
        if node == subscriber { self.node_at(&format!("above {subscriber}")) } else { node }
    }

    fn node_at(&mut self, host: &str) -> String {
        if !self.places.hosts.contains_key(host) {
            let is_first = self.places.hosts.is_empty() && !host.contains(' ');
            let node = if is_first { self.usual_node(Role::Publisher) } else { self.claim(Role::Publisher, None) };
            self.places.hosts.insert(host.to_owned(), node);
        }
        self.places.hosts[host].clone()
    }

    pub(super) fn add_standbys(&mut self) {
        for (index, server) in self.reading.servers.iter().enumerate() {
            let Some(standby) = &server.standby else { continue };
            let name = match server.name.as_ref().filter(|_| server.is_exported) {
                Some(name) => {
                    self.apply(
                        Edit::adding(Section::Standby, name).set_text("of", standby.of.as_deref().unwrap_or_default()),
                    );
                    name.clone()
                }
                None => {
                    let is_primary =
                        |it: &Server| it.standby.is_none() && it.system.is_some() && it.system == server.system;
                    let of =
                        self.reading.servers.iter().position(is_primary).map(|it| self.node_of(it, Role::Publisher));
                    self.standby_at(self.places.standbys.len(), server.name.as_deref(), of)
                }
            };
            self.apply(Edit::of(Section::Standby, &name).set_some("slot", standby.slot));
            self.places.standbys.insert(index, name);
        }
    }

    /// The scenario's standby at an index, or else a new one.
    pub(super) fn standby_at(&mut self, index: usize, name: Option<&str>, of: Option<String>) -> String {
        if let Some(standby) = self.scenario().model().standbys.get(index) {
            return standby.name.clone();
        }
        let of = of.unwrap_or_else(|| self.usual_node(Role::Publisher));
        let name = self.free_name(name.unwrap_or("replica"));
        self.assume(format!("Standby {name} is assumed to follow server {of}, on a machine of its own."));
        self.apply(Edit::adding(Section::Standby, &name).set_text("of", &of).set_text("host", &name));
        name
    }
}
