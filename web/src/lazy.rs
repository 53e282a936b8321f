//! What the first screen does not need. A release build cuts each of these out of the wasm, with all the code and
//! data that only it reaches, and fetches it on first use. Other builds keep one file.

use std::pin::Pin;

use yew::platform::spawn_local;
use yew::prelude::*;

use crate::ui::Button;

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
    teaching: fn lessons() -> Html { html! { <crate::lessons::Lessons /> } }
    teaching: fn conflicts() -> Html { html! { <crate::conflicts::Conflicts /> } }
    planner: fn planner() -> Html { html! { <crate::planner::Planner /> } }
    servers: fn servers() -> Html { html! { <crate::servers::Servers /> } }
    evidence: fn evidence() -> Html { html! { <crate::evidence::Evidence /> } }
    evidence: fn cases(onclose: Callback<()>) -> Html { html! { <crate::playground::Cases {onclose} /> } }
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
