//! Whatever in a scenario throwaway servers cannot run.

use std::collections::BTreeSet;

use pghorizon_paste::export::Layout;
use pghorizon_scenario::limits::{self, Limit};
use pghorizon_scenario::path::Path;
use pghorizon_scenario::units::{show_duration, show_size};
use pghorizon_scenario::{Scenario, Section, Value};
use pghorizon_sim::model::{Action, Model, Server};

use crate::Postgres;

const GB: f64 = 1024.0 * 1024.0 * 1024.0;

/// Fields, by their last key, that only a model can honour; and what to set them to.
const SIMULATED: [(&str, &str, &str); 15] = [
    ("age", "0", "a real run starts with no open transaction"),
    ("disk_free", "none", "the servers use this machine's disk as it is"),
    ("period", "none", "pgbench cannot vary its load in a cycle"),
    ("skew", "0", "pgbench spreads its keys evenly"),
    ("backlog", "0", "a real run starts with no backlog; disable the subscription for a while instead"),
    ("latency", "0", "Unix sockets have no network latency"),
    ("bandwidth", "none", "Unix sockets have no bandwidth limit"),
    ("cache", "none", "the servers use this machine's cache as it is"),
    ("read_latency", "0", "the servers use this machine's disk as it is"),
    ("iops", "none", "the servers use this machine's disk as it is"),
    ("consumer", "false", "only PostgreSQL servers can be run"),
    ("row_filter", "1", "the scenario does not give the filter's condition"),
    ("build_indexes", "before", "the tables are created with their indexes"),
    ("key_order", "serial", "the generated workload takes its keys from a sequence"),
    ("queue", "false", "the generated workload finds rows by their keys"),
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
            |instead, reason: &str| found.refusals.push(format!("{path}: {reason} (use --set {path}={instead})"));
        match field.name() {
            "retain_dead_tuples" if postgres.version < 19 => {
                refuse("false", &format!("this option needs PostgreSQL 19, not {banner}"))
            }
            "max_retention_duration" if postgres.version < 19 => {
                refuse("0", &format!("this option needs PostgreSQL 19, not {banner}"))
            }
            "patches" if !banner.contains("devel") => refuse("[]", &format!("{banner} has no unreleased patch")),
            "patches" => found.notes.push(format!("{path}: {banner} is assumed to have these patches")),
            "*" => found.notes.push(format!(
                "{path} is run as a trigger that sleeps, which takes about a millisecond more than asked"
            )),
            name if PREDICTION_ONLY.contains(&name) => found.notes.push(format!("{path} affects only the prediction")),
            name => {
                SIMULATED.iter().filter(|it| it.0 == name).for_each(|&(_, instead, reason)| refuse(instead, reason))
            }
        }
    }
    let layout = Layout::new(scenario);
    if layout.versions.iter().any(|&version| version != postgres.version) {
        found.notes.push(format!("every server runs on {banner}, whatever its version in the scenario"));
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
                "it would restart a server"
            }
            Action::SetSubscription(index, new)
                if new.extra_row_costs != model.subscriptions[*index].settings.extra_row_costs =>
            {
                "extra_row_cost cannot change during a real run"
            }
            Action::Skip(_) => "SKIP needs an LSN from the server's log; give the error a `for` instead",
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
    let mut refusals = Vec::new();
    let mut check = |limit: Limit, amount: usize, subject: &str| {
        refusals.extend(limit.check(amount).err().map(|problem| format!("{subject}: {problem}")));
    };
    let mut total_clients = 0;
    for (index, workload) in model.workloads.iter().enumerate() {
        let mut most_clients = workload.settings.clients as usize;
        check(limits::MEASURE_CLIENTS, most_clients, &Path::of(Section::Workload, &workload.name).field("clients"));
        for event in &model.events {
            if let Action::SetWorkload(changed, new) = &event.action
                && *changed == index
            {
                let subject = format!("the event at {}", show_duration(event.at_s));
                check(limits::MEASURE_CLIENTS, new.clients as usize, &subject);
                most_clients = most_clients.max(new.clients as usize);
            }
        }
        total_clients += most_clients;
    }
    let servers = model.nodes.len() + model.standbys.len();
    check(limits::MEASURE_TOTAL_CLIENTS, total_clients, &format!("the workloads have {total_clients} clients"));
    check(limits::MEASURE_SERVERS, servers, &format!("the scenario has {servers} servers"));
    check(limits::MEASURE_HOURS, (model.duration_s / 3600.0).ceil() as usize, "duration");
    check(limits::MEASURE_GIGABYTES, (bytes / GB).ceil() as usize, &format!("the tables take {}", show_size(bytes)));
    refusals
}
