//! A scenario as the SQL that sets up new servers. Comments that begin `pghorizon:` let an import rebuild the scenario.

mod connection;
mod layout;
mod plan;
mod quote;
mod settings;
mod split;
mod warnings;

use std::collections::BTreeMap;

use pghorizon_scenario::Scenario;
use pghorizon_sim::model::{CommitLevel, Server, SplitBy, Streaming, Subscription};

pub use self::connection::{blank_connection, without_passwords};
pub use self::layout::{Layout, Part, Relation};
pub use self::plan::{Plan, Purpose, Stage, Step, Wait};
pub use self::quote::{identifier, is_slot_name, literal, slot_name};
pub use self::settings::{Setting, node_settings, standby_settings};
pub use self::split::{range_filter, remainder_filter};
pub use self::warnings::{MOVES_KEYS, TEARS_TRANSACTIONS, about_options, about_patches, about_settings};

const FOR_NEW_SERVERS: &str = "This set-up is for new servers only. On servers that already replicate, it can lose \
    rows, send rows that were withheld, or stop writes, because it ignores what exists there. For such servers, import \
    the output of the collecting query and export that scenario.";

impl Plan {
    /// The set-up of new servers, as they are when the scenario starts.
    ///
    /// `connections` has, by node, the string that subscribers reach it with. Other nodes get one to fill in.
    pub fn new(scenario: &Scenario, connections: &BTreeMap<String, String>) -> Self {
        let layout = Layout::new(scenario);
        let model = layout.model;
        let (connections, left_out) = without_passwords(connections);
        let warnings = [FOR_NEW_SERVERS.to_owned()].into_iter().chain(warnings::about(&layout)).chain(left_out);
        let mut plan = Self::empty(Purpose::NewServers, scenario, warnings);
        let mut add = |server: Server, stage, instruction: &str, statements: Vec<String>| {
            let has_sql = statements.iter().any(|it| !it.starts_with("--"));
            let instruction =
                if has_sql { instruction } else { "The default settings are enough, so there is nothing to run." };
            if !statements.is_empty() {
                let stop = if has_sql { "\\set ON_ERROR_STOP on\n" } else { "" };
                let sql = format!("{}\n{stop}{}\n", layout.heading(server), statements.join("\n"));
                let step = plan.push(layout.server_name(server), stage, instruction, sql);
                step.needs_restart = has_sql && stage == Stage::Settings;
            }
        };
        let nodes = (0..model.nodes.len()).filter(|&node| !model.nodes[node].is_consumer);
        for node in nodes.clone() {
            add(Server::Node(node), Stage::Slots, "Create the slots for its standbys.", layout.slots(node));
        }
        // A standby stops replaying if its primary gets higher worker and walsender limits than it has, so it goes
        // first.
        for server in (0..model.standbys.len()).map(Server::Standby).chain(nodes.clone().map(Server::Node)) {
            let settings = layout.settings(server).into_iter();
            let statements = settings.map(|(name, value)| format!("ALTER SYSTEM SET {name} = {};", literal(&value)));
            let instruction = "Change its settings, then restart it. Skip any max_ setting that is already higher.";
            add(server, Stage::Settings, instruction, layout.workloads(server).chain(statements).collect());
        }
        for node in nodes.clone() {
            let instruction = "Create the publications, in the database that holds the tables.";
            add(Server::Node(node), Stage::Publications, instruction, layout.publications(node));
        }
        for node in nodes {
            let instruction = "Create the subscriptions, in the database that holds the tables.";
            add(Server::Node(node), Stage::Subscriptions, instruction, layout.subscriptions(node, &connections));
        }
        plan
    }
}

