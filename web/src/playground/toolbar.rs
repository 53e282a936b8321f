//! Presets, undo, pinning, files and sharing.

use pghorizon_scenario::Scenario;
use web_sys::HtmlSelectElement;
use yew::platform::spawn_local;
use yew::prelude::*;

use super::Dialog;
use crate::browser::{file_name, mark_root, save_text};
use crate::lazy::{self, Unfetched};
use crate::route::address;
use crate::shell::shortcut;
use crate::store::{Action, Store, catalogue, open_file, use_store};
use crate::ui::{Button, FileButton, Icon, Tone, notify, use_listener};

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
                <p class="muted" title={scenario.description().to_owned()}>{scenario.description()}</p>
            </div>
            if props.embedded {
                {lazy::show("way out", lazy::way_out)}
            } else {
                <Tools />
            }
        </div>
    }
}

/// From an embedded page to the whole one.
#[component]
pub fn WayOut() -> Html {
    let href = address(&use_store().document.link(None));
    html! { <a class="button" target="_blank" rel="noopener" {href}>{"Open in pghorizon"}</a> }
}

#[component]
fn Presets() -> Html {
    const CASES: &str = "measured";
    let store = use_store();
    let browsing = use_state(|| false);
    let options = use_memo((), |()| {
        html! {
            for (label, presets) in catalogue::menu() {
                <optgroup {label}>for (value, title) in presets { <option {value}>{title}</option> }</optgroup>
            }
        }
    });
    let (select, preset) = (use_node_ref(), store.document.preset.clone().unwrap_or_default());
    use_effect_with((select.clone(), preset, *browsing), |(select, preset, _)| {
        select.cast::<HtmlSelectElement>().inspect(|select| select.set_value(preset));
    });
    let close = use_callback(browsing.setter(), |(), browsing| browsing.set(false));
    let browse = browsing.setter();
    let onchange = move |event: Event| match event.target_unchecked_into::<HtmlSelectElement>().value().as_str() {
        CASES => browse.set(true),
        name => catalogue::preset(name).into_iter().for_each(|document| store.dispatch(Action::Open(document))),
    };
    html! {
        <>
            <div class="button presets">
                <span aria-hidden="true">{"Presets"}</span>
                {Icon::DOWN.html()}
                <select ref={select} aria-label="Presets" {onchange}>
                    <option value="" disabled=true>{"Choose a preset"}</option>
                    {(*options).clone()}
                    <option value={CASES}>{"Measured on real servers…"}</option>
                </select>
            </div>
            if *browsing { {lazy::show("cases", move || lazy::cases(close.clone()))} }
        </>
    }
}

#[component]
fn Tools() -> Html {
    let store = use_store();
    let sharing = use_state(|| false);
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

    let share = use_callback(sharing.setter(), |open, sharing| sharing.set(open));
    let idle = store.report().is_none();
    html! {
        <div class="toolbar-tools">
            <Presets />
            <Button label="Undo" icon={Icon::UNDO} look="quiet square" disabled={!store.steps.can_undo()} onclick={store.on(|()| Action::Undo)} />
            <Button label="Redo" icon={Icon::REDO} look="quiet square" disabled={!store.steps.can_redo()} onclick={store.on(|()| Action::Redo)} />
            <Button label="Pin" title="Keep this run on the charts, to compare the next with" icon={Icon::PIN} look="quiet"
                pressed={store.pinned.is_some()} disabled={idle} onclick={act(pin)} />
            <FileButton label="Open" look="quiet" {onfile} />
            <Button label="Save" title="Save the scenario as a file" icon={Icon::SAVE} look="quiet" onclick={act(save)} />
            <Button label="CSV" title="Save every series of the run" icon={Icon::TABLE} look="quiet" disabled={idle} onclick={act(export)} />
            <Button label="Share" icon={Icon::LINK} onclick={share.reform(|()| true)} />
            if *sharing { {Dialog::Share.show(share.reform(|()| false))} }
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

fn pin(store: &Store) {
    store.dispatch(Action::Pin(store.report().filter(|_| store.pinned.is_none()).cloned()));
}

fn save(store: &Store) {
    save_as(store.scenario(), "toml", store.scenario().text());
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
