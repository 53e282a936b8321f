//! The gallery's list of measured cases.

use pghorizon_evidence::{Preset, Study, studies};
use pghorizon_playground::names::is_found;
use yew::prelude::*;

use super::gallery::use_search;
use crate::store::{Action, catalogue, use_store};

#[component]
pub fn Cases() -> Html {
    let (store, search) = (use_store(), use_search());
    let button = |preset: Preset| {
        let (store, name) = (store.clone(), preset.name());
        let onclick = move |_| catalogue::case(&name).into_iter().for_each(|it| store.dispatch(Action::Open(it)));
        html! { <button class="button small" value={preset.name()} {onclick}>{&preset.case.title}</button> }
    };
    let group = |study: &Study| {
        let is_shown = |it: &Preset| is_found(&search, &format!("{} {} {}", study.title, it.case.title, it.name()));
        let buttons: Vec<_> = study.presets().filter(is_shown).map(button).collect();
        (!buttons.is_empty()).then(|| {
            html! { <fieldset class="cases"><legend class="field-name">{&study.title}</legend>{for buttons}</fieldset> }
        })
    };
    let groups: Vec<_> = studies().iter().filter_map(group).collect();
    html! {
        <>
            <p class="muted" role="status">{match groups.is_empty() {
                true => "No measured case matches the search.",
                false => "Each opens as a scenario, with what was measured as diamonds over the modelled lines.",
            }}</p>
            {for groups}
        </>
    }
}
