use pghorizon_sim::model::*;
use pghorizon_sim::output::{Invalidation, Kind, Pool};

use crate::stories::*;

/// Subscriptions that each carry one small table, under PostgreSQL's default limits.
fn many(subscriptions: usize, copy_data: bool, change: impl Fn(&mut Limits, &mut Limits)) -> Model {
    let mut model = pair(30.0, 10.0);
    model.table_sets = vec![TableSet::new(vec![Table { inserts: 1.0, ..Table::new("t", 1.0, 8.0) }]); subscriptions];
    model.workloads = (0..subscriptions).map(|set| workload(PUB, set, load(1.0))).collect();
    let one = |set| Subscription { table_sets: vec![set], copy_data, ..subscription(PUB, SUB) };
    model.subscriptions = (0..subscriptions).map(one).collect();
    let (mut publisher, mut subscriber) = (Limits::POSTGRES, Limits::POSTGRES);
    change(&mut publisher, &mut subscriber);
    (model.nodes[PUB].settings.limits, model.nodes[SUB].settings.limits) = (publisher, subscriber);
    model
}

/// Leaders running, tables not ready, and the first limit that ran out.
fn outcome(model: &Model) -> (f64, f64, Option<Pool>) {
    let run = run(model);
    let last = || run.subscriptions.iter().map(|readings| readings[29]);
    let pool = run.occurrences.iter().find_map(|it| if let Kind::Starved(pool) = it.kind { Some(pool) } else { None });
    (last().map(|it| it.leaders).sum(), last().map(|it| it.tables_pending).sum(), pool)
}

fn roomy(limits: &mut Limits) {
    (limits.max_logical_replication_workers, limits.max_worker_processes) = (20, 24);
}

/// Each as a real PostgreSQL 19 server did.
#[test]
fn pools_starve_workers_and_slots() {
    use Pool::*;
    assert_eq!(outcome(&many(5, false, |_, _| ())), (4.0, 0.0, Some(LogicalWorkers)));
    assert_eq!(outcome(&many(4, true, |_, _| ())), (4.0, 4.0, Some(LogicalWorkers)));
    assert_eq!(outcome(&many(3, true, |_, _| ())), (3.0, 0.0, Some(LogicalWorkers)));
    assert_eq!(
        outcome(&many(8, false, |_, s| s.max_logical_replication_workers = 20)),
        (7.0, 0.0, Some(WorkerProcesses))
    );

    let check = |subscriptions, copy_data, change: fn(&mut Limits, &mut Limits)| {
        outcome(&many(subscriptions, copy_data, |publisher, subscriber| {
            roomy(subscriber);
            change(publisher, subscriber);
        }))
    };
    assert_eq!(check(11, false, |p, _| p.max_wal_senders = 20), (10.0, 0.0, Some(PublisherSlots)));
    assert_eq!(check(11, false, |p, _| *p = Limits::RAISED), (10.0, 0.0, Some(Origins)));
    assert_eq!(check(2, true, |_, s| s.max_active_replication_origins = 2), (2.0, 2.0, Some(Origins)));
    assert_eq!(check(2, true, |p, _| p.max_replication_slots = 2), (2.0, 2.0, Some(PublisherSlots)));
    assert_eq!(check(3, false, |p, _| p.max_wal_senders = 2), (2.0, 0.0, Some(WalSenders)));
    assert_eq!(check(2, false, |_, s| s.max_replication_slots = 0), (2.0, 0.0, None));
}

#[test]
fn retention_without_a_slot_starts_no_worker_and_a_starved_worker_freezes_xmin() {
    let retain = |mut model: Model| {
        model.subscriptions.iter_mut().for_each(|it| it.settings.retain_dead_tuples = true);
        model
    };
    let slotless = retain(many(2, false, |_, s| s.max_replication_slots = 0));
    assert_eq!(outcome(&slotless), (0.0, 0.0, Some(Pool::ConflictSlot)));
    assert_eq!(run(&slotless).nodes[SUB][29].conflict_slot_xmin, 0.0);
    assert_eq!(run(&retain(many(5, false, |_, _| ()))).nodes[SUB][29].conflict_slot_age_s, 30.0);
}

fn big_copy() -> Model {
    let mut model = pair(400.0, 1000.0);
    model.table_sets[0].tables = vec![Table { updates: 1.0, ..Table::new("big", 1_048_576.0, 72.0) }];
    model.subscriptions[0].copy_data = true;
    model.subscriptions[0].settings.copy_bytes_per_s = Some(MB);
    model
}

