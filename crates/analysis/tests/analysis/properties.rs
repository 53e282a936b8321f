//! Whatever is done to a scenario, what is said about it stays sound.

use pghorizon_analysis::{Report, State, Verdict, View, compare, remedies, server_log};
use pghorizon_scenario::Scenario;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::support::scenario;

/// Paths with everyday values and extreme ones.
const VALUES: &[(&str, &[&str])] = &[
    ("workload.orders.clients", &["0", "1", "4", "500"]),
    ("workload.orders.rate", &["0", "0.01", "2000", "5000"]),
    ("workload.orders.scale", &["1", "1000"]),
    ("workload.orders.script", &["select-only", "simple-update"]),
    ("workload.orders.cycle.period", &["20s", "1d"]),
    ("workload.local.clients", &["0", "90"]),
    ("workload.local.rate", &["0", "50"]),
    ("workload.report", &["{ node = 'replica', script = 'select-only', clients = 2 }"]),
    ("subscription.back", &["{ from = 'sub', to = 'pub', workloads = ['local'], origin = 'none' }"]),
    ("subscription.feed.workloads", &["[]"]),
    ("subscription.feed.split", &["2", "5"]),
    ("subscription.feed.enabled", &["false", "true"]),
    ("subscription.feed.copy_data", &["true"]),
    ("subscription.feed.backlog", &["1kB", "50GB"]),
    ("subscription.feed.retain_dead_tuples", &["false", "true"]),
    ("subscription.feed.max_retention_duration", &["1ms", "10s"]),
    ("subscription.feed.latency", &["3s"]),
    ("subscription.feed.bandwidth", &["1kB/s"]),
    ("node.sub.patches", &["['parallel-apply-v23']", "['retention-first-draft']"]),
    ("node.sub.settings.max_logical_replication_workers", &["0", "1"]),
    ("node.sub.settings.max_sync_workers_per_subscription", &["0"]),
    ("node.pub.settings.max_slot_wal_keep_size", &["0", "64MB"]),
    ("node.pub.disk_free", &["0", "100MB", "1TB"]),
    ("node.sub.disk_free", &["10MB"]),
    ("standby.replica.connected", &["false", "true"]),
    ("standby.replica.settings.hot_standby_feedback", &["true"]),
    ("standby.replica.settings.recovery_min_apply_delay", &["1h"]),
];

const FAULTS: &[&[(&str, &str)]] = &[
    &[("outage.subscription", "feed"), ("outage.for", "20s")],
    &[("crash.subscription", "feed"), ("crash.for", "1h")],
    &[("drop.subscription", "feed")],
    &[("hold_snapshot.node", "sub"), ("hold_snapshot.for", "40s")],
    &[("hold_snapshot.node", "replica"), ("hold_snapshot.for", "1d")],
    &[("open_transaction.node", "pub"), ("open_transaction.for", "30s")],
    &[("big_transaction.workload", "orders"), ("big_transaction.rows", "1000000")],
];

fn scenarios() -> impl Strategy<Value = Scenario> {
    let value = select(VALUES).prop_flat_map(|(path, values)| (Just(path), select(values)));
    let at_s = || (0..=120).prop_map(f64::from);
    let edits = (
        prop::collection::vec(value.clone(), 0..8),
        prop::collection::vec((at_s(), value), 0..4),
        prop::collection::vec((at_s(), select(FAULTS)), 0..3),
    );
    // An edit that the scenario refuses is skipped.
    edits.prop_map(|(values, changes, faults)| {
        let start = scenario("collapse", &[("duration", "2min"), ("standby.replica", "{ of = 'pub' }")]);
        let set = values.into_iter().fold(start, |s, (path, value)| s.with(path, value).unwrap_or(s));
        let changed = changes.into_iter().fold(set, |s, (t_s, change)| s.with_all_at(t_s, &[change]).unwrap_or(s));
        faults.into_iter().fold(changed, |s, (t_s, fault)| s.add_event(t_s, fault).unwrap_or(s))
    })
}

/// All that is said of a report, at each of its readings.
pub fn assert_reads_cleanly(report: &Report) {
    let mut said = format!("{:?}", server_log(report)).replace("information", "");
    for &t_s in &report.run.t_s {
        let verdict = Verdict::at(report, t_s);
        let sentences: Vec<_> = verdict.headline.split_inclusive(". ").map(str::trim_end).collect();
        let is_whole = |it: &&str| it.starts_with(char::is_uppercase) && it.ends_with('.') && !it.ends_with("..");
        assert!((1..=5).contains(&sentences.len()) && sentences.iter().all(is_whole), "{}", verdict.headline);
        for feed in &verdict.subscriptions {
            let hopeless = matches!(feed.state, State::NeverCatchesUp | State::Collapsed);
            assert!(!(hopeless && feed.copes()) && (feed.state != State::KeepsUp || feed.copes()), "{feed:?}");
        }
        said += &format!("{verdict:?}");
        for node in 0..report.model().nodes.len() {
            let views = [View::replication_slots, View::stat_subscription].map(|view| view(report, node, t_s).rows);
            said += &format!("{views:?}").replace("\"-", "\"");
        }
    }
    for remedy in remedies(report) {
        let after = Report::new(&remedy.scenario, Some(report.interval_s)).unwrap();
        assert_eq!(after.figure(&remedy.output.path), Ok(remedy.after), "{}", remedy.title);
        said += &[remedy.title, remedy.gain, remedy.price, compare(report, &after).concat()].concat();
    }
    for flaw in ["NaN", " inf", "\"inf", " -", "\"-"] {
        let around =
            |at: usize| &said[said.floor_char_boundary(at.saturating_sub(150))..said.ceil_char_boundary(at + 30)];
        assert_eq!(said.find(flaw).map(around), None, "{}", report.scenario.text());
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(24, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        max_shrink_iters: 100,
        ..ProptestConfig::default()
    })]

    #[test]
    fn verdicts_views_and_remedies_are_sound(scenario in scenarios()) {
        assert_reads_cleanly(&Report::new(&scenario, Some(10.0)).unwrap());
    }

    #[test]
    fn the_interval_does_not_change_the_summary(scenario in scenarios(), interval_s in 0.3..200.0) {
        let [own, other] = [None, Some(interval_s)].map(|interval_s| Report::new(&scenario, interval_s).unwrap());
        prop_assert_eq!(own.summary(), other.summary());
    }
}
