//! Times reading and importing each kind of text at two sizes, one ten times the other.
//!
//! `cargo run --release -p pghorizon-paste --example scaling`

use std::time::Instant;

use pghorizon_paste::{Source, Target};

const SMALL_BYTES: usize = 400_000;
const REPEATS: usize = 5;

/// A name, a first line, and a line in which `#` counts up.
const KINDS: [(&str, &str, &str); 22] = [
    ("progress lines", "", "progress: #.0 s, 3438.1 tps, lat 0.565 ms stddev 0.225, 0 failed\n"),
    ("summaries", "", "transaction type: <builtin: TPC-B (sort of)>\nnumber of clients: 2\ntps = 3668.# (without)\n"),
    ("aggregate log", "", "17# 2751 2006427 22986614243 176 48721\n"),
    ("row filters", "CREATE PUBLICATION p;\n", "ALTER PUBLICATION p ADD TABLE t#x WHERE (id % 4 = 0);\n"),
    ("schema", "", "CREATE TABLE t#x (id int PRIMARY KEY, note text);\n"),
    ("settings", "", "wal_writer_delay = 10ms\nunknown_# = 1\n"),
    ("table statistics", "relname,n_live_tup,n_tup_ins\n", "t#x,5,#\n"),
    ("slot samples", "now,slot_name,confirmed_flush_lsn,pg_current_wal_lsn\n", "17#,feed,0/#,1/#\n"),
    ("slots", "slot_name,active,restart_lsn,xmin\n", "s#,f,0/#,1#\n"),
    ("sessions", "pid,state,xact_age,backend_xid\n", "1#,idle in transaction,01:00:00,1#\n"),
    ("subscriptions", "", "CREATE SUBSCRIPTION s# CONNECTION 'host=a' PUBLICATION p#;\n"),
    ("workers", "subname,pid,received_lsn\n", "s#,,\n"),
    ("table states", "subname,srrelid,srsubstate\n", "s#,t#,d\n"),
    ("small tables", "", " slot_name | active\n---+---\n s# | f\n(1 row)\n\n"),
    ("expanded", "", "-[ RECORD # ]--\nslot_name | s#\nactive | f\n"),
    ("JSON", "", "{\"slot_name\": \"s#\", \"active\": false}\n"),
    ("metrics", "", "pg_replication_slots_pg_wal_lsn_diff{slot_name=\"s#\"} 1#\n"),
    (
        "log",
        "",
        "[#] LOG:  logical replication apply worker for subscription \"s#\" has started\n[#] ERROR:  deadlock detected\n",
    ),
    (
        "VACUUM",
        "",
        "INFO:  finished vacuuming \"d.public.t#\": index scans: 0\ntuples: 0 removed, 9 remain, 1# are dead but not yet removable\n",
    ),
    ("open brackets", "", "[{\"a#\": SELECT (\n"),
    ("prose", "", "Set it up as in note #, since that's what we do\n"),
    ("one line", "", "tps = # create ( "),
];

/// On Linux, this thread's time on a core, which other programs disturb less than they do the clock.
fn busy_s() -> Option<f64> {
    std::thread::yield_now();
    let statistics = std::fs::read_to_string("/proc/thread-self/schedstat").ok()?;
    Some(statistics.split(' ').next()?.parse::<f64>().ok()? / 1e9)
}

fn seconds(first: &str, line: &str, bytes: usize) -> f64 {
    let line = |number: usize| line.replace('#', &format!("{number:08}"));
    let text = first.to_owned() + &(1..=bytes / line(0).len()).map(line).collect::<String>();
    let time = |_| {
        let (start, start_s) = (Instant::now(), busy_s());
        pghorizon_paste::import(
            pghorizon_paste::read(&[Source { name: "text", text: &text }], None),
            Target::default(),
        );
        busy_s().zip(start_s).map_or(start.elapsed().as_secs_f64(), |(end_s, start_s)| end_s - start_s)
    };
    (0..REPEATS).map(time).fold(f64::INFINITY, f64::min)
}

fn main() {
    println!("{:18}{:>10}{:>10}{:>7}", "", "400 kB", "4 MB", "ratio");
    for (name, first, line) in KINDS {
        let [small, large] = [1, 10].map(|times| seconds(first, line, times * SMALL_BYTES));
        println!("{name:18}{:>7.1} ms{:>7.1} ms{:>7.1}", small * 1e3, large * 1e3, large / small);
    }
}
