//! One step: its text and task on the left, its scene on the right.

mod flow;
mod rows;
mod task;

use pghorizon_course::{HOUR, Lesson, NAMES, Played, Progress, Scene, Step, Task};
use yew::prelude::*;

use self::flow::FlowStep;
use self::rows::RowsStep;
use super::progress::Change;
use super::shelf::Entry;
use super::{prose, use_fresh_start};
use crate::ui::{Icon, ShareButton, Shared};

/// A frame of this many pixels shows a step with two charts whole, where it is wide enough for two columns.
const FRAME_HEIGHT: u32 = 860;

#[derive(Clone, Properties, PartialEq)]
pub struct Props {
    pub entry: Shared<Entry>,
    pub index: usize,
    pub progress: Progress,
    pub onprogress: Callback<Change>,
    pub embedded: bool,
    /// Faults of the whole lesson.
    pub doubts: Vec<String>,
}

#[component]
pub fn StepView(props: &Props) -> Html {
    use_fresh_start();
    match props.step().scene {
        Scene::Flow(_) => html! { <FlowStep ..props.clone() /> },
        Scene::Rows(_) => html! { <RowsStep ..props.clone() /> },
    }
}

/// What a kind of scene adds to its step.
struct Parts<'a> {
    played: Played<'a>,
    scene: Html,
    controls: Html,
    solve: Callback<()>,
}

impl Props {
    fn lesson(&self) -> &Lesson {
        self.entry.lesson().expect("a drill has a view of its own")
    }

    fn step(&self) -> &Step {
        &self.lesson().steps[self.index]
    }

    /// If the step is done: the choice that was made.
    fn done(&self) -> Option<usize> {
        self.progress.of(&self.entry.name, self.index)
    }

    /// Whether the scene must wait for a prediction.
    fn is_waiting(&self) -> bool {
        matches!(self.step().task, Task::Predict(_)) && self.done().is_none()
    }

    /// Marks the step as done with a choice, or as not done.
    fn mark(&self) -> Callback<Option<usize>> {
        let (name, index) = (self.entry.name.clone(), self.index);
        self.onprogress.reform(move |choice: Option<usize>| {
            let name = name.clone();
            Box::new(move |progress: &mut Progress| match choice {
                Some(choice) => progress.mark(&name, index, choice),
                None => progress.forget(&name, index),
            }) as Change
        })
    }

    /// Whether its goal was met on an earlier visit, so that the scene starts at its solution.
    fn was_reached(&self) -> bool {
        matches!(self.step().task, Task::Reach(_)) && self.done().is_some()
    }

    /// For a link to another step: one that is only read is then done.
    fn on_leaving(&self) -> Option<Callback<MouseEvent>> {
        matches!(self.step().task, Task::Read).then(|| self.mark().reform(|_| Some(0)))
    }

    fn layout(&self, parts: Parts) -> Html {
        let (entry, step) = (&self.entry, self.step());
        html! {
            <div class="view lesson">
                <div class="lesson-head">
                    if !self.embedded { <a class="button quiet" href="#lessons">{Icon::BACK.html()}{"All lessons"}</a> }
                    <h1>{entry.position.map(|position| format!("{}. ", position + 1))}{&self.lesson().title}</h1>
                    {self.dots()}
                    <ShareButton fragment={entry.href(self.index, false)} frame_height={FRAME_HEIGHT} look="quiet square" />
                </div>
                <section class="card stack lesson-text" aria-label="The step">
                    if !self.doubts.is_empty() {
                        <div class="note tone-warn" role="alert">
                            <b>{"This lesson file has problems."}</b>
                            <ul>for doubt in &self.doubts { <li>{doubt}</li> }</ul>
                        </div>
                    }
                    <h2>{&step.title}</h2>
                    {prose::show(&step.text, parts.played)}
                    {parts.controls}
                    {task::show(self, parts.played, parts.solve)}
                </section>
                <section class="stack lesson-scene" aria-label="The scene">{parts.scene}</section>
                {self.onward()}
            </div>
        }
    }

    fn dots(&self) -> Html {
        let entry = &self.entry;
        let dot = |(index, step): (usize, &Step)| {
            let is_done = self.progress.of(&entry.name, index).is_some();
            let label = format!("Step {}: {}{}", index + 1, step.title, if is_done { " (done)" } else { "" });
            html! {
                <a class={classes!(is_done.then_some("done"))} href={entry.href(index, self.embedded)} title={label.clone()}
                    aria-label={label} onclick={self.on_leaving()} aria-current={(index == self.index).then_some("step")}>{index + 1}</a>
            }
        };
        html! { <nav class="lesson-dots" aria-label="Steps">{for self.lesson().steps.iter().enumerate().map(dot)}</nav> }
    }

    fn onward(&self) -> Html {
        let (entry, embedded) = (&self.entry, self.embedded);
        let is_reading = matches!(self.step().task, Task::Read);
        let following = entry.position.map(|position| position + 1).filter(|&next| next < NAMES.len() && !embedded);
        let next = match following {
            _ if self.index + 1 < self.lesson().steps.len() => {
                Some(("Next step", entry.href(self.index + 1, embedded)))
            }
            Some(position) => Some(("Next lesson", format!("#lessons/{}/1", NAMES[position]))),
            None => (!embedded).then(|| ("Finish", "#lessons".to_owned())),
        };
        let onclick = self.on_leaving();
        let of_hour = HOUR.iter().skip_while(|name| **name != entry.name).nth(1);
        let is_last = self.index + 1 == self.lesson().steps.len();
        let shortcut = of_hour.filter(|name| is_last && following.is_some_and(|next| NAMES[next] != **name));
        html! {
            <div class="row lesson-onward">
                if self.index > 0 { <a class="button" href={entry.href(self.index - 1, embedded)}>{Icon::BACK.html()}{"Back"}</a> }
                <span class="spacer" />
                if let Some(name) = shortcut {
                    <a class="button" href={format!("#lessons/{name}/1")} onclick={onclick.clone()}>{"Next first-hour lesson"}</a>
                }
                if let Some((label, href)) = next {
                    <a class={classes!("button", (is_reading || self.done().is_some()).then_some("primary"))} {href} {onclick}>
                        {label}{Icon::FORWARD.html()}
                    </a>
                }
            </div>
        }
    }
}
