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

    /// Turns what was added into the conditions that the next pace is worked out under.
    pub fn share_out(&mut self, machine: &Machine) {
        self.contention = self.commits_per_s * machine.commit_contention_us * 1e-6
            + self.decoded_bytes_per_s * machine.sender_contention_ns * 1e-9;
        self.cpu_share = self.fair_share(machine.cores);
        self.commits_per_s = 0.0;
        self.decoded_bytes_per_s = 0.0;
        self.demands.clear();
    }

    /// Modest processes get what they want, and the others divide the rest.
    fn fair_share(&mut self, mut cores: f64) -> f64 {
        if self.demands.iter().map(|(processes, each)| processes * each).sum::<f64>() <= cores {
            return 1.0;
        }
        self.demands.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut unserved: f64 = self.demands.iter().map(|(processes, _)| processes).sum();
        for &(processes, each) in &self.demands {
            if each * unserved > cores {
                return cores / unserved;
            }
            cores -= processes * each;
            unserved -= processes;
        }
        1.0
    }
}
