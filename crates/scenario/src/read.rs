//! Walks a parsed document and checks each value against its field.

mod unknown;

use std::collections::BTreeSet;

use toml_edit::{Item, TableLike};

pub(crate) use unknown::{is_unmodelled, unknown_key};

use crate::draft::{Change, Draft, Entry, Part};
use crate::fields::settings::ONCE_NEARBY;
use crate::fields::{EXISTING, event, profile, released_name, run};
use crate::problem::{Log, excerpt};
use crate::syntax::Parsed;
use crate::{FORMAT, Field, Liveness, Problem, Section, Value, limits, path};

/// `None` where the file is of a newer format, whose keys this build cannot judge.
pub(crate) fn scenario(parsed: &Parsed, log: &mut Log) -> Option<Draft> {
    let mut reader = Reader { parsed, log, tables: 0 };
    let root = parsed.document.as_table();
    if !root.contains_key("format") {
        let problem = Problem::new("the file does not say which format it has");
        reader.log.error(problem.fix(format!("start it with format = {FORMAT}")).at(Some(1), "format"));
    }
    reader.format(root, "format")?;
    let mut run = Part::new(Section::Run, vec![], Some(1));
    reader.fill(&mut run, root);
    let mut machine = reader.machine(root).unwrap_or_else(|| Part::new(Section::Machine, vec!["machine".into()], None));
    if run.states(run::MACHINE) {
        machine.imply(profile::BASE, run.value(run::MACHINE).clone());
    }
    let [nodes, standbys, workloads, subscriptions] = Section::PARTS.map(|section| reader.parts(section, root, &[]));
    Some(Draft { run, machine, nodes, standbys, workloads, subscriptions, events: reader.events(root) })
}

/// The `[machine]` table of a document.
pub(crate) fn profile(parsed: &Parsed, log: &mut Log) -> Option<Part> {
    Reader { parsed, log, tables: 0 }.machine(parsed.document.as_table())
}

pub(crate) fn check_name(name: &str) -> Result<(), Problem> {
    if name.trim().is_empty() {
        return Err(Problem::new("a name cannot be empty"));
    }
    if name.contains(crate::text::steers) {
        return Err(Problem::new("a name cannot hold a line break or another control character"));
    }
    limits::NAME_BYTES.check(name.len())
}

/// The part and the field that an event's `set` may name.
pub(crate) fn changeable(keys: &[String]) -> Result<(Section, &'static Field), Problem> {
    let fixed = || {
        Problem::new("this is fixed for the whole run").fix("set it in its own section of the file, not in an event")
    };
    match (Section::PARTS.into_iter().find(|section| section.key() == keys[0]), keys) {
        (Some(Section::Workload), [_, _, table, ..]) if table == "table" => Err(fixed()),
        (Some(section), [_, _, rest @ ..]) if !rest.is_empty() => match section.find(rest) {
            Some(field) if field.liveness == Liveness::Fixed => Err(fixed()),
            Some(field) => Ok((section, field)),
            None => Err(unknown_key(section, rest)),
        },
        (None, _) if keys[0] == "event" || Section::Run.field(&keys[0]).is_some() => Err(fixed()),
        _ => Err(Problem::new("this is not the path of a value").fix("write one such as \"workload.orders.clients\"")),
    }
}

struct Reader<'a> {
    parsed: &'a Parsed,
    log: &'a mut Log,
    /// Table definitions so far.
    tables: usize,
}

