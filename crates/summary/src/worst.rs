//! The moment of a run that has the worst verdict.

use pghorizon_analysis::{Brief, Report, Scope};
use pghorizon_sim::output::{NodeReading, SubscriptionReading};

/// The verdicts at the worst moment and at the end. Of equal ones the end is taken, unless apply is busier in another.
pub(crate) async fn and_last(report: &Report) -> (Brief, Brief) {
    let scope = Scope::whole(report.model());
    let last = Brief::in_slices(report, f64::INFINITY, &scope).await;
    let mut worst = last.clone();
    for t_s in suspects(report) {
        let brief = Brief::in_slices(report, t_s, &scope).await;
        if severity(report, &brief) > severity(report, &worst) {
            worst = brief;
        }
    }
    (worst, last)
}

/// The state, then the lag in whole seconds, then in whole percent the TPS that is lost and how busy apply is.
fn severity(report: &Report, Brief { verdict, .. }: &Brief) -> impl Ord {
    let at = report.index_at(verdict.t_s);
    let most = |values: &mut dyn Iterator<Item = f64>| values.fold(0.0, f64::max) as u64;
    (
        (verdict.state, verdict.foresees_trouble()),
        most(&mut report.run.subscriptions.iter().map(|readings| readings[at].lag_s)),
        most(&mut verdict.slowdowns.iter().map(|slowdown| 100.0 * slowdown.loss)),
        most(&mut verdict.subscriptions.iter().map(|feed| 100.0 * feed.load)),
    )
}

/// A verdict takes further runs, so only the times at which some trouble peaks are judged.
fn suspects(report: &Report) -> Vec<f64> {
    let run = &report.run;
    let peak = |value: &dyn Fn(usize) -> f64| {
        let at = (0..run.t_s.len()).max_by(|&a, &b| value(a).total_cmp(&value(b)))?;
        (value(at) > 0.0).then(|| run.t_s[at])
    };
    let of_nodes = |read: fn(&NodeReading) -> f64| peak(&|at| run.nodes.iter().map(|it| read(&it[at])).sum());
    let of_feeds =
        |read: fn(&SubscriptionReading) -> f64| peak(&|at| run.subscriptions.iter().map(|it| read(&it[at])).sum());
    let stalled_lag_s = |at: usize| {
        let feeds = run.timelines.workers.iter().zip(&run.subscriptions);
        feeds.filter(|(states, _)| states.at(run.t_s[at]).stall().is_some()).map(|(_, it)| it[at].lag_s).sum()
    };
    let peaks = [
        of_feeds(|it| it.lag_s),
        peak(&stalled_lag_s),
        of_nodes(|it| it.horizon_age_s),
        of_nodes(|it| it.wal_bytes_per_s),
        of_nodes(|it| 1.0 - it.running),
        peak(&|at| run.workloads.iter().map(|it| it[at].latency_s).sum()),
    ];
    let mut times_s: Vec<_> = peaks.into_iter().flatten().collect();
    times_s.sort_by(f64::total_cmp);
    times_s.dedup();
    times_s
}
