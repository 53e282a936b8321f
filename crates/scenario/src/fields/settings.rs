//! The table of PostgreSQL's settings. Units, ranges and defaults are those of `pg_settings` in 14 to 19.
//!
//! A row is all that files, the inspector, import and export need. It names the servers that have the setting, and
//! its place in the model on each. With no default, a setting is an `Option` there, and is exported only when set.

use std::sync::LazyLock;

use pghorizon_sim::model::{CommitLevel, NodeSettings};

use super::row::{INT_MAX, Row, Whole, choice, flag, number, rounded};
use super::setting::{Setting, SettingRow};
use super::{Field, Kind, Liveness, WalLevel, keys};
use crate::limits;
use crate::units::Dimension::{self, Count, Size, Time};
use crate::units::{Quantity, Rounding};

/// `MAX_BACKENDS`.
const BACKENDS: f64 = 262_143.0;
/// The most seconds that fit an integer of milliseconds.
const INT_MAX_S: f64 = 2_147_483.0;

keys! {
    fn rows() -> Setting;
    _: bool = "settings.autovacuum" => flag("Whether autovacuum runs.")
        .default("true").live().main().on_node(|it| &mut it.autovacuum);
    _: f64 = "settings.autovacuum_naptime" => amount(Time, "s", 1.0, INT_MAX_S, "The time between autovacuum runs.")
        .default("1min").live().on_node(|it| &mut it.autovacuum_naptime_s);
    _: f64 = "settings.autovacuum_vacuum_threshold" =>
        count(0.0, INT_MAX, "The minimum number of dead rows before autovacuum processes a table.")
        .default("50").live().on_node(|it| &mut it.autovacuum_vacuum_threshold);
    _: f64 = "settings.autovacuum_vacuum_scale_factor" =>
        number(Count, "", 0.0, 100.0, "The fraction of a table's rows that is added to autovacuum_vacuum_threshold.")
        .default("0.2").live().on_node(|it| &mut it.autovacuum_vacuum_scale_factor);
    _: Option<f64> = "settings.autovacuum_vacuum_max_threshold" =>
        count(-1.0, INT_MAX, "The most dead rows that autovacuum waits for; -1 means no limit.")
        .default_limit("100000000").live().since(18).on_node(|it| &mut it.autovacuum_vacuum_max_threshold);
    _: f64 = "settings.logical_decoding_work_mem" =>
        amount(Size, "kB", 64.0, INT_MAX,
        "Memory that a walsender uses for changes before it streams a transaction or spills it to disk.")
        .default("64MB").live().on_node(|it| &mut it.logical_decoding_work_mem_bytes).for_publishers();
    _: Option<f64> = "settings.max_slot_wal_keep_size" =>
        amount(Size, "MB", -1.0, INT_MAX,
        "The most WAL that a slot may keep before it is invalidated; -1 means no limit.")
        .default_limit("-1").live().on_node(|it| &mut it.max_slot_wal_keep_size_bytes).for_publishers();
    _: u32 = "settings.max_parallel_apply_workers_per_subscription" => count(0.0, limits::WORKERS.max as f64,
        "Parallel apply workers per subscription. Released versions use them only for large streamed transactions.")
        .default("2").live().since(16).on_node(|it| &mut it.max_parallel_apply_workers_per_subscription);
    _: u32 = "settings.max_sync_workers_per_subscription" =>
        count(0.0, BACKENDS, "The number of tables that one subscription copies at once.")
        .default("2").live().on_node(|it| &mut it.max_sync_workers_per_subscription);
    _: u32 = "settings.max_logical_replication_workers" => pool("4",
        "The most apply, table sync and parallel apply workers in total.",
        |it| &mut it.limits.max_logical_replication_workers);
    _: u32 = "settings.max_worker_processes" => pool("8",
        "The most background workers, including logical replication workers and their launcher.",
        |it| &mut it.limits.max_worker_processes);
    _: u32 = "settings.max_active_replication_origins" =>
        count(0.0, BACKENDS,
        "The most replication origins. Each apply or table sync worker needs one. Before 18, max_replication_slots is \
         the limit.")
        .default("10").changed_by(Liveness::Restart).since(18).on_node(|it| &mut it.limits.max_active_replication_origins).pool();
    _: u32 = "settings.max_replication_slots" => pool("10",
        "The most replication slots, including pg_conflict_detection and table sync slots.",
        |it| &mut it.limits.max_replication_slots)
        .for_publishers();
    MAX_WAL_SENDERS: u32 = "settings.max_wal_senders" => pool("10",
        "The most walsenders. Each subscription, table copy and standby needs one.",
        |it| &mut it.limits.max_wal_senders)
        .for_publishers();
    TRACK_COMMIT_TIMESTAMP: bool = "settings.track_commit_timestamp" =>
        flag("Whether commit times are recorded. Without them, update_deleted is never reported.")
        .default("false").changed_by(Liveness::Restart).checked_on_node();
    WAL_LEVEL: WalLevel = "settings.wal_level" =>
        choice("How much is written to WAL. Before 19 a publisher needs logical, which is then the default here.")
        .default("replica").checked_on_node().for_publishers();
    _: bool = "settings.hot_standby_feedback" =>
        flag("Whether the primary keeps the dead rows that queries on this standby may need.")
        .default("false").live().main().on_standby(|it| &mut it.hot_standby_feedback);
    _: f64 = "settings.wal_receiver_status_interval" => amount(Time, "s", 0.0, INT_MAX_S,
        "The time between an apply worker's status reports. It is also the longest that an idle worker waits to \
         advance the conflict slot's xmin.")
        .default("10s").live().on_node(|it| &mut it.wal_receiver_status_interval_s)
        .and_standby(|it| &mut it.wal_receiver_status_interval_s, |field| Field {
            help: "The time between feedback messages to the primary. At 0, the first is never updated.",
            main: true, ..field
        });
    _: Option<f64> = "settings.wal_receiver_timeout" => amount(Time, "ms", 0.0, INT_MAX,
        "How long an apply worker waits on a silent connection; 0 waits for ever. If unset, an outage closes the \
         connection at once.")
        .live().on_node(|it| &mut it.wal_receiver_timeout_s);
    _: f64 = "settings.wal_retrieve_retry_interval" =>
        amount(Time, "ms", 1.0, INT_MAX, "The minimum time between two starts of a failing worker.")
        .default("5s").live().on_node(|it| &mut it.wal_retrieve_retry_interval_s);
    _: f64 = "settings.wal_writer_delay" => amount(Time, "ms", 1.0, 10_000.0,
        "How long applied commits may wait to be flushed. The conflict slot's xmin advances only after that flush.")
        .default("200ms").live().on_node(|it| &mut it.wal_writer_delay_s);
    _: f64 = "settings.checkpoint_timeout" => amount(Time, "s", 30.0, 86_400.0, "The longest time between checkpoints.")
        .default("5min").live().on_node(|it| &mut it.checkpoint_timeout_s).for_publishers();
    _: f64 = "settings.checkpoint_completion_target" =>
        number(Count, "", 0.0, 1.0,
        "The fraction of the time between checkpoints over which a checkpoint spreads its writes.")
        .default("0.9").live().on_node(|it| &mut it.checkpoint_completion_target).for_publishers();
    _: f64 = "settings.max_wal_size" =>
        amount(Size, "MB", 2.0, INT_MAX, "A checkpoint starts early once about half of this much WAL is written.")
        .default("1GB").live().on_node(|it| &mut it.max_wal_size_bytes).for_publishers();
    _: bool = "settings.full_page_writes" =>
        flag("Whether the first change to a page after a checkpoint writes a full-page image to WAL.")
        .default("true").live().on_node(|it| &mut it.full_page_writes).for_publishers();
    _: CommitLevel = "settings.synchronous_commit" =>
        choice("What a client's commit waits for: nothing, the local WAL flush, or also the synchronous standbys.")
        .default("on").live().on_node(|it| &mut it.synchronous_commit).for_publishers();
    SYNCHRONOUS_STANDBY_NAMES: Option<String> = "settings.synchronous_standby_names" => Row::new(Kind::Text,
        "The standbys and subscriptions that commits wait for, such as feed or ANY 1 (a, b).")
        .live().on_node(|it| &mut it.synchronous_standby_names).for_publishers();
    _: f64 = "settings.wal_sender_timeout" =>
        amount(Time, "ms", 0.0, INT_MAX,
        "How long a walsender waits for a reply before it disconnects; 0 waits for ever.")
        .default("1min").live().on_node(|it| &mut it.wal_sender_timeout_s).for_publishers();
    _: f64 = "settings.statement_timeout" =>
        amount(Time, "ms", 0.0, INT_MAX, "How long copying a table from this server may take; 0 means no limit.")
        .default("0").live().on_node(|it| &mut it.statement_timeout_s).for_publishers();
    _: f64 = "settings.idle_in_transaction_session_timeout" =>
        amount(Time, "ms", 0.0, INT_MAX,
        "Ends a session that has been idle in a transaction for this long; 0 means no limit.")
        .default("0").live().on_node(|it| &mut it.idle_in_transaction_session_timeout_s).for_publishers();
    _: f64 = "settings.transaction_timeout" =>
        amount(Time, "ms", 0.0, INT_MAX,
        "Ends any transaction that has been open for this long, including a table copy; 0 means no limit.")
        .default("0").live().since(17).on_node(|it| &mut it.transaction_timeout_s).for_publishers();
    _: f64 = "settings.idle_replication_slot_timeout" =>
        amount(Time, "s", 0.0, INT_MAX,
        "A slot that has been inactive for this long is invalidated at the next checkpoint; 0 means no limit.")
        .default("0").live().since(18).on_node(|it| &mut it.idle_replication_slot_timeout_s).for_publishers();
    _: f64 = "settings.recovery_min_apply_delay" =>
        amount(Time, "ms", 0.0, INT_MAX, "How long the standby delays the replay of each commit.")
        .default("0").live().main().on_standby(|it| &mut it.recovery_min_apply_delay_s);
    _: Option<f64> = "settings.max_standby_streaming_delay" =>
        amount(Time, "ms", -1.0, INT_MAX, "How long replay waits for a query before cancelling it; -1 waits for ever.")
        .default_limit("30s").live().on_standby(|it| &mut it.max_standby_streaming_delay_s);
}

