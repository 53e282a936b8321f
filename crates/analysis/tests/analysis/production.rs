//! The operators' questions about production servers, each with its right answer.

use pghorizon_analysis::{Bottleneck, Remedy, Report, State, Verdict, View, WarningKind, remedies, server_log};
use pghorizon_scenario::Scenario;

use crate::support::{report as rerun, *};

const DAY: f64 = 24.0 * HOUR;

#[track_caller]
fn remedy(report: &Report, title: &str) -> Remedy {
    remedies(report).into_iter().find(|remedy| remedy.title.starts_with(title)).expect(title)
}

fn logged(report: &Report, words: &str) -> Vec<f64> {
    server_log(report).iter().filter(|line| line.message.contains(words)).map(|line| line.t_s).collect()
}

fn other_view(report: &Report, node: usize, name: &str) -> View {
    View::others(report, node, f64::INFINITY).into_iter().find(|view| view.name == name).unwrap()
}

#[test]
fn an_open_writer_pins_a_slot_that_has_no_lag_however_fast_the_subscriber() {
    let report = run("open-writer", &[]);
    let kept_bytes = |report: &Report| figure(report, "node.pub.peak_retained_wal_bytes");
    assert_eq!(figure(&report, "subscription.feed.peak_lag_s"), 0.0);
    assert_near(kept_bytes(&report), 11.0 * 5.0 * GB, 0.001);
    assert_near(
        kept_bytes(&run("open-writer", &[("subscription.feed.apply_tps", "1000000")])),
        kept_bytes(&report),
        1e-6,
    );
    let verdict = Verdict::last(&report);
    assert_eq!(verdict.state, State::HorizonHeld);
    assert_says(&verdict.headline, "restart_lsn cannot pass an open transaction that has written on server pub");
    let slots = View::replication_slots(&report, 0, f64::INFINITY);
    assert!(slots.cell("feed", "restart_lsn") != slots.cell("feed", "confirmed_flush_lsn"));
    let ended = rerun(&remedy(&report, "End the idle transaction").scenario);
    assert!(at(&ended, "node.pub.retained_wal_bytes", 11.0 * HOUR) < 0.1 * GB);

    let limits = [("node.pub.settings.max_slot_wal_keep_size", "100GB")];
    let wait_s = Verdict::last(&run("open-writer", &limits)).warning(WarningKind::SlotLost).unwrap().in_s.unwrap();
    assert_near(wait_s, 9.0 * HOUR, 0.01);
}

#[test]
fn one_failing_transaction_restarts_apply_every_5_s_until_it_is_fixed_or_skipped() {
    let report = run("apply-restarts", &[]);
    assert_eq!(logged(&report, "conflict=insert_exists")[1..4], [1_200.0, 1_205.0, 1_210.0]);
    let stats = other_view(&report, 1, "pg_stat_subscription_stats");
    assert_near(stats.cell("feed", "apply_error_count").unwrap().parse().unwrap(), 1_200.0, 0.01);
    let verdict = Verdict::last(&report);
    assert_eq!((verdict.state, verdict.subscriptions[0].catches_up_in_s), (State::Stalled, None));
    let (fix, skip) = (remedy(&report, "Fix"), remedy(&report, "SKIP"));
    assert!(fix.cures && skip.cures && skip.price_tag() == "loses changes");
    let skipped = Verdict::last(&rerun(&skip.scenario));
    assert_says(&skipped.causes.iter().find(|it| it.topic == "Skipped").unwrap().text, "skipped 1 whole transaction");

    let disabled = run("apply-restarts", &[("subscription.feed.disable_on_error", "true")]);
    assert_eq!(logged(&disabled, "disabled because of an error"), [1_200.0]);
    assert!(remedy(&disabled, "Fix").cures && remedy(&disabled, "SKIP").cures);
}

#[test]
fn a_copy_that_times_out_leaves_the_rows_of_every_try() {
    let report = run("copy-restarts", &[]);
    assert_near(figure(&report, "node.sub.final_table_bytes"), 400.0 * GB, 0.02);
    assert_eq!(logged(&report, "statement timeout").len(), 9);
    let verdict = Verdict::last(&report);
    assert_eq!(verdict.state, State::Stalled);
    assert_says(&verdict.headline, "statement_timeout");
    let cured = rerun(&remedy(&report, "statement_timeout = 0").scenario);
    assert_near(figure(&cured, "node.sub.final_table_bytes"), 83.0 * GB, 0.02);
}

