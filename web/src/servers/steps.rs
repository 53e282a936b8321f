//! A plan's steps, and its way back.

use pghorizon_paste::export::{Plan, Purpose, Stage, Step};
use yew::prelude::*;

use super::code;
use crate::browser::save_text;
use crate::store::use_store;
use crate::ui::{Button, Icon, Shared, Tone, copy};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub plan: Shared<Plan>,
}

#[component]
pub fn Steps(Props { plan }: &Props) -> Html {
    let store = use_store();
    let model = store.scenario().model();
    let servers = model.nodes.iter().map(|node| &node.name).chain(model.standbys.iter().map(|standby| &standby.name));
    let tone = |step: &Step| Tone::Server(servers.clone().position(|name| *name == step.server).unwrap_or(0));
    let (back, forward): (Vec<_>, Vec<_>) = plan.steps.iter().partition(|step| step.stage == Stage::Rollback);
    let card = |heading: &str, lede: &str, steps: &[&Step]| {
        html! {
            if !steps.is_empty() {
                <section class="card stack" aria-label={heading.to_owned()}>
                    <h2>{heading}</h2>
                    <p class="muted">{lede}</p>
                    <ol class="servers-steps">{for steps.iter().map(|it| step(plan, it, tone(it)))}</ol>
                </section>
            }
        }
    };
    html! {
        <div class="stack">
            if plan.steps.is_empty() {
                <p class="card">
                    {"There is no step to run. Plan a change in the "}<a href="#playground">{"Playground"}</a>
                    {" or the "}<a href="#planner">{"Planner"}</a>{", and come back."}
                </p>
            }
            {card(plan.purpose.heading(), plan.purpose.how_to_run(), &forward)}
            {card("The way back", Plan::WAY_BACK, &back)}
        </div>
    }
}

fn step(plan: &Shared<Plan>, step: &Step, tone: Tone) -> Html {
    let (name, number, plan) = (format!("Step {}", step.number), step.number, plan.clone());
    // A runbook's step must not be pasted into a prompt, so it is offered as a file.
    let (button, sql) = if plan.purpose == Purpose::NewServers {
        // The comments matter only to a later import, so they are copied but not shown.
        let shown: Vec<&str> = step.sql.lines().filter(|line| !line.starts_with("--")).collect();
        let sql = step.sql.clone();
        (
            html! { <Button label={format!("Copy step {number}")} icon={Icon::COPY} look="small" onclick={move |()| copy("The step", &sql)} /> },
            html! { if !shown.is_empty() { {code(name.clone(), &shown.join("\n"))} } },
        )
    } else {
        let file = step.file_name();
        let onclick = move |()| save_text(&file, &plan.script(|it| it.number == number));
        (
            html! { <Button label={format!("Save step {number}")} icon={Icon::SAVE} look="small" {onclick} /> },
            html! { <details><summary>{"Read the SQL"}</summary>{code(name.clone(), &step.sql)}</details> },
        )
    };
    html! {
        <li class={tone.class()}>
            <div class="row servers-step">
                <h3>{name}{", on "}<span class="toned">{&step.server}</span>{" "}<span class="eyebrow">{step.stage.label()}</span></h3>
                {button}
            </div>
            <p>{&step.instruction}</p>
            if let Some(expectation) = step.expectation() { <p class="muted">{expectation}</p> }
            if step.is_point_of_no_return { <p class="note tone-bad">{Step::NO_RETURN}</p> }
            {sql}
        </li>
    }
}
