//! One study's points.

use pghorizon_evidence::{Outcome, Role, Status, Study, Validation};
use yew::prelude::*;

use super::note_place;
use crate::route::escape;

const ARCHIVE_SEARCH: &str = "https://www.postgresql.org/search/?m=1&ln=pgsql-hackers&d=-1&q=";
const HEADINGS: [&str; 8] = ["Case", "Role", "Quantity", "Measured", "Predicted", "Error", "Bound", "Result"];

pub fn view(study: &Study, validation: &Validation, role: Option<Role>) -> Html {
    let is_shown = |own: Role| role.is_none_or(|role| role == own);
    let outcomes: Vec<_> =
        validation.outcomes.iter().filter(|it| it.study == study.name && is_shown(it.role)).collect();
    if outcomes.is_empty() {
        return Html::default();
    }
    let notes = study.cases.iter().filter(|case| is_shown(case.role) && !case.note.is_empty());
    html! {
        <section class="card stack">
            <div>
                <h3>{&study.title}</h3>
                <p class="muted small">{format!("{}. Hardware: {}.", study.source, study.hardware)}
                    if let Some(thread) = study.thread() {
                        {" "}<a href={format!("{ARCHIVE_SEARCH}{}", escape(thread))} target="_blank" rel="noopener noreferrer">{"Find the thread in the list's archives."}</a>
                    }
                </p>
            </div>
            <div class="scroll" tabindex="0" role="region" aria-label={study.title.clone()}>
                <table class="table points">
                    <thead><tr>for heading in HEADINGS { <th>{heading}</th> }</tr></thead>
                    <tbody>for (place, outcome) in outcomes.iter().enumerate() { {row(study, outcome, role, place == 0 || outcomes[place - 1].case != outcome.case)} }</tbody>
                </table>
            </div>
            <ul class="muted small">
                for note in &study.notes { <li>{note}</li> }
                for case in notes { <li>{format!("{}: {}", case.title, case.note)}</li> }
            </ul>
        </section>
    }
}

/// `is_first` among the rows of its case.
fn row(study: &Study, outcome: &Outcome, role: Option<Role>, is_first: bool) -> Html {
    let [case, cells @ ..] = outcome.cells();
    let (name, title) =
        (format!("{}/{case}", study.name), study.cases.iter().find(|it| it.name == case).map(|it| &it.title));
    let (href, id) = (format!("#playground?preset={}", escape(&name)), is_first.then(|| name.clone()));
    let tone = match outcome.status {
        Status::Met => Some("tone-good"),
        Status::KnownMiss(_) => Some("tone-warn"),
        Status::Miss => Some("tone-bad"),
        Status::Shown => None,
    };
    html! {
        <tr>
            <th scope="row"><a {id} {href} title={name.clone()} onclick={move |_| note_place(role, Some(&name))}>{title}</a></th>
            for (cell, heading) in cells.into_iter().zip(&HEADINGS[1..]) {
                <td data-column={*heading}>{if cell.is_empty() { "–".into() } else { cell }}</td>
            }
            <td>if let Some(tone) = tone { <span class={classes!("badge", tone)}>{outcome.status.name()}</span> }</td>
        </tr>
    }
}
