//! Faults that loop.

use pghorizon_sim::model::*;
use pghorizon_sim::output::{Kind, Stall, StopCause};
use pghorizon_sim::{Options, Run};

use crate::stories::*;

const FAILS: Kind = Kind::WorkerStopped(StopCause::ApplyError);

fn stall(run: &Run) -> Option<Stall> {
    run.timelines.workers[0].last().stall()
}

#[test]
fn a_worker_fails_only_once_it_reaches_the_transaction_and_not_at_all_if_that_is_fixed_first() {
    let first_failure_s = |for_s| {
        let mut model = pair(200.0, 10_000.0);
        at(&mut model, 20.0, Action::ApplyError { subscription: 0, for_s });
        times_s(&run(&model), FAILS).first().copied()
    };
    assert_near(first_failure_s(None).unwrap(), 40.0, 1e-3);
    assert_eq!(first_failure_s(Some(15.0)), None);
}

#[test]
fn a_month_of_failing_tries_is_counted_but_takes_neither_steps_nor_lines_of_the_log() {
    let mut model = pair(30.0 * 86_400.0, 10.0);
    at(&mut model, 100.0, Action::ApplyError { subscription: 0, for_s: None });
    let run = pghorizon_sim::run(&model, Options::new(model.duration_s)).unwrap();
    assert_near(run.subscriptions[0][0].apply_errors, model.duration_s / 5.0, 1e-3);
    assert!(run.totals.steps < 10_000 && run.occurrences.len() < 50);
}

#[test]
fn an_error_loop_freezes_the_conflict_slot_and_no_limit_ends_that() {
    let mut model = retaining(300.0, 100.0);
    model.subscriptions[0].settings.max_retention_duration_s = 20.0;
    at(&mut model, 100.0, Action::ApplyError { subscription: 0, for_s: None });
    let run = run(&model);
    assert_near(run.nodes[SUB][299].conflict_slot_age_s, 200.0, 0.01);
    assert_eq!(times_s(&run, Kind::RetentionStopped), []);
}

#[test]
fn disable_on_error_holds_through_other_changes_and_strikes_again_until_the_transaction_is_skipped() {
    let mut model = pair(100.0, 100.0);
    model.subscriptions[0].settings.disable_on_error = true;
    at(&mut model, 10.0, Action::ApplyError { subscription: 0, for_s: None });
    set_subscription(&mut model, 20.0, 0, |settings| settings.network_latency_s = 1e-3);
    at(&mut model, 30.0, Action::Enable(0));
    assert_eq!(stall(&run(&model)), Some(Stall::DisabledByError));
    at(&mut model, 40.0, Action::Skip(0));
    at(&mut model, 50.0, Action::Enable(0));
    at(&mut model, 60.0, Action::Skip(0));
    let run = run(&model);
    assert_eq!(
        [FAILS, Kind::DisabledByError, Kind::Skipped].map(|kind| times_s(&run, kind)),
        [vec![10.0, 30.0], vec![10.0, 30.0], vec![40.0]]
    );
    assert_eq!(stall(&run), None);
}

#[test]
fn a_lock_shorter_than_wal_sender_timeout_stops_no_worker_and_a_longer_one_frees_the_slot() {
    let locked = |for_s| {
        let mut model = pair(200.0, 100.0);
        at(&mut model, 10.0, Action::Lock { subscription: 0, for_s });
        let run = run(&model);
        assert_near(run.totals.peak_lag_s[0], for_s, 0.01);
        (run.subscriptions[0][79].slot_active, run.subscriptions[0][199].apply_errors, stall(&run))
    };
    assert_eq!([locked(50.0), locked(100.0)], [(1.0, 0.0, None), (0.0, 1.0, None)]);
}

#[test]
fn a_large_transaction_times_out_only_if_the_keepalive_is_stuck_for_long_behind_its_rows() {
    let outcome = |transport, streaming| {
        let mut model = pair(2_000.0, 1.0);
        let settings = &mut model.subscriptions[0].settings;
        (settings.transport, settings.streaming) = (transport, streaming);
        settings.extra_row_costs = vec![ExtraRowCost { table_set: 0, table: 0, cost_s: 2e-3 }];
        at(&mut model, 10.0, Action::BigTransaction { workload: 0, rows: 500_000.0, for_s: None });
        stall(&run(&model))
    };
    assert_eq!(outcome(Transport::Tcp, Streaming::Off), Some(Stall::TimingOut));
    assert_eq!([outcome(Transport::UnixSocket, Streaming::Off), outcome(Transport::Tcp, Streaming::On)], [None; 2]);
}
