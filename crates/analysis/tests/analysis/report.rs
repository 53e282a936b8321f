use pghorizon_analysis::{Check, Figure, Report, Trial, compare, csv_cell, default_interval_s};
use pghorizon_scenario::Scenario;
use serde_json::Value;

use crate::support::*;

fn json(report: &Report) -> Value {
    serde_json::from_str(&report.to_json()).unwrap()
}

#[test]
fn the_json_has_the_fixed_names() {
    let json = json(&run("limit-60s", &[]));
    assert_eq!(json["format"], 1);
    assert!(json["summary"]["workload.orders.mean_tps"].as_f64().unwrap() > 1_000.0);
    let range = &json["summary"]["subscription.feed.stop_range_s"];
    let stop = &json["events"][0];
    assert_eq!([&stop["kind"], &stop["subject"]], ["retention_stopped", "subscription.feed"]);
    assert!(range[0].as_f64() <= stop["t_s"].as_f64() && stop["t_s"].as_f64() <= range[1].as_f64());
    for path in ["t_s", "workload.orders.tps", "subscription.feed.lag_txns", "node.sub.horizon_age_s"] {
        assert_eq!(json["series"][path].as_array().unwrap().len(), 600, "{path}");
    }
    assert_eq!(json["verdict"]["state"], "never_catches_up");
    assert_eq!(json["verdict"]["subscriptions"][0]["bottleneck"], "apply");
}

#[test]
fn what_never_happens_is_left_out_of_the_summary() {
    let report = run("collapse", &[]);
    assert_eq!(report.figure("subscription.feed.stop_range_s"), Ok(Figure::Never));
    assert!(json(&report)["summary"].get("subscription.feed.stop_range_s").is_none());
}

#[test]
fn a_split_is_reported_by_part_and_by_its_slowest() {
    let report = run("collapse", &[("subscription.feed.split", "2"), ("subscription.feed.skew", "0.5")]);
    let lag = |path: &str| at(&report, &format!("subscription.feed{path}.lag_txns"), 600.0);
    assert!(lag(".part.0") > lag(".part.1"));
    assert_eq!(lag(""), lag(".part.0"));
}

#[test]
fn the_baseline_is_the_same_scenario_with_retention_off() {
    let (report, off) = (run("collapse", &[]), run("collapse", &[RETENTION_OFF]));
    assert_eq!(report.values("workload.local.baseline_tps"), off.values("workload.local.tps"));
    assert!(off.baseline.is_none());
    let kept = figure(&report, "workload.local.mean_tps") / figure(&off, "workload.local.mean_tps");
    assert_near(figure(&report, "workload.local.loss_pct"), 100.0 * (1.0 - kept), 1e-9);
}

#[test]
fn neither_the_interval_nor_a_trial_changes_the_summary() {
    for (name, scenario) in every_preset() {
        let summary = report(&scenario).summary();
        let duration_s = scenario.model().duration_s;
        for interval_s in [duration_s / 7.3, duration_s] {
            assert_eq!(Report::new(&scenario, Some(interval_s)).unwrap().summary(), summary, "{name}");
        }
        assert_eq!(
            Trial { baseline: true, ..Trial::default() }.finish(&scenario).unwrap().summary(),
            summary,
            "{name}"
        );
    }
}

#[test]
fn the_default_interval_is_a_second_and_bounds_a_month() {
    assert_eq!([600.0, 3_600.0, 86_400.0, 30.0 * 86_400.0].map(default_interval_s), [1.0, 1.0, 60.0, 1_800.0]);
    assert!(366.0 * 86_400.0 / default_interval_s(366.0 * 86_400.0) <= 1_500.0);
}

#[test]
fn a_job_gives_the_same_report_with_rising_progress() {
    let scenario = scenario("split-15", &[]);
    let (mut job, mut progress) = (Report::job(&scenario, None), Vec::new());
    let sliced = loop {
        match job.advance() {
            Some(report) => break report.unwrap(),
            None => progress.push(job.progress()),
        }
    };
    assert!(progress.len() >= 2 && progress.is_sorted() && progress.last() == Some(&1.0), "{progress:?}");
    assert_eq!(sliced.digest(), report(&scenario).digest());
    assert_ne!(sliced.digest(), run("split-15", &[("workload.local.clients", "14")]).digest());
}

