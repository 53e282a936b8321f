//! A scenario's events, done to real servers when their time comes.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use pghorizon_paste::export::{
    Layout, commit_level, identifier, milliseconds, node_settings, standby_settings, streaming,
};
use pghorizon_sim::model::{Action, Link, Server, SubscriptionSettings};

use crate::load::Load;
use crate::rig::{Rig, parts};
use crate::server::Session;
use crate::track::Track;

/// Takes an xid and writes WAL, as a change to a row would, and touches no table.
const WRITE: &str = "SELECT pg_logical_emit_message(true, 'pghorizon', '');";
const LOCAL: &str = "SET synchronous_commit = local;";
/// Takes a position on the publisher, so that a backlog from before it is still applied.
const FAIL: &str = "CREATE OR REPLACE FUNCTION public.pghorizon_fail() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN
      IF pg_replication_origin_session_progress(false) >= TG_ARGV[0]::pg_lsn THEN RAISE unique_violation; END IF;
      RETURN NULL;
    END $$;";

pub(crate) struct Timeline<'a> {
    /// The last is the next.
    cues: Vec<Cue<'a>>,
    loads: Vec<Load>,
    /// By event.
    sessions: BTreeMap<usize, Session>,
    subscriptions: Vec<&'a SubscriptionSettings>,
    connected: Vec<bool>,
}

/// The start or the end of an event.
struct Cue<'a> {
    at_s: f64,
    event: usize,
    action: &'a Action,
    ends: bool,
}

impl<'a> Timeline<'a> {
    pub(crate) fn start(rig: &mut Rig<'a>) -> Result<Self> {
        let model = rig.layout.model;
        let mut cues = Vec::new();
        for (event, it) in model.events.iter().enumerate() {
            let cue = |at_s, ends| Cue { at_s, event, action: &it.action, ends };
            cues.push(cue(it.at_s, false));
            if let Action::HoldSnapshot { for_s, .. }
            | Action::OpenTransaction { for_s, .. }
            | Action::IdleTransaction { for_s, .. }
            | Action::ApplyError { for_s: Some(for_s), .. }
            | Action::Lock { for_s, .. }
            | Action::Crash { for_s, .. }
            | Action::Outage { for_s, .. } = it.action
            {
                cues.push(cue(it.at_s + for_s, true));
            }
        }
        cues.sort_by(|a, b| a.at_s.total_cmp(&b.at_s));
        cues.reverse();
        let mut timeline = Self {
            cues,
            loads: (0..model.workloads.len()).map(Load::new).collect(),
            sessions: BTreeMap::new(),
            subscriptions: model.subscriptions.iter().map(|subscription| &subscription.settings).collect(),
            connected: vec![true; model.standbys.len()],
        };
        for (index, standby) in model.standbys.iter().enumerate() {
            timeline.connect(rig, index, standby.settings.connected)?;
        }
        timeline
            .loads
            .iter_mut()
            .zip(&model.workloads)
            .try_for_each(|(load, workload)| load.set(rig, &workload.settings))?;
        Ok(timeline)
    }

    pub(crate) fn next_s(&self) -> f64 {
        self.cues.last().map_or(f64::INFINITY, |cue| cue.at_s)
    }

    pub(crate) fn advance(&mut self, rig: &mut Rig) -> Result<()> {
        while let Some(cue) = self.cues.pop_if(|cue| cue.at_s <= rig.now_s()) {
            let outcome = if cue.ends { self.end(rig, &cue) } else { self.begin(rig, &cue) };
            outcome.with_context(|| format!("the event at {} s failed", cue.at_s))?;
        }
        self.loads.iter_mut().try_for_each(|load| load.check(rig))
    }

    /// Each workload's transactions so far.
    pub(crate) fn finish(mut self, rig: &Rig) -> Result<Vec<Track>> {
        self.loads.iter_mut().try_for_each(|load| load.finish(rig))?;
        Ok(self.loads.into_iter().map(|load| load.done).collect())
    }

