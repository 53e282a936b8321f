//! Healthy servers raise no alarm, and get an all-clear only where the paste bears it out.

use pghorizon_paste::Health::{self, Healthy, Unknown};

use crate::imported;
use crate::saving::samples;

const PASTES: [(Health, &str); 20] = [
    (
        Healthy,
        "slot_name,active,restart_lsn,confirmed_flush_lsn,pg_current_wal_lsn\nfeed,t,5/1000000,5/3FFF000,5/4000000",
    ),
    (Healthy, "slot_name,active,wal_status,safe_wal_size,retained_wal\nfeed,t,extended,9000000000,31 MB"),
    (Healthy, "application_name,state,replay_lag\nwalreceiver,streaming,00:00:00.002"),
    // A very busy server, whose 300 MB are three seconds.
    (
        Healthy,
        "now,slot_name,active,restart_lsn,confirmed_flush_lsn,pg_current_wal_lsn\n\
         2026-01-01 10:00:00,feed,t,0/0,0/60000000,0/72C00000\n2026-01-01 10:01:00,feed,t,1/70000000,1/D7000000,1/E9C00000",
    ),
    // An idle one, on which nothing moves.
    (
        Healthy,
        "now,slot_name,active,xmin,restart_lsn,confirmed_flush_lsn,pg_current_wal_lsn\n\
         2026-01-01 10:00:00,feed,t,,0/100,0/138,0/138\n2026-01-01 11:00:00,feed,t,,0/100,0/138,0/138",
    ),
    (
        Healthy,
        "pid,state,backend_xid,backend_xmin,xact_age\n7,idle in transaction,55,,00:00:00.02\n8,active,,55,00:00:09\n9,idle,,,",
    ),
    (Healthy, "pid,backend_xid,backend_xmin,xact_age,query\n7,,55,03:00:00,autovacuum: VACUUM public.t"),
    (
        Healthy,
        "| Member | Role | State | TL | Lag in MB |\n|---|---|---|---|---|\n| a | Leader | running | 4 | |\n| b | Replica | running | 4 | 0 |",
    ),
    (
        Healthy,
        "INFO:  finished vacuuming \"db.public.t\": index scans: 1\ntuples: 90000 removed, 400 remain, 300 are dead but not yet removable\nremovable cutoff: 77, which was 12 XIDs old when operation ended",
    ),
    (Healthy, "datname,frozen_xid_age\nshop,199000000"),
    (Unknown, "slot_name,active,synced,restart_lsn\nfeed,f,t,0/100"),
    (Unknown, "slot_name,active,restart_lsn\npg_16400_sync_16390_75,f,0/100"),
    (Unknown, "application_name,state,sent_lsn,replay_lsn\nfeed,streaming,0/100,0/100"),
    (Unknown, "subname,apply_error_count,sync_error_count\nfeed,0,0"),
    // Seconds on a busy server, and hours on a quiet one.
    (Unknown, "pid,backend_xid,backend_xmin,xmin_age\n7,,55,400000"),
    (Unknown, "slot_name,slot_type,active,xmin,xmin_age,retained_wal\nreplica,physical,t,55,400000,0 bytes"),
    // It could be in kB.
    (Unknown, "application_name,state,total_lag\nwalreceiver,streaming,8812000"),
    (Unknown, "subname,pid,received_lsn\nfeed,77,0/100"),
    (
        Unknown,
        "[7] LOG:  logical replication apply worker for subscription \"feed\" has started\n\
         [9] ERROR:  duplicate key value violates unique constraint \"t_pkey\"\n[9] STATEMENT:  insert into t values (1)\n\
         [9] ERROR:  canceling statement due to statement timeout\n\
         [7] FATAL:  terminating logical replication worker due to administrator command\n\
         [1] LOG:  background worker \"logical replication apply worker\" (PID 7) exited with exit code 1\n\
         [1] LOG:  background worker \"logical replication launcher\" (PID 5) exited with exit code 1",
    ),
    // A dip at a checkpoint.
    (
        Unknown,
        "progress: 1.0 s, 900.0 tps\nprogress: 2.0 s, 880.0 tps\nprogress: 3.0 s, 300.0 tps\nprogress: 4.0 s, 890.0 tps\nprogress: 5.0 s, 910.0 tps",
    ),
];

#[test]
fn no_false_alarm_and_no_all_clear_without_evidence() {
    for (health, text) in PASTES {
        let diagnosis = imported(text, None).diagnosis;
        assert_eq!(diagnosis.health, health, "{text}\n{diagnosis:#?}");
        assert!(health == Healthy || diagnosis.findings[0].sql.contains("SELECT"), "{text}\n{diagnosis:#?}");
    }
}

#[test]
fn set_ups_and_benchmarks_are_neither_sick_nor_well() {
    for (name, text) in samples().filter(|(name, _)| !name.starts_with("slots")) {
        let diagnosis = imported(&text, None).diagnosis;
        assert_eq!(diagnosis.health, Unknown, "{name}: {diagnosis:#?}");
    }
}
