//! What a run yields: a reading of every part at each output time, and what happened in between.

/// The result of a run. Each list of readings is indexed as the model's parts are, then as `t_s` is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    /// The end of each output interval.
    pub t_s: Vec<f64>,
    pub nodes: Vec<Vec<NodeReading>>,
    pub standbys: Vec<Vec<StandbyReading>>,
    pub workloads: Vec<Vec<WorkloadReading>>,
    /// Each subscription as a whole: its slowest part, with workers, commits, rows and bytes sent added up. As a whole
    /// it filters no row.
    pub subscriptions: Vec<Vec<SubscriptionReading>>,
    /// By subscription, then by part; empty for a subscription that is not split.
    pub parts: Vec<Vec<Vec<SubscriptionReading>>>,
    /// In order of time.
    pub occurrences: Vec<Occurrence>,
    pub table_syncs: Vec<TableSync>,
    pub totals: Totals,
}

/// Figures taken at every step, so that the output interval cannot change them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Totals {
    pub steps: u64,
    /// By workload.
    pub txns: Vec<f64>,
    /// By node.
    pub peak_horizon_age_s: Vec<f64>,
    pub peak_dead_versions: Vec<f64>,
    pub peak_retained_wal_bytes: Vec<f64>,
    /// By subscription.
    pub peak_lag_txns: Vec<f64>,
    pub peak_lag_s: Vec<f64>,
    pub commits: Vec<f64>,
    /// When the last backlog ran out, for a subscription that had one and ends the run with none.
    pub caught_up_s: Vec<Option<f64>>,
}

/// How a figure relates to its output time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampling {
    /// The value at that time.
    Level,
    /// The mean over the interval that ends there.
    Mean,
    /// A count or a flag (0 or 1) at that time, never interpolated.
    State,
}

/// Describes one field of a reading.
pub struct Metric<R> {
    pub name: &'static str,
    pub meaning: &'static str,
    pub sampling: Sampling,
    pub get: fn(&R) -> f64,
}

/// The figures of one part at one time.
pub trait Reading: Copy + Default + 'static {
    const METRICS: &[Metric<Self>];

    /// Combines two readings field by field.
    fn zip(&self, other: &Self, combine: impl Fn(Sampling, f64, f64) -> f64) -> Self;
}

macro_rules! reading {
    ($reading:ident { $($name:ident: $sampling:ident, $meaning:literal;)* }) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct $reading {
            $(#[doc = $meaning] pub $name: f64,)*
        }

        impl Reading for $reading {
            const METRICS: &[Metric<Self>] = &[$(Metric {
                name: stringify!($name),
                meaning: $meaning,
                sampling: Sampling::$sampling,
                get: |reading| reading.$name,
            },)*];

            fn zip(&self, other: &Self, combine: impl Fn(Sampling, f64, f64) -> f64) -> Self {
                Self { $($name: combine(Sampling::$sampling, self.$name, other.$name),)* }
            }
        }
    };
}

reading!(WorkloadReading {
    tps: Mean, "Transactions a second.";
    latency_s: State, "The time of one transaction.";
    version_cost_s: State, "The share of that time spent stepping over dead versions.";
});

reading!(NodeReading {
    horizon_age_s: Level, "How far back the oldest holder keeps the xmin horizon.";
    conflict_slot_age_s: Level, "The age held by pg_conflict_detection.";
    feedback_age_s: Level, "The age held by standbys' feedback.";
    snapshot_age_s: Level, "The age held by open snapshots and transactions.";
    copy_age_s: Level, "The age held by initial copies.";
    catalog_horizon_age_s: Level, "The age of the catalogs' horizon, which logical slots hold too.";
    dead_versions: Level, "Row versions that are dead but not yet removable.";
    vacuumable_versions: Level, "Removable versions that wait for VACUUM.";
    table_bytes: Level, "The size of all tables.";
    wal_bytes_per_s: Mean, "WAL written a second.";
    wal_position_bytes: Level, "WAL written so far, with any starting backlog.";
    retained_wal_bytes: Level, "WAL kept for the slot that is furthest behind.";
    disk_used_bytes: Level, "Retained WAL and table growth, beyond what there was at the start.";
    next_xid: Level, "Transactions that have taken an xid, counted from 1000.";
    conflict_slot_xmin: State, "The xmin of pg_conflict_detection; 0 where it is NULL or there is no slot.";
    running: State, "0 once the disk is full.";
});

