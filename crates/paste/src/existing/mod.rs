//! What exists on real servers. An import records it in the scenario, under each part's `existing`, and the export
//! goes from there to what the scenario plans.

mod catalog;
mod key;

use std::collections::BTreeMap;

use pghorizon_scenario::path::{self, Path};
use pghorizon_scenario::{Scenario, Section, quote};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::catalog::{
    Catalog, Definition, Name, Publication, Published, Server, Subscription, Table, definitions_sql,
};
pub use self::key::{SplitKey, Unfilterable};

/// The keys of a subscription that an import takes from the servers.
pub const SUBSCRIPTION_KEYS: [&str; 11] = [
    "split",
    "split_by",
    "enabled",
    "streaming",
    "origin",
    "synchronous_commit",
    "disable_on_error",
    "retain_dead_tuples",
    "max_retention_duration",
    "row_filter",
    "copy_data",
];

/// The record of one node, standby or subscription.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Record {
    pub gap: Option<Gap>,
    /// By key: a server's settings that are not at their defaults, or what the scenario said of a subscription.
    pub values: BTreeMap<String, String>,
    /// The real ones that a subscription of the scenario stands for.
    pub subscriptions: Vec<String>,
    /// That of a node.
    pub catalog: Option<Catalog>,
}

/// Why a node has no catalog.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    NotCollected,
    OlderQuery,
    TooLarge,
}

/// All the records of a scenario.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Records {
    node: BTreeMap<String, Part>,
    standby: BTreeMap<String, Part>,
    subscription: BTreeMap<String, Part>,
}

#[derive(Debug, Deserialize)]
struct Part {
    existing: Option<Record>,
}

impl Records {
    /// The error names the line of a record that has been damaged.
    pub fn of(scenario: &Scenario) -> Result<Self, String> {
        toml_edit::de::from_str(scenario.text()).map_err(|error| {
            let before = error.span().and_then(|span| scenario.text().get(..span.start)).unwrap_or_default();
            format!("line {}: {}", before.matches('\n').count() + 1, error.message())
        })
    }

    pub fn get(&self, section: Section, name: &str) -> Option<&Record> {
        self.parts(section).get(name)?.existing.as_ref()
    }

    pub fn all(&self, section: Section) -> impl Iterator<Item = (&String, &Record)> {
        self.parts(section).iter().filter_map(|(name, part)| Some((name, part.existing.as_ref()?)))
    }

    fn parts(&self, section: Section) -> &BTreeMap<String, Part> {
        match section {
            Section::Node => &self.node,
            Section::Standby => &self.standby,
            _ => &self.subscription,
        }
    }
}

impl Record {
    /// What a scenario now says of a subscription. `tables` counts those that it carries.
    pub fn subscription_values(scenario: &Scenario, index: usize) -> BTreeMap<String, String> {
        let (model, subscription) = (scenario.model(), &scenario.model().subscriptions[index]);
        let part = Path::of(Section::Subscription, &subscription.name);
        let tables: usize = subscription.table_sets.iter().map(|&set| model.table_sets[set].tables.len()).sum();
        let value = |key: &str| (key.to_owned(), scenario.spelled(&part.field(key)).unwrap_or_default());
        SUBSCRIPTION_KEYS.into_iter().map(value).chain([("tables".to_owned(), tables.to_string())]).collect()
    }

    /// With a line for each definition.
    pub(crate) fn to_toml(&self) -> String {
        let mut text = String::new();
        add_lines("", &serde_json::to_value(self).unwrap_or_default(), &mut text);
        text
    }
}

fn add_lines(prefix: &str, fields: &Value, text: &mut String) {
    for (key, value) in fields.as_object().into_iter().flatten() {
        match value {
            Value::Null => {}
            Value::Array(items) if items.is_empty() => {}
            Value::Object(fields) if fields.is_empty() => {}
            Value::Object(_) if key == "catalog" => add_lines("catalog.", value, text),
            Value::Array(items) if items[0].is_object() => {
                let lines: String = items.iter().map(|item| format!("  {},\n", inline(item))).collect();
                *text += &format!("{prefix}{key} = [\n{lines}]\n");
            }
            _ => *text += &format!("{prefix}{key} = {}\n", inline(value)),
        }
    }
}

/// By the scenario's own quoting, which keeps a name safe from the tidying of its file.
fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => quote(text),
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            let pairs = fields.iter().map(|(key, value)| format!("{} = {}", path::key(key), inline(value)));
            format!("{{ {} }}", pairs.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}
