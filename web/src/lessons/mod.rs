//! The Lessons view.

use yew::prelude::*;

#[component]
pub fn Lessons() -> Html {
    html! { <div class="view"><h1>{"Lessons"}</h1></div> }
}
