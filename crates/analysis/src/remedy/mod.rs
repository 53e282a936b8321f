//! Changes that would help, each simulated before it is offered.

mod candidates;

use pghorizon_scenario::Scenario;

use self::candidates::Candidate;
use crate::compare::{change, changes, differ};
use crate::moment::Moment;
use crate::{Feed, Figure, Job, Output, Progress, Report, State, Trial, Verdict, WarningKind, order, path};

/// A gain below this is not worth a change to a server.
const LEAST_GAIN: f64 = 0.05;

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
            Self::ShorterQuery => "the query is cut",
        }
    }
}

/// A changed scenario, and what it was seen to do.
#[derive(Clone, Debug)]
pub struct Remedy {
    pub kind: RemedyKind,
    /// Short enough for a button: `Split in 8`.
    pub title: String,
    /// What it changes, as `PATH=VALUE`.
    pub changes: Vec<String>,
    /// Running this gives exactly `after`.
    pub scenario: Scenario,
    /// The figure that it is meant to improve.
    pub output: Output,
    pub before: Figure,
    pub after: Figure,
    /// Whether every subscription then keeps up or catches up.
    pub cures: bool,
    pub gain: String,
    pub price: String,
}

/// Remedies for the worst moment of a run, those that cure first. There are none for a healthy run.
pub fn remedies(report: &Report) -> Vec<Remedy> {
    remedies_job(report, None).finish()
}

/// The same in slices. With `from_s` each is made by an event at that time, so those that cannot be are left out.
pub fn remedies_job(report: &Report, from_s: Option<f64>) -> Job<Vec<Remedy>> {
    let verdict = worst_verdict(report);
    let search = Search::new(report, &verdict, from_s);
    let ladders = search.as_ref().map_or_else(Vec::new, |_| candidates::all(report, &verdict));
    Job::start(|progress| async move {
        let Some(search) = search else { return Vec::new() };
        let mut remedies = Vec::new();
        for (index, ladder) in ladders.iter().enumerate() {
            remedies.extend(search.climb(ladder, progress.piece(index, ladders.len())).await);
        }
        order::by(remedies, |remedy| f64::from(!remedy.cures))
    })
}

/// The verdict at the end if the run ends badly; otherwise the worse of those where lag and a horizon are oldest.
fn worst_verdict(report: &Report) -> Verdict {
    let run = &report.run;
    let peak_s = |age_s: &dyn Fn(usize) -> f64| {
        (0..run.t_s.len()).max_by(|&a, &b| age_s(a).total_cmp(&age_s(b))).map_or(0.0, |index| run.t_s[index])
    };
    let horizon_s = peak_s(&|index| run.nodes.iter().map(|node| node[index].horizon_age_s).fold(0.0, f64::max));
    let lag_s = peak_s(&|index| run.subscriptions.iter().map(|feed| feed[index].lag_s).fold(0.0, f64::max));
    let last = Verdict::last(report);
    if last.state >= State::Stalled {
        return last;
    }
    [lag_s, horizon_s]
        .map(|t_s| Verdict::at(report, t_s))
        .into_iter()
        .fold(last, |worst, other| if other.state >= worst.state { other } else { worst })
}

struct Search {
    scenario: Scenario,
    from_s: Option<f64>,
    goal: Output,
    before: Figure,
    copes: bool,
    /// Every workload's mean throughput, to notice who pays for a remedy.
    throughputs: Vec<(Output, Figure)>,
}

impl Search {
    fn new(report: &Report, verdict: &Verdict, from_s: Option<f64>) -> Option<Self> {
        let goal = Output::find(report.model(), &goal(report, verdict)?).ok()?;
        let throughputs = Output::all(report.model()).into_iter().filter(|output| output.path.ends_with(".mean_tps"));
        Some(Self {
            scenario: report.scenario.clone(),
            from_s,
            before: goal.read(report),
            goal,
            copes: Feed::all(report, f64::INFINITY).iter().all(Feed::copes),
            throughputs: throughputs.map(|output| (output.clone(), output.read(report))).collect(),
        })
    }

