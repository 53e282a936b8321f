//! The settings that differ on a server, and the limits that the change needs. What is in effect is left out.

use std::collections::BTreeMap;

use pghorizon_paste::existing::Catalog;
use pghorizon_paste::export::{Plan, Stage, literal, node_settings, standby_settings};
use pghorizon_paste::words::list;
use pghorizon_scenario::path::Path;
use pghorizon_scenario::{Section, Setting};
use pghorizon_sim::model::{NodeSettings, Server, StandbySettings, Streaming};

use super::change::Change;
use super::servers::Servers;
use crate::Refusal;
use crate::script::{Blanks, joined, script};

pub(super) const WORKERS: &str = "max_logical_replication_workers";
pub(super) const SLOTS: &str = "max_replication_slots";
const PROCESSES: &str = "max_worker_processes";
const SENDERS: &str = "max_wal_senders";
const ORIGINS: &str = "max_active_replication_origins";
/// With PostgreSQL's defaults. `max_worker_processes` follows the workers, so it comes after them.
const LIMITS: [(&str, u32); 5] = [(WORKERS, 4), (PROCESSES, 8), (SLOTS, 10), (SENDERS, 10), (ORIGINS, 10)];
/// What a limit that must be raised anyway gets on top, for the copy of a new table or a base backup.
const SPARE: u32 = 2;
/// `WalSndDone`.
const SHUTDOWN_WAITS: &str = " A shutdown waits for each connected subscriber to apply its backlog, so disable any \
    subscription that is behind before the restart, and enable it afterwards.";

type Values = BTreeMap<&'static str, String>;

pub(super) struct Settings<'a> {
    pub(super) server: Server,
    pub(super) name: &'a str,
    recorded: BTreeMap<String, String>,
    pub(super) reloaded: Values,
    pub(super) restarted: Values,
    /// The least with which the change works.
    pub(super) needs: Values,
}

impl<'a> Settings<'a> {
    /// Standbys come first: one stops replaying if its primary gets higher limits than it has.
    pub(super) fn all(servers: &Servers<'a>, changes: &[Change]) -> Result<Vec<Self>, Refusal> {
        let model = servers.model;
        let nodes: Vec<_> = (0..model.nodes.len()).map(|node| Self::of_node(servers, node, changes)).collect();
        let standbys = (0..model.standbys.len()).filter_map(|standby| Self::of_standby(servers, standby, &nodes));
        let mut all: Vec<_> = standbys.collect();
        all.extend(nodes);
        let changed = all.iter().filter(|it| it.differs());
        Refusal::unless_empty(changed.filter_map(|it| servers.catalog(model.primary(it.server)).err()).collect())?;
        Ok(all)
    }

    fn of_node(servers: &Servers<'a>, node: usize, changes: &[Change]) -> Self {
        let (name, planned) = (servers.name(node), &servers.model.nodes[node].settings);
        let recorded = servers.record(node).map(|it| it.values.clone()).unwrap_or_default();
        let mut settings = Self::new(Server::Node(node), name, recorded);
        let given = |setting: &str| {
            let path = Path::of(Section::Node, name).field("settings").field(setting);
            servers.scenario.is_set(&path).then(|| servers.scenario.get(&path)).flatten()
        };
        // Of a server that was not collected, the scenario's settings are assumed values and not a plan.
        let Some(catalog) = servers.record(node).and_then(|it| it.catalog.as_ref()) else { return settings };
        let own = node_settings(planned).into_iter().filter(|(name, _)| given(name).is_some());
        settings.keep_differences(own, node_settings(&NodeSettings::default()));

        let retains = changes.iter().any(|it| it.planned.to == node && it.turns_retention_on());
        if retains || given("track_commit_timestamp").is_some_and(|it| it.is_true()) {
            settings.require("track_commit_timestamp", "on", |now| now == Some("on"));
        }
        if given("wal_level").is_some_and(|it| it.text() == "logical") {
            settings.require("wal_level", "logical", |now| now == Some("logical"));
        }
        let needs = limits_needed(servers, node, catalog, changes);
        for (limit, _) in
            LIMITS.into_iter().filter(|(it, _)| Setting::find(it).is_some_and(|it| it.is_in(planned.version)))
        {
            let (now, need) = (settings.limit(limit), needs.get(limit).copied().unwrap_or(0));
            // The launcher is a process too, and whatever else used the rest must keep them.
            let roomy = match limit {
                PROCESSES => now + settings.planned_limit(WORKERS) - settings.limit(WORKERS),
                _ => need + SPARE,
            };
            let asked = given(limit).and_then(|it| it.number()).map_or(now, |it| it as u32);
            let size = if need > asked.max(now) { roomy.max(need) } else { asked };
            settings.restarted.extend((size > now).then(|| (limit, size.to_string())));
            settings.needs.extend((need > 0).then(|| (limit, need.to_string())));
        }
        settings
    }

