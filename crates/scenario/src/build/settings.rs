//! The share of each part that an event can replace.

use pghorizon_sim::model::{
    ApplyPace, Cycle, ExtraRowCost, Limits, MeasuredLoad, NodeSettings, ParallelApply, Patches, StandbySettings,
    Streaming, SubscriptionSettings, SyncReuse, WorkloadSettings,
};

use super::{Builder, in_time_order, is_named};
use crate::Section;
use crate::draft::Part;

const HOUR_S: f64 = 3600.0;

pub(super) fn standby(part: &Part) -> StandbySettings {
    StandbySettings {
        connected: part.flag("connected"),
        hot_standby_feedback: part.flag("settings.hot_standby_feedback"),
        wal_receiver_status_interval_s: part.number("settings.wal_receiver_status_interval"),
        recovery_min_apply_delay_s: part.number("settings.recovery_min_apply_delay"),
        max_standby_streaming_delay_s: part.optional("settings.max_standby_streaming_delay"),
    }
}

fn patches(part: &Part) -> Patches {
    let has = |patch: &str| part.value("patches").list().iter().any(|name| name == patch);
    let parallel_apply = [("parallel-apply-v1", ParallelApply::V1), ("parallel-apply-v23", ParallelApply::V23)];
    let sync_reuse =
        [("sync-reuse-connection", SyncReuse::WorkerAndConnection), ("sync-reuse-worker", SyncReuse::Worker)];
    Patches {
        parallel_apply: parallel_apply.into_iter().find_map(|(name, patch)| has(name).then_some(patch)),
        retention_first_draft: has("retention-first-draft"),
        sync_reuse: sync_reuse.into_iter().find_map(|(name, patch)| has(name).then_some(patch)),
    }
}

impl Builder<'_> {
    pub(super) fn node_settings(&self, part: &Part) -> NodeSettings {
        let raise = self.draft.run.text("limits") == "raise";
        let pool = |key, raised| if raise && !part.states(key) { raised } else { part.count(key) };
        let most = Limits::RAISED;
        NodeSettings {
            patches: patches(part),
            disk_free_bytes: part.optional("disk_free"),
            autovacuum: part.flag("settings.autovacuum"),
            autovacuum_naptime_s: part.number("settings.autovacuum_naptime"),
            autovacuum_vacuum_threshold: part.number("settings.autovacuum_vacuum_threshold"),
            autovacuum_vacuum_scale_factor: part.number("settings.autovacuum_vacuum_scale_factor"),
            autovacuum_vacuum_max_threshold: part.optional("settings.autovacuum_vacuum_max_threshold"),
            logical_decoding_work_mem_bytes: part.number("settings.logical_decoding_work_mem"),
            max_slot_wal_keep_size_bytes: part.optional("settings.max_slot_wal_keep_size"),
            max_parallel_apply_workers_per_subscription: part
                .count("settings.max_parallel_apply_workers_per_subscription"),
            max_sync_workers_per_subscription: part.count("settings.max_sync_workers_per_subscription"),
            wal_receiver_status_interval_s: part.number("settings.wal_receiver_status_interval"),
            wal_retrieve_retry_interval_s: part.number("settings.wal_retrieve_retry_interval"),
            wal_writer_delay_s: part.number("settings.wal_writer_delay"),
            limits: Limits {
                max_worker_processes: pool("settings.max_worker_processes", most.max_worker_processes),
                max_logical_replication_workers: pool(
                    "settings.max_logical_replication_workers",
                    most.max_logical_replication_workers,
                ),
                max_active_replication_origins: pool(
                    "settings.max_active_replication_origins",
                    most.max_active_replication_origins,
                ),
                max_replication_slots: pool("settings.max_replication_slots", most.max_replication_slots),
                max_wal_senders: pool("settings.max_wal_senders", most.max_wal_senders),
            },
        }
    }

    /// The clients that a workload first runs with, which for one that starts paused an event gives.
    pub(super) fn first_clients(&self, part: &Part) -> u32 {
        Some(part.count("clients")).filter(|clients| *clients > 0).unwrap_or_else(|| {
            let changes = in_time_order(&self.draft.events).into_iter().flat_map(|event| &event.changes);
            let own = changes.filter(|change| change.section == Section::Workload && change.part == part.name);
            let mut clients = own.filter(|it| it.entry.field.key == "clients").filter_map(|it| it.entry.value.number());
            clients.find(|clients| *clients > 0.0).map_or(1, |clients| clients as u32)
        })
    }

    /// `measured_with` is the clients that `measured_tps` refers to where the file does not say.
    pub(super) fn workload_settings(&self, index: usize, part: &Part, measured_with: u32) -> WorkloadSettings {
        let wal_bytes = || self.table_sets[self.workload_sets[index]].wal_bytes().max(1.0);
        let clients = part.optional("measured_clients").map_or(measured_with, |clients| clients as u32);
        WorkloadSettings {
            clients: part.count("clients"),
            rate_tps: part.optional("rate").or(part.optional("wal_per_hour").map(|bytes| bytes / HOUR_S / wal_bytes())),
            measured: part.optional("measured_tps").map(|tps| MeasuredLoad { tps, clients }),
            cycle: part.optional("cycle.period").map(|period_s| Cycle {
                period_s,
                peak_at_s: part.number("cycle.peak_at"),
                trough: part.number("cycle.trough"),
            }),
        }
    }

    pub(super) fn subscription_settings(&self, index: usize, part: &Part) -> SubscriptionSettings {
        let cost = |&(table_set, table): &(usize, usize)| {
            let name = &self.table_sets[table_set].tables[table].name;
            let entry =
                part.entries.iter().rfind(|entry| entry.table.as_ref().is_some_and(|own| is_named(name, own)))?;
            Some(ExtraRowCost { table_set, table, cost_s: entry.value.number()? })
        };
        let extra_row_costs = self.costed_tables[index].iter().filter_map(cost).collect();
        let apply_wal = part.optional("apply_wal_per_hour").map(|bytes| ApplyPace::WalBytesPerS(bytes / HOUR_S));
        SubscriptionSettings {
            enabled: part.flag("enabled"),
            retain_dead_tuples: part.flag("retain_dead_tuples"),
            max_retention_duration_s: part.number("max_retention_duration"),
            streaming: match part.text("streaming") {
                "off" => Streaming::Off,
                "on" => Streaming::On,
                _ => Streaming::Parallel,
            },
            extra_row_costs,
            measured_apply: part.optional("apply_tps").map(ApplyPace::TxnsPerS).or(apply_wal),
            copy_bytes_per_s: part.number("copy_rate"),
            network_latency_s: part.number("latency"),
            network_bytes_per_s: part.optional("bandwidth"),
        }
    }
}
