//! The settings of each server: the scenario's own, and worker and slot limits that are high enough.

use pghorizon_scenario::path::Path;
use pghorizon_scenario::{Liveness, Section, Setting as Row};
use pghorizon_sim::model::{Limits, Link, Member, NodeSettings, Server, StandbySettings, Streaming, Subscription};

use super::Layout;

/// What the default `max_worker_processes` leaves for the launcher and for parallel queries.
const OTHER_WORKERS: u32 = 4;
/// A base backup takes two walsenders and a slot.
const SPARE: u32 = 2;

/// A name, and a value as `postgresql.conf` takes it.
pub type Setting = (&'static str, String);

/// All that a running node takes on a reload.
pub fn node_settings(settings: &NodeSettings) -> Vec<Setting> {
    let is_live = |row: &Row| row.field(Section::Node).is_some_and(|field| field.liveness == Liveness::Live);
    values(|row| row.on_node(settings).filter(|_| is_live(row)))
}

/// All that the model holds for a standby.
pub fn standby_settings(settings: &StandbySettings) -> Vec<Setting> {
    values(|row| row.on_standby(settings))
}

/// Commits hang until the standbys that this names are streaming, so it is never set along with the others.
const SYNCHRONOUS_STANDBY_NAMES: &str = "synchronous_standby_names";

fn values(value: impl Fn(&Row) -> Option<String>) -> Vec<Setting> {
    Row::all()
        .iter()
        .filter(|row| row.name() != SYNCHRONOUS_STANDBY_NAMES)
        .filter_map(|row| Some((row.name(), value(row)?)))
        .collect()
}

fn pools(limits: Limits) -> [(&'static str, u32); 5] {
    [
        ("max_worker_processes", limits.max_worker_processes),
        ("max_wal_senders", limits.max_wal_senders),
        ("max_replication_slots", limits.max_replication_slots),
        ("max_logical_replication_workers", limits.max_logical_replication_workers),
        ("max_active_replication_origins", limits.max_active_replication_origins),
    ]
}

/// One of a node's worker and slot limits.
pub struct Pool {
    pub name: &'static str,
    /// `None` where the scenario lets it grow.
    pub given: Option<u32>,
    /// With it, every worker that the scenario can use starts.
    pub least: u32,
    /// What is exported.
    pub size: u32,
    default: u32,
}

impl Layout<'_> {
    /// Those that differ from PostgreSQL's defaults.
    pub fn settings(&self, server: Server) -> Vec<Setting> {
        let changed =
            |own: Vec<Setting>, defaults: Vec<Setting>| own.into_iter().filter(move |it| !defaults.contains(it));
        let resized = |node| self.pools(node).into_iter().filter(|pool| pool.size != pool.default);
        let sized = |pool: Pool| (pool.name, pool.size.to_string());
        let mut settings = Vec::new();
        match server {
            Server::Node(node) => {
                let given = |name| self.scenario.get(&self.setting_path(node, name));
                let mut subscriptions = self.model.subscriptions.iter();
                let states_level = self.scenario.is_set(&self.setting_path(node, "wal_level"));
                // 19 would do with replica, but logical says what is meant.
                let publishes = subscriptions.clone().any(|it| it.from == node) && !states_level;
                if publishes || given("wal_level").is_some_and(|level| level.text() == "logical") {
                    settings.push(("wal_level", "logical".to_owned()));
                }
                let retains = subscriptions.any(|it| it.to == node && it.settings.retain_dead_tuples);
                if retains || given("track_commit_timestamp").is_some_and(|on| on.is_true()) {
                    settings.push(("track_commit_timestamp", "on".to_owned()));
                }
                settings.extend(resized(node).map(sized));
                let unpooled = |own: &NodeSettings| values(|row| row.on_node(own).filter(|_| !row.is_pool()));
                settings
                    .extend(changed(unpooled(&self.model.nodes[node].settings), unpooled(&NodeSettings::default())));
            }
            Server::Standby(index) => {
                let standby = &self.model.standbys[index];
                settings.extend(standby.slot.then(|| ("primary_slot_name", self.standby_slots[index].clone())));
                // `CheckRequiredParameterValues`.
                let shared = ["max_worker_processes", "max_wal_senders"];
                settings.extend(resized(standby.of).filter(|pool| shared.contains(&pool.name)).map(sized));
                settings.extend(changed(
                    standby_settings(&standby.settings),
                    standby_settings(&StandbySettings::default()),
                ));
            }
        }
        settings
    }

    /// With each standby and subscription under its name on the servers. A split is listed whole, and all of it must
    /// answer.
    pub fn synchronous_standby_names(&self, settings: &NodeSettings) -> Setting {
        let Some(quorum) = &settings.quorum else { return (SYNCHRONOUS_STANDBY_NAMES, String::new()) };
        let names = |&Member { link, part }: &Member| -> Vec<String> {
            let own: Vec<&String> = match link {
                Link::Standby(standby) => vec![&self.standby_slots[standby]],
                Link::Subscription(index) => (self.parts[index].iter().enumerate())
                    .filter(|(at, _)| part.is_none_or(|it| it == *at))
                    .map(|(_, it)| &it.name)
                    .collect(),
            };
            own.into_iter().map(|name| format!("\"{}\"", name.replace('"', "\"\""))).collect()
        };
        let all: Vec<_> = quorum.members.iter().map(names).collect();
        let count: usize = all[..quorum.count].iter().map(Vec::len).sum();
        let method = if quorum.is_any { "ANY" } else { "FIRST" };
        (SYNCHRONOUS_STANDBY_NAMES, format!("{method} {count} ({})", all.concat().join(", ")))
    }

    fn setting_path(&self, node: usize, name: &str) -> Path {
        Path::of(Section::Node, &self.model.nodes[node].name).field("settings").field(name)
    }

    pub fn pools(&self, node: usize) -> Vec<Pool> {
        let (least, roomy) = (self.needs(node, false), self.needs(node, true));
        let limits =
            [self.model.nodes[node].settings.limits, Limits::RAISED, Limits::POSTGRES, least, roomy].map(pools);
        let pool = |index: usize| {
            let [given, most, default, least, roomy] = limits.map(|pools| pools[index].1);
            let given = (given != most).then_some(given);
            let size = given.filter(|&given| given >= least).unwrap_or(roomy.clamp(default, most));
            Pool { name: limits[0][index].0, given, least, size, default }
        };
        let is_in_version = |pool: &Pool| Row::find(pool.name).is_some_and(|row| row.is_in(self.versions[node]));
        (0..limits[0].len()).map(pool).filter(is_in_version).collect()
    }

    /// With `roomy`, also workers for large transactions, and room for what else a server does.
    fn needs(&self, node: usize, roomy: bool) -> Limits {
        let model = self.model;
        let streams = |it: &Subscription| {
            let tables: usize =
                it.table_sets.iter().filter(|_| it.copy_data).map(|&set| self.relations[set].len()).sum();
            let copies = model.nodes[it.to].settings.max_sync_workers_per_subscription.min(tables as u32);
            it.split.parts * (1 + copies)
        };
        let settings = &model.nodes[node].settings;
        let uses_parallel = |it: &&Subscription| {
            it.settings.streaming == Streaming::Parallel && (roomy || settings.patches.parallel_apply.is_some())
        };
        let incoming = || model.subscriptions.iter().filter(|it| it.to == node);
        let outgoing: u32 = model.subscriptions.iter().filter(|it| it.from == node).map(streams).sum();
        let standbys = || model.standbys.iter().filter(|standby| standby.of == node);
        let origins: u32 = incoming().map(streams).sum();
        let parallel: u32 = incoming().filter(uses_parallel).map(|it| it.split.parts).sum();
        let workers = origins + parallel * settings.max_parallel_apply_workers_per_subscription;
        let retains = incoming().any(|it| it.settings.retain_dead_tuples);
        let slots = outgoing + standbys().filter(|standby| standby.slot).count() as u32 + u32::from(retains);
        // Before 18 this limit is also that of origins.
        let slots = if settings.version < 18 { slots.max(origins) } else { slots };
        let spare = if roomy { SPARE } else { 0 };
        Limits {
            max_worker_processes: workers + if roomy { OTHER_WORKERS } else { workers.min(1) },
            max_logical_replication_workers: workers,
            max_active_replication_origins: origins,
            max_replication_slots: slots + spare,
            max_wal_senders: outgoing + standbys().count() as u32 + spare,
        }
    }
}
