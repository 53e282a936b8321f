//! Adding, renaming and removing parts, with the references to them.

use toml_edit::{Item, TableLike, Value as Toml};

use super::{Editor, document};
use crate::fields::{Script, standby, subscription, workload};
use crate::problem::{Dangling, excerpt};
use crate::scenario::Place;
use crate::value::string;
use crate::{Kind, Problem, Problems, Scenario, Section, path, quote, read};

impl Scenario {
    /// Adds the part at a path such as `node.eu` or `workload.orders.table.queue`. Keys are paths within it.
    pub fn add_part(&self, path: &str, values: &[(&str, &str)]) -> Result<Self, Problems> {
        if self.place(&path::split(path)?).is_ok() {
            return Err(taken().at(None, excerpt(path)).into());
        }
        let values = values.iter().map(|(key, value)| (format!("{path}.{key}"), *value));
        self.with_all([(path.to_owned(), "{}")].into_iter().chain(values))
    }

    /// `stem`, or else `stem2`, `stem3` and so on: the first that no part or table has.
    pub fn free_name(&self, stem: &str) -> String {
        let draft = self.draft();
        let tables = || self.model().table_sets.iter().flat_map(|set| &set.tables);
        let is_free = |name: &String| {
            Section::PARTS.iter().all(|section| draft.index(*section, name).is_none())
                && tables().all(|table| table.name != *name)
        };
        let names = (1..).map(|number| if number == 1 { stem.to_owned() } else { format!("{stem}{number}") });
        names.into_iter().find(is_free).unwrap_or_default()
    }

    /// Renames the part, table or event at a path. Every reference follows.
    pub fn rename(&self, path: &str, name: &str) -> Result<Self, Problems> {
        let keys = path::split(path)?;
        let locate = |problem: Problem| problem.at(None, excerpt(path));
        let place = self.place(&keys).map_err(locate)?;
        let (old, parent) = keys.split_last().expect("a path has a key");
        if !place.keys.is_empty() {
            return Err(
                locate(Problem::new("only a server, workload, table, subscription or event can be renamed")).into()
            );
        }
        if place.section == Section::Event {
            return self.with(&format!("{path}.name"), &quote(name));
        }
        if old == name {
            return Ok(self.clone());
        }
        read::check_name(name).map_err(locate)?;
        if self.place(&[parent, &[name.to_owned()]].concat()).is_ok() {
            return Err(locate(taken()).into());
        }
        if place.section == Section::Table && self.is_pgbench_table(&keys[1], old) {
            return Err(locate(Problem::new("pgbench's tables cannot be renamed")).into());
        }
        let mut editor = Editor::new(self);
        if let Some(parts) = document::part(&mut editor.document, parent) {
            document::rename(parts, old, name);
        }
        match place.section {
            Section::Table => editor.repoint_costs(&keys[1], old, name),
            section => editor.repoint(section, old, name),
        }
        editor.relist(place.section, old, Some(name));
        editor.finish()
    }

    /// Whether a table comes from its workload's script, and so cannot be renamed or removed.
    pub fn is_pgbench_table(&self, workload: &str, table: &str) -> bool {
        let scripted =
            self.draft().table_owner(workload).is_some_and(|owner| !owner.is(workload::SCRIPT, Script::Custom));
        scripted && ["accounts", "tellers", "branches", "history"].contains(&table)
    }
}

fn taken() -> Problem {
    Problem::new("that name is taken").fix("choose another")
}

