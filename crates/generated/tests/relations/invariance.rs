//! Changes that should make no difference, or only one of a known sign.

use pghorizon_analysis::{Report, Unit, Verdict};
use pghorizon_scenario::{Scenario, Section};
use pghorizon_sim::model::Limits;

use crate::{Findings, for_seeds, report};

/// Holds each value of the summary to `share` of the other run's, and the verdicts' states to each other.
fn compare(one: &Report, other: &Report, share: f64, findings: &mut Findings) {
    for (output, figure) in one.summary() {
        let slack = match output.unit {
            Unit::Bytes => 5e6,
            Unit::Count => 5e4,
            Unit::Tps => 5.0,
            Unit::Seconds | Unit::Percent => 3.0,
            Unit::Flag => 0.0,
        };
        let (a, b) = (figure.number().unwrap(), other.figure(&output.path).unwrap().number());
        let is_close = b.is_some_and(|b| (a - b).abs() <= share * a.max(b) + slack);
        findings.check(is_close, || format!("{output} goes from {a} to {b:?}"));
    }
    let [a, b] = [one, other].map(|report| Verdict::last(report).state);
    findings.check(a == b, || format!("{a:?} becomes {b:?}"));
}

#[test]
fn names_make_no_difference() {
    for_seeds(40, |generated, findings| {
        let scenario = generated.scenario();
        let paths =
            Section::PARTS.map(|it| scenario.names(it).into_iter().map(move |name| format!("{}.{name}", it.key())));
        let rename = |renamed: Scenario, (number, path): (usize, String)| {
            renamed.rename(&path, &format!("n{}", 90 - number)).unwrap()
        };
        let renamed = paths.into_iter().flatten().enumerate().fold(scenario.clone(), rename);
        findings.check(report(&scenario).run == report(&renamed).run, || "the run differs".into());
    });
}

#[test]
fn the_order_of_the_file_makes_no_difference_unless_workers_are_scarce() {
    for_seeds(60, |generated, findings| {
        let scenario = generated.scenario();
        if scenario.model().nodes[0].settings.limits == Limits::RAISED {
            compare(&report(&scenario), &report(&generated.clone().reversed().scenario()), 0.02, findings);
        }
    });
}

#[test]
fn a_server_that_nothing_uses_makes_no_difference() {
    for_seeds(40, |generated, findings| {
        let scenario = generated.scenario();
        let idle = scenario.with("node.idle", "{ host = 'elsewhere', settings = { autovacuum = false } }").unwrap();
        compare(&report(&scenario), &report(&idle), 1e-9, findings);
    });
}

/// An event shortens everybody's steps, which shifts retention's stairs as another phase would.
#[test]
fn events_on_such_a_server_make_little_difference_to_throughput() {
    for_seeds(40, |generated, findings| {
        let scenario = generated.scenario();
        let idle = scenario.with("node.idle", "{ host = 'elsewhere' }").unwrap();
        let times_s = (1..7).map(|seventh| (scenario.model().duration_s * f64::from(seventh) / 7.0).round());
        let busy = times_s.fold(idle, |busy, t_s| busy.add_event(t_s, &[("vacuum.node", "idle")]).unwrap());
        // A standby's sawtooth is followed anew after each event, which can take a long run past its limits.
        let Ok(busy) = Report::new(&busy, Some(scenario.model().duration_s)) else { return };
        for (a, b) in report(&scenario).run.totals.txns.into_iter().zip(busy.run.totals.txns) {
            findings.check((a - b).abs() <= 0.25 * a.max(b), || format!("{a} transactions become {b}"));
        }
    });
}

#[test]
fn the_interval_changes_neither_the_summary_nor_any_verdict() {
    for_seeds(40, |generated, findings| {
        let scenario = generated.scenario();
        let duration_s = scenario.model().duration_s;
        let [coarse, fine] = [2.0, 60.0].map(|readings| Report::new(&scenario, Some(duration_s / readings)).unwrap());
        findings.check(coarse.summary() == fine.summary(), || "the summary differs".into());
        for t_s in [duration_s / 2.0, duration_s] {
            let [a, b] = [&coarse, &fine].map(|report| Verdict::at(report, t_s));
            findings.check(a == b, || format!("at {t_s} s\n{a:?}\nbecomes\n{b:?}"));
        }
    });
}

#[test]
fn a_thousandth_more_load_changes_no_state_away_from_the_cliff() {
    for_seeds(60, |generated, findings| {
        let scenario = generated.scenario();
        let Some(rate) = scenario.get("workload.orders.rate").and_then(|rate| rate.number()) else { return };
        let nudged = scenario.with("workload.orders.rate", &(1.001 * rate).to_string()).unwrap();
        let [before, after] = [scenario, nudged].map(|it| Verdict::last(&report(&it)).subscriptions);
        for (a, b) in before.iter().zip(after).filter(|(it, _)| !it.near_cliff) {
            let is_known = a.looked_ahead_s.or(b.looked_ahead_s).is_none();
            findings.check(a.copes() == b.copes() || !is_known, || format!("{}\nbecomes\n{}", a.headline, b.headline));
        }
    });
}

/// With retention, the stairs of xmin can put a faster subscription further behind at one moment.
#[test]
fn without_retention_more_capacity_never_adds_lag() {
    for_seeds(100, |generated, findings| {
        let scenario = generated.scenario();
        let before = report(&scenario);
        let has_stopped = before.events().iter().any(|event| ["disk_full", "slot_lost"].contains(&event.kind));
        if before.baseline.is_some() || has_stopped || !scenario.is_set("workload.orders.rate") {
            return;
        }
        for (path, unit) in [("subscription.feed.apply_tps", ""), ("subscription.feed.bandwidth", "B/s")] {
            let Some(value) = scenario.get(path).and_then(|value| value.number()) else { continue };
            let after = report(&scenario.with(path, &format!("{}{unit}", 1.5 * value)).unwrap());
            let [was_s, is_s] = [&before, &after].map(|report| report.run.totals.peak_lag_s[0]);
            findings.check(is_s <= 1.02 * was_s + 1.0, || format!("more {path} takes lag from {was_s} s to {is_s} s"));
        }
    });
}
