//! What the processes on one machine take from each other.

use crate::Machine;

#[derive(Clone, Debug)]
pub struct Host {
    /// The most that one process gets of a core.
    pub cpu_share: f64,
    /// The fraction by which commits and decoding slow every client.
    pub contention: f64,
    commits_per_s: f64,
    decoded_bytes_per_s: f64,
    /// Groups of like processes: how many, and the share of a core that each wants.
    demands: Vec<(f64, f64)>,
}

impl Host {
    pub fn idle() -> Self {
        Self { cpu_share: 1.0, contention: 0.0, commits_per_s: 0.0, decoded_bytes_per_s: 0.0, demands: Vec::new() }
    }

    pub fn add_processes(&mut self, processes: f64, cores_wanted: f64) {
        if processes > 0.0 && cores_wanted > 0.0 {
            self.demands.push((processes, (cores_wanted / processes).min(1.0)));
        }
    }

    /// Those that wait for their flush. Apply's do not (`synchronous_commit` is off for a subscription).
    pub fn add_commits(&mut self, per_s: f64) {
        self.commits_per_s += per_s;
    }

    /// A logical sender, or a standby.
    pub fn add_wal_reader(&mut self, bytes_per_s: f64, machine: &Machine) {
        self.decoded_bytes_per_s += bytes_per_s;
        self.add_processes(1.0, bytes_per_s * machine.decode_byte_ns * 1e-9);
    }

    /// Turns what was added into the conditions that the next pace is worked out under. Returns the fraction by which
    /// they changed.
    pub fn share_out(&mut self, machine: &Machine) -> f64 {
        let (contention, cpu_share) = (self.contention, self.cpu_share);
        self.contention = self.commits_per_s * machine.commit_contention_us * 1e-6
            + self.decoded_bytes_per_s * machine.sender_contention_ns * 1e-9;
        self.cpu_share = self.fair_share(machine.cores);
        self.commits_per_s = 0.0;
        self.decoded_bytes_per_s = 0.0;
        self.demands.clear();
        ((self.contention - contention) / (1.0 + contention)).abs().max((self.cpu_share / cpu_share - 1.0).abs())
    }

    /// Modest processes get what they want, and the others divide the rest.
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
