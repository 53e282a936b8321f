//! The Conflicts view.

use yew::prelude::*;

#[component]
pub fn Conflicts() -> Html {
    html! { <div class="view"><h1>{"Conflicts"}</h1></div> }
}
