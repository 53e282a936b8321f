//! Turns a throughput that is given as WAL into transactions.

use super::{Builder, HOUR_S};
use crate::Section;
use crate::draft::Part;
use crate::fields::{Key, subscription, workload};

impl Builder<'_> {
    /// Fixes the WAL of one transaction for each table set that gives it, or whose load or apply is given as WAL, so
    /// that the run writes and applies just that much.
    pub(super) fn state_wal(&mut self) {
        for set in 0..self.table_sets.len() {
            self.table_sets[set].stated_wal_bytes = self.stated_wal_bytes(set);
        }
    }

    fn stated_wal_bytes(&self, set: usize) -> Option<f64> {
        let (draft, tables) = (self.draft, &self.table_sets[set]);
        let writers = draft.workloads.iter().zip(&self.workload_sets).filter(|(_, its)| **its == set);
        let mut writers =
            writers.filter_map(|(part, _)| Some((part, draft.part(Section::Node, part.text(workload::NODE))?)));
        if let Some(bytes) = writers.clone().find_map(|(part, _)| part.get(workload::MEASURED_WAL)) {
            return Some(bytes);
        }
        let stated = writers.clone().find_map(|(part, node)| Some((self.first(part, workload::WAL_PER_HOUR)?, node)));
        if let Some((per_hour, node)) = stated {
            return Some(tables.wal_bytes_at_rate(per_hour / HOUR_S, &self.node_settings(node)));
        }
        let carriers = draft.subscriptions.iter().zip(&self.subscription_sets).filter(|(_, sets)| sets.contains(&set));
        let applied_per_hour =
            carriers.filter_map(|(part, _)| self.first(part, subscription::APPLY_WAL_PER_HOUR)).next()?;
        let (part, node) = writers.next()?;
        Some(match self.first(part, workload::RATE) {
            Some(tps) => tables.wal_bytes_at_tps(tps, &self.node_settings(node)),
            None => tables.wal_bytes_at_rate(applied_per_hour / HOUR_S, &self.node_settings(node)),
        })
    }

    /// The first value above zero that a part has, from the start or from an event.
    fn first(&self, part: &Part, key: Key<Option<f64>>) -> Option<f64> {
        part.get(key).filter(|&value| value > 0.0).or_else(|| {
            let changes = self.draft.events_in_time_order().into_iter().flat_map(|event| &event.changes);
            let own = changes
                .filter(|it| it.section == part.section && it.part == part.name && it.entry.field.key == key.name);
            own.filter_map(|change| change.entry.value.number()).find(|&value| value > 0.0)
        })
    }
}
