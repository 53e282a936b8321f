//! Which keys count as shortcuts, and the sheet that lists them.

use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use crate::ui::Dialog;

/// Where keys are text.
const TYPING: &str = "textarea, select, input:not([type=range], [type=checkbox], [type=radio], [type=file])";
/// Where the space bar already presses something.
const PRESSING: &str = "button, summary, input:not([type=range]), [role=button]";

const SHEET: [(&[&str], &str); 13] = [
    (&["Space"], "Play or pause"),
    (&[",", "."], "Step back or forward"),
    (&["[", "]"], "Play slower or faster"),
    (&["R"], "Restart"),
    (&["E"], "Add an event at the playhead"),
    (&["P"], "Pin this run to compare others with, or unpin it"),
    (&["Ctrl", "Z"], "Undo"),
    (&["Ctrl", "Shift", "Z"], "Redo"),
    (&["Ctrl", "S"], "Save the scenario as a file"),
    (&["F"], "Present in large type"),
    (&["←", "→"], "On a chart, move the cursor; on an event, move the event"),
    (&["+", "−", "0"], "On a chart, zoom in, out, or to the whole run"),
    (&["?"], "Show this list"),
];

/// The key as `p`, ` ` or `ctrl+shift+z`, unless it was meant for what has the focus.
pub fn shortcut(event: &KeyboardEvent) -> Option<String> {
    let target = event.target_dyn_into::<Element>()?;
    let within = |selector| matches!(target.closest(selector), Ok(Some(_)));
    let key = event.key().to_ascii_lowercase();
    let shortcut = match (event.ctrl_key() || event.meta_key(), event.shift_key()) {
        (true, true) => format!("ctrl+shift+{key}"),
        (true, false) => format!("ctrl+{key}"),
        (false, _) => key,
    };
    // A field's default value is the one that the scenario has: with nothing typed since, undo is the scenario's.
    let has_typing = match event.target_dyn_into::<HtmlInputElement>() {
        Some(input) => input.value() != input.default_value(),
        None => within("textarea"),
    };
    let is_for_target = match shortcut.as_str() {
        "ctrl+s" => false,
        " " if within(PRESSING) => true,
        control if control.starts_with("ctrl+") => within(TYPING) && has_typing,
        _ => within(TYPING),
    };
    (!(event.default_prevented() || event.alt_key() || within("dialog") || is_for_target)).then_some(shortcut)
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub onclose: Callback<()>,
}

#[component]
pub fn Shortcuts(props: &Props) -> Html {
    html! {
        <Dialog title="Keyboard shortcuts" onclose={&props.onclose}>
            <dl class="shortcuts">
                for (keys, action) in SHEET {
                    <dt>for key in keys { <kbd>{*key}</kbd> }</dt>
                    <dd>{action}</dd>
                }
            </dl>
        </Dialog>
    }
}
