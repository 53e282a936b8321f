//! Collects the holders of each horizon, and runs the rounds that move the conflict slot.

use super::World;
use super::launcher::Retry;
use super::part::Part;
use crate::horizon::{Hold, Holder};
use crate::ledger::{Ledger, TIME};
use crate::output::{Kind, Occurrence, Pool, Subject};
use crate::retention::{Outcome, Rules};
use crate::rounds::{Conditions, Rounds};

/// What the sockets between a sender and its worker hold.
pub const IN_FLIGHT_BYTES: f64 = 256.0 * 1024.0;

impl World {
    pub(super) fn take_holds(&mut self) {
        for node in &mut self.nodes {
            node.horizon.release_all(self.now_s);
            node.writer_s = None;
            node.conflict_xmin_frozen = false;
        }
        self.hold_for_transactions();
        self.hold_for_standbys();
        self.hold_for_conflicts();
    }

    /// Runs every worker's rounds to the end of the step.
    pub(super) fn run_rounds(&mut self, to_s: f64) {
        for part in &mut self.parts {
            let Some((mut rounds, conditions)) = part.rounds.take() else { continue };
            let mut exits = false;
            while let Some((t_s, outcome)) = part.next_outcome(&mut rounds, &conditions, &self.ledger, to_s) {
                self.work += 1;
                let mut log = |kind| {
                    let place = self.occurrences.partition_point(|earlier| earlier.t_s <= t_s);
                    self.occurrences.insert(place, Occurrence { t_s, subject: part.subject, kind });
                };
                match outcome {
                    Outcome::Advanced | Outcome::Abandoned => {}
                    Outcome::Stopped => {
                        log(Kind::RetentionStopped);
                        part.retention_active = false;
                    }
                    Outcome::Resumed => {
                        // The worker exits and is started again at once, with the slot's xmin.
                        log(Kind::RetentionResumed);
                        log(Kind::WorkerStarted);
                        part.retention_active = true;
                        part.retry = Retry::default();
                        exits = true;
                        break;
                    }
                }
            }
            part.rounds = (!exits).then_some((rounds, conditions));
        }
    }

    fn hold_for_transactions(&mut self) {
        let now_s = self.now_s;
        let mut hold = |node: usize, holder, since_s: f64, writes: bool| {
            let node = &mut self.nodes[node];
            node.horizon.add(holder, Hold::pinned(since_s));
            if writes {
                node.writer_s = Some(node.oldest_running_s(now_s).min(since_s));
            }
        };
        for open in self.open_transactions.iter().filter(|open| open.until_s > now_s) {
            hold(open.node, Holder::Snapshot, open.xmin_s, open.writes);
        }
        for part in &mut self.parts {
            let subscription = &self.model.subscriptions[part.subscription];
            let is_in_big = part.has_leader
                && (part.feed.has_streamed_transaction() || part.feed.big_transaction_end(&self.ledger).is_some());
            part.big_transaction_s = is_in_big.then(|| part.big_transaction_s.unwrap_or(now_s));
            if let Some(since_s) = part.big_transaction_s {
                hold(subscription.to, Holder::Snapshot, since_s, true);
            }
            if let Some(since_s) = part.sync.oldest_copy_s() {
                hold(subscription.from, Holder::Copy, since_s, false);
                hold(subscription.to, Holder::Copy, since_s, true);
            }
        }
    }

    fn hold_for_standbys(&mut self) {
        let (now_s, calm_s) = (self.now_s, self.calm_s());
        for index in 0..self.replicas.len() {
            let standby = &self.model.standbys[index];
            let (node, settings) = (standby.of, &standby.settings);
            let replay_xmin_s = self.oldest_running_at(node, self.replicas[index].replayed_s);
            let primary_cleans = self.nodes[node].heaps.iter().any(|heap| self.rates[heap.columns.dead] > 0.0);

            let replica = &mut self.replicas[index];
            let cancelled = replica.settle_queries(now_s, primary_cleans, settings);
            let report_s = replica.report(now_s, calm_s, replay_xmin_s, settings);
            let change_s = replica.next_change_s(now_s, settings, &self.model.machine);
            if let Some(hold) = replica.feedback {
                self.nodes[node].horizon.add(Holder::Feedback, hold);
            }
            self.wake_at(report_s);
            self.wake_at(change_s);
            if cancelled {
                self.log(Subject::Standby(index), Kind::QueryCancelled);
            }
        }
    }