impl Reader<'_> {
    fn line(&self, table: &dyn TableLike, key: &str) -> Option<usize> {
        let (key, item) = table.get_key_value(key)?;
        self.parsed.line(key.span().or(item.span())).or(Some(1))
    }

    fn format(&mut self, table: &dyn TableLike, path: &str) -> Option<()> {
        let Some(item) = table.get("format") else { return Some(()) };
        let line = self.line(table, "format");
        match item.as_integer().or_else(|| item.as_str()?.trim().parse().ok()) {
            Some(format) if format > FORMAT.into() => {
                let message =
                    format!("this is format {format}, from a newer pghorizon; this one reads format {FORMAT}");
                self.log.error(Problem::new(message).fix("open it in a newer version").at(line, path));
                return None;
            }
            Some(1..) => {}
            _ => self.log.error(Problem::new("there is no such format").fix(format!("write {FORMAT}")).at(line, path)),
        }
        Some(())
    }

    fn machine(&mut self, root: &dyn TableLike) -> Option<Part> {
        let table = root.get("machine")?.as_table_like()?;
        let mut part = Part::new(Section::Machine, vec!["machine".into()], self.line(root, "machine"));
        if self.format(table, "machine.format").is_some() {
            self.fill(&mut part, table);
        }
        Some(part)
    }

    fn parts(&mut self, section: Section, parent: &dyn TableLike, parent_keys: &[String]) -> Vec<Part> {
        let Some(item) = parent.get(section.key()) else { return vec![] };
        let keys = [parent_keys, &[section.key().to_owned()]].concat();
        let heading = || format!("write [{}.NAME], and its values under that", path::join(&keys));
        let Some(named) = item.as_table_like() else {
            let problem = Problem::new(format!("each {} needs a name", section.key())).fix(heading());
            self.log.error(problem.at(self.line(parent, section.key()), path::join(&keys)));
            return vec![];
        };
        let mut parts = Vec::new();
        for (name, item) in named.iter() {
            let mut part = Part::new(section, [&keys[..], &[name.to_owned()]].concat(), self.line(named, name));
            self.tables += usize::from(section == Section::Table);
            let count = if section == Section::Table { self.tables } else { parts.len() + 1 };
            if let Err(problem) = section.limit().check(count) {
                self.log.error(problem.at(part.line, path::join(&keys)));
                break;
            }
            if let Err(problem) = check_name(name) {
                self.log.error(problem.at(part.line, path::join(&keys)));
                continue;
            }
            match item.as_table_like() {
                Some(table) => self.fill(&mut part, table),
                None => self.log.error(part.locate("", Problem::new("this is not a table").fix(heading()))),
            }
            parts.push(part);
        }
        parts
    }

    fn events(&mut self, root: &dyn TableLike) -> Vec<Part> {
        let line = self.line(root, "event");
        let tables: Option<Vec<(&dyn TableLike, _)>> = match root.get("event") {
            None => Some(vec![]),
            Some(Item::ArrayOfTables(list)) => Some(list.iter().map(|table| (table as _, table.span())).collect()),
            Some(item) => item.as_array().and_then(|list| {
                list.iter().map(|value| value.as_inline_table().map(|table| (table as _, table.span()))).collect()
            }),
        };
        let not_a_list = || Problem::new("events are a list").fix("start each with [[event]], in double brackets");
        let tables = match tables.ok_or_else(not_a_list).and_then(|all| limits::EVENTS.check(all.len()).map(|()| all)) {
            Ok(tables) => tables,
            Err(problem) => {
                self.log.error(problem.at(line, "event"));
                return vec![];
            }
        };
        let mut names = BTreeSet::new();
        let mut events = Vec::new();
        for (index, (table, span)) in tables.into_iter().enumerate() {
            let name = table.get("name").and_then(Item::as_str).filter(|name| !name.is_empty());
            let verdict = match name {
                Some(name) if name.parse::<usize>().is_ok() => {
                    Err(Problem::new("a number would be taken for the event's place in the file").fix("add a letter"))
                }
                Some(name) if !names.insert(name) => {
                    Err(Problem::new(format!("another event is named `{}`", excerpt(name))).fix("rename one of them"))
                }
                name => name.map_or(Ok(()), check_name),
            };
            let name = name.filter(|_| verdict.is_ok()).map_or((index + 1).to_string(), str::to_owned);
            let mut event = Part::new(Section::Event, vec!["event".into(), name], self.parsed.line(span).or(line));
            self.fill(&mut event, table);
            verdict.unwrap_or_else(|problem| self.log.error(event.locate(event::NAME.name, problem)));
            events.push(event);
        }
        events
    }

    fn fill(&mut self, part: &mut Part, table: &dyn TableLike) {
        let section = part.section;
        for (key, item) in table.iter() {
            let line = self.line(table, key);
            match (section, key, item.as_table_like()) {
                (Section::Run | Section::Machine, "format", _) => {}
                (Section::Run, "node" | "standby" | "workload" | "subscription" | "event", _) => {}
                (Section::Run, "machine", Some(_)) => {}
                (Section::Node | Section::Standby | Section::Subscription, EXISTING, Some(_)) => {}
                (Section::Workload, "table", _) => part.tables = self.parts(Section::Table, table, &part.keys),
                (Section::Event, "set", Some(set)) => self.changes(part, set, &[]),
                (_, _, Some(group)) if section.has_group(key) => {
                    part.groups.extend(section.fields().iter().find_map(|field| field.group().filter(|g| *g == key)));
                    for (name, item) in group.iter() {
                        self.value(part, &[key, name], item, self.line(group, name));
                    }
                }
                _ => self.value(part, &[key], item, line),
            }
        }
    }

    fn value(&mut self, part: &mut Part, keys: &[&str], item: &Item, line: Option<usize>) {
        let path = || part.path(&path::join(&keys.iter().map(|key| excerpt(key)).collect::<Vec<_>>()));
        let Some(field) = part.section.find(keys) else {
            if is_unmodelled(part.section, keys) {
                let note = format!("the model does not use this setting on a {}", part.section.key());
                self.log.note(Problem::new(note).at(line, path()));
            } else if !self.log.is_full() {
                self.log.error(unknown_key(part.section, keys).at(line, path()));
            }
            return;
        };
        if part.section == Section::Node && ONCE_NEARBY.contains(&field.name()) {
            let twice = part.entry(field.key).map(|_| set_twice(field));
            if let Some(problem) = read_item(field, item).err().or(twice) {
                let message = format!("{}, so this value is ignored", problem.message);
                return self.log.note(Problem { message, ..problem }.at(line, path()));
            }
        }
        let entry = self.entry(field, keys[keys.len() - 1], item, line, &path);
        if part.entries.len() > limits::TABLE_KINDS.max + part.section.fields().len() {
            self.log.error(limits::TABLE_KINDS.passed().at(part.line, part.path(keys[0])));
        } else if part.entries.iter().any(|old| old.is_for(field.key, entry.table.as_deref())) {
            self.log.error(set_twice(field).at(line, path()));
        } else {
            part.entries.push(entry);
        }
    }

    /// A value that cannot be read is kept as none, so that it is not also reported as missing.
    fn entry(
        &mut self,
        field: &'static Field,
        name: &str,
        item: &Item,
        line: Option<usize>,
        path: &dyn Fn() -> String,
    ) -> Entry {
        let table = field.key.ends_with('*').then(|| name.to_owned());
        if released_name(name).is_some() && table.is_none() {
            let note = Problem::new(format!("`{name}` is a pre-release name, which released versions refuse"));
            self.log.note(note.fix(format!("it is read as `{}`", field.key)).at(line, path()));
        }
        let value = match read_item(field, item) {
            Ok((value, remark)) => {
                remark.into_iter().for_each(|remark| self.log.note(remark.at(line, path())));
                value
            }
            Err(problem) => {
                self.log.error(problem.at(line, path()));
                Value::None
            }
        };
        Entry { field, table, value, line }
    }

    /// Reads an event's `set`, whose paths may be quoted whole or written as nested keys.
    fn changes(&mut self, event: &mut Part, set: &dyn TableLike, outer: &[String]) {
        event.groups.push("set");
        for (key, item) in set.iter() {
            let line = self.line(set, key);
            let keys = match set_keys(outer, key) {
                Ok(keys) => keys,
                Err(problem) => {
                    self.log.error(problem.at(line, event.path("set")));
                    continue;
                }
            };
            if let Some(inner) = item.as_table_like() {
                self.changes(event, inner, &keys);
                continue;
            }
            if self.log.is_full() {
                return;
            }
            let path = || event.path(&path::join(&["set", &excerpt(&path::join(&keys))]));
            match changeable(&keys) {
                Ok((section, field)) => {
                    let entry = self.entry(field, &keys[keys.len() - 1], item, line, &path);
                    event.changes.push(Change { section, part: keys[1].clone(), entry });
                }
                Err(problem) => self.log.error(problem.at(line, path())),
            }
        }
    }
}

/// The value, and any remark on how it was read.
fn read_item(field: &Field, item: &Item) -> Result<(Value, Option<Problem>), Problem> {
    field.read(item.as_value().ok_or_else(|| Problem::new("this takes one value, not a table"))?)
}

/// The path that a key of `set` stands for, under the keys of the tables around it.
pub(crate) fn set_keys(outer: &[String], key: &str) -> Result<Vec<String>, Problem> {
    if outer.is_empty() { path::split(key) } else { Ok([outer, &[key.to_owned()]].concat()) }
}

pub(crate) fn set_twice(field: &Field) -> Problem {
    Problem::new(format!("`{}` is set twice, under two spellings", field.name())).fix("keep one of the two")
}
