//! Long work in slices, so that the page stays responsive and the next edit cancels what is no longer wanted.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::rc::Rc;

use gloo_timers::callback::Timeout;
use pghorizon_analysis::{Job, Report};
use pghorizon_scenario::Scenario;
use yew::prelude::*;

use crate::browser::now_ms;
use crate::ui::Shared;

/// Long enough for an ordinary run to be drawn in the frame of the edit that caused it.
const FIRST_SLICE_MS: f64 = 35.0;
const SLICE_MS: f64 = 20.0;
/// Yew draws a large change in several turns, and work that is not needed at once must not come between them.
const REDRAW_MS: u32 = 30;
/// The budget for a result that should appear in the same frame if it is quick, and may otherwise follow later.
pub const AT_ONCE_MS: f64 = 8.0;

pub enum Work<T> {
    /// How much is done, from 0 to 1.
    Busy(f64),
    Done(Shared<T>),
    Failed(AttrValue),
}

enum Stage<T, E> {
    Running(Job<Result<T, E>>),
    Ended(Result<Shared<T>, AttrValue>),
}

impl<T: 'static, E: Display> Stage<T, E> {
    fn work_for(&mut self, budget_ms: f64) {
        let Self::Running(job) = self else { return };
        let deadline_ms = now_ms() + budget_ms;
        while now_ms() < deadline_ms {
            if let Some(result) = job.advance() {
                *self = Self::Ended(result.map(Shared::new).map_err(|error| error.to_string().into()));
                return;
            }
        }
    }
}

/// Starts a job again whenever `inputs` change: for `at_once_ms` before this returns, and then between frames.
#[hook]
pub fn use_job<I, T, E, F>(inputs: I, at_once_ms: f64, start: F) -> Work<T>
where
    I: PartialEq + 'static,
    T: 'static,
    E: Display + 'static,
    F: FnOnce(&I) -> Job<Result<T, E>>,
{
    let stage = use_memo(inputs, |inputs| {
        let mut stage = Stage::Running(start(inputs));
        stage.work_for(at_once_ms);
        RefCell::new(stage)
    });
    let work = match &*stage.borrow() {
        Stage::Running(job) => Work::Busy(job.progress()),
        Stage::Ended(Ok(result)) => Work::Done(result.clone()),
        Stage::Ended(Err(problem)) => Work::Failed(problem.clone()),
    };
    let wait_ms =
        use_memo(Shared::from(Rc::clone(&stage)), |_| Cell::new(if at_once_ms > 0.0 { 0 } else { REDRAW_MS }));
    let (slices, busy) = (use_state(|| 0_u32), matches!(work, Work::Busy(_)));
    use_effect_with((Shared::from(Rc::clone(&stage)), *slices), move |_| {
        let next_slice = move || {
            stage.borrow_mut().work_for(SLICE_MS);
            slices.set(slices.wrapping_add(1));
        };
        let timeout = busy.then(|| Timeout::new(wait_ms.take(), next_slice));
        move || drop(timeout)
    });
    work
}

/// The state of a scenario's run.
#[derive(Clone, PartialEq)]
pub struct Running {
    /// The last run that finished, which is an earlier scenario's while there is `progress` or a `problem`.
    pub report: Option<Shared<Report>>,
    pub progress: Option<f64>,
    /// Why the scenario cannot be run.
    pub problem: Option<AttrValue>,
}

#[hook]
pub fn use_report(scenario: &Scenario) -> Running {
    let last_good = use_mut_ref(|| None);
    let (mut progress, mut problem) = (None, None);
    match use_job(scenario.clone(), FIRST_SLICE_MS, |scenario| Report::job(scenario, None)) {
        Work::Busy(done) => progress = Some(done),
        Work::Done(report) => *last_good.borrow_mut() = Some(report),
        Work::Failed(why) => problem = Some(why),
    }
    let report = last_good.borrow().clone();
    Running { report, progress, problem }
}
