use crate::support::{Folder, pghorizon};

const SUMMARY: &str = "transaction type: <builtin: TPC-B (sort of)>\nscaling factor: 4\nnumber of clients: 2\n\
    tps = 3668.102920 (without initial connection time)\n";

#[test]
fn the_json_report_has_each_figure_unrounded_in_any_encoding() {
    let folder = Folder::new();
    let text = format!("progress: 1.0 s, 289.0 tps, lat 3.4 ms, lag 0.6 ms\n{SUMMARY}");
    folder.write("plain.txt", &text);
    let utf16 = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    folder.write("windows.txt", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let report = folder.run(&["import", "plain.txt", "--format", "json"]).json();
    let run = &report["runs"][0];
    assert_eq!([&run["tps"], &run["intervals"][0]["tps"]], [3668.10292, 289.0]);
    assert_eq!(run["throttled"], true);
    assert_eq!(folder.run(&["import", "windows.txt", "--format", "json"]).json(), report);
}

#[test]
fn into_reports_its_changes_and_leaves_the_file_alone() {
    let folder = Folder::new();
    let original = pghorizon(&["presets", "collapse"]).ok();
    folder.write("mine.toml", &original);
    folder.write("run.txt", SUMMARY);
    let report = folder.run(&["import", "run.txt", "--into", "mine.toml", "--server", "sub"]).ok();
    assert!(report.contains("workload.local.scale = 4 (was 60)"), "{report}");
    assert_eq!(folder.read("mine.toml"), original);
    assert!(folder.run(&["import", "run.txt", "--into", "mine.toml", "--server", "db"]).refused().contains("pub, sub"));
}

#[test]
fn nothing_usable_is_bad_input_with_its_cause() {
    let folder = Folder::new();
    folder.write("run.txt", format!("{SUMMARY}pgbench: error: Run was aborted; the above results are incomplete."));
    assert!(folder.run(&["import", "run.txt", "--format", "toml"]).refused().contains("run 1 was aborted"));
}

#[test]
fn names_cannot_steer_the_terminal() {
    let folder = Folder::new();
    folder.write("names.sql", "CREATE PUBLICATION U&\"a\\001B[2J\\000Ab\" FOR TABLE t;");
    let outcome = folder.run(&["import", "names.sql"]);
    assert!(outcome.stdout.contains("Publication a") && !(outcome.stdout + &outcome.stderr).contains('\u{1b}'));
}

#[test]
fn a_log_alone_is_diagnosed_though_it_makes_no_scenario() {
    let folder = Folder::new();
    folder.write("log.txt", "[2] WARNING:  out of logical replication worker slots\n");
    let report = folder.run(&["import", "log.txt", "--format", "json"]).json();
    assert_eq!([&report["health"], &report["findings"][0]["kind"]], ["problem", "shortage"]);
    assert!(report["scenario"].is_null() && report["findings"][0]["sql"].is_string(), "{report}");
    assert!(folder.run(&["import", "log.txt", "--format", "toml"]).refused().contains("no load or subscription"));
}

#[test]
fn a_run_on_an_assumed_load_gives_no_all_clear() {
    let folder = Folder::new();
    folder.write("set-up.sql", "CREATE PUBLICATION p FOR ALL TABLES;\nCREATE SUBSCRIPTION s CONNECTION 'host=a' PUBLICATION p WITH (copy_data = false);");
    folder.run(&["import", "set-up.sql", "--format", "toml", "-o", "guess.toml"]).ok();
    assert_eq!(folder.run(&["run", "guess.toml", "--format", "json"]).json()["verdict"]["state"], "unknown");
}
