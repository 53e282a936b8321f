//! The short queries that somebody on call would run, as PostgreSQL 19 would answer them.

use pghorizon_scenario::Section;
use pghorizon_scenario::path::Path;
use pghorizon_sim::Model;
use pghorizon_sim::model::{Link, Streaming};
use pghorizon_sim::output::{Awaited, Stall, SubscriptionReading};

use super::sessions::{Session, Walsender, openings, sessions, walsenders};
use super::{Slot, View, flag, part_name, size_pretty, slots, worker_pid, xid_age, xmin_of};
use crate::Report;
use crate::moment::Moment;

const SETTINGS: [&str; 6] = [
    "idle_in_transaction_session_timeout",
    "max_parallel_apply_workers_per_subscription",
    "max_slot_wal_keep_size",
    "synchronous_commit",
    "synchronous_standby_names",
    "wal_sender_timeout",
];

/// The default of `max_connections`.
const MOST_CLIENTS: u32 = 100;

type Rows = Vec<Vec<String>>;

/// One query of the menu.
#[derive(Clone, Copy, Debug)]
pub struct Query {
    /// The view that it reads, by which a drill names it.
    pub name: &'static str,
    /// What it tells.
    pub asks: &'static str,
    pub sql: &'static str,
    pub columns: &'static [&'static str],
    rows: fn(&Report, Moment, usize) -> Rows,
}

impl Query {
    pub const ALL: [Self; 7] = [
        Self {
            name: "pg_stat_activity",
            asks: "Open transactions",
            sql: "SELECT pid, round(extract(epoch FROM now() - xact_start)) AS open_s,
       backend_xid, backend_xmin, state, wait_event
FROM pg_stat_activity
WHERE backend_type = 'client backend' AND xact_start < now() - interval '1s'
ORDER BY xact_start;",
            columns: &["pid", "open_s", "backend_xid", "backend_xmin", "state", "wait_event"],
            rows: activity_rows,
        },
        Self {
            name: "pg_replication_slots",
            asks: "What each slot keeps",
            sql: "SELECT slot_name, active, wal_status,
       pg_size_pretty(pg_current_wal_lsn() - restart_lsn) AS retained,
       pg_size_pretty(pg_current_wal_lsn() - confirmed_flush_lsn) AS unconfirmed,
       age(xmin) AS xmin_age
FROM pg_replication_slots ORDER BY slot_name;",
            columns: &["slot_name", "active", "wal_status", "retained", "unconfirmed", "xmin_age"],
            rows: slot_rows,
        },
        Self {
            name: "pg_stat_replication",
            asks: "Who is connected",
            sql: "SELECT application_name, sync_state,
       pg_size_pretty(pg_current_wal_lsn() - replay_lsn) AS behind,
       age(backend_xmin) AS xmin_age
FROM pg_stat_replication ORDER BY application_name;",
            columns: &["application_name", "sync_state", "behind", "xmin_age"],
            rows: |_, now, node| walsenders(now, node).into_iter().map(|it| walsender_row(now, node, it)).collect(),
        },
        Self {
            name: "pg_stat_subscription",
            asks: "Apply workers, and who blocks them",
            sql: "SELECT subname, pid, pg_blocking_pids(pid) AS blocked_by
FROM pg_stat_subscription
WHERE relid IS NULL AND leader_pid IS NULL ORDER BY subname;",
            columns: &["subname", "pid", "blocked_by"],
            rows: |_, now, node| of_subscriptions(now, node, |index, part, it| worker_cells(now, index, part, it)),
        },
        Self {
            name: "pg_stat_subscription_stats",
            asks: "Apply errors",
            sql: "SELECT subname, apply_error_count\nFROM pg_stat_subscription_stats ORDER BY subname;",
            columns: &["subname", "apply_error_count"],
            rows: |_, now, node| of_subscriptions(now, node, |_, _, it| vec![it.apply_errors.to_string()]),
        },
        Self {
            name: "pg_subscription",
            asks: "Options of subscriptions",
            sql: "SELECT subname, subenabled, substream, subsynccommit, subretaindeadtuples
FROM pg_subscription ORDER BY subname;",
            columns: &["subname", "subenabled", "substream", "subsynccommit", "subretaindeadtuples"],
            rows: |report, now, node| of_subscriptions(now, node, |index, _, _| option_cells(report, now, index)),
        },
        Self {
            name: "pg_settings",
            asks: "Settings",
            sql: "SELECT name, current_setting(name) FROM pg_settings
WHERE name ~ '^(idle_in_tr|max_parallel_apply|max_slot|synchronous_|wal_sender_t)'
ORDER BY name;",
            columns: &["name", "current_setting"],
            rows: |report, now, node| {
                let settings = Path::of(Section::Node, &now.model.nodes[node].name).field("settings");
                SETTINGS
                    .iter()
                    .map(|name| vec![name.to_string(), spelled(report, &settings.field(name), now)])
                    .collect()
            },
        },
    ];

