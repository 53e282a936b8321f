//! Records in the scenario what exists on the servers, or that the paste does not show enough of it.

use std::collections::BTreeMap;

use pghorizon_scenario::path::Path;
use pghorizon_scenario::{Scenario, Section, Setting};

use super::Importer;
use super::feeds::Feed;
use crate::existing::{Gap, Record, Records};
use crate::reading::{RemarkKind, Server};

impl Importer<'_> {
    pub(super) fn record(&mut self, feeds: &[Feed]) {
        let scenario = self.scenario();
        if !self.shows_live_servers(feeds) {
            return;
        }
        let mut records = self.records(&scenario, feeds);
        let write = |records: &[(Path, Record)]| {
            scenario.with_existing(&records.iter().map(|(part, it)| (part.clone(), it.to_toml())).collect::<Vec<_>>())
        };
        let written = write(&records).or_else(|problems| {
            let message =
                format!("The servers' definitions are left out, so the scenario cannot be exported: {}.", problems[0]);
            self.remark(RemarkKind::Warning, message);
            for (_, record) in records.iter_mut().filter(|(_, it)| it.catalog.is_some()) {
                *record = Record { gap: Some(Gap::TooLarge), ..Record::default() };
            }
            write(&records)
        });
        match written {
            Ok(scenario) => self.scenario = scenario,
            Err(problems) => self.remark(
                RemarkKind::Refused,
                format!("The servers' current state is not recorded in the scenario: {}.", problems[0]),
            ),
        }
    }

    /// SQL alone may describe servers that are yet to be built. But if it withholds rows, columns or actions that an
    /// exported set-up would publish, the servers count as live.
    fn shows_live_servers(&self, feeds: &[Feed]) -> bool {
        let withholds = |feed: &Feed| {
            let is_filtered = feed.parts.len() == 1 && feed.parts[0].filters().next().is_some();
            is_filtered || feed.publications().any(|it| !it.columns.is_empty() || it.publish.len() < 4)
        };
        let reading = self.reading;
        reading.servers.iter().any(|it| it.collected_at_s.is_some())
            || !reading.feeds.is_empty()
            || feeds.iter().any(withholds)
    }

    /// Only the collecting query replaces a record that the scenario has.
    fn records(&self, scenario: &Scenario, feeds: &[Feed]) -> Vec<(Path, Record)> {
        let (model, earlier) = (scenario.model(), Records::of(scenario).unwrap_or_default());
        let collected = |places: &BTreeMap<usize, String>, name: &str| {
            let servers = places.iter().filter(|(_, part)| *part == name).map(|(&it, _)| &self.reading.servers[it]);
            servers.into_iter().find(|server| server.collected_at_s.is_some())
        };
        let mut records = Vec::new();
        let mut add = |section, name: &str, is_collected: bool, record| {
            if is_collected || earlier.get(section, name).is_none() {
                records.push((Path::of(section, name), record));
            }
        };
        for node in &model.nodes {
            let server = collected(&self.places.nodes, &node.name);
            let record = match server {
                Some(server) if server.catalog.is_some() => of_node(server),
                Some(_) => Record { gap: Some(Gap::OlderQuery), ..Record::default() },
                None => Record { gap: Some(Gap::NotCollected), ..Record::default() },
            };
            add(Section::Node, &node.name, server.is_some(), record);
        }
        for standby in &model.standbys {
            let server = collected(&self.places.standbys, &standby.name);
            let value = |it: &Setting| Some((it.name().to_owned(), it.on_standby(&standby.settings)?));
            let inferred = || Record { values: Setting::all().iter().filter_map(value).collect(), ..Record::default() };
            let mut record = server.map_or_else(inferred, settings);
            record.values.insert("slot".to_owned(), standby.slot.to_string());
            add(Section::Standby, &standby.name, server.is_some(), record);
        }
        for feed in feeds {
            let Some(index) = model.subscriptions.iter().position(|it| it.name == feed.name) else { continue };
            let record = Record {
                subscriptions: feed.parts.iter().map(|part| part.subscription.name.clone()).collect(),
                values: Record::subscription_values(scenario, index),
                ..Record::default()
            };
            add(Section::Subscription, &feed.name, collected(&self.places.nodes, &feed.to).is_some(), record);
        }
        records
    }
}

/// A paste that has lost the row which says whose definitions they are counts as not collected.
pub(super) fn of_node(server: &Server) -> Record {
    let catalog = server.catalog.clone().filter(|it| !it.server.system.is_empty());
    Record { gap: catalog.is_none().then_some(Gap::NotCollected), catalog, ..settings(server) }
}

fn settings(server: &Server) -> Record {
    let values = server.settings.iter().map(|(name, it)| ((*name).to_owned(), it.setting.clone()));
    Record { values: values.collect(), ..Record::default() }
}
