//! The servers' logs, in the words of PostgreSQL 19's source.

use pghorizon_sim::output::{Kind, Occurrence, Pool, StopCause, Subject, TableSync};

use crate::Report;
use crate::events::subscription_of;
use crate::moment::Moment;
use crate::views::{part_name, slot_name, worker_pid};

/// One message, with its `DETAIL` or `HINT`.
#[derive(Clone, Debug, PartialEq)]
pub struct LogLine {
    pub t_s: f64,
    /// The node or standby that logs it.
    pub server: String,
    /// `LOG`, `WARNING`, `ERROR`, `FATAL` or `PANIC`.
    pub level: &'static str,
    pub message: String,
    /// A further line, such as `HINT:  You might need to increase "max_worker_processes".`
    pub extra: Option<String>,
}

impl std::fmt::Display for LogLine {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let prefix = format!("{} [{}]", clock(self.t_s), self.server);
        write!(formatter, "{prefix} {}:  {}", self.level, self.message)?;
        self.extra.iter().try_for_each(|extra| write!(formatter, "\n{prefix} {extra}"))
    }
}

/// Time since the start, as `01:02:03.450`.
fn clock(t_s: f64) -> String {
    let ms = (t_s * 1e3).round() as u64;
    format!("{:02}:{:02}:{:02}.{:03}", ms / 3_600_000, ms / 60_000 % 60, ms / 1_000 % 60, ms % 1_000)
}

/// What all servers log over the run, in order of time. A worker that keeps failing is logged once, not at each try.
pub fn server_log(report: &Report) -> Vec<LogLine> {
    let occurrences = report.run.occurrences.iter().filter_map(|occurrence| line(report, occurrence));
    let disabling = report.run.occurrences.iter().filter_map(|occurrence| disabled_while_retaining(report, occurrence));
    let syncs = report.run.table_syncs.iter().flat_map(|sync| sync_lines(report, sync));
    let mut lines: Vec<_> = disabling.chain(occurrences).chain(syncs).collect();
    lines.sort_by(|a, b| a.t_s.total_cmp(&b.t_s));
    lines
}

