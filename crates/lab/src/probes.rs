//! The values that are sampled from each server's views.

use std::collections::BTreeMap;

use anyhow::Result;
use pghorizon_paste::export::Layout;
use pghorizon_sim::model::Server;

use crate::rig::{Rig, parts, slots};
use crate::track::Track;

const HOLDERS: &str = "max(extract(epoch FROM clock_timestamp() - xact_start)) FROM pg_stat_activity
    WHERE coalesce(backend_xmin, backend_xid) IS NOT NULL AND pid <> pg_backend_pid()";
const LSN: &str = "pg_current_wal_lsn()";

/// A section of the scenario, an index within it, and the name of a value.
pub(crate) type Key = (&'static str, usize, &'static str);

pub(crate) struct Probes {
    /// Each value is what follows `SELECT` in a query of one value.
    queries: Vec<(Server, Vec<(Key, String)>)>,
    pub tracks: BTreeMap<Key, Track>,
}

impl Probes {
    /// Standbys and subscribers come first, so that what they have received is never ahead of what was written.
    pub(crate) fn new(layout: &Layout) -> Self {
        let model = layout.model;
        let keyed = |kind, index, figures: Vec<(&'static str, String)>| {
            figures.into_iter().map(|(name, sql)| ((kind, index, name), sql)).collect()
        };
        let mut queries = Vec::new();
        for index in 0..model.standbys.len() {
            queries.push((Server::Standby(index), keyed("standby", index, of_standby())));
        }
        for (index, subscription) in model.subscriptions.iter().enumerate() {
            queries.push((Server::Node(subscription.to), keyed("subscription", index, on_subscriber(layout, index))));
            queries.push((Server::Node(subscription.from), keyed("subscription", index, on_publisher(layout, index))));
        }
        for index in 0..model.nodes.len() {
            queries.push((Server::Node(index), keyed("node", index, of_node())));
        }
        Self { queries, tracks: BTreeMap::new() }
    }

    pub(crate) fn sample(&mut self, rig: &mut Rig) -> Result<()> {
        let t_s = rig.now_s();
        for (server, figures) in &self.queries {
            let values: Vec<String> = figures.iter().map(|(_, sql)| format!("(SELECT {sql})::text")).collect();
            let row = rig.session(*server).run(&format!("SELECT {};", values.join(", ")))?.concat();
            for ((key, _), value) in figures.iter().zip(row.split('|')) {
                self.tracks.entry(*key).or_default().push(t_s, value.parse().unwrap_or(f64::NAN));
            }
        }
        Ok(())
    }
}

fn of_node() -> Vec<(&'static str, String)> {
    let conflict_slot = "slot_name = 'pg_conflict_detection'";
    vec![
        ("lsn", format!("{LSN} - '0/0'")),
        ("next_xid", "pg_snapshot_xmax(pg_current_snapshot())".to_owned()),
        ("conflict_xmin", format!("xmin FROM pg_replication_slots WHERE {conflict_slot}")),
        (
            "feedback_xmin",
            format!(
                "min(held::text::bigint) FROM (SELECT xmin FROM pg_replication_slots WHERE slot_type = 'physical' AND \
                 NOT {conflict_slot}
                 UNION ALL SELECT backend_xmin FROM pg_stat_replication WHERE state = 'streaming') AS feedback (held)"
            ),
        ),
        ("catalog_xmin", "min(catalog_xmin::text::bigint) FROM pg_replication_slots".to_owned()),
        ("snapshot_age_s", format!("{HOLDERS} AND backend_type = 'client backend'")),
        ("copy_age_s", format!("{HOLDERS} AND (backend_type LIKE '%tablesync%' OR application_name LIKE 'pg%sync%')")),
        ("retained_wal_bytes", format!("{LSN} - min(restart_lsn) FROM pg_replication_slots")),
        ("table_bytes", "sum(pg_relation_size(oid)) FROM pg_class WHERE relkind = 'r' AND oid >= 16384".to_owned()),
    ]
}

fn of_standby() -> Vec<(&'static str, String)> {
    vec![
        ("lsn", "pg_last_wal_replay_lsn() - '0/0'".to_owned()),
        ("connected", "count(*) FROM pg_stat_wal_receiver WHERE status = 'streaming'".to_owned()),
    ]
}

fn on_subscriber(layout: &Layout, index: usize) -> Vec<(&'static str, String)> {
    let own = format!("subname IN ({})", parts(layout, index));
    let workers = |kind| format!("count(pid) FROM pg_stat_subscription WHERE {own} AND worker_type = '{kind}'");
    vec![
        // A leader applies each message as it reads it. Unlike an origin, this also moves over filtered WAL.
        (
            "lsn",
            format!(
                "min(coalesce(received_lsn, '0/0')) - '0/0' FROM pg_stat_subscription WHERE {own} AND relid IS NULL \
                 AND leader_pid IS NULL"
            ),
        ),
        ("leaders", workers("apply")),
        ("parallel_workers", workers("parallel apply")),
        ("sync_workers", workers("table synchronization")),
        ("apply_errors", format!("sum(apply_error_count) FROM pg_stat_subscription_stats WHERE {own}")),
        // 18 lacks these columns.
        (
            "retaining",
            format!("count(*) FROM pg_subscription s WHERE {own} AND to_jsonb(s) -> 'subretentionactive' = 'true'"),
        ),
        (
            "set_to_retain",
            format!("count(*) FROM pg_subscription s WHERE {own} AND to_jsonb(s) -> 'subretaindeadtuples' = 'true'"),
        ),
        (
            "tables_pending",
            format!(
                "count(*) FROM pg_subscription_rel JOIN pg_subscription s ON s.oid = srsubid WHERE {own} AND \
                 srsubstate <> 'r'"
            ),
        ),
    ]
}

fn on_publisher(layout: &Layout, index: usize) -> Vec<(&'static str, String)> {
    let own = format!("FROM pg_replication_slots WHERE slot_name IN ({})", slots(layout, index));
    vec![
        ("confirmed_lsn", format!("min(confirmed_flush_lsn) - '0/0' {own}")),
        ("retained_wal_bytes", format!("{LSN} - min(restart_lsn) {own}")),
        ("has_slot", format!("least(count(*), 1) {own}")),
        ("slot_lost", format!("least(count(*), 1) {own} AND wal_status = 'lost'")),
    ]
}
