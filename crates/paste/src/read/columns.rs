//! The one vocabulary of columns: PostgreSQL's names old and new, and those that users and other tools give them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::{times, values};

/// A position in the WAL, from the newest to the oldest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lsn {
    Current,
    Sent,
    Write,
    Flush,
    Replay,
    Confirmed,
    Restart,
}

impl Lsn {
    pub(super) const ALL: [Self; 7] =
        [Self::Current, Self::Sent, Self::Write, Self::Flush, Self::Replay, Self::Confirmed, Self::Restart];
}

/// Declares the columns, each with its names.
macro_rules! vocabulary {
    ($($column:ident $names:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Column {
            $($column,)*
            At(Lsn),
            /// The bytes from the second up to the first.
            Between(Lsn, Lsn),
            /// A setting, or the count of one type of conflict. Its heading says which.
            Setting,
            Conflicts,
        }

        const NAMES: &[(Column, &str)] = &[$((Column::$column, $names),)*];
    };
}

vocabulary! {
    // Of any view.
    Server "server instance pod_name"
    Fields "fields row_to_json to_json to_jsonb jsonb_pretty json_agg"
    Time "sampled_at now clock_timestamp current_timestamp statement_timestamp timestamp time ts sample_time \
        collected_at"
    Name "name parameter"
    Value "setting value current_setting"
    Unit "unit"
    State "state status"
    Pid "pid active_pid procpid"
    Database "datname database dbname"
    Schema "schemaname schema nspname"
    Lag "lag behind lag_behind replication_lag slot_lag total_lag lag_in distance diff delay pg_wal_lsn_diff"
    Age "age"
    Size "size pg_size_pretty"
    Count "count"
    // Of the server.
    ClusterName "cluster_name"
    Version "server_version_num server_version"
    InRecovery "in_recovery pg_is_in_recovery"
    PrimarySlot "primary_slot_name"
    NextXid "next_xid txid_current pg_current_xact_id current_xid"
    SeesAll "sees_all"
    Defines "defines"
    PageImages "wal_fpi"
    TimedCheckpoints "checkpoints_timed num_timed"
    RequestedCheckpoints "checkpoints_req num_requested"
    PageReads "blks_read"
    PageHits "blks_hit"
    FrozenAge "frozen_xid_age xid_age datfrozenxid_age relfrozenxid_age oldest_current_xid"
    // Of slots and walsenders.
    Slot "slot_name slot replication_slot"
    SlotType "slot_type"
    Plugin "plugin"
    Active "active is_active slot_is_active"
    Temporary "temporary"
    Xmin "xmin backend_xmin"
    XminAge "xmin_age age_xmin backend_xmin_age"
    CatalogXmin "catalog_xmin"
    CatalogXminAge "catalog_xmin_age age_catalog_xmin catalog_age"
    WalStatus "wal_status"
    SafeWal "safe_wal_size safe_wal"
    InactiveSince "inactive_since"
    InactiveFor "inactive_for"
    Invalidation "invalidation_reason"
    Conflicting "conflicting"
    Failover "failover"
    Synced "synced"
    Application "application_name application app app_name appname"
    Client "client_addr client_hostname client"
    SyncState "sync_state sync_mode mode"
    WriteLag "write_lag"
    FlushLag "flush_lag"
    ReplayLag "replay_lag apply_lag"
    ReplyTime "reply_time latest_end_time"
    // Of sessions.
    BackendType "backend_type"
    Xid "backend_xid xid transaction"
    XidAge "backend_xid_age"
    XactStart "xact_start prepared"
    LaterStart "query_start state_change"
    OpenFor "xact_age xact_duration duration open open_for runtime tx_age tx_duration transaction_age max_tx_duration"
    WaitType "wait_event_type"
    BlockedBy "blocked_by pg_blocking_pids blocking_pids blocking_pid"
    LockWait "lock_wait"
    LockedTable "locked_table"
    IsVacuum "is_vacuum"
    Query "query current_query"
    Gid "gid"
    // Of tables.
    Table "relname tablename table_name table relation"
    Kind "relkind type"
    Live "n_live_tup live_tup live_tuples live_rows live rows"
    Dead "n_dead_tup dead_tup dead_tuples dead_rows dead"
    Estimate "reltuples row_estimate estimated_rows"
    Inserts "n_tup_ins"
    Updates "n_tup_upd"
    HotUpdates "n_tup_hot_upd"
    Deletes "n_tup_del"
    Lookups "idx_scan"
    RowBytes "row_bytes"
    HeapBytes "heap_bytes heap_size"
    ToastBytes "toast_bytes toast_size"
    IndexBytes "index_bytes index_size indexes_size pg_indexes_size"
    TableBytes "table_size table_bytes total_size total_bytes pg_relation_size pg_table_size pg_total_relation_size"
    Indexes "indexes"
    Identity "relreplident"
    KeyNames "key_columns key_column"
    KeyTypes "key_types"
    PartitionOf "partition_of"
    // Of publications.
    Publication "pubname"
    AllTables "puballtables all_tables"
    PublishesInserts "pubinsert inserts"
    PublishesUpdates "pubupdate updates"
    PublishesDeletes "pubdelete deletes"
    PublishesTruncates "pubtruncate truncates"
    ViaRoot "pubviaroot via_root"
    PublishedSchema "published_schema"
    Except "prexcept"
    RowFilter "rowfilter"
    IsFiltered "is_filtered"
    PublishedNames "attnames"
    // Of subscriptions.
    Subscription "subname subscription subscription_name sub_name"
    SubscriptionOid "subid srsubid"
    Publications "subpublications publication publications"
    Enabled "subenabled enabled"
    SubscriptionSlot "subslotname"
    Connection "subconninfo conninfo"
    Streaming "substream streaming"
    Origin "suborigin origin"
    Retains "subretaindeadtuples retain_dead_tuples"
    RetentionLimit "submaxretention max_retention_duration"
    RetentionActive "subretentionactive retention_active"
    CommitMode "subsynccommit"
    DisableOnError "subdisableonerr disable_on_error"
    OtherOption "subbinary binary subtwophasestate two_phase_commit subskiplsn skip_lsn subpasswordrequired \
        password_required subrunasowner run_as_owner subfailover subwalrcvtimeout receiver_timeout pubgencols \
        generated_columns puballsequences all_sequences"
    WorkerType "worker_type"
    LeaderPid "leader_pid"
    CopiedTable "relid srrelid"
    TableState "srsubstate substate"
    ApplyErrors "apply_error_count apply_errors"
    SyncErrors "sync_error_count sync_table_error_count sync_errors"
    SequenceErrors "sync_seq_error_count"
    ResetTime "stats_reset"
    // Of a cluster's members.
    Member "member pod node node_name host hostname"
    Cluster "cluster"
    Role "role replication_role"
    Timeline "tl timeline tli"
    WalBytes "pg_wal wal wal_size wal_dir pg_wal_size"
    DataBytes "data data_size database_size db_size pg_database_size"
    DiskUsed "volume_used disk_used disk_usage use used"
}

const POSITIONS: [(Lsn, &str); 7] = [
    (
        Lsn::Current,
        "pg_current_wal_lsn current_wal_lsn current_lsn pg_current_wal_insert_lsn pg_current_wal_flush_lsn redo_lsn \
         pg_current_xlog_location pg_current_xlog_insert_location slot_current_wal_lsn",
    ),
    (Lsn::Sent, "sent_lsn sent_location"),
    (Lsn::Write, "write_lsn write_location received_lsn receive_lsn"),
    (Lsn::Flush, "flush_lsn flush_location latest_end_lsn"),
    (Lsn::Replay, "replay_lsn replay_location"),
    (Lsn::Confirmed, "confirmed_flush_lsn confirmed_lsn slot_confirmed_flush_lsn"),
    (Lsn::Restart, "restart_lsn"),
];

/// For an alias that is not listed: the first of these with one of its words says what it counts from.
const DISTANCES: [(Lsn, &str); 6] = [
    (Lsn::Restart, "retained retention retain kept keep held hold holding restart"),
    (Lsn::Confirmed, "unconfirmed confirmed confirm"),
    (Lsn::Sent, "unsent sent send sending pending"),
    (Lsn::Write, "write receive"),
    (Lsn::Flush, "flush"),
    (Lsn::Replay, "replay"),
];

/// What a column holds.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Meaning {
    pub column: Column,
    /// That of a bare number, where its name or its expression gives one.
    pub unit: Option<Unit>,
    /// Whether only a word in its name says so.
    pub is_guess: bool,
    /// The table whose size it is.
    pub table: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unit {
    Bytes(f64),
    Seconds(f64),
}

impl Meaning {
    pub(super) fn of(column: Column) -> Self {
        Self { column, unit: None, is_guess: false, table: None }
    }

    /// From a heading alone, as [`heading`] spells it.
    pub(super) fn named(heading: &str) -> Option<Self> {
        if let Some(column) = listed(heading) {
            return Some(Self::of(column));
        }
        let (stem, last) = heading.rsplit_once('_').unwrap_or((heading, ""));
        let unit = values::unit_bytes(last).map(Unit::Bytes).or(times::unit_s(last).map(Unit::Seconds));
        let stem = if unit.is_some() || ["pretty", "size", "pct", "total"].contains(&last) { stem } else { heading };
        let exact = listed(stem).map(|column| Self { unit, ..Self::of(column) });
        exact.or_else(|| Some(Self { unit, is_guess: true, ..Self::of(guessed(stem)?) }))
    }
}

/// The column that has just this name.
pub(super) fn listed(heading: &str) -> Option<Column> {
    static BY_NAME: LazyLock<BTreeMap<&str, Column>> = LazyLock::new(|| {
        let retained = (Column::Between(Lsn::Current, Lsn::Restart), "retained_wal");
        let all = NAMES.iter().copied().chain(POSITIONS.map(|(lsn, names)| (Column::At(lsn), names))).chain([retained]);
        all.flat_map(|(column, names)| names.split_whitespace().map(move |name| (name, column))).collect()
    });
    (BY_NAME.get(heading).copied())
        .or_else(|| super::conf::is_known(heading).then_some(Column::Setting))
        .or(heading.starts_with("confl_").then_some(Column::Conflicts))
}

fn guessed(stem: &str) -> Option<Column> {
    let has = |names: &str| stem.split('_').any(|word| names.split(' ').any(|name| name == word));
    if has("xid xmin txid age time priority count") {
        return None;
    }
    let from = DISTANCES.into_iter().find(|(_, names)| has(names)).map(|(lsn, _)| lsn);
    from.map(|lsn| Column::Between(Lsn::Current, lsn)).or(has("lag behind distance diff delay").then_some(Column::Lag))
}

/// A heading in lower case with underscores between its words, no longer than PostgreSQL keeps a name.
pub(super) fn heading(text: &str) -> String {
    let text = text.trim();
    let text = &text[..text.floor_char_boundary(63)];
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_ascii_lowercase()
}
