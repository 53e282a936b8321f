//! The time bar of the store's run, with its events and its keys.

use pghorizon_playground::Part;
use yew::prelude::*;

use super::Dialog;
use crate::instrument::{Handling, Marker, SPEEDS, TimeBar, Transport};
use crate::shortcuts::shortcut;
use crate::store::{Action, Store, use_playhead, use_store};
use crate::ui::{Button, Icon, use_listener};

/// More would only hide each other. The text view has them all.
const MOST_MARKERS: usize = 200;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub editable: bool,
}

#[component]
pub fn Time(&Props { editable }: &Props) -> Html {
    let (store, clock) = (use_store(), use_playhead());
    let adding = use_state(|| false);
    let markers = use_memo(store.clone(), |store| {
        let selected = store.selection.as_ref().and_then(Part::event_index);
        let events = store.scenario().events().into_iter().take(MOST_MARKERS).enumerate();
        let marker = |(index, event): (usize, pghorizon_scenario::EventEntry)| Marker {
            at_s: event.at_s,
            for_s: event.for_s,
            label: format!("Event: {}", event.label).into(),
            selected: selected == Some(index),
        };
        events.map(marker).collect::<Vec<_>>()
    });
    let onhandle = use_callback(store.clone(), |(index, handling), store| handle(store, index, handling));
    let add =
        use_callback((store.clone(), clock.control.clone(), adding.setter()), |open, (store, control, adding)| {
            control.emit(Transport::Seek(store.playhead_s()));
            adding.set(open);
        });
    let open = use_callback(add.clone(), |(), add| add.emit(true));
    let close = use_callback(adding.setter(), |(), adding| adding.set(false));
    let on_key =
        use_callback((clock.control.clone(), clock.speed, open.clone()), move |event, (control, speed, open)| {
            match shortcut(&event).as_deref() {
                Some(" ") => control.emit(Transport::Toggle),
                Some(",") => control.emit(Transport::Step(-1.0)),
                Some(".") => control.emit(Transport::Step(1.0)),
                Some("[") => control.emit(Transport::Speed(speed.saturating_sub(1))),
                Some("]") => control.emit(Transport::Speed((speed + 1).min(SPEEDS.len() - 1))),
                Some("r") => control.emit(Transport::Restart),
                Some("e") if editable => open.emit(()),
                _ => return,
            }
            event.prevent_default();
        });
    use_listener("keydown", on_key);
    html! {
        <div class="time">
            <TimeBar {clock} markers={(*markers).clone()} {onhandle}>
                if editable { <Button label="Add event" icon={Icon::PLUS} onclick={open} /> }
            </TimeBar>
            if *adding { {Dialog::AddEvent.show(close)} }
        </div>
    }
}

fn handle(store: &Store, index: usize, handling: Handling) {
    let part = Part::event(index);
    match handling {
        Handling::Select => store.dispatch(Action::Select(Some(part))),
        Handling::Move(t_s) => match store.scenario().move_event(index, t_s) {
            Ok(scenario) => store.adjust(&part.path(), scenario),
            refused => drop(store.try_edit(refused)),
        },
        Handling::Remove => {
            store.dispatch(Action::Select(None));
            store.try_edit(store.scenario().remove_event(index));
        }
    }
}