#[test]
fn transaction_timeout_ends_a_copy_too_and_its_remedy_lifts_both_timeouts() {
    let report = run("copy-restarts", &[("node.pub.settings.transaction_timeout", "10min")]);
    assert!(logged(&report, "transaction timeout").len() > 9 && logged(&report, "statement timeout").is_empty());
    assert_says(&Verdict::last(&report).headline, "within the publisher's transaction_timeout");
    assert!(remedy(&report, "transaction_timeout and statement_timeout = 0").cures);
}

#[test]
fn transaction_timeout_ends_a_busy_transaction() {
    for action in ["hold_snapshot", "open_transaction"] {
        let text = format!(
            "format = 1\nduration = 60\nnode.a.settings.transaction_timeout = '20s'\nworkload.w.node = 'a'\n\
             event = [{{ at = 1, {action} = {{ node = 'a', for = '5min' }} }}]"
        );
        assert_near(figure(&rerun(&Scenario::parse(&text).unwrap()), "node.a.peak_horizon_age_s"), 20.0, 1e-6);
    }
}

#[test]
fn writes_that_stop_for_wraparound_name_the_holder() {
    let text = "format = 1\nduration = '3d'\nnode.a = {}\n\
                workload.w = { node = 'a', table.t.inserts = 1, rate = 20000 }\n\
                event = [{ at = 1, open_transaction = { node = 'a', for = '3d' } }]";
    let headline = Verdict::last(&rerun(&Scenario::parse(text).unwrap())).headline;
    assert_says(&headline, "an open transaction has held VACUUM back for 2.1 billion transactions");
}

#[test]
fn a_synchronous_subscription_gives_4_tps_a_client_until_it_flushes_its_own_commits() {
    let report = run("synchronous-subscriber", &[]);
    assert_near(figure(&report, "workload.orders.mean_tps"), 4.0 * 4.0, 0.15);
    let verdict = Verdict::last(&report);
    assert_eq!(verdict.state, State::Slowed);
    assert_says(&chain(&verdict), "The subscription's own synchronous_commit is off");
    assert_eq!(other_view(&report, 0, "pg_stat_replication").cell("feed", "sync_state"), Some("sync"));
    assert_eq!(remedies(&report)[0].changes, ["subscription.feed.synchronous_commit=local"]);

    let local = run(
        "synchronous-subscriber",
        &[("subscription.feed.synchronous_commit", "local"), ("workload.orders.clients", "64")],
    );
    assert_near(figure(&local, "workload.orders.mean_tps"), 1.0 / 2e-3, 0.05);
    let gone = Verdict::last(&run("synchronous-subscriber", &[("subscription.feed.enabled", "false")]));
    assert_says(&gone.headline, "Commits on server pub hang");
}

#[test]
fn apply_that_waits_for_reads_gains_from_cache_fewer_indexes_or_a_split_but_not_from_iops() {
    let report = run("waits-for-reads", &[]);
    let verdict = Verdict::last(&report);
    assert_eq!((verdict.state, verdict.subscriptions[0].bottleneck), (State::NeverCatchesUp, Bottleneck::Apply));
    assert_says(&verdict.headline, "one page at a time");
    assert!(
        at(&report, "node.sub.reads_per_s", HOUR) < 1_000.0
            && at(&report, "subscription.feed.read_wait_share", HOUR) > 0.95
    );
    let capacity =
        |changes: &[(&str, &str)]| figure(&run("waits-for-reads", changes), "subscription.feed.final_capacity_tps");
    assert_near(capacity(&[("node.sub.storage.iops", "100000")]), capacity(&[]), 1e-6);
    assert!(["32 GB of cache", "Split into 4"].iter().all(|title| remedy(&report, title).cures));
    assert!(
        remedy(&report, "Drop half of the indexes").after.number()
            < report.figure("subscription.feed.final_lag_bytes").unwrap().number()
    );
}

