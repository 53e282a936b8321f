//! The settings of each part, which an event can replace.

use pghorizon_sim::model::{
    ApplyPace, Cycle, ExtraRowCost, Limits, MeasuredLoad, NodeSettings, ParallelApply, Patches, StandbySettings,
    Storage, Streaming, SubscriptionSettings, SyncReuse, WorkloadSettings,
};

use super::{Builder, HOUR_S, is_named};
use crate::draft::Part;
use crate::fields::{OnServer, Patch, UnsetLimits, node, run, standby, subscription, workload};
use crate::{Section, Setting, quorum};

pub(super) fn standby(part: &Part) -> StandbySettings {
    let own = StandbySettings {
        connected: part.get(standby::CONNECTED),
        network_latency_s: part.get(standby::LATENCY),
        flush_latency_s: part.get(standby::FLUSH_LATENCY),
        ..StandbySettings::default()
    };
    fill(own, part, Setting::all().iter().filter_map(|setting| setting.standby.as_ref()))
}

/// Puts the value of each setting in its place.
fn fill<'a, S: 'a>(mut own: S, part: &Part, settings: impl Iterator<Item = &'a OnServer<S>>) -> S {
    for OnServer { field, place } in settings {
        if let Some(place) = place {
            place.set(&mut own, part.entry(field.key).map_or(&field.default_value, |entry| &entry.value));
        }
    }
    own
}

fn patches(part: &Part) -> Patches {
    let mut patches = Patches::default();
    for patch in part.get(node::PATCHES) {
        match patch {
            Patch::ParallelApplyV1 => patches.parallel_apply = Some(ParallelApply::V1),
            Patch::ParallelApplyV23 => patches.parallel_apply = Some(ParallelApply::V23),
            Patch::RetentionFirstDraft => patches.retention_first_draft = true,
            // Reusing the connection includes reusing the worker.
            Patch::SyncReuseWorker => patches.sync_reuse = patches.sync_reuse.or(Some(SyncReuse::Worker)),
            Patch::SyncReuseConnection => patches.sync_reuse = Some(SyncReuse::WorkerAndConnection),
        }
    }
    patches
}

impl Builder<'_> {
    pub(super) fn node_settings(&self, part: &Part) -> NodeSettings {
        let own = NodeSettings {
            version: part.get(node::VERSION),
            storage: Storage {
                cache_bytes: part.get(node::CACHE),
                read_latency_s: part.get(node::READ_LATENCY),
                flush_latency_s: part.get(node::FLUSH_LATENCY),
                iops: part.get(node::IOPS),
            },
            patches: patches(part),
            disk_free_bytes: part.get(node::DISK_FREE),
            limits: Limits::RAISED,
            ..NodeSettings::default()
        };
        let raises = match self.draft.run.get(run::LIMITS) {
            UnsetLimits::Raise => true,
            UnsetLimits::Default => part.get(node::CONSUMER),
        };
        let settings = Setting::all().iter().filter_map(|setting| {
            let on_node = setting.node.as_ref()?;
            let stays_raised = raises && setting.is_pool() && part.entry(on_node.field.key).is_none();
            (!stays_raised).then_some(on_node)
        });
        let mut settings = fill(own, part, settings);
        let names = settings.synchronous_standby_names.as_deref().filter(|names| !names.trim().is_empty());
        settings.quorum =
            names.map(|names| quorum::read(names, &part.name, self.draft).expect("the names are checked"));
        // What a server did before it had a setting for it.
        if settings.version < 18 {
            settings.limits.max_active_replication_origins = settings.limits.max_replication_slots;
            settings.autovacuum_vacuum_max_threshold = None;
        }
        settings
    }

    /// The clients that a workload first runs with, which for one that starts paused an event gives.
    pub(super) fn first_clients(&self, part: &Part) -> u32 {
        Some(part.get(workload::CLIENTS)).filter(|clients| *clients > 0).unwrap_or_else(|| {
            let changes = self.draft.events_in_time_order().into_iter().flat_map(|event| &event.changes);
            let own = changes.filter(|change| change.section == Section::Workload && change.part == part.name);
            let mut clients =
                own.filter(|it| it.entry.field.key == workload::CLIENTS.name).filter_map(|it| it.entry.value.number());
            clients.find(|clients| *clients > 0.0).map_or(1, |clients| clients as u32)
        })
    }

    /// `measured_with` is the clients that `measured_tps` refers to where the file does not say.
    pub(super) fn workload_settings(&self, index: usize, part: &Part, measured_with: u32) -> WorkloadSettings {
        let wal_bytes = || self.table_sets[self.workload_sets[index]].wal_bytes().max(1.0);
        let clients = part.get(workload::MEASURED_CLIENTS).unwrap_or(measured_with);
        WorkloadSettings {
            clients: part.get(workload::CLIENTS),
            rate_tps: part
                .get(workload::RATE)
                .or(part.get(workload::WAL_PER_HOUR).map(|bytes| bytes / HOUR_S / wal_bytes())),
            measured: part.get(workload::MEASURED_TPS).map(|tps| MeasuredLoad { tps, clients }),
            cycle: part.get(workload::CYCLE_PERIOD).map(|period_s| Cycle {
                period_s,
                peak_at_s: part.get(workload::CYCLE_PEAK_AT),
                trough: part.get(workload::CYCLE_TROUGH),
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
        let apply_wal = part.get(subscription::APPLY_WAL_PER_HOUR).map(|bytes| ApplyPace::WalBytesPerS(bytes / HOUR_S));
        let publisher = &self.draft.nodes[self.index(Section::Node, part.text(subscription::FROM))];
        SubscriptionSettings {
            enabled: part.get(subscription::ENABLED),
            retain_dead_tuples: part.get(subscription::RETAIN_DEAD_TUPLES),
            max_retention_duration_s: part.get(subscription::MAX_RETENTION_DURATION),
            streaming: match part.get(subscription::STREAMING) {
                // `set_stream_options` asks for no more than the publisher has.
                Streaming::Parallel if publisher.get(node::VERSION) < 16 => Streaming::On,
                streaming => streaming,
            },
            extra_row_costs,
            measured_apply: part.get(subscription::APPLY_TPS).map(ApplyPace::TxnsPerS).or(apply_wal),
            copy_bytes_per_s: part.get(subscription::COPY_RATE),
            index_build: part.get(subscription::BUILD_INDEXES),
            synchronous_commit: part.get(subscription::SYNCHRONOUS_COMMIT),
            disable_on_error: part.get(subscription::DISABLE_ON_ERROR),
            heartbeat_s: part.get(subscription::HEARTBEAT),
            transport: part.get(subscription::TRANSPORT),
            network_latency_s: part.get(subscription::LATENCY),
            network_bytes_per_s: part.get(subscription::BANDWIDTH),
        }
    }
}
