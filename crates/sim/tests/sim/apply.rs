use pghorizon_sim::model::*;

use crate::stories::*;

fn capacity_tps(change: impl Fn(&mut Model)) -> f64 {
    let mut model = pair(10.0, 100.0);
    change(&mut model);
    run(&model).subscriptions[0][9].capacity_tps
}

fn with_workers(model: &mut Model, patch: Option<ParallelApply>, workers: u32) {
    model.nodes[SUB].settings.patches.parallel_apply = patch;
    model.nodes[SUB].settings.max_parallel_apply_workers_per_subscription = workers;
}

#[test]
fn a_backlog_drains_at_the_spare_capacity() {
    let mut model = pair(200.0, 4000.0);
    model.subscriptions[0].backlog_bytes = 100_000.0 * fix_wal(&mut model);
    let run = run(&model);
    assert_near(run.totals.caught_up_s[0].unwrap(), 100.0, 1e-3);
    assert_near(run.subscriptions[0][0].published_tps, 4000.0, 1e-6);
    assert_near(run.subscriptions[0][0].applied_tps, 5000.0, 1e-6);
}

#[test]
fn parallel_workers_are_no_plain_multiplier() {
    assert_near(capacity_tps(|model| with_workers(model, None, 8)), 5000.0, 1e-9);
    assert_near(capacity_tps(|model| with_workers(model, Some(ParallelApply::V1), 2)), 9900.0, 0.01);
    // The leader hands out five messages at 10 µs each.
    assert_near(capacity_tps(|model| with_workers(model, Some(ParallelApply::V1), 64)), 20_000.0, 1e-9);
    let one_branch = capacity_tps(|model| {
        model.table_sets[0] = TableSet::pgbench(Script::TpcbLike, 1.0);
        with_workers(model, Some(ParallelApply::V1), 8);
    });
    assert_near(one_branch, 5000.0, 1e-9);
    assert!(capacity_tps(|model| with_workers(model, Some(ParallelApply::V23), 8)) < 5000.0);
}

#[test]
fn a_split_is_as_slow_as_its_fullest_part() {
    let split = |by, skew| capacity_tps(|model| model.subscriptions[0].split = Split { parts: 4, by, skew });
    let even = split(SplitBy::Remainder, 0.0);
    // One row in four, and a commit for 58% of the transactions.
    assert_near(even, 1e6 / (40.0 * (1.0 + 1.0 - 0.75 * 0.75 * 0.75)), 1e-9);
    assert_near(split(SplitBy::Table, 0.0), 1e6 / 80.0, 1e-9);
    assert!(split(SplitBy::Remainder, 0.5) < 0.6 * even);
}

#[test]
fn a_split_by_range_sends_all_new_keys_to_its_last_part() {
    let mut model = pair(10.0, 100.0);
    model.table_sets[0].tables = vec![Table { inserts: 1.0, ..Table::new("log", 1000.0, 50.0) }];
    model.subscriptions[0].split = Split { parts: 3, by: SplitBy::Range, skew: 0.0 };
    let rows: Vec<f64> = run(&model).parts[0].iter().map(|part| part[9].applied_rows.round()).collect();
    assert_eq!(rows, [0.0, 0.0, 1000.0]);
}

#[test]
fn the_slowest_of_decoding_network_and_apply_sets_the_throughput() {
    // Four rows and a commit are each decoded, and then sent.
    assert_near(capacity_tps(|model| model.machine.decode_row_us = 1000.0), 100.0, 1e-3);
    let mut model = pair(10.0, 4000.0);
    model.subscriptions[0].settings.network_bytes_per_s = Some(MB);
    assert_near(run(&model).subscriptions[0][9].sent_bytes_per_s, MB, 1e-6);
}

#[test]
fn small_commits_queue_behind_a_big_transaction_unless_it_is_streamed_to_a_worker() {
    let peak_lag_s = |streaming| {
        let mut model = pair(200.0, 100.0);
        model.machine.apply_version_ns = 0.0;
        model.subscriptions[0].settings.streaming = streaming;
        at(&mut model, 10.0, Action::BigTransaction { workload: 0, rows: 1e6, for_s: Some(30.0) });
        run(&model).totals.peak_lag_s[0]
    };
    assert_near(peak_lag_s(Streaming::On), 40.0, 0.01);
    assert_near(peak_lag_s(Streaming::Parallel), 10.0, 0.02);
}

#[test]
fn a_cascade_passes_changes_on_unless_it_asks_for_local_ones_only() {
    let applied_tps = |local_origin_only| {
        let mut model = pair(10.0, 8000.0);
        model.nodes.push(node("leaf"));
        model.subscriptions.insert(0, Subscription { local_origin_only, ..subscription(SUB, 2) });
        run(&model).subscriptions[0][9].applied_tps
    };
    assert_near(applied_tps(false), 5000.0, 1e-6);
    assert_eq!(applied_tps(true), 0.0);
}

#[test]
fn two_way_replication_carries_each_sides_own_changes() {
    let mut model = pair(10.0, 1000.0);
    model.workloads[1] = workload(SUB, 0, load(300.0));
    model.subscriptions = [(PUB, SUB), (SUB, PUB)]
        .map(|(from, to)| Subscription { local_origin_only: true, ..subscription(from, to) })
        .to_vec();
    let run = run(&model);
    assert_near(run.subscriptions[0][9].applied_tps, 1000.0, 1e-6);
    assert_near(run.subscriptions[1][9].applied_tps, 300.0, 1e-6);
}

#[test]
fn clients_share_the_cores() {
    let mut model = pair(10.0, 0.0);
    model.machine.cores = 2.0;
    assert_near(run(&model).workloads[1][9].tps, 2.0 / 0.7e-3, 1e-6);
}
