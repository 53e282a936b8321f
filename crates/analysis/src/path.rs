//! The dotted paths of outputs.

use std::fmt;

use pghorizon_scenario::path::{join, key, split};

/// `section.name`, with the name quoted where TOML would quote it.
pub(crate) fn of(section: &str, name: &str) -> String {
    format!("{section}.{}", key(name))
}

/// A path that names no output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownOutput {
    pub path: String,
    /// The closest path that does.
    pub nearest: Option<String>,
}

impl fmt::Display for UnknownOutput {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "there is no output `{}`", self.path.escape_debug())?;
        self.nearest.iter().try_for_each(|nearest| write!(formatter, "; did you mean `{nearest}`?"))
    }
}

impl std::error::Error for UnknownOutput {}

/// The item with this path, however its parts are quoted or spaced.
pub(crate) fn find<T>(mut items: Vec<T>, typed: &str, path_of: fn(&T) -> &String) -> Result<T, UnknownOutput> {
    let path = split(typed.trim()).map_or_else(|_| typed.trim().to_owned(), |keys| join(&keys));
    if let Some(found) = items.iter().position(|item| *path_of(item) == path) {
        return Ok(items.swap_remove(found));
    }
    // No real path is this long, and comparing costs the product of the lengths.
    let path: String = path.chars().take(200).collect();
    let last_word = path.rsplit(['.', '_']).next().unwrap_or_default();
    let distance = |known: &&String| strsim::osa_distance(&path, known) + 3 * usize::from(!known.contains(last_word));
    let nearest = items.iter().map(path_of).min_by_key(distance).cloned();
    Err(UnknownOutput { path, nearest })
}
