//! System views as they would read at a moment of a run.

mod menu;
mod sessions;

use pghorizon_sim::Model;
use pghorizon_sim::model::Subscription;
use pghorizon_sim::output::{Stall, SubscriptionReading, TableSync};

pub use self::menu::Query;
use crate::Report;
use crate::moment::Moment;

const SEGMENT_BYTES: f64 = 16.0 * 1024.0 * 1024.0;
/// Each cluster has its own, which is part of the name of a copy's slot.
const SYSTEM_IDENTIFIER: u64 = 7_500_000_000_000_000_000;
/// The xid that the model starts from.
const FIRST_XID: f64 = 1_000.0;

const SLOTS_QUERY: &str = "\
SELECT slot_name, slot_type, active, xmin, catalog_xmin, wal_status,
       pg_size_pretty(pg_current_wal_lsn() - restart_lsn) AS retained_wal,
       safe_wal_size, restart_lsn, confirmed_flush_lsn, pg_current_wal_lsn(), age(xmin) AS xmin_age
FROM pg_replication_slots ORDER BY slot_name;";

const SUBSCRIPTIONS_QUERY: &str = "\
SELECT w.subname, worker_type, w.pid, w.leader_pid, relid::regclass, received_lsn,
       subretentionactive,  -- PostgreSQL 19; leave it out before
       subenabled, wait_event_type
FROM pg_stat_subscription w JOIN pg_subscription s ON s.oid = w.subid
     LEFT JOIN pg_stat_activity a ON a.pid = w.pid
ORDER BY w.subname, worker_type;";

/// The result of a query on one node. An empty cell is NULL. Process ids and the first LSN are made up.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// The view's name.
    pub name: &'static str,
    /// What to run on a real server for the same columns.
    pub query: &'static str,
    pub columns: &'static [&'static str],
    pub rows: Vec<Vec<String>>,
}

impl View {
    pub fn replication_slots(report: &Report, node: usize, t_s: f64) -> Self {
        let now = Moment::at(report, t_s);
        let mut rows: Vec<_> = slots(now, node).iter().map(|slot| slot.row(now, node)).collect();
        rows.sort();
        let columns = &[
            "slot_name",
            "slot_type",
            "active",
            "xmin",
            "catalog_xmin",
            "wal_status",
            "retained_wal",
            "safe_wal_size",
            "restart_lsn",
            "confirmed_flush_lsn",
            "pg_current_wal_lsn",
            "xmin_age",
        ];
        Self { name: "pg_replication_slots", query: SLOTS_QUERY, columns, rows }
    }

    pub fn stat_subscription(report: &Report, node: usize, t_s: f64) -> Self {
        let now = Moment::at(report, t_s);
        let mut rows = Vec::new();
        for index in (0..now.model.subscriptions.len()).filter(|&index| now.model.subscriptions[index].to == node) {
            let parts = if now.is_dropped(index) { Vec::new() } else { now.parts(index) };
            rows.extend(parts.iter().enumerate().flat_map(|(part, reading)| workers(now, index, part, reading)));
        }
        rows.sort();
        let columns = &[
            "subname",
            "worker_type",
            "pid",
            "leader_pid",
            "relid",
            "received_lsn",
            "subretentionactive",
            "subenabled",
            "wait_event_type",
        ];
        Self { name: "pg_stat_subscription", query: SUBSCRIPTIONS_QUERY, columns, rows }
    }

    /// Each view of a node that has something to show, besides the two that always do.
    pub fn others(report: &Report, node: usize, t_s: f64) -> Vec<Self> {
        let now = Moment::at(report, t_s);
        [sessions::replication(now, node), sessions::errors(now, node), sessions::activity(now, node)]
            .into_iter()
            .flatten()
            .collect()
    }

