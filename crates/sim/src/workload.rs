//! Clients in a closed loop: each starts its next transaction when the last has ended.

use std::f64::consts::TAU;

use crate::demand::{Basis, Contention, DiskDemand, HostDemand};
use crate::ledger::{Catalog, Column, Ledger, Records, Row, Terms};
use crate::model::{
    CommitLevel, Cycle, HostId, Machine, Model, NodeId, Server, Table, TableSet, Workload, WorkloadSettings,
};
use crate::output::WorkloadReading;
use crate::rounding::exceeds;
use crate::server::{Primary, Writers};

/// BEGIN and COMMIT.
const FRAMING_STATEMENTS: f64 = 2.0;

#[derive(Clone, Debug)]
pub(crate) struct Clients {
    server: Server,
    /// The server itself, or the one that it follows.
    node: NodeId,
    host: HostId,
    table_set: usize,
    settings: WorkloadSettings,
    /// How many times the load of its settings it has.
    scale: f64,
    /// What one transaction adds to the ledger.
    effects: Terms,
    /// What it pays for each dead version of each table.
    version_costs: Vec<(Column, f64)>,
    /// The commits that one transaction flushes: 0 if it only reads.
    commits: f64,
    /// How many transactions can hold their rows' locks at once.
    most_lockers: f64,
    /// The pages that one reads from disk.
    reads: f64,
    /// One transaction with no dead versions, and where that time comes from.
    base_s: f64,
    basis: Basis,

    tps: f64,
    /// The throughput when the step began, which gives the curve its slope.
    opening_tps: f64,
    latency_s: f64,
    version_cost_s: f64,
    /// A transaction's waits for its own server's disks, and for other servers.
    disk_wait_s: f64,
    remote_wait_s: f64,
    /// How long a commit waits with its rows locked.
    locked_s: f64,
    /// Clients that are inside a transaction, on average.
    busy: f64,
    txns: f64,
}

impl Clients {
    pub(crate) fn new(workload: &Workload, scale: f64, model: &Model, catalog: &Catalog) -> Self {
        let node = NodeId(model.primary(workload.server));
        let (set, columns) = (&catalog.table_sets[workload.table_set], catalog.columns(node, workload.table_set));
        let version_costs = set.tables.iter().zip(&columns.tables).map(|(table, columns)| {
            let lookups = (table.reads + table.updates + table.deletes) / table.target_rows();
            // Taking a row from a queue starts at its head, where all of its dead rows lie.
            let takes =
                if table.is_queue { (table.updates + table.deletes).min(1.0) / f64::from(table.count) } else { 0.0 };
            (columns.dead, lookups.max(takes) * catalog.machine.client_version_ns * 1e-9)
        });
        let (mut effects, mut commits) = (Terms::default(), 0.0);
        if let (Server::Node(_), Some(local)) = (workload.server, columns.local) {
            commits = set.commits();
            effects.push(local.txns, commits.ceil());
            let written = Records { rows: set.changes(), row_bytes: set.row_wal_bytes(), commits, has_origin: false };
            catalog.wal(node).write(written, &mut effects);
            for (table, columns) in set.tables.iter().zip(&columns.tables) {
                columns.record(&mut effects, table, 1.0);
            }
        }
        let lockers = set
            .tables
            .iter()
            .filter(|table| !table.is_queue)
            .map(|table| (table.target_rows() / table.updates).max(1.0));
        let (base_s, basis) = base_time(&workload.settings, set, &catalog.machine);
        Self {
            server: workload.server,
            node,
            host: model.host(workload.server),
            table_set: workload.table_set,
            settings: workload.settings.clone(),
            scale,
            effects,
            version_costs: version_costs.collect(),
            commits,
            most_lockers: lockers.fold(f64::INFINITY, f64::min),
            reads: 0.0,
            base_s,
            basis,
            tps: 0.0,
            opening_tps: 0.0,
            latency_s: 0.0,
            version_cost_s: 0.0,
            disk_wait_s: 0.0,
            remote_wait_s: 0.0,
            locked_s: 0.0,
            busy: 0.0,
            txns: 0.0,
        }
    }

    pub(crate) fn server(&self) -> Server {
        self.server
    }

    pub(crate) fn node(&self) -> NodeId {
        self.node
    }

    pub(crate) fn host(&self) -> HostId {
        self.host
    }

    pub(crate) fn table_set(&self) -> usize {
        self.table_set
    }

    pub(crate) fn settings(&self) -> &WorkloadSettings {
        &self.settings
    }

    pub(crate) fn reload(&mut self, settings: WorkloadSettings, catalog: &Catalog) {
        (self.base_s, self.basis) = base_time(&settings, &catalog.table_sets[self.table_set], &catalog.machine);
        self.settings = settings;
    }

