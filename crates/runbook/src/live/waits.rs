//! How long a hand-over's waits take, from runs of the servers as they are and as they will be.

use pghorizon_analysis::Progress;
use pghorizon_analysis::ensemble::{Ensemble, MS_OF_WORK};
use pghorizon_paste::existing::SUBSCRIPTION_KEYS;
use pghorizon_paste::export::Wait;
use pghorizon_scenario::Section;
use pghorizon_scenario::path::Path;
use pghorizon_sim::{Model, Options, Simulation};

use super::change::Change;
use super::servers::Servers;

/// Runs grow by this factor, from a minute to over three weeks, until the wait ends in one.
const GROWTH: f64 = 8.0;
const RUNS: i32 = 6;
const READINGS: f64 = 480.0;
const MOST_WORK: u64 = 5_000 * MS_OF_WORK;

/// Each is `None` where the model never gets there.
#[derive(Clone, Copy, Default)]
pub(super) struct Waits {
    /// For the old slots to pass the new.
    pub(super) pass: Option<Wait>,
    /// For the old subscriptions to reach the mark, if they need one.
    pub(super) mark: Option<Wait>,
    /// For the new ones to apply all that was written before they started.
    pub(super) verify: Option<Wait>,
}

/// The moment at which apply has passed some position.
#[derive(Clone, Copy, Default)]
struct Passing {
    t_s: f64,
    /// Since the start of the run.
    written_bytes: f64,
    lag_bytes: f64,
    peak_kept_bytes: f64,
}

pub(super) async fn estimate(servers: &Servers<'_>, change: &Change<'_>, progress: &Progress) -> Waits {
    let (ensemble, part) = (Ensemble::with_budget(MOST_WORK), Path::of(Section::Subscription, &change.planned.name));
    let recorded =
        SUBSCRIPTION_KEYS.into_iter().filter_map(|key| Some((part.field(key), change.record.values.get(key)?)));
    let Ok(present) = servers.scenario.with_all(recorded) else { return Waits::default() };
    let passing = |model, after| passing(&ensemble, model, change.index, after);
    // The new slots stand still from the start, so they keep all that is written.
    let wait = |after: Passing, end: Passing| Wait {
        duration_s: end.t_s - after.t_s,
        retained_wal_bytes: end.peak_kept_bytes.max(end.written_bytes),
    };

    let start = Passing::default();
    let Some(passed) = passing(present.model(), start).await else { return Waits::default() };
    progress.set(0.3);
    let stopped = if change.needs_mark() { passing(present.model(), passed).await } else { Some(passed) };
    progress.set(0.6);
    let mut waits = Waits { pass: Some(wait(start, passed)), ..Waits::default() };
    if let Some(stopped) = stopped {
        let mut planned = servers.model.clone();
        planned.subscriptions[change.index].backlog_bytes = stopped.lag_bytes;
        waits.mark = change.needs_mark().then(|| wait(passed, stopped));
        let verified = self::passing(&ensemble, &planned, change.index, start).await;
        waits.verify = verified.map(|end| Wait { duration_s: end.t_s, retained_wal_bytes: end.peak_kept_bytes });
    }
    waits
}

/// When a subscription has applied all that was written by the time of `after`. Later events are left out.
async fn passing(ensemble: &Ensemble, model: &Model, subscription: usize, after: Passing) -> Option<Passing> {
    let mut model = model.clone();
    model.events.retain(|event| event.at_s == 0.0);
    for longer in 0..RUNS {
        model.duration_s = 60.0 * GROWTH.powi(longer);
        let interval_s = model.duration_s / READINGS;
        let simulation = Simulation::new(&model, Options::new(interval_s)).ok()?;
        let (run, _) = ensemble.run(simulation, &Progress::default()).await.ok()?;
        let (publisher, feed) = (&run.nodes[model.subscriptions[subscription].from], &run.subscriptions[subscription]);
        let mut now = Passing::default();
        for ((&t_s, node), feed) in run.t_s.iter().zip(publisher).zip(feed) {
            let written_bytes = now.written_bytes + node.wal_bytes_per_s * interval_s;
            let peak_kept_bytes = now.peak_kept_bytes.max(node.retained_wal_bytes);
            now = Passing { t_s, written_bytes, lag_bytes: feed.lag_bytes, peak_kept_bytes };
            if feed.slot_lost > 0.0 || node.running == 0.0 {
                return None;
            } else if t_s > after.t_s && feed.leaders > 0.0 && written_bytes - feed.lag_bytes >= after.written_bytes {
                return Some(now);
            }
        }
    }
    None
}
