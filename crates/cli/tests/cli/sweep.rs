use crate::support::{Folder, pghorizon};

#[test]
fn a_curve_marks_the_cliff() {
    let text = pghorizon(&["sweep", "collapse", "-x", "workload.orders.clients=1,2,15"]).ok();
    let line = |words| text.lines().position(|line| line.contains(words)).unwrap();
    assert!(line("keeps up") < line("╌ cliff ╌") && line("╌ cliff ╌") < line("never catches up"), "{text}");
    assert!(text.contains("keeps up or catches up at 2, and stays behind at 15"), "{text}");
}

#[test]
fn a_heat_map_crosses_the_cells_beyond_the_cliff() {
    let text =
        pghorizon(&["sweep", "collapse", "-x", "workload.orders.clients=1,15", "-y", "subscription.feed.split=1,8"])
            .ok();
    let rows: Vec<_> = text.lines().filter(|line| line.contains('│')).collect();
    assert_eq!(rows[1], "  1 │██·x");
    assert!(!rows[0].contains('x'));
}

#[test]
fn a_cell_has_the_figures_of_run() {
    let (path, set) = ("subscription.feed.final_lag_s", "workload.orders.clients=9");
    let sweep = pghorizon(&["sweep", "collapse", "-x", set, "--show", path, "--format", "json"]).json();
    let run = pghorizon(&["run", "collapse", "--set", set, "--format", "json"]).json();
    assert!(run["summary"][path].is_number());
    assert_eq!(sweep["cells"][0]["summary"][path], run["summary"][path]);
    assert_eq!(sweep["cells"][0]["outcome"], "falls_behind");
}

#[test]
fn csv_has_a_row_for_each_cell() {
    let folder = Folder::new();
    let (x, show) = ("subscription.feed.max_retention_duration=0,30s", "subscription.feed.stop_range_s");
    folder.run(&["sweep", "collapse", "-x", x, "--show", show, "--format", "csv", "-o", "out.csv"]).ok();
    let csv = folder.read("out.csv");
    let rows: Vec<Vec<_>> = csv.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(rows[0][1..], [&format!("{show}.earliest"), &format!("{show}.latest"), "outcome"]);
    assert_eq!(rows[1], ["0", "", "", "never catches up"]);
    assert!(rows[2][1].parse::<f64>().unwrap() >= 30.0);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let refusal = |args: &[&str]| pghorizon(&[&["sweep", "collapse"], args].concat()).refused();
    assert!(refusal(&["-x", "workload.orders.clients", "--show", "workload.local.tps"]).contains("did you mean"));
    assert!(
        refusal(&["-x", "workload.orders.rate=1..9:300", "-y", "workload.local.rate=1..9:300"])
            .contains("65,536 cells")
    );
    assert!(refusal(&["-x", "node.sub.version=18"]).contains("none of the values could be run"));
}

#[test]
fn an_axis_of_workers_notes_the_patch_in_any_format() {
    let outcome = pghorizon(&["sweep", "collapse", "-x", "node.sub.workers=0,4", "--format", "json"]);
    assert!(outcome.stderr.contains("unreleased parallel-apply patch"), "{outcome:?}");
    let cells = &outcome.json()["cells"];
    assert_eq!([&cells[0]["outcome"], &cells[1]["outcome"]], ["falls_behind", "keeps_up"]);
}
