//! Every field moves an output, in a scenario where PostgreSQL says that it should.

use std::collections::BTreeSet;

use pghorizon_scenario::{Scenario, fields};
use pghorizon_sim::output::Reading;
use pghorizon_sim::{Machine, Options, Run};

use crate::{parse, with};

/// Apply keeps up here, with retention on. A case changes whatever else it needs.
const HEALTHY: &str = r#"
format = 1
duration = "3min"
node = { pub = {}, sub = { settings = { track_commit_timestamp = true } }, spare = {} }
standby = { r = { of = "pub" }, r2 = { of = "pub" } }
workload.w = { node = "pub", scale = 10, clients = 2 }
workload.local = { node = "sub", clients = 4 }
workload.own = { node = "pub", clients = 1, rate = 200, table.t = { rows = 10000, updates = 1 } }
subscription.s = { from = "pub", to = "sub", workloads = ["w", "own"], copy_data = false, retain_dead_tuples = true }
subscription.s2 = { from = "pub", to = "spare", workloads = ["own"], copy_data = false }

[[event]]
at = "20s"
set = { "workload.local.clients" = 3 }
"#;

const BEHIND: &str = "workload.w.clients=15";
const SPLIT: &str = "workload.w.clients=30; subscription.s.split=3";
const COPY: &str = "subscription.s.copy_data=on";
const MANY_TABLES: &str = "subscription.s.copy_data=on; workload.own.table.t.count=2000; workload.own.table.t.rows=1";
const PATCHED: &str = "workload.w.clients=15; node.sub.patches=parallel-apply-v1";
const WIDE: &str = "workload.w.clients=60; workload.w.scale=1000; node.sub.patches=parallel-apply-v1; \
                    node.sub.settings.max_parallel_apply_workers_per_subscription=64";
const ORDERED: &str = "workload.w.clients=15; node.sub.patches=parallel-apply-v23";
const FEEDBACK: &str = "standby.r.settings.hot_standby_feedback=on";
const CYCLE: &str = "workload.w.cycle.period=1min";
const MEASURED: &str = "workload.w.measured_tps=1000";
const FIRST_DRAFT: &str = "node.sub.patches=retention-first-draft";
const QUEUE: &str = "workload.own.table.t.inserts=1; workload.own.table.t.deletes=1";
const GROWING: &str = "subscription.s.split=3; workload.own.table.t.inserts=100";
const CASCADE: &str = r#"subscription.s2.from=sub"#;
const DISABLED: &str = "subscription.s.enabled=off";
const BIG: &str = r#"event.1.big_transaction={ workload = "w", rows = 1000000 }"#;
const FIRST_SNAPSHOT: &str = "event.1.at=0; event.1.hold_snapshot={ node = 'pub', for = '1h' }";
const FIRST_WRITER: &str = "event.1.at=0; event.1.open_transaction={ node = 'pub', for = '1h' }";
const SNAPSHOT: &str = r#"event.1.hold_snapshot={ node = "pub", for = "30s" }"#;
const QUERY: &str = r#"event.1.hold_snapshot={ node = "r", for = "2min" }"#;
const WRITER: &str = r#"event.1.open_transaction={ node = "pub", for = "30s" }"#;
const CRASH: &str = r#"event.1.crash={ subscription = "s", for = "12s" }"#;
const OUTAGE: &str = r#"event.1.outage={ subscription = "s", for = "30s" }"#;
const AWAY: &str = r#"event.1.outage={ standby = "r", for = "30s" }"#;
const FORGOTTEN: &str = "subscription.s.enabled=off; node.pub.settings.checkpoint_timeout=30s";
const ON_DISK: &str = "node.sub.storage.cache=16MB; node.sub.storage.read_latency=1ms";
const INDEXED: &str = "workload.own.table.t.indexes=5; workload.own.table.t.rows=1000000";
const INDEXED_COPY: &str =
    "workload.own.table.t.indexes=5; workload.own.table.t.rows=1000000; subscription.s.copy_data=on";
const BUILT_AFTER: &str = "workload.own.table.t.indexes=5; workload.own.table.t.rows=3000000; subscription.s.copy_data=on; \
                           subscription.s.build_indexes=after";
