use pghorizon_sim::model::*;
use pghorizon_sim::output::Kind;

use crate::stories::*;

fn with_standby(slot: bool, change: impl Fn(&mut StandbySettings)) -> Model {
    let mut settings = StandbySettings { hot_standby_feedback: true, ..StandbySettings::default() };
    change(&mut settings);
    let standby =
        Standby { name: "replica".into(), host: 0, of: PUB, slot, connected_for_s: 0.5, backlog_bytes: 0.0, settings };
    Model { standbys: vec![standby], ..pair(200.0, 1000.0) }
}

fn age_range_s(model: &Model, from_s: usize) -> (f64, f64) {
    let ages_s: Vec<f64> = run(model).nodes[PUB][from_s..].iter().map(|node| node.horizon_age_s).collect();
    (ages_s.iter().copied().fold(f64::MAX, f64::min).round(), ages_s.iter().copied().fold(0.0, f64::max).floor())
}

#[test]
fn feedback_holds_the_delay_and_a_sawtooth_of_its_interval() {
    assert_eq!(age_range_s(&with_standby(true, |it| it.recovery_min_apply_delay_s = 30.0), 50), (31.0, 39.0));
    let silent = with_standby(true, |it| (it.recovery_min_apply_delay_s, it.hot_standby_feedback) = (30.0, false));
    assert_eq!(age_range_s(&silent, 0), (0.0, 0.0));
}

#[test]
fn an_interval_of_zero_pins_the_horizon_until_a_reload() {
    let mut model = with_standby(true, |it| it.wal_receiver_status_interval_s = 0.0);
    let settings = model.standbys[0].settings.clone();
    at(&mut model, 150.0, Action::SetStandby(0, settings));
    let run = run(&model);
    assert_near(run.nodes[PUB][148].horizon_age_s, 149.0, 1e-9);
    assert_near(run.nodes[PUB][199].horizon_age_s, 50.0, 1e-9);
}

#[test]
fn only_a_slot_keeps_feedback_and_wal_through_a_disconnect() {
    let held = |slot| {
        let mut model = with_standby(slot, |_| ());
        at(&mut model, 50.0, Action::Outage { link: Link::Standby(0), for_s: 100.0 });
        let run = run(&model);
        assert!(run.nodes[PUB][199].horizon_age_s <= 10.0 && run.standbys[0][199].replay_lag_bytes == 0.0);
        (run.nodes[PUB][140].feedback_age_s > 90.0, run.standbys[0][140].retained_wal_bytes > 0.0)
    };
    assert_eq!((held(true), held(false)), ((true, true), (false, false)));
}

#[test]
fn a_long_query_holds_the_primary_with_feedback_and_is_cancelled_without() {
    let with_query = |feedback| {
        let mut model = with_standby(true, |it| it.hot_standby_feedback = feedback);
        at(&mut model, 20.0, Action::HoldSnapshot { server: Server::Standby(0), for_s: 100.0, age_s: 0.0 });
        run(&model)
    };
    assert_near(with_query(true).nodes[PUB][109].horizon_age_s, 90.0, 1e-6);
    assert_eq!(times_s(&with_query(true), Kind::QueryCancelled), []);
    assert_eq!(times_s(&with_query(false), Kind::QueryCancelled), [50.0]);
}

#[test]
fn the_mean_of_the_sawtooth_gives_the_same_throughput_as_its_teeth() {
    let mut model = with_standby(true, |_| ());
    model.duration_s = 10_000.0;
    model.workloads[0].settings.rate_tps = None;
    let run = pghorizon_sim::run(&model, pghorizon_sim::Options::new(1000.0)).unwrap();
    assert_near(run.nodes[PUB][9].feedback_age_s, 5.0, 1e-6);
    assert_near(run.workloads[0][9].tps, run.workloads[0][1].tps, 0.002);
}

#[test]
fn a_delayed_standby_reconnects_only_once_it_has_replayed_what_it_has() {
    let mut model = with_standby(true, |settings| settings.recovery_min_apply_delay_s = 40.0);
    at(&mut model, 100.0, Action::Outage { link: Link::Standby(0), for_s: 0.1 });
    assert_near(times_s(&run(&model), pghorizon_sim::output::Kind::StandbyConnected)[0], 140.0, 1e-6);
}
