//! What is recorded must hold at any speed, so these tests ask only for what a slow machine also does.

use pghorizon_lab::{Options, Postgres, obstacles};
use pghorizon_paste::Recording;
use pghorizon_scenario::presets;

use crate::{postgres, scenario};

fn measure(text: &str) -> Recording {
    let (scenario, postgres) = (scenario(text), postgres());
    assert_eq!(obstacles(&scenario, &postgres).refusals, [""; 0]);
    let recording =
        pghorizon_lab::measure(&scenario, &postgres, Options { interval_s: 1.0, fsync: false }, |_| {}).unwrap();
    assert_eq!(Recording::parse(&recording.to_json()).unwrap(), recording);
    recording
}

fn peak(values: &[f64]) -> f64 {
    values.iter().copied().fold(0.0, f64::max)
}

#[test]
fn a_held_snapshot_ages_the_horizon_until_it_ends() {
    let recording = measure(
        r#"duration = "9s"
        node.db = {}
        workload.queue = { node = "db", clients = 1, rate = 50, table.jobs = { rows = 20, count = 2, reads = 1, inserts = 1.5, updates = 1, deletes = 1.5 } }
        event = [{ at = "1s", hold_snapshot = { node = "db", for = "5s" } }]"#,
    );
    let age_s = &recording.series["node.db.horizon_age_s"];
    assert_eq!(recording.series["t_s"], [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]);
    assert!(age_s[4] > age_s[2] && age_s[4] > 1.5 && age_s[4] <= 4.5, "{age_s:?}");
    assert!(age_s[8] < age_s[4], "{age_s:?}");
    assert_eq!(age_s, &recording.series["node.db.snapshot_age_s"]);
    assert!(peak(&recording.series["workload.queue.tps"]) > 0.0);
}

#[test]
fn a_split_runs_its_parts_and_falls_behind_while_disabled() {
    let recording = measure(
        r#"duration = "8s"
        node = { pub = {}, sub = {} }
        workload.orders = { node = "pub", clients = 1, rate = 50 }
        subscription.feed = { from = "pub", to = "sub", workloads = ["orders"], split = 3, copy_data = false }
        standby.replica = { of = "pub", slot = true, settings = { hot_standby_feedback = true, recovery_min_apply_delay = "1min" } }
        event = [{ at = "4s", set = { "subscription.feed.enabled" = false } }]"#,
    );
    let feed = |name: &str| &recording.series[&format!("subscription.feed.{name}")];
    assert_eq!((feed("leaders")[0], feed("leaders")[7], feed("has_slot")[7]), (3.0, 0.0, 1.0));
    assert!(peak(feed("applied_tps")) > 0.0, "{:?}", feed("applied_tps"));
    assert!(feed("lag_txns")[7] > feed("lag_txns")[4] && feed("lag_bytes")[7] > feed("lag_bytes")[4], "{recording:?}");
    assert!(
        recording.series["standby.replica.replay_lag_s"][7] > 2.0
            && recording.series["node.pub.feedback_age_s"][7] > 2.0
    );
}

#[test]
fn an_error_and_a_lock_each_stop_apply_and_synchronous_commits_with_it() {
    let recording = measure(
        r#"duration = "14s"
        node.pub.settings = { synchronous_standby_names = "feed", synchronous_commit = "remote_apply" }
        node.sub.settings.wal_retrieve_retry_interval = "500ms"
        workload.orders = { node = "pub", clients = 1, table.items = { rows = 1000, indexes = 2, inserts = 1, updates = 2, indexed_updates = 1 } }
        subscription.feed = { from = "pub", to = "sub", workloads = ["orders"], copy_data = false }
        event = [
          { at = "2s", apply_error = { subscription = "feed", for = "3s" } },
          { at = "8s", lock = { subscription = "feed", for = "3s" } },
        ]"#,
    );
    let (tps, errors) = (&recording.series["workload.orders.tps"], &recording.series["subscription.feed.apply_errors"]);
    // The commit that waits is spread over the seconds that it takes.
    assert!(tps[3] < 1.0 && tps[9] < 1.0 && peak(&tps[5..8]) > 1.0 && peak(&tps[11..]) > 1.0, "{tps:?}");
    assert!(errors[0] == 0.0 && errors[13] >= 2.0, "{errors:?}");
}

#[test]
fn what_the_binaries_cannot_run_is_named() {
    let mut released = postgres();
    (released.version, released.banner) = (18, "PostgreSQL 18.6".to_owned());
    let preset = presets::find("parallel-4").unwrap().scenario();
    let changes = [
        ("subscription.feed.latency", "5ms"),
        ("duration", "721min"),
        ("workload.orders.clients", "1001"),
        ("workload.orders.scale", "900"),
    ];
    let refusals = obstacles(&preset.with_all(changes).unwrap(), &released).refusals.join("\n");
    for part in [
        "node.sub.patches",
        "feed.retain_dead_tuples: this option needs PostgreSQL 19, not PostgreSQL 18.6",
        "feed.latency",
        "duration",
        "orders.clients",
        "tables take",
    ] {
        assert!(refusals.contains(part), "{part} is not in {refusals}");
    }
    let nowhere = Postgres::find(Some(env!("CARGO_MANIFEST_DIR").as_ref())).unwrap_err();
    assert!(nowhere.to_string().contains("there is no initdb in"));
}
