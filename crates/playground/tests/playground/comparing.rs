use std::cmp::Ordering;

use pghorizon_analysis::{compare, finish, remedies};
use pghorizon_playground::chart::{Quantity, Stroke, View};
use pghorizon_playground::{Comparison, Pin};

use crate::{preset, run};

#[test]
fn the_remedies_are_compared_by_what_they_gain_and_cost() {
    let now = run(&preset("collapse"));
    let offered = remedies(&now);
    let pins = Pin::of_remedies(&offered);
    let reports: Vec<_> = pins.iter().map(|pin| run(&pin.scenario)).collect();
    let table = finish(Comparison::in_slices(&now, &pins.iter().zip(&reports).collect::<Vec<_>>(), None));
    assert_eq!(table.columns[0], "Mean throughput of local");
    let rows: Vec<_> = table.rows.into_iter().map(Result::unwrap).collect();
    assert_eq!((rows.len(), rows[0].state, rows[0].costs.len()), (5, "Collapsed", 0));
    for (pin, row) in pins.iter().zip(&rows[1..]) {
        let remedy = offered.iter().find(|remedy| remedy.title == pin.name).unwrap();
        assert_eq!((format!("mean {}", row.cells[0].0), row.cells[0].1), (remedy.promise(), Ordering::Greater));
        assert_eq!(row.costs, [remedy.price_tag()]);
    }

    let pinned: Vec<_> = pins.iter().map(|pin| pin.name.as_str()).zip(&reports).collect();
    let plot = Quantity::Tps.plot(&now, View { pinned: &pinned, ..View::default() });
    for (line, report) in plot.lines.iter().zip(&reports) {
        assert_eq!((line.stroke, &line.values), (Stroke::Pinned, &report.values("workload.local.tps").unwrap()));
    }
}

#[test]
fn unrelated_runs_are_not_compared() {
    let pin = Pin::new(&preset("collapse"), &[]);
    let pinned = run(&pin.scenario);
    for name in ["stalled-slot", "report-on-standby", "overlapping-queries"] {
        let now = run(&preset(name));
        assert!(finish(Comparison::in_slices(&now, &[(&pin, &pinned)], None)).rows[1].is_err(), "{name}");
        assert!(compare(&pinned, &now)[0].contains("cannot be compared"));
        let plot = Quantity::Tps.plot(&now, View { pinned: &[("", &pinned)], ..View::default() });
        assert!(plot.lines.iter().all(|line| line.stroke != Stroke::Pinned));
    }
}

#[test]
fn a_pin_is_named_by_how_it_differs() {
    let collapse = preset("collapse");
    let first = [Pin::new(&collapse, &[])];
    assert_eq!(first[0].name, collapse.title());
    assert_eq!(Pin::new(&collapse.with("subscription.feed.split", "8").unwrap(), &first).name, "split = 8");
    assert_eq!(Pin::new(&collapse.with_workers("sub", 4).unwrap(), &first).name, "parallel workers = 4");
}
