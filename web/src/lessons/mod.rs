//! The Lessons view: the list of lessons, or one step of one, at `#lessons/NAME/STEP`.

mod contents;
mod flow;
mod progress;
mod prose;
mod rows;
mod shelf;
mod step;
mod task;

use std::convert::Infallible;

use pghorizon_analysis::Job;
use yew::prelude::*;

use self::progress::use_progress;
use self::shelf::Entry;
use self::step::StepView;
use crate::instrument::{Work, use_job};
use crate::route::use_route;
use crate::ui::Shared;

#[component]
pub fn Lessons() -> Html {
    let route = use_route();
    let (embedded, (progress, onprogress)) = (route.is_embedded(), use_progress());
    let (name, number) = route.path.split_once('/').unwrap_or((&route.path, "1"));
    let found = use_memo((name.to_owned(), route.get("l")), |(name, packed)| {
        (!name.is_empty()).then(|| shelf::find(name, packed.as_deref()).inspect(shelf::keep).map(Shared::new))
    });
    let doubts = use_doubts(found.as_ref().clone().and_then(Result::ok).filter(|entry| entry.position.is_none()));
    let step = number.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    let problem = match (&*found, step) {
        (None, _) => None,
        (Some(Err(problem)), _) => Some(format!("That lesson cannot be opened: {problem}.")),
        (Some(Ok(entry)), Some(index)) if index < entry.lesson.steps.len() => {
            let (key, entry, progress) = (format!("{}/{index}", entry.name), entry.clone(), progress.clone());
            // In a list of its own, so that the key gives each step fresh state.
            return html! { <><StepView {key} {entry} {index} {progress} {onprogress} {embedded} {doubts} /></> };
        }
        (Some(Ok(entry)), _) => Some(format!("“{}” has no such step.", entry.lesson.title)),
    };
    html! { <contents::Contents {progress} {onprogress} {problem} /> }
}

/// What is wrong with a trainer's lesson, once all its scenes have been run.
#[hook]
fn use_doubts(entry: Option<Shared<Entry>>) -> Vec<String> {
    let work = use_job(entry, 0.0, |entry| {
        let entry = entry.clone();
        Job::start(|_| async move {
            let Some(entry) = entry else { return Ok::<_, Infallible>(Vec::new()) };
            Ok(entry.lesson.doubts().await)
        })
    });
    if let Work::Done(doubts) = work { doubts.to_vec() } else { Vec::new() }
}
