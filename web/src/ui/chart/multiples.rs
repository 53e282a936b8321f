//! A crowded chart as many small ones on the same scale.

use pghorizon_playground::chart::Sketch;
use yew::prelude::*;

use crate::ui::{Line, Plot, Shared, Stroke, wrapping};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub plot: Shared<Plot>,
    /// Where values are read, and lines go pale.
    pub read_at: Option<f64>,
    /// Called with the label of a panel's main line.
    pub online: Callback<String>,
}

#[component]
pub fn Multiples(Props { plot, read_at, online }: &Props) -> Html {
    let sketches = use_memo(plot.clone(), |plot| {
        let top = plot.top();
        plot.panels().into_iter().map(|lines| sketch(lines, &plot.x, top)).collect::<Vec<_>>()
    });
    let end = plot.x.last().copied().unwrap_or(1.0);
    let at = read_at.unwrap_or(end);
    let index = plot.x.partition_point(|&x| x < at).min(plot.x.len().saturating_sub(1));
    let figure = |line: &Line| html! { <b class="chart-figure">{plot.unit.show(line.values[index])}</b> };
    let panel = |(mut lines, sketch): (Vec<&Line>, &Html)| {
        let main = lines.remove(lines.iter().rposition(|line| line.stroke == Stroke::Solid).unwrap_or(lines.len() - 1));
        let (label, prefix) = (main.label.clone(), format!("{}, ", main.panel));
        html! {
            <button type="button" class={classes!("multiple", main.tone.class(), main.is_dim.then_some("dim"))}
                onclick={online.reform(move |_| label.clone())}>
                <span class="multiple-head" data-line={main.label.clone()}>
                    <span class="toned">{wrapping(&main.label)}</span>{figure(main)}
                </span>
                <span class="multiple-plot">
                    {sketch.clone()}
                    <svg aria-hidden="true"><rect class="future" x={format!("{:.1}%", 100.0 * at / end)} width="100%" height="100%" /></svg>
                </span>
                for line in lines {
                    <span class={classes!("multiple-aside", line.tone.class())} data-line={line.label.clone()}>
                        <span>{line.label.strip_prefix(&prefix).unwrap_or(&line.label)}</span>{figure(line)}
                    </span>
                }
            </button>
        }
    };
    let scale =
        format!("Each chart is scaled from 0 to {}, and covers {}.", plot.unit.show(plot.top()), plot.x_unit.show(end));
    html! {
        <>
            <div class="multiples">{for plot.panels().into_iter().zip(sketches.iter()).map(panel)}</div>
            <p class="chart-note">{scale}</p>
        </>
    }
}

/// Lines with no axes, which fill their box.
pub fn sketch<'a>(lines: impl IntoIterator<Item = &'a Line>, x: &[f64], top: f64) -> Html {
    html! {
        <svg class="sketch" viewBox="0 -40 1000 1080" preserveAspectRatio="none" aria-hidden="true">
            for Sketch { tone, stroke, path } in lines.into_iter().map(|line| Sketch::new(line, x, top)) {
                <path class={classes!(tone.class(), stroke_class(stroke))} d={path} />
            }
        </svg>
    }
}

pub fn stroke_class(stroke: Stroke) -> &'static str {
    match stroke {
        Stroke::Solid => "solid",
        Stroke::Dashed => "dashed",
        Stroke::Dotted => "dotted",
        Stroke::Pinned => "pinned",
    }
}
