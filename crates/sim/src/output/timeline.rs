//! What each component says of its own state, over time. The output interval has no effect on it.

use super::Pool;
use crate::model::{Link, NodeId, StandbyId, SubscriptionId, Timeout};

/// A value that changes at some instants. At such an instant it still has the old value, as a reading does.
#[derive(Clone, Debug, PartialEq)]
pub struct Timeline<T> {
    /// Each value with the time from which it holds. There is at least one.
    changes: Vec<(f64, T)>,
}

impl<T: Copy + PartialEq> Timeline<T> {
    pub(crate) fn new(first: T) -> Self {
        Self { changes: vec![(0.0, first)] }
    }

    /// Returns how many changes that made: 0 or 1.
    pub(crate) fn record(&mut self, from_s: f64, value: T) -> usize {
        if self.last() == value {
            return 0;
        }
        self.changes.pop_if(|(last_s, _)| *last_s >= from_s);
        if self.changes.last().is_none_or(|(_, last)| *last != value) {
            self.changes.push((from_s, value));
        }
        1
    }

    /// The value at a time.
    pub fn at(&self, t_s: f64) -> T {
        self.changes[self.place(t_s)].1
    }

    /// The value at the end.
    pub fn last(&self) -> T {
        self.changes[self.changes.len() - 1].1
    }

    /// The value at `t_s` and each later one, with the times at which they began.
    pub fn from(&self, t_s: f64) -> &[(f64, T)] {
        &self.changes[self.place(t_s)..]
    }

    fn place(&self, t_s: f64) -> usize {
        self.changes.partition_point(|(from_s, _)| *from_s < t_s).saturating_sub(1)
    }
}

/// Every timeline of a run. Each list is indexed as the model's parts are.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timelines {
    /// By subscription: the worst state among its apply workers.
    pub workers: Vec<Timeline<WorkerState>>,
    /// By subscription, then by part; empty for a subscription that is not split.
    pub parts: Vec<Vec<Timeline<WorkerState>>>,
    /// By subscription: its slowest stage, whether or not that is too slow.
    pub bottlenecks: Vec<Timeline<Bottleneck>>,
    /// By subscription: the limit that keeps an apply, sync or parallel worker from starting.
    pub shortages: Vec<Timeline<Option<Pool>>>,
    /// By subscription: what keeps its slot back besides its lag.
    pub pins: Vec<Timeline<Option<Pin>>>,
    /// By subscription: why a table's copy cannot end.
    pub copy_faults: Vec<Timeline<Option<CopyFault>>>,
    /// By node: whom its clients' commits wait for.
    pub awaited: Vec<Timeline<Option<Awaited>>>,
    /// By node: who holds its xmin horizon furthest back.
    pub holders: Vec<Timeline<Option<Holder>>>,
    /// By workload: the table of its set whose dead versions cost it most.
    pub costliest_tables: Vec<Timeline<Option<usize>>>,
    /// Each stretch of time in which throughput and contention did not converge, so that rates are approximate.
    pub unconverged_s: Vec<[f64; 2]>,
}

/// What a leader apply worker is doing, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WorkerState {
    /// It applies each change as that arrives.
    Current,
    /// It has a backlog, but of no more than a second and a round trip.
    Trailing,
    /// It has a backlog, and input is within its capacity.
    Draining,
    /// The same, but it is inside one big transaction, which all later ones wait for.
    InBigTransaction,
    /// Input is above its capacity.
    Overloaded,
    /// Some tables are still to be copied.
    Copying,
    /// It applies nothing.
    Stalled(Stall),
}

impl WorkerState {
    /// Whether it is applying, with all tables ready and no backlog to speak of.
    pub fn is_caught_up(self) -> bool {
        self <= Self::Trailing
    }

    /// Why it applies nothing, if that is so.
    pub fn stall(self) -> Option<Stall> {
        if let Self::Stalled(stall) = self { Some(stall) } else { None }
    }
}

/// Why a subscription applies nothing, from the least grave cause to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stall {
    /// The launcher waits for `wal_retrieve_retry_interval` to pass.
    Restarting,
    /// The worker cannot start, or the subscription could not be created.
    Starved(Pool),
    /// Its worker keeps failing.
    Crashed,
    /// The link to the publisher is cut.
    Outage,
    /// It waits for a lock on the subscriber.
    Locked,
    /// Its commit waits for the subscriber's own synchronous standby.
    CommitHangs,
    /// One transaction fails on every try, until its cause is fixed.
    Failing,
    /// One large transaction outlasts `wal_sender_timeout` on every try.
    TimingOut,
    /// The subscriber has run out of xids.
    NoXids,
    /// As `Failing`, and nobody is going to fix it.
    FailingForGood,
    /// `disable_on_error` has disabled it.
    DisabledByError,
    /// `ALTER SUBSCRIPTION … DISABLE`.
    Disabled,
    /// A checkpoint has invalidated its slot.
    SlotLost,
    /// The publisher or the subscriber has stopped.
    DiskFull(NodeId),
    /// `DROP SUBSCRIPTION`.
    Dropped,
}

impl Stall {
    /// Whether it ends with nobody's help.
    pub fn passes(self) -> bool {
        matches!(self, Self::Restarting | Self::Crashed | Self::Outage | Self::Locked | Self::Failing)
    }

    /// Whether only an event could end it.
    pub fn is_final(self) -> bool {
        self >= Self::FailingForGood
    }
}

/// What keeps a slot's `restart_lsn` behind what has been applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pin {
    /// A transaction on the publisher that had written and was still open there.
    OpenWriter,
    /// A consumer that gets too few changes to confirm.
    NoChanges,
    /// A worker that stays behind and gets no keepalive, so it never reports its position.
    NoKeepalives,
}

/// Why a table's copy cannot end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CopyFault {
    /// Each try outlasts this timeout of the publisher.
    TimesOut(Timeout),
    SlotLost,
}

/// Whom a commit waits for under synchronous replication.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Awaited {
    /// The slowest of those that must answer.
    Answer(Link),
    /// The same, and it is at full capacity, so commits queue for it.
    Queue(Link),
    /// Too few can answer, so commits hang.
    Nobody,
}

/// A stage that changes go through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bottleneck {
    /// The walsender.
    Decoding,
    /// The link's bandwidth.
    Network,
    /// The apply workers.
    Apply,
}

/// What keeps a node's xmin horizon back.
///
/// One holder can inherit its xmin from another, as a snapshot does from an open transaction. Of two that are equally
/// old, the later in this list is the cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    /// The initial copy of one of a subscription's tables, on either side.
    Copy(SubscriptionId),
    /// `pg_conflict_detection`, which waits for this subscription's round.
    ConflictSlot(SubscriptionId),
    /// The same slot, which cannot move while this subscription has no worker.
    FrozenConflictSlot(SubscriptionId),
    /// A standby's `hot_standby_feedback`.
    Feedback(StandbyId),
    /// The same, for a query that runs on the standby.
    StandbyQuery(StandbyId),
    /// A long query, or a transaction that keeps its snapshot.
    Snapshot,
    /// A big transaction that this subscription is applying.
    Apply(SubscriptionId),
    /// A local transaction that has written.
    OpenTransaction,
}