#[test]
fn a_copy_holds_the_publishers_horizon_and_wal_and_the_leader_pauses_for_its_catch_up() {
    let run = run(&big_copy());
    let sync = &run.table_syncs[0];
    assert_near(sync.copy_finished_s.unwrap(), 100.0, 1e-3);
    // 100,000 transactions of a row and a commit, at 40 µs each.
    assert_near(sync.ready_s.unwrap(), 108.0, 1e-3);
    assert_near(run.nodes[PUB][98].copy_age_s, 99.0, 1e-3);
    assert_near(run.nodes[PUB][98].retained_wal_bytes, run.nodes[PUB][98].wal_position_bytes, 1e-3);
    assert_near(run.totals.peak_lag_s[0], 8.0, 0.01);
}

#[test]
fn a_slot_waits_for_an_open_writer_and_a_broken_copy_starts_again() {
    let mut model = big_copy();
    at(&mut model, 0.0, Action::OpenTransaction { node: PUB, for_s: 20.0, age_s: 0.0 });
    at(&mut model, 70.0, Action::Outage { link: Link::Subscription(0), for_s: 1e-3 });
    let syncs = run(&model).table_syncs;
    assert_eq!((syncs[0].copy_started_s, syncs[0].failed_s), (Some(20.0), Some(70.0)));
    assert_near(syncs[1].copy_finished_s.unwrap(), 175.0, 1e-3);
}

#[test]
fn retention_neither_advances_nor_stops_during_a_sync() {
    let mut model = big_copy();
    model.subscriptions[0].settings.retain_dead_tuples = true;
    model.subscriptions[0].settings.max_retention_duration_s = 20.0;
    let run = run(&model);
    assert_near(run.nodes[SUB][99].conflict_slot_age_s, 100.0, 1e-3);
    assert!(times_s(&run, Kind::RetentionStopped).is_empty() && run.nodes[SUB][399].conflict_slot_age_s < 0.2);
}

#[test]
fn a_copy_outlives_its_leader_and_waits_for_it_to_catch_up() {
    let mut model = big_copy();
    at(&mut model, 90.0, Action::Crash { subscription: 0, for_s: 30.0 });
    let syncs = run(&model).table_syncs;
    assert_eq!(syncs.len(), 1);
    assert_near(syncs[0].copy_finished_s.unwrap(), 100.0, 1e-3);
    assert!(syncs[0].catch_up_started_s.unwrap() >= 120.0);
}

#[test]
fn a_copy_that_outlasts_the_idle_timeout_loses_its_own_slot_and_no_other() {
    let mut model = big_copy();
    let settings = &mut model.nodes[PUB].settings;
    (settings.idle_replication_slot_timeout_s, settings.checkpoint_timeout_s) = (40.0, 30.0);
    let run = run(&model);
    assert_near(times_s(&run, Kind::CopySlotLost(Invalidation::IdleTimeout))[0], 57.0, 1e-3);
    let end = run.subscriptions[0][399];
    assert_eq!((end.tables_pending, end.sync_workers, end.leaders, end.slot_lost), (1.0, 0.0, 1.0, 0.0));
}

#[test]
fn a_copy_pays_for_rows_indexes_and_reads_and_a_row_filter_spares_all_but_the_scan() {
    let ready_s = |change: &dyn Fn(&mut Model)| {
        let mut model = big_copy();
        (model.machine.copy_index_us, model.machine.index_build_us) = (5.0, 1.0);
        (model.subscriptions[0].settings.copy_bytes_per_s, model.workloads[0].settings.clients) = (None, 0);
        model.table_sets[0].tables[0] = Table { indexes: 2, ..Table::new("big", 1e7, 72.0) };
        change(&mut model);
        run(&model).table_syncs[0].ready_s.unwrap_or(f64::INFINITY)
    };
    // 4 µs a row, 2 µs for its 100 bytes, and 5 or 1 for each index.
    assert_near(ready_s(&|_| ()), 160.0, 1e-3);
    assert_near(ready_s(&|model| model.subscriptions[0].settings.index_build = IndexBuild::AfterCopy), 80.0, 1e-3);
    assert_near(ready_s(&|model| model.subscriptions[0].row_filter = 0.25), 40.0, 1e-3);
    assert_near(ready_s(&|model| model.subscriptions[0].row_filter = 1e-6), 2.0, 0.02);
    let small_cache = Storage { cache_bytes: Some(100.0 * MB), read_latency_s: 1e-3, ..Storage::default() };
    assert_eq!(ready_s(&|model| model.nodes[SUB].settings.storage = small_cache), f64::INFINITY);
}
