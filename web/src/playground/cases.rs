//! The dialog that lists every measured case as a preset.

use pghorizon_evidence::studies;
use yew::prelude::*;

use crate::store::{Action, catalogue, use_store};
use crate::ui::Dialog;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub onclose: Callback<()>,
}

#[component]
pub fn Cases(props: &Props) -> Html {
    let store = use_store();
    let open = |name: String| {
        let store = store.clone();
        move |_| catalogue::case(&name).into_iter().for_each(|document| store.dispatch(Action::Open(document)))
    };
    html! {
        <Dialog title="Measured on real servers" onclose={&props.onclose}>
            <p class="muted">{"Each opens as a scenario, with what was measured as diamonds over the modelled lines."}</p>
            <form method="dialog" class="stack">
                for study in studies() {
                    <fieldset class="cases">
                        <legend class="field-name">{&study.title}</legend>
                        for preset in study.presets() {
                            <button class="button small" onclick={open(preset.name())}>{&preset.case.name}</button>
                        }
                    </fieldset>
                }
            </form>
        </Dialog>
    }
}
