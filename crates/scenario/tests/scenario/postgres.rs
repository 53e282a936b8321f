//! A scenario accepts, rounds and refuses as a real server did.

use pghorizon_scenario::{Field, Kind, Liveness, Scenario, Setting, Value, fields};
use serde_json::Value as Json;

use crate::{assert_refused, collapse, full, with};

fn recorded() -> Json {
    serde_json::from_str(include_str!("../fixtures/pg-settings.json")).unwrap()
}

fn settings() -> impl Iterator<Item = &'static Field> {
    fields().iter().filter(|field| field.group() == Some("settings"))
}

#[test]
fn every_setting_has_the_servers_default_unit_and_range() {
    let recorded = recorded();
    for field in settings() {
        let real = &recorded["settings"][field.name()];
        let text = |key: &str| real[key].as_str().unwrap_or_default();
        // One with no default is left out of the model until it is set.
        if let Some(default) = field.default {
            assert_eq!(field.parse(default), field.parse(text("default")), "{}", field.key);
        }
        assert_eq!(field.liveness != Liveness::Live, text("context") == "postmaster", "{}", field.key);
        if let Kind::Number(quantity) = field.kind {
            let range = (text("unit"), text("min").parse().unwrap(), text("max").parse().unwrap());
            assert_eq!((quantity.base, quantity.min, quantity.max), range, "{}", field.key);
        }
    }
}

#[test]
fn values_are_read_rounded_and_refused_as_the_server_did() {
    let recorded = recorded();
    let mut tried = 0;
    for case in recorded["values"].as_array().unwrap() {
        for field in settings().filter(|field| case[0] == field.name()) {
            let expected = case[2].as_str().map(|setting| field.parse(setting).unwrap());
            assert_eq!(field.parse(case[1].as_str().unwrap()).ok(), expected, "{case}");
            tried += 1;
        }
    }
    assert!(tried > 60);
}

#[test]
fn a_setting_is_shown_as_the_server_showed_it() {
    let recorded = recorded();
    let cases = recorded["values"].as_array().unwrap().iter();
    let known: Vec<_> = cases.filter_map(|case| Some((Setting::find(case[0].as_str()?)?, case))).collect();
    assert!(known.len() > 60);
    for (setting, case) in known {
        assert_eq!(setting.read(case[1].as_str().unwrap()).ok().as_deref(), case[2].as_str(), "{case}");
    }
}

#[test]
fn what_only_a_scenario_takes_is_no_value_for_a_server() {
    let keep = Setting::find("MAX_SLOT_WAL_KEEP_SIZE").unwrap();
    for text in ["none", "off", "", "1_000"] {
        assert!(keep.read(text).is_err(), "{text}");
    }
    assert_eq!(keep.read("5gb").unwrap_err().fix.unwrap(), "write '5GB'");
}

/// An export leaves out whatever equals the model's default.
#[test]
fn the_models_defaults_are_those_of_the_table() {
    let text = "format = 1\nduration = 1\nlimits = 'default'\nnode.a = {}\nstandby.b = { of = 'a' }";
    let scenario = Scenario::parse(text).unwrap();
    assert_eq!(scenario.model().nodes[0].settings, Default::default());
    assert_eq!(scenario.model().standbys[0].settings, Default::default());
}

#[test]
fn rounding_is_noted() {
    let scenario = full().with("standby.replica.settings.wal_receiver_status_interval", "500ms").unwrap();
    assert_eq!(scenario.model().standbys[0].settings.wal_receiver_status_interval_s, 0.0);
    assert_eq!(scenario.notes()[0].message, "PostgreSQL rounds 500ms to 0");
}

#[test]
fn the_retention_limit_is_whole_milliseconds_or_has_a_unit() {
    let limit = |text| collapse().with("subscription.feed.max_retention_duration", text);
    for (text, seconds) in [("60000", 60.0), ("1min", 60.0), ("0", 0.0), ("2147483647", 2_147_483.647)] {
        assert_eq!(limit(text).unwrap().model().subscriptions[0].settings.max_retention_duration_s, seconds);
    }
    for text in ["-1", "1.5", "2147483648"] {
        assert!(limit(text).is_err(), "{text}");
    }
    assert_eq!(limit("60").unwrap().notes()[0].message, "60 with no unit means milliseconds");
}

