//! Play, pause, step, speed and scrub, with the scenario's events on the track.

use web_sys::{Element, HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::clock::SPEEDS;
use super::{Clock, Transport};
use crate::ui::{Button, Icon, Unit};

/// The scrubber's resolution.
const NOTCHES: f64 = 600.0;

/// An event on the track.
#[derive(Clone, PartialEq)]
pub struct Marker {
    pub at_s: f64,
    pub for_s: f64,
    pub label: AttrValue,
    pub selected: bool,
}

/// What the visitor did to a marker.
pub enum Handling {
    Select,
    Move(f64),
    Remove,
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub clock: Clock,
    #[prop_or_default]
    pub markers: Vec<Marker>,
    /// Called with the marker's index.
    #[prop_or_default]
    pub onhandle: Callback<(usize, Handling)>,
    /// More buttons, at the end.
    #[prop_or_default]
    pub children: Html,
}

#[component]
pub fn TimeBar(props: &Props) -> Html {
    let Clock { t_s, shown_s, duration_s, playing, speed, control } = props.clock.clone();
    let buttons =
        use_memo((playing, speed, duration_s, control.clone()), |(_, _, _, control)| buttons(&props.clock, control));
    let markers = use_memo((props.markers.clone(), duration_s, props.onhandle.clone()), |(markers, _, onhandle)| {
        html! {
            for (index, marker) in markers.iter().enumerate() {
                <Handle marker={marker.clone()} {duration_s} onhandle={onhandle.reform(move |handling| (index, handling))} />
            }
        }
    });
    let scrub = use_callback((control, duration_s), |event: InputEvent, (control, duration_s)| {
        let notch = event.target_unchecked_into::<HtmlInputElement>().value_as_number();
        control.emit(Transport::Seek(notch * duration_s / NOTCHES));
    });
    let [now, end] = [shown_s, duration_s].map(|t_s| Unit::Seconds.place(t_s));
    html! {
        <div class="time-bar" role="group" aria-label="Time">
            {(*buttons).clone()}
            <div class="time-track">
                <svg>{(*markers).clone()}</svg>
                <input type="range" min="0" max={NOTCHES.to_string()} value={(NOTCHES * t_s / duration_s).round().to_string()}
                    aria-label="Playhead" aria-valuetext={(!playing).then(|| now.clone())} oninput={scrub} />
            </div>
            <p class="time-now"><b>{now}</b>{format!(" / {end}")}</p>
            {props.children.clone()}
        </div>
    }
}

fn buttons(clock: &Clock, control: &Callback<Transport>) -> Html {
    let button = |label: &'static str, icon, look, action: Transport| {
        html! { <Button {label} icon={Some(icon)} {look} onclick={control.reform(move |()| action)} /> }
    };
    let (label, icon) = if clock.playing { ("Pause", Icon::PAUSE) } else { ("Play", Icon::PLAY) };
    let onchange = control.reform(|event: Event| {
        Transport::Speed(event.target_unchecked_into::<HtmlSelectElement>().selected_index() as usize)
    });
    let speeds =
        SPEEDS.iter().enumerate().take_while(|&(index, &speed)| speed <= clock.duration_s || index <= clock.speed);
    html! {
        <div class="time-buttons">
            {button("Restart", Icon::RESTART, "quiet square", Transport::Restart)}
            {button("Step back", Icon::BACK, "quiet square", Transport::Step(-1.0))}
            {button(label, icon, "primary square", Transport::Toggle)}
            {button("Step forward", Icon::FORWARD, "quiet square", Transport::Step(1.0))}
            <select aria-label="Speed" {onchange}>
                for (index, speed) in speeds {
                    // A key for each state, since a browser heeds `selected` only on an option that is new.
                    <option key={2 * index + usize::from(index == clock.speed)} selected={index == clock.speed}>
                        {format!("{}×", Unit::Count.show(*speed))}
                    </option>
                }
            </select>
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct HandleProps {
    marker: Marker,
    duration_s: f64,
    onhandle: Callback<Handling>,
}

#[component]
fn Handle(HandleProps { marker, duration_s, onhandle }: &HandleProps) -> Html {
    let node = use_node_ref();
    // Where the pointer went down, and where the event then was.
    let grabbed = use_mut_ref(|| None::<(i32, f64)>);
    // An event beyond the end waits there, to be dragged back.
    let (at_s, duration_s) = (marker.at_s.min(*duration_s), *duration_s);
    let grain_s = grain_s(duration_s);
    // At the very end it would change nothing.
    let latest_s = (duration_s - grain_s).max(0.0);
    let move_to =
        onhandle.reform(move |t_s: f64| Handling::Move(((t_s / grain_s).round() * grain_s).clamp(0.0, latest_s)));

    let onpointerdown = {
        let (node, grabbed, onhandle) = (node.clone(), grabbed.clone(), onhandle.clone());
        move |event: PointerEvent| {
            node.cast::<Element>().map(|handle| handle.set_pointer_capture(event.pointer_id()));
            grabbed.replace(Some((event.client_x(), at_s)));
            onhandle.emit(Handling::Select);
        }
    };
    let onpointermove = {
        let (node, grabbed, move_to) = (node.clone(), grabbed.clone(), move_to.clone());
        move |event: PointerEvent| {
            let track = node.cast::<Element>().and_then(|handle| handle.parent_element());
            let Some(((from_x, from_s), track)) = grabbed.borrow().zip(track) else { return };
            if event.client_x() != from_x {
                move_to.emit(
                    from_s
                        + f64::from(event.client_x() - from_x) / track.get_bounding_client_rect().width() * duration_s,
                );
            }
        }
    };
    let onhandle = onhandle.clone();
    let onkeydown = move |event: KeyboardEvent| {
        let step_s = grain_s * if event.shift_key() { 10.0 } else { 1.0 };
        match event.key().as_str() {
            "ArrowLeft" | "ArrowDown" => move_to.emit(at_s - step_s),
            "ArrowRight" | "ArrowUp" => move_to.emit(at_s + step_s),
            "Enter" | " " => onhandle.emit(Handling::Select),
            "Delete" | "Backspace" => onhandle.emit(Handling::Remove),
            _ => return,
        }
        event.prevent_default();
    };
    let percent = |t_s: f64| format!("{:.2}%", 100.0 * t_s / duration_s);
    let when = Unit::Seconds.place(marker.at_s);
    html! {
        <g ref={node} class={classes!("time-event", marker.selected.then_some("selected"))} role="slider" tabindex="0"
            aria-label={&marker.label} aria-valuemin="0" aria-valuemax={duration_s.to_string()} aria-valuenow={at_s.to_string()}
            aria-valuetext={when.clone()} {onpointerdown} {onpointermove} {onkeydown}
            onlostpointercapture={move |_| *grabbed.borrow_mut() = None}>
            <title>{format!("{} at {when}", marker.label)}</title>
            <rect class="span" x={percent(at_s)} y="7" width={percent(marker.for_s.min(duration_s - at_s))} height="6" rx="2" />
            <svg x={percent(at_s)}><path class="reach" d="M-12-4h24v24h-24z" /><path class="pin" d="M-5 3h10v9l-5 6-5-6z" /></svg>
        </g>
    }
}

/// The round time that a dragged event snaps to.
fn grain_s(duration_s: f64) -> f64 {
    let grains_s = [0.1, 1.0, 5.0, 10.0, 30.0, 60.0, 300.0, 900.0, 3600.0];
    grains_s.into_iter().find(|grain_s| duration_s / grain_s <= NOTCHES).unwrap_or(21_600.0)
}
