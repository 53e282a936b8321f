//! The size of a table on one node, under pruning and VACUUM.

use crate::ledger::{Row, TableColumns};
use crate::model::{NodeSettings, Table};

/// The share of a page that pruning keeps reusing without VACUUM (`pruneheap.c`, `heap_page_prune_opt`).
const PRUNED_SHARE: f64 = 0.1;

#[derive(Clone, Debug)]
pub(crate) struct Heap {
    columns: TableColumns,
    stored_bytes: f64,
    count: f64,
    /// The share of dead versions that deletes leave. No later update of the row reuses their space.
    deleted_share: f64,
    /// Dead versions that the horizon has passed so far.
    released: f64,
    /// Dead versions that the horizon has not passed.
    held: f64,
    vacuumable: f64,
    /// Rows that the ledger counts as live, but whose transaction was rolled back.
    aborted: f64,
    /// Versions that the file has room for. It never shrinks.
    room: f64,
}

/// The visits that VACUUM pays during one step.
#[derive(Clone, Copy)]
pub(crate) enum Visit {
    None,
    Manual,
    /// Autovacuum's visits are `gap` of the step apart, and the last was `since` of the step before its end.
    Auto {
        gap: f64,
        since: f64,
    },
}

impl Heap {
    pub(crate) fn new(columns: TableColumns, table: &Table, live_rows: f64) -> Self {
        let dead = table.updates + table.deletes;
        Self {
            columns,
            stored_bytes: table.stored_bytes(),
            count: f64::from(table.count),
            deleted_share: if dead > 0.0 { table.deletes / dead } else { 0.0 },
            released: 0.0,
            held: 0.0,
            vacuumable: 0.0,
            aborted: 0.0,
            room: live_rows,
        }
    }

    pub(crate) fn columns(&self) -> TableColumns {
        self.columns
    }

    pub(crate) fn held(&self) -> f64 {
        self.held
    }

    pub(crate) fn vacuumable(&self) -> f64 {
        self.vacuumable
    }

    pub(crate) fn bytes(&self) -> f64 {
        self.room * self.stored_bytes
    }

    pub(crate) fn aborted(&self) -> f64 {
        self.aborted
    }

    /// No horizon protects such rows, but they take room until VACUUM comes.
    pub(crate) fn roll_back(&mut self, rows: f64) {
        self.aborted += rows;
        self.vacuumable += rows;
    }

    /// Ends a step. `totals` is the ledger's latest row, and `released` its dead column at the horizon.
    pub(crate) fn advance(&mut self, totals: &Row, released: f64, visit: Visit, settings: &NodeSettings) {
        let live = (totals[self.columns.live] - self.aborted).max(0.0);
        let held = totals[self.columns.dead] - released;
        let newly_released = (released - self.released).max(0.0);
        self.released = released;

        // Versions that outgrew their pages sit where no later update looks for room.
        let pruned = (PRUNED_SHARE * self.room / self.held.max(1.0)).min(1.0);
        let stranded = newly_released * (1.0 - pruned * (1.0 - self.deleted_share));
        let threshold = (settings.autovacuum_vacuum_threshold * self.count
            + settings.autovacuum_vacuum_scale_factor * live)
            .min(settings.autovacuum_vacuum_max_threshold.map_or(f64::INFINITY, |most| most * self.count));

        let piled = self.vacuumable + stranded;
        let (peak, left) = match visit {
            Visit::Manual => (piled, 0.0),
            Visit::Auto { gap, since } if piled + held > threshold => {
                (piled.min(self.vacuumable.max(threshold) + stranded * gap), stranded * since)
            }
            Visit::None | Visit::Auto { .. } => (piled, piled),
        };
        self.held = held;
        self.vacuumable = left;
        self.room = self.room.max(live + held + peak);
    }
}
