//! The fields of an event. Each group is one [`Verb`](super::Verb).

use super::Section::{Node, Standby, Subscription, Workload};
use super::row::{choice, flag, reference, seconds, text, whole};
use super::table::MOST_ROWS;
use super::{Field, Isolation, Text, keys};

keys! {
    fn fields() -> Field;
    AT: f64 = "at" => seconds(0.0, "When the event happens, from the start of the run.").required().main();
    NAME: Text = "name" => text("The event's name in paths. Its number in the file, counted from 1, also works.");
    HOLD_SNAPSHOT_NODE: Text = "hold_snapshot.node" =>
        reference(&[Node, Standby],
        "The server where a long query holds a snapshot, and so holds back the xmin horizon.").required();
    HOLD_SNAPSHOT_FOR: f64 = "hold_snapshot.for" => seconds(0.0, "How long the query runs.").required();
    HOLD_SNAPSHOT_AGE: f64 = "hold_snapshot.age" =>
        seconds(0.0,
        "How long the query has already run. Only for an event at time 0, and not on a standby.").default("0");
    OPEN_TRANSACTION_NODE: Text = "open_transaction.node" =>
        reference(&[Node], "The server where a transaction writes and then stays open.").required();
    OPEN_TRANSACTION_FOR: f64 = "open_transaction.for" =>
        seconds(0.0, "How long the transaction stays open.").required();
    OPEN_TRANSACTION_AGE: f64 = "open_transaction.age" =>
        seconds(0.0, "How long the transaction has already been open. Only for an event at time 0.").default("0");
    IDLE_TRANSACTION_NODE: Text = "idle_transaction.node" =>
        reference(&[Node], "The server where a session runs one statement and is then idle in transaction.").required();
    IDLE_TRANSACTION_FOR: f64 = "idle_transaction.for" =>
        seconds(0.0, "How long the session is idle, unless a timeout ends it.").required();
    IDLE_TRANSACTION_ISOLATION: Isolation = "idle_transaction.isolation" =>
        choice("The transaction's isolation level. Above read-committed, it keeps its snapshot while idle.")
        .default("read-committed");
    IDLE_TRANSACTION_WROTE: bool = "idle_transaction.wrote" =>
        flag("Whether the statement wrote or locked a row, which assigns a transaction ID.").default("false");
    BIG_TRANSACTION_WORKLOAD: Text = "big_transaction.workload" =>
        reference(&[Workload], "The workload whose largest table is updated in one large transaction.").required();
    BIG_TRANSACTION_ROWS: f64 = "big_transaction.rows" =>
        whole(1.0, MOST_ROWS, "The number of rows that the transaction updates.").required();
    BIG_TRANSACTION_FOR: Option<f64> = "big_transaction.for" =>
        seconds(0.001, "How long the transaction takes. If unset, the machine's speed decides.");
    CRASH_SUBSCRIPTION: Text = "crash.subscription" =>
        reference(&[Subscription], "The subscription whose apply workers die.").required();
    CRASH_FOR: f64 = "crash.for" => seconds(0.0, "How long the workers keep failing.").default("0");
    APPLY_ERROR_SUBSCRIPTION: Text = "apply_error.subscription" =>
        reference(&[Subscription],
        "The subscription that fails to apply the transaction committed at this time (at time 0, the first in its \
         backlog).").required();
    APPLY_ERROR_FOR: Option<f64> = "apply_error.for" =>
        seconds(0.0, "How long until the cause of the error is fixed. If unset, it is never fixed.");
    SKIP_SUBSCRIPTION: Text = "skip.subscription" =>
        reference(&[Subscription],
        "The subscription that skips its failing transaction, as ALTER SUBSCRIPTION SKIP does.").required();
    LOCK_SUBSCRIPTION: Text = "lock.subscription" =>
        reference(&[Subscription],
        "The subscription whose tables are locked on the subscriber, which blocks apply.").required();
    LOCK_FOR: f64 = "lock.for" => seconds(0.0, "How long the lock is held.").required();
    OUTAGE_SUBSCRIPTION: Text = "outage.subscription" =>
        reference(&[Subscription], "The subscription whose network link goes down.").rival(OUTAGE_STANDBY);
    OUTAGE_STANDBY: Text = "outage.standby" =>
        reference(&[Standby], "The standby whose network link goes down.").rival(OUTAGE_SUBSCRIPTION);
    OUTAGE_FOR: f64 = "outage.for" => seconds(0.0, "How long the link is down.").required();
    VACUUM_NODE: Text = "vacuum.node" => reference(&[Node], "The server where VACUUM runs on every table.").required();
    DROP_SUBSCRIPTION: Text = "drop.subscription" =>
        reference(&[Subscription], "The subscription that is dropped, with its slots.").required();
}
