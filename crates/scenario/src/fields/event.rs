//! The fields of an event. Each group is one [`Verb`](super::Verb).

use super::Section::{Node, Standby, Subscription, Workload};
use super::row::{choice, flag, reference, seconds, text, whole};
use super::table::MOST_ROWS;
use super::{Field, Isolation, Text, keys};

keys! {
    fn fields() -> Field;
    AT: f64 = "at" => seconds(0.0, "When it happens.").required().main();
    NAME: Text = "name" => text("Its name in paths. Any event also answers to its number in the file, from 1.");
    HOLD_SNAPSHOT_NODE: Text = "hold_snapshot.node" =>
        reference(&[Node, Standby], "Where a long query holds a snapshot.").required();
    HOLD_SNAPSHOT_FOR: f64 = "hold_snapshot.for" => seconds(0.0, "How long the query runs.").required();
    HOLD_SNAPSHOT_AGE: f64 = "hold_snapshot.age" =>
        seconds(0.0, "How long it has run already, for an event at 0 on a node.").default("0");
    OPEN_TRANSACTION_NODE: Text = "open_transaction.node" =>
        reference(&[Node], "Where a transaction writes and then stays open.").required();
    OPEN_TRANSACTION_FOR: f64 = "open_transaction.for" => seconds(0.0, "How long it stays open.").required();
    OPEN_TRANSACTION_AGE: f64 = "open_transaction.age" =>
        seconds(0.0, "How long it has been open already, for an event at 0.").default("0");
    IDLE_TRANSACTION_NODE: Text = "idle_transaction.node" =>
        reference(&[Node], "Where a session runs one statement, and is then idle in its transaction.").required();
    IDLE_TRANSACTION_FOR: f64 = "idle_transaction.for" => seconds(0.0, "How long it is idle, unless a timeout ends it.").required();
    IDLE_TRANSACTION_ISOLATION: Isolation = "idle_transaction.isolation" =>
        choice("Its isolation level. Above read-committed it keeps its snapshot.").default("read-committed");
    IDLE_TRANSACTION_WROTE: bool = "idle_transaction.wrote" => flag("Whether that statement wrote or locked a row.").default("false");
    BIG_TRANSACTION_WORKLOAD: Text = "big_transaction.workload" =>
        reference(&[Workload], "The workload whose largest table one transaction updates.").required();
    BIG_TRANSACTION_ROWS: f64 = "big_transaction.rows" => whole(1.0, MOST_ROWS, "The rows that it updates.").required();
    BIG_TRANSACTION_FOR: Option<f64> = "big_transaction.for" =>
        seconds(0.001, "How long it takes. Unset, as long as the machine needs.");
    CRASH_SUBSCRIPTION: Text = "crash.subscription" =>
        reference(&[Subscription], "The subscription whose apply workers die.").required();
    CRASH_FOR: f64 = "crash.for" => seconds(0.0, "How long they keep failing.").default("0");
    APPLY_ERROR_SUBSCRIPTION: Text = "apply_error.subscription" =>
        reference(&[Subscription], "The subscription that fails on the transaction which commits now. At 0, that is the first of its backlog.").required();
    APPLY_ERROR_FOR: Option<f64> = "apply_error.for" => seconds(0.0, "How long until the cause is mended. Unset, it never is.");
    SKIP_SUBSCRIPTION: Text = "skip.subscription" =>
        reference(&[Subscription], "The subscription that skips the transaction which it fails on.").required();
    LOCK_SUBSCRIPTION: Text = "lock.subscription" =>
        reference(&[Subscription], "The subscription whose tables a session on the subscriber locks.").required();
    LOCK_FOR: f64 = "lock.for" => seconds(0.0, "How long the lock is held.").required();
    OUTAGE_SUBSCRIPTION: Text = "outage.subscription" =>
        reference(&[Subscription], "The subscription whose network link is cut.").rival(OUTAGE_STANDBY);
    OUTAGE_STANDBY: Text = "outage.standby" =>
        reference(&[Standby], "The standby whose network link is cut.").rival(OUTAGE_SUBSCRIPTION);
    OUTAGE_FOR: f64 = "outage.for" => seconds(0.0, "How long the link is down.").required();
    VACUUM_NODE: Text = "vacuum.node" => reference(&[Node], "Where VACUUM runs on every table.").required();
    DROP_SUBSCRIPTION: Text = "drop.subscription" =>
        reference(&[Subscription], "The subscription that is dropped, with its slots.").required();
}
