//! A scenario's values, each checked alone, with the line that it came from.

use pghorizon_sim::order::sort_by;

use crate::fields::{Choice, Key, Names, Text, Typed, Verb, event, workload};
use crate::problem::excerpt;
use crate::{Field, Problem, Section, Value, path};

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub field: &'static Field,
    /// The table that a field's `*` stands for.
    pub table: Option<String>,
    pub value: Value,
    /// `None` for a default that follows from other values.
    pub line: Option<usize>,
}

/// One change that an event makes.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub section: Section,
    pub part: String,
    pub entry: Entry,
}

#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub section: Section,
    pub name: String,
    /// Its path. An event with no name has its number.
    pub keys: Vec<String>,
    pub line: Option<usize>,
    pub entries: Vec<Entry>,
    /// The groups that it names, such as an event's `outage`.
    pub groups: Vec<&'static str>,
    /// A workload's own tables.
    pub tables: Vec<Part>,
    /// An event's `set`.
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug)]
pub(crate) struct Draft {
    pub run: Part,
    pub machine: Part,
    pub nodes: Vec<Part>,
    pub standbys: Vec<Part>,
    pub workloads: Vec<Part>,
    pub subscriptions: Vec<Part>,
    /// In the file's order.
    pub events: Vec<Part>,
}

impl Entry {
    /// Its path within its part.
    pub(crate) fn keys(&self) -> Vec<String> {
        self.field
            .key
            .split('.')
            .map(|key| self.table.as_deref().filter(|_| key == "*").unwrap_or(key).into())
            .collect()
    }

    /// Whether the file gives it a value.
    pub(crate) fn is_stated(&self) -> bool {
        self.line.is_some() && self.value != Value::None
    }

    pub(crate) fn is_for(&self, key: &str, table: Option<&str>) -> bool {
        self.field.key == key && self.table.as_deref() == table
    }
}

impl Change {
    pub(crate) fn path(&self) -> String {
        format!("{}.{}", path::join(&[self.section.key(), &self.part]), path::join(&self.entry.keys()))
    }
}

impl Part {
    pub(crate) fn new(section: Section, keys: Vec<String>, line: Option<usize>) -> Self {
        let name = keys.last().cloned().unwrap_or_default();
        Self { section, name, keys, line, entries: vec![], groups: vec![], tables: vec![], changes: vec![] }
    }

    /// By the field's key, for code that goes through all fields. Other code has a [`Key`].
    pub(crate) fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.field.key == key)
    }

    /// Whether the file gives the field a value.
    pub(crate) fn states<T>(&self, key: Key<T>) -> bool {
        self.entry(key.name).is_some_and(Entry::is_stated)
    }

    /// The value given, or else the default.
    pub(crate) fn value<T>(&self, key: Key<T>) -> &Value {
        let field = || self.section.field(key.name).expect("a part is asked only for keys of its section");
        self.entry(key.name).map_or_else(|| &field().default_value, |entry| &entry.value)
    }

    pub(crate) fn get<T: Typed>(&self, key: Key<T>) -> T {
        T::from_value(self.value(key))
    }

    /// Unlike a comparison with [`Self::get`], false for every choice where the value was refused.
    pub(crate) fn is<T: Choice>(&self, key: Key<T>, choice: T) -> bool {
        self.value(key).text() == choice.word()
    }

    /// Empty where it is unset.
    pub(crate) fn text(&self, key: Key<Text>) -> &str {
        self.value(key).text()
    }

    pub(crate) fn names(&self, key: Key<Names>) -> &[String] {
        self.value(key).list()
    }

    /// What an event does besides `set`, in the file's order.
    pub(crate) fn verbs(&self) -> impl Iterator<Item = Verb> {
        self.groups.iter().filter_map(|group| Verb::from_word(group))
    }

    /// Replaces a value, and clears its rival.
    pub(crate) fn put(&mut self, entry: Entry) {
        let rival = entry.field.rival.filter(|_| entry.value != Value::None);
        self.entries.retain(|old| !old.is_for(entry.field.key, entry.table.as_deref()) && Some(old.field.key) != rival);
        self.entries.push(entry);
    }

    /// Gives an unset field a default that follows from other values.
    pub(crate) fn imply<T>(&mut self, key: Key<T>, value: Value) {
        if let Some(field) = self.section.field(key.name).filter(|_| self.entry(key.name).is_none()) {
            self.entries.push(Entry { field, table: None, value, line: None });
        }
    }

    pub(crate) fn path(&self, key: &str) -> String {
        match (path::join(&self.keys), key) {
            (own, "") => own,
            (own, key) if own.is_empty() => key.to_owned(),
            (own, key) => format!("{own}.{key}"),
        }
    }

    /// Places a problem at a field, or at the part where the field is not written.
    pub(crate) fn locate(&self, key: &str, problem: Problem) -> Problem {
        problem.at(self.entry(key).and_then(|entry| entry.line).or(self.line), self.path(key))
    }
}

impl Draft {
    /// Ties keep the file's order.
    pub(crate) fn events_in_time_order(&self) -> Vec<&Part> {
        let mut ordered: Vec<&Part> = self.events.iter().collect();
        sort_by(&mut ordered, |a, b| a.get(event::AT).total_cmp(&b.get(event::AT)));
        ordered
    }

    pub(crate) fn parts(&self, section: Section) -> &[Part] {
        match section {
            Section::Run => std::slice::from_ref(&self.run),
            Section::Machine => std::slice::from_ref(&self.machine),
            Section::Node => &self.nodes,
            Section::Standby => &self.standbys,
            Section::Workload => &self.workloads,
            Section::Table => &[],
            Section::Subscription => &self.subscriptions,
            Section::Event => &self.events,
        }
    }

    pub(crate) fn index(&self, section: Section, name: &str) -> Option<usize> {
        let parts = self.parts(section);
        let number = name.parse::<usize>().ok().filter(|n| section == Section::Event && (1..=parts.len()).contains(n));
        number.map(|number| number - 1).or_else(|| parts.iter().position(|part| part.name == name))
    }

    pub(crate) fn part(&self, section: Section, name: &str) -> Option<&Part> {
        self.index(section, name).map(|index| &self.parts(section)[index])
    }

    /// The workload that defines the tables which the named one uses.
    pub(crate) fn table_owner(&self, name: &str) -> Option<&Part> {
        let part = self.part(Section::Workload, name)?;
        if part.states(workload::TABLES_OF) {
            self.part(Section::Workload, part.text(workload::TABLES_OF))
        } else {
            Some(part)
        }
    }

    /// Says that no part of these sections has the name, and what might be meant.
    pub(crate) fn missing(&self, sections: &[Section], name: &str) -> Problem {
        let wanted = sections.iter().map(|section| section.key()).collect::<Vec<_>>().join(" or ");
        let shown = excerpt(name);
        let names = || sections.iter().flat_map(|section| self.parts(*section)).map(|part| part.name.as_str());
        match Section::PARTS.iter().find(|section| self.part(**section, name).is_some()) {
            Some(other) => Problem::new(format!("`{shown}` is a {}, and this needs a {wanted}", other.key())),
            None => Problem::new(format!("there is no {wanted} named `{shown}`")),
        }
        .fix(format!("add the {} first", sections[0].key()))
        .choose(name, names())
    }
}
