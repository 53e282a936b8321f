//! How a field's value is read from TOML or from what a user types, and how it is written.

use toml_edit::Value as Toml;

use super::{Field, Kind};
use crate::problem::excerpt;
use crate::units::{Dimension, Quantity};
use crate::value::{Value, quote, scalar, string};
use crate::{Problem, limits};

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
