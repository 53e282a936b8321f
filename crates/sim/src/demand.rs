//! What components ask of the resources that they share, and what they get.

use crate::output::Bottleneck;

/// Seconds of each stage that some changes need. The stages overlap, so the slowest sets the throughput.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Demand {
    pub apply_s: f64,
    pub decode_s: f64,
    pub network_s: f64,
}

impl Demand {
    pub(crate) fn slowest_s(self) -> f64 {
        self.apply_s.max(self.decode_s).max(self.network_s)
    }

    pub(crate) fn bottleneck(self) -> Bottleneck {
        if self.apply_s >= self.decode_s.max(self.network_s) {
            Bottleneck::Apply
        } else if self.network_s >= self.decode_s {
            Bottleneck::Network
        } else {
            Bottleneck::Decoding
        }
    }
}

/// What a group of identical processes asks of its host each second.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct HostDemand {
    pub processes: f64,
    /// For all of them together.
    pub cores: f64,
    /// Those of clients.
    pub commits_per_s: f64,
    /// Rows and commits that are read from WAL.
    pub read_records_per_s: f64,
    /// How many of them are inside a transaction, on average. They slow the clients of their own server.
    pub busy_backends: f64,
}

impl HostDemand {
    /// A logical walsender, or a standby's replay.
    pub(crate) fn wal_reader(cores: f64, read_records_per_s: f64) -> Self {
        Self { processes: 1.0, cores, read_records_per_s, ..Self::default() }
    }
}

/// What a group of processes asks of its server's disks each second.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DiskDemand {
    pub reads_per_s: f64,
    /// Commits that wait for their flush, and how many processes make them.
    pub flushes_per_s: f64,
    pub flushers: f64,
}

/// What the other processes of a host do to one of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contention {
    /// The most that it gets of a core.
    pub cpu_share: f64,
    /// How many times as long a client's transaction takes as on an idle host.
    pub stretch: f64,
}

/// Where the time of a transaction comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Basis {
    /// The machine's constants, which are those of an idle host.
    Machine,
    /// The user's measurement. That already includes contention, so the model adds none and asks nothing of the host.
    Measured,
}

impl Basis {
    pub(crate) fn feels(self, contention: Contention) -> Contention {
        match self {
            Self::Machine => contention,
            Self::Measured => Contention { cpu_share: 1.0, stretch: 1.0 },
        }
    }

    pub(crate) fn asks(self, demand: HostDemand) -> HostDemand {
        match self {
            Self::Machine => demand,
            Self::Measured => HostDemand::default(),
        }
    }
}
