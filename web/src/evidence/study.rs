//! One study's points.

use pghorizon_evidence::{Outcome, Role, Status, Study, Validation};
use yew::prelude::*;

use crate::route::escape;

const HEADINGS: [&str; 8] = ["Case", "Role", "Figure", "Measured", "Predicted", "Error", "Bound", "Result"];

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
                <p class="muted small">{format!("{}. Hardware: {}.", study.source, study.hardware)}</p>
            </div>
            <div class="scroll" tabindex="0" role="region" aria-label={study.title.clone()}>
                <table class="table points">
                    <thead><tr>for heading in HEADINGS { <th>{heading}</th> }</tr></thead>
                    <tbody>for outcome in outcomes { {row(outcome)} }</tbody>
                </table>
            </div>
            <ul class="muted small">
                for note in &study.notes { <li>{note}</li> }
                for case in notes { <li>{format!("{}: {}", case.name, case.note)}</li> }
            </ul>
        </section>
    }
}

fn row(outcome: &Outcome) -> Html {
    let [case, cells @ ..] = outcome.cells();
    let href = format!("#playground?preset={}", escape(&format!("{}/{case}", outcome.study)));
    let tone = match outcome.status {
        Status::Met => Some("tone-good"),
        Status::KnownMiss(_) => Some("tone-warn"),
        Status::Miss => Some("tone-bad"),
        Status::Shown => None,
    };
    html! {
        <tr>
            <th scope="row"><a {href} title="Open it in the Playground">{case}</a></th>
            for cell in cells { <td>{if cell.is_empty() { "–".into() } else { cell }}</td> }
            <td>if let Some(tone) = tone { <span class={classes!("badge", tone)}>{outcome.status.name()}</span> }</td>
        </tr>
    }
}
