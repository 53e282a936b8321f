//! One of the pictures of what goes on inside, at the playhead.

use gloo_timers::callback::Interval;
use pghorizon_analysis::Report;
use pghorizon_inside::{Frame, Inside};
use pghorizon_playground::Part;
use pghorizon_playground::chart::Picture;
use web_sys::Element;
use yew::prelude::*;

use super::clock::TICK_MS;
use crate::browser::{now_ms, prefers_reduced_motion, rem_px};
use crate::ui::{Button, Icon, Shared, use_id, use_is_in_view, use_listener};

/// What a drawing is laid out for. A wider or narrower place scales it.
const WIDTHS: [f64; 2] = [320.0, 720.0];
/// The size of a rem at which a drawing's units are pixels.
const PLAIN_REM_PX: f64 = 16.0;
/// How far one press moves the slow motion on.
const STEP_S: f64 = 0.5;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub report: Shared<Report>,
    pub picture: Picture,
    pub selection: Option<Part>,
    /// As [`super::Clock`] has them.
    pub t_s: f64,
    pub shown_s: f64,
}

#[component]
pub fn InsidePicture(Props { report, picture, selection, t_s, shown_s }: &Props) -> Html {
    let (figure, caption_id) = (use_node_ref(), use_id());
    let inside = use_memo((report.clone(), *picture, selection.clone()), |(report, picture, selection)| {
        Inside::new(*picture, report, selection.as_ref())
    });
    let is_in_view = use_is_in_view(&figure);
    let width = use_width(&figure, is_in_view);
    let has_motion = inside.as_ref().as_ref().is_ok_and(Inside::has_slow_motion);
    let (motion_s, buttons) = use_slow_motion(is_in_view && has_motion);
    let words = use_memo((Shared::from(inside.clone()), report.index_at(*shown_s)), |(inside, _)| match &**inside {
        Ok(inside) => (inside.title(report), inside.caption(report, *shown_s)),
        Err(missing) => (picture.label().to_owned(), (*missing).to_owned()),
    });
    let inside = inside.as_ref().as_ref().ok();
    let drawing = inside.map(|inside| inside.draw(report, Frame { t_s: *t_s, shown_s: *shown_s, motion_s, width }));
    html! {
        <figure ref={figure} class={classes!("picture", inside.map(|it| it.tone(report).class()))} aria-label={words.0.clone()}>
            <div class="chart-head">
                <span class="chart-title">{&words.0}</span>
                if has_motion { <div class="chart-tools">{buttons}</div> }
            </div>
            if let Some(drawing) = drawing {
                <svg viewBox={format!("0 0 {} {}", drawing.width, drawing.height)} role="img" aria-labelledby={&caption_id}>
                    for (class, path) in drawing.paths { <path {class} d={path} /> }
                    <g>
                        for label in drawing.labels {
                            <text class={label.class} x={label.x.to_string()} y={label.y.to_string()}>{label.text}</text>
                        }
                    </g>
                </svg>
            }
            <figcaption id={caption_id}>{&words.1}</figcaption>
        </figure>
    }
}

/// The width to lay a drawing out for, so that its text is about the size of the page's.
#[hook]
fn use_width(element: &NodeRef, is_in_view: bool) -> f64 {
    let width = use_state_eq(|| WIDTHS[1]);
    let measure = use_callback((element.clone(), width.setter()), |(), (element, width)| {
        let px = element.cast::<Element>().map(|element| f64::from(element.client_width())).filter(|px| *px > 0.0);
        px.into_iter().for_each(|px| width.set((px * PLAIN_REM_PX / rem_px()).round().clamp(WIDTHS[0], WIDTHS[1])));
    });
    use_listener("resize", measure.reform(|_: Event| ()));
    use_effect_with(is_in_view, move |_| measure.emit(()));
    *width
}

/// How long the slow motion has run, and its buttons. With reduced motion it starts as a still.
#[hook]
fn use_slow_motion(may_run: bool) -> (Option<f64>, Html) {
    let (is_playing, motion_s) = (use_state(|| !prefers_reduced_motion()), use_mut_ref(|| None::<f64>));
    let (now_s, redraw) = (*motion_s.borrow(), use_force_update());
    let advance = use_callback((), move |by_s: f64, ()| {
        *motion_s.borrow_mut().get_or_insert(0.0) += by_s;
        redraw.force_update();
    });
    use_effect_with((*is_playing && may_run, advance.clone()), |(runs, advance)| {
        let (advance, mut last_ms) = (advance.clone(), now_ms());
        let tick = move || {
            let elapsed_ms = now_ms() - last_ms;
            last_ms += elapsed_ms;
            advance.emit(elapsed_ms / 1000.0);
        };
        let interval = runs.then(|| Interval::new(TICK_MS, tick));
        move || drop(interval)
    });
    let play = is_playing.setter();
    let buttons = use_memo(*is_playing, move |&is_playing| {
        let (label, icon) =
            if is_playing { ("Hold the picture still", Icon::PAUSE) } else { ("Move the picture", Icon::PLAY) };
        let (look, pause) = ("quiet square small", play.clone());
        let step = advance.reform(move |()| {
            pause.set(false);
            STEP_S
        });
        html! {
            <>
                <Button {label} {icon} {look} onclick={move |()| play.set(!is_playing)} />
                <Button label="Step the picture" icon={Icon::FORWARD} {look} onclick={step} />
            </>
        }
    });
    (now_s, (*buttons).clone())
}
