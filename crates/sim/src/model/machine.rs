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
    sender_contention_ns, "ns", "The same, for each byte of WAL that a logical sender or a standby reads.";
    client_version_ns, "ns", "A client stepping over one row version.";
    apply_row_us, "µs", "An apply worker changing one row, or committing.";
    apply_version_ns, "ns", "An apply worker stepping over one row version.";
    dispatch_row_us, "µs", "The leader passing one row or commit to a parallel worker.";
    handover_ms, "ms", "A parallel worker waking after an earlier commit, where commits keep their order.";
    decode_byte_ns, "ns", "A sender decoding, or a standby replaying, one byte of WAL.";
    bulk_row_us, "µs", "Each further row that one client statement writes.";
    sync_launch_ms, "ms", "The leader starting a table sync worker.";
    sync_connect_ms, "ms", "A table sync worker connecting to the publisher.";
    sync_table_ms, "ms", "One table's slot, origin and catalog commits.";
    sync_handshake_ms, "ms", "The leader standing still to take over one synced table.";
    sync_spread_pct, "%", "How much a sync worker's time from one slot to the next varies, either way.";
}