    fn of_standby(servers: &Servers<'a>, index: usize, nodes: &[Self]) -> Option<Self> {
        let standby = &servers.model.standbys[index];
        let recorded = servers.records.get(Section::Standby, &standby.name)?.values.clone();
        let mut settings = Self::new(Server::Standby(index), &standby.name, recorded);
        let is_set = |name: &str| {
            servers.scenario.is_set(&Path::of(Section::Standby, &standby.name).field("settings").field(name))
        };
        let own = standby_settings(&standby.settings).into_iter().filter(|(name, _)| is_set(name));
        settings.keep_differences(own, standby_settings(&StandbySettings::default()));
        // `CheckRequiredParameterValues`.
        let shared = nodes[standby.of].restarted.iter().filter(|(name, _)| [PROCESSES, SENDERS].contains(name));
        let is_short =
            |(name, size): &(&&str, &String)| size.parse().is_ok_and(|size: u32| size > settings.limit(name));
        settings.restarted = shared.filter(is_short).map(|(name, size)| (*name, size.clone())).collect();
        Some(settings)
    }

    fn new(server: Server, name: &'a str, recorded: BTreeMap<String, String>) -> Self {
        Self { server, name, recorded, reloaded: Values::new(), restarted: Values::new(), needs: Values::new() }
    }

