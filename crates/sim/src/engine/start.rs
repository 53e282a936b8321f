//! The state in which a run begins.

use super::Options;
use super::components::Components;
use crate::journal::Journal;
use crate::ledger::{Catalog, Ledger, Records, TIME, Terms};
use crate::model::{ById, Model, NodeId, PartId, Server, StandbyId, SubscriptionId};
use crate::order::sort_by_key;
use crate::server::{Primary, Standby};
use crate::subscription::Subscription;
use crate::workload::Clients;

/// Also enters the tables' rows in the ledger.
pub(super) fn components(
    model: &Model,
    options: Options,
    catalog: &Catalog,
    ledger: &mut Ledger,
    journal: &mut Journal,
) -> Components {
    let primary = |node| Primary::new(NodeId(node), model, catalog, ledger.latest_mut());
    let standby = |(index, spec)| Standby::new(StandbyId(index), spec, catalog);
    let clients = |workload| {
        let scaled =
            options.scaled_input.filter(|(subscription, _)| model.subscriptions[subscription.0].is_fed_by(workload));
        Clients::new(workload, scaled.map_or(1.0, |(_, scale)| scale), model, catalog)
    };
    let mut all = Components {
        primaries: (0..model.nodes.len()).map(primary).collect(),
        standbys: model.standbys.iter().enumerate().map(standby).collect(),
        workloads: model.workloads.iter().map(clients).collect(),
        parts: ById::new(),
        splits: ById::new(),
        apply_order: Vec::new(),
    };
    all.count_usage();
    for spec in &model.subscriptions {
        let (id, first, publisher) =
            (all.splits.next_key(), all.parts.next_key(), &mut all.primaries[NodeId(spec.from)]);
        let create = |part| Subscription::create((id, part), spec, publisher, catalog, journal);
        all.parts.extend((0..spec.split.parts).map(create));
        all.splits.push(first..all.parts.next_key());
    }
    let parts = |subscription: SubscriptionId| all.splits[subscription].start.0..all.splits[subscription].end.0;
    all.apply_order = in_order_of_flow(model).into_iter().flat_map(parts).map(PartId).collect();
    all
}

/// Gives the ledger a past, at the opening throughput, that is long enough for every starting backlog and every
/// transaction that is open already.
pub(super) fn write_backlogs(model: &Model, all: &mut Components, catalog: &Catalog, ledger: &mut Ledger) {
    let (mut rates, mut tuples) = (ledger.blank_row(), ledger.blank_row());
    // Dead versions and xids count only from when a node's oldest transaction began. Each entry is a column, its rate
    // and that age.
    let mut held = Vec::new();
    let tps_on = |set: usize, is_there: &dyn Fn(usize) -> bool| -> f64 {
        let writers = all.workloads.iter().filter(|it| matches!(it.server(), Server::Node(node) if is_there(node)));
        writers.filter(|clients| clients.table_set() == set).map(Clients::backlog_tps).sum()
    };
    for node in all.primaries.keys() {
        let age_s = model.opening_age_s(node.0, false);
        for (set, columns) in catalog.sets_on(node) {
            let (local_tps, received_tps) = (tps_on(set, &|it| it == node.0), tps_on(set, &|it| it != node.0));
            for (traffic, tps, has_origin) in
                [(columns.local, local_tps, false), (columns.received, received_tps, true)]
            {
                let Some(traffic) = traffic else { continue };
                let mut effects = Terms::default();
                effects.push(traffic.txns, 1.0);
                // Xids are counted from the start of the run, so these commits count only as bytes.
                let set = &catalog.table_sets[set];
                let (rows, row_bytes) = (set.changes() + set.commits(), set.record_bytes());
                let written = Records { rows, row_bytes, commits: 0.0, has_origin };
                catalog.wal(node).write(written, &mut effects);
                effects.add_to(&mut rates, tps);
                if age_s > 0.0 {
                    held.push((catalog.wal(node).xids, tps * set.commits(), age_s));
                    for (table, columns) in set.tables.iter().zip(&columns.tables) {
                        held.push((columns.dead, tps * (table.updates + table.deletes), age_s));
                    }
                }
            }
        }
        let mut primary = all.primaries[node].clone();
        primary.count_tuples(0.0, ledger, &rates, &mut tuples);
        rates[catalog.wal(node).bytes] += primary.pages().further_bytes(&rates);
        primary.price_pages((ledger.latest(), &mut rates, &tuples), |_| 0.0, catalog);
    }

    let lag_s = |node: usize, backlog_bytes: f64| {
        let wal_bytes_per_s = rates[catalog.wal(NodeId(node)).bytes];
        if wal_bytes_per_s > 0.0 { backlog_bytes / wal_bytes_per_s } else { 0.0 }
    };
    let lags_s = model.subscriptions.iter().map(|spec| lag_s(spec.from, spec.backlog_bytes));
    let standby_lags_s = model.standbys.iter().map(|spec| lag_s(spec.of, spec.backlog_bytes));
    let ages_s = (0..model.nodes.len()).map(|node| model.opening_age_s(node, false));
    let past_s = lags_s.clone().chain(standby_lags_s.clone()).chain(ages_s).fold(0.0, f64::max);
    if past_s > 0.0 {
        ledger.latest_mut()[TIME] = -past_s;
        held.iter().for_each(|&(column, per_s, age_s)| ledger.latest_mut()[column] -= per_s * (past_s - age_s));
        let now = ledger.push(0.0);
        now.iter_mut().zip(&rates).for_each(|(total, rate)| *total += rate * past_s);
        held.iter().for_each(|&(column, per_s, _)| now[column] += per_s * past_s);
    }
    for ((subscription, spec), lag_s) in all.splits.keys().zip(&model.subscriptions).zip(lags_s) {
        let writer_age_s = model.opening_age_s(spec.from, true);
        all.parts_of_mut(subscription).iter_mut().for_each(|part| part.open(ledger, lag_s, writer_age_s));
    }
    all.standbys.iter_mut().zip(standby_lags_s).for_each(|(standby, lag_s)| standby.open(ledger, lag_s));
    for node in all.primaries.keys() {
        let retained_wal_bytes = all.kept_by(node, ledger).wal_bytes;
        all.primaries[node].open_disk(retained_wal_bytes);
    }
}

/// Sorts subscriptions by how many others their changes have already come through.
fn in_order_of_flow(model: &Model) -> Vec<SubscriptionId> {
    let subscriptions = &model.subscriptions;
    let mut hops = vec![0; subscriptions.len()];
    // Different table sets may flow round in a ring, so the passes are bounded.
    for _ in 0..model.nodes.len() {
        let before = hops.clone();
        for (index, next) in subscriptions.iter().enumerate().filter(|(_, next)| !next.local_origin_only) {
            let feeds_next = subscriptions.iter().zip(&before).filter(|(earlier, _)| {
                earlier.to == next.from && earlier.table_sets.iter().any(|set| next.table_sets.contains(set))
            });
            hops[index] = feeds_next.map(|(_, hops)| hops + 1).max().unwrap_or(0);
        }
        if hops == before {
            break;
        }
    }
    let mut order: Vec<_> = (0..subscriptions.len()).map(SubscriptionId).collect();
    sort_by_key(&mut order, |subscription| hops[subscription.0]);
    order
}