const SCANNED: &str = "workload.own.table.t.replica_identity=full-no-index";
const SYNCHRONOUS: &str = "node.pub.settings.synchronous_standby_names=r";
const QUIET_CONSUMER: &str = "node.spare.consumer=true; workload.own.rate=0";
const IDLE: &str = r#"event.1.idle_transaction={ node = "pub", for = "30s" }"#;
const IDLE_WRITER: &str = r#"event.1.idle_transaction={ node = "pub", for = "30s", wrote = true }"#;
const ERROR: &str = r#"event.1.apply_error={ subscription = "s" }"#;
const LOCK: &str = r#"event.1.lock={ subscription = "s", for = "30s" }"#;
const SLOW_BIG: &str = r#"event.1.big_transaction={ workload = "own", rows = 100000 }; subscription.s2.streaming=off;
                          subscription.s2.extra_row_cost.t=2ms"#;

/// The situation, and the change that must show in it.
#[rustfmt::skip]
const CASES: &[(&str, &str)] = &[
    ("", "duration=4min"),
    ("", "machine=small-vm"),
    ("subscription.s.split=8", "limits=default"),
    ("", "machine.base=small-vm"),
    ("machine=small-vm", "node.sub.host=other"),
    (BEHIND, "node.sub.patches=parallel-apply-v1"),
    (BEHIND, "node.sub.patches=parallel-apply-v23"),
    ("", FIRST_DRAFT),
    (MANY_TABLES, "node.sub.patches=sync-reuse-worker"),
    (MANY_TABLES, "node.sub.patches=sync-reuse-connection"),
    (DISABLED, "node.pub.disk_free=50MB"),
    (QUEUE, "node.pub.settings.autovacuum=off"),
    (QUEUE, "node.pub.settings.autovacuum_naptime=10s"),
    (QUEUE, "node.pub.settings.autovacuum_vacuum_threshold=10000000"),
    (QUEUE, "node.pub.settings.autovacuum_vacuum_scale_factor=100"),
    ("workload.own.table.t.deletes=0.1; workload.own.table.t.rows=1000000", "node.pub.settings.autovacuum_vacuum_max_threshold=100"),
    (BIG, "node.pub.settings.logical_decoding_work_mem=100GB"),
    (FORGOTTEN, "node.pub.settings.max_slot_wal_keep_size=10MB"),
    (PATCHED, "node.sub.settings.max_parallel_apply_workers_per_subscription=4"),
    (MANY_TABLES, "node.sub.settings.max_sync_workers_per_subscription=1"),
    (SPLIT, "node.sub.settings.max_logical_replication_workers=2"),
    (SPLIT, "node.sub.settings.max_worker_processes=3"),
    (SPLIT, "node.sub.settings.max_active_replication_origins=2"),
    (SPLIT, "node.pub.settings.max_replication_slots=2"),
    (SPLIT, "node.pub.settings.max_wal_senders=2"),
    (FIRST_DRAFT, "node.sub.settings.wal_receiver_status_interval=1s"),
    (OUTAGE, "node.sub.settings.wal_receiver_timeout=1min"),
    (CRASH, "node.sub.settings.wal_retrieve_retry_interval=1min"),
    ("workload.local.clients=0; event.1.set.workload.local.clients=0", "node.sub.settings.wal_writer_delay=5s"),
    (FEEDBACK, "standby.r.of=sub"),
    (r#"machine=small-vm; workload.reads={ node = "r", clients = 8 }"#, "standby.r.host=other"),
    (AWAY, "standby.r.slot=on"),
    (FEEDBACK, "standby.r.connected=off"),
    (FEEDBACK, "standby.r.connected_for=4s"),
    ("", FEEDBACK),
    (FEEDBACK, "standby.r.settings.wal_receiver_status_interval=1min"),
    (FEEDBACK, "standby.r.settings.recovery_min_apply_delay=30s"),
    (QUERY, "standby.r.settings.max_standby_streaming_delay=-1"),
    ("", "workload.local.node=spare"),
    ("", BEHIND),
    (BEHIND, "workload.local.scale=60"),
    ("", "workload.w.script=simple-update"),
    ("", "workload.w.rate=100"),
    ("", "workload.w.wal_per_hour=1GB"),
    ("", MEASURED),
    (MEASURED, "workload.w.measured_clients=8"),
    ("", "workload.local.tables_of=w"),
    ("", CYCLE),
    (CYCLE, "workload.w.cycle.peak_at=30s"),
    (CYCLE, "workload.w.cycle.trough=0.1"),
    (SNAPSHOT, "workload.own.table.t.rows=5"),
    (SNAPSHOT, "workload.own.table.t.hot_rows=5"),
    ("", "workload.own.table.t.row_bytes=4kB"),
    (COPY, "workload.own.table.t.count=50"),
    ("", "workload.own.table.t.reads=100"),
    ("", "workload.own.table.t.inserts=10"),
    ("", "workload.own.table.t.updates=10"),
    ("", "workload.own.table.t.deletes=0.1"),
    ("", "workload.own.table.t.replica_identity=full"),
    ("workload.own.table.t.replica_identity=full", "workload.own.table.t.replica_identity=full-no-index"),
    ("", CASCADE),
    ("", "subscription.s.to=spare"),
    ("", "subscription.s.workloads=own"),
    (BEHIND, "subscription.s.retain_dead_tuples=off"),
    (BEHIND, "subscription.s.max_retention_duration=10s"),
    (BEHIND, "subscription.s.split=15"),
    (GROWING, "subscription.s.split_by=range"),
    (SPLIT, "subscription.s.split_by=table"),
    (SPLIT, "subscription.s.skew=0.8"),
    ("", DISABLED),
    ("", COPY),
    (COPY, "subscription.s.copy_rate=1GB/h"),
    (CASCADE, "subscription.s2.origin=none"),
    (BIG, "subscription.s.streaming=off"),
    (BIG, "subscription.s.streaming=on"),
    ("", "subscription.s.extra_row_cost.branches=4ms"),
    ("", "subscription.s.backlog=1GB"),
    ("", "subscription.s.apply_tps=100"),
    ("", "subscription.s.apply_wal_per_hour=1GB"),
    ("", "subscription.s.latency=2s"),
    ("", "subscription.s.bandwidth=1Mbit/s"),
    ("", "event.1.at=1min"),
    (SNAPSHOT, "event.1.hold_snapshot.node=sub"),
    (SNAPSHOT, "event.1.hold_snapshot.for=1min"),
    (FIRST_SNAPSHOT, "event.1.hold_snapshot.age=1h"),
    (FIRST_WRITER, "event.1.open_transaction.age=1h"),
    ("", "workload.own.measured_wal=20kB"),
    ("standby.r.slot=true; standby.r.connected=false", "standby.r.backlog=10GB"),
    (WRITER, "event.1.open_transaction.node=sub"),
    (WRITER, "event.1.open_transaction.for=1min"),
    (BIG, "event.1.big_transaction.workload=local"),
    (BIG, "event.1.big_transaction.rows=3000000"),
    (BIG, "event.1.big_transaction.for=2min"),
    (CRASH, "event.1.crash.subscription=s2"),
    (CRASH, "event.1.crash.for=1min"),
    (OUTAGE, "event.1.outage.subscription=s2"),
    (AWAY, "event.1.outage.standby=r2"),
    (OUTAGE, "event.1.outage.for=1min"),
    (QUEUE, "event.1.vacuum.node=pub"),
    ("", "event.1.drop.subscription=s"),
    (BIG, "node.spare.version=15"),
    ("", "node.spare.consumer=true"),
    ("node.sub.storage.read_latency=1ms", "node.sub.storage.cache=16MB"),
    (ON_DISK, "node.sub.storage.read_latency=5ms"),
    (ON_DISK, "node.sub.storage.iops=500"),
    ("", "node.pub.storage.flush_latency=2ms"),
    ("", "node.pub.settings.checkpoint_timeout=30s"),
    ("", "node.pub.settings.checkpoint_completion_target=0.1"),
    ("", "node.pub.settings.max_wal_size=64MB"),
    ("", "node.pub.settings.full_page_writes=off"),
    ("node.pub.storage.flush_latency=2ms", "node.pub.settings.synchronous_commit=off"),
    ("", "node.pub.settings.synchronous_standby_names=s2"),
    (LOCK, "node.pub.settings.wal_sender_timeout=5s"),
    (COPY, "node.pub.settings.statement_timeout=1s"),
    (IDLE_WRITER, "node.pub.settings.idle_in_transaction_session_timeout=5s"),
    (IDLE_WRITER, "node.pub.settings.transaction_timeout=5s"),
    (FORGOTTEN, "node.pub.settings.idle_replication_slot_timeout=1min"),
    (SYNCHRONOUS, "standby.r.latency=5ms"),
    (SYNCHRONOUS, "standby.r.storage.flush_latency=5ms"),
    ("workload.own.table.t.inserts=1", "workload.own.table.t.indexes=5"),
    (INDEXED, "workload.own.table.t.indexed_updates=1"),
    ("workload.own.table.t.inserts=1; workload.own.table.t.rows=100000000; workload.own.table.t.updates=0", "workload.own.table.t.key_order=random"),
    (INDEXED, "workload.own.table.t.fillfactor=50"),
    (SNAPSHOT, "workload.own.table.t.queue=true"),
    (GROWING, "workload.own.table.t.split_by=whole"),
    (INDEXED_COPY, "subscription.s.build_indexes=after"),
    ("", "subscription.s.row_filter=0.5"),
    ("node.sub.storage.flush_latency=2ms", "subscription.s.synchronous_commit=local"),
    (ERROR, "subscription.s.disable_on_error=true"),
    (QUIET_CONSUMER, "subscription.s2.heartbeat=10s"),
    (SLOW_BIG, "subscription.s2.transport=unix"),
    (IDLE_WRITER, "event.1.idle_transaction.node=sub"),
    (IDLE_WRITER, "event.1.idle_transaction.for=1min"),
    (IDLE, "event.1.idle_transaction.isolation=serializable"),
    (IDLE, "event.1.idle_transaction.wrote=true"),
    (ERROR, "event.1.apply_error.subscription=s2"),
    (ERROR, "event.1.apply_error.for=30s"),
    (ERROR, "event.1.skip.subscription=s"),
    (LOCK, "event.1.lock.subscription=s2"),
    (LOCK, "event.1.lock.for=1min"),
];

/// These name things, or decide what a server accepts and reports. `postgres` and `edits` test them. Each
/// `assumed` moves only the error bands, which `analysis` tests.
const NOT_IN_THE_MODEL: [&str; 11] = [
    "assumed",
    "node.NAME.assumed",
    "workload.NAME.assumed",
    "subscription.NAME.assumed",
    "title",
    "description",
    "event.NAME.name",
    "workload.NAME.table.TABLE.key",
    "subscription.NAME.upgrade",
    "node.NAME.settings.wal_level",
    "node.NAME.settings.track_commit_timestamp",
];

fn means<R: Reading>(parts: &[Vec<R>]) -> impl Iterator<Item = f64> {
    parts.iter().flat_map(|readings| R::METRICS.iter().map(|metric| readings.iter().map(metric.get).sum::<f64>()))
}

fn figures(scenario: &Scenario) -> Vec<f64> {
    let Run { nodes, standbys, workloads, subscriptions, .. } =
        pghorizon_sim::run(scenario.model(), Options::new(5.0)).unwrap();
    means(&nodes).chain(means(&standbys)).chain(means(&workloads)).chain(means(&subscriptions)).collect()
}

/// Whether a change moves any figure by more than a percent.
fn shows(situation: &str, change: &str) -> bool {
    let before = with(&parse(HEALTHY), situation).expect(situation);
    let mut pairs = figures(&before).into_iter().zip(figures(&with(&before, change).expect(change)));
    pairs.any(|(before, after)| (after - before).abs() > 0.01 * before.max(after).max(1e-6))
}

#[test]
fn every_field_moves_an_output() {
    let inert: Vec<_> = CASES.iter().filter(|(situation, change)| !shows(situation, change)).collect();
    assert!(inert.is_empty(), "inert: {inert:#?}");
}

#[test]
fn every_field_has_a_case() {
    let healthy = parse(HEALTHY);
    let tested = CASES.iter().map(|(_, change)| healthy.field(change.split('=').next().unwrap()).unwrap().pattern());
    let constants = Machine::CONSTANTS.iter().map(|constant| format!("machine.{}", constant.name));
    let covered: BTreeSet<String> = tested.chain(constants).chain(NOT_IN_THE_MODEL.map(String::from)).collect();
    let untested: Vec<String> = fields().iter().map(|it| it.pattern()).filter(|it| !covered.contains(it)).collect();
    assert!(untested.is_empty(), "{untested:#?}");
}

#[test]
fn every_constant_of_the_machine_moves_an_output() {
    let machine = parse(HEALTHY).model().machine.clone();
    for constant in Machine::CONSTANTS {
        let value = if constant.name == "cores" { 2.0 } else { 5.0 * (constant.get)(&machine) + 10.0 };
        let change = format!("machine.{}={value}", constant.name);
        let situations = [
            BEHIND,
            WIDE,
            ORDERED,
            BIG,
            ON_DISK,
            SCANNED,
            INDEXED_COPY,
            BUILT_AFTER,
            MANY_TABLES,
            &format!("{MANY_TABLES}; workload.w.measured_tps=20"),
        ];
        assert!(situations.iter().any(|situation| shows(situation, &change)), "{change} is inert");
    }
}
