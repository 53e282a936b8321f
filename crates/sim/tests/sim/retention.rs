use pghorizon_sim::model::*;
use pghorizon_sim::output::Kind;

use crate::stories::*;

#[test]
fn under_a_pinned_horizon_throughput_falls_with_the_root_of_time() {
    let mut model = pair(1700.0, 0.0);
    at(&mut model, 0.0, Action::HoldSnapshot { server: Server::Node(SUB), for_s: 1600.0, age_s: 0.0 });
    let run = run(&model);
    let tps = |t_s: usize| run.workloads[1][t_s - 1].tps;
    // latency² = base² + 2 × clients × cost × t, where each transaction adds 1.1 / scale versions to the next.
    let exact = |t_s: f64| 10.0 / (0.7e-3 * 0.7e-3 + 2.0 * 10.0 * 100e-9 * 1.1 / 60.0 * t_s).sqrt();
    for t_s in [10, 100, 400, 1599] {
        assert_near(tps(t_s), exact(t_s as f64 - 0.5), 0.002);
    }
    assert_near(tps(1602), 10.0 / 0.7e-3, 1e-6);
}

#[test]
fn each_round_is_longer_by_the_factor_that_apply_is_too_slow() {
    let mut model = retaining(600.0, 10_000.0);
    model.machine.apply_version_ns = 0.0;
    let run = run(&model);
    let xmin = |index: usize| run.nodes[SUB][index].conflict_slot_xmin;
    let moves_s: Vec<f64> =
        (20..600).filter(|&index| xmin(index) != xmin(index - 1)).map(|index| index as f64).collect();
    assert!(moves_s.len() >= 4);
    for t_s in moves_s.windows(3) {
        assert_near((t_s[2] - t_s[1]) / (t_s[1] - t_s[0]), 2.0, 0.06);
    }
}

#[test]
fn retention_stops_at_the_limit_and_resumes_after_the_load_falls() {
    let mut model = retaining(900.0, 10_000.0);
    model.subscriptions[0].settings.max_retention_duration_s = 30.0;
    at(&mut model, 100.0, Action::SetWorkload(0, load(500.0)));
    let run = run(&model);
    let (stops_s, resumes_s) = (times_s(&run, Kind::RetentionStopped), times_s(&run, Kind::RetentionResumed));
    assert_eq!((stops_s.len(), resumes_s.len()), (1, 1));
    assert!((30.0..100.0).contains(&stops_s[0]));
    assert!(resumes_s[0] > 100.0);
    assert_eq!(run.nodes[SUB][99].conflict_slot_xmin, 0.0);
    assert!(run.nodes[SUB][899].conflict_slot_xmin > 0.0 && run.nodes[SUB][899].horizon_age_s < 0.2);
}

#[test]
fn a_disabled_subscription_freezes_the_slot_for_all_whatever_its_limit() {
    let mut model = retaining(100.0, 100.0);
    model.subscriptions[0].settings.max_retention_duration_s = 5.0;
    model.nodes.push(node("other"));
    model.subscriptions.push(Subscription { from: 2, table_sets: Vec::new(), ..model.subscriptions[0].clone() });
    set_subscription(&mut model, 10.0, 1, |settings| settings.enabled = false);
    at(&mut model, 60.0, Action::DropSubscription(1));
    let run = run(&model);
    assert_near(run.nodes[SUB][58].conflict_slot_age_s, 49.0, 0.01);
    assert!(run.nodes[SUB][61].conflict_slot_age_s < 0.2);
    assert!(times_s(&run, Kind::RetentionStopped).is_empty());
}

#[test]
fn an_open_writer_holds_the_slot_but_a_snapshot_does_not() {
    let slot_age_s = |action| {
        let mut model = retaining(60.0, 100.0);
        at(&mut model, 10.0, action);
        run(&model).nodes[SUB][39].conflict_slot_age_s
    };
    assert_near(slot_age_s(Action::OpenTransaction { node: SUB, for_s: 40.0, age_s: 0.0 }), 30.0, 0.01);
    assert!(slot_age_s(Action::HoldSnapshot { server: Server::Node(SUB), for_s: 40.0, age_s: 0.0 }) < 0.2);
    assert!(slot_age_s(Action::OpenTransaction { node: PUB, for_s: 40.0, age_s: 0.0 }) < 0.2);
}

#[test]
fn after_an_idle_spell_the_next_pick_waits_out_the_doubled_interval() {
    let mut model = retaining(100.0, 0.0);
    let busy = std::mem::take(&mut model.workloads[1].settings);
    at(&mut model, 54.0, Action::SetWorkload(1, busy));
    let run = run(&model);
    assert_eq!(run.nodes[SUB][50].horizon_age_s, 0.0);
    assert!((2.0..=10.0).contains(&run.totals.peak_horizon_age_s[SUB]));
    assert!(run.nodes[SUB][70].horizon_age_s < 0.2);
}

#[test]
fn a_crashed_worker_waits_for_the_retry_interval() {
    let mut model = retaining(60.0, 100.0);
    at(&mut model, 10.0, Action::Crash { subscription: 0, for_s: 0.0 });
    at(&mut model, 11.0, Action::Crash { subscription: 0, for_s: 0.0 });
    at(&mut model, 30.0, Action::Outage { link: Link::Subscription(0), for_s: 12.0 });
    assert_eq!(times_s(&run(&model), Kind::WorkerStarted), [10.0, 15.0, 45.0]);
}

#[test]
fn a_month_of_healthy_rounds_takes_few_steps() {
    let run = pghorizon_sim::run(&retaining(30.0 * 86_400.0, 1000.0), pghorizon_sim::Options::new(3600.0)).unwrap();
    assert!(run.totals.steps < 10_000, "{}", run.totals.steps);
}

#[test]
fn over_a_slow_link_the_horizon_moves_with_every_round() {
    let mut model = retaining(120.0, 500.0);
    model.subscriptions[0].settings.network_latency_s = 0.6;
    let run = run(&model);
    let longest_s = run.rounds.iter().map(|(_, round)| round.until_s - round.picked_s).fold(0.0, f64::max);
    assert!(run.rounds.len() > 60 && longest_s < 2.0, "{longest_s}");
    // It is oldest just before a move: the whole of this round and of the last.
    assert!(run.totals.peak_horizon_age_s[SUB] <= 2.0 * longest_s + 0.2, "{:?}", run.totals.peak_horizon_age_s);
}
