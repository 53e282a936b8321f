//! The dialog that adds an event.

use pghorizon_playground::{Part, from_clock_time};
use pghorizon_scenario::units::spell_duration;
use pghorizon_scenario::{Scenario, Section};
use yew::prelude::*;

use crate::editor::faults::ACTIONS;
use crate::store::{Action, use_store};
use crate::ui::{Dialog, Select, TextField};

/// The commonest changes of a setting: where, in what words, which key and to what.
const CHANGES: [(Section, &str, &str, &str); 3] = [
    (Section::Subscription, "Disable", "enabled", "false"),
    (Section::Subscription, "Enable", "enabled", "true"),
    (Section::Workload, "Set the number of clients", "clients", "0"),
];

#[derive(Clone)]
struct Choice {
    part: Part,
    label: String,
    /// The event's keys and values. The visitor gives the last, if it is an amount.
    values: Vec<(String, String)>,
}

impl Choice {
    /// The name and first value of its amount.
    fn amount(&self) -> Option<(&'static str, &str)> {
        let (key, value) = self.values.last()?;
        let name = ["For", "Rows", "Clients"].into_iter().find(|name| key.ends_with(&name.to_ascii_lowercase()))?;
        Some((name, value))
    }
}

fn choices(scenario: &Scenario) -> Vec<Choice> {
    let mut choices = Vec::new();
    for section in Section::PARTS.into_iter().rev() {
        for part in scenario.names(section).into_iter().map(|name| Part::new(section, name)) {
            let actions = ACTIONS
                .iter()
                .filter_map(|(key, words)| Some((words, scenario.action_values(key, section, &part.name)?)));
            let changes = CHANGES.iter().filter(|change| change.0 == section);
            let changes = changes
                .map(|(_, words, key, value)| (words, vec![(format!("set.{}.{key}", part.path()), value.to_string())]));
            choices.extend(actions.chain(changes).map(|(words, values)| Choice {
                part: part.clone(),
                label: format!("{}: {words}", part.name),
                values,
            }));
        }
    }
    choices
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub onclose: Callback<()>,
}

#[component]
pub fn AddEvent(props: &Props) -> Html {
    let store = use_store();
    let choices = choices(store.scenario());
    let chosen = use_state(|| choices.iter().position(|it| Some(&it.part) == store.selection.as_ref()).unwrap_or(0));
    let (amount, problem) = (use_mut_ref(|| None::<String>), use_state(|| None::<String>));
    // An event at the very end would show nothing.
    let (t_s, duration_s) = (store.playhead_s(), store.scenario().model().duration_s);
    let at = use_mut_ref(|| spell_duration(if t_s < duration_s { t_s } else { duration_s / 5.0 }));
    let Some(choice) = choices.get(*chosen) else {
        return html! { <Dialog title="Add an event" onclose={&props.onclose}><p>{"Add a server first."}</p></Dialog> };
    };
    let options: Vec<(AttrValue, AttrValue)> = choices
        .iter()
        .enumerate()
        .map(|(index, choice)| (index.to_string().into(), choice.label.clone().into()))
        .collect();
    let onsubmit = {
        let (at, amount, problem, values) = (at.clone(), amount.clone(), problem.setter(), choice.values.clone());
        move |event: SubmitEvent| {
            let mut values = values.clone();
            if let Some(((_, value), amount)) = values.last_mut().zip(amount.borrow().clone()) {
                *value = amount;
            }
            values.push(("at".to_owned(), from_clock_time(&at.borrow())));
            match store.scenario().add_event(0.0, &values) {
                Ok(scenario) => {
                    let added = Part::event(store.scenario().names(Section::Event).len());
                    if store.try_edit(Ok(scenario)) {
                        store.dispatch(Action::Select(Some(added)));
                    }
                }
                Err(problems) => {
                    // Otherwise the form would close its dialog.
                    event.prevent_default();
                    problem.set(Some(super::cause(&problems)));
                }
            }
        }
    };
    let choose = {
        let (chosen, amount) = (chosen.setter(), amount.clone());
        move |index: String| {
            chosen.set(index.parse().unwrap_or(0));
            amount.take();
        }
    };
    let at_text = at.borrow().clone();
    html! {
        <Dialog title="Add an event" onclose={&props.onclose}>
            <form method="dialog" class="stack" {onsubmit}>
                <Select label="What happens" wide=true {options} value={chosen.to_string()} onchange={choose} />
                <TextField label="At" help="Such as 90s, 5min or 2:00. A time after the end makes the run longer." value={at_text} onchange={move |text| { at.replace(text); Ok(()) }} />
                <div>
                    if let Some((label, first)) = choice.amount() {
                        <TextField key={*chosen} {label} value={first.to_owned()} onchange={move |text| { amount.replace(Some(text)); Ok(()) }} />
                    }
                </div>
                if let Some(problem) = &*problem { <p class="field-problem" role="alert">{problem}</p> }
                <p class="field-help">{"To change any other setting during the run, turn on “Change at the playhead” under the main controls."}</p>
                <div class="row"><button class="button primary">{"Add"}</button></div>
            </form>
        </Dialog>
    }
}
