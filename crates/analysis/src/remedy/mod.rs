//! Changes that would help, each simulated before it is offered.

mod candidates;
mod production;
mod search;
mod tried;
mod troubles;
mod wording;

use pghorizon_scenario::Scenario;

use self::search::Search;
use crate::{Figure, Job, Measure, Output, Progress, Report, Scope, finish};

/// What a remedy does, broadly. A remedy that is none of these takes the nearest, and [`Remedy::price_tag`] tells it
/// apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemedyKind {
    Enable,
    RaiseLimits,
    Index,
    Streaming,
    SyncWorkers,
    ParallelWorkers,
    Split,
    RetentionLimit,
    RetentionOff,
    EaseLoad,
    Feedback,
    DropSlot,
    SlotLimit,
    ShorterQuery,
}

impl RemedyKind {
    /// Whether it needs a patch that no released PostgreSQL has.
    pub fn is_unreleased(self) -> bool {
        self == Self::ParallelWorkers
    }

    /// The price in two or three words.
    pub fn price_tag(self) -> &'static str {
        match self {
            Self::Enable => "has a backlog",
            Self::RaiseLimits => "takes a restart",
            Self::Index => "one more index",
            Self::Streaming | Self::SyncWorkers => "more workers",
            Self::ParallelWorkers => "unreleased patch",
            Self::Split => "atomicity lost",
            Self::RetentionLimit => "conflicts missed",
            Self::RetentionOff => "no detection",
            Self::EaseLoad => "less work done",
            Self::Feedback => "changes the standby",
            Self::DropSlot | Self::SlotLimit => "may need a new copy",
            Self::ShorterQuery => "query cancelled",
        }
    }
}

/// A changed scenario, and what it was seen to do.
#[derive(Clone, Debug)]
pub struct Remedy {
    pub kind: RemedyKind,
    /// Short enough for a button: `Split into 8 subscriptions`.
    pub title: String,
    /// All that it changes, as `PATH=VALUE`.
    pub changes: Vec<String>,
    /// Running this gives exactly `after`.
    pub scenario: Scenario,
    /// The output that it is meant to improve.
    pub output: Output,
    pub before: Figure,
    pub after: Figure,
    /// Whether every subscription then keeps up or catches up.
    pub cures: bool,
    pub gain: String,
    /// What it gives up, any limit that it raises, and whatever gets worse.
    pub price: String,
}

impl Remedy {
    /// Whether transactions are no longer atomic, as after a new or wider split but not a smaller one.
    pub fn splits_transactions(&self) -> bool {
        self.price.starts_with(candidates::SPLIT_PRICE)
    }

    /// Its price in two or three words.
    pub fn price_tag(&self) -> &'static str {
        // Programs build this struct themselves, so it can gain no field that names its idea.
        if self.kind == RemedyKind::Split && !self.splits_transactions() {
            "less headroom"
        } else {
            let own = production::IDEAS.iter().find(|idea| self.price.starts_with(idea.price));
            own.map_or(self.kind.price_tag(), |idea| idea.tag)
        }
    }

    /// The value that it gives, with its name: `mean 16,000 TPS`, `peak lag 4 s`.
    pub fn promise(&self) -> String {
        let value = self.output.unit.say(self.after);
        let name = match self.output.measure() {
            Measure::MeanTps => "mean",
            Measure::FinalLagBytes => "WAL lag",
            Measure::PeakLag => "peak lag",
            Measure::CaughtUp => "drains in",
            Measure::Sync => "copied in",
            Measure::PeakHorizonAge => "xmin age",
            Measure::PeakRetainedWal if self.before == self.after => return "saves the disk".into(),
            Measure::PeakRetainedWal => "WAL kept",
            Measure::FinalXidAge => "xid age",
            other => other.row().label,
        };
        format!("{name} {value}")
    }
}

/// The remedies for a run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Advice {
    /// Those that work on released PostgreSQL come first: the worst trouble's, and of those the ones that cure it.
    pub remedies: Vec<Remedy>,
    /// The ideas that were left untried, because the scenario takes so long to run.
    pub untried: Vec<String>,
}

impl Advice {
    /// Tries remedies for each trouble of a run.
    pub fn new(report: &Report) -> Self {
        finish(Self::in_slices(report, None, Progress::default()))
    }

    /// The same inside a [`Job`]. With `from_s` each is made by an event at that time, so those that cannot be are left
    /// out.
    pub async fn in_slices(report: &Report, from_s: Option<f64>, progress: Progress) -> Self {
        Self::within(report, &Scope::whole(report.model()), from_s, progress).await
    }

    /// The same for the troubles within a scope.
    #[doc(hidden)]
    pub async fn within(report: &Report, scope: &Scope, from_s: Option<f64>, progress: Progress) -> Self {
        Search::new(report, from_s).await.advise(troubles::all(report, scope, from_s).await, progress).await
    }

    /// A sentence on what was left untried, if anything was.
    pub fn caveat(&self) -> Option<String> {
        let untried = crate::words::list(&self.untried);
        (!untried.is_empty())
            .then(|| format!("This scenario is slow to simulate, so these remedies were not tried: {untried}."))
    }
}

/// [`Advice::remedies`]. There are none for a healthy run, unless a cure in it costs more than it needs to.
pub fn remedies(report: &Report) -> Vec<Remedy> {
    Advice::new(report).remedies
}

/// The same in slices. With `from_s` each is made by an event at that time, so those that cannot be are left out.
pub fn remedies_job(report: &Report, from_s: Option<f64>) -> Job<Vec<Remedy>> {
    let report = report.clone();
    Job::start(move |progress| async move { Advice::in_slices(&report, from_s, progress).await.remedies })
}
