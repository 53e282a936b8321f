use pghorizon_analysis::{Bottleneck, Holder, Report, State, Verdict, WarningKind};
use pghorizon_scenario::Scenario;

use crate::support::*;

fn last(scenario: &Scenario) -> Verdict {
    Verdict::last(&report(scenario))
}

#[test]
fn the_collapse_is_explained_from_input_to_clients() {
    let verdict = last(&scenario("collapse", &[]));
    assert_eq!(verdict.state, State::Collapsed);
    assert_says(&verdict.headline, "Workload local loses");
    assert_says(&verdict.headline, "pg_conflict_detection holds back the xmin horizon of server sub");
    let topics: Vec<_> = verdict.causes.iter().map(|cause| cause.topic).collect();
    assert_eq!(topics, ["Input", "Apply", "Backlog", "Horizon", "Clients", "Loop"]);
    assert!(matches!(verdict.horizons[1].holder, Some(Holder::ConflictSlot { .. })));
    let warnings: Vec<_> = verdict.warnings.iter().map(|warning| &warning.text[..28]).collect();
    assert_eq!(warnings, ["Writes on server pub stop in"]);
}

#[test]
fn headroom_is_what_apply_has_to_spare() {
    let verdict = last(&paced(2_500.0, &[RETENTION_OFF]));
    assert_eq!(verdict.state, State::KeepsUp);
    assert_near(verdict.subscriptions[0].headroom.unwrap(), 1.0, 0.01);
    assert!(!verdict.subscriptions[0].near_cliff);
}

#[test]
fn the_highest_input_is_where_keeping_up_ends() {
    let highest_tps = last(&scenario("collapse", &[])).subscriptions[0].highest_input_tps;
    let state =
        |share: f64| last(&scenario("collapse", &[("workload.orders.rate", &(share * highest_tps).to_string())])).state;
    assert_eq!([state(0.95), state(1.05)], [State::KeepsUp, State::Collapsed]);
}

#[test]
fn the_highest_input_allows_for_the_versions_of_healthy_rounds() {
    for (rate_tps, clients) in [(1_000.0, "15"), (8_000.0, "15"), (8_000.0, "0")] {
        let hot =
            |rate_tps| last(&paced(rate_tps, &[("workload.orders.scale", "1"), ("workload.local.clients", clients)]));
        let highest_tps = hot(rate_tps).subscriptions[0].highest_input_tps;
        let copes = [0.9, 1.1].map(|share| hot(share * highest_tps).subscriptions[0].copes());
        assert_eq!(copes, [true, false], "judged at {rate_tps} TPS to be {highest_tps}");
    }
}

#[test]
fn either_side_of_the_cliff_says_that_it_is_near() {
    for (rate_tps, state) in [(4_800.0, State::KeepsUp), (5_200.0, State::NeverCatchesUp)] {
        let verdict = last(&paced(rate_tps, &[RETENTION_OFF]));
        assert_eq!(verdict.state, state);
        assert_says(&verdict.headline, "a close call");
        assert!(verdict.warning(WarningKind::NearCliff).is_some());
    }
}

#[test]
fn an_outage_that_is_only_just_survived_is_near_the_cliff_too() {
    let after =
        |for_s| last(&with_outage(&paced(2_500.0, &[("duration", "30min")]), 30.0, for_s)).subscriptions.remove(0);
    let feeds: Vec<_> = (1..=30).map(|step| after(5.0 * f64::from(step))).collect();
    let edge = feeds.iter().position(|feed| !feed.copes()).unwrap();
    assert!(feeds[edge - 1].near_cliff && feeds[edge].near_cliff);
    assert!(!feeds[0].near_cliff && !feeds[29].near_cliff);
}

#[test]
fn the_recorded_collapse_is_near_the_cliff_and_the_headline_collapse_is_not() {
    let recorded = [
        ("machine", "small-vm"),
        ("workload.orders.scale", "1"),
        ("workload.orders.clients", "2"),
        ("workload.orders.rate", "1500"),
        ("workload.local.rate", "50"),
        ("workload.local.clients", "1"),
        ("duration", "95s"),
    ];
    let verdict = last(&with_outage(&scenario("collapse", &recorded), 8.0, 30.0));
    assert_eq!(verdict.state, State::Collapsed);
    assert_says(&verdict.headline, "a close call");
    assert!(!last(&scenario("collapse", &[])).subscriptions[0].near_cliff);
}

