//! What a server's log, or VACUUM, said.

use serde::Serialize;

use super::Evidence;

/// One entry of a log that bears on replication or on vacuum.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LogEntry {
    pub server: usize,
    pub at_s: Option<f64>,
    pub pid: Option<u32>,
    #[serde(flatten)]
    pub event: Logged,
    /// As the entry names them, or as an earlier one named its worker's.
    pub subscription: Option<String>,
    pub table: Option<String>,
    pub slot: Option<String>,
    /// Whether it comes from a table's copy.
    pub is_of_copy: bool,
    /// The OID of the subscription, from the name of its origin.
    #[serde(skip)]
    pub(crate) oid: Option<u32>,
    #[serde(skip)]
    pub(crate) evidence: Vec<Evidence>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Logged {
    WorkerStarted,
    /// By `DROP SUBSCRIPTION` or a shutdown.
    WorkerEnded,
    CopyFinished,
    /// A worker fails. `finish_lsn` is what `SKIP` takes.
    Failed {
        #[serde(flatten)]
        cause: Failure,
        finish_lsn: Option<String>,
    },
    /// A conflict that apply resolves by itself.
    Conflict {
        conflict: String,
    },
    Disabled {
        by_error: bool,
    },
    /// The server has run out of workers, slots, origins or walsenders.
    Shortage {
        setting: &'static str,
    },
    SlotInvalidated {
        /// The setting that it passed, or else PostgreSQL's word for the reason.
        reason: Option<String>,
        restart_lsn: Option<String>,
        over_limit_bytes: Option<f64>,
    },
    LockWait {
        blocked_by: Vec<u32>,
        wait_s: Option<f64>,
    },
    LockAcquired,
    SenderTimedOut,
    /// Failover slots wait for the entry's slot.
    StandbySlotAwaited,
    RetentionStopped,
    RetentionResumed,
    /// A standby asks for WAL that is gone.
    WalRemoved,
    RecoveryConflict,
    OldCutoff,
    Wraparound {
        xids_left: f64,
    },
    DiskFull,
    PublicationSkipped {
        publication: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "cause", rename_all = "snake_case")]
pub enum Failure {
    DuplicateKey {
        /// The type of conflict, from 18 on.
        conflict: Option<String>,
        index: Option<String>,
        /// The columns and their values, each as the log lists them.
        key: Option<(String, String)>,
    },
    Timeout {
        setting: &'static str,
    },
    SlotLost,
    SlotMissing,
    Connection,
    /// The worker ended, and the paste does not have the error.
    Exit,
    /// With its literals left out.
    Other {
        message: String,
    },
}

/// One run of VACUUM on one table.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Vacuum {
    pub server: usize,
    pub at_s: Option<f64>,
    pub table: String,
    /// Dead, but not yet removable.
    pub dead_rows: f64,
    pub live_rows: Option<f64>,
    pub cutoff_xid: Option<f64>,
    pub cutoff_age_xids: Option<f64>,
    #[serde(skip)]
    pub(crate) evidence: Vec<Evidence>,
}
