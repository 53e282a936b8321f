//! The Lessons view: the list, one step of a lesson at `#lessons/NAME/STEP`, or a drill at `#lessons/drills/NAME`.

mod checks;
mod contents;
mod drill;
mod progress;
mod prose;
mod scene;
mod shelf;
mod step;
mod trainer;

use std::convert::Infallible;

use pghorizon_analysis::Job;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::prelude::*;

use self::drill::DrillView;
use self::progress::use_progress;
use self::shelf::Entry;
use self::step::StepView;
use crate::browser::{document, window};
use crate::instrument::{Work, use_job};
use crate::route::use_route;
use crate::ui::Shared;

#[component]
pub fn Lessons() -> Html {
    let route = use_route();
    let (embedded, (progress, onprogress)) = (route.is_embedded(), use_progress());
    let (head, tail) = route.path.split_once('/').unwrap_or((&route.path, ""));
    let is_drill = head == "drills";
    let (name, number) = if is_drill { (tail, "") } else { (head, tail) };
    let found = use_memo((name.to_owned(), is_drill, route.get("l")), |(name, _, packed)| {
        (!name.is_empty()).then(|| shelf::find(name, is_drill, packed.as_deref()).inspect(shelf::keep).map(Shared::new))
    });
    let doubts = use_doubts(found.as_ref().clone().and_then(Result::ok).filter(|entry| entry.position.is_none()));
    let step = if number.is_empty() { Some(0) } else { number.parse::<usize>().ok().and_then(|it| it.checked_sub(1)) };
    let problem = match &*found {
        None => None,
        Some(Err(problem)) => {
            Some(format!("That {} cannot be opened: {problem}.", if is_drill { "drill" } else { "lesson" }))
        }
        Some(Ok(entry)) => match (entry.lesson(), step) {
            (None, _) => return html! { <DrillView entry={entry.clone()} {onprogress} /> },
            (Some(lesson), Some(index)) if index < lesson.steps.len() => {
                let (key, entry, progress) = (format!("{}/{index}", entry.name), entry.clone(), progress.clone());
                // In a list of its own, so that the key gives each step fresh state.
                return html! { <><StepView {key} {entry} {index} {progress} {onprogress} {embedded} {doubts} /></> };
            }
            (Some(lesson), _) => Some(format!("“{}” has no such step.", lesson.title)),
        },
    };
    html! { <contents::Contents {progress} {onprogress} {problem} shows_drills={is_drill && name.is_empty()} /> }
}

/// What is wrong with a trainer's lesson, once all its scenes have been run.
#[hook]
fn use_doubts(entry: Option<Shared<Entry>>) -> Vec<String> {
    let work = use_job(entry, 0.0, |entry| {
        let entry = entry.clone();
        Job::start(|_| async move {
            let Some(lesson) = entry.as_ref().and_then(|entry| entry.lesson()) else {
                return Ok::<_, Infallible>(Vec::new());
            };
            Ok(lesson.doubts().await)
        })
    });
    if let Work::Done(doubts) = work { doubts.to_vec() } else { Vec::new() }
}

/// The link or button that led here is gone, so the keyboard and screen readers start again from the top.
#[hook]
fn use_fresh_start() {
    let route = use_route();
    use_effect_with(route.is_embedded(), |&embedded| {
        let main = document().get_element_by_id("main").and_then(|main| main.dyn_into::<HtmlElement>().ok());
        if let Some(main) = main.filter(|_| !embedded) {
            let _ = main.focus();
            window().scroll_to_with_x_and_y(0.0, 0.0);
        }
    });
}
