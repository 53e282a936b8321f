//! The physical constants of a host.

/// Describes one field of [`Machine`], for files, forms and fitting.
#[derive(Clone, Copy, Debug)]
pub struct Constant {
    /// The field's name, which ends in its unit.
    pub name: &'static str,
    pub unit: &'static str,
    pub meaning: &'static str,
    pub get: fn(&Machine) -> f64,
    pub set: fn(&mut Machine, f64),
}

macro_rules! machine {
    ($($name:ident, $unit:literal, $meaning:literal;)*) => {
        /// What things cost on a host. Every host of a run is of this kind.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Machine {
            $(#[doc = $meaning] pub $name: f64,)*
        }

        impl Machine {
            pub const CONSTANTS: &[Constant] = &[$(Constant {
                name: stringify!($name),
                unit: $unit,
                meaning: $meaning,
                get: |machine| machine.$name,
                set: |machine, value| machine.$name = value,
            },)*];
        }
    };
}

machine! {
    cores, "cores", "CPU cores of each host.";
    statement_us, "µs", "Time of one client statement on an idle host, with its round trip.";
    backend_contention_pct, "%", "How much each busy backend slows the clients of its server.";
    commit_contention_us, "µs", "Time for which a client's commit holds up all clients of the host.";
    sender_contention_ns, "ns", "Time for which a walsender or a standby holds up the host's clients, per byte of row changes read.";
    client_version_ns, "ns", "Time for a client to step over one dead row.";
    apply_row_us, "µs", "Time to apply one row change or commit, averaged over a pgbench transaction.";
    apply_version_ns, "ns", "Time for an apply worker to step over one dead row.";
    dispatch_row_us, "µs", "Time for the leader to pass one row or commit to a parallel worker.";
    handover_ms, "ms", "Time for a parallel worker to wake after waiting for an earlier commit.";
    decode_byte_ns, "ns", "Time to turn one byte of a row into a replication message, or back.";
    bulk_row_us, "µs", "Time for each further row that one client statement writes.";
    sync_launch_ms, "ms", "Time for the leader to start a table sync worker.";
    sync_connect_ms, "ms", "Time for a table sync worker to connect to the publisher.";
    sync_table_ms, "ms", "Time for one table sync's slot, origin and catalog commits.";
    sync_handshake_ms, "ms", "Time for which the leader pauses to take over one synced table.";
    sync_spread_pct, "%", "How much a sync worker's time from one slot to the next varies, either way.";
    decode_row_us, "µs", "Time for a walsender to decode one row or commit. Sending it takes the same time.";
    wal_read_ns, "ns", "Time to read one byte of WAL, full-page images included.";
    apply_insert_pct, "%", "Time to apply an insert or a commit, relative to an update.";
    apply_index_pct, "%", "Time to apply one more index entry, relative to an update.";
    apply_scan_ns, "ns", "Time for an apply worker to compare one row in a sequential scan.";
    copy_row_us, "µs", "Time to copy one row and its key, besides the time per byte.";
    copy_index_us, "µs", "Time for one more index entry during a copy.";
    index_build_us, "µs", "Time per row of CREATE INDEX.";
    cache_usable_pct, "%", "The share of a cache that holds the most recently used pages.";
    wal_size_pct, "%", "A transaction's WAL, relative to the sum of its records and full-page images.";
}

impl Machine {
    /// An apply worker's update or delete.
    pub(crate) fn apply_update_s(&self) -> f64 {
        // pgbench has three updates, an insert and a commit.
        self.apply_row_us * 1e-6 * 5.0 / (3.0 + 2.0 * self.apply_insert_pct / 100.0)
    }

    /// Reading so much WAL, and decoding so many rows and commits in it.
    pub(crate) fn decode_s(&self, bytes: f64, records: f64) -> f64 {
        bytes * self.wal_read_ns * 1e-9 + records * self.decode_row_us * 1e-6
    }
}
