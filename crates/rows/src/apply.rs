//! The apply worker (`worker.c`, `apply_handle_insert_internal` and its siblings).

use crate::conflict::Witness;
use crate::table::Table;
use crate::wal::Record;
use crate::{Change, Conflict, ConflictType, Delivery, Event, Node, Origin, Outcome, Pause, Row, Stamp, World, Xid};

/// `wal_writer_delay`: apply commits asynchronously, and its commits reach the disk this much later.
const FLUSH_DELAY_S: f64 = 0.2;

impl World {
    /// Lets every worker apply what it can.
    pub(crate) fn replicate(&mut self) {
        // The second trip brings back what `origin = any` echoes. An update would go round for ever.
        for _trip in 0..2 {
            for node in [Node::Subscriber, Node::Publisher] {
                self.receive(node);
                let parts = 0..self.server(node).subscriptions.len();
                // One part of a split may clear the way for another.
                while parts.clone().filter(|&part| self.apply_arrived(node, part)).count() > 0 {}
            }
        }
    }

    fn receive(&mut self, node: Node) {
        let delivery = self.settings.delivery;
        let (server, source) = self.server_and_source(node);
        for subscription in server.subscriptions.iter_mut().filter(|subscription| subscription.pause.is_none()) {
            subscription.arrived = match delivery {
                Delivery::Automatic => source.wal.len(),
                Delivery::Manual => subscription.next_transaction(&source.wal, subscription.arrived),
            };
        }
    }

    /// Returns whether it got any further.
    fn apply_arrived(&mut self, node: Node, part: usize) -> bool {
        let subscription = &self.server(node).subscriptions[part];
        let (start, end) = (subscription.applied, subscription.arrived);
        subscription.pause != Some(Pause::Disable)
            && (start..end).take_while(|_| !self.is_too_large() && self.apply_next(node, part)).count() > 0
    }

    /// Returns whether the record is done with.
    fn apply_next(&mut self, node: Node, part: usize) -> bool {
        let now_s = self.now_s;
        let (server, source) = self.server_and_source(node);
        let subscription = &mut server.subscriptions[part];
        let record = &source.wal[subscription.applied];
        let (step, changes) = (record.step, subscription.sent(record));
        if !changes.is_empty() {
            let outcomes = if std::mem::take(&mut subscription.skips_next) {
                vec![Outcome::DiscardedBySkip; changes.len()]
            } else if let Some(outcomes) = self.apply_transaction(node, part, step, &changes) {
                outcomes
            } else {
                return false;
            };
            for ((index, change), outcome) in changes.into_iter().zip(outcomes) {
                self.note(node, Event::Received { part, step, index, change, outcome });
            }
            self.server_mut(node).subscriptions[part].flush_at_s.get_or_insert(now_s + FLUSH_DELAY_S);
        }
        let subscription = &mut self.server_mut(node).subscriptions[part];
        subscription.failed_change = None;
        subscription.applied += 1;
        true
    }

    /// `None` if it failed, in which case the worker has exited and will try again.
    fn apply_transaction(
        &mut self,
        node: Node,
        part: usize,
        step: usize,
        changes: &[(usize, Change)],
    ) -> Option<Vec<Outcome>> {
        let is_retry = self.server_mut(node).subscriptions[part].failed_change.take().is_some();
        self.launch_workers(node);
        let (now_s, current_step, tracks_commits) = (self.now_s, self.steps_done, self.settings.track_commit_timestamp);
        let server = self.server_mut(node);
        let stamp = server.begin(Origin::Subscription(part), now_s, Some(current_step));
        let horizon = server.subscriptions[part].horizon();
        let mut worker = Worker { table: &mut server.table, stamp, tracks_commits, horizon, step, logged: Vec::new() };
        let outcomes: Result<Vec<_>, usize> =
            changes.iter().map(|(index, change)| worker.apply(change).ok_or(*index)).collect();
        let logged = worker.logged;
        match &outcomes {
            Ok(outcomes) => {
                let applied = changes.iter().zip(outcomes).filter(|(_, outcome)| **outcome == Outcome::Applied);
                let changes = applied.map(|(change, _)| change.clone()).collect();
                server.log(Record { step, is_local: false, changes });
            }
            Err(index) => {
                server.table.roll_back(stamp.xid);
                server.subscriptions[part].failed_change = Some(*index);
                server.subscriptions[part].rounds = None;
                if is_retry {
                    // How often a real worker retries is a matter of timing, so only the first try leaves a trace.
                    server.table.versions.retain(|version| version.xmin.xid != stamp.xid);
                    server.next_xid = stamp.xid;
                }
            }
        }
        for conflict in logged {
            if !(is_retry && self.has_logged(node, part, &conflict)) {
                self.note(node, Event::Conflict { part, conflict });
            }
        }
        outcomes.ok()
    }

