//! The scene of a step that runs a scenario: its picture, its charts, its values and its time bar.

use pghorizon_analysis::Report;
use pghorizon_course::{Flow, Measure, Panel};
use pghorizon_playground::chart::View;
use yew::prelude::*;

use crate::instrument::{Diagram, InsidePicture, RunChart, SPEEDS, SyncTimeline, TimeBar, Transport, use_clock};
use crate::ui::{Chart, Segments, Shared};

/// A reader who has just answered wants to see the end soon.
const PLAYING_TIME_S: f64 = 10.0;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub flow: Shared<Flow>,
    pub report: Shared<Report>,
    /// While a prediction is awaited: how much of the run may be seen.
    pub waits_at_s: Option<f64>,
    /// The value that the reader has last pressed in the text.
    pub sought: Option<Shared<Measure>>,
    /// Labels and values.
    pub facts: Vec<(String, String)>,
}

#[component]
pub fn Scene(Props { flow, report, waits_at_s, sought, facts }: &Props) -> Html {
    let duration_s = report.model().duration_s;
    let clock = use_clock(duration_s, waits_at_s.is_none());
    // With controls it shows the whole run at once, so that their effect is plain.
    let rests_at_s = flow.rests_at_s.or((!flow.controls.is_empty()).then_some(f64::INFINITY));
    use_effect_with((*waits_at_s, clock.control.clone()), move |(_, control)| {
        control.emit(rests_at_s.map_or(Transport::Begin, Transport::Seek));
        let speed = SPEEDS.iter().position(|speed| duration_s / speed <= PLAYING_TIME_S);
        control.emit(Transport::Speed(speed.unwrap_or(SPEEDS.len())));
    });

    // A phone shows one at a time.
    let charts = flow.charts.iter().enumerate().map(|(index, chart)| (Panel::Chart(index), chart.label()));
    let panels = flow.picture.map(|it| (Panel::Picture, it.label())).into_iter().chain(charts);
    let (panels, options): (Vec<_>, Vec<_>) = panels
        .chain(flow.has_diagram.then_some((Panel::Diagram, "Servers")))
        .map(|(it, label)| (it, AttrValue::from(label)))
        .unzip();
    let front = use_state(|| panels[0]);
    use_effect_with(sought.clone(), {
        let (flow, report, control, front) = (flow.clone(), report.clone(), clock.control.clone(), front.setter());
        move |sought| {
            if let Some((figure, t_s)) = sought.as_ref().and_then(|figure| Some((figure, figure.moment_s()?))) {
                control.emit(Transport::Seek(t_s));
                figure.panel_in(&flow, &report).into_iter().for_each(|panel| front.set(panel));
            }
        }
    });
    let class = |panel: Panel| classes!("scene-panel", (panel == *front).then_some("front"));
    let chosen = panels.iter().position(|panel| *panel == *front).unwrap_or(0);

    let asked_s = sought.as_ref().and_then(|figure| figure.moment_s());
    let held_s = waits_at_s.map(|told_s| asked_s.map_or(told_s, |asked_s| asked_s.min(told_s)));
    let [t_s, shown_s] = held_s.map_or([clock.t_s, clock.shown_s], |held_s| [held_s; 2]);
    let told = use_memo((report.clone(), *waits_at_s), |(report, waits_at_s)| {
        let told_s = report.run.t_s[report.index_at((*waits_at_s)?)];
        let plot = |chart: &pghorizon_course::Chart| {
            Some(Shared::new(chart.quantity(report)?.plot(report, View::default()).up_to(told_s)))
        };
        Some(flow.charts.iter().map(plot).collect::<Vec<_>>())
    });
    let leading = flow.charts.iter().position(|chart| chart.quantity(report).is_some());
    let chart = |index: usize| {
        let (report, clock, read_at) = (report.clone(), clock.clone(), report.run.t_s[report.index_at(t_s)]);
        match (told.as_deref(), flow.charts[index].quantity(&report)) {
            (Some(told), _) => {
                html! { if let Some(plot) = &told[index] { <Chart {plot} playhead={read_at} {read_at} /> } }
            }
            (None, Some(quantity)) => html! { <RunChart {report} {quantity} {clock} leads={leading == Some(index)} /> },
            (None, None) => html! { <SyncTimeline {report} {clock} /> },
        }
    };
    let (choose, has_choice) = (front.setter(), panels.len() > 1);
    let onchange = move |at: usize| choose.set(panels[at]);
    html! {
        <div class={classes!("card", "scene", flow.picture.is_none().then_some("plain"))}>
            if has_choice {
                <Segments label="Show" {options} {chosen} {onchange} />
            }
            <div class="scene-top">
                if flow.has_diagram {
                    <div class={classes!(class(Panel::Diagram), "scene-diagram")}><Diagram report={report.clone()} {shown_s} {t_s} /></div>
                }
                if let Some(picture) = flow.picture {
                    <div class={class(Panel::Picture)}>
                        <InsidePicture report={report.clone()} {picture} selection={flow.selection.clone()} {t_s} {shown_s} />
                    </div>
                }
            </div>
            <div class="scene-charts">
                for index in 0..flow.charts.len() { <div class={class(Panel::Chart(index))}>{chart(index)}</div> }
            </div>
            if !facts.is_empty() {
                <dl class="scene-facts">for (label, value) in facts { <div><dt>{label}</dt><dd>{value}</dd></div> }</dl>
            }
            if waits_at_s.is_some() {
                <p class="scene-wait">{"Choose an answer to see the rest of the run."}</p>
            } else {
                <TimeBar clock={clock.clone()} />
            }
        </div>
    }
}
