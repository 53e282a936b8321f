//! Kinds of answer that a run could disprove, each on a scenario that invites the mistake.

use pghorizon_analysis::{Advice, Holder, Remedy, RemedyKind, Report, State, Verdict, WarningKind, remedies};
use pghorizon_scenario::Scenario;

use crate::support::*;

const DAY: f64 = 24.0 * HOUR;

fn last(scenario: &Scenario) -> Verdict {
    Verdict::last(&report(scenario))
}

/// A time in the summary of a longer run, counted from the end of the scenario's own.
fn later_s(scenario: &Scenario, duration: &str, path: &str) -> f64 {
    figure(&report(&scenario.with("duration", duration).unwrap()), path) - scenario.model().duration_s
}

fn offered(report: &Report, kind: RemedyKind) -> Option<Remedy> {
    remedies(report).into_iter().find(|remedy| remedy.kind == kind)
}

#[test]
fn the_highest_input_under_retention_is_a_number() {
    assert_says(&last(&file("nan-headline")).headline, "the load must stay under 1,000 TPS");
}

#[test]
fn a_run_that_ends_in_an_outage_forecasts_the_catch_up() {
    let scenario = file("never-mid-outage");
    let wait_s = last(&scenario).subscriptions[0].catches_up_in_s.unwrap();
    assert_near(wait_s, later_s(&scenario, "1h", "subscription.feed.caught_up_s"), 1e-6);
    assert_near(600.0 + wait_s, 12.0 * 60.0, 0.05);
    assert!(remedies(&report(&scenario)).iter().all(|remedy| !remedy.gain.contains("not catch up")));
}

#[test]
fn a_table_that_stops_growing_fills_no_disk() {
    let warnings = last(&file("disk-never-fills")).warnings;
    assert!(warnings.iter().all(|warning| !warning.text.contains("disk")), "{warnings:?}");
}

#[test]
fn a_disk_whose_growth_slows_fills_when_a_longer_run_says() {
    let scenario = file("disk-too-soon");
    let wait_s = last(&scenario).warning(WarningKind::DiskFills).unwrap().in_s.unwrap();
    assert_near(wait_s, later_s(&scenario, "200d", "node.sub.disk_full_s"), 0.02);
    assert_near(wait_s, 141.0 * DAY, 0.05);
}

#[test]
fn a_drain_that_speeds_up_ends_when_a_longer_run_says() {
    let scenario = file("catch-up-too-late").with("subscription.other.backlog", "4GB").unwrap();
    let wait_s = last(&scenario).subscriptions[1].catches_up_in_s.unwrap();
    assert_near(wait_s, later_s(&scenario, "3h", "subscription.other.caught_up_s"), 1e-6);
    assert_near(wait_s, 39.0 * 60.0, 0.1);
}

#[test]
fn what_cannot_be_seen_is_not_called_never() {
    let fast_cycle = [RETENTION_OFF, ("workload.orders.cycle.period", "30s"), ("workload.orders.cycle.trough", "0.9")];
    let verdict = last(&paced(6_000.0, &fast_cycle).with("node.pub.disk_free", "100TB").unwrap());
    assert_says(&verdict.headline, "does not catch up within");
    assert!(verdict.subscriptions[0].looked_ahead_s.unwrap() > 600.0 && verdict.label() == "Stays behind");
    assert!(
        verdict.warnings.iter().any(|warning| warning.text.starts_with("No disk fills and no slot is lost within"))
    );

    let steady = last(&paced(6_000.0, &[RETENTION_OFF]));
    assert_eq!((steady.label(), steady.subscriptions[0].looked_ahead_s), ("Never catches up", None));
}

