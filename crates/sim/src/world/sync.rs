//! The initial sync of a part's tables (`tablesync.c`).

use std::collections::VecDeque;

use super::World;
use super::launcher::Retry;
use crate::Model;
use crate::apply::Feed;
use crate::apply::cost::{Unit, extra_row_s, row_s};
use crate::ledger::{Position, Terms};
use crate::model::{SplitBy, Subscription, SyncReuse};
use crate::output::{Kind, Subject, TableSync};

/// Slot creation waits for the running transactions, then for those running by then (`SnapBuildFindSnapshot`).
const SLOT_WAITS: u8 = 2;

#[derive(Clone, Copy, Debug)]
struct Ticket {
    portion: usize,
    table: usize,
    ordinal: u32,
}

#[derive(Clone, Debug)]
enum Stage {
    Slot { waits_left: u8 },
    Copy { since_s: f64, effects_per_s: Terms },
    CatchUp,
}

#[derive(Clone, Debug)]
struct Job {
    ticket: Ticket,
    /// Its entry in [`World::table_syncs`].
    record: usize,
    stage: Stage,
    until_s: f64,
    slot_position: Position,
    slot_ready_s: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Sync {
    queue: VecDeque<Ticket>,
    jobs: Vec<Job>,
    /// Workers that ended a table at this instant, by when each got its slot.
    just_ended: Vec<f64>,
    retry: Retry,
    launched_s: f64,
    /// The leader applies nothing while it starts a worker or waits for one to catch up.
    pub leader_free_s: f64,
}

impl Sync {
    pub fn new(subscription: &Subscription, feed: &Feed, model: &Model) -> Self {
        let mut sync = Self::default();
        for (index, portion) in feed.portions.iter().enumerate().filter(|_| subscription.copy_data) {
            for (table, (spec, share)) in
                model.table_sets[portion.table_set].tables.iter().zip(&portion.shares).enumerate()
            {
                let tables = tables_of_part(spec.count, share.rows, subscription);
                sync.queue.extend((0..tables).map(|ordinal| Ticket { portion: index, table, ordinal }));
            }
        }
        sync
    }

    pub fn workers(&self) -> u32 {
        self.jobs.len() as u32
    }

    pub fn tables_pending(&self) -> usize {
        self.queue.len() + self.jobs.len()
    }

    pub fn is_over(&self) -> bool {
        self.tables_pending() == 0
    }

    pub fn slot_positions(&self) -> impl Iterator<Item = Position> {
        self.jobs.iter().map(|job| job.slot_position)
    }

    /// The start of the oldest copy, which is one transaction on each side.
    pub fn oldest_copy_s(&self) -> Option<f64> {
        self.copies().map(|(since_s, _)| since_s).reduce(f64::min)
    }

    pub fn add_copies_to(&self, row: &mut [f64], seconds: f64) {
        self.copies().for_each(|(_, effects_per_s)| effects_per_s.add_to(row, seconds));
    }

    fn copies(&self) -> impl Iterator<Item = (f64, &Terms)> {
        self.jobs.iter().filter_map(|job| match &job.stage {
            Stage::Copy { since_s, effects_per_s } => Some((*since_s, effects_per_s)),
            Stage::Slot { .. } | Stage::CatchUp => None,
        })
    }
}

/// How many of `count` like tables a part subscribes to: all of them, unless whole tables were dealt out.
fn tables_of_part(count: u32, share: f64, subscription: &Subscription) -> u32 {
    match subscription.split.by {
        SplitBy::Table => (f64::from(count) * share - 1e-9).ceil() as u32,
        _ => count,
    }
}

impl World {
    pub(super) fn finish_sync_stages(&mut self) {
        for index in 0..self.parts.len() {
            self.parts[index].sync.just_ended.clear();
            while let Some(due) = self.parts[index].sync.jobs.iter().position(|job| job.until_s <= self.now_s) {
                let job = self.parts[index].sync.jobs.remove(due);
                match job.stage {
                    Stage::Slot { waits_left } => self.begin_copy(index, job, waits_left),
                    Stage::Copy { .. } => self.begin_catch_up(index, job),
                    Stage::CatchUp => self.make_ready(index, &job),
                }
            }
        }
    }

