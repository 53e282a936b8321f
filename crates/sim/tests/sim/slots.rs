//! What a slot keeps besides its lag.

use pghorizon_sim::Options;
use pghorizon_sim::model::*;
use pghorizon_sim::output::{Invalidation, Kind, Pin};

use crate::stories::*;

fn idle(has_snapshot: bool, wrote: bool) -> Action {
    Action::IdleTransaction { node: PUB, for_s: 200.0, has_snapshot, wrote }
}

#[test]
fn only_a_writer_pins_restart_lsn_and_only_it_or_a_snapshot_holds_the_horizon() {
    let ages_s = |session: Action, timeout_s| {
        let mut model = pair(400.0, 100.0);
        let wal_bytes_per_s = 100.0 * fix_wal(&mut model);
        model.nodes[PUB].settings.idle_in_transaction_session_timeout_s = timeout_s;
        at(&mut model, 100.0, session);
        let run = run(&model);
        assert_near(run.nodes[PUB][399].retained_wal_bytes, 15.0 * wal_bytes_per_s, 1e-6);
        [run.totals.peak_horizon_age_s[PUB], run.totals.peak_retained_wal_bytes[PUB] / wal_bytes_per_s].map(f64::round)
    };
    assert_eq!(ages_s(idle(false, false), 0.0), [0.0, 15.0]);
    assert_eq!(ages_s(idle(true, false), 0.0), [200.0, 15.0]);
    assert_eq!(ages_s(idle(false, true), 0.0), [200.0, 215.0]);
    assert_eq!(ages_s(idle(false, true), 60.0), [60.0, 75.0]);
}

#[test]
fn a_worker_that_restarts_waits_while_its_walsender_reads_again_from_restart_lsn() {
    let peak_lag_s = |wrote| {
        let mut model = pair(400.0, 1000.0);
        (model.machine.decode_row_us, model.machine.wal_read_ns) = (10.0, 0.0);
        at(&mut model, 100.0, idle(false, wrote));
        at(&mut model, 285.0, Action::Crash { subscription: 0, for_s: 0.0 });
        run(&model).totals.peak_lag_s[0]
    };
    // Five records for each transaction of 15 s, or of 200 s.
    assert!(peak_lag_s(false) < 0.75);
    assert!((7.0..=10.0).contains(&peak_lag_s(true)), "{}", peak_lag_s(true));
}

#[test]
fn an_idle_slot_is_lost_at_a_checkpoint_but_a_worker_in_an_error_loop_is_never_idle() {
    let losses_s = |disable_on_error| {
        let mut model = pair(1000.0, 100.0);
        model.nodes[PUB].settings.idle_replication_slot_timeout_s = 300.0;
        model.subscriptions[0].settings.disable_on_error = disable_on_error;
        at(&mut model, 10.0, Action::ApplyError { subscription: 0, for_s: None });
        times_s(&run(&model), Kind::SlotLost(Invalidation::IdleTimeout))
    };
    assert_eq!(losses_s(false), []);
    assert_near(losses_s(true)[0], 570.0, 1e-3);
}

#[test]
fn a_large_transaction_waits_on_the_publishers_disk_or_the_subscribers_or_neither() {
    let peaks = |streaming| {
        let mut model = pair(200.0, 10.0);
        model.subscriptions[0].settings.streaming = streaming;
        at(&mut model, 10.0, Action::BigTransaction { workload: 0, rows: 1e6, for_s: Some(100.0) });
        let run = run(&model);
        let (at_commit, end) = (run.subscriptions[0][108], run.subscriptions[0][199]);
        assert_eq!(end.spill_bytes + end.spool_bytes, 0.0);
        [at_commit.spill_bytes, at_commit.spool_bytes].map(|bytes| (bytes / 0.99e6).round())
    };
    assert_eq!(
        [Streaming::Off, Streaming::On, Streaming::Parallel].map(peaks),
        [[225.0, 0.0], [0.0, 147.0], [0.0, 0.0]]
    );
}

#[test]
fn a_worker_that_stays_behind_confirms_nothing_without_wal_sender_timeout() {
    let mut model = pair(300.0, 6_000.0);
    model.nodes[PUB].settings.wal_sender_timeout_s = 0.0;
    let run = run(&model);
    assert_eq!(run.timelines.pins[0].last(), Some(Pin::NoKeepalives));
    assert_near(run.nodes[PUB][299].retained_wal_bytes, run.nodes[PUB][299].wal_position_bytes, 1e-3);
}

#[test]
fn a_held_snapshot_stops_writes_when_xids_run_out_and_they_resume_when_it_ends() {
    let mut model = pair(400_000.0, 10_000.0);
    (model.subscriptions, model.machine.client_version_ns) = (Vec::new(), 0.0);
    at(&mut model, 0.0, Action::HoldSnapshot { server: Server::Node(PUB), for_s: 300_000.0, age_s: 0.0 });
    let run = pghorizon_sim::run(&model, Options::new(1_000.0)).unwrap();
    assert_near(times_s(&run, Kind::XidsRanOut)[0], 214_448.4, 1e-6);
    assert_near(times_s(&run, Kind::WritesResumed)[0], 300_000.0, 1e-6);
    assert_eq!([250, 350].map(|at| run.workloads[0][at].tps.round()), [0.0, 10_000.0]);
}

#[test]
fn a_transaction_that_is_open_already_has_kept_wal_and_dead_rows_from_the_start() {
    let run_with = |age_s| {
        let mut model = pair(200.0, 100.0);
        at(&mut model, 0.0, Action::OpenTransaction { node: PUB, for_s: 500.0, age_s });
        fix_wal(&mut model);
        run(&model)
    };
    let (fresh, old) = (run_with(0.0), run_with(150.0));
    let (later, now) = (&fresh.nodes[PUB][159], &old.nodes[PUB][9]);
    assert_near(now.horizon_age_s, 160.0, 1e-6);
    assert_near(now.dead_versions, later.dead_versions, 0.01);
    assert_near(now.retained_wal_bytes, later.retained_wal_bytes, 0.01);
    assert_eq!(old.subscriptions[0][9].lag_bytes, fresh.subscriptions[0][159].lag_bytes);
}

#[test]
fn an_apply_error_as_the_run_starts_keeps_the_whole_backlog() {
    let mut model = pair(100.0, 100.0);
    let wal_bytes_per_s = 100.0 * fix_wal(&mut model);
    model.subscriptions[0].backlog_bytes = 1e8;
    at(&mut model, 0.0, Action::ApplyError { subscription: 0, for_s: None });
    assert_near(run(&model).subscriptions[0][99].lag_bytes, 1e8 + 100.0 * wal_bytes_per_s, 1e-6);
}
