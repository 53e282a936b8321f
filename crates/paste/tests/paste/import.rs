use pghorizon_paste::reading::RemarkKind::{Assumed, Refused};
use pghorizon_paste::{Import, Target};

use crate::saving::samples;
use crate::{assert_says, imported, preset, read, said, sample};

#[track_caller]
fn assert_has(import: &Import, values: &[(&str, &str)]) {
    let scenario = import.scenario.as_ref().unwrap();
    for (path, value) in values {
        assert_eq!(
            scenario.spelled(path).as_deref(),
            Some(*value),
            "{path} in\n{}\n{:#?}",
            scenario.text(),
            import.reading.remarks
        );
    }
}

#[test]
fn every_usable_sample_goes_into_a_new_scenario_and_into_presets() {
    let presets = ["collapse", "split-15"].map(|name| Some(preset(name)));
    for into in presets.into_iter().chain([None]) {
        for (name, text) in samples().filter(|(name, _)| !name.contains("aborted")) {
            let import = imported(&text, into.as_ref());
            assert_eq!(
                (said(&import.reading, Refused).as_str(), import.scenario.is_some()),
                ("", true),
                "{name} into {into:?}"
            );
        }
    }
}

#[test]
fn two_dumps_are_a_three_way_split() {
    let import = imported(&(sample("pg_dump_publisher.sql") + &sample("pg_dump_subscriber.sql")), None);
    let feed =
        [("split", "3"), ("retain_dead_tuples", "true"), ("max_retention_duration", "1min"), ("enabled", "true")];
    feed.iter().for_each(|(key, value)| assert_has(&import, &[(&format!("subscription.shard_sub.{key}"), value)]));
    assert_has(&import, &[("workload.app.table.orders.key", "order_id")]);
    assert_says(&import.reading, Assumed, "says nothing of its state");
    assert!(!serde_json::to_string(&import).unwrap().contains("made-up-password"));
}

#[test]
fn a_capacity_and_a_load_go_to_different_fields() {
    let import =
        imported(&(sample("pgbench-19-progress.txt") + &sample("pgbench-19-throttled.txt")), Some(&preset("collapse")));
    assert_has(&import, &[("workload.orders.measured_tps", "3167.164857"), ("workload.orders.rate", "307.506261")]);
    assert_eq!((import.curves[0].workload.as_str(), import.curves[0].tps.len()), ("orders", 5));
    assert!(import.scenario.unwrap().text().contains("# pgbench on the publisher"));
    for name in ["pgbench-19-throttled.txt", "pgbench-19-select-only.txt"] {
        assert_has(&imported(&sample(name), Some(&preset("collapse"))), &[("workload.orders.measured_tps", "none")]);
    }
    assert_eq!(imported(&sample("pgbench-19-aborted.txt"), Some(&preset("collapse"))).scenario, None);
}

#[test]
fn settings_go_where_they_matter_or_where_they_are_told_to() {
    let import = imported(&sample("settings.conf"), None);
    assert_has(
        &import,
        &[
            ("standby.replica.settings.recovery_min_apply_delay", "45s"),
            ("node.pub.settings.max_slot_wal_keep_size", "50GB"),
        ],
    );
    let into = preset("collapse");
    let told = pghorizon_paste::import(read("autovacuum = on"), Target { into: Some(&into), server: Some("pub") });
    assert_eq!(
        told.changes.iter().map(ToString::to_string).collect::<Vec<_>>(),
        ["node.pub.settings.autovacuum = true (was false)"]
    );
}

#[test]
fn a_slot_that_falls_behind_gives_load_backlog_and_pace() {
    let text = "now,slot_name,active,confirmed_flush_lsn,pg_current_wal_lsn\n\
        2026-01-01 10:00:00,feed,t,0/0,1/0\n2026-01-01 11:00:00,feed,t,1/0,3/0\n";
    let import = imported(text, Some(&preset("collapse")));
    let scenario = import.scenario.unwrap();
    let gigabytes = |path| (scenario.get(path).unwrap().number().unwrap() / f64::from(1 << 30)).round();
    let paths = ["workload.orders.wal_per_hour", "subscription.feed.backlog", "subscription.feed.apply_wal_per_hour"];
    assert_eq!(paths.map(gigabytes), [8.0, 8.0, 4.0]);
}

#[test]
fn counted_tables_replace_pgbenchs() {
    let text = "now,relname,n_live_tup,n_tup_ins,n_tup_upd\n2026-01-01 10:00:00,jobs,70,0,0\n2026-01-01 \
     10:00:10,jobs,70,500,1500\n\
        CREATE PUBLICATION p FOR ALL TABLES;";
    let import = imported(text, Some(&preset("collapse")));
    assert_has(&import, &[("workload.orders.rate", "200"), ("workload.orders.table.jobs.updates", "0.75")]);
    assert_eq!(import.scenario.unwrap().tables("orders").len(), 1);
}

#[test]
fn uneven_filters_are_skew() {
    let text =
        "CREATE PUBLICATION a FOR TABLE t WHERE (id % 4 = 0); CREATE PUBLICATION b FOR TABLE t WHERE (id % 4 <> 0);";
    assert_has(&imported(text, None), &[("subscription.a.split", "2"), ("subscription.a.skew", "0.5")]);
}

#[test]
fn a_part_that_the_scenario_refuses_costs_only_itself() {
    let into = preset("baseline").with("node.pub.version", "18").unwrap();
    let import = imported("wal_level = replica\nmax_slot_wal_keep_size = 1GB", Some(&into));
    assert_says(&import.reading, Refused, "needs wal_level = logical");
    assert_has(&import, &[("node.pub.settings.max_slot_wal_keep_size", "1GB")]);
}
