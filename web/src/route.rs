//! Where the visitor is: `#VIEW/PATH?KEY=VALUE&…`, all in the fragment, so that no host ever sees it.

use wasm_bindgen::JsValue;
use yew::prelude::*;

use crate::browser::window;

#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Playground,
    Lessons,
    Conflicts,
    Planner,
    Evidence,
    Servers,
}

impl View {
    pub const ALL: [Self; 6] =
        [Self::Playground, Self::Lessons, Self::Conflicts, Self::Planner, Self::Evidence, Self::Servers];

    pub fn title(self) -> &'static str {
        match self {
            Self::Playground => "Playground",
            Self::Lessons => "Lessons",
            Self::Conflicts => "Conflicts",
            Self::Planner => "Planner",
            Self::Evidence => "Evidence",
            Self::Servers => "Servers",
        }
    }

    pub fn href(self) -> String {
        format!("#{}", self.title().to_ascii_lowercase())
    }
}

#[derive(Clone, PartialEq)]
pub struct Route {
    pub view: View,
    /// What follows the view's name: `3` in `#lessons/3`.
    pub path: String,
    /// Whether the fragment names no view of this page.
    pub foreign: bool,
    query: String,
}

impl Route {
    pub fn current() -> Self {
        let hash = window().location().hash().unwrap_or_default();
        let (place, query) = hash.split_once('?').unwrap_or((&hash, ""));
        let (name, path) = place.split_once('/').unwrap_or((place, ""));
        let view = View::ALL.into_iter().find(|view| view.href() == name);
        Self {
            view: view.unwrap_or(View::Playground),
            path: unescape(path),
            foreign: view.is_none() && hash.len() > 1,
            query: query.to_owned(),
        }
    }

    /// The value of `key` in the query; empty for a key that stands alone.
    pub fn get(&self, key: &str) -> Option<String> {
        // People add `?embed` to a link that has a query already.
        let mut pairs = self.query.split(['&', '?']).map(|pair| pair.split_once('=').unwrap_or((pair, "")));
        pairs.find(|&(name, _)| name == key).map(|(_, value)| unescape(value))
    }

    /// Whether the page is a figure in someone else's, with no header and no storage.
    pub fn is_embedded(&self) -> bool {
        self.get("embed").is_some()
    }
}

#[hook]
pub fn use_route() -> Route {
    use_context().expect("the app provides the route")
}

/// Goes to a fragment such as `#lessons/3`, as a link would.
pub fn go(fragment: &str) {
    let _ = window().location().set_hash(fragment);
}

/// Rewrites the address without going anywhere.
pub fn rewrite(fragment: &str) {
    let _ = window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(fragment)));
}

/// The whole address of a fragment, to be shared.
pub fn address(fragment: &str) -> String {
    let href = window().location().href().unwrap_or_default();
    format!("{}{fragment}", href.split('#').next().unwrap_or_default())
}

/// The same fragment for a figure in someone else's page.
pub fn embedded(fragment: &str) -> String {
    match fragment.split_once('?') {
        Some((place, query)) => format!("{place}?embed&{query}"),
        None => format!("{fragment}?embed"),
    }
}

pub fn escape(text: &str) -> String {
    js_sys::encode_uri_component(text).into()
}

fn unescape(text: &str) -> String {
    js_sys::decode_uri_component(text).map_or_else(|_| text.to_owned(), String::from)
}
