//! The initial sync of a subscription's tables (`tablesync.c`).

use std::collections::VecDeque;

use super::apply::Apply;
use super::cost::{extra_row_s, row_s};
use super::ends::Ends;
use super::slot_wait::slot_wait_s;
use super::worker::{Retry, Worker};
use crate::journal::Journal;
use crate::ledger::{Catalog, Ledger, Position, Records, Row, Terms};
use crate::model::{NodeId, SplitBy, Subscription, SubscriptionId, SyncReuse};
use crate::output::{Kind, Pool, Subject, TableSync};
use crate::rounding::RELATIVE_ERROR;
use crate::server::Primary;
use crate::timers::{Timer, Timers};

/// Slot creation waits for the running transactions, then for those running by then (`SnapBuildFindSnapshot`).
const SLOT_WAITS: u8 = 2;

/// One table to copy.
#[derive(Clone, Copy, Debug)]
struct Target {
    portion: usize,
    table_set: usize,
    table: usize,
    /// Which of the `count` tables of its kind that this subscription copies.
    ordinal: u32,
    count: u32,
    /// Its fraction of the rows of all tables of its kind.
    share: f64,
}

#[derive(Clone, Debug)]
enum Stage {
    Slot { waits_left: u8 },
    Copy { since_s: f64, effects_per_s: Terms },
    CatchUp,
}

#[derive(Clone, Debug)]
struct Job {
    target: Target,
    /// Its number in the journal.
    record: usize,
    stage: Stage,
    until_s: f64,
    slot_position: Position,
    slot_ready_s: f64,
}

/// What a table sync works with.
pub(super) struct Site<'a> {
    pub subscription: &'a Subscription,
    pub apply: &'a mut Apply,
    pub leader: &'a mut Worker,
    pub ledger: &'a Ledger,
    pub catalog: &'a Catalog,
    pub journal: &'a mut Journal,
}

#[derive(Clone, Debug)]
pub(super) struct TableSyncs {
    subscription: SubscriptionId,
    part: usize,
    queue: VecDeque<Target>,
    jobs: Vec<Job>,
    tables_ready: usize,
    /// Workers that ended a table at this instant, by when each got its slot.
    just_ended: Vec<f64>,
    retry: Retry,
    /// What keeps the next table from starting, and else when the leader may try it.
    shortage: Option<Pool>,
    retry_at_s: Option<f64>,
    launched_s: f64,
}

impl TableSyncs {
    pub(super) fn new(id: SubscriptionId, part: usize, spec: &Subscription, apply: &Apply, catalog: &Catalog) -> Self {
        let mut queue = VecDeque::new();
        for (portion, of_set) in apply.portions().iter().enumerate().filter(|_| spec.copy_data) {
            let (table_set, tables) = (of_set.table_set, &catalog.table_sets[of_set.table_set].tables);
            for (table, (described, share)) in tables.iter().zip(&of_set.shares).enumerate() {
                let count = match spec.split.by {
                    SplitBy::Table => (f64::from(described.count) * share.rows - RELATIVE_ERROR).ceil() as u32,
                    SplitBy::Remainder | SplitBy::Range => described.count,
                };
                let share = share.rows / f64::from(count);
                queue.extend((0..count).map(|ordinal| Target { portion, table_set, table, ordinal, count, share }));
            }
        }
        Self {
            subscription: id,
            part,
            queue,
            jobs: Vec::new(),
            tables_ready: 0,
            just_ended: Vec::new(),
            retry: Retry::default(),
            shortage: None,
            retry_at_s: None,
            launched_s: 0.0,
        }
    }

    pub(super) fn workers(&self) -> u32 {
        self.jobs.len() as u32
    }

    pub(super) fn tables_pending(&self) -> usize {
        self.queue.len() + self.jobs.len()
    }

    pub(super) fn tables_ready(&self) -> usize {
        self.tables_ready
    }

    pub(super) fn is_over(&self) -> bool {
        self.tables_pending() == 0
    }

    pub(super) fn shortage(&self) -> Option<Pool> {
        self.shortage
    }

    pub(super) fn slot_positions(&self) -> impl Iterator<Item = Position> {
        self.jobs.iter().map(|job| job.slot_position)
    }

    /// The start of the oldest copy, which is one transaction on each side.
    pub(super) fn oldest_copy_s(&self) -> Option<f64> {
        self.copies().map(|(since_s, _)| since_s).reduce(f64::min)
    }

