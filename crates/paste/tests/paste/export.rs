use pghorizon_paste::export::{Plan, Stage};
use pghorizon_paste::reading::RemarkKind::{Ignored, Refused};
use pghorizon_scenario::{Scenario, presets};

use crate::{imported, preset, said};

const ELABORATE: &str = r#"
format = 1
duration = "1h"
node.east.settings = { autovacuum_naptime = "90s", max_slot_wal_keep_size = "50GB", max_wal_senders = 40 }
node."West; '\"" = { patches = ["parallel-apply-v23"], settings = { max_parallel_apply_workers_per_subscription = 8 } }
node.old = { version = 18, settings = { logical_decoding_work_mem = "1GB", autovacuum_vacuum_scale_factor = 0.05 } }
standby.reports = { of = "east", slot = true, settings = { hot_standby_feedback = true, recovery_min_apply_delay = "1500ms" } }
standby.spare = { of = "old" }
workload.shop = { node = "east", table = { "sales.Orders" = { inserts = 1, key = "no" }, log = { count = 3, inserts = 1 } } }
workload.back = { node = "West; '\"", tables_of = "shop" }
workload.bench = { node = "east", scale = 10 }
subscription.out = { from = "east", to = "West; '\"", workloads = ["shop", "bench"], origin = "none", split = 12, split_by = "range" }
subscription.in = { from = "West; '\"", to = "east", workloads = ["back"], origin = "none", copy_data = false, retain_dead_tuples = true, max_retention_duration = "1.5s" }
subscription.down_1 = { from = "West; '\"", to = "old", workloads = ["bench"], split = 6, split_by = "table", streaming = "off", enabled = false }
subscription.down_2 = { from = "east", to = "old", workloads = ["shop"], streaming = "on" }
"#;

fn script(scenario: &Scenario) -> String {
    Plan::new(scenario, &Default::default()).script(|_| true)
}

/// All but load, hosts and events, which SQL does not hold.
fn set_up(scenario: &Scenario) -> Vec<String> {
    let model = scenario.model();
    let tables = |set: &usize| {
        let mut tables: Vec<_> = model.table_sets[*set].tables.iter().map(|table| (&table.name, table.count)).collect();
        tables.sort();
        format!("{tables:?}")
    };
    let node = |index: usize| &model.nodes[index].name;
    let version = |name: &str| scenario.spelled(&pghorizon_scenario::path::join(&["node", name, "version"]));
    let nodes = model.nodes.iter().map(|it| format!("{:?}", (&it.name, version(&it.name), &it.settings)));
    let standbys = model.standbys.iter().map(|it| format!("{:?}", (&it.name, node(it.of), it.slot, &it.settings)));
    let workloads = model.workloads.iter().map(|it| format!("{} {}", it.name, tables(&it.table_set)));
    let subscriptions = model.subscriptions.iter().map(|it| {
        let mut sets: Vec<String> = it.table_sets.iter().map(tables).collect();
        sets.sort();
        let options = (
            it.settings.enabled,
            it.settings.retain_dead_tuples,
            it.settings.max_retention_duration_s,
            it.settings.streaming,
        );
        format!(
            "{:?}",
            (&it.name, node(it.from), node(it.to), sets, it.split, it.copy_data, it.local_origin_only, options)
        )
    });
    let mut parts: Vec<String> = nodes.chain(standbys).chain(workloads).chain(subscriptions).collect();
    parts.sort();
    parts
}

#[test]
fn an_export_imports_as_the_same_topology_and_settings() {
    let presets = presets::all().iter().map(|preset| preset.scenario());
    for scenario in presets.chain([Scenario::parse(ELABORATE).unwrap()]) {
        for into in [None, Some(&scenario)] {
            let import = imported(&script(&scenario), into);
            assert_eq!(said(&import.reading, Refused), "", "{}", script(&scenario));
            assert!(!said(&import.reading, Ignored).contains("Not recognised"), "{:#?}", import.reading.remarks);
            let (back, original) = (set_up(&import.scenario.unwrap()), set_up(&scenario));
            back.iter().zip(&original).for_each(|(back, original)| assert_eq!(back, original));
            assert_eq!(back.len(), original.len());
        }
    }
}

#[test]
fn a_split_is_recognised_without_the_comments() {
    for by in ["remainder", "range"] {
        let scenario = preset("split-15").with("subscription.feed.split_by", by).unwrap();
        let bare: String =
            script(&scenario).lines().filter(|line| !line.starts_with("--")).map(|line| format!("{line}\n")).collect();
        let import = imported(&bare, None);
        assert!(
            import
                .reading
                .remarks
                .iter()
                .all(|it| !["overlap", "gap", "negative"].iter().any(|word| it.message.contains(word)))
        );
        assert_eq!(import.scenario.unwrap().model().subscriptions[0].split, scenario.model().subscriptions[0].split);
    }
}

#[test]
fn the_limit_is_bare_milliseconds() {
    assert!(script(&preset("limit-60s")).contains("retain_dead_tuples = true, max_retention_duration = 60000);"));
}

#[test]
fn worker_limits_are_raised_even_where_the_scenario_sets_them_too_low() {
    let starved =
        preset("split-15").with_all([("limits", "default"), ("subscription.feed.copy_data", "true")]).unwrap();
    let script = script(&starved);
    // Fifteen leaders, each with two copies and two parallel workers.
    let expected = [
        ("max_logical_replication_workers", 75),
        ("max_worker_processes", 79),
        ("max_active_replication_origins", 45),
        ("max_wal_senders", 47),
        ("max_replication_slots", 47),
    ];
    expected
        .iter()
        .for_each(|(name, size)| assert!(script.contains(&format!("SET {name} = '{size}';")), "{name} in {script}"));
    assert!(script.contains("max_logical_replication_workers on server sub is 4 in the scenario"));
}

#[test]
fn steps_come_in_an_order_that_works_and_hazards_are_named() {
    let plan = Plan::new(&Scenario::parse(ELABORATE).unwrap(), &Default::default());
    let first = plan.steps.iter().take(2).map(|step| (step.server.as_str(), step.stage));
    assert_eq!(first.collect::<Vec<_>>(), [("east", Stage::Slots), ("reports", Stage::Settings)]);
    assert!(plan.steps.is_sorted_by_key(|step| step.stage as u8));
    for words in ["needs an unreleased patch", "no longer atomic", "TRUNCATE", "UPDATE of a key"] {
        assert!(plan.warnings.iter().any(|warning| warning.contains(words)), "{words}");
    }
}
