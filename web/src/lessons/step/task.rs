//! A step's question or goal.

use pghorizon_course::{Goal, Played, Prediction, Task};
use yew::prelude::*;

use super::Props;
use crate::lessons::{checks, prose};
use crate::ui::{Button, Icon};

pub fn show(props: &Props, played: Played, solve: Callback<()>) -> Html {
    match &props.step().task {
        Task::Read => Html::default(),
        Task::Predict(prediction) => question(props, prediction, played),
        Task::Reach(goal) => self::goal(props, goal, played, solve),
    }
}

fn question(props: &Props, prediction: &Prediction, played: Played) -> Html {
    let (chosen, mark) = (props.done(), props.mark());
    let choice = |(index, text): (usize, &String)| {
        let (tone, icon) = match chosen {
            Some(_) if index == prediction.answer => (Some("tone-good"), Some(Icon::CHECK)),
            Some(chosen) if index == chosen => (Some("tone-bad"), Some(Icon::CLOSE)),
            _ => (None, None),
        };
        let onclick = chosen.is_none().then(|| mark.reform(move |_| Some(index)));
        html! {
            <button type="button" class={classes!("button", "choice", tone)} aria-disabled={chosen.is_some().to_string()} {onclick}>
                <span>{text}</span>{icon.map(Icon::html)}
                if chosen.is_some() && index == prediction.answer { <span class="visually-hidden">{"(the answer)"}</span> }
            </button>
        }
    };
    html! {
        <div class="task" role="group" aria-label="Predict">
            <p><span class="eyebrow">{"Predict"}</span><br /><strong>{&prediction.question}</strong></p>
            {for prediction.choices.iter().enumerate().map(choice)}
            <div class="stack" aria-live="polite">
                if let Some(chosen) = chosen {
                    <p class="row">
                        <strong>{if chosen == prediction.answer { "Right." } else { "Not quite." }}</strong>
                        <span class="spacer" />
                        <Button label="Ask again" look="quiet small" onclick={mark.reform(|()| None)} />
                    </p>
                    {prose::show(&prediction.explanation, played)}
                    if !prediction.is_borne_out(played) {
                        <p class="note tone-warn">{"The simulation does not confirm the lesson's answer."}</p>
                    }
                }
            </div>
        </div>
    }
}

fn goal(props: &Props, goal: &Goal, played: Played, solve: Callback<()>) -> Html {
    let is_met = goal.is_met(played);
    html! {
        <div class="task" role="group" aria-label="Goal">
            <span class="eyebrow">{"Goal"}</span>
            {checks::show(&goal.checks, played, "now: ")}
            <div class="stack" aria-live="polite">
                if is_met {
                    <Reached onreach={props.mark()} />
                    {prose::show(&goal.explanation, played)}
                }
            </div>
            if !is_met {
                <details>
                    <summary class="muted">{"Need a hint?"}</summary>
                    {prose::show(&goal.hint, played)}
                    <Button label="Show me" look="small" onclick={solve} />
                </details>
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct ReachedProps {
    onreach: Callback<Option<usize>>,
}

/// Says that the goal is met, and records it when it first appears.
#[component]
fn Reached(props: &ReachedProps) -> Html {
    let onreach = props.onreach.clone();
    use_effect_with((), move |()| onreach.emit(Some(0)));
    html! { <strong class="toned tone-good">{"Goal met."}</strong> }
}
