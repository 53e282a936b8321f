//! Each of the operators' questions among the presets, with its right answer.

use pghorizon_analysis::{Bottleneck, Holder, RemedyKind, Report, State, Verdict, View, WarningKind};

use crate::support::*;

#[test]
fn on_an_idle_machine_one_busy_worker_never_catches_up() {
    let report = run("idle-yet-behind", &[]);
    let verdict = Verdict::last(&report);
    assert_eq!(verdict.state, State::NeverCatchesUp);
    assert_says(&chain(&verdict), "One apply worker");
    assert_near(at(&report, "subscription.feed.busy_workers", HOUR), 1.0, 0.01);
    assert_near(verdict.subscriptions[0].highest_input_bytes_per_s * HOUR, 10.0 * GB, 0.01);
    let state = |wal| Verdict::last(&run("idle-yet-behind", &[("workload.orders.wal_per_hour", wal)])).state;
    assert_eq!([state("9.5GB"), state("10.5GB")], [State::CatchesUp, State::NeverCatchesUp]);
}

#[test]
fn a_backlog_drains_at_capacity_less_input_unless_retention_slows_apply() {
    let report = run("backlog-drain", &[]);
    assert_near(figure(&report, "subscription.feed.caught_up_s"), 20.0 * HOUR, 0.01);
    let foretold = Verdict::last(&run("backlog-drain", &[("duration", "1h")]));
    assert_eq!(foretold.state, State::CatchesUp);
    assert_near(foretold.subscriptions[0].catches_up_in_s.unwrap(), 19.0 * HOUR, 0.01);

    let retaining = |scale| {
        run("backlog-drain", &[("subscription.feed.retain_dead_tuples", "true"), ("workload.orders.scale", scale)])
    };
    assert_eq!(Verdict::last(&retaining("100")).state, State::Collapsed);
    let without_hot_rows = Verdict::at(&retaining("100000"), 0.0);
    assert!(without_hot_rows.subscriptions[0].catches_up_in_s.unwrap() > 20.1 * HOUR);
}

#[test]
fn unsent_wal_is_back_pressure_from_apply() {
    let report = run("unsent-wal", &[]);
    let verdict = Verdict::last(&report);
    assert!(at(&report, "subscription.feed.unsent_bytes", 48.0 * HOUR) > 2048.0 * GB);
    assert_eq!(verdict.subscriptions[0].bottleneck, Bottleneck::Apply);
    assert_says(&chain(&verdict), "The walsender waits for apply");
}

#[test]
fn ten_subscriptions_starve_the_pool_slow_the_publisher_and_tear_transactions() {
    let starved = run("ten-subscriptions", &[]);
    assert_eq!(at(&starved, "subscription.feed.leaders", 600.0), 4.0);
    assert_says(
        &Verdict::last(&starved).headline,
        "has no worker for 6 of the 10 subscriptions of its split, because max_logical_replication_workers",
    );
    assert_eq!(offered(&starved)[0], RemedyKind::RaiseLimits);

    let [one, ten] =
        ["1", "10"].map(|parts| run("ten-subscriptions", &[("limits", "raise"), ("subscription.feed.split", parts)]));
    assert!(figure(&ten, "workload.orders.mean_tps") < 0.95 * figure(&one, "workload.orders.mean_tps"));
    let decoding_per_txn = |report, part| {
        at(report, &format!("subscription.feed{part}.decode_load"), 9.0) / at(report, "workload.orders.tps", 9.0)
    };
    // Each decodes everything, and is spared only the sending of the others' rows.
    assert!((0.5..0.9).contains(&(decoding_per_txn(&ten, ".part.3") / decoding_per_txn(&one, ""))));
    assert!(figure(&ten, "subscription.feed.commits") > 2.0 * figure(&ten, "workload.orders.txns"));
    assert_says(&Verdict::last(&ten).warning(WarningKind::Split).unwrap().text, "no longer atomic");
}

#[test]
fn small_commits_queue_behind_a_huge_transaction_unless_it_streams_in_parallel_or_comes_in_chunks() {
    let lag_s = |report: &Report| figure(report, "subscription.feed.peak_lag_s");
    let whole = run("huge-transaction", &[]);
    assert!(lag_s(&whole) > 300.0);
    assert_says(&chain(&Verdict::at(&whole, 1_400.0)), "queue behind one transaction of 20 million rows");
    assert_eq!(offered(&whole)[0], RemedyKind::Streaming);
    assert!(lag_s(&run("huge-transaction", &[("subscription.feed.streaming", "parallel")])) < 1.0);

    let chunked = scenario("huge-transaction", &[("workload.chunks.clients", "1")]).without("event.update").unwrap();
    let chunked = report(&chunked);
    assert_near(figure(&chunked, "workload.chunks.txns") * 1_000.0, 20e6, 0.01);
    assert!(lag_s(&chunked) < 1.0);
}

