//! The Planner view.

use yew::prelude::*;

#[component]
pub fn Planner() -> Html {
    html! { <div class="view"><h1>{"Planner"}</h1></div> }
}