    /// Adds what the copies write in so many seconds.
    pub(super) fn add_writes(&self, row: &mut Row, seconds: f64) {
        self.copies().for_each(|(_, effects_per_s)| effects_per_s.add_to(row, seconds));
    }

    /// Takes each table whose stage has ended on to the next.
    pub(super) fn settle(&mut self, publisher: &Primary, site: &mut Site) {
        self.just_ended.clear();
        let now_s = site.journal.now_s();
        while let Some(due) = self.jobs.iter().position(|job| job.until_s <= now_s) {
            let mut job = self.jobs.remove(due);
            match (&job.stage, publisher.transactions().writers_end_s(now_s)) {
                (&Stage::Slot { waits_left: waits_left @ 1.. }, Some(end_s)) => {
                    (job.stage, job.until_s) = (Stage::Slot { waits_left: waits_left - 1 }, end_s);
                }
                (Stage::Slot { .. }, _) => job.begin_copy(site),
                (Stage::Copy { .. }, _) => job.begin_catch_up(site),
                (Stage::CatchUp, _) => {
                    self.make_ready(&job, site);
                    continue;
                }
            }
            self.jobs.push(job);
        }
    }

    /// `ProcessSyncingTablesForApply`.
    pub(super) fn launch(&mut self, ends: &mut Ends, site: &mut Site) {
        let settings = ends.subscriber.settings();
        let (most, interval_s) = (settings.max_sync_workers_per_subscription, settings.wal_retrieve_retry_interval_s);
        (self.shortage, self.retry_at_s) = (None, None);
        while site.leader.stall().is_none() && self.workers() < most {
            let Some(&target) = self.queue.front() else { return };
            self.shortage = ends.shortage(true);
            if !self.retry.attempt(site.journal.now_s(), self.shortage.is_none(), interval_s) {
                match self.shortage {
                    Some(pool) => self.retry.note_shortage(pool, self.subject(), site.journal),
                    None => self.retry_at_s = Some(self.retry.next_s()),
                }
                return;
            }
            // The interval spaces attempts on one table, so the next need not wait.
            self.retry.allow();
            self.queue.pop_front();
            ends.take_workers(1, 1);
            self.begin_table(target, ends, site);
        }
    }

    /// A copy that is cut short is done again from the start. A finished one is kept.
    pub(super) fn abandon(&mut self, journal: &mut Journal) {
        for job in std::mem::take(&mut self.jobs).into_iter().rev() {
            if matches!(job.stage, Stage::CatchUp) {
                self.jobs.push(job);
            } else {
                journal.table_sync(job.record).failed_s = Some(journal.now_s());
                self.queue.push_front(job.target);
            }
        }
    }

    pub(super) fn schedule(&self, timers: &mut Timers) {
        let due = self.jobs.iter().map(|job| job.until_s).chain(self.retry_at_s);
        due.for_each(|t_s| timers.set(Timer::TableSync, t_s));
    }

    fn subject(&self) -> Subject {
        Subject::Part { subscription: self.subscription.0, part: self.part }
    }

    fn copies(&self) -> impl Iterator<Item = (f64, &Terms)> {
        self.jobs.iter().filter_map(|job| match &job.stage {
            Stage::Copy { since_s, effects_per_s } => Some((*since_s, effects_per_s)),
            Stage::Slot { .. } | Stage::CatchUp => None,
        })
    }

    fn begin_table(&mut self, target: Target, ends: &Ends, site: &mut Site) {
        let (machine, now_s) = (&site.catalog.machine, site.journal.now_s());
        let last_slot_s = self.just_ended.pop();
        let reuse = last_slot_s.and(ends.subscriber.settings().patches.sync_reuse);
        let mut t_s = now_s;
        if reuse.is_none() {
            // The leader starts workers one by one (`WaitForReplicationWorkerAttach`), between its catch-ups.
            t_s = t_s.max(self.launched_s) + machine.sync_launch_ms * 1e-3;
            self.launched_s = t_s;
            site.leader.occupy_until(site.leader.free_from_s(now_s) + machine.sync_launch_ms * 1e-3);
        }
        if reuse != Some(SyncReuse::WorkerAndConnection) {
            t_s += machine.sync_connect_ms * 1e-3;
        }
        let (since_s, spread) = (last_slot_s.map(|slot_s| t_s - slot_s), machine.sync_spread_pct / 100.0);
        t_s += slot_wait_s(ends.publisher.writers(), ends.publisher.commits_per_s(), since_s, spread);

        let record = site.journal.add_table_sync(TableSync {
            subscription: self.subscription.0,
            part: self.part,
            table_set: target.table_set,
            table: target.table,
            ordinal: target.ordinal,
            started_s: now_s,
            copy_started_s: None,
            copy_finished_s: None,
            catch_up_started_s: None,
            ready_s: None,
            failed_s: None,
        });
        let stage = Stage::Slot { waits_left: SLOT_WAITS };
        self.jobs.push(Job {
            target,
            record,
            stage,
            until_s: t_s,
            slot_position: site.ledger.head(),
            slot_ready_s: t_s,
        });
    }

