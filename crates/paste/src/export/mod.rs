//! A scenario as the SQL that sets it up. Comments that begin `pghorizon:` let an import rebuild the scenario.

mod layout;
mod quote;
mod settings;
mod split;
mod warnings;

use std::collections::BTreeMap;

use pghorizon_scenario::Scenario;
use pghorizon_sim::model::{CommitLevel, Server, SplitBy, Streaming, Subscription};
use serde::Serialize;

pub use self::layout::{Layout, Part, Relation};
pub(crate) use self::quote::is_slot_name;
pub use self::quote::{identifier, literal};
pub use self::settings::{Setting, node_settings, standby_settings};
use crate::words::printable;

/// The SQL for a scenario's servers as they are when it starts.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Plan {
    pub title: String,
    pub warnings: Vec<String>,
    /// In the order to run them.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Step {
    /// From 1.
    pub number: usize,
    /// The node or standby to run it on.
    pub server: String,
    pub stage: Stage,
    pub sql: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Slots,
    Settings,
    Publications,
    Subscriptions,
}

impl Step {
    pub fn instruction(&self) -> &'static str {
        match self.stage {
            _ if self.sql.lines().all(|line| line.starts_with("--")) => {
                "Its defaults will do, so there is nothing to run."
            }
            Stage::Slots => "Make the slots for its standbys.",
            Stage::Settings => "Change its settings, then restart it. Skip any max_ setting that is already higher.",
            Stage::Publications => "Create the publications, in the database that holds the tables.",
            Stage::Subscriptions => "Create the subscriptions, in the database that holds the tables.",
        }
    }
}

impl Plan {
    /// `connections` has, by node, the string that subscribers reach it with. Other nodes get one to fill in.
    pub fn new(scenario: &Scenario, connections: &BTreeMap<String, String>) -> Self {
        let layout = Layout::new(scenario);
        let model = layout.model;
        let mut steps = Vec::new();
        let mut add = |server: Server, stage, statements: Vec<String>| {
            if !statements.is_empty() {
                let sql = format!("{}\n{}\n", layout.heading(server), statements.join("\n"));
                steps.push(Step { number: steps.len() + 1, server: layout.server_name(server).to_owned(), stage, sql });
            }
        };
        let nodes = (0..model.nodes.len()).filter(|&node| !model.nodes[node].is_consumer);
        nodes.clone().for_each(|node| add(Server::Node(node), Stage::Slots, layout.slots(node)));
        // A standby stops replaying if its primary gets larger pools than it has, so it goes first.
        for server in (0..model.standbys.len()).map(Server::Standby).chain(nodes.clone().map(Server::Node)) {
            let settings = layout.settings(server).into_iter();
            let statements = settings.map(|(name, value)| format!("ALTER SYSTEM SET {name} = {};", literal(&value)));
            add(server, Stage::Settings, layout.workloads(server).chain(statements).collect());
        }
        nodes.clone().for_each(|node| add(Server::Node(node), Stage::Publications, layout.publications(node)));
        nodes.for_each(|node| add(Server::Node(node), Stage::Subscriptions, layout.subscriptions(node, connections)));
        let warnings = warnings::about(&layout).iter().map(|warning| printable(warning)).collect();
        Self { title: printable(scenario.title()), warnings, steps }
    }

    /// One script of the steps that `keep` accepts, which keep their numbers.
    pub fn script(&self, keep: impl Fn(&Step) -> bool) -> String {
        let mut script = format!("-- Set-up for: {}\n-- Run each step on the server that it names.\n", self.title);
        for warning in &self.warnings {
            script += &format!("--\n{}", comment(&format!("Warning: {warning}")));
        }
        for step in self.steps.iter().filter(|step| keep(step)) {
            let heading = format!("Step {}, on {}. {}", step.number, printable(&step.server), step.instruction());
            script += &format!("\n{}{}", comment(&heading), step.sql);
        }
        script
    }
}

fn comment(text: &str) -> String {
    const WIDTH: usize = 116;
    let mut lines = vec!["--".to_owned()];
    for word in text.split_whitespace() {
        match lines.last_mut() {
            // No line may begin as a directive does.
            Some(line) if line.len() + word.len() < WIDTH || word.starts_with("pghorizon") => {
                *line += &format!(" {word}")
            }
            _ => lines.push(format!("-- {word}")),
        }
    }
    lines.join("\n") + "\n"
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
            let blank = || format!("host={} dbname=DATABASE user=USER", quote::host_name(publisher));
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
