//! The views of synchronous standbys, of errors and of open transactions. Each is left out where it would say nothing.

use pghorizon_sim::Model;
use pghorizon_sim::model::{Action, Event, Link, Member, Server};

use super::{FIRST_XID, View, level_at, part_name, wrapped};
use crate::moment::Moment;

const FIRST_CLIENT_PID: usize = 7_001;
/// Of the sessions that events open.
const FIRST_PID: usize = 9_001;

/// A standby, or one subscription of a split, that is connected to a node.
pub(super) struct Walsender {
    pub name: String,
    pub link: Link,
    pub part: usize,
    pub sync_state: &'static str,
}

/// In the order of their names.
pub(super) fn walsenders(now: Moment, node: usize) -> Vec<Walsender> {
    let model = now.model;
    let walsender = |name, link, part| Walsender { name, link, part, sync_state: "async" };
    let standbys =
        (0..model.standbys.len()).filter(|&it| model.standbys[it].of == node && now.standby(it).connected > 0.0);
    let mut all: Vec<_> = standbys.map(|it| walsender(model.standbys[it].name.clone(), Link::Standby(it), 0)).collect();
    for (index, subscription) in model.subscriptions.iter().enumerate().filter(|(_, it)| it.from == node) {
        let parts = now.parts(index).into_iter().enumerate().filter(|(_, reading)| reading.slot_active > 0.0);
        all.extend(parts.map(|(part, _)| walsender(part_name(subscription, part), Link::Subscription(index), part)));
    }
    if let Some(quorum) = &now.node_settings(node).quorum {
        let is =
            |member: &Member, it: &Walsender| member.link == it.link && member.part.is_none_or(|own| own == it.part);
        let connected: Vec<_> = quorum.members.iter().filter(|member| all.iter().any(|it| is(member, it))).collect();
        for walsender in &mut all {
            walsender.sync_state = match connected.iter().position(|member| is(member, walsender)) {
                None => "async",
                Some(_) if quorum.is_any => "quorum",
                Some(place) if place < quorum.count => "sync",
                Some(_) => "potential",
            };
        }
    }
    all.sort_by(|a, b| a.name.cmp(&b.name));
    all
}

/// `pg_stat_replication`, on a node that has synchronous standbys.
pub(super) fn replication(now: Moment, node: usize) -> Option<View> {
    now.node_settings(node).quorum.as_ref()?;
    let rows = walsenders(now, node).into_iter().map(|it| vec![it.name, it.sync_state.to_owned()]).collect();
    let query = "SELECT application_name, sync_state FROM pg_stat_replication ORDER BY application_name;";
    Some(View { name: "pg_stat_replication", query, columns: &["application_name", "sync_state"], rows })
}

/// `pg_stat_subscription_stats`, which came with 15, once a worker has failed.
pub(super) fn errors(now: Moment, node: usize) -> Option<View> {
    let mut rows = Vec::new();
    for (index, subscription) in
        now.model.subscriptions.iter().enumerate().filter(|(it, own)| own.to == node && !now.is_dropped(*it))
    {
        for (part, reading) in now.parts(index).into_iter().enumerate() {
            let syncs = now.run.table_syncs.iter().filter(|it| (it.subscription, it.part) == (index, part));
            let failed = syncs.filter(|sync| sync.failed_s.is_some_and(|t_s| t_s <= now.t_s)).count();
            rows.push(vec![part_name(subscription, part), reading.apply_errors.to_string(), failed.to_string()]);
        }
    }
    rows.sort();
    let version = now.node_settings(node).version;
    let (query, columns) = match version {
        ..19 => (
            "SELECT subname, apply_error_count, sync_error_count\nFROM pg_stat_subscription_stats ORDER BY subname;",
            &["subname", "apply_error_count", "sync_error_count"],
        ),
        _ => (
            "SELECT subname, apply_error_count, sync_table_error_count\nFROM pg_stat_subscription_stats ORDER BY subname;",
            &["subname", "apply_error_count", "sync_table_error_count"],
        ),
    };
    let has_errors = rows.iter().any(|row| row[1..].iter().any(|count| count != "0"));
    (has_errors && version >= 15).then_some(View { name: "pg_stat_subscription_stats", query, columns, rows })
}

/// A transaction that stays open.
#[derive(Default)]
pub(super) struct Session {
    pid: usize,
    pub since_s: f64,
    has_snapshot: bool,
    wrote: bool,
    /// The xids that others took at that same time, before its own.
    xids_before: f64,
    pub is_idle: bool,
    /// The subscription whose tables it has locked.
    pub locks: Option<usize>,
}

