//! The Evidence view: every measured point beside its prediction, worked out in the browser.

mod overview;
mod profiles;
mod study;

use std::cell::RefCell;

use gloo_timers::callback::Timeout;
use pghorizon_evidence::{Role, Validation, presets, studies};
use yew::prelude::*;

use crate::browser::{document, now_ms};
use crate::route::{self, Route};
use crate::ui::Segments;

const SLICE_MS: f64 = 20.0;
const ROLES: [(&str, Option<Role>); 4] =
    [("All", None), ("Check", Some(Role::Check)), ("Fit", Some(Role::Fit)), ("Context", Some(Role::Context))];

thread_local! {
    /// How many cases have been judged, and their outcomes. They outlast the view.
    static JUDGED: RefCell<(usize, Validation)> = RefCell::default();
}

/// The address holds the filter, and the case that was last opened, so that Back returns to both.
fn note_place(role: Option<Role>, case: Option<&str>) {
    let at = case.map_or(String::new(), |case| format!("&at={}", route::escape(case)));
    route::rewrite(&format!("#evidence?role={}{at}", role.map_or("all", Role::name)));
}

#[component]
pub fn Evidence() -> Html {
    let (redraw, route, cases) = (use_force_update(), Route::current(), presets().count());
    let (judged, validation) = JUDGED.with_borrow(Clone::clone);
    let chosen = ROLES.iter().position(|(_, role)| role.map(Role::name) == route.get("role").as_deref()).unwrap_or(0);
    let onchange = Callback::from({
        let redraw = redraw.clone();
        move |index: usize| {
            note_place(ROLES[index].1, None);
            redraw.force_update();
        }
    });
    use_effect_with(judged, move |&done| {
        let next_slice = move || {
            let deadline_ms = now_ms() + SLICE_MS;
            for case in presets().skip(done).take_while(|_| now_ms() < deadline_ms) {
                JUDGED.with_borrow_mut(|(judged, validation)| {
                    validation.outcomes.extend(case.judge());
                    *judged += 1;
                });
            }
            redraw.force_update();
        };
        let timeout = (done < cases).then(|| Timeout::new(0, next_slice));
        if let Some(link) = route.get("at").and_then(|case| document().get_element_by_id(&case)) {
            link.scroll_into_view();
        }
        move || drop(timeout)
    });
    html! {
        <div class="view evidence">
            <h1>{"Evidence"}</h1>
            <p class="lede">
                {"How accurate is the model? Each value below was measured on real PostgreSQL servers, and is \
                  predicted here, in your browser, by the same model as the Playground. "}
                <b>{"Fit"}</b>{" points helped to set its constants. "}<b>{"Check"}</b>{" points did not, so they test it. "}
                <b>{"Context"}</b>{" points are for information, and have no bound on their error."}
            </p>
            if judged < cases {
                <label class="card stack">
                    {format!("Running {cases} cases…")}
                    <progress max={cases.to_string()} value={judged.to_string()} />
                </label>
            } else {
                {overview::view(&validation)}
                <div class="row">
                    <h2 class="spacer">{"Every point"}</h2>
                    <Segments label="Points to list" options={ROLES.map(|(name, _)| AttrValue::from(name)).to_vec()}
                        {chosen} {onchange} />
                </div>
                for it in studies() { {study::view(it, &validation, ROLES[chosen].1)} }
                {profiles::view()}
            }
        </div>
    }
}
