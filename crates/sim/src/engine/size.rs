//! The limits on a run as a whole.

use std::fmt;

use crate::Model;
use crate::output::{NodeReading, Reading, StandbyReading, SubscriptionReading, WorkloadReading};

/// A run that would take too much time or memory as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TooLarge {
    Output,
    History,
    Work,
    TableSyncs,
}

impl TooLarge {
    pub const fn limit(self) -> u64 {
        match self {
            Self::Output => 15_000_000,
            Self::History => 9_000_000,
            Self::Work => 100_000_000,
            Self::TableSyncs => 200_000,
        }
    }

    /// What the limit counts.
    #[doc(hidden)]
    pub const fn counts(self) -> &'static str {
        match self {
            Self::Output => "output values (readings times series)",
            Self::History => "values in memory, to track the backlog and dead rows",
            Self::Work => "time steps, counted once for each subscription and workload",
            Self::TableSyncs => "initial table copies, counting each retry",
        }
    }

    pub(super) fn check(self, size: f64) -> Result<(), Self> {
        if size <= self.limit() as f64 { Ok(()) } else { Err(self) }
    }
}

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let fix = match self {
            Self::Output => "a longer output interval, a shorter duration or fewer subscriptions",
            Self::History => "a shorter duration, a longer load cycle, or fewer servers or tables",
            Self::Work => "a shorter duration, a longer load cycle, or fewer subscriptions or events",
            Self::TableSyncs => "fewer tables, a smaller split or, if copies keep failing, a shorter duration",
        };
        let (millions, counts) = (self.limit() as f64 / 1e6, self.counts());
        write!(f, "the run is too large: it needs over {millions} million {counts}; use {fix}")
    }
}

impl std::error::Error for TooLarge {}

/// Refuses a model for its output or its tables, before anything is allocated for them.
pub(super) fn check_model(model: &Model, interval_s: f64) -> Result<(), TooLarge> {
    let reported = model.subscriptions.iter().map(|it| if it.split.parts > 1 { 1 + it.split.parts } else { 1 });
    let series = model.nodes.len() * NodeReading::METRICS.len()
        + model.standbys.len() * StandbyReading::METRICS.len()
        + model.workloads.len() * WorkloadReading::METRICS.len()
        + reported.sum::<u32>() as usize * SubscriptionReading::METRICS.len();
    TooLarge::Output.check((series + 1) as f64 * model.duration_s / interval_s)?;
    let copies = model.subscriptions.iter().filter(|subscription| subscription.copy_data).map(|subscription| {
        let tables = subscription.table_sets.iter().flat_map(|&set| &model.table_sets[set].tables);
        f64::from(subscription.split.parts) * tables.map(|table| f64::from(table.count)).sum::<f64>()
    });
    TooLarge::TableSyncs.check(copies.sum())
}