impl Session {
    /// One of a workload's clients, whose commit has hung since a time.
    pub(super) fn committing(client: u32, since_s: f64) -> Self {
        let (pid, xids_before) = (FIRST_CLIENT_PID + client as usize, f64::from(client));
        Self { pid, since_s, has_snapshot: true, wrote: true, xids_before, ..Self::default() }
    }

    pub(super) fn pid(&self) -> String {
        self.pid.to_string()
    }

    /// Its pid, its age, its xid, its xmin and its state.
    pub(super) fn row(&self, now: Moment, node: usize) -> Vec<String> {
        let xid = |t_s: f64| level_at(now, node, t_s, |it| it.next_xid).max(FIRST_XID);
        // A snapshot's xmin is the oldest xid that was running when it was taken.
        let writers = sessions(Moment { t_s: self.since_s, ..now }, node).into_iter().filter(|it| it.wrote);
        let xmin_s = writers.map(|it| it.since_s).fold(self.since_s, f64::min);
        let [own, xmin] = [(self.wrote, xid(self.since_s) + self.xids_before), (self.has_snapshot, xid(xmin_s))]
            .map(|(has, xid)| if has { format!("{:.0}", wrapped(xid)) } else { String::new() });
        let state = if self.is_idle { "idle in transaction" } else { "active" };
        vec![self.pid(), format!("{:.0}", now.t_s - self.since_s), own, xmin, state.into()]
    }
}

/// `pg_stat_activity`, for the transactions that events have left open, apart from those that only hold a lock.
pub(super) fn activity(now: Moment, node: usize) -> Option<View> {
    let rows: Vec<_> = sessions(now, node).iter().filter(|it| it.locks.is_none()).map(|it| it.row(now, node)).collect();
    let query = "SELECT pid, round(extract(epoch FROM now() - xact_start)) AS open_s, backend_xid, backend_xmin, state\n\
                 FROM pg_stat_activity WHERE xact_start < now() - interval '1s' ORDER BY xact_start;";
    let columns = &["pid", "open_s", "backend_xid", "backend_xmin", "state"];
    (!rows.is_empty()).then_some(View { name: "pg_stat_activity", query, columns, rows })
}

/// Each event that opens a session, with the pid that the session keeps for as long as it lasts.
pub(super) fn openings(model: &Model) -> impl Iterator<Item = (usize, &Event)> {
    use Action::{HoldSnapshot, IdleTransaction, Lock, OpenTransaction};
    let opens = |event: &&Event| {
        matches!(event.action, HoldSnapshot { .. } | OpenTransaction { .. } | IdleTransaction { .. } | Lock { .. })
    };
    (FIRST_PID..).zip(model.events.iter().filter(opens))
}

/// Oldest first.
pub(super) fn sessions(now: Moment, node: usize) -> Vec<Session> {
    let open = openings(now.model).take_while(|(_, event)| event.at_s < now.t_s).filter_map(|(pid, event)| {
        let settings = Moment { t_s: event.at_s.next_up(), ..now }.node_settings(node);
        let idle = Session { pid, since_s: event.at_s, is_idle: true, ..Session::default() };
        let busy = |age_s: f64, wrote: bool| Session {
            since_s: event.at_s - age_s,
            has_snapshot: !wrote,
            wrote,
            is_idle: false,
            ..idle
        };
        let (session, for_s) = match event.action {
            Action::HoldSnapshot { server, for_s, age_s } if server == Server::Node(node) => {
                (busy(age_s, false), settings.open_for_s(for_s))
            }
            Action::OpenTransaction { node: on, for_s, age_s } if on == node => {
                (busy(age_s, true), settings.open_for_s(for_s))
            }
            Action::IdleTransaction { node: on, for_s, has_snapshot, wrote } if on == node => {
                (Session { has_snapshot, wrote, ..idle }, settings.idle_for_s(for_s))
            }
            Action::Lock { subscription, for_s } if now.model.subscriptions[subscription].to == node => {
                (Session { locks: Some(subscription), ..idle }, for_s)
            }
            _ => return None,
        };
        (now.t_s <= event.at_s + for_s).then_some(session)
    });
    let mut all: Vec<_> = open.collect();
    all.sort_by(|a, b| a.since_s.total_cmp(&b.since_s));
    all
}
