//! One value of one field: how it is read from TOML or from what a user types, and how it is written.

use std::fmt::Write;

use toml_edit::Value as Toml;

use crate::problem::excerpt;
use crate::units::{Dimension, Quantity};
use crate::{Field, Kind, Problem, limits};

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

impl Field {
    /// Reads a value as `--set` takes it.
    pub fn parse(&self, text: &str) -> Result<Value, Problem> {
        self.read(&self.literal(text)).map(|(value, _)| value)
    }

    /// Writes a value so that [`Self::parse`] reads it back.
    pub fn spell(&self, value: &Value) -> String {
        match (value, self.quantity()) {
            (Value::None, Some(quantity)) if quantity.min < 0.0 => "-1".to_owned(),
            (Value::None, Some(_)) => "none".to_owned(),
            (Value::None, None) => String::new(),
            (Value::Bool(on), _) => on.to_string(),
            (Value::Number(number), quantity) => quantity.map_or(number.to_string(), |q| q.spell(*number)),
            (Value::Text(text), _) if text.starts_with(['"', '\'']) || text.trim() != text => quote(text),
            (Value::Text(text), _) => text.clone(),
            (Value::List(names), _) => {
                format!("[{}]", names.iter().map(|name| quote(name)).collect::<Vec<_>>().join(", "))
            }
        }
    }

    /// What to put in a file for a typed value, which needs no quotes.
    pub(crate) fn literal(&self, text: &str) -> Toml {
        let text = text.trim();
        let mut literal = match (&self.kind, text.parse::<Toml>()) {
            (Kind::Bool, _) if boolean(text).is_some() => (boolean(text) == Some(true)).into(),
            (Kind::Choices(_) | Kind::References(_), Ok(name @ Toml::String(_))) => Toml::from_iter([name]),
            (_, Ok(Toml::String(quoted))) => string(quoted.value()),
            (Kind::Number(_), Ok(number @ (Toml::Integer(_) | Toml::Float(_)))) => number,
            (Kind::Choices(_) | Kind::References(_), Ok(list @ Toml::Array(_))) => list,
            (Kind::Choices(_) | Kind::References(_), _) => {
                // A shell may have taken the quotes from ["a", "b"].
                let names = text.trim_matches(['[', ']']).split(',').map(str::trim);
                names.filter(|name| !name.is_empty()).map(string).collect()
            }
            _ => string(text),
        };
        literal.decor_mut().clear();
        literal
    }

    /// The value, and a remark where it is not quite what was written.
    pub(crate) fn read(&self, toml: &Toml) -> Result<(Value, Option<Problem>), Problem> {
        let value = match &self.kind {
            Kind::Number(quantity) => return self.read_number(quantity, &scalar(toml, "a number")?),
            Kind::Bool => {
                let text = scalar(toml, "true or false")?;
                let wrong =
                    || Problem::new(format!("`{}` is not a Boolean", excerpt(&text))).fix("write true or false");
                Value::Bool(boolean(&text).ok_or_else(wrong)?)
            }
            Kind::Text | Kind::Reference(_) => {
                let text = scalar(toml, "text")?;
                limits::TEXT_BYTES.check(text.len())?;
                if text.is_empty() && self.is_optional() { Value::None } else { Value::Text(text) }
            }
            Kind::Choice(choices) => Value::Text(self.choice(choices, &scalar(toml, "one word")?)?),
            Kind::Choices(choices) => {
                Value::List(list(toml)?.iter().map(|name| self.choice(choices, name)).collect::<Result<_, _>>()?)
            }
            Kind::References(_) => Value::List(list(toml)?),
        };
        Ok((value, None))
    }

    fn read_number(&self, quantity: &Quantity, text: &str) -> Result<(Value, Option<Problem>), Problem> {
        if (self.is_optional() || quantity.min < 0.0) && ["none", "off", ""].contains(&text.trim()) {
            return Ok((Value::None, None));
        }
        let amount = quantity.amount(text)?;
        if amount.value < 0.0 {
            return Ok((Value::None, None));
        }
        let number = quantity.in_plain_units(amount.value);
        let in_milliseconds = quantity.dimension == Dimension::Time && quantity.base == "ms";
        let remark = if amount.rounded {
            Some(Problem::new(format!("PostgreSQL rounds {} to {}", excerpt(text), quantity.spell(number))))
        } else if amount.bare && in_milliseconds && number > 0.0 && number < 1.0 && self.default == Some("0") {
            let remark = Problem::new(format!("{} with no unit means milliseconds", amount.value));
            Some(remark.fix(format!("write \"{}s\" if seconds are meant", amount.value)))
        } else {
            None
        };
        Ok((Value::Number(number), remark))
    }

    fn choice(&self, choices: &[&str], text: &str) -> Result<String, Problem> {
        let lower = text.trim().to_ascii_lowercase();
        let meant = match (self.name(), lower.as_str()) {
            ("streaming" | "synchronous_commit", "true" | "1") | ("synchronous_commit", "yes") => "on",
            ("streaming" | "synchronous_commit", "false" | "0") | ("synchronous_commit", "no") => "off",
            ("isolation", "read committed") => "read-committed",
            ("isolation", "repeatable read") => "repeatable-read",
            ("wal_level", "archive" | "hot_standby") => "replica",
            (_, other) => other,
        };
        if choices.contains(&meant) {
            return Ok(meant.to_owned());
        }
        Err(Problem::new(format!("`{}` is not a valid value", excerpt(text))).choose(text, choices.iter().copied()))
    }
}

/// As `parse_bool` in bool.c: any unambiguous start of one of its words.
fn boolean(text: &str) -> Option<bool> {
    let text = text.trim().to_ascii_lowercase();
    let starts = |words: [&str; 4]| words.iter().any(|word| word.starts_with(&text));
    let (on, off) = (starts(["true", "yes", "on", "1"]), starts(["false", "no", "off", "0"]));
    (on != off).then_some(on)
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

/// A list of names, each once. One name may stand without brackets.
fn list(toml: &Toml) -> Result<Vec<String>, Problem> {
    let Toml::Array(array) = toml else { return Ok(vec![scalar(toml, "a list of names")?]) };
    limits::WORKLOADS.check(array.len())?;
    let mut names = Vec::new();
    for element in array {
        let name = scalar(element, "a list of names")?;
        if names.contains(&name) {
            return Err(Problem::new(format!("`{}` is listed twice", excerpt(&name))).fix("list it once"));
        }
        names.push(name);
    }
    Ok(names)
}
