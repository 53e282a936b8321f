//! The button that saves the one-page summary.

use pghorizon_analysis::{Job, TooLarge};
use pghorizon_scenario::Scenario;
use yew::prelude::*;

use crate::browser::{file_name, save_text};
use crate::instrument::{Work, use_job};
use crate::store::use_store;
use crate::ui::{Button, Icon, Tone, notify};

#[component]
pub fn SaveSummary() -> Html {
    let (store, asked) = (use_store(), use_state(|| None::<Scenario>));
    let work = use_job((*asked).clone(), 0.0, |asked| {
        let asked = asked.clone();
        Job::start(|progress| async move {
            let Some(scenario) = asked else { return Ok::<_, TooLarge>(None) };
            Ok(Some((file_name(scenario.title(), "html"), pghorizon_summary::summary(&scenario, progress).await?)))
        })
    });
    let (is_asked, setter) = (asked.is_some(), asked.setter());
    use_effect_with(is_asked && !matches!(work, Work::Busy(_)), move |&has_ended| {
        if has_ended {
            match work {
                Work::Done(file) => file.iter().for_each(|(name, page)| save_text(name, page)),
                Work::Failed(why) => notify(Tone::Bad, format!("There is no summary: {why}.")),
                Work::Busy(_) => {}
            }
            setter.set(None);
        }
    });
    html! {
        <Button label={if is_asked { "Making the summary…" } else { "Save a one-page summary" }} icon={Icon::SAVE}
            title="One HTML file that prints well: the worst moment, a chart, the options and what they rest on"
            onclick={move |()| asked.set(Some(store.scenario().clone()))} />
    }
}
