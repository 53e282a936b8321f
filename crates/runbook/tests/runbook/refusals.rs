//! Where the record is incomplete, or a change cannot be made safely.

use pghorizon_scenario::Scenario;
use pghorizon_scenario::limits::RECORD_BYTES;

use crate::{SPLIT, assert_says, collected, imported, pair, pair_with, refusal, try_plan};

#[test]
fn the_released_query_is_not_enough() {
    let text = [
        include_str!("../../../cli/tests/release-0.1.0/publisher.txt"),
        include_str!("../../../cli/tests/release-0.1.0/subscriber.txt"),
    ];
    let message = refusal(&text.concat(), &[("subscription.shop.split", "3")]);
    assert_says(&message, "db1 and db2 are from an older collecting query");
    assert_says(&message, "pghorizon import --query");
}

#[test]
fn both_servers_must_have_been_collected() {
    assert_says(&refusal(&collected("19-db2"), &[SPLIT]), "which was not collected");
    let damaged = pair_with(r#""slots": [],"#, r#""slots": [,"#);
    assert_says(&refusal(&damaged, &[SPLIT]), "the definitions on server db2, which was not collected");
}

#[test]
fn a_synchronous_subscription_is_not_stopped() {
    let text = pair_with(
        r#""name": "wal_level", "setting": "logical""#,
        r#""name": "synchronous_standby_names", "setting": "ANY 1 (Feed)""#,
    );
    for change in [SPLIT, ("subscription.feed.enabled", "false")] {
        assert_says(&refusal(&text, &[change]), "synchronous_standby_names on server db1 includes subscription feed");
    }
}

#[test]
fn a_filter_that_was_cut_short_is_not_guessed() {
    let message = refusal(&pair_with("(region = 'eu'::text)", "(region = 'eu"), &[SPLIT]);
    assert_says(&message, "table customers in publication shop");
}

#[test]
fn a_table_is_not_filtered_against_its_key() {
    let message = refusal(&pair(), &[SPLIT, ("workload.app.table.audit.split_by", "key")]);
    assert_says(&message, "The scenario splits table audit with a row filter, but a row filter needs a primary key");
}

#[test]
fn what_the_servers_lack_is_not_invented() {
    let new = [("subscription.more", r#"{ from = "db1", to = "db2", workloads = [] }"#)];
    assert_says(&refusal(&pair(), &new), "Subscription more is not on the servers");
    let older = collected("15-db1") + &collected("15-db2");
    assert_says(
        &refusal(&older, &[SPLIT, ("node.db2.version", "18")]),
        "db2 runs PostgreSQL 15, but the scenario has 18",
    );
}

#[test]
fn a_damaged_record_is_named() {
    let text = imported(&pair()).text().replacen("key = { id = \"int8\" }", "key = 7", 1);
    let message = try_plan(&Scenario::parse(&text).unwrap(), &[SPLIT]).unwrap_err().to_string();
    assert_says(&message, "The record of the servers is damaged at line ");
}

#[test]
fn definitions_past_the_limit_are_imported_but_not_exported() {
    let line = pair().lines().rfind(|line| line.contains(r#""name": ["public", "archive"]"#)).unwrap().to_owned();
    let with = |count: usize| {
        let more: String =
            (0..count).map(|number| line.replace("archive", &format!("table_{number}")) + "\n").collect();
        pair().replace(&format!("{line}\n"), &format!("{line}\n{more}"))
    };
    assert!(try_plan(&imported(&with(10)), &[]).is_ok());
    assert_says(&refusal(&with(RECORD_BYTES.max / 70), &[SPLIT]), "more than a scenario can record");
}

#[test]
fn a_subscription_that_was_copied_with_its_record_is_not_handed_over_twice() {
    let text = imported(&pair()).text().to_owned();
    let tables = text.split("\n\n").filter(|table| table.starts_with("[subscription.feed"));
    let copy: String = tables.map(|table| format!("\n{}\n", table.replacen("feed", "copy", 1))).collect();
    let both = [SPLIT, ("subscription.copy.split", "3")];
    let message = try_plan(&Scenario::parse(&(text.clone() + &copy)).unwrap(), &both).unwrap_err().to_string();
    assert_says(&message, "Two subscriptions of the scenario stand for the real subscription feed");
}
