use pghorizon_playground::chart::{Mark, Measured, Plot, Quantity, Syncs, Topic, View};
use pghorizon_scenario::presets;
use pghorizon_scenario::units::show_duration;

use crate::{part, preset, run, two_pairs};

fn forward(plot: &Plot) -> Vec<&str> {
    plot.lines.iter().filter(|line| !line.is_dim).map(|line| line.label.as_str()).collect()
}

#[test]
fn each_preset_leads_with_its_subject() {
    use Quantity::{HorizonAge, LagBytes, LagTime, RetainedWal, Tps, Workers};
    let subject = |name| match name {
        "idle-yet-behind" | "backlog-drain" | "unsent-wal" => Topic::Lines(LagBytes),
        "huge-transaction" | "more-parallel-workers" | "identity-full" => Topic::Lines(LagTime),
        "big-copy" | "stalled-slot" | "slot-and-bloat" => Topic::Lines(RetainedWal),
        "dead-not-removable" | "overlapping-queries" => Topic::Lines(HorizonAge),
        "open-writer" | "apply-restarts" | "page-images" | "quiet-consumer" | "upgrade" => Topic::Lines(RetainedWal),
        "waits-for-reads" => Topic::Lines(LagTime),
        "sender-timeout" => Topic::Lines(RetainedWal),
        "copy-restarts" => Topic::Lines(Quantity::TableSize),
        "idle-sessions" => Topic::Lines(HorizonAge),
        "ten-subscriptions" => Topic::Lines(Workers),
        "copies-take-turns" => Topic::Syncs,
        _ => Topic::Lines(Tps),
    };
    let mut wrong = Vec::new();
    for preset in presets::all().iter().chain(presets::questions()) {
        let report = run(&preset.scenario());
        let found = Topic::subject(&report, View::default());
        if found != subject(preset.name) || !Topic::all(&report, View::default()).contains(&(found, true)) {
            wrong.push((preset.name, found));
        }
    }
    assert_eq!(wrong, []);
}

#[test]
fn a_chart_with_nothing_to_show_is_known() {
    for name in ["dead-not-removable", "report-on-standby", "overlapping-queries"] {
        let all = Topic::all(&run(&preset(name)), View::default());
        let empty: Vec<_> = all.iter().filter(|(_, shows)| !shows).map(|(topic, _)| topic.title()).collect();
        assert!(empty.contains(&"Apply"), "{name}: {empty:?}");
        assert_eq!(empty.contains(&"Lag"), name != "dead-not-removable", "only there does a standby lag");
    }
}

#[test]
fn a_flag_that_repeats_is_named_once() {
    let plot = Quantity::Tps.plot(&run(&preset("overlapping-queries")), View { labels_flags: true, ..View::default() });
    let labels: Vec<_> = plot.flags.iter().map(|flag| &flag.label).filter(|label| !label.is_empty()).collect();
    assert_eq!((plot.flags.len(), labels), (10, vec![&"hold a snapshot on primary for 40 s".to_owned()]));
}

#[test]
fn every_server_has_a_line_and_those_that_coincide_get_lanes() {
    let report = run(&two_pairs().with_workers("sub", 4).unwrap().with_workers("sub2", 4).unwrap());
    let plot = Quantity::Tps.plot(&report, View::default()).arranged(&[], None);
    assert_eq!(
        plot.panels().iter().map(|lines| &*lines[0].panel).collect::<Vec<_>>(),
        ["pub", "sub", "pub2", "sub2", "replica"]
    );
    assert!(plot.is_crowded());
    let line = |label| plot.lines.iter().find(|line| line.label == label).unwrap();
    assert_eq!(line("pub").values, line("pub2").values);
    assert_ne!(line("pub").lane, line("pub2").lane);

    let (local, feed) = (&report.run.workloads[3][300], &report.run.subscriptions[1][300]);
    let replayed = line("replica, replayed").values[300];
    assert!((replayed / (local.tps + feed.commits_per_s) - 1.0).abs() < 0.01, "it replays all that sub2 commits");
}

#[test]
fn the_selection_comes_forward_and_any_line_can_be_picked_or_hidden() {
    let report = run(&two_pairs());
    let plot =
        |quantity: Quantity, path| quantity.plot(&report, View { selection: Some(&part(path)), ..View::default() });
    assert_eq!(forward(&plot(Quantity::Tps, "node.sub2")), ["sub2, no retention", "sub2"]);
    assert_eq!(forward(&plot(Quantity::Tps, "subscription.feed")), ["pub", "sub, no retention", "sub"]);
    assert_eq!(forward(&plot(Quantity::LagTime, "workload.orders2")), ["feed2"]);

    let picked = plot(Quantity::Tps, "node.sub2").arranged(&["pub".into()], Some("pub2"));
    assert_eq!((forward(&picked), picked.lines.len()), (vec!["pub2"], 6));
}

#[test]
fn each_subscription_of_a_split_has_its_own_line() {
    let report = run(&preset("split-15"));
    let plot = Quantity::LagTxns.plot(&report, View { each_of_split: true, ..View::default() });
    assert_eq!((plot.lines.len(), &*plot.lines[1].label), (15, "feed 2 of 15"));
    assert_eq!(plot.lines[1].values, report.values("subscription.feed.part.1.lag_txns").unwrap());
}

#[test]
fn the_timeline_of_a_long_copy_has_the_axis_of_the_run_and_says_when_it_ended() {
    let report = run(&preset("copies-take-turns"));
    let syncs = Syncs::new(&report);
    assert_eq!((syncs.end_s, syncs.step_s), (5.0 * 3600.0, 3600.0));
    assert!(syncs.rows.iter().any(|(_, tone)| *tone != syncs.rows[0].1));
    let done_s = report.run.table_syncs.iter().filter_map(|sync| sync.ready_s).fold(0.0, f64::max);
    assert_eq!(Syncs::progress(&report, 60.0), "0 of 4 tables ready");
    assert_eq!(Syncs::progress(&report, syncs.end_s), format!("4 tables ready after {}", show_duration(done_s)));
}

#[test]
fn a_long_log_is_drawn_as_means_and_says_so() {
    let t_s: Vec<f64> = (1..=36_000).map(f64::from).collect();
    let marks =
        |count: usize| Measured::of_readings("workload.orders.tps".into(), "run 1", &t_s[..count], &t_s[..count]);
    let (short, long) = (marks(300), marks(36_000));
    assert_eq!((&*short.label, short.points[1]), ("run 1", Mark { from: 2.0, to: 2.0, value: 2.0 }));
    assert_eq!((&*long.label, long.points.len()), ("run 1, each mark the mean of up to 120 readings", 300));
    assert_eq!(long.points[0], Mark { from: 1.0, to: 120.0, value: 60.5 });
}

#[test]
fn a_few_servers_with_long_labels_are_drawn_apart() {
    let report =
        run(&pghorizon_scenario::Scenario::parse(include_str!("../../../../tests/fixtures/regions.toml")).unwrap());
    let plot = Quantity::Workers.plot(&report, View::default());
    assert_eq!(plot.panels().len(), 4);
    assert!(plot.is_crowded());
    assert!(!Quantity::Tps.plot(&run(&preset("collapse")), View::default()).is_crowded());
}