#[test]
fn page_images_make_wal_ten_times_the_changes_and_longer_checkpoints_cut_it() {
    let report = run("page-images", &[]);
    let wal_bytes_per_s = |report: &Report| at(report, "node.pub.wal_bytes_per_s", 600.0);
    let of_changes = wal_bytes_per_s(&run("page-images", &[("node.pub.settings.full_page_writes", "off")]));
    assert_near(wal_bytes_per_s(&report), 10.0 * of_changes, 0.35);
    assert_says(&chain(&Verdict::at(&report, 600.0)), "Full-page images are");
    assert!(report.figure("subscription.feed.slot_lost_s").unwrap().number().is_some());
    let longer = remedy(&report, "A checkpoint every 30 min");
    assert!(longer.cures && wal_bytes_per_s(&rerun(&longer.scenario)) < 0.25 * wal_bytes_per_s(&report));
}

#[test]
fn an_unstreamed_transaction_that_outlasts_wal_sender_timeout_never_arrives() {
    let report = run("sender-timeout", &[]);
    assert_eq!(Verdict::last(&report).state, State::Stalled);
    assert!(logged(&report, "replication timeout").len() > 10);
    assert_eq!(
        at(&report, "subscription.feed.applied_rows", 3.0 * HOUR),
        at(&report, "subscription.feed.applied_rows", HOUR)
    );
    assert!(["wal_sender_timeout = 5min", "streaming = on"].iter().all(|title| remedy(&report, title).cures));
}

#[test]
fn a_consumer_of_quiet_tables_keeps_all_wal_until_it_has_a_heartbeat() {
    let report = run("quiet-consumer", &[]);
    assert_near(figure(&report, "node.pub.peak_retained_wal_bytes"), 48.0 * 4.0 * GB, 0.001);
    assert_eq!(View::replication_slots(&report, 0, DAY).cell("feed", "active"), Some("t"));
    let verdict = Verdict::last(&report);
    assert_says(&verdict.headline, "confirms only the changes that it gets");
    let table_bytes = |t_s| at(&report, "node.pub.table_bytes", t_s);
    let growth_per_hour = 4.0 * GB + (table_bytes(2.0 * DAY) - table_bytes(DAY)) / 24.0;
    let wait_s = verdict.warning(WarningKind::DiskFills).unwrap().in_s.unwrap();
    assert_near(wait_s, (500.0 * GB / growth_per_hour - 48.0) * HOUR, 0.002);
    assert!(remedy(&report, "A heartbeat").after.number().unwrap() < 0.1 * GB);
    let busy = run("quiet-consumer", &[("workload.prices.rate", "1")]);
    assert!(
        figure(&busy, "node.pub.peak_retained_wal_bytes") < 0.1 * GB
            && figure(&busy, "node.capture.final_table_bytes") == 0.0
    );
}

#[test]
fn a_forgotten_slot_stops_writes_after_60_hours_and_the_verdict_sees_it_coming() {
    let report = run("xids-run-out", &[]);
    let stop_s = figure(&report, "node.pub.xids_out_s");
    assert_near(stop_s, 60.0 * HOUR, 0.01);
    assert_eq!((at(&report, "workload.orders.tps", 61.0 * HOUR), logged(&report, "wraparound")), (0.0, vec![stop_s]));
    assert_says(&Verdict::last(&report).headline, "Writes on server pub have stopped");
    let early = Verdict::last(&run("xids-run-out", &[("duration", "1h")]));
    assert_near(HOUR + early.warning(WarningKind::Starved).unwrap().in_s.unwrap(), stop_s, 1e-6);
    assert_eq!(remedy(&report, "Drop feed").after.number(), Some(0.0));
}

#[test]
fn an_upgrade_has_a_time_for_its_copy_a_peak_of_wal_and_a_short_stop_at_the_cut_over() {
    let [before, after] = ["before", "after"].map(|when| run("upgrade", &[("subscription.feed.build_indexes", when)]));
    let copy_s = |report: &Report| figure(report, "subscription.feed.sync_s");
    assert!((10.0 * HOUR..20.0 * HOUR).contains(&copy_s(&before)) && copy_s(&after) < 0.7 * copy_s(&before));
    for report in [&before, &after] {
        // Two tables are copied at a time, and each one's slot keeps the WAL of its own copy.
        assert_near(figure(report, "node.pub.peak_retained_wal_bytes"), 40.0 * GB * copy_s(report) / 2.0 / HOUR, 0.05);
        assert!((copy_s(report)..copy_s(report) + HOUR).contains(&figure(report, "subscription.feed.caught_up_s")));
        assert_eq!(at(report, "subscription.feed.lag_s", 46.0 * HOUR), 0.0);
    }
    // Writes stop for as long as what is left takes to drain: here the rest of the copy.
    let early = run("upgrade", &[("event.cut-over.at", "12h")]);
    let stop_s = Verdict::at(&early, 12.1 * HOUR).subscriptions[0].catches_up_in_s.unwrap();
    assert_near(12.1 * HOUR + stop_s, figure(&early, "subscription.feed.caught_up_s").max(copy_s(&early)), 0.01);
}

