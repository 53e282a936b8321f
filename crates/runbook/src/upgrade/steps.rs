//! The order of an upgrade's steps, and what each tells its reader.

use std::collections::BTreeMap;

use pghorizon_analysis::words::size;
use pghorizon_paste::existing::{Record, Records};
use pghorizon_paste::export::{Plan, Stage, Step, Wait, blank_connection, literal, streaming};
use pghorizon_scenario::{Scenario, Section};
use pghorizon_sim::model::{IndexBuild, Node, Subscription};

use super::estimate::{Estimate, times};
use super::{MB, SAMPLE_ROWS, WHOLE_TABLE_BYTES};
use crate::script::{Blanks, identity, script};

/// Writes stop only once the new server is no more than a WAL segment behind.
const NEAR_BYTES: f64 = 16.0 * MB;
const USED_ON_OLD: &str = "('max_replication_slots', (SELECT count(*) FROM pg_replication_slots)), \
    ('max_wal_senders', (SELECT count(*) FROM pg_stat_replication))";
const USED_ON_NEW: &str = "('max_logical_replication_workers', (SELECT count(pid) FROM pg_stat_subscription)), \
    ('max_replication_slots', 0), ('max_active_replication_origins', 0), ('max_worker_processes', 1)";

macro_rules! sql {
    ($($file:literal),*) => { concat!($(include_str!(concat!("sql/", $file, ".sql"))),*) };
}

pub(super) struct Steps<'a> {
    feed: &'a Subscription,
    old: End<'a>,
    new: End<'a>,
    limit_bytes: f64,
}

/// One of the two servers.
struct End<'a> {
    node: &'a Node,
    record: Option<&'a Record>,
    blanks: Blanks,
}

