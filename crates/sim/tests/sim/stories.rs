//! The parts that the tests' stories are built from.

use pghorizon_sim::model::*;
use pghorizon_sim::output::Kind;
use pghorizon_sim::{Machine, Options, Run};

pub const PUB: usize = 0;
pub const SUB: usize = 1;
pub const MB: f64 = 1024.0 * 1024.0;

/// Round numbers, so that a test can work out its answer: a pgbench transaction takes a client 0.7 ms and apply 0.2 ms.
pub fn machine() -> Machine {
    Machine {
        cores: 64.0,
        statement_us: 100.0,
        client_version_ns: 100.0,
        apply_row_us: 40.0,
        apply_version_ns: 100.0,
        dispatch_row_us: 10.0,
        handover_ms: 1.0,
        decode_byte_ns: 10.0,
        bulk_row_us: 10.0,
        sync_launch_ms: 1.0,
        sync_connect_ms: 5.0,
        sync_table_ms: 10.0,
        sync_handshake_ms: 5.0,
        sync_spread_pct: 20.0,
        decode_row_us: 1.0,
        wal_read_ns: 1.0,
        apply_insert_pct: 100.0,
        apply_scan_ns: 100.0,
        copy_row_us: 4.0,
        cache_usable_pct: 100.0,
        wal_size_pct: 100.0,
        ..Machine::default()
    }
}

/// It writes no page images, so that its WAL is easy to work out.
pub fn node(name: &str) -> Node {
    Node {
        name: name.into(),
        host: 0,
        is_consumer: false,
        settings: NodeSettings { limits: Limits::RAISED, full_page_writes: false, ..NodeSettings::default() },
    }
}

/// Makes the first set's transactions write just their records, and returns the bytes of one.
pub fn fix_wal(model: &mut Model) -> f64 {
    let set = &mut model.table_sets[0];
    *set.stated_wal_bytes.insert(set.wal_bytes())
}

pub fn load(tps: f64) -> WorkloadSettings {
    WorkloadSettings { clients: 30, rate_tps: Some(tps), ..WorkloadSettings::default() }
}

pub fn workload(node: usize, table_set: usize, settings: WorkloadSettings) -> Workload {
    Workload { name: format!("w{table_set}"), server: Server::Node(node), table_set, settings }
}

pub fn subscription(from: usize, to: usize) -> Subscription {
    Subscription {
        name: format!("s{from}{to}"),
        from,
        to,
        table_sets: vec![0],
        split: Split::default(),
        row_filter: 1.0,
        local_origin_only: false,
        copy_data: false,
        backlog_bytes: 0.0,
        settings: SubscriptionSettings::default(),
    }
}

/// A publisher at `tps`, and a subscriber with ten unthrottled clients on tables of its own.
pub fn pair(duration_s: f64, tps: f64) -> Model {
    Model {
        duration_s,
        machine: machine(),
        nodes: vec![node("pub"), node("sub")],
        standbys: Vec::new(),
        table_sets: vec![TableSet::pgbench(Script::TpcbLike, 60.0); 2],
        workloads: vec![
            workload(PUB, 0, load(tps)),
            workload(SUB, 1, WorkloadSettings { clients: 10, ..WorkloadSettings::default() }),
        ],
        subscriptions: vec![subscription(PUB, SUB)],
        events: Vec::new(),
    }
}

pub fn retaining(duration_s: f64, tps: f64) -> Model {
    let mut model = pair(duration_s, tps);
    model.subscriptions[0].settings.retain_dead_tuples = true;
    model
}

pub fn at(model: &mut Model, at_s: f64, action: Action) {
    model.events.push(Event { at_s, action });
}

pub fn set_subscription(model: &mut Model, at_s: f64, index: usize, change: impl Fn(&mut SubscriptionSettings)) {
    let mut settings = model.subscriptions[index].settings.clone();
    change(&mut settings);
    at(model, at_s, Action::SetSubscription(index, settings));
}

/// A run with a reading each second, so that reading `n - 1` is the one at `n` seconds.
pub fn run(model: &Model) -> Run {
    pghorizon_sim::run(model, Options::new(1.0)).unwrap()
}

pub fn times_s(run: &Run, kind: Kind) -> Vec<f64> {
    run.occurrences.iter().filter(|it| it.kind == kind).map(|it| it.t_s).collect()
}

#[track_caller]
pub fn assert_near(value: f64, expected: f64, fraction: f64) {
    assert!((value - expected).abs() <= fraction * expected, "{value} is not within {fraction} of {expected}");
}
