//! The Evidence view: every measured point beside its prediction, worked out in the browser.

mod overview;
mod profiles;
mod study;

use gloo_timers::callback::Timeout;
use pghorizon_evidence::{Role, Validation, presets, studies};
use yew::prelude::*;

use crate::browser::now_ms;
use crate::ui::Segments;

const SLICE_MS: f64 = 60.0;
const ROLES: [(&str, Option<Role>); 4] =
    [("All", None), ("Check", Some(Role::Check)), ("Fit", Some(Role::Fit)), ("Context", Some(Role::Context))];

#[component]
pub fn Evidence() -> Html {
    let (validation, judged) = (use_mut_ref(Validation::default), use_state(|| 0));
    let (chosen, cases) = (use_state(|| 0), presets().count());
    use_effect_with(*judged, {
        let (validation, judged) = (validation.clone(), judged.setter());
        move |&done| {
            let next_slice = move || {
                let deadline_ms = now_ms() + SLICE_MS;
                let slice = presets().skip(done).take_while(|_| now_ms() < deadline_ms);
                judged.set(done + slice.map(|case| validation.borrow_mut().outcomes.extend(case.judge())).count());
            };
            let timeout = (done < cases).then(|| Timeout::new(0, next_slice));
            move || drop(timeout)
        }
    });

    let validation = validation.borrow();
    let onchange = Callback::from({
        let chosen = chosen.setter();
        move |index| chosen.set(index)
    });
    html! {
        <div class="view evidence">
            <h1>{"Evidence"}</h1>
            <p class="lede">
                {"How right is it? Each figure below was measured on real PostgreSQL servers, and is predicted here, in \
                  your browser, by the same model as the Playground. "}
                <b>{"Fit"}</b>{" points helped to set its constants. "}<b>{"Check"}</b>{" points are only ever predicted. "}
                <b>{"Context"}</b>{" points have no bound."}
            </p>
            if *judged < cases {
                <label class="card stack">
                    {format!("Running {cases} cases…")}
                    <progress max={cases.to_string()} value={judged.to_string()} />
                </label>
            } else {
                {overview::view(&validation)}
                <div class="row">
                    <h2 class="spacer">{"Every point"}</h2>
                    <Segments label="Points to list" options={ROLES.map(|(name, _)| AttrValue::from(name)).to_vec()}
                        chosen={*chosen} {onchange} />
                </div>
                for it in studies() { {study::view(it, &validation, ROLES[*chosen].1)} }
                {profiles::view()}
            }
        </div>
    }
}
