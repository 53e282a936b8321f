//! The few controls that tell the story, for one subscription and the workloads at its ends.

use pghorizon_scenario::{Scenario, Value, path};
use pghorizon_sim::model::{Server, Subscription};
use yew::prelude::*;

use super::cause;
use crate::instrument::server_tone;
use crate::store::{Action, Store, use_playhead_s, use_store};
use crate::ui::{Select, Slider, Switch, TextField, Tone, Unit, notify};

/// What limits the throughput of a workload that has it: its key and its name.
const THROTTLES: [(&str, &str); 2] = [("rate", "TPS"), ("wal_per_hour", "WAL/h")];

/// A slider with its exact value.
struct Knob {
    label: String,
    help: String,
    tone: Tone,
    /// The first is shown, and all are set.
    controls: Vec<String>,
}

#[component]
pub fn Controls() -> Html {
    let store = use_store();
    // Values are read at the playhead when that is where they are set.
    use_playhead_s();
    let chosen = use_state(String::new);
    let (scenario, model) = (store.scenario(), store.scenario().model());
    let feed = model.subscriptions.iter().find(|feed| feed.name == *chosen).or(model.subscriptions.first());
    let knobs = knobs(scenario, feed);
    if knobs.is_empty() {
        return html! { <p class="muted">{"Add a publisher and a subscriber above, and their controls appear here."}</p> };
    }
    let names: Vec<_> = model
        .subscriptions
        .iter()
        .map(|feed| AttrValue::from(feed.name.clone()))
        .map(|name| (name.clone(), name))
        .collect();
    html! {
        <div class="controls">
            if let Some(feed) = feed {
                if names.len() > 1 {
                    <Select label="Subscription" options={names} value={feed.name.clone()} onchange={move |name| chosen.set(name)} />
                }
                <div class={server_tone(model, Server::Node(feed.to)).class()}>{retention(&store, feed)}</div>
            }
            for knob in knobs { {slider(&store, knob)} }
            <Switch label="Change at the playhead" on={store.edits_at_playhead} onchange={store.on(Action::EditAtPlayhead)}
                help={match store.edit_time_s() {
                    Some(t_s) if t_s >= model.duration_s => "The run is over: move the playhead back first.".to_owned(),
                    Some(t_s) => format!("A control adds an event at {}.", Unit::Seconds.place(t_s)),
                    None => "Off: a control changes the whole run.".to_owned(),
                }} />
        </div>
    }
}

fn knobs(scenario: &Scenario, feed: Option<&Subscription>) -> Vec<Knob> {
    let model = scenario.model();
    let mut knobs = Vec::new();
    let mut add = |label: &str, help: &str, server, control| {
        let (label, help) = (label.to_owned(), help.to_owned());
        knobs.push(Knob { label, help, tone: server_tone(model, server), controls: vec![control] });
    };
    let mut workloads: Vec<_> = model.workloads.iter().take(2).collect();
    if let Some(feed) = feed {
        let (to, own) = (Server::Node(feed.to), |key| path::join(&["subscription", &feed.name, key]));
        let workers = path::join(&["node", &model.nodes[feed.to].name, "workers"]);
        add("Parallel workers", "unreleased patch; 0 is none", to, workers);
        add("Split", "subscriptions that share the rows", to, own("split"));
        add("Retention limit", "max_retention_duration; 0 is none", to, own("max_retention_duration"));
        let published = model
            .workloads
            .iter()
            .find(|it| it.server == Server::Node(feed.from) && feed.table_sets.contains(&it.table_set));
        workloads = published.into_iter().chain(model.workloads.iter().find(|it| it.server == to)).collect();
    }
    let field = |workload: &str, key: &str| path::join(&["workload", workload, key]);
    for workload in &workloads {
        let on = read(scenario, &field(&workload.name, "node"), None);
        for (key, name) in THROTTLES {
            let path = field(&workload.name, key);
            if scenario.get(&path).is_some() {
                let (label, help) = (format!("{name} on {}", on.text()), format!("{key} of {}", workload.name));
                add(&label, &help, workload.server, path);
            }
        }
        let (label, help) = (format!("Clients on {}", on.text()), format!("workload {}", workload.name));
        add(&label, &help, workload.server, field(&workload.name, "clients"));
    }
    let scales: Vec<_> =
        workloads.iter().map(|it| field(&it.name, "scale")).filter(|path| scenario.is_set(path)).collect();
    if !scales.is_empty() {
        let (label, help) = ("Scale".to_owned(), "of pgbench; fewer rows are hotter".to_owned());
        knobs.push(Knob { label, help, tone: Tone::Muted, controls: scales });
    }
    knobs
}

fn retention(store: &Store, feed: &Subscription) -> Html {
    let path = path::join(&["subscription", &feed.name, "retain_dead_tuples"]);
    let on = read(store.scenario(), &path, store.edit_time_s()).is_true();
    let store = store.clone();
    let onchange = move |on: bool| {
        store.set(&path, &on.to_string()).unwrap_or_else(|problems| notify(Tone::Bad, cause(&problems)))
    };
    html! { <Switch label="retain_dead_tuples" help="keeps dead rows, to detect update_deleted" {on} {onchange} /> }
}

fn slider(store: &Store, Knob { label, help, tone, controls }: Knob) -> Html {
    let scenario = store.scenario();
    let Ok(field) = scenario.control_field(&controls[0]) else { return Html::default() };
    let inviting =
        scenario.workers_node(&controls[0]).is_some() && store.document.preset.as_deref() == Some("collapse");
    let help = if inviting { "Drag to rescue it (unreleased patch)".to_owned() } else { help };
    let value = read(scenario, &controls[0], store.edit_time_s()).number().unwrap_or(0.0);
    let (stops, text) = (field.stops().unwrap_or_default(), AttrValue::from(field.spell(&Value::Number(value))));
    let store = store.clone();
    let onchange = Callback::from(move |text: String| {
        let set = |scenario: Scenario, control: &String| scenario.adjust_control(control, &text, store.edit_time_s());
        let edited = controls.iter().try_fold(store.scenario().clone(), set);
        store.adjust(&controls[0], edited.map_err(|problems| cause(&problems))?);
        Ok(())
    });
    let typed = onchange.clone();
    let oninput = move |value| {
        typed.emit(field.spell(&Value::Number(value))).unwrap_or_else(|problem| notify(Tone::Bad, problem))
    };
    html! {
        <div class={classes!("knob", tone.class(), inviting.then_some("inviting"))}>
            <TextField label={label.clone()} {help} value={text.clone()} {onchange}>
                <Slider {label} {stops} {value} {text} {oninput} />
            </TextField>
        </div>
    }
}

fn read(scenario: &Scenario, path: &str, t_s: Option<f64>) -> Value {
    scenario.control_value(path, t_s).unwrap_or(Value::None)
}
