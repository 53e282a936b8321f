//! A step whose scene is a scenario.

use pghorizon_analysis::Report;
use pghorizon_course::{Chart, Control, Flow, Played, Scene};
use pghorizon_playground::chart::Quantity;
use yew::prelude::*;

use super::step::{Parts, Props};
use crate::browser::reveal;
use crate::instrument::{Diagram, RunChart, SPEEDS, SyncTimeline, TimeBar, Transport, use_clock, use_report};
use crate::store;
use crate::ui::{Shared, Slider, Switch, Tone, notify};

/// A reader who has just answered wants to see the end soon.
const PLAYING_TIME_S: f64 = 6.0;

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
    let choose = {
        let (props, state) = (props.clone(), state.setter());
        Callback::from(move |chosen: Vec<usize>| match flow_of(&props).with(&chosen) {
            Ok(scenario) => state.set((chosen, scenario)),
            Err(problems) => notify(Tone::Warn, format!("Those values do not go together: {problems}")),
        })
    };
    let status = match (&running.problem, running.progress) {
        (Some(problem), _) => {
            html! { <p class="note tone-bad" role="alert">{format!("This scene cannot be run: {problem}.")}</p> }
        }
        (_, Some(done)) => {
            html! { <label class="running note">{"Running…"}<progress value={format!("{done:.2}")} /></label> }
        }
        _ => Html::default(),
    };
    let Some(report) = running.report else {
        return html! { <div class="view"><h1>{&props.entry.lesson.title}</h1>{status}</div> };
    };
    let controls = flow.controls.iter().enumerate().map(|(index, control)| {
        let others = chosen.clone();
        let onchange = choose.reform(move |notch| [&others[..index], &[notch], &others[index + 1..]].concat());
        self::control(control, chosen[index], onchange)
    });
    let controls = controls.collect();
    let scene = html! {
        <>
            <Run report={report.clone()} charts={flow.charts.clone()} waiting={props.is_waiting()} plays={flow.controls.is_empty()} />
            {status}
            if !props.embedded && !props.is_waiting() {
                <a class="small" href={store::link(scenario)}>{"Open this scene in the Playground"}</a>
            }
        </>
    };
    let solution = flow.solution.clone();
    props.layout(Parts {
        played: Played::Flow(&report),
        scene,
        controls,
        solve: choose.reform(move |()| solution.clone()),
    })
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

#[derive(Properties, PartialEq)]
struct RunProps {
    report: Shared<Report>,
    charts: Vec<Chart>,
    /// For a prediction, which the charts would give away.
    waiting: bool,
    /// Otherwise it shows the whole run at once, so that a control's effect is plain.
    plays: bool,
}

#[component]
fn Run(RunProps { report, charts, waiting, plays }: &RunProps) -> Html {
    let duration_s = report.model().duration_s;
    let clock = use_clock(duration_s, !waiting);
    use_effect_with((*waiting, *plays, clock.control.clone()), move |(_, plays, control)| {
        control.emit(if *plays { Transport::Begin } else { Transport::Seek(f64::INFINITY) });
        let speed = SPEEDS.iter().position(|speed| duration_s / speed <= PLAYING_TIME_S);
        control.emit(Transport::Speed(speed.unwrap_or(SPEEDS.len())));
    });
    // On a phone the charts are below the screen when a prediction is made.
    let has_waited = use_mut_ref(|| false);
    use_effect_with(*waiting, move |&waiting| {
        if has_waited.replace(waiting) && !waiting {
            reveal(".lesson-charts > :first-child");
        }
    });
    let [t_s, shown_s] = if *waiting { [0.0; 2] } else { [clock.t_s, clock.shown_s] };
    let first_with_lines = charts.iter().find(|chart| **chart != Chart::Syncs);
    let chart = |chart: &Chart| {
        let (report, clock) = (report.clone(), clock.clone());
        let quantity = match chart {
            Chart::Syncs => return html! { <SyncTimeline {report} {clock} /> },
            Chart::Tps => Quantity::Tps,
            Chart::Lag => Quantity::lag_of(&report),
            Chart::Horizon => Quantity::HorizonAge,
            Chart::DeadVersions => Quantity::DeadVersions,
            Chart::TableSize => Quantity::TableSize,
            Chart::RetainedWal => Quantity::RetainedWal,
            Chart::Workers => Quantity::Workers,
            Chart::Apply => Quantity::ApplyRate,
        };
        html! { <RunChart {report} {quantity} {clock} leads={first_with_lines == Some(chart)} /> }
    };
    html! {
        <>
            <div class="card lesson-diagram"><Diagram report={report.clone()} {shown_s} {t_s} /></div>
            if *waiting {
                <p class="lesson-curtain">{"Choose an answer, and the run will play here."}</p>
            } else {
                <div class="card lesson-charts">{for charts.iter().map(chart)}<TimeBar clock={clock.clone()} /></div>
            }
        </>
    }
}
