//! The settings of servers, workloads and subscriptions, which an event can replace during a run. Each `Default` holds
//! PostgreSQL's defaults.

use super::Link;

/// WAL is kept and removed in files of this size.
pub(crate) const SEGMENT_BYTES: f64 = 16.0 * 1024.0 * 1024.0;

#[derive(Clone, Debug, PartialEq)]
pub struct NodeSettings {
    pub version: u32,
    pub storage: Storage,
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
    pub checkpoint_timeout_s: f64,
    pub checkpoint_completion_target: f64,
    pub max_wal_size_bytes: f64,
    pub full_page_writes: bool,
    pub synchronous_commit: CommitLevel,
    /// The setting's text. `quorum` is its parsed form.
    pub synchronous_standby_names: Option<String>,
    pub quorum: Option<Quorum>,
    /// For each timeout, 0 is none.
    pub wal_sender_timeout_s: f64,
    /// The setting of the role that copies tables.
    pub statement_timeout_s: f64,
    pub idle_in_transaction_session_timeout_s: f64,
    pub transaction_timeout_s: f64,
    pub idle_replication_slot_timeout_s: f64,
}

/// A server's memory and disks. The default holds every page in memory, and flushes at no cost.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Storage {
    /// `shared_buffers` and the kernel's cache together. Above zero.
    pub cache_bytes: Option<f64>,
    pub read_latency_s: f64,
    pub flush_latency_s: f64,
    /// The most reads a second. Above zero.
    pub iops: Option<f64>,
}

impl Storage {
    /// One read, with no other in the queue.
    pub(crate) fn least_read_s(self) -> f64 {
        self.read_latency_s.max(self.iops.map_or(0.0, f64::recip))
    }
}

/// `synchronous_commit`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CommitLevel {
    Off,
    Local,
    RemoteWrite,
    On,
    RemoteApply,
}

/// The standbys and subscriptions that a commit waits for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quorum {
    /// `ANY` takes the fastest, and `FIRST` the first that are connected.
    pub is_any: bool,
    /// At least 1.
    pub count: usize,
    pub members: Vec<Member>,
}

/// A standby or a subscription of the node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    pub link: Link,
    /// One subscription of a split. With `None`, all of them must answer.
    pub part: Option<usize>,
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
    /// One way.
    pub network_latency_s: f64,
    pub flush_latency_s: f64,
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

/// Unthrottled throughput with nothing retained. Both values are above zero.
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
    /// One worker's throughput with nothing retained; overrides the machine's apply cost. Above zero.
    pub measured_apply: Option<ApplyPace>,
    /// One sync worker's measured throughput. Above zero.
    pub copy_bytes_per_s: Option<f64>,
    pub index_build: IndexBuild,
    pub synchronous_commit: CommitLevel,
    pub disable_on_error: bool,
    /// The time between a consumer's heartbeats, which are changes that it makes so that it has a position to confirm.
    pub heartbeat_s: Option<f64>,
    pub transport: Transport,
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

/// When the subscriber's indexes, besides the keys, are made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexBuild {
    BeforeCopy,
    AfterCopy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transport {
    Tcp,
    UnixSocket,
}

impl Transport {
    /// How much Linux's socket buffers hold, by measurement, between a walsender and its worker.
    pub fn in_flight_bytes(self) -> f64 {
        match self {
            Self::Tcp => 4096.0 * 1024.0,
            Self::UnixSocket => 256.0 * 1024.0,
        }
    }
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

impl NodeSettings {
    /// The WAL past which a slot is `unreserved`. `KeepLogSeg` counts whole files, which adds half of one on average.
    pub fn slot_limit_bytes(&self) -> Option<f64> {
        self.max_slot_wal_keep_size_bytes.map(|bytes| ((bytes / SEGMENT_BYTES).floor() + 0.5) * SEGMENT_BYTES)
    }

    /// The WAL that starts a checkpoint before its time (`CalculateCheckpointSegments`).
    pub(crate) fn checkpoint_wal_bytes(&self) -> f64 {
        let segments = (self.max_wal_size_bytes / SEGMENT_BYTES).floor() / (1.0 + self.checkpoint_completion_target);
        segments.floor().max(1.0) * SEGMENT_BYTES
    }

    /// How long a session stays idle in a transaction, if it would like to for `for_s`.
    pub fn idle_for_s(&self, for_s: f64) -> f64 {
        within_s(self.open_for_s(for_s), self.idle_in_transaction_session_timeout_s)
    }

    /// The same for one that is busy.
    pub fn open_for_s(&self, for_s: f64) -> f64 {
        within_s(for_s, self.transaction_timeout_s)
    }

    /// The timeouts that a table's copy from this server is under, shortest first.
    pub fn copy_timeouts(&self) -> impl Iterator<Item = (Timeout, f64)> {
        let mut all =
            [(Timeout::Transaction, self.transaction_timeout_s), (Timeout::Statement, self.statement_timeout_s)];
        if all[1].1 < all[0].1 {
            all.reverse();
        }
        all.into_iter().filter(|(_, timeout_s)| *timeout_s > 0.0)
    }
}

/// A timeout of 0 is none.
fn within_s(for_s: f64, timeout_s: f64) -> f64 {
    if timeout_s > 0.0 { for_s.min(timeout_s) } else { for_s }
}

/// A setting that can end a table's copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timeout {
    Statement,
    Transaction,
}

impl Timeout {
    pub fn setting(self) -> &'static str {
        match self {
            Self::Statement => "statement_timeout",
            Self::Transaction => "transaction_timeout",
        }
    }
}

impl Default for NodeSettings {
    fn default() -> Self {
        Self {
            version: 19,
            storage: Storage::default(),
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
            checkpoint_timeout_s: 300.0,
            checkpoint_completion_target: 0.9,
            max_wal_size_bytes: 1024.0 * 1024.0 * 1024.0,
            full_page_writes: true,
            synchronous_commit: CommitLevel::On,
            synchronous_standby_names: None,
            quorum: None,
            wal_sender_timeout_s: 60.0,
            statement_timeout_s: 0.0,
            idle_in_transaction_session_timeout_s: 0.0,
            transaction_timeout_s: 0.0,
            idle_replication_slot_timeout_s: 0.0,
        }
    }
}

impl Default for StandbySettings {
    fn default() -> Self {
        Self {
            connected: true,
            network_latency_s: 0.0,
            flush_latency_s: 0.0,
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
            copy_bytes_per_s: None,
            index_build: IndexBuild::BeforeCopy,
            synchronous_commit: CommitLevel::Off,
            disable_on_error: false,
            heartbeat_s: None,
            transport: Transport::Tcp,
            network_latency_s: 0.0,
            network_bytes_per_s: None,
        }
    }
}