#[test]
fn what_is_forecast_beyond_the_end_is_what_a_longer_run_does() {
    let healing = with_outage(&paced(2_000.0, &[]), 10.0, 20.0);
    let short = last(&healing.with("duration", "35s").unwrap());
    assert_eq!(short.state.max(State::Slowed), State::Slowed);
    let caught_up_s = figure(&report(&healing), "subscription.feed.caught_up_s");
    assert_near(35.0 + short.subscriptions[0].catches_up_in_s.unwrap(), caught_up_s, 0.05);
}

#[test]
fn recovery_from_an_outage_is_forecast_as_a_run_of_a_day_finds() {
    let mut healed = 0;
    for (rate_tps, for_s) in
        [300.0, 1_000.0, 3_000.0].into_iter().flat_map(|rate| [10.0, 100.0, 400.0, 1_500.0].map(|for_s| (rate, for_s)))
    {
        let cut = with_outage(&paced(rate_tps, &[]), 10.0, for_s);
        let day = Report::new(&cut.with("duration", "1d").unwrap(), Some(HOUR)).unwrap();
        let heals = figure(&day, "subscription.feed.keeps_up") == 1.0;
        let foretold = last(&cut.with("duration", &format!("{}s", 20.0 + 1.5 * for_s)).unwrap());
        assert_eq!(foretold.subscriptions[0].copes(), heals, "{for_s} s at {rate_tps} TPS");
        healed += usize::from(heals);
    }
    assert!((2..=10).contains(&healed));
}

#[test]
fn later_events_are_left_out_of_what_is_forecast() {
    let rescued = paced(8_000.0, &[RETENTION_OFF]).with_all_at(100.0, &[("workload.orders.rate", "3000")]).unwrap();
    let report = report(&rescued);
    let states = [50.0, 150.0, 400.0].map(|t_s| Verdict::at(&report, t_s).state);
    assert_eq!(states, [State::NeverCatchesUp, State::CatchesUp, State::KeepsUp]);
    // 100 s of 3,000 too many, drained by 2,000 a second.
    assert_near(Verdict::at(&report, 150.0).subscriptions[0].catches_up_in_s.unwrap(), 100.0, 0.02);
}

#[test]
fn a_daily_peak_above_capacity_catches_up_if_the_mean_is_below() {
    let at_peak = |trough| {
        let cycle = [RETENTION_OFF, ("workload.orders.cycle.period", "1d"), ("workload.orders.cycle.trough", trough)];
        last(&paced(6_000.0, &cycle)).state
    };
    assert_eq!([at_peak("0.2"), at_peak("0.9")], [State::CatchesUp, State::NeverCatchesUp]);
}

#[test]
fn each_stage_can_be_the_bottleneck() {
    for (change, bottleneck) in [
        (("subscription.feed.bandwidth", "100kB/s"), Bottleneck::Network),
        (("machine.decode_byte_ns", "5000"), Bottleneck::Decoding),
        (("subscription.feed.extra_row_cost.branches", "4ms"), Bottleneck::Apply),
    ] {
        let verdict = last(&scenario("collapse", &[RETENTION_OFF, ("workload.orders.rate", "2000"), change]));
        assert_eq!((verdict.state, verdict.subscriptions[0].bottleneck), (State::NeverCatchesUp, bottleneck));
    }
}

#[test]
fn a_cut_link_is_a_stall_that_ends() {
    let verdict = Verdict::at(&report(&with_outage(&paced(1_000.0, &[RETENTION_OFF]), 10.0, 60.0)), 40.0);
    assert_eq!(verdict.state, State::Stalled);
    assert_says(&verdict.headline, "cannot reach its publisher for now, and it catches up in");
}

#[test]
fn a_stopped_retention_and_a_patch_are_pointed_out() {
    assert!(last(&scenario("limit-60s", &[])).warning(WarningKind::RetentionStopped).is_some());
    assert!(last(&scenario("parallel-4", &[])).warning(WarningKind::UnreleasedPatch).is_some());
}

#[test]
fn a_scenario_beyond_the_evidence_says_so() {
    let verdict = last(&scenario("collapse", &[("duration", "3h"), ("subscription.feed.split", "20")]));
    assert_says(
        &verdict.warning(WarningKind::Extrapolation).unwrap().text,
        "over two hours and a split into over 15 subscriptions",
    );
}

#[test]
fn every_moment_of_every_preset_reads_cleanly() {
    let empty = Scenario::parse("format = 1\nduration = 1").unwrap();
    for scenario in every_preset().map(|(_, scenario)| scenario).chain([empty]) {
        let interval_s = scenario.model().duration_s / 24.0;
        crate::properties::assert_reads_cleanly(&Report::new(&scenario, Some(interval_s)).unwrap());
    }
}
