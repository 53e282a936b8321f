//! The state of the world as figures. Each figure that is reported as a mean is given as its running total.

use super::World;
use super::holds::IN_FLIGHT_BYTES;
use super::part::{Part, Slot};
use crate::apply::Stream;
use crate::apply::cost::Unit;
use crate::horizon::Holder;
use crate::ledger::TIME;
use crate::output::{NodeReading, Reading, StandbyReading, SubscriptionReading, WorkloadReading};

const FIRST_XID: f64 = 1000.0;

impl World {
    pub(super) fn update_totals(&mut self) {
        let raise = |peak: &mut f64, value: f64| *peak = peak.max(value);
        let totals = &mut self.totals;
        totals.steps += 1;
        self.work += (1 + self.parts.len() + self.clients.len() + self.layout.width / 16) as u64;
        for (index, node) in self.nodes.iter().enumerate() {
            raise(&mut totals.peak_horizon_age_s[index], self.now_s - node.horizon.at(self.now_s));
            raise(&mut totals.peak_dead_versions[index], node.heaps.iter().map(|heap| heap.held).sum());
            raise(&mut totals.peak_retained_wal_bytes[index], node.retained_wal.bytes);
        }
        for (index, range) in self.part_ranges.iter().enumerate() {
            let (mut had_backlog, mut has_backlog) = (false, false);
            totals.commits[index] = 0.0;
            for part in self.parts[range.clone()].iter_mut() {
                totals.commits[index] += part.feed.done.commits;
                if part.slot != Slot::None {
                    let lag_s = part.lag_s(&self.ledger);
                    raise(&mut totals.peak_lag_txns[index], part.lag_txns(&self.ledger));
                    raise(&mut totals.peak_lag_s[index], lag_s);
                    had_backlog |= part.had_backlog;
                    part.had_backlog = lag_s > 0.0 && (part.feed.behind || part.slot == Slot::Lost);
                    has_backlog |= part.had_backlog;
                }
            }
            if had_backlog {
                totals.caught_up_s[index] = Some(self.now_s);
            }
            if has_backlog {
                totals.caught_up_s[index] = None;
            }
        }
    }

    pub fn read_workload(&self, index: usize) -> WorkloadReading {
        let clients = &self.clients[index];
        WorkloadReading {
            tps: self.totals.txns[index],
            latency_s: clients.latency_s,
            version_cost_s: clients.version_cost_s,
        }
    }

    pub fn read_node(&self, index: usize) -> NodeReading {
        let (node, columns, totals) = (&self.nodes[index], &self.layout.nodes[index], self.ledger.latest());
        let held_s = |holder| node.horizon.held_by(holder, self.now_s);
        let age_s = |holder| held_s(holder).map_or(0.0, |t_s| self.now_s - t_s);
        let horizon_s = node.horizon.at(self.now_s);
        let horizon = self.ledger.find(TIME, horizon_s);
        let dead = |column| totals[column] - self.ledger.at(horizon, column);
        let slots = self
            .parts
            .iter()
            .filter(|part| part.holds_slot() && self.model.subscriptions[part.subscription].from == index);
        let catalog_s = slots.map(|part| self.ledger.at(part.oldest_position(), TIME)).fold(horizon_s, f64::min);
        NodeReading {
            horizon_age_s: self.now_s - horizon_s,
            conflict_slot_age_s: age_s(Holder::ConflictSlot),
            feedback_age_s: age_s(Holder::Feedback),
            snapshot_age_s: age_s(Holder::Snapshot),
            copy_age_s: age_s(Holder::Copy),
            catalog_horizon_age_s: self.now_s - catalog_s,
            dead_versions: node.heaps.iter().map(|heap| dead(heap.columns.dead)).sum(),
            vacuumable_versions: node.heaps.iter().map(|heap| heap.vacuumable).sum(),
            table_bytes: node.table_bytes(),
            wal_bytes_per_s: totals[columns.wal],
            wal_position_bytes: totals[columns.wal],
            retained_wal_bytes: node.retained_wal.bytes,
            disk_used_bytes: node.disk_used.bytes,
            next_xid: FIRST_XID + totals[columns.xids],
            conflict_slot_xmin: held_s(Holder::ConflictSlot).map_or(0.0, |t_s| self.xid_at(index, t_s)),
            running: f64::from(!node.disk_full),
        }
    }

    pub fn read_standby(&self, index: usize) -> StandbyReading {
        let (replica, node) = (&self.replicas[index], self.model.standbys[index].of);
        let replay_lag_bytes = self.ledger.latest()[self.layout.nodes[node].wal] - replica.replayed_wal_bytes;
        let feedback_s = replica.feedback.map(|hold| hold.at(self.now_s));
        StandbyReading {
            replay_lag_s: if replay_lag_bytes > 0.0 { self.now_s - replica.replayed_s } else { 0.0 },
            replay_lag_bytes,
            feedback_age_s: feedback_s.map_or(0.0, |t_s| self.now_s - t_s),
            feedback_xmin: feedback_s.map_or(0.0, |t_s| self.xid_at(node, t_s)),
            retained_wal_bytes: self.standby_retained_wal_bytes(index),
            connected: f64::from(replica.connected),
            slot_lost: f64::from(replica.slot_lost),
        }
    }

