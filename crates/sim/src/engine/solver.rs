//! Finds the rates at which every client and worker goes, given the dead versions and each other.
//!
//! Throughput depends on contention and on waits, and those on throughput, so they are worked out in turns until they
//! agree.

use super::components::Components;
use crate::demand::{Contention, DiskDemand, HostDemand};
use crate::ledger::{Catalog, Ledger, Row};
use crate::model::{ById, HostId, Machine, Model, NodeId, Server, StandbyId, Storage};
use crate::server::{Host, Primary, Repriced};

/// The change in contention from one turn to the next at which they agree. It is far below the model's own error.
const AGREEMENT: f64 = 1e-3;
/// Contention is mild on most hosts, and two or three turns are enough.
const PLAIN_TURNS: u32 = 8;
/// On a crowded host the turns can swing to and fro, so later ones go only part of the way.
const DAMPED_TURNS: u32 = 40;
const DAMPING: f64 = 0.5;

#[derive(Clone, Debug)]
pub(super) struct Solver {
    /// How fast each column of the ledger grows.
    rates: Box<Row>,
    /// In each table's columns: its live rows, and its dead versions that the horizon has not passed.
    tuples: Box<Row>,
    hosts: ById<HostId, Host>,
    backends: Backends,
    has_converged: bool,
    turns: u64,
}

/// How many backends of each server are inside a transaction.
#[derive(Clone, Debug)]
struct Backends {
    primaries: ById<NodeId, f64>,
    standbys: ById<StandbyId, f64>,
}

impl Backends {
    fn of(&mut self, server: Server) -> &mut f64 {
        match server {
            Server::Node(node) => &mut self.primaries[NodeId(node)],
            Server::Standby(standby) => &mut self.standbys[StandbyId(standby)],
        }
    }
}

impl Solver {
    pub(super) fn new(model: &Model, ledger: &Ledger) -> Self {
        let hosts = model.nodes.iter().map(|node| node.host).chain(model.standbys.iter().map(|standby| standby.host));
        Self {
            rates: ledger.blank_row(),
            tuples: ledger.blank_row(),
            hosts: vec![Host::idle(); hosts.max().map_or(0, |last| last + 1)].into(),
            backends: Backends {
                primaries: vec![0.0; model.nodes.len()].into(),
                standbys: vec![0.0; model.standbys.len()].into(),
            },
            has_converged: true,
            turns: 0,
        }
    }

    pub(super) fn rates(&self) -> &Row {
        &self.rates
    }

    pub(super) fn tuples(&self) -> &Row {
        &self.tuples
    }

    /// Whether the last solution is exact to [`AGREEMENT`].
    pub(super) fn has_converged(&self) -> bool {
        self.has_converged
    }

    /// The turns taken since this was last asked.
    pub(super) fn take_turns(&mut self) -> u64 {
        std::mem::take(&mut self.turns)
    }

    /// The rates at the start of a step. They only choose its length and give a curve its slope, so they need not
    /// converge.
    pub(super) fn estimate(&mut self, all: &mut Components, ledger: &Ledger, machine: &Machine) {
        self.has_converged = (0..PLAIN_TURNS).any(|_| self.turn(ledger.now_s(), 1.0, all, ledger, machine));
    }

    /// The same where the load may have jumped, so that the prices of pages are out of date.
    pub(super) fn estimate_afresh(&mut self, all: &mut Components, ledger: &Ledger, catalog: &Catalog) {
        self.estimate(all, ledger, &catalog.machine);
        all.primaries.iter_mut().for_each(Primary::forget_prices);
        self.price_pages(all, ledger, catalog);
        self.estimate(all, ledger, &catalog.machine);
    }

    /// Works out the rates at `t_s`, which may lie ahead of the ledger, and what pages cost then.
    pub(super) fn solve_and_price(&mut self, t_s: f64, all: &mut Components, ledger: &Ledger, catalog: &Catalog) {
        self.solve(t_s, all, ledger, &catalog.machine);
        // Reads slow the load from which their cost was worked out, so the last step's cost cannot be reused.
        if self.price_pages(all, ledger, catalog) == Repriced::Reads {
            self.solve(t_s, all, ledger, &catalog.machine);
            self.price_pages(all, ledger, catalog);
        }
    }

    fn solve(&mut self, t_s: f64, all: &mut Components, ledger: &Ledger, machine: &Machine) {
        let mut steps = (0..PLAIN_TURNS + DAMPED_TURNS).map(|turn| if turn < PLAIN_TURNS { 1.0 } else { DAMPING });
        self.has_converged = steps.any(|step| self.turn(t_s, step, all, ledger, machine));
    }

