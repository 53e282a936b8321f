//! One message at a time, floating over the page.

use std::cell::RefCell;

use gloo_timers::callback::Timeout;
use yew::prelude::*;

use super::{Button, Icon, Tone};

const GOOD_NEWS_MS: u32 = 5000;

type Notice = (Tone, String);

thread_local! {
    static SHOW: RefCell<Callback<Option<Notice>>> = RefCell::default();
}

/// Tells the user. A warning or an error stays until it is dismissed.
pub fn notify(tone: Tone, text: impl Into<String>) {
    let notice = (tone, text.into());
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
        let passing = notice.as_ref().is_some_and(|(tone, _)| !matches!(tone, Tone::Warn | Tone::Bad));
        let timeout = passing.then(|| Timeout::new(GOOD_NEWS_MS, move || show.emit(None)));
        move || drop(timeout)
    });
    html! {
        <div class="notices" role="status" aria-label="Notices">
            if let Some((tone, text)) = &*notice {
                <div class={classes!("notice", "card", tone.class())}>
                    <p>{text}</p>
                    <Button label="Dismiss" icon={Icon::CLOSE} look="quiet square small" onclick={show.reform(|()| None)} />
                </div>
            }
        </div>
    }
}
