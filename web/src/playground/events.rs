//! The dialog that adds an event.

use pghorizon_scenario::units::spell_duration;
use pghorizon_scenario::{Scenario, Section, path, quote};
use yew::prelude::*;

use crate::instrument::Part;
use crate::store::{Action, use_store};
use crate::ui::{Dialog, Select, TextField};

/// Something that can happen to each part of a section. `{}` stands for the part's name.
struct Happening {
    section: Section,
    words: &'static str,
    /// The key that takes the part's name or, with a value, the part's key to set.
    key: &'static str,
    value: Option<&'static str>,
    /// The key, name and first value of what else must be said.
    amount: Option<(&'static str, &'static str, &'static str)>,
}

const fn action(section: Section, words: &'static str, key: &'static str, span: Option<&'static str>) -> Happening {
    let amount = match span {
        Some(key) => Some((key, "For", "60s")),
        None => None,
    };
    Happening { section, words, key, value: None, amount }
}

const fn change(section: Section, words: &'static str, key: &'static str, value: &'static str) -> Happening {
    Happening { section, words, key, value: Some(value), amount: None }
}

const HAPPENINGS: [Happening; 13] = [
    action(Section::Subscription, "Cut the link of {}", "outage.subscription", Some("outage.for")),
    action(Section::Subscription, "Crash the workers of {}", "crash.subscription", Some("crash.for")),
    change(Section::Subscription, "Disable {}", "enabled", "false"),
    change(Section::Subscription, "Enable {}", "enabled", "true"),
    action(Section::Subscription, "Drop {}", "drop.subscription", None),
    action(Section::Node, "Hold a snapshot on {}", "hold_snapshot.node", Some("hold_snapshot.for")),
    action(Section::Node, "Keep a transaction open on {}", "open_transaction.node", Some("open_transaction.for")),
    action(Section::Node, "Vacuum {}", "vacuum.node", None),
    action(Section::Standby, "Cut the link of {}", "outage.standby", Some("outage.for")),
    action(Section::Standby, "Run a long query on {}", "hold_snapshot.node", Some("hold_snapshot.for")),
    Happening {
        amount: Some(("", "Clients", "4")),
        ..change(Section::Workload, "Change the clients of {}", "clients", "")
    },
    change(Section::Workload, "Pause {}", "clients", "0"),
    Happening {
        amount: Some(("big_transaction.rows", "Rows", "1000000")),
        ..action(Section::Workload, "Run one big transaction in {}", "big_transaction.workload", None)
    },
];

impl Happening {
    fn values(&self, name: &str, amount: &str) -> Vec<(String, String)> {
        let Some(value) = self.value else {
            let amount = self.amount.map(|(key, ..)| (key.to_owned(), amount.to_owned()));
            return [(self.key.to_owned(), quote(name))].into_iter().chain(amount).collect();
        };
        let value = if self.amount.is_some() { amount } else { value };
        vec![(path::join(&["set", self.section.key(), name, self.key]), value.to_owned())]
    }
}

fn choices(scenario: &Scenario) -> Vec<(&'static Happening, String)> {
    let on_each = |happening: &'static Happening| {
        scenario.names(happening.section).into_iter().map(move |name| (happening, name.to_owned()))
    };
    HAPPENINGS.iter().flat_map(on_each).collect()
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub onclose: Callback<()>,
}

#[component]
pub fn AddEvent(props: &Props) -> Html {
    let store = use_store();
    let (chosen, amount, problem) = (use_state(|| 0), use_state(|| None::<String>), use_state(|| None::<String>));
    // An event at the very end would show nothing.
    let (t_s, duration_s) = (store.playhead_s(), store.scenario().model().duration_s);
    let at = use_state(|| spell_duration(if t_s < duration_s { t_s } else { duration_s / 5.0 }));
    let choices = choices(store.scenario());
    let Some((happening, name)) = choices.get(*chosen).cloned() else {
        return html! { <Dialog title="Add an event" onclose={&props.onclose}><p>{"Add a server first."}</p></Dialog> };
    };
    let options: Vec<(AttrValue, AttrValue)> = (choices.iter().enumerate())
        .map(|(index, (happening, name))| (index.to_string().into(), happening.words.replace("{}", name).into()))
        .collect();
    let amount_text = (*amount).clone().or(happening.amount.map(|(.., first)| first.to_owned())).unwrap_or_default();
    let onsubmit = {
        let (at, amount, problem) = ((*at).clone(), amount_text.clone(), problem.setter());
        move |event: SubmitEvent| {
            let values = [happening.values(&name, &amount), vec![("at".to_owned(), at.clone())]].concat();
            match store.scenario().add_event(0.0, &values) {
                Ok(scenario) => {
                    let added = Part::event(store.scenario().names(Section::Event).len());
                    store.dispatch(Action::Edit(scenario));
                    store.dispatch(Action::Select(Some(added)));
                }
                Err(problems) => {
                    // Or the form would close its dialog.
                    event.prevent_default();
                    problem.set(Some(problems[0].clone().at(None, "").to_string()));
                }
            }
        }
    };
    let choose = {
        let (chosen, amount) = (chosen.setter(), amount.setter());
        move |index: String| {
            chosen.set(index.parse().unwrap_or(0));
            amount.set(None);
        }
    };
    html! {
        <Dialog title="Add an event" onclose={&props.onclose}>
            <form method="dialog" class="stack" {onsubmit}>
                <Select label="What happens" wide=true {options} value={chosen.to_string()} onchange={choose} />
                <TextField label="At" value={(*at).clone()} onchange={move |text| { at.set(text); Ok(()) }} />
                if let Some((_, label, _)) = happening.amount {
                    <TextField {label} value={amount_text} onchange={move |text| { amount.set(Some(text)); Ok(()) }} />
                }
                if let Some(problem) = &*problem { <p class="field-problem" role="alert">{problem}</p> }
                <p class="field-help">{"To change any other setting during the run, turn on “Change at the playhead” under the main controls."}</p>
                <div class="row"><button class="button primary">{"Add"}</button></div>
            </form>
        </Dialog>
    }
}
