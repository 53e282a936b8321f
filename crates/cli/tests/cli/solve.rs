use crate::support::{Folder, pghorizon};

#[test]
fn the_saved_answer_keeps_up_and_one_part_fewer_does_not() {
    let folder = Folder::new();
    let answer = folder.run(&["solve", "collapse", "parts", "--save", "plan.toml", "--format", "json"]).json();
    let check = ["run", "plan.toml", "--check", "subscription.feed.keeps_up=1"];
    folder.run(&check).ok();
    let fewer = format!("subscription.feed.split={}", answer["value"].as_f64().unwrap() - 1.0);
    assert_eq!(folder.run(&[&check[..], &["--set", &fewer]].concat()).status, 1);
}

#[test]
fn the_text_gives_the_margin_and_the_effect_of_apply_s_speed() {
    let text = pghorizon(&["solve", "collapse", "workers"]).ok();
    for words in
        ["parallel workers to keep up", "more load", "With apply 20% slower", "not released", "parallel-apply-v1"]
    {
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn no_answer_exits_1() {
    let outcome = pghorizon(&["solve", "collapse", "limit", "--floor", "1000000"]);
    assert!(outcome.status == 1 && outcome.stdout.starts_with("No max_retention_duration"), "{outcome:?}");
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    assert!(pghorizon(&["solve", "collapse", "parts", "--floor", "5"]).refused().contains("only with"));
    assert!(pghorizon(&["solve", "collapse", "limit", "--floor", "lots"]).refused().contains("--floor"));
    assert!(pghorizon(&["solve", "copies-take-turns", "parts"]).refused().contains("orders_feed and billing_feed"));
}
