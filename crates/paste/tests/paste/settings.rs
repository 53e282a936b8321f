//! Every row of the table of settings, from a file to SQL and back.

use pghorizon_paste::export::Plan;
use pghorizon_paste::reading::RemarkKind::{Ignored, Refused};
use pghorizon_scenario::path::Path;
use pghorizon_scenario::{Field, Kind, Scenario, Section, Setting, Value};

use crate::{imported, read, said};

/// The slot gives the node a step of its own in every export.
const SERVERS: &str = "format = 1\nduration = 60\n[node.main]\n[standby.replica]\nof = 'main'\nslot = true\n";

/// A value that the field takes, other than its default.
fn unusual(field: &Field) -> String {
    let default = field.default.map(|text| field.parse(text).unwrap());
    let candidates = match field.kind {
        Kind::Bool => vec!["true", "false"],
        Kind::Choice(words) => words.iter().rev().copied().collect(),
        Kind::Number(_) => vec!["77", "78", "0.5"],
        Kind::Text => vec!["replica"],
        _ => panic!("{} is of a kind that this test has no value for", field.key),
    };
    candidates.into_iter().find(|text| field.parse(text).is_ok_and(|value| Some(value) != default)).unwrap().to_owned()
}

fn script(scenario: &Scenario) -> String {
    Plan::new(scenario, &Default::default()).script(|_| true)
}

fn in_model(setting: &Setting, section: Section, scenario: &Scenario) -> Option<String> {
    let model = scenario.model();
    if section == Section::Node {
        setting.on_node(&model.nodes[0].settings)
    } else {
        setting.on_standby(&model.standbys[0].settings)
    }
}

#[test]
fn every_setting_goes_from_a_file_through_the_model_to_sql_and_back() {
    let plain = Scenario::parse(SERVERS).unwrap();
    for setting in Setting::all() {
        let name = setting.name();
        assert!(!script(&plain).contains(&format!("SET {name} ")), "{name} is exported while unset");
        for (section, server) in [(Section::Node, "main"), (Section::Standby, "replica")] {
            let Some(field) = setting.field(section) else { continue };
            let (path, text) = (Path::of(section, server).field(field.key), unusual(field));
            let heading = format!("[{}]\n", Path::of(section, server));
            let file = SERVERS.replace(&heading, &format!("{heading}{} = '{text}'\n", field.key));
            let scenario = Scenario::parse(&file).unwrap();
            let value: Value = field.parse(&text).unwrap();

            // The checks alone read these two.
            if !["wal_level", "track_commit_timestamp"].contains(&name) {
                assert_eq!(field.parse(&in_model(setting, section, &scenario).unwrap()), Ok(value.clone()), "{path}");
                let moved = |other: &&Setting| in_model(other, section, &scenario) != in_model(other, section, &plain);
                assert_eq!(Setting::all().iter().filter(moved).count(), 1, "{path} shares its place");
            }

            if name == "synchronous_standby_names" {
                // Set with the others, it would hang every commit until the standby is there.
                assert!(!script(&scenario).contains(&format!("SET {name}")));
                assert!(Plan::new(&scenario, &Default::default()).warnings[1].contains(r#"'FIRST 1 ("replica")'"#));
                continue;
            }
            let import = imported(&script(&scenario), None);
            assert_eq!(said(&import.reading, Refused), "", "{path}");
            assert!(!said(&import.reading, Ignored).contains(name), "{path}");
            assert_eq!(import.scenario.unwrap().get(&path), Some(value), "{path}");
        }
    }
}

#[test]
fn every_setting_is_collected_and_read_from_a_configuration_file() {
    for setting in Setting::all() {
        let name = setting.name();
        assert!(pghorizon_paste::collect_sql().contains(&format!("'{name}'")), "{name}");
        let text = unusual(setting.field(Section::Node).or(setting.field(Section::Standby)).unwrap());
        assert_eq!(read(&format!("{name} = '{text}'")).servers[0].settings[name].as_read, text);
    }
}

#[test]
fn amounts_are_exported_in_whole_units_up_to_hours_and_gigabytes() {
    for (name, given, exported) in [
        ("autovacuum_naptime", "2d", "48h"),
        ("autovacuum_naptime", "90s", "90s"),
        ("wal_writer_delay", "1.5s", "1500ms"),
        ("wal_receiver_status_interval", "0", "0"),
        ("max_slot_wal_keep_size", "1TB", "1024GB"),
        ("logical_decoding_work_mem", "1.5MB", "1536kB"),
        ("autovacuum_vacuum_max_threshold", "none", "-1"),
    ] {
        let scenario = Scenario::parse(SERVERS).unwrap().with(&format!("node.main.settings.{name}"), given).unwrap();
        assert!(script(&scenario).contains(&format!("SET {name} = '{exported}';")), "{}", script(&scenario));
    }
}

#[test]
fn an_old_server_is_given_only_what_its_version_has() {
    let old = pghorizon_scenario::presets::find("upgrade").unwrap().scenario();
    let values =
        [("node.sub.version", "15"), ("subscription.feed.upgrade", "false"), ("subscription.feed.split", "12")];
    let sql = script(&old.with_all(values).unwrap());
    assert!(
        ["max_active_replication_origins", "autovacuum_vacuum_max_threshold", "parallel"]
            .iter()
            .all(|it| !sql.contains(it)),
        "{sql}"
    );
    // Its origins are limited by its slots: one for each apply worker and each of their two sync workers.
    assert!(sql.matches("SET max_replication_slots = '38'").count() == 2, "{sql}");
}

#[test]
fn a_row_filter_whose_condition_is_unknown_publishes_nothing() {
    let filtered =
        pghorizon_scenario::presets::find("upgrade").unwrap().scenario().with("subscription.feed.row_filter", "0.1");
    let sql = script(&filtered.unwrap());
    assert!(!sql.contains("CREATE ") && sql.contains("Subscription feed is left out"), "{sql}");
}