#[test]
fn keeping_up_in_the_trough_is_no_all_clear_if_the_peak_collapses_it() {
    let night = [("workload.orders.cycle", "{ period = '1d', peak_at = '12h', trough = 0.2 }")];
    let scenario = paced(6_000.0, &night);
    let verdict = last(&scenario);
    let wait_s = verdict.subscriptions[0].falls_behind_in_s.unwrap();
    assert_eq!((verdict.state, verdict.label()), (State::KeepsUp, "Keeps up for now"));
    assert_says(&verdict.headline, "it falls behind");
    let day = report(&scenario.with("duration", "1d").unwrap());
    let lag_s = |share: f64| at(&day, "subscription.feed.lag_s", 600.0 + share * wait_s);
    assert!(lag_s(0.95) == 0.0 && lag_s(1.05) > 60.0);
}

#[test]
fn the_holder_is_the_transaction_and_not_a_younger_snapshot() {
    let report = report(&file("wrong-holder"));
    let verdict = Verdict::at(&report, 330.0);
    assert_eq!(verdict.horizons[0].holder, Some(Holder::OpenTransaction));
    assert_says(&verdict.headline, "an open transaction holds back the xmin horizon of server pub by 5.3 min");
}

#[test]
fn two_way_replication_that_keeps_up_has_no_lag_in_bytes() {
    let report = report(&file("two-way-lag-bytes"));
    assert_eq!(["ab", "ba"].map(|name| figure(&report, &format!("subscription.{name}.final_lag_bytes"))), [0.0; 2]);
}

#[test]
fn a_verdict_is_the_same_at_any_interval() {
    let verdict = |interval_s| Verdict::last(&Report::new(&scenario("collapse", &[]), Some(interval_s)).unwrap());
    assert_eq!(verdict(600.0), verdict(1.0));
    assert_says(&verdict(600.0).headline, "loses 86%");
}

#[test]
fn a_headline_in_the_trough_names_the_peak_too() {
    let headline = last(&file("daily-peak")).headline;
    assert_says(&headline, "At the peak, 14 h into each load cycle, it gets 1,500 TPS");
}

#[test]
fn headroom_counts_the_outages_of_the_scenario() {
    let split = scenario("trap", &[("subscription.feed.split", "3")]);
    let headroom = last(&split).subscriptions[0].headroom.unwrap();
    let copes = |more: f64| {
        last(&split.with("workload.orders.rate", &(4_000.0 * (1.0 + more)).to_string()).unwrap()).subscriptions[0]
            .copes()
    };
    assert!(headroom > 0.05 && copes(0.9 * headroom) && !copes(headroom + 0.02), "{headroom}");
}

#[test]
fn a_split_with_more_parts_than_it_needs_is_narrowed() {
    let report = run("split-15", &[]);
    let [remedy] = &remedies(&report)[..] else { panic!("one remedy is expected") };
    assert_eq!(
        (remedy.title.as_str(), remedy.cures, remedy.splits_transactions()),
        ("Split into 4, not 15", true, false)
    );
    assert_says(&remedy.gain, "Mean throughput of workload local rises");
    assert_says(&remedy.gain, "Mean throughput of workload orders rises");
    assert!(Verdict::last(&report).subscriptions[0].highest_input_tps < 60_000.0);
}

#[test]
fn a_slow_drain_is_measured_by_when_it_ends() {
    let split = offered(&run("backlog-drain", &[]), RemedyKind::Split).unwrap();
    assert_eq!(
        (split.title.as_str(), split.output.path.as_str()),
        ("Split into 4 subscriptions", "subscription.feed.caught_up_s")
    );
    assert!(split.after.number().unwrap() < 2.0 * HOUR);
}

#[test]
fn every_raised_limit_is_stated_and_no_remedy_rides_on_one() {
    let offers = remedies(&run("copies-take-turns", &[]));
    assert!(offers.iter().all(|remedy| ![RemedyKind::ParallelWorkers, RemedyKind::SyncWorkers].contains(&remedy.kind)));
    assert_eq!(offers[0].changes, ["node.sub.settings.max_logical_replication_workers=6"]);
    for remedy in &offers {
        for (setting, size) in remedy.changes.iter().filter_map(|it| it.split_once(".settings.")?.1.split_once('=')) {
            assert_says(&remedy.price, &format!("{setting} = {size}"));
        }
    }
}

