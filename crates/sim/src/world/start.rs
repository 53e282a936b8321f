//! The state in which a run begins.

use super::World;
use super::node::NodeState;
use super::part::Part;
use crate::clients::Clients;
use crate::host::Host;
use crate::layout::Layout;
use crate::ledger::{Ledger, TIME};
use crate::model::Server;
use crate::output::Totals;
use crate::standby::Replica;
use crate::{Model, Options};

impl World {
    pub fn new(model: Model, options: Options) -> Self {
        let layout = Layout::new(&model);
        let mut first_row = vec![0.0; layout.width];
        let nodes = (0..model.nodes.len()).map(|node| NodeState::new(node, &model, &layout, &mut first_row)).collect();
        let mut parts = Vec::new();
        let mut part_ranges = Vec::new();
        for (index, subscription) in model.subscriptions.iter().enumerate() {
            let first = parts.len();
            parts.extend((0..subscription.split.parts).map(|part| Part::new(index, part, &model, &layout)));
            part_ranges.push(first..parts.len());
        }
        let hosts = model.nodes.iter().map(|node| node.host).chain(model.standbys.iter().map(|standby| standby.host));
        let (by_node, by_subscription) = (vec![0.0; model.nodes.len()], vec![0.0; model.subscriptions.len()]);

        let mut world = Self {
            options,
            ledger: Ledger::new(first_row),
            rates: vec![0.0; layout.width],
            depth: vec![0.0; layout.width],
            now_s: 0.0,
            disturbed_s: 0.0,
            wake_s: 0.0,
            next_event: 0,
            open_transactions: Vec::new(),
            big_transactions: Vec::new(),
            hosts: vec![Host::idle(); hosts.max().map_or(0, |last| last + 1)],
            nodes,
            replicas: Vec::new(),
            backends: vec![0.0; model.nodes.len() + model.standbys.len()],
            clients: model.workloads.iter().map(|workload| Clients::new(workload, &model, &layout)).collect(),
            apply_order: apply_order(&model, &parts),
            parts,
            part_ranges,
            occurrences: Vec::new(),
            table_syncs: Vec::new(),
            totals: Totals {
                steps: 0,
                txns: vec![0.0; model.workloads.len()],
                peak_horizon_age_s: by_node.clone(),
                peak_dead_versions: by_node.clone(),
                peak_retained_wal_bytes: by_node,
                peak_lag_txns: by_subscription.clone(),
                peak_lag_s: by_subscription.clone(),
                commits: by_subscription,
                caught_up_s: vec![None; model.subscriptions.len()],
            },
            work: 0,
            has_used_phase: false,
            layout,
            model,
        };
        world.create_slots();
        world.pace(0.0);
        world.write_backlogs();
        let wal_bytes = |node: usize| world.ledger.latest()[world.layout.nodes[node].wal];
        world.replicas =
            world.model.standbys.iter().map(|standby| Replica::new(standby, wal_bytes(standby.of))).collect();
        world.note_arrivals();
        world.open_disks();
        world.update_totals();
        world
    }

    /// Gives the ledger a past, at the opening pace, that is long enough for every subscription's starting backlog.
    fn write_backlogs(&mut self) {
        let mut set_tps = vec![0.0; self.model.table_sets.len()];
        let mut rates = vec![0.0; self.layout.width];
        for (workload, clients) in self.model.workloads.iter().zip(&self.clients) {
            let Server::Node(node) = workload.server else { continue };
            let tps = clients.nominal_tps(&workload.settings) * clients.writes.ceil();
            set_tps[workload.table_set] += tps;
            if let Some(local) = self.layout.set(node, workload.table_set).local {
                rates[local.txns] += tps;
                rates[self.layout.nodes[node].wal] += tps * self.model.table_sets[workload.table_set].wal_bytes();
            }
        }
        for node in &self.layout.nodes {
            for ((columns, set), tps) in node.sets.iter().zip(&self.model.table_sets).zip(&set_tps) {
                let Some(columns) = columns else { continue };
                if let Some(received) = columns.received {
                    rates[received.txns] = (tps - columns.local.map_or(0.0, |local| rates[local.txns])).max(0.0);
                    rates[node.wal] += rates[received.txns] * set.wal_bytes();
                }
            }
        }

        let backlog_s = |part: &Part| {
            let wal_bytes_per_s = rates[part.feed.wal_column];
            let bytes = self.model.subscriptions[part.subscription].backlog_bytes;
            if wal_bytes_per_s > 0.0 { bytes / wal_bytes_per_s } else { 0.0 }
        };
        let past_s = self.parts.iter().map(backlog_s).fold(0.0, f64::max);
        if past_s > 0.0 {
            self.ledger.latest_mut()[TIME] = -past_s;
            for (total, rate) in self.ledger.push(0.0).iter_mut().zip(&rates) {
                *total += rate * past_s;
            }
        }
        for part in &mut self.parts {
            part.feed.open_at(&self.ledger, self.ledger.find(TIME, -backlog_s(part)));
        }
    }
}

/// Sorts parts by how many subscriptions their changes have already come through.
fn apply_order(model: &Model, parts: &[Part]) -> Vec<usize> {
    let subscriptions = &model.subscriptions;
    let mut hops = vec![0; subscriptions.len()];
    // Different table sets may flow round in a ring, so the passes are bounded.
    for _ in 0..model.nodes.len() {
        let before = hops.clone();
        for (index, next) in subscriptions.iter().enumerate().filter(|(_, next)| !next.local_origin_only) {
            let feeds_next = subscriptions.iter().zip(&before).filter(|(earlier, _)| {
                earlier.to == next.from && earlier.table_sets.iter().any(|set| next.table_sets.contains(set))
            });
            hops[index] = feeds_next.map(|(_, hops)| hops + 1).max().unwrap_or(0);
        }
        if hops == before {
            break;
        }
    }
    let after = |count: usize| {
        let hops = &hops;
        (0..parts.len()).filter(move |&part| hops[parts[part].subscription] == count)
    };
    (0..=model.nodes.len()).flat_map(after).collect()
}
