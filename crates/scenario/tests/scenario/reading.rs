use pghorizon_scenario::{Scenario, Section, Value, decode_text, machine, presets};
use pghorizon_sim::model::{Limits, MeasuredLoad, NodeSettings, ParallelApply, ReplicaIdentity};
use pghorizon_sim::model::{StandbySettings, SubscriptionSettings};

use crate::{FORMAT_1, assert_refused, collapse, full, parse, with};

const LEAST: &str = r#"format = 1
duration = "1min"
node = { a = {}, b = {} }
standby.r.of = "a"
workload.w.node = "a"
subscription.s = { from = "a", to = "b", workloads = ["w"] }
"#;

#[test]
fn a_file_of_format_1_opens() {
    let scenario = full();
    let model = scenario.model();
    assert_eq!((scenario.title(), scenario.text()), ("One apply worker falls behind", FORMAT_1));
    assert_eq!((model.duration_s, model.machine.cores), (600.0, 88.0));
    assert_eq!(model.nodes[1].settings.patches.parallel_apply, Some(ParallelApply::V1));
    assert_eq!(model.workloads[0].settings.measured, Some(MeasuredLoad { tps: 17_000.0, clients: 15 }));
    assert_eq!(model.standbys[0].settings.recovery_min_apply_delay_s, 30.0);
    let feed = &model.subscriptions[0].settings;
    assert_eq!(feed.max_retention_duration_s, 60.0);
    let cost = feed.extra_row_costs[0];
    assert_eq!((model.table_sets[0].tables[cost.table].name.as_str(), cost.cost_s), ("branches", 0.004));
    assert_eq!(model.events.iter().map(|event| event.at_s).collect::<Vec<_>>(), [73.0, 73.0, 100.0]);
    assert_eq!(scenario.notes(), []);
}

#[test]
fn every_preset_opens_with_nothing_to_remark_on() {
    for preset in presets::all() {
        let scenario = preset.scenario();
        assert_eq!(scenario.notes(), [], "{}", preset.name);
        assert!(!scenario.description().is_empty(), "{}", preset.name);
    }
}

#[test]
fn what_is_left_out_has_postgresqls_default() {
    let scenario = parse(LEAST);
    let model = scenario.model();
    assert_eq!(model.nodes[0].settings, NodeSettings { limits: Limits::RAISED, ..NodeSettings::default() });
    assert_eq!(model.standbys[0].settings, StandbySettings::default());
    assert_eq!(model.subscriptions[0].settings, SubscriptionSettings::default());
    assert!(model.subscriptions[0].copy_data);
    assert_eq!(scenario.get("node.a.version"), Some(Value::Number(19.0)));
    assert_eq!(scenario.get("node.a.settings.max_wal_senders"), None);
    assert!(!scenario.is_set("workload.w.clients") && scenario.is_set("workload.w.node"));
}

#[test]
fn limits_default_keeps_postgresqls_pools_and_a_set_pool_is_never_raised() {
    let limits = |sets| with(&parse(LEAST), sets).unwrap().model().nodes[1].settings.limits;
    assert_eq!(limits("limits=default"), Limits::POSTGRES);
    assert_eq!(limits("node.b.settings.max_wal_senders=3"), Limits { max_wal_senders: 3, ..Limits::RAISED });
}

#[test]
fn a_workload_has_its_own_tables_or_changes_pgbenchs() {
    let own = parse(&format!("{LEAST}workload.w.table.queue = {{ rows = 50, updates = 2 }}"));
    assert_eq!(own.tables("w").iter().map(|table| (&*table.name, table.rows)).collect::<Vec<_>>(), [("queue", 50.0)]);
    let changed = parse(LEAST).with("workload.w.table.accounts.replica_identity", "full").unwrap();
    assert_eq!(changed.tables("w").len(), 4);
    assert_eq!(changed.tables("w")[0].replica_identity, ReplicaIdentity::FullIndexed);
    assert_eq!(changed.get("workload.w.table.accounts.rows"), Some(Value::Number(100_000.0)));
}

#[test]
fn load_in_wal_an_hour_becomes_the_rate_that_writes_it() {
    let scenario = parse(LEAST).with("workload.w.wal_per_hour", "20GB").unwrap();
    let model = scenario.model();
    let bytes = model.workloads[0].settings.rate_tps.unwrap() * model.table_sets[0].wal_bytes() * 3600.0;
    assert!((bytes / 1024f64.powi(3) - 20.0).abs() < 1e-9);
}

