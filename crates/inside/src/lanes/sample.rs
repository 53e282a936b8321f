//! Deals single transactions out to a leader and its workers, at the rates of a run.
//!
//! The run's load is a flow, so it has no single transactions. These arrive at its rate and take its time, which makes
//! the lanes as busy as its workers. They wait for each other by its chance of a clash, as far as that rate allows.

use fastrand::Rng;
use pghorizon_analysis::Moment;
use pghorizon_sim::model::{Action, ParallelApply};
use pghorizon_sim::output::{Bottleneck, SubscriptionReading};

use super::{Activity, Lane, MOST_LANES, Span};

/// Transactions of one crew differ in length by up to this share, so that they can overtake each other.
const SPREAD: f64 = 0.3;
/// The sample is repeated for at least so many transactions before it is drawn, by when it has settled.
const SETTLING_TXNS: usize = 300;
/// A busy lane shows about so many transactions, and the picture no fewer than the second number.
const TXNS: (f64, f64) = (9.0, 5.0);
const MOST_READS: f64 = 6.0;

/// A leader and as many of its workers as are drawn, with their share of the work.
pub(super) struct Crew {
    pub workers: usize,
    /// The share of one lane that a large transaction takes.
    pub large: f64,
    /// The lanes that small ones keep busy.
    busy: f64,
    commits_per_s: f64,
    patch: Option<ParallelApply>,
    same_row_chance: f64,
    has_backlog: bool,
    /// Of a transaction's time: dead versions, page reads and the flush.
    shares: [f64; 3],
    reads: usize,
}

/// Its times are in shares of the picture's length.
#[derive(Clone, Copy)]
struct Txn {
    lane: usize,
    handed: f64,
    /// The lane that it waits for, until it can begin.
    holder: Option<usize>,
    work: [f64; 2],
    committed: f64,
}

impl Crew {
    /// That of one `reading` among the parts of the subscription with this index.
    pub(super) fn new(now: Moment, index: usize, reading: &SubscriptionReading) -> Self {
        let settings = now.node_settings(now.model.subscriptions[index].to);
        let workers = (reading.parallel_workers as usize).min(MOST_LANES);
        let drawn = (MOST_LANES as f64 / reading.parallel_workers).min(1.0);
        // Large transactions take what time the small ones do not account for.
        let has_large = now.past_events().iter().any(|event| matches!(event.action, Action::BigTransaction { .. }));
        let (busy, small) = (reading.busy_workers, reading.applied_tps * reading.txn_s);
        let large = if has_large && busy > 2.0 * small { (busy - small).min(1.0) } else { 0.0 };
        let reads = reading.read_wait_share * (busy - large) / reading.commits_per_s / settings.storage.read_latency_s;
        Self {
            workers,
            large,
            busy: (busy - large) * drawn,
            commits_per_s: reading.commits_per_s * drawn,
            patch: settings.patches.parallel_apply.filter(|_| workers > 0),
            same_row_chance: reading.same_row_chance / drawn,
            has_backlog: !now.is_caught_up(index) && now.bottleneck(index) == Bottleneck::Apply,
            shares: [reading.version_cost_share, reading.read_wait_share, reading.commit_wait_share],
            reads: (reads.min(MOST_READS).round() as usize).max(1),
        }
    }

    /// The time that would show its transactions well, if it commits any.
    pub(super) fn length_s(&self) -> Option<f64> {
        (self.commits_per_s > 0.0).then(|| (TXNS.0 * self.busy).max(TXNS.1).round() / self.commits_per_s)
    }

    /// The leader's lane, and then each worker's.
    pub(super) fn sample(&self, length_s: f64, seed: u64) -> Vec<Lane> {
        let mut lanes = vec![Lane::default(); 1 + self.workers];
        // Under the first patch the leader only hands transactions out. Otherwise it takes one when no worker is free.
        let mut free: Vec<_> = (1..=self.workers).chain((self.patch != Some(ParallelApply::V1)).then_some(0)).collect();
        if self.large > 0.0 {
            let lane = free.remove(0);
            let to = if free.is_empty() { self.large + self.busy } else { self.large };
            self.add_work(&mut lanes[lane], [0.0, to]);
        }
        let txns = if free.is_empty() || self.busy <= 0.0 { Vec::new() } else { self.deal(&free, length_s, seed) };
        for txn in txns {
            let holder = txn.holder.map(|holder| holder as isize - txn.lane as isize);
            add(&mut lanes[txn.lane], Activity::Row, [txn.handed, txn.work[0]], holder);
            self.add_work(&mut lanes[txn.lane], txn.work);
            add(&mut lanes[txn.lane], Activity::Turn, [txn.work[1], txn.committed], None);
            lanes[txn.lane].commits.extend(Some(txn.committed).filter(|it| (0.0..1.0).contains(it)));
            if txn.lane > 0 && self.patch.is_some() {
                add(&mut lanes[0], Activity::HandOut, [txn.handed - 0.002, txn.handed], None);
            }
        }
        lanes
    }

