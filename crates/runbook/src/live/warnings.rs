//! What whoever runs a change must know first, by table and by name.

use std::collections::{BTreeMap, BTreeSet};

use pghorizon_analysis::{Progress, State, Trial, Verdict};
use pghorizon_paste::existing::{Record, Table};
use pghorizon_paste::export::{MOVES_KEYS, TEARS_TRANSACTIONS, about_options, about_patches, about_settings};
use pghorizon_paste::words::list;
use pghorizon_scenario::path::Path;
use pghorizon_scenario::units::show_size;
use pghorizon_scenario::{Scenario, Section};
use pghorizon_sim::model::{Action, Server};

use super::change::Change;
use super::parts::{Placed, Share, why_whole};
use super::servers::Servers;
use super::settings::{Settings, WORKERS};
use super::waits::Waits;

pub(super) fn about(servers: &Servers, changes: &[Change], settings: &[Settings]) -> Vec<String> {
    let mut warnings = Vec::new();
    for change in changes {
        let name = &change.planned.name;
        if !change.parts.is_empty() {
            warnings.extend(about_identities(servers, change));
            warnings.extend(about_publications(servers, change));
        }
        if change.parts.len() > 1 {
            warnings.extend(about_split(change));
            warnings.extend(about_constraints(change));
        }
        warnings.extend(about_options(&change.planned.settings).map(|it| format!("Subscription {name} {it}")));
        if change.enabled == Some(false) {
            warnings.push(format!("While subscription {name} is disabled, its slot keeps all WAL on the publisher."));
        }
    }
    for settings in settings {
        let Server::Node(node) = settings.server else { continue };
        let (name, planned) = (settings.name, &servers.model.nodes[node].settings);
        warnings.extend(about_settings(name, planned, |setting| settings.reloaded.contains_key(setting)));
        let patches = servers.scenario.get(&Path::of(Section::Node, name).field("patches"));
        warnings.extend(patches.and_then(|patches| about_patches(name, patches.list())));
        if settings.needs.get(WORKERS) == Some(&settings.planned_limit(WORKERS).to_string()) {
            warnings.push(format!(
                "The subscriptions will use all of {WORKERS} on server {name}. Raise it before you add a table, whose \
                 copy needs one more."
            ));
        }
        if settings.restarted.keys().any(|it| ["max_worker_processes", "max_wal_senders"].contains(it)) {
            warnings.push(format!(
                "Any standby of server {name} that has no step here needs the new max_worker_processes and \
                 max_wal_senders first, or it will stop replaying."
            ));
        }
    }
    warnings.extend(about_what_is_left_out(servers));
    warnings
}

/// The verdict on the plan, if that is bad.
pub(super) async fn about_outcome(scenario: &Scenario) -> Option<String> {
    let report = Trial::default().run(scenario.clone(), Progress::default()).await.ok()?;
    let verdict = Verdict::in_slices(&report, f64::INFINITY).await;
    (verdict.state >= State::Slowed || verdict.foresees_trouble())
        .then(|| format!("The model predicts that a problem remains after this change. {}", verdict.headline))
}

fn names<'a>(tables: impl IntoIterator<Item = &'a Table>) -> String {
    list(tables.into_iter().map(|table| &table.name))
}

fn about_identities(servers: &Servers, change: &Change) -> Vec<String> {
    let Ok(publisher) = servers.catalog(change.planned.from) else { return Vec::new() };
    let changes_rows =
        |it: &&Placed| it.sent.keys().any(|it| it.publish.contains("update") || it.publish.contains("delete"));
    let tables = change.tables.iter().filter(changes_rows).flat_map(|it| publisher.family(it.table));
    let warning = |table: &Table| {
        format!(
            "Table {} has no replica identity, so the publisher refuses its UPDATE and DELETE, both before and after \
             this change. If it needs them, give it a primary key, or run ALTER TABLE {} REPLICA IDENTITY FULL{}, then \
             collect and import again.",
            table.name,
            table.name.sql(),
            if table.partitioned { " on each partition" } else { "" }
        )
    };
    tables.filter(|table| table.lacks_identity()).map(warning).collect()
}