    /// As psql prints it.
    #[doc(hidden)]
    pub fn printed(&self) -> String {
        let cells = |column: usize| self.rows.iter().map(move |row| &row[column]);
        let width =
            |(column, name): (usize, &&str)| cells(column).map(|it| it.chars().count()).fold(name.len(), usize::max);
        let widths: Vec<_> = self.columns.iter().enumerate().map(width).collect();
        let line = |cell: &dyn Fn(usize, usize) -> String| {
            let cells: Vec<_> = widths.iter().enumerate().map(|(column, &width)| cell(column, width)).collect();
            format!(" {}", cells.join(" | ")).trim_end().to_owned() + "\n"
        };
        let mut text = line(&|column, width| format!("{:^width$}", self.columns[column]));
        text += &(widths.iter().map(|width| "-".repeat(width + 2)).collect::<Vec<_>>().join("+") + "\n");
        for row in &self.rows {
            text += &line(&|column, width| match cells(column).all(|it| it.chars().all(|it| it.is_ascii_digit())) {
                true => format!("{:>width$}", row[column]),
                false => format!("{:width$}", row[column]),
            });
        }
        text + &format!("({})", crate::words::plural(self.rows.len() as f64, "row"))
    }

    /// The cell in the row whose first cell is `row`.
    pub fn cell(&self, row: &str, column: &str) -> Option<&str> {
        let column = self.columns.iter().position(|name| *name == column)?;
        self.rows.iter().find(|cells| cells[0] == row).map(|cells| cells[column].as_str())
    }
}

#[derive(Default)]
struct Slot {
    name: String,
    active: bool,
    lost: bool,
    /// 0 is NULL.
    xmin: f64,
    retained_bytes: Option<f64>,
    /// The WAL since a logical slot's `confirmed_flush_lsn`.
    unconfirmed_bytes: Option<f64>,
    /// How long ago the oldest WAL that it needs was written.
    age_s: f64,
}

fn slots(now: Moment, node: usize) -> Vec<Slot> {
    let model = now.model;
    let mut slots = Vec::new();
    for (index, subscription) in model.subscriptions.iter().enumerate().filter(|(_, s)| s.from == node) {
        let parts = now.parts(index).into_iter().enumerate().filter(|(_, reading)| reading.has_slot > 0.0);
        slots.extend(parts.map(|(part, reading)| Slot {
            name: slot_name(&part_name(subscription, part)),
            active: reading.slot_active > 0.0,
            lost: reading.slot_lost > 0.0,
            retained_bytes: Some(reading.restart_lag_bytes),
            unconfirmed_bytes: Some(reading.unconfirmed_bytes),
            age_s: reading.catalog_xmin_age_s,
            ..Slot::default()
        }));
    }
    for sync in syncing(now).filter(|sync| model.subscriptions[sync.subscription].from == node) {
        let written_since =
            |t_s| now.node(node).wal_position_bytes - level_at(now, node, t_s, |n| n.wal_position_bytes);
        slots.push(Slot {
            name: sync_slot_name(sync),
            lost: sync.slot_lost_s.is_some_and(|t_s| t_s <= now.t_s),
            unconfirmed_bytes: Some(written_since(sync.started_s).max(0.0)),
            active: sync.copy_started_s.is_none_or(|t_s| t_s > now.t_s)
                || sync.catch_up_started_s.is_some_and(|t_s| t_s <= now.t_s),
            retained_bytes: Some(written_since(sync.started_s).max(0.0)),
            age_s: now.t_s - sync.started_s,
            ..Slot::default()
        });
    }
    for (index, standby) in model.standbys.iter().enumerate().filter(|(_, standby)| standby.of == node && standby.slot)
    {
        let reading = now.standby(index);
        slots.push(Slot {
            name: slot_name(&standby.name),
            active: reading.connected > 0.0,
            lost: reading.slot_lost > 0.0,
            xmin: xmin_of(now, node, reading.feedback_xmin, reading.feedback_age_s),
            retained_bytes: Some(reading.retained_wal_bytes),
            ..Slot::default()
        });
    }
    let retains = |index: usize| {
        model.subscriptions[index].to == node
            && now.subscription_settings(index).retain_dead_tuples
            && !now.is_dropped(index)
    };
    if (0..model.subscriptions.len()).any(retains) && now.node_settings(node).limits.max_replication_slots > 0 {
        let xmin = xmin_of(now, node, now.node(node).conflict_slot_xmin, now.node(node).conflict_slot_age_s);
        slots.push(Slot { name: "pg_conflict_detection".into(), active: true, xmin, ..Slot::default() });
    }
    slots
}

