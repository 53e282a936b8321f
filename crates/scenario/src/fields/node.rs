//! The fields of a node, besides its settings.

use super::row::{Row, bytes, choices, text, whole};
use super::{Field, Liveness, Patch, Text, keys};

keys! {
    fn fields() -> Field;
    VERSION: u32 = "version" =>
        whole(18.0, 19.0, "The major version of PostgreSQL. Retention needs 19 on both sides.").default("19").main();
    HOST: Text = "host" => host();
    PATCHES: Vec<Patch> = "patches" =>
        choices("Unreleased patches that the server runs.").default("").changed_by(Liveness::Restart);
    DISK_FREE: Option<f64> = "disk_free" =>
        bytes("Room for WAL and table growth at the start. Unset, the disk never fills.").live();
}

pub(super) fn host() -> Row<Text> {
    text("Servers with the same label share a machine, as do all that have none.")
}