    /// `ProcessSyncingTablesForApply`.
    pub(super) fn launch_syncs(&mut self, index: usize) {
        let settings = &self.model.nodes[self.subscription_of(index).to].settings;
        let (most, interval_s) = (settings.max_sync_workers_per_subscription, settings.wal_retrieve_retry_interval_s);
        while self.parts[index].has_leader && self.parts[index].sync.workers() < most {
            let Some(&ticket) = self.parts[index].sync.queue.front() else { break };
            let shortage = self.shortage(index, true);
            let retry = &mut self.parts[index].sync.retry;
            if let Err(next_s) = retry.attempt(self.now_s, shortage.is_none(), interval_s) {
                if let Some(pool) = shortage.filter(|&pool| retry.shortage.replace(pool) != Some(pool)) {
                    self.log(self.parts[index].subject, Kind::Starved(pool));
                }
                self.wake_at(next_s);
                break;
            }
            // The interval spaces attempts on one table, so the next need not wait.
            retry.succeed();
            self.parts[index].sync.queue.pop_front();
            self.take_worker(index, 1, 1);
            self.begin_table(index, ticket);
        }
        let sync = &self.parts[index].sync;
        self.wake_at(sync.jobs.iter().map(|job| job.until_s).fold(f64::INFINITY, f64::min));
    }

    /// A copy that is cut short is done again from the start. A finished one is kept.
    pub(super) fn abandon_syncs(&mut self, index: usize) {
        for job in std::mem::take(&mut self.parts[index].sync.jobs).into_iter().rev() {
            let sync = &mut self.parts[index].sync;
            if matches!(job.stage, Stage::CatchUp) {
                sync.jobs.push(job);
            } else {
                self.table_syncs[job.record].failed_s = Some(self.now_s);
                sync.queue.push_front(job.ticket);
            }
        }
    }

    fn subscription_of(&self, index: usize) -> &Subscription {
        &self.model.subscriptions[self.parts[index].subscription]
    }

    fn begin_table(&mut self, index: usize, ticket: Ticket) {
        let (part, machine) = (&mut self.parts[index], &self.model.machine);
        let subscription = &self.model.subscriptions[part.subscription];
        let last_slot_s = part.sync.just_ended.pop();
        let reuse = last_slot_s.and(self.model.nodes[subscription.to].settings.patches.sync_reuse);
        let mut t_s = self.now_s;
        if reuse.is_none() {
            // The leader starts workers one by one (`WaitForReplicationWorkerAttach`), between its catch-ups.
            t_s = t_s.max(part.sync.launched_s) + machine.sync_launch_ms * 1e-3;
            part.sync.launched_s = t_s;
            part.sync.leader_free_s = part.sync.leader_free_s.max(self.now_s) + machine.sync_launch_ms * 1e-3;
        }
        if reuse != Some(SyncReuse::WorkerAndConnection) {
            t_s += machine.sync_connect_ms * 1e-3;
        }
        let publisher = &self.nodes[subscription.from];
        let since_s = last_slot_s.map(|slot_s| t_s - slot_s);
        t_s += slot_wait_s(publisher.writers, publisher.commits_per_s, since_s, machine.sync_spread_pct / 100.0);

        let Subject::Part { subscription, part: number } = part.subject else { return };
        part.sync.jobs.push(Job {
            ticket,
            record: self.table_syncs.len(),
            stage: Stage::Slot { waits_left: SLOT_WAITS },
            until_s: t_s,
            slot_position: self.ledger.head(),
            slot_ready_s: t_s,
        });
        self.table_syncs.push(TableSync {
            subscription,
            part: number,
            table_set: part.feed.portions[ticket.portion].table_set,
            table: ticket.table,
            ordinal: ticket.ordinal,
            started_s: self.now_s,
            copy_started_s: None,
            copy_finished_s: None,
            catch_up_started_s: None,
            ready_s: None,
            failed_s: None,
        });
    }

    /// `LogicalRepSyncTableStart`.
    fn begin_copy(&mut self, index: usize, mut job: Job, waits_left: u8) {
        let subscription = self.subscription_of(index);
        if let Some(end_s) = self.writers_end_s(subscription.from).filter(|_| waits_left > 0) {
            (job.stage, job.until_s) = (Stage::Slot { waits_left: waits_left - 1 }, end_s);
            return self.parts[index].sync.jobs.push(job);
        }
        let portion = &self.parts[index].feed.portions[job.ticket.portion];
        let table = &self.model.table_sets[portion.table_set].tables[job.ticket.table];
        let live = |node| self.layout.set(node, portion.table_set).tables[job.ticket.table].live;
        let share = self.share_of_one_table(index, job.ticket);
        let bytes = self.ledger.latest()[live(subscription.from)].max(0.0) * share * table.tuple_bytes();
        let settings = &subscription.settings;
        let link_bytes_per_s = settings.network_bytes_per_s.map(|all| all / f64::from(subscription.split.parts));
        let copy_s = bytes / settings.copy_bytes_per_s.min(link_bytes_per_s.unwrap_or(f64::INFINITY))
            + self.model.machine.sync_table_ms * 1e-3;

        let mut effects_per_s = Terms::default();
        if copy_s > 0.0 {
            // Rows inserted since the run began are counted as the leader passes them.
            effects_per_s.push(live(subscription.to), table.rows * f64::from(table.count) * share / copy_s);
            effects_per_s.push(self.layout.nodes[subscription.to].wal, bytes / copy_s);
        }
        job.stage = Stage::Copy { since_s: self.now_s, effects_per_s };
        (job.until_s, job.slot_position, job.slot_ready_s) = (self.now_s + copy_s, self.ledger.head(), self.now_s);
        self.table_syncs[job.record].copy_started_s = Some(self.now_s);
        self.parts[index].sync.jobs.push(job);
    }

