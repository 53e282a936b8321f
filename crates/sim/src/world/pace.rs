//! How fast every client and worker goes, given the dead versions and each other.

use super::World;
use crate::clients::Slowdown;
use crate::ledger::TIME;
use crate::model::Server;

impl World {
    /// Works out the pace at `t_s`, which may lie ahead of the ledger. Pace and contention depend on each other, so
    /// they take turns until they settle.
    pub(super) fn pace(&mut self, t_s: f64) {
        const MOST_TURNS: usize = 8;
        const SETTLED: f64 = 1e-3;
        for _ in 0..MOST_TURNS {
            self.pace_under_last_contention(t_s);
            if self.share_hosts() < SETTLED {
                break;
            }
        }
    }

    fn pace_under_last_contention(&mut self, t_s: f64) {
        self.look_at_tables(t_s);
        self.rates.fill(0.0);
        for node in &mut self.nodes {
            (node.commits_per_s, node.writers) = (0.0, 0.0);
        }
        self.pace_clients(t_s);
        for big in &self.big_transactions {
            big.effects_per_s.add_to(&mut self.rates, 1.0);
        }
        self.pace_workers();
    }

    fn look_at_tables(&mut self, t_s: f64) {
        let totals = self.ledger.latest();
        let total_at = |column: usize, t_s: f64| totals[column] + self.rates[column] * (t_s - self.now_s);
        for node in &self.nodes {
            let horizon_s = node.horizon.at(t_s);
            let past = (horizon_s < self.now_s).then(|| self.ledger.find(TIME, horizon_s));
            for heap in &node.heaps {
                let (dead, live) = (heap.columns.dead, heap.columns.live);
                let removable = past.map_or_else(|| total_at(dead, horizon_s), |past| self.ledger.at(past, dead));
                self.depth[dead] = (total_at(dead, t_s) - removable).max(0.0);
                self.depth[live] = total_at(live, t_s).max(0.0);
            }
        }
    }

    fn pace_clients(&mut self, t_s: f64) {
        let per_backend = self.model.machine.backend_contention_pct / 100.0;
        for (clients, workload) in self.clients.iter_mut().zip(&self.model.workloads) {
            let host = &self.hosts[self.model.host(workload.server)];
            let backends = self.backends[server_index(workload.server, self.nodes.len())];
            clients.pace(&workload.settings, t_s, &self.depth, host, Slowdown(per_backend * backends));
            if let Server::Node(node) = workload.server {
                let node = &mut self.nodes[node];
                if node.disk_full {
                    clients.halt();
                }
                node.commits_per_s += clients.tps * clients.writes;
                node.writers += clients.busy * clients.writes;
            }
            clients.effects.add_to(&mut self.rates, clients.tps);
        }
    }

    fn pace_workers(&mut self) {
        for &index in &self.apply_order {
            let part = &mut self.parts[index];
            let subscription = &self.model.subscriptions[part.subscription];
            let host = &self.hosts[self.model.nodes[subscription.to].host];
            let cpu_share = if subscription.settings.measured_apply.is_some() { 1.0 } else { host.cpu_share };
            part.sync.add_copies_to(&mut self.rates, 1.0);
            part.feed.price(&self.depth, cpu_share, &self.model.machine);
            part.feed.forecast(&self.ledger, &mut self.rates, part.has_leader);
        }
    }

    /// Returns the most that contention changed on any host. A pace that was measured holds its own contention, so it
    /// neither feels nor causes any.
    fn share_hosts(&mut self) -> f64 {
        let model = &self.model;
        self.backends.fill(0.0);
        for (clients, workload) in self.clients.iter().zip(&model.workloads) {
            if workload.settings.measured.is_none() {
                let host = &mut self.hosts[model.host(workload.server)];
                let processes =
                    if workload.settings.rate_tps.is_some() { workload.settings.clients.into() } else { clients.busy };
                host.add_processes(processes, clients.busy);
                host.add_commits(clients.tps * clients.writes);
                self.backends[server_index(workload.server, self.nodes.len())] += clients.tps * clients.latency_s;
            }
        }
        for part in self.parts.iter().filter(|part| part.has_leader) {
            let (subscription, feed) = (&model.subscriptions[part.subscription], &part.feed);
            if subscription.settings.measured_apply.is_none() {
                // A leader that pauses for syncs goes in bursts, which over time are no more than what arrives.
                let most = if part.sync.is_over() { f64::INFINITY } else { self.rates[feed.wal_column] };
                let publisher = &mut self.hosts[model.nodes[subscription.from].host];
                publisher.add_wal_reader(feed.decoded_bytes_per_s.min(most), &model.machine);
                let host = &mut self.hosts[model.nodes[subscription.to].host];
                let cores = feed.per_s(|stream| stream.cpu_s);
                let wanted = if feed.behind { cores / host.cpu_share } else { cores };
                host.add_processes(f64::from(1 + part.parallel_workers), wanted);
                self.backends[subscription.to] += cores;
            }
        }
        for (standby, _) in model.standbys.iter().zip(&self.replicas).filter(|(_, replica)| replica.connected) {
            let wal_bytes_per_s = self.rates[self.layout.nodes[standby.of].wal].min(1e9 / model.machine.decode_byte_ns);
            self.hosts[standby.host].add_wal_reader(wal_bytes_per_s, &model.machine);
        }
        self.hosts.iter_mut().map(|host| host.share_out(&model.machine)).fold(0.0, f64::max)
    }
}

fn server_index(server: Server, nodes: usize) -> usize {
    match server {
        Server::Node(node) => node,
        Server::Standby(standby) => nodes + standby,
    }
}
