//! The pastes in `pasted/`, each with its right reading and diagnosis.

use pghorizon_analysis::{Report, State};
use pghorizon_paste::reading::RemarkKind::{Assumed, Refused};
use pghorizon_paste::{Health, Import, Kind, Severity};
use pghorizon_scenario::Scenario;

use crate::saving::files;
use crate::{GB, MB, assert_says, found, imported, run, said, sample, verdict};

fn pasted(name: &str) -> Import {
    imported(&sample(&format!("../pasted/{name}")), None)
}

/// A paste, its worst finding, that finding's subject, and figures that it has.
type Case = (&'static str, Kind, &'static str, &'static [(&'static str, f64)]);

const PROBLEMS: [Case; 22] = [
    (
        "slots-pretty-sizes.txt",
        Kind::UnconfirmedSlot,
        "cdc1_feed",
        &[("retained_wal_bytes", 47.0 * GB), ("behind_bytes", 44.0 * GB)],
    ),
    ("slots-inactive-size.txt", Kind::InactiveSlot, "old_warehouse", &[("retained_wal_bytes", 212.0 * GB)]),
    (
        "slots-no-current-lsn.txt",
        Kind::InactiveSlot,
        "depot_south",
        &[("behind_bytes", 13.0 * GB), ("catalog_xmin_age_xids", 2_311_657.0)],
    ),
    (
        "slots-dated-samples.txt",
        Kind::PinnedSlot,
        "audit_feed",
        &[("pinned_bytes", 8_594_128_896.0), ("over_s", 14_400.0), ("confirmed_bytes_per_s", 2.0 * GB / 3600.0)],
    ),
    (
        "slot-old-xmin-with-vacuum.txt",
        Kind::HorizonHolder,
        "birch",
        &[("xid", 71_000_500.0), ("xmin_age_xids", 3_250_000.0)],
    ),
    ("slot-unreserved.txt", Kind::SlotNearlyLost, "archiver", &[("over_limit_bytes", 144.0 * MB)]),
    ("slot-never-used.txt", Kind::FailoverSlotsWait, "ha_oak", &[]),
    (
        "senders-catchup-unsent.txt",
        Kind::Behind,
        "reporting_sub",
        &[("behind_bytes", 20.0 * GB), ("unsent_bytes", 20.0 * GB)],
    ),
    (
        "senders-old-column-names.txt",
        Kind::Behind,
        "history_copy",
        &[("behind_bytes", 14.0 * GB), ("unsent_bytes", 14.0 * GB)],
    ),
    ("sender-expanded-no-header.txt", Kind::Behind, "shift_orders", &[("behind_bytes", 320.0 * MB), ("lag_s", 27.75)]),
    (
        "senders-standby-and-consumer.txt",
        Kind::Behind,
        "Streaming Client",
        &[("behind_bytes", 2.0 * MB), ("lag_s", 190.0)],
    ),
    (
        "senders-names-only.txt",
        Kind::Shortage,
        "max_logical_replication_workers",
        &[("apply_workers", 3.0), ("spare_workers", 1.0)],
    ),
    ("activity-idle-in-transaction.txt", Kind::HorizonHolder, "4101", &[("held_s", 8400.0), ("xid", 5_500_120.0)]),
    (
        "autovacuum-log.txt",
        Kind::DeadRows,
        "outbox",
        &[("dead_rows", 1e6), ("dead_rows_per_s", 200.0), ("live_rows", 30_000.0), ("cutoff_xid", 40_400_200.0)],
    ),
    ("log-slot-invalidated.txt", Kind::LostSlot, "lake_feed", &[("over_limit_bytes", 50_331_608.0)]),
    ("log-no-free-slot.txt", Kind::Shortage, "move_library", &[("limit", 6.0)]),
    ("describe-pub-sub.txt", Kind::SubscriptionDisabled, "harvest_sub", &[]),
    (
        "patronictl-list.txt",
        Kind::StandbyLost,
        "plum",
        &[("behind_bytes", 36_500.0 * MB), ("timeline", 11.0), ("leader_timeline", 14.0)],
    ),
    ("exporter-metrics.txt", Kind::InactiveSlot, "fraud_feed", &[("retained_wal_bytes", 6.0 * GB)]),
    (
        "wal-per-pod.md",
        Kind::WalFillsDisk,
        "forum-1",
        &[("wal_bytes", 26.0 * GB), ("data_bytes", 300.0 * MB), ("disk_used_pct", 88.0)],
    ),
    ("copy-statement-timeout.txt", Kind::CopyFailing, "photos_sub", &[("timeout_s", 90.0), ("rows", 4e8)]),
    ("pgbench-decaying.txt", Kind::ThroughputDecay, "pgbench run 1", &[("first_tps", 6100.0), ("last_tps", 1510.0)]),
];

#[test]
fn each_sick_paste_has_its_problem_first_with_its_lines_and_its_sql() {
    for (name, kind, subject, figures) in PROBLEMS {
        let import = pasted(name);
        let finding = found(&import, kind, subject, figures);
        assert_eq!((import.diagnosis.health, &import.diagnosis.findings[0]), (Health::Problem, &finding), "{name}");
        assert!(!finding.lines.is_empty() && finding.sql.contains(';') && finding.outlook.is_some(), "{finding:#?}");
    }
}

#[test]
fn none_is_refused_and_none_gets_an_all_clear() {
    for (name, text) in files("pasted") {
        let import = imported(&text, None);
        assert!(
            !import.is_empty() && said(&import.reading, Refused).is_empty(),
            "{name}: {:#?}",
            import.reading.remarks
        );
        let is_sick = PROBLEMS.iter().any(|(sick, ..)| *sick == name);
        assert_eq!(import.diagnosis.health, if is_sick { Health::Problem } else { Health::Unknown }, "{name}");
        if import.scenario.as_ref().is_some_and(|it| !it.model().workloads.is_empty()) {
            assert!(!["Steady", "Keeps up", "Catches up"].contains(&verdict(&import).label()), "{name}");
        }
    }
}

