//! What a verdict foretells is what a longer run does.

use pghorizon_analysis::{Verdict, WarningKind};
use pghorizon_generated::Generated;
use pghorizon_scenario::Scenario;
use pghorizon_scenario::units::parse_duration;
use pghorizon_sim::output::{Invalidation, Kind, Subject};
use pghorizon_sim::{Model, Options, Run, Simulation};

use crate::{Findings, for_seeds, report};

/// The longer run takes every fine step, which under a short load cycle cannot be done for months. A time beyond its
/// end goes unchecked.
const MOST_STEPS: u64 = 300_000;
/// A verdict looks no further ahead than this.
const YEAR_S: f64 = 365.0 * 86_400.0;

/// An ordinary run to `until_s`, and how far it got.
fn longer(scenario: &Scenario, until_s: f64) -> (Run, f64) {
    let model = Model { duration_s: until_s, ..scenario.model().clone() };
    let mut simulation = Simulation::new(&model, Options::new(until_s)).unwrap();
    let _ = simulation.advance(MOST_STEPS);
    let reached_s = simulation.now_s();
    (simulation.finish(), reached_s)
}

/// The time in "No disk fills and no slot is lost within 35 days."
fn loss_free_s(warning: &str) -> Option<f64> {
    let (time, _) = warning.split_once("slot is lost within ")?.1.split_once(". To see further")?;
    Some(parse_duration(&time.replace("days", "d").replace(',', "")).unwrap())
}

fn check(scenario: &Scenario, findings: &mut Findings) {
    let (verdict, end_s) = (Verdict::last(&report(scenario)), scenario.model().duration_s);
    let waits_s =
        verdict.subscriptions.iter().flat_map(|it| [it.catches_up_in_s, it.synced_in_s, it.falls_behind_in_s]);
    let furthest_s = waits_s.chain(verdict.warnings.iter().map(|it| it.in_s)).flatten().fold(30.0 * end_s, f64::max);
    let (run, reached_s) = longer(scenario, end_s + 1.2 * furthest_s);
    let mut compare = |what: &str, forecast_s: Option<f64>, seen_s: Option<f64>, unknown_after_s: Option<f64>| {
        let (true_s, checked_s) = (seen_s.map(|t_s| t_s - end_s), reached_s - end_s);
        let holds = match (forecast_s, true_s) {
            (Some(forecast_s), Some(true_s)) => (forecast_s - true_s).abs() <= 0.1 * true_s.abs() + 0.1,
            (Some(forecast_s), None) if 1.1 * forecast_s > checked_s => return,
            (Some(_), None) => false,
            (None, Some(true_s)) => unknown_after_s.is_some_and(|after_s| true_s > 0.9 * after_s),
            (None, None) => true,
        };
        findings
            .check(holds, || format!("{what} in {forecast_s:?} s (seen to {unknown_after_s:?}), but in {true_s:?} s"));
    };
    let coming = |kind, is_its: &dyn Fn(Subject) -> bool| {
        let all = run.occurrences.iter().filter(|it| it.kind == kind && it.t_s >= end_s && is_its(it.subject));
        all.map(|it| it.t_s).collect::<Vec<_>>()
    };

    for feed in &verdict.subscriptions {
        let states = run.timelines.workers[feed.index].from(end_s);
        if feed.catches_up_in_s != Some(0.0) {
            // Either when its lag is down to a second, or when the last of that has gone.
            let first = states.iter().position(|(_, state)| state.is_caught_up());
            let both = first.iter().flat_map(|&first| states[first..].iter().take(2)).map(|(t_s, _)| *t_s);
            let miss_s = |t_s: &f64| (t_s - end_s - feed.catches_up_in_s.unwrap_or_default()).abs();
            let nearer_s = both.min_by(|a, b| miss_s(a).total_cmp(&miss_s(b)));
            compare(&format!("{} catches up", feed.name), feed.catches_up_in_s, nearer_s, feed.looked_ahead_s);
        }
        if feed.falls_behind_in_s.is_some() {
            let last = states.iter().rposition(|(_, state)| state.is_caught_up()).and_then(|last| states.get(last + 1));
            compare(&format!("{} falls behind", feed.name), feed.falls_behind_in_s, last.map(|(t_s, _)| *t_s), None);
        }
        if feed.synced_in_s.is_some() {
            let is_its = |subject| matches!(subject, Subject::Part { subscription, .. } if subscription == feed.index);
            compare(
                &format!("{} is copied", feed.name),
                feed.synced_in_s,
                coming(Kind::SyncFinished, &is_its).pop(),
                None,
            );
        }
    }
    let unknown_after_s = verdict.warnings.iter().find_map(|it| loss_free_s(&it.text)).or(Some(YEAR_S));
    for (kind, warning) in
        [(Kind::DiskFull, WarningKind::DiskFills), (Kind::SlotLost(Invalidation::WalRemoved), WarningKind::SlotLost)]
    {
        let forecast_s = verdict.warnings.iter().filter(|it| it.kind == warning).find_map(|it| it.in_s);
        compare(kind.name(), forecast_s, coming(kind, &|_| true).first().copied(), unknown_after_s);
    }
}

#[test]
fn each_forecast_time_is_within_a_tenth_of_a_longer_runs() {
    for_seeds(60, |generated, findings| check(&generated.scenario(), findings));
}

#[test]
fn so_is_each_that_is_forecast_in_the_middle_of_an_outage() {
    for_seeds(30, check_in_an_outage);
}

#[test]
fn so_is_each_while_retention_keeps_stopping_and_resuming() {
    let mut findings = Findings::default();
    [443, 1445, 1802].into_iter().for_each(|seed| check_in_an_outage(&Generated::new(seed), &mut findings));
    assert!(findings.claims > 0 && findings.faults.is_empty(), "{:?}", findings.faults);
}

#[test]
fn so_is_each_where_one_subscription_runs_the_xids_out_and_another_then_catches_up() {
    let mut findings = Findings::default();
    check(&Generated::new(512).scenario(), &mut findings);
    assert!(findings.claims > 0 && findings.faults.is_empty(), "{:?}", findings.faults);
}

fn check_in_an_outage(generated: &Generated, findings: &mut Findings) {
    let scenario = generated.scenario();
    let end_s = scenario.model().duration_s;
    let outage = [("outage.subscription", "feed".to_owned()), ("outage.for", format!("{}s", end_s / 10.0))];
    scenario.add_event(0.95 * end_s, &outage).into_iter().for_each(|cut| check(&cut, findings));
}
