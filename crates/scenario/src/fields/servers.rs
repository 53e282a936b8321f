//! The fields of nodes and standbys. Units, ranges and defaults are those of `pg_settings` in 18 and 19.

use super::{Field, INT_MAX, Kind, Liveness, Section, bytes, field, number, seconds, whole};
use crate::limits;
use crate::units::Dimension::{self, Count, Size, Time};
use crate::units::{Quantity, Rounding};

/// `MAX_BACKENDS`.
const BACKENDS: f64 = 262_143.0;
/// The most seconds that fit an integer of milliseconds.
const INT_MAX_S: f64 = 2_147_483.0;

const PATCHES: &[&str] =
    &["parallel-apply-v1", "parallel-apply-v23", "retention-first-draft", "sync-reuse-worker", "sync-reuse-connection"];

/// Settings near the subject that a file may carry, with a note, although the model does not use them.
pub(crate) const UNMODELLED_SETTINGS: &[&str] = &[
    "autovacuum_max_workers",
    "checkpoint_timeout",
    "debug_logical_replication_streaming",
    "fsync",
    "hot_standby",
    "idle_replication_slot_timeout",
    "max_connections",
    "max_wal_size",
    "min_wal_size",
    "shared_buffers",
    "synchronous_commit",
    "wal_keep_size",
    "wal_receiver_timeout",
    "wal_sender_timeout",
    "wal_writer_flush_after",
];

fn setting(dimension: Dimension, base: &'static str, min: f64, max: f64) -> Kind {
    Kind::Number(Quantity { rounding: Rounding::Setting, ..Quantity::new(dimension, base, min, max) })
}

fn pool(key: &'static str, default: &'static str, help: &'static str) -> Field {
    field(key, setting(Count, "", 0.0, BACKENDS), help).default(default).changed_by(Liveness::Restart)
}

fn host() -> Field {
    field("host", Kind::Text, "Servers with the same label share a machine, as do all that have none.")
}

#[rustfmt::skip]
pub(super) fn node() -> Vec<Field> {
    vec![
        field("version", whole(18.0, 19.0), "The major version of PostgreSQL. Retention needs 19 on both sides.")
            .default("19").main(),
        host(),
        field("patches", Kind::Choices(PATCHES), "Unreleased patches that the server runs.")
            .default("").changed_by(Liveness::Restart),
        field("disk_free", bytes(), "Room for WAL and table growth at the start. Unset, the disk never fills.").live(),
        field("settings.autovacuum", Kind::Bool, "Whether VACUUM runs by itself.").default("true").live().main(),
        field("settings.autovacuum_naptime", setting(Time, "s", 1.0, INT_MAX_S),
            "The time between autovacuum's visits.").default("1min").live(),
        field("settings.autovacuum_vacuum_threshold", setting(Count, "", 0.0, INT_MAX),
            "Dead rows that a table needs before autovacuum takes it.").default("50").live(),
        field("settings.autovacuum_vacuum_scale_factor", number(Count, "", 0.0, 100.0),
            "The share of a table's rows that is added to that threshold.").default("0.2").live(),
        field("settings.autovacuum_vacuum_max_threshold", setting(Count, "", -1.0, INT_MAX),
            "The most dead rows that autovacuum waits for; -1 is no cap.").default("100000000").live(),
        field("settings.logical_decoding_work_mem", setting(Size, "kB", 64.0, INT_MAX),
            "Changes that a sender buffers before it streams or spills a transaction.").default("64MB").live(),
        field("settings.max_slot_wal_keep_size", setting(Size, "MB", -1.0, INT_MAX),
            "WAL that a slot may keep before it is lost; -1 is no limit.").default("-1").live(),
        field("settings.max_parallel_apply_workers_per_subscription",
            setting(Count, "", 0.0, limits::WORKERS.max as f64),
            "Parallel apply workers. Released servers give them large streamed transactions only.").default("2").live(),
        field("settings.max_sync_workers_per_subscription", setting(Count, "", 0.0, BACKENDS),
            "Tables that one subscription copies at once.").default("2").live(),
        pool("settings.max_logical_replication_workers", "4", "The pool of apply, sync and parallel workers."),
        pool("settings.max_worker_processes", "8", "All background workers, the launcher and that pool among them."),
        pool("settings.max_active_replication_origins", "10", "Origins: one for each apply or sync worker."),
        pool("settings.max_replication_slots", "10", "Slots, pg_conflict_detection and those of copies among them."),
        pool("settings.max_wal_senders", "10", "Senders: one for each subscription, copy and standby."),
        field("settings.track_commit_timestamp", Kind::Bool,
            "Records commit times, without which update_deleted is never reported.")
            .default("false").changed_by(Liveness::Restart),
        field("settings.wal_level", Kind::Choice(&["minimal", "replica", "logical"]),
            "What WAL holds. A publisher on 18 needs logical, and is given it where this is unset.").default("replica"),
        field("settings.wal_receiver_status_interval", setting(Time, "s", 0.0, INT_MAX_S),
            "The time between apply's reports, and the longest pause between idle retention rounds.")
            .default("10s").live(),
        field("settings.wal_retrieve_retry_interval", setting(Time, "ms", 1.0, INT_MAX),
            "The least time between two starts of a failing worker.").default("5s").live(),
        field("settings.wal_writer_delay", setting(Time, "ms", 1.0, 10_000.0),
            "How long applied commits may wait for a flush, which a retention round needs.").default("200ms").live(),
    ]
}

#[rustfmt::skip]
pub(super) fn standby() -> Vec<Field> {
    vec![
        field("of", Kind::Reference(&[Section::Node]), "The node that it follows.").required(),
        host(),
        field("slot", Kind::Bool, "Whether a slot keeps its WAL and its feedback while it is away.")
            .default("false").main(),
        field("connected", Kind::Bool, "Whether it receives WAL.").default("true").live(),
        field("connected_for", seconds(0.0), "How long before the run it connected, which times its feedback.")
            .default("0"),
        field("settings.hot_standby_feedback", Kind::Bool,
            "Whether the primary keeps the rows that queries here may need.").default("false").live().main(),
        field("settings.wal_receiver_status_interval", setting(Time, "s", 0.0, INT_MAX_S),
            "The time between feedback messages. At 0 the first one stands for good.").default("10s").live().main(),
        field("settings.recovery_min_apply_delay", setting(Time, "ms", 0.0, INT_MAX),
            "How long replay holds back each commit.").default("0").live().main(),
        field("settings.max_standby_streaming_delay", setting(Time, "ms", -1.0, INT_MAX),
            "How long replay waits for a query before cancelling it; -1 waits for ever.").default("30s").live(),
    ]
}
