//! One workload's pgbench, which is restarted whenever its clients or rate change.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use anyhow::{Context, Result};
use pghorizon_paste::Source;
use pghorizon_sim::model::{Script, Server, WorkloadSettings};

use crate::process::{Process, wait_until};
use crate::rig::Rig;
use crate::tables;
use crate::track::Track;

pub(crate) struct Load {
    workload: usize,
    /// With the time at which it started.
    pgbench: Option<(Process, f64)>,
    /// Transactions so far.
    pub done: Track,
}

impl Load {
    pub(crate) fn new(workload: usize) -> Self {
        let mut done = Track::default();
        done.push(0.0, 0.0);
        Self { workload, pgbench: None, done }
    }

    pub(crate) fn set(&mut self, rig: &Rig, settings: &WorkloadSettings) -> Result<()> {
        self.stop(rig);
        if settings.clients == 0 || settings.rate_tps == Some(0.0) {
            return Ok(());
        }
        let workload = &rig.layout.model.workloads[self.workload];
        let on_standby = matches!(workload.server, Server::Standby(_));
        let mut pgbench = rig.pgbench(workload.server, workload.table_set);
        pgbench.args(["--no-vacuum", "--progress=1", "--progress-timestamp", &format!("--time={}", i32::MAX)]);
        pgbench.args([
            format!("--client={}", settings.clients),
            format!("--jobs={}", settings.clients.min(crate::cores())),
        ]);
        pgbench.args(settings.rate_tps.map(|rate| format!("--rate={rate}")));
        match rig.layout.pgbench(workload.table_set) {
            Some((script, _)) if on_standby || script == Script::SelectOnly => pgbench.arg("--select-only"),
            Some((Script::SimpleUpdate, _)) => pgbench.arg("--skip-some-updates"),
            Some(_) => pgbench.arg("--builtin=tpcb-like"),
            None => {
                let file = rig.workspace.fresh("script");
                fs::write(&file, tables::script(rig.layout, workload.table_set, on_standby))?;
                fs::set_permissions(&file, fs::Permissions::from_mode(0o644))?;
                pgbench.arg("--file").arg(file)
            }
        };
        self.pgbench = Some((rig.workspace.spawn(&mut pgbench)?, rig.now_s()));
        Ok(())
    }

    pub(crate) fn check(&mut self, rig: &Rig) -> Result<()> {
        let Some((process, _)) = &mut self.pgbench else { return Ok(()) };
        process
            .check_running()
            .with_context(|| format!("workload {} stopped", rig.layout.model.workloads[self.workload].name))
    }

    /// Waits for pgbench to report on the run's last second.
    pub(crate) fn finish(&mut self, rig: &Rig) -> Result<()> {
        wait_until("pgbench to report", || {
            self.check(rig)?;
            let is_past_end =
                |process| progress(process, rig).last().is_some_and(|&(t_s, _)| t_s >= rig.layout.model.duration_s);
            Ok(self.pgbench.as_ref().is_none_or(|(process, _)| is_past_end(process)))
        })?;
        self.stop(rig);
        Ok(())
    }

    /// What it did after its last report is taken to be at the same TPS.
    fn stop(&mut self, rig: &Rig) {
        let Some((process, mut last_s)) = self.pgbench.take() else { return };
        let mut reports = progress(&process, rig);
        reports.extend(reports.last().map(|&(_, tps)| (rig.now_s(), tps)));
        let mut done = self.done.at(last_s);
        self.done.push(last_s, done);
        for (t_s, tps) in reports {
            done += tps * (t_s - last_s).max(0.0);
            last_s = t_s.max(last_s);
            self.done.push(last_s, done);
        }
    }
}

/// The end of each second that it has reported, and its TPS.
fn progress(pgbench: &Process, rig: &Rig) -> Vec<(f64, f64)> {
    let runs = pghorizon_paste::read(&[Source { name: "pgbench", text: &pgbench.log() }], None).runs;
    runs.iter().flat_map(|run| &run.intervals).map(|interval| (interval.stamp_s - rig.epoch_s, interval.tps)).collect()
}
