//! The verdict at the playhead, whose further runs are taken between frames.

use std::convert::Infallible;

use pghorizon_analysis::{Brief, Job, Report};
use pghorizon_playground::{Part, scope_of};
use yew::prelude::*;

use crate::instrument::{AT_ONCE_MS, Work, use_job};
use crate::store::{Store, use_playhead_s};
use crate::ui::Shared;

/// A report, the selection, and the time of one of its readings.
type Question = Option<(Shared<Report>, Option<Part>, f64)>;

/// The latest verdict, and whether that is still one of an earlier run or moment.
#[hook]
pub fn use_verdict(store: &Store) -> (Option<Shared<Brief>>, bool) {
    let (t_s, redraw) = (use_playhead_s(), use_force_update());
    let (under_way, latest) = (use_mut_ref(|| Question::None), use_mut_ref(|| None));
    let wanted =
        store.report().map(|report| (report.clone(), store.selection.clone(), report.run.t_s[report.index_at(t_s)]));
    // A moving playhead must not start the job again before it ends, or it never would.
    let asked = under_way.take().filter(|(report, ..)| store.report() == Some(report)).or(wanted.clone());
    // A new run needs further runs for its verdict, which must not come between a slider and its redraw.
    let judged = use_mut_ref(|| None).replace(store.report().cloned());
    let is_new_run = judged.is_some_and(|judged| store.report() != Some(&judged));
    let work = use_job(asked.clone(), if is_new_run { 0.0 } else { AT_ONCE_MS }, |asked| {
        let asked = asked.clone();
        Job::start(|_| async move {
            let Some((report, selection, t_s)) = asked else { return Ok::<_, Infallible>(None) };
            let scope = scope_of(selection.as_ref(), &report.scenario);
            Ok(Some(Shared::new(Brief::in_slices(&report, t_s, &scope).await)))
        })
    });
    let is_done = matches!(work, Work::Done(_));
    match work {
        Work::Done(verdict) => *latest.borrow_mut() = (*verdict).clone(),
        Work::Busy(_) | Work::Failed(_) => *under_way.borrow_mut() = asked.clone(),
    }
    let is_behind = asked != wanted;
    use_effect(move || {
        if is_done && is_behind {
            redraw.force_update();
        }
    });
    (latest.borrow().clone(), is_behind || !is_done)
}
