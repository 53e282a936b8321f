//! The fields of a node, besides its settings.

use super::row::{MOST_BYTES, OLDEST_VERSION, Row, assumed, bytes, choices, delay, flag, number, text, whole};
use super::{Assumed, Field, Liveness, Patch, Text, keys};
use crate::units::Dimension::{Count, Size};

const MEGABYTE: f64 = 1024.0 * 1024.0;

keys! {
    fn fields() -> Field;
    VERSION: u32 = "version" =>
        whole(OLDEST_VERSION.into(), 19.0,
        "The major version of PostgreSQL. retain_dead_tuples needs 19 on both servers.").default("19").main();
    HOST: Text = "host" => host();
    PATCHES: Vec<Patch> = "patches" =>
        choices("Unreleased patches that the server runs.").default("").changed_by(Liveness::Restart);
    DISK_FREE: Option<f64> = "disk_free" =>
        bytes("Free disk space for WAL and table growth. If unset, the disk never fills.").live();
    CONSUMER: bool = "consumer" =>
        flag("Whether this is a tool that reads a slot, as for change data capture, rather than PostgreSQL.")
        .default("false");
    CACHE: Option<f64> = "storage.cache" => number(Size, "B", MEGABYTE, MOST_BYTES,
        "Memory that caches pages: shared_buffers plus the kernel's cache. If unset, every page is in memory.").live();
    READ_LATENCY: f64 = "storage.read_latency" => delay("The time to read one page that is not in the cache.");
    FLUSH_LATENCY: f64 = "storage.flush_latency" => flush_latency();
    IOPS: Option<f64> = "storage.iops" =>
        number(Count, "", 1.0, 1e9,
        "The most pages that the disks can read per second. If unset, there is no limit.").live();
    ASSUMED: Vec<Assumed> = "assumed" => assumed(&["storage"]);
}

pub(super) fn host() -> Row<Text> {
    text("The machine that the server runs on. Servers with the same host, or with none, share its CPU cores.")
}

pub(super) fn flush_latency() -> Row<f64> {
    delay("The time to flush WAL, which a synchronous commit waits for.")
}