/// The level, the message and a further line.
type Message = (&'static str, String, Option<String>);

fn line(report: &Report, occurrence: &Occurrence) -> Option<LogLine> {
    let now = Moment::at(report, occurrence.t_s + 1e-6);
    let model = now.model;
    let (server, (level, message, extra)) = match (occurrence.subject, occurrence.kind) {
        (Subject::Node(node), kind) => (&model.nodes[node].name, node_message(kind)?),
        (Subject::Standby(standby), Kind::SlotLost) => {
            let standby = &model.standbys[standby];
            (&model.nodes[standby.of].name, slot_lost(&standby.name))
        }
        (Subject::Standby(standby), kind) => (&model.standbys[standby].name, standby_message(now, standby, kind)?),
        (Subject::Part { subscription, part }, Kind::SlotLost) => {
            let subscription = &model.subscriptions[subscription];
            (&model.nodes[subscription.from].name, slot_lost(&part_name(subscription, part)))
        }
        (Subject::Part { subscription, part }, kind) => {
            (&model.nodes[model.subscriptions[subscription].to].name, worker_message(now, subscription, part, kind)?)
        }
    };
    Some(LogLine { t_s: occurrence.t_s, server: server.clone(), level, message, extra })
}

/// `subscriptioncmds.c`, `CheckSubDeadTupleRetention`.
fn disabled_while_retaining(report: &Report, occurrence: &Occurrence) -> Option<LogLine> {
    let (now, subscription) = (Moment::at(report, occurrence.t_s + 1e-6), subscription_of(occurrence)?);
    let applies =
        occurrence.kind == Kind::WorkerStopped(StopCause::Disabled) && now.subscription(subscription).retaining > 0.0;
    applies.then(|| LogLine {
        t_s: occurrence.t_s,
        server: now.model.nodes[now.model.subscriptions[subscription].to].name.clone(),
        level: "WARNING",
        message: "deleted rows to detect conflicts would not be removed until the subscription is enabled".into(),
        extra: Some("HINT:  Consider setting retain_dead_tuples to false.".into()),
    })
}

fn node_message(kind: Kind) -> Option<Message> {
    match kind {
        // xlog.c, XLogFileInitInternal.
        Kind::DiskFull => {
            Some(("PANIC", "could not write to file \"pg_wal/xlogtemp\": No space left on device".into(), None))
        }
        Kind::Starved(Pool::ConflictSlot) => Some(no_slots()),
        _ => None,
    }
}

/// `slot.c`, `ReportSlotInvalidation`.
fn slot_lost(owner: &str) -> Message {
    let message = format!("invalidating obsolete replication slot \"{}\"", slot_name(owner));
    ("LOG", message, increase("max_slot_wal_keep_size"))
}

/// `walreceiver.c` and `postgres.c`.
fn standby_message(now: Moment, standby: usize, kind: Kind) -> Option<Message> {
    match kind {
        Kind::StandbyConnected => {
            let written = now.node(now.model.standbys[standby].of).wal_position_bytes;
            let from = crate::views::segment_start(written - now.standby(standby).replay_lag_bytes);
            Some(("LOG", format!("started streaming WAL from primary at {from} on timeline 1"), None))
        }
        Kind::StandbyDisconnected => Some(("FATAL", CONNECTION_LOST.into(), None)),
        Kind::QueryCancelled => Some((
            "ERROR",
            "canceling statement due to conflict with recovery".into(),
            Some("DETAIL:  User query might have needed to see row versions that must be removed.".into()),
        )),
        _ => None,
    }
}

/// `libpqwalreceiver.c`, with libpq's own message.
const CONNECTION_LOST: &str = "could not receive data from WAL stream: server closed the connection unexpectedly";

/// `worker.c` and `launcher.c`.
fn worker_message(now: Moment, subscription: usize, part: usize, kind: Kind) -> Option<Message> {
    let name = part_name(&now.model.subscriptions[subscription], part);
    let worker = |says: &str, detail: Option<&str>| {
        let message = format!("logical replication worker for subscription \"{name}\" {says}");
        ("LOG", message, detail.map(|detail| format!("DETAIL:  {detail}")))
    };
    Some(match kind {
        Kind::RetentionStopped => worker(
            "has stopped retaining the information for detecting conflicts",
            Some(
                "Retention is stopped because the apply process has not caught up with the publisher within the \
                 configured max_retention_duration.",
            ),
        ),
        Kind::RetentionResumed => worker(
            "will resume retaining the information for detecting conflicts",
            Some(if now.subscription_settings(subscription).max_retention_duration_s > 0.0 {
                "Retention is re-enabled because the apply process has caught up with the publisher within the \
                 configured max_retention_duration."
            } else {
                "Retention is re-enabled because max_retention_duration has been set to unlimited."
            }),
        ),
        Kind::WorkerStarted => {
            ("LOG", format!("logical replication apply worker for subscription \"{name}\" has started"), None)
        }
        Kind::WorkerStopped(StopCause::Disabled) => worker("will stop because the subscription was disabled", None),
        Kind::WorkerStopped(StopCause::Restarted) => worker("will restart because of a parameter change", None),
        // DROP SUBSCRIPTION signals the worker before it can notice by itself.
        Kind::WorkerStopped(StopCause::Dropped) => {
            ("FATAL", "terminating logical replication worker due to administrator command".into(), None)
        }
        Kind::WorkerStopped(StopCause::Crashed) => {
            let pid = worker_pid(subscription, part);
            let worker = "background worker \"logical replication apply worker\"";
            ("LOG", format!("{worker} (PID {pid}) exited with exit code 1"), None)
        }
        Kind::WorkerStopped(StopCause::ConnectionLost) => ("ERROR", CONNECTION_LOST.into(), None),
        Kind::WorkerStopped(StopCause::TimedOut) => {
            ("ERROR", "terminating logical replication worker due to timeout".into(), None)
        }
        Kind::Starved(pool) => starved(now, subscription, &name, pool),
        _ => return None,
    })
}

fn starved(now: Moment, subscription: usize, name: &str, pool: Pool) -> Message {
    let limits = |node| now.node_settings(node).limits;
    let described = &now.model.subscriptions[subscription];
    match pool {
        Pool::LogicalWorkers => ("WARNING", "out of logical replication worker slots".into(), increase(pool.setting())),
        Pool::WorkerProcesses => ("WARNING", "out of background worker slots".into(), increase(pool.setting())),
        Pool::Origins => {
            let id = u64::from(limits(described.to).max_active_replication_origins) + 1;
            let message = format!("could not find free replication state slot for replication origin with ID {id}");
            ("ERROR", message, Some(format!("HINT:  Increase \"{}\" and try again.", pool.setting())))
        }
        Pool::ConflictSlot => no_slots(),
        Pool::PublisherSlots => {
            let (level, cause, hint) = no_slots();
            (level, format!("could not create replication slot \"{}\": ERROR:  {cause}", slot_name(name)), hint)
        }
        Pool::WalSenders => {
            let message = format!(
                "apply worker for subscription \"{name}\" could not connect to the publisher: FATAL:  number of \
                 requested standby connections exceeds \"max_wal_senders\" (currently {})",
                limits(described.from).max_wal_senders
            );
            ("ERROR", message, None)
        }
    }
}

fn no_slots() -> Message {
    let hint = "HINT:  Free one or increase \"max_replication_slots\".";
    ("ERROR", "all replication slots are in use".into(), Some(hint.into()))
}

fn increase(setting: &str) -> Option<String> {
    Some(format!("HINT:  You might need to increase \"{setting}\"."))
}

/// `worker.c` and `syncutils.c`.
fn sync_lines(report: &Report, sync: &TableSync) -> impl Iterator<Item = LogLine> + use<> {
    let model = report.model();
    let subscription = &model.subscriptions[sync.subscription];
    let (name, table) = (part_name(subscription, sync.part), crate::views::table_name(model, sync));
    let server = model.nodes[subscription.to].name.clone();
    let stages = [(Some(sync.started_s), "started"), (sync.ready_s, "finished")];
    stages.into_iter().filter_map(move |(t_s, stage)| {
        let message = format!(
            "logical replication table synchronization worker for subscription \"{name}\", table \"{table}\" has {stage}"
        );
        Some(LogLine { t_s: t_s?, server: server.clone(), level: "LOG", message, extra: None })
    })
}
