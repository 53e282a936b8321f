//! Divides tables among the parts of a subscription, so that every key is in exactly one.

use pghorizon_sim::model::{ReplicaIdentity, SplitBy, Subscription};

use super::Layout;
use super::quote::identifier;

/// By part, each table with its row filter.
pub fn published(layout: &Layout, subscription: &Subscription) -> Vec<Vec<String>> {
    let parts = subscription.split.parts as usize;
    let mut lists = vec![Vec::new(); parts];
    let relations =
        subscription.table_sets.iter().flat_map(|&set| layout.relations[set].iter().map(move |it| (set, it)));
    for (dealt, (set, relation)) in relations.enumerate() {
        if parts == 1 || subscription.split.by == SplitBy::Table {
            lists[dealt % parts].push(relation.sql());
            continue;
        }
        let tables = &layout.model.table_sets[set].tables;
        let (table, key) = (&tables[relation.table], identifier(&relation.key));
        let keys = table.split_with.map_or(table, |other| &tables[other]).rows;
        let may_be_null = table.split_with.is_some() || table.replica_identity != ReplicaIdentity::Key;
        for (part, list) in lists.iter_mut().enumerate() {
            let filter = match subscription.split.by {
                SplitBy::Range => range(&key, keys, part, parts),
                // A remainder has its key's sign. Taking it first also keeps abs() from overflowing.
                _ => format!("abs({key} % {parts}) = {part}"),
            };
            let nulls = if may_be_null && part == 0 { format!(" OR {key} IS NULL") } else { String::new() };
            list.push(format!("{} WHERE ({filter}{nulls})", relation.sql()));
        }
    }
    lists
}

/// Equal shares of the keys from 1 on. The first and last ranges are open.
fn range(key: &str, keys: f64, part: usize, parts: usize) -> String {
    let start = |part: usize| 1 + (keys.max(parts as f64) * part as f64 / parts as f64).ceil() as i64;
    let low = (part > 0).then(|| format!("{key} >= {}", start(part)));
    let high = (part + 1 < parts).then(|| format!("{key} < {}", start(part + 1)));
    [low, high].into_iter().flatten().collect::<Vec<_>>().join(" AND ")
}
