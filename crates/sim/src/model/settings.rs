//! The share of each server, workload and subscription that an event can replace. Each `Default` holds PostgreSQL's
//! defaults.

#[derive(Clone, Debug, PartialEq)]
pub struct NodeSettings {
    pub patches: Patches,
    /// Room for WAL and table growth at the start; `None` never fills.
    pub disk_free_bytes: Option<f64>,
    pub autovacuum: bool,
    pub autovacuum_naptime_s: f64,
    pub autovacuum_vacuum_threshold: f64,
    pub autovacuum_vacuum_scale_factor: f64,
    pub autovacuum_vacuum_max_threshold: Option<f64>,
    pub logical_decoding_work_mem_bytes: f64,
    pub max_slot_wal_keep_size_bytes: Option<f64>,
    pub max_parallel_apply_workers_per_subscription: u32,
    pub max_sync_workers_per_subscription: u32,
    pub wal_receiver_status_interval_s: f64,
    /// How long a worker waits on a link that is cut; 0 is for ever. With `None`, a cut closes the connection.
    pub wal_receiver_timeout_s: Option<f64>,
    pub wal_retrieve_retry_interval_s: f64,
    pub wal_writer_delay_s: f64,
    pub limits: Limits,
}

/// The `max_*` limits on workers, slots and walsenders. A change restarts the node's workers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub max_worker_processes: u32,
    pub max_logical_replication_workers: u32,
    pub max_active_replication_origins: u32,
    pub max_replication_slots: u32,
    pub max_wal_senders: u32,
}

/// Unreleased patches that a node runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Patches {
    pub parallel_apply: Option<ParallelApply>,
    /// Retention's first draft, which asked the publisher once per `wal_receiver_status_interval`.
    pub retention_first_draft: bool,
    pub sync_reuse: Option<SyncReuse>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParallelApply {
    /// Transactions wait only for earlier ones on the same row.
    V1,
    /// They also commit in the publisher's order.
    V23,
}

/// What a table sync worker keeps for its next table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyncReuse {
    Worker,
    WorkerAndConnection,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StandbySettings {
    pub connected: bool,
    pub hot_standby_feedback: bool,
    pub wal_receiver_status_interval_s: f64,
    pub recovery_min_apply_delay_s: f64,
    /// `None` waits for ever.
    pub max_standby_streaming_delay_s: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorkloadSettings {
    pub clients: u32,
    /// As `pgbench -R`.
    pub rate_tps: Option<f64>,
    /// Overrides the machine's latency.
    pub measured: Option<MeasuredLoad>,
    pub cycle: Option<Cycle>,
}

/// Unthrottled throughput with nothing retained. Both figures are above zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeasuredLoad {
    pub tps: f64,
    pub clients: u32,
}

/// Load that follows a cosine between its full size and a trough.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cycle {
    /// Above zero.
    pub period_s: f64,
    pub peak_at_s: f64,
    /// The lowest load as a fraction of the highest.
    pub trough: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SubscriptionSettings {
    pub enabled: bool,
    pub retain_dead_tuples: bool,
    /// 0 is no limit.
    pub max_retention_duration_s: f64,
    pub streaming: Streaming,
    pub extra_row_costs: Vec<ExtraRowCost>,
    /// One worker's pace with nothing retained; overrides the machine's apply cost. Above zero.
    pub measured_apply: Option<ApplyPace>,
    /// One sync worker's pace. Above zero.
    pub copy_bytes_per_s: f64,
    /// One way.
    pub network_latency_s: f64,
    /// Shared by the parts of a split. Above zero.
    pub network_bytes_per_s: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Streaming {
    Off,
    On,
    Parallel,
}

/// Time that each changed row of a table costs on the subscriber, as a trigger would. It needs no core.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExtraRowCost {
    pub table_set: usize,
    pub table: usize,
    pub cost_s: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ApplyPace {
    TxnsPerS(f64),
    WalBytesPerS(f64),
}

impl Limits {
    pub(crate) const NONE: Self = Self {
        max_worker_processes: 0,
        max_logical_replication_workers: 0,
        max_active_replication_origins: 0,
        max_replication_slots: 0,
        max_wal_senders: 0,
    };

    pub const POSTGRES: Self = Self {
        max_worker_processes: 8,
        max_logical_replication_workers: 4,
        max_active_replication_origins: 10,
        max_replication_slots: 10,
        max_wal_senders: 10,
    };

    /// The most that PostgreSQL accepts (`MAX_BACKENDS`).
    pub const RAISED: Self = Self {
        max_worker_processes: 262_143,
        max_logical_replication_workers: 262_143,
        max_active_replication_origins: 262_143,
        max_replication_slots: 262_143,
        max_wal_senders: 262_143,
    };
}

impl Default for NodeSettings {
    fn default() -> Self {
        Self {
            patches: Patches::default(),
            disk_free_bytes: None,
            autovacuum: true,
            autovacuum_naptime_s: 60.0,
            autovacuum_vacuum_threshold: 50.0,
            autovacuum_vacuum_scale_factor: 0.2,
            autovacuum_vacuum_max_threshold: Some(100_000_000.0),
            logical_decoding_work_mem_bytes: 64.0 * 1024.0 * 1024.0,
            max_slot_wal_keep_size_bytes: None,
            max_parallel_apply_workers_per_subscription: 2,
            max_sync_workers_per_subscription: 2,
            wal_receiver_status_interval_s: 10.0,
            wal_receiver_timeout_s: None,
            wal_retrieve_retry_interval_s: 5.0,
            wal_writer_delay_s: 0.2,
            limits: Limits::POSTGRES,
        }
    }
}

impl Default for StandbySettings {
    fn default() -> Self {
        Self {
            connected: true,
            hot_standby_feedback: false,
            wal_receiver_status_interval_s: 10.0,
            recovery_min_apply_delay_s: 0.0,
            max_standby_streaming_delay_s: Some(30.0),
        }
    }
}

impl Default for SubscriptionSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            retain_dead_tuples: false,
            max_retention_duration_s: 0.0,
            streaming: Streaming::Parallel,
            extra_row_costs: Vec::new(),
            measured_apply: None,
            // 1 GB a minute, the top of the range that operators report.
            copy_bytes_per_s: 1024.0 * 1024.0 * 1024.0 / 60.0,
            network_latency_s: 0.0,
            network_bytes_per_s: None,
        }
    }
}
