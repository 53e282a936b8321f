//! What a log entry means. The phrases are those of PostgreSQL 10 to 19, in English.

use super::{Entry, between, number_after, number_before};
use crate::reading::{Evidence, Failure, LogEntry, Logged, copy_slot_oids};

/// A message is shown up to this length.
const SHOWN_BYTES: usize = 300;

/// A phrase, and the setting that has run out.
const SHORTAGES: [(&str, &str); 6] = [
    ("out of logical replication worker slots", "max_logical_replication_workers"),
    ("out of background worker slots", "max_worker_processes"),
    ("all replication slots are in use", "max_replication_slots"),
    ("could not find free replication state slot", "max_active_replication_origins"),
    ("number of requested standby connections exceeds", "max_wal_senders"),
    ("cannot start logical replication workers when", "max_active_replication_origins"),
];
const TIMEOUTS: [(&str, &str); 5] = [
    ("due to statement timeout", "statement_timeout"),
    ("due to transaction timeout", "transaction_timeout"),
    ("due to idle-in-transaction timeout", "idle_in_transaction_session_timeout"),
    ("due to lock timeout", "lock_timeout"),
    ("logical replication worker due to timeout", "wal_receiver_timeout"),
];
/// Errors that only a worker or a walreceiver raises.
const OF_WORKERS: [&str; 9] = [
    "logical replication ",
    "could not receive data from WAL stream",
    "could not start WAL streaming",
    "could not connect to the publisher",
    "could not start initial contents copy",
    "could not send data to WAL stream",
    "publisher did not send replica identity",
    "table copy could not",
    "not found on publisher",
];
const CONNECTION: [&str; 7] = [
    "could not connect",
    "closed the connection",
    "connection has been closed",
    "SSL SYSCALL",
    "onnection reset",
    "onnection timed out",
    "terminating connection due to administrator",
];

/// `start` is the entry in which the same worker started.
pub(super) fn understand(entry: &Entry, start: Option<&LogEntry>) -> Option<LogEntry> {
    let (message, context) = (entry.message.lines().next()?, entry.context.as_str());
    // A client's statement is logged verbatim, so it could contain any of the phrases below.
    if ["statement: ", "duration: ", "execute ", "AUDIT: "].iter().any(|start| message.starts_with(start)) {
        return None;
    }
    let quoted = |text, words: &str| between(text, &format!("{words} \""), "\"").map(str::to_owned);
    let slot = quoted(message, "slot");
    let copy_slot = slot.as_deref().and_then(copy_slot_oids);
    let copied =
        context.lines().find_map(|line| line.strip_prefix("COPY ")).and_then(|rest| rest.split([',', ':']).next());
    let is_of_copy = message.contains("table synchronization worker") || message.contains("tablesync worker");
    let is_of_worker = start.is_some() || context.contains("processing remote data");
    let event = notice(entry, message).or_else(|| of_worker(entry, message, is_of_worker))?;
    // These come from the launcher, the checkpointer or a walsender, even where they follow a worker's start.
    let start = start
        .filter(|_| !matches!(event, Logged::WorkerStarted | Logged::SlotInvalidated { .. } | Logged::SenderTimedOut));
    let table = ["target relation", "on relation", "table"].into_iter().find_map(|words| quoted(message, words));
    let table =
        quoted(context, "target relation").or(table).or_else(|| start?.table.clone()).or(copied.map(str::to_owned));
    let evidence = |(part, text): (&str, &str)| Evidence {
        place: entry.place.clone(),
        text: format!("{part}: {}", without_literals(text)),
    };
    let detail =
        matches!(event, Logged::SlotInvalidated { .. } | Logged::LockWait { .. }).then_some(entry.detail.as_str());
    let remote = context.lines().find(|line| line.starts_with("processing remote data"));
    let parts = [(entry.level.as_str(), Some(message)), ("DETAIL", detail), ("CONTEXT", remote)];
    Some(LogEntry {
        server: 0,
        at_s: entry.at_s,
        pid: entry.pid,
        subscription: quoted(message, "subscription").or_else(|| start?.subscription.clone()),
        table,
        is_of_copy: is_of_copy || copy_slot.is_some() || copied.is_some() || start.is_some_and(|it| it.is_of_copy),
        oid: number_after(context, "origin \"pg_").map(|oid| oid as u32).or(copy_slot.map(|(oid, _)| oid)),
        evidence: parts
            .into_iter()
            .filter_map(|(part, text)| Some((part, text.filter(|it| !it.is_empty())?)))
            .map(evidence)
            .collect(),
        slot,
        event,
    })
}

/// The postmaster names a worker that has ended.
pub(super) fn worker_pid(entry: &Entry) -> Option<u32> {
    entry.message.contains("logical replication").then(|| number_after(&entry.message, "(PID "))?.map(|pid| pid as u32)
}

