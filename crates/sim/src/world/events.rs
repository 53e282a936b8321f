//! The model's timed events, and the transactions that they open.

use super::World;
use super::part::Slot;
use crate::ledger::Terms;
use crate::model::{Action, Link, NodeSettings, Server, SubscriptionSettings};
use crate::output::StopCause;

#[derive(Clone, Copy, Debug)]
pub struct OpenTransaction {
    pub node: usize,
    /// Its own xid if it writes, and otherwise its snapshot's xmin.
    pub xmin_s: f64,
    pub until_s: f64,
    pub writes: bool,
}

#[derive(Clone, Debug)]
pub struct BigTransaction {
    node: usize,
    until_s: f64,
    pub effects_per_s: Terms,
    at_commit: Terms,
}

impl World {
    pub(super) fn run_events(&mut self) {
        while let Some(event) = self.model.events.get(self.next_event) {
            if event.at_s > self.now_s {
                self.wake_at(event.at_s);
                break;
            }
            let action = event.action.clone();
            self.next_event += 1;
            self.disturbed_s = self.now_s;
            self.act(action);
        }
        let ends = self.open_transactions.iter().map(|open| open.until_s).filter(|&t_s| t_s > self.now_s);
        self.wake_at(ends.fold(f64::INFINITY, f64::min));
    }

    pub(super) fn end_transactions(&mut self) {
        let now_s = self.now_s;
        while let Some(index) = self.big_transactions.iter().position(|big| big.until_s <= now_s) {
            self.big_transactions.remove(index).at_commit.add_to(self.ledger.push(now_s), 1.0);
            self.note_arrivals();
        }
        if let Some(end_s) =
            self.open_transactions.iter().map(|open| open.until_s).filter(|&t_s| t_s <= now_s).reduce(f64::max)
        {
            self.disturbed_s = self.disturbed_s.max(end_s);
            // A standby regards a writer as running until it has replayed the commit.
            let replayed_s = self.replicas.iter().map(|replica| replica.replayed_s).fold(now_s, f64::min);
            self.open_transactions.retain(|open| open.until_s > if open.writes { replayed_s } else { now_s });
        }
    }

    pub(super) fn abort_transactions(&mut self, node: usize) {
        self.big_transactions.retain(|big| big.node != node);
        self.open_transactions.retain(|open| open.node != node);
    }

    /// The oldest xid that was running on `node` at `t_s`, or else the next.
    pub(super) fn oldest_running_at(&self, node: usize, t_s: f64) -> f64 {
        self.writers_at(node, t_s).map(|open| open.xmin_s).fold(t_s, f64::min)
    }

    /// When the last of the writers that are open on `node` ends.
    pub(super) fn writers_end_s(&self, node: usize) -> Option<f64> {
        self.writers_at(node, self.now_s).map(|open| open.until_s).reduce(f64::max)
    }

    fn writers_at(&self, node: usize, t_s: f64) -> impl Iterator<Item = &OpenTransaction> {
        self.open_transactions.iter().filter(move |open| open.writes && open.node == node && t_s < open.until_s)
    }

    fn act(&mut self, action: Action) {
        let now_s = self.now_s;
        match action {
            Action::SetNode(node, settings) => self.set_node(node, settings),
            Action::SetStandby(standby, settings) => {
                self.model.standbys[standby].settings = settings;
                self.replicas[standby].reload(now_s);
            }
            Action::SetWorkload(workload, settings) => {
                self.model.workloads[workload].settings = settings;
                self.reconfigure_parts_of(self.model.primary(self.model.workloads[workload].server));
            }
            Action::SetSubscription(subscription, settings) => self.set_subscription(subscription, settings),
            Action::HoldSnapshot { server: Server::Node(node), for_s } => {
                let xmin_s = self.oldest_running_at(node, now_s);
                self.open_transactions.push(OpenTransaction { node, xmin_s, until_s: now_s + for_s, writes: false });
            }
            Action::HoldSnapshot { server: Server::Standby(standby), for_s } => {
                let xmin_s = self.oldest_running_at(self.model.standbys[standby].of, self.replicas[standby].replayed_s);
                self.replicas[standby].start_query(xmin_s, now_s + for_s);
            }
            Action::OpenTransaction { node, for_s } => self.open_writer(node, for_s),
            Action::BigTransaction { workload, rows, for_s } => self.begin_big_transaction(workload, rows, for_s),
            Action::Crash { subscription, for_s } => self.fail(subscription, StopCause::Crashed, for_s),
            Action::Outage { link: Link::Subscription(subscription), for_s } => {
                if for_s > 0.0 {
                    self.fail(subscription, StopCause::ConnectionLost, for_s);
                }
            }
            Action::Outage { link: Link::Standby(standby), for_s } => {
                let replica = &mut self.replicas[standby];
                // `WaitForWALToBecomeAvailable` tries again once per `wal_retrieve_retry_interval`.
                let retry_s = NodeSettings::default().wal_retrieve_retry_interval_s;
                replica.cut_until_s = replica.cut_until_s.max(now_s + (for_s / retry_s).ceil() * retry_s);
            }
            Action::Vacuum { node } => self.nodes[node].vacuum_requested = true,
            Action::DropSubscription(subscription) => {
                for part in &mut self.parts[self.part_ranges[subscription].clone()] {
                    part.slot = Slot::None;
                    part.feed.behind = false;
                }
            }
        }
    }

