//! The playhead of the store's run. It is apart from the store, so that playing renders only what follows it.

use yew::prelude::*;

use super::use_store;
use crate::instrument::{Clock, Transport, use_clock_from};
use crate::route::{View, use_route};

#[derive(Clone, Copy, PartialEq)]
struct ReadableTime(f64);

/// The playhead, on every frame.
#[hook]
pub fn use_playhead() -> Clock {
    use_context().expect("the store provides the playhead")
}

/// [`Clock::shown_s`], which changes less often.
#[hook]
pub fn use_playhead_s() -> f64 {
    use_context::<ReadableTime>().expect("the store provides the playhead").0
}

#[component]
pub fn PlayheadProvider(props: &html::ChildrenProps) -> Html {
    let (store, route) = (use_store(), use_route());
    let in_view = route.view == View::Playground && store.running.progress.is_none();
    let start = store.opened.1.map_or(Transport::Begin, Transport::Seek);
    let clock = use_clock_from(start, store.scenario().model().duration_s, in_view);
    store.playhead_s.set(clock.t_s);

    let control = clock.control.clone();
    use_effect_with(store.opened, move |_| control.emit(start));
    // An event needs a time that holds still while its slider is dragged.
    let control = clock.control.clone();
    use_effect_with((store.edits_at_playhead, store.scenario().clone()), move |&(at_playhead, _)| {
        if at_playhead {
            control.emit(Transport::Seek(store.playhead_s()));
        }
    });

    let readable = ReadableTime(clock.shown_s);
    html! {
        <ContextProvider<Clock> context={clock}>
            <ContextProvider<ReadableTime> context={readable}>{props.children.clone()}</ContextProvider<ReadableTime>>
        </ContextProvider<Clock>>
    }
}
