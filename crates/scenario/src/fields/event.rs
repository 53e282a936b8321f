//! The fields of an event. Each group is one [`Verb`](super::Verb).

use super::Section::{Node, Standby, Subscription, Workload};
use super::row::{reference, seconds, text, whole};
use super::table::MOST_ROWS;
use super::{Field, Text, keys};

keys! {
    fn fields() -> Field;
    AT: f64 = "at" => seconds(0.0, "When it happens.").required().main();
    NAME: Text = "name" => text("Its name in paths. Any event also answers to its number in the file, from 1.");
    HOLD_SNAPSHOT_NODE: Text = "hold_snapshot.node" =>
        reference(&[Node, Standby], "Where a long query holds a snapshot.").required();
    HOLD_SNAPSHOT_FOR: f64 = "hold_snapshot.for" => seconds(0.0, "How long the query runs.").required();
    OPEN_TRANSACTION_NODE: Text = "open_transaction.node" =>
        reference(&[Node], "Where a transaction writes and then stays open.").required();
    OPEN_TRANSACTION_FOR: f64 = "open_transaction.for" => seconds(0.0, "How long it stays open.").required();
    BIG_TRANSACTION_WORKLOAD: Text = "big_transaction.workload" =>
        reference(&[Workload], "The workload whose largest table one transaction updates.").required();
    BIG_TRANSACTION_ROWS: f64 = "big_transaction.rows" => whole(1.0, MOST_ROWS, "The rows that it updates.").required();
    BIG_TRANSACTION_FOR: Option<f64> = "big_transaction.for" =>
        seconds(0.001, "How long it takes. Unset, as long as the machine needs.");
    CRASH_SUBSCRIPTION: Text = "crash.subscription" =>
        reference(&[Subscription], "The subscription whose apply workers die.").required();
    CRASH_FOR: f64 = "crash.for" => seconds(0.0, "How long they keep failing.").default("0");
    OUTAGE_SUBSCRIPTION: Text = "outage.subscription" =>
        reference(&[Subscription], "The subscription whose network link is cut.").rival(OUTAGE_STANDBY);
    OUTAGE_STANDBY: Text = "outage.standby" =>
        reference(&[Standby], "The standby whose network link is cut.").rival(OUTAGE_SUBSCRIPTION);
    OUTAGE_FOR: f64 = "outage.for" => seconds(0.0, "How long the link is down.").required();
    VACUUM_NODE: Text = "vacuum.node" => reference(&[Node], "Where VACUUM runs on every table.").required();
    DROP_SUBSCRIPTION: Text = "drop.subscription" =>
        reference(&[Subscription], "The subscription that is dropped, with its slots.").required();
}
