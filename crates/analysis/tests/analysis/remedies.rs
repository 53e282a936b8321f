use pghorizon_analysis::{RemedyKind, State, Verdict, remedies, remedies_job};
use pghorizon_scenario::Scenario;

use crate::support::*;

#[test]
fn applying_a_remedy_gives_exactly_the_promised_figure() {
    let mut applied = 0;
    for (name, scenario) in every_preset() {
        let before = report(&scenario);
        for remedy in remedies(&before) {
            let after = report(&Scenario::parse(remedy.scenario.text()).unwrap());
            assert_eq!(before.figure(&remedy.output.path), Ok(remedy.before), "{name}: {}", remedy.title);
            assert_eq!(after.figure(&remedy.output.path), Ok(remedy.after), "{name}: {}", remedy.title);
            let copes = Verdict::last(&after).subscriptions.iter().all(|feed| feed.copes());
            assert_eq!(copes, remedy.cures, "{name}: {}", remedy.title);
            assert!(!remedy.changes.is_empty() && !remedy.price.is_empty());
            applied += 1;
        }
    }
    assert!(applied >= 30, "only {applied} remedies were offered");
}

#[test]
fn each_remedy_for_the_collapse_names_its_price() {
    let offered = remedies(&run("collapse", &[]));
    for (kind, cures, price) in [
        (RemedyKind::ParallelWorkers, true, "not released"),
        (RemedyKind::Split, true, "no longer atomic"),
        (RemedyKind::EaseLoad, true, "Mean throughput of workload orders falls"),
        (RemedyKind::RetentionLimit, false, "conflicts are not detected"),
        (RemedyKind::RetentionOff, false, "never detected"),
    ] {
        let remedy = offered.iter().find(|remedy| remedy.kind == kind).unwrap();
        assert_eq!((remedy.cures, remedy.output.path.as_str()), (cures, "workload.local.mean_tps"));
        assert_says(&remedy.price, price);
    }
    assert!(offered.is_sorted_by_key(|remedy| (remedy.kind.is_unreleased(), !remedy.cures)));
}

#[test]
fn a_healthy_run_needs_none() {
    assert!(remedies(&run("parallel-4", &[])).is_empty());
}

#[test]
fn a_remedy_that_comes_late_leaves_the_past_alone() {
    let before = run("collapse", &[]);
    let late = remedies_job(&before, Some(200.0)).finish();
    assert!(late.iter().all(|remedy| remedy.kind != RemedyKind::Split), "a split is fixed for the whole run");
    let limit = late.iter().find(|remedy| remedy.kind == RemedyKind::RetentionOff).unwrap();
    let after = report(&limit.scenario);
    assert_eq!(after.figure(&limit.output.path), Ok(limit.after));
    assert_eq!([150.0, 600.0].map(|t_s| Verdict::at(&after, t_s).state), [State::Collapsed, State::NeverCatchesUp]);
}
