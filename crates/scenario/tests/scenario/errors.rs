use pghorizon_scenario::Scenario;

use crate::{FORMAT_1, assert_refused, collapse, full, with};

/// The problems of the full file with some of its text replaced.
fn problems(replacements: &[(&str, &str)]) -> Vec<String> {
    let text = replacements.iter().fold(FORMAT_1.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    });
    Scenario::parse(&text).unwrap_err().iter().map(ToString::to_string).collect()
}

#[test]
fn faults_of_syntax_value_and_reference_come_together() {
    let found = problems(&[
        ("\"10min\"", "10min"),
        ("autovacuum", "autovaccum"),
        ("scale = 60", "scale = 1.5"),
        ("to = \"sub\"", "to = \"replica\""),
        ("\"60s\"", "\"60 sec\""),
        ("of = \"pub\"", "of = “pub”"),
        ("orders.clients", "order.clients"),
    ]);
    assert_eq!(
        found,
        [
            "line 4: a word, or a number with a unit, needs quotes; write duration = \"10min\"",
            "line 9: node.pub.settings.autovaccum: unknown setting `autovaccum`; did you mean `autovacuum`?",
            "line 19: workload.orders.scale: 1.5 is not a whole number; write 1 or 2",
            "line 26: subscription.feed.to: `replica` is a standby, and this needs a node; use one of: pub, sub",
            "line 32: subscription.feed.max_retention_duration: `sec` in `60 sec` is not a valid unit here; \
             write \"60s\"",
            "line 36: these are typographic quotes; write of = \"pub\"",
            "line 41: event.1.set.\"workload.order.clients\": there is no workload named `order`; did you mean `orders`?",
        ]
    );
}

#[test]
fn each_fault_is_reported_once_and_says_what_to_do() {
    for (old, new, wanted) in [
        ("format = 1\n", "", "start it with format = 1"),
        ("duration = \"10min\"\n", "", "`duration` is missing"),
        ("node = \"pub\"", "node = \"pb\"", "did you mean `pub`?"),
        ("node = \"pub\"", "node = [\"pub\"]", "not a list"),
        ("[\"orders\"]", "[\"orders\", \"orders\"]", "listed twice"),
        ("[\"orders\"]", "[\"ordres\"]", "did you mean `orders`?"),
        ("settings = { autovacuum = false }", "autovacuum = false", "it belongs at node.NAME.settings.autovacuum"),
        ("track_commit_timestamp", "retain_dead_tuples", "it belongs at subscription.NAME.retain_dead_tuples"),
        ("split = 1", "duration = 5", "it belongs at the top"),
        ("split = 1", "split = 0", "below the minimum of 1"),
        ("split = 1", "split = 1\nsplit = 2", "repeats a key"),
        ("split = 1", "detect_update_deleted = true", "set twice"),
        ("rate = 400", "rate = \"1,500\"", "could be read in two ways"),
        ("rate = 400", "rate = nan", "not a number"),
        ("rate = 400", "rate = 1,500", "not valid TOML"),
        ("rate = 400", "rate = 400\nwal_per_hour = \"1GB\"", "`rate` is set too"),
        ("branches =", "branch =", "did you mean `branches`?"),
        ("\"tpcb-like\"", "\"tpcb\"", "did you mean `tpcb-like`?"),
        ("-v1\"]", "-v1\", \"parallel-apply-v23\"]", "two versions of one patch"),
        ("[standby.replica]", "[standby.sub]", "another server has this name"),
        ("[standby.replica]", "[standby.replica", "not valid TOML"),
        ("hold_snapshot =", "hold_snapshots =", "did you mean `hold_snapshot`?"),
        (", for = \"45s\"", "", "`for` is missing"),
        ("name = \"report\"", "name = \"1\"", "event's place in the file"),
    ] {
        let found = problems(&[(old, new)]);
        assert!(found.len() == 1 && found[0].starts_with("line ") && found[0].contains(wanted), "{new}: {found:#?}");
    }
}

#[test]
fn a_file_of_another_kind_is_said_to_be() {
    assert_refused(Scenario::parse("{\"format\": 1}"), "TOML, not JSON");
    assert_refused(Scenario::parse(""), "start it with format = 1");
}

#[test]
fn a_set_never_makes_a_part_by_mistake() {
    assert_refused(collapse().with("node.sbu.version", "18"), "did you mean `sub`?");
    assert_refused(collapse().with("workload.orders.table.acounts.rows", "5"), "did you mean `accounts`?");
    assert_refused(collapse().with("workload.orders", "5"), "a whole workload");
    assert_refused(collapse().with("workload..clients", "5"), "is not a path");
    assert_refused(collapse().with("node", "5"), "write node.NAME.KEY");
    assert_refused(collapse().with("duration", ""), "there is no value");
    assert_refused(collapse().with("duration.more", "5"), "with nothing under it");
}

#[test]
fn changes_must_have_somewhere_to_come_from_and_an_end() {
    assert_refused(
        collapse().with("subscription.feed.workloads", "local"),
        "workload `local` never reach server `pub`",
    );
    assert_refused(collapse().with("subscription.feed.to", "pub"), "cannot subscribe to its own tables");
    let two_way =
        r#"workload.local.tables_of=orders; subscription.back={ from = "sub", to = "pub", workloads = ["local"] }"#;
    assert_refused(with(&collapse(), two_way), "would loop");
    let origins = "subscription.back.origin=none; subscription.feed.origin=none";
    assert_eq!(with(&collapse(), &format!("{two_way}; {origins}")).unwrap().model().table_sets.len(), 1);
    let ring = r#"node.c={}; subscription.on={ from = "sub", to = "c", workloads = ["orders"] }"#;
    let closed = r#"subscription.round={ from = "c", to = "pub", workloads = ["orders"] }"#;
    with(&collapse(), ring).unwrap();
    assert_refused(with(&collapse(), &format!("{ring}; {closed}")), "would loop");
}

#[test]
fn shared_tables_have_one_definition() {
    assert_refused(
        with(&collapse(), "workload.local.tables_of=orders; workload.local.scale=5"),
        "tables and transaction from `orders`",
    );
    assert_refused(collapse().with("workload.local.tables_of", "local"), "no tables of its own");
    assert_refused(full().with("workload.orders.script", "custom"), "needs a table");
}
