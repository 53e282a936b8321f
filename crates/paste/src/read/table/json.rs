//! Rows as JSON: an array of objects, one object after another, or either within another object.

use std::rc::Rc;

use serde_json::{Map, Value};

use super::{MAX_COLUMNS, Record, Table, is_listed};
use crate::read::columns::heading;
use crate::read::lines::Lines;
use crate::read::values::json_text;

/// Each piece of JSON that never closes costs a scan, perhaps to the end of the text.
const MAX_UNCLOSED: usize = 20;

pub(super) fn parse(lines: &Lines, index: usize, unclosed: &mut usize) -> Option<Table> {
    let (mut records, mut end) = (Vec::new(), index);
    while let Some(line) =
        lines.line(end).filter(|_| lines.from(end).starts_with(['{', '[']) && *unclosed < MAX_UNCLOSED)
    {
        let text = lines.from(end);
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
        let value = match values.next()? {
            Ok(value) => value,
            Err(error) => {
                *unclosed += usize::from(error.line() > 1);
                break;
            }
        };
        let count = records.len();
        add(value, line.number, &mut records);
        if records.len() == count {
            break;
        }
        end = lines.index_of(&text[values.byte_offset()..]) + 1;
    }
    (!records.is_empty()).then_some(Table { records, end })
}

fn add(value: Value, line: usize, records: &mut Vec<Record>) {
    match value {
        Value::Array(items) => items.into_iter().for_each(|item| add(item, line, records)),
        Value::Object(fields) => {
            let holds_rows = |value: &Value| value.is_object() || value.get(0).is_some_and(Value::is_object);
            let (inner, own): (Map<_, _>, Map<_, _>) =
                fields.into_iter().partition(|(name, value)| holds_rows(value) && name != "fields");
            if own.keys().any(|name| is_listed(name)) || inner.is_empty() && !own.is_empty() {
                records.push(Record { line, cells: cells_of(own), ..Record::default() });
            }
            inner.into_iter().for_each(|(_, value)| add(value, line, records));
        }
        _ => {}
    }
}

pub(crate) fn cells_of(fields: Map<String, Value>) -> Vec<(Rc<str>, String)> {
    fields.into_iter().take(MAX_COLUMNS).map(|(name, value)| (heading(&name).into(), json_text(value))).collect()
}
