//! Buttons.

use web_sys::{File, HtmlInputElement};
use yew::prelude::*;

use super::Icon;

#[derive(Properties, PartialEq)]
pub struct ButtonProps {
    pub label: AttrValue,
    pub onclick: Callback<()>,
    #[prop_or_default]
    pub icon: Option<Icon>,
    /// Any of `primary`, `quiet`, `small` and `square`. A square button shows its icon alone.
    #[prop_or_default]
    pub look: &'static str,
    #[prop_or_default]
    pub title: Option<AttrValue>,
    #[prop_or_default]
    pub disabled: bool,
    /// For a button that stays down.
    #[prop_or_default]
    pub pressed: Option<bool>,
    /// Ignores the second click of a double click, for a button that another takes the place of.
    #[prop_or_default]
    pub once: bool,
}

#[component]
pub fn Button(props: &ButtonProps) -> Html {
    let name = props.look.contains("square").then(|| props.label.clone());
    let (once, click) = (props.once, props.onclick.clone());
    let onclick = move |event: MouseEvent| {
        if !once || event.detail() < 2 {
            click.emit(());
        }
    };
    html! {
        <button type="button" class={classes!("button", props.look)} disabled={props.disabled}
            title={props.title.clone().or(name.clone())} aria-label={name.clone()}
            aria-pressed={props.pressed.map(|pressed| pressed.to_string())} {onclick}>
            {props.icon.map(Icon::html).unwrap_or_default()}
            if name.is_none() { <span>{&props.label}</span> }
        </button>
    }
}

#[derive(Properties, PartialEq)]
pub struct FileButtonProps {
    pub label: AttrValue,
    /// Pass the file on to `read_file`.
    pub onfile: Callback<File>,
    #[prop_or_default]
    pub look: &'static str,
}

/// A button that asks for a file.
#[component]
pub fn FileButton(props: &FileButtonProps) -> Html {
    let onfile = props.onfile.clone();
    let onchange = move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        if let Some(file) = input.files().and_then(|files| files.get(0)) {
            onfile.emit(file);
        }
        // Otherwise choosing the same file again would be no change.
        input.set_value("");
    };
    html! {
        <label class={classes!("button", props.look)}>
            {Icon::OPEN.html()}
            <span>{&props.label}</span>
            <input type="file" class="visually-hidden" {onchange} />
        </label>
    }
}

#[derive(Properties, PartialEq)]
pub struct SegmentsProps {
    /// The group's name for screen readers.
    pub label: AttrValue,
    pub options: Vec<AttrValue>,
    pub chosen: usize,
    pub onchange: Callback<usize>,
}

/// One of a few, as tabs or as a choice.
#[component]
pub fn Segments(props: &SegmentsProps) -> Html {
    html! {
        <div class="segments" role="group" aria-label={&props.label}>
            for (index, option) in props.options.iter().enumerate() {
                <button type="button" aria-pressed={(index == props.chosen).to_string()}
                    onclick={props.onchange.reform(move |_| index)}>{option}</button>
            }
        </div>
    }
}
