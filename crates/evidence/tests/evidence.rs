//! The model against real servers.

use std::sync::LazyLock;

use pghorizon_evidence::fit::least_squares;
use pghorizon_evidence::{Fit, Outcome, Preset, Role, Status, Validation, find, presets, studies};
use pghorizon_scenario::{Scenario, machine};
use pghorizon_sim::{Options, Run, TooLarge, run};

static VALIDATION: LazyLock<Validation> = LazyLock::new(Validation::run);

fn simulate(scenario: &Scenario) -> Run {
    run(scenario.model(), Options::new(1.0)).unwrap()
}

fn preset(name: &str) -> Scenario {
    pghorizon_scenario::presets::find(name).unwrap().scenario()
}

#[test]
fn every_bound_holds() {
    let misses: Vec<_> =
        VALIDATION.outcomes.iter().filter(|it| it.status == Status::Miss).map(|it| it.cells()).collect();
    assert!(misses.is_empty(), "{misses:#?}");
    assert!(VALIDATION.passes(), "{:#?}", VALIDATION.criteria());
}

#[test]
fn every_check_point_has_a_bound_and_every_listed_miss_is_one() {
    assert!(VALIDATION.outcomes.iter().all(|it| it.role != Role::Check || !it.bound().is_empty()));
    let is_listed = |it: &&Outcome| matches!(it.status, Status::KnownMiss(_));
    assert_eq!(
        VALIDATION.outcomes.iter().filter(is_listed).count(),
        include_str!("../data/known-misses.toml").matches("[[miss]]").count()
    );
    assert!(
        VALIDATION
            .outcomes
            .iter()
            .filter(|it| it.error().is_some_and(|error| error.abs() > 0.25))
            .all(|it| is_listed(&it))
    );
}

#[test]
fn a_point_that_is_said_to_repeat_a_fitted_one_lies_within_2_percent_of_it() {
    for point in presets().flat_map(|preset| &preset.case.points) {
        let Some(sibling) = point.repeats.as_ref().map(|name| find(name).unwrap().case) else { continue };
        let fitted = sibling.points.iter().find(|it| it.figure == point.figure).unwrap();
        assert!(
            sibling.role == Role::Fit && (point.measured.unwrap() / fitted.measured.unwrap() - 1.0).abs() <= 0.02,
            "{point:?}"
        );
    }
}

#[test]
fn the_readme_gives_the_errors_that_validate_does() {
    let readme = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../README.md")).unwrap();
    let (readme, criteria) = (readme.replace('\n', " "), VALIDATION.criteria());
    let [median, worst, repeats] = [0, 1, 2].map(|at| criteria[at].show(criteria[at].value));
    for claim in [
        format!(
            "On {} published TPS measurements of set-ups that the model was not fitted to, the median error is {median} and the worst is {worst}.",
            criteria[0].points
        ),
        format!("On {} more that are close to a fitted set-up, the median is {repeats}.", criteria[2].points),
    ] {
        assert!(readme.contains(&claim), "the README should say: {claim}");
    }
}

#[test]
fn v23_with_cheap_transactions_is_within_a_factor_of_two() {
    let patched =
        VALIDATION.outcomes.iter().filter(|it| it.case.starts_with("parallel-no-sleep") && !it.case.ends_with("0w"));
    let ratios: Vec<_> = patched.map(|it| 1.0 + it.error().unwrap()).collect();
    assert!(ratios.len() == 4 && ratios.iter().all(|ratio| (0.5..=2.0).contains(ratio)), "{ratios:?}");
}

#[test]
fn a_wrong_machine_fails_validation() {
    let mut study = studies()[0].clone();
    study.unknowns.insert("machine.apply_row_us".into(), 5.0);
    let wrong = Validation { outcomes: study.presets().flat_map(|preset| preset.judge()).collect() };
    let failed: Vec<_> = wrong.criteria().into_iter().filter(|it| it.points > 0 && !it.holds()).collect();
    assert!(failed.iter().any(|it| it.label == "Other misses") && failed.iter().any(|it| !it.is_count), "{failed:#?}");
    assert!(!wrong.passes());
}

#[test]
fn a_run_that_fails_misses_every_point_even_that_retention_never_stops() {
    let mut study = studies().iter().find(|study| study.name == "retention-limit").unwrap().clone();
    // More readings than a run may have.
    study.unknowns.insert("duration".into(), 3e7);
    let outcomes: Vec<_> = study.presets().flat_map(|preset| preset.judge()).collect();
    assert!(outcomes.iter().any(|it| it.bound() == "no stop"));
    for outcome in outcomes {
        assert_eq!((outcome.status, outcome.predicted), (Status::Miss, None), "{outcome:?}");
        assert_eq!((outcome.failure, outcome.cells()[4].as_str()), (Some(TooLarge::Output), "run too large"));
    }
}

#[test]
fn a_group_with_no_points_does_not_hold() {
    let mut without_syncs = VALIDATION.clone();
    without_syncs.outcomes.retain(|outcome| outcome.label != "Sync time");
    let failed: Vec<_> = without_syncs.criteria().into_iter().filter(|it| !it.holds()).map(|it| it.points).collect();
    assert_eq!(failed, [0, 0]);
    assert!(!without_syncs.passes() && !Validation::default().passes());
}

#[test]
fn every_case_opens_by_name() {
    for preset in presets() {
        assert!(find(&preset.name()).is_some_and(|found| std::ptr::eq(found.case, preset.case)));
        assert!(preset.scenario().title().ends_with(&preset.case.title));
    }
}