#[test]
fn more_parallel_workers_do_nothing_for_small_transactions_without_the_patch() {
    let many = run("more-parallel-workers", &[]);
    let none = run("more-parallel-workers", &[("node.sub.settings.max_parallel_apply_workers_per_subscription", "0")]);
    assert_eq!(many.summary(), none.summary());
    let verdict = Verdict::last(&many);
    assert_eq!(verdict.state, State::NeverCatchesUp);
    assert_says(&verdict.warning(WarningKind::NoEffect).unwrap().text, "unreleased patch");
    let patched = run("more-parallel-workers", &[("node.sub.patches", "[\"parallel-apply-v1\"]")]);
    assert_eq!(Verdict::last(&patched).state, State::KeepsUp);
}

#[test]
fn a_big_copy_takes_58_hours_and_keeps_the_most_wal_at_its_end() {
    let report = run("big-copy", &[]);
    let sync = &report.run.table_syncs[0];
    let copied_s = sync.copy_finished_s.unwrap();
    assert_near(copied_s, 58.0 * HOUR, 0.03);
    let most_bytes = figure(&report, "node.pub.peak_retained_wal_bytes");
    let kept_bytes = at(&report, "node.pub.retained_wal_bytes", copied_s);
    assert_near(kept_bytes, 5.0 * GB * copied_s / HOUR, 0.01);
    assert!(kept_bytes <= 1.01 * most_bytes && most_bytes <= 5.01 * GB * sync.ready_s.unwrap() / HOUR);
    assert!(at(&report, "node.pub.retained_wal_bytes", 96.0 * HOUR) < 0.01 * most_bytes);
    let early = Verdict::at(&report, HOUR);
    assert_eq!(
        (early.state, early.warning(WarningKind::DiskFills).is_some_and(|fills| fills.in_s < Some(copied_s))),
        (State::Copying, false)
    );

    let slow = Verdict::last(&run("big-copy", &[("subscription.feed.copy_rate", "10GB/h"), ("duration", "1h")]));
    assert!(slow.warning(WarningKind::DiskFills).unwrap().in_s.unwrap() < 1024.0 / 5.0 * HOUR);
}

#[test]
fn the_default_pool_leaves_two_sync_workers_for_two_subscriptions() {
    let at_once = |report: &Report| {
        let [orders, billing] =
            ["orders", "billing"].map(|name| report.values(&format!("subscription.{name}_feed.sync_workers")).unwrap());
        orders.iter().zip(billing).map(|(orders, billing)| orders + billing).fold(0.0, f64::max)
    };
    let done_s = |report: &Report| {
        figure(report, "subscription.orders_feed.sync_s").max(figure(report, "subscription.billing_feed.sync_s"))
    };
    let (default, raised) = (run("copies-take-turns", &[]), run("copies-take-turns", &[("limits", "raise")]));
    assert_eq!([at_once(&default), at_once(&raised)], [2.0, 4.0]);
    assert_near(done_s(&default), 2.0 * done_s(&raised), 0.05);
    assert_says(
        &Verdict::at(&default, 600.0).warning(WarningKind::Starved).unwrap().text,
        "max_logical_replication_workers",
    );
    assert_eq!(offered(&default)[0], RemedyKind::RaiseLimits);
}

#[test]
fn a_stalled_slot_keeps_all_wal_until_the_disk_fills_or_it_is_lost() {
    let report = run("stalled-slot", &[]);
    assert_near(figure(&report, "node.pub.peak_retained_wal_bytes"), 460.0 * GB, 0.01);
    let wait_s = |report: &Report, kind| Verdict::last(report).warning(kind).and_then(|warning| warning.in_s);
    assert_near(wait_s(&report, WarningKind::DiskFills).unwrap(), (800.0 / 3.2 - 144.0) * HOUR, 0.02);
    let first_hour = run("stalled-slot", &[("duration", "1h")]);
    assert_near(wait_s(&first_hour, WarningKind::DiskFills).unwrap(), (800.0 / 3.2 - 1.0) * HOUR, 0.02);

    let capped = run("stalled-slot", &[("node.pub.settings.max_slot_wal_keep_size", "640GB")]);
    assert_near(wait_s(&capped, WarningKind::SlotLost).unwrap(), (640.0 / 3.2 - 144.0) * HOUR, 0.02);
    assert_eq!(wait_s(&capped, WarningKind::DiskFills), None);
}

