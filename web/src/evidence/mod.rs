//! The Evidence view.

use yew::prelude::*;

#[component]
pub fn Evidence() -> Html {
    html! { <div class="view"><h1>{"Evidence"}</h1></div> }
}
