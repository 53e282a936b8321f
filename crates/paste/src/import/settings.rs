//! Settings, each on the server where it has its effect.

use std::collections::BTreeMap;

use pghorizon_scenario::path::Path;
use pghorizon_scenario::{Field, Section, Setting};

use super::{Edit, Importer};
use crate::export::Layout;
use crate::read::DIAGNOSED;
use crate::reading::{RemarkKind, Role, Server};
use crate::words::list;

impl Importer<'_> {
    pub(super) fn apply_settings(&mut self) {
        self.apply_some(&|server, name, _| !is_exported_limit(server, name) && !DIAGNOSED.contains(&name));
    }

    /// The limits that an export sized are left out, so that they go on growing with the scenario. They depend on all
    /// the rest of it, so they come last.
    pub(super) fn apply_exported_limits(&mut self) {
        if self.reading.servers.iter().any(|server| server.is_exported) {
            let scenario = self.scenario();
            let layout = Layout::new(&scenario);
            self.apply_some(&|server, name, value| {
                let node = layout.model.nodes.iter().position(|node| Some(&node.name) == server.name.as_ref());
                let is_sized =
                    |node| layout.pools(node).iter().any(|pool| pool.name == name && pool.size.to_string() == value);
                is_exported_limit(server, name) && !node.is_some_and(is_sized)
            });
        }
    }

    fn apply_some(&mut self, is_wanted: &dyn Fn(&Server, &str, &str) -> bool) {
        self.scenario();
        let mut edits: BTreeMap<(Section, String), Edit> = BTreeMap::new();
        for (index, server) in self.reading.servers.iter().enumerate() {
            let known = self.known_place(index);
            let mut guessed: BTreeMap<String, Vec<&str>> = BTreeMap::new();
            let mut misplaced = Vec::new();

            for (&name, setting) in server.settings.iter().filter(|(name, it)| is_wanted(server, name, &it.setting)) {
                let place = known.clone().or_else(|| self.likely_place(server, name));
                let Some((field, part)) = place.and_then(|(section, part)| Some((field_of(section, name)?, part)))
                else {
                    misplaced.extend((!server.is_exported).then_some(name));
                    continue;
                };
                guessed.entry(part.clone()).or_default().push(name);
                let edit = edits.entry((field.section, part.clone())).or_insert_with(|| Edit::of(field.section, &part));
                let value = field.parse(&setting.setting).map(|value| field.spell(&value));
                edit.set(field.key, value.unwrap_or_else(|_| setting.setting.clone()));
            }
            for (part, names) in guessed.into_iter().filter(|_| known.is_none()) {
                self.assume(format!(
                    "These settings are assumed to belong to server {part}, where they have their effect: {}.",
                    list(names)
                ));
            }
            if !misplaced.is_empty() {
                self.remark(
                    RemarkKind::Ignored,
                    format!("Settings that have no modelled effect on this server: {}.", list(misplaced)),
                );
            }
        }
        for edit in edits.into_values() {
            edit.values
                .into_iter()
                .for_each(|value| self.apply(&Edit { part: edit.part.clone(), values: vec![value] }));
        }
    }

    fn known_place(&self, server: usize) -> Option<(Section, String)> {
        let name = self
            .places
            .nodes
            .get(&server)
            .or(self.places.standbys.get(&server))
            .map(String::as_str)
            .or(self.target.server)?;
        let is_standby = self.scenario.is_set(&Path::of(Section::Standby, name).field("of"));
        Some((if is_standby { Section::Standby } else { Section::Node }, name.to_owned()))
    }

    fn likely_place(&mut self, server: &Server, name: &str) -> Option<(Section, String)> {
        let has = |section: Section, name: &str| field_of(section, name).is_some();
        let is_standbys = |name: &str| has(Section::Standby, name) && !has(Section::Node, name);
        // A whole list of a primary's settings has the standby's too, at their defaults.
        let has_effect = server.setting("hot_standby_feedback") == Some("on")
            || server.setting("recovery_min_apply_delay").is_some_and(|ms| ms != "0");
        let is_on_purpose = server.settings.keys().any(|name| is_standbys(name))
            && server.settings.keys().all(|name| has(Section::Standby, name));
        if has(Section::Standby, name) && (has_effect || is_on_purpose) {
            return Some((Section::Standby, self.standby_at(0, None, None)));
        }
        let is_publishers = Setting::find(name).is_some_and(Setting::is_for_publishers);
        let role = if is_publishers { Role::Publisher } else { Role::Subscriber };
        (!is_standbys(name)).then(|| (Section::Node, self.usual_node(role)))
    }
}

fn field_of(section: Section, setting: &str) -> Option<&'static Field> {
    Setting::find(setting)?.field(section)
}

fn is_exported_limit(server: &Server, name: &str) -> bool {
    server.is_exported && Setting::find(name).is_some_and(Setting::is_pool)
}
