//! The servers' logs, in the words of PostgreSQL 19's source.

use pghorizon_sim::model::Timeout;
use pghorizon_sim::output::{Invalidation, Kind, Occurrence, Pool, Stall, StopCause, Subject, TableSync};

use crate::Report;
use crate::moment::Moment;
use crate::views::{lsn, part_name, slot_name, sync_slot_name, worker_pid};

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

/// What all servers log over the run, in order of time. Of a worker that keeps failing, only the first tries are logged.
pub fn server_log(report: &Report) -> Vec<LogLine> {
    let occurrences = report.run.occurrences.iter().filter_map(|occurrence| line(report, occurrence));
    let disabling = report.run.occurrences.iter().filter_map(|occurrence| disabled_while_retaining(report, occurrence));
    let syncs = report.run.table_syncs.iter().flat_map(|sync| sync_lines(report, sync));
    let mut lines: Vec<_> = disabling.chain(occurrences).chain(syncs).collect();
    lines.sort_by(|a, b| a.t_s.total_cmp(&b.t_s));
    lines
}

/// The last `count` messages of a node by a time. A worker that keeps failing has its latest tries among them.
#[doc(hidden)]
pub fn log_tail(report: &Report, node: usize, t_s: f64, count: usize) -> Vec<LogLine> {
    let (failed, mut lines) = (Kind::WorkerStopped(StopCause::ApplyError), server_log(report));
    for (index, states) in report.run.timelines.workers.iter().enumerate() {
        let logged = report.run.occurrences.iter().filter(|it| it.kind == failed && it.t_s <= t_s);
        let mut own = logged.rev().filter(|it| it.subscription() == Some(index));
        let (Some(last), Some(before)) = (own.next(), own.next()) else { continue };
        let until_s = states.from(last.t_s.next_up()).get(1).map_or(t_s, |(changed_s, _)| changed_s.min(t_s));
        let is_failing = matches!(states.at(until_s).stall(), Some(Stall::Failing | Stall::FailingForGood));
        let period_s = last.t_s - before.t_s;
        let later = if is_failing { ((until_s - last.t_s) / period_s) as u32 } else { 0 };
        for t_s in (1..=later).rev().take(count).map(|nth| last.t_s + f64::from(nth) * period_s) {
            lines.extend(
                [Kind::WorkerStarted, failed]
                    .iter()
                    .filter_map(|&kind| line(report, &Occurrence { t_s, kind, ..*last })),
            );
        }
    }
    lines.retain(|line| line.server == report.model().nodes[node].name && line.t_s <= t_s);
    lines.sort_by(|a, b| a.t_s.total_cmp(&b.t_s));
    lines.split_off(lines.len().saturating_sub(count))
}

/// The level, the message and a further line.
type Message = (&'static str, String, Option<String>);

fn line(report: &Report, occurrence: &Occurrence) -> Option<LogLine> {
    let now = Moment::at(report, occurrence.t_s + 1e-6);
    let model = now.model;
    let (server, (level, message, extra)) = match (occurrence.subject, occurrence.kind) {
        (Subject::Node(node), kind) => (&model.nodes[node].name, node_message(kind)?),
        (Subject::Standby(standby), Kind::SlotLost(cause)) => {
            let standby = &model.standbys[standby];
            (&model.nodes[standby.of].name, slot_lost(&slot_name(&standby.name), cause))
        }
        (Subject::Standby(standby), kind) => (&model.standbys[standby].name, standby_message(now, standby, kind)?),
        (
            Subject::Part { subscription, part },
            kind @ (Kind::SlotLost(_) | Kind::CopySlotLost(_) | Kind::SenderTimedOut),
        ) => {
            let (described, mut syncs) = (&model.subscriptions[subscription], report.run.table_syncs.iter());
            let message = match kind {
                Kind::SlotLost(cause) => slot_lost(&slot_name(&part_name(described, part)), cause),
                Kind::CopySlotLost(cause) => {
                    let sync = syncs.find(|it| {
                        (it.subscription, it.part, it.slot_lost_s) == (subscription, part, Some(occurrence.t_s))
                    })?;
                    slot_lost(&sync_slot_name(sync), cause)
                }
                _ => ("LOG", "terminating walsender process due to replication timeout".into(), None),
            };
            (&model.nodes[described.from].name, message)
        }
        // Another program has a log of its own.
        (Subject::Part { subscription, .. }, _) if model.nodes[model.subscriptions[subscription].to].is_consumer => {
            return None;
        }
        (Subject::Part { subscription, part }, kind) => {
            (&model.nodes[model.subscriptions[subscription].to].name, worker_message(now, subscription, part, kind)?)
        }
    };
    Some(LogLine { t_s: occurrence.t_s, server: server.clone(), level, message, extra })
}

/// `subscriptioncmds.c`, `CheckSubDeadTupleRetention`.
fn disabled_while_retaining(report: &Report, occurrence: &Occurrence) -> Option<LogLine> {
    let (now, subscription) = (Moment::at(report, occurrence.t_s + 1e-6), occurrence.subscription()?);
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
        Kind::XidsRanOut => Some(no_xids()),
        Kind::Starved(Pool::ConflictSlot) => Some(no_slots()),
        _ => None,
    }
}