    /// The first rung that keeps up; or else the first that catches up; or else the one that gains most.
    async fn climb(&self, ladder: &[Candidate], progress: Progress) -> Option<Remedy> {
        let mut best: Option<Remedy> = None;
        for (rung, candidate) in ladder.iter().enumerate() {
            let Some((remedy, keeps_up)) = self.test(candidate, progress.piece(rung, ladder.len())).await else {
                continue;
            };
            if keeps_up {
                return Some(remedy);
            }
            if best
                .as_ref()
                .is_none_or(|best| !best.cures && (remedy.cures || self.is_better(remedy.after, best.after)))
            {
                best = Some(remedy);
            }
        }
        best
    }

    /// The candidate as a remedy if it gains enough, and whether the run then ends with no backlog.
    async fn test(&self, candidate: &Candidate, progress: Progress) -> Option<(Remedy, bool)> {
        let scenario = candidate.apply(&self.scenario, self.from_s)?;
        let trial = Trial::default().run(scenario.clone(), progress).await.ok()?;
        let (after, feeds) = (self.goal.read(&trial), Feed::all(&trial, f64::INFINITY));
        let (cures, keeps_up) = (feeds.iter().all(Feed::copes), feeds.iter().all(|feed| feed.state == State::KeepsUp));
        if !self.is_better(after, self.before) && (self.copes || !cures) {
            return None;
        }
        let outcome = match feeds.iter().find(|feed| !feed.copes()) {
            Some(feed) => format!(", but {} still does not catch up", feed.name),
            None if self.copes => String::new(),
            None if keeps_up => ", and replication keeps up".into(),
            None => ", and replication catches up".into(),
        };
        let remedy = Remedy {
            kind: candidate.kind,
            title: candidate.title.clone(),
            changes: changes(&self.scenario, &scenario),
            scenario,
            output: self.goal.clone(),
            before: self.before,
            after,
            cures,
            gain: format!("{} {}{outcome}.", self.goal.label, change(&self.goal, self.before, after)),
            price: format!("{}{}", candidate.price, self.side_effect(&trial, candidate.kind).unwrap_or_default()),
        };
        Some((remedy, keeps_up))
    }

    fn is_better(&self, figure: Figure, other: Figure) -> bool {
        let [new, old] = [figure, other].map(|figure| figure.number().unwrap_or(f64::INFINITY));
        let more_is_better = self.goal.path.ends_with(".mean_tps");
        if more_is_better { new > old * (1.0 + LEAST_GAIN) } else { new < old * (1.0 - LEAST_GAIN) }
    }

    /// The first workload that the remedy slows.
    fn side_effect(&self, trial: &Report, kind: RemedyKind) -> Option<String> {
        let nodes = &trial.model().nodes;
        let crowded =
            kind != RemedyKind::EaseLoad && nodes.len() > 1 && nodes.iter().all(|node| node.host == nodes[0].host);
        let hint = if crowded { " on the shared host" } else { "" };
        self.throughputs.iter().find_map(|(output, before)| {
            let after = output.read(trial);
            let slowed = differ(*before, after, 0.0) && after.number() < before.number();
            slowed.then(|| format!(" {} {}{hint}.", output.label, change(output, *before, after)))
        })
    }
}

/// The path of the figure that best measures the trouble.
fn goal(report: &Report, verdict: &Verdict) -> Option<String> {
    let of_node = |node: &str, figure: &str| format!("{}.{figure}", path::of("node", node));
    if let Some(slowdown) = verdict.slowdowns.first() {
        return Some(format!("{}.mean_tps", path::of("workload", &slowdown.workload)));
    }
    if verdict.state == State::DiskFull || verdict.warning(WarningKind::DiskFills).is_some() {
        let fullest = verdict.horizons.iter().max_by(|a, b| a.retained_wal_bytes.total_cmp(&b.retained_wal_bytes))?;
        return Some(of_node(&fullest.node, "peak_retained_wal_bytes"));
    }
    if let Some(feed) = verdict.worst_feed().filter(|feed| feed.state != State::KeepsUp) {
        let figure = match Moment::last(report).is_caught_up(feed.index) {
            true if feed.state == State::Copying => "sync_s",
            true => "peak_lag_s",
            false if feed.state == State::Stalled && feed.stall.is_none() => "sync_s",
            false => "final_lag_bytes",
        };
        return Some(format!("{}.{figure}", path::of("subscription", &feed.name)));
    }
    let oldest = verdict.horizons.iter().max_by(|a, b| a.age_s.total_cmp(&b.age_s))?;
    (verdict.state == State::HorizonHeld).then(|| of_node(&oldest.node, "peak_horizon_age_s"))
}
