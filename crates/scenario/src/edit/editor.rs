//! A document in the middle of an edit: setting and unsetting the values at paths.

use toml_edit::{DocumentMut, InlineTable, Item, TableLike, Value as Toml};

use super::document;
use crate::fields::{Choice, Script, workload};
use crate::problem::{Log, excerpt};
use crate::scenario::Place;
use crate::value::string;
use crate::{Field, Problem, Problems, Scenario, Section, Value, limits, path, read, syntax};

pub(super) struct Editor<'a> {
    pub scenario: &'a Scenario,
    pub document: DocumentMut,
    log: Log,
    /// The parts that this edit has added, with their paths.
    added: Vec<(Section, Vec<String>)>,
}

impl<'a> Editor<'a> {
    pub(super) fn new(scenario: &'a Scenario) -> Self {
        let document = scenario.text().parse().expect("a scenario's text has been parsed before");
        Self { scenario, document, log: Log::default(), added: vec![] }
    }

    pub(super) fn finish(mut self) -> Result<Scenario, Problems> {
        match (self.read(), self.log.problems.is_empty()) {
            (Ok(scenario), true) => return Ok(scenario),
            (Ok(_), false) => {}
            // These lines are those of a text that nobody has seen.
            (Err(log), _) => log.problems.into_iter().for_each(|it| self.log.error(Problem { line: None, ..it })),
        }
        Err(self.log.into_problems())
    }

    pub(super) fn read(&mut self) -> Result<Scenario, Log> {
        document::respace(self.document.as_item_mut());
        Scenario::read(self.document.to_string())
    }

    /// The same path, with an event's number in place of its name.
    pub(super) fn numbered(&self, keys: &[String]) -> Vec<String> {
        let mut keys = keys.to_vec();
        if let [event, name, ..] = &mut keys[..]
            && event == "event"
            && let Some(index) = self.scenario.draft().index(Section::Event, name)
        {
            *name = (index + 1).to_string();
        }
        keys
    }

    pub(super) fn set(&mut self, path: &str, value: &str) {
        let result = limits::FILE_BYTES.check(path.len() + value.len()).and_then(|()| path::split(path));
        let result = result.and_then(|keys| {
            let (section, depth) = self.locate(&keys, value)?;
            let keys = self.numbered(&keys);
            self.assign(section, &keys[..depth], &keys[depth..], value)
        });
        result.unwrap_or_else(|problem| self.log.error(problem.at(None, excerpt(path))));
    }

    pub(super) fn set_within(&mut self, section: Section, part: &[String], key: &str, value: &str) {
        let result = path::split(key).and_then(|keys| self.assign(section, part, &keys, value));
        result.unwrap_or_else(|problem| self.log.error(problem.at(None, format!("{}.{key}", path::join(part)))));
    }

    /// The section of a path, and how many of its keys name the part.
    fn locate(&mut self, keys: &[String], value: &str) -> Result<(Section, usize), Problem> {
        if let Some((section, part)) = self.added.iter().rev().find(|(_, part)| keys.starts_with(part)) {
            return Ok((*section, part.len()));
        }
        let missing = match self.scenario.place(keys) {
            Ok(place) => return Ok((place.section, place.part_keys.len())),
            Err(problem) => problem,
        };
        let section = match keys {
            _ if inline_table(value).is_none() => None,
            [section, _] => Section::PARTS.into_iter().find(|known| known.key() == section),
            [_, _, table, _] if table == "table" && self.scenario.place(&keys[..2]).is_ok() => Some(Section::Table),
            _ => None,
        };
        let section = section.ok_or(missing)?;
        self.added.push((section, keys.to_vec()));
        Ok((section, keys.len()))
    }

    /// Sets `keys` within a part, which is made if need be.
    fn assign(&mut self, section: Section, part: &[String], keys: &[String], text: &str) -> Result<(), Problem> {
        if section == Section::Workload && keys.len() >= 2 && keys[0] == "table" {
            return self.assign(Section::Table, &[part, &keys[..2]].concat(), &keys[2..], text);
        }
        if section == Section::Table {
            self.keep_pgbench_tables(&part[..2]);
        }
        let is_text = section.find(keys).is_some_and(|field| field.kind == crate::Kind::Text);
        if let Some(table) = inline_table(text).filter(|_| !is_text) {
            let (section, part, keys) = match keys {
                [machine] if section == Section::Run && machine == "machine" => (Section::Machine, keys, &[][..]),
                _ => (section, part, keys),
            };
            self.table(section, part)?;
            return document::leaves(&Item::Value(table.into()), keys.to_vec())
                .into_iter()
                .try_for_each(|(keys, value)| self.assign(section, part, &keys, &value.to_string()));
        }
        let place = Place { section, part: None, part_keys: part, keys };
        match keys {
            [format] if format == "format" && matches!(section, Section::Run | Section::Machine) => {
                document::put(self.table(section, part)?, format, text.trim().parse().unwrap_or_else(|_| string(text)));
                return Ok(());
            }
            [group, name] if read::is_unmodelled(section, keys) => {
                let settings = document::group(self.table(section, part)?, group).ok_or_else(not_a_table)?;
                document::put(settings, name, string(text.trim().trim_matches(['"', '\''])));
                return Ok(());
            }
            _ => {}
        }
        let field = self.scenario.field_at(&place)?;
        let literal = field.literal(text);
        let (value, _) = field.read(&literal)?;
        match place.set_target().transpose()? {
            Some(target) => put_change(self.table(section, part)?, field, &target, literal, value != Value::None),
            None if value == Value::None && field.is_optional() => self.unset(&[part, keys].concat()),
            None => put_value(self.table(section, part)?, field, keys, literal),
        }
        Ok(())
    }

