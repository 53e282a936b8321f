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
    WORKLOADS: Names = "workloads" => references(Workload, "The workloads whose tables it replicates.").required();
    RETAIN_DEAD_TUPLES: bool = "retain_dead_tuples" =>
        flag("Keeps dead rows on the subscriber, so that update_deleted conflicts can be detected.")
        .default("false").changed_by(Liveness::Disable).main();
    MAX_RETENTION_DURATION: f64 = "max_retention_duration" =>
        rounded(Rounding::Whole, Quantity::new(Time, "ms", 0.0, INT_MAX),
        "Dead-tuple retention stops if one advance of the conflict slot's xmin takes longer than this; 0 means no \
         limit.").default("0").live().main();
    SPLIT: u32 = "split" =>
        whole(1.0, limits::SPLIT.max as f64,
        "The number of subscriptions that share the changes, each with its own walsender and apply worker.")
        .default("1").main();
    SPLIT_BY: SplitBy = "split_by" =>
        choice("How a split divides the changes: by key % N, by ranges of the key, or by whole tables.")
        .default("remainder");
    SKEW: f64 = "skew" => number(Fraction, "", 0.0, 1.0,
        "The fraction of changes that goes to a split's first subscription before the rest is divided among all.")
        .default("0");
    ENABLED: bool = "enabled" =>
        flag("Whether the subscription's workers run. Its slots remain while it is disabled.").default("true").live();
    COPY_DATA: bool = "copy_data" =>
        flag("Whether the run starts with the initial copy of every table.").default("true");
    COPY_RATE: Option<f64> = "copy_rate" => number(Rate, "B/s", 1.0, MOST_BYTES_PER_S,
        "The measured speed of copying one table. If unset, it is estimated from the rows and indexes.").live();
    BUILD_INDEXES: IndexBuild = "build_indexes" =>
        choice("Whether the subscriber's secondary indexes are built before or after the initial copy.")
        .default("before");
    UPGRADE: bool = "upgrade" =>
        flag("Whether the subscription moves a whole database to a new server. If so, export writes an upgrade \
             runbook.")
        .default("false");
    ROW_FILTER: f64 = "row_filter" =>
        number(Fraction, "", 1e-9, 1.0, "The fraction of rows that pass the publication's row filter.").default("1");
    ORIGIN: Origin = "origin" =>
        choice("With none, changes that the publisher itself received are not passed on.").default("any").since(16);
    STREAMING: Streaming = "streaming" =>
        choice("Whether large transactions are sent before they commit (on), and also applied as they arrive \
             (parallel). Before 18, the default is off.")
        .default("parallel").live();
    SYNCHRONOUS_COMMIT: CommitLevel = "synchronous_commit" =>
        choice("What the apply worker's commits wait for. With off, the WAL writer flushes them later.")
        .default("off").live();
    DISABLE_ON_ERROR: bool = "disable_on_error" =>
        flag("Whether an error disables the subscription, rather than restarting its worker.").default("false").live().since(15);
    HEARTBEAT: Option<f64> = "heartbeat" =>
        seconds(0.001,
        "How often a change data capture tool writes to a published table, so that its slot can advance.").live();
    EXTRA_ROW_COST: Option<f64> = "extra_row_cost.*" => number(Time, "ms", 0.0, HOUR_MS,
        "Extra time to apply each changed row of this table, such as for a trigger.").live();
    BACKLOG: f64 = "backlog" => bytes("WAL that is waiting to be applied when the run starts.").default("0");
    APPLY_TPS: Option<f64> = "apply_tps" => number(Count, "TPS", 0.001, MOST_TPS,
        "One apply worker's measured throughput with no dead rows retained. Overrides the machine profile.")
        .live().rival(APPLY_WAL_PER_HOUR);
    APPLY_WAL_PER_HOUR: Option<f64> = "apply_wal_per_hour" =>
        number(HourlySize, "B", 1024.0, MOST_BYTES,
        "One apply worker's measured throughput, as publisher WAL per hour. An alternative to apply_tps.")
        .live().rival(APPLY_TPS);
    LATENCY: f64 = "latency" => delay("The network latency, one way.");
    BANDWIDTH: Option<f64> = "bandwidth" => number(Rate, "B/s", 1.0, MOST_BYTES_PER_S,
        "The network bandwidth, shared by all subscriptions of a split. If unset, there is no limit.").live();
    TRANSPORT: Transport = "transport" =>
        choice("The kind of connection. TCP holds 4 MB in flight, and a Unix socket 256 kB.").default("tcp");
    ASSUMED: Vec<Assumed> = "assumed" => assumed(&["apply_tps", "copy_rate", "backlog"]);
}
