//! The dialog that gives a link to the scenario, and a frame to embed it with.

use yew::prelude::*;

use super::SaveSummary;
use crate::store::{use_playhead_s, use_store};
use crate::ui::{ShareDialog, Switch, Unit};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub onclose: Callback<()>,
}

#[component]
pub fn Share(props: &Props) -> Html {
    let (store, now_s) = (use_store(), use_playhead_s());
    let t_s = *use_state(|| (now_s * 1000.0).round() / 1000.0);
    let paused = use_state(|| true);
    let fragment = store.document.link(store.selection.as_ref(), store.inside, paused.then_some(t_s));
    html! {
        <ShareDialog {fragment} frame_height={if store.inside.is_some() { 1060 } else { 720 }} onclose={&props.onclose}>
            if store.document.typed().is_some() {
                <p class="note tone-warn">{"Your text has errors, so the link holds the scenario as it was before them."}</p>
            }
            <Switch label={format!("Open paused at {}", Unit::Seconds.place(t_s))} on={*paused} onchange={move |on| paused.set(on)} />
            <div class="row"><SaveSummary /><span class="muted small">{"To print, or to hand to a manager."}</span></div>
        </ShareDialog>
    }
}