#[test]
fn a_queue_under_a_long_query_slows_as_one_hot_row_would() {
    let tps = |changes: &[(&str, &str)]| at(&run("queue-table", changes), "workload.workers.tps", 1_500.0);
    let plain = ("workload.workers.table.jobs.queue", "false");
    assert_near(tps(&[]), tps(&[plain, ("workload.workers.table.jobs.hot_rows", "1")]), 1e-6);
    assert!(tps(&[]) < 0.05 * tps(&[plain]));
    assert_says(&chain(&Verdict::last(&run("queue-table", &[]))), "at the head of queue table jobs");
}

#[test]
fn of_four_idle_sessions_only_the_writer_and_the_one_with_a_snapshot_matter() {
    let report = run("idle-sessions", &[]);
    let holds: Vec<_> = other_view(&report, 0, "pg_stat_activity")
        .rows
        .iter()
        .map(|row| [2, 3].map(|at| !row[at].is_empty()))
        .collect();
    assert_eq!(holds, [[false, false], [false, false], [false, true], [true, false]]);
    assert_says(&chain(&Verdict::last(&report)), "2 have only read at READ COMMITTED, which holds nothing back");
    let age_without = |events: &[&str]| {
        let rest = events.iter().fold(report.scenario.clone(), |scenario, event| scenario.without(event).unwrap());
        figure(&rerun(&rest), "node.main.final_horizon_age_s") / 60.0
    };
    assert_eq!(
        [age_without(&["event.2", "event.1"]), age_without(&["event.3"]), age_without(&["event.4", "event.3"])],
        [56.0, 55.0, 0.0]
    );
}

#[test]
fn clients_that_queue_for_a_row_whose_commit_waits_are_slowed() {
    let report = rerun(&file("locked-commits"));
    assert!(report.run.timelines.unconverged_s.iter().all(|[_, to_s]| *to_s < 10.0));
    assert!(at(&report, "workload.orders.tps", 600.0) < 5_000.0);
    assert_eq!(Verdict::last(&report).state, State::Slowed);
}

#[test]
fn a_synchronous_subscription_at_its_limit_drains_the_backlog_of_its_copy() {
    let report = rerun(&file("locked-commits").with("subscription.feed.copy_data", "true").unwrap());
    assert_eq!(figure(&report, "subscription.feed.final_lag_s"), 0.0);
    assert!(report.run.totals.steps < 2_000, "{}", report.run.totals.steps);
}

#[test]
fn a_cap_that_costs_a_copy_its_slot_says_so() {
    let cap = remedy(&run("big-copy", &[("node.pub.disk_free", "100GB")]), "Cap slots");
    assert_says(&cap.price, "The slot of a table sync worker of subscription feed is lost at ");
}

#[test]
fn a_cap_lies_between_what_is_kept_and_what_fits() {
    const GB: f64 = 1024.0 * 1024.0 * 1024.0;
    let cap_bytes = |report: &Report| {
        let cap = remedy(report, "Cap slots");
        (cap.scenario.model().nodes[0].settings.max_slot_wal_keep_size_bytes.unwrap(), cap)
    };
    let (bytes, cap) = cap_bytes(&run("stalled-slot", &[]));
    assert!((461.0 * GB..800.0 * GB).contains(&bytes), "{}", cap.title);
    assert_eq!(rerun(&cap.scenario).figure("subscription.feed.slot_lost_s").unwrap().number(), None);
    assert_says(&cap.gain, "The disk would fill 4.4 days after the run ends. With this change it ");
    assert_says(&cap.price, "The slot of subscription feed is lost 53 h after the run ends.");
    assert_eq!(cap.promise(), "saves the disk");

    // As an import has it: the WAL is kept from the start, and the disk fills during the run.
    let imported = run("stalled-slot", &[("subscription.feed.backlog", "461GB"), ("node.pub.disk_free", "100GB")]);
    let (bytes, cap) = cap_bytes(&imported);
    assert!((461.0 * GB..561.0 * GB).contains(&bytes), "{}", cap.title);
}