#[test]
fn the_innocent_are_not_blamed() {
    let blamed = |name| {
        let problems = pasted(name).diagnosis.findings.into_iter().filter(|it| it.severity == Severity::Problem);
        problems.map(|it| it.subject).collect::<Vec<_>>()
    };
    assert_eq!(blamed("slots-pretty-sizes.txt"), ["cdc1_feed"]);
    assert_eq!(blamed("slots-dated-samples.txt"), ["audit_feed"]);
    assert_eq!(blamed("slot-old-xmin-with-vacuum.txt"), ["birch", "seats"]);
    assert_eq!(blamed("activity-idle-in-transaction.txt"), ["4101"]);
    assert_eq!(blamed("patronictl-list.txt"), ["plum"]);
    found(&pasted("activity-idle-in-transaction.txt"), Kind::HarmlessSession, "4188", &[("open_s", 19_800.0)]);
}

#[test]
fn what_is_absent_or_in_doubt_is_said_to_be() {
    assert!(!pasted("slots-pretty-sizes.txt").read.concat().contains("xmin"));
    let unsent = found(&pasted("sender-expanded-no-header.txt"), Kind::Behind, "shift_orders", &[]);
    assert!(unsent.text.contains("not yet sent is unknown") && !unsent.figures.contains_key("unsent_bytes"));
    let mixed = pasted("senders-standby-and-consumer.txt");
    assert_says(&mixed.reading, Assumed, "whether stock-standby-02 is a standby or a subscriber");
    assert_eq!(mixed.scenario.unwrap().model().standbys[0].name, "stock-standby-02");
    assert_says(&pasted("describe-pub-sub.txt").reading, Assumed, "a million rows");
}

#[test]
fn a_run_starts_with_the_wal_that_is_kept() {
    for (name, bytes) in [
        ("slots-inactive-size.txt", 212.0 * GB),
        ("slots-dated-samples.txt", 8.0 * GB),
        ("exporter-metrics.txt", 6.0 * GB),
    ] {
        let kept_bytes = run(&pasted(name)).values("node.pub.retained_wal_bytes").unwrap()[0];
        assert!((kept_bytes / bytes - 1.0).abs() < 0.01, "{name}: {kept_bytes}");
    }
    assert_eq!(pasted("slots-pretty-sizes.txt").scenario.unwrap().model().subscriptions.len(), 2);
}

#[test]
fn copies_take_their_real_time_or_never_end() {
    let states = [("tables_copying", 2.0), ("tables_waiting", 1.0), ("tables_ready", 1.0)];
    found(&pasted("subscription-rel.txt"), Kind::InitialCopy, "(unnamed)", &states);
    let long = pasted("copy-with-table-size.txt");
    found(&long, Kind::InitialCopy, "readings", &[("table_bytes", 600.0 * GB), ("copy_s", 14_400.0)]);
    let done_s = 600.0 + verdict(&long).subscriptions[0].synced_in_s.unwrap();
    assert!((done_s / 14_400.0 - 1.0).abs() < 0.05, "{done_s}");
    assert!(verdict(&pasted("copy-statement-timeout.txt")).headline.contains("statement_timeout"));
}

#[test]
fn set_ups_are_read_whole() {
    let settings = pasted("patroni-parameters.yaml").reading.servers.remove(0).settings;
    let values: Vec<_> = settings.values().map(|it| it.setting.as_str()).collect();
    assert_eq!(values, ["on", "16", "12288", "16", "logical"]);

    let described = pasted("describe-pub-sub.txt").reading;
    assert_eq!(described.publications[0].tables.keys().collect::<Vec<_>>(), ["public.crates", "public.fields"]);
    assert_eq!(
        (described.subscriptions[0].host.as_deref(), described.subscriptions[0].streaming),
        (Some("farm1"), Some("off"))
    );

    let both_ways = pasted("same-names-two-servers.txt").scenario.unwrap();
    let model = both_ways.model();
    let flows = model
        .subscriptions
        .iter()
        .map(|it| (it.from, it.to, model.table_sets[it.table_sets[0]].tables[0].name.as_str()));
    assert_eq!(flows.collect::<Vec<_>>(), [(1, 0, "payments"), (0, 1, "invoices")]);
}

#[test]
fn a_synchronous_subscriber_slows_the_publisher_and_builds_no_backlog() {
    let import = pasted("synchronous-subscriber.txt");
    found(&import, Kind::SynchronousSubscriber, "mirror", &[("measured_tps", 26_000.0)]);
    let verdict = verdict(&import);
    assert_eq!((verdict.state, verdict.subscriptions[0].state), (State::Slowed, State::KeepsUp));
}

#[test]
fn a_decaying_run_has_its_start_as_its_capacity() {
    let import = pasted("pgbench-decaying.txt");
    assert_eq!(import.scenario.as_ref().unwrap().spelled("workload.pgbench.measured_tps").unwrap(), "6100");
    assert_eq!(verdict(&import).state, State::Slowed);
}

#[test]
fn an_open_writer_costs_a_slot_that_keeps_up() {
    let scenario = Scenario::parse(&sample("../pasted/open-transaction-keeps-wal.toml")).unwrap();
    let report = Report::new(&scenario, Some(60.0)).unwrap();
    let lost_min = report.values("subscription.feed.slot_lost").unwrap().iter().position(|lost| *lost > 0.0);
    assert!(lost_min.is_some_and(|minute| (99..=110).contains(&minute)), "{lost_min:?}");
}
