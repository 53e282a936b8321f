use pghorizon_scenario::{Scenario, Section, Value, presets};

use crate::{FORMAT_1, assert_refused, collapse, full, parse, with};

#[track_caller]
fn assert_edit(edited: Scenario, old: &str, new: &str) {
    assert!(FORMAT_1.contains(old), "{old}");
    assert_eq!(edited.text(), FORMAT_1.replace(old, new));
}

#[test]
fn setting_a_value_changes_nothing_else() {
    let set = |path, value| full().with(path, value).unwrap();
    assert_edit(set("workload.orders.clients", "7"), "clients = 15  #", "clients = 7  #");
    assert_edit(set("node.pub.settings.autovacuum", "on"), "autovacuum = false", "autovacuum = true");
    assert_edit(
        set("node.pub.settings.wal_writer_delay", "1s"),
        "false }\n\n# The",
        "false, wal_writer_delay = \"1s\" }\n\n# The",
    );
    assert_edit(set("workload.orders.rate", "none"), "rate = 400\n", "");
    assert_edit(set("title", "2024"), "\"One apply worker falls behind\"", "\"2024\"");
    assert_edit(set("event.report.hold_snapshot.for", "1min"), "\"45s\"", "\"1min\"");
    assert_edit(set("event.1.set.workload.orders.clients", "3"), "clients\" = 7", "clients\" = 3");
    assert_edit(set("machine.cores", "4"), "\"xeon-88\"", "{ base = \"xeon-88\", cores = 4 }");
}

#[test]
fn unsetting_returns_the_default_and_leaves_no_husk() {
    let unset = |path| full().without(path).unwrap();
    assert_edit(unset("node.pub.settings.autovacuum"), "settings = { autovacuum = false }\n", "");
    assert_edit(unset("node.sub.settings.track_commit_timestamp"), "track_commit_timestamp = true, ", "");
    assert_edit(unset("standby.replica.settings.recovery_min_apply_delay"), ", recovery_min_apply_delay = \"30s\"", "");
    assert_eq!(unset("subscription.feed.latency"), full());
    assert_eq!(unset("workload.orders.table.accounts.rows"), full());
    assert_eq!(unset("event.report.hold_snapshot").events().len(), 1);
    assert_refused(full().without("duration"), "`duration` is missing");
}

#[test]
fn a_value_replaces_its_rival() {
    let scenario = full().with("workload.orders.wal_per_hour", "1GB").unwrap();
    assert_eq!(scenario.get("workload.orders.rate"), None);
}

#[test]
fn every_value_can_be_written_back_as_it_is_shown() {
    for scenario in presets::all().iter().chain(presets::questions()).map(|preset| preset.scenario()).chain([full()]) {
        for path in scenario.paths().iter().filter(|path| scenario.get(path).is_some()) {
            let again = scenario.with(path, &scenario.spelled(path).unwrap()).expect(path);
            assert_eq!(again.model(), scenario.model(), "{path}");
        }
    }
}

#[test]
fn references_follow_a_new_name() {
    for (path, old) in
        [("node.pub", "pub"), ("node.sub", "sub"), ("workload.orders", "orders"), ("subscription.feed", "feed")]
    {
        let renamed = full().rename(path, "new").unwrap();
        let dotted = FORMAT_1.replace(&format!(".{old}]"), ".new]").replace(&format!(".{old}."), ".new.");
        assert_eq!(renamed.text(), dotted.replace(&format!("\"{old}\""), "\"new\""));
    }
    assert_refused(full().rename("node.pub", "sub"), "taken");
    assert_refused(full().rename("node.pub", "replica"), "another server has this name");
    assert_refused(full().rename("node.pub", " "), "cannot be empty");
    assert_eq!(full().rename("event.1", "ease off").unwrap().events()[0].path, "event.\"ease off\"");
}

#[test]
fn a_tables_cost_follows_its_name_and_goes_with_it() {
    let scenario = full().add_part("workload.orders.table.queue", &[("updates", "1")]).unwrap();
    let scenario = scenario.with("subscription.feed.extra_row_cost.queue", "1ms").unwrap();
    let renamed = scenario.rename("workload.orders.table.queue", "jobs").unwrap();
    assert_eq!(renamed.get("subscription.feed.extra_row_cost.jobs"), Some(Value::Number(0.001)));
    assert_eq!(renamed.without("workload.orders.table.jobs").unwrap().model(), full().model());
    assert_refused(full().rename("workload.orders.table.accounts", "x"), "pgbench's tables cannot be renamed");
}

#[test]
fn removing_a_part_takes_what_depends_on_it() {
    let left = |path| {
        let scenario = full().without(path).unwrap();
        let events = scenario.events().into_iter().map(|event| event.label);
        Section::PARTS.iter().flat_map(|it| scenario.names(*it)).map(String::from).chain(events).collect::<Vec<_>>()
    };
    let snapshot = "hold a snapshot on sub for 45 s";
    assert_eq!(left("node.pub"), ["sub", snapshot]);
    assert_eq!(left("node.sub"), ["pub", "replica", "orders", "orders: clients = 7"]);
    assert_eq!(left("workload.orders"), ["pub", "sub", "replica", "feed", "disable feed", snapshot]);
}

