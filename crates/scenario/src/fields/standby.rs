//! The fields of a standby, besides its settings.

use super::row::{bytes, delay, flag, reference, seconds};
use super::{Field, Section, Text, keys, node};

keys! {
    fn fields() -> Field;
    OF: Text = "of" => reference(&[Section::Node], "The node that it follows.").required();
    HOST: Text = "host" => node::host();
    SLOT: bool = "slot" =>
        flag("Whether a slot keeps its WAL and its feedback while it is away.").default("false").main();
    CONNECTED: bool = "connected" => flag("Whether it receives WAL.").default("true").live();
    CONNECTED_FOR: f64 = "connected_for" =>
        seconds(0.0, "How long before the run it connected, which times its feedback.").default("0");
    BACKLOG: f64 = "backlog" => bytes("WAL that is already waiting when the run starts.").default("0");
    LATENCY: f64 = "latency" => delay("The network's delay, one way.");
    FLUSH_LATENCY: f64 = "storage.flush_latency" => node::flush_latency();
}