#[test]
fn rows_that_are_not_removable_are_held_by_a_standbys_slot() {
    let report = run("dead-not-removable", &[]);
    let verdict = Verdict::last(&report);
    assert_near(verdict.horizons[0].dead_versions, 13e6, 0.02);
    assert_eq!(verdict.horizons[0].holder, Some(Holder::StandbyFeedback { standby: "replica".into(), index: 0 }));
    assert_says(&chain(&verdict), "disconnected, and its slot keeps the last xmin");
    assert_ne!(View::replication_slots(&report, 0, f64::INFINITY).cell("replica", "xmin").unwrap(), "");
    assert_eq!(offered(&report), [RemedyKind::DropSlot]);
    assert_eq!(Verdict::last(&run("dead-not-removable", &[("standby.replica.slot", "false")])).state, State::Steady);
}

#[test]
fn a_report_sinks_a_hot_queue_whatever_its_size_and_leaves_it_bloated() {
    let report = run("report-on-standby", &[]);
    let tps = |report: &Report, t_s| at(report, "workload.jobs.tps", t_s);
    assert!(tps(&report, 770.0) < 0.3 * tps(&report, 170.0));
    assert_says(&Verdict::at(&report, 770.0).headline, "feedback from standby replica");
    assert_near(tps(&report, 1_200.0), tps(&report, 170.0), 0.05);
    let bytes = |t_s| at(&report, "node.primary.table_bytes", t_s);
    assert!(bytes(1_200.0) >= bytes(780.0) && bytes(780.0) > 10.0 * bytes(170.0));

    let large = ("workload.jobs.table.queue.rows", "100000000");
    assert_near(tps(&run("report-on-standby", &[large]), 770.0), tps(&report, 770.0), 0.01);
    let spread = run("report-on-standby", &[large, ("workload.jobs.table.queue.hot_rows", "none")]);
    assert_near(tps(&spread, 770.0), tps(&spread, 170.0), 0.01);
}

#[test]
fn overlapping_queries_make_a_sawtooth_between_20_and_40_seconds() {
    let report = run("overlapping-queries", &[]);
    for (t_s, age_s) in [(41.0, 21.0), (59.0, 39.0), (61.0, 21.0), (179.0, 39.0), (181.0, 21.0)] {
        assert_near(at(&report, "node.primary.horizon_age_s", t_s), age_s, 0.01);
    }
    assert_near(figure(&report, "node.primary.peak_horizon_age_s"), 40.0, 0.01);
}

#[test]
fn a_logical_slot_holds_catalogs_and_wal_but_no_user_table() {
    let report = run("slot-and-bloat", &[]);
    let verdict = Verdict::last(&report);
    let publisher = &verdict.horizons[0];
    assert_eq!((&publisher.holder, publisher.age_s), (&None, 0.0));
    assert_near(publisher.catalog_age_s, HOUR, 0.01);
    assert_near(publisher.retained_wal_bytes, at(&report, "node.pub.wal_position_bytes", HOUR), 0.01);
    assert_says(&chain(&verdict), "but not of user tables");
    let no_slot = crate::support::report(&scenario("slot-and-bloat", &[]).without("subscription.feed").unwrap());
    assert_near(figure(&report, "node.pub.final_table_bytes"), figure(&no_slot, "node.pub.final_table_bytes"), 0.001);
}

#[test]
fn only_a_running_worker_enforces_the_retention_limit() {
    let disabled = run("limit-while-disabled", &[]);
    assert_eq!(figure(&disabled, "subscription.feed.stops"), 0.0);
    assert_near(figure(&disabled, "node.sub.final_horizon_age_s"), 14.0 * 60.0, 0.01);
    assert!(Verdict::last(&disabled).warning(WarningKind::LimitNotEnforced).is_some());
    for (key, value) in [
        ("set.subscription.feed.enabled", "true"),
        ("drop.subscription", "feed"),
        ("set.subscription.feed.retain_dead_tuples", "false"),
    ] {
        let freed = report(&disabled.scenario.add_event(300.0, &[(key, value)]).unwrap());
        assert!(figure(&freed, "node.sub.final_horizon_age_s") < 1.0, "{key}");
    }
}

#[test]
fn replica_identity_full_doubles_wal_and_scans_the_table_for_each_row() {
    let with = |key, value| run("identity-full", &[(&format!("workload.events.table.readings.{key}"), value)]);
    let (full, keyed) = (run("identity-full", &[]), with("replica_identity", "key"));
    assert_near(peak(&full, "node.pub.wal_bytes_per_s") / peak(&keyed, "node.pub.wal_bytes_per_s"), 2.0, 0.1);
    let capacity = |report: &Report| figure(report, "subscription.feed.final_capacity_tps");
    assert_near(capacity(&with("rows", "100000")), 10.0 * capacity(&full), 0.1);
    assert_eq!([&full, &keyed].map(|report| Verdict::last(report).state), [State::NeverCatchesUp, State::KeepsUp]);
    assert_says(&chain(&Verdict::last(&full)), "each changed row scans its 1 million rows");
    assert_eq!(offered(&full)[0], RemedyKind::Index);
}
