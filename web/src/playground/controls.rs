//! The few controls that tell the story, for one subscription and the workloads at its ends.

use pghorizon_scenario::{Scenario, Section, Value, limits, path};
use pghorizon_sim::model::{Server, Subscription};
use yew::prelude::*;

use super::cause;
use crate::instrument::{Part, server_tone};
use crate::store::{Action, Store, use_playhead_s, use_store};
use crate::ui::{Select, Slider, Switch, TextField, Tone, Unit, notify};

const LIMITS: &str = "0 5s 10s 20s 30s 1min 2min 5min 10min 30min 1h 6h";
/// What sets the pace of a workload that has it: its key, its name and its stops.
const THROTTLES: [(&str, &str, &str); 2] = [
    ("rate", "TPS", "0 10 20 50 100 200 300 500 700 1000 1500 2000 3000 4000 5000 7000 10000 15000 20000 30000"),
    ("wal_per_hour", "WAL/h", "100MB 500MB 1GB 2GB 3GB 5GB 7GB 10GB 15GB 20GB 25GB 30GB 40GB 50GB 70GB 100GB 200GB"),
];
const SCALES: [f64; 13] = [1.0, 2.0, 5.0, 10.0, 20.0, 30.0, 60.0, 100.0, 200.0, 300.0, 500.0, 1000.0, 3000.0];

/// A slider with its exact value.
struct Knob {
    label: String,
    help: String,
    tone: Tone,
    stops: Vec<f64>,
    setting: Setting,
}

#[derive(Clone)]
enum Setting {
    /// The first is shown, and all are set.
    Counts(Vec<String>),
    /// One with a unit.
    Amount(String),
    /// Of a node: the patch and its setting together.
    Workers(String),
}

impl Setting {
    fn value(&self, scenario: &Scenario, t_s: Option<f64>) -> f64 {
        let number = |path| read(scenario, path, t_s).number().unwrap_or(0.0);
        match self {
            Self::Counts(paths) => number(&paths[0]),
            Self::Amount(path) => number(path),
            Self::Workers(node) => scenario.workers_at(node, t_s.unwrap_or(-1.0)).into(),
        }
    }

    fn spell(&self, scenario: &Scenario, value: f64) -> String {
        let field = if let Self::Amount(path) = self { scenario.field(path).ok() } else { None };
        field.map_or_else(|| value.to_string(), |field| field.spell(&Value::Number(value)))
    }

