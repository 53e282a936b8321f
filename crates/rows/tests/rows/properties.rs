//! What must hold over random histories.

use pghorizon_rows::{
    Action, ConflictType, Delivery, Event, History, Node, OriginFilter, Pause, Session, Settings, Step, Topology, World,
};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::story::*;

const KEYS: i64 = 5;

fn runner() -> TestRunner {
    TestRunner::new(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(19),
        failure_persistence: None,
        ..ProptestConfig::default()
    })
}

fn node() -> impl Strategy<Value = Node> {
    prop::sample::select(Node::ALL)
}

/// Deletes and updates that keep their keys, among everything else that may happen.
fn gentle_step() -> impl Strategy<Value = Step> {
    let other = prop::sample::select(vec![
        VACUUM,
        VACUUM,
        Action::Reindex,
        Action::PauseApply(Pause::Disable),
        Action::PauseApply(Pause::Stall),
        Action::ResumeApply,
        Action::Deliver,
        Action::WaitXminAdvanced,
        Action::OpenTransaction(Session::Read),
        Action::OpenTransaction(Session::Write),
        Action::CloseTransaction,
    ]);
    let action = prop_oneof![
        3 => (1..=KEYS).prop_map(|id| Action::Write(set_v(id, "new"))),
        2 => (1..=KEYS).prop_map(|id| Action::Write(delete(id))),
        2 => (0..20_000u32).prop_map(|ms| Action::Sleep { ms }),
        6 => other,
    ];
    (node(), action).prop_map(|(node, action)| Step::new(node, action))
}

fn any_step() -> impl Strategy<Value = Step> {
    let write = prop_oneof![
        (-2..8).prop_map(|id| insert(row(id, "x"))),
        (-2..8i64, -2..8i64).prop_map(|(id, new)| set_id(id, new)),
        (-2..8i64).prop_map(delete),
    ];
    let rare = prop::sample::select(vec![
        Action::Truncate,
        Action::SkipFailedTransaction,
        Action::StopRetention,
        Action::WaitCaughtUp,
        Action::WaitRetentionResumed,
        Action::SetRetainDeadTuples(true),
        Action::SetRetainDeadTuples(false),
    ]);
    let action = prop_oneof![prop::collection::vec(write, 0..4).prop_map(Action::Transaction), rare];
    let part = prop::option::weighted(0.2, 0..3usize);
    prop_oneof![
        gentle_step(),
        (node(), part, action).prop_map(|(node, part, action)| Step { part, ..Step::new(node, action) })
    ]
}

fn settings() -> impl Strategy<Value = Settings> {
    (prop::sample::select(Topology::ALL), prop::sample::select(Delivery::ALL), 1..4usize).prop_map(
        |(topology, delivery, split)| Settings { topology, delivery, split, origin: OriginFilter::None, ..retaining() },
    )
}

/// Plays those steps that can happen, then lets apply catch up.
fn play_possible(settings: Settings, steps: Vec<Step>) -> (History, World) {
    let initial_rows = (1..=KEYS as i32).map(|id| row(id, "old")).collect();
    let ending = [Action::ResumeApply, Action::WaitCaughtUp].map(|action| [on_sub(action.clone()), on_pub(action)]);
    let mut history =
        History { settings, initial_rows, steps: [steps, ending.concat()].concat(), ..History::default() };
    history.drop_impossible_steps();
    let world = history.play().unwrap();
    (history, world)
}

/// The step at which a client deleted this key on this node, if one did.
fn local_delete(history: &History, world: &World, node: Node, id: i64) -> Option<usize> {
    let found_a_row = |step| !world.journal().iter().any(|entry| entry.step == step && entry.event == Event::NoRows);
    let wanted = Step::new(node, Action::Write(delete(id)));
    (0..history.steps.len()).find(|&step| history.steps[step] == wanted && found_a_row(step))
}

#[test]
fn an_update_that_crosses_a_delete_is_update_deleted_wherever_vacuum_runs() {
    let (crossings, past_a_vacuum) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    let check = |(settings, steps)| {
        let (history, world) = play_possible(settings, steps);
        for entry in world.journal() {
            let Event::Received { step: committed, change: pghorizon_rows::Change::Update { id, .. }, .. } =
                entry.event
            else {
                continue;
            };
            let deleted = local_delete(&history, &world, entry.node, id.into());
            let Some(deleted) = deleted.filter(|&deleted| committed < deleted && deleted < entry.step) else {
                continue;
            };
            let logged = world.conflicts().filter(|(node, conflict)| *node == entry.node && conflict.step == committed);
            prop_assert_eq!(
                logged.map(|(_, conflict)| conflict.kind).collect::<Vec<_>>(),
                [ConflictType::UpdateDeleted]
            );
            crossings.set(crossings.get() + 1);
            let vacuumed = history.steps[deleted..entry.step].contains(&Step::new(entry.node, VACUUM));
            past_a_vacuum.set(past_a_vacuum.get() + usize::from(vacuumed));
        }
        Ok(())
    };
    runner().run(&(settings(), prop::collection::vec(gentle_step(), 10..50)), check).unwrap();
    assert!(crossings.get() > 200 && past_a_vacuum.get() > 50, "too few cases: {crossings:?}, {past_a_vacuum:?}");
}

#[test]
fn any_history_keeps_its_keys_unique_and_survives_saving() {
    let settings =
        (settings(), prop::sample::select(OriginFilter::ALL), prop::sample::select(&[0, 1, 1000][..])).prop_map(
            |(settings, origin, max_retention_duration_ms)| Settings { origin, max_retention_duration_ms, ..settings },
        );
    // Echoes of a TRUNCATE multiply in a split until the limit ends them, which is slow and has its own test.
    let settings =
        settings.prop_filter("echoes", |settings| settings.origin == OriginFilter::None || settings.split == 1);
    let check = |(settings, steps)| {
        let (history, world) = play_possible(settings, steps);
        for &node in Node::ALL {
            let rows = world.server(node).rows();
            for (index, row) in rows.iter().enumerate() {
                prop_assert!(rows[..index].iter().all(|other| other.id != row.id && other.u != row.u));
            }
        }
        let saved = History::parse(&history.to_json().to_string()).unwrap();
        prop_assert_eq!(saved.play().unwrap().observed(), world.observed());
        prop_assert_eq!(saved, history);
        Ok(())
    };
    runner().run(&(settings, prop::collection::vec(any_step(), 0..25)), check).unwrap();
}
