//! A primary server: its horizon, tables, disk and limits.

use super::Answer;
use super::checkpoints::Checkpoints;
use super::disk::{Disk, Kept};
use super::heap::{Heap, Visit};
use super::horizon::{Hold, Horizon};
use super::pages::{Pages, Repriced};
use super::pools::Pools;
use super::transactions::Transactions;
use super::waits::{Waits, Writers};
use super::xids::Xids;
use crate::demand::DiskDemand;
use crate::journal::Journal;
use crate::ledger::{Catalog, Ledger, Row, TIME, TableColumns, Wal, row_at};
use crate::model::{HostId, Model, NodeId, NodeSettings, Server, Storage, Table};
use crate::output::{Holder, Kind, NodeReading, Subject};
use crate::rounding::{RELATIVE_ERROR, SAME_TIME_S, excess};
use crate::timers::{Timer, Timers};

/// About where the xids of a new cluster stand.
const FIRST_XID: f64 = 1000.0;

#[derive(Clone, Debug)]
pub(crate) struct Primary {
    id: NodeId,
    host: HostId,
    wal: Wal,
    settings: NodeSettings,
    is_up: bool,
    pools: Pools,
    transactions: Transactions,
    writers: Writers,
    waits: Waits,
    xids: Xids,
    /// When it last handed out an xid.
    last_xid_s: f64,

    horizon: Horizon,
    /// The xmin of `pg_conflict_detection`.
    conflict_xmin_s: Option<f64>,
    /// Whether a retaining subscription without a worker keeps that xmin where it is.
    conflict_slot_is_frozen: bool,
    /// The oldest transaction that has written and is still open.
    oldest_writer_s: Option<f64>,

    heaps: Vec<Heap>,
    vacuum_is_due: bool,
    disk: Disk,
    pages: Pages,
    checkpoints: Checkpoints,
}

impl Primary {
    /// Also enters the node's rows in the ledger's `first_row`.
    pub(crate) fn new(id: NodeId, model: &Model, catalog: &Catalog, first_row: &mut Row) -> Self {
        let mut heaps = Vec::new();
        for (set, columns) in catalog.sets_on(id).filter(|_| !catalog.is_consumer(id)) {
            let is_used = model.workloads.iter().any(|it| it.server == Server::Node(id.0) && it.table_set == set);
            let is_copied =
                model.subscriptions.iter().any(|it| it.to == id.0 && it.copy_data && it.table_sets.contains(&set));
            for (table, &columns) in model.table_sets[set].tables.iter().zip(&columns.tables) {
                first_row[columns.live] = if is_copied && !is_used { 0.0 } else { table.rows * f64::from(table.count) };
                heaps.push(Heap::new(columns, table, first_row[columns.live]));
            }
        }
        let settings = model.nodes[id.0].settings.clone();
        Self {
            id,
            host: model.host(Server::Node(id.0)),
            wal: catalog.wal(id),
            pools: Pools::empty(settings.limits),
            pages: Pages::new(id, catalog, &settings),
            checkpoints: Checkpoints::default(),
            settings,
            is_up: true,
            transactions: Transactions::default(),
            writers: Writers::default(),
            waits: Waits::default(),
            xids: Xids::default(),
            last_xid_s: 0.0,
            horizon: Horizon::opening(model.opening_age_s(id.0, false)),
            conflict_xmin_s: None,
            conflict_slot_is_frozen: false,
            oldest_writer_s: None,
            heaps,
            vacuum_is_due: false,
            disk: Disk::default(),
        }
    }

    /// Notes what the disk holds at the start, which `disk_free` does not count.
    pub(crate) fn open_disk(&mut self, retained_wal_bytes: f64) {
        self.disk = Disk::new(retained_wal_bytes, self.table_bytes());
    }

    pub(crate) fn id(&self) -> NodeId {
        self.id
    }

    pub(crate) fn host(&self) -> HostId {
        self.host
    }

