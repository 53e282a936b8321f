//! One subscription as the server sees it: a split is several of them.

use super::launcher::Retry;
use super::sync::Sync;
use crate::Model;
use crate::apply::Feed;
use crate::apply::cost::Unit;
use crate::horizon::Hold;
use crate::layout::Layout;
use crate::ledger::{Ledger, Position, TIME};
use crate::output::Subject;
use crate::rounds::{Conditions, Rounds};

/// Its slot on the publisher.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// The subscription could not be created, or was dropped.
    None,
    Held,
    Lost,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub subscription: usize,
    pub subject: Subject,
    pub slot: Slot,
    pub feed: Feed,
    /// Whether the feed must be configured anew.
    pub stale: bool,
    pub sync: Sync,

    pub has_leader: bool,
    pub parallel_workers: u32,
    pub retry: Retry,
    /// Until when a crash or an outage keeps its workers from running.
    pub failing_until_s: f64,
    /// When it began to apply the big transaction that it is in.
    pub big_transaction_s: Option<f64>,
    pub had_backlog: bool,

    /// `subretentionactive`.
    pub retention_active: bool,
    pub rounds: Option<(Rounds, Conditions)>,
    pub hold: Option<Hold>,
}

impl Part {
    pub fn new(index: usize, part: u32, model: &Model, layout: &Layout) -> Self {
        let subscription = &model.subscriptions[index];
        let mut feed = Feed::new(subscription, part, model, layout);
        feed.configure(subscription, 0, model, layout);
        Self {
            subscription: index,
            subject: Subject::Part { subscription: index, part: part as usize },
            slot: Slot::None,
            sync: Sync::new(subscription, &feed, model),
            feed,
            stale: false,
            has_leader: false,
            parallel_workers: 0,
            retry: Retry::default(),
            failing_until_s: 0.0,
            big_transaction_s: None,
            had_backlog: false,
            retention_active: subscription.settings.retain_dead_tuples,
            rounds: None,
            hold: None,
        }
    }

    pub fn holds_slot(&self) -> bool {
        self.slot == Slot::Held
    }

    /// Whether it counts towards the xmin of the conflict slot.
    pub fn retains(&self) -> bool {
        self.retention_active && self.slot != Slot::None
    }

    /// The oldest place that its slots, those of its table syncs too, still need.
    pub fn oldest_position(&self) -> Position {
        self.sync.slot_positions().fold(self.feed.cursor, f64::min)
    }

    pub fn retained_wal_bytes(&self, ledger: &Ledger) -> f64 {
        if !self.holds_slot() {
            return 0.0;
        }
        ledger.latest()[self.feed.wal_column] - ledger.at(self.oldest_position(), self.feed.wal_column)
    }

    pub fn lag_txns(&self, ledger: &Ledger) -> f64 {
        let streams = self.feed.streams.iter().filter(|stream| stream.unit == Unit::Transaction);
        streams.map(|stream| ledger.latest()[stream.column] - stream.taken).sum()
    }

    pub fn lag_bytes(&self, ledger: &Ledger) -> f64 {
        ledger.latest()[self.feed.wal_column] - self.feed.applied_wal_bytes
    }

    pub fn lag_s(&self, ledger: &Ledger) -> f64 {
        let waits = self.feed.streams.iter().any(|stream| ledger.latest()[stream.column] > stream.taken);
        if waits { ledger.latest()[TIME] - self.feed.applied_s } else { 0.0 }
    }

    /// When it will have applied all up to `goal`, if that is by `until_s`.
    pub fn reaches_s(&self, ledger: &Ledger, goal: Position, until_s: f64) -> f64 {
        // A step that was cut at this very time must find it again, however the subtraction rounds.
        const SLACK_S: f64 = 1e-6;
        let from_s = ledger.latest()[TIME].max(self.sync.leader_free_s);
        let budget_s = (until_s - from_s + SLACK_S).max(0.0);
        self.feed.time_to(ledger, goal, budget_s).map_or(f64::INFINITY, |work_s| from_s + work_s)
    }
}