#[test]
fn every_study_has_marks_within_its_runs() {
    // A ratio has no place on a chart.
    for study in
        studies().iter().filter(|study| study.cases.iter().flat_map(|case| &case.points).any(|it| it.against.is_none()))
    {
        let marks = |preset: Preset| {
            let marks: Vec<_> = preset.marks().into_iter().flat_map(|series| series.marks).collect();
            let duration_s = preset.scenario().model().duration_s;
            assert!(marks.iter().all(|mark| mark.to_s <= duration_s), "{}", preset.name());
            marks.len()
        };
        assert!(study.presets().map(marks).sum::<usize>() > 0, "{}", study.name);
    }
}

#[test]
fn every_drain_and_every_sync_has_a_mark() {
    for preset in presets().filter(|preset| ["table-sync", "parallel-drain"].contains(&preset.study.name)) {
        assert!(!preset.marks().is_empty(), "{}", preset.name());
    }
}

#[test]
fn a_measurement_inside_a_predicted_range_does_not_read_as_an_exact_hit() {
    let outcomes = find("retention-limit/unpatched-15").unwrap().judge();
    let errors: Vec<_> = outcomes.iter().map(|outcome| outcome.cells()[5].clone()).collect();
    assert!(errors.contains(&"inside".into()) && !errors.contains(&"0.0%".into()), "{errors:?}");
}

/// One fit shows both, since it is the fit without the other cases that must give the committed profiles.
#[test]
fn the_profiles_come_from_the_fit_cases_alone() {
    let mut spoiled = studies().to_vec();
    for study in &mut spoiled {
        // Each case that is not for fitting takes on the figures of the study's first, which are wrong for it.
        let first = study.cases[0].clone();
        for case in study.cases.iter_mut().filter(|case| case.role != Role::Fit) {
            case.points.clone_from(&first.points);
        }
    }
    let fit = Fit::new(&spoiled);
    for name in machine::NAMES {
        assert_eq!(Some(&fit.profiles[*name]), machine::named(name).as_ref(), "run `cargo xtask fit`");
    }
    assert_eq!(fit.spreads_toml(), include_str!("../../scenario/profiles/spreads.toml"));
    assert_eq!(fit.unknowns_toml(), include_str!("../data/unknowns.toml"));
}

#[test]
fn least_squares_finds_what_the_data_determines_and_says_what_it_does_not() {
    let fitted = least_squares(&[1.0, 1.0], |values| vec![(values[0] / 30.0).ln() / 0.01]).unwrap();
    assert!((fitted.values[0] - 30.0).abs() < 0.01 && fitted.spreads[0] < 0.02);
    assert!(fitted.values[1] == 1.0 && fitted.spreads[1] > 10.0);
}

#[test]
fn with_load_on_the_subscriber_alone_only_the_first_draft_loses_much() {
    let alone = find("early-retention/both").unwrap().scenario().with("workload.orders.clients", "0").unwrap();
    let txns = |values: &[(&str, &str)]| simulate(&alone.with_all(values.iter().copied()).unwrap()).totals.txns[1];
    let unretained = txns(&[("subscription.feed.retain_dead_tuples", "false")]);
    let draft = |interval| {
        let values = [
            ("node.sub.patches", "retention-first-draft"),
            ("node.sub.settings.wal_receiver_status_interval", interval),
        ];
        1.0 - txns(&values) / unretained
    };
    let losses = [1.0 - txns(&[]) / unretained, draft("1s"), draft("10s"), draft("100s")];
    println!("{losses:?}");
    assert!(losses[0] > 0.0 && losses[0] < 0.02);
    assert!(losses.windows(2).all(|pair| pair[1] > 1.5 * pair[0]));
}

#[test]
fn the_trap_stays_shut_until_retention_stops_or_the_load_eases() {
    let trap = preset("trap");
    let stuck = simulate(&trap);
    let (lag, tps) = (|t_s: usize| stuck.subscriptions[0][t_s].lag_txns, |t_s: usize| stuck.workloads[1][t_s].tps);
    assert!(lag(58) == 0.0 && lag(599) > lag(300) && lag(300) > lag(89));
    assert!(tps(599) < 0.5 * tps(58));

    for cure in [("subscription.feed.retain_dead_tuples", "false"), ("workload.orders.rate", "500")] {
        let cured = simulate(&trap.with_all_at(150.0, &[cure]).unwrap());
        assert!(
            cured.subscriptions[0][599].lag_txns == 0.0 && cured.workloads[1][599].tps > 0.95 * tps(58),
            "{cure:?}"
        );
    }
}

#[test]
fn halving_the_step_moves_no_preset_by_a_percent_at_any_phase_or_by_half_of_one_over_all() {
    // The one miss. A round ends within a hair of the limit there, so 10 ms of phase put the stop on another stair.
    let (miss, nudge_s) = (("limit-60s", 0.0), 0.01);
    for preset in pghorizon_scenario::presets::all() {
        let model = preset.scenario().model().clone();
        let txns = |step_scale, phase_s| {
            run(&model, Options { step_scale, phase_s, ..Options::new(model.duration_s) }).unwrap().totals.txns
        };
        let phases = pghorizon_analysis::ensemble::PHASES_S.map(|phase_s| {
            let is_miss = (preset.name, phase_s) == miss;
            assert!(!is_miss || txns(0.5, phase_s)[1] < 0.99 * txns(1.0, phase_s)[1], "it is no longer a miss");
            let phase_s = if is_miss { phase_s + nudge_s } else { phase_s };
            (txns(1.0, phase_s), txns(0.5, phase_s))
        });
        for workload in 0..model.workloads.len() {
            let moves = phases.each_ref().map(|(whole, half)| half[workload] / whole[workload] - 1.0);
            let mean = moves.iter().sum::<f64>() / moves.len() as f64;
            assert!(moves.iter().all(|it| it.abs() <= 0.01) && mean.abs() <= 0.005, "{}: {moves:?}", preset.name);
        }
    }
}
