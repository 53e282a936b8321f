//! Divides tables among the parts of a subscription, so that every key is in exactly one.

use pghorizon_sim::model::{KeyOrder, ReplicaIdentity, SplitBy, Subscription, TableSplit};

use super::Layout;
use super::quote::identifier;

/// By part, each table with its row filter.
pub(super) fn published(layout: &Layout, subscription: &Subscription) -> Vec<Vec<String>> {
    let parts = subscription.split.parts as usize;
    let mut lists = vec![Vec::new(); parts];
    let relations =
        subscription.table_sets.iter().flat_map(|&set| layout.relations[set].iter().map(move |it| (set, it)));
    let mut turns = (0..parts).cycle();
    for (set, relation) in relations {
        let tables = &layout.model.table_sets[set].tables;
        let (table, key) = (&tables[relation.table], identifier(&relation.key));
        if parts == 1 || subscription.split.keeps_whole(table) {
            lists[turns.next().unwrap_or_default()].push(relation.sql());
            continue;
        }
        let keys = table.split_with.map_or(table, |other| &tables[other]).rows;
        let may_be_null = table.split_with.is_some() || table.replica_identity != ReplicaIdentity::Key;
        for (part, list) in lists.iter_mut().enumerate() {
            let filter = match subscription.split.by {
                _ if table.split_by == TableSplit::Hash => {
                    let hash = if table.key_order == Some(KeyOrder::Random) { "uuid_hash" } else { "hashtext" };
                    remainder_filter(&format!("{hash}({key})"), part, parts)
                }
                SplitBy::Range => range_filter(&key, keys, part, parts),
                _ => remainder_filter(&key, part, parts),
            };
            let nulls = if may_be_null && part == 0 { format!(" OR {key} IS NULL") } else { String::new() };
            list.push(format!("{} WHERE ({filter}{nulls})", relation.sql()));
        }
    }
    lists
}

/// A remainder has its key's sign. Taking it first also keeps abs() from overflowing.
pub fn remainder_filter(key: &str, part: usize, parts: usize) -> String {
    format!("abs({key} % {parts}) = {part}")
}

/// Equal shares of the keys from 1 on. The first and last ranges are open.
pub fn range_filter(key: &str, keys: f64, part: usize, parts: usize) -> String {
    let start = |part: usize| 1 + (keys.max(parts as f64) * part as f64 / parts as f64).ceil() as i64;
    let low = (part > 0).then(|| format!("{key} >= {}", start(part)));
    let high = (part + 1 < parts).then(|| format!("{key} < {}", start(part + 1)));
    [low, high].into_iter().flatten().collect::<Vec<_>>().join(" AND ")
}
