//! A checked scenario, and what can be asked of it.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use pghorizon_sim::model::Table;
use pghorizon_sim::{Machine, Model};

use crate::draft::{Draft, Part};
use crate::fields::{Script, UnsetLimits, event, profile, run, subscription, workload};
use crate::problem::{Log, excerpt};
use crate::{Field, Problem, Problems, Section, Setting, Value};
use crate::{build, check, limits, path, read, syntax, tidy_text};

/// A scenario file that has passed every check. Clones share their data, and two are equal when their texts are.
#[derive(Clone)]
pub struct Scenario(Arc<Checked>);

struct Checked {
    text: String,
    draft: Draft,
    model: Model,
    notes: Vec<Problem>,
}

/// A path, split into the part that it names and the keys within that.
pub(crate) struct Place<'a> {
    pub section: Section,
    /// `None` for one of pgbench's tables that the file does not mention.
    pub part: Option<&'a Part>,
    pub part_keys: &'a [String],
    pub keys: &'a [String],
}

impl Scenario {
    /// Reads a scenario file, or finds all that is wrong with it.
    pub fn parse(text: &str) -> Result<Self, Problems> {
        // Twice the limit, since tidying may drop a carriage return from every line.
        limits::FILE_BYTES.check(text.len() / 2)?;
        Self::read(tidy_text(text)).map_err(Log::into_problems)
    }

    pub(crate) fn read(text: String) -> Result<Self, Log> {
        let mut log = Log::default();
        let draft = syntax::parse(&text, &mut log).and_then(|parsed| read::scenario(&parsed, &mut log));
        let Some(mut draft) = draft else { return Err(log) };
        check::check(&mut draft, &mut log);
        if !log.problems.is_empty() {
            return Err(log);
        }
        Ok(Self(Arc::new(Checked { text, model: build::model(&draft), draft, notes: log.notes })))
    }

