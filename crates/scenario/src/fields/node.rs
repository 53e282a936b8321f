//! The fields of a node, besides its settings.

use super::row::{MOST_BYTES, OLDEST_VERSION, Row, assumed, bytes, choices, delay, flag, number, text, whole};
use super::{Assumed, Field, Liveness, Patch, Text, keys};
use crate::units::Dimension::{Count, Size};

const MEGABYTE: f64 = 1024.0 * 1024.0;

keys! {
    fn fields() -> Field;
    VERSION: u32 = "version" =>
        whole(OLDEST_VERSION.into(), 19.0, "The major version of PostgreSQL. Retention needs 19 on both sides.").default("19").main();
    HOST: Text = "host" => host();
    PATCHES: Vec<Patch> = "patches" =>
        choices("Unreleased patches that the server runs.").default("").changed_by(Liveness::Restart);
    DISK_FREE: Option<f64> = "disk_free" =>
        bytes("Room for WAL and table growth at the start. Unset, the disk never fills.").live();
    CONSUMER: bool = "consumer" =>
        flag("Not PostgreSQL, but a tool that reads a slot, such as one for change capture.").default("false");
    CACHE: Option<f64> = "storage.cache" => number(Size, "B", MEGABYTE, MOST_BYTES,
        "Memory that holds pages: shared_buffers and the kernel's cache. Unset, every page is in memory.").live();
    READ_LATENCY: f64 = "storage.read_latency" => delay("The time to read one page that is not in the cache.");
    FLUSH_LATENCY: f64 = "storage.flush_latency" => flush_latency();
    IOPS: Option<f64> = "storage.iops" =>
        number(Count, "", 1.0, 1e9, "The most pages that the disks read a second. Unset, there is no limit.").live();
    ASSUMED: Vec<Assumed> = "assumed" => assumed(&["storage"]);
}

pub(super) fn host() -> Row<Text> {
    text("Servers with the same label share a machine, as do all that have none.")
}

pub(super) fn flush_latency() -> Row<f64> {
    delay("The time to flush WAL, which a synchronous commit waits for.")
}
