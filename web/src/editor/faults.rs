//! What can be done to a part at the playhead. Each adds an event, which can then be dragged, changed or removed.

use pghorizon_playground::Part;
use pghorizon_scenario::Section;
use yew::prelude::*;

use crate::store::{use_playhead_s, use_store};
use crate::ui::{Button, Tone, Unit, notify};

/// An event's actions, by their keys, in words.
pub const ACTIONS: [(&str, &str); 11] = [
    ("crash", "Crash"),
    ("outage", "Cut the link"),
    ("hold_snapshot", "Hold a snapshot"),
    ("open_transaction", "Leave a transaction open"),
    ("big_transaction", "Run a huge transaction"),
    ("idle_transaction", "Idle in transaction"),
    ("apply_error", "Fail a transaction"),
    ("skip", "SKIP"),
    ("lock", "Lock its tables"),
    ("vacuum", "VACUUM"),
    ("drop", "Drop"),
];

/// What stopping a part and starting it again are called.
const TOGGLES: [(Section, &str, &str); 3] = [
    (Section::Subscription, "Disable", "Enable"),
    (Section::Standby, "Disconnect", "Connect"),
    (Section::Workload, "Pause clients", "Resume clients"),
];

#[derive(Properties, PartialEq)]
pub struct FaultsProps {
    pub part: Part,
}

#[component]
pub fn Faults(FaultsProps { part }: &FaultsProps) -> Html {
    let store = use_store();
    use_playhead_s();
    let (scenario, t_s) = (store.scenario(), store.playhead_s());
    let toggle = TOGGLES.iter().find(|toggle| toggle.0 == part.section).and_then(|&(section, stop, start)| {
        let (is_running, values) = scenario.toggle_values(section, &part.name, t_s)?;
        Some((if is_running { stop } else { start }, values))
    });
    let actions = ACTIONS
        .iter()
        .filter_map(|(action, words)| Some((*words, scenario.action_values(action, part.section, &part.name)?)));
    let button = |(label, values): (&'static str, Vec<(String, String)>)| {
        let store = store.clone();
        let onclick = move |()| {
            let added = store.scenario().add_event(store.playhead_s(), &values);
            let event = added.as_ref().ok().and_then(|scenario| scenario.events().pop());
            // The store itself reports an event that makes the run longer.
            let event = event.filter(|event| event.at_s < store.scenario().model().duration_s);
            if let (true, Some(event)) = (store.try_edit(added), event) {
                notify(Tone::Good, format!("Added at {}: {}.", Unit::Seconds.place(event.at_s), event.label));
            }
        };
        html! { <Button {label} look="small" {onclick} /> }
    };
    html! {
        <div class="faults" role="group" aria-label="At the playhead">
            <p class="eyebrow">{format!("At the playhead, {}", Unit::Seconds.place(t_s))}</p>
            <div class="row">{for toggle.into_iter().chain(actions).map(button)}</div>
        </div>
    }
}
