//! The Playground view.

use yew::prelude::*;

#[component]
pub fn Playground() -> Html {
    html! { <div class="view"><h1>{"Playground"}</h1></div> }
}