    fn set_node(&mut self, node: usize, settings: NodeSettings) {
        let old = std::mem::replace(&mut self.model.nodes[node].settings, settings);
        let new = &self.model.nodes[node].settings;
        let restarts = old.limits != new.limits || old.patches != new.patches;
        self.reconfigure_parts_of(node);
        if restarts {
            self.abort_transactions(node);
            for index in self.parts_of(node) {
                self.stop_workers(index, StopCause::Restarted);
            }
        }
    }

    fn set_subscription(&mut self, subscription: usize, new: SubscriptionSettings) {
        let old = &self.model.subscriptions[subscription].settings;
        let toggles_retention = old.retain_dead_tuples != new.retain_dead_tuples;
        let restarts = new.enabled && (toggles_retention || old.streaming != new.streaming);
        for index in self.part_ranges[subscription].clone() {
            self.parts[index].stale = true;
            if toggles_retention {
                self.parts[index].retention_active = new.retain_dead_tuples;
            }
            if restarts || !new.enabled {
                self.stop_workers(index, if restarts { StopCause::Restarted } else { StopCause::Disabled });
            }
        }
        self.model.subscriptions[subscription].settings = new;
        self.note_arrivals();
    }

    /// The parts that a node publishes or subscribes to.
    fn parts_of(&self, node: usize) -> Vec<usize> {
        let subscriptions = self.model.subscriptions.iter().zip(&self.part_ranges);
        subscriptions.filter(|(s, _)| s.from == node || s.to == node).flat_map(|(_, parts)| parts.clone()).collect()
    }

    fn reconfigure_parts_of(&mut self, node: usize) {
        for index in self.parts_of(node) {
            self.parts[index].stale = true;
        }
    }

    fn fail(&mut self, subscription: usize, cause: StopCause, for_s: f64) {
        for index in self.part_ranges[subscription].clone() {
            let part = &mut self.parts[index];
            part.failing_until_s = part.failing_until_s.max(self.now_s + for_s);
            self.stop_workers(index, cause);
        }
    }

    fn open_writer(&mut self, node: usize, for_s: f64) {
        let open = OpenTransaction { node, xmin_s: self.now_s, until_s: self.now_s + for_s, writes: true };
        self.open_transactions.push(open);
    }

    fn begin_big_transaction(&mut self, workload: usize, rows: f64, for_s: Option<f64>) {
        const SHORTEST_S: f64 = 1e-3;
        let workload = &self.model.workloads[workload];
        let Server::Node(node) = workload.server else { return };
        let columns = self.layout.set(node, workload.table_set);
        let Some(local) = columns.local.filter(|_| !self.nodes[node].disk_full) else { return };
        let for_s = for_s.unwrap_or(rows * self.model.machine.bulk_row_us * 1e-6).max(SHORTEST_S);

        let (mut effects_per_s, mut at_commit) = (Terms::default(), Terms::default());
        let mut wal_bytes = 0.0;
        for (table, columns) in self.model.table_sets[workload.table_set].big_row().tables.iter().zip(&columns.tables) {
            columns.record(&mut effects_per_s, table, rows / for_s);
            wal_bytes += rows * table.wal_bytes();
        }
        effects_per_s.push(self.layout.nodes[node].wal, wal_bytes / for_s);
        at_commit.push(local.big_rows, rows);
        if wal_bytes >= self.model.nodes[node].settings.logical_decoding_work_mem_bytes {
            effects_per_s.push(columns.streamed_rows, rows / for_s);
        } else {
            at_commit.push(columns.streamed_rows, rows);
        }
        self.big_transactions.push(BigTransaction { node, until_s: self.now_s + for_s, effects_per_s, at_commit });
        self.open_writer(node, for_s);
    }
}
