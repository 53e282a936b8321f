//! What a run of the plan says of it.

use pghorizon_analysis::{RemedyKind, Report, remedies};
use pghorizon_paste::export::{Plan, Stage, Wait};

use crate::{SPLIT, assert_warns, imported, pair, plan, sql};

const MB: f64 = 1_048_576.0;
/// 100 transactions of 1 kB a second, of which apply manages 60.
const BEHIND: [(&str, &str); 5] = [
    SPLIT,
    ("workload.app.rate", "100"),
    ("workload.app.measured_wal", "1kB"),
    ("subscription.feed.apply_tps", "60"),
    ("subscription.feed.backlog", "60MB"),
];

fn behind(more: &[(&str, &str)]) -> Plan {
    plan(&pair(), &[&BEHIND, more].concat())
}

#[test]
fn the_wait_is_the_backlog_over_applys_throughput_though_it_never_catches_up() {
    let plan = behind(&[]);
    let Wait { duration_s, retained_wal_bytes } =
        plan.steps.iter().find(|it| it.stage == Stage::Wait).unwrap().wait.unwrap();
    assert!((duration_s / 1024.0 - 1.0).abs() < 0.05, "{duration_s}");
    // The new slots keep all that is written meanwhile.
    assert!((retained_wal_bytes / (100.0 * MB) - 1.0).abs() < 0.1, "{retained_wal_bytes}");
    assert!(!plan.warnings.concat().contains("The model predicts"), "{:?}", plan.warnings);
}

#[test]
fn a_wait_that_would_lose_the_new_slots_is_warned_of() {
    assert_warns(&behind(&[("node.db1.disk_free", "90MB")]), "which is more than the free disk space on server db1");
}

#[test]
fn a_plan_that_does_not_keep_up_says_so() {
    assert_warns(
        &behind(&[("subscription.feed.apply_tps", "30")]),
        "The model predicts that a problem remains after this change.",
    );
}

#[test]
fn a_whole_table_goes_to_the_subscription_that_the_model_gives_it() {
    let by_table = [("subscription.feed.split", "3"), ("subscription.feed.split_by", "table")];
    let (sql, scenario) = (sql(&plan(&pair(), &by_table)), imported(&pair()).with_all(by_table).unwrap());
    let model = scenario.model();
    let mut dealer = model.subscriptions[0].split.dealer();
    for table in &model.table_sets[0].tables {
        let name = match table.name.as_str() {
            "t" => "public.t_01".to_owned(),
            "It's.Order; Lines" => r#""It's"."Order; Lines""#.to_owned(),
            name => format!("public.{name}"),
        };
        let before = sql.split_once(&format!("\n  ONLY {name}")).unwrap().0;
        let publication = before.rsplit_once("CREATE PUBLICATION ").unwrap().1;
        assert!(publication.starts_with(&format!("feed_{}", dealer(table).unwrap())), "{name}: {publication}");
    }
    assert_eq!(sql.matches("\n  ONLY ").count(), 14);
}

#[test]
fn no_split_is_offered_for_a_load_that_cannot_be_divided() {
    let offers_split = |table: &str| {
        let inserts = format!("workload.app.table.{table}.inserts");
        let load = [("workload.app.table.orders.inserts", "0"), (&inserts, "1")];
        let scenario = imported(&pair()).with_all(BEHIND[1..].iter().copied().chain(load)).unwrap();
        remedies(&Report::new(&scenario, None).unwrap()).iter().any(|remedy| remedy.kind == RemedyKind::Split)
    };
    assert!(offers_split("accounts"));
    assert!(!offers_split("audit"));
}
