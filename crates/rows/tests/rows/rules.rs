//! Rules from PostgreSQL's source that no recorded history exercises.

use pghorizon_rows::{Action, Delivery, Holder, Node, Pause, Session, Settings, Step, Topology};
use serde_json::json;

use crate::story::*;

#[test]
fn a_removal_by_the_same_origin_is_update_missing() {
    // Apply deletes row 1. The publisher's new row 1 is discarded, so its update finds only apply's own delete.
    let steps = [
        on_sub(Action::OpenTransaction(Session::Write)),
        sub_writes(insert(row(3, "local"))),
        pub_writes(delete(1)),
        on_pub(Action::Transaction(vec![insert(row(1, "again")), insert(row(3, "remote"))])),
        on_sub(Action::SkipFailedTransaction),
        pub_writes(set_v(1, "later")),
    ];
    let world = history(retaining(), steps).play().unwrap();
    assert_eq!(conflicts(&world), ["multiple_unique_conflicts", "update_missing"]);
}

#[test]
fn only_update_deleted_says_whether_to_put_the_row_back() {
    let advice = |settings, steps: [Step; 2]| {
        let manual = Settings { delivery: Delivery::Manual, ..settings };
        let world = history(manual, [&steps[..], &[on_sub(Action::Deliver)]].concat()).play().unwrap();
        world.conflicts().next().unwrap().1.put_back().unwrap()
    };
    let (update, delete) = (pub_writes(set_v(1, "x")), sub_writes(delete(1)));
    assert!(advice(retaining(), [update.clone(), delete.clone()]).starts_with("No,"));
    assert!(advice(retaining(), [delete.clone(), update.clone()]).starts_with("Yes,"));
    assert!(advice(Settings::default(), [update, delete]).starts_with("Nobody"));
}

#[test]
fn a_row_written_earlier_in_the_same_transaction_is_no_conflict() {
    let steps = [sub_writes(set_v(1, "sub")), on_pub(Action::Transaction(vec![set_v(1, "x"), set_v(1, "y")]))];
    assert_eq!(conflicts(&history(retaining(), steps).play().unwrap()), ["update_origin_differs"]);
}

#[test]
fn a_failing_worker_holds_xmin_whatever_the_limit() {
    let steps = [
        sub_writes(insert(row(3, "local"))),
        pub_writes(insert(row(3, "remote"))),
        sub_writes(delete(1)),
        pub_writes(set_v(1, "x")),
        on_sub(Action::Sleep { ms: 11_000 }),
        on_sub(VACUUM),
        sub_writes(delete(3)),
    ];
    let world = history(Settings { max_retention_duration_ms: 1000, ..retaining() }, steps).play().unwrap();
    assert_eq!(conflicts(&world), ["multiple_unique_conflicts", "update_deleted"]);
    assert_eq!(world.observed()["retention_log"], json!([]));
}

#[test]
fn a_long_stall_stops_retention_and_lets_vacuum_through() {
    let steps = [
        on_sub(Action::PauseApply(Pause::Stall)),
        pub_writes(set_v(1, "x")),
        sub_writes(delete(1)),
        on_sub(Action::Sleep { ms: 2500 }),
        on_sub(VACUUM),
    ];
    let world = history(Settings { max_retention_duration_ms: 1000, ..retaining() }, steps).play().unwrap();
    assert_eq!(world.observed()["vacuums"], json!([{"step": 4, "removed": 1, "dead_but_kept": 0}]));
}

#[test]
fn one_disabled_part_holds_the_horizon_for_all() {
    let disable = Step { part: Some(0), ..on_sub(Action::PauseApply(Pause::Disable)) };
    let steps = [disable, sub_writes(delete(1)), on_sub(Action::Sleep { ms: 60_000 }), on_sub(VACUUM)];
    let world = history(Settings { split: 2, ..retaining() }, steps).play().unwrap();
    assert_eq!(world.observed()["vacuums"][0]["dead_but_kept"], 1);
    assert_eq!(world.server(Node::Subscriber).horizon().1, Some(Holder::ConflictSlot));
}

#[test]
fn a_subscription_holds_nothing_back_on_its_publisher() {
    let steps = [on_sub(Action::PauseApply(Pause::Disable)), pub_writes(set_v(1, "x")), on_pub(VACUUM)];
    let observed = history(retaining(), steps).play().unwrap().observed();
    assert_eq!(observed["vacuums"][0]["removed"], 1);
    assert_eq!(observed["changes"][0]["outcome"], "pending");
}

#[test]
fn origin_any_brings_changes_back() {
    let both_ways = Settings { topology: Topology::TwoWay, ..retaining() };
    let play = |write| history(both_ways, [pub_writes(write)]).play().unwrap();
    assert_eq!(conflicts(&play(insert(row(3, "x")))), ["multiple_unique_conflicts"]);
    assert_eq!(conflicts(&play(delete(1))), ["delete_missing"]);
    assert!(play(set_v(1, "x")).server(Node::Publisher).versions().len() > 4);
}

#[test]
fn manual_delivery_brings_one_transaction_at_a_time() {
    let steps = [pub_writes(set_v(1, "x")), on_pub(VACUUM), pub_writes(set_v(2, "y")), on_sub(Action::Deliver)];
    let world = history(Settings { delivery: Delivery::Manual, ..retaining() }, steps).play().unwrap();
    assert_eq!(world.server(Node::Subscriber).rows(), [&row(1, "x"), &row(2, "b")]);
    assert_eq!(world.in_flight(Node::Subscriber, 0).len(), 1);
}

#[test]
fn a_refused_write_rolls_back_and_leaves_only_work_for_vacuum() {
    let steps = [on_pub(Action::Transaction(vec![set_v(1, "x"), insert(row(2, "again"))])), on_pub(VACUUM)];
    let observed = history(retaining(), steps).play().unwrap().observed();
    let error = r#"duplicate key value violates unique constraint "t_pkey": Key (id)=(2) already exists."#;
    assert_eq!(observed["refusals"], json!([{"step": 0, "node": "publisher", "error": error}]));
    assert_eq!(observed["changes"], json!([]));
    assert_eq!(observed["final_rows"]["publisher"][0]["v"], "a");
    assert_eq!(observed["vacuums"][0]["removed"], 2);
}
