//! Dotted paths, whose parts are quoted as TOML keys are: `node."eu west".version`.

use toml_edit::Key;

use crate::problem::excerpt;
use crate::{Problem, quote};

/// Writes a path, quoting the parts that need it.
pub fn join<S: AsRef<str>>(keys: &[S]) -> String {
    keys.iter().map(|part| key(part.as_ref())).collect::<Vec<_>>().join(".")
}

/// One part of a path.
pub fn key(name: &str) -> String {
    if is_bare(name) { name.to_owned() } else { quote(name) }
}

/// The parts of a path, unquoted. There is at least one.
pub fn split(path: &str) -> Result<Vec<String>, Problem> {
    if path.split('.').all(is_bare) {
        return Ok(path.split('.').map(str::to_owned).collect());
    }
    match Key::parse(path.trim()) {
        Ok(keys) if !keys.is_empty() => Ok(keys.iter().map(|key| key.get().to_owned()).collect()),
        _ => Err(Problem::new(format!("`{}` is not a path", excerpt(path)))
            .fix("join names with dots, and quote any that holds more than letters, digits, - and _")),
    }
}

/// Splits `PATH=VALUE` at the first `=` outside quotes.
pub fn split_assignment(text: &str) -> Result<(&str, &str), Problem> {
    match find_unquoted(text, |c| c == '=') {
        Some(at) => Ok((text[..at].trim(), text[at + 1..].trim())),
        None => Err(Problem::new(format!("`{}` has no value", excerpt(text)))
            .fix("write PATH=VALUE, such as workload.orders.clients=7")),
    }
}

/// The offset of the first wanted character that is outside TOML's quotes.
pub fn find_unquoted(text: &str, wanted: impl Fn(char) -> bool) -> Option<usize> {
    let (mut open, mut escaped) = (None, false);
    for (at, c) in text.char_indices() {
        match open {
            Some(_) if escaped => escaped = false,
            Some('"') if c == '\\' => escaped = true,
            Some(mark) if c == mark => open = None,
            Some(_) => {}
            None if wanted(c) => return Some(at),
            None if c == '"' || c == '\'' => open = Some(c),
            None => {}
        }
    }
    None
}

fn is_bare(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-' || b == b'_')
}