#[test]
fn servers_share_a_host_unless_labelled_apart() {
    let scenario = with(&parse(LEAST), "node.b.host=east; standby.r.host=east").unwrap();
    let model = scenario.model();
    assert_eq!([model.nodes[0].host, model.nodes[1].host, model.standbys[0].host], [0, 1, 1]);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = collapse().text().replace("behind", "behind in Zürich");
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let saved = [
        text.replace('\n', "\r\n").into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{text}").into_bytes(),
        format!("```toml\n{text}```\n").into_bytes(),
        text.replace('\n', "\n\u{a0}\u{a0}\t").replace(" = ", "\u{a0}= ").into_bytes(),
        text.chars().map(|c| c as u8).collect(),
        utf16(&format!("\u{feff}{text}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
    ];
    for bytes in saved {
        let scenario = parse(&decode_text(&bytes).unwrap());
        assert_eq!(scenario.model(), collapse().model());
        assert!(scenario.title().ends_with("Zürich"));
    }
}

#[test]
fn windows_1252_has_its_own_signs_where_latin_1_has_controls() {
    assert_eq!(decode_text(b"\x80 \x93caf\xe9\x94").unwrap(), "€ “café”");
}

#[test]
fn utf_16_that_is_unmarked_or_broken_is_refused() {
    for bytes in [&b"a\0=\x001\0"[..], b"\0a\0=\x001", b"\xff\xfea\0b", b"\xff\xfe\0\xd8a\0"] {
        assert!(decode_text(bytes).unwrap_err().message.contains("UTF-16 with no byte-order mark"), "{bytes:?}");
    }
}

#[test]
fn a_profile_of_format_1_opens_and_any_profile_is_written_exactly() {
    let profile = machine::parse(include_str!("../fixtures/profile-1.toml")).unwrap();
    assert_eq!(
        profile,
        pghorizon_sim::Machine { cores: 8.0, statement_us: 120.5, ..machine::named("small-vm").unwrap() }
    );
    let odd = pghorizon_sim::Machine { apply_row_us: 1.0 / 3.0, ..profile };
    assert_eq!(machine::parse(&machine::to_toml(&odd)).unwrap(), odd);
    assert_eq!(parse(&format!("{LEAST}{}", machine::to_toml(&odd))).model().machine, odd);
    assert_eq!(collapse().with_machine(&odd).unwrap().model().machine, odd);
}

#[test]
fn a_newer_format_is_refused_for_that_alone() {
    let problems = Scenario::parse("format = 2\nnovelty = true\n").unwrap_err();
    assert_eq!(problems.len(), 1);
    assert!(problems[0].message.contains("from a newer pghorizon"));
    assert_refused(Scenario::parse(&format!("{LEAST}[machine]\nformat = 2")), "from a newer pghorizon");
    assert!(machine::parse("[machine]\nformat = 2").unwrap_err().to_string().contains("from a newer pghorizon"));
}

#[test]
fn a_name_may_be_any_text_and_is_quoted_in_paths() {
    let scenario = full().rename("node.pub", "eu.west \"1\"").unwrap();
    let scenario = scenario.with(r#"node.'eu.west "1"'.disk_free"#, "1GB").unwrap();
    assert_eq!(scenario.names(Section::Node), ["eu.west \"1\"", "sub"]);
    assert!(scenario.paths().contains(&r#"node."eu.west \"1\"".disk_free"#.to_owned()));
    assert_eq!(scenario.model().nodes[0].settings.disk_free_bytes, Some(1024f64.powi(3)));
}

#[test]
fn marking_an_input_as_assumed_gets_a_note_unless_it_is_given() {
    for (mark, given) in [
        ("node.sub.assumed=storage", "node.sub.storage.cache=1GB"),
        ("workload.orders.assumed=rate", "workload.orders.wal_per_hour=1GB"),
        ("subscription.feed.assumed=copy_rate", "subscription.feed.copy_rate=1GB/min"),
    ] {
        let marked = crate::with(&crate::collapse(), mark).unwrap();
        assert!(marked.notes()[0].message.contains("does not widen the error band"), "{mark}");
        assert_eq!(crate::with(&marked, given).unwrap().notes(), [], "{mark}");
    }
}

#[test]
fn a_mark_covers_its_own_field_or_group() {
    let marked = crate::with(&crate::collapse(), "node.sub.assumed=storage").unwrap();
    let marked = crate::with(&marked, "workload.orders.assumed=rate").unwrap();
    let paths = ["node.sub.storage.cache", "workload.orders.rate", "node.pub.storage.cache", "workload.orders.clients"];
    assert_eq!(paths.map(|path| marked.is_assumed(path)), [true, true, false, false]);
}
