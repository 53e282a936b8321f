//! The Lessons view: the list of lessons, or one step of one, at `#lessons/NAME/STEP`.

mod contents;
mod flow;
mod prose;
mod rows;
mod shelf;
mod step;
mod task;

use pghorizon_course::Progress;
use yew::prelude::*;

use self::step::StepView;
use crate::browser::storage;
use crate::route::use_route;
use crate::ui::Shared;

const STORAGE_KEY: &str = "lessons";

#[component]
pub fn Lessons() -> Html {
    let route = use_route();
    let embedded = route.is_embedded();
    let stored =
        move || Progress::parse(&(!embedded).then(|| storage::load(STORAGE_KEY)).flatten().unwrap_or_default());
    let progress = use_state_eq(stored);
    let onprogress = use_callback(progress.setter(), move |next: Progress, progress| {
        if !embedded {
            storage::save(STORAGE_KEY, &next.to_string());
        }
        progress.set(next);
    });
    let (name, number) = route.path.split_once('/').unwrap_or((&route.path, "1"));
    let found = use_memo((name.to_owned(), route.get("l")), |(name, packed)| {
        (!name.is_empty()).then(|| shelf::find(name, packed.as_deref()).map(Shared::new))
    });
    let step = number.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    let problem = match (&*found, step) {
        (None, _) => None,
        (Some(Err(problem)), _) => Some(format!("That lesson cannot be opened: {problem}.")),
        (Some(Ok(entry)), Some(index)) if index < entry.lesson.steps.len() => {
            let (key, entry, progress) = (format!("{}/{index}", entry.name), entry.clone(), (*progress).clone());
            // In a list of its own, so that the key gives each step fresh state.
            return html! { <><StepView {key} {entry} {index} {progress} {onprogress} {embedded} /></> };
        }
        (Some(Ok(entry)), _) => Some(format!("“{}” has no such step.", entry.lesson.title)),
    };
    contents::page(&progress, &onprogress, problem)
}
