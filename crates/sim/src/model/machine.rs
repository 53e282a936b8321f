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
    cores, "cores", "Processes that can run at once.";
    statement_us, "µs", "One client statement on an idle host, with its round trip.";
    backend_contention_pct, "%", "How much each busy backend slows the clients of its server.";
    commit_contention_us, "µs", "Time for which a client's commit holds what the whole host shares.";
    sender_contention_ns, "ns", "The same, for each byte of a row's record that a walsender or a standby reads.";
    client_version_ns, "ns", "A client stepping over one row version.";
    apply_row_us, "µs", "An apply worker changing one row or committing, on average over a pgbench transaction.";
    apply_version_ns, "ns", "An apply worker stepping over one row version.";
    dispatch_row_us, "µs", "The leader passing one row or commit to a parallel worker.";
    handover_ms, "ms", "A parallel worker waking after it has waited for an earlier commit.";
    decode_byte_ns, "ns", "Turning one byte of a row into a message, or back.";
    bulk_row_us, "µs", "Each further row that one client statement writes.";
    sync_launch_ms, "ms", "The leader starting a table sync worker.";
    sync_connect_ms, "ms", "A table sync worker connecting to the publisher.";
    sync_table_ms, "ms", "One table's slot, origin and catalog commits.";
    sync_handshake_ms, "ms", "The leader standing still to take over one synced table.";
    sync_spread_pct, "%", "How much a sync worker's time from one slot to the next varies, either way.";
    decode_row_us, "µs", "A walsender decoding one row or commit. Sending it costs as much again.";
    wal_read_ns, "ns", "Reading one byte of WAL, page images included.";
    apply_insert_pct, "%", "An apply worker's insert or commit, as a share of its update.";
    apply_index_pct, "%", "One more index entry, as a share of an apply worker's update.";
    apply_scan_ns, "ns", "An apply worker comparing one row, where it has no index to use.";
    copy_row_us, "µs", "Copying one row and its key, apart from its bytes.";
    copy_index_us, "µs", "One more index entry during a copy.";
    index_build_us, "µs", "One row of CREATE INDEX.";
    cache_usable_pct, "%", "The share of a cache that holds the pages which were used last.";
    wal_size_pct, "%", "The WAL of a transaction, as a share of what its records and page images add up to.";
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
