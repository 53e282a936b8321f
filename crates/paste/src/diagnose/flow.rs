//! How fast changes come to a link and how fast they are applied, from two samples.
//!
//! A worker that is behind confirms only when a keepalive reaches it, so its slot moves in jumps of half a minute or
//! more.
//! The subscriber's own counters have no such jumps, and are used wherever there are any.

use std::collections::BTreeMap;

use super::links::{Flow, Link};
use crate::activity::{self, Facts, Tables};
use crate::reading::{Counter, Publication, Reading};

/// The counters of a backend reach the views up to a second late, at each of two samples.
const COUNTERS_LATE_S: f64 = 1.5;
/// Two counts of the same work agree within this.
const AGREEMENT: f64 = 0.1;
const LEAST_SLACK: f64 = 0.03;

/// A table of the publisher, and the share of its changes that a subscription is due.
type Carried<'a> = (&'a str, &'a Facts<'a>, Option<f64>);

impl Flow {
    pub(crate) fn of_all(reading: &Reading, tables: &[Tables], links: &[Link]) -> Vec<Self> {
        let publications: Vec<Vec<&Publication>> = links.iter().map(|link| publications(reading, link)).collect();
        // The subscriptions between two servers share the subscriber's counters, table by table.
        let mut shares: BTreeMap<_, Option<f64>> = BTreeMap::new();
        let mut carried = Vec::new();
        let mut work_left = 2_000_000_usize;
        for (link, publications) in links.iter().zip(&publications) {
            let source = publications.first().map(|it| it.server).filter(|&it| tables[it].len() <= work_left);
            work_left -= source.map_or(0, |server| (tables[server].len() * publications.len()).min(work_left));
            let own = source.into_iter().flat_map(|server| &tables[server]).filter(|(_, facts)| facts.changes() > 0.0);
            let own: Vec<_> = own
                .filter_map(|(name, facts)| Some((*name, facts, due(reading, publications, name, facts)?)))
                .collect();
            for (name, _, share) in &own {
                let sum = shares.entry((source, link.subscriber(), *name)).or_insert(Some(0.0));
                *sum = sum.zip(*share).map(|(sum, share)| (sum + share).min(1.0));
            }
            carried.push((source, own));
        }
        let totals: Vec<f64> = tables.iter().map(|tables| tables.values().map(Facts::changes).sum()).collect();
        let all_tps: Vec<Option<f64>> =
            (0..tables.len()).map(|server| activity::tps(reading, server, &tables[server])).collect();
        let flow = |(link, (source, own)): (&Link, (Option<usize>, Vec<Carried>))| {
            let mut flow = Self::of_wal(reading, link);
            let Some(source) = source.filter(|_| !own.is_empty()) else { return flow };
            let changes: f64 = own.iter().map(|(_, facts, _)| facts.changes()).sum();
            flow.input_tps = all_tps[source].map(|tps| tps * changes / totals[source]);
            let Some(subscriber) = link.subscriber().filter(|&it| it != source) else { return flow };
            let pairs = own.iter().filter_map(|(name, facts, _)| {
                let due_per_s = facts.per_s?.changes() * shares[&(Some(source), Some(subscriber), *name)]?;
                Some((due_per_s, tables[subscriber].get(name)?.per_s?.changes()))
            });
            let (due, applied) = pairs.fold((0.0, 0.0), |sum, pair| (sum.0 + pair.0, sum.1 + pair.1));
            let share = Some(applied / due).filter(|share| share.is_finite());
            let by_rows = flow.input_tps.zip(share).map(|(tps, share)| tps * share);
            let xids = reading.rate(subscriber, Counter::Transactions, "");
            let over_s = xids.map(|rate| rate.over_s).or(flow.over_s);
            flow.slack = over_s.map_or(AGREEMENT, |over_s| LEAST_SLACK.max(COUNTERS_LATE_S / over_s));
            // Each applied transaction takes one xid, which is exact where nothing else writes there.
            let is_alone = applied >= (1.0 - LEAST_SLACK) * totals[subscriber];
            let agrees =
                |by_xids: f64, tps: f64| is_alone && (by_xids - tps).abs() <= AGREEMENT.max(2.0 * flow.slack) * tps;
            flow.applied_tps =
                by_rows.map(|tps| xids.map(|rate| rate.per_s).filter(|&it| agrees(it, tps)).unwrap_or(tps));
            flow.applied_share = share;
            flow
        };
        links.iter().zip(carried).map(flow).collect()
    }

    fn of_wal(reading: &Reading, link: &Link) -> Self {
        let Some(last) = link.samples().last() else { return Self::default() };
        let first = link.samples()[0];
        let over_s = first
            .at_s
            .zip(last.at_s)
            .map(|(first_s, last_s)| last_s - first_s)
            .filter(|&it| it >= crate::read::SAME_SAMPLE_S);
        let moved = first.position.zip(last.position).and_then(|(first, last)| last.checked_sub(first));
        Self {
            over_s,
            wal_bytes_per_s: reading.rate(last.server, Counter::WalBytes, "").map(|rate| rate.per_s),
            confirmed_bytes_per_s: moved.zip(over_s).map(|(bytes, over_s)| bytes as f64 / over_s),
            ..Self::default()
        }
    }
}

fn publications<'a>(reading: &'a Reading, link: &Link) -> Vec<&'a Publication> {
    let of = |it: &crate::reading::Subscription| {
        it.publications.iter().filter_map(|name| reading.publication_for(it, name)).collect()
    };
    link.subscription.map_or_else(Vec::new, of)
}

/// The share of a table's changes that some publications pass on: `None` if they lack it, `Some(None)` if it is not
/// known.
fn due(reading: &Reading, publications: &[&Publication], table: &str, facts: &Facts) -> Option<Option<f64>> {
    let share = |publication: &&Publication| {
        let rows = facts.activity();
        let actions = [("insert", rows.inserts), ("update", rows.updates), ("delete", rows.deletes)];
        let published: f64 =
            actions.iter().filter(|(action, _)| publication.publish.contains(action)).map(|it| it.1).sum();
        let filter = publication.tables.get(table).and_then(Option::as_ref);
        Some(filter.map_or(Some(1.0), |filter| filter.share)? * published / rows.changes())
    };
    let shares: Vec<Option<f64>> = publications.iter().filter(|it| reading.carries(it, table)).map(share).collect();
    (!shares.is_empty()).then(|| shares.into_iter().sum::<Option<f64>>().map(|sum| sum.min(1.0)))
}
