//! The fields of one event: its time, its actions and the values that it changes.

use pghorizon_playground::Part;
use pghorizon_scenario::{Field, Liveness, Scenario, Section, Value, path};
use yew::prelude::*;

use super::control::Control;
use super::faults::ACTIONS;
use super::fold::controls;
use crate::store::Store;
use crate::ui::{Button, Icon, Select};

pub fn event_fields(store: &Store, event: &Part) -> Html {
    let own = event.path();
    let paths = store.scenario().paths_of(&own);
    let in_group = |group: Option<&str>| -> Vec<String> {
        let wanted = |field: &Field| field.section == Section::Event && field.group() == group;
        paths.iter().filter(|(_, field)| wanted(field)).map(|(path, _)| path.clone()).collect()
    };
    let changes = paths.iter().filter(|(_, field)| field.section != Section::Event).map(|(path, _)| {
        let label = path::split(path).ok().and_then(|mut keys| keys.pop());
        html! { <Control key={path.as_str()} path={path.clone()} {label} /> }
    });
    let actions = ACTIONS.iter().map(|(action, words)| (action, words, in_group(Some(action))));
    let action = |(action, words, paths): (&&str, &&'static str, Vec<String>)| {
        let (store, path) = (store.clone(), format!("{own}.{action}"));
        let onclick = move |()| _ = store.try_edit(store.scenario().without(&path));
        html! {
            <div class="fields action" role="group" aria-label={*words}>
                <div class="inspector-head">
                    <p class="eyebrow">{*words}</p>
                    <Button label={format!("Remove: {words}")} icon={Icon::CLOSE} look="quiet small square" {onclick} />
                </div>
                {controls(&paths, None)}
            </div>
        }
    };
    let changes: Vec<Html> = changes.collect();
    html! {
        <>
            {controls(&in_group(None), None)}
            {actions.filter(|(_, _, paths)| !paths.is_empty()).map(action).collect::<Html>()}
            if !changes.is_empty() {
                <div class="fields action"><p class="eyebrow">{"Change"}</p>{changes.into_iter().collect::<Html>()}</div>
            }
            <div class="fields action">{adders(store, &own, &paths)}</div>
        </>
    }
}

/// Menus that give the event another action, or another value to change.
fn adders(store: &Store, event: &str, has: &[(String, &Field)]) -> Html {
    let scenario = store.scenario();
    let parts: Vec<Part> = Part::all(scenario).collect();
    let absent = ACTIONS.iter().filter(|(action, _)| has.iter().all(|(_, field)| field.group() != Some(action)));
    let actions = absent.filter_map(|(action, words)| {
        Some((
            (*words).to_owned(),
            parts.iter().find_map(|part| scenario.action_values(action, part.section, &part.name))?,
        ))
    });
    let at_s = scenario.get(&format!("{event}.at")).and_then(|at| at.number()).unwrap_or(0.0);
    let changeable = parts.iter().flat_map(|part| scenario.paths_of(&part.path()));
    let changes = changeable.filter(|(_, field)| field.liveness != Liveness::Fixed).map(|(path, _)| (path, vec![]));
    let menu = |label: &'static str, choices: Vec<(String, Vec<(String, String)>)>| {
        let options = choices.iter().map(|(text, _)| (text.clone().into(), text.clone().into()));
        let options: Vec<(AttrValue, AttrValue)> = [("".into(), "Choose…".into())].into_iter().chain(options).collect();
        let (store, event) = (store.clone(), event.to_owned());
        let onchange = move |chosen: String| {
            let Some((text, values)) = choices.iter().find(|(text, _)| *text == chosen) else { return };
            let change = || vec![(format!("set.{text}"), present(store.scenario(), text, at_s))];
            let values = if values.is_empty() { change() } else { values.clone() };
            store
                .try_edit(store.scenario().with_all(values.iter().map(|(key, text)| (format!("{event}.{key}"), text))));
        };
        html! { <div class="control"><Select {label} {options} value="" {onchange} /></div> }
    };
    html! { <>{menu("Add an action", actions.collect())}{menu("Add a change", changes.collect())}</> }
}

/// The value that a path has at a time, so that a new change starts by changing nothing.
fn present(scenario: &Scenario, path: &str, t_s: f64) -> String {
    let Ok(field) = scenario.field(path) else { return String::new() };
    match (scenario.get_at(path, t_s), field.default) {
        (None, Some(default)) if field.liveness == Liveness::Restart => default.to_owned(),
        (value, _) => field.spell(&value.unwrap_or(Value::None)),
    }
}
