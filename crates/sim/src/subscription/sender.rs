//! The publisher's side of a subscription: its slot, and the walsender that decodes all WAL and sends what is published.

use super::cost::row_s;
use crate::ledger::Catalog;
use crate::model::Subscription;
use crate::output::Pool;

/// What the two sockets between a walsender and its worker hold: about what Linux gives a Unix socket. TCP holds more.
pub(super) const IN_FLIGHT_BYTES: f64 = 256.0 * 1024.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slot {
    /// `CREATE SUBSCRIPTION` failed for want of this.
    Refused(Pool),
    Held,
    Lost,
    Dropped,
}

impl Slot {
    pub(super) fn exists(self) -> bool {
        matches!(self, Self::Held | Self::Lost)
    }
}

/// The time that a byte takes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sender {
    /// For each byte of WAL, published or not.
    pub decode_byte_s: f64,
    /// For each byte that is sent.
    pub network_byte_s: f64,
}

impl Sender {
    pub(super) fn new(subscription: &Subscription, catalog: &Catalog) -> Self {
        let (settings, machine) = (&subscription.settings, &catalog.machine);
        // WAL that was applied at a measured rate was also decoded at that rate, or faster.
        let sets = subscription.table_sets.iter().map(|&set| &catalog.table_sets[set]);
        let measured = sets.filter(|set| settings.measured_apply.is_some() && set.changes() > 0.0);
        let measured_byte_s = measured.map(|set| row_s(set, subscription, machine) * set.changes() / set.wal_bytes());
        Self {
            decode_byte_s: measured_byte_s.fold(machine.decode_byte_ns * 1e-9, f64::min),
            network_byte_s: settings.network_bytes_per_s.map_or(0.0, |all| f64::from(subscription.split.parts) / all),
        }
    }
}
