//! The main controls of the selected part.

use pghorizon_playground::{Control, Input, Part, controls, scope_of, tour};
use pghorizon_scenario::{Scenario, Section, Value};
use yew::prelude::*;

use super::cause;
use crate::store::{Action, Store, catalogue, use_playhead_s, use_store};
use crate::ui::{Slider, Switch, TextField, Tone, Unit, notify};

const ASSUMED: &str = "assumed, not measured";
const FIXED: &str = "cannot be changed during a run";
/// More are found in the picker.
const MOST_SUGGESTED: usize = 12;

#[component]
pub fn Controls() -> Html {
    let store = use_store();
    // Values are read at the playhead when that is where they are set.
    use_playhead_s();
    html! { <Panel at_s={store.edit_time_s()} /> }
}

#[derive(Properties, PartialEq)]
struct PanelProps {
    at_s: Option<f64>,
}

/// Separate from [`Controls`], so that it does not render again as the run plays.
#[component]
fn Panel(&PanelProps { at_s }: &PanelProps) -> Html {
    let store = use_store();
    if store.scenario().model().nodes.is_empty() {
        return html! { <p class="muted">{"Add a publisher and a subscriber, and their controls appear here."}</p> };
    }
    let controls = controls(store.scenario(), store.selection.as_ref(), at_s);
    // By path, so that no field keeps what was typed for another part.
    let keyed: Html = controls.iter().map(|it| control(&store, it, at_s)).collect();
    html! {
        <div class="controls">
            {keyed}
            {suggestions(&store, !controls.is_empty())}
            if !controls.is_empty() {
                <Switch label="Change at the playhead" on={at_s.is_some()} onchange={store.on(Action::EditAtPlayhead)}
                    help={match at_s {
                        Some(t_s) => format!("A control adds an event at {}.", Unit::Seconds.place(t_s)),
                        None => "Off: a control changes the whole run.".to_owned(),
                    }} />
            }
        </div>
    }
}

/// The parts whose controls are likeliest to be wanted next.
fn suggestions(store: &Store, has_controls: bool) -> Html {
    let (scenario, selection) = (store.scenario(), store.selection.as_ref());
    let (lead, section, indexes) = match (selection, scope_of(selection, scenario)) {
        (None, _) if has_controls => return Html::default(),
        (Some(part), _) if part.section == Section::Subscription => return Html::default(),
        (None, scope) if scope.subscriptions.is_empty() => ("Select a server:", Section::Node, scope.nodes),
        (None, scope) => ("Select a subscription:", Section::Subscription, scope.subscriptions),
        (Some(_), scope) => ("Split and retention:", Section::Subscription, scope.subscriptions),
    };
    let names = scenario.names(section);
    let button = |&index: &usize| {
        let part = Part::new(section, names[index]);
        let class = classes!("button", "small", part.tone(scenario).map(Tone::class));
        html! {
            <button type="button" {class} onclick={store.on(move |_| Action::Select(Some(part.clone())))}>
                <span class="toned">{names[index]}</span>
            </button>
        }
    };
    html! {
        if !indexes.is_empty() {
            <p class="row suggestions"><span class="muted small">{lead}</span>{for indexes.iter().take(MOST_SUGGESTED).map(button)}</p>
        } else if !has_controls {
            <p class="muted">{"It has no workload and no subscription yet. Its settings are under All settings."}</p>
        }
    }
}

fn control(store: &Store, control: &Control, at_s: Option<f64>) -> Html {
    let (scenario, path) = (store.scenario(), &control.paths[0]);
    let disabled = at_s.is_some() && !control.can_change_in_run(scenario);
    let inviting = scenario.workers_node(path).is_some() && catalogue::is_preset(store.scenario(), tour::PRESET);
    let help = match (disabled, inviting) {
        (true, _) => FIXED,
        (_, true) => "Drag to fix the lag (unreleased patch)",
        _ if scenario.is_assumed(path) => ASSUMED,
        _ => &control.help,
    };
    let (label, help) = (control.label.clone(), help.to_owned());
    let (store, paths) = (store.clone(), control.paths.clone());
    let onchange = Callback::from(move |text: String| {
        let set = |scenario: Scenario, path: &String| scenario.adjust_control(path, &text, at_s);
        let edited = paths.iter().try_fold(store.scenario().clone(), set);
        store.adjust(&paths[0], edited.map_err(|problems| cause(&problems))?);
        Ok(())
    });
    let typed = onchange.clone();
    let set = move |text: String| typed.emit(text).unwrap_or_else(|problem: String| notify(Tone::Bad, problem));
    let input = match (&control.input, scenario.control_field(path)) {
        (Input::Switch { is_on, flipped }, _) => {
            let flipped = flipped.clone();
            html! { <Switch {label} {help} on={*is_on} {disabled} onchange={move |_| set(flipped.clone())} /> }
        }
        (Input::Slider, Ok(field)) => {
            let value = scenario.control_value(path, at_s).and_then(|value| value.number()).unwrap_or(0.0);
            let (stops, text) =
                (field.stops().unwrap_or_default(), AttrValue::from(field.spell(&Value::Number(value))));
            html! {
                <TextField label={label.clone()} {help} value={text.clone()} {disabled} {onchange}>
                    <Slider {label} {stops} {value} {text} {disabled} oninput={move |value| set(field.spell(&Value::Number(value)))} />
                </TextField>
            }
        }
        (Input::Slider, Err(_)) => Html::default(),
    };
    let class = classes!(
        (control.input == Input::Slider).then_some("knob"),
        control.tone.class(),
        inviting.then_some("inviting")
    );
    html! { <div key={path.as_str()} {class} data-path={path.clone()}>{input}</div> }
}
