//! The views of synchronous standbys, of errors and of open transactions. Each is left out where it would say nothing.

use pghorizon_sim::model::{Action, Link, Member, Server};

use super::{FIRST_XID, View, level_at, part_name, wrapped};
use crate::moment::Moment;

/// `pg_stat_replication`, on a node that has synchronous standbys.
pub(super) fn replication(now: Moment, node: usize) -> Option<View> {
    let (model, quorum) = (now.model, now.node_settings(node).quorum.as_ref()?);
    let standbys =
        (0..model.standbys.len()).filter(|&it| model.standbys[it].of == node && now.standby(it).connected > 0.0);
    let mut senders: Vec<_> = standbys.map(|it| (model.standbys[it].name.clone(), Link::Standby(it), 0)).collect();
    for (index, subscription) in model.subscriptions.iter().enumerate().filter(|(_, it)| it.from == node) {
        let parts = now.parts(index).into_iter().enumerate().filter(|(_, reading)| reading.slot_active > 0.0);
        senders.extend(parts.map(|(part, _)| (part_name(subscription, part), Link::Subscription(index), part)));
    }
    let is = |member: &Member, link, part| member.link == link && member.part.is_none_or(|own| own == part);
    let connected: Vec<_> =
        quorum.members.iter().filter(|it| senders.iter().any(|&(_, link, part)| is(it, link, part))).collect();
    let row = |(name, link, part): &(String, Link, usize)| {
        let state = match connected.iter().position(|member| is(member, *link, *part)) {
            None => "async",
            Some(_) if quorum.is_any => "quorum",
            Some(place) if place < quorum.count => "sync",
            Some(_) => "potential",
        };
        vec![name.clone(), state.to_owned()]
    };
    let mut rows: Vec<_> = senders.iter().map(row).collect();
    rows.sort();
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

/// A transaction that an event has opened.
struct Session {
    since_s: f64,
    has_snapshot: bool,
    wrote: bool,
    is_idle: bool,
}

/// `pg_stat_activity`, for the transactions that events have left open.
pub(super) fn activity(now: Moment, node: usize) -> Option<View> {
    const FIRST_PID: usize = 9_001;
    let sessions = sessions(now, node);
    let row = |(place, session): (usize, &Session)| {
        let xid = |t_s: f64| format!("{:.0}", wrapped(level_at(now, node, t_s, |it| it.next_xid).max(FIRST_XID)));
        // A snapshot's xmin is the oldest xid that was running when it was taken.
        let writers = self::sessions(Moment { t_s: session.since_s, ..now }, node).into_iter().filter(|it| it.wrote);
        let xmin_s = writers.map(|it| it.since_s).fold(session.since_s, f64::min);
        let [own, xmin] = [(session.wrote, session.since_s), (session.has_snapshot, xmin_s)]
            .map(|(has, t_s)| if has { xid(t_s) } else { String::new() });
        let state = if session.is_idle { "idle in transaction" } else { "active" };
        vec![(FIRST_PID + place).to_string(), format!("{:.0}", now.t_s - session.since_s), own, xmin, state.into()]
    };
    let rows: Vec<_> = sessions.iter().enumerate().map(row).collect();
    let query = "SELECT pid, round(extract(epoch FROM now() - xact_start)) AS open_s, backend_xid, backend_xmin, state\n\
                 FROM pg_stat_activity WHERE xact_start < now() - interval '1s' ORDER BY xact_start;";
    let columns = &["pid", "open_s", "backend_xid", "backend_xmin", "state"];
    (!rows.is_empty()).then_some(View { name: "pg_stat_activity", query, columns, rows })
}

/// Oldest first.
fn sessions(now: Moment, node: usize) -> Vec<Session> {
    let idle = now.idle_sessions(node);
    let mut all: Vec<_> =
        idle.map(|(since_s, has_snapshot, wrote)| Session { since_s, has_snapshot, wrote, is_idle: true }).collect();
    for event in now.past_events() {
        let (for_s, age_s, wrote) = match event.action {
            Action::HoldSnapshot { server, for_s, age_s } if server == Server::Node(node) => (for_s, age_s, false),
            Action::OpenTransaction { node: on, for_s, age_s } if on == node => (for_s, age_s, true),
            _ => continue,
        };
        let then = Moment { t_s: event.at_s.next_up(), ..now };
        if now.t_s <= event.at_s + then.node_settings(node).open_for_s(for_s) {
            all.push(Session { since_s: event.at_s - age_s, has_snapshot: !wrote, wrote, is_idle: false });
        }
    }
    all.sort_by(|a, b| a.since_s.total_cmp(&b.since_s));
    all
}
