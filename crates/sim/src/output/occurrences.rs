//! What the servers did at one instant, as their logs would have it.

use crate::model::{Limits, Timeout};
use crate::retention::Outcome;

/// Something that the servers did at one instant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Occurrence {
    pub t_s: f64,
    pub subject: Subject,
    pub kind: Kind,
}

impl Occurrence {
    /// The subscription that it concerns.
    #[doc(hidden)]
    pub fn subscription(&self) -> Option<usize> {
        match self.subject {
            Subject::Part { subscription, .. } => Some(subscription),
            Subject::Node(_) | Subject::Standby(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Node(usize),
    Standby(usize),
    /// A subscription that is not split has the one part 0.
    Part {
        subscription: usize,
        part: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    RetentionStopped,
    RetentionResumed,
    /// Any start but the one that opens the run.
    WorkerStarted,
    WorkerStopped(StopCause),
    /// A leader or sync worker could not start, or the subscription could not be created.
    Starved(Pool),
    SyncFinished,
    SlotLost(Invalidation),
    /// The slot of one table's copy was invalidated, but not the subscription's own.
    CopySlotLost(Invalidation),
    /// This timeout ended a try at a table's copy.
    CopyTimedOut(Timeout),
    /// The walsender heard nothing for `wal_sender_timeout`.
    SenderTimedOut,
    DisabledByError,
    /// `ALTER SUBSCRIPTION … SKIP` dropped the transaction that failed.
    Skipped,
    DiskFull,
    /// The server hands out no more xids.
    XidsRanOut,
    WritesResumed,
    StandbyConnected,
    StandbyDisconnected,
    /// Replay cancelled a query on a standby that sends no feedback.
    QueryCancelled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopCause {
    Disabled,
    Dropped,
    Crashed,
    ConnectionLost,
    /// It heard nothing for `wal_receiver_timeout`.
    TimedOut,
    /// An option or a setting changed that a worker only reads when it starts.
    Restarted,
    /// A transaction could not be applied.
    ApplyError,
    /// The publisher ended its walsender, to invalidate the slot.
    SlotInvalidated,
    /// It asked for a slot that is lost.
    SlotUnusable,
    /// The subscriber refused it an xid.
    NoXids,
}

impl StopCause {
    /// Whether the worker raises an error, which `disable_on_error` catches (`start_apply`).
    pub fn is_error(self) -> bool {
        !matches!(self, Self::Disabled | Self::Dropped | Self::Crashed | Self::Restarted)
    }
}

/// Why a slot is lost, as `invalidation_reason` has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invalidation {
    /// It passed `max_slot_wal_keep_size`.
    WalRemoved,
    IdleTimeout,
}

impl Invalidation {
    pub fn setting(self) -> &'static str {
        match self {
            Self::WalRemoved => "max_slot_wal_keep_size",
            Self::IdleTimeout => "idle_replication_slot_timeout",
        }
    }
}

/// The limit that ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pool {
    LogicalWorkers,
    WorkerProcesses,
    Origins,
    PublisherSlots,
    WalSenders,
    /// The subscriber has no slot left for `pg_conflict_detection`.
    ConflictSlot,
}

/// One attempt at one table's initial sync. A stage that it did not reach has no time.
#[derive(Clone, Debug, PartialEq)]
pub struct TableSync {
    pub subscription: usize,
    pub part: usize,
    pub table_set: usize,
    pub table: usize,
    /// Which of the table's `count` identical tables.
    pub ordinal: u32,
    /// The worker starts, connects and waits for its slot.
    pub started_s: f64,
    pub copy_started_s: Option<f64>,
    pub copy_finished_s: Option<f64>,
    /// The leader applies nothing from here until the table is ready.
    pub catch_up_started_s: Option<f64>,
    pub ready_s: Option<f64>,
    /// When its slot was lost, after which it can never catch up.
    pub slot_lost_s: Option<f64>,
    /// When the attempt was cut short.
    pub failed_s: Option<f64>,
}

/// One round of an apply worker's retention. An xid is named by the time at which it was handed out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Round {
    /// When the worker noted the oldest running xid, and asked the publisher where it is.
    pub picked_s: f64,
    /// That xid.
    pub candidate_s: f64,
    /// The worker's horizon meanwhile; `None` while retention is stopped.
    pub held_s: Option<f64>,
    /// When it read the reply.
    pub read_s: Option<f64>,
    /// When the round ended or, if it has no outcome, when its worker or the run did.
    pub until_s: f64,
    pub outcome: Option<Outcome>,
}

impl Round {
    /// A run records at most this many rounds, the earliest.
    pub const MOST_KEPT: usize = 20_000;
}

impl Kind {
    /// Whether a server stops, or a slot is lost.
    pub fn is_loss(self) -> bool {
        matches!(self, Self::DiskFull | Self::XidsRanOut | Self::SlotLost(_) | Self::CopySlotLost(_))
    }

    /// The name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::RetentionStopped => "retention_stopped",
            Self::RetentionResumed => "retention_resumed",
            Self::WorkerStarted => "worker_started",
            Self::WorkerStopped(_) => "worker_stopped",
            Self::Starved(_) => "starved",
            Self::SyncFinished => "sync_finished",
            Self::SlotLost(_) => "slot_lost",
            Self::CopySlotLost(_) => "copy_slot_lost",
            Self::CopyTimedOut(_) => "copy_timed_out",
            Self::SenderTimedOut => "sender_timed_out",
            Self::DisabledByError => "disabled_by_error",
            Self::Skipped => "skipped",
            Self::XidsRanOut => "xids_ran_out",
            Self::WritesResumed => "writes_resumed",
            Self::DiskFull => "disk_full",
            Self::StandbyConnected => "standby_connected",
            Self::StandbyDisconnected => "standby_disconnected",
            Self::QueryCancelled => "query_cancelled",
        }
    }
}

impl Pool {
    /// The setting's value on a server with these limits.
    pub fn size(self, limits: Limits) -> u32 {
        match self {
            Self::LogicalWorkers => limits.max_logical_replication_workers,
            Self::WorkerProcesses => limits.max_worker_processes,
            Self::Origins => limits.max_active_replication_origins,
            Self::PublisherSlots | Self::ConflictSlot => limits.max_replication_slots,
            Self::WalSenders => limits.max_wal_senders,
        }
    }

    /// The setting to raise.
    pub fn setting(self) -> &'static str {
        match self {
            Self::LogicalWorkers => "max_logical_replication_workers",
            Self::WorkerProcesses => "max_worker_processes",
            Self::Origins => "max_active_replication_origins",
            Self::PublisherSlots | Self::ConflictSlot => "max_replication_slots",
            Self::WalSenders => "max_wal_senders",
        }
    }
}
