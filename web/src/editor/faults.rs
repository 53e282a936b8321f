//! What can be done to a part at the playhead. Each adds an event, which can then be dragged, changed or removed.

use pghorizon_scenario::units::spell_duration;
use pghorizon_scenario::{Kind, Scenario, Section, Value, quote};
use yew::prelude::*;

use crate::instrument::Part;
use crate::store::{use_playhead_s, use_store};
use crate::ui::{Button, Tone, Unit, notify};

/// An event's actions, by their keys, in words.
pub const ACTIONS: [(&str, &str); 7] = [
    ("crash", "Crash"),
    ("outage", "Cut the link"),
    ("hold_snapshot", "Hold a snapshot"),
    ("open_transaction", "Leave a transaction open"),
    ("big_transaction", "Run a huge transaction"),
    ("vacuum", "VACUUM"),
    ("drop", "Drop"),
];

/// The switch that a part has, and what turning it off and on is called.
const SWITCHES: [(Section, &str, &str, &str); 2] =
    [(Section::Subscription, "enabled", "Disable", "Enable"), (Section::Standby, "connected", "Disconnect", "Connect")];

/// The values that an action on a part starts with; `None` where it cannot be done to that part.
pub fn first_values(scenario: &Scenario, action: &str, part: &Part) -> Option<Vec<(String, String)>> {
    let fields = || Section::Event.fields().iter().filter(|field| field.group() == Some(action));
    let subject =
        fields().find(|field| matches!(field.kind, Kind::Reference(sections) if sections.contains(&part.section)))?;
    // A tenth of the run shows on the charts and leaves time to recover.
    let span = spell_duration((scenario.model().duration_s / 10.0).ceil());
    let amounts = fields().filter(|field| field.required && field.quantity().is_some());
    let amounts = amounts.map(|field| (field.key, if field.name() == "for" { span.clone() } else { "5000000".into() }));
    Some([(subject.key, quote(&part.name))].into_iter().chain(amounts).map(|(key, text)| (key.into(), text)).collect())
}

#[derive(Properties, PartialEq)]
pub struct FaultsProps {
    pub part: Part,
}

#[component]
pub fn Faults(FaultsProps { part }: &FaultsProps) -> Html {
    let store = use_store();
    use_playhead_s();
    let (scenario, t_s) = (store.scenario(), store.playhead_s());
    let switch = SWITCHES.iter().find(|switch| switch.0 == part.section).map(|(_, key, off, on)| {
        let path = format!("{}.{key}", part.path());
        let is_on = scenario.get_at(&path, t_s) == Some(Value::Bool(true));
        (if is_on { *off } else { *on }, vec![(format!("set.{path}"), (!is_on).to_string())])
    });
    // A workload is paused by having no clients, and resumes with those that it began with.
    let pause = (part.section == Section::Workload).then(|| {
        let path = format!("{}.clients", part.path());
        let clients = |value: Option<Value>| value.and_then(|clients| clients.number()).unwrap_or(0.0);
        let (label, clients) = match clients(scenario.get_at(&path, t_s)) {
            0.0 => ("Resume clients", clients(scenario.get(&path)).max(1.0)),
            _ => ("Pause clients", 0.0),
        };
        (label, vec![(format!("set.{path}"), clients.to_string())])
    });
    let actions = ACTIONS.iter().filter_map(|(action, words)| Some((*words, first_values(scenario, action, part)?)));
    let button = |(label, values): (&'static str, Vec<(String, String)>)| {
        let store = store.clone();
        let onclick = move |()| {
            let added = store.scenario().add_event(store.playhead_s(), &values);
            let event = added.as_ref().ok().and_then(|scenario| scenario.events().pop());
            if let (true, Some(event)) = (store.try_edit(added), event) {
                notify(Tone::Good, format!("Added at {}: {}.", Unit::Seconds.place(event.at_s), event.label));
            }
        };
        html! { <Button {label} look="small" {onclick} /> }
    };
    html! {
        <div class="faults" role="group" aria-label="At the playhead">
            <p class="eyebrow">{format!("At the playhead, {}", Unit::Seconds.place(t_s))}</p>
            <div class="row">{for switch.or(pause).into_iter().chain(actions).map(button)}</div>
        </div>
    }
}
