//! A scenario's servers, set up as an export would and ready for its first instant.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Instant, SystemTime};

use anyhow::{Context, Result};
use pghorizon_paste::export::{Layout, Setting, identifier, literal};
use pghorizon_sim::model::{Action, Link, Server as Place};

use crate::process::PATIENCE;
use crate::server::{Server, Session, Workspace, connection};
use crate::{Progress, tables};

/// For samples, held snapshots and the servers' own needs.
const SPARE_CONNECTIONS: usize = 30;

pub(crate) struct Rig<'a> {
    pub workspace: &'a Workspace<'a>,
    pub layout: &'a Layout<'a>,
    /// The nodes, then the standbys.
    sessions: Vec<Session>,
    servers: Vec<Server<'a>>,
    /// The subscriptions, then the standbys.
    cables: Vec<Cable>,
    start: Instant,
    /// The same instant, in seconds since 1970.
    pub epoch_s: f64,
}

/// A symbolic link to a server's socket. Taking it away cuts one connection and no other.
struct Cable {
    path: PathBuf,
    node: usize,
    cuts: usize,
}

impl<'a> Rig<'a> {
    pub(crate) fn build(
        workspace: &'a Workspace,
        layout: &'a Layout,
        fsync: bool,
        tell: &mut impl FnMut(Progress),
    ) -> Result<Self> {
        let model = layout.model;
        let (sessions, servers, cables) = (Vec::new(), Vec::new(), Vec::new());
        let mut rig = Self { workspace, layout, sessions, servers, cables, start: Instant::now(), epoch_s: 0.0 };
        tell(Progress::StartingServers);
        for (index, node) in model.nodes.iter().enumerate() {
            let server = workspace.start(&rig.settings(Place::Node(index), fsync));
            rig.add(server.with_context(|| format!("cannot start {}", node.name))?)?;
        }
        for node in model.subscriptions.iter().map(|it| it.from).chain(model.standbys.iter().map(|it| it.of)) {
            let path = workspace.fresh("cable");
            symlink(rig.servers[node].folder(), &path)?;
            rig.cables.push(Cable { path, node, cuts: 0 });
        }
        tell(Progress::LoadingTables);
        for node in 0..model.nodes.len() {
            (0..model.table_sets.len()).try_for_each(|set| rig.create_tables(set, node))?;
            rig.session(Place::Node(node)).run(&[layout.slots(node), layout.publications(node)].concat().join("\n"))?;
        }
        for (index, standby) in model.standbys.iter().enumerate() {
            let mut settings = rig.settings(Place::Standby(index), fsync);
            let cable = connection(&rig.cable(Link::Standby(index)).path);
            settings.push(("primary_conninfo", format!("{cable} application_name={}", layout.standby_slots[index])));
            let server = rig.servers[standby.of].start_standby(&settings);
            rig.add(server.with_context(|| format!("cannot start {}", standby.name))?)?;
        }
        (0..model.subscriptions.len()).try_for_each(|index| rig.subscribe(index))?;
        for (index, node) in model.nodes.iter().enumerate() {
            rig.session(Place::Node(index)).reload(&[layout.synchronous_standby_names(&node.settings)])?;
            // A run starts as a checkpoint begins.
            rig.session(Place::Node(index)).run("CHECKPOINT;")?;
        }
        rig.start = Instant::now();
        rig.epoch_s = SystemTime::UNIX_EPOCH.elapsed()?.as_secs_f64();
        Ok(rig)
    }

    fn add(&mut self, server: Server<'a>) -> Result<()> {
        let mut session = server.session()?;
        // The session that sets things up and reads them must outlast whatever the scenario does to its clients.
        // It also ends the locks, so it must never wait for one without end.
        let patience = format!("SET lock_timeout = {};", PATIENCE.as_millis());
        session.run(&format!("SET synchronous_commit = local; {patience}"))?;
        session.run(
            "SELECT set_config(name, '0', false) FROM pg_settings WHERE name IN ('statement_timeout', \
             'transaction_timeout');",
        )?;
        self.sessions.push(session);
        self.servers.push(server);
        Ok(())
    }

    /// Later entries win, so a worker or slot limit is as low as the scenario says even where an export would raise it.
    fn settings(&self, place: Place, fsync: bool) -> Vec<Setting> {
        let model = self.layout.model;
        let later = model.events.iter().map(|event| match &event.action {
            Action::SetWorkload(_, settings) => settings.clients as usize,
            _ => 0,
        });
        let clients =
            model.workloads.iter().map(|it| it.settings.clients as usize).sum::<usize>() + 2 * later.max().unwrap_or(0);
        let connections = clients + model.events.len().min(100) + SPARE_CONNECTIONS;
        let mut settings = self.layout.settings(place);
        settings.extend([("fsync", fsync.to_string()), ("max_connections", connections.to_string())]);
        if let Place::Node(node) = place {
            settings
                .extend(self.layout.pools(node).iter().filter_map(|pool| Some((pool.name, pool.given?.to_string()))));
        }
        settings
    }

