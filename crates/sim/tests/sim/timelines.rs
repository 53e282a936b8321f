//! What a run says of its own state.

use pghorizon_sim::model::*;
use pghorizon_sim::output::{Bottleneck, Holder, Kind, Pool, Stall, StopCause, WorkerState};
use pghorizon_sim::{Machine, Options, Simulation};

use crate::stories::*;

#[test]
fn a_worker_goes_through_an_outage_state_by_state() {
    let mut model = pair(100.0, 2_500.0);
    at(&mut model, 10.0, Action::Outage { link: Link::Subscription(0), for_s: 18.0 });
    let run = run(&model);
    let (times_s, states): (Vec<_>, Vec<_>) = run.timelines.workers[0].from(0.0).iter().copied().unzip();
    use WorkerState::{Current, Draining, Stalled, Trailing};
    assert_eq!(states, [Current, Stalled(Stall::Outage), Stalled(Stall::Restarting), Draining, Trailing, Current]);
    // It is back at the retry after 20 s, and its walsender first reads 10 s of WAL again, in 0.14 s. Apply's 5,000 TPS
    // then gain a second each second.
    for (t_s, expected_s) in times_s.into_iter().zip([0.0, 10.0, 28.0, 30.0, 49.28, 50.28]) {
        assert_near(t_s, expected_s, 1e-3);
    }
}

#[test]
fn a_worker_waits_on_a_cut_link_until_wal_receiver_timeout() {
    let with_timeout = |timeout_s| {
        let mut model = retaining(100.0, 100.0);
        model.nodes[SUB].settings.wal_receiver_timeout_s = Some(timeout_s);
        model.subscriptions[0].settings.max_retention_duration_s = 2.0;
        at(&mut model, 10.0, Action::Outage { link: Link::Subscription(0), for_s: 18.0 });
        let run = run(&model);
        assert_eq!(run.timelines.workers[0].at(27.0), WorkerState::Stalled(Stall::Outage));
        assert_near(run.subscriptions[0][26].lag_s, 17.0, 1e-6);
        assert_near(run.nodes[SUB][26].horizon_age_s, 17.0, 0.02);
        // The limit on retention is tested when the publisher replies, which it cannot.
        assert!(times_s(&run, Kind::RetentionStopped).iter().all(|&t_s| t_s >= 28.0));
        let stops_s = times_s(&run, Kind::WorkerStopped(StopCause::TimedOut));
        let resumes = run.timelines.workers[0].from(27.0).iter().find(|(_, state)| state.stall().is_none());
        (stops_s, resumes.unwrap().0)
    };
    // The launcher tries at 16 s, and every 5 s from then.
    assert_eq!(with_timeout(6.0), (vec![16.0], 31.0));
    assert_eq!(with_timeout(60.0), (vec![], 28.0));
    assert_eq!(with_timeout(0.0), (vec![], 28.0));
}

#[test]
fn a_split_is_in_the_state_of_its_worst_part_and_names_the_limit() {
    let mut model = pair(10.0, 100.0);
    model.nodes[SUB].settings.limits = Limits::POSTGRES;
    model.subscriptions[0].split.parts = 5;
    let run = run(&model);
    let starved = WorkerState::Stalled(Stall::Starved(Pool::LogicalWorkers));
    assert_eq!([3, 4].map(|part| run.timelines.parts[0][part].last()), [WorkerState::Current, starved]);
    assert_eq!(
        (run.timelines.workers[0].last(), run.timelines.shortages[0].last()),
        (starved, Some(Pool::LogicalWorkers))
    );
    assert_eq!(run.totals.limits_used[PUB].max_replication_slots, 5);
}

#[test]
fn the_oldest_holder_is_the_cause_and_not_one_that_inherits_its_xmin() {
    let mut model = retaining(100.0, 100.0);
    at(&mut model, 10.0, Action::OpenTransaction { node: SUB, for_s: 40.0, age_s: 0.0 });
    at(&mut model, 30.0, Action::HoldSnapshot { server: Server::Node(SUB), for_s: 40.0, age_s: 0.0 });
    at(&mut model, 80.0, Action::Crash { subscription: 0, for_s: 60.0 });
    let holders = &run(&model).timelines.holders[SUB];
    let feed = SubscriptionId(0);
    let expected =
        [Holder::ConflictSlot(feed), Holder::OpenTransaction, Holder::Snapshot, Holder::FrozenConflictSlot(feed)];
    assert_eq!([5.0, 40.0, 60.0, 90.0].map(|t_s| holders.at(t_s)), expected.map(Some));
}

#[test]
fn the_bottleneck_follows_the_settings() {
    let mut model = pair(20.0, 100.0);
    set_subscription(&mut model, 10.0, 0, |settings| settings.network_bytes_per_s = Some(1e4));
    let bottlenecks = &run(&model).timelines.bottlenecks[0];
    assert_eq!(bottlenecks.from(0.0), [(0.0, Bottleneck::Apply), (10.0, Bottleneck::Network)]);
}

#[test]
fn rates_that_do_not_converge_are_reported() {
    let unconverged_s = |backend_contention_pct| {
        let mut model = pair(1.0, 1_000.0);
        model.machine = Machine { cores: 1e9, commit_contention_us: 1e4, backend_contention_pct, ..model.machine };
        model.table_sets.push(TableSet::pgbench(Script::SelectOnly, 60.0));
        model.workloads.push(workload(SUB, 2, WorkloadSettings { clients: 1_000_000, ..load(100_000.0) }));
        model.workloads[0].settings.clients = 0;
        run(&model).timelines.unconverged_s
    };
    assert!(unconverged_s(1.0).is_empty());
    // The reads keep ten backends busy, which slow each other by as much again: a queue that never settles.
    assert_eq!(unconverged_s(10.0)[0][0], 0.0);
}

#[test]
fn an_exact_sequel_is_a_longer_run_without_the_later_events() {
    let mut model = retaining(60.0, 2_000.0);
    at(&mut model, 50.0, Action::Outage { link: Link::Subscription(0), for_s: 15.0 });
    let longer = run(&Model { duration_s: 600.0, ..model.clone() });
    at(&mut model, 60.0, Action::DropSubscription(0));

    let mut simulation = Simulation::new(&model, Options::new(60.0)).unwrap().with_sequel();
    simulation.advance(u64::MAX).unwrap();
    let mut sequel = simulation.take_sequel().unwrap();
    while sequel.now_s() < 600.0 {
        sequel.step(600.0).unwrap();
    }
    assert!(longer.totals.caught_up_s[0] > Some(65.0));
    assert_eq!(sequel.timelines().workers, longer.timelines.workers);
}
