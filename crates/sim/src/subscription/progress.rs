//! When apply will get somewhere, as seen from the start of a step.

use super::apply::Apply;
use super::worker::Worker;
use crate::ledger::{Ledger, Position, TIME};
use crate::model::Subscription;

pub(super) struct Progress<'a> {
    apply: &'a Apply,
    ledger: &'a Ledger,
    free_from_s: f64,
    latency_s: f64,
}

impl<'a> Progress<'a> {
    pub(super) fn new(apply: &'a Apply, worker: &Worker, subscription: &Subscription, ledger: &'a Ledger) -> Self {
        let (free_from_s, latency_s) = (worker.free_from_s(ledger.now_s()), subscription.settings.network_latency_s);
        Self { apply, ledger, free_from_s, latency_s }
    }

    /// When it will have applied all up to `goal`, if that is by `until_s`.
    pub(super) fn reaches_s(&self, goal: Position, until_s: f64) -> f64 {
        self.apply.reaches_s(self.ledger, goal, self.free_from_s, until_s)
    }

    /// The same for all that the publisher has written by a time, which may lie within the step.
    pub(super) fn applied_s(&self, written_s: f64, until_s: f64) -> f64 {
        let unwritten_s = (written_s - self.ledger.now_s()).max(0.0);
        let worked_s = self.reaches_s(self.ledger.find(TIME, written_s), until_s);
        (worked_s + unwritten_s * self.apply.load().slowest_s()).max(written_s + self.latency_s)
    }
}