fn about_publications(servers: &Servers, change: &Change) -> Vec<String> {
    let Ok(publisher) = servers.catalog(change.planned.from) else { return Vec::new() };
    let mut warnings = Vec::new();
    let old: Vec<_> = change.old_publications().into_iter().filter_map(|name| publisher.publication(name)).collect();
    for publication in old.iter().filter(|it| it.all_tables || !it.schemas.is_empty()) {
        let scope = if publication.all_tables {
            "all tables".to_owned()
        } else {
            format!("the tables in schema {}", list(&publication.schemas))
        };
        warnings.push(format!(
            "Publication {} covers {scope}, including future ones. A split cannot do that: its publications list only \
             the existing tables, and you must add each new one to them.",
            publication.name
        ));
    }
    let counting = names(change.tables.iter().map(|it| it.table).filter(|table| table.has_sequence));
    if !counting.is_empty() && !old.iter().any(|it| it.all_sequences) {
        warnings.push(format!(
            "The sequences of {counting} are not replicated, either before or after this change. Set them before the \
             subscriber takes inserts."
        ));
    }
    if change.old[0].options.get("failover").is_some_and(|it| it == "true") {
        warnings
            .push("The new slots are failover slots. Do not fail over until the standby shows them as synced.".into());
    }
    if change.subscriber.server.version >= 18
        && (change.planned.settings.retain_dead_tuples
            || servers
                .record(change.planned.to)
                .is_some_and(|it| it.values.get("track_commit_timestamp").is_some_and(|it| it == "on")))
    {
        warnings.push(format!(
            "The first change to each row that {} wrote is logged as an origin_differs conflict, and is applied.",
            list(change.old_names())
        ));
    }
    warnings
}

fn about_split(change: &Change) -> Vec<String> {
    let name = &change.planned.name;
    let mut warnings = vec![format!("Subscription {name} {TEARS_TRANSACTIONS}")];
    let (planned, made) = (change.planned.split.parts as usize, change.parts.len());
    if made < planned {
        warnings.push(format!(
            "There are tables for only {made} of the {planned} subscriptions that {name} is split into."
        ));
    }
    let mut whole = BTreeMap::<_, Vec<_>>::new();
    for placed in &change.tables {
        if let Share::Whole(_, Some(reason)) = placed.share {
            whole.entry(reason).or_default().push(placed.table);
        }
    }
    warnings.extend(whole.into_iter().map(|(reason, tables)| {
        format!("A single subscription replicates all rows of {}, because {}.", names(tables), why_whole(reason))
    }));
    let filtered = || change.tables.iter().filter(|it| !matches!(it.share, Share::Whole(..)));
    if filtered().next().is_some() {
        warnings.push(format!("Subscription {name} {MOVES_KEYS}"));
    }
    let truncated =
        names(filtered().filter(|it| it.sent.keys().any(|it| it.publish.contains("truncate"))).map(|it| it.table));
    if !truncated.is_empty() {
        warnings.push(format!(
            "Afterwards, avoid TRUNCATE on {truncated}. It goes to every subscription, and the slowest then deletes \
             rows that the others have since applied."
        ));
    }
    let ranged = names(filtered().filter(|it| matches!(it.share, Share::Range(..))).map(|it| it.table));
    if !ranged.is_empty() {
        warnings.push(format!(
            "The ranges assume that the keys of {ranged} run from 1 to the number of rows. New keys all fall in the \
             last range."
        ));
    }
    warnings
}

/// The subscriber's own indexes and foreign keys, which are the ones that apply meets.
fn about_constraints(change: &Change) -> Vec<String> {
    let (mut warnings, mut referring) = (Vec::new(), Vec::new());
    for placed in &change.tables {
        let Some(target) = change.subscriber.table(&placed.table.name) else { continue };
        referring.extend(
            (!target.foreign_keys.is_empty()).then(|| format!("{} ({})", target.name, list(&target.foreign_keys))),
        );
        let (Share::Remainder(key) | Share::Range(key, _)) = &placed.share else { continue };
        let lacks_key = |columns: Vec<&String>| !key.columns.iter().all(|it| columns.iter().any(|own| own == it));
        let mut indexes = BTreeSet::new();
        for table in change.subscriber.family(target) {
            indexes.extend(
                table.unique.iter().filter(|(_, it)| lacks_key(it.iter().collect())).map(|(name, _)| name.as_str()),
            );
            indexes.extend(
                (!table.key.is_empty() && lacks_key(table.key.keys().collect())).then_some("the subscriber's key"),
            );
        }
        if !indexes.is_empty() {
            warnings.push(format!(
                "Table {} is split on {}, which is not part of {}. If a unique value moves from one row to another, \
                 two subscriptions can each keep failing on a duplicate that only the other would remove. Unless those \
                 values never move, set the table's split_by to whole.",
                target.name,
                list(&key.columns),
                list(indexes)
            ));
        }
    }
    if !referring.is_empty() {
        warnings.push(format!(
            "Apply does not check foreign keys, so readers may for a moment see a row without the one that it refers \
             to, in {}.",
            list(referring)
        ));
    }
    warnings
}