    /// Takes note of what the pages of its node now cost.
    pub(crate) fn price_pages(&mut self, node: &Primary, catalog: &Catalog) {
        let has_reads =
            node.settings().storage.cache_bytes.is_some() && self.is_on_node() && self.basis == Basis::Machine;
        let tables = catalog.table_sets[self.table_set].tables.iter().filter(|_| has_reads);
        let reads = tables
            .zip(node.pages().costs(self.table_set))
            .map(|(it, cost)| cost.reads(it, it.reads + it.updates + it.deletes));
        self.reads = reads.sum();
    }

    /// Works out the throughput at `t_s`, among the `tuples` that lookups meet, and adds its writes to `rates`.
    pub(crate) fn flow(&mut self, t_s: f64, tuples: &Row, contention: Contention, node: &Primary, rates: &mut Row) {
        let Contention { cpu_share, stretch } = self.basis.feels(contention);
        let (waits, level) = (node.waits(), self.commit_level(node));
        // A measurement already includes the waits for the server's own disks.
        let flush_s = if self.basis == Basis::Machine { waits.flush_s(level) } else { 0.0 };
        let remote_s = waits.remote_s(level);
        self.version_cost_s = self.version_cost_s(tuples);
        self.disk_wait_s = self.reads * waits.read_s() + self.commits * flush_s;
        self.remote_wait_s = self.commits * remote_s.unwrap_or_default();
        let cpu_s = self.base_s * stretch + self.version_cost_s;
        self.latency_s = cpu_s + self.disk_wait_s + self.remote_wait_s;

        let load = self.scale * self.settings.cycle.map_or(1.0, |cycle| load_at(cycle, t_s));
        let is_served = if self.commits > 0.0 { node.accepts_writes() } else { node.is_up() || !self.is_on_node() };
        let clients = if is_served && remote_s.is_some() { f64::from(self.settings.clients) } else { 0.0 };
        self.busy = match self.settings.rate_tps {
            Some(rate_tps) => (clients * self.scale).min(rate_tps * load * self.latency_s),
            None => clients * load,
        };
        // A transaction keeps its rows locked while its commit waits.
        self.locked_s = flush_s + remote_s.unwrap_or_default();
        let unlocked_tps = self.most_lockers / self.locked_s;
        self.tps = (self.busy / self.latency_s).min(cpu_share * self.processes() / cpu_s).min(unlocked_tps);
        self.effects.add_to(rates, self.tps);
    }

    pub(crate) fn demand(&self) -> HostDemand {
        let cpu_s = self.latency_s - self.disk_wait_s - self.remote_wait_s;
        self.basis.asks(HostDemand {
            processes: self.processes(),
            cores: self.busy * (cpu_s / self.latency_s),
            commits_per_s: self.commits_per_s(),
            busy_backends: self.tps * cpu_s,
            ..HostDemand::default()
        })
    }

    pub(crate) fn disk_demand(&self, node: &Primary) -> DiskDemand {
        let flushes = f64::from(self.commit_level(node) > CommitLevel::Off);
        let (flushes_per_s, flushers) = (flushes * self.commits_per_s(), flushes * self.busy * self.commits);
        DiskDemand { reads_per_s: self.tps * self.reads, flushes_per_s, flushers }
    }

    /// Transactions a second that only read, on a node.
    pub(crate) fn readers_tps(&self) -> f64 {
        if self.commits == 0.0 && self.is_on_node() { self.tps } else { 0.0 }
    }

    pub(crate) fn commits_per_s(&self) -> f64 {
        self.tps * self.commits
    }

    /// Its clients, counted by the share of their transactions that write.
    pub(crate) fn writers(&self) -> Writers {
        let lockers = self.tps * self.locked_s;
        let pacing = if self.queues_for_rows() { lockers } else { self.busy };
        Writers {
            busy: self.busy * self.commits,
            pacing: pacing * self.commits,
            spare: (self.processes() - self.busy).min(self.most_lockers - lockers) * self.commits,
            commits_per_s: self.commits_per_s(),
        }
    }

    /// A transaction's time, and how fast that grows while the horizon stands.
    pub(crate) fn cost_growth(&self, rates: &Row) -> Option<(f64, f64)> {
        (self.tps > 0.0).then(|| (self.latency_s, self.version_cost_s(rates)))
    }

    /// Notes the present throughput as that of the step's start.
    pub(crate) fn open_step(&mut self) {
        self.opening_tps = self.tps;
    }

    /// The step keeps only this fraction of its planned length, which brings its middle nearer to its start.
    pub(crate) fn shorten_step(&mut self, kept: f64) {
        self.tps = self.opening_tps + (self.tps - self.opening_tps) * kept;
    }

