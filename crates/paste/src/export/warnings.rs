//! What whoever runs a plan must know first.

use pghorizon_sim::model::{IndexBuild, NodeSettings, SplitBy, Subscription, SubscriptionSettings};

use super::{Layout, can_be_written, literal};
use crate::words::list;

pub const TEARS_TRANSACTIONS: &str = "is split, so transactions are no longer atomic on the subscriber: each \
    subscription of the split commits its share independently, and a row can arrive before the row that it refers to.";
pub const MOVES_KEYS: &str = "turns an UPDATE of a key into a DELETE in one subscription and an INSERT in another. \
    They can arrive in either order and break a unique index, and the INSERT loses unchanged TOAST values.";

pub(super) fn about(layout: &Layout) -> Vec<String> {
    let model = layout.model;
    let mut warnings = Vec::new();
    for (index, node) in model.nodes.iter().enumerate() {
        warnings.extend(about_patches(&node.name, &layout.patches[index]));
        let (name, settings) = (&node.name, &node.settings);
        if node.is_consumer {
            warnings.push(format!(
                "Consumer {name} is not PostgreSQL, so there is no SQL for it. Point it at its publication, and let it \
                 create its own slot."
            ));
        }
        warnings.extend(about_settings(name, settings, |_| true));
        if settings.quorum.is_some() {
            let (setting, names) = layout.synchronous_standby_names(settings);
            warnings.push(format!(
                "{setting} is left out, since commits on {name} would hang until the standbys and subscriptions that \
                 it names are streaming. Once pg_stat_replication shows them under these names, set it to {} and \
                 reload.",
                literal(&names)
            ));
        }
        for pool in layout.pools(index) {
            if let Some(given) = pool.given.filter(|&given| given < pool.least) {
                warnings.push(format!(
                    "{} on server {} is {given} in the scenario, which is too low for its workers, so this SQL sets it \
                     to {}.",
                    pool.name, node.name, pool.size
                ));
            }
        }
    }
    for subscription in &model.subscriptions {
        let warned = about_subscription(subscription).into_iter();
        warnings.extend(warned.map(|warning| format!("Subscription {} {warning}", subscription.name)));
    }
    if !model.events.is_empty() {
        warnings.push("The scenario's events are left out: this is the set-up at its start.".to_owned());
    }
    warnings
}

/// Warnings about a node's settings, limited to those that the plan `sets`.
pub fn about_settings(node: &str, settings: &NodeSettings, sets: impl Fn(&str) -> bool) -> Vec<String> {
    let turned_off = [
        ("autovacuum", settings.autovacuum, "That suits a benchmark, not a server in use."),
        ("full_page_writes", settings.full_page_writes, "On most storage a crash can then corrupt pages."),
    ];
    let turned_off = turned_off.into_iter().filter(|(name, is_on, _)| !is_on && sets(name));
    let timeouts = settings.copy_timeouts().map(|(timeout, _)| timeout.setting()).filter(|name| sets(name));
    (turned_off.map(|(name, _, harm)| format!("This turns {name} off on {node}. {harm}")))
        .chain(
            timeouts
                .map(|name| format!("This sets {name} for every session on {node}, and not only for table copies.")),
        )
        .collect()
}

fn about_subscription(subscription: &Subscription) -> Vec<&'static str> {
    let (settings, split) = (&subscription.settings, subscription.split);
    let is_filtered = split.parts > 1 && split.by != SplitBy::Table;
    let warnings = [
        (
            !can_be_written(subscription),
            "is left out: the scenario gives the share of rows that its row filter matches, but not the filter's \
             condition.",
        ),
        (
            settings.index_build == IndexBuild::AfterCopy,
            "expects the subscriber's tables to have only their keys. Create the other indexes once the copy is done.",
        ),
        (split.parts > 1, TEARS_TRANSACTIONS),
        (
            is_filtered,
            "filters on each table's key, which must be part of the replica identity, or the publisher will refuse \
             UPDATE and DELETE. The key must be an integer. With split_by = hash it must be text, or a uuid where \
             key_order is random.",
        ),
        (is_filtered, MOVES_KEYS),
        (
            is_filtered,
            "sends TRUNCATE to every subscription of the split, and the slowest then deletes rows that the others have \
             since applied. Do not truncate these tables (pgbench needs -n).",
        ),
        (
            is_filtered && split.by == SplitBy::Range,
            "is split into ranges that assume keys run from 1 to each table's row count. New keys all fall in the last \
             range.",
        ),
        (
            !subscription.copy_data,
            "has copy_data = false: both sides must hold the same rows, with no writes until the subscription exists.",
        ),
    ];
    applying(warnings).chain(about_options(settings)).collect()
}

/// Each follows the name of its subscription.
pub fn about_options(settings: &SubscriptionSettings) -> impl Iterator<Item = &'static str> {
    applying([
        (
            settings.retain_dead_tuples,
            "retains dead tuples, which needs the two servers' clocks to be synchronised. If the publisher's is \
             behind, apply fails repeatedly, and the subscriber stops removing dead rows.",
        ),
        (
            settings.retain_dead_tuples && settings.max_retention_duration_s == 0.0,
            "has no max_retention_duration, so any lag holds back the removal of dead rows on the whole subscriber for \
             as long as it lasts.",
        ),
        (
            settings.retain_dead_tuples && !settings.enabled,
            "is disabled, so its subscriber removes no dead rows until it is enabled.",
        ),
    ])
}

pub fn about_patches(node: &str, patches: &[String]) -> Option<String> {
    (!patches.is_empty()).then(|| {
        format!(
            "This plan needs an unreleased patch on server {node}: {}. Released PostgreSQL accepts the SQL, but will \
             not perform as predicted.",
            list(patches)
        )
    })
}

fn applying<const N: usize>(warnings: [(bool, &'static str); N]) -> impl Iterator<Item = &'static str> {
    warnings.into_iter().filter_map(|(applies, warning)| applies.then_some(warning))
}
