//! The list of lessons and drills, the trainer's tools and the glossary.

use pghorizon_course::{HOUR, Progress, glossary};
use yew::prelude::*;

use super::progress::Change;
use super::shelf::{self, Entry};
use super::trainer::Trainer;
use crate::browser::reveal;
use crate::ui::{Button, Icon, Tone, offer};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub progress: Progress,
    pub onprogress: Callback<Change>,
    pub problem: Option<String>,
    /// Whether the address asks for the drills.
    pub shows_drills: bool,
}

#[component]
pub fn Contents(Props { progress, onprogress, problem, shows_drills }: &Props) -> Html {
    let redraw = use_force_update();
    let changed = Callback::from(move |()| redraw.force_update());
    use_effect_with(*shows_drills, |&shows_drills| {
        if shows_drills {
            reveal("#drills");
        }
    });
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
    let next =
        Entry::lessons().find_map(|entry| Some(entry.href(progress.next_step(&entry.name, entry.lesson()?)?, false)));
    let has_begun = *progress != Progress::default();
    let (own_lessons, own_drills): (Vec<_>, Vec<_>) =
        shelf::own_entries().into_iter().partition(|it| it.lesson().is_some());
    html! {
        <div class="view">
            <h1>{"Lessons"}</h1>
            if let Some(problem) = problem { <p class="note tone-bad lines" role="alert">{problem}</p> }
            <p class="lede">
                {"Why replication can slow a PostgreSQL server to a crawl, and what to do about it. You need only SQL. In each \
                  lesson you predict what will happen, watch it inside the server, and fix it. If you have one hour, take \
                  those that are marked "}
                <span class="badge tone-node-2">{"First hour"}</span>
            </p>
            <div class="row">
                if let Some(href) = next {
                    <a class="button primary" {href}>{if has_begun { "Go on where you left off" } else { "Begin the course" }}</a>
                }
                <a class="button" href="#lessons/drills" onclick={|_| reveal("#drills")}>{"Go on call"}</a>
                <span class="spacer" />
                if has_begun {
                    <Button label="Forget my progress" look="quiet" onclick={forget} />
                }
            </div>
            <ol class="lesson-list">{for Entry::lessons().chain(own_lessons).map(|entry| card(&entry, progress, &changed))}</ol>
            <section id="drills" class="stack" aria-label="On call">
                <h2 class="lesson-part">{"On call"}</h2>
                <p class="lede">
                    {"Each drill gives you an alert, a few charts and a menu of queries. Find the cause and fix it while the \
                      clock runs. The names, the sizes and the culprit change each time."}
                </p>
                <ol class="lesson-list">{for Entry::drills().chain(own_drills).map(|entry| card(&entry, progress, &changed))}</ol>
            </section>
            <Trainer />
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
        format!("“{}” is removed.", entry.material.title()),
        "Undo",
        changed.reform(move |()| shelf::keep(&kept)),
    );
}

fn card(entry: &Entry, progress: &Progress, changed: &Callback<()>) -> Html {
    let (own, changed, lesson) = (entry.clone(), changed.clone(), entry.lesson());
    let steps = lesson.map_or(1, |lesson| lesson.steps.len());
    let done = (0..steps).filter(|&step| progress.of(&entry.name, step).is_some()).count();
    let state = match (lesson, done) {
        (None, 0) => None,
        (None, _) => Some(("Resolved".to_owned(), "tone-good")),
        (_, 0) => Some((pghorizon_analysis::words::plural(steps as f64, "step"), "tone-muted")),
        _ if done == steps => Some(("Done".to_owned(), "tone-good")),
        _ => Some((format!("{done} of {steps} steps"), "tone-node-0")),
    };
    let (kind, step) = lesson.map_or(("Drill", None), |lesson| ("Lesson", progress.next_step(&entry.name, lesson)));
    html! {
        <li>
            <a class="card" href={entry.href(step.unwrap_or(0), false)}>
                <span class="row">
                    <span class="eyebrow">{entry.position.map_or("Your own".into(), |position| format!("{kind} {}", position + 1))}</span>
                    if HOUR.contains(&&*entry.name) { <span class="badge tone-node-2">{"First hour"}</span> }
                    <span class="spacer" />
                    if let Some((state, tone)) = state { <span class={classes!("badge", tone)}>{state}</span> }
                </span>
                <@{if lesson.is_some() { "h2" } else { "h3" }}>{entry.material.title()}</@>
                <p class="muted">{entry.material.summary()}</p>
            </a>
            if entry.position.is_none() {
                <Button label={format!("Remove {}", entry.material.title())} icon={Icon::TRASH} look="quiet square small" once=true
                    onclick={move |()| remove(&own, &changed)} />
            }
        </li>
    }
}
