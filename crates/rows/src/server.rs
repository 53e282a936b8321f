//! One node: its table, its transaction ids, its WAL and whatever holds its horizon.

use crate::subscription::Subscription;
use crate::table::{Clash, Table};
use crate::wal::{Change, Record};
use crate::{Origin, Row, Session, Stamp, Text, Version, Write, Xid};

/// What keeps a node's horizon behind its newest transaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    /// `pg_conflict_detection`.
    ConflictSlot,
    OpenTransaction(Session),
}

#[derive(Clone, Debug)]
pub struct Server {
    pub(crate) table: Table,
    pub(crate) wal: Vec<Record>,
    pub(crate) changes_logged: usize,
    pub(crate) subscriptions: Vec<Subscription>,
    pub(crate) next_xid: Xid,
    /// The other session, with the xmin of its snapshot. A writer's own xid is the same number.
    pub(crate) session: Option<(Session, Xid)>,
    pub(crate) slot_xmin: Option<Xid>,
}

impl Server {
    pub(crate) fn new(first_xid: Xid) -> Self {
        let (wal, subscriptions) = (Vec::new(), Vec::new());
        Self {
            table: Table::default(),
            wal,
            changes_logged: 0,
            subscriptions,
            next_xid: first_xid,
            session: None,
            slot_xmin: None,
        }
    }

    /// Every version that is still in the table, oldest first.
    pub fn versions(&self) -> &[Version] {
        &self.table.versions
    }

    /// `SELECT * FROM t ORDER BY id`.
    pub fn rows(&self) -> Vec<&Row> {
        let mut rows: Vec<_> = self.versions().iter().filter(|v| v.is_live()).map(|version| &version.row).collect();
        rows.sort_unstable_by_key(|row| row.id);
        rows
    }

    /// The subscriptions that apply here.
    pub fn subscriptions(&self) -> &[Subscription] {
        &self.subscriptions
    }

    pub fn open_transaction(&self) -> Option<Session> {
        self.session.map(|(kind, _)| kind)
    }

    /// VACUUM may remove what older transactions deleted (`ComputeXidHorizons`).
    pub fn horizon(&self) -> (Xid, Option<Holder>) {
        let session = self.session.map(|(kind, xmin)| (xmin, Some(Holder::OpenTransaction(kind))));
        let slot = self.slot_xmin.map(|xmin| (xmin, Some(Holder::ConflictSlot)));
        session.into_iter().chain(slot).min_by_key(|&(xmin, _)| xmin).unwrap_or((self.next_xid, None))
    }

    /// `GetOldestActiveTransactionId`: a snapshot alone does not count.
    pub(crate) fn oldest_running(&self) -> Xid {
        match self.session {
            Some((Session::Write, xid)) => xid,
            _ => self.next_xid,
        }
    }

    /// Whether the slot's xmin is past every finished transaction.
    pub(crate) fn slot_is_current(&self) -> bool {
        let newest_is_running = self.oldest_running() + 1 == self.next_xid;
        self.slot_xmin.is_some_and(|xmin| xmin + Xid::from(newest_is_running) >= self.next_xid)
    }

    pub(crate) fn begin(&mut self, origin: Origin, at_s: f64, step: Option<usize>) -> Stamp {
        self.next_xid += 1;
        Stamp { xid: self.next_xid - 1, origin, at_s, step }
    }

    pub(crate) fn log(&mut self, record: Record) {
        self.changes_logged += record.changes.len();
        self.wal.push(record);
    }

    /// WAL that carries no change of `t`.
    pub(crate) fn log_other_work(&mut self, step: usize) {
        self.log(Record { step, is_local: true, changes: Vec::new() });
    }

    /// A transaction that changes no row of `t`, such as a catalog update.
    pub(crate) fn commit_other_work(&mut self, step: usize) {
        self.next_xid += 1;
        self.log_other_work(step);
    }

    /// A client's transaction. Returns the number of rows changed, or the server's error.
    pub(crate) fn commit(&mut self, writes: &[Write], at_s: f64, step: usize) -> Result<usize, String> {
        let stamp = self.begin(Origin::Local, at_s, Some(step));
        let mut changes = Vec::new();
        for (index, write) in writes.iter().enumerate() {
            match self.execute(write, stamp) {
                Ok(change) => changes.extend(change.map(|change| (index, change))),
                Err(refusal) => {
                    self.table.roll_back(stamp.xid);
                    return Err(refusal);
                }
            }
        }
        let count = changes.len();
        if count == 0 {
            // A transaction that writes nothing gets no xid.
            self.next_xid = stamp.xid;
        } else {
            self.log(Record { step, is_local: true, changes });
        }
        Ok(count)
    }

    fn execute(&mut self, write: &Write, stamp: Stamp) -> Result<Option<Change>, String> {
        match write {
            Write::Insert(values) => {
                let row = values.onto(None)?;
                self.table.insert(row.clone(), stamp).map_err(duplicate_key)?;
                Ok(Some(Change::Insert(row)))
            }
            Write::Update { id, set } => {
                let Some(old) = self.table.live(*id) else { return Ok(None) };
                let (id, row) = (old.row.id, set.onto(Some(&old.row))?);
                self.table.delete(id, stamp);
                self.table.insert(row.clone(), stamp).map_err(duplicate_key)?;
                let omits_v = set.v.is_none() && matches!(row.v, Some(Text::Toasted { .. }));
                let v = row.v.filter(|_| !omits_v);
                Ok(Some(Change::Update { id, row: Row { v, ..row }, omits_v }))
            }
            Write::Delete { id } => {
                let Some(id) = self.table.live(*id).map(|old| old.row.id) else { return Ok(None) };
                self.table.delete(id, stamp);
                Ok(Some(Change::Delete { id }))
            }
        }
    }
}

/// A client hears only of the first index that objects.
pub(crate) fn duplicate_key(clashes: Vec<Clash>) -> String {
    let Clash { index, key, .. } = &clashes[0];
    format!("duplicate key value violates unique constraint \"{index}\": Key {key} already exists.")
}
