//! The range of the benchmarks and recordings that the model is checked against.

use pghorizon_sim::Model;
use pghorizon_sim::model::{Action, Script, TableSet};

use crate::ensemble::variant::retains;
use crate::words::list;

/// The longest measured run: the parallel-apply study's load and the drain that follows it.
const LONGEST_S: f64 = 7_200.0;
const MOST_CLIENTS: u32 = 40;
const MOST_PARTS: u32 = 15;
const MOST_PARALLEL_WORKERS: u32 = 16;
const LARGEST_SCALE: f64 = 300.0;
const LONGEST_LATENCY_S: f64 = 0.005;

/// Says which features of a scenario no measurement covers.
pub(super) fn note(model: &Model) -> Option<String> {
    let (nodes, workloads, subscriptions) = (&model.nodes, &model.workloads, &model.subscriptions);
    let scales: Vec<_> = model.table_sets.iter().map(pgbench_scale).collect();
    // The recordings of such tables have no held horizon.
    let holds = |action: &Action| {
        matches!(action, Action::HoldSnapshot { .. } | Action::OpenTransaction { .. } | Action::IdleTransaction { .. })
    };
    let has_holder =
        retains(model) || !model.standbys.is_empty() || model.events.iter().any(|event| holds(&event.action));
    let mut own_tables = model.table_sets.iter().filter(|set| pgbench_scale(set).is_none()).flat_map(|set| &set.tables);
    let has_own_changes = has_holder && own_tables.any(|table| table.updates + table.deletes > 0.0);
    let has_network = subscriptions
        .iter()
        .map(|subscription| &subscription.settings)
        .any(|settings| settings.network_latency_s > LONGEST_LATENCY_S || settings.network_bytes_per_s.is_some());
    let relays = subscriptions.iter().any(|first| subscriptions.iter().any(|next| next.from == first.to));
    let features = [
        (model.duration_s > LONGEST_S, "a run of over two hours".into()),
        (
            workloads.iter().any(|w| w.settings.clients > MOST_CLIENTS && w.settings.rate_tps.is_none()),
            format!("over {MOST_CLIENTS} clients"),
        ),
        (has_own_changes, "dead rows in tables other than pgbench's".into()),
        (scales.iter().flatten().any(|&scale| scale > LARGEST_SCALE), format!("a pgbench scale over {LARGEST_SCALE}")),
        (
            subscriptions.iter().any(|s| s.split.parts > MOST_PARTS),
            format!("a split into over {MOST_PARTS} subscriptions"),
        ),
        (
            nodes.iter().map(|node| &node.settings).any(|settings| {
                settings.patches.parallel_apply.is_some()
                    && settings.max_parallel_apply_workers_per_subscription > MOST_PARALLEL_WORKERS
            }),
            format!("over {MOST_PARALLEL_WORKERS} parallel workers"),
        ),
        (nodes.len() > 2 || relays, "more than one publisher and one subscriber".into()),
        (nodes.iter().any(|node| node.settings.version < 18), "a version before 18".into()),
        (nodes.iter().any(|node| node.is_consumer), "a consumer that is not PostgreSQL".into()),
        (nodes.iter().any(|node| node.settings.storage.iops.is_some()), "a limit on IOPS".into()),
        (has_network, "a slow network".into()),
        (model.events.iter().any(|e| matches!(e.action, Action::BigTransaction { .. })), "a huge transaction".into()),
    ];
    let beyond: Vec<String> = features.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text).collect();
    (!beyond.is_empty()).then(|| {
        format!("This is an extrapolation: the model has not been checked against real servers with {}.", list(&beyond))
    })
}

fn pgbench_scale(set: &TableSet) -> Option<f64> {
    let scale = set.tables.iter().find(|table| table.name == "branches")?.rows;
    let scripts = [Script::TpcbLike, Script::SimpleUpdate, Script::SelectOnly];
    scripts.into_iter().any(|script| set.tables == TableSet::pgbench(script, scale).tables).then_some(scale)
}
