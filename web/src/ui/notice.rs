//! One message at a time, floating over the page.

use std::cell::RefCell;

use gloo_timers::callback::Timeout;
use yew::prelude::*;

use super::{Button, Icon, Tone, use_listener};

const GOOD_NEWS_MS: u32 = 5000;
const OFFER_MS: u32 = 15_000;

#[derive(Clone, PartialEq)]
struct Notice {
    tone: Tone,
    text: String,
    action: Option<(&'static str, Callback<()>)>,
}

thread_local! {
    static SHOW: RefCell<Callback<Option<Notice>>> = RefCell::default();
}

/// Tells the user. A warning stays until it is dismissed, and an error until then or until they go elsewhere.
pub fn notify(tone: Tone, text: impl Into<String>) {
    post(Notice { tone, text: text.into(), action: None });
}

/// The same with a button, such as one that takes a change back.
pub fn offer(tone: Tone, text: impl Into<String>, label: &'static str, action: Callback<()>) {
    post(Notice { tone, text: text.into(), action: Some((label, action)) });
}

fn post(notice: Notice) {
    // Later, so that it may be called while rendering, and before `Notices` first is.
    Timeout::new(0, move || SHOW.with_borrow(Callback::clone).emit(Some(notice))).forget();
}

#[component]
pub fn Notices() -> Html {
    let notice = use_state(|| None::<Notice>);
    let show = use_callback(notice.setter(), |notice, setter| setter.set(notice));
    SHOW.set(show.clone());
    use_effect_with(((*notice).clone(), show.clone()), |(notice, show)| {
        let show = show.clone();
        let passing = notice.as_ref().filter(|notice| !matches!(notice.tone, Tone::Warn | Tone::Bad));
        let wait_ms = passing.map(|notice| if notice.action.is_some() { OFFER_MS } else { GOOD_NEWS_MS });
        let timeout = wait_ms.map(|wait_ms| Timeout::new(wait_ms, move || show.emit(None)));
        move || drop(timeout)
    });
    let is_error = notice.as_ref().is_some_and(|notice| notice.tone == Tone::Bad);
    use_listener("hashchange", if is_error { show.reform(|_: Event| None) } else { Callback::noop() });
    let act = |action: &Callback<()>| {
        let (action, show) = (action.clone(), show.clone());
        move |()| {
            show.emit(None);
            action.emit(());
        }
    };
    html! {
        <div class="notices" role="status" aria-label="Notices">
            if let Some(Notice { tone, text, action }) = &*notice {
                <div class={classes!("notice", "card", tone.class())}>
                    <p>{text}</p>
                    if let Some((label, action)) = action { <Button label={*label} look="small" onclick={act(action)} /> }
                    <Button label="Dismiss" icon={Icon::CLOSE} look="quiet square small" onclick={show.reform(|()| None)} />
                </div>
            }
        </div>
    }
}
