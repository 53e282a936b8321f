//! The list from which any part or event can be selected.

use pghorizon_playground::Part;
use yew::prelude::*;

use crate::store::{Action, use_store};
use crate::ui::{Button, Icon, Select, Tone, Unit};

#[derive(Properties, PartialEq)]
pub struct Props {
    /// Whether the selected part can be removed.
    pub removes: bool,
}

#[component]
pub fn Picker(props: &Props) -> Html {
    let store = use_store();
    let (scenario, selection) = (store.scenario(), store.selection.as_ref());
    let parts = Part::all(scenario).map(|part| (part.path(), part.label()));
    let events = scenario.events().into_iter().enumerate().filter(|_| props.removes).map(|(index, event)| {
        (Part::event(index).path(), format!("at {}: {}", Unit::Seconds.place(event.at_s), event.label))
    });
    let options = [(String::new(), "The whole scenario".to_owned())].into_iter().chain(parts).chain(events);
    let options: Vec<(AttrValue, AttrValue)> = options.map(|(path, text)| (path.into(), text.into())).collect();
    let remove = selection.filter(|_| props.removes).map(|part| {
        let (store, path) = (store.clone(), part.path());
        let onclick = move |()| {
            if store.try_edit(store.scenario().without(&path)) {
                store.dispatch(Action::Select(None));
            }
        };
        html! { <Button label={format!("Remove {}", part.label())} icon={Icon::TRASH} look="quiet square small" {onclick} /> }
    });
    let tone = selection.and_then(|part| part.tone(scenario)).unwrap_or(Tone::Ink);
    html! {
        <div class={classes!("picker", tone.class())}>
            <Select label="Selected" {options} value={selection.map(Part::path).unwrap_or_default()}
                onchange={store.on(|path: String| Action::Select(Part::parse(&path)))} />
            {remove}
        </div>
    }
}
