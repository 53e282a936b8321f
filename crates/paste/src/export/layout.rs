//! The names that a scenario's parts have on real servers.

use std::collections::BTreeSet;

use pghorizon_scenario::path::Path;
use pghorizon_scenario::{Scenario, Section, Value};
use pghorizon_sim::Model;
use pghorizon_sim::model::{Script, Server, TableSet};

use super::quote::{identifier, slot_name};

/// `NAMEDATALEN - 1`.
const MAX_NAME_BYTES: usize = 63;
const PGBENCH_KEYS: [&str; 4] = ["aid", "tid", "bid", "tid"];

pub struct Layout<'a> {
    pub scenario: &'a Scenario,
    pub model: &'a Model,
    /// By node.
    pub versions: Vec<u32>,
    pub patches: Vec<Vec<String>>,
    /// By table set, with each of a table's `count` identical tables on its own.
    pub relations: Vec<Vec<Relation>>,
    /// By subscription.
    pub parts: Vec<Vec<Part>>,
    /// By standby.
    pub standby_slots: Vec<String>,
}

pub struct Relation {
    pub schema: Option<String>,
    pub name: String,
    /// The column that a split filters on.
    pub key: String,
    /// Which of its set's tables it is.
    pub table: usize,
}

/// One real subscription, and the publication of the same name.
pub struct Part {
    pub name: String,
    pub slot: String,
}

impl Relation {
    pub fn sql(&self) -> String {
        let schema = self.schema.as_deref().map_or(String::new(), |schema| identifier(schema) + ".");
        schema + &identifier(&self.name)
    }
}

impl<'a> Layout<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        let model = scenario.model();
        let of_nodes = |key| {
            model
                .nodes
                .iter()
                .map(move |node| scenario.get(&Path::of(Section::Node, &node.name).field(key)).unwrap_or(Value::None))
        };
        let (mut names, mut slots) = (Names::default(), Names::default());
        let parts = model.subscriptions.iter().map(|subscription| {
            let part = |index| {
                let suffix = if subscription.split.parts > 1 { format!("_{index}") } else { String::new() };
                Part {
                    name: names.claim(&subscription.name, &suffix),
                    slot: slots.claim(&slot_name(&subscription.name), &suffix),
                }
            };
            (0..subscription.split.parts).map(part).collect()
        });
        Self {
            scenario,
            model,
            versions: of_nodes("version").map(|version| version.number().unwrap_or_default() as u32).collect(),
            patches: of_nodes("patches").map(|patches| patches.list().to_vec()).collect(),
            relations: relations(scenario),
            parts: parts.collect(),
            standby_slots: model.standbys.iter().map(|standby| slots.claim(&slot_name(&standby.name), "")).collect(),
        }
    }

    pub fn server_name(&self, server: Server) -> &'a str {
        match server {
            Server::Node(node) => &self.model.nodes[node].name,
            Server::Standby(standby) => &self.model.standbys[standby].name,
        }
    }

    /// The script and scale of a table set that is pgbench's own.
    pub fn pgbench(&self, set: usize) -> Option<(Script, f64)> {
        pgbench(&self.model.table_sets[set])
    }
}

fn pgbench(set: &TableSet) -> Option<(Script, f64)> {
    let scale = set.tables.get(2)?.rows;
    let scripts = [Script::TpcbLike, Script::SimpleUpdate, Script::SelectOnly];
    scripts
        .into_iter()
        .find(|&script| TableSet::pgbench(script, scale).tables == set.tables)
        .map(|script| (script, scale))
}

/// Where two sets have a table of one name, a published set keeps it, and the other gets a schema of its own.
fn relations(scenario: &Scenario) -> Vec<Vec<Relation>> {
    let model = scenario.model();
    let mut sets: Vec<usize> = (0..model.table_sets.len()).collect();
    sets.sort_by_key(|set| !model.subscriptions.iter().any(|subscription| subscription.table_sets.contains(set)));
    let mut all: Vec<Vec<Relation>> = sets.iter().map(|_| Vec::new()).collect();
    let (mut taken, mut schemas) = (BTreeSet::new(), Names(["public".to_owned()].into()));
    for set in sets {
        let users = || model.workloads.iter().filter(|workload| workload.table_set == set).map(|it| it.name.as_str());
        let is_pgbench = pgbench(&model.table_sets[set]).is_some();
        let mut names = Names::default();
        for (index, table) in model.table_sets[set].tables.iter().enumerate() {
            let given_key = users()
                .find_map(|user| scenario.get(&Path::of(Section::Workload, user).table(&table.name).field("key")));
            let key = if is_pgbench {
                PGBENCH_KEYS[index].to_owned()
            } else {
                given_key.as_ref().map_or("id", Value::text).to_owned()
            };
            let (schema, name) = match table.name.split_once('.') {
                Some((schema, name)) if !schema.is_empty() && !name.is_empty() => {
                    (Some(schema.to_owned()), name.to_owned())
                }
                _ => (None, if is_pgbench { format!("pgbench_{}", table.name) } else { table.name.clone() }),
            };
            for ordinal in 1..=table.count {
                let suffix = if table.count > 1 { format!("_{ordinal}") } else { String::new() };
                let name = if schema.is_some() { name.clone() + &suffix } else { names.claim(&name, &suffix) };
                all[set].push(Relation { schema: schema.clone(), name, key: key.clone(), table: index });
            }
        }
        if all[set].iter().any(|relation| taken.contains(&relation.sql())) {
            let schema = schemas.claim(&slot_name(users().next().unwrap_or_default()), "");
            all[set].iter_mut().for_each(|relation| relation.schema = Some(schema.clone()));
        }
        taken.extend(all[set].iter().map(Relation::sql));
    }
    all
}

/// Names that stay distinct when a server cuts them to length.
#[derive(Default)]
struct Names(BTreeSet<String>);

impl Names {
    fn claim(&mut self, stem: &str, suffix: &str) -> String {
        let mut ending = suffix.to_owned();
        for copy in 2.. {
            let name = format!("{}{ending}", &stem[..stem.floor_char_boundary(MAX_NAME_BYTES - ending.len())]);
            if self.0.insert(name.clone()) {
                return name;
            }
            ending = format!("_{copy}{suffix}");
        }
        ending
    }
}