    pub(crate) fn wal(&self) -> Wal {
        self.wal
    }

    pub(crate) fn settings(&self) -> &NodeSettings {
        &self.settings
    }

    pub(crate) fn is_up(&self) -> bool {
        self.is_up
    }

    /// Whether it hands out xids.
    pub(crate) fn accepts_writes(&self) -> bool {
        self.is_up && !self.xids.have_run_out()
    }

    /// Whether it is on its way to running out of xids, at these rates.
    pub(crate) fn xids_are_ageing(&self, rates: &Row) -> bool {
        self.xids.is_ageing(rates[self.wal.xids])
    }

    pub(crate) fn pages(&self) -> &Pages {
        &self.pages
    }

    pub(crate) fn waits(&self) -> &Waits {
        &self.waits
    }

    pub(crate) fn pools(&self) -> &Pools {
        &self.pools
    }

    pub(crate) fn pools_mut(&mut self) -> &mut Pools {
        &mut self.pools
    }

    pub(crate) fn empty_pools(&mut self) {
        self.pools = Pools::empty(self.settings.limits);
    }

    pub(crate) fn transactions(&self) -> &Transactions {
        &self.transactions
    }

    pub(crate) fn transactions_mut(&mut self) -> &mut Transactions {
        &mut self.transactions
    }

    pub(crate) fn horizon(&self) -> &Horizon {
        &self.horizon
    }

    /// Returns whether the change takes a restart.
    pub(crate) fn reload(&mut self, settings: NodeSettings) -> bool {
        let restarts = self.settings.limits != settings.limits || self.settings.patches != settings.patches;
        self.settings = settings;
        if restarts {
            self.transactions.abort();
        }
        restarts
    }

    pub(crate) fn vacuum(&mut self) {
        self.vacuum_is_due = true;
    }

    /// For the rows that a failed copy had written.
    pub(crate) fn roll_back(&mut self, table: TableColumns, rows: f64) {
        self.heaps.iter_mut().filter(|heap| heap.columns() == table).for_each(|heap| heap.roll_back(rows));
    }

    /// Whether the checkpoint of [`Self::await_checkpoint`] has just ended.
    pub(crate) fn checkpoint_has_ended(&mut self) -> bool {
        self.checkpoints.has_ended(self.pages.checkpoint_interval_s())
    }

    /// Says whether some slot is past a limit, so that the next checkpoint matters.
    pub(crate) fn await_checkpoint(&mut self, is_needed: bool) {
        self.checkpoints.await_next(is_needed && self.is_up, &self.settings);
    }

    /// Stops the server if its disk is full, or its writes if xids have run out, and starts them again.
    pub(crate) fn settle(&mut self, journal: &mut Journal) {
        self.xids.settle(Subject::Node(self.id.0), journal);
        let has_room = !self.disk.is_full(&self.settings);
        match (std::mem::replace(&mut self.is_up, has_room), has_room) {
            (true, false) => {
                journal.note(Subject::Node(self.id.0), Kind::DiskFull);
                self.transactions.abort();
            }
            (false, true) => journal.disturb(),
            (true, true) | (false, false) => {}
        }
    }

    /// Begins a step's holds with those of its own open transactions.
    pub(crate) fn renew_holds(&mut self, now_s: f64) {
        self.horizon.release_all(now_s);
        (self.oldest_writer_s, self.conflict_slot_is_frozen) = (None, false);
        for (holder, xmin_s) in self.transactions.holders(now_s) {
            self.horizon.add(holder, Hold::pinned(xmin_s));
            if holder == Holder::OpenTransaction {
                self.oldest_writer_s = Some(self.oldest_writer_s.unwrap_or(now_s).min(xmin_s));
            }
        }
    }

    pub(crate) fn hold(&mut self, holder: Holder, hold: Hold) {
        self.horizon.add(holder, hold);
    }

