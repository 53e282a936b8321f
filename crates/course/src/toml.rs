//! TOML as plain values, so that lessons are read by the same means as the histories within them.

use pghorizon_scenario::{limits, tidy_text};
use serde_json::{Map, Value};
use toml_edit::{Document, Item};

use crate::Problem;

/// A trainer's file, however it was saved.
pub(crate) fn read(text: &str) -> Result<Value, Problem> {
    limits::LESSON_BYTES.check(text.len())?;
    parse(&tidy_text(text))
}

pub(crate) fn parse(text: &str) -> Result<Value, Problem> {
    match Document::parse(text.to_owned()) {
        Ok(document) => Ok(table(document.as_table())),
        Err(error) => {
            let before = &text[..text.floor_char_boundary(error.span().map_or(0, |span| span.start))];
            let step = match before.lines().filter(|line| line.trim_start().starts_with("[[step]]")).count() {
                0 => String::new(),
                number => format!("step {number}"),
            };
            let message = format!("this is not valid TOML: {}", error.message().trim().replace('\n', "; "));
            Err(Problem::new(message).at(Some(before.matches('\n').count() + 1), step))
        }
    }
}

fn table(table: &dyn toml_edit::TableLike) -> Value {
    table.iter().map(|(key, entry)| (key.to_owned(), item(entry))).collect::<Map<_, _>>().into()
}

fn item(item: &Item) -> Value {
    match item {
        Item::None => Value::Null,
        Item::Value(inner) => value(inner),
        Item::Table(inner) => table(inner),
        Item::ArrayOfTables(tables) => tables.iter().map(|inner| table(inner)).collect(),
    }
}

fn value(inner: &toml_edit::Value) -> Value {
    use toml_edit::Value::{Array, Boolean, Datetime, Float, InlineTable, Integer, String};
    match inner {
        String(text) => text.value().as_str().into(),
        Integer(number) => (*number.value()).into(),
        Float(number) => (*number.value()).into(),
        Boolean(flag) => (*flag.value()).into(),
        Datetime(time) => time.value().to_string().into(),
        Array(values) => values.iter().map(value).collect(),
        InlineTable(inner) => table(inner),
    }
}

/// A value as it would be typed after `--set PATH=`.
pub(crate) fn spell(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// The values of a table by dotted path, whether or not the paths were quoted.
pub(crate) fn flatten(table: &Map<String, Value>) -> Vec<(String, String)> {
    let pairs = table.iter().flat_map(|(key, value)| match value {
        Value::Object(inner) => {
            flatten(inner).into_iter().map(|(rest, value)| (format!("{key}.{rest}"), value)).collect()
        }
        _ => vec![(key.clone(), spell(value))],
    });
    pairs.collect()
}
