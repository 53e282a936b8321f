//! The two servers that a subscription joins.

use crate::output::Pool;
use crate::server::Primary;

pub(crate) struct Ends<'a> {
    pub publisher: &'a mut Primary,
    pub subscriber: &'a mut Primary,
}

impl Ends<'_> {
    /// What keeps a leader or a sync worker from starting.
    pub(super) fn shortage(&self, needs_slot: bool) -> Option<Pool> {
        let (subscriber, publisher) = (self.subscriber.pools(), self.publisher.pools());
        subscriber.worker_shortage().or(subscriber.origin_shortage()).or(publisher.sending_shortage(needs_slot))
    }

    /// Counts leader or sync workers as running, each with its walsender.
    pub(super) fn take_workers(&mut self, workers: u32, slots: u32) {
        self.subscriber.pools_mut().take_workers(workers);
        self.publisher.pools_mut().take_for_sending(workers, slots);
    }
}
