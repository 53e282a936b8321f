//! Commits that wait for standbys and subscriptions.

use pghorizon_sim::model::*;
use pghorizon_sim::output::Awaited;

use crate::stories::*;

/// One client that takes 0.7 ms, and standbys that are 5, 1 and 10 ms away.
fn with_standbys(is_any: bool, count: usize) -> Model {
    let mut model = pair(100.0, 0.0);
    model.workloads[0].settings = WorkloadSettings { clients: 1, ..WorkloadSettings::default() };
    model.standbys.extend([5e-3, 1e-3, 10e-3].map(|network_latency_s| {
        let settings = StandbySettings { network_latency_s, ..StandbySettings::default() };
        Standby { name: "b".into(), host: 1, of: PUB, slot: false, connected_for_s: 0.0, backlog_bytes: 0.0, settings }
    }));
    let members = (0..3).map(|standby| Member { link: Link::Standby(standby), part: None }).collect();
    model.nodes[PUB].settings.quorum = Some(Quorum { is_any, count, members });
    model
}

fn for_subscription(tps: f64) -> Model {
    let mut model = pair(100.0, tps);
    let members = vec![Member { link: Link::Subscription(0), part: None }];
    model.nodes[PUB].settings.quorum = Some(Quorum { is_any: false, count: 1, members });
    model.nodes[PUB].settings.synchronous_commit = CommitLevel::RemoteApply;
    model
}

fn wait_ms(model: &Model, t_s: usize) -> f64 {
    (run(model).workloads[0][t_s].remote_wait_s * 1e3).round()
}

#[test]
fn first_waits_for_the_slowest_of_the_first_and_any_for_the_fastest() {
    let waits_ms = [(false, 1), (false, 2), (false, 3), (true, 1), (true, 2)]
        .map(|(is_any, count)| wait_ms(&with_standbys(is_any, count), 50));
    assert_eq!(waits_ms, [10.0, 10.0, 20.0, 2.0, 10.0]);
}

#[test]
fn the_next_standby_takes_over_and_with_too_few_only_readers_go_on() {
    let cut = |count| {
        let mut model = with_standbys(false, count);
        model.table_sets[1] = TableSet::pgbench(Script::SelectOnly, 1.0);
        model.workloads[1].server = Server::Node(PUB);
        at(&mut model, 10.0, Action::Outage { link: Link::Standby(0), for_s: 50.0 });
        model
    };
    assert_eq!([wait_ms(&cut(1), 30), wait_ms(&cut(1), 90)], [2.0, 10.0]);
    let run = run(&cut(3));
    assert_eq!((run.workloads[0][30].tps, run.timelines.awaited[PUB].at(30.0)), (0.0, Some(Awaited::Nobody)));
    assert!(run.workloads[1][30].tps > 0.0 && run.workloads[0][90].tps > 0.0);
}

#[test]
fn only_remote_apply_waits_for_a_delayed_standby() {
    let at_level = |level| {
        let mut model = with_standbys(false, 1);
        (model.standbys[0].settings.recovery_min_apply_delay_s, model.standbys[0].settings.flush_latency_s) =
            (2.0, 3e-3);
        model.nodes[PUB].settings.synchronous_commit = level;
        wait_ms(&model, 50)
    };
    use CommitLevel::{Local, Off, On, RemoteApply, RemoteWrite};
    assert_eq!([Off, Local, RemoteWrite, On, RemoteApply].map(at_level), [0.0, 0.0, 10.0, 13.0, 2_005.0]);
}

#[test]
fn a_synchronous_subscription_holds_clients_to_what_apply_can_take_and_has_no_backlog() {
    let run = run(&for_subscription(20_000.0));
    assert_near(run.workloads[0][99].tps, 5_000.0, 0.005);
    assert!(run.totals.peak_lag_s[0] < 0.01 && run.timelines.unconverged_s.is_empty());
    assert_eq!(run.timelines.awaited[PUB].last(), Some(Awaited::Queue(Link::Subscription(0))));
}

#[test]
fn commits_hang_while_a_synchronous_subscription_is_disabled_failing_or_dropped() {
    let disabled = SubscriptionSettings { enabled: false, ..SubscriptionSettings::default() };
    let faults = [
        Action::SetSubscription(0, disabled),
        Action::ApplyError { subscription: 0, for_s: None },
        Action::DropSubscription(0),
    ];
    for fault in faults {
        let mut model = for_subscription(100.0);
        at(&mut model, 50.0, fault);
        assert_eq!([40, 60].map(|t_s| run(&model).workloads[0][t_s].tps.round()), [100.0, 0.0]);
    }
}

#[test]
fn a_row_stays_locked_while_its_commit_waits() {
    let mut model = with_standbys(false, 1);
    (model.table_sets[0], model.workloads[0].settings.clients) = (TableSet::pgbench(Script::TpcbLike, 2.0), 50);
    // Two branches, each held for 10 ms.
    assert_near(run(&model).workloads[0][50].tps, 200.0, 1e-6);
}
