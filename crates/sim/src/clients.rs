//! Clients in a closed loop: each starts its next transaction when the last has ended.

use std::f64::consts::TAU;

use crate::Machine;
use crate::host::Host;
use crate::layout::Layout;
use crate::ledger::Terms;
use crate::model::{Cycle, Model, Server, TableSet, Workload, WorkloadSettings};

#[derive(Clone, Debug, Default)]
pub struct Clients {
    /// What one transaction adds to the ledger.
    pub effects: Terms,
    /// What it pays for each dead version.
    pub lookups: Terms,
    /// The commits that one transaction flushes: 0 if it only reads.
    pub writes: f64,
    alone_s: f64,

    pub tps: f64,
    pub latency_s: f64,
    pub version_cost_s: f64,
    /// Clients that are inside a transaction, on average.
    pub busy: f64,
    /// The pace when the step began, which gives the curve its slope.
    pub opening_tps: f64,
}

impl Clients {
    pub fn new(workload: &Workload, model: &Model, layout: &Layout) -> Self {
        let node = model.primary(workload.server);
        let (set, columns) = (&model.table_sets[workload.table_set], layout.set(node, workload.table_set));
        let mut clients = Self { alone_s: transaction_s(set, &model.machine), ..Self::default() };
        for (table, columns) in set.tables.iter().zip(&columns.tables) {
            let lookups = table.reads + table.updates + table.deletes;
            clients.lookups.push(columns.dead, lookups / table.target_rows() * model.machine.client_version_ns * 1e-9);
        }
        if let (Server::Node(_), Some(local)) = (workload.server, columns.local) {
            clients.writes = set.changes().min(1.0);
            clients.effects.push(local.txns, clients.writes.ceil());
            clients.effects.push(layout.nodes[node].wal, set.wal_bytes());
            clients.effects.push(layout.nodes[node].xids, clients.writes);
            for (table, columns) in set.tables.iter().zip(&columns.tables) {
                columns.record(&mut clients.effects, table, 1.0);
            }
        }
        clients
    }

    /// Works out the pace at `t_s`. `backends` are those that are busy on the same server.
    pub fn pace(&mut self, settings: &WorkloadSettings, t_s: f64, depth: &[f64], host: &Host, backends: Slowdown) {
        let (base_s, cpu_share) = match settings.measured {
            Some(measured) => (f64::from(measured.clients) / measured.tps, 1.0),
            None => (self.alone_s * (1.0 + backends.0 + host.contention), host.cpu_share),
        };
        self.version_cost_s = self.lookups.dot(depth);
        self.latency_s = base_s + self.version_cost_s;

        let load = settings.cycle.map_or(1.0, |cycle| cycle.load_at(t_s));
        let clients = f64::from(settings.clients);
        self.busy = match settings.rate_tps {
            Some(rate_tps) => clients.min(rate_tps * load * self.latency_s),
            None => clients * load,
        };
        let running = self.busy.min(cpu_share * if settings.rate_tps.is_some() { clients } else { self.busy });
        self.tps = running / self.latency_s;
    }

    pub fn halt(&mut self) {
        self.tps = 0.0;
        self.busy = 0.0;
    }

    /// The pace at which a starting backlog is taken to have been written, even if the load has since been paused.
    pub fn nominal_tps(&self, settings: &WorkloadSettings) -> f64 {
        if self.tps > 0.0 { self.tps } else { f64::from(settings.clients.max(1)) / self.latency_s }
    }
}

/// The fraction by which a server's busy backends slow each other.
#[derive(Clone, Copy)]
pub struct Slowdown(pub f64);

impl Cycle {
    fn load_at(self, t_s: f64) -> f64 {
        let swing = 0.5 * (1.0 + libm::cos(TAU * (t_s - self.peak_at_s) / self.period_s));
        self.trough + (1.0 - self.trough) * swing
    }
}

/// One transaction on an idle host: a statement for each kind of work on each table, inside BEGIN and COMMIT.
fn transaction_s(set: &TableSet, machine: &Machine) -> f64 {
    let work = || set.tables.iter().flat_map(|table| [table.reads, table.inserts, table.updates, table.deletes]);
    let statements: f64 = work().map(|rows| rows.min(1.0)).sum();
    let further_rows: f64 = work().map(|rows| (rows - 1.0).max(0.0)).sum();
    let framing = if set.changes() > 0.0 { 2.0 } else { 0.0 };
    ((statements + framing).max(1.0) * machine.statement_us + further_rows * machine.bulk_row_us) * 1e-6
}
