//! The new publications: what the old ones sent, divided just as the model divides it.

use std::collections::{BTreeMap, BTreeSet};

use pghorizon_paste::existing::{Catalog, Name, Publication, SplitKey, Subscription, Table, Unfilterable};
use pghorizon_paste::export::{identifier, range_filter, remainder_filter, slot_name};
use pghorizon_paste::find_table;
use pghorizon_paste::words::list;
use pghorizon_sim::Model;
use pghorizon_sim::model::{self, SplitBy, TableSplit};

use super::filter;
use crate::Refusal;
use crate::script::joined;

/// One new subscription.
pub(super) struct Part {
    pub(super) name: String,
    pub(super) slot: String,
    pub(super) publications: Vec<NewPublication>,
}

pub(super) struct NewPublication {
    /// Its own name, with the owner and the options of those that it follows.
    pub(super) definition: Publication,
    /// Each table with its column list and row filter, in SQL.
    pub(super) tables: Vec<String>,
}

/// A table that the old publications send, and where it goes.
pub(super) struct Placed<'a> {
    pub(super) table: &'a Table,
    pub(super) share: Share<'a>,
    columns: &'a [String],
    /// The conditions on its rows, for each set of a publication's options. Filters count by action, so these stay
    /// apart.
    pub(super) sent: BTreeMap<Publication, Vec<String>>,
}

pub(super) enum Share<'a> {
    Remainder(SplitKey<'a>),
    /// With the number of keys.
    Range(SplitKey<'a>, f64),
    /// With its part, and the reason if the table allows nothing else.
    Whole(u32, Option<Unfilterable>),
}

pub(super) fn publications_of<'a>(subscriptions: &[&'a Subscription]) -> BTreeSet<&'a str> {
    subscriptions.iter().flat_map(|it| &it.publications).map(String::as_str).collect()
}

pub(super) fn place<'a>(
    model: &Model,
    planned: &model::Subscription,
    old: &[&Subscription],
    publisher: &'a Catalog,
) -> Result<Vec<Placed<'a>>, Refusal> {
    let split = planned.split;
    let modelled: Vec<_> = planned.table_sets.iter().flat_map(|&set| &model.table_sets[set].tables).collect();
    let firsts: Vec<_> = modelled.iter().copied().map(split.dealer()).collect();
    let other = modelled.iter().position(|it| it.name == "other");
    let publications: Vec<_> = publications_of(old).into_iter().filter_map(|it| publisher.publication(it)).collect();
    let naming = |table| -> Vec<_> { publications.iter().copied().filter(|it| publisher.names(it, table)).collect() };

    let (mut placed, mut faults, mut others) = (Vec::new(), Vec::new(), 0..);
    for table in &publisher.tables {
        let own = naming(table);
        if own.is_empty() {
            continue;
        }
        let above: Vec<_> = publisher.ancestors(table).flat_map(naming).collect();
        if !above.is_empty() {
            let is_plain = |it: &&Publication| {
                publisher.entry(&it.name, &table.name).is_none_or(|it| it.filter.is_none() && it.columns.is_empty())
            };
            if !own.iter().all(|it| above.contains(it) && is_plain(it)) {
                faults.push(format!(
                    "Partition {} is published both on its own and through its parent, so a split could send its rows \
                     twice. Publish it only one way, then collect and import again.",
                    table.name
                ));
            }
            continue;
        }
        let found = find_table(&table.name, &modelled).or_else(|| Some((other?, others.next()?)));
        let share = match (found, publisher.split_key(table)) {
            _ if split.parts == 1 => Share::Whole(0, None),
            (Some((index, ordinal)), key) if let Some(first) = firsts[index] => {
                Share::Whole((first + ordinal) % split.parts, key.err())
            }
            (Some((index, _)), Ok(key))
                if split.by == SplitBy::Range && !key.is_hash && modelled[index].split_by == TableSplit::Key =>
            {
                Share::Range(key, modelled[index].rows)
            }
            (_, Ok(key)) if split.by != SplitBy::Table => Share::Remainder(key),
            (Some(_), Err(reason)) => {
                faults.push(format!(
                    "The scenario splits table {} with a row filter, but {}. Set its split_by to whole.",
                    table.name,
                    why_whole(reason)
                ));
                continue;
            }
            (_, key) => Share::Whole(others.next().unwrap_or_default() % split.parts, key.err()),
        };
        match sent(old, publisher, table, &own) {
            Ok((columns, sent)) => placed.push(Placed { table, share, columns, sent }),
            Err(fault) => faults.push(fault),
        }
    }
    if placed.is_empty() && faults.is_empty() {
        faults.push(format!("The publications of {} have no table to divide.", planned.name));
    }
    Refusal::unless_empty(faults).map(|()| placed)
}