#[test]
fn drafts_names_are_read_with_a_note_and_an_edit_replaces_them() {
    for (draft, released, value) in [
        ("detect_update_deleted", "retain_dead_tuples", "false"),
        ("retain_conflict_info", "retain_dead_tuples", "false"),
        ("max_conflict_retention_duration", "max_retention_duration", "5s"),
    ] {
        let [draft, released] = [draft, released].map(|name| format!("subscription.feed.{name}"));
        let old = collapse().with(&draft, value).unwrap();
        assert!(old.notes()[0].message.contains("a pre-release name"));
        assert_eq!(old.with(&released, value).unwrap(), collapse().with(&released, value).unwrap());
        assert_eq!(old.model(), collapse().with(&released, value).unwrap().model());
    }
}

#[test]
fn what_a_server_refuses_is_refused() {
    let off = "subscription.feed.retain_dead_tuples=false";
    for (sets, wanted) in [
        ("node.sub.version=18".to_owned(), "new in PostgreSQL 19"),
        ("node.pub.version=18".to_owned(), "needs a publisher on PostgreSQL 19"),
        ("node.pub.version=13".to_owned(), "use a value from 14 to 19"),
        (format!("{off}; node.sub.version=18; subscription.feed.max_retention_duration=1s"), "new in PostgreSQL 19"),
        (
            format!("{off}; node.pub.version=18; node.pub.settings.wal_level=replica"),
            "before PostgreSQL 19, a publisher needs wal_level = logical",
        ),
        ("node.pub.settings.wal_level=minimal".to_owned(), "sends no WAL"),
        ("node.sub.settings.wal_level=minimal".to_owned(), "too low for the slot"),
        (format!("{off}; node.sub.settings.wal_level=minimal; limits=default"), "set max_wal_senders = 0"),
        (r#"standby.r={ of = "pub" }; workload.local.node=r"#.to_owned(), "a standby refuses writes"),
    ] {
        assert_refused(with(&collapse(), &sets), wanted);
    }
    let on_18 = with(&collapse(), &format!("{off}; node.pub.version=18; node.sub.version=18")).unwrap();
    assert_eq!(on_18.get("node.pub.settings.wal_level"), Some(Value::Text("logical".into())));
    assert_refused(on_18.with_all_at(5.0, &[("subscription.feed.retain_dead_tuples", "on")]), "new in PostgreSQL 19");
}

#[test]
fn what_a_server_only_warns_of_runs() {
    for (sets, wanted) in [
        ("node.sub.settings.track_commit_timestamp=off", "update_deleted is never reported"),
        ("subscription.feed.retain_dead_tuples=off; subscription.feed.max_retention_duration=1s", "has no effect"),
        ("node.sub.settings.shared_buffers=30GB", "does not use this setting"),
    ] {
        assert!(with(&collapse(), sets).unwrap().notes()[0].message.contains(wanted), "{sets}");
    }
    // A server takes more subscriptions than it has workers for, and starves them.
    with(&collapse(), "limits=default; subscription.feed.split=8").unwrap();
}

#[test]
fn a_file_with_any_value_for_a_setting_that_format_1_first_ignored_still_opens() {
    let plain = Scenario::parse("format = 1\nduration = 60\n[node.a]\n").unwrap();
    let once_ignored = "checkpoint_timeout idle_replication_slot_timeout max_wal_size synchronous_commit \
                        wal_receiver_timeout wal_sender_timeout";
    for name in once_ignored.split(' ') {
        for value in ["'plenty'", "-5", "[1]", "{ a = 1 }"] {
            let scenario = Scenario::parse(&format!("{}settings.{name} = {value}", plain.text())).expect(name);
            assert_eq!(scenario.model(), plain.model());
            let [note] = scenario.notes() else { panic!("{name} = {value} has one note") };
            assert!(note.message.ends_with("so this value is ignored") && note.line == Some(4), "{note}");
        }
        // An edit is not stored work.
        assert!(plain.with(&format!("node.a.settings.{name}"), "plenty").is_err());
    }
}