    pub fn read_subscription(&self, index: usize) -> SubscriptionReading {
        let parts = self.parts[self.part_ranges[index].clone()].iter();
        let own_rows = |part: &Part| SubscriptionReading {
            filtered_rows: 0.0,
            pending_rows: self.pending(part, |stream| stream.cost.rows),
            ..self.read(part)
        };
        let together = |a: SubscriptionReading, b: SubscriptionReading| SubscriptionReading {
            applied_tps: a.applied_tps.min(b.applied_tps),
            capacity_tps: a.capacity_tps.min(b.capacity_tps),
            retaining: a.retaining.min(b.retaining),
            has_slot: a.has_slot.min(b.has_slot),
            commits_per_s: a.commits_per_s + b.commits_per_s,
            sent_bytes_per_s: a.sent_bytes_per_s + b.sent_bytes_per_s,
            leaders: a.leaders + b.leaders,
            parallel_workers: a.parallel_workers + b.parallel_workers,
            sync_workers: a.sync_workers + b.sync_workers,
            busy_workers: a.busy_workers + b.busy_workers,
            tables_pending: a.tables_pending + b.tables_pending,
            applied_rows: a.applied_rows + b.applied_rows,
            pending_rows: a.pending_rows + b.pending_rows,
            ..a.zip(&b, |_, a, b| a.max(b))
        };
        parts.map(own_rows).reduce(together).unwrap_or_default()
    }

    pub fn read_part(&self, subscription: usize, part: usize) -> SubscriptionReading {
        self.read(&self.parts[self.part_ranges[subscription].start + part])
    }

    fn read(&self, part: &Part) -> SubscriptionReading {
        let (ledger, feed, done) = (&self.ledger, &part.feed, part.feed.done);
        let published = |each: fn(&Stream) -> f64| -> f64 {
            feed.streams.iter().map(|stream| (ledger.latest()[stream.column] - stream.opening) * each(stream)).sum()
        };
        let exists = f64::from(part.slot != Slot::None);
        let lag_bytes = exists * part.lag_bytes(ledger);
        let is_apply_bound = part.has_leader && feed.load.apply >= feed.load.decode.max(feed.load.network);
        let (capacity_tps, version_cost_share) = self.capacity(part);
        SubscriptionReading {
            lag_txns: exists * part.lag_txns(ledger),
            lag_bytes,
            lag_s: exists * part.lag_s(ledger),
            unsent_bytes: lag_bytes - if is_apply_bound { IN_FLIGHT_BYTES.min(lag_bytes) } else { 0.0 },
            retained_wal_bytes: part.retained_wal_bytes(ledger),
            published_tps: published(txns),
            applied_tps: done.txns,
            commits_per_s: done.commits,
            sent_bytes_per_s: done.sent_bytes,
            capacity_tps: if part.has_leader { capacity_tps } else { 0.0 },
            apply_load: feed.load.apply,
            decode_load: feed.load.decode,
            network_load: feed.load.network,
            version_cost_share,
            leaders: f64::from(part.has_leader),
            parallel_workers: f64::from(part.parallel_workers),
            sync_workers: f64::from(part.sync.workers()),
            busy_workers: done.busy_s,
            retaining: f64::from(part.retains()),
            horizon_age_s: part.hold.map_or(0.0, |hold| self.now_s - hold.at(self.now_s)),
            tables_pending: part.sync.tables_pending() as f64,
            has_slot: exists,
            slot_lost: f64::from(part.slot == Slot::Lost),
            published_rows: published(|stream| stream.cost.published_rows),
            applied_rows: done.rows,
            filtered_rows: done.filtered_rows,
            pending_rows: self.pending(part, |stream| stream.cost.published_rows),
        }
    }

    fn pending(&self, part: &Part, each: fn(&Stream) -> f64) -> f64 {
        part.feed.streams.iter().map(|stream| (self.ledger.latest()[stream.column] - stream.taken) * each(stream)).sum()
    }

    /// Transactions a second that a part could apply, and the share of that time which dead versions take.
    ///
    /// The mix is what arrives, or with nothing arriving one of each kind.
    fn capacity(&self, part: &Part) -> (f64, f64) {
        let feed = &part.feed;
        let is_txns = |column| feed.streams.iter().any(|stream| stream.column == column && txns(stream) > 0.0);
        let arrives = feed.streams.iter().any(|stream| self.rates[stream.column] * txns(stream) > 0.0);
        let amount = |column| if arrives { self.rates[column] } else { f64::from(is_txns(column)) };
        let sum = |each: fn(&Stream) -> f64| feed.streams.iter().map(|s| amount(s.column) * each(s)).sum::<f64>();
        let ratio = |above: f64, below: f64| if below > 0.0 { above / below } else { 0.0 };
        (
            ratio(sum(txns), feed.work(amount).slowest()),
            ratio(sum(|stream| stream.versions_s), sum(|stream| stream.cpu_s + stream.cost.sleep_s)),
        )
    }

    fn xid_at(&self, node: usize, t_s: f64) -> f64 {
        (FIRST_XID + self.ledger.at_time(t_s, self.layout.nodes[node].xids)).floor()
    }
}

fn txns(stream: &Stream) -> f64 {
    f64::from(stream.unit == Unit::Transaction)
}
