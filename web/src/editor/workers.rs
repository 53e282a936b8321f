//! A node's parallel apply patch and its number of workers, as one control.

use pghorizon_scenario::limits;
use yew::prelude::*;

use super::{cause, stops};
use crate::store::use_store;
use crate::ui::{Slider, TextField};

#[derive(Properties, PartialEq)]
pub struct WorkersProps {
    pub node: String,
    pub t_s: Option<f64>,
}

#[component]
pub fn Workers(props: &WorkersProps) -> Html {
    let store = use_store();
    let workers = store.scenario().workers_at(&props.node, props.t_s.unwrap_or(-1.0));
    let (node, t_s) = (props.node.clone(), props.t_s);
    let onchange = Callback::from(move |text: String| {
        let workers =
            text.trim().parse().map_err(|_| format!("give a whole number from 0 to {}", limits::WORKERS.max))?;
        let edited = match t_s {
            Some(t_s) => store.scenario().with_workers_at(t_s, &node, workers),
            None => store.scenario().with_workers(&node, workers),
        };
        store.adjust(&node, edited.map_err(|problems| cause(&problems, ""))?);
        Ok(())
    });
    let slid = onchange.clone();
    let oninput = move |stop: f64| drop(slid.emit(stop.to_string()));
    let (label, text) = (AttrValue::from("parallel workers"), AttrValue::from(workers.to_string()));
    let help = format!("Above 0, {} runs an unreleased patch that applies small transactions in parallel.", props.node);
    html! {
        <div class="control">
            <TextField label={&label} {help} value={&text} {onchange}>
                <Slider {label} stops={stops::workers()} value={f64::from(workers)} {text} {oninput} />
            </TextField>
        </div>
    }
}
