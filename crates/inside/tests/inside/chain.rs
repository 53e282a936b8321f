use pghorizon_inside::{Frame, Inside};
use pghorizon_playground::chart::Picture;
use pghorizon_scenario::Scenario;

use crate::{Report, inside, readings, run};

fn chain(report: &Report, selected: &str, t_s: f64) -> pghorizon_inside::Chain {
    let Inside::Chain(row) = inside(Picture::Chain, report, selected) else { unreachable!() };
    row.at(report, t_s)
}

#[test]
fn the_chains_of_all_hot_rows_add_up_to_the_dead_versions_of_the_run() {
    // Each pgbench transaction leaves three dead versions, one of them in one of the 60 branches.
    let report = run("collapse", &[]);
    for (at, t_s) in readings(&report, 50) {
        let [local, applied] = ["workload.local", "subscription.feed"].map(|part| chain(&report, part, t_s));
        let dead = report.run.nodes[1][at].dead_versions;
        assert!((3.0 * 60.0 * (local.versions + applied.versions) - dead).abs() <= 1e-6 * dead, "at {t_s}");
        assert_eq!([local.table, applied.table], ["branches"; 2]);
    }
}

#[test]
fn the_walk_takes_the_time_that_the_run_charges_for_dead_versions() {
    for (table, rows) in
        [("rows = 5000, hot_rows = 20, updates = 1", 20.0), ("rows = 50, deletes = 1, inserts = 1, queue = true", 1.0)]
    {
        let text = format!(
            "format = 1\nduration = '2min'\nnode.db = {{}}\nworkload.w = {{ node = 'db', clients = 4, table.t = {{ {table} }} }}
             event = [{{ at = 0, hold_snapshot = {{ node = 'db', for = '1h' }} }}]"
        );
        let report = Report::new(&Scenario::parse(&text).unwrap(), None).unwrap();
        for (at, t_s) in readings(&report, 10).filter(|(_, t_s)| *t_s > 20.0) {
            let (chain, charged_s) = (chain(&report, "", t_s), report.run.workloads[0][at].version_cost_s);
            assert!((chain.versions * rows / report.run.nodes[0][at].dead_versions - 1.0).abs() < 1e-9);
            assert!((chain.lookup_s / charged_s - 1.0).abs() < 0.05, "{chain:?} {charged_s}");
        }
    }
}

#[test]
fn a_large_transaction_in_another_table_does_not_lengthen_the_chain() {
    let [with, without] =
        ["20000000", "1"].map(|rows| run("huge-transaction", &[("event.update.big_transaction.rows", rows)]));
    let [with, without] = [with, without].map(|report| chain(&report, "workload.orders", 600.0).versions);
    assert!(with > 500.0 && (with / without - 1.0).abs() < 0.01, "{with} {without}");
}

#[test]
fn the_tiles_are_as_many_as_the_versions() {
    let report = run("collapse", &[]);
    for (_, t_s) in readings(&report, 20) {
        let drawing = inside(Picture::Chain, &report, "").draw(&report, Frame::still(t_s, 500.0));
        let key = drawing
            .labels
            .iter()
            .find_map(|label| label.text.strip_suffix(" versions")?.replace(',', "").parse::<f64>().ok());
        let shapes = drawing.paths.iter().find(|(class, _)| *class == "versions").unwrap().1.matches('Z').count();
        // The key has two swatches in that colour, and the transaction's bar one piece.
        assert_eq!((shapes - 3) as f64, (chain(&report, "", t_s).versions.round() / key.unwrap()).ceil(), "at {t_s}");
    }
}
