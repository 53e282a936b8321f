//! What the learner has while the clock runs. Nothing here may show more than the servers would.

use pghorizon_analysis::words::duration;
use pghorizon_course::Played;
use pghorizon_course::drill::{Action, Attempt, Case};
use yew::prelude::*;

use super::console::Console;
use crate::browser::prefers_reduced_motion;
use crate::instrument::{Clock, SPEEDS, Transport, use_clock_from, use_report};
use crate::lessons::{prose, use_fresh_start};
use crate::ui::{Button, Chart, Icon, Shared, Tone, Unit, notify};

/// The time that a case allows lasts at least this long on the learner's own clock.
const THINKING_S: f64 = 150.0;
/// One press of Wait uses about this share of it, as one of these times.
const WAIT_SHARE: f64 = 0.1;
const WAITS_S: [f64; 8] = [1.0, 10.0, 30.0, 60.0, 120.0, 600.0, 3600.0, 21_600.0];

#[derive(Clone, Properties, PartialEq)]
pub struct Props {
    pub case: Shared<Case>,
    pub attempt: Attempt,
    pub onchange: Callback<Attempt>,
}

#[component]
pub fn OnCall(props: &Props) -> Html {
    let Props { case, attempt, onchange } = props;
    use_fresh_start();
    let scenario =
        use_memo(attempt.taken.clone(), |taken| case.with(taken).unwrap_or_else(|_| case.flow.scenario.clone()));
    let running = use_report(&scenario);
    let clock = use_shift_clock(case, attempt.t_s, running.progress.is_none());
    let now_s = running.report.as_ref().map_or(attempt.t_s, |it| it.run.t_s[it.index_at(clock.shown_s)]);
    use_effect_with(now_s, {
        let (attempt, onchange, is_over) = (attempt.clone(), onchange.clone(), now_s >= clock.duration_s);
        move |&t_s| onchange.emit(Attempt { t_s, is_over, ..attempt })
    });
    let plots = use_memo((running.report.clone(), now_s), |(report, _)| {
        let plots = report.iter().flat_map(|report| case.monitoring(report, now_s, &attempt.taken));
        plots.map(Shared::new).collect::<Vec<_>>()
    });
    let Some(report) = running.report.clone() else {
        let status = running.problem.map_or("Running…".into(), |it| format!("This drill cannot be run: {it}."));
        return html! { <p class="note" role="status">{status}</p> };
    };

    let wait = {
        let (control, is_playing, end_s) = (clock.control.clone(), clock.playing, clock.duration_s);
        Callback::from(move |for_s: f64| {
            control.emit(Transport::Seek(now_s + for_s));
            if is_playing && now_s + for_s < end_s {
                control.emit(Transport::Toggle);
            }
        })
    };
    let take = {
        let (props, wait, interval_s) = (props.clone(), wait.clone(), report.interval_s);
        Callback::from(move |index: usize| {
            let taken = [&props.attempt.taken[..], &[(index, now_s)]].concat();
            if props.case.with(&taken).is_err() {
                return notify(Tone::Ink, "That can no longer be done, after what you have done already.");
            }
            props.onchange.emit(Attempt { taken, ..props.attempt.clone() });
            // The next reading is the first that can show its effect.
            wait.emit(interval_s);
        })
    };
    let change = |change: Box<dyn Fn(&mut Attempt)>| {
        let attempt = attempt.clone();
        onchange.reform(move |()| {
            let mut attempt = attempt.clone();
            change(&mut attempt);
            attempt
        })
    };
    let wait_s = WAITS_S
        .into_iter()
        .find(|wait_s| *wait_s >= report.interval_s.max(WAIT_SHARE * case.within_s))
        .unwrap_or(86_400.0);
    let (label, icon) = if clock.playing { ("Pause", Icon::PAUSE) } else { ("Run the clock", Icon::PLAY) };
    html! {
        <div class="drill-desk">
            <section class="card stack drill-alert tone-bad" aria-label="The alert">
                <h2 class="eyebrow toned">{format!("Alert at {}", Unit::Seconds.place(case.alert_s))}</h2>
                {prose::show(&case.alert, Played::Flow(&report))}
                <p class="muted">
                    {format!("You have about {} of simulated time. ", duration(case.within_s))}
                    {"Query the servers, name the cause, and act."}
                </p>
            </section>
            <div class="stack drill-watch">
                <section class="card scene-charts" aria-label="Monitoring">
                    for plot in plots.iter() { <Chart {plot} group="drill" playhead={now_s} read_at={now_s} /> }
                </section>
                <Console report={report.clone()} t_s={now_s} />
            </div>
            <section class="card stack drill-decide" aria-label="Your decision">
                <fieldset class="drill-causes">
                    <legend class="eyebrow">{"What is the cause?"}</legend>
                    for (index, cause) in case.causes.iter().enumerate() {
                        <label>
                            <input type="radio" name="cause" checked={attempt.cause == Some(index)}
                                onchange={change(Box::new(move |it| it.cause = Some(index))).reform(|_| ())} />
                            <span>{cause}</span>
                        </label>
                    }
                </fieldset>
                <h2 class="eyebrow">{"What do you do? There is no undo."}</h2>
                <ul class="drill-actions">
                    for (index, it) in case.actions.iter().enumerate() {
                        {action(it, attempt.time_of(index), take.reform(move |()| index))}
                    }
                </ul>
            </section>
            <div class="drill-clock" role="group" aria-label="The clock">
                <Button {label} {icon} look="square" onclick={clock.control.reform(|()| Transport::Toggle)} />
                <p class="time-now" role="timer"><b>{Unit::Seconds.place(now_s)}</b></p>
                <Button label={format!("Wait {}", duration(wait_s))} onclick={wait.reform(move |()| wait_s)} />
                <span class="spacer" />
                <Button label="Finish" title="Let the rest of the run pass, and see how it went" look="primary"
                    onclick={change(Box::new(|it| it.is_over = true))} />
            </div>
        </div>
    }
}

#[hook]
fn use_shift_clock(case: &Case, from_s: f64, is_ready: bool) -> Clock {
    let clock = use_clock_from(Transport::Seek(from_s), case.flow.scenario.model().duration_s, is_ready);
    let speed = SPEEDS.iter().rposition(|speed| case.within_s / speed >= THINKING_S).unwrap_or(0);
    use_effect_with(clock.control.clone(), move |control| {
        control.emit(Transport::Speed(speed));
        if !prefers_reduced_motion() {
            control.emit(Transport::Toggle);
        }
    });
    clock
}

fn action(action: &Action, taken_s: Option<f64>, take: Callback<()>) -> Html {
    html! {
        <li>
            <button type="button" class="button" aria-disabled={taken_s.is_some().to_string()}
                onclick={taken_s.is_none().then(|| take.reform(|_| ()))}>
                <span>{&action.label}</span>
                if let Some(t_s) = taken_s { <span class="badge tone-ink">{format!("done at {}", Unit::Seconds.place(t_s))}</span> }
                if !action.sql.is_empty() { <code>{&action.sql}</code> }
            </button>
        </li>
    }
}
