//! The scenario as SQL, step by step.

use std::collections::BTreeMap;
use std::convert::Infallible;

use pghorizon_analysis::Job;
use pghorizon_paste::export::{Plan, Purpose};
use pghorizon_runbook::{Refusal, is_upgrade};
use pghorizon_scenario::Scenario;
use yew::prelude::*;

use super::steps::Steps;
use super::{busy, listed};
use crate::browser::{file_name, save_text};
use crate::instrument::{AT_ONCE_MS, Work, use_job};
use crate::playground::SaveSummary;
use crate::store::use_store;
use crate::ui::{Button, Icon, Segments, Shared, TextField, copy};

type Connections = BTreeMap<String, String>;

#[component]
pub fn Export() -> Html {
    let (store, connections, wants_fresh) = (use_store(), use_state(Connections::new), use_state(|| false));
    let scenario = store.scenario();
    let work = use_job((scenario.clone(), (*connections).clone(), *wants_fresh), AT_ONCE_MS, |inputs| {
        let (scenario, connections, wants_fresh) = inputs.clone();
        Job::start(|progress| async move {
            let plan = match wants_fresh {
                true => Ok(Plan::new(&scenario, &connections)),
                false => pghorizon_runbook::plan(&scenario, &connections, progress).await,
            };
            Ok::<_, Infallible>(plan.map(Shared::new))
        })
    });
    let outcome = if let Work::Done(outcome) = &work { Some(&**outcome) } else { None };
    let plan = outcome.and_then(|outcome| outcome.as_ref().ok());
    let has_choice = *wants_fresh || plan.is_none_or(|plan| plan.purpose != Purpose::NewServers);
    html! {
        <div class="servers-sides">
            <div class="card stack">
                <h2><a href="#playground">{scenario.title()}</a></h2>
                if has_choice {
                    <div class="row">
                        <Segments label="Write it for" options={vec!["The live servers".into(), "New servers".into()]}
                            chosen={usize::from(*wants_fresh)} onchange={move |index| wants_fresh.set(index == 1)} />
                    </div>
                }
                <div class="row">{plan.filter(|plan| !plan.steps.is_empty()).map(buttons).unwrap_or_default()}<SaveSummary /></div>
                {fields(scenario, &connections, plan.is_some_and(|plan| plan.purpose == Purpose::LiveChange))}
                if let Some(plan) = plan { {listed("Warnings", &plan.warnings)} }
                if scenario.model().subscriptions.iter().any(|subscription| subscription.split.parts > 1) {
                    <a href="#conflicts/splits">{"See what a split can break, row by row"}</a>
                }
            </div>
            {match outcome {
                None => html! { <div class="card" aria-busy="true">{busy("Running the plan…")}</div> },
                Some(Ok(plan)) => html! { <Steps plan={plan.clone()} /> },
                Some(Err(Refusal(reasons))) => html! {
                    <div class="card stack" role="alert">
                        <h2>{Refusal::HEADING}</h2>
                        {listed("Refused", reasons)}
                        <a href="#servers/import">{"Get the collecting query, and import again"}</a>
                    </div>
                },
            }}
        </div>
    }
}

fn buttons(plan: &Shared<Plan>) -> Html {
    let (copied, saved) = (plan.clone(), plan.clone());
    html! {
        <>
            <Button label="Save as SQL" icon={Icon::SAVE} look="primary"
                onclick={move |()| save_text(&file_name(&saved.title, "sql"), &saved.script(|_| true))} />
            if plan.purpose == Purpose::NewServers {
                <Button label="Copy it all" icon={Icon::COPY} onclick={move |()| copy("The SQL", &copied.script(|_| true))} />
            }
        </>
    }
}

/// One for each publisher. In an upgrade the new server is one too, for the way back.
fn fields(scenario: &Scenario, connections: &UseStateHandle<Connections>, is_live: bool) -> Html {
    let help = match is_live {
        true => "Optional for a superuser: the steps reuse the old subscription's connection string.",
        false => "It goes into the SQL only, and is not kept.",
    };
    let (model, is_two_way) = (scenario.model(), is_upgrade(scenario));
    let publishes = |node| model.subscriptions.iter().any(|it| it.from == node || is_two_way && it.to == node);
    let field = |name: &String| {
        let (own, all) = (name.clone(), connections.clone());
        let onchange = move |text: String| {
            let mut changed = (*all).clone();
            changed.insert(own.clone(), text);
            changed.retain(|_, text| !text.trim().is_empty());
            all.set(changed);
            Ok(())
        };
        html! {
            <TextField label={format!("Connection to {name}")} wide=true placeholder="host=db1 dbname=shop user=replicator"
                {help} value={connections.get(name).cloned().unwrap_or_default()} {onchange} />
        }
    };
    model.nodes.iter().enumerate().filter(|&(index, _)| publishes(index)).map(|(_, node)| field(&node.name)).collect()
}
