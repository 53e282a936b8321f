//! What outlives a reload. Each value is stored as a line with the format version, then its text.

use std::cell::Cell;

use web_sys::Storage;

use crate::ui::{Tone, notify};

const FORMAT: u32 = 1;

thread_local! {
    static WARNED: Cell<bool> = const { Cell::new(false) };
}

/// The text kept under `key`. One from a newer pghorizon is reported and left alone.
pub fn load(key: &str) -> Option<String> {
    let (format, text) = stored(key)?;
    if format > FORMAT {
        warn_once(&format!(
            "This browser holds work from a newer pghorizon (storage format {format}; this one reads {FORMAT}). \
             It is left as it is, so changes made here will not survive a reload."
        ));
        return None;
    }
    Some(text)
}

/// Keeps `text`, or tells the user once that it cannot.
pub fn save(key: &str, text: &str) {
    if stored(key).is_some_and(|(format, _)| format > FORMAT) {
        return;
    }
    let value = format!("format {FORMAT}\n{text}");
    if storage().is_none_or(|storage| storage.set_item(&full_key(key), &value).is_err()) {
        warn_once(
            "The browser's storage is full or blocked, so your work will not survive a reload. \
             Save it as a file or share it as a link to keep it.",
        );
    }
}

fn stored(key: &str) -> Option<(u32, String)> {
    let value = storage()?.get_item(&full_key(key)).ok()??;
    let (format, text) = value.strip_prefix("format ")?.split_once('\n')?;
    Some((format.parse().ok()?, text.to_owned()))
}

fn storage() -> Option<Storage> {
    super::window().local_storage().ok()?
}

fn full_key(key: &str) -> String {
    format!("pghorizon.{key}")
}

fn warn_once(message: &str) {
    if !WARNED.replace(true) {
        notify(Tone::Warn, message);
    }
}