    fn table(&mut self, section: Section, part: &[String]) -> Result<&mut dyn TableLike, Problem> {
        if let Some(base) = self.document.get("machine").and_then(Item::as_str).filter(|_| section == Section::Machine)
        {
            let table = InlineTable::from_iter([("base", string(base))]);
            document::put(self.document.as_table_mut(), "machine", table.into());
        }
        document::part(&mut self.document, part).ok_or_else(not_a_table)
    }

    /// A workload with a table and no script would be a custom one, so the script that was implied is written out.
    fn keep_pgbench_tables(&mut self, workload: &[String]) {
        let Some(part) = self.scenario.draft().part(Section::Workload, &workload[1]) else { return };
        let script = part.get(workload::SCRIPT);
        if let Some(table) = document::part(&mut self.document, workload)
            && !table.contains_key(workload::SCRIPT.name)
            && script != Script::Custom
        {
            document::put(table, workload::SCRIPT.name, string(script.word()));
        }
    }

    /// Removes whatever is at a path: a value under any of its spellings, a group or a part. Events go by number.
    pub(super) fn unset(&mut self, keys: &[String]) {
        let section = |key: &str| Section::PARTS.into_iter().chain([Section::Event]).find(|it| it.key() == key);
        let (section, depth) = match keys {
            [workload, _, table, _, _, ..] if workload == "workload" && table == "table" => (Section::Table, 4),
            [first, _, _, ..] => (section(first).unwrap_or(Section::Run), 2),
            _ => (Section::Run, keys.len() - 1),
        };
        let exists = keys[..depth].iter().try_fold(self.document.as_item(), |item, key| item.as_table_like()?.get(key));
        if section != Section::Event && !exists.is_some_and(Item::is_table_like) {
            return;
        }
        let Some(table) = document::part(&mut self.document, &keys[..depth]) else { return };
        let place = Place { section, part: None, part_keys: &keys[..depth], keys: &keys[depth..] };
        if let (Some(Ok(target)), Some(set)) =
            (place.set_target(), table.get_mut("set").and_then(Item::as_table_like_mut))
        {
            document::flatten(set);
            remove_keys(set, |key| path::split(key).is_ok_and(|keys| is_same_change(&keys, &target)));
        } else if let [key] = place.keys {
            remove_keys(table, |old| old == key || is_same_field(section, &[old], place.keys));
        } else if let [group, key] = place.keys
            && let Some(values) = table.get_mut(group).and_then(Item::as_table_like_mut)
        {
            remove_keys(values, |old| old == key || is_same_field(section, &[group, old], place.keys));
        }
        if place.keys.len() > 1 {
            document::drop_if_empty(table, &place.keys[0]);
        }
    }

    /// Removes the events that are left with nothing to do.
    pub(super) fn drop_idle_events(&mut self) {
        let acts = |event: &&mut dyn TableLike| event.iter().any(|(_, item)| item.is_table_like());
        let acting: Vec<bool> = document::events(&mut self.document).iter().map(acts).collect();
        document::retain_events(&mut self.document, |index| acting[index]);
    }
}

fn put_value(part: &mut dyn TableLike, field: &Field, keys: &[String], literal: Toml) {
    let Some((name, outer)) = keys.split_last() else { return };
    let Some(table) = outer.iter().try_fold(part, |table, key| document::group(table, key)) else { return };
    let rival = field.rival.and_then(|rival| rival.rsplit('.').next());
    let is_spelling = |old: &str| is_same_field(field.section, &[outer, &[old.to_owned()]].concat(), keys);
    let respelled = table.iter().map(|(old, _)| old.to_owned()).find(|old| old != name && is_spelling(old));
    respelled.into_iter().for_each(|old| document::rename(table, &old, name));
    remove_keys(table, |old| Some(old) == rival);
    document::put(table, name, literal);
}

fn put_change(event: &mut dyn TableLike, field: &Field, target: &[String], literal: Toml, has_value: bool) {
    let Some(set) = document::group(event, "set") else { return };
    document::flatten(set);
    let key = path::join(target);
    let rival = field.rival.filter(|_| has_value).map(|rival| [&target[..2], &[rival.to_owned()]].concat());
    let replaced = |keys: Vec<String>| is_same_change(&keys, target) || Some(keys) == rival;
    remove_keys(set, |old| old != key && path::split(old).is_ok_and(replaced));
    document::put(set, &key, literal);
}

fn is_same_field<A: AsRef<str>>(section: Section, a: &[A], b: &[String]) -> bool {
    section.find(a).zip(section.find(b)).is_some_and(|(a, b)| a.key == b.key && !a.key.ends_with('*'))
}

fn is_same_change(a: &[String], b: &[String]) -> bool {
    a == b
        || read::changeable(a)
            .is_ok_and(|(section, _)| b.starts_with(&a[..2]) && is_same_field(section, &a[2..], &b[2..]))
}

fn remove_keys(table: &mut dyn TableLike, unwanted: impl Fn(&str) -> bool) {
    let keys: Vec<String> = table.iter().map(|(key, _)| key.to_owned()).filter(|key| unwanted(key)).collect();
    keys.iter().for_each(|key| drop(table.remove(key)));
}

fn inline_table(text: &str) -> Option<InlineTable> {
    let text = Some(text.trim()).filter(|text| text.starts_with('{'))?;
    // A shell may have taken the quotes from its values.
    let parsed = text.parse().ok().or_else(|| syntax::quote_bare_values(text)?.parse().ok());
    if let Some(Toml::InlineTable(table)) = parsed { Some(table) } else { None }
}

fn not_a_table() -> Problem {
    Problem::new("this is not a table")
}