    fn begin(&mut self, rig: &mut Rig, cue: &Cue<'a>) -> Result<()> {
        let (layout, model) = (rig.layout, rig.layout.model);
        let (server, sql) = match cue.action {
            Action::SetNode(node, settings) => {
                let all = [node_settings(settings), vec![layout.synchronous_standby_names(settings)]].concat();
                return rig.session(Server::Node(*node)).reload(&all);
            }
            Action::SetStandby(index, settings) => {
                rig.session(Server::Standby(*index)).reload(&standby_settings(settings))?;
                return self.connect(rig, *index, settings.connected);
            }
            Action::SetWorkload(index, settings) => return self.loads[*index].set(rig, settings),
            Action::SetSubscription(index, settings) => {
                return alter(rig, *index, std::mem::replace(&mut self.subscriptions[*index], settings), settings);
            }
            Action::Crash { subscription, .. } => return rig.cut(Link::Subscription(*subscription)),
            Action::Outage { link, .. } => return rig.cut(*link),
            Action::HoldSnapshot { server, .. } => {
                (*server, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1;".to_owned())
            }
            Action::OpenTransaction { node, .. } => (Server::Node(*node), format!("BEGIN; {WRITE}")),
            Action::IdleTransaction { node, has_snapshot, wrote, .. } => {
                let level = if *has_snapshot { "REPEATABLE READ" } else { "READ COMMITTED" };
                let statement = if *wrote { WRITE } else { "SELECT 1;" };
                (Server::Node(*node), format!("BEGIN ISOLATION LEVEL {level}; {statement}"))
            }
            Action::Lock { subscription, .. } => {
                // As CREATE INDEX takes it. A stronger lock would stop the samples of table sizes too.
                let locks = on_each_table(layout, *subscription, |table| format!("LOCK {table} IN SHARE MODE;"));
                (Server::Node(model.subscriptions[*subscription].to), format!("BEGIN; {locks}"))
            }
            Action::ApplyError { subscription, .. } => {
                let publisher = rig.session(Server::Node(model.subscriptions[*subscription].from));
                let position = publisher.run("SELECT pg_current_wal_lsn();")?.concat();
                let triggers = on_each_table(layout, *subscription, |table| {
                    format!(
                        "CREATE OR REPLACE TRIGGER fail AFTER INSERT OR UPDATE OR DELETE ON {table}
                           FOR EACH ROW EXECUTE FUNCTION public.pghorizon_fail('{position}');
                         ALTER TABLE {table} ENABLE REPLICA TRIGGER fail;"
                    )
                });
                // In a session of its own, since it may have to wait for a lock that a later event ends.
                (Server::Node(model.subscriptions[*subscription].to), format!("{LOCAL}{FAIL}{triggers}"))
            }
            Action::Enable(index) => {
                let session = rig.session(Server::Node(model.subscriptions[*index].to));
                return session.run(&alter_each(layout, *index, "ENABLE")).map(drop);
            }
            Action::Skip(_) => bail!("SKIP cannot be measured"),
            Action::Vacuum { node } => (Server::Node(*node), "VACUUM;\n\\quit".to_owned()),
            Action::DropSubscription(index) => {
                let drops =
                    layout.parts[*index].iter().map(|part| format!("DROP SUBSCRIPTION {};\n", identifier(&part.name)));
                (Server::Node(model.subscriptions[*index].to), drops.collect::<String>() + "\\quit")
            }
            Action::BigTransaction { workload, rows, for_s } => {
                let workload = &model.workloads[*workload];
                let tables = &model.table_sets[workload.table_set].tables;
                let relations = layout.relations[workload.table_set].iter();
                let largest = relations
                    .max_by(|a, b| tables[a.table].rows.total_cmp(&tables[b.table].rows))
                    .context("the workload has no table")?;
                let (table, key, for_s) = (largest.sql(), identifier(&largest.key), for_s.unwrap_or(0.0));
                let update = format!("UPDATE {table} SET {key} = {key} WHERE {key} <= {rows};");
                (
                    workload.server,
                    format!("BEGIN; {update} SELECT pg_sleep_until(now() + '{for_s} s'); COMMIT;\n\\quit"),
                )
            }
        };
        let mut session = rig.new_session(server)?;
        session.send(&sql)?;
        self.sessions.insert(cue.event, session);
        Ok(())
    }

    fn end(&mut self, rig: &mut Rig, cue: &Cue) -> Result<()> {
        match *cue.action {
            Action::Crash { subscription, .. } => rig.mend(Link::Subscription(subscription))?,
            Action::Outage { link, .. } => rig.mend(link)?,
            Action::ApplyError { subscription, .. } => {
                let mend = |table| format!("ALTER TABLE {table} DISABLE TRIGGER fail;");
                let session = self.sessions.get_mut(&cue.event).context("the error has not begun")?;
                session.send(&on_each_table(rig.layout, subscription, mend))?;
            }
            _ => drop(self.sessions.remove(&cue.event)),
        }
        Ok(())
    }

    fn connect(&mut self, rig: &mut Rig, standby: usize, connected: bool) -> Result<()> {
        match (std::mem::replace(&mut self.connected[standby], connected), connected) {
            (true, false) => rig.cut(Link::Standby(standby)),
            (false, true) => rig.mend(Link::Standby(standby)),
            _ => Ok(()),
        }
    }
}

fn on_each_table(layout: &Layout, subscription: usize, statement: impl Fn(String) -> String) -> String {
    let sets = layout.model.subscriptions[subscription].table_sets.iter();
    sets.flat_map(|&set| &layout.relations[set]).map(|relation| statement(relation.sql())).collect()
}

fn alter_each(layout: &Layout, subscription: usize, action: &str) -> String {
    layout.parts[subscription]
        .iter()
        .map(|part| format!("ALTER SUBSCRIPTION {} {action};\n", identifier(&part.name)))
        .collect()
}

fn alter(rig: &mut Rig, index: usize, old: &SubscriptionSettings, new: &SubscriptionSettings) -> Result<()> {
    let layout = rig.layout;
    let session = rig.session(Server::Node(layout.model.subscriptions[index].to));
    let each = |action: &str| alter_each(layout, index, action);
    let switches = old.retain_dead_tuples != new.retain_dead_tuples;
    if switches {
        session.run(&each("DISABLE"))?;
        let workers =
            format!("SELECT count(pid) FROM pg_stat_subscription WHERE subname IN ({})", parts(layout, index));
        session.wait_for("apply workers to stop", &format!("({workers}) = 0"))?;
        session.run(&each(&format!("SET (retain_dead_tuples = {})", new.retain_dead_tuples)))?;
    }
    if old.max_retention_duration_s != new.max_retention_duration_s {
        session
            .run(&each(&format!("SET (max_retention_duration = {})", milliseconds(new.max_retention_duration_s))))?;
    }
    if old.streaming != new.streaming {
        session.run(&each(&format!("SET (streaming = {})", streaming(new.streaming))))?;
    }
    if old.synchronous_commit != new.synchronous_commit {
        session.run(&each(&format!("SET (synchronous_commit = {})", commit_level(new.synchronous_commit))))?;
    }
    if old.disable_on_error != new.disable_on_error {
        session.run(&each(&format!("SET (disable_on_error = {})", new.disable_on_error)))?;
    }
    if switches || old.enabled != new.enabled {
        session.run(&each(if new.enabled { "ENABLE" } else { "DISABLE" }))?;
    }
    Ok(())
}