    fn set(&self, store: &Store, text: &str) -> Result<(), String> {
        let (scenario, t_s) = (store.scenario(), store.edit_time_s());
        let values = |paths: &[String]| {
            paths.iter().try_fold(scenario.clone(), |scenario, path| match t_s {
                Some(t_s) => scenario.with_all_at(t_s, &[(path, text)]),
                None => scenario.adjust(path, text),
            })
        };
        let (control, edited) = match self {
            Self::Counts(paths) => (&paths[0], values(paths)),
            Self::Amount(path) => (path, values(std::slice::from_ref(path))),
            Self::Workers(node) => {
                let workers = text
                    .trim()
                    .parse()
                    .map_err(|_| format!("give a whole number from 0 to {}", limits::WORKERS.max))?;
                (
                    node,
                    t_s.map_or_else(
                        || scenario.with_workers(node, workers),
                        |t_s| scenario.with_workers_at(t_s, node, workers),
                    ),
                )
            }
        };
        store.adjust(control, edited.map_err(|problems| cause(&problems))?);
        Ok(())
    }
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
    let up_to = |last: u32, more: &[f64]| (0..=last).map(f64::from).chain(more.iter().copied()).collect::<Vec<_>>();
    let amounts = |path: &str, stops: &str| -> Vec<f64> {
        stops.split(' ').filter_map(|stop| scenario.field(path).ok()?.parse(stop).ok()?.number()).collect()
    };
    let mut knobs = Vec::new();
    let mut add = |label: &str, help: &str, server, stops, setting| {
        knobs.push(Knob {
            label: label.to_owned(),
            help: help.to_owned(),
            tone: server_tone(model, server),
            stops,
            setting,
        });
    };
    let mut workloads: Vec<_> = model.workloads.iter().take(2).collect();
    if let Some(feed) = feed {
        let (to, own) =
            (Server::Node(feed.to), |key| format!("{}.{key}", Part::new(Section::Subscription, &feed.name).path()));
        add(
            "Parallel workers",
            "unreleased patch; 0 is none",
            to,
            up_to(16, &[]),
            Setting::Workers(model.nodes[feed.to].name.clone()),
        );
        add(
            "Split",
            "subscriptions that share the rows",
            to,
            up_to(16, &[20.0, 24.0, 32.0]).split_off(1),
            Setting::Counts(vec![own("split")]),
        );
        add(
            "Retention limit",
            "max_retention_duration; 0 is none",
            to,
            amounts(&own("max_retention_duration"), LIMITS),
            Setting::Amount(own("max_retention_duration")),
        );
        let published = model
            .workloads
            .iter()
            .find(|it| it.server == Server::Node(feed.from) && feed.table_sets.contains(&it.table_set));
        workloads = published.into_iter().chain(model.workloads.iter().find(|it| it.server == to)).collect();
    }
    let field = |workload: &str, key: &str| path::join(&["workload", workload, key]);
    for workload in &workloads {
        let on = read(scenario, &field(&workload.name, "node"), None);
        for (key, name, stops) in THROTTLES {
            let path = field(&workload.name, key);
            if scenario.get(&path).is_some() {
                let (label, help) = (format!("{name} on {}", on.text()), format!("{key} of {}", workload.name));
                add(&label, &help, workload.server, amounts(&path, stops), Setting::Amount(path));
            }
        }
        let clients = Setting::Counts(vec![field(&workload.name, "clients")]);
        let stops = up_to(32, &[40.0, 48.0, 64.0, 96.0, 128.0]);
        add(
            &format!("Clients on {}", on.text()),
            &format!("workload {}", workload.name),
            workload.server,
            stops,
            clients,
        );
    }
    let scales: Vec<_> =
        workloads.iter().map(|it| field(&it.name, "scale")).filter(|path| scenario.is_set(path)).collect();
    if !scales.is_empty() {
        let (label, help) = ("Scale".to_owned(), "of pgbench; fewer rows are hotter".to_owned());
        knobs.push(Knob { label, help, tone: Tone::Muted, stops: SCALES.to_vec(), setting: Setting::Counts(scales) });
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

fn slider(store: &Store, Knob { label, help, tone, stops, setting }: Knob) -> Html {
    let inviting = matches!(setting, Setting::Workers(_)) && store.document.preset.as_deref() == Some("collapse");
    let help = if inviting { "Drag to rescue it (unreleased patch)".to_owned() } else { help };
    let value = setting.value(store.scenario(), store.edit_time_s());
    let text = AttrValue::from(setting.spell(store.scenario(), value));
    let (scenario, store, spelling) = (store.scenario().clone(), store.clone(), setting.clone());
    let onchange = Callback::from(move |text: String| setting.set(&store, &text));
    let typed = onchange.clone();
    let oninput =
        move |value| typed.emit(spelling.spell(&scenario, value)).unwrap_or_else(|problem| notify(Tone::Bad, problem));
    html! {
        <div class={classes!("knob", tone.class(), inviting.then_some("inviting"))}>
            <TextField label={label.clone()} {help} value={text.clone()} {onchange}>
                <Slider {label} {stops} {value} {text} {oninput} />
            </TextField>
        </div>
    }
}

fn read(scenario: &Scenario, path: &str, t_s: Option<f64>) -> Value {
    t_s.map_or_else(|| scenario.get(path), |t_s| scenario.get_at(path, t_s)).unwrap_or(Value::None)
}
