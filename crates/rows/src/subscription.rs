//! One subscription: what it is sent, and how far it has got.

use std::ops::Range;

use pghorizon_sim::retention::Retention;

use crate::names::named;
use crate::wal::{Change, Record};
use crate::{OriginFilter, Pause, Settings, SplitInto, Xid};

named!(
    /// What became of a replicated change.
    Outcome {
        Applied = "applied",
        /// A conflict was logged, the change dropped, and apply went on.
        Skipped = "skipped",
        /// It raises the error that apply is stuck on.
        Errored = "errored",
        /// It shares a transaction with an errored change.
        RolledBack = "rolled_back",
        /// It is queued behind a failing transaction.
        Blocked = "blocked",
        DiscardedBySkip = "discarded_by_skip",
        /// It has not arrived yet.
        Pending = "pending",
    }
);

/// A transaction that is committed on one node and not on the other.
#[derive(Clone, Debug, PartialEq)]
pub struct InFlight {
    pub step: usize,
    /// Each with its position in that step.
    pub changes: Vec<(usize, Change, Outcome)>,
}

#[derive(Clone, Debug)]
pub struct Subscription {
    name: String,
    /// Its publications have `WHERE (id % split = n)` for each of these.
    remainders: Range<i32>,
    settings: Settings,
    pub(crate) pause: Option<Pause>,
    pub(crate) retain_dead_tuples: bool,
    /// `subretentionactive`.
    pub(crate) retention_active: bool,
    /// The worker's rounds. There are none while it is disabled, failing or not retaining.
    pub(crate) rounds: Option<Retention<Xid>>,
    /// Positions in the other node's WAL: how much has arrived, is applied, and is safely on disk.
    pub(crate) arrived: usize,
    pub(crate) applied: usize,
    pub(crate) flushed: usize,
    pub(crate) flush_at_s: Option<f64>,
    /// The change of the next transaction that raised an error.
    pub(crate) failed_change: Option<usize>,
    pub(crate) skips_next: bool,
}

impl Subscription {
    /// The subscriptions of one node.
    pub(crate) fn all(settings: Settings) -> Vec<Self> {
        let new = |name, remainders| Self {
            name,
            remainders,
            settings,
            pause: None,
            retain_dead_tuples: settings.retain_dead_tuples,
            retention_active: settings.retain_dead_tuples,
            rounds: None,
            arrived: 0,
            applied: 0,
            flushed: 0,
            flush_at_s: None,
            failed_change: None,
            skips_next: false,
        };
        let split = settings.split as i32;
        if split == 1 || settings.split_into == SplitInto::Publications {
            return vec![new("s".into(), 0..split)];
        }
        (0..split).map(|part| new(format!("s{part}"), part..part + 1)).collect()
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its row filter, if the table is split.
    pub fn filter(&self) -> Option<String> {
        let (split, Range { start, end }) = (self.settings.split, &self.remainders);
        (split > 1).then(|| match end - start {
            1 => format!("id % {split} = {start}"),
            _ => format!("id % {split} = {start} to {}", end - 1),
        })
    }

    pub fn pause(&self) -> Option<Pause> {
        self.pause
    }

    pub fn is_stuck(&self) -> bool {
        self.failed_change.is_some()
    }

    pub fn retains_dead_tuples(&self) -> bool {
        self.retain_dead_tuples
    }

    /// Whether `max_retention_duration` has stopped retention.
    pub fn has_stopped_retaining(&self) -> bool {
        self.retain_dead_tuples && !self.retention_active
    }

    pub(crate) fn horizon(&self) -> Option<Xid> {
        self.rounds.as_ref()?.horizon()
    }

    /// SQL's `%` keeps the sign of the key, as Rust's does, so most negative keys match no part.
    pub(crate) fn takes(&self, id: i32) -> bool {
        self.remainders.contains(&(id % self.settings.split as i32))
    }

    /// What its walsender sends of a record (`pgoutput_origin_filter`, `pgoutput_row_filter`).
    pub(crate) fn sent(&self, record: &Record) -> Vec<(usize, Change)> {
        if !record.is_local && self.settings.origin == OriginFilter::None {
            return Vec::new();
        }
        let filter = |change: &Change| match change {
            Change::Update { id, row, .. } => match (self.takes(*id), self.takes(row.id)) {
                (true, true) => Some(change.clone()),
                (true, false) => Some(Change::Delete { id: *id }),
                // An omitted value has no old row to come from, and so becomes NULL.
                (false, true) => Some(Change::Insert(row.clone())),
                (false, false) => None,
            },
            _ => change.id().is_none_or(|id| self.takes(id)).then(|| change.clone()),
        };
        record.changes.iter().filter_map(|(index, change)| Some((*index, filter(change)?))).collect()
    }

    /// The position of the first record from `start` on that has something for it, or the end of the WAL.
    pub(crate) fn next_transaction(&self, wal: &[Record], start: usize) -> usize {
        (start..wal.len()).find(|&position| !self.sent(&wal[position]).is_empty()).unwrap_or(wal.len())
    }

    pub(crate) fn in_flight(&self, wal: &[Record]) -> Vec<InFlight> {
        let outcome = |is_first: bool, index: usize| match self.failed_change {
            None => Outcome::Pending,
            Some(_) if !is_first => Outcome::Blocked,
            Some(failed) if failed == index => Outcome::Errored,
            Some(_) => Outcome::RolledBack,
        };
        let transactions = wal[self.applied..].iter().enumerate().map(|(offset, record)| InFlight {
            step: record.step,
            changes: self.sent(record).into_iter().map(|(i, change)| (i, change, outcome(offset == 0, i))).collect(),
        });
        transactions.filter(|transaction| !transaction.changes.is_empty()).collect()
    }
}
