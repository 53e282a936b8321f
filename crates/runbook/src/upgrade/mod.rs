//! An upgrade by logical replication. After the cut-over the old server follows the new, so that there is a way back
//! until the operator gives it up.

mod estimate;
mod steps;

use std::collections::BTreeMap;

use pghorizon_analysis::Progress;
use pghorizon_paste::existing::{Catalog, Records};
use pghorizon_paste::export::{Plan, Purpose, without_passwords};
use pghorizon_paste::words::{MB, list};
use pghorizon_scenario::path::Path;
use pghorizon_scenario::{Scenario, Section};

pub use self::estimate::{Estimate, Route, upgrade_scenario};
use crate::Refusal;

/// At the cut-over, tables up to this size are compared whole, and larger ones by the rows with the last keys.
const WHOLE_TABLE_BYTES: f64 = 8.0 * MB;
const SAMPLE_ROWS: u32 = 1_000;

const WARNINGS: [&str; 4] = [
    "This moves one database. Create it on the new server first, empty, with the old one's encoding and locale, and \
     bring over the roles (pg_dumpall --roles-only), pg_hba.conf and the settings.",
    "Do not change the schema from the first step to the last: logical replication does not carry DDL.",
    "The cut-over stops writes by making the database read-only by default. Stop any client that overrides that, as \
     with BEGIN READ WRITE.",
    "Materialized views are refreshed after the copy. Refresh them again after the cut-over.",
];

/// Whether the scenario marks a subscription as an upgrade.
pub fn is_upgrade(scenario: &Scenario) -> bool {
    subscription(scenario).is_some()
}

/// The subscription that the scenario marks as an upgrade.
pub(crate) fn subscription(scenario: &Scenario) -> Option<usize> {
    let is_upgrade =
        |name| scenario.get(&Path::of(Section::Subscription, name).field("upgrade")).is_some_and(|it| it.is_true());
    scenario.model().subscriptions.iter().position(|it| is_upgrade(&it.name))
}

pub(crate) async fn plan(
    scenario: &Scenario,
    index: usize,
    records: &Records,
    connections: &BTreeMap<String, String>,
    progress: Progress,
) -> Result<Plan, Refusal> {
    let model = scenario.model();
    let feed = &model.subscriptions[index];
    let (old, new) = (&model.nodes[feed.from], &model.nodes[feed.to]);
    let mut faults = Vec::new();
    if new.settings.version <= old.settings.version || new.is_consumer {
        faults.push(format!("An upgrade needs a later version of PostgreSQL on {} than on {}.", new.name, old.name));
    }
    if records.get(Section::Subscription, &feed.name).is_some() {
        faults
            .push(format!("Subscription {} exists already, and an upgrade starts from an empty database.", feed.name));
    }
    if model.subscriptions.len() > 1 || feed.row_filter < 1.0 || !feed.copy_data {
        faults.push(
            "An upgrade is one subscription that copies all rows. Plan any others in a scenario of their own.".into(),
        );
    }
    let catalog = records.get(Section::Node, &old.name).and_then(|it| it.catalog.as_ref());
    faults.extend(catalog.into_iter().flat_map(faults_of_tables));
    Refusal::unless_empty(faults)?;

    let estimate = Estimate::new(scenario, progress)
        .await
        .map_err(|cause| format!("The upgrade cannot be simulated: {cause}."))?;
    let limit_bytes = estimate.wal_limit_bytes.ok_or_else(|| {
        format!(
            "Set disk_free for server {}. The runbook needs it to choose a WAL limit that keeps the disk from filling.",
            old.name
        )
    })?;
    let (connections, left_out) = without_passwords(connections);
    let unlogged = list(catalog.into_iter().flat_map(|it| &it.tables).filter(|it| it.unlogged).map(|it| &it.name));
    let unlogged =
        (!unlogged.is_empty()).then(|| format!("The first step stops if any unlogged table has rows: {unlogged}."));
    let warnings =
        [estimate.conclusion()].into_iter().chain(unlogged).chain(WARNINGS.map(String::from)).chain(left_out);
    let mut plan = Plan::empty(Purpose::Upgrade, scenario, warnings);
    steps::Steps::new(scenario, index, records, &connections, limit_bytes).push_all(&estimate, &mut plan);
    Ok(plan)
}

fn faults_of_tables(catalog: &Catalog) -> impl Iterator<Item = String> {
    catalog.tables.iter().filter(|it| it.lacks_identity() && !it.unlogged).map(|table| {
        format!(
            "Table {} has no replica identity, so once it is published the old server would refuse its UPDATE and \
             DELETE. Give it a primary key, or run ALTER TABLE {} REPLICA IDENTITY FULL{}, then collect and import \
             again.",
            table.name,
            table.name.sql(),
            if table.partitioned { " on each partition" } else { "" }
        )
    })
}
