//! Page images, HOT updates and reads.

use pghorizon_sim::model::*;

use crate::stories::*;

/// Single updates of 10,000 pages of 32 rows, at 100 TPS.
fn updating(change: impl Fn(&mut Model)) -> pghorizon_sim::Run {
    let mut model = pair(600.0, 100.0);
    model.nodes[PUB].settings.full_page_writes = true;
    model.table_sets[0].tables = vec![Table { updates: 1.0, fillfactor: 90.0, ..Table::new("t", 320_000.0, 200.0) }];
    change(&mut model);
    run(&model)
}

#[test]
fn each_page_is_imaged_once_in_a_checkpoints_interval_which_more_wal_shortens() {
    let end = |change: fn(&mut NodeSettings)| updating(|model| change(&mut model.nodes[PUB].settings)).nodes[PUB][599];
    let image_bytes_per_s = |interval_s: f64| 10_000.0 * 7_320.0 * (1.0 - (-0.01 * interval_s).exp()) / interval_s;
    assert_near(end(|_| ()).image_bytes_per_s, image_bytes_per_s(300.0), 1e-6);
    assert_eq!(end(|it| it.full_page_writes = false).image_bytes_per_s, 0.0);

    // Of four segments, two are written before a checkpoint begins.
    let early = end(|it| it.max_wal_size_bytes = 64.0 * MB);
    assert_near(early.checkpoint_interval_s * early.wal_bytes_per_s, 32.0 * MB, 1e-4);
    assert_near(early.image_bytes_per_s, image_bytes_per_s(early.checkpoint_interval_s), 1e-6);
}

#[test]
fn a_held_horizon_turns_hot_updates_into_index_writes() {
    let wal_bytes_per_s = |held_s| {
        let run = updating(|model| {
            (model.table_sets[0].tables[0].indexes, model.nodes[PUB].settings.full_page_writes) = (5, false);
            at(model, 0.0, Action::HoldSnapshot { server: Server::Node(PUB), for_s: held_s, age_s: 0.0 });
        });
        run.nodes[PUB][599].wal_bytes_per_s
    };
    // A lock's record, and an entry in each of six indexes.
    assert_near(wal_bytes_per_s(600.0) - wal_bytes_per_s(0.0), 100.0 * (56.0 + 6.0 * 78.0), 0.01);
}

#[test]
fn apply_reads_one_page_at_a_time_and_a_split_gains_only_up_to_the_iops() {
    let applied_tps = |parts, iops| {
        let run = updating(|model| {
            model.workloads[0].settings.rate_tps = Some(10_000.0);
            (model.table_sets[0].tables[0].rows, model.subscriptions[0].split.parts) = (1e10, parts);
            model.nodes[SUB].settings.storage =
                Storage { cache_bytes: Some(MB), read_latency_s: 1e-3, iops, ..Storage::default() };
            model.workloads.pop();
        });
        run.subscriptions[0][599].applied_tps
    };
    // A leaf and a heap page, and 80 µs of work.
    assert_near(applied_tps(1, None), 1.0 / 2.08e-3, 0.01);
    assert_near(applied_tps(1, Some(1e5)), applied_tps(1, None), 1e-6);
    assert_near(applied_tps(8, None), 8.0 / 2.08e-3, 0.01);
    assert_near(applied_tps(8, Some(3_000.0)), 1_500.0, 0.01);
}
