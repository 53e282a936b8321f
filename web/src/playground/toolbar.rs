//! Presets, undo, pinning, files and sharing.

use pghorizon_playground::{MOST_PINS, Pin};
use pghorizon_scenario::Scenario;
use yew::platform::spawn_local;
use yew::prelude::*;

use super::Dialog;
use crate::browser::{file_name, mark_root, save_text};
use crate::lazy::{self, Unfetched};
use crate::route::address;
use crate::shortcuts::shortcut;
use crate::store::{Action, Store, open_file, use_store};
use crate::ui::{Button, FileButton, Icon, Tone, notify, offer, use_listener};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub embedded: bool,
}

#[component]
pub fn Toolbar(props: &Props) -> Html {
    let store = use_store();
    let scenario = store.scenario();
    html! {
        <div class="toolbar">
            <div class="toolbar-title">
                <h1>{scenario.title()}</h1>
                <p class="muted">{scenario.description()}</p>
            </div>
            if props.embedded {
                {lazy::show("way out", lazy::way_out)}
            } else {
                <Tools />
            }
        </div>
    }
}

/// The link from an embedded page to the whole one.
#[component]
pub fn WayOut() -> Html {
    let store = use_store();
    let href = address(&store.document.link(store.selection.as_ref(), store.inside, None));
    html! { <a class="button" target="_blank" rel="noopener" {href}>{"Open in pghorizon"}</a> }
}

#[component]
fn Tools() -> Html {
    let store = use_store();
    let dialog = use_state(|| None::<Dialog>);
    let act = |action: fn(&Store)| {
        let store = store.clone();
        Callback::from(move |()| action(&store))
    };
    let keys = store.clone();
    let on_key = move |event: KeyboardEvent| {
        match shortcut(&event).as_deref() {
            Some("ctrl+z") => keys.dispatch(Action::Undo),
            Some("ctrl+shift+z" | "ctrl+y") => keys.dispatch(Action::Redo),
            Some("ctrl+s") => save(&keys),
            Some("p") => pin(&keys),
            _ => return,
        }
        event.prevent_default();
    };
    use_listener("keydown", on_key.into());
    let opener = store.clone();
    let onfile = Callback::from(move |file| open_file(&opener, &file));
    use_dropped_files(onfile.clone());

    let show = use_callback(dialog.setter(), |shown, dialog| dialog.set(shown));
    let open = |dialog: Dialog| show.reform(move |()| Some(dialog));
    let (idle, is_pinned) =
        (store.report().is_none(), store.document.pins.iter().any(|pin| pin.scenario == *store.scenario()));
    html! {
        <div class="toolbar-tools">
            <Button label="Presets" icon={Icon::GRID} look="presets" onclick={open(Dialog::Gallery)} />
            <Button label="My scenarios" icon={Icon::FOLDER} look="quiet" onclick={open(Dialog::Mine)} />
            <Button label="Undo" icon={Icon::UNDO} look="quiet square" disabled={!store.steps.can_undo()} onclick={store.on(|()| Action::Undo)} />
            <Button label="Redo" icon={Icon::REDO} look="quiet square" disabled={!store.steps.can_redo()} onclick={store.on(|()| Action::Redo)} />
            <Button label="Pin" title="Keep this run on the charts, to compare others with" icon={Icon::PIN} look="quiet"
                pressed={is_pinned} disabled={idle} onclick={act(pin)} />
            <FileButton label="Open" look="quiet" {onfile} />
            <Button label="Save" title="Save the scenario as a file" icon={Icon::SAVE} look="quiet" onclick={act(save)} />
            <Button label="CSV" title="Save every series of the run" icon={Icon::TABLE} look="quiet" disabled={idle} onclick={act(export)} />
            <Button label="Share" icon={Icon::LINK} onclick={open(Dialog::Share)} />
            if let Some(dialog) = *dialog { {dialog.show(show.reform(|()| None))} }
        </div>
    }
}

#[hook]
fn use_dropped_files(onfile: Callback<web_sys::File>) {
    let hover = |event: DragEvent| {
        if event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0)) {
            event.prevent_default();
            mark_root("data-dropping", Some(""));
        }
    };
    let release = move |event: DragEvent| {
        mark_root("data-dropping", None);
        if let Some(file) = event.data_transfer().and_then(|data| data.files()?.get(0)) {
            event.prevent_default();
            onfile.emit(file);
        }
    };
    use_listener("dragover", hover.into());
    use_listener("dragleave", Callback::from(|_: DragEvent| mark_root("data-dropping", None)));
    use_listener("drop", release.into());
}

/// Pins the scenario, or unpins it.
fn pin(store: &Store) {
    let mut pins = store.document.pins.clone();
    match pins.iter().position(|pin| pin.scenario == *store.scenario()) {
        Some(index) => drop(pins.remove(index)),
        None if pins.len() < MOST_PINS => pins.push(Pin::new(store.scenario(), &pins)),
        None => return notify(Tone::Ink, format!("The limit is {MOST_PINS} pinned runs. Unpin one first.")),
    }
    store.dispatch(Action::Pins(pins));
}

fn save(store: &Store) {
    let (scenario, text) =
        (store.scenario().clone(), store.document.typed().unwrap_or(store.scenario().text()).to_owned());
    let problems = Scenario::parse(&text).err();
    let write = Callback::from(move |()| save_as(&scenario, "toml", &text));
    match problems {
        None => write.emit(()),
        Some(problems) => {
            let why = format!("Nothing was saved, because the text has an error: {}", problems[0]);
            offer(Tone::Bad, why, "Save it as it is", write);
        }
    }
}

fn export(store: &Store) {
    let Some(report) = store.report().cloned() else { return };
    spawn_local(async move {
        match lazy::csv(&report).await {
            Ok(csv) => save_as(&report.scenario, "csv", &csv),
            Err(Unfetched) => notify(Tone::Bad, Unfetched::MESSAGE),
        }
    });
}

fn save_as(scenario: &Scenario, extension: &str, text: &str) {
    save_text(&file_name(scenario.title(), extension), text);
}
