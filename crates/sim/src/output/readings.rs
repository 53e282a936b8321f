//! The numbers of each server, workload and subscription at one output time.

/// How a value relates to its output time.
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

/// The values of one server, workload or subscription at one time.
pub trait Reading: Copy + Default + 'static {
    const METRICS: &[Metric<Self>];

    /// Combines two readings field by field.
    fn zip(&self, other: &Self, combine: impl Fn(Sampling, f64, f64) -> f64) -> Self;
}

/// The values under `now` describe the instant itself, and are not exported as series. Verdicts use these rates in
/// place of the means, which depend on the output interval.
macro_rules! reading {
    ($reading:ident { $($name:ident: $sampling:ident, $meaning:literal;)* } $(now { $($instant:ident: $how:ident, $help:literal;)* })?) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct $reading {
            $(#[doc = $meaning] pub $name: f64,)*
            $($(#[doc = $help] pub $instant: f64,)*)?
        }

        impl Reading for $reading {
            const METRICS: &[Metric<Self>] = &[$(Metric {
                name: stringify!($name),
                meaning: $meaning,
                sampling: Sampling::$sampling,
                get: |reading| reading.$name,
            },)*];

            fn zip(&self, other: &Self, combine: impl Fn(Sampling, f64, f64) -> f64) -> Self {
                Self {
                    $($name: combine(Sampling::$sampling, self.$name, other.$name),)*
                    $($($instant: combine(Sampling::$how, self.$instant, other.$instant),)*)?
                }
            }
        }
    };
}

reading!(WorkloadReading {
    tps: Mean, "Transactions per second.";
    latency_s: State, "The time of one transaction.";
    version_cost_s: State, "Time per transaction spent stepping over dead rows.";
    disk_wait_s: State, "Time per transaction spent waiting for reads and for the commit's flush.";
    remote_wait_s: State, "Time per transaction spent waiting for synchronous replication, and for the rows that waiting commits lock.";
} now {
    tps_now: State, "Transactions a second at this instant.";
    hot_row_versions: Level, "The dead rows that one lookup steps over in its hottest table.";
});

reading!(NodeReading {
    horizon_age_s: Level, "The age of the xmin horizon, in time.";
    conflict_slot_age_s: Level, "The age of the xmin of pg_conflict_detection.";
    feedback_age_s: Level, "The age of the oldest xmin in standbys' feedback.";
    snapshot_age_s: Level, "The age of the oldest xmin of open snapshots and transactions.";
    copy_age_s: Level, "The age of the oldest xmin of initial copies.";
    catalog_horizon_age_s: Level, "The age of the system catalogs' xmin horizon, which logical slots also hold back.";
    dead_versions: Level, "Rows that are dead but not yet removable.";
    vacuumable_versions: Level, "Removable dead rows that wait for VACUUM.";
    table_bytes: Level, "The size of all tables.";
    wal_bytes_per_s: Mean, "WAL written per second.";
    wal_position_bytes: Level, "WAL written so far, including any starting backlog.";
    retained_wal_bytes: Level, "WAL kept for the slot that is furthest behind.";
    disk_used_bytes: Level, "Disk space taken since the start by retained WAL, spill files and table growth.";
    next_xid: Level, "Transactions that have taken an xid, counted from 1000.";
    conflict_slot_xmin: State, "The xmin of pg_conflict_detection; 0 where it is NULL or there is no slot.";
    running: State, "0 once the disk is full.";
    accepts_writes: State, "0 while the disk is full or xids have run out.";
    xid_age: Level, "Xids assigned since the oldest xmin or catalog_xmin. Writes stop at 2.1 billion.";
    image_bytes_per_s: State, "Full-page images written per second, averaged over a checkpoint interval.";
    checkpoint_interval_s: State, "The time between checkpoints, by checkpoint_timeout or by max_wal_size.";
    reads_per_s: State, "Pages read from disk per second.";
} now {
    wal_bytes_per_s_now: State, "WAL written a second at this instant.";
    checkpoint_cycles: Level, "Checkpoint intervals so far. A checkpoint begins at each whole number.";
});

reading!(StandbyReading {
    replay_lag_s: Level, "How far replay is behind the primary.";
    replay_lag_bytes: Level, "How much WAL it has yet to replay.";
    feedback_age_s: Level, "The age of the xmin that its feedback holds on the primary.";
    feedback_xmin: State, "The xmin that the primary keeps for it; 0 where there is none.";
    retained_wal_bytes: Level, "WAL that its slot keeps.";
    connected: State, "1 while it receives WAL.";
    slot_lost: State, "1 once its slot is invalidated.";
});

reading!(SubscriptionReading {
    lag_txns: Level, "Publisher transactions that apply has not reached.";
    lag_bytes: Level, "Publisher WAL that apply has not reached.";
    lag_s: Level, "The age of the oldest change that is not applied.";
    unsent_bytes: Level, "Publisher WAL that the walsender has not yet sent.";
    retained_wal_bytes: Level, "WAL that its slots keep on the publisher.";
    published_tps: Mean, "Publisher transactions per second on its tables.";
    applied_tps: Mean, "Publisher transactions applied per second.";
    commits_per_s: Mean, "Its commits per second on the subscriber.";
    sent_bytes_per_s: Mean, "Bytes sent over the network per second.";
    capacity_tps: State, "The most publisher transactions that it could apply per second; 0 with no worker.";
    apply_load: State, "Incoming work divided by apply's capacity; above 1 it falls behind.";
    decode_load: State, "Incoming work divided by what the walsender can decode.";
    network_load: State, "Incoming work divided by what the network can carry.";
    version_cost_share: State, "The fraction of apply's working time spent stepping over dead rows.";
    leaders: State, "Leader apply workers running.";
    parallel_workers: State, "Parallel apply workers running.";
    sync_workers: State, "Table sync workers running.";
    busy_workers: Mean, "Apply workers doing work rather than waiting.";
    retaining: State, "1 while retain_dead_tuples is on and retention has not stopped (subretentionactive).";
    horizon_age_s: Level, "The age of the xmin that it holds in pg_conflict_detection.";
    tables_pending: State, "Tables that are not yet ready.";
    has_slot: State, "1 while it has a slot on the publisher, lost or not.";
    slot_lost: State, "1 once its slot is invalidated.";
    published_rows: Level, "Row changes published so far.";
    applied_rows: Level, "Row changes applied so far.";
    filtered_rows: Level, "Row changes left out by its row filter so far.";
    pending_rows: Level, "Row changes that apply has not reached.";
    restart_lag_bytes: Level, "Publisher WAL since its slot's restart_lsn.";
    unconfirmed_bytes: Level, "Publisher WAL since its slot's confirmed_flush_lsn.";
    slot_active: State, "1 while a walsender uses its slot.";
    spill_bytes: Level, "Large transactions that its walsenders have spilled to the publisher's disk.";
    spool_bytes: Level, "Streamed transactions that wait in files on the subscriber.";
    apply_errors: State, "Errors that have ended its apply workers so far.";
    read_wait_share: State, "The fraction of apply's working time spent waiting for pages to be read.";
} now {
    commit_wait_share: State, "The fraction of apply's working time spent waiting for its commits.";
    in_flight_s: State, "How long apply takes over what the sockets hold, and so to answer a keepalive.";
    catalog_xmin_age_s: State, "The age of its slot's catalog_xmin.";
    published_tps_now: State, "Publisher transactions a second on its tables at this instant.";
    applied_tps_now: State, "Publisher transactions that apply gets through a second at this instant.";
    clean_capacity_tps_now: State, "The TPS that it could apply with no dead rows, whether or not it has a worker.";
    txn_s: State, "A worker's time for one of the publisher's transactions, not counting large ones.";
    same_row_chance: State, "The chance that two transactions change the same row.";
    healthy_round_s: State, "The length of a retention round, while rounds are too short to simulate one by one; otherwise 0.";
    hot_row_versions: Level, "The dead rows that one lookup steps over in its hottest table on the subscriber.";
    hot_table_set: State, "The index of the table set that has that row.";
});

impl SubscriptionReading {
    /// Incoming work divided by the capacity of the slowest stage.
    pub fn load(&self) -> f64 {
        self.apply_load.max(self.decode_load).max(self.network_load)
    }

    /// Combines two subscriptions of a split: the slower, with workers, commits, rows and bytes sent added up.
    pub(crate) fn together(self, other: Self) -> Self {
        Self {
            applied_tps: self.applied_tps.min(other.applied_tps),
            applied_tps_now: self.applied_tps_now.min(other.applied_tps_now),
            capacity_tps: self.capacity_tps.min(other.capacity_tps),
            clean_capacity_tps_now: self.clean_capacity_tps_now.min(other.clean_capacity_tps_now),
            retaining: self.retaining.min(other.retaining),
            has_slot: self.has_slot.min(other.has_slot),
            commits_per_s: self.commits_per_s + other.commits_per_s,
            sent_bytes_per_s: self.sent_bytes_per_s + other.sent_bytes_per_s,
            leaders: self.leaders + other.leaders,
            parallel_workers: self.parallel_workers + other.parallel_workers,
            sync_workers: self.sync_workers + other.sync_workers,
            busy_workers: self.busy_workers + other.busy_workers,
            tables_pending: self.tables_pending + other.tables_pending,
            applied_rows: self.applied_rows + other.applied_rows,
            filtered_rows: self.filtered_rows + other.filtered_rows,
            pending_rows: self.pending_rows + other.pending_rows,
            spill_bytes: self.spill_bytes + other.spill_bytes,
            spool_bytes: self.spool_bytes + other.spool_bytes,
            apply_errors: self.apply_errors + other.apply_errors,
            slot_active: self.slot_active.min(other.slot_active),
            ..self.zip(&other, |_, one, other| one.max(other))
        }
    }
}