impl Setting {
    /// In the order of [`fields()`](crate::fields()).
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Setting>> = LazyLock::new(rows);
        &ALL
    }

    /// By its name in either case, as a server takes it.
    pub fn find(name: &str) -> Option<&'static Self> {
        Self::all().iter().find(|setting| setting.name().eq_ignore_ascii_case(name))
    }
}

/// Related settings that the model does not use. A file may set one, and gets a note.
pub(crate) const NEARBY: &[&str] = &[
    "autovacuum_max_workers",
    "debug_logical_replication_streaming",
    "fsync",
    "hot_standby",
    "max_connections",
    "min_wal_size",
    "shared_buffers",
    "wal_compression",
    "wal_keep_size",
    "wal_writer_flush_after",
];

/// Stored files of format 1 may give these any value, so a faulty one is ignored with a note rather than refused.
pub(crate) const ONCE_NEARBY: [&str; 6] = [
    "checkpoint_timeout",
    "idle_replication_slot_timeout",
    "max_wal_size",
    "synchronous_commit",
    "wal_receiver_timeout",
    "wal_sender_timeout",
];

/// What drafts of the feature called a subscription's options, and their released names.
pub(crate) const DRAFT_NAMES: [(&str, &str); 3] = [
    ("detect_update_deleted", "retain_dead_tuples"),
    ("retain_conflict_info", "retain_dead_tuples"),
    ("max_conflict_retention_duration", "max_retention_duration"),
];

/// The released name of a subscription's option, given the name that a draft of PostgreSQL had for it.
pub fn released_name(draft: &str) -> Option<&'static str> {
    DRAFT_NAMES.iter().find(|names| names.0 == draft).map(|names| names.1)
}

fn amount(of: Dimension, base: &'static str, min: f64, max: f64, help: &'static str) -> Row<Option<f64>> {
    rounded(Rounding::Setting, Quantity::new(of, base, min, max), help)
}

fn count<T: Whole>(min: f64, max: f64, help: &'static str) -> Row<Option<T>> {
    rounded(Rounding::Setting, Quantity::new(Count, "", min, max), help)
}

fn pool(default: &'static str, help: &'static str, place: fn(&mut NodeSettings) -> &mut u32) -> SettingRow<u32> {
    count(0.0, BACKENDS, help).default(default).changed_by(Liveness::Restart).on_node(place).pool()
}
