use pghorizon_analysis::Report;
use pghorizon_calibrate::{Calibration, Setup, Standing};
use pghorizon_paste::{Recording, Source};
use pghorizon_scenario::{Problem, Scenario, limits, machine, presets};
use pghorizon_sim::Machine;

/// Far from the starting profile in every constant.
fn made_up() -> Machine {
    let mut machine = Machine { cores: 64.0, ..machine::named("xeon-88").unwrap() };
    for (constant, factor) in
        Machine::CONSTANTS[1..].iter().zip([1.7, 0.6, 1.4, 0.7, 0.55, 1.9, 1.5].into_iter().cycle())
    {
        let value = (constant.get)(&machine) * factor;
        (constant.set)(&mut machine, value);
    }
    machine
}

fn simulated(scenario: &Scenario) -> Report {
    Report::new(&scenario.with_machine(&made_up()).unwrap(), Some(1.0)).unwrap()
}

fn alone(script: &str, clients: u32) -> Scenario {
    let workload = format!("workload.w = {{ node = 'n', script = '{script}', scale = 100, clients = {clients} }}");
    Scenario::parse(&format!("format = 1\nduration = 10\nnode.n = {{}}\n{workload}")).unwrap()
}

fn pgbench(script: &str, clients: u32) -> String {
    let tps = simulated(&alone(script, clients)).values("workload.w.tps").unwrap()[9];
    let name = if script == "tpcb-like" { "TPC-B (sort of)" } else { "select only" };
    format!(
        "transaction type: <builtin: {name}>\nscaling factor: 100\nnumber of clients: {clients}\n\
         tps = {tps:.6} (without initial connection time)\n"
    )
}

fn recording(preset: &str, duration: &str) -> String {
    let scenario = presets::find(preset).unwrap().scenario().with("duration", duration).unwrap();
    let report = simulated(&scenario);
    let series = report.series().into_iter().filter(|it| it.path.ends_with("tps") || it.path.ends_with("lag_txns"));
    let series =
        series.map(|it| (it.path.clone(), it.values())).chain([("t_s".to_owned(), report.run.t_s.clone())]).collect();
    let (postgres, scenario) = ("a model".to_owned(), scenario.text().to_owned());
    Recording { format: 1, postgres, cores: 64, scenario, interval_s: 1.0, events: Vec::new(), series }.to_json()
}

fn calibrate(texts: &[String], scenario: Option<&Scenario>) -> Result<Calibration, Problem> {
    let sources: Vec<Source> = texts.iter().map(|text| Source { name: "text", text }).collect();
    let start = machine::named("xeon-88").unwrap();
    pghorizon_calibrate::calibrate(&sources, &Setup { start: &start, cores: Some(64), scenario, workload: None })
}

/// The determined constants, each of which is within 2% of the truth.
fn recovered(calibration: &Calibration) -> Vec<&'static str> {
    let determined =
        calibration.constants.iter().zip(Machine::CONSTANTS).filter(|(it, _)| it.standing == Standing::Determined);
    let checked = determined.map(|(estimate, constant)| {
        let error = estimate.value / (constant.get)(&made_up()) - 1.0;
        println!("{} is off by {:.3}%", estimate.name, error * 100.0);
        assert!(error.abs() < 0.02, "{calibration:#?}");
        estimate.name
    });
    checked.collect()
}

fn ladder() -> String {
    ["tpcb-like", "select-only"]
        .iter()
        .flat_map(|script| [1, 4, 16, 48].map(|clients| pgbench(script, clients)))
        .collect()
}

#[test]
fn pgbench_runs_give_the_clients_constants_and_no_others() {
    let calibration = calibrate(&[ladder()], None).unwrap();
    assert_eq!(recovered(&calibration), ["statement_us", "backend_contention_pct", "commit_contention_us"]);
    let apply = calibration.constants.iter().find(|it| it.name == "apply_row_us").unwrap();
    assert_eq!((apply.standing, apply.value), (Standing::Untested, apply.start));
}

#[test]
fn recordings_give_the_constants_of_apply_and_of_dead_versions() {
    let texts = [ladder(), recording("baseline", "30s"), recording("collapse", "2min"), recording("split-15", "20s")];
    let recovered = recovered(&calibrate(&texts, None).unwrap());
    for name in ["statement_us", "client_version_ns", "apply_row_us", "apply_version_ns"] {
        assert!(recovered.contains(&name), "{name} is not among {recovered:?}");
    }
}

#[test]
fn one_run_is_matched_but_cannot_tell_constants_apart() {
    let calibration = calibrate(&[pgbench("tpcb-like", 32)], None).unwrap();
    assert!(calibration.fits[0].error_after < 0.01, "{calibration:#?}");
    assert_eq!(recovered(&calibration), [""; 0]);
    let moved = calibration.constants.iter().filter(|it| it.standing == Standing::Loose && it.value != it.start);
    assert_eq!(moved.map(|it| it.name).collect::<Vec<_>>(), ["statement_us"]);
}

