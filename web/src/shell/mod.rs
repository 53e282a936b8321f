//! The frame around every view.

mod header;

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use self::header::Header;
use crate::browser::{document, mark_root, window};
use crate::route::{Route, View};
use crate::store::StoreProvider;
use crate::ui::{Notices, use_listener};
use crate::{lazy, playground};

#[component]
pub fn App() -> Html {
    let route = use_state(Route::current);
    let follow = use_callback(route.setter(), |_: Event, route| route.set(Route::current()));
    use_listener("hashchange", follow);
    let embedded = route.is_embedded();
    use_listener("click", if embedded { Callback::from(open_outside) } else { Callback::noop() });
    use_effect_with(embedded, |embedded| {
        mark_root("data-embedded", embedded.then_some(""));
        if let Some(theme) = Route::current().get("theme") {
            mark_root("data-theme", Some(&theme));
        }
    });
    use_effect_with(route.view, |view| {
        document().set_title(&format!("{} · pghorizon", view.title()));
        window().scroll_to_with_x_and_y(0.0, 0.0);
    });
    let skip = |_| {
        let main = document().get_element_by_id("main").and_then(|main| main.dyn_into::<HtmlElement>().ok());
        main.map(|main| main.focus());
    };
    html! {
        <ContextProvider<Route> context={(*route).clone()}>
            <StoreProvider>
                if !embedded {
                    <button type="button" class="button skip" onclick={skip}>{"Skip to the content"}</button>
                    <Header />
                }
                <main id="main" tabindex="-1">{view(route.view)}</main>
                <Notices />
            </StoreProvider>
        </ContextProvider<Route>>
    }
}

/// A link out of an embedded view opens the whole page in a new tab, and leaves the figure as it is.
fn open_outside(event: Event) {
    let link = event
        .target_dyn_into::<Element>()
        .and_then(|target| target.closest("a[href^='#']:not([href*='?embed'])").ok()?);
    link.map(|link| link.set_attribute("target", "_blank"));
}

fn view(view: View) -> Html {
    match view {
        View::Playground => html! { <playground::Playground /> },
        View::Lessons => lazy::show("lessons", lazy::lessons),
        View::Conflicts => lazy::show("conflicts", lazy::conflicts),
        View::Planner => lazy::show("planner", lazy::planner),
        View::Evidence => lazy::show("evidence", lazy::evidence),
        View::Servers => lazy::show("servers", lazy::servers),
    }
}
