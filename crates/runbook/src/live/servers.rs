//! The recorded servers: their catalogs, the names that are free on them, and the scripts that run on them.

use std::collections::BTreeSet;

use pghorizon_paste::existing::{Catalog, Definition, Gap, Record, Records, definitions_sql};
use pghorizon_paste::export::{Plan, Stage, Step, literal, slot_name};
use pghorizon_paste::words::list;
use pghorizon_scenario::limits::RECORD_BYTES;
use pghorizon_scenario::units::show_size;
use pghorizon_scenario::{Scenario, Section};
use pghorizon_sim::Model;

use crate::Refusal;
use crate::script::{Blanks, array, identity, joined, same_system, script};

pub(super) const ALL_KINDS: &[&str] = &["table", "publication", "published", "subscription"];
pub(super) const PUBLISHED_KINDS: &[&str] = &["table", "publication", "published"];
/// What `NAMEDATALEN` leaves of a name for its stem, beside a generation, a number and a publication's number.
const LONGEST_STEM_BYTES: usize = 50;
const COLLECT: &str = "Run the collecting query (pghorizon import --query) on the publisher and the subscriber, and \
    import what it prints.";

pub(super) struct Servers<'a> {
    pub(super) scenario: &'a Scenario,
    pub(super) model: &'a Model,
    pub(super) records: &'a Records,
    /// Of publications, subscriptions and slots, on any of the servers or in the plan.
    taken: BTreeSet<String>,
}

impl<'a> Servers<'a> {
    pub(super) fn new(scenario: &'a Scenario, records: &'a Records) -> Result<Self, Refusal> {
        let with = |gap| list(records.all(Section::Node).filter(|(_, it)| it.gap == Some(gap)).map(|(name, _)| name));
        let (older, too_large) = (with(Gap::OlderQuery), with(Gap::TooLarge));
        let catalogs: Vec<_> = records.all(Section::Node).filter_map(|(_, it)| it.catalog.as_ref()).collect();
        if !older.is_empty() {
            return Err(format!(
                "The samples of {older} are from an older collecting query, which misses column lists, replica \
                 identities, partitions and subscription options. {COLLECT}"
            )
            .into());
        } else if !too_large.is_empty() {
            return Err(format!(
                "The definitions on {too_large} are more than a scenario can record: the limit is {}. Make the change \
                 by hand.",
                show_size(RECORD_BYTES.max as f64)
            )
            .into());
        } else if catalogs.is_empty() {
            return Err(format!(
                "The scenario describes live servers, but the text that it was imported from does not show all their \
                 row filters, column lists, replica identities and subscription options. {COLLECT}"
            )
            .into());
        }
        let names = catalogs.iter().flat_map(|it| {
            let defined = it.publications.iter().map(|it| &it.name).chain(it.subscriptions.iter().map(|it| &it.name));
            defined.chain(&it.server.slots).cloned()
        });
        Ok(Self { scenario, model: scenario.model(), records, taken: names.collect() })
    }

    pub(super) fn name(&self, node: usize) -> &'a str {
        &self.model.nodes[node].name
    }

    pub(super) fn record(&self, node: usize) -> Option<&'a Record> {
        self.records.get(Section::Node, self.name(node))
    }

    /// The error says why nothing can be changed on the node.
    pub(super) fn catalog(&self, node: usize) -> Result<&'a Catalog, String> {
        let (name, planned) = (self.name(node), self.model.nodes[node].settings.version);
        match self.record(node).and_then(|it| it.catalog.as_ref()) {
            None => {
                Err(format!("The change needs the definitions on server {name}, which was not collected. {COLLECT}"))
            }
            Some(catalog) if catalog.server.version != planned => Err(format!(
                "Server {name} runs PostgreSQL {}, but the scenario has {planned}. Upgrade it first, then collect and \
                 import again.",
                catalog.server.version
            )),
            Some(catalog) => Ok(catalog),
        }
    }

    /// Names for the subscriptions of a split. They are free for slots, and with `_p` and a number for publications.
    pub(super) fn claim(&mut self, name: &str, parts: usize) -> Vec<String> {
        let stem =
            if parts == 1 && name.len() < 60 { name } else { &name[..name.floor_char_boundary(LONGEST_STEM_BYTES)] };
        let is_free = |name: &String| {
            let is_kin = |taken: &String| {
                taken.strip_prefix(name).and_then(|it| it.strip_prefix("_p")).is_some_and(|it| it.parse::<u8>().is_ok())
            };
            !self.taken.iter().any(|taken| taken == name || *taken == slot_name(name) || is_kin(taken))
        };
        let generation = |number: usize| -> Vec<String> {
            let stem = if number == 1 {
                stem.to_owned()
            } else {
                format!("{}_v{number}", &stem[..stem.floor_char_boundary(LONGEST_STEM_BYTES)])
            };
            (0..parts).map(|part| if parts == 1 { stem.clone() } else { format!("{stem}_{part}") }).collect()
        };
        let names = (1..).map(generation).find(|names| names.iter().all(is_free)).unwrap_or_default();
        self.taken.extend(names.iter().flat_map(|name| [name.clone(), slot_name(name)]));
        names
    }

    /// Stops if the node's definitions of these kinds, other than the runbook's own, are not the recorded ones.
    pub(super) fn unchanged(&self, node: usize, own_names: &[String], kinds: &[&str]) -> String {
        let text = |it: Definition| literal(&serde_json::to_string(&it).unwrap_or_default());
        let recorded = self.catalog(node).into_iter().flat_map(Catalog::definitions).map(text);
        let blanks = Blanks::default()
            .with("definitions", format!("SELECT * FROM ({}) every", definitions_sql().replace('\n', "\n    ")));
        let blanks = blanks.with("recorded", joined(recorded, ",\n    ")).with("kinds", array(kinds));
        blanks.with("own_names", array(own_names)).fill(include_str!("sql/unchanged.sql"))
    }

    /// An SQL condition that holds in the node's database and, for a standby, anywhere in a copy of it.
    pub(super) fn identity(&self, node: usize, is_standby: bool) -> String {
        let server = self.catalog(node).map(|it| it.server.clone()).unwrap_or_default();
        if is_standby { same_system(&server) + " AND pg_is_in_recovery()" } else { identity(&server) }
    }

    pub(super) fn push<'p>(
        &self,
        plan: &'p mut Plan,
        node: usize,
        stage: Stage,
        instruction: &str,
        body: &str,
    ) -> &'p mut Step {
        let name = self.name(node);
        plan.push(name, stage, instruction, script(name, &self.identity(node, false), body))
    }
}
