//! A step whose scene is a history of rows.

use pghorizon_course::{Played, Scene, Task};
use pghorizon_rows::Step;
use yew::prelude::*;

use super::{Parts, Props};
use crate::conflicts::Board;
use crate::ui::{Button, Icon, Shared, Tone, notify};

#[component]
pub fn RowsStep(props: &Props) -> Html {
    let taken = use_state(|| match &props.step().scene {
        Scene::Rows(rows) if props.was_reached() => rows.sequel.clone(),
        _ => Vec::<Step>::new(),
    });
    let Scene::Rows(rows) = &props.step().scene else { return Html::default() };
    let is_question = matches!(props.step().task, Task::Predict(_));
    let revealed = if is_question && !props.is_waiting() { &rows.sequel[..] } else { &[] };
    let mut history = rows.with(&[revealed, &taken].concat());
    history.drop_impossible_steps();
    let Ok(world) = history.play().map(Shared::new) else { return Html::default() };
    let set = |steps: Vec<Step>| {
        let taken = taken.setter();
        Callback::from(move |()| taken.set(steps.clone()))
    };
    let onstep = {
        let (taken, world) = (taken.clone(), world.clone());
        move |step: Step| match (*world).clone().step(&step) {
            Ok(()) => taken.set([&taken[..], &[step]].concat()),
            Err(problem) => notify(Tone::Warn, format!("That cannot happen now: {}.", problem.message)),
        }
    };
    let only = if props.is_waiting() { Vec::new() } else { rows.controls.clone() };
    let scene = html! {
        <>
            <Board world={world.clone()} {onstep} {only} alone={rows.alone} />
            if let Some((_, earlier)) = taken.split_last() {
                <div class="row">
                    <Button label="Undo" icon={Icon::UNDO} onclick={set(earlier.to_vec())} />
                    <Button label="Start again" icon={Icon::RESTART} onclick={set(Vec::new())} />
                </div>
            }
        </>
    };
    props.layout(Parts {
        played: Played::Rows(&world),
        scene,
        controls: Html::default(),
        solve: set(rows.sequel.clone()),
    })
}
