//! What the rows of views said. A value is `None` where its column was NULL or absent.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Evidence;

/// The view that a [`FeedSample`] is a row of.
pub const SLOTS: &str = "pg_replication_slots";
pub const SENDERS: &str = "pg_stat_replication";
pub const WORKERS: &str = "pg_stat_subscription";
pub(crate) const CONFLICT_SLOT: &str = "pg_conflict_detection";

/// One row of `pg_replication_slots`, `pg_stat_replication` or `pg_stat_subscription`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct FeedSample {
    pub server: usize,
    pub view: &'static str,
    pub name: String,
    /// Seconds since 1970.
    pub at_s: Option<f64>,
    pub logical: Option<bool>,
    pub active: Option<bool>,
    pub xmin: Option<f64>,
    pub catalog_xmin: Option<f64>,
    pub wal_status: Option<String>,
    /// Each LSN column as printed.
    pub lsns: BTreeMap<String, String>,
    pub behind_bytes: Option<u64>,
    pub retained_bytes: Option<u64>,
    pub replay_lag_s: Option<f64>,
    /// Whether its bytes are counted from the newest position in its result, for want of the current one.
    pub is_lower_bound: bool,
    /// The parts of `behind_bytes` that wait to be sent, written, flushed and replayed.
    pub stage_bytes: [Option<u64>; 4],
    /// From `restart_lsn` to `confirmed_flush_lsn`.
    pub pinned_bytes: Option<u64>,
    pub safe_wal_bytes: Option<f64>,
    pub xmin_age: Option<Age>,
    pub catalog_xmin_age: Option<Age>,
    pub inactive_s: Option<f64>,
    pub invalidation_reason: Option<String>,
    pub failover: Option<bool>,
    /// Whether it is a standby's copy of a failover slot, which is never active.
    pub synced: Option<bool>,
    pub pid: Option<u32>,
    /// Those of a walsender.
    pub state: Option<String>,
    pub sync_state: Option<String>,
    /// The table that a sync worker copies.
    pub table: Option<String>,
    pub lock: Option<LockWait>,
    /// Whether `xmin` was selected, and whether `restart_lsn` was and is NULL.
    #[serde(skip)]
    pub(crate) shows_xmin: bool,
    #[serde(skip)]
    pub(crate) is_unused: bool,
    /// How far it has got, and its `restart_lsn`.
    #[serde(skip)]
    pub(crate) position: Option<u64>,
    #[serde(skip)]
    pub(crate) restart: Option<u64>,
    /// How many earlier rows of its result have the same name, as standbys often do.
    #[serde(skip)]
    pub(crate) namesakes: usize,
    #[serde(skip)]
    pub(crate) evidence: Evidence,
}

/// How old an xid is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Age {
    pub xids: f64,
    /// Whether it is counted from the newest xid in its result, for want of the next one.
    pub is_lower_bound: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct LockWait {
    pub blocked_by: Vec<u32>,
    pub wait_s: Option<f64>,
    pub table: Option<String>,
}

/// One row of `pg_stat_user_tables`, or a table's size.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TableSample {
    pub server: usize,
    pub table: String,
    pub at_s: Option<f64>,
    pub n_live_tup: Option<f64>,
    pub n_dead_tup: Option<f64>,
    pub n_tup_ins: Option<f64>,
    pub n_tup_upd: Option<f64>,
    pub n_tup_hot_upd: Option<f64>,
    pub n_tup_del: Option<f64>,
    pub idx_scan: Option<f64>,
    pub reltuples: Option<f64>,
    /// Without what is in TOAST.
    pub row_bytes: Option<f64>,
    pub heap_bytes: Option<f64>,
    pub toast_bytes: Option<f64>,
    pub index_bytes: Option<f64>,
    /// Heap and TOAST together, and perhaps indexes, where the paste does not tell them apart.
    pub size_bytes: Option<f64>,
    pub indexes: Option<f64>,
    /// Those of its replica identity.
    pub key_columns: Option<Vec<String>>,
    pub key_types: Option<Vec<String>>,
    /// As `pg_class` spells it.
    pub relreplident: Option<String>,
    pub is_partitioned: Option<bool>,
    #[serde(skip)]
    pub(crate) evidence: Evidence,
}