#[test]
fn a_curve_under_a_held_snapshot_gives_the_cost_of_a_version() {
    let hold = [("hold_snapshot.node", "n"), ("hold_snapshot.for", "60s")];
    let scenario = alone("tpcb-like", 1).with_all([("duration", "60s"), ("workload.w.scale", "1")]).unwrap();
    let scenario = scenario.add_event(10.0, &hold).unwrap();
    let curve = (1..).zip(simulated(&scenario).values("workload.w.tps").unwrap());
    let text: String = curve.map(|(t_s, tps)| format!("progress: {t_s}.0 s, {tps:.1} tps\n")).collect();
    assert!(recovered(&calibrate(&[text], Some(&scenario)).unwrap()).contains(&"client_version_ns"));
}

#[test]
fn what_is_no_capacity_is_named() {
    let throttled = pgbench("tpcb-like", 1).replace("tps =", "rate limit schedule lag: avg 0.4\ntps =");
    let problem =
        calibrate(&[throttled + "pgbench (19)\nprogress: 1.0 s, 9.0 tps\nRun was aborted\n"], None).unwrap_err();
    assert!(
        problem.message.contains("run 1: it was throttled") && problem.message.contains("run 2 was aborted"),
        "{problem}"
    );
}

#[test]
fn too_much_to_fit_is_refused() {
    let (limit, run) = (limits::CALIBRATION_RUNS, pgbench("tpcb-like", 1));
    assert_eq!(calibrate(&[run.repeat(limit.max)], None).unwrap().fits.len(), limit.max);
    assert_eq!(calibrate(&[run.repeat(limit.max + 1)], None).unwrap_err(), limit.passed());

    let scenario = presets::find("overlapping-queries").unwrap().scenario().with("duration", "1h").unwrap();
    let steps = Report::new(&scenario, None).unwrap().run.totals.steps;
    let recordings = vec![recording("overlapping-queries", "1h"); limits::CALIBRATION_STEPS.max / steps as usize + 1];
    let problem = calibrate(&recordings, None).unwrap_err();
    assert_eq!(problem.message, limits::CALIBRATION_STEPS.passed().message);
}

#[test]
fn noise_does_not_drag_a_constant_far() {
    let hold = [("hold_snapshot.node", "n"), ("hold_snapshot.for", "40s")];
    let scenario = alone("tpcb-like", 1).with_all([("duration", "60s"), ("workload.w.scale", "2")]).unwrap();
    let scenario = scenario.add_event(10.0, &hold).unwrap();
    let curve = (1..).zip(simulated(&scenario).values("workload.w.tps").unwrap());
    let noisy = |t_s: usize, tps: f64| tps * [1.2, 0.85, 1.0, 0.8, 1.15][t_s / 5 % 5];
    let text: String = curve.map(|(t_s, tps)| format!("progress: {t_s}.0 s, {:.1} tps\n", noisy(t_s, tps))).collect();
    for constant in calibrate(&[text], Some(&scenario)).unwrap().constants {
        assert!((0.2..5.0).contains(&(constant.value / constant.start)), "{constant:?}");
    }
}

#[test]
fn a_run_that_only_reads_is_not_fitted_as_a_workload_that_writes() {
    let problem = calibrate(&[pgbench("select-only", 4)], Some(&alone("tpcb-like", 4))).unwrap_err();
    assert!(problem.message.contains("it ran select-only, and workload w writes"), "{problem}");
}

#[test]
fn runs_that_no_one_machine_gives_are_objected_to() {
    let run = pgbench("tpcb-like", 4);
    assert_eq!(calibrate(std::slice::from_ref(&run), None).unwrap().objection(), None);
    let slower = run.replace("clients: 4", "clients: 40");
    assert!(calibrate(&[run, slower], None).unwrap().objection().is_some());
}

#[test]
fn a_run_is_found_in_a_scenario_only_as_the_very_same_workload() {
    let benchmark = calibrate(&[pgbench("tpcb-like", 4)], None).unwrap().benchmarks.remove(0);
    assert_eq!(benchmark.workload_in(&alone("tpcb-like", 4)), Some("w"));
    let throttled = alone("tpcb-like", 4).with("workload.w.rate", "10").unwrap();
    for other in [alone("tpcb-like", 5), alone("select-only", 4), throttled] {
        assert_eq!(benchmark.workload_in(&other), None);
    }
}

#[test]
fn the_times_of_a_run_are_checked_as_those_of_a_recording_are() {
    let fit = |t_s: &str| {
        let run = format!(r#"{{"format": 1, "series": {{"t_s": [{t_s}], "workload.w.tps": [900, 900, 900]}}}}"#);
        calibrate(&[run], Some(&alone("tpcb-like", 4)))
    };
    for t_s in ["-1, 8, 10", "0, 8, 10", "1e30, 8, 10", "4, -8, 10", "4, 8, 1e30", "1, 8, 10", "10, 20, 30"] {
        let problem = fit(t_s).unwrap_err();
        assert!(problem.path == "text" && problem.message.starts_with("the times in t_s must be"), "{t_s}: {problem}");
    }
    // The last interval may be cut short, and so may the run.
    for t_s in ["4, 8, 10", "1, 2, 3"] {
        assert_eq!(fit(t_s).unwrap().fits.len(), 1, "{t_s}");
    }
}