/// What any process may say.
fn notice(entry: &Entry, message: &str) -> Option<Logged> {
    let says = |words: &str| message.contains(words);
    if let Some((_, setting)) = SHORTAGES.into_iter().find(|(words, _)| says(words)) {
        // Before 18 the slots' limit is that of origins too, and the hint says so.
        let is_old = entry.hint.contains("max_replication_slots");
        return Some(Logged::Shortage { setting: if is_old { "max_replication_slots" } else { setting } });
    }
    Some(match () {
        () if says("worker for subscription") && message.ends_with("has started") && !says("parallel") => {
            Logged::WorkerStarted
        }
        () if says("synchronization worker for subscription") && message.ends_with("has finished") => {
            Logged::CopyFinished
        }
        () if says("has been disabled because of an error") => Logged::Disabled { by_error: true },
        () if says("because the subscription was disabled") => Logged::Disabled { by_error: false },
        () if says("has stopped retaining the information") => Logged::RetentionStopped,
        () if says("will resume retaining the information") => Logged::RetentionResumed,
        () if message.starts_with("invalidating ") && says("slot") => invalidation(entry),
        () if says("terminating walsender process due to replication timeout") => Logged::SenderTimedOut,
        () if says("specified in parameter") && says("replication slot") => Logged::StandbySlotAwaited,
        () if says("WAL segment") && says("has already been removed") => Logged::WalRemoved,
        () if says("due to conflict with recovery") => Logged::RecoveryConflict,
        () if says("is far in the past") => Logged::OldCutoff,
        () if says("must be vacuumed within") => Logged::Wraparound { xids_left: number_after(message, "within ")? },
        () if says("to avoid wraparound data loss") => Logged::Wraparound { xids_left: 0.0 },
        () if says("No space left on device") && (says("pg_wal") || says("pg_xlog") || says("pg_replslot")) => {
            Logged::DiskFull
        }
        () if says("skipped loading publication") => {
            Logged::PublicationSkipped { publication: message.rsplit(' ').next()?.trim_matches('"').to_owned() }
        }
        () => return None,
    })
}

/// `slot.c`, `ReportSlotInvalidation`. Before 16 it is all in the message.
fn invalidation(entry: &Entry) -> Logged {
    let text = format!("{} {} {}", entry.message, entry.detail, entry.hint);
    let reasons = ["idle_replication_slot_timeout", "max_slot_wal_keep_size", "wal_level", "xid horizon"];
    let reason = reasons.into_iter().find(|reason| text.contains(reason));
    Logged::SlotInvalidated {
        reason: reason.or(text.contains("exceeds the limit").then_some(reasons[1])).map(str::to_owned),
        restart_lsn: lsn_after(&text, "restart_lsn "),
        over_limit_bytes: number_before(&text, " byte"),
    }
}

/// What a subscription's worker says. A client's duplicate key or lock is ignored.
fn of_worker(entry: &Entry, message: &str, is_known_worker: bool) -> Option<Logged> {
    let says = |words: &str| message.contains(words);
    let conflict =
        message.split_once("conflict=").map(|(_, kind)| kind.to_owned()).filter(|_| says("conflict detected"));
    let is_lost = says("can no longer") && says("replication slot");
    let is_exit = says("\"logical replication") && !says("launcher") && !says("parallel") && says("exit code 1");
    if !(is_known_worker || conflict.is_some() || is_lost || OF_WORKERS.iter().any(|words| says(words))) {
        return None;
    }
    let cause = match TIMEOUTS.into_iter().find(|(words, _)| says(words)) {
        _ if is_exit => Failure::Exit,
        _ if says("still waiting for") => {
            let holders = between(&entry.detail, "holding the lock: ", ".").unwrap_or_default();
            let blocked_by = holders.split(", ").filter_map(|pid| pid.parse().ok()).collect();
            return Some(Logged::LockWait { blocked_by, wait_s: number_after(message, " after ").map(|ms| ms / 1e3) });
        }
        _ if says(" acquired ") && says("Lock on ") => return Some(Logged::LockAcquired),
        _ if !["ERROR", "FATAL"].contains(&entry.level.as_str()) => {
            return conflict.map(|conflict| Logged::Conflict { conflict });
        }
        _ if says("logical replication worker due to administrator") => return Some(Logged::WorkerEnded),
        _ if conflict.is_some() || says("duplicate key value") => Failure::DuplicateKey {
            conflict,
            index: (between(message, "constraint \"", "\"")
                .or_else(|| between(&entry.detail, "unique index \"", "\"")))
            .map(str::to_owned),
            key: key(&entry.detail),
        },
        Some((_, setting)) => Failure::Timeout { setting },
        None if is_lost => Failure::SlotLost,
        None if says("replication slot") && says("does not exist") => Failure::SlotMissing,
        None if CONNECTION.iter().any(|words| says(words)) => Failure::Connection,
        None => Failure::Other { message: without_literals(message) },
    };
    Some(Logged::Failed { cause, finish_lsn: lsn_after(&entry.context, "finished at ") })
}

/// `Key (id)=(5694)`, which ends in one of several ways. The rows that follow it are not kept.
fn key(detail: &str) -> Option<(String, String)> {
    let (columns, rest) = detail.split_once("Key (").or_else(|| detail.split_once("key ("))?.1.split_once(")=(")?;
    let ends =
        [") already exists", "); existing local", "), local row", ").\n"].into_iter().filter_map(|end| rest.find(end));
    let values = &rest[..ends.min().or_else(|| Some(rest.strip_suffix(").")?.len()))?];
    (columns.len() + values.len() <= SHOWN_BYTES).then(|| (columns.to_owned(), values.to_owned()))
}

fn lsn_after(text: &str, words: &str) -> Option<String> {
    let lsn = text.split_once(words)?.1.split(|c: char| !c.is_ascii_hexdigit() && c != '/').next()?;
    crate::read::values::lsn(lsn).map(|_| lsn.to_owned())
}

/// A message up to where it begins to quote data, a statement or a connection string.
pub(super) fn without_literals(message: &str) -> String {
    let message = &message[..message.floor_char_boundary(SHOWN_BYTES)];
    let quotes = [": \"", " near \"", " after \"", "value \"", " '", "://", "password="];
    let quotes_columns = message.starts_with("logical replication target relation");
    let end = quotes.into_iter().filter(|_| !quotes_columns).filter_map(|quote| message.find(quote)).min();
    end.map_or_else(|| message.to_owned(), |end| format!("{} …", &message[..end]))
}
