//! A node's parallel apply patch and its number of workers, as one control.

use pghorizon_scenario::{Field, path};
use yew::prelude::*;

use super::cause;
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
    let control = path::join(&["node", &props.node, "workers"]);
    let workers = store.scenario().control_value(&control, props.t_s).and_then(|it| it.number()).unwrap_or(0.0);
    let stops = store.scenario().control_field(&control).ok().and_then(Field::stops).unwrap_or_default();
    let t_s = props.t_s;
    let onchange = Callback::from(move |text: String| {
        let edited = store.scenario().adjust_control(&control, &text, t_s);
        store.adjust(&control, edited.map_err(|problems| cause(&problems, &control))?);
        Ok(())
    });
    let slid = onchange.clone();
    let oninput = move |stop: f64| drop(slid.emit(stop.to_string()));
    let (label, text) = (AttrValue::from("parallel workers"), AttrValue::from(workers.to_string()));
    let help = format!(
        "A setting of server {}, for each of its subscriptions. Above 0 it runs an unreleased patch that applies \
         small transactions in parallel.",
        props.node
    );
    html! {
        <div class="control">
            <TextField label={&label} {help} value={&text} {onchange}>
                <Slider {label} {stops} value={workers} {text} {oninput} />
            </TextField>
        </div>
    }
}