    fn keep_differences(
        &mut self,
        planned: impl Iterator<Item = (&'static str, String)>,
        defaults: Vec<(&str, String)>,
    ) {
        for (name, value) in planned {
            let now = self.recorded.get(name).or(defaults.iter().find(|it| it.0 == name).map(|it| &it.1));
            if now.map(|now| shown(name, now)) != Some(shown(name, &value)) {
                self.reloaded.insert(name, value);
            }
        }
    }

    fn require(&mut self, name: &'static str, value: &str, suffices: impl Fn(Option<&str>) -> bool) {
        self.needs.insert(name, value.to_owned());
        if !suffices(self.recorded.get(name).map(String::as_str)) {
            self.restarted.insert(name, value.to_owned());
        }
    }

    fn limit(&self, name: &str) -> u32 {
        let default = LIMITS.iter().find(|it| it.0 == name).map_or(0, |it| it.1);
        self.recorded.get(name).and_then(|it| it.parse::<u16>().ok()).map_or(default, u32::from)
    }

    pub(super) fn planned_limit(&self, name: &str) -> u32 {
        self.restarted.get(name).and_then(|it| it.parse().ok()).unwrap_or(self.limit(name))
    }

    pub(super) fn of(all: &[Self], node: usize) -> &Self {
        all.iter().find(|it| it.server == Server::Node(node)).expect("every node has settings")
    }

    fn differs(&self) -> bool {
        !self.reloaded.is_empty() || !self.restarted.is_empty()
    }

    /// Whether these are a node's own, and some step changes that node.
    pub(super) fn is_checked_on(&self, node: usize, changes: &[Change]) -> bool {
        let touches = |it: &Change| it.planned.to == node || it.planned.from == node && !it.parts.is_empty();
        self.server == Server::Node(node) && (self.differs() || changes.iter().any(touches))
    }

    /// Stops if a setting that the plan rests on is neither as collected nor as planned.
    pub(super) fn check(&self) -> String {
        let mut planned: Values = self.reloaded.iter().map(|(name, value)| (*name, shown(name, value))).collect();
        planned.extend(self.restarted.clone());
        for name in LIMITS.map(|it| it.0).into_iter().chain(["wal_level", "max_slot_wal_keep_size"]) {
            planned.entry(name).or_default();
        }
        let row = |(name, planned): (&&str, &String)| {
            let collected = self.recorded.get(*name).map_or("NULL".to_owned(), |it| literal(it));
            format!("('{name}', {collected}, {})", literal(planned))
        };
        let rows = joined(planned.iter().map(row), ",\n    ");
        Blanks::default().with("settings", rows).fill(include_str!("sql/check_settings.sql")) + &self.slots_survive()
    }

    fn slots_survive(&self) -> String {
        let tests = [
            ("max_slot_wal_keep_size", "pg_current_wal_lsn() - restart_lsn > 1048576.0 *"),
            ("idle_replication_slot_timeout", "extract(epoch FROM now() - inactive_since) >"),
        ];
        let check = |(name, is_over): (&str, &str)| {
            let limit = shown(name, self.reloaded.get(name)?)
                .parse()
                .ok()
                .filter(|&limit: &i64| limit > 0 || limit == 0 && name.ends_with("size"))?;
            Some(
                Blanks::default()
                    .with("is_over_limit", format!("{is_over} {limit}"))
                    .fill(include_str!("sql/slots_survive.sql")),
            )
        };
        tests.into_iter().filter_map(check).collect()
    }

    /// Stops unless the server runs with what the change needs.
    pub(super) fn in_effect(&self) -> String {
        let rows = joined(self.needs.iter().map(|(name, value)| format!("('{name}', '{value}')")), ", ");
        if rows.is_empty() {
            rows
        } else {
            Blanks::default().with("needs", rows).fill(include_str!("sql/in_effect.sql"))
        }
    }

    pub(super) fn push(&self, servers: &Servers, plan: &mut Plan) {
        if !self.differs() {
            return;
        }
        let set = |(name, value): (&&str, &String)| format!("ALTER SYSTEM SET {name} = {};\n", literal(value));
        // A standby's limits may not have been collected.
        let raise = |(name, value): (&&str, &String)| match self.server {
            Server::Standby(_) => format!(
                "SELECT 'ALTER SYSTEM SET {name} = {value}' WHERE current_setting('{name}')::int < {value} \\gexec\n"
            ),
            Server::Node(_) => set((name, value)),
        };
        let statements: String = self.reloaded.iter().map(set).chain(self.restarted.iter().map(raise)).collect();
        let names = list(self.reloaded.keys().chain(self.restarted.keys()));
        let instruction = match (self.restarted.is_empty(), self.server) {
            (true, _) => format!("Change {names}. This step reloads the configuration, and no restart is needed."),
            (false, Server::Standby(_)) => format!("Change {names}, then restart the standby."),
            (false, Server::Node(node)) => {
                let publishes = servers.model.subscriptions.iter().any(|it| it.from == node);
                let advice = if publishes { SHUTDOWN_WAITS } else { "" };
                format!("Change {names}, then restart the server. Its writes stop until the restart ends.{advice}")
            }
        };
        let guard = if matches!(self.server, Server::Node(_)) { self.slots_survive() } else { String::new() };
        let sql = self.script(servers, &(guard + &statements));
        plan.push(self.name, Stage::Settings, &instruction, sql).needs_restart = !self.restarted.is_empty();
    }

    /// Settings that needed a restart are not restored: they do no harm, and that would need another restart.
    pub(super) fn push_way_back(&self, servers: &Servers, plan: &mut Plan) {
        let undo = |name: &&str| match self.recorded.get(*name) {
            Some(value) => format!("ALTER SYSTEM SET {name} = {};\n", literal(value)),
            None => format!("ALTER SYSTEM RESET {name};\n"),
        };
        if !self.reloaded.is_empty() {
            let instruction = format!("Restore {}.", list(self.reloaded.keys()));
            plan.push(
                self.name,
                Stage::Rollback,
                &instruction,
                self.script(servers, &self.reloaded.keys().map(undo).collect::<String>()),
            );
        }
    }

    fn script(&self, servers: &Servers, statements: &str) -> String {
        let identity = servers.identity(servers.model.primary(self.server), matches!(self.server, Server::Standby(_)));
        script(self.name, &identity, &format!("{statements}SELECT pg_reload_conf() AS reloaded;\n"))
    }
}

/// As `pg_settings` has it.
fn shown(name: &str, value: &str) -> String {
    Setting::find(name).and_then(|it| it.read(value).ok()).unwrap_or_else(|| value.to_owned())
}

/// The old subscriptions keep their slots and origins until they are dropped, but not their workers.
fn limits_needed(servers: &Servers, node: usize, catalog: &Catalog, changes: &[Change]) -> BTreeMap<&'static str, u32> {
    let (used, settings) = (&catalog.server, &servers.model.nodes[node].settings);
    let outgoing = || changes.iter().filter(|it| it.planned.from == node && !it.parts.is_empty());
    let incoming = || changes.iter().filter(|it| it.planned.to == node);
    let added = |it: &Change| it.parts.len() as u32;
    let gained = |it: &Change| match it.enabled {
        Some(true) => it.old.len() as u32,
        _ => added(it).saturating_sub(it.old.len() as u32),
    };
    let mut needs = BTreeMap::new();
    let slots = outgoing().map(added).sum::<u32>()
        + u32::from(
            incoming().any(Change::turns_retention_on) && !used.slots.iter().any(|it| it == "pg_conflict_detection"),
        );
    if slots > 0 {
        needs.insert(SLOTS, used.slots.len() as u32 + slots);
    }
    if outgoing().next().is_some() {
        // The subscriber takes one more whenever it asks what is published.
        let connected = u32::from(used.walsenders).max(outgoing().map(|it| it.old.len() as u32).sum());
        needs.insert(SENDERS, connected + outgoing().map(gained).sum::<u32>() + 1);
    }
    if incoming().any(|it| !it.parts.is_empty() || gained(it) > 0) {
        let in_parallel = |it: &&Change| {
            settings.patches.parallel_apply.is_some() && it.planned.settings.streaming == Streaming::Parallel
        };
        let helpers = incoming().filter(in_parallel).map(added).sum::<u32>()
            * settings.max_parallel_apply_workers_per_subscription;
        let workers = u32::from(used.subscriptions) + incoming().map(gained).sum::<u32>() + helpers;
        needs.extend([(WORKERS, workers), (PROCESSES, workers + 1)]);
        // Before 18, max_replication_slots is also the limit of origins.
        let origins = needs.entry(if settings.version < 18 { SLOTS } else { ORIGINS }).or_default();
        *origins = (*origins).max(u32::from(used.origins) + incoming().map(added).sum::<u32>());
    }
    needs
}