reading!(StandbyReading {
    replay_lag_s: Level, "How far replay is behind the primary.";
    replay_lag_bytes: Level, "The same, in WAL.";
    feedback_age_s: Level, "The age that its feedback holds on the primary.";
    feedback_xmin: State, "The xmin that the primary keeps for it; 0 where there is none.";
    retained_wal_bytes: Level, "WAL that its slot keeps.";
    connected: State, "1 while it receives WAL.";
    slot_lost: State, "1 once its slot has passed max_slot_wal_keep_size.";
});

reading!(SubscriptionReading {
    lag_txns: Level, "Publisher transactions that apply has not reached.";
    lag_bytes: Level, "Publisher WAL that apply has not reached.";
    lag_s: Level, "The age of the oldest change that is not applied.";
    unsent_bytes: Level, "Publisher WAL that the sender has not yet sent.";
    retained_wal_bytes: Level, "WAL that its slots keep on the publisher.";
    published_tps: Mean, "Publisher transactions a second on its tables.";
    applied_tps: Mean, "Publisher transactions that apply gets through a second.";
    commits_per_s: Mean, "Local commits a second.";
    sent_bytes_per_s: Mean, "Bytes sent over the network a second.";
    capacity_tps: State, "Publisher transactions that it could get through a second; 0 with no worker.";
    apply_load: State, "Input over what apply can take; above 1 it falls behind.";
    decode_load: State, "Input over what the sender can decode.";
    network_load: State, "Input over what the network carries.";
    version_cost_share: State, "The fraction of apply's time spent stepping over dead versions.";
    leaders: State, "Leader apply workers running.";
    parallel_workers: State, "Parallel apply workers running.";
    sync_workers: State, "Table sync workers running.";
    busy_workers: Mean, "Apply workers doing work rather than waiting.";
    retaining: State, "1 while retention is on and has not stopped (subretentionactive).";
    horizon_age_s: Level, "The age that it holds in pg_conflict_detection.";
    tables_pending: State, "Tables that are not yet ready.";
    has_slot: State, "1 while it has a slot on the publisher, lost or not.";
    slot_lost: State, "1 once its slot has passed max_slot_wal_keep_size.";
    published_rows: Level, "Row changes published so far.";
    applied_rows: Level, "Row changes applied so far.";
    filtered_rows: Level, "Row changes left out by its row filter so far.";
    pending_rows: Level, "Row changes that apply has not reached.";
});

/// Something that the servers did at one instant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Occurrence {
    pub t_s: f64,
    pub subject: Subject,
    pub kind: Kind,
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
    SlotLost,
    DiskFull,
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
    /// An option or a setting changed that a worker only reads when it starts.
    Restarted,
}

/// The limit that ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// Which of the table's `count` like tables.
    pub ordinal: u32,
    /// The worker starts, connects and waits for its slot.
    pub started_s: f64,
    pub copy_started_s: Option<f64>,
    pub copy_finished_s: Option<f64>,
    /// The leader applies nothing from here until the table is ready.
    pub catch_up_started_s: Option<f64>,
    pub ready_s: Option<f64>,
    /// When the attempt was cut short.
    pub failed_s: Option<f64>,
}

impl Kind {
    /// The name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::RetentionStopped => "retention_stopped",
            Self::RetentionResumed => "retention_resumed",
            Self::WorkerStarted => "worker_started",
            Self::WorkerStopped(_) => "worker_stopped",
            Self::Starved(_) => "starved",
            Self::SyncFinished => "sync_finished",
            Self::SlotLost => "slot_lost",
            Self::DiskFull => "disk_full",
            Self::StandbyConnected => "standby_connected",
            Self::StandbyDisconnected => "standby_disconnected",
            Self::QueryCancelled => "query_cancelled",
        }
    }
}

impl Pool {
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
