//! The fields of the run, its workloads, tables, subscriptions and events.

use super::Section::{Node, Standby, Subscription, Workload};
use super::{Field, INT_MAX, Kind, Liveness, MOST_BYTES, bytes, field, number, seconds, whole};
use crate::units::Dimension::{Count, Fraction, HourlySize, Rate, Size, Time};
use crate::units::{Quantity, Rounding};
use crate::{limits, machine};

const MOST_ROWS: f64 = 1e13;
const MOST_TPS: f64 = 1e9;
const CLIENTS: f64 = limits::CLIENTS.max as f64;

#[rustfmt::skip]
pub(super) fn run() -> Vec<Field> {
    vec![
        field("title", Kind::Text, "What the scenario is called.").main(),
        field("description", Kind::Text, "A sentence or two about it."),
        field("duration", seconds(1.0), "How long the run lasts.").required().main(),
        field("machine", Kind::Choice(machine::NAMES), "The profile of every host: what things cost on it.")
            .default("xeon-88").main(),
        field("limits", Kind::Choice(&["raise", "default"]),
            "Whether unset worker, slot and sender limits grow as needed or keep PostgreSQL's defaults.")
            .default("raise").main(),
    ]
}

#[rustfmt::skip]
pub(super) fn workload() -> Vec<Field> {
    vec![
        field("node", Kind::Reference(&[Node, Standby]), "Where it runs. On a standby it only reads.").required(),
        field("clients", whole(0.0, CLIENTS),
            "Sessions that each run one transaction after another; 0 pauses it. Unset under a rate, 64.")
            .default("1").live().main(),
        field("scale", whole(1.0, 1e7), "pgbench's scale: one branch, 10 tellers and 100,000 accounts for each unit.")
            .default("1").main(),
        field("script", Kind::Choice(&["tpcb-like", "simple-update", "select-only", "custom"]),
            "pgbench's script, or custom for the workload's own tables alone.").default("tpcb-like"),
        field("rate", number(Count, "TPS", 0.0, MOST_TPS), "The most transactions a second, as pgbench -R.")
            .live().main().rival("wal_per_hour"),
        field("wal_per_hour", number(HourlySize, "B", 0.0, MOST_BYTES), "The same limit, as WAL written an hour.")
            .live().rival("rate"),
        field("measured_tps", number(Count, "TPS", 0.001, MOST_TPS),
            "Its unthrottled TPS with nothing retained. Overrides the profile.").live(),
        field("measured_clients", whole(1.0, CLIENTS),
            "The clients that reached measured_tps. Unset, those that it starts with.").live(),
        field("tables_of", Kind::Reference(&[Workload]),
            "Runs another workload's transaction on that workload's tables, as in two-way replication."),
        field("cycle.period", seconds(1.0), "The length of a load cycle, such as 1d. Unset, load is steady.").live(),
        field("cycle.peak_at", seconds(0.0), "When in the cycle the load is at its full size.").default("0").live(),
        field("cycle.trough", number(Fraction, "", 0.0, 1.0), "The lowest load, as a fraction of the highest.")
            .default("0.5").live(),
    ]
}

#[rustfmt::skip]
pub(super) fn table() -> Vec<Field> {
    let per_transaction = number(Count, "rows", 0.0, 1e9);
    vec![
        field("rows", whole(0.0, MOST_ROWS), "Rows at the start.").default("1000000").main(),
        field("hot_rows", whole(1.0, MOST_ROWS), "The rows that reads, updates and deletes fall on. Unset, all of them.")
            .main(),
        field("row_bytes", number(Size, "B", 1.0, 1_073_741_824.0), "The data in one row.").default("100B"),
        field("count", whole(1.0, limits::TABLES.max as f64), "This many like tables share the changes evenly.")
            .default("1"),
        field("reads", per_transaction, "Rows that one transaction reads, on average.").default("0"),
        field("inserts", per_transaction, "Rows that one transaction inserts, on average.").default("0").main(),
        field("updates", per_transaction, "Rows that one transaction updates, on average.").default("0").main(),
        field("deletes", per_transaction, "Rows that one transaction deletes, on average.").default("0").main(),
        field("replica_identity", Kind::Choice(&["key", "full", "full-no-index"]),
            "How apply finds a row. With full-no-index every change scans the table.").default("key"),
        field("key", Kind::Text, "The integer column that an exported split filters on.").default("id"),
    ]
}

