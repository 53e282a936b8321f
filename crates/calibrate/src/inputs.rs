//! Texts, as cases to fit.

use std::collections::BTreeMap;

use pghorizon_paste::reading::{PgbenchRun, RemarkKind};
use pghorizon_paste::{Recording, Source};
use pghorizon_scenario::limits::{CALIBRATION_RUNS, OUTPUT_POINTS};
use pghorizon_scenario::path::Path;
use pghorizon_scenario::{FORMAT, Problem, Scenario, Section};
use pghorizon_sim::model::Server;
use serde::Deserialize;

use crate::case::Case;
use crate::{Benchmark, Setup};

/// With nothing retained a run is steady, so its length does not matter.
const STEADY_S: f64 = 10.0;

#[derive(Default)]
pub(crate) struct Inputs {
    pub cases: Vec<Case>,
    /// As recordings give them.
    pub cores: Vec<u32>,
    pub left_out: Vec<String>,
    pub assumed: Vec<String>,
    pub benchmarks: Vec<Benchmark>,
}

/// What a recording shares with the JSON report of a run.
#[derive(Deserialize)]
struct Curves {
    format: u32,
    series: BTreeMap<String, Vec<f64>>,
}

pub(crate) fn gather(sources: &[Source], setup: &Setup) -> Result<Inputs, Problem> {
    let mut inputs = Inputs::default();
    let (files, texts): (Vec<Source>, Vec<Source>) = sources.iter().partition(|source| Recording::is_one(source.text));
    for file in files {
        inputs.add_file(file, setup).map_err(|problem| problem.at(None, file.name))?;
    }
    let reading = pghorizon_paste::read(&texts, None);
    let refusals = reading.remarks.iter().filter(|remark| remark.kind == RemarkKind::Refused);
    inputs.left_out.extend(refusals.map(ToString::to_string));
    for (number, run) in (1..).zip(&reading.runs).filter(|(_, run)| run.is_usable()).take(CALIBRATION_RUNS.max + 1) {
        let label = format!("pgbench run {number}");
        let case = match setup.scenario {
            _ if run.throttled => {
                Err(Problem::new("it was throttled (-R), so its TPS shows the load, not the server's capacity"))
            }
            Some(scenario) => during(scenario, setup.workload, run, &label),
            None => benchmark(run, &label).and_then(|benchmark| alone(inputs.benchmarks.push_mut(benchmark))),
        };
        match case {
            Ok(case) => inputs.cases.push(case),
            Err(problem) => inputs.left_out.push(format!("{label}: {problem}.")),
        }
    }
    if setup.scenario.is_none() && reading.runs.iter().any(|run| run.is_usable() && !run.throttled) {
        inputs.assumed.push(
            "Each pgbench run is assumed to have had its server to itself, with nothing holding back the xmin horizon."
                .to_owned(),
        );
    }
    Ok(inputs)
}

impl Inputs {
    fn add_file(&mut self, file: Source, setup: &Setup) -> Result<(), Problem> {
        let label = file.name.to_owned();
        let case = match (Recording::parse(file.text), setup.scenario, serde_json::from_str::<Curves>(file.text)) {
            (Ok(recording), ..) => {
                let mut model = recording.scenario()?.model().clone();
                model.nodes.iter_mut().for_each(|node| node.host = 0);
                model.standbys.iter_mut().for_each(|standby| standby.host = 0);
                self.cores.push(recording.cores);
                if model.subscriptions.iter().any(|it| !it.settings.extra_row_costs.is_empty()) {
                    self.assumed.push(format!(
                        "In {label}, the sleeps that stand for extra_row_cost are assumed to be exact. Any time that \
                         they overslept is counted in apply_row_us."
                    ));
                }
                Case::new(label, model, recording.interval_s, &recording.series)
            }
            (Err(_), Some(scenario), Ok(Curves { format: FORMAT, series })) => {
                let model = scenario.model();
                Case::new(label, model.clone(), interval_s(&series, model.duration_s)?, &series)
            }
            (Err(_), None, Ok(Curves { format: FORMAT, .. })) if !file.text.contains("\"postgres\"") => {
                return Err(Problem::new("these series do not say what was run").fix("give their scenario too"));
            }
            (Err(problem), ..) => return Err(problem),
        };
        if case.is_empty() {
            self.left_out.push(format!(
                "{}: it has no TPS or lag for any workload or subscription of its scenario.",
                case.label
            ));
        } else {
            self.cases.push(case);
        }
        Ok(())
    }
}

