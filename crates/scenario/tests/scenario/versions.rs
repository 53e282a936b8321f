//! What each version of PostgreSQL has, and does by default.

use pghorizon_scenario::Scenario;
use pghorizon_sim::model::Streaming;

use crate::{assert_refused, parse, with};

const PAIR: &str = r#"
format = 1
duration = "1min"
node = { pub = {}, sub = {} }
workload.w = { node = "pub" }
subscription.s = { from = "pub", to = "sub", workloads = ["w"] }
event = [{ at = "1s", vacuum = { node = "pub" } }]
"#;

fn on(version: u32) -> Scenario {
    with(&parse(PAIR), &format!("node.pub.version={version}; node.sub.version={version}")).unwrap()
}

#[test]
fn what_a_version_lacks_is_refused_with_the_version_that_brought_it() {
    for (since, change) in [
        (15, "subscription.s.disable_on_error=true"),
        (15, "subscription.s.split=2"),
        (15, "subscription.s.row_filter=0.5"),
        (15, "event.1.skip.subscription=s"),
        (16, "subscription.s.origin=none"),
        (16, "subscription.s.streaming=parallel"),
        (16, "event.1.set.subscription.s.streaming=parallel"),
        (16, "node.sub.settings.max_parallel_apply_workers_per_subscription=4"),
        (17, "node.pub.settings.transaction_timeout=1min"),
        (18, "node.pub.settings.idle_replication_slot_timeout=1h"),
        (18, "node.pub.settings.autovacuum_vacuum_max_threshold=5"),
        (18, "event.1.set.node.sub.settings.max_active_replication_origins=5"),
        (19, "subscription.s.max_retention_duration=1min"),
    ] {
        with(&on(since), change).expect(change);
        assert_refused(with(&on(since - 1), change), &format!("is new in PostgreSQL {since}"));
    }
    with(&on(14), "subscription.s.split=2; subscription.s.split_by=table; subscription.s.origin=any").unwrap();
}

#[test]
fn each_version_has_its_own_defaults() {
    let streaming = |scenario: Scenario| scenario.model().subscriptions[0].settings.streaming;
    assert_eq!([17, 18].map(on).map(streaming), [Streaming::Off, Streaming::Parallel]);
    assert_eq!(streaming(with(&on(19), "node.pub.version=15").unwrap()), Streaming::On);

    let subscriber = |version| {
        with(&on(version), "limits=default; node.sub.settings.max_replication_slots=3").unwrap().model().nodes[1]
            .settings
            .clone()
    };
    let differences = [17, 18]
        .map(subscriber)
        .map(|it| (it.limits.max_active_replication_origins, it.autovacuum_vacuum_max_threshold));
    assert_eq!(differences, [(3, None), (10, Some(1e8))]);
}

#[test]
fn a_consumer_only_reads_a_slot() {
    let consumer = with(&on(19), "node.sub.consumer=true").unwrap();
    assert!(!consumer.model().subscriptions[0].copy_data);
    assert_refused(with(&consumer, "subscription.s.retain_dead_tuples=true"), "has no rows to retain");
    assert_refused(with(&consumer, "subscription.s.copy_data=true"), "has no tables to copy into");
    assert_refused(with(&consumer, r#"workload.local={ node = "sub" }"#), "runs no workload");
}
