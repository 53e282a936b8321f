//! Dotted paths, whose parts are quoted as TOML keys are: `node."eu west".version`.

use std::fmt;
use std::ops::Deref;

use toml_edit::Key;

use crate::problem::excerpt;
use crate::{Problem, Section, quote};

/// The path of a part, or of something within it, with its names quoted as they must be. It is accepted wherever a
/// path is taken as a string. The default is the run, whose path is empty.
///
/// ```
/// use pghorizon_scenario::{Section, path::Path};
///
/// let version = Path::of(Section::Node, "eu west").field("version");
/// assert_eq!(version.to_string(), r#"node."eu west".version"#);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(String);

impl Path {
    /// A node, standby, workload, subscription or event.
    pub fn of(section: Section, name: &str) -> Self {
        Self(join(&[section.key(), name]))
    }

    /// A table of this workload.
    pub fn table(&self, name: &str) -> Self {
        self.field(&join(&[Section::Table.key(), name]))
    }

    /// A field of this part, such as `settings.autovacuum`, or one of its outputs.
    pub fn field(&self, key: &str) -> Self {
        Self(if self.is_empty() { key.to_owned() } else { format!("{self}.{key}") })
    }
}

impl Deref for Path {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for Path {
    fn as_ref(&self) -> &str {
        self
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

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
