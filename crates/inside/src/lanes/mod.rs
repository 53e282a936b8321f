//! The workers' lanes: serial, parallel or split.

mod draw;
mod sample;

use pghorizon_analysis::words::{list, percent, plural};
use pghorizon_analysis::{Moment, Report};
use pghorizon_playground::{Part, scope_of};
use pghorizon_sim::output::{Stall, SubscriptionReading};

use self::sample::Crew;
use crate::{count, highest, time};

/// Of a subscription's parallel workers, or of a split, only the first so many are drawn.
const MOST_LANES: usize = 16;

/// What a worker does for a while.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// It changes rows.
    Work,
    /// It steps over dead versions.
    Versions,
    /// It waits for a page to be read.
    Page,
    /// Its commit waits for a flush, or for the subscriber's synchronous standby.
    Flush,
    /// It waits for a row that another worker's transaction has changed.
    Row,
    /// It waits for an earlier transaction to commit.
    Turn,
    /// The leader passes a transaction to a worker.
    HandOut,
    /// A sync worker copies a table.
    Copy,
}

impl Activity {
    /// As `busy_workers` counts: the time of a transaction itself, and not that lost to other workers.
    pub fn is_busy(self) -> bool {
        matches!(self, Self::Work | Self::Versions | Self::Page | Self::Flush)
    }
}

/// A stretch of one lane, in shares of the picture's length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// What goes on.
    pub activity: Activity,
    /// From 0.
    pub from: f64,
    /// Up to 1.
    pub to: f64,
    /// For a wait for a row: how many lanes below this one its holder is.
    pub holder: Option<isize>,
}

/// One process.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lane {
    /// Such as `leader`.
    pub name: String,
    /// In order of time.
    pub spans: Vec<Span>,
    /// Where its transactions end.
    pub commits: Vec<f64>,
    /// Why it applies nothing.
    pub stall: Option<Stall>,
}

/// A subscription's workers at one moment: a seeded sample of transactions, with the run's own rates.
#[derive(Clone, Debug, PartialEq)]
pub struct Lanes {
    /// Each leader and then its parallel workers; and last the sync workers.
    pub lanes: Vec<Lane>,
    /// The time that the picture covers.
    pub length_s: f64,
    /// A worker's time for one transaction.
    pub txn_s: f64,
    whole: SubscriptionReading,
    stall: Option<Stall>,
    is_in_large: bool,
}

impl Lanes {
    pub(crate) fn subject(report: &Report, selection: Option<&Part>) -> Option<usize> {
        let (model, scope) = (report.model(), scope_of(selection, &report.scenario));
        let applying =
            scope.subscriptions.into_iter().filter(|&it| !model.nodes[model.subscriptions[it].to].is_consumer);
        highest(applying, |&index| report.run.totals.peak_lag_s[index])
    }

    /// Those of the subscription with this index.
    pub fn at(report: &Report, index: usize, t_s: f64) -> Self {
        let now = Moment::at(report, t_s);
        let (whole, parts) = (*now.subscription(index), now.parts(index));
        let crews: Vec<_> = parts.iter().map(|reading| Crew::new(now, index, reading)).collect();
        let length_s = crews.iter().filter_map(Crew::length_s).reduce(f64::min).unwrap_or(1.0);
        let mut lanes = Vec::new();
        for (part, crew) in crews.iter().enumerate() {
            let workers = crew.workers;
            if part > 0 && lanes.len() + 1 + workers > MOST_LANES {
                break;
            }
            let stall = now.stall_of_part(index, part);
            let own =
                if stall.is_some() { vec![Lane::default(); 1 + workers] } else { crew.sample(length_s, part as u64) };
            lanes.extend(own.into_iter().enumerate().map(|(worker, lane)| Lane {
                name: match (worker, parts.len()) {
                    (0, 1) => if workers > 0 { "leader" } else { "worker" }.into(),
                    (0, parts) => format!("{} of {parts}", part + 1),
                    _ => format!("worker {worker}"),
                },
                stall,
                ..lane
            }));
        }
        let copies = (1..=whole.sync_workers as usize).take(MOST_LANES.saturating_sub(lanes.len()));
        let copy = Span { activity: Activity::Copy, from: 0.0, to: 1.0, holder: None };
        lanes.extend(copies.map(|worker| Lane {
            name: format!("sync {worker}"),
            spans: vec![copy],
            ..Lane::default()
        }));
        let is_in_large = crews.iter().any(|crew| crew.large > 0.0);
        let is_plain = whole.commits_per_s > 0.0 && !is_in_large;
        let txn_s = if is_plain { whole.busy_workers / whole.commits_per_s } else { whole.txn_s };
        Self { lanes, length_s, txn_s, whole, stall: now.stall(index), is_in_large }
    }