#[rustfmt::skip]
pub(super) fn subscription() -> Vec<Field> {
    let milliseconds = Quantity { rounding: Rounding::Whole, ..Quantity::new(Time, "ms", 0.0, INT_MAX) };
    vec![
        field("from", Kind::Reference(&[Node]), "The publisher.").required(),
        field("to", Kind::Reference(&[Node]), "The subscriber.").required(),
        field("workloads", Kind::References(Workload), "The workloads whose tables it carries.").required(),
        field("retain_dead_tuples", Kind::Bool, "Keeps dead rows on the subscriber, to detect update_deleted.")
            .default("false").changed_by(Liveness::Disable).main(),
        field("max_retention_duration", Kind::Number(milliseconds),
            "Retention stops when one round takes longer than this; 0 is no limit.").default("0").live().main(),
        field("split", whole(1.0, limits::SPLIT.max as f64), "This many subscriptions divide the changes between them.")
            .default("1").main(),
        field("split_by", Kind::Choice(&["remainder", "range", "table"]),
            "How a split divides them: by key % N, by ranges of the key, or by whole tables.").default("remainder"),
        field("skew", number(Fraction, "", 0.0, 1.0),
            "The share of changes that goes to the first part before the rest is divided.").default("0"),
        field("enabled", Kind::Bool, "Whether its workers run. Its slots stay either way.").default("true").live(),
        field("copy_data", Kind::Bool, "Whether the run starts with a copy of every table.").default("true"),
        field("copy_rate", number(Rate, "B/s", 1.0, 1_099_511_627_776.0), "The pace of one table's copy.")
            .default("1GB/min").live(),
        field("origin", Kind::Choice(&["any", "none"]),
            "With none, changes that the publisher itself received are not passed on.").default("any"),
        field("streaming", Kind::Choice(&["off", "on", "parallel"]),
            "Whether large transactions are sent before they commit, and applied as they come.")
            .default("parallel").live(),
        field("extra_row_cost.*", number(Time, "ms", 0.0, 3.6e6),
            "Time that each changed row of a table costs on the subscriber, as a trigger would.").live(),
        field("backlog", bytes(), "WAL that is already waiting when the run starts.").default("0"),
        field("apply_tps", number(Count, "TPS", 0.001, MOST_TPS),
            "One apply worker's measured pace with nothing retained. Overrides the profile.")
            .live().rival("apply_wal_per_hour"),
        field("apply_wal_per_hour", number(HourlySize, "B", 1024.0, MOST_BYTES),
            "The same pace, as publisher WAL an hour.").live().rival("apply_tps"),
        field("latency", number(Time, "ms", 0.0, 3.6e6), "The network's delay, one way.").default("0").live(),
        field("bandwidth", number(Rate, "B/s", 1.0, 1_099_511_627_776.0),
            "What the network carries, for all parts of a split together. Unset, it is no limit.").live(),
    ]
}

#[rustfmt::skip]
pub(super) fn event() -> Vec<Field> {
    let subscription = Kind::Reference(&[Subscription]);
    vec![
        field("at", seconds(0.0), "When it happens.").required().main(),
        field("name", Kind::Text, "Its name in paths. Any event also answers to its number in the file, from 1."),
        field("hold_snapshot.node", Kind::Reference(&[Node, Standby]), "Where a long query holds a snapshot.")
            .required(),
        field("hold_snapshot.for", seconds(0.0), "How long the query runs.").required(),
        field("open_transaction.node", Kind::Reference(&[Node]), "Where a transaction writes and then stays open.")
            .required(),
        field("open_transaction.for", seconds(0.0), "How long it stays open.").required(),
        field("big_transaction.workload", Kind::Reference(&[Workload]),
            "The workload whose largest table one transaction updates.").required(),
        field("big_transaction.rows", whole(1.0, MOST_ROWS), "The rows that it updates.").required(),
        field("big_transaction.for", seconds(0.001), "How long it takes. Unset, as long as the machine needs."),
        field("crash.subscription", subscription, "The subscription whose apply workers die.").required(),
        field("crash.for", seconds(0.0), "How long they keep failing.").default("0"),
        field("outage.subscription", subscription, "The subscription whose network link is cut.")
            .rival("outage.standby"),
        field("outage.standby", Kind::Reference(&[Standby]), "The standby whose network link is cut.")
            .rival("outage.subscription"),
        field("outage.for", seconds(0.0), "How long the link is down.").required(),
        field("vacuum.node", Kind::Reference(&[Node]), "Where VACUUM runs on every table.").required(),
        field("drop.subscription", subscription, "The subscription that is dropped, with its slots.").required(),
    ]
}