#[test]
fn shared_tables_outlive_the_workload_that_defined_them() {
    let shared =
        collapse().without("workload.local.scale").unwrap().with("workload.local.tables_of", "orders").unwrap();
    let left = shared.without("node.pub").unwrap();
    assert_eq!((left.names(Section::Workload), left.tables("local")), (vec!["local"], shared.tables("orders")));
}

#[test]
fn a_scenario_is_built_from_nothing_as_a_person_would_write_it() {
    let scenario = parse("format = 1\nduration = \"1min\"\n");
    let scenario = scenario.add_part("node.a", &[]).unwrap();
    assert_eq!(scenario.free_name("a"), "a2");
    let scenario = scenario.add_part("workload.w", &[("node", "a"), ("clients", "4")]).unwrap();
    let scenario = scenario.add_event(12.3456, &[("vacuum.node", "a")]).unwrap();
    let scenario = scenario.add_part("node.b", &[("settings.autovacuum", "off")]).unwrap();
    assert_eq!(
        scenario.text(),
        r#"format = 1
duration = "1min"

[node.a]

[node.b]
settings = { autovacuum = false }

[workload.w]
node = "a"
clients = 4

[[event]]
at = "12346ms"
vacuum = { node = "a" }
"#
    );
    assert_refused(scenario.add_part("node.a", &[]), "taken");
}

#[test]
fn edits_work_in_any_style_of_toml() {
    let inline = "format = 1\nduration = 60\nnode = { a = {} }\nworkload.w.node = \"a\"\nevent = [{ at = 1, set.workload.w.clients = 2 }]\n";
    let headed = "format = 1\nduration = 60\n[node.a.settings]\n[workload.w]\nnode = \"a\"\n[[event]]\nat = 1\n[event.set]\n\"workload.w.clients\" = 2\n";
    let models = [inline, headed].map(|text| {
        let edited =
            with(&parse(text), "node.a.settings.autovacuum=off; node.b={}; workload.w.cycle.period=1d").unwrap();
        let edited = edited.rename("workload.w", "x y").unwrap().add_event(3.0, &[("vacuum.node", "b")]).unwrap();
        edited.with("event.1.set.workload.'x y'.clients", "5").unwrap().move_event(0, 7.0).unwrap().model().clone()
    });
    assert_eq!(models[0], models[1]);
    assert_eq!(models[0].events.iter().map(|event| event.at_s).collect::<Vec<_>>(), [3.0, 7.0]);
}

#[test]
fn changes_at_one_time_share_an_event_and_removing_it_undoes_them() {
    let at = |scenario: Scenario, path, value| scenario.with_all_at(30.0, &[(path, value)]).unwrap();
    let once = at(at(collapse(), "workload.orders.clients", "9"), "workload.orders.clients", "8");
    let twice = at(once, "subscription.feed.enabled", "off");
    assert_eq!(twice.events()[0].label, "orders: clients = 8, disable feed");
    assert_eq!(twice.remove_event(0).unwrap(), collapse());
}

#[test]
fn workers_turn_the_patch_on_and_off() {
    let four = collapse().with_workers("sub", 4).unwrap();
    assert_eq!(four.model(), presets::find("parallel-4").unwrap().scenario().model());
    assert_eq!((collapse().workers("sub"), four.workers("sub")), (0, 4));
    assert_eq!(four.with_workers("sub", 0).unwrap(), collapse());
    let ordered = four.with("node.sub.patches", "parallel-apply-v23").unwrap().with_workers("sub", 8).unwrap();
    assert_eq!(ordered.spelled("node.sub.patches").unwrap(), "[\"parallel-apply-v23\"]");
    let later = collapse().with_workers_at(60.0, "sub", 4).unwrap();
    assert_eq!((later.workers_at("sub", 59.0), later.workers_at("sub", 60.0)), (0, 4));
}

#[test]
fn a_control_makes_the_change_that_its_own_calls_for() {
    let fewer = full().adjust("workload.orders.clients", "7").unwrap();
    assert_eq!(fewer.model().workloads[0].settings.measured.unwrap().clients, 15);
    assert_eq!(collapse().adjust("workload.local.script", "custom").unwrap().tables("local").len(), 1);
    let small = collapse().with("workload.local.scale", "1").unwrap();
    assert_eq!(small.adjust("workload.local.tables_of", "orders").unwrap().model().table_sets.len(), 1);
    let third = with(&collapse(), r#"node.c={}; workload.there={ node = "c" }"#).unwrap();
    let moved = third.adjust("subscription.feed.from", "c").unwrap();
    assert_eq!(moved.spelled("subscription.feed.workloads").unwrap(), r#"["there"]"#);
}

#[test]
fn tables_and_lists_need_no_quotes_on_a_command_line() {
    let bare =
        "standby.r={of=pub}; subscription.feed.extra_row_cost={branches=4ms}; subscription.feed.workloads=[orders]";
    let quoted = r#"standby.r={ of = "pub" }; subscription.feed.extra_row_cost.branches="4ms""#;
    assert_eq!(with(&collapse(), bare).unwrap(), with(&collapse(), quoted).unwrap());
}
