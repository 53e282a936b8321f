//! What differs between a subscription of the scenario and the real ones that it stands for.

use std::collections::{BTreeMap, BTreeSet};

use pghorizon_paste::existing::{Catalog, Record, Subscription};
use pghorizon_paste::export::{commit_level, milliseconds, streaming};
use pghorizon_paste::words::list;
use pghorizon_scenario::Section;
use pghorizon_sim::model;

use super::parts::{self, Part, Placed};
use super::servers::Servers;
use crate::Refusal;

pub(super) const RETAIN: &str = "retain_dead_tuples";

pub(super) struct Change<'a> {
    /// Its place among the model's subscriptions.
    pub(super) index: usize,
    pub(super) planned: &'a model::Subscription,
    pub(super) record: &'a Record,
    pub(super) subscriber: &'a Catalog,
    /// Never empty.
    pub(super) old: Vec<&'a Subscription>,
    /// The options that differ, as `ALTER SUBSCRIPTION` takes them.
    pub(super) options: BTreeMap<&'static str, String>,
    /// `None` where that stays as it is.
    pub(super) enabled: Option<bool>,
    /// The subscriptions that take over. Empty where altering the old ones will do.
    pub(super) parts: Vec<Part>,
    pub(super) tables: Vec<Placed<'a>>,
}

impl<'a> Change<'a> {
    pub(super) fn all(servers: &mut Servers<'a>) -> Result<Vec<Self>, Refusal> {
        let (mut changes, mut reasons) = (Vec::new(), Vec::new());
        for index in 0..servers.model.subscriptions.len() {
            match Self::of(servers, index) {
                Ok(change) => changes.extend(change),
                Err(refusal) => reasons.extend(refusal.0),
            }
        }
        let mut seen = BTreeSet::new();
        let old = changes.iter().flat_map(|change| change.old_names().map(|name| (change.planned.to, name)));
        reasons.extend(old.filter(|&old| !seen.insert(old)).map(|(_, name)| {
            format!(
                "Two subscriptions of the scenario stand for the real subscription {name}, so its rows would \
                arrive twice. Import the servers again."
            )
        }));
        reasons.dedup();
        Refusal::unless_empty(reasons).map(|()| changes)
    }

    fn of(servers: &mut Servers<'a>, index: usize) -> Result<Option<Self>, Refusal> {
        let planned = &servers.model.subscriptions[index];
        let name = &planned.name;
        let record = servers.records.get(Section::Subscription, name).ok_or_else(|| {
            format!(
                "Subscription {name} is not on the servers, and a scenario does not say which of their tables, columns \
                 and rows it may send. Create it by hand, or remove it from the scenario."
            )
        })?;
        let now = Record::subscription_values(servers.scenario, index);
        let differs = |key: &str| record.values.get(key) != now.get(key);
        let is_resplit = differs("split") || planned.split.parts > 1 && differs("split_by");
        let options: BTreeMap<_, _> = options(planned).into_iter().filter(|(key, _)| differs(key)).collect();
        let enabled = differs("enabled").then_some(planned.settings.enabled);
        if !is_resplit && options.is_empty() && enabled.is_none() {
            return Ok(None);
        }
        if servers.model.nodes[planned.to].is_consumer {
            return Err(format!(
                "Subscription {name} is read by a program that is not PostgreSQL. Make the change in that program."
            )
            .into());
        }
        let subscriber = servers.catalog(planned.to)?;
        let old: Option<Vec<_>> = record.subscriptions.iter().map(|name| subscriber.subscription(name)).collect();
        let old = old.filter(|old| !old.is_empty()).ok_or_else(|| {
            format!(
                "Subscription {name} was not collected on server {}. Import the servers again.",
                servers.name(planned.to)
            )
        })?;
        let mut change =
            Self { index, planned, record, subscriber, old, options, enabled, parts: Vec::new(), tables: Vec::new() };
        Refusal::unless_empty(change.faults_of_options(servers))?;
        if is_resplit {
            let publisher = servers.catalog(planned.from)?;
            Refusal::unless_empty(change.faults_of_hand_over(servers, publisher))?;
            change.tables = parts::place(servers.model, planned, &change.old, publisher)?;
            change.parts = parts::divide(&change.tables, planned.split.parts, |count| servers.claim(name, count));
        }
        Ok(Some(change))
    }

