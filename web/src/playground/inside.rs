//! The choice of a picture of the selected part. The pictures themselves are fetched when one is first chosen.

use pghorizon_playground::chart::Picture;
use yew::prelude::*;

use crate::instrument::InsidePicture;
use crate::store::{Action, use_playhead, use_store};

#[component]
pub fn PictureChoice() -> Html {
    let store = use_store();
    html! {
        <div class="inside-choice" role="group" aria-label="Look inside">
            <span class="eyebrow">{"Look inside"}</span>
            <div class="segments">
                for (picture, _, label) in Picture::ALL {
                    <button type="button" aria-pressed={(store.inside == Some(picture)).to_string()}
                        onclick={store.on({ let now = store.inside; move |_| Action::Inside(Some(picture).filter(|it| now != Some(*it))) })}>
                        {label}
                    </button>
                }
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
