//! What a chart or a card counts, and which of the shared formatters shows it.

use pghorizon_scenario::units::{Precision, show_moment, show_moment_tick};
use serde::Serialize;

/// What a value counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub enum Unit {
    /// Anything that its title names.
    #[default]
    Count,
    /// Transactions a second.
    Tps,
    /// Transactions.
    Txns,
    /// Row versions.
    Versions,
    /// Apply and sync workers.
    Workers,
    /// A time, or a length of time.
    Seconds,
    /// A size.
    Bytes,
    /// A bandwidth.
    BytesPerSecond,
    /// 100 is the whole.
    Percent,
}

impl Unit {
    /// As a readout: `18,309 TPS`, `4.25 min`, `1.5 GB`.
    pub fn show(self, value: f64) -> String {
        use Precision::Readout;
        match self {
            _ if !value.is_finite() => "–".to_owned(),
            Self::Count => Readout.count(value),
            Self::Tps => format!("{} TPS", Readout.count(value)),
            Self::Txns => format!("{} txns", Readout.count(value.round())),
            Self::Versions => format!("{} rows", Readout.count(value.round())),
            Self::Workers if (value - 1.0).abs() < 0.05 => "1 worker".to_owned(),
            Self::Workers => format!("{} workers", Readout.number((value * 10.0).round() / 10.0)),
            Self::Seconds => Readout.duration(value),
            Self::Bytes => Readout.size(value),
            Self::BytesPerSecond => format!("{}/s", Readout.size(value)),
            Self::Percent => format!("{}%", Readout.number(value)),
        }
    }

    /// For the tick of an axis, whose chart names what is counted.
    pub fn tick(self, value: f64) -> String {
        match self {
            _ if value == 0.0 => "0".to_owned(),
            Self::Count | Self::Tps | Self::Txns | Self::Versions | Self::Workers => Precision::Tick.count(value),
            _ => self.show(value),
        }
    }

    /// For the tick of an x axis, where a zoom can put ticks a second apart at any time.
    pub fn x_tick(self, value: f64, step: f64) -> String {
        if self == Self::Seconds { show_moment_tick(value, step) } else { self.tick(value) }
    }

    /// A place on a chart's x axis, where a time must be exact to the second.
    pub fn place(self, value: f64) -> String {
        if self == Self::Seconds { show_moment(value) } else { self.show(value) }
    }
}
