//! What outlives a reload. Each value is stored as a line with the format version, then its text.
//!
//! An embedded page neither reads nor writes any of it.

use std::cell::Cell;

use web_sys::Storage;

use crate::browser::window;
use crate::route::Route;
use crate::ui::{Tone, notify};

const FORMAT: u32 = 1;
const PREFIX: &str = "pghorizon.";

thread_local! {
    static WARNED: Cell<bool> = const { Cell::new(false) };
}

/// Who shares a value.
#[derive(Clone, Copy)]
pub enum Area {
    /// Every tab, now and later.
    Browser,
    /// This tab alone, for as long as it is open.
    Tab,
}

impl Area {
    /// The text kept under `key`. One from a newer pghorizon is reported and left alone.
    pub fn load(self, key: &str) -> Option<String> {
        let (format, text) = self.stored(key)?;
        if format > FORMAT {
            warn_once(&format!(
                "This browser holds work from a newer pghorizon (storage format {format}; this one reads {FORMAT}). \
                 It is left as it is, and can be neither opened nor changed here."
            ));
            return None;
        }
        Some(text)
    }

    /// Keeps `text` and returns true, or tells the user once that it cannot.
    pub fn save(self, key: &str, text: &str) -> bool {
        if Route::current().is_embedded() || self.stored(key).is_some_and(|(format, _)| format > FORMAT) {
            return false;
        }
        let value = format!("format {FORMAT}\n{text}");
        let is_kept = self.storage().is_some_and(|storage| storage.set_item(&format!("{PREFIX}{key}"), &value).is_ok());
        if !is_kept {
            warn_once(
                "The browser's storage is full or blocked, so your work is not being kept. \
                 Save it as a file or share it as a link to keep it.",
            );
        }
        is_kept
    }

    pub fn remove(self, key: &str) {
        self.storage().map(|storage| storage.remove_item(&format!("{PREFIX}{key}")));
    }

    pub fn keys(self) -> Vec<String> {
        let Some(storage) = self.storage() else { return Vec::new() };
        let key = |index| Some(storage.key(index).ok()??.strip_prefix(PREFIX)?.to_owned());
        (0..storage.length().unwrap_or(0)).filter_map(key).collect()
    }

    fn stored(self, key: &str) -> Option<(u32, String)> {
        let value = self.storage()?.get_item(&format!("{PREFIX}{key}")).ok()??;
        let (format, text) = value.strip_prefix("format ")?.split_once('\n')?;
        Some((format.parse().ok()?, text.to_owned()))
    }

    fn storage(self) -> Option<Storage> {
        match self {
            _ if Route::current().is_embedded() => None,
            Self::Browser => window().local_storage().ok()?,
            Self::Tab => window().session_storage().ok()?,
        }
    }
}

fn warn_once(message: &str) {
    if !WARNED.replace(true) {
        notify(Tone::Warn, message);
    }
}
