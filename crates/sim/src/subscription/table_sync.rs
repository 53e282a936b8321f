//! The initial sync of a subscription's tables (`tablesync.c`).

use std::collections::VecDeque;

use super::apply::Apply;
use super::copy::{Copy, Rows};
use super::cost::{RowCosts, extra_row_s};
use super::ends::Ends;
use super::slot_wait::slot_wait_s;
use super::worker::{Retry, Worker};
use crate::journal::Journal;
use crate::ledger::{Catalog, Ledger, Position, Row, TableColumns};
use crate::model::{NodeId, Subscription, SubscriptionId, SyncReuse, Timeout};
use crate::output::{CopyFault, Kind, Pool, Subject, TableSync};
use crate::rounding::RELATIVE_ERROR;
use crate::server::SlotLimits;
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
    Slot {
        waits_left: u8,
    },
    Copy {
        since_s: f64,
        copy: Copy,
    },
    /// The rows are in. It waits for its indexes, and then for the leader.
    Copied,
    CatchUp,
}

#[derive(Clone, Debug)]
struct Job {
    target: Target,
    /// Its number in the journal.
    record: usize,
    stage: Stage,
    until_s: f64,
    /// `None` once its slot is lost.
    slot_position: Option<Position>,
    slot_ready_s: f64,
    started_s: f64,
    /// The timeout that will end this attempt. Until its copy begins, the timeout that ended the last attempt.
    times_out: Option<Timeout>,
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
    /// Tables that were copied but have lost their slots, and so can never catch up.
    tables_stranded: usize,
    /// Tables whose last try timed out, each with its timeout and the time from which it may be tried again.
    timed_out: VecDeque<(Target, Timeout, f64)>,
    has_failed: bool,
    /// What failed attempts wrote, kept until it is passed to the subscriber as dead rows.
    rolled_back: Vec<(TableColumns, f64)>,
    /// Workers that ended a table at this instant, by when each got its slot.
    just_ended: Vec<f64>,
    retry: Retry,
    /// What keeps the next table from starting, or otherwise when the leader may try it.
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
                let count = if spec.split.keeps_whole(described) {
                    (f64::from(described.count) * share.rows / spec.row_filter - RELATIVE_ERROR).ceil() as u32
                } else {
                    described.count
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
            tables_stranded: 0,
            timed_out: VecDeque::new(),
            has_failed: false,
            rolled_back: Vec::new(),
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
        self.queue.len() + self.timed_out.len() + self.jobs.len() + self.tables_stranded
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

    pub(super) fn fault(&self) -> Option<CopyFault> {
        if self.tables_stranded > 0 || self.jobs.iter().any(|job| job.slot_position.is_none()) {
            return Some(CopyFault::SlotLost);
        }
        let coming = self.jobs.iter().find_map(|job| job.times_out);
        coming.or(self.timed_out.front().map(|&(_, timeout, _)| timeout)).map(CopyFault::TimesOut)
    }

    pub(super) fn slot_positions(&self) -> impl Iterator<Item = Position> {
        self.jobs.iter().filter_map(|job| job.slot_position)
    }

    /// Since when each slot has been idle. No walsender uses it during the copy.
    pub(super) fn idle_since_s(&self) -> impl Iterator<Item = f64> {
        self.jobs.iter().filter_map(Job::idle_since_s)
    }

    /// Returns whether a slot is past a limit. If a checkpoint has just ended, such a slot is lost.
    pub(super) fn check_slots(
        &mut self,
        limits: SlotLimits,
        at_checkpoint: bool,
        kept_bytes: impl Fn(Position) -> f64,
        journal: &mut Journal,
    ) -> bool {
        let (subject, mut is_past) = (self.subject(), false);
        for job in self.jobs.iter_mut().filter(|job| !matches!(job.stage, Stage::CatchUp)) {
            let broken =
                job.slot_position.and_then(|at| limits.broken(kept_bytes(at), job.idle_since_s(), journal.now_s()));
            is_past |= broken.is_some() && !at_checkpoint;
            if let Some(cause) = broken.filter(|_| at_checkpoint) {
                job.slot_position = None;
                journal.table_sync(job.record).slot_lost_s = Some(journal.now_s());
                journal.note(subject, Kind::CopySlotLost(cause));
            }
        }
        is_past
    }

    /// The start of the oldest copy, which is one transaction on each side.
    pub(super) fn oldest_copy_s(&self) -> Option<f64> {
        self.copies().map(|(since_s, _)| since_s).reduce(f64::min)
    }

    /// Adds what the copies write in so many seconds.
    pub(super) fn add_writes(&self, row: &mut Row, seconds: f64) {
        self.copies().for_each(|(_, copy)| copy.effects_per_s.add_to(row, seconds));
    }

    /// Takes each table whose stage has ended on to the next.
    pub(super) fn settle(&mut self, ends: &Ends, site: &mut Site) {
        self.just_ended.clear();
        let (now_s, has_leader) = (site.journal.now_s(), site.leader.stall().is_none());
        let is_due = |job: &Job| job.until_s <= now_s && (has_leader || !matches!(job.stage, Stage::Copied));
        while let Some(due) = self.jobs.iter().position(is_due) {
            let mut job = self.jobs.remove(due);
            match (&job.stage, job.slot_position, ends.publisher.transactions().writers_end_s(now_s)) {
                (&Stage::Slot { waits_left: waits_left @ 1.. }, _, Some(end_s)) => {
                    (job.stage, job.until_s) = (Stage::Slot { waits_left: waits_left - 1 }, end_s);
                }
                (Stage::Slot { .. }, ..) => job.begin_copy(ends, site),
                (Stage::Copy { .. }, ..) if let Some(timeout) = job.times_out => {
                    let interval_s = ends.subscriber.settings().wal_retrieve_retry_interval_s;
                    self.timed_out.push_back((job.target, timeout, job.started_s + interval_s));
                    self.fail(&job, site.journal);
                    site.journal.note_at(now_s, self.subject(), Kind::CopyTimedOut(timeout));
                    self.has_failed = true;
                    continue;
                }
                (Stage::Copy { copy, .. }, ..) => {
                    site.journal.table_sync(job.record).copy_finished_s = Some(now_s);
                    (job.until_s, job.stage) = (now_s + copy.index_s, Stage::Copied);
                }
                (Stage::Copied, Some(slot_position), _) => job.begin_catch_up(slot_position, site),
                (Stage::Copied, None, _) => {
                    site.journal.table_sync(job.record).failed_s = Some(now_s);
                    (self.tables_stranded, self.has_failed) = (self.tables_stranded + 1, true);
                    continue;
                }
                (Stage::CatchUp, ..) => {
                    self.make_ready(&job, site);
                    continue;
                }
            }
            self.jobs.push(job);
        }
    }

    /// Whether a copy has raised an error since this was last asked.
    pub(super) fn take_failure(&mut self) -> bool {
        std::mem::take(&mut self.has_failed)
    }

    /// `ProcessSyncingTablesForApply`.
    pub(super) fn launch(&mut self, ends: &mut Ends, site: &mut Site) {
        self.rolled_back.drain(..).for_each(|(table, rows)| ends.subscriber.roll_back(table, rows));
        let (settings, now_s) = (ends.subscriber.settings(), site.journal.now_s());
        let (most, interval_s) = (settings.max_sync_workers_per_subscription, settings.wal_retrieve_retry_interval_s);
        (self.shortage, self.retry_at_s) = (None, None);
        while site.leader.stall().is_none() && self.workers() < most {
            let again = self.timed_out.front().filter(|(.., from_s)| *from_s <= now_s);
            let Some(&target) = again.map(|(target, ..)| target).or(self.queue.front()) else {
                self.retry_at_s = self.timed_out.front().map(|(.., from_s)| *from_s);
                return;
            };
            let last_timeout = again.map(|&(_, timeout, _)| timeout);
            self.shortage = ends.shortage(true);
            if !self.retry.attempt(now_s, self.shortage.is_none(), interval_s) {
                match self.shortage {
                    Some(pool) => self.retry.note_shortage(pool, self.subject(), site.journal),
                    None => self.retry_at_s = Some(self.retry.next_s()),
                }
                return;
            }
            // The interval spaces attempts on one table, so the next need not wait.
            self.retry.allow();
            if last_timeout.is_some() {
                self.timed_out.pop_front();
            } else {
                self.queue.pop_front();
            }
            ends.take_workers(1, 1);
            self.begin_table(target, last_timeout, ends, site);
        }
    }

    /// A copy that is cut short is done again from the start. A finished one is kept.
    pub(super) fn abandon(&mut self, journal: &mut Journal) {
        for job in std::mem::take(&mut self.jobs).into_iter().rev() {
            if matches!(job.stage, Stage::Copied | Stage::CatchUp) {
                self.jobs.push(job);
            } else {
                self.fail(&job, journal);
                self.queue.push_front(job.target);
            }
        }
    }

    /// `DROP SUBSCRIPTION` also ends the workers of finished copies, and drops their slots.
    pub(super) fn drop_all(&mut self, journal: &mut Journal) {
        self.abandon(journal);
        for job in std::mem::take(&mut self.jobs) {
            self.fail(&job, journal);
            self.queue.push_front(job.target);
        }
    }

    pub(super) fn schedule(&self, timers: &mut Timers) {
        let due = self.jobs.iter().map(|job| job.until_s).chain(self.retry_at_s);
        due.for_each(|t_s| timers.set(Timer::TableSync, t_s));
    }

    fn subject(&self) -> Subject {
        Subject::Part { subscription: self.subscription.0, part: self.part }
    }

    fn copies(&self) -> impl Iterator<Item = (f64, &Copy)> {
        self.jobs.iter().filter_map(|job| match &job.stage {
            Stage::Copy { since_s, copy, .. } => Some((*since_s, copy)),
            Stage::Slot { .. } | Stage::Copied | Stage::CatchUp => None,
        })
    }

    /// A try is one transaction, so all that it has copied is rolled back.
    fn fail(&mut self, job: &Job, journal: &mut Journal) {
        journal.table_sync(job.record).failed_s = Some(journal.now_s());
        if let Stage::Copy { since_s, copy, .. } = &job.stage {
            self.rolled_back.push((copy.columns, copy.rows_per_s * (journal.now_s() - since_s)));
        }
    }

    /// `last_timeout` is what ended its last try.
    fn begin_table(&mut self, target: Target, last_timeout: Option<Timeout>, ends: &Ends, site: &mut Site) {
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
            slot_lost_s: None,
            failed_s: None,
        });
        let stage = Stage::Slot { waits_left: SLOT_WAITS };
        self.jobs.push(Job {
            target,
            record,
            stage,
            until_s: t_s,
            slot_position: Some(site.ledger.head()),
            slot_ready_s: t_s,
            started_s: now_s,
            times_out: last_timeout,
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
    fn idle_since_s(&self) -> Option<f64> {
        self.slot_position
            .filter(|_| matches!(self.stage, Stage::Copy { .. } | Stage::Copied))
            .map(|_| self.slot_ready_s)
    }

    /// `LogicalRepSyncTableStart`.
    fn begin_copy(&mut self, ends: &Ends, Site { subscription, ledger, catalog, journal, .. }: &mut Site) {
        let (Target { table_set, table, share, .. }, now_s) = (self.target, journal.now_s());
        let live = catalog.columns(NodeId(subscription.from), table_set).tables[table].live;
        let (live_rows, described) = (ledger.latest()[live].max(0.0), &catalog.table_sets[table_set].tables[table]);
        let count = f64::from(described.count);
        let rows = Rows { scanned: live_rows / count, copied: live_rows * share, old: described.rows * count * share };
        let copy = Copy::new((table_set, table), rows, subscription, ends.subscriber.settings().storage, catalog);

        let timeout = ends.publisher.settings().copy_timeouts().find(|&(_, timeout_s)| timeout_s < copy.copy_s);
        self.times_out = timeout.map(|(timeout, _)| timeout);
        self.until_s = now_s + timeout.map_or(copy.copy_s, |(_, timeout_s)| timeout_s);
        (self.stage, self.slot_position, self.slot_ready_s) =
            (Stage::Copy { since_s: now_s, copy }, Some(ledger.head()), now_s);
        journal.table_sync(self.record).copy_started_s = Some(now_s);
    }

    /// The worker decodes all WAL from its slot to the leader's position and applies its own table's changes, while the
    /// leader waits (`wait_for_table_state_change`).
    fn begin_catch_up(
        &mut self,
        slot_position: Position,
        Site { subscription, apply, leader, ledger, catalog, journal }: &mut Site,
    ) {
        let Target { portion, table_set, table, share, .. } = self.target;
        let (set, machine, now_s) = (&catalog.table_sets[table_set], &catalog.machine, journal.now_s());
        let (changes, costs) = (set.tables[table].changes() * share, RowCosts::new(set, subscription, machine));
        let txn_s = share * costs.changes_s(&set.tables[table])
            + changes * extra_row_s(subscription, table_set, table)
            + changes.min(1.0) * costs.insert_s;
        let apply_s = apply.txns_since(ledger, slot_position, portion) * txn_s;
        let work_s = apply_s.max(apply.reread_s(ledger, slot_position));

        let start_s = leader.free_from_s(now_s);
        (self.stage, self.until_s) = (Stage::CatchUp, start_s + machine.sync_handshake_ms * 1e-3 + work_s);
        leader.occupy_until(self.until_s);
        journal.table_sync(self.record).catch_up_started_s = Some(start_s);
    }
}