    /// For a transaction that has written, whose xid retention's rounds cannot pass either.
    pub(crate) fn hold_for_writer(&mut self, holder: Holder, xid_s: f64) {
        self.horizon.add(holder, Hold::pinned(xid_s));
        self.oldest_writer_s = Some(self.oldest_writer_s.map_or(xid_s, |oldest_s| oldest_s.min(xid_s)));
    }

    /// Makes sure that the conflict slot has an xmin (`init_conflict_slot_xmin`). A subscription with no worker keeps
    /// it from moving for all (`ApplyLauncherMain`).
    pub(crate) fn need_conflict_slot(&mut self, now_s: f64, has_worker: bool) {
        self.conflict_xmin_s.get_or_insert(self.oldest_writer_s.unwrap_or(now_s));
        self.conflict_slot_is_frozen |= !has_worker;
    }

    pub(crate) fn conflict_xmin_s(&self) -> Option<f64> {
        self.conflict_xmin_s
    }

    /// The oldest of the workers' horizons in this step, to which the slot's xmin has moved as the step began.
    pub(crate) fn conflict_slot_held_s(&self, t_s: f64) -> Option<f64> {
        self.horizon.held_by(is_conflict_slot, t_s)
    }

    pub(crate) fn conflict_slot_is_frozen(&self) -> bool {
        self.conflict_slot_is_frozen
    }

    pub(crate) fn oldest_writer_s(&self) -> Option<f64> {
        self.oldest_writer_s
    }

    pub(crate) fn last_xid_s(&self) -> f64 {
        self.last_xid_s
    }

    pub(crate) fn commits_per_s(&self) -> f64 {
        self.writers.commits_per_s
    }

    /// Its own clients that are inside a transaction which writes, on average.
    pub(crate) fn writers(&self) -> f64 {
        self.writers.busy
    }

    pub(crate) fn forget_clients(&mut self) {
        self.writers = Writers::default();
    }

    pub(crate) fn count_clients(&mut self, more: Writers) {
        self.writers.commits_per_s += more.commits_per_s;
        self.writers.busy += more.busy;
        self.writers.pacing += more.pacing;
        self.writers.spare += more.spare;
    }

    /// Whether it has disks or synchronous standbys to wait for, or waits that are left from when it had.
    pub(crate) fn has_waits(&self) -> bool {
        self.settings.storage != Storage::default() || self.settings.quorum.is_some() || !self.waits.are_none()
    }

    /// Brings its waits in line with the load. Returns the fraction by which they changed.
    pub(crate) fn settle_waits(&mut self, demand: DiskDemand, answer: Option<Answer>, step: f64) -> f64 {
        let of_disk = self.waits.settle_disk(demand, self.settings.storage);
        of_disk.max(self.waits.settle_remote(answer, self.writers, step, &self.settings))
    }

    pub(crate) fn forget_prices(&mut self) {
        self.pages.forget_prices();
    }

    /// Works out what its pages cost at these `rates`, and brings the WAL among them up to date.
    pub(crate) fn price_pages(
        &mut self,
        (totals, rates, tuples): (&Row, &mut Row, &Row),
        readers_tps: impl Fn(usize) -> f64,
        catalog: &Catalog,
    ) -> Repriced {
        let record_bytes_per_s = excess(rates[self.wal.bytes], self.pages.further_bytes(rates));
        let repriced =
            self.pages.price((totals, rates, tuples), record_bytes_per_s, readers_tps, &self.settings, catalog);
        rates[self.wal.bytes] = record_bytes_per_s + self.pages.further_bytes(rates);
        repriced
    }

    /// Whether rows die at these rates, so that pruning and VACUUM remove some.
    pub(crate) fn cleans_rows(&self, rates: &Row) -> bool {
        self.heaps.iter().any(|heap| rates[heap.columns().dead] > 0.0)
    }

