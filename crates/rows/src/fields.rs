//! Reads the keys of one object, for histories and for lessons. A key that is absent or null gives `None`.

use serde_json::{Map, Value};

use crate::Problem;
use crate::names::Named;

/// A JSON object that remembers which keys were asked for, so that it can refuse the others.
pub struct Fields<'a> {
    map: &'a Map<String, Value>,
    /// Where the object is, such as `step 3 (resume_apply)`. It is the path of each of its problems.
    pub place: String,
    known: Vec<&'static str>,
}

impl<'a> Fields<'a> {
    /// Refuses any value but an object.
    pub fn of(value: &'a Value, place: String) -> Result<Self, Problem> {
        match value {
            Value::Object(map) => Ok(Self { map, place, known: Vec::new() }),
            _ => Err(Problem::new(format!("must be an object in braces, not {}", brief(value))).at(None, place)),
        }
    }

    /// A problem at this object.
    pub fn problem(&self, cause: impl Into<String>) -> Problem {
        Problem::new(cause).at(None, &self.place)
    }

    /// Whether it has the key, which does not make that a known one.
    pub fn has(&self, key: &str) -> bool {
        self.map.contains_key(key)
    }

    /// A value of any kind. From now on its key is a known one.
    pub fn take(&mut self, key: &'static str) -> Option<&'a Value> {
        if !self.known.contains(&key) {
            self.known.push(key);
        }
        self.map.get(key).filter(|value| !value.is_null())
    }

    /// A value that `convert` accepts; `expected` describes those, as in "a whole number".
    pub fn read<T>(
        &mut self,
        key: &'static str,
        expected: &str,
        convert: impl Fn(&'a Value) -> Option<T>,
    ) -> Result<Option<T>, Problem> {
        let Some(value) = self.take(key) else { return Ok(None) };
        convert(value)
            .map(Some)
            .ok_or_else(|| self.problem(format!("{key:?} must be {expected}, not {}", brief(value))))
    }

    /// Refuses a value that is absent.
    pub fn required<T>(&self, key: &str, value: Option<T>) -> Result<T, Problem> {
        value.ok_or_else(|| self.problem(format!("{key:?} is missing")))
    }

    /// Reads a key with `read`, and refuses it if absent.
    pub fn need<T>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(&mut Self, &'static str) -> Result<Option<T>, Problem>,
    ) -> Result<T, Problem> {
        let value = read(self, key)?;
        self.required(key, value)
    }

    /// Reads `format`, and refuses one above `newest`.
    pub fn format(&mut self, newest: u32) -> Result<Option<i64>, Problem> {
        match self.integer("format", 1, i64::MAX)? {
            Some(format) if format > newest.into() => {
                Err(self
                    .problem(format!("it has format {format}, from a newer pghorizon; this one reads format {newest}")))
            }
            format => Ok(format),
        }
    }

    /// Reads `op`, which from then on is part of the place.
    pub(crate) fn op(&mut self) -> Result<String, Problem> {
        let op = self.need("op", |fields, key| fields.read(key, "text", Value::as_str))?;
        self.place = format!("{} ({})", self.place, shorten(&op.escape_debug().to_string()));
        Ok(op.to_ascii_lowercase())
    }

    /// Empty where it is absent.
    pub fn text(&mut self, key: &'static str) -> Result<String, Problem> {
        Ok(self.read(key, "text", Value::as_str)?.unwrap_or_default().into())
    }

    /// Also takes `on`, `off`, `true` and `false` as text.
    pub fn flag(&mut self, key: &'static str) -> Result<Option<bool>, Problem> {
        self.read(key, "true or false", |value| match value.as_str() {
            Some("on" | "true") => Some(true),
            Some("off" | "false") => Some(false),
            _ => value.as_bool(),
        })
    }

    /// Also takes a whole number in quotes or with a point.
    pub fn integer(&mut self, key: &'static str, min: i64, max: i64) -> Result<Option<i64>, Problem> {
        let range = if max < i64::MAX { format!(" from {min} to {max}") } else { String::new() };
        self.read(key, &format!("a whole number{range}"), |value| {
            let whole_float = value.as_f64().filter(|x| x.fract() == 0.0 && x.abs() < 1e15).map(|x| x as i64);
            let quoted = value.as_str().and_then(|text| text.parse().ok());
            value.as_i64().or(whole_float).or(quoted).filter(|number| (min..=max).contains(number))
        })
    }

    pub(crate) fn word<T: Named>(&mut self, key: &'static str) -> Result<Option<T>, Problem> {
        let names: Vec<_> = T::NAMES.iter().map(|(name, _)| format!("{name:?}")).collect();
        self.read(key, &names.join(" or "), |value| {
            let word = value.as_str()?;
            T::NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|&(_, variant)| variant)
        })
    }

    /// A list of at most `limit` entries.
    pub fn list(&mut self, key: &'static str, limit: usize) -> Result<Option<&'a [Value]>, Problem> {
        match self.read(key, "a list in brackets", Value::as_array)? {
            Some(list) if list.len() > limit => {
                Err(self.problem(format!("{key:?} has {} entries; the limit is {limit}", list.len())))
            }
            list => Ok(list.map(Vec::as_slice)),
        }
    }

    /// Returns `value`, unless the object has a key that nothing asked for.
    pub fn finish<T>(self, value: T) -> Result<T, Problem> {
        self.unknown_keys().next().map_or(Ok(value), Err)
    }

    /// A problem for each key that nothing has asked for.
    pub fn unknown_keys(&self) -> impl Iterator<Item = Problem> {
        let unknown = self.map.keys().filter(|key| !self.known.contains(&key.as_str()));
        unknown.map(|key| self.problem(format!("unknown key {:?}; use {}", shorten(key), self.known.join(", "))))
    }
}

fn brief(value: &Value) -> String {
    shorten(&value.to_string())
}

fn shorten(text: &str) -> String {
    text.char_indices().nth(40).map_or(text.into(), |(end, _)| format!("{}...", &text[..end]))
}
