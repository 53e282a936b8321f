//! The output of the released collecting query, in `collected/`.

use pghorizon_analysis::{State, WarningKind};
use pghorizon_paste::reading::RemarkKind::Warning;
use pghorizon_paste::{Health, Import, Kind, Source, Target};
use pghorizon_sim::model::ReplicaIdentity;

use crate::saving::files;
use crate::{MB, assert_says, found, imported, run, sample, verdict};

/// The files whose names begin in one of some ways.
fn set(starts: &[&str]) -> Import {
    let all = files("collected").chain([("db2.txt".to_owned(), example("db2.txt"))]);
    let texts: Vec<_> = all.filter(|(name, _)| starts.iter().any(|start| name.starts_with(start))).collect();
    let sources: Vec<Source> = texts.iter().map(|(name, text)| Source { name, text }).collect();
    pghorizon_paste::import(pghorizon_paste::read(&sources, None), Target::default())
}

/// From the query of the first release.
fn example(name: &str) -> String {
    let role = if name.starts_with("db1") { "publisher" } else { "subscriber" };
    sample(&format!("../../../cli/tests/release-0.1.0/{role}.txt"))
}

fn number(import: &Import, path: &str) -> f64 {
    import.scenario.as_ref().unwrap().get(path).and_then(|value| value.number()).unwrap_or_else(|| panic!("{path}"))
}

#[test]
fn a_stuck_subscription_fails_whatever_else_is_pasted() {
    let finding = found(&set(&["stuck"]), Kind::ApplyFailing, "feed", &[("period_s", 5.03), ("errors", 30.0)]);
    assert!(
        ["insert_exists in orders", "5694", "0/8BEAA68"].iter().all(|words| finding.text.contains(words)),
        "{finding:#?}"
    );
    for files in [&["stuck"][..], &["stuck-pub", "stuck-sub", "stuck-stats"], &["stuck-pub", "stuck-sub"]] {
        let import = set(files);
        assert_eq!(import.diagnosis.findings[0].kind, Kind::ApplyFailing);
        assert!(verdict(&import).headline.contains("fails on the same transaction"));
        assert!(run(&import).values("subscription.feed.lag_bytes").unwrap()[0] > 3.8 * MB);
        assert!(!import.scenario.unwrap().text().contains("5694"));
    }
}

#[test]
fn a_slot_that_confirms_nothing_is_stalled() {
    let import = set(&["blocked"]);
    found(&import, Kind::ApplyStalled, "otx", &[]);
    let headline = verdict(&import).headline;
    assert!(headline.contains("waits for a lock") && headline.contains("its slot keeps"), "{headline}");
}

#[test]
fn throughput_comes_from_the_subscribers_counters() {
    for (files, applied_tps, input_tps) in
        [(&["steady-lag"][..], 466.0, 564.0), (&["shop"], 44.4, 81.0), (&["clone"], 220.0, 449.0)]
    {
        let import = set(files);
        found(&import, Kind::FallingBehind, "shop", &[("applied_tps", applied_tps), ("input_tps", input_tps)]);
        assert_eq!(verdict(&import).state, State::NeverCatchesUp, "{files:?}");
    }
    // The slot alone seems to gain, since it was sampled just after one of its jumps.
    assert_eq!(verdict(&set(&["steady-lag-pub"])).label(), "Unknown");
}

#[test]
fn an_idle_writer_is_named_and_its_wal_is_the_servers_own() {
    let mut import = set(&["idle-writer"]);
    found(&import, Kind::HorizonHolder, "13243", &[("xid", 4489.0), ("held_s", 62.4)]);
    found(&import, Kind::PinnedSlot, "upgrade", &[("wal_bytes_per_s", 488.0 * MB / 3600.0)]);
    import.scenario = import.scenario.map(|scenario| scenario.with("node.pub.disk_free", "10GB").unwrap());
    let verdict = verdict(&import);
    let full_h = verdict.warning(WarningKind::DiskFills).unwrap().in_s.unwrap() / 3600.0;
    assert!((16.0..=21.0).contains(&full_h), "the tables grow too, so {full_h} h is a little under 21");
    assert!(verdict.horizons[0].age_s > 660.0);
}

#[test]
fn what_the_old_query_lacks_is_unknown() {
    let import = set(&["upgrade"]);
    assert_eq!((import.diagnosis.health, verdict(&import).label()), (Health::Unknown, "Unknown"));
    assert_says(&import.reading, Warning, "sizes of TOAST and indexes are unknown");
    assert_eq!(number(&import, "node.pub.version"), 15.0);
}

#[test]
fn partitions_count_for_their_root_and_a_full_identity_may_have_no_index() {
    let import = set(&["via-root"]);
    let scenario = import.scenario.as_ref().unwrap();
    assert_eq!((scenario.model().workloads.len(), scenario.tables("app")[0].name.as_str()), (1, "m"));
    assert_eq!(number(&import, "workload.app.rate").round(), 105.0);

    let scenario = set(&["identity"]).scenario.unwrap();
    let nokey = scenario.model().table_sets.iter().flat_map(|set| &set.tables).find(|it| it.name == "nokey").unwrap();
    assert_eq!(nokey.replica_identity, ReplicaIdentity::FullUnindexed);
}

#[test]
fn healthy_sets_raise_no_alarm() {
    for start in ["via-root", "archive", "identity", "standby"] {
        assert_eq!(set(&[start]).diagnosis.health, Health::Healthy, "{start}");
    }
}

#[test]
fn edits_of_the_example_read_as_it_does() {
    let clean = imported(&(example("db1.txt") + &example("db2.txt")), None).scenario;
    for starts in [&["clone"][..], &["numericlocale", "db2"], &["tuples-only", "db2"]] {
        assert_eq!(set(starts).scenario, clean, "{starts:?}");
    }
    assert_eq!(number(&set(&["stats-reset", "db2"]), "workload.app.rate").round(), 449.0);
}

#[test]
fn a_restart_is_one_server_and_a_copy_of_it_is_another() {
    let text = example("db1.txt").replace("db1", "");
    let (first, second) = text.split_at(text.rfind("sampled_at").unwrap());
    let started = |start: &str| first.replace(":5501", ":1798100000.5") + &second.replace(":5501", start);
    let restarted = imported(&started(":1798188550.25"), None);
    assert_says(&restarted.reading, Warning, "restarted between two samples");
    assert_eq!((restarted.reading.servers.len(), number(&restarted, "workload.app.rate").round()), (1, 449.0));
    assert_eq!(imported(&started(":1798100900.25"), None).reading.servers.len(), 2);
}

#[test]
fn a_publication_that_a_standby_repeats_is_read_once() {
    let publications = |starts| set(starts).read.iter().filter(|line| line.starts_with("Publication p:")).count();
    assert_eq!((publications(&["standby"]), publications(&["standby-replica"])), (1, 1));
    let without_subscriber = set(&["standby-pub", "standby-replica"]).scenario.unwrap();
    // One stands for the slot otx, and one for the publication.
    assert!(without_subscriber.model().subscriptions.iter().map(|it| &it.name).eq(["otx", "p"]));
}

#[test]
fn among_two_pairs_a_standby_follows_its_own_primary() {
    let scenario = set(&["clone", "standby"]).scenario.unwrap();
    let model = scenario.model();
    // The other pair is of 19.
    assert_eq!(model.nodes[model.standbys[0].of].settings.version, 18, "{}", scenario.text());
}
