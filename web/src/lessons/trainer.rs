//! A trainer's tools: opening and checking a file, and handouts.

use std::convert::Infallible;

use pghorizon_analysis::Job;
use pghorizon_analysis::words::plural;
use pghorizon_course::{HOUR, Material, check};
use pghorizon_scenario::{decode_text, limits};
use web_sys::File;
use yew::prelude::*;

use super::shelf::{self, Entry};
use crate::browser::{file_name, reveal};
use crate::instrument::{Work, use_job, use_saving};
use crate::ui::{Button, FileButton, Icon, Select, Shared, Tone, notify, read_file};

/// A file's name and its text.
type Draft = Shared<(String, String)>;

#[component]
pub fn Trainer() -> Html {
    let (draft, chosen) = (use_state(|| None::<Draft>), use_state(|| 0));
    let reading = |then: fn(Draft, &UseStateSetter<Option<Draft>>)| {
        let show = draft.setter();
        move |file: File| {
            let (name, show) = (file.name(), show.clone());
            // UTF-16 takes twice the bytes.
            read_file(&file, 2 * limits::LESSON_BYTES.max, move |bytes| match decode_text(&bytes) {
                Ok(text) => then(Shared::new((name, text)), &show),
                Err(problem) => notify(Tone::Bad, format!("{name} was not opened: {problem}.")),
            });
        }
    };
    let own = shelf::own_entries().into_iter().map(|entry| (entry.material.title().to_owned(), vec![entry]));
    let hour = Entry::lessons().filter(|entry| HOUR.contains(&&*entry.name));
    let sets = [
        ("The first hour", hour.collect()),
        ("All lessons", Entry::lessons().collect()),
        ("All drills", Entry::drills().collect()),
    ];
    let sets: Vec<(String, Vec<Entry>)> =
        sets.into_iter().map(|(title, all)| (title.to_owned(), all)).chain(own).collect();
    let options: Vec<_> =
        sets.iter().enumerate().map(|(index, (title, _))| (index.to_string().into(), title.clone().into())).collect();
    let index = Some(*chosen).filter(|index| *index < sets.len()).unwrap_or(0);
    let (title, entries) = &sets[index];
    let materials: Vec<_> = entries.iter().map(|entry| entry.material.clone()).collect();
    html! {
        <section class="card stack" aria-label="For trainers">
            <h2>{"For trainers"}</h2>
            <p class="muted">
                {"Lessons and drills are text files that you can write yourself. Checking a file runs it, and lists its problems."}
            </p>
            <div class="row">
                <FileButton label="Open a lesson file or a drill" onfile={reading(open)} />
                <FileButton label="Check a file" onfile={reading(|draft, show| show.set(Some(draft)))} />
                <span class="spacer" />
                <Select label="Handout of" {options} value={index.to_string()}
                    onchange={move |value: String| chosen.set(value.parse().unwrap_or(0))} />
                <SaveHandout title={title.clone()} {materials} seed=1 />
            </div>
            if let Some(draft) = (*draft).clone() { <Checked {draft} /> }
        </section>
    }
}

fn open(draft: Draft, show: &UseStateSetter<Option<Draft>>) {
    match Entry::own(&draft.1) {
        Ok(entry) => entry.open(),
        Err(problems) => {
            notify(
                Tone::Bad,
                format!("{} was not opened: {}. All its problems are listed.", draft.0, problems[0].message),
            );
            show.set(Some(draft));
        }
    }
}

#[derive(Properties, PartialEq)]
struct CheckedProps {
    draft: Draft,
}

#[component]
fn Checked(CheckedProps { draft }: &CheckedProps) -> Html {
    let work = use_job(draft.clone(), 0.0, |draft| {
        let draft = draft.clone();
        Job::start(|progress| async move {
            Ok::<_, Infallible>((check(&draft.1, progress).await, Entry::own(&draft.1).ok()))
        })
    });
    use_effect_with(matches!(work, Work::Done(_)), |_| reveal(".checked"));
    let (name, Work::Done(done)) = (&draft.0, &work) else {
        let done = if let Work::Busy(done) = work { done } else { 0.0 };
        return html! { <label class="running note checked">{"Checking…"}<progress value={format!("{done:.2}")} /></label> };
    };
    match &**done {
        (problems, Some(entry)) if problems.is_empty() => html! {
            <div class="note tone-good row checked" role="status">
                <p class="spacer"><b>{format!("{name} has no problems: ")}</b>{entry.material.assurance()}{"."}</p>
                <Button label="Open it" look="small" onclick={let entry = entry.clone(); move |()| entry.open()} />
            </div>
        },
        (problems, _) => html! {
            <div class="note tone-bad checked" role="alert">
                <b>{format!("{name} has {}:", plural(problems.len() as f64, "problem"))}</b>
                <ul>for problem in problems { <li>{problem.to_string()}</li> }</ul>
            </div>
        },
    }
}

#[derive(Properties, PartialEq)]
pub struct HandoutProps {
    pub title: String,
    pub materials: Vec<Shared<Material>>,
    /// Of each drill.
    pub seed: u64,
}

#[component]
pub fn SaveHandout(HandoutProps { title, materials, seed }: &HandoutProps) -> Html {
    let (is_saving, save) = use_saving();
    let (name, materials, seed) = (file_name(&format!("handout {title}"), "html"), materials.clone(), *seed);
    let onclick = save.reform(move |()| {
        let (name, materials): (_, Vec<_>) = (name.clone(), materials.iter().map(|it| (**it).clone()).collect());
        Job::start(|progress| async move { Ok((name, pghorizon_handout::handout(&materials, seed, progress).await?)) })
    });
    html! {
        <Button label={if is_saving { "Making the handout…" } else { "Save the handout" }} icon={Icon::SAVE} {onclick}
            title="One HTML file that prints well: the questions, and then the answers" />
    }
}