pub(super) fn why_whole(reason: Unfilterable) -> &'static str {
    match reason {
        Unfilterable::NoKey => "a row filter needs a primary key or a replica identity index",
        Unfilterable::NoHash => "its key has no built-in hash that a row filter may use",
        Unfilterable::NotViaRoot => "a partitioned table takes a row filter only with publish_via_partition_root",
        Unfilterable::PartitionsDiffer => "its partitions differ in their replica identity",
    }
}

type Sent<'a> = (&'a [String], BTreeMap<Publication, Vec<String>>);

/// The columns and rows of a table that some publications send.
fn sent<'a>(
    old: &[&Subscription],
    publisher: &'a Catalog,
    table: &Table,
    own: &[&Publication],
) -> Result<Sent<'a>, String> {
    let (mut lists, mut filters) = (BTreeSet::new(), BTreeMap::<_, Vec<_>>::new());
    for publication in own {
        let entry = publisher.entry(&publication.name, &table.name);
        lists.insert(entry.map_or(&[][..], |it| &it.columns));
        // pgoutput ignores the filter of a table whose whole schema is published.
        let text = entry.and_then(|it| it.filter.as_deref()).filter(|_| !publication.schemas.contains(&table.name.0));
        let conjuncts = text.map_or(Some(Vec::new()), filter::conjuncts).ok_or_else(|| {
            format!(
                "The row filter of table {} in publication {} was not collected in full. Collect and import again, \
                 while nothing holds an exclusive lock on the table.",
                table.name, publication.name
            )
        })?;
        let Publication { owner, publish, via_root, generated_columns, .. } = (*publication).clone();
        let options = Publication { owner, publish, via_root, generated_columns, ..Publication::default() };
        filters.entry(options).or_default().push(conjuncts);
    }
    let (Some(columns), 1) = (lists.first(), lists.len()) else {
        let names = list(own.iter().map(|it| &it.name));
        return Err(format!(
            "Publications {names} send different columns of table {}. Give them the same column list.",
            table.name
        ));
    };
    // An earlier runbook's key may be a hash, and is always of the replica identity.
    let is_runbooks = old.iter().all(|it| it.part_of.is_some());
    let is_never_null = |key: &str| is_runbooks || table.key.keys().any(|column| identifier(column) == key);
    Ok((columns, filters.into_iter().map(|(options, all)| (options, filter::union(&all, is_never_null))).collect()))
}

/// Divides tables into `count` parts, less any that would get no table. `claim` gives the names of so many subscriptions.
pub(super) fn divide(tables: &[Placed], count: u32, claim: impl FnOnce(usize) -> Vec<String>) -> Vec<Part> {
    let groups = (0..count).map(|part| {
        let mut groups = BTreeMap::<&Publication, Vec<String>>::new();
        for placed in tables {
            let share = match &placed.share {
                Share::Remainder(key) => Some(remainder_filter(&key.sql, part as usize, count as usize)),
                Share::Range(key, keys) => Some(range_filter(&key.sql, *keys, part as usize, count as usize)),
                Share::Whole(own, _) if *own == part => None,
                Share::Whole(..) => continue,
            };
            for (options, conditions) in &placed.sent {
                let conditions = joined(conditions.iter().chain(&share), " AND ");
                groups.entry(options).or_default().push(entry(&placed.table.name, placed.columns, &conditions));
            }
        }
        groups
    });
    let groups: Vec<_> = groups.filter(|groups| !groups.is_empty()).collect();
    let parts = claim(groups.len()).into_iter().zip(groups).map(|(name, groups)| {
        let publications = groups.into_iter().enumerate().map(|(at, (options, tables))| {
            let name = if at == 0 { name.clone() } else { format!("{name}_p{}", at + 1) };
            NewPublication { definition: Publication { name, ..options.clone() }, tables }
        });
        Part { slot: slot_name(&name), publications: publications.collect(), name }
    });
    parts.collect()
}

/// `ONLY`, since a table's inheritance children have entries of their own if they are published.
fn entry(table: &Name, columns: &[String], conditions: &str) -> String {
    let columns = joined(columns.iter().map(|column| identifier(column)), ", ");
    let wrapped = |word: &str, text: &str| if text.is_empty() { String::new() } else { format!("{word} ({text})") };
    format!("ONLY {}{}{}", table.sql(), wrapped("", &columns), wrapped(" WHERE", conditions))
}
