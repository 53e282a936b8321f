//! Changes to a TOML document that leave its comments and layout alone, in whichever style it is written.

use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Key, Table, TableLike, Value};

use crate::path;
use crate::read::set_keys;

/// The events of a document, whether written as `[[event]]` or as an inline list.
pub(super) fn events(document: &mut DocumentMut) -> Vec<&mut dyn TableLike> {
    match document.as_table_mut().get_mut("event") {
        Some(Item::ArrayOfTables(list)) => list.iter_mut().map(|table| table as _).collect(),
        Some(Item::Value(Value::Array(list))) => {
            list.iter_mut().filter_map(Value::as_inline_table_mut).map(|table| table as _).collect()
        }
        _ => vec![],
    }
}

pub(super) fn push_event(document: &mut DocumentMut) {
    match document.entry("event").or_insert(Item::ArrayOfTables(ArrayOfTables::new())) {
        Item::ArrayOfTables(list) => list.push(Table::new()),
        Item::Value(Value::Array(list)) => list.push(InlineTable::new()),
        _ => {}
    }
}

/// Keeps the events whose place in the file is wanted.
pub(super) fn retain_events(document: &mut DocumentMut, wanted: impl Fn(usize) -> bool) {
    let mut places = 0..;
    let mut keep = || places.next().is_some_and(&wanted);
    match document.as_table_mut().get_mut("event") {
        Some(Item::ArrayOfTables(list)) => list.retain(|_| keep()),
        Some(Item::Value(Value::Array(list))) => list.retain(|_| keep()),
        _ => {}
    }
}

/// The table of the part at `keys`, made under a heading of its own if it is not there. An event goes by its number.
pub(super) fn part<'a>(document: &'a mut DocumentMut, keys: &[String]) -> Option<&'a mut dyn TableLike> {
    if let [event, number] = keys
        && event == "event"
    {
        return events(document).into_iter().nth(number.parse::<usize>().ok()?.checked_sub(1)?);
    }
    let mut item = document.as_item_mut();
    for (depth, key) in keys.iter().enumerate() {
        let mut table = Table::new();
        table.set_implicit(depth + 1 < keys.len());
        let new = if item.is_table() { Item::Table(table) } else { Item::Value(InlineTable::new().into()) };
        item = item.as_table_like_mut()?.entry_format(&new_key(key)).or_insert(new);
    }
    item.as_table_like_mut()
}

/// The table under a key, made inline if it is not there.
pub(super) fn group<'a>(table: &'a mut dyn TableLike, key: &str) -> Option<&'a mut dyn TableLike> {
    table.entry(key).or_insert(Item::Value(InlineTable::new().into())).as_table_like_mut()
}

/// Sets a value, keeping the comments around the one that it replaces.
pub(super) fn put(table: &mut dyn TableLike, key: &str, mut value: Value) {
    match table.get_mut(key) {
        Some(Item::Value(old)) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        _ => {
            table.remove(key);
            table.entry_format(&new_key(key)).or_insert(Item::Value(value));
        }
    }
}

/// Renames a key in its place, with its comments.
pub(super) fn rename(table: &mut dyn TableLike, old: &str, new: &str) {
    let keys: Vec<Key> = table.iter().filter_map(|(key, _)| table.key(key).cloned()).collect();
    for key in keys.into_iter().skip_while(|key| key.get() != old) {
        let Some(item) = table.remove(key.get()) else { continue };
        let renamed = new_key(new).with_leaf_decor(key.leaf_decor().clone());
        table.entry_format(if key.get() == old { &renamed } else { &key }).or_insert(item);
    }
}

/// Drops a group that has lost its last value.
pub(super) fn drop_if_empty(table: &mut dyn TableLike, key: &str) {
    if table.get(key).and_then(Item::as_table_like).is_some_and(|group| group.is_empty()) {
        table.remove(key);
    }
}

/// Writes an event's `set` with one quoted key for each path, so that edits need know one spelling only.
pub(super) fn flatten(set: &mut dyn TableLike) {
    let nested: Vec<String> = set.iter().filter(|(_, item)| item.is_table_like()).map(|it| it.0.to_owned()).collect();
    for key in nested {
        let (Some(item), Ok(outer)) = (set.remove(&key), set_keys(&[], &key)) else { continue };
        for (keys, mut value) in leaves(&item, outer) {
            value.decor_mut().clear();
            put(set, &path::join(&keys), value);
        }
    }
}

/// Every value under an item, with its keys.
pub(super) fn leaves(item: &Item, keys: Vec<String>) -> Vec<(Vec<String>, Value)> {
    match item.as_table_like() {
        Some(table) => table.iter().flat_map(|(key, it)| leaves(it, [&keys[..], &[key.to_owned()]].concat())).collect(),
        None => item.as_value().map(|value| (keys, value.clone())).into_iter().collect(),
    }
}

/// Respaces the one-line inline tables whose last or first value has changed, which would read `{ a = 1 , b = 2 }`.
pub(super) fn respace(item: &mut Item) {
    match item {
        Item::Table(table) => table.iter_mut().for_each(|(_, item)| respace(item)),
        Item::ArrayOfTables(list) => {
            list.iter_mut().flat_map(Table::iter_mut).for_each(|(_, item)| respace(item));
        }
        Item::Value(Value::InlineTable(table)) => {
            let suffix = |value: &Value| value.decor().suffix().and_then(|suffix| suffix.as_str()).map(str::to_owned);
            let count = table.len();
            for (index, (_, value)) in table.iter_mut().enumerate() {
                if suffix(value).as_deref() == Some(if index + 1 < count { " " } else { "" }) {
                    let prefix = value.decor().prefix().cloned();
                    value.decor_mut().clear();
                    prefix.into_iter().for_each(|prefix| value.decor_mut().set_prefix(prefix));
                }
            }
            if table.trailing().as_str() == Some(" ") && count > 0 && !table.trailing_comma() {
                table.set_trailing("");
            }
        }
        _ => {}
    }
}

fn new_key(name: &str) -> Key {
    path::key(name).parse().unwrap_or_else(|_| Key::new(name))
}