impl Slot {
    fn kept_bytes(&self) -> Option<f64> {
        self.retained_bytes.filter(|_| !self.lost)
    }

    /// `GetWALAvailability`.
    fn status(&self, now: Moment, node: usize) -> &'static str {
        let settings = now.node_settings(node);
        match self.kept_bytes() {
            _ if self.lost => "lost",
            Some(bytes) if settings.slot_limit_bytes().is_some_and(|keep| bytes > keep) => "unreserved",
            Some(bytes) if bytes > settings.max_wal_size_bytes => "extended",
            Some(_) => "reserved",
            None => "",
        }
    }

    fn row(&self, now: Moment, node: usize) -> Vec<String> {
        let retained = self.kept_bytes();
        let position = |bytes: f64| lsn(now.node(node).wal_position_bytes - bytes);
        let (keep, is_logical) = (now.node_settings(node).slot_limit_bytes(), self.unconfirmed_bytes.is_some());
        let catalog_xmin = is_logical.then(|| level_at(now, node, now.t_s - self.age_s, |n| n.next_xid).max(FIRST_XID));
        let whole = |value: Option<f64>| value.map(|value| format!("{value:.0}")).unwrap_or_default();
        vec![
            self.name.clone(),
            if is_logical { "logical" } else { "physical" }.into(),
            flag(self.active),
            whole((self.xmin > 0.0).then(|| wrapped(self.xmin))),
            whole(catalog_xmin.map(wrapped)),
            self.status(now, node).into(),
            retained.map(size_pretty).unwrap_or_default(),
            whole(keep.zip(retained).map(|(keep, retained)| keep - retained)),
            retained.map(position).unwrap_or_default(),
            self.unconfirmed_bytes.map(position).unwrap_or_default(),
            position(0.0),
            xid_age(now, node, self.xmin),
        ]
    }
}

fn workers(now: Moment, index: usize, part: usize, reading: &SubscriptionReading) -> Vec<Vec<String>> {
    let subscription = &now.model.subscriptions[index];
    let stall = now.stall_of_part(index, part);
    let is_enabled = now.subscription_settings(index).enabled && stall != Some(Stall::DisabledByError);
    let row = |cells: [String; 5]| {
        let wait = if cells[0] == "apply" && stall == Some(Stall::Locked) { "Lock" } else { "" };
        let state = vec![flag(reading.retaining > 0.0), flag(is_enabled), wait.into()];
        [vec![part_name(subscription, part)], cells.to_vec(), state].concat()
    };
    if reading.leaders == 0.0 {
        return vec![row(Default::default())];
    }
    let (leader, none) = (worker_pid(index, part), String::new);
    let received = lsn(now.node(subscription.from).wal_position_bytes - reading.lag_bytes);
    let mut rows = vec![row(["apply".into(), leader.to_string(), none(), none(), received])];
    let mut pids = (leader + 1..).map(|pid| pid.to_string());
    for pid in pids.by_ref().take(reading.parallel_workers as usize) {
        rows.push(row(["parallel apply".into(), pid, leader.to_string(), none(), none()]));
    }
    for (sync, pid) in syncing(now).filter(|sync| (sync.subscription, sync.part) == (index, part)).zip(pids) {
        rows.push(row(["table synchronization".into(), pid, none(), table_name(now.model, sync), none()]));
    }
    rows
}

fn syncing(now: Moment<'_>) -> impl Iterator<Item = &TableSync> {
    let under_way = move |sync: &&TableSync| {
        sync.started_s <= now.t_s && sync.ready_s.or(sync.failed_s).is_none_or(|end_s| end_s > now.t_s)
    };
    now.run.table_syncs.iter().filter(under_way)
}

