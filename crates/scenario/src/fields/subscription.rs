//! The fields of a subscription.

use pghorizon_sim::model::{CommitLevel, IndexBuild, SplitBy, Streaming, Transport};

use super::Section::{Node, Workload};
use super::row::{
    HOUR_MS, INT_MAX, MOST_BYTES, assumed, bytes, choice, delay, flag, number, reference, references, rounded, seconds,
    whole,
};
use super::workload::MOST_TPS;
use super::{Assumed, Field, Liveness, Names, Origin, Text, keys};
use crate::limits;
use crate::units::Dimension::{Count, Fraction, HourlySize, Rate, Time};
use crate::units::{Quantity, Rounding};

/// A terabyte a second.
const MOST_BYTES_PER_S: f64 = (1u64 << 40) as f64;

keys! {
    fn fields() -> Field;
    FROM: Text = "from" => reference(&[Node], "The publisher.").required();
    TO: Text = "to" => reference(&[Node], "The subscriber.").required();
    WORKLOADS: Names = "workloads" => references(Workload, "The workloads whose tables it carries.").required();
    RETAIN_DEAD_TUPLES: bool = "retain_dead_tuples" =>
        flag("Keeps dead rows on the subscriber, to detect update_deleted.")
        .default("false").changed_by(Liveness::Disable).main();
    MAX_RETENTION_DURATION: f64 = "max_retention_duration" =>
        rounded(Rounding::Whole, Quantity::new(Time, "ms", 0.0, INT_MAX),
        "Retention stops when one round takes longer than this; 0 is no limit.").default("0").live().main();
    SPLIT: u32 = "split" =>
        whole(1.0, limits::SPLIT.max as f64, "This many subscriptions divide the changes between them.")
        .default("1").main();
    SPLIT_BY: SplitBy = "split_by" =>
        choice("How a split divides them: by key % N, by ranges of the key, or by whole tables.").default("remainder");
    SKEW: f64 = "skew" => number(Fraction, "", 0.0, 1.0,
        "The share of changes that goes to the first part before the rest is divided.").default("0");
    ENABLED: bool = "enabled" => flag("Whether its workers run. Its slots stay either way.").default("true").live();
    COPY_DATA: bool = "copy_data" => flag("Whether the run starts with a copy of every table.").default("true");
    COPY_RATE: Option<f64> = "copy_rate" => number(Rate, "B/s", 1.0, MOST_BYTES_PER_S,
        "The measured throughput of one table's copy. Unset, it follows from rows, bytes and indexes.").live();
    BUILD_INDEXES: IndexBuild = "build_indexes" =>
        choice("Whether the subscriber's indexes, besides the keys, are made before the copy or after it.").default("before");
    UPGRADE: bool = "upgrade" =>
        flag("Whether it moves a whole database to a new server, so that the export is an upgrade's runbook.").default("false");
    ROW_FILTER: f64 = "row_filter" =>
        number(Fraction, "", 1e-9, 1.0, "The share of the rows that pass the publication's row filter.").default("1");
    ORIGIN: Origin = "origin" =>
        choice("With none, changes that the publisher itself received are not passed on.").default("any").since(16);
    STREAMING: Streaming = "streaming" =>
        choice("Whether large transactions are sent before they commit, and applied as they come. Before 18, unset is off.")
        .default("parallel").live();
    SYNCHRONOUS_COMMIT: CommitLevel = "synchronous_commit" =>
        choice("What apply's own commits wait for. With off, they are flushed later, by the WAL writer.").default("off").live();
    DISABLE_ON_ERROR: bool = "disable_on_error" =>
        flag("Whether an error disables the subscription, rather than restarting its worker.").default("false").live().since(15);
    HEARTBEAT: Option<f64> = "heartbeat" =>
        seconds(0.001, "How often a consumer changes a published table, so that it has a change to confirm.").live();
    EXTRA_ROW_COST: Option<f64> = "extra_row_cost.*" => number(Time, "ms", 0.0, HOUR_MS,
        "Time that each changed row of a table costs on the subscriber, as a trigger would.").live();
    BACKLOG: f64 = "backlog" => bytes("WAL that is already waiting when the run starts.").default("0");
    APPLY_TPS: Option<f64> = "apply_tps" => number(Count, "TPS", 0.001, MOST_TPS,
        "One apply worker's measured throughput with nothing retained. Overrides the profile.")
        .live().rival(APPLY_WAL_PER_HOUR);
    APPLY_WAL_PER_HOUR: Option<f64> = "apply_wal_per_hour" =>
        number(HourlySize, "B", 1024.0, MOST_BYTES, "The same throughput, as publisher WAL an hour.").live().rival(APPLY_TPS);
    LATENCY: f64 = "latency" => delay("The network's delay, one way.");
    BANDWIDTH: Option<f64> = "bandwidth" => number(Rate, "B/s", 1.0, MOST_BYTES_PER_S,
        "What the network carries, for all parts of a split together. Unset, it is no limit.").live();
    TRANSPORT: Transport = "transport" =>
        choice("The kind of connection. TCP holds 4 MB in flight, and a Unix socket 256 kB.").default("tcp");
    ASSUMED: Vec<Assumed> = "assumed" => assumed(&["apply_tps", "copy_rate", "backlog"]);
}
