//! Reading the user's files and writing to their clipboard, with a notice of how that went.

use wasm_bindgen::closure::Closure;
use web_sys::File;

use super::{Tone, Unit, notify};
use crate::browser::host;

/// Copies `text`, and says whether `what` ("The link") was copied.
pub fn copy(what: &'static str, text: &str) {
    let done = move |copied: bool| match copied {
        true => notify(Tone::Good, format!("{what} was copied.")),
        false => notify(Tone::Bad, "The browser does not allow copying here. Select the text and copy it by hand."),
    };
    host::copy_text(text, Closure::once_into_js(done));
}

/// Calls `done` with the file's bytes. A file that is too large or unreadable is reported to the user instead.
pub fn read_file(file: &File, most_bytes: usize, done: impl FnOnce(Vec<u8>) + 'static) {
    let name = file.name();
    if file.size() > most_bytes as f64 {
        let [size, limit] = [file.size(), most_bytes as f64].map(|bytes| Unit::Bytes.show(bytes));
        return notify(Tone::Bad, format!("{name} was not opened: it is {size}, and the limit is {limit}."));
    }
    let read = move |bytes: Option<Vec<u8>>| match bytes {
        Some(bytes) => done(bytes),
        None => notify(Tone::Bad, format!("{name} could not be read. Is it a folder?")),
    };
    host::read_bytes(file, Closure::once_into_js(read));
}