    pub(crate) fn advance(&mut self, totals: &mut Row, step_s: f64) {
        self.effects.add_to(totals, self.tps * step_s);
        self.txns += self.tps * step_s;
    }

    pub(crate) fn txns(&self) -> f64 {
        self.txns
    }

    /// The writing transactions a second at which a starting backlog is taken to have been written, even if the load
    /// has since been paused.
    pub(crate) fn backlog_tps(&self) -> f64 {
        let tps = if self.tps > 0.0 { self.tps } else { f64::from(self.settings.clients.max(1)) / self.latency_s };
        tps * self.commits.ceil()
    }

    pub(crate) fn costliest_table(&self, tuples: &Row) -> Option<usize> {
        let costs = self.version_costs.iter().map(|&(dead, cost_s)| cost_s * tuples[dead]).enumerate();
        costs.filter(|(_, cost_s)| *cost_s > 0.0).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(table, _)| table)
    }

    /// With the running total in place of the mean.
    pub(crate) fn reading(&self, node: &Primary, ledger: &Ledger, catalog: &Catalog) -> WorkloadReading {
        let hottest = node.hottest_table(self.table_set, ledger, catalog);
        let hot_row_versions = hottest.map_or(0.0, |(dead, table)| dead / table.chains());
        let Self { txns, latency_s, version_cost_s, disk_wait_s, remote_wait_s, tps, .. } = *self;
        let mut reading = WorkloadReading {
            tps: txns,
            latency_s,
            version_cost_s,
            disk_wait_s,
            remote_wait_s,
            tps_now: tps,
            hot_row_versions,
        };
        if self.queues_for_rows() {
            // Waiting for a row lock means waiting for the commits of the clients that hold it.
            let queued_s = (self.processes() / tps - latency_s).max(0.0);
            reading.latency_s += queued_s;
            *(if remote_wait_s > 0.0 { &mut reading.remote_wait_s } else { &mut reading.disk_wait_s }) += queued_s;
        }
        reading
    }

    /// Puts a reading at `fraction` of the last step on the curve of throughput, which would otherwise show the steps.
    pub(crate) fn smooth(&self, reading: &mut WorkloadReading, fraction: f64, step_s: f64) {
        // The rise in the first half of the step, which may not take it below zero by the end.
        let rise_tps = (self.tps - self.opening_tps).max(-self.tps);
        reading.tps += rise_tps * step_s * fraction * (fraction - 1.0);
        reading.tps_now = self.tps + rise_tps * (2.0 * fraction - 1.0);
    }

    /// Whether all the rows that it could lock are held by commits that wait.
    fn queues_for_rows(&self) -> bool {
        !exceeds(self.most_lockers, self.tps * self.locked_s)
    }

    fn is_on_node(&self) -> bool {
        matches!(self.server, Server::Node(_))
    }

    /// A transaction that only reads waits for nothing.
    fn commit_level(&self, node: &Primary) -> CommitLevel {
        if self.commits > 0.0 { node.settings().synchronous_commit } else { CommitLevel::Off }
    }

    /// Under a rate every client is connected and wakes in turn; otherwise a load cycle changes their number.
    fn processes(&self) -> f64 {
        if self.settings.rate_tps.is_some() { f64::from(self.settings.clients) * self.scale } else { self.busy }
    }

    fn version_cost_s(&self, tuples: &Row) -> f64 {
        self.version_costs.iter().map(|&(dead, cost_s)| cost_s * tuples[dead]).sum()
    }
}

fn load_at(cycle: Cycle, t_s: f64) -> f64 {
    let swing = 0.5 * (1.0 + libm::cos(TAU * (t_s - cycle.peak_at_s) / cycle.period_s));
    cycle.trough + (1.0 - cycle.trough) * swing
}

/// One transaction with no dead versions. Unless it was measured, it has a statement for each kind of work on each
/// table.
fn base_time(settings: &WorkloadSettings, set: &TableSet, machine: &Machine) -> (f64, Basis) {
    if let Some(measured) = settings.measured {
        return (f64::from(measured.clients) / measured.tps, Basis::Measured);
    }
    let work = || set.tables.iter().flat_map(|table| [table.reads, table.inserts, table.updates, table.deletes]);
    let statements: f64 = work().map(|rows| rows.min(1.0)).sum();
    let further_rows: f64 = work().map(|rows| (rows - 1.0).max(0.0)).sum();
    let framing = if set.changes() > 0.0 { FRAMING_STATEMENTS } else { 0.0 };
    let time_us = (statements + framing).max(1.0) * machine.statement_us + further_rows * machine.bulk_row_us;
    let entries: f64 = set.tables.iter().map(Table::further_entries).sum();
    (time_us * 1e-6 + entries * machine.apply_update_s() * machine.apply_index_pct / 100.0, Basis::Machine)
}