    fn has_logged(&self, node: Node, part: usize, new: &Conflict) -> bool {
        let detail = new.masked_detail();
        let own =
            self.journal().iter().rev().filter(|entry| entry.node == node).filter_map(|entry| match &entry.event {
                Event::Conflict { part: by, conflict } if *by == part => Some(conflict),
                _ => None,
            });
        own.take_while(|old| old.step == new.step)
            .any(|old| old.kind == new.kind && old.change == new.change && old.masked_detail() == detail)
    }
}

/// One try at one remote transaction.
struct Worker<'a> {
    table: &'a mut Table,
    stamp: Stamp,
    tracks_commits: bool,
    /// The worker's own horizon, while it retains.
    horizon: Option<Xid>,
    step: usize,
    logged: Vec<Conflict>,
}

impl Worker<'_> {
    /// `None` if the change raised an error.
    fn apply(&mut self, change: &Change) -> Option<Outcome> {
        match change {
            Change::Insert(row) => self.insert(row.clone(), ConflictType::InsertExists, change),
            Change::Update { id, row, omits_v } => {
                let Some(old) = self.delete(*id, ConflictType::UpdateOriginDiffers, change) else {
                    return Some(self.skip_update(*id, change));
                };
                let v = if *omits_v { old.v } else { row.v.clone() };
                self.insert(Row { v, ..*row }, ConflictType::UpdateExists, change)
            }
            Change::Delete { id } => {
                if self.delete(*id, ConflictType::DeleteOriginDiffers, change).is_some() {
                    return Some(Outcome::Applied);
                }
                self.log(ConflictType::DeleteMissing, change, Vec::new());
                Some(Outcome::Skipped)
            }
            Change::Truncate => {
                self.table.versions.clear();
                Some(Outcome::Applied)
            }
        }
    }

    /// `CheckAndReportConflict`.
    fn insert(&mut self, row: Row, kind: ConflictType, change: &Change) -> Option<Outcome> {
        let Err(clashes) = self.table.insert(row, self.stamp) else { return Some(Outcome::Applied) };
        let kind = if clashes.len() > 1 { ConflictType::MultipleUniqueConflicts } else { kind };
        let witnesses = clashes.into_iter().map(|clash| Witness {
            key: Some((clash.index, clash.key)),
            ..self.witness(clash.holder.xmin, Some(clash.holder.row))
        });
        self.log(kind, change, witnesses.collect());
        None
    }

    /// Ends the live version, if there is one, and returns its values.
    fn delete(&mut self, id: i32, origin_differs: ConflictType, change: &Change) -> Option<Row> {
        let old = self.table.live(id.into())?.clone();
        let writer = self.witness(old.xmin, Some(old.row.clone()));
        if self.is_someone_else(&writer) {
            self.log(origin_differs, change, vec![writer]);
        }
        self.table.delete(id, self.stamp);
        Some(old.row)
    }

    /// `FindDeletedTupleInLocalRel`. The two commit times are never compared.
    fn skip_update(&mut self, id: i32, change: &Change) -> Outcome {
        let removal = self.horizon.and_then(|horizon| self.table.last_removal(id, horizon, self.stamp.xid));
        match removal.map(|stamp| self.witness(stamp, None)).filter(|remover| self.is_someone_else(remover)) {
            Some(remover) => self.log(ConflictType::UpdateDeleted, change, vec![remover]),
            None => self.log(ConflictType::UpdateMissing, change, Vec::new()),
        }
        Outcome::Skipped
    }

    fn witness(&self, stamp: Stamp, row: Option<Row>) -> Witness {
        Witness { stamp, is_tracked: self.tracks_commits && stamp.xid != self.stamp.xid, row, key: None }
    }

    fn is_someone_else(&self, witness: &Witness) -> bool {
        witness.is_tracked && witness.stamp.origin != self.stamp.origin
    }

    fn log(&mut self, kind: ConflictType, change: &Change, witnesses: Vec<Witness>) {
        self.logged.push(Conflict { kind, step: self.step, change: change.clone(), witnesses });
    }
}
