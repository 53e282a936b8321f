//! Text as editors, terminals and chat programs hand it over, and as a terminal may safely show it.

use std::borrow::Cow;

// Not `encoding_rs`: any one of its decoders links the tables of all, which adds 125 kB to the gzipped page.
use yore::code_pages::CP1252;

use crate::Problem;

/// Reads UTF-8, Windows-1252, or UTF-16 with its byte-order mark, and then does as [`tidy_text`].
pub fn decode_text(bytes: &[u8]) -> Result<String, Problem> {
    let text = match bytes {
        [0xff, 0xfe, ..] => utf16(bytes, u16::from_le_bytes).map(Cow::Owned),
        [0xfe, 0xff, ..] => utf16(bytes, u16::from_be_bytes).map(Cow::Owned),
        _ => Some(str::from_utf8(bytes).map_or_else(|_| CP1252.decode(bytes), Cow::Borrowed)),
    };
    text.filter(|text| !text.contains('\0')).map(|text| tidy_text(&text)).ok_or_else(|| {
        Problem::new("this is not a text file, or it is UTF-16 with no byte-order mark")
            .fix("save it as plain text, in UTF-8")
    })
}

/// Drops byte-order marks and Markdown fences, ends every line with `\n`, and makes no-break spaces outside double
/// quotes plain. Every line keeps its number.
pub fn tidy_text(text: &str) -> String {
    // A search for one character is many times quicker than one for any of several.
    if text.is_ascii() && !['\r', '`', '~', '\u{1a}'].into_iter().any(|mark| text.contains(mark)) {
        return text.to_owned();
    }
    let text = text.trim_end_matches('\u{1a}').replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    let mut tidy = String::with_capacity(text.len());
    let mut in_long_string = false;
    for line in text.split_inclusive('\n') {
        let line = line.trim_start_matches('\u{feff}');
        if is_fence(line) && !in_long_string {
            tidy.push('\n');
            continue;
        }
        let mut quoted = in_long_string;
        for c in line.chars() {
            quoted ^= c == '"';
            match c {
                '\u{a0}' | '\u{2007}' | '\u{202f}' if !quoted => tidy.push(' '),
                '\u{200b}' if !quoted => {}
                _ => tidy.push(c),
            }
        }
        in_long_string ^= (line.matches("\"\"\"").count() + line.matches("'''").count()) % 2 == 1;
    }
    tidy
}

/// Spells out the characters that would steer a terminal or reorder a line, as JSON and TOML would within a string.
/// Line ends and tabs stay.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if steers(c) && c != '\n' && c != '\t' {
            shown.push_str(&format!("\\u{:04X}", u32::from(c)))
        } else {
            shown.push(c)
        }
    }
    shown
}

/// Whether a character is a control or changes the direction of text.
pub(crate) fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn is_fence(line: &str) -> bool {
    let line = line.trim();
    let language = line.trim_start_matches(['`', '~']).trim_start();
    (line.starts_with("```") || line.starts_with("~~~"))
        && language.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Option<String> {
    let (pairs, []) = bytes.as_chunks::<2>() else { return None };
    char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<_, _>>().ok()
}
