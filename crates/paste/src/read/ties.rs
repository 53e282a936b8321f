//! What only the whole paste shows: each subscription's publisher and split, and which tables are partitions.

use std::collections::{BTreeMap, BTreeSet};

use super::Reader;
use crate::reading::{Publication, Reading, SLOTS, WORKERS, Whole};
use crate::words::{list, short_table};

impl Reader {
    /// Where several servers have a slot of its name, it is the one whose position is nearest to its worker's.
    pub(super) fn find_publishers(&mut self) {
        let reading = &self.reading;
        let positions: BTreeMap<_, _> = reading
            .feeds
            .iter()
            .filter_map(|it| Some(((it.view, it.server, it.name.as_str()), it.position?)))
            .collect();
        let (mut taken, mut found, mut guessed) = (BTreeSet::new(), Vec::new(), Vec::new());
        for subscription in &reading.subscriptions {
            let slot = subscription.slot_name.as_deref().unwrap_or(&subscription.name);
            let received = positions.get(&(WORKERS, subscription.server, subscription.name.as_str()));
            let has_it =
                |&server: &usize| reading.servers[server].slots.contains(slot) && !taken.contains(&(server, slot));
            let is_other = |&server: &usize| server != subscription.server && reading.servers[server].standby.is_none();
            let candidates: Vec<usize> = (0..reading.servers.len()).filter(has_it).filter(is_other).collect();
            let distance = |&server: &usize| Some(positions.get(&(SLOTS, server, slot))?.abs_diff(*received?));
            let publisher = candidates.iter().copied().min_by_key(|server| distance(server).unwrap_or(u64::MAX));
            guessed.extend((candidates.len() > 1 && received.is_none()).then_some(subscription.name.clone()));
            taken.extend(publisher.map(|server| (server, slot)));
            found.push(publisher);
        }
        self.reading.subscriptions.iter_mut().zip(found).for_each(|(it, publisher)| it.publisher = publisher);
        if !guessed.is_empty() {
            self.assume(format!(
                "Several servers have a slot for {}, so publishers and subscribers are paired in the order of the \
                 paste.",
                list(guessed)
            ));
        }
    }

    /// A standby shows the publications of its primary. Where both are pasted, only the primary's are kept.
    pub(super) fn drop_publications_repeated_by_standbys(&mut self) {
        let Reading { servers, publications, .. } = &mut self.reading;
        let is_standby = |it: &Publication| servers[it.server].standby.is_some();
        let identity = |it: &Publication| {
            let server = &servers[it.server];
            Some((server.system.as_ref()?, &server.database, it.name.clone()))
        };
        let on_primaries: BTreeSet<_> = publications.iter().filter(|it| !is_standby(it)).filter_map(identity).collect();
        publications.retain(|it| !is_standby(it) || identity(it).is_none_or(|it| !on_primaries.contains(&it)));
    }

    /// A runbook's comment on a subscription is `BY split of NAME`.
    pub(super) fn find_splits(&mut self) {
        for subscription in &mut self.reading.subscriptions {
            let catalog = self.reading.servers[subscription.server].catalog.as_ref();
            let comment = catalog.and_then(|it| it.subscription(&subscription.name)?.part_of.as_ref());
            if let Some((by, name)) = comment.and_then(|it| it.split_once(" split of ")) {
                let split_by = ["remainder", "range", "table"].into_iter().find(|it| *it == by);
                subscription.part_of = Some(Whole { name: name.to_owned(), from: None, split_by });
            }
        }
    }

    /// The collecting query of 0.1.0 does not name partitions. A published table that has never held a row, beside
    /// unpublished ones that are named after it, is their root.
    pub(super) fn guess_partitions(&mut self) {
        let reading = &mut self.reading;
        let published: BTreeSet<(usize, &String)> =
            reading.publications.iter().flat_map(|it| it.tables.keys().map(|table| (it.server, table))).collect();
        let unknown = reading.tables.iter().filter(|it| it.is_partitioned.is_none());
        let is_empty: BTreeMap<_, _> = unknown
            .map(|it| ((it.server, &it.table), it.n_tup_ins == Some(0.0) && it.n_live_tup == Some(0.0)))
            .collect();
        let mut roots = BTreeSet::new();
        for &(server, table) in is_empty.keys().filter(|key| !published.contains(key)) {
            let stems = table.match_indices('_').map(|(at, _)| table[..at].to_owned());
            let is_root =
                |stem: &String| published.contains(&(server, stem)) && is_empty.get(&(server, stem)) == Some(&true);
            if let Some(root) = stems.take(8).find(is_root) {
                reading.servers[server].ancestors.insert(table.clone(), vec![root.clone()]);
                roots.insert(root);
            }
        }
        for publication in &mut reading.publications {
            let has_root = publication.tables.keys().any(|table| roots.contains(table));
            publication.via_root = publication.via_root.or(has_root.then_some(true));
        }
        if !roots.is_empty() {
            let roots = list(roots.iter().map(|root| short_table(root)));
            self.assume(format!(
                "Tables whose names begin with {roots} are assumed to be partitions, published through their parent."
            ));
        }
    }
}
