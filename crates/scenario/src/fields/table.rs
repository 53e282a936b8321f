//! The fields of a workload's table.

use pghorizon_sim::model::{KeyOrder, ReplicaIdentity, TableSplit};

use super::row::{Row, choice, flag, number, text, whole};
use super::{Field, Text, keys};
use crate::limits;
use crate::units::Dimension::{Count, Size};

pub(super) const MOST_ROWS: f64 = 1e13;

keys! {
    fn fields() -> Field;
    ROWS: f64 = "rows" => whole(0.0, MOST_ROWS, "The number of rows when the run starts.").default("1000000").main();
    HOT_ROWS: Option<f64> = "hot_rows" =>
        whole(1.0, MOST_ROWS,
        "The number of rows that reads, updates and deletes touch. If unset, they touch all rows.").main();
    ROW_BYTES: f64 = "row_bytes" =>
        number(Size, "B", 1.0, 1_073_741_824.0, "The size of one row's data, without its header.").default("100B");
    COUNT: u32 = "count" =>
        whole(1.0, limits::TABLES.max as f64,
        "The number of identical tables, which share the changes evenly.").default("1");
    READS: f64 = "reads" => per_transaction("Rows that one transaction reads, on average.");
    INSERTS: f64 = "inserts" => per_transaction("Rows that one transaction inserts, on average.").main();
    UPDATES: f64 = "updates" => per_transaction("Rows that one transaction updates, on average.").main();
    DELETES: f64 = "deletes" => per_transaction("Rows that one transaction deletes, on average.").main();
    REPLICA_IDENTITY: ReplicaIdentity = "replica_identity" =>
        choice("How apply finds a row. With full-no-index, every change scans the table.").default("key");
    INDEXES: u32 = "indexes" => whole(0.0, 1000.0,
        "The number of secondary indexes. Their values are taken to be in random order.").default("0");
    INDEXED_UPDATES: f64 = "indexed_updates" =>
        per_transaction("How many of a transaction's updates change an indexed column, and so cannot be HOT.");
    KEY_ORDER: KeyOrder = "key_order" =>
        choice("Whether new keys ascend, or fall anywhere in the key's index as UUIDs do.").default("serial");
    FILLFACTOR: f64 = "fillfactor" =>
        whole(10.0, 100.0, "How full inserts make a page, in per cent. The rest is room for HOT updates.").default("100");
    QUEUE: bool = "queue" =>
        flag("Whether updates and deletes take the oldest row, as in a job queue with FOR UPDATE SKIP LOCKED.")
        .default("false");
    SPLIT_BY: TableSplit = "split_by" =>
        choice("Whether a split filters this table by an integer key or by a hash of the key, or leaves it whole.")
        .default("key");
    _: Text = "key" => text("The column that a split filters on, in the exported SQL for new servers.").default("id");
}

fn per_transaction(help: &'static str) -> Row<f64> {
    number(Count, "rows", 0.0, 1e9, help).default("0")
}
