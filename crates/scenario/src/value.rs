//! One value of one field, and text as TOML holds it.

use std::fmt::Write;

use toml_edit::Value as Toml;

use crate::Problem;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Not set, or set to no limit.
    None,
    Bool(bool),
    /// In seconds, bytes or bytes a second, whatever unit it was written in.
    Number(f64),
    Text(String),
    List(Vec<String>),
}

impl Value {
    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn is_true(&self) -> bool {
        *self == Self::Bool(true)
    }

    /// Empty for any other kind of value.
    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    /// Empty for any other kind of value.
    pub fn list(&self) -> &[String] {
        if let Self::List(list) = self { list } else { &[] }
    }
}

/// Text as a TOML string, which is how `--set` takes any text literally.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            // Escaped so that tidying a file never takes them for part of its layout.
            _ if crate::text::steers(c) || "\u{a0}\u{2007}\u{202f}\u{200b}\u{feff}".contains(c) => {
                write!(quoted, "\\u{:04X}", u32::from(c)).expect("a String takes any text");
            }
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

/// A TOML string in double quotes, whatever it holds.
pub(crate) fn string(text: &str) -> Toml {
    quote(text).parse().unwrap_or_else(|_| text.into())
}

pub(crate) fn scalar(toml: &Toml, wanted: &str) -> Result<String, Problem> {
    match toml {
        Toml::String(text) => Ok(text.value().clone()),
        Toml::Integer(number) => Ok(number.value().to_string()),
        Toml::Float(number) if number.value().abs() < 1e16 => Ok(number.value().to_string()),
        Toml::Float(number) => Ok(format!("{:e}", number.value())),
        Toml::Boolean(on) => Ok(on.value().to_string()),
        Toml::Datetime(_) => Err(Problem::new(format!("this takes {wanted}, not a date or a time of day"))),
        Toml::Array(_) => Err(Problem::new(format!("this takes {wanted}, not a list"))),
        Toml::InlineTable(_) => Err(Problem::new(format!("this takes {wanted}, not a table"))),
    }
}
