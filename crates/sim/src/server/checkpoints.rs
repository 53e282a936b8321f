//! When a node's checkpoints end, which is the only time that it gives up on a slot
//! (`InvalidateObsoleteReplicationSlots`).

use crate::model::NodeSettings;
use crate::output::Invalidation;
use crate::rounding::SAME_TIME_S;
use crate::timers::{Timer, Timers};

/// The limits past which a slot is invalidated.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SlotLimits {
    keep_bytes: Option<f64>,
    idle_s: Option<f64>,
}

impl SlotLimits {
    /// `None` where there is no limit.
    pub(crate) fn of(settings: &NodeSettings) -> Option<Self> {
        let (keep_bytes, idle_s) = (settings.slot_limit_bytes(), settings.idle_replication_slot_timeout_s);
        (keep_bytes.is_some() || idle_s > 0.0).then_some(Self { keep_bytes, idle_s: (idle_s > 0.0).then_some(idle_s) })
    }

    /// Why a checkpoint would now invalidate a slot (`DetermineSlotInvalidationCause`).
    pub(crate) fn broken(self, kept_bytes: f64, idle_since_s: Option<f64>, now_s: f64) -> Option<Invalidation> {
        if self.keep_bytes.is_some_and(|keep_bytes| kept_bytes > keep_bytes) {
            return Some(Invalidation::WalRemoved);
        }
        (now_s >= idle_since_s? + self.idle_s?).then_some(Invalidation::IdleTimeout)
    }

    pub(crate) fn schedule(self, idle_since_s: Option<f64>, timers: &mut Timers) {
        idle_since_s
            .zip(self.idle_s)
            .into_iter()
            .for_each(|(since_s, idle_s)| timers.set(Timer::Limit, since_s + idle_s));
    }
}

/// A run starts as a checkpoint begins. Checkpoints take no step unless a slot waits for one.
#[derive(Clone, Debug, Default)]
pub(super) struct Checkpoints {
    /// The intervals so far.
    cycles: f64,
    /// The number of intervals at the end of the checkpoint that will invalidate a slot.
    awaited: Option<f64>,
}

impl Checkpoints {
    pub(super) fn cycles(&self) -> f64 {
        self.cycles
    }

    /// Whether the awaited checkpoint has just ended.
    pub(super) fn has_ended(&mut self, interval_s: f64) -> bool {
        self.awaited.take_if(|end| (*end - self.cycles) * interval_s <= SAME_TIME_S).is_some()
    }

    /// Its writes are spread over `checkpoint_completion_target` of an interval, and old WAL goes after them.
    pub(super) fn await_next(&mut self, is_needed: bool, settings: &NodeSettings) {
        let spread = settings.checkpoint_completion_target;
        self.awaited = is_needed.then(|| self.awaited.unwrap_or((self.cycles - spread).floor() + 1.0 + spread));
    }

    pub(super) fn expect(&self, interval_s: f64, timers: &mut Timers) {
        if let Some(end) = self.awaited {
            timers.expect(Timer::Checkpoint, timers.now_s() + (end - self.cycles) * interval_s);
        }
    }

    pub(super) fn advance(&mut self, step_s: f64, interval_s: f64) {
        self.cycles += step_s / interval_s;
    }
}
