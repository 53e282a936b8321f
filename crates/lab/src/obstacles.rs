//! The parts of a scenario that throwaway servers cannot run.

use std::collections::BTreeSet;

use pghorizon_paste::export::Layout;
use pghorizon_scenario::path::Path;
use pghorizon_scenario::units::{show_duration, show_size};
use pghorizon_scenario::{Scenario, Section, Value};
use pghorizon_sim::model::{Action, Model, Server};

use crate::Postgres;

const MAX_DURATION_S: f64 = 12.0 * 3600.0;
const MAX_TABLE_BYTES: f64 = 20.0 * 1024.0 * 1024.0 * 1024.0;
const MAX_CLIENTS: u32 = 1000;

/// Fields, by their last key, that only a model can honour; and what to set them to.
const SIMULATED: [(&str, &str, &str); 15] = [
    ("age", "0", "a real run starts with no transaction open"),
    ("disk_free", "none", "the disk is this machine's"),
    ("period", "none", "pgbench has no load cycle"),
    ("skew", "0", "pgbench's keys are even"),
    ("backlog", "0", "a real run starts with none; disable the subscription for a while instead"),
    ("latency", "0", "Unix sockets have no delay"),
    ("bandwidth", "none", "Unix sockets have no limit"),
    ("cache", "none", "the cache is this machine's"),
    ("read_latency", "0", "the disk is this machine's"),
    ("iops", "none", "the disk is this machine's"),
    ("consumer", "false", "every node is PostgreSQL"),
    ("row_filter", "1", "the scenario does not give the filter's condition"),
    ("build_indexes", "before", "the tables are made with their indexes"),
    ("key_order", "serial", "keys come from a sequence"),
    ("queue", "false", "rows are found by their keys"),
];
const PREDICTION_ONLY: [&str; 9] = [
    "measured_wal",
    "flush_latency",
    "transport",
    "measured_tps",
    "apply_tps",
    "apply_wal_per_hour",
    "copy_rate",
    "connected_for",
    "host",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Obstacles {
    /// Each of these stops a measurement.
    pub refusals: Vec<String>,
    /// Where the servers will differ from the scenario.
    pub notes: Vec<String>,
}

pub fn obstacles(scenario: &Scenario, postgres: &Postgres) -> Obstacles {
    let mut found = Obstacles::default();
    let banner = &postgres.banner;
    for path in scenario.paths().into_iter().filter(|path| scenario.is_set(path)) {
        let Ok(field) = scenario.field(&path) else { continue };
        let value = scenario.get(&path).unwrap_or(Value::None);
        if value == Value::None || field.default.is_some_and(|default| field.parse(default).is_ok_and(|it| it == value))
        {
            continue;
        }
        let mut refuse =
            |instead, reason: &str| found.refusals.push(format!("{path}: {reason} (--set {path}={instead})"));
        match field.name() {
            "retain_dead_tuples" if postgres.version < 19 => {
                refuse("false", &format!("{banner} lacks this option of 19"))
            }
            "max_retention_duration" if postgres.version < 19 => {
                refuse("0", &format!("{banner} lacks this option of 19"))
            }
            "patches" if !banner.contains("devel") => refuse("[]", &format!("{banner} has no unreleased patch")),
            "patches" => found.notes.push(format!("{path}: {banner} is taken to have these patches")),
            "*" => found
                .notes
                .push(format!("{path} is a trigger that sleeps, which takes about a millisecond more than asked")),
            name if PREDICTION_ONLY.contains(&name) => found.notes.push(format!("{path} moves only the prediction")),
            name => {
                SIMULATED.iter().filter(|it| it.0 == name).for_each(|&(_, instead, reason)| refuse(instead, reason))
            }
        }
    }
    let layout = Layout::new(scenario);
    if layout.versions.iter().any(|&version| version != postgres.version) {
        found.notes.push(format!("every node runs on {banner}, whatever its version in the scenario"));
    }
    found.refusals.extend(of_events(layout.model).chain(of_size(layout.model)));
    found
}

fn of_events(model: &Model) -> impl Iterator<Item = String> {
    model.events.iter().filter_map(|event| {
        let reason = match &event.action {
            Action::SetNode(node, new)
                if (new.limits, new.patches)
                    != (model.nodes[*node].settings.limits, model.nodes[*node].settings.patches) =>
            {
                "it restarts a node"
            }
            Action::SetSubscription(index, new)
                if new.extra_row_costs != model.subscriptions[*index].settings.extra_row_costs =>
            {
                "it changes extra_row_cost"
            }
            Action::Skip(_) => "SKIP needs an LSN from the server's log; give the error a `for` instead",
            Action::SetWorkload(_, new) if new.clients > MAX_CLIENTS => "it has more clients than the limit of 1000",
            Action::BigTransaction { workload, rows, .. }
                if model.table_sets[model.workloads[*workload].table_set]
                    .tables
                    .iter()
                    .all(|table| table.rows < *rows) =>
            {
                "it updates more rows than any of its tables has"
            }
            _ => return None,
        };
        Some(format!("the event at {}: {reason}", show_duration(event.at_s)))
    })
}

fn of_size(model: &Model) -> Vec<String> {
    let written = model
        .workloads
        .iter()
        .filter_map(|it| if let Server::Node(node) = it.server { Some((node, it.table_set)) } else { None });
    let received = model.subscriptions.iter().flat_map(|it| it.table_sets.iter().map(|&set| (it.to, set)));
    let copies: BTreeSet<(usize, usize)> = written.chain(received).collect();
    let bytes = copies.into_iter().map(|(node, set)| {
        let servers = 1 + model.standbys.iter().filter(|standby| standby.of == node).count();
        model.table_sets[set].tables.iter().map(|it| it.rows * it.tuple_bytes() * f64::from(it.count)).sum::<f64>()
            * servers as f64
    });
    let bytes: f64 = bytes.sum();
    let crowded = model.workloads.iter().filter(|workload| workload.settings.clients > MAX_CLIENTS);
    let crowded = crowded
        .map(|it| format!("{}: the limit is {MAX_CLIENTS}", Path::of(Section::Workload, &it.name).field("clients")));
    let too_long = (model.duration_s > MAX_DURATION_S)
        .then(|| format!("duration: it runs in real time, and the limit is {}", show_duration(MAX_DURATION_S)));
    let too_large = (bytes > MAX_TABLE_BYTES)
        .then(|| format!("its tables take {}, and the limit is {}", show_size(bytes), show_size(MAX_TABLE_BYTES)));
    crowded.chain(too_long).chain(too_large).collect()
}