    pub(super) fn old_names(&self) -> impl Iterator<Item = &'a str> + Clone {
        self.old.iter().map(|it| it.name.as_str())
    }

    pub(super) fn old_publications(&self) -> BTreeSet<&'a str> {
        parts::publications_of(&self.old)
    }

    /// Several subscriptions stand at different positions, so a mark in the WAL must stop them at one.
    pub(super) fn needs_mark(&self) -> bool {
        self.old.len() > 1
    }

    pub(super) fn turns_retention_on(&self) -> bool {
        self.options.contains_key(RETAIN) && self.planned.settings.retain_dead_tuples
    }

    fn faults_of_options(&self, servers: &Servers) -> Vec<String> {
        let (name, settings) = (&self.planned.name, &self.planned.settings);
        let lacking = self.options.keys().filter(|key| !self.old[0].options.contains_key(**key));
        let mut faults: Vec<_> = lacking
            .map(|key| {
                format!(
                    "The subscriber of subscription {name} runs a PostgreSQL version that is too old \
                for the option {key}."
                )
            })
            .collect();
        if self.turns_retention_on() {
            faults.extend(
                servers
                    .record(self.planned.from)
                    .filter(|it| it.catalog.is_some())
                    .and_then(|_| servers.catalog(self.planned.from).err()),
            );
        }
        if settings.retain_dead_tuples && !settings.enabled && (self.turns_retention_on() || self.enabled.is_some()) {
            faults.push(format!(
                "Subscription {name} would be disabled with retain_dead_tuples on, which stops all cleanup of dead \
                 rows on its subscriber. Enable it, or turn retain_dead_tuples off."
            ));
        }
        if self.enabled == Some(false) {
            faults.extend(self.is_synchronous(servers));
        }
        faults
    }

    fn faults_of_hand_over(&self, servers: &Servers, publisher: &Catalog) -> Vec<String> {
        let mut faults: Vec<_> = self.is_synchronous(servers).into_iter().collect();
        let from = servers.name(self.planned.from);
        for old in &self.old {
            let has_slot = old.slot.as_ref().is_some_and(|slot| publisher.server.slots.contains(slot));
            let states = [
                (
                    old.disabled || !self.planned.settings.enabled,
                    "is disabled, and only a running subscription can hand over to new ones. Enable it".to_owned(),
                ),
                (old.is_copying, "is still copying tables. Let it finish".to_owned()),
                (old.skips, "has a SKIP pending. Let it pass that transaction".to_owned()),
                (old.has_foreign_server, "connects through a foreign server. Give it a connection string".to_owned()),
                (!has_slot, format!("has no slot on server {from}. Make sure that you have the right publisher")),
            ];
            let found = states.into_iter().filter(|(applies, _)| *applies);
            faults.extend(
                found.map(|(_, fault)| format!("Subscription {} {fault}, then collect and import again.", old.name)),
            );
            let first = self.old[0];
            let unlike = old.options.iter().filter(|(key, value)| first.options.get(*key) != Some(value));
            let unlike = unlike.map(|(key, _)| key.as_str()).filter(|key| !self.options.contains_key(key));
            let unlike = list(unlike.chain((old.owner != first.owner).then_some("their owner")));
            if !unlike.is_empty() {
                faults.push(format!(
                    "Subscriptions {} and {} differ in {unlike}, so the new subscriptions cannot match both. Make them \
                     the same, then collect and import again.",
                    first.name, old.name
                ));
            }
        }
        for name in self.old_publications() {
            match publisher.publication(name) {
                None => faults.push(format!(
                    "Publication {name} is not on server {from}. Run the collecting query in the database that has it."
                )),
                Some(publication) if publication.all_tables && self.needs_mark() => faults.push(format!(
                    "Publication {name} is FOR ALL TABLES, so the subscriptions of {} are not one split.",
                    self.planned.name
                )),
                Some(_) => {}
            }
        }
        faults
    }

    fn is_synchronous(&self, servers: &Servers) -> Option<String> {
        let names = servers.record(self.planned.from)?.values.get("synchronous_standby_names")?.to_lowercase();
        let is_named = |name: &&str| {
            names.contains(&format!("\"{}\"", name.to_lowercase()))
                || names.split([' ', ',', '(', ')']).any(|word| word == "*" || word == name.to_lowercase())
        };
        let name = self.old_names().find(is_named)?;
        Some(format!(
            "synchronous_standby_names on server {} includes subscription {name}, so commits there would hang once it \
             stops. Take it out of that setting, collect and import again, and name the new subscriptions there \
             afterwards.",
            servers.name(self.planned.from)
        ))
    }
}

/// Those that a scenario can set.
fn options(planned: &model::Subscription) -> [(&'static str, String); 6] {
    let settings = &planned.settings;
    [
        ("streaming", streaming(settings.streaming).to_owned()),
        ("origin", if planned.local_origin_only { "none" } else { "any" }.to_owned()),
        ("synchronous_commit", commit_level(settings.synchronous_commit).to_owned()),
        ("disable_on_error", settings.disable_on_error.to_string()),
        (RETAIN, settings.retain_dead_tuples.to_string()),
        ("max_retention_duration", milliseconds(settings.max_retention_duration_s).to_string()),
    ]
}
