use pghorizon_scenario::{link, presets};
use serde_json::Value;

use crate::support::{Folder, pghorizon};

fn json(args: &[&str]) -> Value {
    pghorizon(&[&["run"], args, &["--format", "json"]].concat()).json()
}

#[test]
fn text_has_the_verdict_a_chart_and_the_figures_on_one_screen() {
    let text = pghorizon(&["run", "collapse"]).ok();
    for wanted in ["One apply worker falls behind", "Collapsed.", "local with retention off", "┤", "lost to retention"]
    {
        assert!(text.contains(wanted), "no {wanted} in\n{text}");
    }
    assert!(text.lines().count() < 30 && text.lines().all(|line| line.chars().count() <= 96), "{text}");
}

#[test]
fn json_has_the_fixed_names() {
    let run = json(&["limit-60s"]);
    assert_eq!(run["format"], 1);
    assert!(run["summary"]["workload.orders.mean_tps"].as_f64().unwrap() > 0.0);
    assert_eq!(run["summary"]["subscription.feed.stop_range_s"].as_array().unwrap().len(), 2);
    let events = run["events"].as_array().unwrap();
    assert!(events.iter().any(|it| it["kind"] == "retention_stopped" && it["subject"] == "subscription.feed"));
    for series in ["t_s", "workload.orders.tps", "subscription.feed.lag_txns", "node.sub.horizon_age_s"] {
        assert_eq!(run["series"][series].as_array().unwrap().len(), 600, "{series}");
    }
}

#[test]
fn csv_has_a_row_for_each_interval() {
    let csv = pghorizon(&["run", "collapse", "--format", "csv", "--interval", "1min"]).ok();
    let times: Vec<&str> = csv.lines().map(|line| line.split(',').next().unwrap()).collect();
    assert_eq!(times, ["t_s", "60", "120", "180", "240", "300", "360", "420", "480", "540", "600"]);
}

#[test]
fn a_set_gives_the_run_of_the_file_that_says_the_same() {
    assert_eq!(json(&["collapse", "--set", "subscription.feed.split=15"])["digest"], json(&["split-15"])["digest"]);
    assert_ne!(json(&["collapse"])["digest"], json(&["split-15"])["digest"]);
}

#[test]
fn a_share_link_runs() {
    let url = format!("https://example.org/#playground?t=5&scenario={}", link::encode(&presets::all()[1].scenario()));
    assert_eq!(json(&[&url])["digest"], json(&["collapse"])["digest"]);
}

#[test]
fn a_check_sets_the_exit_status_and_keeps_out_of_the_data() {
    let check = |check| pghorizon(&["run", "collapse", "--format", "json", "--check", check]);
    check("workload.orders.mean_tps>=1000").json();
    let failed = check("subscription.feed.peak_lag_s<1s");
    assert_eq!(failed.status, 1);
    assert!(failed.stderr.contains("failed: subscription.feed.peak_lag_s"), "{failed:?}");
    serde_json::from_str::<Value>(&failed.stdout).unwrap();
    assert!(check("workload.order.mean_tps>=1").refused().contains("workload.orders.mean_tps"));
}

#[test]
fn every_error_of_a_file_comes_at_once_with_its_line_and_fix() {
    let folder = Folder::new();
    let text = "format = 1\nduration = \"10m\"\n[node.pub]\n[workload.w]\nnode = \"pubb\"\nclients = -3\nscael = 2\n";
    folder.write("bad.toml", text);
    let message = folder.run(&["run", "bad.toml"]).refused();
    assert_eq!(
        message,
        "error: bad.toml, line 2: duration: `m` in `10m` is not a valid unit here
    2 | duration = \"10m\"
  fix: write \"10min\"
error: bad.toml, line 5: workload.w.node: there is no node or standby named `pubb`
    5 | node = \"pubb\"
  fix: did you mean `pub`?
error: bad.toml, line 6: workload.w.clients: -3 is negative
    6 | clients = -3
  fix: use a value from 0 to 100000
error: bad.toml, line 7: workload.w.scael: unknown key `scael`
    7 | scael = 2
  fix: did you mean `scale`?
"
    );
}

#[test]
fn every_bad_set_is_named() {
    let sets = ["--set", "workload.orders.clients", "--set", "node.sbu.version=18", "--set", "duration=soon"];
    let message = pghorizon(&[&["run", "collapse"], &sets[..]].concat()).refused();
    for wanted in ["has no value", "did you mean `sub`?", "`soon` is not a number"] {
        assert!(message.contains(wanted), "{message}");
    }
}

#[test]
fn an_interval_is_held_to_the_limit_of_output_points() {
    let run = |interval| pghorizon(&["run", "collapse", "--interval", interval]).refused();
    assert!(run("5999us").contains("the limit is 100,000 output points in a series; use 6ms or more"));
    assert!(run("0").contains("above zero"));
    assert!(run("-1s").contains("negative"));
}

#[test]
fn a_drafts_name_runs_with_a_note() {
    let outcome = pghorizon(&["run", "baseline", "--set", "subscription.feed.retain_conflict_info=on"]);
    assert!(outcome.stderr.contains("a pre-release name"), "{outcome:?}");
    assert!(outcome.ok().contains("Collapsed."));
}

#[test]
fn a_connection_string_pasted_by_mistake_is_not_repeated() {
    let folder = Folder::new();
    let lines = "connection = \"host=a password=hunter2\"\nmachine = postgres://me:hunter2@a/db\n";
    folder.write("bad.toml", format!("format = 1\nduration = 60\n{lines}"));
    let message = folder.run(&["run", "bad.toml"]).refused();
    assert!(message.contains("line 3") && message.contains("line 4") && !message.contains("hunter2"), "{message}");
}

#[test]
fn ranges_hold_the_runs_own_figures_and_are_given_only_when_asked_for() {
    let folder = Folder::new();
    let json = |args: &[&str]| -> serde_json::Value { serde_json::from_str(&folder.run(args).ok()).unwrap() };
    assert!(json(&["run", "collapse", "--format", "json"]).get("ranges").is_none());
    let all = json(&["run", "collapse", "--format", "json", "--ranges"]);
    let (path, ranges) = ("workload.local.mean_tps", &all["ranges"]);
    let [low, own, high] = [&ranges["summary"][path][0], &all["summary"][path], &ranges["summary"][path][1]];
    assert!(low.as_f64() < own.as_f64() && own.as_f64() < high.as_f64(), "{low}, {own}, {high}");
    let length = |list: &serde_json::Value| list.as_array().unwrap().len();
    assert_eq!(length(&ranges["series"]["workload.local.tps"]["low"]), length(&all["series"]["t_s"]));
    assert!(folder.run(&["run", "collapse", "--ranges"]).ok().contains("Error bands, each holding 80% of 20 runs"));
    assert!(folder.run(&["run", "collapse", "--ranges", "--format", "csv"]).refused().contains("text or json"));
}