/// `slot.c`, `ReportSlotInvalidation`.
fn slot_lost(slot: &str, cause: Invalidation) -> Message {
    ("LOG", format!("invalidating obsolete replication slot \"{slot}\""), increase(cause.setting()))
}

/// `varsup.c`, `GetNewTransactionId`.
fn no_xids() -> Message {
    let message = "database is not accepting commands that assign new transaction IDs to avoid wraparound data loss in database \"postgres\"";
    ("ERROR", message.into(), Some("HINT:  Execute a database-wide VACUUM in that database.".into()))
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

const NO_DATA: &str = "could not receive data from WAL stream";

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
        Kind::WorkerStopped(StopCause::ApplyError) => {
            // The scenario names no cause, so this is the commonest.
            let sets = now.model.subscriptions[subscription].table_sets.iter();
            let tables = sets.flat_map(|&set| &now.model.table_sets[set].tables);
            let table = &tables.max_by(|a, b| a.inserts.total_cmp(&b.inserts))?.name;
            let message = match now.node_settings(now.model.subscriptions[subscription].to).version {
                ..18 => format!("duplicate key value violates unique constraint \"{table}_pkey\""),
                _ => format!("conflict detected on relation \"public.{table}\": conflict=insert_exists"),
            };
            ("ERROR", message, None)
        }
        Kind::WorkerStopped(StopCause::SlotInvalidated) => {
            ("ERROR", format!("{NO_DATA}: FATAL:  terminating connection due to administrator command"), None)
        }
        Kind::WorkerStopped(StopCause::SlotUnusable) => {
            let is_old = now.node_settings(now.model.subscriptions[subscription].from).version < 18;
            let verb = if is_old { "get changes from" } else { "access" };
            let cause = format!("can no longer {verb} replication slot \"{}\"", slot_name(&name));
            ("ERROR", format!("could not start WAL streaming: ERROR:  {cause}"), None)
        }
        Kind::WorkerStopped(StopCause::NoXids) => no_xids(),
        Kind::CopyTimedOut(Timeout::Transaction) => {
            ("ERROR", format!("{NO_DATA}: FATAL:  terminating connection due to transaction timeout"), None)
        }
        Kind::CopyTimedOut(Timeout::Statement) => {
            ("ERROR", format!("{NO_DATA}: ERROR:  canceling statement due to statement timeout"), None)
        }
        Kind::DisabledByError => {
            ("LOG", format!("subscription \"{name}\" has been disabled because of an error"), None)
        }
        Kind::Skipped => {
            let written = now.node(now.model.subscriptions[subscription].from).wal_position_bytes;
            let at = lsn(written - now.subscription(subscription).lag_bytes);
            ("LOG", format!("logical replication starts skipping transaction at LSN {at}"), None)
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
