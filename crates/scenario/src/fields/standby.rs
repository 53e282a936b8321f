//! The fields of a standby, besides its settings.

use super::row::{bytes, delay, flag, reference, seconds};
use super::{Field, Section, Text, keys, node};

keys! {
    fn fields() -> Field;
    OF: Text = "of" => reference(&[Section::Node], "The standby's primary server.").required();
    HOST: Text = "host" => node::host();
    SLOT: bool = "slot" =>
        flag("Whether the standby has a replication slot, which keeps its WAL and xmin while it is disconnected.")
        .default("false").main();
    CONNECTED: bool = "connected" => flag("Whether the standby is connected and receives WAL.").default("true").live();
    CONNECTED_FOR: f64 = "connected_for" =>
        seconds(0.0,
        "How long the standby has been connected at the start. This sets when its feedback messages are sent.")
        .default("0");
    BACKLOG: f64 = "backlog" => bytes("WAL that is waiting to be replayed when the run starts.").default("0");
    LATENCY: f64 = "latency" => delay("The network latency, one way.");
    FLUSH_LATENCY: f64 = "storage.flush_latency" => node::flush_latency();
}
