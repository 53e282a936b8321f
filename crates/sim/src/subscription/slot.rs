//! A subscription's slot on the publisher: what it has confirmed, and what it must be able to read again
//! (`LogicalConfirmReceivedLocation`, `LogicalIncreaseRestartDecodingForSlot`).

use crate::ledger::{Column, Ledger, Position, TIME};
use crate::output::{Pin, Pool};
use crate::server::Transactions;

/// `LOG_SNAPSHOT_INTERVAL_MS`. `restart_lsn` moves only to these records of the running transactions, and is taken to
/// trail by the whole of the time between them.
const RESTART_POINTS_APART_S: f64 = 15.0;
/// Holding `restart_lsn` back for less than this cannot be told from its ordinary delay.
const NOTABLE_PIN_S: f64 = 2.0 * RESTART_POINTS_APART_S;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SlotState {
    /// `CREATE SUBSCRIPTION` failed for want of this.
    Refused(Pool),
    Held,
    Lost,
    Dropped,
}

#[derive(Clone, Debug)]
pub(super) struct Slot {
    pub state: SlotState,
    /// The publisher's time at `confirmed_flush_lsn`, and at `catalog_xmin`.
    confirmed_s: f64,
    xmin_s: f64,
    restart: Position,
    pin: Option<Pin>,
    /// `inactive_since`.
    idle_since_s: Option<f64>,
}

impl Slot {
    pub(super) fn new(state: SlotState) -> Self {
        Self { state, confirmed_s: 0.0, xmin_s: 0.0, restart: 0.0, pin: None, idle_since_s: None }
    }

    /// `writer_s` is when the publisher's oldest open writer began.
    pub(super) fn open_at(&mut self, ledger: &Ledger, position: Position, writer_s: f64) {
        self.confirmed_s = ledger.at(position, TIME);
        self.xmin_s = self.confirmed_s.min(writer_s);
        self.restart = position.min(ledger.find(TIME, writer_s));
    }

    pub(super) fn exists(&self) -> bool {
        matches!(self.state, SlotState::Held | SlotState::Lost)
    }

    /// `restart_lsn`, while it keeps WAL.
    pub(super) fn restart(&self) -> Option<Position> {
        self.while_held(self.restart)
    }

    pub(super) fn confirmed_s(&self) -> Option<f64> {
        self.while_held(self.confirmed_s)
    }

    pub(super) fn xmin_s(&self) -> Option<f64> {
        self.while_held(self.xmin_s)
    }

    pub(super) fn pin(&self) -> Option<Pin> {
        self.while_held(self.pin?)
    }

    pub(super) fn idle_since_s(&self) -> Option<f64> {
        self.while_held(self.idle_since_s?)
    }

    pub(super) fn kept_bytes(&self, ledger: &Ledger, wal: Column) -> f64 {
        self.restart().map_or(0.0, |restart| ledger.latest()[wal] - ledger.at(restart, wal))
    }

    pub(super) fn note_use(&mut self, is_used: bool, now_s: f64) {
        self.idle_since_s = (!is_used).then(|| self.idle_since_s.unwrap_or(now_s));
    }

    /// Follows a worker that has applied all up to `applied_s`. `delay` is why it confirms late, and by how much.
    pub(super) fn confirm(
        &mut self,
        applied_s: f64,
        delay: Option<(Pin, f64)>,
        publisher: &Transactions,
        ledger: &Ledger,
    ) {
        self.confirmed_s = self.confirmed_s.max(applied_s - delay.map_or(0.0, |(_, delay_s)| delay_s));
        self.xmin_s = self.xmin_s.max(publisher.oldest_unconfirmed_at(self.confirmed_s));
        self.restart = self.restart.max(ledger.find(TIME, self.xmin_s - RESTART_POINTS_APART_S));
        let (late_s, open_s) = (applied_s - self.confirmed_s, self.confirmed_s - self.xmin_s);
        self.pin = match late_s.max(open_s) {
            ..=NOTABLE_PIN_S => None,
            _ if open_s > late_s => Some(Pin::OpenWriter),
            _ => delay.map(|(pin, _)| pin),
        };
    }

    fn while_held<T>(&self, value: T) -> Option<T> {
        (self.state == SlotState::Held).then_some(value)
    }
}
