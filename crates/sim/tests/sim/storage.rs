use pghorizon_sim::model::*;
use pghorizon_sim::output::{Invalidation, Kind};
use pghorizon_sim::{Options, Simulation, TooLarge};

use crate::stories::*;

/// A disabled subscription, and the WAL that its slot gathers each second.
fn stalled() -> (Model, f64) {
    let mut model = pair(1000.0, 1000.0);
    model.table_sets[0].tables.pop();
    model.subscriptions[0].settings.enabled = false;
    let wal_bytes_per_s = 1000.0 * fix_wal(&mut model);
    (model, wal_bytes_per_s)
}

#[test]
fn a_stalled_slot_fills_the_disk_and_holds_only_the_catalogs() {
    let (mut model, wal_bytes_per_s) = stalled();
    model.nodes[PUB].settings.disk_free_bytes = Some(700.0 * wal_bytes_per_s);
    let run = run(&model);
    assert_near(times_s(&run, Kind::DiskFull)[0], 700.0, 1e-3);
    assert_eq!((run.nodes[PUB][599].horizon_age_s, run.nodes[PUB][599].catalog_horizon_age_s), (0.0, 600.0));
    assert_eq!(run.workloads[0][999].tps, 0.0);
}

#[test]
fn a_slot_past_its_size_is_lost_for_good_when_the_next_checkpoint_ends_unless_it_catches_up_first() {
    let run_enabled_at = |t_s| {
        let (mut model, wal_bytes_per_s) = stalled();
        model.nodes[PUB].settings.max_slot_wal_keep_size_bytes = Some(400.0 * wal_bytes_per_s);
        set_subscription(&mut model, t_s, 0, |settings| settings.enabled = true);
        run(&model)
    };
    let losses_s = |run| times_s(run, Kind::SlotLost(Invalidation::WalRemoved));
    let (in_time, run) = (run_enabled_at(500.0), run_enabled_at(600.0));
    assert_eq!(losses_s(&in_time), []);
    // The second checkpoint begins at 300 s, and takes nine tenths of its interval.
    assert_near(losses_s(&run)[0], 570.0, 1e-3);
    assert_eq!((run.nodes[PUB][999].retained_wal_bytes, run.subscriptions[0][999].leaders), (0.0, 0.0));
}

#[test]
fn vacuum_lets_the_next_held_snapshot_reuse_the_space_but_the_file_never_shrinks() {
    let growths = |vacuum: bool| {
        let (mut model, _) = stalled();
        model.nodes[PUB].settings.autovacuum = false;
        at(&mut model, 0.0, Action::HoldSnapshot { server: Server::Node(PUB), for_s: 300.0, age_s: 0.0 });
        if vacuum {
            at(&mut model, 400.0, Action::Vacuum { node: PUB });
        }
        at(&mut model, 500.0, Action::HoldSnapshot { server: Server::Node(PUB), for_s: 300.0, age_s: 0.0 });
        let run = run(&model);
        let bytes = |t_s: usize| run.nodes[PUB][t_s].table_bytes;
        assert_eq!(bytes(450), bytes(350));
        (bytes(999) - bytes(450)) / (bytes(450) - bytes(0))
    };
    assert!(growths(true) < 0.01);
    assert!(growths(false) > 0.1);
}

#[test]
fn a_run_that_is_too_large_is_refused() {
    let refusal = |model: &Model, interval_s| pghorizon_sim::run(model, Options::new(interval_s)).err();
    assert_eq!(refusal(&pair(30.0 * 86_400.0, 1.0), 1.0), Some(TooLarge::Output));

    let mut copies = pair(10.0, 1.0);
    copies.subscriptions[0].copy_data = true;
    copies.table_sets[0].tables[0].count = TooLarge::TableSyncs.limit() as u32 - 2;
    assert_eq!(refusal(&copies, 1.0), Some(TooLarge::TableSyncs));

    let (mut history, _) = stalled();
    history.duration_s = 365.0 * 86_400.0;
    history.table_sets[0].tables = vec![history.table_sets[0].tables[0].clone(); 100];
    assert_eq!(refusal(&history, 86_400.0), Some(TooLarge::History));
}

#[test]
fn too_many_steps_are_refused_before_the_first() {
    let refusal = |model: &Model| Simulation::new(model, Options::new(model.duration_s)).err();
    let split = |days: f64, parts| {
        let mut model = pair(days * 86_400.0, 1.0);
        model.subscriptions[0].split.parts = parts;
        model
    };
    // A year takes at least 105,000 steps.
    assert_eq!(refusal(&split(365.0, 900)), None);
    assert_eq!(refusal(&split(365.0, 1000)), Some(TooLarge::Work));

    // A load cycle takes 200, from the event that begins it.
    let cycling = |from_day: f64| {
        let mut model = split(30.0, 900);
        let cycle = Some(Cycle { period_s: 3600.0, peak_at_s: 0.0, trough: 0.5 });
        let settings = WorkloadSettings { cycle, ..model.workloads[0].settings.clone() };
        at(&mut model, from_day * 86_400.0, Action::SetWorkload(0, settings));
        model
    };
    assert_eq!(refusal(&cycling(10.0)), None);
    assert_eq!(refusal(&cycling(5.0)), Some(TooLarge::Work));

    // Steps are short again after each event.
    let mut eventful = split(30.0, 1000);
    for event in 0..5000 {
        let settings = eventful.workloads[0].settings.clone();
        at(&mut eventful, 500.0 * f64::from(event), Action::SetWorkload(0, settings));
    }
    assert_eq!(refusal(&eventful), Some(TooLarge::Work));
}