    /// `ApplyLauncherMain`: one slot serves the whole server, and its xmin is the oldest of the workers' horizons.
    fn hold_for_conflicts(&mut self) {
        let (now_s, calm_s) = (self.now_s, self.calm_s());
        let counts = |part: &Part| part.retains() && part.retry.shortage != Some(Pool::ConflictSlot);
        for part in self.parts.iter().filter(|part| counts(part)) {
            let node = &mut self.nodes[self.model.subscriptions[part.subscription].to];
            // `init_conflict_slot_xmin`.
            node.conflict_xmin_s.get_or_insert(node.oldest_running_s(now_s));
            node.conflict_xmin_frozen |= !part.has_leader;
        }
        for index in 0..self.parts.len() {
            let subscription = &self.model.subscriptions[self.parts[index].subscription];
            let runs_rounds = subscription.settings.retain_dead_tuples && self.parts[index].has_leader;
            let conditions = runs_rounds.then(|| self.conditions(index));
            let (part, node) = (&mut self.parts[index], &mut self.nodes[subscription.to]);
            let xmin_s = node.conflict_xmin_s.filter(|_| counts(part));

            part.hold = xmin_s.map(Hold::pinned);
            if let Some(conditions) = conditions {
                let mut rounds = part.rounds.take().map_or_else(|| Rounds::start(now_s, xmin_s), |(rounds, _)| rounds);
                let was_healthy = rounds.is_healthy();
                part.hold = rounds.hold(now_s, calm_s, self.options.phase_s, &conditions);
                self.has_used_phase |= was_healthy && !rounds.is_healthy();
                part.rounds = Some((rounds, conditions));
            }
            if let (Some(hold), Some(xmin_s)) = (part.hold, xmin_s) {
                let hold = if node.conflict_xmin_frozen { Hold::pinned(xmin_s) } else { hold.not_before(xmin_s) };
                node.horizon.add(Holder::ConflictSlot, hold);
            }
        }
    }

    fn conditions(&self, index: usize) -> Conditions {
        let (part, feed) = (&self.parts[index], &self.parts[index].feed);
        let subscription = &self.model.subscriptions[part.subscription];
        let (node, settings) = (&self.nodes[subscription.to], &self.model.nodes[subscription.to].settings);
        let idle = self.rates[self.layout.nodes[subscription.to].xids] == 0.0;
        // Apply commits without waiting, so its changes are flushed by the WAL writer or by the next local commit.
        let flush_s = settings.wal_writer_delay_s.min(1.0 / node.commits_per_s);
        // A busy worker looks at the flush position once per `wal_writer_delay`.
        let unnoticed_s = if feed.behind { 0.5 * settings.wal_writer_delay_s } else { 0.0 };
        let applies = feed.behind || feed.per_s(|stream| stream.cost.commits) > 0.0;
        let gap_s = feed.big_transaction_end(&self.ledger).map(|end| part.reaches_s(&self.ledger, end, f64::INFINITY));
        Conditions {
            rules: Rules {
                limit_s: subscription.settings.max_retention_duration_s,
                status_interval_s: settings.wal_receiver_status_interval_s,
                first_draft: settings.patches.retention_first_draft,
            },
            standing_xid_s: node.writer_s.or(idle.then_some(node.last_xid_s)),
            idle: idle && node.writer_s.is_none(),
            behind: feed.behind,
            syncing: !part.sync.is_over(),
            latency_s: subscription.settings.network_latency_s,
            in_flight_s: IN_FLIGHT_BYTES / feed.per_s(|stream| stream.cost.sent_bytes).abs(),
            flush_s: if applies { flush_s + unnoticed_s } else { 0.0 },
            gap_s: gap_s.unwrap_or(0.0),
        }
    }
}

impl Part {
    /// Runs `rounds` until one ends, if that is by `until_s`. The ledger stands at the start of the step.
    pub(super) fn next_outcome(
        &self,
        rounds: &mut Rounds,
        conditions: &Conditions,
        ledger: &Ledger,
        until_s: f64,
    ) -> Option<(f64, Outcome)> {
        rounds.advance(until_s, conditions, &|written_s| {
            let unwritten_s = (written_s - ledger.latest()[TIME]).max(0.0);
            let worked_s = self.reaches_s(ledger, ledger.find(TIME, written_s), until_s);
            (worked_s + unwritten_s * self.feed.load.slowest()).max(written_s + conditions.latency_s)
        })
    }
}
