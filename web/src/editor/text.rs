//! The scenario as text. A transparent text area lies over a coloured copy, which carries numbers and marks.

use pghorizon_scenario::{Problem, Scenario, path};
use web_sys::{HtmlElement, HtmlTextAreaElement};
use yew::prelude::*;

use super::in_prose;
use crate::store::{Action, Document, TEXT, Unfinished, use_store};
use crate::ui::{Button, use_id};

/// The scenario's text, with its errors in place.
#[component]
pub fn TextView() -> Html {
    let (store, id) = (use_store(), use_id());
    let (area, sheet) = (use_node_ref(), use_node_ref());
    let scenario = store.scenario();
    let selected = store.selection.as_ref().and_then(|part| scenario.line(&part.path()));
    use_effect_with((store.selection.clone(), sheet.clone()), move |(_, sheet)| {
        selected.inspect(|line| reveal(sheet, *line));
    });

    let shown = store.document.typed();
    let problems = use_memo(shown.map(str::to_owned), |typed| Scenario::parse(typed.as_ref()?).err());
    let (text, remarks) =
        shown.map_or((scenario.text(), scenario.notes()), |text| (text, problems.as_deref().unwrap_or_default()));
    let mark = if shown.is_some() { "tone-bad" } else { "tone-warn" };

    let enter = {
        let store = store.clone();
        Callback::from(move |text: String| match Scenario::parse(&text) {
            Ok(scenario) => store.adjust(TEXT, scenario),
            Err(_) => store.dispatch(Action::Type(Unfinished { text, is_set_aside: false })),
        })
    };
    let oninput = enter.reform(|event: InputEvent| event.target_unchecked_into::<HtmlTextAreaElement>().value());
    let line = |(index, line): (usize, &str)| {
        let marked = remarks.iter().any(|remark| remark.line == Some(index + 1));
        let class = classes!(marked.then_some(mark), (selected == Some(index + 1)).then_some("selected"));
        html! { <div {class}>{coloured(line)}</div> }
    };
    let remark = |remark: &Problem| {
        let (area, sheet, line, start) = (area.clone(), sheet.clone(), remark.line, start_of(text, remark.line));
        let onclick = move |_| {
            if let Some(area) = area.cast::<HtmlTextAreaElement>() {
                let _ = (area.set_selection_range(start, start), area.focus());
            }
            reveal(&sheet, line.unwrap_or(1));
        };
        html! { <li><button type="button" {onclick}>{in_prose(&remark.clone().at(line, ""))}</button></li> }
    };
    let way_back = store.document.unfinished.clone().map(|Unfinished { text, is_set_aside }| {
        let (why, label) = match is_set_aside {
            true => ("Your unfinished text is set aside.", "Bring my text back"),
            false => ("The charts show the last text without errors.", "Go back to it"),
        };
        let (turned, without) = (Unfinished { text, is_set_aside: !is_set_aside }, Document { unfinished: None, ..store.document.clone() });
        html! {
            <p class="row small muted">
                <span class="spacer">{why}</span>
                <Button {label} look="small" onclick={store.on(move |()| Action::Type(turned.clone()))} />
                if is_set_aside { <Button label="Discard it" look="quiet small" onclick={store.on(move |()| Action::Replace(without.clone()))} /> }
            </p>
        }
    });
    html! {
        <div class="text-view">
            <div class="text-sheet" ref={sheet.clone()}>
                <div class="text-lines" aria-hidden="true">{for text.split('\n').enumerate().map(line)}</div>
                <textarea ref={area.clone()} aria-label="Scenario file" aria-describedby={&id} value={text.to_owned()} {oninput}
                    aria-invalid={shown.is_some().to_string()} spellcheck="false" autocomplete="off" autocapitalize="off" />
            </div>
            <div id={&id} class={classes!("text-remarks", mark)} aria-live="polite">
                if !remarks.is_empty() { <ul>{for remarks.iter().map(remark)}</ul> }
                {way_back}
            </div>
        </div>
    }
}

/// One line, as a heading or as a key and its value, and then its comment.
fn coloured(line: &str) -> Html {
    let (code, comment) = line.split_at(path::find_unquoted(line, |c| c == '#').unwrap_or(line.len()));
    let is_heading = code.trim_start().starts_with('[');
    let (key, value) = code.split_at(path::find_unquoted(code, |c| c == '=').map_or(code.len(), |at| at + 1));
    let pieces = [(if is_heading { "heading" } else { "key" }, key), ("value", value), ("comment", comment)];
    pieces
        .iter()
        .filter(|piece| !piece.1.is_empty())
        .map(|(class, text)| html! { <span class={*class}>{*text}</span> })
        .collect()
}

/// Where a line starts, in the UTF-16 units that a text area counts.
fn start_of(text: &str, line: Option<usize>) -> u32 {
    text.split_inclusive('\n').take(line.unwrap_or(1) - 1).map(|line| line.encode_utf16().count() as u32).sum()
}

/// Scrolls the sheet, and not the page, until a line is near its top.
fn reveal(sheet: &NodeRef, line: usize) {
    const MARGIN_PX: i32 = 40;
    let Some(sheet) = sheet.cast::<HtmlElement>() else { return };
    let row = sheet.query_selector(&format!(".text-lines > :nth-child({line})")).ok().flatten();
    if let Some(row) = row.and_then(|row| wasm_bindgen::JsCast::dyn_into::<HtmlElement>(row).ok()) {
        sheet.set_scroll_top(row.offset_top() - MARGIN_PX);
    }
}
