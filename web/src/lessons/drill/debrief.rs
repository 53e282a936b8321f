//! How an attempt went: the cause from the inside, and the learner's run over the best one and over doing nothing.

use pghorizon_analysis::{Job, Report};
use pghorizon_course::drill::{Attempt, Case, Debrief, Grade, Source};
use pghorizon_course::{Drill, Played, Progress};
use yew::prelude::*;

use super::ShiftProps;
use crate::instrument::{InsidePicture, TimeBar, Transport, Work, use_clock_from, use_job};
use crate::lessons::progress::Change;
use crate::lessons::trainer::SaveHandout;
use crate::lessons::{checks, prose, use_fresh_start};
use crate::route::use_route;
use crate::store;
use crate::ui::{Button, Chart, Icon, Shared, Unit};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub shift: ShiftProps,
    pub attempt: Attempt,
    pub onchange: Callback<Attempt>,
}

#[component]
pub fn DebriefView(Props { shift, attempt, onchange }: &Props) -> Html {
    let ShiftProps { entry, case, seed, onprogress } = shift;
    use_fresh_start();
    let embedded = use_route().is_embedded();
    let work = use_job(attempt.clone(), 0.0, |attempt| {
        let (case, attempt) = (case.clone(), attempt.clone());
        Job::start(|_| async move { case.debrief(&attempt).await })
    });
    use_effect_with(matches!(&work, Work::Done(debrief) if debrief.grade.passes()), {
        let (name, onprogress) = (entry.name.clone(), onprogress.clone());
        move |&has_passed| {
            if has_passed {
                onprogress.emit(Box::new(move |progress: &mut Progress| progress.mark(&name, 0, 0)) as Change);
            }
        }
    });
    let debrief = match work {
        Work::Done(debrief) => debrief,
        Work::Busy(_) => return html! { <p class="note" role="status">{"Running…"}</p> },
        Work::Failed(why) => {
            return html! { <p class="note tone-bad" role="alert">{format!("This drill cannot be run: {why}.")}</p> };
        }
    };
    let (own, fresh) = (Played::Flow(&debrief.own), Attempt::new(case));
    let tone = match debrief.grade {
        Grade::Unresolved => "tone-bad",
        Grade::Lucky => "tone-warn",
        Grade::Untidy | Grade::Resolved => "tone-good",
    };
    let missed = case.actions.iter().enumerate().filter(|(index, it)| it.solves && attempt.time_of(*index).is_none());
    html! {
        <div class="drill-desk">
            <section class={classes!("card", "stack", "drill-alert", tone)} aria-label="The outcome">
                <h2 class="toned">{debrief.grade.words()}</h2>
                {checks::show(&case.checks, own, "")}
                for loss in &debrief.losses { <p class="note tone-bad">{loss}</p> }
                <h3 class="eyebrow">{"The cause"}</h3>
                <p>
                    <strong>{&case.causes[case.cause]}{". "}</strong>
                    <span class="muted">{match attempt.cause {
                        Some(named) if named == case.cause => "You named it.".into(),
                        Some(named) => format!("You said: {}.", case.causes[named]),
                        None => "You named none.".to_owned(),
                    }}</span>
                </p>
                {prose::show(&case.explanation, Played::Flow(&debrief.idle))}
            </section>
            <div class="stack drill-watch">
                <Replay case={case.clone()} debrief={debrief.clone()} />
                {clues(case, &debrief.idle)}
            </div>
            <section class="card stack drill-decide" aria-label="What you did">
                <h2 class="eyebrow">{"What you did"}</h2>
                if attempt.taken.is_empty() { <p>{"Nothing."}</p> }
                for (action, t_s) in attempt.taken.iter().map(|&(index, t_s)| (&case.actions[index], t_s)) {
                    <div class={classes!("drill-result", if action.solves { "tone-good" } else { "tone-bad" })}>
                        <strong>{format!("{}: {}", Unit::Seconds.place(t_s), action.label)}</strong>
                        if action.solves && debrief.grade == Grade::Unresolved {
                            <p>{"This was needed, but it came too late or was not enough with your other steps."}</p>
                        } else {
                            {prose::show(&action.result, own)}
                        }
                    </div>
                }
                for (_, action) in missed {
                    <div class="drill-result tone-muted">
                        <strong>{format!("What was needed: {}", action.label)}</strong>
                        {prose::show(&action.result, Played::Flow(&debrief.best))}
                    </div>
                }
                <div class="row">
                    <a class="button primary" href={entry.case_href(seed % Drill::SEEDS + 1, embedded)}>{"Another case"}{Icon::FORWARD.html()}</a>
                    <Button label="This case again" icon={Icon::RESTART} onclick={onchange.reform(move |()| fresh.clone())} />
                    <SaveHandout title={entry.material.title().to_owned()} materials={vec![entry.material.clone()]} {seed} />
                </div>
                if !embedded { <a class="small" href={store::link(&debrief.own.scenario)}>{"Open your run in the Playground"}</a> }
            </section>
        </div>
    }
}

fn clues(case: &Case, idle: &Report) -> Html {
    html! {
        <section class="card stack" aria-label="How to tell">
            <h2 class="eyebrow">{"How to tell"}</h2>
            for clue in &case.clues {
                <p><strong>{clue.place(idle)}{". "}</strong>{&clue.says}</p>
                <pre tabindex="0" class={classes!(matches!(clue.source, Source::Log(_)).then_some("log"))}>
                    for (line, has_clue) in clue.lines(idle, case.alert_s) {
                        if has_clue { <mark>{line}</mark> } else { {line} }
                        {"\n"}
                    }
                </pre>
            }
        </section>
    }
}

#[derive(Properties, PartialEq)]
struct ReplayProps {
    case: Shared<Case>,
    debrief: Shared<Debrief>,
}

/// The learner's own run: from the inside, where it opens at the alert, and then beside the others.
#[component]
fn Replay(ReplayProps { case, debrief }: &ReplayProps) -> Html {
    let clock = use_clock_from(Transport::Seek(case.alert_s), debrief.own.model().duration_s, true);
    let shared =
        use_memo(debrief.clone(), |debrief| (Shared::new(debrief.own.clone()), Shared::new(debrief.overlay.clone())));
    let ((report, plot), flow) = (&*shared, &case.flow);
    html! {
        <>
            if let Some(picture) = flow.picture {
                <section class="card stack drill-replay" aria-label="Inside your run">
                    <InsidePicture {report} {picture} selection={flow.selection.clone()} t_s={clock.t_s} shown_s={clock.shown_s} />
                    <TimeBar {clock} />
                </section>
            }
            <section class="card" aria-label="Your run, compared"><Chart {plot} tall=true /></section>
        </>
    }
}