    fn create_tables(&mut self, set: usize, node: usize) -> Result<()> {
        let (layout, model) = (self.layout, self.layout.model);
        let home = |place| match place {
            Place::Node(node) => node,
            Place::Standby(standby) => model.standbys[standby].of,
        };
        let mut incoming =
            model.subscriptions.iter().filter(|it| it.to == node && it.table_sets.contains(&set)).peekable();
        if incoming.peek().is_none() && !model.workloads.iter().any(|it| it.table_set == set && home(it.server) == node)
        {
            return Ok(());
        }
        let with_rows = !incoming.any(|subscription| subscription.copy_data);
        let place = Place::Node(node);
        for schema in layout.relations[set].iter().filter_map(|relation| relation.schema.as_deref()) {
            self.session(place).run(&format!("CREATE SCHEMA IF NOT EXISTS {};", identifier(schema)))?;
        }
        let Some((_, scale)) = layout.pgbench(set) else {
            return self.session(place).run(&tables::create(layout, set, node, with_rows)).map(drop);
        };
        let steps = if with_rows { "--init-steps=tGvp" } else { "--init-steps=tp" };
        self.workspace
            .spawn(self.pgbench(place, set).args(["--initialize", steps, &format!("--scale={scale}")]))?
            .finish()
    }

    fn subscribe(&mut self, index: usize) -> Result<()> {
        let (layout, subscription) = (self.layout, &self.layout.model.subscriptions[index]);
        let statements = layout.subscription(index, &connection(&self.cable(Link::Subscription(index)).path));
        let session = self.session(Place::Node(subscription.to));
        for cost in &subscription.settings.extra_row_costs {
            for table in layout.relations[cost.table_set].iter().filter(|it| it.table == cost.table).map(|it| it.sql())
            {
                session.run(&format!(
                    "CREATE OR REPLACE FUNCTION public.pghorizon_sleep() RETURNS trigger LANGUAGE plpgsql
                       AS $$ BEGIN PERFORM pg_sleep(TG_ARGV[0]::float8); RETURN NULL; END $$;
                     CREATE OR REPLACE TRIGGER sleep AFTER INSERT OR UPDATE OR DELETE ON {table}
                       FOR EACH ROW EXECUTE FUNCTION public.pghorizon_sleep('{}');
                     ALTER TABLE {table} ENABLE REPLICA TRIGGER sleep;",
                    cost.cost_s
                ))?;
            }
        }
        session
            .run(&statements.join("\n"))
            .with_context(|| format!("cannot create subscription {}", subscription.name))?;
        let may_starve =
            layout.pools(subscription.to).iter().any(|pool| pool.given.is_some_and(|given| given < pool.least));
        if subscription.settings.enabled && !subscription.copy_data && !may_starve {
            let running =
                format!("SELECT count(pid) FROM pg_stat_subscription WHERE subname IN ({})", parts(layout, index));
            session.wait_for("apply workers to start", &format!("({running}) >= {}", subscription.split.parts))?;
        }
        Ok(())
    }

    pub(crate) fn now_s(&self) -> f64 {
        self.start.elapsed().as_secs_f64()
    }

    fn index(&self, place: Place) -> usize {
        match place {
            Place::Node(node) => node,
            Place::Standby(standby) => self.layout.model.nodes.len() + standby,
        }
    }

    pub(crate) fn session(&mut self, place: Place) -> &mut Session {
        let index = self.index(place);
        &mut self.sessions[index]
    }

    pub(crate) fn new_session(&self, place: Place) -> Result<Session> {
        self.servers[self.index(place)].session()
    }

    /// pgbench, set to find a set's tables.
    pub(crate) fn pgbench(&self, place: Place, set: usize) -> Command {
        let mut pgbench = self.servers[self.index(place)].client("pgbench");
        if let Some(schema) = self.layout.pgbench(set).and(self.layout.relations[set][0].schema.as_ref()) {
            pgbench.env("PGOPTIONS", format!("-c search_path={schema}"));
        }
        pgbench
    }

    fn cable(&mut self, link: Link) -> &mut Cable {
        match link {
            Link::Subscription(index) => &mut self.cables[index],
            Link::Standby(index) => &mut self.cables[self.layout.model.subscriptions.len() + index],
        }
    }

    pub(crate) fn cut(&mut self, link: Link) -> Result<()> {
        let senders = match link {
            Link::Subscription(index) => {
                format!("active_pid) FROM pg_replication_slots WHERE slot_name IN ({})", slots(self.layout, index))
            }
            Link::Standby(index) => {
                format!("pid) FROM pg_stat_replication WHERE application_name = '{}'", self.layout.standby_slots[index])
            }
        };
        let cable = self.cable(link);
        cable.cuts += 1;
        if cable.cuts == 1 {
            fs::remove_file(&cable.path)?;
        }
        let node = Place::Node(cable.node);
        self.session(node).run(&format!("SELECT pg_terminate_backend({senders};")).map(drop)
    }

    pub(crate) fn mend(&mut self, link: Link) -> Result<()> {
        let cable = self.cable(link);
        cable.cuts -= 1;
        if cable.cuts == 0 {
            let (path, node) = (cable.path.clone(), cable.node);
            symlink(self.servers[node].folder(), path)?;
        }
        Ok(())
    }
}

/// The names of a subscription's parts, as an SQL list.
pub(crate) fn parts(layout: &Layout, subscription: usize) -> String {
    layout.parts[subscription].iter().map(|part| literal(&part.name)).collect::<Vec<_>>().join(", ")
}

pub(crate) fn slots(layout: &Layout, subscription: usize) -> String {
    layout.parts[subscription].iter().map(|part| literal(&part.slot)).collect::<Vec<_>>().join(", ")
}
