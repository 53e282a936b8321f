//! The pictures of what goes on inside the servers, and the chart that each explains.

use super::Quantity;

/// One of the four. `pghorizon-inside` draws them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Picture {
    /// A hot row's versions.
    Chain,
    /// The WAL, with a slot's positions.
    Ruler,
    /// Retention's rounds.
    Round,
    /// The apply workers.
    Lanes,
}

impl Picture {
    /// Each with its name in links and lessons, and its label.
    pub const ALL: [(Self, &str, &str); 4] = [
        (Self::Chain, "chain", "A hot row"),
        (Self::Ruler, "ruler", "The WAL"),
        (Self::Round, "round", "Retention"),
        (Self::Lanes, "lanes", "The workers"),
    ];

    /// The picture of that name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|(_, own, _)| *own == name).map(|(picture, ..)| picture)
    }

    /// In links and lessons.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    /// On its button.
    pub fn label(self) -> &'static str {
        Self::ALL[self as usize].2
    }

    /// The chart that it explains.
    pub fn chart(self) -> Quantity {
        match self {
            Self::Chain => Quantity::DeadVersions,
            Self::Ruler => Quantity::RetainedWal,
            Self::Round => Quantity::HorizonAge,
            Self::Lanes => Quantity::Workers,
        }
    }
}