    /// Enters what lookups will meet at `t_s`, if the ledger grows at `rates`: each table's live rows, and its dead
    /// versions that the horizon has not passed.
    pub(crate) fn count_tuples(&self, t_s: f64, ledger: &Ledger, rates: &Row, tuples: &mut Row) {
        let (totals, horizon_s) = (ledger.latest(), self.horizon.at(t_s));
        let total_at = |column, t_s: f64| totals[column] + rates[column] * (t_s - totals[TIME]);
        let past = (horizon_s < totals[TIME]).then(|| ledger.find(TIME, horizon_s));
        for heap in &self.heaps {
            let table = heap.columns();
            let removable = past.map_or_else(|| total_at(table.dead, horizon_s), |past| ledger.at(past, table.dead));
            tuples[table.dead] = (total_at(table.dead, t_s) - removable).max(0.0);
            tuples[table.live] = (total_at(table.live, t_s) - heap.aborted()).max(0.0);
        }
    }

    pub(crate) fn schedule(&self, journal: &Journal, timers: &mut Timers) {
        self.transactions.schedule(timers);
        let naptime_s = self.settings.autovacuum_naptime_s;
        if self.settings.autovacuum && !journal.is_too_fine(naptime_s) {
            timers.set(Timer::Autovacuum, (self.naps_by(journal.now_s()) + 1.0) * naptime_s);
        }
    }

    pub(crate) fn expect(&self, timers: &mut Timers) {
        if self.is_up {
            self.disk.expect(&self.settings, timers);
            self.xids.expect(timers);
            self.checkpoints.expect(self.pages.checkpoint_interval_s(), timers);
        }
    }

    /// Adds the WAL that the step's transactions wrote beyond their records, once all of them are in the ledger.
    pub(crate) fn write_page_images(&self, ledger: &mut Ledger) {
        let before = ledger.row(row_at(ledger.head()) - 1);
        let (bytes, least_bytes) =
            (self.pages.further_bytes(ledger.latest()) - self.pages.further_bytes(before), before[self.wal.bytes]);
        let total_bytes = &mut ledger.latest_mut()[self.wal.bytes];
        *total_bytes = least_bytes.max(*total_bytes + bytes);
    }

    /// Brings the tables and the disk up to the end of the step that began at `from_s`.
    pub(crate) fn advance(&mut self, from_s: f64, ledger: &Ledger, rates: &Row, kept: Kept) {
        let (now_s, naptime_s) = (ledger.now_s(), self.settings.autovacuum_naptime_s);
        let (step_s, last_visit_s) = (now_s - from_s, self.naps_by(now_s) * naptime_s);
        let visit = if std::mem::take(&mut self.vacuum_is_due) {
            Visit::Manual
        } else if self.settings.autovacuum && last_visit_s > from_s + SAME_TIME_S {
            Visit::Auto { gap: naptime_s / step_s, since: (now_s - last_visit_s).max(0.0) / step_s }
        } else {
            Visit::None
        };
        let horizon = ledger.find(TIME, self.horizon.at(now_s));
        for heap in &mut self.heaps {
            heap.advance(ledger.latest(), ledger.at(horizon, heap.columns().dead), visit, &self.settings);
        }
        self.conflict_xmin_s = self.conflict_slot_held_s(now_s);
        if rates[self.wal.xids] > 0.0 {
            self.last_xid_s = now_s;
        }
        let oldest_xid = ledger.at(horizon.min(kept.position), self.wal.xids);
        self.xids.advance(excess(ledger.latest()[self.wal.xids], oldest_xid), step_s);
        self.checkpoints.advance(step_s, self.pages.checkpoint_interval_s());
        self.disk.advance(kept, self.table_bytes(), step_s);
    }

    pub(crate) fn held_versions(&self) -> f64 {
        self.heaps.iter().map(Heap::held).sum()
    }

