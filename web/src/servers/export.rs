//! The scenario as SQL, step by step.

use std::collections::BTreeMap;

use pghorizon_paste::export::{Plan, Step};
use yew::prelude::*;

use super::{code, listed};
use crate::browser::{copy, file_name, save_text};
use crate::store::use_store;
use crate::ui::{Button, Icon, TextField, Tone};

#[component]
pub fn Export() -> Html {
    let (store, connections) = (use_store(), use_state(BTreeMap::<String, String>::new));
    let plan = use_memo((store.scenario().clone(), (*connections).clone()), |(scenario, connections)| {
        Plan::new(scenario, connections)
    });
    let model = store.scenario().model();
    let publishers =
        model.nodes.iter().enumerate().filter(|&(index, _)| model.subscriptions.iter().any(|it| it.from == index));
    let fields = publishers.map(|(_, node)| {
        let (name, all) = (node.name.clone(), connections.clone());
        let onchange = move |text: String| {
            let mut changed = (*all).clone();
            changed.insert(name.clone(), text);
            changed.retain(|_, text| !text.trim().is_empty());
            all.set(changed);
            Ok(())
        };
        html! {
            <TextField label={format!("Connection to {}", node.name)} wide=true
                placeholder="host=db1 dbname=shop user=replicator"
                help="It goes into the SQL only, and is not kept."
                    value={connections.get(&node.name).cloned().unwrap_or_default()} {onchange} />
        }
    });
    let servers = model.nodes.iter().map(|node| &node.name).chain(model.standbys.iter().map(|standby| &standby.name));
    let steps = plan
        .steps
        .iter()
        .map(|it| step(it, Tone::Server(servers.clone().position(|name| *name == it.server).unwrap_or(0))));
    let (copied, saved) = (plan.clone(), plan.clone());
    html! {
        <div class="servers-sides">
            <div class="card stack">
                <h2><a href="#playground">{&plan.title}</a></h2>
                <div class="row">
                    <Button label="Save as SQL" icon={Icon::SAVE} look="primary"
                        onclick={move |()| save_text(&file_name(&saved.title, "sql"), &saved.script(|_| true))} />
                    <Button label="Copy it all" icon={Icon::COPY}
                        onclick={move |()| copy("The SQL", &copied.script(|_| true))} />
                </div>
                {for fields}
                {listed("Warnings", &plan.warnings)}
                if model.subscriptions.iter().any(|subscription| subscription.split.parts > 1) {
                    <a href="#conflicts/splits">{"Watch a split's hazards happen, row by row"}</a>
                }
            </div>
            <div class="stack">
                if plan.steps.is_empty() {
                    <p class="card muted">{"There is nothing to set up: no subscription, and only defaults."}</p>
                }
                {for steps}
            </div>
        </div>
    }
}

fn step(step: &Step, tone: Tone) -> Html {
    let (name, sql) = (format!("Step {}", step.number), step.sql.clone());
    // The comments are for an import, which a copy keeps them for.
    let shown: Vec<&str> = step.sql.lines().filter(|line| !line.starts_with("--")).collect();
    html! {
        <section class={classes!("card", "stack", tone.class())}>
            <div class="row servers-step">
                <h2>{&name}{", on "}<span class="toned">{&step.server}</span></h2>
                <Button label={format!("Copy step {}", step.number)} icon={Icon::COPY} look="small"
                    onclick={move |()| copy("The step", &sql)} />
            </div>
            <p class="muted">{step.instruction()}</p>
            if !shown.is_empty() { {code(name, &shown.join("\n"))} }
        </section>
    }
}
