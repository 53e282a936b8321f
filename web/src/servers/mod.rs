//! The Servers view.

use yew::prelude::*;

#[component]
pub fn Servers() -> Html {
    html! { <div class="view"><h1>{"Servers"}</h1></div> }
}