    /// Its result on a node.
    pub fn run(self, report: &Report, node: usize, t_s: f64) -> View {
        let rows = (self.rows)(report, Moment::at(report, t_s), node);
        View { name: self.name, query: self.sql, columns: self.columns, rows }
    }

    /// The pids of the sessions that events open at a time.
    pub fn pids(model: &Model, at_s: f64) -> Vec<usize> {
        openings(model).filter(|(_, event)| event.at_s == at_s).map(|(pid, _)| pid).collect()
    }
}

fn activity_rows(_: &Report, now: Moment, node: usize) -> Rows {
    let wait = |session: &Session| if session.is_idle { "ClientRead" } else { "" };
    let mut all: Vec<_> = sessions(now, node).into_iter().map(|it| (wait(&it), it)).collect();
    if let [(since_s, Some(Awaited::Nobody)), ..] = now.run.timelines.awaited[node].from(now.t_s) {
        let clients: u32 = now.writers_on(node).map(|index| now.workload_settings(index).clients).sum();
        all.extend((0..clients.min(MOST_CLIENTS)).map(|client| ("SyncRep", Session::committing(client, *since_s))));
    }
    all.sort_by(|(_, a), (_, b)| a.since_s.total_cmp(&b.since_s));
    all.iter().map(|(wait, session)| [session.row(now, node), vec![wait.to_string()]].concat()).collect()
}

fn slot_rows(_: &Report, now: Moment, node: usize) -> Rows {
    let row = |slot: &Slot| {
        let [retained, unconfirmed] =
            [slot.kept_bytes(), slot.unconfirmed_bytes].map(|bytes| bytes.map(size_pretty).unwrap_or_default());
        let status = slot.status(now, node).to_owned();
        vec![slot.name.clone(), flag(slot.active), status, retained, unconfirmed, xid_age(now, node, slot.xmin)]
    };
    let mut rows: Rows = slots(now, node).iter().map(row).collect();
    rows.sort();
    rows
}

fn walsender_row(now: Moment, node: usize, walsender: Walsender) -> Vec<String> {
    let (behind_bytes, xmin) = match walsender.link {
        Link::Subscription(index) => (now.parts(index)[walsender.part].lag_bytes, 0.0),
        // The feedback of a standby that has a slot is kept there.
        Link::Standby(index) if now.model.standbys[index].slot => (now.standby(index).replay_lag_bytes, 0.0),
        Link::Standby(index) => {
            let standby = now.standby(index);
            (standby.replay_lag_bytes, xmin_of(now, node, standby.feedback_xmin, standby.feedback_age_s))
        }
    };
    vec![walsender.name, walsender.sync_state.into(), size_pretty(behind_bytes), xid_age(now, node, xmin)]
}

/// A row for each subscription on a node: its name, and then its `cells`.
fn of_subscriptions(
    now: Moment,
    node: usize,
    cells: impl Fn(usize, usize, &SubscriptionReading) -> Vec<String>,
) -> Rows {
    let mut rows = Rows::new();
    for (index, subscription) in now.model.subscriptions.iter().enumerate() {
        if subscription.to == node && !now.is_dropped(index) {
            let parts = now.parts(index).into_iter().enumerate();
            rows.extend(parts.map(|(part, it)| [vec![part_name(subscription, part)], cells(index, part, it)].concat()));
        }
    }
    rows.sort();
    rows
}

fn worker_cells(now: Moment, index: usize, part: usize, reading: &SubscriptionReading) -> Vec<String> {
    if reading.leaders == 0.0 {
        return vec![String::new(); 2];
    }
    let sessions = sessions(now, now.model.subscriptions[index].to);
    let blockers = sessions.iter().filter(|it| it.locks == Some(index) && now.stall(index) == Some(Stall::Locked));
    let pids: Vec<_> = blockers.map(|session| session.pid()).collect();
    vec![worker_pid(index, part).to_string(), format!("{{{}}}", pids.join(","))]
}

fn option_cells(report: &Report, now: Moment, index: usize) -> Vec<String> {
    let settings = now.subscription_settings(index);
    let streaming = match settings.streaming {
        Streaming::Off => "f",
        Streaming::On => "t",
        Streaming::Parallel => "p",
    };
    let commit = Path::of(Section::Subscription, &now.model.subscriptions[index].name).field("synchronous_commit");
    let is_enabled = settings.enabled && now.stall(index) != Some(Stall::DisabledByError);
    vec![flag(is_enabled), streaming.into(), spelled(report, &commit, now), flag(settings.retain_dead_tuples)]
}

/// A value as the readings reflect it, which is before any event at that very time.
fn spelled(report: &Report, path: &str, now: Moment) -> String {
    let Ok(field) = report.scenario.field(path) else { return String::new() };
    let value = report.scenario.get_at(path, now.t_s.next_down());
    // No limit is no value in a scenario, and -1 on a server.
    value.map_or(field.default.unwrap_or_default().to_owned(), |value| field.spell(&value))
}