#[test]
fn the_csv_holds_the_series_exactly() {
    let report = run("collapse", &[("duration", "20s")]);
    let csv = report.to_csv();
    let rows: Vec<Vec<&str>> = csv.lines().map(|line| line.split(',').collect()).collect();
    let column = rows[0].iter().position(|name| *name == "subscription.feed.lag_txns").unwrap();
    let values: Vec<f64> = rows[1..].iter().map(|row| row[column].parse().unwrap()).collect();
    assert_eq!(values, report.values("subscription.feed.lag_txns").unwrap());
}

#[test]
fn no_name_becomes_a_formula_in_a_spreadsheet() {
    assert_eq!(["=1+1", "a-b", "say \"x\""].map(csv_cell), ["'=1+1", "a-b", "\"say \"\"x\"\"\""]);
    let hostile = scenario("collapse", &[("duration", "2s")]).rename("workload.local", "a;=cmd(),@x; +1").unwrap();
    let csv = report(&hostile).to_csv();
    for cell in csv.lines().next().unwrap().split([',', ';']) {
        assert!(!cell.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']), "{cell}");
    }
}

#[test]
fn paths_are_found_however_they_are_quoted() {
    let report = report(&scenario("collapse", &[("duration", "5s")]).rename("workload.local", "eu.west").unwrap());
    assert_eq!(report.figure("workload.'eu.west'.mean_tps"), report.figure(" workload . \"eu.west\" . mean_tps"));
    assert!(figure(&report, "workload.\"eu.west\".mean_tps") > 0.0);
}

#[test]
fn an_unknown_output_names_the_nearest() {
    let report = run("collapse", &[("duration", "5s")]);
    for (typed, meant) in [
        ("workload.local.tps", "workload.local.mean_tps"),
        ("workload.locl.mean_tps", "workload.local.mean_tps"),
        ("subscription.feed.lag_bytes", "subscription.feed.final_lag_bytes"),
    ] {
        assert_says(&report.figure(typed).unwrap_err().to_string(), &format!("did you mean `{meant}`?"));
    }
}

#[test]
fn checks_take_units_ranges_and_what_never_happens() {
    let report = run("limit-60s", &[]);
    let passes = |text| Check::parse(report.model(), text).unwrap().judge(&report).passed;
    assert!(passes("workload.local.mean_tps >= 1000") && !passes("workload.local.mean_tps<1000"));
    assert!(passes("subscription.feed.final_lag_s>2min") && passes("subscription.feed.final_lag_bytes<1TB"));
    assert!(passes("workload.local.loss_pct<=99%") && passes("subscription.feed.keeps_up=false"));
    assert!(passes("node.pub.disk_full_s>=30d") && !passes("subscription.feed.caught_up_s<=1h"));
    let middle = format!("subscription.feed.stop_range_s>={}", figure(&report, "subscription.feed.stop_range_s"));
    assert!(passes("subscription.feed.stop_range_s>=60") && !passes(&middle));
}

#[test]
fn a_bad_check_says_what_is_wrong() {
    let scenario = scenario("collapse", &[]);
    for (text, why) in [
        ("workload.local.mean_tps", "a path, an operator and a value"),
        ("workload.local.mean_tps=>5", "the operator must be"),
        ("workload.local.mean_tps>=fast", "not a number"),
        ("workload.local.mean_tps>=NaN", "not a number"),
        ("workload.local.maen_tps>=5", "did you mean"),
    ] {
        assert_says(&Check::parse(scenario.model(), text).unwrap_err(), why);
    }
}

#[test]
fn two_runs_are_compared_in_words() {
    let (collapse, cured) = (run("collapse", &[]), run("parallel-4", &[]));
    let said = compare(&collapse, &cured).join(" ");
    assert_says(&said, "feed goes from “collapsed” to “keeps up”");
    assert_says(&said, "Mean throughput of workload local rises from");
    assert_says(&compare(&cured, &collapse).join(" "), "Mean throughput of workload local falls from");
    assert_eq!(compare(&collapse, &collapse), ["The two runs differ by less than 2%."]);
    let empty = report(&Scenario::parse("format = 1\nduration = 10").unwrap());
    assert_says(&compare(&collapse, &empty)[0], "cannot be compared: they have no workload of the same name");
}
