//! Why the run is as it is at the playhead.

use yew::prelude::*;

/// The verdict, its causes and the remedies.
#[component]
pub fn Why() -> Html {
    Html::default()
}

/// The server log and the system views.
#[component]
pub fn ServerViews() -> Html {
    Html::default()
}
