//! Random topologies and events.

use pghorizon_sim::Machine;
use pghorizon_sim::model::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::stories::{machine, node};

pub fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(19),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    }
}

/// Models are drawn from a list of numbers, and smaller numbers give plainer models, so that a failure shrinks.
pub fn models() -> impl Strategy<Value = Model> {
    prop::collection::vec(0.0..1.0, 600).prop_map(|numbers| Dice(numbers).model())
}

struct Dice(Vec<f64>);

impl Dice {
    fn fraction(&mut self) -> f64 {
        self.0.pop().unwrap_or(0.0)
    }

    fn below(&mut self, count: usize) -> usize {
        (self.fraction() * count as f64) as usize
    }

    fn chance(&mut self, chance: f64) -> bool {
        self.fraction() > 1.0 - chance
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    /// Evenly over the orders of magnitude.
    fn size(&mut self, low: f64, high: f64) -> f64 {
        low * (high / low).powf(self.fraction())
    }

    fn maybe(&mut self, chance: f64, low: f64, high: f64) -> Option<f64> {
        self.chance(chance).then(|| self.size(low, high))
    }

    fn model(mut self) -> Model {
        let (nodes, sets) = (1 + self.below(4), 1 + self.below(3));
        let mut model = Model {
            duration_s: self.size(20.0, 1000.0).round(),
            machine: Machine {
                cores: self.pick(&[64.0, 8.0, 2.0]),
                backend_contention_pct: 0.8,
                commit_contention_us: 9.0,
                sender_contention_ns: 8.0,
                ..machine()
            },
            nodes: (0..nodes).map(|_| Node { host: self.below(2), settings: self.node(), ..node("n") }).collect(),
            standbys: (0..self.below(3)).map(|_| self.standby(nodes)).collect(),
            table_sets: (0..sets).map(|_| self.table_set()).collect(),
            workloads: Vec::new(),
            subscriptions: Vec::new(),
            events: Vec::new(),
        };
        for table_set in (0..sets).chain([0]) {
            let server = self.server(&model);
            model.workloads.push(Workload { name: "w".into(), server, table_set, settings: self.workload() });
        }
        for _ in 0..self.below(5) {
            let (from, to) = (self.below(nodes), self.below(nodes));
            if from != to {
                model.subscriptions.push(self.subscription(from, to, sets));
            }
        }
        if let Some(from) = model.subscriptions.first().map(|it| it.from).filter(|_| self.chance(0.2)) {
            let members = vec![Member { link: Link::Subscription(0), part: None }];
            model.nodes[from].settings.quorum = Some(Quorum { is_any: false, count: 1, members });
        }
        let mut times_s: Vec<f64> = (0..self.below(8)).map(|_| (self.fraction() * model.duration_s).floor()).collect();
        times_s.sort_by(f64::total_cmp);
        model.events = times_s.into_iter().map(|at_s| Event { at_s, action: self.action(&model) }).collect();
        model
    }

    fn server(&mut self, model: &Model) -> Server {
        if !model.standbys.is_empty() && self.chance(0.2) {
            Server::Standby(self.below(model.standbys.len()))
        } else {
            Server::Node(self.below(model.nodes.len()))
        }
    }

    fn node(&mut self) -> NodeSettings {
        NodeSettings {
            patches: Patches {
                parallel_apply: self.pick(&[None, None, Some(ParallelApply::V1), Some(ParallelApply::V23)]),
                retention_first_draft: self.chance(0.1),
                sync_reuse: self.pick(&[None, Some(SyncReuse::Worker), Some(SyncReuse::WorkerAndConnection)]),
            },
            disk_free_bytes: self.maybe(0.1, 1e6, 1e10),
            autovacuum: self.chance(0.5),
            max_slot_wal_keep_size_bytes: self.maybe(0.1, 1e6, 1e10),
            max_parallel_apply_workers_per_subscription: self.pick(&[2, 0, 8]),
            wal_receiver_status_interval_s: self.pick(&[10.0, 1.0, 0.0]),
            storage: Storage {
                cache_bytes: self.maybe(0.2, 1e6, 1e10),
                read_latency_s: self.maybe(0.5, 1e-4, 1e-2).unwrap_or(0.0),
                flush_latency_s: self.maybe(0.2, 1e-4, 1e-2).unwrap_or(0.0),
                iops: self.maybe(0.2, 100.0, 1e4),
            },
            max_wal_size_bytes: self.size(1e7, 1e11),
            wal_sender_timeout_s: self.pick(&[60.0, 1.0, 0.0]),
            statement_timeout_s: self.maybe(0.1, 0.5, 100.0).unwrap_or(0.0),
            idle_replication_slot_timeout_s: self.maybe(0.1, 1.0, 100.0).unwrap_or(0.0),
            limits: self.pick(&[Limits::RAISED, Limits::RAISED, Limits::POSTGRES]),
            ..NodeSettings::default()
        }
    }

    fn standby(&mut self, nodes: usize) -> Standby {
        let (of, slot, settings) = (self.below(nodes), self.chance(0.5), self.standby_settings());
        Standby {
            name: "b".into(),
            host: self.below(3),
            of,
            slot,
            connected_for_s: self.fraction(),
            backlog_bytes: 0.0,
            settings,
        }
    }

    fn standby_settings(&mut self) -> StandbySettings {
        StandbySettings {
            connected: !self.chance(0.2),
            hot_standby_feedback: self.chance(0.6),
            wal_receiver_status_interval_s: self.pick(&[10.0, 1.0, 0.0]),
            recovery_min_apply_delay_s: self.pick(&[0.0, 30.0]),
            ..StandbySettings::default()
        }
    }

    fn table_set(&mut self) -> TableSet {
        let script = self.pick(&[Script::TpcbLike, Script::TpcbLike, Script::SimpleUpdate, Script::SelectOnly]);
        let mut set = TableSet::pgbench(script, self.size(1.0, 100.0).floor());
        if self.chance(0.3) {
            set.tables.push(Table {
                count: self.pick(&[1, 7]),
                hot_rows: self.maybe(0.5, 1.0, 100.0).map(f64::floor),
                inserts: self.pick(&[0.0, 0.5, 20.0]),
                updates: self.pick(&[0.0, 2.5]),
                deletes: self.pick(&[0.0, 1.0]),
                indexes: self.pick(&[0, 3]),
                replica_identity: self.pick(&[ReplicaIdentity::Key, ReplicaIdentity::FullUnindexed]),
                ..Table::new("own", self.pick(&[1000.0, 0.0]), 100.0)
            });
        }
        set
    }

    fn workload(&mut self) -> WorkloadSettings {
        WorkloadSettings {
            clients: self.pick(&[4, 15, 1, 0, 200]),
            rate_tps: self.maybe(0.5, 1.0, 20_000.0),
            measured: self.maybe(0.15, 1.0, 1e6).map(|tps| MeasuredLoad { tps, clients: 4 }),
            cycle: self.maybe(0.15, 60.0, 1000.0).map(|period_s| Cycle { period_s, peak_at_s: 0.0, trough: 0.0 }),
        }
    }

    fn subscription(&mut self, from: usize, to: usize, sets: usize) -> Subscription {
        Subscription {
            name: "s".into(),
            from,
            to,
            table_sets: (0..sets).filter(|_| !self.chance(0.3)).collect(),
            split: Split {
                parts: self.pick(&[1, 1, 3, 7]),
                by: self.pick(&[SplitBy::Remainder, SplitBy::Range, SplitBy::Table]),
                skew: self.pick(&[0.0, 0.0, 0.4]),
            },
            row_filter: self.pick(&[1.0, 1.0, 0.2]),
            // Changes are passed on only towards later nodes, so that none flows in a loop.
            local_origin_only: from > to || self.chance(0.3) || from == 0,
            copy_data: self.chance(0.25),
            backlog_bytes: self.maybe(0.2, 1e3, 1e9).unwrap_or(0.0),
            settings: self.subscription_settings(),
        }
    }

    fn subscription_settings(&mut self) -> SubscriptionSettings {
        SubscriptionSettings {
            enabled: !self.chance(0.2),
            retain_dead_tuples: !self.chance(0.3),
            max_retention_duration_s: self.maybe(0.5, 0.05, 100.0).unwrap_or(0.0),
            streaming: self.pick(&[Streaming::Parallel, Streaming::Off]),
            measured_apply: self.maybe(0.1, 10.0, 1e5).map(ApplyPace::TxnsPerS),
            network_latency_s: self.maybe(0.3, 1e-3, 2.0).unwrap_or(0.0),
            network_bytes_per_s: self.maybe(0.2, 1e4, 1e8),
            synchronous_commit: self.pick(&[CommitLevel::Off, CommitLevel::Off, CommitLevel::On]),
            disable_on_error: self.chance(0.1),
            ..SubscriptionSettings::default()
        }
    }

    fn action(&mut self, model: &Model) -> Action {
        let (node, workload) = (self.below(model.nodes.len()), self.below(model.workloads.len()));
        let (subscription, standby) = (self.below(model.subscriptions.len()), self.below(model.standbys.len()));
        let (has_subscription, has_standby) = (!model.subscriptions.is_empty(), !model.standbys.is_empty());
        let for_s = self.size(0.1, 200.0);
        match self.below(18) {
            0 => Action::HoldSnapshot { server: self.server(model), for_s, age_s: 0.0 },
            1 => Action::OpenTransaction { node, for_s, age_s: 0.0 },
            2 => {
                Action::BigTransaction { workload, rows: self.size(1.0, 1e7), for_s: self.chance(0.5).then_some(for_s) }
            }
            3 => Action::Vacuum { node },
            4 => Action::SetNode(node, Box::new(self.node())),
            5 | 6 if has_subscription => Action::SetSubscription(subscription, self.subscription_settings()),
            7 if has_subscription => Action::Crash { subscription, for_s },
            8 if has_subscription => Action::Outage { link: Link::Subscription(subscription), for_s },
            9 if has_subscription => Action::DropSubscription(subscription),
            10 if has_standby => Action::SetStandby(standby, self.standby_settings()),
            11 if has_standby => Action::Outage { link: Link::Standby(standby), for_s },
            12 => Action::IdleTransaction { node, for_s, has_snapshot: self.chance(0.5), wrote: self.chance(0.5) },
            13 if has_subscription => Action::ApplyError { subscription, for_s: self.chance(0.7).then_some(for_s) },
            14 if has_subscription => Action::Lock { subscription, for_s },
            15 if has_subscription => Action::Skip(subscription),
            16 if has_subscription => Action::Enable(subscription),
            _ => Action::SetWorkload(workload, self.workload()),
        }
    }
}
