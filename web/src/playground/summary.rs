//! The button that saves the one-page summary.

use pghorizon_analysis::Job;
use yew::prelude::*;

use crate::browser::file_name;
use crate::instrument::use_saving;
use crate::store::use_store;
use crate::ui::{Button, Icon};

#[component]
pub fn SaveSummary() -> Html {
    let (store, (is_saving, save)) = (use_store(), use_saving());
    let onclick = save.reform(move |()| {
        let scenario = store.scenario().clone();
        Job::start(|progress| async move {
            let page = pghorizon_summary::summary(&scenario, progress).await.map_err(|why| why.to_string())?;
            Ok((file_name(scenario.title(), "html"), page))
        })
    });
    html! {
        <Button label={if is_saving { "Making the summary…" } else { "Save a one-page summary" }} icon={Icon::SAVE} {onclick}
            title="One HTML file that prints well: the worst moment, a chart, the options and their assumptions" />
    }
}