impl Layout<'_> {
    fn heading(&self, server: Server) -> String {
        let name = identifier(self.server_name(server));
        match server {
            Server::Node(node) => {
                let patches: Vec<String> = self.patches[node].iter().map(|patch| identifier(patch)).collect();
                let with = if patches.is_empty() { "" } else { " with " };
                format!("-- pghorizon: node {name}, PostgreSQL {}{with}{}", self.versions[node], patches.join(", "))
            }
            Server::Standby(standby) => {
                let standby = &self.model.standbys[standby];
                let slot = if standby.slot { "" } else { " without a slot" };
                format!("-- pghorizon: standby {name} of {}{slot}", identifier(&self.model.nodes[standby.of].name))
            }
        }
    }

    fn workloads(&self, server: Server) -> impl Iterator<Item = String> {
        self.model.workloads.iter().filter(move |workload| workload.server == server).map(|workload| {
            let tables: Vec<String> = self.relations[workload.table_set].iter().map(Relation::sql).collect();
            format!("-- pghorizon: workload {} uses {}", identifier(&workload.name), tables.join(", "))
        })
    }

    pub fn slots(&self, node: usize) -> Vec<String> {
        let standbys = self.model.standbys.iter().zip(&self.standby_slots);
        let slots = standbys.filter(|(standby, _)| standby.of == node && standby.slot);
        slots.map(|(_, slot)| format!("SELECT pg_create_physical_replication_slot({});", literal(slot))).collect()
    }

    pub fn publications(&self, node: usize) -> Vec<String> {
        let subscriptions = self.model.subscriptions.iter().zip(&self.parts);
        let mut statements = Vec::new();
        for (subscription, parts) in subscriptions.filter(|(it, _)| it.from == node && can_be_written(it)) {
            for (part, tables) in parts.iter().zip(split::published(self, subscription)) {
                let list = if tables.is_empty() { "" } else { " FOR TABLE\n  " };
                statements.push(format!(
                    "CREATE PUBLICATION {}{list}{};",
                    identifier(&part.name),
                    tables.join(",\n  ")
                ));
            }
        }
        statements
    }

    fn subscriptions(&self, node: usize, connections: &BTreeMap<String, String>) -> Vec<String> {
        let incoming =
            self.model.subscriptions.iter().enumerate().filter(|(_, it)| it.to == node && can_be_written(it));
        let statements = incoming.flat_map(|(index, subscription)| {
            let publisher = &self.model.nodes[subscription.from].name;
            let blank = || blank_connection(publisher);
            self.subscription(index, &connections.get(publisher).cloned().unwrap_or_else(blank))
        });
        statements.collect()
    }

    /// The statements that create the parts of one subscription.
    pub fn subscription(&self, index: usize, connection: &str) -> Vec<String> {
        let subscription = &self.model.subscriptions[index];
        let by = match subscription.split.by {
            _ if subscription.split.parts == 1 => "",
            SplitBy::Remainder => ", split by remainder",
            SplitBy::Range => ", split by range",
            SplitBy::Table => ", split by table",
        };
        let [name, from] = [&subscription.name, &self.model.nodes[subscription.from].name].map(|name| identifier(name));
        let creates = self.parts[index].iter().map(|part| {
            let (name, options) = (identifier(&part.name), self.options(index, part).join(", "));
            let connection = literal(connection);
            format!("CREATE SUBSCRIPTION {name}\n  CONNECTION {connection}\n  PUBLICATION {name}\n  WITH ({options});")
        });
        [format!("-- pghorizon: subscription {name} from {from}{by}")].into_iter().chain(creates).collect()
    }

    fn options(&self, subscription: usize, part: &Part) -> Vec<String> {
        let subscription = &self.model.subscriptions[subscription];
        let settings = &subscription.settings;
        let limit_ms = milliseconds(settings.max_retention_duration_s);
        let options = [
            (true, format!("copy_data = {}", subscription.copy_data)),
            (!settings.enabled, "enabled = false".to_owned()),
            (part.slot != part.name, format!("slot_name = {}", literal(&part.slot))),
            (true, format!("streaming = {}", streaming(settings.streaming))),
            (subscription.local_origin_only, "origin = none".to_owned()),
            (
                settings.synchronous_commit != CommitLevel::Off,
                format!("synchronous_commit = {}", commit_level(settings.synchronous_commit)),
            ),
            (settings.disable_on_error, "disable_on_error = true".to_owned()),
            (settings.retain_dead_tuples, "retain_dead_tuples = true".to_owned()),
            (limit_ms > 0, format!("max_retention_duration = {limit_ms}")),
        ];
        options.into_iter().filter_map(|(applies, option)| applies.then_some(option)).collect()
    }
}

/// A scenario gives a row filter's share and not its condition, and a publication without that would send every row.
fn can_be_written(subscription: &Subscription) -> bool {
    subscription.row_filter == 1.0
}

pub fn streaming(mode: Streaming) -> &'static str {
    match mode {
        Streaming::Off => "off",
        Streaming::On => "on",
        Streaming::Parallel => "parallel",
    }
}

pub fn commit_level(level: CommitLevel) -> &'static str {
    match level {
        CommitLevel::Off => "off",
        CommitLevel::Local => "local",
        CommitLevel::RemoteWrite => "remote_write",
        CommitLevel::On => "on",
        CommitLevel::RemoteApply => "remote_apply",
    }
}

/// `max_retention_duration` takes nothing but a bare number of these.
pub fn milliseconds(seconds: f64) -> i32 {
    ((seconds * 1000.0).round() as i32).max((seconds > 0.0).into())
}
