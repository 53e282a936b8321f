//! The experiments on a table split four ways, against what real servers gave.

use pghorizon_rows::{Action, Event, History, Node, Pause, Row, Settings, SplitInto, Step, Text, World};
use serde_json::{Value, json};

use crate::story::*;

fn recorded(id: &str) -> Value {
    let mut all =
        include_str!("../fixtures/splits.jsonl").lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    all.find(|experiment| experiment["id"] == id).unwrap()
}

fn split(initial_rows: impl Into<Vec<Row>>, steps: impl Into<Vec<Step>>) -> History {
    let settings = Settings { split: 4, ..Settings::default() };
    History { settings, initial_rows: initial_rows.into(), steps: steps.into(), ..History::default() }
}

/// Plays writes while one part is disabled. Returns the state meanwhile, and after it has caught up.
fn with_part_behind(part: usize, initial_rows: impl Into<Vec<Row>>, writes: &[Step]) -> (World, World) {
    let disable = Step { part: Some(part), ..on_sub(Action::PauseApply(Pause::Disable)) };
    let history = split(initial_rows, [&[disable], writes, &[on_sub(Action::ResumeApply)]].concat());
    (history.play_first(1 + writes.len()).unwrap(), history.play().unwrap())
}

fn rows(world: &World) -> Value {
    let rows = world.server(Node::Subscriber).rows();
    rows.iter().map(|row| json!([row.id, row.u, row.v.as_ref().map(Text::to_string)])).collect()
}

fn ids(world: &World, node: Node) -> Value {
    world.server(node).rows().iter().map(|row| row.id).collect()
}

fn applied(world: &World) -> Value {
    let entry =
        |change: &Value| json!([change["subscription"], change["op"].as_str().unwrap().to_uppercase(), change["id"]]);
    world.observed()["changes"].as_array().unwrap().iter().map(entry).collect()
}

fn log(world: &World) -> Value {
    world.conflicts().map(|(_, conflict)| conflict.log_first_line()).collect()
}

fn subscriber_transactions(world: &World) -> usize {
    let versions = world.server(Node::Subscriber).versions().iter().filter(|version| version.is_live());
    versions.map(|version| version.xmin.xid).collect::<std::collections::BTreeSet<_>>().len()
}

fn insert_all(ids: impl Iterator<Item = i32>) -> Step {
    on_pub(Action::Transaction(ids.map(|id| insert(row(id, "x"))).collect()))
}

#[test]
fn a_transaction_is_torn() {
    let recorded = recorded("split_atomicity");
    let update = on_pub(Action::Transaction((1..=4).map(|id| set_v(id, "newer")).collect()));
    let (meanwhile, after) = with_part_behind(2, [1, 2, 3, 4].map(|id| row(id, "new")), &[update]);
    assert_eq!(rows(&meanwhile), recorded["subscriber_rows_while_s2_is_behind"]);
    assert_eq!(rows(&after), recorded["subscriber_rows_after_catch_up"]);
    assert_eq!(subscriber_transactions(&after), recorded["subscriber_transactions"]);
}

#[test]
fn negative_keys_are_not_sent() {
    let recorded = recorded("split_negative_keys");
    let world = split([], [insert_all(-8..0)]).play().unwrap();
    assert_eq!(ids(&world, Node::Subscriber), recorded["ids_on_subscriber"]);
    assert_eq!(log(&world), recorded["subscriber_log"]);
    assert_eq!(world.journal().iter().filter(|entry| matches!(entry.event, Event::NotSent { .. })).count(), 6);
}

#[test]
fn a_key_that_keeps_its_remainder_is_updated() {
    let world = split([row(4, "x")], [pub_writes(set_id(4, 8))]).play().unwrap();
    assert_eq!(applied(&world), recorded("split_key_change_same_remainder")["applied"]);
}

#[test]
fn a_key_that_moves_is_deleted_and_inserted_in_either_order() {
    for (id, part, old, new) in [
        ("split_key_change_new_side_behind", 2, row(1, "newer"), 6),
        ("split_key_change_old_side_behind", 2, Row { id: 6, ..row(1, "newer") }, 9),
        ("split_key_change_old_side_behind_no_unique_value", 1, Row { u: None, ..row(21, "x") }, 22),
    ] {
        let recorded = recorded(id);
        let (meanwhile, after) = with_part_behind(part, [old.clone()], &[pub_writes(set_id(old.id.into(), new))]);
        assert_eq!(rows(&meanwhile), recorded["subscriber_rows_meanwhile"], "{id}");
        assert_eq!(rows(&after), recorded["subscriber_rows_after"], "{id}");
        assert_eq!(applied(&after), recorded["applied"], "{id}");
        assert_eq!(log(&after), recorded["subscriber_log"], "{id}");
    }
}

#[test]
fn an_out_of_line_value_is_lost_only_when_its_key_changes_part() {
    let recorded = recorded("split_key_change_toasted_column");
    let large = Row { id: 31, u: None, v: Some(Text::Toasted { bytes: 12_800 }) };
    let world = split([large.clone()], [pub_writes(set_id(31, 32))]).play().unwrap();
    assert_eq!(json!([[rows(&world)[0][0], rows(&world)[0][2]]]), recorded["subscriber_row_after"]);
    assert_eq!(world.server(Node::Publisher).rows()[0].v, large.v);
    assert_eq!(applied(&world), recorded["applied"]);
    assert_eq!(log(&world), recorded["subscriber_log"]);
    assert!(split([large], [pub_writes(set_id(31, 35))]).play().unwrap().nodes_equal());
}

#[test]
fn a_late_truncate_wipes_the_other_parts() {
    let recorded = recorded("split_truncate");
    let (meanwhile, after) = with_part_behind(3, [row(9, "x")], &[on_pub(Action::Truncate), insert_all(1..5)]);
    assert_eq!(ids(&meanwhile, Node::Subscriber), recorded["subscriber_ids_meanwhile"]);
    assert_eq!(ids(&after, Node::Publisher), recorded["publisher_ids_after"]);
    assert_eq!(ids(&after, Node::Subscriber), recorded["subscriber_ids_after"]);
    assert_eq!(log(&after), recorded["subscriber_log"]);
}

#[test]
fn four_publications_in_one_subscription_keep_a_transaction_whole() {
    let recorded = recorded("split_one_subscription_four_publications");
    let mut history = split([], [insert_all(1..5)]);
    history.settings.split_into = SplitInto::Publications;
    let world = history.play().unwrap();
    assert!(world.nodes_equal());
    assert_eq!(world.server(Node::Subscriber).subscriptions().len(), recorded["apply_workers"]);
    assert_eq!(subscriber_transactions(&world), recorded["subscriber_transactions"]);
}