impl Editor<'_> {
    /// Removes a part, then whatever is left referring to nothing, until the rest stands by itself.
    pub(super) fn remove_part(mut self, place: &Place) -> Result<Scenario, Problems> {
        let draft = self.scenario.draft();
        if let Some(index) =
            draft.index(Section::Event, &place.part_keys[1]).filter(|_| place.section == Section::Event)
        {
            document::retain_events(&mut self.document, |other| other != index);
            return self.finish();
        }
        let name = &place.part_keys[1];
        let servers: Vec<&str> = match place.section {
            Section::Node => {
                draft.standbys.iter().filter(|it| it.text(standby::OF) == name).map(|it| &*it.name).collect()
            }
            _ => vec![],
        };
        let goes = |workload: &crate::draft::Part| match place.section {
            Section::Workload => workload.name == *name,
            Section::Node | Section::Standby => {
                workload.text(workload::NODE) == name || servers.contains(&workload.text(workload::NODE))
            }
            _ => false,
        };
        for owner in draft.workloads.iter().filter(|workload| goes(workload)) {
            let writes = |it: &crate::draft::Part| draft.index(Section::Node, it.text(workload::NODE)).is_some();
            if let Some(heir) =
                draft.workloads.iter().find(|it| it.text(workload::TABLES_OF) == owner.name && !goes(it) && writes(it))
            {
                self.hand_over(&owner.name, &heir.name);
            }
        }
        self.relist(place.section, name, None);
        for own in
            draft.subscriptions.iter().filter(|it| place.section == Section::Node && it.text(subscription::TO) == name)
        {
            self.relist(Section::Subscription, &own.name, None);
        }
        self.unset(place.part_keys);
        loop {
            let before = self.document.to_string();
            let Err(log) = self.read() else { break };
            log.dangling.iter().for_each(|dangling| self.cut(dangling));
            self.drop_idle_events();
            if self.document.to_string() == before {
                break;
            }
        }
        self.finish()
    }

    fn cut(&mut self, Dangling { keys, element }: &Dangling) {
        let mut keys = keys.clone();
        if keys[0] == "event" {
            let named = |event: &&mut dyn TableLike| event.get("name").and_then(Item::as_str) == Some(&keys[1]);
            if let Some(index) = document::events(&mut self.document).iter().position(named) {
                keys[1] = (index + 1).to_string();
            }
        }
        let Some(element) = element else { return self.unset(&keys) };
        let item =
            keys.iter().try_fold(self.document.as_item_mut(), |item, key| item.as_table_like_mut()?.get_mut(key));
        match item.and_then(Item::as_value_mut) {
            Some(Toml::Array(names)) => {
                names.retain(|name| name_in(name) != *element);
                names.fmt();
            }
            Some(only) => *only = Toml::Array(Default::default()),
            None => {}
        }
    }

    /// Moves a workload's tables to one that shares them.
    fn hand_over(&mut self, owner: &str, heir: &str) {
        let [owner_keys, heir_keys] = [owner, heir].map(|name| ["workload".to_owned(), name.to_owned()]);
        let definition = ["script", "scale", "table"].map(|key| {
            let item = document::part(&mut self.document, &owner_keys).and_then(|table| table.get(key));
            item.map_or(vec![], |item| document::leaves(item, vec![key.to_owned()]))
        });
        self.unset(&[&heir_keys[..], &["tables_of".to_owned()]].concat());
        let tables = self.scenario.draft().part(Section::Workload, owner).map_or(&[][..], |part| &part.tables);
        for table in tables {
            document::part(&mut self.document, &[&heir_keys[..], &table.keys[2..]].concat());
        }
        for (keys, mut value) in definition.into_iter().flatten() {
            let Some((key, outer)) = keys.split_last() else { continue };
            value.decor_mut().clear();
            if let Some(table) = document::part(&mut self.document, &[&heir_keys, outer].concat()) {
                document::put(table, key, value);
            }
        }
        // Events that name the old workload are about its clients, and go with it.
        self.repoint_parts(Section::Workload, owner, heir);
    }

    fn repoint(&mut self, section: Section, old: &str, new: &str) {
        self.repoint_parts(section, old, new);
        for event in document::events(&mut self.document) {
            repoint_fields(event, Section::Event, section, old, new);
        }
        self.rewrite_changes(|keys| {
            if keys[0] == section.key() && keys[1] == old {
                keys[1] = new.to_owned();
            }
        });
    }

    fn repoint_parts(&mut self, section: Section, old: &str, new: &str) {
        for own in Section::PARTS {
            let Some(parts) = self.document.as_table_mut().get_mut(own.key()).and_then(Item::as_table_like_mut) else {
                continue;
            };
            for part in parts.iter_mut().filter_map(|(_, item)| item.as_table_like_mut()) {
                repoint_fields(part, own, section, old, new);
            }
        }
    }

    /// Follows a table's new name into `extra_row_cost`, in the subscriptions that carry it.
    fn repoint_costs(&mut self, workload: &str, old: &str, new: &str) {
        let draft = self.scenario.draft();
        let is_it = |name: &String| draft.table_owner(name).is_some_and(|owner| owner.name == workload);
        for subscription in draft.subscriptions.iter().filter(|it| it.names(subscription::WORKLOADS).iter().any(is_it))
        {
            let table = document::part(&mut self.document, &subscription.keys);
            if let Some(costs) = table.and_then(|table| table.get_mut("extra_row_cost")?.as_table_like_mut()) {
                document::rename(costs, old, new);
            }
            self.rewrite_changes(|keys| {
                if keys.starts_with(&subscription.keys) && keys[2..] == ["extra_row_cost", old] {
                    keys[3] = new.to_owned();
                }
            });
        }
    }

    /// Rewrites the paths in every event's `set`.
    fn rewrite_changes(&mut self, rewrite: impl Fn(&mut Vec<String>)) {
        for event in document::events(&mut self.document) {
            let Some(set) = event.get_mut("set").and_then(Item::as_table_like_mut) else { continue };
            document::flatten(set);
            let paths: Vec<String> = set.iter().map(|(key, _)| key.to_owned()).collect();
            for (path, keys) in paths.iter().filter_map(|path| Some((path, path::split(path).ok()?))) {
                let mut rewritten = keys.clone();
                rewrite(&mut rewritten);
                if rewritten != keys {
                    document::rename(set, path, &path::join(&rewritten));
                }
            }
        }
    }
}

/// In a part of section `own`, points the references to a part of `section` at its new name.
fn repoint_fields(part: &mut dyn TableLike, own: Section, section: Section, old: &str, new: &str) {
    let refers = |kind: &Kind| match kind {
        Kind::Reference(sections) => sections.contains(&section),
        Kind::References(target) => *target == section,
        _ => false,
    };
    for field in own.fields().iter().filter(|field| refers(&field.kind)) {
        let table: Option<&mut dyn TableLike> = match field.group() {
            Some(group) => part.get_mut(group).and_then(|item| item.as_table_like_mut().map(|table| table as _)),
            None => Some(&mut *part),
        };
        let names: Vec<&mut Toml> = match table.and_then(|table| table.get_mut(field.name())?.as_value_mut()) {
            Some(Toml::Array(list)) => {
                if list.iter().any(|name| name_in(name) == new) {
                    list.retain(|name| name_in(name) != old);
                }
                list.iter_mut().collect()
            }
            name => name.into_iter().collect(),
        };
        for name in names.into_iter().filter(|name| name_in(name) == old) {
            let decor = name.decor().clone();
            *name = string(new);
            *name.decor_mut() = decor;
        }
    }
}

/// A name such as `1` may stand in a file without quotes.
fn name_in(value: &Toml) -> String {
    crate::value::scalar(value, "a name").unwrap_or_default()
}
