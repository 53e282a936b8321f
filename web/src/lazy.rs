//! What the first screen does not need. A release build cuts each of these out of the wasm, with all the code and
//! data that only it reaches, and fetches it on first use. Other builds keep one file.

use std::pin::Pin;

use yew::platform::spawn_local;
use yew::prelude::*;

use crate::ui::{Button, use_is_in_view, use_listener};

/// A piece of the page could not be fetched.
pub struct Unfetched;

impl Unfetched {
    pub const MESSAGE: &str = "This part of the page could not be fetched. Check the connection, or reload the page.";
}

#[cfg(feature = "split")]
impl From<wasm_split_helpers::SplitLoaderError> for Unfetched {
    fn from(_: wasm_split_helpers::SplitLoaderError) -> Self {
        Self
    }
}

/// Makes an `async fn` whose body is in the file of that name.
macro_rules! on_demand {
    ($($file:ident: fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty $body:block)*) => {$(
        #[cfg(feature = "split")]
        #[wasm_split_helpers::wasm_split($file, fallible)]
        pub fn $name($($argument: $type),*) -> Result<$output, Unfetched> {
            let output = $body;
            Ok(output)
        }

        #[cfg(not(feature = "split"))]
        pub async fn $name($($argument: $type),*) -> Result<$output, Unfetched> {
            let output = $body;
            Ok(output)
        }
    )*};
}

// Code that two files need goes into a third, so a few large files make fewer requests than many small ones.
on_demand! {
    editor: fn inspector() -> Html { html! { <crate::editor::Inspector /> } }
    editor: fn text_view() -> Html { html! { <crate::editor::TextView /> } }
    editor: fn dialog(dialog: crate::playground::Dialog, onclose: Callback<()>) -> Html { dialog.html(onclose) }
    editor: fn shortcuts(onclose: Callback<()>) -> Html { html! { <crate::shortcuts::Shortcuts {onclose} /> } }
    links: fn links() -> () { crate::store::later::install() }
    editor: fn comparison() -> Html { html! { <crate::playground::Comparison /> } }
    views: fn server_views() -> Html { html! { <crate::why::ServerViews /> } }
    inside: fn inside() -> Html { html! { <crate::playground::ChosenPicture /> } }
    export: fn csv(report: &pghorizon_analysis::Report) -> String { report.to_csv() }
    export: fn open_bytes(store: &crate::store::Store, name: &str, bytes: &[u8]) -> () { crate::store::open_bytes(store, name, bytes) }
    export: fn way_out() -> Html { html! { <crate::playground::WayOut /> } }
    teaching: fn lessons() -> Html { html! { <crate::lessons::Lessons /> } }
    teaching: fn conflicts() -> Html { html! { <crate::conflicts::Conflicts /> } }
    planner: fn planner() -> Html { html! { <crate::planner::Planner /> } }
    servers: fn servers() -> Html { html! { <crate::servers::Servers /> } }
    servers: fn work(task: &str) -> Option<String> { crate::servers::work(task) }
    evidence: fn evidence() -> Html { html! { <crate::evidence::Evidence /> } }
    evidence: fn cases() -> Html { html! { <crate::playground::Cases /> } }
    evidence: fn case(name: &str) -> Option<crate::store::Document> { crate::store::catalogue::case(name) }
}

type Fetching = Pin<Box<dyn Future<Output = Result<Html, Unfetched>>>>;

#[derive(Properties)]
struct Props {
    fetch: Callback<(), Fetching>,
}

/// Its key says what it shows, so it never needs to render for its parent's sake.
impl PartialEq for Props {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Shows what `fetch` gives, once it has. `key` tells it from others that take turns in the same place.
pub fn show<F>(key: &'static str, fetch: impl Fn() -> F + 'static) -> Html
where
    F: Future<Output = Result<Html, Unfetched>> + 'static,
{
    keyed(key, Callback::from(move |()| Box::pin(fetch()) as Fetching))
}

/// Holds its children back until their place is scrolled to, or the keyboard might move there.
#[component]
pub fn BelowTheFold(props: &html::ChildrenProps) -> Html {
    let (place, is_wanted) = (use_node_ref(), use_mut_ref(|| false));
    let has_typed = use_state_eq(|| false);
    let is_in_view = use_is_in_view(&place);
    *is_wanted.borrow_mut() |= is_in_view || *has_typed;
    use_listener("keydown", Callback::from(move |_: Event| has_typed.set(true)));
    html! { <div ref={place} class="below-the-fold">if *is_wanted.borrow() { {props.children.clone()} }</div> }
}

fn keyed(key: &'static str, fetch: Callback<(), Fetching>) -> Html {
    html! { <Lazy {key} {fetch} /> }
}

#[component]
fn Lazy(props: &Props) -> Html {
    let (fetched, attempts) = (use_state(|| None), use_state(|| 0));
    let (fetch, setter) = (props.fetch.clone(), fetched.setter());
    use_effect_with(*attempts, move |_| spawn_local(async move { setter.set(Some(fetch.emit(()).await)) }));
    match &*fetched {
        None => html! { <p class="fetching" role="status">{"Loading…"}</p> },
        Some(Ok(content)) => content.clone(),
        Some(Err(Unfetched)) => html! {
            <div class="note tone-bad row unfetched" role="alert">
                {Unfetched::MESSAGE}
                <Button label="Try again" look="small" onclick={move |()| attempts.set(*attempts + 1)} />
            </div>
        },
    }
}
