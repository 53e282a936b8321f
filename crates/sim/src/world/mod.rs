//! All the servers of a run, and the order of one step.
//!
//! A step opens with whatever is discrete: events, workers that start and stop, and who holds which horizon. Load then
//! flows at a steady pace until the step closes.

mod events;
mod holds;
mod launcher;
mod node;
mod pace;
mod part;
mod readings;
mod start;
mod stepping;
mod sync;

use std::ops::Range;

use events::{BigTransaction, OpenTransaction};
use node::NodeState;
use part::Part;

use crate::clients::Clients;
use crate::host::Host;
use crate::layout::Layout;
use crate::ledger::{Ledger, TIME};
use crate::output::{Kind, Occurrence, Subject, TableSync, Totals};
use crate::standby::Replica;
use crate::{Model, Options};

#[derive(Clone, Debug)]
pub struct World {
    /// Events change its settings.
    model: Model,
    options: Options,
    layout: Layout,
    ledger: Ledger,
    /// For each column of the ledger: how fast it is expected to grow.
    rates: Vec<f64>,
    /// For each table's columns: its live rows, and its dead versions that the horizon has not passed.
    depth: Vec<f64>,

    pub now_s: f64,
    /// The last event, or start or stop of a worker.
    disturbed_s: f64,
    /// The next time at which something discrete is due.
    wake_s: f64,
    next_event: usize,
    open_transactions: Vec<OpenTransaction>,
    big_transactions: Vec<BigTransaction>,

    hosts: Vec<Host>,
    nodes: Vec<NodeState>,
    replicas: Vec<Replica>,
    /// Busy backends, by node and then by standby.
    backends: Vec<f64>,
    clients: Vec<Clients>,
    parts: Vec<Part>,
    /// By subscription: its place in `parts`.
    part_ranges: Vec<Range<usize>>,
    /// Parts in an order in which a cascade's changes flow.
    apply_order: Vec<usize>,

    pub occurrences: Vec<Occurrence>,
    pub table_syncs: Vec<TableSync>,
    pub totals: Totals,
    pub work: u64,
    /// Whether [`Options::phase_s`] has had a say.
    pub has_used_phase: bool,
}

impl World {
    /// Settles what happens at this instant, and returns when the step will end.
    pub fn open_step(&mut self) -> f64 {
        self.wake_s = self.model.duration_s;
        self.end_transactions();
        self.run_events();
        self.enforce_disk_limits();
        self.connect_standbys();
        self.finish_sync_stages();
        self.launch_workers();
        self.take_holds();

        self.pace(self.now_s);
        for clients in &mut self.clients {
            clients.opening_tps = clients.tps;
        }
        let planned_s = self.plan_step();
        self.pace(self.now_s.midpoint(planned_s));
        let to_s = self.cut_step(planned_s);
        let kept = (to_s - self.now_s) / (planned_s - self.now_s);
        for clients in &mut self.clients {
            clients.tps = clients.opening_tps + (clients.tps - clients.opening_tps) * kept;
        }
        to_s
    }

    /// Lets the load flow until `to_s`.
    pub fn close_step(&mut self, to_s: f64) {
        let (from_s, step_s) = (self.now_s, to_s - self.now_s);
        self.run_rounds(to_s);

        let row = self.ledger.push(to_s);
        for (clients, txns) in self.clients.iter().zip(&mut self.totals.txns) {
            clients.effects.add_to(row, clients.tps * step_s);
            *txns += clients.tps * step_s;
        }
        for big in &self.big_transactions {
            big.effects_per_s.add_to(row, step_s);
        }
        for part in &self.parts {
            part.sync.add_copies_to(row, step_s);
        }
        for &index in &self.apply_order {
            let part = &mut self.parts[index];
            if part.has_leader {
                let latency_s = self.model.subscriptions[part.subscription].settings.network_latency_s;
                let arrived = self.ledger.find(TIME, to_s - latency_s);
                part.feed.apply(&mut self.ledger, arrived, (to_s - part.sync.leader_free_s.max(from_s)).max(0.0));
            }
        }
        for (replica, standby) in self.replicas.iter_mut().zip(&self.model.standbys) {
            let wal = self.layout.nodes[standby.of].wal;
            replica.advance(&self.ledger, wal, step_s, &standby.settings, &self.model.machine);
        }

        self.now_s = to_s;
        self.note_arrivals();
        self.settle_nodes(from_s);
        self.update_totals();
        self.forget_history();
    }

    pub fn history_figures(&self) -> usize {
        self.ledger.cells()
    }

    /// How much a workload's pace rose in the first half of the last step. It never fell below zero by the end.
    pub fn tps_rise(&self, workload: usize) -> f64 {
        let clients = &self.clients[workload];
        (clients.tps - clients.opening_tps).max(-clients.tps)
    }

    fn log(&mut self, subject: Subject, kind: Kind) {
        self.occurrences.push(Occurrence { t_s: self.now_s, subject, kind });
    }

    fn wake_at(&mut self, t_s: f64) {
        if t_s > self.now_s {
            self.wake_s = self.wake_s.min(t_s);
        }
    }

    fn calm_s(&self) -> f64 {
        self.now_s - self.disturbed_s
    }

    /// Notes which parts have changes waiting.
    fn note_arrivals(&mut self) {
        for part in &mut self.parts {
            let latency_s = self.model.subscriptions[part.subscription].settings.network_latency_s;
            part.feed.behind = part.holds_slot() && part.feed.cursor < self.ledger.find(TIME, self.now_s - latency_s);
        }
    }

    fn forget_history(&mut self) {
        const STEPS_BETWEEN: u64 = 64;
        if !self.totals.steps.is_multiple_of(STEPS_BETWEEN) {
            return;
        }
        let horizons = self.nodes.iter().map(|node| node.horizon.at(self.now_s));
        let replays = self.replicas.iter().filter(|replica| !replica.slot_lost).map(|replica| replica.replayed_s);
        let oldest_s = horizons.chain(replays).fold(self.now_s, f64::min);
        let slots = self.parts.iter().filter(|part| part.holds_slot()).map(Part::oldest_position);
        self.ledger.forget_before(slots.fold(self.ledger.find(TIME, oldest_s), f64::min));
    }
}
