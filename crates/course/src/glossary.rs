//! Terms and their meanings.

use std::sync::{Arc, LazyLock};

use serde_json::{Map, Value};

#[derive(Debug, PartialEq, Eq)]
pub struct Term {
    /// The term, then other ways of writing it.
    pub names: Vec<String>,
    pub meaning: String,
}

/// The terms that every lesson knows.
pub fn glossary() -> &'static [Arc<Term>] {
    static TERMS: LazyLock<Vec<Arc<Term>>> = LazyLock::new(|| {
        let table = crate::toml::parse(include_str!("../glossary.toml")).ok();
        table.as_ref().and_then(Value::as_object).and_then(terms).expect("a test reads the glossary")
    });
    &TERMS
}

/// Reads `"term, other name" = "meaning"` pairs.
pub(crate) fn terms(table: &Map<String, Value>) -> Option<Vec<Arc<Term>>> {
    let term = |(key, meaning): (&String, &Value)| {
        let names: Vec<String> =
            key.split(',').map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect();
        (!names.is_empty()).then_some(Arc::new(Term { names, meaning: meaning.as_str()?.into() }))
    };
    table.iter().map(term).collect()
}

/// The longest term that `text` starts with as a whole word or its plural, and its length there.
pub(crate) fn term_at<'a>(text: &str, terms: &'a [Arc<Term>]) -> Option<(&'a Arc<Term>, usize)> {
    let length = |name: &String| {
        let rest =
            text.get(..name.len()).filter(|start| start.eq_ignore_ascii_case(name)).map(|_| &text[name.len()..])?;
        let rest = rest.strip_prefix('s').unwrap_or(rest);
        (!rest.starts_with(is_in_word)).then_some(text.len() - rest.len())
    };
    // The last of equals wins, so a lesson's own terms override the built-in ones.
    let matches = terms.iter().filter_map(|term| Some((term, term.names.iter().filter_map(length).max()?)));
    matches.max_by_key(|(_, length)| *length)
}

pub(crate) fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
