//! Pasted text and opened files. They stay in memory while the page is open, and are never stored.

use pghorizon_paste::{Source, redact};
use pghorizon_scenario::{decode_text, limits};
use web_sys::{File, HtmlTextAreaElement};
use yew::prelude::*;

use crate::ui::{Button, FileButton, Icon, Tone, Unit, notify, read_file, use_id};

#[derive(Clone, Default, PartialEq)]
pub struct Pasted {
    text: AttrValue,
    /// Each name and text.
    files: Vec<(AttrValue, AttrValue)>,
}

impl Pasted {
    pub fn of_files(files: &[(&'static str, &'static str)]) -> Self {
        Self {
            text: AttrValue::default(),
            files: files.iter().map(|&(name, text)| (name.into(), text.into())).collect(),
        }
    }

    pub fn sources(&self) -> Vec<Source<'_>> {
        let files = self.files.iter().map(|(name, text)| Source { name, text });
        let typed = Source { name: "pasted text", text: &self.text };
        (!typed.text.trim().is_empty()).then_some(typed).into_iter().chain(files).collect()
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub label: &'static str,
    pub placeholder: &'static str,
    pub pasted: Pasted,
    pub example: Pasted,
    pub onchange: Callback<Pasted>,
}

#[component]
pub fn PasteBox(props: &Props) -> Html {
    let (id, pasted) = (use_id(), &props.pasted);
    let edit = |change: Box<dyn Fn(&mut Pasted)>| {
        let pasted = pasted.clone();
        props.onchange.reform(move |()| {
            let mut pasted = pasted.clone();
            change(&mut pasted);
            pasted
        })
    };
    // Text that is being typed is left alone until the box is left, or the caret would jump.
    let read = {
        let pasted = pasted.clone();
        props.onchange.reform(move |event: Event| {
            let text = event.target_unchecked_into::<HtmlTextAreaElement>().value();
            let is_typing = event.type_() == "input" && text.len().abs_diff(pasted.text.len()) <= 1;
            Pasted { text: if is_typing { text } else { redact(&text) }.into(), ..pasted.clone() }
        })
    };
    let onfile = {
        let (pasted, onchange) = (pasted.clone(), props.onchange.clone());
        move |file: File| {
            let (mut pasted, onchange, name) = (pasted.clone(), onchange.clone(), file.name());
            read_file(&file, 2 * limits::PASTE_BYTES.max, move |bytes| match decode_text(&bytes) {
                Ok(text) => {
                    pasted.files.push((name.into(), text.into()));
                    onchange.emit(pasted);
                }
                Err(problem) => notify(Tone::Bad, format!("{name} was not opened: {problem}.")),
            });
        }
    };
    let files = pasted.files.iter().enumerate().map(|(index, (name, text))| {
        let onclick = edit(Box::new(move |pasted| drop(pasted.files.remove(index))));
        html! {
            <li class="row">
                <code>{name}</code><span class="muted small spacer">{Unit::Bytes.show(text.len() as f64)}</span>
                <Button label={format!("Remove {name}")} icon={Icon::CLOSE} look="quiet small square" {onclick} />
            </li>
        }
    });
    let example = props.example.clone();
    html! {
        <>
            <h2><label for={&id}>{props.label}</label></h2>
            <textarea id={&id} class="code" rows="12" spellcheck="false" autocomplete="off"
                placeholder={props.placeholder}
                value={&pasted.text} oninput={read.reform(|event: InputEvent| event.into())} onchange={read} />
            if !pasted.files.is_empty() {
                <ul class="servers-files">{for files}</ul>
            }
            <div class="row">
                <FileButton label="Add a file" {onfile} />
                if pasted.sources().is_empty() {
                    <Button label="Try an example" onclick={props.onchange.reform(move |()| example.clone())} />
                } else {
                    <Button label="Clear" look="quiet" onclick={edit(Box::new(|pasted| *pasted = Pasted::default()))} />
                }
            </div>
            <p class="muted small">{"Nothing leaves this page, and passwords are dropped."}</p>
        </>
    }
}
