//! Error bands.

use pghorizon_analysis::{Ranges, Report, Verdict, WarningKind};

use crate::support::*;

/// High over low.
fn width(report: &Report, path: &str) -> f64 {
    let [low, high] = Ranges::new(report).unwrap().summary.into_iter().find(|(own, _)| own == path).unwrap().1;
    high / low
}

#[test]
fn a_band_lies_round_each_main_curve_and_is_the_same_every_time() {
    let report = run("collapse", &[]);
    let ranges = Ranges::new(&report).unwrap();
    for (path, band) in &ranges.series {
        let own = report.values(path).unwrap();
        assert!((0..own.len()).all(|at| band.low[at] <= own[at] && own[at] <= band.high[at]), "{path}");
    }
    let band = ranges.band("workload.local.tps").unwrap();
    assert!((1.05..1.4).contains(&(band.high[599] / band.low[599])));
    assert_eq!(Ranges::new(&report).unwrap(), ranges);
}

#[test]
fn a_measurement_narrows_a_band_and_an_assumed_value_widens_it() {
    let path = "workload.orders.mean_tps";
    let measured = ("workload.orders.measured_tps", "17000");
    let [modelled, measured, guessed] =
        [&[][..], &[measured], &[measured, ("workload.orders.assumed", "measured_tps")]]
            .map(|changes| width(&run("baseline", changes), path));
    assert!(measured < 1.12 && measured < modelled && guessed > 2.0, "{measured} {modelled} {guessed}");
}

#[test]
fn each_input_that_can_be_marked_as_assumed_widens_what_follows_from_it() {
    for (preset, part, input, path) in [
        ("collapse", "assumed", "machine", "workload.orders.mean_tps"),
        ("waits-for-reads", "node.sub.assumed", "storage", "subscription.feed.final_lag_s"),
        ("stalled-slot", "workload.orders.assumed", "rate", "node.pub.peak_retained_wal_bytes"),
        ("idle-yet-behind", "subscription.feed.assumed", "apply_tps", "subscription.feed.final_lag_s"),
        ("idle-yet-behind", "subscription.feed.assumed", "backlog", "node.pub.peak_retained_wal_bytes"),
        ("big-copy", "subscription.feed.assumed", "copy_rate", "node.pub.peak_retained_wal_bytes"),
    ] {
        let [stated, guessed] = [&[][..], &[(part, input)]].map(|changes| width(&run(preset, changes), path));
        assert!(guessed > 1.1 * stated, "{input}: {stated}, and then {guessed}");
    }
}

#[test]
fn near_the_cliff_the_verdict_counts_the_runs_and_names_what_to_measure() {
    let warning = |changes: &[(&str, &str)]| {
        let verdict = Verdict::last(&run("collapse", changes));
        verdict.warning(WarningKind::NearCliff).map(|warning| warning.text.clone()).unwrap_or_default()
    };
    let near = warning(&[RETENTION_OFF, ("workload.orders.rate", "7500")]);
    let behind: u32 = near.split_once("stays behind in ").unwrap().1.split_once(" of 20").unwrap().0.parse().unwrap();
    assert!((6..=14).contains(&behind), "{near}");
    assert_says(&near, "set apply_tps");

    let (rate, apply) = (("workload.orders.rate", "4000"), ("subscription.feed.apply_tps", "5000"));
    assert_eq!(warning(&[RETENTION_OFF, rate, apply]), "");
    assert_says(
        &warning(&[RETENTION_OFF, rate, apply, ("workload.orders.assumed", "rate")]),
        "measure the TPS of workload orders",
    );
}

#[test]
fn no_all_clear_rests_on_an_assumed_input() {
    let verdict = |rate_tps, mark| Verdict::last(&report(&crate::support::paced(rate_tps, &[RETENTION_OFF, mark])));
    for mark in [("workload.orders.assumed", "rate"), ("assumed", "health")] {
        let guessed = verdict(500.0, mark);
        assert_eq!([guessed.label(), guessed.subscriptions[0].label()], ["Unknown"; 2]);
        let json = serde_json::to_value(&guessed).unwrap();
        assert_eq!([&json["state"], &json["subscriptions"][0]["state"]], ["unknown"; 2]);
        assert!(!guessed.headline.contains("keeps up") && guessed.causes[0].text.contains("keeps up"));
    }
    let measured = verdict(500.0, ("assumed", "machine"));
    assert_eq!(measured.label(), "Keeps up");
    assert_says(&measured.headline, "The speed of the machine is assumed");
    assert_eq!(verdict(50_000.0, ("workload.orders.assumed", "rate")).label(), "Never catches up");
}
