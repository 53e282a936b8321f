//! The fields of a workload, besides its tables.

use super::Section::{Node, Standby, Workload};
use super::row::{MOST_BYTES, assumed, choice, number, reference, seconds, whole};
use super::{Assumed, Field, Script, Text, keys};
use crate::limits;
use crate::units::Dimension::{Count, Fraction, HourlySize, Size};

pub(super) const MOST_TPS: f64 = 1e9;
const MOST_CLIENTS: f64 = limits::CLIENTS.max as f64;

keys! {
    fn fields() -> Field;
    NODE: Text = "node" =>
        reference(&[Node, Standby], "The server that the workload runs on. On a standby it only reads.").required();
    CLIENTS: u32 = "clients" => whole(0.0, MOST_CLIENTS,
        "Concurrent sessions, as pgbench -c; 0 pauses the workload. With rate or wal_per_hour, the default is 64.")
        .default("1").live().main();
    SCALE: f64 = "scale" =>
        whole(1.0, 1e7, "pgbench's scale factor: one branch, 10 tellers and 100,000 accounts for each unit.")
        .default("1").main();
    SCRIPT: Script = "script" =>
        choice("The built-in pgbench script to run, or custom to use only the workload's own tables.")
        .default("tpcb-like");
    RATE: Option<f64> = "rate" => number(Count, "TPS", 0.0, MOST_TPS,
        "The most transactions per second, as pgbench -R. If unset, there is no limit.")
        .live().main().rival(WAL_PER_HOUR);
    WAL_PER_HOUR: Option<f64> = "wal_per_hour" =>
        number(HourlySize, "B", 0.0, MOST_BYTES,
        "The load as WAL written per hour, including full-page images. An alternative to rate.").live().rival(RATE);
    MEASURED_WAL: Option<f64> = "measured_wal" => number(Size, "B", 1.0, MOST_BYTES,
        "The measured WAL per transaction, including full-page images. If unset, it is estimated from the tables.");
    MEASURED_TPS: Option<f64> = "measured_tps" => number(Count, "TPS", 0.001, MOST_TPS,
        "The measured TPS with no rate limit and no dead rows retained. Overrides the machine profile.").live();
    MEASURED_CLIENTS: Option<u32> = "measured_clients" =>
        whole(1.0, MOST_CLIENTS,
        "The number of clients that reached measured_tps. If unset, the number that the workload starts with.").live();
    TABLES_OF: Text = "tables_of" => reference(&[Workload],
        "Another workload whose tables and transaction this one uses, as in two-way replication.");
    CYCLE_PERIOD: Option<f64> = "cycle.period" =>
        seconds(1.0, "The length of a load cycle, such as 1d. If unset, the load is steady.").live();
    CYCLE_PEAK_AT: f64 = "cycle.peak_at" =>
        seconds(0.0, "When in the cycle the load is highest.").default("0").live();
    CYCLE_TROUGH: f64 = "cycle.trough" =>
        number(Fraction, "", 0.0, 1.0, "The lowest load, as a fraction of the highest.").default("0.5").live();
    ASSUMED: Vec<Assumed> = "assumed" => assumed(&["rate", "measured_tps"]);
}
