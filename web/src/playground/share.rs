//! The dialog that gives a link to the scenario, and a frame to embed it with.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::browser::copy;
use crate::route::address;
use crate::store::{use_playhead_s, use_store};
use crate::ui::{Button, Dialog, Icon, Switch, Unit};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub onclose: Callback<()>,
}

#[component]
pub fn Share(props: &Props) -> Html {
    let (store, now_s) = (use_store(), use_playhead_s());
    let t_s = *use_state(|| (now_s * 1000.0).round() / 1000.0);
    let paused = use_state(|| true);
    let fragment = store.document.link(paused.then_some(t_s));
    // Made of the page's address and the link's own letters, so only these two need escaping.
    let source = address(&fragment.replacen('?', "?embed&", 1)).replace('&', "&amp;").replace('"', "&quot;");
    let frame = format!(r#"<iframe src="{source}" title="pghorizon" width="100%" height="640"></iframe>"#);
    html! {
        <Dialog title="Share" onclose={&props.onclose}>
            <p class="muted">{"The link holds the whole scenario, comments included. It is sent to no server."}</p>
            {copyable("Link", "The link", address(&fragment))}
            {copyable("Embed in slides or a blog", "The frame", frame)}
            <Switch label={format!("Open paused at {}", Unit::Seconds.place(t_s))} on={*paused} onchange={move |on| paused.set(on)} />
        </Dialog>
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
