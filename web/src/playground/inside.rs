//! The choice of a picture of the selected part. The pictures themselves are fetched when one is first chosen.

use pghorizon_playground::chart::Picture;
use yew::prelude::*;

use crate::instrument::InsidePicture;
use crate::store::{Action, use_playhead, use_store};

#[component]
pub fn PictureChoice() -> Html {
    let store = use_store();
    let button = |(picture, _, label): (Picture, &str, &str)| {
        let is_open = store.inside == Some(picture);
        let onclick = store.on(move |_| Action::Inside((!is_open).then_some(picture)));
        html! { <button type="button" aria-pressed={is_open.to_string()} {onclick}>{label}</button> }
    };
    html! {
        <div class="inside-choice" role="group" aria-label="Look inside">
            <span class="eyebrow">{"Look inside"}</span>
            <div class="segments">
                {for Picture::ALL.map(button)}
            </div>
        </div>
    }
}

#[component]
pub fn ChosenPicture() -> Html {
    let (store, clock) = (use_store(), use_playhead());
    let Some((report, picture)) = store.report().cloned().zip(store.inside) else { return Html::default() };
    html! { <InsidePicture {report} {picture} selection={store.selection.clone()} t_s={clock.t_s} shown_s={clock.shown_s} /> }
}
