//! The list of lessons, and the glossary.

use pghorizon_course::{NAMES, Progress, glossary};
use yew::prelude::*;

use super::progress::Change;
use super::shelf::{self, Entry};
use crate::ui::{Button, FileButton, Icon, Tone, offer};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub progress: Progress,
    pub onprogress: Callback<Change>,
    pub problem: Option<String>,
}

#[component]
pub fn Contents(Props { progress, onprogress, problem }: &Props) -> Html {
    let redraw = use_force_update();
    let changed = Callback::from(move |()| redraw.force_update());
    let forget = {
        let (forgotten, onprogress) = (progress.clone(), onprogress.clone());
        move |()| {
            let forgotten = forgotten.clone();
            let undo = onprogress.reform(move |()| {
                let forgotten = forgotten.clone();
                Box::new(move |progress: &mut Progress| progress.merge(&forgotten)) as Change
            });
            onprogress.emit(Box::new(|progress| *progress = Progress::default()));
            offer(Tone::Ink, "Your progress is forgotten.", "Undo", undo);
        }
    };
    let course: Vec<_> = (0..NAMES.len()).map(Entry::built_in).collect();
    let next = course.iter().find_map(|entry| Some(entry.href(progress.next_step(&entry.name, &entry.lesson)?, false)));
    let has_begun = *progress != Progress::default();
    html! {
        <div class="view">
            <h1>{"Lessons"}</h1>
            if let Some(problem) = problem { <p class="note tone-bad" role="alert">{problem}</p> }
            <p class="lede">
                {"An hour on why replication can slow a PostgreSQL server to a crawl, and what to do about it. \
                  You need only SQL. In each lesson you predict what will happen, watch it, and then put it right."}
            </p>
            <div class="row">
                if let Some(href) = next {
                    <a class="button primary" {href}>{if has_begun { "Go on where you left off" } else { "Begin the course" }}</a>
                }
                <span class="spacer" />
                if has_begun {
                    <Button label="Forget my progress" look="quiet" onclick={forget} />
                }
                <FileButton label="Open a lesson file" onfile={shelf::open} />
            </div>
            <ol class="lesson-list">{for course.iter().chain(&shelf::own_lessons()).map(|entry| card(entry, progress, &changed))}</ol>
            <details class="card">
                <summary>{"Glossary"}</summary>
                <dl class="glossary">
                    for term in glossary() { <div><dt>{&term.names[0]}</dt><dd>{&term.meaning}</dd></div> }
                </dl>
            </details>
        </div>
    }
}

fn remove(entry: &Entry, changed: &Callback<()>) {
    let kept = entry.clone();
    shelf::remove(entry);
    changed.emit(());
    offer(
        Tone::Ink,
        format!("“{}” is removed.", entry.lesson.title),
        "Undo",
        changed.reform(move |()| shelf::keep(&kept)),
    );
}

fn card(entry: &Entry, progress: &Progress, changed: &Callback<()>) -> Html {
    let (own, changed) = (entry.clone(), changed.clone());
    let steps = entry.lesson.steps.len();
    let done = (0..steps).filter(|&step| progress.of(&entry.name, step).is_some()).count();
    let (state, tone) = match done {
        0 => (format!("{steps} steps"), "tone-muted"),
        _ if done == steps => ("Done".to_owned(), "tone-good"),
        _ => (format!("{done} of {steps} steps"), "tone-node-0"),
    };
    html! {
        <li>
            <a class="card" href={entry.href(progress.next_step(&entry.name, &entry.lesson).unwrap_or(0), false)}>
                <span class="row">
                    <span class="eyebrow">{entry.position.map_or("Your own".into(), |position| format!("Lesson {}", position + 1))}</span>
                    <span class="spacer" />
                    <span class={classes!("badge", tone)}>{state}</span>
                </span>
                <h2>{&entry.lesson.title}</h2>
                <p class="muted">{&entry.lesson.summary}</p>
            </a>
            if entry.position.is_none() {
                <Button label={format!("Remove {}", entry.lesson.title)} icon={Icon::TRASH} look="quiet square small" once=true
                    onclick={move |()| remove(&own, &changed)} />
            }
        </li>
    }
}