#[test]
fn a_price_names_whatever_gets_worse() {
    let streaming = offered(&run("huge-transaction", &[]), RemedyKind::Streaming).unwrap();
    assert_says(&streaming.price, "Peak xmin horizon age of server sub rises from 11 min to 20 min");
}

#[test]
fn a_loss_is_measured_against_the_run_without_the_holder() {
    let slowdown = Verdict::at(&run("report-on-standby", &[]), 360.0).slowdowns.remove(0);
    let without = report(&scenario("report-on-standby", &[]).without("event.report").unwrap());
    assert_near(slowdown.unheld_tps, at(&without, "workload.jobs.tps", 360.0), 0.001);
    assert_near(slowdown.unheld_tps, 17_891.0, 0.001);
}

#[test]
fn easing_the_load_lessens_a_starting_backlog_by_either_measure() {
    let before = run("idle-yet-behind", &[]);
    let ease = offered(&before, RemedyKind::EaseLoad).unwrap();
    assert_says(&ease.gain, "Final WAL lag of subscription feed falls");
    let lag_s = |report: &Report| figure(report, "subscription.feed.final_lag_s");
    assert!(lag_s(&report(&ease.scenario)) <= 1.001 * lag_s(&before));
}

/// The collapse, and a second pair of servers on a host of its own.
fn two_pairs(rate_tps: f64) -> Scenario {
    let parts = [
        ("node.pub2", "{ host = 'b' }".to_owned()),
        ("node.sub2", "{ host = 'b', settings = { track_commit_timestamp = true } }".into()),
        ("workload.orders2", format!("{{ node = 'pub2', scale = 60, rate = {rate_tps} }}")),
        ("workload.local2", "{ node = 'sub2', scale = 60, clients = 15 }".into()),
        (
            "subscription.feed2",
            "{ from = 'pub2', to = 'sub2', workloads = ['orders2'], copy_data = false, retain_dead_tuples = true }"
                .into(),
        ),
    ];
    parts.iter().fold(scenario("collapse", &[]), |scenario, (path, table)| scenario.with(path, table).unwrap())
}

#[test]
fn each_of_two_collapsed_pairs_has_its_own_verdict_and_remedies() {
    let report = report(&two_pairs(8_000.0));
    let verdict = Verdict::last(&report);
    let states: Vec<_> = verdict.subscriptions.iter().map(|feed| (feed.state, feed.near_cliff)).collect();
    assert_eq!(states, [(State::Collapsed, false), (State::Collapsed, true)]);
    assert_says(&verdict.headline, "Meanwhile, subscription feed2 has collapsed");
    assert!(!verdict.headline.contains("close call") && verdict.subscriptions[1].headline.contains("close call"));

    let advice = Advice::new(&report);
    for (feed, workload) in [("feed", "local"), ("feed2", "local2")] {
        let split =
            advice.remedies.iter().find(|remedy| remedy.title.starts_with(&format!("Split {feed} into"))).unwrap();
        assert_eq!(split.output.path, format!("workload.{workload}.mean_tps"));
        assert_says(&split.gain, &format!("and subscription {feed} keeps up, but"));
    }
}

#[test]
fn two_backlogs_that_hold_one_subscribers_slot_are_cured_together() {
    let one_subscriber = two_pairs(12_000.0).with("subscription.feed2.to", "sub").unwrap();
    let offers = remedies(&report(&one_subscriber));
    let together = offers.iter().find(|remedy| remedy.title.starts_with("Split feed and feed2 into")).unwrap();
    assert!(together.cures && together.output.path == "workload.local.mean_tps");
}

#[test]
fn what_can_be_done_today_comes_first() {
    let mut with_patch = 0;
    for (name, scenario) in every_preset() {
        let unreleased: Vec<_> = remedies(&report(&scenario)).iter().map(|it| it.kind.is_unreleased()).collect();
        assert!(unreleased.is_sorted() && unreleased.first() != Some(&true), "{name}");
        with_patch += usize::from(unreleased.contains(&true));
    }
    assert!(with_patch >= 5);
}
