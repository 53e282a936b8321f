//! What the processes on one machine take from each other.

use crate::Machine;
use crate::demand::{Contention, HostDemand};

/// Contention is counted per WAL record, but `sender_contention_ns` is per byte. This is the mean size of a pgbench
/// record, with which that constant was fitted.
const RECORD_BYTES: f64 = 107.4;

#[derive(Clone, Debug)]
pub(crate) struct Host {
    /// The most that one process gets of a core.
    cpu_share: f64,
    /// The fraction by which commits and decoding slow every client.
    slowdown: f64,
    commits_per_s: f64,
    read_records_per_s: f64,
    /// Groups of identical processes: how many, and the share of a core that each wants.
    demands: Vec<(f64, f64)>,
}

impl Host {
    pub(crate) fn idle() -> Self {
        Self { cpu_share: 1.0, slowdown: 0.0, commits_per_s: 0.0, read_records_per_s: 0.0, demands: Vec::new() }
    }

    /// What a process gets on a server with so many busy backends.
    pub(crate) fn contention(&self, busy_backends: f64, machine: &Machine) -> Contention {
        let stretch = 1.0 + machine.backend_contention_pct / 100.0 * busy_backends + self.slowdown;
        Contention { cpu_share: self.cpu_share, stretch }
    }

    pub(crate) fn add(&mut self, demand: HostDemand) {
        if demand.processes > 0.0 && demand.cores > 0.0 {
            self.demands.push((demand.processes, (demand.cores / demand.processes).min(1.0)));
        }
        self.commits_per_s += demand.commits_per_s;
        self.read_records_per_s += demand.read_records_per_s;
    }

    /// Turns the demands that were added into the next [`Self::contention`], going `step` of the way there. Returns the
    /// fraction by which that differs from the last.
    pub(crate) fn share_out(&mut self, step: f64, machine: &Machine) -> f64 {
        let slowdown = self.commits_per_s * machine.commit_contention_us * 1e-6
            + self.read_records_per_s * RECORD_BYTES * machine.sender_contention_ns * 1e-9;
        let cpu_share = self.fair_share(machine.cores);
        let change = ((slowdown - self.slowdown) / (1.0 + self.slowdown)).abs();
        let change = change.max((cpu_share / self.cpu_share - 1.0).abs());
        self.slowdown = step * slowdown + (1.0 - step) * self.slowdown;
        self.cpu_share = step * cpu_share + (1.0 - step) * self.cpu_share;
        (self.commits_per_s, self.read_records_per_s) = (0.0, 0.0);
        self.demands.clear();
        change
    }

    /// A process that wants less than an equal share of the cores gets it, and the others divide the rest.
    fn fair_share(&self, cores: f64) -> f64 {
        let mut share = 0.0;
        loop {
            let (mut served_cores, mut unserved) = (0.0, 0.0);
            for &(processes, each) in &self.demands {
                if each <= share { served_cores += processes * each } else { unserved += processes }
            }
            let wider = (cores - served_cores) / unserved;
            if unserved == 0.0 || wider >= 1.0 {
                return 1.0;
            } else if wider <= share {
                return share;
            }
            share = wider;
        }
    }
}