    fn workers(&self) -> f64 {
        self.whole.leaders + self.whole.parallel_workers
    }

    /// The share of their time for which the apply workers are busy in the run.
    pub(crate) fn run_busy_share(&self) -> f64 {
        (self.whole.busy_workers / self.workers().max(1.0)).min(1.0)
    }

    fn busy(&self) -> String {
        match self.run_busy_share() {
            share if share > 0.0 && share < 0.005 => "under 1%".into(),
            share => percent(share),
        }
    }

    /// The parts of one transaction's time.
    fn shares(&self) -> [(Activity, f64); 4] {
        let [versions, page, flush] =
            [self.whole.version_cost_share, self.whole.read_wait_share, self.whole.commit_wait_share];
        let work = 1.0 - versions - page - flush;
        [(Activity::Work, work), (Activity::Versions, versions), (Activity::Page, page), (Activity::Flush, flush)]
    }

    pub(crate) fn caption(&self) -> String {
        let whole = &self.whole;
        if let Some(stall) = self.stall.filter(|_| self.lanes.iter().all(|lane| lane.stall.is_some())) {
            return format!("Nothing is applied: {}. Apply is {} behind.", stalled(stall), time(whole.lag_s));
        }
        let (workers, busy) = (self.workers(), self.busy());
        let mut text = match workers {
            1.0 => format!("One worker is busy for {busy} of the time"),
            _ => format!("{} are busy for {busy} of the time", plural(workers, "worker")),
        };
        text += &format!(", at {} commits a second.", count(whole.commits_per_s));
        if self.is_in_large {
            text += " Most of that is one large transaction.";
        } else if whole.commits_per_s > 0.0 {
            let waits = self.shares().into_iter().skip(1).filter(|(_, share)| *share >= 0.005);
            let waits: Vec<_> =
                waits.map(|(activity, share)| format!("{} on {}", percent(share), activity.look().1)).collect();
            let spent = if waits.is_empty() { String::new() } else { format!(", and spends {}", list(&waits)) };
            text += &format!(" A transaction takes {}{spent}.", time(self.txn_s));
        }
        if whole.parallel_workers > 0.0 && !self.is_in_large && whole.same_row_chance >= 0.005 {
            text += &format!(" The chance that two change the same row is {}.", percent(whole.same_row_chance));
        }
        if let Some(stall) = self.stall {
            text += &format!(" At least one subscription of the split applies nothing: {}.", stalled(stall));
        }
        if whole.sync_workers > 0.0 {
            text += &format!(" The initial copy has {}.", plural(whole.sync_workers, "sync worker"));
        }
        if (self.lanes.len() as f64) < workers + whole.sync_workers {
            text += &format!(" The first {} are drawn.", self.lanes.len());
        }
        text + if whole.commits_per_s > 0.0 {
            " The transactions shown are a sample, at the simulated rates."
        } else {
            ""
        }
    }
}

fn stalled(stall: Stall) -> &'static str {
    match stall {
        Stall::Restarting => "the worker is about to start",
        Stall::Starved(_) => "no worker can start",
        Stall::Crashed => "the worker keeps failing",
        Stall::Outage => "the network is down",
        Stall::Locked => "the worker waits for a lock",
        Stall::CommitHangs => "the worker's commit hangs",
        Stall::Failing | Stall::FailingForGood => "one transaction fails on every try",
        Stall::TimingOut => "a large transaction keeps timing out",
        Stall::NoXids => "the subscriber is out of xids",
        Stall::DisabledByError => "an error has disabled the subscription",
        Stall::Disabled => "the subscription is disabled",
        Stall::SlotLost => "the slot is lost",
        Stall::DiskFull(_) => "a disk is full",
        Stall::Dropped => "the subscription is dropped",
    }
}
