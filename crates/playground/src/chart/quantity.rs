//! What a chart of a run can show, and in which unit.

use pghorizon_analysis::{LagUnit, Report};

use super::Unit;

const MB: f64 = 1024.0 * 1024.0;

/// What a chart of a run shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// Of each workload, and of what is applied or replayed on a server that has none.
    Tps,
    /// In transactions.
    LagTxns,
    /// In WAL.
    LagBytes,
    /// In time.
    LagTime,
    /// Of each node, with a line for each thing that holds it back.
    HorizonAge,
    /// Those that cannot be removed yet.
    DeadVersions,
    /// Of each node.
    TableSize,
    /// What each node's slots keep.
    RetainedWal,
    /// What each node writes, and the full-page images among that.
    WalRate,
    /// Of each node's oldest xmin or catalog_xmin.
    XidAge,
    /// Running and busy.
    Workers,
    /// Published and applied.
    ApplyRate,
    /// Those that an initial copy has yet to finish.
    TablesPending,
}

impl Quantity {
    /// Lag in the unit that the verdict and the diagram give it in.
    pub fn lag_of(report: &Report) -> Self {
        if LagUnit::of(report) == LagUnit::Bytes { Self::LagBytes } else { Self::LagTime }
    }

    /// The units that its chart can be switched between, if it has several.
    pub fn alternatives(self) -> &'static [(Self, &'static str)] {
        match self {
            Self::LagTxns | Self::LagBytes | Self::LagTime => {
                &[(Self::LagTime, "time"), (Self::LagBytes, "bytes"), (Self::LagTxns, "txns")]
            }
            Self::Workers | Self::ApplyRate => &[(Self::Workers, "workers"), (Self::ApplyRate, "TPS")],
            _ if self.is_of_wal() => &[(Self::RetainedWal, "kept"), (Self::WalRate, "written"), (Self::XidAge, "xids")],
            _ => &[],
        }
    }

    /// Whether it is shown in the chart of WAL.
    pub fn is_of_wal(self) -> bool {
        matches!(self, Self::RetainedWal | Self::WalRate | Self::XidAge)
    }

    /// Its title, its unit, and an amount that is too small to matter.
    pub(super) fn axis(self) -> (&'static str, Unit, f64) {
        match self {
            Self::Tps => ("Transactions a second", Unit::Tps, 1.0),
            Self::LagTxns => ("Lag", Unit::Txns, 100.0),
            Self::LagBytes => ("Lag", Unit::Bytes, MB),
            Self::LagTime => ("Lag", Unit::Seconds, 1.0),
            Self::HorizonAge => ("Age of the xmin horizon", Unit::Seconds, 1.0),
            Self::DeadVersions => ("Dead rows, not yet removable", Unit::Versions, 20_000.0),
            Self::TableSize => ("Table size", Unit::Bytes, MB),
            Self::RetainedWal => ("Retained WAL", Unit::Bytes, 20.0 * MB),
            Self::WalRate => ("WAL written", Unit::BytesPerSecond, 1024.0),
            Self::XidAge => ("Age of the oldest xid", Unit::Count, 1e6),
            Self::Workers => ("Apply", Unit::Workers, 2.0),
            Self::ApplyRate => ("Apply", Unit::Tps, 1.0),
            Self::TablesPending => ("Tables left to copy", Unit::Count, 1.0),
        }
    }
}
