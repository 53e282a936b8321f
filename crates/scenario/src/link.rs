//! Share links: a whole document, packed small enough for a URL's fragment.
//!
//! A packed text is its format version, a dot, and the zlib stream in URL-safe base64. zlib's checksum tells a link
//! that was cut or changed from a whole one.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

use crate::{Problem, Problems, Scenario, limits};

const VERSION: u32 = 1;

pub fn encode(scenario: &Scenario) -> String {
    pack(scenario.text())
}

pub fn decode(packed: &str) -> Result<Scenario, Problems> {
    Scenario::parse(&unpack(packed)?)
}

/// Packs any text into letters, digits, `.`, `-` and `_`.
pub fn pack(text: &str) -> String {
    format!("{VERSION}.{}", URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(text.as_bytes(), 9)))
}

/// The text that [`pack`] was given. Spaces and line breaks that mail programs add are ignored.
pub fn unpack(packed: &str) -> Result<String, Problem> {
    // Text that does not compress grows by a third.
    limits::LINK_BYTES.check(packed.len() / 2)?;
    let packed: String = packed.split_whitespace().collect();
    let foreign = || Problem::new("this is not a pghorizon link");
    let damaged = || Problem::new("this link is cut short or damaged").fix("copy the whole link again");
    let (version, body) = packed.split_once('.').ok_or_else(foreign)?;
    match version.parse::<u32>() {
        Ok(VERSION) => {}
        Ok(newer) if newer > VERSION => {
            let message = format!("this link has format {newer}, from a newer pghorizon; this one reads {VERSION}");
            return Err(Problem::new(message).fix("open it in a newer version"));
        }
        _ => return Err(foreign()),
    }
    let stream = URL_SAFE_NO_PAD.decode(body).map_err(|_| damaged())?;
    match decompress_to_vec_zlib_with_limit(&stream, limits::LINK_BYTES.max) {
        Ok(bytes) => String::from_utf8(bytes).map_err(|_| damaged()),
        Err(error) if error.status == TINFLStatus::HasMoreOutput => Err(limits::LINK_BYTES.passed()),
        Err(_) => Err(damaged()),
    }
}
