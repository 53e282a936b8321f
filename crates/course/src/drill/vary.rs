//! A drill's blanks, such as `$db`, and the values that a seed gives them.

use pghorizon_scenario::limits;
use serde_json::{Map, Value};

use crate::toml;

/// SplitMix64. It is written out here since a link must deal the same case in every later release.
pub(super) struct Dice(u64);

impl Dice {
    /// With the title, so that one seed does not put the right answer in the same place in every drill.
    pub(super) fn new(seed: u64, title: &str) -> Self {
        Self(title.bytes().fold(seed, |state, byte| state.wrapping_mul(31).wrapping_add(byte.into())))
    }

    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    pub(super) fn shuffle<T>(&mut self, all: &mut [T]) {
        for last in (1..all.len()).rev() {
            all.swap(last, self.below(last + 1));
        }
    }
}

#[derive(Default)]
pub(super) struct Blanks(Vec<(String, String)>);

impl Blanks {
    pub(super) fn add(&mut self, name: &str, value: String) {
        self.0.push((name.to_owned(), value));
    }

    /// One line of `[vary]`. Several names take different values, or else the values of one row.
    pub(super) fn deal(&mut self, names: &str, values: &Value, dice: &mut Dice) -> Result<(), String> {
        let names: Vec<_> = names.split(',').map(str::trim).collect();
        if let Some(name) = names.iter().find(|name| name_at(name) != **name || name.is_empty()) {
            return Err(format!(
                "{name:?} is not a valid name for a blank; start with a letter, and use letters, digits and _"
            ));
        }
        let wanted = names.len();
        let is_row = |row: &Value| row.as_array().is_some_and(|row| row.len() == wanted);
        let mut values = values.as_array().cloned().unwrap_or_default();
        dice.shuffle(&mut values);
        let dealt = match values.first() {
            Some(Value::Array(row)) if values.iter().all(is_row) => row,
            _ if values.len() >= wanted && !values.iter().any(Value::is_array) => &values,
            _ => {
                return Err(format!(
                    "{:?} needs a list of {wanted} or more values, or a list of rows of {wanted}",
                    names.join(", ")
                ));
            }
        };
        for (name, value) in names.iter().zip(dealt) {
            let value = self.fill(&toml::spell(value))?;
            limits::DRILL_VALUE_BYTES.check(value.len()).map_err(|problem| format!("for {name:?}, {problem}"))?;
            self.add(name, value);
        }
        Ok(())
    }

    /// A `$` that no letter follows is plain text.
    pub(super) fn fill(&self, text: &str) -> Result<String, String> {
        let mut pieces = text.split('$');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let name = name_at(piece);
            filled += match self.0.iter().find(|(known, _)| known == name) {
                Some((_, value)) => value,
                None if name.is_empty() => "$",
                None => return Err(format!("nothing fills the blank ${name}; add it to [vary]")),
            };
            filled += &piece[name.len()..];
        }
        Ok(filled)
    }

    /// Every text and key. One that cannot be filled stays as it is, and adds to `causes`.
    pub(super) fn fill_all(&self, value: &Value, causes: &mut Vec<String>) -> Value {
        let fill = |text: &String, causes: &mut Vec<String>| {
            self.fill(text).map_err(|cause| causes.push(cause)).unwrap_or_else(|()| text.clone())
        };
        match value {
            Value::String(text) => fill(text, causes).into(),
            Value::Array(values) => values.iter().map(|value| self.fill_all(value, causes)).collect(),
            Value::Object(table) => table
                .iter()
                .map(|(key, value)| (fill(key, causes), self.fill_all(value, causes)))
                .collect::<Map<_, _>>()
                .into(),
            _ => value.clone(),
        }
    }
}

/// The name that a text starts with, which may be empty.
fn name_at(text: &str) -> &str {
    let end = text.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(text.len());
    if text.starts_with(|letter: char| letter.is_ascii_alphabetic()) { &text[..end] } else { "" }
}