impl<'a> Steps<'a> {
    pub(super) fn new(
        scenario: &'a Scenario,
        index: usize,
        records: &'a Records,
        connections: &BTreeMap<String, String>,
        limit_bytes: f64,
    ) -> Self {
        let (model, feed) = (scenario.model(), &scenario.model().subscriptions[index]);
        let (old, new) = (&model.nodes[feed.from], &model.nodes[feed.to]);
        let connection = |node: &Node| {
            literal(&connections.get(&node.name).cloned().unwrap_or_else(|| blank_connection(&node.name)))
        };
        let sync_workers = new.settings.max_sync_workers_per_subscription;
        let shared = Blanks::default()
            .with("old_connection", connection(old))
            .with("new_connection", connection(new))
            .with("to", new.settings.version)
            .with("limit_mb", limit_bytes / MB)
            .with("near_bytes", NEAR_BYTES)
            .with("whole_bytes", WHOLE_TABLE_BYTES)
            .with("sample_rows", SAMPLE_ROWS)
            .with("streams", 1 + sync_workers)
            .with("streaming", streaming(feed.settings.streaming))
            .with("builds_indexes_after", feed.settings.index_build == IndexBuild::AfterCopy)
            .with("sync_errors", if new.settings.version < 19 { "sync_error_count" } else { "sync_table_error_count" })
            .including("is_read_only", sql!("is_read_only"))
            .including("open_writes", sql!("open_writes"))
            .including("clear_old", sql!("clear_old"))
            .including("fingerprint", sql!("fingerprint"));
        let end = |node: &'a Node, other: &Node, blanks: Blanks| {
            let blanks = blanks.with("own", node.settings.version).with("other", other.settings.version);
            let blanks = blanks.including("stop_writes", sql!("stop_writes")).including("take_over", sql!("take_over"));
            End { node, record: records.get(Section::Node, &node.name), blanks }
        };
        let on_old = shared.clone().with("used", USED_ON_OLD).including("own_settings", sql!("limit_wal"));
        let on_new = (shared.with("used", USED_ON_NEW))
            .with("own_settings", format!("ALTER SYSTEM SET max_sync_workers_per_subscription = {sync_workers};"));
        Self {
            old: end(old, new, on_old.with("if_they_differ", "Make them match, and run this step again.")),
            new: end(new, old, on_new.with("if_they_differ", "Undo the runbook.")),
            feed,
            limit_bytes,
        }
    }

    pub(super) fn push_all(&self, estimate: &Estimate, plan: &mut Plan) {
        self.push_preparation(plan);
        self.push_copy(estimate, plan);
        self.push_cut_over(estimate, plan);
        let (old, new) = (&self.old, &self.new);
        let instruction =
            "Stop the copy. If the cut-over has begun, stop writes here, so that all of them reach the old server.";
        new.push(plan, Stage::Rollback, instruction, sql!("undo_new"));
        let instruction =
            "Apply the new server's last writes and sequence values, if it had any, and accept writes again.";
        old.push(plan, Stage::Rollback, instruction, sql!("back", "undo_old"));
        let instruction = "Drop the slot that replicated back to the old server. Before another attempt, drop this \
            database and create it again.";
        new.push(plan, Stage::Rollback, instruction, sql!("undo_back"));
    }

    fn push_preparation(&self, plan: &mut Plan) {
        let (old, new) = (&self.old, &self.new);
        old.push(
            plan,
            Stage::Check,
            "Check that all its data can be replicated. This changes nothing.",
            sql!("check_old"),
        );
        new.push(plan, Stage::Check, "Check that the database is empty. This changes nothing.", sql!("check_new"));
        let restart = match old.may_need_restart() {
            true => " If wal_level was not logical, restart the server; writes stop for as long as that takes.",
            false => "",
        };
        let instruction = format!(
            "Set max_slot_wal_keep_size to {}, unless it is set already. If a slot passes that limit, the upgrade \
             fails but the server keeps running.{restart}",
            size(self.limit_bytes)
        );
        old.push(plan, Stage::Settings, &instruction, sql!("settings")).needs_restart = old.may_need_restart();
        let instruction = "Set the number of copy workers, and set wal_level to logical for replicating back to the \
            old server. If wal_level was not logical, restart the server.";
        new.push(plan, Stage::Settings, instruction, sql!("settings")).needs_restart = new.may_need_restart();
        old.push(plan, Stage::Publications, "Publish all tables.", sql!("has_room", "check_old", "publish"));
        let instruction = format!(
            "Copy the schema, and make the database read-only for its clients. This runs the pg_dump on PATH, which \
             must be of version {}, and writes pghorizon-schema.sql in the current folder.",
            new.node.settings.version
        );
        new.push(plan, Stage::Schema, &instruction, sql!("has_room", "check_new", "schema"));
    }

    fn push_copy(&self, estimate: &Estimate, plan: &mut Plan) {
        let (old, new, route) = (&self.old, &self.new, estimate.route(self.feed.settings.index_build));
        let wait = |duration_s: f64| {
            let retained_wal_bytes = route.retained_wal_bytes[1];
            (duration_s + retained_wal_bytes).is_finite().then_some(Wait { duration_s, retained_wal_bytes })
        };
        let middle = |[low, high]: [f64; 2]| low.midpoint(high);
        let instruction = "Start the copy. This waits for the old server's open transactions to end.";
        new.push(plan, Stage::Subscriptions, instruction, sql!("subscribe"));
        let instruction =
            format!("Wait for the copy. Together with the next step, it should take {}.", times(route.copy_s));
        new.push(plan, Stage::Wait, &instruction, sql!("copies", "wait_copy")).wait = wait(middle(route.copy_s));
        let instruction = match self.feed.settings.index_build {
            IndexBuild::AfterCopy => {
                "Build the other indexes, which blocks apply meanwhile. Then analyze the tables, and refresh \
                 materialized views."
            }
            _ => "Analyze the tables, and refresh materialized views.",
        };
        new.push(plan, Stage::Schema, instruction, sql!("copies", "prepare"));
        let instruction = format!(
            "Wait until the new server has caught up, which should be {} after the copy began. Try your application's \
             reads on it, and choose a time for the cut-over, which is the next four steps.",
            times(route.caught_up_s)
        );
        old.push(plan, Stage::Wait, &instruction, sql!("catch_up")).wait =
            wait(middle(route.caught_up_s) - middle(route.copy_s));
    }

    fn push_cut_over(&self, estimate: &Estimate, plan: &mut Plan) {
        let (old, new) = (&self.old, &self.new);
        let instruction = format!(
            "Stop writes, and end all sessions. Writes stay stopped until step {} ends: {} if you continue without a \
             pause.",
            plan.steps.len() + 4,
            times(estimate.write_stop_s)
        );
        old.push(plan, Stage::HandOver, &instruction, sql!("catch_up", "may_stop", "fingerprint", "stop_writes"));
        let instruction = format!(
            "Wait for the last write, compare the tables and set the sequences. Tables of up to {} are compared whole, \
             and larger ones by their last {SAMPLE_ROWS} keys, or not at all if they have no key.",
            size(WHOLE_TABLE_BYTES)
        );
        new.push(plan, Stage::Verify, &instruction, sql!("copies", "fingerprint", "verify"));
        old.push(
            plan,
            Stage::HandOver,
            "Subscribe to the new server, so that the upgrade can still be undone.",
            sql!("back", "follow"),
        );
        let instruction = "Open the new server for writes, then point your clients at it. You can still undo the \
            upgrade without losing a write. Keep the old server running meanwhile, or this one keeps WAL for it.";
        new.push(plan, Stage::HandOver, instruction, sql!("open"));
        let instruction = "Once you trust the new server, stop replicating from it. The old server stays read-only.";
        old.push(plan, Stage::CleanUp, instruction, sql!("retire")).is_point_of_no_return = true;
        new.push(plan, Stage::CleanUp, "Drop the objects that the upgrade created.", sql!("clear_new"));
    }
}

impl End<'_> {
    fn may_need_restart(&self) -> bool {
        self.record.and_then(|it| it.values.get("wal_level")).is_none_or(|level| level != "logical")
    }

    fn push<'p>(&self, plan: &'p mut Plan, stage: Stage, instruction: &str, template: &str) -> &'p mut Step {
        let version = format!("current_setting('server_version_num')::int / 10000 = {}", self.node.settings.version);
        let server = match self.record.and_then(|it| it.catalog.as_ref()) {
            Some(catalog) => identity(&catalog.server),
            None => "NOT pg_is_in_recovery()".to_owned(),
        };
        let sql = script(&self.node.name, &format!("{version} AND {server}"), &self.blanks.fill(template));
        plan.push(&self.node.name, stage, instruction, sql)
    }
}
