//! A group of fields that is shown on request.

use web_sys::HtmlDetailsElement;
use yew::prelude::*;

use super::control::Control;
use crate::store::use_store;

#[derive(Properties, PartialEq)]
pub struct FoldProps {
    pub title: AttrValue,
    #[prop_or_default]
    pub paths: Vec<String>,
    #[prop_or_default]
    pub t_s: Option<f64>,
    #[prop_or_default]
    pub children: Html,
}

/// Its fields are not rendered while it is shut, so that a slider's move pays only for what is seen.
#[component]
pub fn Fold(props: &FoldProps) -> Html {
    let store = use_store();
    let open = use_state_eq(|| false);
    let ontoggle = {
        let open = open.setter();
        move |event: Event| open.set(event.target_unchecked_into::<HtmlDetailsElement>().open())
    };
    let scenario = store.scenario();
    let is_choice = |path: &&String| scenario.is_set(path) && scenario.field(path).is_ok_and(|field| !field.required);
    let set = props.paths.iter().filter(is_choice).count();
    html! {
        <details class="fold" {ontoggle}>
            <summary>{&props.title} if set > 0 { <span class="badge tone-muted">{format!("{set} set")}</span> }</summary>
            if *open { <div class="fields">{controls(&props.paths, props.t_s)}{props.children.clone()}</div> }
        </details>
    }
}

pub fn controls(paths: &[String], t_s: Option<f64>) -> Html {
    paths.iter().map(|path| html! { <Control key={path.as_str()} path={path.clone()} {t_s} /> }).collect()
}