    /// The file, with the user's comments and layout.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    pub fn title(&self) -> &str {
        Some(self.draft().run.text(run::TITLE)).filter(|title| !title.is_empty()).unwrap_or("Untitled scenario")
    }

    /// Empty where the file has none.
    pub fn description(&self) -> &str {
        self.draft().run.text(run::DESCRIPTION)
    }

    pub fn model(&self) -> &Model {
        &self.0.model
    }

    /// What a server would warn of, and where a value was read as something other than what was written.
    pub fn notes(&self) -> &[Problem] {
        &self.0.notes
    }

    /// The names in a section, in the order of the file and of the model. An event with no name has its number.
    pub fn names(&self, section: Section) -> Vec<&str> {
        self.draft().parts(section).iter().map(|part| part.name.as_str()).collect()
    }

    /// The tables that a workload uses, whether pgbench's, its own or another workload's.
    pub fn tables(&self, workload: &str) -> &[Table] {
        let index = self.draft().index(Section::Workload, workload);
        index.map_or(&[], |index| &self.model().table_sets[self.model().workloads[index].table_set].tables)
    }

    /// The field that a path names, or why it names none in this scenario.
    pub fn field(&self, path: &str) -> Result<&'static Field, Problem> {
        let keys = path::split(path)?;
        self.place(&keys).and_then(|place| self.field_at(&place)).map_err(|problem| problem.at(None, excerpt(path)))
    }

    /// The value at the start of the run, given or default. `None` where there is no such path, or no value.
    /// An unset worker or slot limit has no value while `limits` is `raise`.
    pub fn get(&self, path: &str) -> Option<Value> {
        let keys = path::split(path).ok()?;
        let place = self.place(&keys).ok()?;
        let field = self.field_at(&place).ok()?;
        let is_raised = || {
            self.draft().run.is(run::LIMITS, UnsetLimits::Raise)
                && Setting::find(field.name()).is_some_and(Setting::is_pool)
        };
        let value = match (self.given(&place), place.section) {
            (Some((value, _)), _) => value.clone(),
            (None, Section::Run) if field.key == run::MACHINE.name => self.draft().machine.value(profile::BASE).clone(),
            (None, Section::Machine) if field.key != profile::BASE.name => {
                let constant = Machine::CONSTANTS.iter().find(|constant| constant.name == field.key)?;
                Value::Number((constant.get)(&self.model().machine))
            }
            (None, Section::Table) => {
                let table = self.tables(&keys[1]).iter().find(|table| table.name == keys[3])?;
                build::table_value(table, field).unwrap_or_else(|| field.default_value.clone())
            }
            (None, Section::Workload) if field.key == workload::SCRIPT.name => {
                self.draft().table_owner(&keys[1])?.value(workload::SCRIPT).clone()
            }
            (None, Section::Workload) if field.key == workload::SCALE.name => {
                let owner = self.draft().table_owner(&keys[1]).filter(|it| !it.is(workload::SCRIPT, Script::Custom))?;
                owner.value(workload::SCALE).clone()
            }
            (None, Section::Node) if is_raised() || place.part.is_some_and(|it| check::lacks_setting(it, field)) => {
                Value::None
            }
            (None, Section::Event) if place.keys[0] == "set" => Value::None,
            (None, _) => field.default_value.clone(),
        };
        Some(value).filter(|value| *value != Value::None)
    }

    /// The value once the events up to a time have happened.
    pub fn get_at(&self, path: &str, t_s: f64) -> Option<Value> {
        let keys = path::split(path).ok()?;
        let Ok((section, field)) = read::changeable(&keys) else { return self.get(path) };
        let table = keys.last().map(String::as_str).filter(|_| field.key.ends_with('*'));
        let events = self.draft().events_in_time_order().into_iter().filter(|event| event.get(event::AT) <= t_s);
        let changes = events.flat_map(|event| &event.changes).filter(|it| it.section == section && it.part == keys[1]);
        let latest = changes.rev().find_map(|change| match &change.entry {
            entry if entry.is_for(field.key, table) => Some(entry.value.clone()),
            entry if Some(entry.field.key) == field.rival && entry.value != Value::None => Some(Value::None),
            _ => None,
        });
        latest.map_or_else(|| self.get(path), |value| Some(value).filter(|value| *value != Value::None))
    }

    /// [`Self::get`], spelled as [`Self::with`] takes it.
    pub fn spelled(&self, path: &str) -> Option<String> {
        Some(self.field(path).ok()?.spell(&self.get(path).unwrap_or(Value::None)))
    }

    /// The line that gives a value or starts a part; `None` where the file does not mention it.
    pub fn line(&self, path: &str) -> Option<usize> {
        let keys = path::split(path).ok()?;
        let place = self.place(&keys).ok()?;
        if place.keys.is_empty() { place.part?.line } else { self.given(&place)?.1 }
    }

    /// Whether the file gives this value, rather than leaving it to its default.
    pub fn is_set(&self, path: &str) -> bool {
        self.line(path).is_some()
    }

    /// Every path that this scenario has, set or not. Of an event, only those of its own actions.
    pub fn paths(&self) -> Vec<String> {
        let mut paths = Vec::new();
        let sections = [Section::Run, Section::Machine].into_iter().chain(Section::PARTS).chain([Section::Event]);
        for part in sections.flat_map(|section| self.draft().parts(section)) {
            paths.extend(self.own_paths(part, &part.path("")).into_iter().map(|(path, _)| path));
            if part.section == Section::Workload && !part.states(workload::TABLES_OF) {
                for table in self.tables(&part.name) {
                    let table = part.path(&path::join(&["table", &table.name]));
                    paths.extend(Section::Table.fields().iter().map(|field| format!("{table}.{}", field.key)));
                }
            }
        }
        paths
    }

    /// The paths and fields of the part at a path, without its tables. The empty path is the run and its machine.
    pub fn paths_of(&self, part: &str) -> Vec<(String, &'static Field)> {
        let Ok(keys) = path::split(part) else {
            return [self.own_paths(&self.draft().run, ""), self.own_paths(&self.draft().machine, "machine")].concat();
        };
        self.place(&keys).ok().and_then(|place| place.part).map_or(vec![], |found| self.own_paths(found, part))
    }

    fn own_paths(&self, part: &Part, own: &str) -> Vec<(String, &'static Field)> {
        let within = |key: &str| if own.is_empty() { key.to_owned() } else { format!("{own}.{key}") };
        let mut paths = Vec::new();
        for field in part.section.fields().iter().filter(|field| !check::lacks_setting(part, field)) {
            if let Some(group) = field.key.strip_suffix(".*") {
                let tables = part.names(subscription::WORKLOADS).iter().flat_map(|workload| self.tables(workload));
                let mut seen = BTreeSet::new();
                let names = tables.map(|table| table.name.as_str()).filter(|name| seen.insert(*name));
                paths.extend(names.map(|name| (within(&path::join(&[group, name])), field)));
            } else if part.section != Section::Event || field.group().is_none_or(|it| part.groups.contains(&it)) {
                paths.push((within(field.key), field));
            }
        }
        let changes = part.changes.iter().map(|it| (within(&path::join(&["set", &it.path()])), it.entry.field));
        paths.into_iter().chain(changes).collect()
    }

    pub(crate) fn draft(&self) -> &Draft {
        &self.0.draft
    }

    pub(crate) fn place<'a>(&'a self, keys: &'a [String]) -> Result<Place<'a>, Problem> {
        let draft = self.draft();
        let place = |section, part, depth| Place { section, part, part_keys: &keys[..depth], keys: &keys[depth..] };
        let section = Section::PARTS.into_iter().chain([Section::Event]).find(|section| section.key() == keys[0]);
        let Some(section) = section.filter(|_| keys.len() > 1) else {
            return Ok(match keys {
                [machine, _, ..] if machine == "machine" => place(Section::Machine, Some(&draft.machine), 1),
                _ => place(Section::Run, Some(&draft.run), 0),
            });
        };
        let part = draft.part(section, &keys[1]).ok_or_else(|| draft.missing(&[section], &keys[1]))?;
        match keys {
            [_, workload, table, name, ..] if section == Section::Workload && table == "table" => {
                let names = || self.tables(workload).iter().map(|table| table.name.as_str());
                if !names().any(|known| known == name) {
                    let problem = Problem::new(format!("`{workload}` has no table named `{}`", excerpt(name)));
                    return Err(problem.choose(name, names()));
                }
                Ok(place(Section::Table, part.tables.iter().find(|table| table.name == *name), 4))
            }
            _ => Ok(place(section, Some(part), 2)),
        }
    }

    pub(crate) fn field_at(&self, place: &Place) -> Result<&'static Field, Problem> {
        match place.set_target() {
            Some(target) => read::changeable(&target?).map(|(_, field)| field),
            None => place.section.find(place.keys).ok_or_else(|| read::unknown_key(place.section, place.keys)),
        }
    }

    /// The value and line of an entry.
    fn given<'a>(&self, place: &Place<'a>) -> Option<(&'a Value, Option<usize>)> {
        let field = self.field_at(place).ok()?;
        let target = place.set_target().transpose().ok()?;
        let table = target.as_deref().unwrap_or(place.keys).last().filter(|_| field.key.ends_with('*'));
        let is_wanted = |entry: &&crate::draft::Entry| entry.is_for(field.key, table.map(String::as_str));
        let entry = match &target {
            Some(target) => {
                let own = place.part?.changes.iter().filter(|it| it.section == field.section && it.part == target[1]);
                own.map(|change| &change.entry).find(is_wanted)
            }
            None => place.part?.entries.iter().find(is_wanted),
        };
        entry.map(|entry| (&entry.value, entry.line))
    }
}

impl Place<'_> {
    /// The path that an event changes, where this is a place in its `set`.
    pub(crate) fn set_target(&self) -> Option<Result<Vec<String>, Problem>> {
        match self.keys {
            [set, first, rest @ ..] if self.section == Section::Event && set == "set" => {
                Some(path::split(first).map(|keys| [&keys, rest].concat()))
            }
            _ => None,
        }
    }
}

impl PartialEq for Scenario {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.text() == other.text()
    }
}

impl Eq for Scenario {}

impl fmt::Debug for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Scenario").field(&self.text()).finish()
    }
}