/// The time between the readings of a run, which may have been shorter than its scenario.
fn interval_s(series: &BTreeMap<String, Vec<f64>>, duration_s: f64) -> Result<f64, Problem> {
    let t_s = series.get("t_s").map_or(&[][..], Vec::as_slice);
    let (&first_s, &last_s) = t_s.first().zip(t_s.last()).ok_or_else(|| Problem::new("it has no series t_s"))?;
    OUTPUT_POINTS.check(t_s.len())?;
    if !Recording::times_fit(t_s, first_s, last_s.min(duration_s)) {
        let message = "the times in t_s must be the ends of equal intervals from 0, within the scenario's duration";
        return Err(
            Problem::new(message).fix("give the JSON as `pghorizon run` wrote it, and the scenario that it ran")
        );
    }
    Ok(first_s)
}

fn benchmark(run: &PgbenchRun, label: &str) -> Result<Benchmark, Problem> {
    let script = run.script.filter(|&script| script != "custom");
    let (script, clients) = script.zip(run.clients).ok_or_else(|| {
        Problem::new("its script or its number of clients is not known")
            .fix("paste a built-in script's whole summary, or give the scenario that it ran in")
    })?;
    let (scale, tps) = (run.scale.unwrap_or(clients), run.tps.unwrap_or_default());
    Ok(Benchmark { label: label.to_owned(), script, scale: scale as u64, clients: clients as u64, tps })
}

/// A run on a server that did nothing else.
fn alone(Benchmark { label, script, scale, clients, tps }: &Benchmark) -> Result<Case, Problem> {
    let text = format!(
        "format = {FORMAT}\nduration = {STEADY_S}\nnode.server = {{}}\n\
         workload.pgbench = {{ node = 'server', script = '{script}', clients = {clients}, scale = {scale} }}"
    );
    let scenario = Scenario::parse(&text).map_err(|problems| Problem::new(problems[0].message.clone()))?;
    let series = [("t_s", STEADY_S), ("workload.pgbench.tps", *tps)];
    Ok(Case::new(
        label.to_owned(),
        scenario.model().clone(),
        STEADY_S,
        &series.map(|(path, value)| (path.to_owned(), vec![value])).into(),
    ))
}

/// A run that was one workload of a scenario, from its start.
fn during(scenario: &Scenario, workload: Option<&str>, run: &PgbenchRun, label: &str) -> Result<Case, Problem> {
    let mut model = scenario.model().clone();
    let workload = match (workload, &mut model.workloads[..]) {
        (None, [only]) => only,
        (name, all) => all.iter_mut().find(|it| Some(it.name.as_str()) == name).ok_or_else(|| {
            Problem::new("it is not known which workload of the scenario it measured").fix("name the workload")
        })?,
    };
    let writes =
        scenario.model().table_sets[workload.table_set].changes() > 0.0 && matches!(workload.server, Server::Node(_));
    if let Some(script) = run.script.filter(|&script| script != "custom" && (script == "select-only") == writes) {
        let does = if writes { "writes" } else { "only reads" };
        let problem = Problem::new(format!("it ran {script}, and workload {} {does}", workload.name));
        return Err(problem.fix("name another workload, or none"));
    }
    workload.settings.clients = run.clients.map_or(workload.settings.clients, |clients| clients.min(1e5) as u32);
    let path = Path::of(Section::Workload, &workload.name).field("tps").to_string();
    let curve = run.intervals.iter().filter(|it| !it.partial && it.t_s <= model.duration_s + 0.5);
    let (mut t_s, mut tps): (Vec<f64>, Vec<f64>) = curve.map(|it| (it.t_s, it.tps)).unzip();
    if t_s.len() < 2 {
        (t_s, tps) = (
            vec![run.duration_s.map_or(model.duration_s, |it| it.clamp(1.0, model.duration_s))],
            Vec::from_iter(run.tps),
        );
    }
    let interval_s = t_s.get(1).map_or(t_s[0], |second_s| (second_s - t_s[0]).round().max(1.0));
    Ok(Case::new(label.to_owned(), model, interval_s, &[("t_s".to_owned(), t_s), (path, tps)].into()))
}
