//! The fields of the selected part: the few main ones first, and the rest on request.

use pghorizon_scenario::{Field, Scenario, Section, Setting};
use pghorizon_sim::model::Server;
use yew::prelude::*;

use super::cause;
use super::event::event_fields;
use super::faults::Faults;
use super::fold::{Fold, controls};
use super::tables::Tables;
use super::workers::Workers;
use crate::instrument::{Part, server_tone};
use crate::store::{Action, Store, use_playhead_s, use_store};
use crate::ui::{Button, Icon, Select, Switch, TextField, Tone, Unit};

type Takes = fn(&Field) -> bool;

/// The folds, from the bottom up. The first that takes a field has it.
const FOLDS: [(&str, Takes); 9] = [
    ("Machine constants", |field| field.section == Section::Machine),
    ("Worker and slot limits", |field| Setting::find(field.name()).is_some_and(|setting| setting.is_pool())),
    ("PostgreSQL settings", |field| field.group() == Some("settings")),
    ("Load cycle", |field| field.group() == Some("cycle")),
    ("Extra cost of a row", |field| field.group() == Some("extra_row_cost")),
    ("Network", |field| ["latency", "bandwidth"].contains(&field.key)),
    ("Your own measurements", |field| ["measured_", "apply_", "backlog"].iter().any(|it| field.key.starts_with(it))),
    ("Publisher and subscriber", |field| field.section == Section::Subscription && field.required),
    ("More options", |_| true),
];

/// The fields of the selected part, or of the scenario as a whole when nothing is selected.
#[component]
pub fn Inspector() -> Html {
    let store = use_store();
    // Values are read at the playhead when that is where they are set.
    use_playhead_s();
    let (part, t_s) = (store.selection.clone(), store.edit_time_s());
    let tone = part.as_ref().and_then(|part| tone(store.scenario(), part)).unwrap_or(Tone::Ink);
    html! { <div class={classes!("inspector", tone.class())}><Sheet {part} {t_s} /></div> }
}

#[derive(Properties, PartialEq)]
struct SheetProps {
    part: Option<Part>,
    t_s: Option<f64>,
}

/// Apart from [`Inspector`], so that it does not render again as the run plays.
#[component]
fn Sheet(SheetProps { part, t_s }: &SheetProps) -> Html {
    let store = use_store();
    let body = match part {
        Some(event) if event.section == Section::Event => event_fields(&store, event),
        _ => fields(&store, part.as_ref(), *t_s),
    };
    let remove = part.as_ref().map(|part| {
        let (store, path) = (store.clone(), part.path());
        let label = format!("Remove {} {}", part.section.key(), part.name);
        let onclick = move |()| {
            if store.try_edit(store.scenario().without(&path)) {
                store.dispatch(Action::Select(None));
            }
        };
        html! { <Button {label} icon={Icon::TRASH} look="quiet square" {onclick} /> }
    });
    // By kind and place, so that folds stay as they are when a part is renamed.
    let place = part.as_ref().map(|part| {
        (part.section.key(), store.scenario().names(part.section).iter().position(|name| *name == part.name))
    });
    let key = place.map_or(String::new(), |(section, index)| format!("{section}{}", index.unwrap_or(0)));
    html! {
        <>
            <div class="inspector-head">{chooser(&store)}{remove.unwrap_or_default()}</div>
            {[html! { <div {key} class="fields">{body}</div> }].into_iter().collect::<Html>()}
        </>
    }
}

fn chooser(store: &Store) -> Html {
    let scenario = store.scenario();
    let mut parts: Vec<(Option<Part>, String)> = vec![(None, "The whole scenario".to_owned())];
    for section in Section::PARTS {
        let names = scenario.names(section).into_iter();
        parts.extend(names.map(|name| (Some(Part::new(section, name)), format!("{} {name}", section.key()))));
    }
    for (index, event) in scenario.events().iter().enumerate() {
        parts.push((Some(Part::event(index)), format!("at {}: {}", Unit::Seconds.place(event.at_s), event.label)));
    }
    let id = |part: &Option<Part>| part.as_ref().map(Part::path).unwrap_or_default();
    let options: Vec<(AttrValue, AttrValue)> =
        parts.iter().map(|(part, text)| (id(part).into(), text.clone().into())).collect();
    let onchange = store.on(move |chosen: String| {
        Action::Select(parts.iter().find(|(part, _)| id(part) == chosen).and_then(|(part, _)| part.clone()))
    });
    html! { <Select label="Part" {options} value={id(&store.selection)} {onchange} /> }
}

fn fields(store: &Store, part: Option<&Part>, t_s: Option<f64>) -> Html {
    let scenario = store.scenario();
    let own = part.map(Part::path);
    let mut main = Vec::new();
    let mut folds: [Vec<String>; FOLDS.len()] = Default::default();
    for (path, field) in scenario.paths_of(own.as_deref().unwrap_or("")) {
        match FOLDS.iter().position(|(_, takes)| takes(field)) {
            // A workload with no script has no scale.
            _ if field.key == "scale" && scenario.get(&path).is_none() => {}
            Some(fold) if !field.main => folds[fold].push(path),
            _ => main.push(path),
        }
    }
    let subscriber = part.and_then(|part| subscriber(scenario, part));
    let folds = FOLDS.iter().zip(folds).rev().filter(|(_, paths)| !paths.is_empty());
    html! {
        <>
            {controls(&main, t_s)}
            if let Some(node) = subscriber { <Workers {node} {t_s} /> }
            if let Some(part) = part {
                <Faults part={part.clone()} />
                {name(store, part)}
            }
            <div>
                if let Some(part) = part.filter(|part| part.section == Section::Workload) {
                    <Fold title="Tables"><Tables workload={part.name.clone()} /></Fold>
                }
                for ((title, _), paths) in folds { <Fold key={*title} title={*title} {paths} {t_s} /> }
            </div>
            if part.is_some() {
                <Switch label="Change at the playhead" on={t_s.is_some()} onchange={store.on(Action::EditAtPlayhead)}
                    help="A change becomes an event, if PostgreSQL allows it while running." />
            }
        </>
    }
}

fn name(store: &Store, part: &Part) -> Html {
    let (store, renamed) = (store.clone(), part.clone());
    let onchange = move |name: String| {
        let path = renamed.path();
        let scenario = store.scenario().rename(&path, name.trim()).map_err(|problems| cause(&problems, &path))?;
        store.dispatch(Action::Edit(scenario));
        store.dispatch(Action::Select(Some(Part::new(renamed.section, name.trim()))));
        Ok(())
    };
    html! { <div class="control"><TextField label="name" value={part.name.clone()} {onchange} /></div> }
}

/// The node whose apply workers a part has or is.
fn subscriber(scenario: &Scenario, part: &Part) -> Option<String> {
    let model = scenario.model();
    let mut ends = model.subscriptions.iter().map(|subscription| (subscription, &model.nodes[subscription.to].name));
    let found = ends.find(|(subscription, node)| match part.section {
        Section::Subscription => subscription.name == part.name,
        section => section == Section::Node && **node == part.name,
    });
    found.map(|(_, node)| node.clone())
}

/// The colour of the server that a part is, or works on.
fn tone(scenario: &Scenario, part: &Part) -> Option<Tone> {
    let model = scenario.model();
    let index = scenario.names(part.section).iter().position(|name| *name == part.name)?;
    let server = match part.section {
        Section::Node => Server::Node(index),
        Section::Standby => Server::Standby(index),
        Section::Workload => model.workloads[index].server,
        Section::Subscription => Server::Node(model.subscriptions[index].to),
        _ => return None,
    };
    Some(server_tone(model, server))
}
