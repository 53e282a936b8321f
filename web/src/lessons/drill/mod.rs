//! A drill: one case of it, first on call and then in its debrief.

mod console;
mod debrief;
mod on_call;

use pghorizon_course::Drill;
use pghorizon_course::drill::{Attempt, Case};
use yew::prelude::*;

use self::debrief::DebriefView;
use self::on_call::OnCall;
use super::progress::Change;
use super::shelf::Entry;
use crate::route::{self, use_route};
use crate::storage::Area;
use crate::ui::{Icon, ShareButton, Shared};

const FRAME_HEIGHT: u32 = 900;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub entry: Shared<Entry>,
    pub onprogress: Callback<Change>,
}

#[component]
pub fn DrillView(Props { entry, onprogress }: &Props) -> Html {
    let route = use_route();
    let asked = route.get("seed");
    let drawn =
        *use_memo((entry.clone(), asked.clone()), |_| 1 + (js_sys::Math::random() * Drill::SEEDS as f64) as u64);
    let (seed, embedded) = (asked.as_deref().map_or(Ok(drawn), str::parse::<u64>), route.is_embedded());
    // So that a reload, and the address when it is passed on, give this same case.
    use_effect_with(asked.is_none().then(|| entry.case_href(drawn, embedded)), |href| {
        href.iter().for_each(|it| route::rewrite(it))
    });
    let dealt = use_memo((entry.clone(), seed.clone()), |(entry, seed)| {
        let seed = seed.clone().map_err(|_| "its seed must be a whole number".to_owned())?;
        let case = entry.drill().ok_or("it is a lesson")?.case(seed).map_err(|problems| problems.to_string())?;
        Ok::<_, String>((seed, Shared::new(case)))
    });
    html! {
        <div class="view drill">
            <div class="lesson-head">
                if !embedded { <a class="button quiet" href="#lessons/drills">{Icon::BACK.html()}{"All drills"}</a> }
                <h1>{entry.material.title()}</h1>
                if let Ok((seed, _)) = &*dealt {
                    <span class="badge tone-muted">{format!("Case {seed}")}</span>
                    <ShareButton fragment={entry.case_href(*seed, false)} frame_height={FRAME_HEIGHT} look="quiet square" />
                }
            </div>
            {match &*dealt {
                Ok((seed, case)) => html! {
                    <><Shift key={format!("{} {seed}", entry.name)} {entry} case={case.clone()} {seed} {onprogress} /></>
                },
                Err(problem) => html! {
                    <p class="note tone-bad lines" role="alert">{format!("That drill cannot be opened: {problem}.")}</p>
                },
            }}
        </div>
    }
}

#[derive(Clone, Properties, PartialEq)]
struct ShiftProps {
    entry: Shared<Entry>,
    case: Shared<Case>,
    seed: u64,
    onprogress: Callback<Change>,
}

/// One attempt at a case. The tab keeps it, so that a reload loses nothing.
#[component]
fn Shift(props: &ShiftProps) -> Html {
    let (case, key) = (props.case.clone(), format!("drill.{}.{}", props.entry.name, props.seed));
    let attempt = use_state(|| {
        Area::Tab.load(&key).and_then(|text| Attempt::parse(&text, &case)).unwrap_or_else(|| Attempt::new(&case))
    });
    let onchange = use_callback(attempt.setter(), move |changed: Attempt, attempt| {
        Area::Tab.save(&key, &changed.to_string());
        attempt.set(changed);
    });
    let attempt = (*attempt).clone();
    match attempt.is_over {
        false => html! { <OnCall {case} {attempt} {onchange} /> },
        true => html! { <DebriefView shift={props.clone()} {attempt} {onchange} /> },
    }
}