    fn deal(&self, lanes: &[usize], length_s: f64, seed: u64) -> Vec<Txn> {
        let count = (self.commits_per_s * length_s).max(self.busy).round().max(1.0) as usize;
        let (spacing, length) = (1.0 / count as f64, self.busy / count as f64);
        let spare = (1.0 - self.busy / lanes.len() as f64).max(0.0);
        // With a backlog the next transaction is there already, and a free worker takes it at once.
        let head_start = if self.has_backlog { lanes.len() as f64 * spacing } else { 0.0 };
        let repeats = SETTLING_TXNS.div_ceil(count);
        let start = -(repeats as f64);
        let (mut txns, mut free_at) = (Vec::<Txn>::new(), vec![start; lanes.len()]);
        let (mut rng, mut stretch) = (Rng::with_seed(seed), 0.0);
        for index in 0..(repeats + 1) * count + lanes.len() {
            let place = index % count;
            if place == 0 {
                rng = Rng::with_seed(seed);
            }
            // Each second one makes up for the first, so that together they take what the run says.
            let spread = if self.patch.is_some() && place + 1 < count { SPREAD.min(spare) } else { 0.0 };
            let (jitter, luck, size) = (rng.f64(), rng.f64(), rng.f64());
            stretch = if place.is_multiple_of(2) { spread * (2.0 * size - 1.0) } else { -stretch };
            let due = start + (index as f64 + 0.8 * spare * jitter) * spacing;
            let arrives = (due - head_start).max(start);
            let earliest = free_at.iter().copied().fold(f64::INFINITY, f64::min).max(arrives);
            let worker = free_at.iter().position(|free| *free <= earliest).unwrap_or_default();

            let can_wait = |until: f64| until <= due + length;
            let running =
                txns.iter().rev().take(lanes.len()).filter(|it| it.committed > earliest && self.patch.is_some());
            let clash = running.zip(1..).find(|&(_, nth)| luck < f64::from(nth) * self.same_row_chance);
            let holder = clash.map(|(txn, _)| *txn).filter(|txn| can_wait(txn.committed));
            let begins = holder.map_or(earliest, |txn| txn.committed);
            let ends = begins + length * (1.0 + stretch);
            let committed = match txns.last().filter(|_| self.patch == Some(ParallelApply::V23)) {
                // Commits keep their order, and with a backlog it is their waking in turn that sets the rate.
                Some(before) => ends.max(before.committed).max(if self.has_backlog { due } else { ends }),
                None => ends,
            };
            free_at[worker] = committed;
            let holder = holder.map(|txn| txn.lane);
            txns.push(Txn { lane: lanes[worker], handed: earliest, holder, work: [begins, ends], committed });
        }
        txns
    }

    /// Rows and page reads take turns, and the flush comes last.
    fn add_work(&self, lane: &mut Lane, [from, to]: [f64; 2]) {
        let [versions, page, flush] = self.shares;
        let turns = if page > 0.0 { self.reads } else { 1 };
        let turn =
            [(Activity::Page, page), (Activity::Versions, versions), (Activity::Work, 1.0 - versions - page - flush)];
        let pieces = (0..turns).flat_map(|_| turn.map(|(activity, share)| (activity, share / turns as f64)));
        let mut at = from;
        for (activity, share) in pieces.chain([(Activity::Flush, flush)]) {
            add(lane, activity, [at, at + share * (to - from)], None);
            at += share * (to - from);
        }
    }
}

/// Adds as much of a span as is within the picture.
fn add(lane: &mut Lane, activity: Activity, [from, to]: [f64; 2], holder: Option<isize>) {
    let holder = holder.filter(|_| to <= 1.0);
    let (from, to) = (from.max(0.0), to.min(1.0));
    if to > from {
        lane.spans.push(Span { activity, from, to, holder });
    }
}
