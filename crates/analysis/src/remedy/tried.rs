//! A scenario that has been run, and how its subscriptions and disks do afterwards.

use pghorizon_sim::output::{Kind, Occurrence, Subject};

use crate::ensemble::{Forecast, Outlook, Raise};
use crate::moment::Moment;
use crate::{Measure, Output, Report};

/// A disk is saved if it lasts this many times as long.
const DISK_LASTS: f64 = 1.5;

/// How the subscriptions of a trouble do, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Behind,
    /// They catch up in this run, but not at every phase of retention's rounds.
    Lucky,
    CatchesUp,
    KeepsUp,
}

/// A scenario that has been run.
pub(super) struct Tried {
    pub report: Report,
    pub forecast: Forecast,
    /// The limits that had to be raised for its workers.
    pub raises: Vec<Raise>,
}

impl Tried {
    pub(super) fn outlook(&self, subscription: usize) -> Outlook {
        Moment::last(&self.report).outlook(&self.forecast, subscription)
    }

    /// When the disk of the node that a trouble is measured on fills, during the run or after it.
    pub(super) fn disk_fills_s(&self, goal: &Output) -> Option<f64> {
        let is_its_own = |loss: &&Occurrence| match (loss.kind, loss.subject) {
            (Kind::DiskFull, Subject::Node(it)) => {
                Output::of(self.report.model(), Measure::PeakRetainedWal, it) == *goal
            }
            _ => false,
        };
        self.forecast.losses(0.0).iter().find(is_its_own).map(|loss| loss.t_s)
    }

    /// The subscriptions that still exist.
    pub(super) fn subscriptions(&self) -> impl Iterator<Item = usize> {
        (0..self.report.model().subscriptions.len()).filter(|&index| !Moment::last(&self.report).is_dropped(index))
    }

    pub(super) fn standing(&self, subscriptions: &[usize]) -> Standing {
        let of_one = |&index: &usize| match self.outlook(index) {
            outlook if !outlook.holds() => Standing::Behind,
            _ if Moment::last(&self.report).is_caught_up(index) => Standing::KeepsUp,
            _ => Standing::CatchesUp,
        };
        subscriptions.iter().map(of_one).min().unwrap_or(Standing::KeepsUp)
    }
}

/// Whether a disk that was going to fill is seen to last much longer.
pub(super) fn saves_disk(goal: &Output, before: &Tried, after: &Tried) -> bool {
    let lasts_s = after.disk_fills_s(goal).or(after.forecast.losses_unknown_after_s(0.0));
    before.disk_fills_s(goal).is_some_and(|was_s| lasts_s.is_none_or(|is_s| is_s > DISK_LASTS * was_s))
}
