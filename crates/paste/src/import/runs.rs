//! pgbench runs, as a workload's capacity or load.

use pghorizon_scenario::Section;
use pghorizon_scenario::path::Path;
use pghorizon_sim::model::Server;

use super::{Curve, Edit, Importer};
use crate::diagnose::Decay;
use crate::reading::{PgbenchRun, RemarkKind, Role};

const MAX_CURVES: usize = 8;

type Numbered<'a> = (usize, &'a PgbenchRun);

impl Importer<'_> {
    pub(super) fn apply_runs(&mut self) {
        let usable = (1..).zip(&self.reading.runs).filter(|(_, run)| run.is_usable());
        let (reads, writes): (Vec<Numbered>, Vec<Numbered>) =
            usable.partition(|(_, run)| run.script == Some("select-only"));
        for (runs, only_reads) in [(writes, false), (reads, true)] {
            if !runs.is_empty() {
                let workload = self.benchmarked(only_reads);
                self.apply_to(&workload, &runs);
            }
        }
    }

    /// The workload that the runs are of: one that is replicated, unless a server is named.
    fn benchmarked(&mut self, only_reads: bool) -> String {
        let scenario = self.scenario();
        let model = scenario.model();
        let name_of = |server| match server {
            Server::Node(node) => &model.nodes[node].name,
            Server::Standby(standby) => &model.standbys[standby].name,
        };
        let fitting = model.workloads.iter().filter(|it| {
            (model.table_sets[it.table_set].changes() == 0.0) == only_reads
                && self.target.server.is_none_or(|name| name_of(it.server) == name)
        });
        let found =
            fitting.min_by_key(|it| !model.subscriptions.iter().any(|feed| feed.table_sets.contains(&it.table_set)));
        found.map(|workload| workload.name.clone()).unwrap_or_else(|| {
            let node = self.target.server.map_or_else(|| self.usual_node(Role::Publisher), str::to_owned);
            self.add_pgbench(&node)
        })
    }

    fn apply_to(&mut self, workload: &str, runs: &[Numbered]) {
        let fastest = |throttled| {
            let of_kind = runs.iter().copied().filter(|(_, run)| run.throttled == throttled);
            of_kind.max_by(|a, b| a.1.tps.unwrap_or_default().total_cmp(&b.1.tps.unwrap_or_default()))
        };
        let (capacity, load) = (fastest(false), fastest(true));
        let Some((number, main)) = capacity.or(load) else { return };
        let scenario = self.scenario();
        let get = |key| scenario.get(&Path::of(Section::Workload, workload).field(key));
        let is_custom = get("script").is_some_and(|script| script.text() == "custom");
        let builtin = main.script.filter(|&script| script != "custom");
        if is_custom && builtin.is_some() {
            let message = format!(
                "pgbench ran on its own tables, not those of workload {workload}, so its TPS is left out. Use the run \
                 to calibrate a machine profile instead."
            );
            return self.remark(RemarkKind::Ignored, message);
        }
        let mut edit = Edit::of(Section::Workload, workload);
        if !is_custom && get("tables_of").is_none() {
            edit.set_some("script", builtin).set_some("scale", main.scale.filter(|_| builtin.is_some()));
        }
        if builtin.is_none() {
            self.assume(format!(
                "The script of pgbench run {number} is not known, so its transaction is assumed to be that of workload \
                 {workload}."
            ));
        }
        let is_limited = get("rate").or(get("wal_per_hour")).is_some();
        if let Some((_, run)) = capacity {
            edit.set("measured_tps", self.unslowed_tps(number, run));
            edit.set_some("measured_clients", run.clients).set_some("clients", run.clients.filter(|_| !is_limited));
        }
        if let Some((_, run)) = load {
            edit.set_some("rate", run.tps).set_some("clients", run.clients);
        }
        if runs.len() > 1 {
            let used = [(capacity, "capacity"), (load, "load")]
                .map(|(run, what)| Some(format!("its {what} from run {}", run?.0)));
            let used = crate::words::list(used.into_iter().flatten());
            self.assume(format!(
                "Of {} pgbench runs, the fastest is used: workload {workload} takes {used}.",
                runs.len()
            ));
        }
        self.unloaded.remove(workload);
        self.mark(Section::Workload, workload, if load.is_some() { "rate" } else { "measured_tps" }, false);
        self.apply(&edit);
        self.add_curves(workload, runs);
    }

    /// `measured_tps` is the throughput with nothing retained, which a falling curve only has at its start.
    fn unslowed_tps(&mut self, number: usize, run: &PgbenchRun) -> f64 {
        let Some(decay) = Decay::of(run) else { return run.tps.unwrap_or_default() };
        self.assume(format!("pgbench run {number} slows down as it goes, so its capacity is taken from its start."));
        super::rounded(decay.first_tps)
    }

    fn add_curves(&mut self, workload: &str, runs: &[Numbered]) {
        for (number, run) in runs.iter().filter(|(_, run)| !run.intervals.is_empty()).take(MAX_CURVES) {
            let (t_s, tps) = run.intervals.iter().filter(|it| !it.partial).map(|it| (it.t_s, it.tps)).unzip();
            self.curves.push(Curve { workload: workload.to_owned(), label: format!("pgbench run {number}"), t_s, tps });
        }
        let end_s = self.curves.iter().filter_map(|curve| curve.t_s.last().copied()).reduce(f64::max);
        // With nothing else to predict, the run is as long as what it is compared with.
        if let Some(end_s) =
            end_s.filter(|_| self.target.into.is_none() && self.scenario().model().subscriptions.is_empty())
        {
            self.scenario =
                self.scenario.with("duration", &format!("{}s", end_s.ceil())).unwrap_or_else(|_| self.scenario.clone());
        }
    }
}
