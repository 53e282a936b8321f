//! The narration, the buttons that step through it, and the list of steps.

use pghorizon_rows::Step;
use pghorizon_scenario::{decode_text, limits};
use web_sys::File;
use yew::prelude::*;

use super::board::tone;
use super::place::{OWN, Place};
use crate::browser::save_text;
use crate::ui::{Button, FileButton, Icon, ShareButton, Shared, Tone, notify, read_file};

pub fn card(place: &Shared<Place>, onkeep: Callback<()>) -> Html {
    let (history, played) = (&place.history, place.step);
    let is_variation = place.name == OWN && !place.is_kept;
    let title = match history.title.as_str() {
        "" if is_variation => "Another history",
        "" => "Your own history",
        title => title,
    };
    let kept = Place { is_kept: true, ..(**place).clone() };
    let about = match history.about.as_str() {
        "" => "Change rows on either server, run VACUUM, and deliver the changes one at a time. Back undoes a step.",
        about => about,
    };
    html! {
        <section class="card story" aria-label="The story">
            <h2>{title}</h2>
            <div class="row">
                if is_variation {
                    <Button label="Keep it as my own" title="Your own history stays as it is, unless you choose this" look="quiet"
                        onclick={onkeep.reform(move |()| kept.go())} />
                }
                <span class="muted small">{format!("Step {played} of {}", history.steps.len())}</span>
                <Button label="Back" icon={Icon::BACK} disabled={played == 0} onclick={go_to(place, played.saturating_sub(1))} />
                <Button label="Next step" icon={Icon::FORWARD} look="primary" disabled={played == history.steps.len()}
                    onclick={go_to(place, played + 1)} />
            </div>
            <div class="story-text" aria-live="polite">
                if let Some(step) = history.steps[..played].last() {
                    <p>{statement(step)}</p>
                    <p>{&step.note}</p>
                } else {
                    <p>{about}</p>
                }
            </div>
        </section>
    }
}

pub fn steps(place: &Shared<Place>) -> Html {
    let saved = place.clone();
    let save = move |()| save_text("history.json", &format!("{:#}\n", saved.history.to_json()));
    html! {
        <section class="card stack" aria-label="Steps">
            <h2>{"Steps"}</h2>
            <ol class="history-steps">
                for (index, step) in place.history.steps.iter().enumerate() {
                    <li>
                        <button type="button" aria-current={(index + 1 == place.step).then_some("step")}
                            onclick={go_to(place, index + 1).reform(|_| ())}>{statement(step)}</button>
                    </li>
                }
            </ol>
            <p class="muted small">{"At any step, use the buttons on the tables to continue with steps of your own."}</p>
            <div class="row">
                <ShareButton fragment={place.fragment()} frame_height=720 />
                <Button label="Save" icon={Icon::SAVE} onclick={save} />
                <FileButton label="Open" onfile={open} />
                <Button label="Start from scratch" icon={Icon::RESTART} onclick={|()| Place::blank().go()} />
            </div>
        </section>
    }
}

fn open(file: File) {
    let name = file.name();
    read_file(&file, limits::LINK_BYTES.max, move |bytes| {
        match decode_text(&bytes).map_err(|problem| problem.to_string()).and_then(|text| Place::open(&text)) {
            Ok(place) => place.at(0).go(),
            Err(problem) => notify(Tone::Bad, format!("{name} was not opened: {problem}.")),
        }
    });
}

fn statement(step: &Step) -> Html {
    let text = step.to_string();
    let is_sql = text.chars().take(2).all(char::is_uppercase);
    html! {
        <>
            <span class={classes!("badge", tone(step.node))}>{step.node.name()}</span>{" "}
            <span class={classes!(is_sql.then_some("code"))}>{text}</span>
        </>
    }
}

fn go_to(place: &Shared<Place>, step: usize) -> Callback<()> {
    let place = place.clone();
    Callback::from(move |()| place.at(step).go())
}
