//! Each mistake names its place and its cause.

use pghorizon_rows::{History, limits};
use serde_json::{Value, json};

fn problem(history: &Value) -> String {
    History::parse(&history.to_string()).and_then(|history| history.play()).unwrap_err().to_string()
}

fn step(op: &str) -> Value {
    json!({"op": op, "node": "subscriber"})
}

#[test]
fn a_step_that_cannot_be_read_or_cannot_happen_is_named() {
    for (bad, expected) in [
        (step("upsert"), "step 1 (upsert): unknown op; use one of insert,"),
        (json!("vacuum"), "step 1: must be an object"),
        (json!({"op": "vacuum"}), r#"step 1 (vacuum): "node" is missing"#),
        (json!({"op": "vacuum", "node": "standby"}), r#""node" must be "publisher" or "subscriber", not "standby""#),
        (json!({"op": "vacuum", "node": "publisher", "full": true}), r#"unknown key "full""#),
        (
            json!({"op": "insert", "node": "publisher", "row": {"id": 1.5}}),
            "step 1 (insert), row: \"id\" must be a whole",
        ),
        (json!({"op": "update", "node": "publisher", "id": 1, "set": {}}), "names no column"),
        (
            json!({"op": "transaction", "node": "publisher", "changes": [{"op": "vacuum"}]}),
            "change 0 (vacuum): a trans",
        ),
        (json!({"op": "deliver", "node": "subscriber", "part": 1}), "there is no part 1"),
        (json!({"op": "wait_caught_up", "node": "publisher"}), "unless the topology is two_way"),
        (json!({"op": "set_retain_dead_tuples", "node": "subscriber", "value": true}), "disable it first"),
        (step("resume_apply"), "step 1 (resume_apply): apply is not paused"),
        (step("deliver"), "no change is in flight"),
        (step("close_transaction"), "no transaction is open"),
        (step("skip_failed_transaction"), "nothing to skip"),
        (step("wait_xmin_advanced"), "retain_dead_tuples is off"),
        (step("stop_retention"), "max_retention_duration is 0"),
    ] {
        let problem = problem(&json!({"steps": [step("vacuum"), bad]}));
        assert!(problem.starts_with("step 1") && problem.contains(expected), "{problem}");
    }
}

#[test]
fn a_part_that_does_not_exist_is_told_which_do() {
    let deliver = json!({"op": "deliver", "node": "subscriber", "part": 3});
    let start = r#"step 0 (deliver): there is no part 3; "part" counts subscriptions from 0, and the subscriber has"#;
    for (settings, end) in [
        (json!({"split": 3}), "3, so use 0 to 2"),
        (json!({}), r#"only one, so use 0 or leave "part" out"#),
        (json!({"split": 4, "split_into": "publications"}), r#"only one, so use 0 or leave "part" out"#),
    ] {
        assert_eq!(problem(&json!({"settings": settings, "steps": [deliver]})), format!("{start} {end}"));
    }
}

#[test]
fn a_wait_that_would_never_end_says_why() {
    let insert = |node| json!({"op": "insert", "node": node, "row": {"id": 1}});
    let pause = |how| json!({"op": "pause_apply", "node": "subscriber", "how": how});
    let open = json!({"op": "open_transaction", "node": "subscriber", "kind": "write"});
    for (steps, expected) in [
        (json!([pause("stall"), insert("publisher"), step("wait_caught_up")]), "would never catch up"),
        (json!([pause("disable"), insert("subscriber"), step("wait_xmin_advanced")]), "the subscription is disabled"),
        (json!([open, insert("subscriber"), step("wait_xmin_advanced")]), "an older transaction is still open"),
        (json!([insert("subscriber"), insert("publisher"), step("wait_xmin_advanced")]), "stuck on an error"),
    ] {
        let problem = problem(&json!({"settings": {"retain_dead_tuples": true}, "steps": steps}));
        assert!(problem.starts_with("step 2") && problem.contains(expected), "{problem}");
    }
}

#[test]
fn values_that_the_node_would_refuse_are_refusals() {
    for (row, expected) in [(json!({"v": "x"}), "not-null constraint"), (json!({"id": 1u64 << 31}), "out of range")] {
        let history = json!({"steps": [{"op": "insert", "node": "publisher", "row": row}]});
        let observed = History::from_json(&history).unwrap().play().unwrap().observed();
        assert!(observed["refusals"][0]["error"].as_str().unwrap().contains(expected));
    }
    assert!(
        problem(&json!({"initial_rows": [{"id": 1}, {"id": 1}], "steps": []})).starts_with("initial row 1: duplicate")
    );
}

#[test]
fn each_limit_is_named_just_past_it() {
    let update = json!({"op": "update", "id": 1, "set": {"v": "x"}});
    let transaction = |count| json!({"op": "transaction", "node": "publisher", "changes": vec![&update; count]});
    let mut filling =
        vec![transaction(limits::CHANGES_PER_TRANSACTION); limits::CHANGES / limits::CHANGES_PER_TRANSACTION];
    filling.push(transaction(1));
    let one_node = json!({"delivery": "manual"});
    for (history, limit) in [
        (json!({"about": "x".repeat(limits::FILE_BYTES), "steps": []}), limits::FILE_BYTES),
        (json!({"steps": vec![step("vacuum"); limits::STEPS + 1]}), limits::STEPS),
        (json!({"initial_rows": vec![json!({"id": 1}); limits::INITIAL_ROWS + 1], "steps": []}), limits::INITIAL_ROWS),
        (json!({"steps": [transaction(limits::CHANGES_PER_TRANSACTION + 1)]}), limits::CHANGES_PER_TRANSACTION),
        (json!({"settings": {"split": limits::SPLIT + 1}, "steps": []}), limits::SPLIT),
        (json!({"steps": [{"op": "sleep", "ms": limits::SLEEP_MS + 1}]}), limits::SLEEP_MS as usize),
        (json!({"settings": one_node, "initial_rows": [{"id": 1}], "steps": filling}), limits::CHANGES),
    ] {
        let problem = problem(&history);
        assert!(problem.contains(&format!(" {limit}")), "{problem}");
    }
    assert!(History::parse(&"[".repeat(10_000)).unwrap_err().message.contains("recursion limit"));
}

#[test]
fn echoes_that_multiply_end_at_the_limit() {
    let settings = json!({"topology": "two_way", "split": limits::SPLIT});
    let problem = problem(&json!({"settings": settings, "steps": [step("truncate"), step("vacuum")]}));
    assert!(problem.contains("at most 10000 row changes"), "{problem}");
}