/// `age(xmin)`, where 0 is NULL.
fn xid_age(now: Moment, node: usize, xmin: f64) -> String {
    if xmin > 0.0 { format!("{:.0}", (now.node(node).next_xid - xmin).max(0.0)) } else { String::new() }
}

/// A reading has the xmin of the last step. Where a step spans many rounds or reports, its age gives a newer one.
fn xmin_of(now: Moment, node: usize, stepped: f64, age_s: f64) -> f64 {
    let (next_xid, then) = (now.node(node).next_xid, level_at(now, node, now.t_s - age_s, |it| it.next_xid));
    let is_within_step = now.run.t_s.iter().find(|t_s| **t_s > 0.0).is_some_and(|step_s| age_s < *step_s);
    if stepped > 0.0 && is_within_step && next_xid - stepped > 2.0 * (next_xid - then) { then } else { stepped }
}

/// A node's value at an earlier time, on the line through the two nearest readings.
fn level_at(now: Moment, node: usize, t_s: f64, level: fn(&pghorizon_sim::output::NodeReading) -> f64) -> f64 {
    let (times, readings) = (&now.run.t_s, &now.run.nodes[node]);
    let after = times.partition_point(|&time_s| time_s < t_s).max(1);
    let Some(end_s) = times.get(after) else { return level(now.node(node)) };
    let (low, high) = (level(&readings[after - 1]), level(&readings[after]));
    low + (high - low) * (t_s - times[after - 1]) / (end_s - times[after - 1])
}

/// The name of the subscription that one part of a split is on a real server.
pub(crate) fn part_name(subscription: &Subscription, part: usize) -> String {
    if subscription.split.parts > 1 { format!("{}_{part}", subscription.name) } else { subscription.name.clone() }
}

/// A slot's name may hold only lower-case letters, digits and underscores.
pub(crate) fn slot_name(owner: &str) -> String {
    owner.to_lowercase().replace(|character: char| !character.is_ascii_alphanumeric(), "_")
}

pub(crate) fn table_name(model: &Model, sync: &TableSync) -> String {
    let table = &model.table_sets[sync.table_set].tables[sync.table];
    if table.count > 1 { format!("{}_{}", table.name, sync.ordinal + 1) } else { table.name.clone() }
}

pub(crate) fn worker_pid(subscription: usize, part: usize) -> usize {
    20_000 + subscription * 10_000 + part * 100
}

/// `ReplicationSlotNameForTablesync`.
pub(crate) fn sync_slot_name(sync: &TableSync) -> String {
    format!("pg_{}_sync_{}_{SYSTEM_IDENTIFIER}", 16_400 + sync.subscription * 100 + sync.part, table_oid(sync))
}

fn table_oid(sync: &TableSync) -> usize {
    20_000 + sync.table_set * 10_000 + sync.table * 1_000 + sync.ordinal as usize
}

pub(crate) fn segment_start(position_bytes: f64) -> String {
    lsn((position_bytes / SEGMENT_BYTES).floor() * SEGMENT_BYTES)
}

/// Positions start at the first segment, as a new cluster's do.
pub(crate) fn lsn(position_bytes: f64) -> String {
    let position = (position_bytes.max(0.0) + SEGMENT_BYTES) as u64 & !7;
    format!("{:X}/{:08X}", position >> 32, position & 0xffff_ffff)
}

/// An xid has 32 bits.
fn wrapped(xid: f64) -> f64 {
    xid.floor() % 4_294_967_296.0
}

fn flag(value: bool) -> String {
    if value { "t" } else { "f" }.into()
}

/// As `pg_size_pretty`, which takes the next unit from 10,240 of this one.
fn size_pretty(bytes: f64) -> String {
    let (mut value, mut unit) = (bytes, "bytes");
    for larger in ["kB", "MB", "GB", "TB", "PB"] {
        if value.round() >= 10_240.0 {
            (value, unit) = (value / 1024.0, larger);
        }
    }
    format!("{value:.0} {unit}")
}