    fn make_ready(&mut self, job: &Job, site: &mut Site) {
        site.journal.table_sync(job.record).ready_s = Some(site.journal.now_s());
        site.apply.make_ready(job.target.portion, job.target.table, 1.0 / f64::from(job.target.count));
        self.tables_ready += 1;
        self.just_ended.push(job.slot_ready_s);
        if self.is_over() {
            site.journal.note(self.subject(), Kind::SyncFinished);
        }
    }
}

impl Job {
    /// `LogicalRepSyncTableStart`.
    fn begin_copy(&mut self, Site { subscription, ledger, catalog, journal, .. }: &mut Site) {
        let Target { table_set, table, share, .. } = self.target;
        let (publisher, subscriber, now_s) = (NodeId(subscription.from), NodeId(subscription.to), journal.now_s());
        let live = |node| catalog.columns(node, table_set).tables[table].live;
        let (table, settings) = (&catalog.table_sets[table_set].tables[table], &subscription.settings);
        let bytes = ledger.latest()[live(publisher)].max(0.0) * share * table.tuple_bytes();
        let link_bytes_per_s = settings.network_bytes_per_s.map(|all| all / f64::from(subscription.split.parts));
        let copy_s = bytes / settings.copy_bytes_per_s.min(link_bytes_per_s.unwrap_or(f64::INFINITY))
            + catalog.machine.sync_table_ms * 1e-3;

        let mut effects_per_s = Terms::default();
        if copy_s > 0.0 {
            // Rows inserted since the run began are counted as the leader passes them.
            effects_per_s.push(live(subscriber), table.rows * f64::from(table.count) * share / copy_s);
            catalog
                .wal(subscriber)
                .write(Records { row_bytes: bytes / copy_s, commits: 0.0, has_origin: true }, &mut effects_per_s);
        }
        self.stage = Stage::Copy { since_s: now_s, effects_per_s };
        (self.until_s, self.slot_position, self.slot_ready_s) = (now_s + copy_s, ledger.head(), now_s);
        journal.table_sync(self.record).copy_started_s = Some(now_s);
    }

    /// The worker decodes all WAL from its slot to the leader's position and applies its own table's changes, while the
    /// leader waits (`wait_for_table_state_change`).
    fn begin_catch_up(&mut self, Site { subscription, apply, leader, ledger, catalog, journal }: &mut Site) {
        let Target { portion, table_set, table, share, .. } = self.target;
        let (set, machine, now_s) = (&catalog.table_sets[table_set], &catalog.machine, journal.now_s());
        let (changes, row_s) = (set.tables[table].changes() * share, row_s(set, subscription, machine));
        let txn_s = changes * (row_s + extra_row_s(subscription, table_set, table)) + changes.min(1.0) * row_s;
        let wal_bytes = (ledger.at(apply.cursor(), apply.wal()) - ledger.at(self.slot_position, apply.wal())).max(0.0);
        let apply_s = apply.txns_since(ledger, self.slot_position, portion) * txn_s;
        let work_s = apply_s.max(wal_bytes * machine.decode_byte_ns * 1e-9);

        let start_s = leader.free_from_s(now_s);
        (self.stage, self.until_s) = (Stage::CatchUp, start_s + machine.sync_handshake_ms * 1e-3 + work_s);
        leader.occupy_until(self.until_s);
        let record = journal.table_sync(self.record);
        (record.copy_finished_s, record.catch_up_started_s) = (Some(now_s), Some(start_s));
    }
}
