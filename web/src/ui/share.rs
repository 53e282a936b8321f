//! A link to a place in the page, and a frame to embed that with.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::{Button, Dialog, Icon, copy};
use crate::browser::window;
use crate::route::{address, embedded};

const FROM_A_FILE: &str = "This page was opened from a file, so its address means nothing on another computer. \
    Hand out the file, and have readers add this to its address once they have opened it.";

#[derive(Properties, PartialEq)]
pub struct DialogProps {
    pub fragment: String,
    /// In pixels: enough for all that the embedded view shows.
    pub frame_height: u32,
    pub onclose: Callback<()>,
    #[prop_or_default]
    pub children: Html,
}

#[component]
pub fn ShareDialog(DialogProps { fragment, frame_height, onclose, children }: &DialogProps) -> Html {
    // Made of the page's address and the link's own letters, so only these two need escaping.
    let source = address(&embedded(fragment)).replace('&', "&amp;").replace('"', "&quot;");
    let frame = format!(r#"<iframe src="{source}" title="pghorizon" width="100%" height="{frame_height}"></iframe>"#);
    html! {
        <Dialog title="Share" {onclose}>
            if window().location().protocol().is_ok_and(|protocol| protocol == "file:") {
                <p class="note tone-warn">{FROM_A_FILE}</p>
                {copyable("End of the address", "The end of the address", fragment.clone())}
            } else {
                <p class="muted">{"The link itself holds everything that it shows. Nothing is sent to a server."}</p>
                {copyable("Link", "The link", address(fragment))}
                {copyable("Embed in slides or a blog", "The frame", frame)}
            }
            {children.clone()}
        </Dialog>
    }
}

#[derive(Properties, PartialEq)]
pub struct ButtonProps {
    pub fragment: String,
    pub frame_height: u32,
    #[prop_or_default]
    pub look: &'static str,
}

/// A button that opens the [`ShareDialog`].
#[component]
pub fn ShareButton(props: &ButtonProps) -> Html {
    let is_open = use_state(|| false);
    let open = use_callback(is_open.setter(), |open, is_open| is_open.set(open));
    html! {
        <>
            <Button label="Share" icon={Icon::LINK} look={props.look} onclick={open.reform(|()| true)} />
            if *is_open {
                <ShareDialog fragment={props.fragment.clone()} frame_height={props.frame_height} onclose={open.reform(|()| false)} />
            }
        </>
    }
}

fn copyable(label: &'static str, what: &'static str, text: String) -> Html {
    let onfocus = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    html! {
        <div class="copyable">
            <label class="field wide">
                <span class="field-name">{label}</span>
                <input type="text" class="code" readonly=true value={text.clone()} {onfocus} />
            </label>
            <Button label="Copy" title={format!("Copy {}", what.to_ascii_lowercase())} icon={Icon::COPY} onclick={move |()| copy(what, &text)} />
        </div>
    }
}
