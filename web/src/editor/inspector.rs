//! The fields of the selected part: the few main ones first, and the rest on request.

use pghorizon_playground::{Input, Part};
use pghorizon_scenario::{Field, Scenario, Section, Setting};
use yew::prelude::*;

use super::cause;
use super::event::event_fields;
use super::faults::Faults;
use super::fold::{Fold, controls};
use super::tables::Tables;
use super::workers::Workers;
use crate::store::{Action, Store, use_playhead_s, use_store};
use crate::ui::{Switch, TextField, Tone};

type Takes = fn(&Field) -> bool;

/// The folds, from the bottom up. The first that takes a field has it.
const FOLDS: [(&str, Takes); 11] = [
    ("Machine constants", |field| field.section == Section::Machine),
    ("Worker and slot limits", |field| Setting::find(field.name()).is_some_and(|setting| setting.is_pool())),
    ("PostgreSQL settings", |field| field.group() == Some("settings")),
    ("Storage", |field| field.group() == Some("storage")),
    ("Initial copy", |field| ["copy_data", "copy_rate", "build_indexes"].contains(&field.key)),
    ("Load cycle", |field| field.group() == Some("cycle")),
    ("Extra cost of a row", |field| field.group() == Some("extra_row_cost")),
    ("Network", |field| ["latency", "bandwidth", "transport"].contains(&field.key)),
    ("Your own measurements", |field| {
        ["measured_", "apply_", "backlog", "assumed"].iter().any(|it| field.key.starts_with(it))
    }),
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
    let tone = part.as_ref().and_then(|part| part.tone(store.scenario())).unwrap_or(Tone::Ink);
    html! { <div class={classes!("inspector", tone.class())}><Sheet {part} {t_s} /></div> }
}

#[derive(Properties, PartialEq)]
struct SheetProps {
    part: Option<Part>,
    t_s: Option<f64>,
}

/// Separate from [`Inspector`], so that it does not render again as the run plays.
#[component]
fn Sheet(SheetProps { part, t_s }: &SheetProps) -> Html {
    let store = use_store();
    let body = match part {
        Some(event) if event.section == Section::Event => event_fields(&store, event),
        _ => fields(&store, part.as_ref(), *t_s),
    };
    // By kind and place, so that folds stay as they are when a part is renamed.
    let key = part.as_ref().map_or(String::new(), |it| format!("{}{:?}", it.section.key(), it.index(store.scenario())));
    [html! { <div {key} class="fields">{body}</div> }].into_iter().collect()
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
                    help="A change becomes an event at the playhead's time, if a running server allows that change." />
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

/// The node whose "Parallel workers" slider is among the part's main controls, if that slider also turns the patch on.
fn subscriber(scenario: &Scenario, part: &Part) -> Option<String> {
    let controls = pghorizon_playground::controls(scenario, Some(part), None);
    let sliders = controls.iter().filter(|control| control.input == Input::Slider);
    sliders.filter_map(|control| scenario.workers_node(&control.paths[0])).map(str::to_owned).next()
}
