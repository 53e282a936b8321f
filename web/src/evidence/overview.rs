//! The statistics over all points, each point's error at a glance, and the misses.

use pghorizon_evidence::{Criterion, Outcome, Role, Status, Study, TERMS, Validation, studies};
use yew::prelude::*;

/// The error at either end of a strip. Points beyond it sit at the end.
const SPAN: f64 = 0.4;
const TICKS: [(f64, &str); 5] = [(-SPAN, "−40%"), (-0.2, "−20%"), (0.0, "0"), (0.2, "+20%"), (SPAN, "+40%")];

pub fn view(validation: &Validation) -> Html {
    let is_miss = |outcome: &&Outcome| matches!(outcome.status, Status::Miss | Status::KnownMiss(_));
    let misses: Vec<&Outcome> = validation.outcomes.iter().filter(is_miss).collect();
    html! {
        <div class="evidence-overview">
            <section class="card stack">
                <h2>{"Overall"}</h2>
                <table class="table">
                    <thead><tr><th>{"Statistic"}</th><th class="number">{"Value"}</th><th class="number">{"Bound"}</th></tr></thead>
                    <tbody>for criterion in validation.criteria() { {row(&criterion)} }</tbody>
                </table>
                <details>
                    <summary>{"What these terms mean"}</summary>
                    <dl class="glossary">for (term, meaning) in TERMS { <div><dt>{term}</dt><dd>{meaning}</dd></div> }</dl>
                </details>
            </section>
            <section class="card stack">
                <h2>{"Error of each prediction"}</h2>
                <p class="muted small">
                    {"Left of the line, the model predicts less than was measured. A time at which retention stopped sits on the line if it is inside its predicted range. An error beyond 40% is drawn at the edge. "}
                    <span class="toned">{"●\u{a0}check"}</span>{" ○\u{a0}fit ◌\u{a0}context"}
                </p>
                <div class="strips">
                    for study in studies() { {strip(study, validation)} }
                    <svg class="strip strip-axis" aria-hidden="true">
                        for (error, label) in TICKS { <text x={place(error)} y="14">{label}</text> }
                    </svg>
                </div>
            </section>
            <section class="card stack misses">
                <h2>{"Misses"}</h2>
                <p class="muted small">{"Every point that is outside its bound, and any other with an error above 25%."}</p>
                for miss in misses { {note(miss)} }
            </section>
        </div>
    }
}

fn row(criterion: &Criterion) -> Html {
    let tone = criterion.bound().map(|_| if criterion.holds() { "tone-good toned" } else { "tone-bad toned" });
    html! {
        <tr>
            <th scope="row">{&criterion.label}<span class="muted">{format!(" ({}\u{a0}points)", criterion.points)}</span></th>
            <td class={classes!("number", tone)}><b>{criterion.show(criterion.value)}</b></td>
            <td class="number muted">{criterion.bound().map_or("none".into(), |bound| bound.replace("at most ", "≤\u{a0}").replace("at least ", "≥\u{a0}"))}</td>
        </tr>
    }
}

fn note(miss: &Outcome) -> Html {
    let [case, _, figure, measured, predicted, error, bound] = miss.cells();
    let (tone, cause) =
        if let Status::KnownMiss(cause) = miss.status { ("tone-warn", cause) } else { ("tone-bad", "") };
    let standing = match miss.breaks_its_bound() {
        true => format!("and should be {bound}"),
        false if bound.is_empty() => "and has no bound".into(),
        false => format!("which meets its bound: {bound}"),
    };
    html! {
        <p class={classes!("note", tone)}>
            <b>{format!("{}/{case}: ", miss.study)}</b>
            {format!("{figure} is predicted as {predicted} against a measured {measured} ({error}), {standing}. {cause}")}
        </p>
    }
}

fn strip(study: &Study, validation: &Validation) -> Html {
    let outcomes = validation
        .outcomes
        .iter()
        .filter(|it| it.study == study.name && (it.is_bound_by_its_error() || it.role == Role::Context));
    let errors: Vec<(&Outcome, f64)> = outcomes.filter_map(|outcome| Some((outcome, outcome.error()?))).collect();
    let worst = errors.iter().map(|(_, error)| error.abs()).fold(0.0, f64::max);
    html! {
        <>
            <span>{&study.title}</span>
            <svg class="strip" role="img" aria-label={format!("{} points, the worst {:.0}% off", errors.len(), 100.0 * worst)}>
                for (error, _) in TICKS {
                    <line class={(error == 0.0).then_some("zero")} x1={place(error)} x2={place(error)} y2="100%" />
                }
                for (outcome, error) in errors {
                    <circle class={match outcome.role { Role::Fit => "hollow", Role::Context => "hollow context", Role::Check => "" }} cx={place(error)} cy="50%" r="4">
                        <title>{format!("{}, {}: {}", outcome.case, outcome.label, outcome.cells()[5])}</title>
                    </circle>
                }
            </svg>
        </>
    }
}

fn place(error: f64) -> String {
    format!("{:.1}%", 50.0 + 50.0 * (error / SPAN).clamp(-1.0, 1.0))
}
