//! The expected messages are from recordings of PostgreSQL 19beta3.

use pghorizon_analysis::{View, server_log};

use crate::support::*;

const PUB: usize = 0;
const SUB: usize = 1;

fn position(lsn: &str) -> f64 {
    let (high, low) = lsn.split_once('/').unwrap();
    ((u64::from_str_radix(high, 16).unwrap() << 32) + u64::from_str_radix(low, 16).unwrap()) as f64
}

#[test]
fn a_stop_and_a_resume_are_logged_as_a_real_server_did() {
    let eased = scenario("limit-60s", &[]).with_all_at(150.0, &[("workload.orders.rate", "10")]).unwrap();
    let log = server_log(&report(&eased.with("duration", "30min").unwrap()));
    let messages: Vec<_> = log.iter().map(|line| line.message.as_str()).collect();
    assert_eq!(
        messages,
        [
            "logical replication worker for subscription \"feed\" has stopped retaining the information for detecting conflicts",
            "logical replication worker for subscription \"feed\" will resume retaining the information for detecting conflicts",
            "logical replication apply worker for subscription \"feed\" has started",
        ]
    );
    assert_says(&log[0].to_string(), " [sub] DETAIL:  Retention is stopped because");
}

#[test]
fn disabling_a_retaining_subscription_is_warned_of() {
    let log: Vec<_> = server_log(&run("limit-while-disabled", &[])).into_iter().map(|line| line.message).collect();
    assert_eq!(
        log,
        [
            "deleted rows to detect conflicts would not be removed until the subscription is enabled",
            "logical replication worker for subscription \"feed\" will stop because the subscription was disabled",
        ]
    );
}

#[test]
fn a_starved_pool_is_logged_with_its_hint() {
    let log = server_log(&run("ten-subscriptions", &[]));
    assert_eq!((log[0].level, log[0].message.as_str()), ("WARNING", "out of logical replication worker slots"));
    assert_eq!(log[0].extra.as_deref(), Some("HINT:  You might need to increase \"max_logical_replication_workers\"."));
}

#[test]
fn the_conflict_slot_has_an_xmin_until_retention_stops() {
    let report = run("limit-60s", &[]);
    let shown = |t_s| {
        let xmin = View::replication_slots(&report, SUB, t_s).cell("pg_conflict_detection", "xmin").unwrap().to_owned();
        (
            xmin.is_empty(),
            View::stat_subscription(&report, SUB, t_s).cell("feed", "subretentionactive").unwrap().to_owned(),
        )
    };
    assert_eq!([shown(30.0), shown(600.0)], [(false, "t".into()), (true, "f".into())]);
}

#[test]
fn a_logical_slot_moves_by_what_is_applied_and_has_no_xmin() {
    let report = run("collapse", &[]);
    let [early, late] = [100.0, 600.0].map(|t_s| View::replication_slots(&report, PUB, t_s));
    let applied =
        |t_s| at(&report, "node.pub.wal_position_bytes", t_s) - at(&report, "subscription.feed.lag_bytes", t_s);
    let [from, to] = [&early, &late].map(|view| position(view.cell("feed", "confirmed_flush_lsn").unwrap()));
    assert_near(to - from, applied(600.0) - applied(100.0), 1e-6);
    assert_eq!(
        ["xmin", "active", "wal_status"].map(|column| late.cell("feed", column).unwrap()),
        ["", "t", "extended"]
    );
}

#[test]
fn a_lost_slot_and_a_missing_worker_read_as_null() {
    let report = run("stalled-slot", &[("node.pub.settings.max_slot_wal_keep_size", "100GB")]);
    let slots = View::replication_slots(&report, PUB, f64::INFINITY);
    assert_eq!(
        ["wal_status", "restart_lsn", "active"].map(|column| slots.cell("feed", column).unwrap()),
        ["lost", "", "f"]
    );
    assert_eq!(View::stat_subscription(&report, SUB, 0.0).cell("feed", "pid"), Some(""));
    assert_eq!(server_log(&report)[0].message, "invalidating obsolete replication slot \"feed\"");
}

#[test]
fn every_worker_has_a_row() {
    let kinds = |preset, t_s| -> Vec<String> {
        View::stat_subscription(&run(preset, &[]), SUB, t_s).rows.into_iter().map(|row| row[1].clone()).collect()
    };
    assert_eq!(
        kinds("parallel-4", 60.0),
        ["apply", "parallel apply", "parallel apply", "parallel apply", "parallel apply"]
    );
    assert_eq!(kinds("split-15", 60.0), ["apply"; 15]);
    assert_eq!(kinds("big-copy", HOUR), ["apply", "table synchronization"]);
}
