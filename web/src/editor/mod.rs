//! Editing the scenario: by its fields, and as text.

use yew::prelude::*;

/// The fields of the selected part, or of the scenario as a whole when nothing is selected.
#[component]
pub fn Inspector() -> Html {
    Html::default()
}

/// The scenario's text, with its errors in place.
#[component]
pub fn TextView() -> Html {
    Html::default()
}
