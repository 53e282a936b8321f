//! The list of a chart's lines, from which each can be picked out or hidden.

use yew::prelude::*;

use super::multiples::stroke_class;
use crate::ui::{Line, Plot, Shared};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub plot: Shared<Plot>,
    pub hidden: UseStateHandle<Vec<String>>,
    pub picked: Option<String>,
    pub online: Callback<String>,
}

#[component]
pub fn Legend(Props { plot, hidden, picked, online }: &Props) -> Html {
    let entry = |line: &Line| {
        let is_shown = !hidden.contains(&line.label);
        let (label, own, hidden) = (line.label.clone(), line.label.clone(), hidden.clone());
        let onchange = move |_| {
            let others = hidden.iter().filter(|other| **other != own).cloned();
            hidden.set(others.chain(is_shown.then(|| own.clone())).collect());
        };
        html! {
            <li class={line.tone.class()}>
                <input type="checkbox" checked={is_shown} aria-label={format!("Show {label}")} {onchange} />
                <button type="button" aria-pressed={(picked.as_ref() == Some(&label)).to_string()} disabled={!is_shown}
                    title="Highlight this line" onclick={online.reform(move |_| label.clone())}>
                    <svg class="sketch" viewBox="0 0 20 4" aria-hidden="true"><path class={stroke_class(line.stroke)} d="M0 2h20" /></svg>
                    {&line.label}
                </button>
            </li>
        }
    };
    html! { <ul class="chart-legend" aria-label="Lines">{for plot.lines.iter().map(entry)}</ul> }
}