    /// Works out what pages cost at the present rates. That changes slowly, so the turns take it as given.
    fn price_pages(&mut self, all: &mut Components, ledger: &Ledger, catalog: &Catalog) -> Repriced {
        self.turns += 1;
        all.price_pages(ledger, &mut self.rates, &self.tuples, catalog)
    }

    /// Moves contention `step` of the way to what the present throughput causes. Returns whether the two agreed.
    fn turn(&mut self, t_s: f64, step: f64, all: &mut Components, ledger: &Ledger, machine: &Machine) -> bool {
        self.turns += 1;
        self.flow(t_s, all, ledger, machine);
        self.gather_demands(all, ledger, machine);
        let of_waits = all.primaries.keys().map(|node| self.settle_waits(node, step, all, ledger)).fold(0.0, f64::max);
        self.hosts.iter_mut().map(|host| host.share_out(step, machine)).fold(of_waits, f64::max) < AGREEMENT
    }

    /// Returns the fraction by which a node's waits changed.
    fn settle_waits(&self, node: NodeId, step: f64, all: &mut Components, ledger: &Ledger) -> f64 {
        let (primary, mut demand) = (&all.primaries[node], DiskDemand::default());
        if !primary.has_waits() {
            return 0.0;
        }
        if primary.settings().storage != Storage::default() {
            let clients = all.workloads.iter().filter(|it| it.node() == node).map(|it| it.disk_demand(primary));
            let workers = all.parts.iter().filter(|part| part.subscriber() == node).map(|part| part.disk_demand());
            for more in clients.chain(workers) {
                demand.reads_per_s += more.reads_per_s;
                demand.flushes_per_s += more.flushes_per_s;
                demand.flushers += more.flushers;
            }
        }
        let answer = all.answer(node, ledger, &self.rates);
        all.primaries[node].settle_waits(demand, answer, step)
    }

    /// Every component's throughput under the last turn's contention.
    fn flow(&mut self, t_s: f64, all: &mut Components, ledger: &Ledger, machine: &Machine) {
        for primary in &mut all.primaries {
            primary.count_tuples(t_s, ledger, &self.rates, &mut self.tuples);
            primary.forget_clients();
        }
        self.rates.fill(0.0);
        for clients in &mut all.workloads {
            let contention = self.contention(clients.host(), clients.server(), machine);
            let primary = &mut all.primaries[clients.node()];
            clients.flow(t_s, &self.tuples, contention, primary, &mut self.rates);
            primary.count_clients(clients.writers());
        }
        all.primaries.iter().for_each(|primary| primary.transactions().add_writes(&mut self.rates, 1.0));
        for &part in &all.apply_order {
            let (node, part) = (all.parts[part].subscriber(), &mut all.parts[part]);
            let contention = self.contention(all.primaries[node].host(), Server::Node(node.0), machine);
            part.flow(ledger, &self.tuples, (contention, &all.primaries[node]), &mut self.rates, machine);
        }
        for primary in &all.primaries {
            self.rates[primary.wal().bytes] += primary.pages().further_bytes(&self.rates);
        }
        all.parts.iter_mut().for_each(|part| part.note_load(&self.rates));
    }

    fn gather_demands(&mut self, all: &Components, ledger: &Ledger, machine: &Machine) {
        self.backends.primaries.iter_mut().chain(&mut self.backends.standbys).for_each(|busy| *busy = 0.0);
        for clients in &all.workloads {
            self.add(clients.host(), clients.server(), clients.demand());
        }
        for part in &all.parts {
            let ends =
                [part.publisher(), part.subscriber()].map(|node| (all.primaries[node].host(), Server::Node(node.0)));
            let contention = self.contention(ends[1].0, ends[1].1, machine);
            for ((host, server), demand) in ends.into_iter().zip(part.demand(ledger, &self.rates, contention)) {
                self.add(host, server, demand);
            }
        }
        for (id, standby) in all.standbys.iter_enumerated() {
            self.add(standby.host(), Server::Standby(id.0), standby.demand(&self.rates, machine));
        }
    }

    fn contention(&mut self, host: HostId, server: Server, machine: &Machine) -> Contention {
        self.hosts[host].contention(*self.backends.of(server), machine)
    }

    fn add(&mut self, host: HostId, server: Server, demand: HostDemand) {
        self.hosts[host].add(demand);
        *self.backends.of(server) += demand.busy_backends;
    }
}