    /// The dead versions of a set's hottest table that the horizon has not passed, and that table.
    pub(crate) fn hottest_table<'a>(
        &self,
        set: usize,
        ledger: &Ledger,
        catalog: &'a Catalog,
    ) -> Option<(f64, &'a Table)> {
        let table = catalog.table_sets[set].hottest().filter(|_| !catalog.is_consumer(self.id))?;
        let dead = catalog.columns(self.id, set).tables[table].dead;
        let removable = ledger.at_time(self.horizon.at(ledger.now_s()), dead);
        Some((excess(ledger.latest()[dead], removable), &catalog.table_sets[set].tables[table]))
    }

    pub(crate) fn retained_wal_bytes(&self) -> f64 {
        self.disk.retained_wal_bytes()
    }

    /// With running totals in place of means. `catalog_xmin_s` is the oldest that its logical slots hold.
    pub(crate) fn reading(&self, ledger: &Ledger, rates: &Row, catalog_xmin_s: f64) -> NodeReading {
        let (totals, now_s) = (ledger.latest(), ledger.now_s());
        let age_s = |is_wanted: fn(Holder) -> bool| self.horizon.held_by(is_wanted, now_s).map_or(0.0, |s| now_s - s);
        let horizon_s = self.horizon.at(now_s);
        let horizon = ledger.find(TIME, horizon_s);
        let dead = |heap: &Heap| excess(totals[heap.columns().dead], ledger.at(horizon, heap.columns().dead));
        let conflict_xmin_s = self.conflict_slot_held_s(now_s);
        NodeReading {
            horizon_age_s: now_s - horizon_s,
            conflict_slot_age_s: age_s(is_conflict_slot),
            feedback_age_s: age_s(|holder| matches!(holder, Holder::Feedback(_) | Holder::StandbyQuery(_))),
            snapshot_age_s: age_s(|it| matches!(it, Holder::Snapshot | Holder::Apply(_) | Holder::OpenTransaction)),
            copy_age_s: age_s(|holder| matches!(holder, Holder::Copy(_))),
            catalog_horizon_age_s: now_s - horizon_s.min(catalog_xmin_s),
            dead_versions: self.heaps.iter().map(dead).sum(),
            vacuumable_versions: self.heaps.iter().map(Heap::vacuumable).sum(),
            table_bytes: self.table_bytes(),
            wal_bytes_per_s: totals[self.wal.bytes],
            wal_bytes_per_s_now: rates[self.wal.bytes],
            wal_position_bytes: totals[self.wal.bytes],
            retained_wal_bytes: self.disk.retained_wal_bytes(),
            disk_used_bytes: self.disk.used_bytes(),
            next_xid: FIRST_XID + totals[self.wal.xids],
            conflict_slot_xmin: conflict_xmin_s.map_or(0.0, |t_s| self.xid_at(ledger, t_s)),
            running: f64::from(self.is_up),
            accepts_writes: f64::from(self.accepts_writes()),
            xid_age: self.xids.age(),
            image_bytes_per_s: self.pages.image_bytes(rates),
            checkpoint_interval_s: self.pages.checkpoint_interval_s(),
            checkpoint_cycles: self.checkpoints.cycles(),
            reads_per_s: self.waits.reads_per_s(),
        }
    }

    /// The number of the xid that was handed out at a time.
    pub(crate) fn xid_at(&self, ledger: &Ledger, t_s: f64) -> f64 {
        (FIRST_XID + ledger.at_time(t_s, self.wal.xids)).floor()
    }

    fn table_bytes(&self) -> f64 {
        self.heaps.iter().map(Heap::bytes).sum()
    }

    /// How many times autovacuum has woken by a time.
    fn naps_by(&self, t_s: f64) -> f64 {
        (t_s / self.settings.autovacuum_naptime_s + RELATIVE_ERROR).floor()
    }
}

fn is_conflict_slot(holder: Holder) -> bool {
    matches!(holder, Holder::ConflictSlot(_) | Holder::FrozenConflictSlot(_))
}
