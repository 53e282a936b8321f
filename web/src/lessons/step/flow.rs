//! A step whose scene is a scenario.

use pghorizon_course::{Control, Flow, Played, Scene, Task};
use yew::prelude::*;

use super::{Parts, Props};
use crate::instrument::use_report;
use crate::lessons::prose::Seek;
use crate::lessons::scene;
use crate::store;
use crate::ui::{Shared, Slider, Switch, Tone, notify};

fn flow_of(props: &Props) -> &Flow {
    match &props.step().scene {
        Scene::Flow(flow) => flow,
        Scene::Rows(_) => unreachable!("a step of rows has a component of its own"),
    }
}

#[component]
pub fn FlowStep(props: &Props) -> Html {
    let flow = flow_of(props);
    let state = use_state(|| match props.was_reached().then(|| flow.with(&flow.solution)) {
        Some(Ok(solved)) => (flow.solution.clone(), solved),
        _ => (flow.start(), flow.scenario.clone()),
    });
    let (chosen, scenario) = &*state;
    let running = use_report(scenario);
    let (shared, sought) = (use_memo((), |()| flow.clone()), use_state(|| None));
    let seek = Seek(use_callback(sought.setter(), |figure, sought| sought.set(Some(Shared::new(figure)))));
    let choose = {
        let (props, state) = (props.clone(), state.setter());
        Callback::from(move |chosen: Vec<usize>| match flow_of(&props).with(&chosen) {
            Ok(scenario) => state.set((chosen, scenario)),
            Err(problems) => notify(Tone::Warn, format!("Those values cannot be combined: {problems}")),
        })
    };
    let status = match (&running.problem, running.progress) {
        (Some(problem), _) => {
            html! { <p class="note tone-bad" role="alert">{format!("This scenario cannot be run: {problem}.")}</p> }
        }
        (_, Some(done)) => {
            html! { <label class="running note">{"Running…"}<progress value={format!("{done:.2}")} /></label> }
        }
        _ => Html::default(),
    };
    let Some(report) = running.report else {
        return html! { <div class="view"><h1>{props.entry.material.title()}</h1>{status}</div> };
    };
    let controls = flow.controls.iter().enumerate().map(|(index, control)| {
        let others = chosen.clone();
        let onchange = choose.reform(move |notch| [&others[..index], &[notch], &others[index + 1..]].concat());
        self::control(control, chosen[index], onchange)
    });
    let controls = controls.collect();
    let (step, played) = (props.step(), Played::Flow(&report));
    let is_explained = match &step.task {
        Task::Reach(goal) => goal.is_met(played),
        _ => !props.is_waiting(),
    };
    let scene = html! {
        <>
            <scene::Scene flow={Shared::from(shared)} report={report.clone()} waits_at_s={props.is_waiting().then(|| step.told_s())}
                sought={(*sought).clone()} facts={step.facts(played, is_explained)} />
            {status}
            if !props.embedded && !props.is_waiting() {
                <a class="small" href={store::link(scenario)}>{"Open this scenario in the Playground"}</a>
            }
        </>
    };
    let solution = flow.solution.clone();
    let layout = props.layout(Parts { played, scene, controls, solve: choose.reform(move |()| solution.clone()) });
    html! { <ContextProvider<Seek> context={seek}>{layout}</ContextProvider<Seek>> }
}

fn control(control: &Control, notch: usize, onchange: Callback<usize>) -> Html {
    let (label, help, text) = (control.label.clone(), control.help.clone(), control.values[notch].clone());
    if control.is_switch() {
        return html! { <Switch {label} {help} on={notch == 1} onchange={onchange.reform(usize::from)} /> };
    }
    let stops: Vec<_> = (0..control.values.len()).map(|notch| notch as f64).collect();
    html! {
        <div class="field">
            <span class="field-name">{&label}</span>
            <b class="figure">{&text}</b>
            <Slider {label} {stops} value={notch as f64} {text} oninput={onchange.reform(|notch: f64| notch as usize)} />
            <p class="field-help">{help}</p>
        </div>
    }
}
