//! What holds for every model.

use pghorizon_sim::model::{Action, Server, Workload};
use pghorizon_sim::output::Reading;
use pghorizon_sim::{Options, Simulation};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::random::{config, models};
use crate::stories::run;

fn assert_sound<R: Reading>(parts: &[Vec<R>]) {
    for reading in parts.iter().flatten() {
        for metric in R::METRICS {
            let value = (metric.get)(reading);
            assert!(value.is_finite() && value.is_sign_positive(), "{} is {value}", metric.name);
        }
    }
}

fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-6 * (1.0 + a.max(b))
}

/// An xmin is 0 while nothing holds it.
fn never_moves_back(xmins: impl Iterator<Item = f64>) -> bool {
    xmins.collect::<Vec<_>>().windows(2).all(|pair| pair[1] >= pair[0] || pair[1] == 0.0)
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn every_figure_is_finite_and_none_is_negative(model in models()) {
        let run = run(&model);
        assert_sound(&run.nodes);
        assert_sound(&run.standbys);
        assert_sound(&run.workloads);
        assert_sound(&run.subscriptions);
        run.parts.iter().for_each(|parts| assert_sound(parts));
    }

    #[test]
    fn every_published_row_is_applied_filtered_or_pending(model in models()) {
        let run = run(&model);
        for it in run.subscriptions.iter().chain(run.parts.iter().flatten()).flatten() {
            prop_assert!(is_close(it.published_rows, it.applied_rows + it.filtered_rows + it.pending_rows), "{it:?}");
        }
    }

    /// The clients count their own transactions, apart from the ledger that subscriptions read.
    #[test]
    fn what_is_published_is_what_was_written_or_relayed(mut model in models()) {
        model.subscriptions.iter_mut().for_each(|subscription| subscription.backlog_bytes = 0.0);
        let run = run(&model);
        let last = |index: usize| run.subscriptions[index].last().unwrap();
        for (index, subscription) in model.subscriptions.iter().enumerate() {
            let is_own = |it: &Workload| it.server == Server::Node(subscription.from) && subscription.table_sets.contains(&it.table_set);
            let small = model.workloads.iter().zip(&run.totals.txns).filter(|(it, _)| is_own(it));
            let written: f64 = small.map(|(it, txns)| txns * model.table_sets[it.table_set].changes()).sum();
            // A big transaction may not have committed, and a relayed row may be of a table that is not passed on.
            let big = model.events.iter().filter_map(|event| match event.action {
                Action::BigTransaction { workload, rows, .. } if is_own(&model.workloads[workload]) => Some(rows),
                _ => None,
            });
            let relays = (0..model.subscriptions.len())
                .filter(|&other| !subscription.local_origin_only && model.subscriptions[other].to == subscription.from);
            let most = written + big.sum::<f64>() + relays.map(|other| last(other).applied_rows).sum::<f64>();
            let published = last(index).published_rows;
            prop_assert!(is_close(published, published.clamp(written, most)), "{published} of {written} to {most}");
        }
    }

    #[test]
    fn a_slots_xmin_never_moves_back_while_it_is_held(model in models()) {
        let run = run(&model);
        for node in &run.nodes {
            prop_assert!(never_moves_back(node.iter().map(|it| it.conflict_slot_xmin)));
        }
        for (_, readings) in model.standbys.iter().zip(&run.standbys).filter(|(standby, _)| standby.slot) {
            prop_assert!(never_moves_back(readings.iter().map(|it| it.feedback_xmin)));
        }
    }
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn a_run_in_slices_equals_one_taken_whole(model in models(), slices in prop::collection::vec(1..50_u64, 1..5)) {
        let mut simulation = Simulation::new(&model, Options::new(1.0)).unwrap();
        for (turn, &steps) in slices.iter().cycle().enumerate() {
            if turn == 3 {
                simulation = simulation.clone();
            }
            if simulation.advance(steps).unwrap() {
                break;
            }
        }
        prop_assert!(simulation.finish() == run(&model));
    }

    #[test]
    fn the_output_interval_changes_no_total(model in models(), interval_s in 0.3..500.0) {
        let (fine, coarse) = (run(&model), pghorizon_sim::run(&model, Options::new(interval_s)).unwrap());
        prop_assert_eq!(&fine.totals, &coarse.totals);
        prop_assert_eq!(fine.occurrences, coarse.occurrences);
        for (readings, &txns) in fine.workloads.iter().zip(&fine.totals.txns) {
            prop_assert!(is_close(readings.iter().map(|it| it.tps).sum(), txns));
        }
    }
}

#[test]
fn halving_the_step_changes_mean_tps_little() {
    let mut runner = TestRunner::new(config(1));
    let mut changes: Vec<f64> = (0..200)
        .map(|_| {
            let model = models().new_tree(&mut runner).unwrap().current();
            let txns = |step_scale| {
                let options = Options { step_scale, ..Options::new(model.duration_s) };
                pghorizon_sim::run(&model, options).unwrap().totals.txns
            };
            txns(1.0).iter().zip(txns(0.5)).map(|(whole, half)| (whole - half).abs() / (half + 1.0)).fold(0.0, f64::max)
        })
        .collect();
    changes.sort_by(f64::total_cmp);
    let [median, nineteenth, worst] = [100, 190, 199].map(|rank| changes[rank]);
    assert!(median < 1e-4 && nineteenth < 0.002 && worst < 0.02, "{median}, {nineteenth}, {worst}");
}
