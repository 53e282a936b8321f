//! How long a step lasts. Neither the output interval nor the pace of the load has a say.

use super::World;
use crate::ledger::TIME;
use crate::retention::Outcome;

/// The first step after a disturbance, and the shortest that a cut leaves.
const FIRST_STEP_S: f64 = 0.01;
/// A step is at most this fraction of the time since the last disturbance.
const GROWTH: f64 = 0.5;
const LONGEST_STEP_S: f64 = 300.0;
/// How much dead versions may add to the cost of a transaction in one step.
const COST_CHANGE: f64 = 0.03;
const STEPS_PER_CYCLE: f64 = 400.0;
/// A move of the conflict slot's xmin may be noticed this fraction of its age late.
const LATENESS: f64 = 0.002;
/// Keeps time moving when things are due within rounding of each other.
const INSTANT_S: f64 = 1e-7;

impl World {
    /// The end of the longest step over which the pace changes little.
    pub(super) fn plan_step(&self) -> f64 {
        let scale = self.options.step_scale;
        let mut step_s = LONGEST_STEP_S.min(FIRST_STEP_S.max(GROWTH * self.calm_s()));
        let probe_s = self.now_s + step_s * scale;
        let piles_up = |node: usize| self.nodes[node].horizon.stands(self.now_s, probe_s);
        let mut bound = |cost_s: f64, growth: f64| {
            if growth * step_s > COST_CHANGE * cost_s {
                step_s = FIRST_STEP_S.max(COST_CHANGE * cost_s / growth);
            }
        };
        for (clients, workload) in self.clients.iter().zip(&self.model.workloads) {
            if clients.tps > 0.0 && piles_up(self.model.primary(workload.server)) {
                bound(clients.latency_s, clients.lookups.dot(&self.rates));
            }
        }
        for (subscription, parts) in self.model.subscriptions.iter().zip(&self.part_ranges) {
            let piles_up = piles_up(subscription.to);
            let running = self.parts[parts.clone()].iter().filter(|part| part.has_leader);
            for stream in running.flat_map(|part| &part.feed.streams).filter(|stream| stream.rate > 0.0) {
                let versions = if piles_up { stream.cost.versions.dot(&self.rates) } else { 0.0 };
                bound(stream.alone_s, versions + stream.cost.scans.dot(&self.rates));
            }
        }
        for cycle in self.model.workloads.iter().filter_map(|workload| workload.settings.cycle) {
            step_s = step_s.min(FIRST_STEP_S.max(cycle.period_s / STEPS_PER_CYCLE));
        }
        (self.now_s + step_s * scale).min(self.wake_s).max(self.now_s + INSTANT_S)
    }

    /// Ends the step sooner where, at this pace, a backlog runs out, a round ends or a limit is reached.
    pub(super) fn cut_step(&self, planned_s: f64) -> f64 {
        let (now_s, ledger) = (self.now_s, &self.ledger);
        let shortest_s = FIRST_STEP_S * self.options.step_scale;
        let mut to_s = planned_s;
        let cut = |to_s: f64, t_s: f64, lateness_s: f64| to_s.min(t_s.max(now_s + shortest_s.max(lateness_s)));

        for (node, spec) in self.nodes.iter().zip(&self.model.nodes).filter(|(node, _)| !node.disk_full) {
            to_s = cut(to_s, now_s + node.disk_used.time_to_s(spec.settings.disk_free_bytes), 0.0);
            to_s = cut(to_s, now_s + node.retained_wal.time_to_s(spec.settings.max_slot_wal_keep_size_bytes), 0.0);
        }
        for part in self.parts.iter().filter(|part| part.has_leader) {
            let subscription = &self.model.subscriptions[part.subscription];
            let spare = 1.0 - part.feed.load.slowest();
            if part.feed.behind && spare > 0.0 {
                let arrived = ledger.find(TIME, now_s - subscription.settings.network_latency_s);
                let work_s = part.reaches_s(ledger, arrived, to_s) - now_s;
                to_s = cut(to_s, now_s + work_s / spare + INSTANT_S, 0.0);
            }
            if let Some(end) = part.feed.big_transaction_end(ledger) {
                to_s = cut(to_s, part.reaches_s(ledger, end, to_s) + INSTANT_S, 0.0);
            }
            let Some((rounds, conditions)) = part.rounds.as_ref().filter(|(rounds, _)| !rounds.is_healthy()) else {
                continue;
            };
            let node = &self.nodes[subscription.to];
            let held = part.hold.map(|hold| hold.at(now_s)).zip(node.conflict_xmin_s);
            match (part.next_outcome(&mut rounds.clone(), conditions, ledger, to_s), held) {
                (Some((t_s, Outcome::Stopped | Outcome::Resumed)), _) => to_s = cut(to_s, t_s, 0.0),
                (Some((t_s, Outcome::Advanced)), Some((own_s, xmin_s)))
                    if own_s <= xmin_s && !node.conflict_xmin_frozen =>
                {
                    to_s = cut(to_s, t_s, LATENESS * self.options.step_scale * (now_s - xmin_s));
                }
                _ => {}
            }
        }
        to_s
    }
}