fn about_what_is_left_out(servers: &Servers) -> Vec<String> {
    let (model, records) = (servers.model, servers.records);
    let mut left_out = Vec::new();
    for (index, subscription) in model.subscriptions.iter().enumerate() {
        let Some(record) = records.get(Section::Subscription, &subscription.name) else { continue };
        let now = Record::subscription_values(servers.scenario, index);
        let differing = ["row_filter", "tables"].into_iter().filter(|key| record.values.get(*key) != now.get(*key));
        left_out.extend(differing.map(|key| format!("the change to the {key} of {}", subscription.name)));
    }
    for standby in &model.standbys {
        match records.get(Section::Standby, &standby.name).map(|it| it.values.get("slot")) {
            None => left_out.push(format!("the new standby {}", standby.name)),
            Some(slot) if slot != Some(&standby.slot.to_string()) => {
                left_out.push(format!("the change to the slot of {}", standby.name))
            }
            Some(_) => {}
        }
    }
    for (index, node) in model.nodes.iter().enumerate() {
        let Some(record) = servers.record(index) else {
            left_out.push(format!("the new server {}", node.name));
            continue;
        };
        let named = record.values.get("synchronous_standby_names").filter(|it| !it.is_empty());
        let has_settings = servers.scenario.is_set(&Path::of(Section::Node, &node.name).field("settings"));
        match &record.catalog {
            None if has_settings => left_out.push(format!("the settings of {}, which was not collected", node.name)),
            Some(_) if node.settings.synchronous_standby_names.as_ref().is_some_and(|it| Some(it) != named) => {
                left_out.push(format!(
                    "synchronous_standby_names on {}, since a wrong value makes commits hang",
                    node.name
                ));
            }
            Some(catalog) if catalog.server.version != node.settings.version => {
                left_out.push(format!("the new version of {}", node.name))
            }
            _ => {}
        }
        let is_planned =
            |name: &&String| records.all(Section::Subscription).any(|(_, it)| it.subscriptions.contains(name));
        let real = record.catalog.iter().flat_map(|it| &it.subscriptions).map(|it| &it.name);
        left_out.extend(real.filter(|name| !is_planned(name)).map(|name| format!("dropping subscription {name}")));
    }
    let is_deliberate = |action: &Action| {
        use Action::{DropSubscription, Enable, SetNode, SetStandby, SetSubscription, Skip, Vacuum};
        matches!(
            action,
            SetNode(..)
                | SetStandby(..)
                | SetSubscription(..)
                | DropSubscription(_)
                | Enable(_)
                | Skip(_)
                | Vacuum { .. }
        )
    };
    left_out.extend(
        model
            .events
            .iter()
            .any(|it| is_deliberate(&it.action))
            .then(|| "the changes made by the scenario's events".to_owned()),
    );
    left_out.into_iter().map(|it| format!("The runbook leaves out {it}.")).collect()
}

pub(super) fn about_waits(servers: &Servers, change: &Change, waits: &Waits) -> Option<String> {
    let (name, publisher) = (&change.planned.name, &servers.model.nodes[change.planned.from]);
    if waits.verify.is_none() {
        return Some(format!(
            "The model predicts that subscription {name} never applies its backlog: apply makes no progress, or else \
             the slot is lost or the disk fills first. Fix that before you start, since the new slots keep WAL too."
        ));
    }
    let kept = [waits.pass, waits.mark].into_iter().flatten().map(|it| it.retained_wal_bytes).fold(0.0, f64::max);
    let limits = [
        ("max_slot_wal_keep_size", publisher.settings.max_slot_wal_keep_size_bytes),
        ("the free disk space", publisher.settings.disk_free_bytes),
    ];
    let (limit, _) = limits.into_iter().find(|(_, bytes)| bytes.is_some_and(|bytes| kept > bytes))?;
    Some(format!(
        "Slots would keep {} of WAL during the hand-over of subscription {name}, which is more than {limit} on server \
         {}.",
        show_size(kept),
        publisher.name
    ))
}
