//! The window, the document and the page's scripts.

pub mod host;

pub use host::save_text;
use web_sys::{Document, Window};

pub fn window() -> Window {
    web_sys::window().expect("the page runs in a window")
}

pub fn document() -> Document {
    window().document().expect("a window has a document")
}

pub fn now_ms() -> f64 {
    window().performance().map_or(0.0, |performance| performance.now())
}

pub fn prefers_reduced_motion() -> bool {
    media_matches("(prefers-reduced-motion: reduce)")
}

pub fn prefers_dark() -> bool {
    media_matches("(prefers-color-scheme: dark)")
}

/// The page's size of type, which presenting enlarges.
pub fn rem_px() -> f64 {
    let style = document().document_element().and_then(|root| window().get_computed_style(&root).ok()?);
    let size = style.and_then(|style| style.get_property_value("font-size").ok());
    size.and_then(|size| size.trim_end_matches("px").parse().ok()).unwrap_or(16.0)
}

/// Whether the window is as narrow as a phone's.
pub fn is_narrow() -> bool {
    media_matches("(width < 30rem)")
}

/// Whether the main pointer is a finger, which cannot read anything by hovering.
pub fn is_touch() -> bool {
    media_matches("(pointer: coarse)")
}

/// Scrolls as little as will show the first element that matches.
pub fn reveal(selector: &str) {
    let options = web_sys::ScrollIntoViewOptions::new();
    options.set_block(web_sys::ScrollLogicalPosition::Nearest);
    if let Ok(Some(element)) = document().query_selector(selector) {
        element.scroll_into_view_with_scroll_into_view_options(&options);
    }
}

fn media_matches(query: &str) -> bool {
    matches!(window().match_media(query), Ok(Some(query)) if query.matches())
}

/// Sets or removes an attribute of `<html>`, which the styles and the charts watch.
pub fn mark_root(attribute: &str, value: Option<&str>) {
    let Some(root) = document().document_element() else { return };
    let _ = match value {
        Some(value) => root.set_attribute(attribute, value),
        None => root.remove_attribute(attribute),
    };
}

/// A name for a file that every system accepts.
pub fn file_name(title: &str, extension: &str) -> String {
    let words: Vec<_> = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem: String = words.join("-").to_ascii_lowercase().chars().take(60).collect();
    format!("{}.{extension}", if stem.is_empty() { "pghorizon" } else { &stem })
}