    /// The worker decodes all WAL from its slot to the leader's position and applies its own table's changes, while the
    /// leader waits (`wait_for_table_state_change`).
    fn begin_catch_up(&mut self, index: usize, mut job: Job) {
        let (subscription, machine, feed) = (self.subscription_of(index), &self.model.machine, &self.parts[index].feed);
        let table_set = feed.portions[job.ticket.portion].table_set;
        let set = &self.model.table_sets[table_set];
        let since_slot =
            |column| (self.ledger.at(feed.cursor, column) - self.ledger.at(job.slot_position, column)).max(0.0);
        let streams = feed.streams.iter().filter(|s| s.portion == job.ticket.portion && s.unit == Unit::Transaction);
        let txns: f64 = streams.map(|stream| since_slot(stream.column)).sum();
        let changes = set.tables[job.ticket.table].changes() * self.share_of_one_table(index, job.ticket);
        let row_s = row_s(set, subscription, machine);
        let txn_s =
            changes * (row_s + extra_row_s(subscription, table_set, job.ticket.table)) + changes.min(1.0) * row_s;
        let work_s = (txns * txn_s).max(since_slot(feed.wal_column) * machine.decode_byte_ns * 1e-9);

        let sync = &mut self.parts[index].sync;
        let start_s = self.now_s.max(sync.leader_free_s);
        sync.leader_free_s = start_s + self.model.machine.sync_handshake_ms * 1e-3 + work_s;
        (job.stage, job.until_s) = (Stage::CatchUp, sync.leader_free_s);
        let record = &mut self.table_syncs[job.record];
        record.copy_finished_s = Some(self.now_s);
        record.catch_up_started_s = Some(start_s).filter(|&t_s| t_s <= self.model.duration_s);
        sync.jobs.push(job);
    }

    fn make_ready(&mut self, index: usize, job: &Job) {
        self.table_syncs[job.record].ready_s = Some(self.now_s);
        let tables = self.like_tables(index, job.ticket);
        let part = &mut self.parts[index];
        part.feed.portions[job.ticket.portion].ready[job.ticket.table] += 1.0 / tables;
        part.stale = true;
        part.sync.just_ended.push(job.slot_ready_s);
        if part.sync.is_over() {
            self.disturbed_s = self.now_s;
            self.log(self.parts[index].subject, Kind::SyncFinished);
        }
    }

    /// The number of tables like this one that the part syncs.
    fn like_tables(&self, index: usize, ticket: Ticket) -> f64 {
        let portion = &self.parts[index].feed.portions[ticket.portion];
        let count = self.model.table_sets[portion.table_set].tables[ticket.table].count;
        f64::from(tables_of_part(count, portion.shares[ticket.table].rows, self.subscription_of(index)))
    }

    /// The fraction of all the like tables' rows that one sync handles.
    fn share_of_one_table(&self, index: usize, ticket: Ticket) -> f64 {
        self.parts[index].feed.portions[ticket.portion].shares[ticket.table].rows / self.like_tables(index, ticket)
    }
}

/// How long a new slot waits for a publisher on which `writers` are inside a transaction.
///
/// It waits twice for the last of them to end, which comes to one transaction with one client and nearly two with many.
/// A worker that got its previous slot at a gap, `since_s` ago, is in step with the client, and waits out a whole
/// number of transactions from then.
fn slot_wait_s(writers: f64, commits_per_s: f64, since_s: Option<f64>, spread: f64) -> f64 {
    if commits_per_s == 0.0 {
        return 0.0;
    }
    let (length_s, crowd) = (writers / commits_per_s, writers.max(1.0));
    let to_gap = since_s.map_or(1.0, |since_s| mean_ceiling(since_s / length_s, spread) - since_s / length_s);
    let for_the_others = 2.0 * crowd / (crowd + 1.0) - 1.0;
    writers.min(1.0) * length_s * (to_gap.clamp(0.0, 1.0) + for_the_others)
}

/// The mean of the next whole number, over values that lie evenly within `spread` of `middle`.
fn mean_ceiling(middle: f64, spread: f64) -> f64 {
    let area = |value: f64| (value.floor() + 1.0) * (value - 0.5 * value.floor());
    let half = middle * spread.min(1.0);
    if half > 1e-6 { (area(middle + half) - area(middle - half)) / (2.0 * half) } else { middle.floor() + 1.0 }
}
