use pghorizon_analysis::{Output, Report};
use pghorizon_planner::{Axis, Grid, Outcome, Sweep};
use pghorizon_scenario::{Scenario, limits};

use crate::collapse;

fn sweep(scenario: &Scenario, x: &str, y: Option<&str>, output: &str) -> Result<Sweep, String> {
    let y = y.map(|y| Axis::parse(scenario, y)).transpose()?;
    Sweep::new(scenario.clone(), Axis::parse(scenario, x)?, y, vec![Output::find(scenario.model(), output).unwrap()])
}

fn fill(sweep: Sweep) -> Grid {
    Grid { cells: (0..sweep.cell_count()).map(|cell| Some(sweep.cell(cell))).collect(), sweep }
}

const TPS: &str = "workload.local.mean_tps";

#[test]
fn values_are_lists_or_ranges_in_the_fields_own_units() {
    let values = |text| Axis::parse(&collapse(&[]), text).unwrap().values.join(" ");
    assert_eq!(values("workload.orders.clients=1..5"), "1 2 3 4 5");
    assert_eq!(values("workload.orders.clients = 1..16:5:log"), "1 2 4 8 16");
    assert_eq!(values("subscription.feed.max_retention_duration=0..2min:5"), "0 30s 1min 90s 2min");
    assert_eq!(values("subscription.feed.max_retention_duration=0..2000:3"), "0 1s 2000");
    assert_eq!(values("subscription.feed.backlog=1GB..3GB:3"), "1GB 2GB 3GB");
    assert_eq!(values("subscription.feed.skew=0..1:5"), "0 0.25 0.5 0.75 1");
    assert_eq!(values("workload.orders.rate=1000..1002:5"), "1000 1000.5 1001 1001.5 1002");
    assert_eq!(values("workload.orders.rate=500, none"), "500 none");
    assert_eq!(values("subscription.feed.split_by"), "remainder range table");
    assert_eq!(
        values(r#"node.sub.patches=[],["parallel-apply-v1","sync-reuse-worker"]"#),
        r#"[] ["parallel-apply-v1","sync-reuse-worker"]"#
    );
}

#[test]
fn every_path_that_has_usual_values_can_be_swept_over_them() {
    for preset in ["collapse", "report-on-standby", "huge-transaction"] {
        let scenario = pghorizon_scenario::presets::find(preset).unwrap().scenario();
        for path in &Axis::paths(&scenario) {
            let axis = Axis::parse(&scenario, path).unwrap_or_else(|why| panic!("{path}: {why}"));
            assert!((2..=32).contains(&axis.values.len()), "{path}: {:?}", axis.values);
        }
    }
}

#[test]
fn a_bad_axis_is_refused_before_any_run() {
    for (x, why) in [
        ("workload.orders.clents=1..4", "clients"),
        ("workload.orders.clients=4..1", "must rise"),
        ("workload.orders.clients=1..4GB", "workload.orders.clients"),
        ("workload.orders.clients=1,two", "not a number"),
        ("workload.orders.rate=1,000", "write 1000 for one"),
        ("workload.orders.clients=0..8:log", "above 0"),
        ("workload.orders.clients=1..8:1", "number of steps"),
        ("workload.orders.clients=", "needs values"),
        ("subscription.feed.split_by=a..b", "not a number"),
        ("subscription.feed.split_by=range,rnage", "rnage"),
        ("node.sub.workers=0,many", "a whole number from 0 to 1024"),
        ("node.sub.workers=0..2000", "node.sub.workers"),
        ("node.absent.workers=0..2", "absent"),
        ("subscription.feed.split=1..2", "two different paths"),
    ] {
        let refusal = sweep(&collapse(&[]), x, Some("subscription.feed.split=1,2"), TPS).unwrap_err();
        assert!(refusal.contains(why), "{x}: {refusal}");
    }
}

#[test]
fn one_cell_past_the_limit_is_refused() {
    let most = limits::SWEEP_CELLS.max;
    let rates = |steps: usize| format!("workload.orders.rate=1..1000000:{steps}");
    assert_eq!(sweep(&collapse(&[]), &rates(most), None, TPS).unwrap().cell_count(), most);
    for (x, y) in [(rates(most + 1), None), (rates(most / 2 + 1), Some("subscription.feed.split=1,2"))] {
        assert!(sweep(&collapse(&[]), &x, y, TPS).unwrap_err().contains("65,536 cells in a sweep"));
    }
}

#[test]
fn one_output_past_the_limit_is_refused() {
    let rates = format!("workload.orders.rate=1..1000000:{}", limits::SWEEP_CELLS.max);
    let Sweep { scenario, x, outputs, .. } = sweep(&collapse(&[]), &rates, None, TPS).unwrap();
    let showing = |count| Sweep::new(scenario.clone(), x.clone(), None, vec![outputs[0].clone(); count]);
    let most = limits::SWEEP_VALUES.max / limits::SWEEP_CELLS.max;
    assert!(showing(most).is_ok() && showing(most + 1).unwrap_err().contains("4,194,304 values in a sweep"));
}

#[test]
fn each_cell_is_the_run_that_it_opens() {
    let output = "workload.local.loss_pct";
    let grid = fill(
        sweep(&collapse(&[]), "workload.orders.clients=2,15", Some("subscription.feed.split=1,2,8"), output).unwrap(),
    );
    let expected = collapse(&[("workload.orders.clients", "15"), ("subscription.feed.split", "2")]);
    assert_eq!(grid.sweep.scenario_at(3).unwrap().model(), expected.model());
    for cell in 0..6 {
        let report = Report::new(&grid.sweep.scenario_at(cell).unwrap(), None).unwrap();
        assert_eq!(grid.cell(cell).unwrap().figures, [report.figure(output).unwrap()]);
    }
    assert_eq!(grid.cliff(), [[0, 1], [2, 3], [3, 5]]);
}

#[test]
fn the_cliff_is_where_input_passes_capacity() {
    let scenario = collapse(&[
        ("subscription.feed.apply_tps", "5000"),
        ("subscription.feed.backlog", "1GB"),
        ("subscription.feed.retain_dead_tuples", "false"),
    ]);
    let grid = fill(sweep(&scenario, "workload.orders.rate=1000,4900,5100", None, TPS).unwrap());
    let outcomes = [0, 1, 2].map(|cell| grid.cell(cell).unwrap().outcome);
    assert_eq!(outcomes, [Outcome::KeepsUp, Outcome::CatchesUp, Outcome::FallsBehind]);
    assert_eq!(
        grid.findings(0)[1],
        "Replication keeps up or catches up at 4900, and stays behind at 5100. The cliff lies between them."
    );
}

#[test]
fn a_time_that_does_not_come_in_some_runs_is_not_said_to_be_the_same_in_all() {
    let scenario = collapse(&[]);
    let grid = fill(sweep(&scenario, "workload.orders.clients=1,2,15", None, "subscription.feed.caught_up_s").unwrap());
    let finding = &grid.findings(0)[0];
    assert!(finding.ends_with("In 1 of 3 runs it does not happen before the end."), "{finding}");
    assert!(!finding.contains("every run"), "{finding}");
}

#[test]
fn a_first_sweep_shows_lag_where_a_rate_holds_the_subscribers_clients_steady() {
    let shown = |scenario: Scenario| Sweep::telling_output(&scenario, 0).unwrap().path;
    assert_eq!(shown(collapse(&[])), TPS);
    assert_eq!(shown(collapse(&[("workload.local.rate", "128")])), "subscription.feed.final_lag_s");
}

#[test]
fn a_refused_cell_says_why_and_spares_the_rest() {
    let grid = fill(sweep(&collapse(&[]), "node.sub.version=18,19", None, TPS).unwrap());
    assert!(grid.cell(0).is_none() && grid.cell(1).is_some());
    assert!(grid.findings(0).last().unwrap().contains("retain_dead_tuples"));
    assert!(grid.to_csv().lines().nth(1).unwrap().contains("refused: "));
}

#[test]
fn an_axis_that_changes_nothing_is_pointed_out() {
    let grid = fill(
        sweep(&collapse(&[]), "node.sub.settings.max_parallel_apply_workers_per_subscription=2,8", None, TPS).unwrap(),
    );
    assert!(grid.findings(0).last().unwrap().contains("need the patch"));
    assert_eq!(grid.sweep.patch_note(), None);

    let patched = collapse(&[]).with_workers("sub", 4).unwrap();
    let ample = "node.sub.settings.max_parallel_apply_workers_per_subscription=8,16";
    let grid = fill(sweep(&patched, ample, None, "subscription.feed.keeps_up").unwrap());
    assert!(grid.findings(0).last().unwrap().ends_with("does not change it."));
}

#[test]
fn an_axis_of_workers_turns_the_patch_on_and_says_so() {
    let scenario = collapse(&[]);
    let grid = fill(sweep(&scenario, "node.sub.workers=0,4", None, TPS).unwrap());
    assert_eq!(grid.sweep.scenario_at(0).unwrap().model(), scenario.model());
    assert_eq!(grid.sweep.scenario_at(1), Ok(scenario.with_workers("sub", 4).unwrap()));
    assert_eq!(grid.cliff(), [[0, 1]]);
    assert!(grid.sweep.patch_note().unwrap().contains("node.sub.workers runs the unreleased"));

    let offered: Vec<_> = Axis::paths(&scenario).into_iter().filter(|path| path.ends_with(".workers")).collect();
    assert_eq!(offered, ["node.sub.workers"]);
    assert_eq!(Axis::usual_values(&scenario, &offered[0]).unwrap(), "0..16");
}

#[test]
fn the_largest_sweep_is_written_in_small_pieces() {
    struct Largest(usize);
    impl std::io::Write for Largest {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0 = self.0.max(bytes.len());
            Ok(bytes.len())
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let (x, y) = ("workload.orders.clients=1..256:256", Some("subscription.feed.split=1..256:256"));
    let sweep = sweep(&collapse(&[]), x, y, TPS).unwrap();
    let grid = Grid { cells: vec![Some(sweep.cell(0)); limits::SWEEP_CELLS.max], sweep };
    let mut largest = Largest(0);
    grid.write_json(&mut largest).and_then(|()| grid.write_csv(&mut largest)).unwrap();
    assert!((1..200).contains(&largest.0), "{}", largest.0);
}

#[test]
fn the_picture_is_whole_from_the_first_cell() {
    let sweep =
        sweep(&collapse(&[]), "workload.orders.clients=1..7", Some("subscription.feed.split=1..5"), TPS).unwrap();
    let (order, mut grid) = (sweep.coarse_to_fine(), Grid::empty(sweep));
    for &cell in &order {
        assert!(grid.cells[cell].replace(Err(String::new())).is_none());
        assert!((0..35).all(|cell| grid.nearest_done(cell).is_some()));
    }
    assert!((0..35).all(|cell| grid.nearest_done(cell) == Some(cell)));
}
