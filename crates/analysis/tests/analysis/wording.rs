//! Sentences that must stay true when a load is light, absent or unchanging.

use pghorizon_analysis::{Report, Verdict, server_log};
use pghorizon_scenario::Scenario;
use pghorizon_sim::output::{NodeReading, Reading, SubscriptionReading, WorkloadReading};

use crate::support::*;

const RATE: &str = "workload.orders.rate";

#[track_caller]
fn cause(report: &Report, topic: &str) -> String {
    Verdict::last(report).causes.into_iter().find(|cause| cause.topic == topic).expect(topic).text
}

#[test]
fn reads_explain_an_idle_cpu_only_while_apply_is_busy() {
    let apply = |rate| cause(&run("waits-for-reads", &[(RATE, rate)]), "Apply");
    let reads = "of its working time reading pages from disk one at a time";
    assert_says(&apply("0"), "so it is 0% busy");
    for rate in ["0", "20"] {
        assert!(apply(rate).ends_with(&format!("{reads}.")), "{}", apply(rate));
    }
    for rate in ["230", "600"] {
        assert_says(&apply(rate), &format!("{reads}, so the CPU looks idle"));
    }
}

#[test]
fn commit_waits_are_a_share_of_the_working_time_of_apply_alone() {
    let slow_commits = with_slow_commits("10");
    assert_says(&cause(&report(&slow_commits), "Apply"), "of its working time waiting for its own commits");
    let narrow = report(&slow_commits.with("subscription.feed.bandwidth", "10kB/s").unwrap());
    assert!(narrow.run.subscriptions[0].last().unwrap().commit_wait_share > 0.5);
    assert!(!cause(&narrow, "Network").contains("commits"));
}

fn with_slow_commits(rate: &str) -> Scenario {
    let flushes = [("subscription.feed.synchronous_commit", "on"), ("node.sub.storage.flush_latency", "10ms")];
    scenario("collapse", &[RETENTION_OFF, (RATE, rate)]).with_all(flushes).unwrap()
}

#[test]
fn a_subscription_that_gets_no_transactions_claims_no_throughput() {
    let text = "format = 1
        duration = 60
        node = { pub = {}, sub = {} }
        workload.orders = { node = 'pub', rate = 100, table.items = { rows = 1000 } }
        subscription.feed = { from = 'pub', to = 'sub', workloads = ['orders'] }";
    let report = report(&Scenario::parse(text).unwrap());
    assert_eq!(cause(&report, "Apply"), "Subscription feed has nothing to apply.");
}

#[test]
fn a_backlog_that_does_not_change_is_steady() {
    assert_says(&cause(&run("xids-run-out", &[]), "Backlog"), "Their number is steady.");
}

#[test]
fn a_backlog_of_no_transaction_or_one_has_no_oldest_and_no_trend() {
    let backlog = |rate| {
        let disabled = [(RATE, rate), ("duration", "100s"), ("subscription.feed.enabled", "false")];
        cause(&run("waits-for-reads", &disabled), "Backlog")
    };
    assert_eq!(backlog("0.001"), "No transaction is waiting to be applied.");
    assert_eq!(backlog("0.01"), "One transaction is waiting to be applied.");
    assert_says(&backlog("0.02"), "2 transactions are waiting to be applied, the oldest for 100 s. Their number grows");
}

#[test]
fn an_event_gives_the_place_of_a_subscription_in_its_split_and_the_log_only_its_name() {
    let cut = |parts| report(&with_outage(&paced(100.0, &[("subscription.feed.split", parts)]), 10.0, 90.0));
    let told = |report: &Report, part| report.events().into_iter().find(|event| event.part == part).unwrap().text;
    let split = cut("4");
    assert_says(&told(&split, Some(2)), "subscription feed_2 (3 of 4) ");
    assert!(!told(&cut("1"), None).contains('('));
    let log = format!("{:?}", server_log(&split));
    assert!(log.contains("feed_2") && !log.contains("3 of 4"));
}

#[test]
fn series_speak_of_dead_rows() {
    fn meanings<R: Reading>() -> String {
        R::METRICS.iter().map(|metric| metric.meaning).collect()
    }
    let all = [meanings::<NodeReading>(), meanings::<WorkloadReading>(), meanings::<SubscriptionReading>()].concat();
    assert!(!all.contains("dead versions") && !all.contains("dead row versions"));
}