/// One row of `pg_stat_activity` or `pg_prepared_xacts`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Session {
    pub server: usize,
    pub at_s: Option<f64>,
    pub pid: Option<u32>,
    /// That of a prepared transaction.
    pub gid: Option<String>,
    pub database: Option<String>,
    pub application: Option<String>,
    pub backend_type: Option<String>,
    pub state: Option<String>,
    /// How long its transaction has been open.
    pub open_s: Option<f64>,
    pub xid: Option<f64>,
    pub xmin: Option<f64>,
    /// Of the older of the two.
    pub age: Option<Age>,
    pub lock: Option<LockWait>,
    /// Whether it runs VACUUM, whose snapshot holds nothing back.
    pub is_vacuum: bool,
    /// Whether both `backend_xid` and `backend_xmin` were selected.
    #[serde(skip)]
    pub(crate) shows_xids: bool,
    #[serde(skip)]
    pub(crate) evidence: Evidence,
}

/// One row of `pg_stat_subscription_stats`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ErrorCount {
    pub server: usize,
    pub subscription: String,
    pub at_s: Option<f64>,
    pub apply_errors: Option<f64>,
    pub sync_errors: Option<f64>,
    /// Those above zero, by type.
    pub conflicts: BTreeMap<String, f64>,
    #[serde(skip)]
    pub(crate) evidence: Evidence,
}

/// One row of `pg_subscription_rel`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TableState {
    pub server: usize,
    pub subscription: Option<String>,
    pub at_s: Option<f64>,
    pub table: Option<String>,
    pub state: SyncState,
    /// How many tables a grouped row stands for.
    pub count: f64,
    #[serde(skip)]
    pub(crate) evidence: Evidence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SyncState {
    Copying,
    CatchingUp,
    Waiting,
    Ready,
}

/// A server in the list of a cluster manager, or in a table of disk use.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Member {
    pub cluster: Option<String>,
    pub name: String,
    pub is_leader: Option<bool>,
    pub state: Option<String>,
    pub timeline: Option<f64>,
    pub lag_bytes: Option<f64>,
    pub wal_bytes: Option<f64>,
    pub data_bytes: Option<f64>,
    pub disk_used_pct: Option<f64>,
    #[serde(skip)]
    pub(crate) evidence: Evidence,
}

/// The age of the oldest unfrozen xid of a database or a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FrozenAge {
    pub server: usize,
    pub of: String,
    pub xids: f64,
    #[serde(skip)]
    pub(crate) evidence: Evidence,
}

impl FeedSample {
    /// A slot keeps at least what it has not confirmed, and what lies before that.
    pub(crate) fn kept_bytes(&self) -> Option<f64> {
        self.retained_bytes.or(self.behind_bytes).map(|bytes| bytes as f64)
    }

    /// `pg_stat_replication` does not tell the two kinds apart, but only a standby has this name or sends an xmin.
    pub(crate) fn is_logical(&self) -> Option<bool> {
        let is_physical = ["walreceiver", "pg_basebackup", "pg_receivewal"].contains(&self.name.as_str());
        self.logical.or((is_physical || self.xmin.is_some()).then_some(false))
    }

    /// Whether it is a standby, judged by its name if nothing else shows it. Standbys are often named after hosts.
    pub(crate) fn is_standby(&self) -> bool {
        let name = self.name.to_ascii_lowercase();
        let is_like_one = ["standby", "replica", "secondary", "slave"].iter().any(|word| name.contains(word));
        let is_like_one = is_like_one && !name.contains("replicat") || name.contains(['-', '.', '/']);
        self.is_logical().map_or(is_like_one, |logical| !logical)
    }
}

impl Session {
    /// The older of its xid and its xmin. A snapshot's xmin is never newer than the backend's own xid.
    pub(crate) fn oldest_xid(&self) -> Option<f64> {
        self.xmin.or(self.xid)
    }
}

/// The xids of the two are compared modulo 2³², as PostgreSQL does.
pub(crate) fn xids_between(older: f64, newer: f64) -> f64 {
    f64::from((newer as u64).wrapping_sub(older as u64) as i32)
}

/// The subscription's and the table's OIDs in the name of a table copy's slot (`ReplicationSlotNameForTablesync`).
pub(crate) fn copy_slot_oids(name: &str) -> Option<(u32, u32)> {
    let (subscription, rest) = name.strip_prefix("pg_")?.split_once("_sync_")?;
    Some((subscription.parse().ok()?, rest.split('_').next()?.parse().ok()?))
}
