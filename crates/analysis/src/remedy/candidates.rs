//! What an expert would try. Each ladder is one idea, from its mildest form to its strongest.

use pghorizon_scenario::Scenario;
use pghorizon_sim::model::{Action, Limits, ReplicaIdentity, Server, Streaming};

use super::RemedyKind;
use crate::moment::{Moment, Stall};
use crate::words::{duration, significant, size, tps};
use crate::{Bottleneck, Feed, Holder, Report, State, Verdict, WarningKind, path};

const COUNTS: [u32; 4] = [2, 4, 8, 16];

pub(super) struct Candidate {
    pub kind: RemedyKind,
    pub title: String,
    pub price: &'static str,
    edits: Vec<Edit>,
}

enum Edit {
    Set(String, String),
    /// By an event at this time.
    SetAt(f64, String, String),
    Unset(String),
    /// Parallel workers on a node, with the patch that they need.
    Workers(String, u32),
}

type Ladder = Vec<Candidate>;

impl Candidate {
    /// For the whole run, or by an event at `from_s`.
    pub fn apply(&self, scenario: &Scenario, from_s: Option<f64>) -> Option<Scenario> {
        self.edits.iter().try_fold(scenario.clone(), |scenario, edit| {
            let edited = match (edit, from_s) {
                (Edit::Set(path, value), None) => scenario.with(path, value),
                (Edit::Set(path, value), Some(t_s)) => scenario.with_all_at(t_s, &[(path, value)]),
                (Edit::SetAt(t_s, path, value), _) => scenario.with_all_at(from_s.unwrap_or(*t_s), &[(path, value)]),
                (Edit::Workers(node, workers), None) => scenario.with_workers(node, *workers),
                (Edit::Workers(node, workers), Some(t_s)) => scenario.with_workers_at(t_s, node, *workers),
                (Edit::Unset(path), _) => scenario.without(path).or(Ok(scenario)),
            };
            edited.ok()
        })
    }
}

fn set(prefix: &str, key: &str, value: impl ToString) -> Edit {
    Edit::Set(format!("{prefix}.{key}"), value.to_string())
}

fn candidate(kind: RemedyKind, title: impl Into<String>, price: &'static str, edits: Vec<Edit>) -> Candidate {
    Candidate { kind, title: title.into(), price, edits }
}

pub(super) fn all(report: &Report, verdict: &Verdict) -> Vec<Ladder> {
    let now = Moment::at(report, verdict.t_s);
    let mut ladders = Vec::new();
    if let Some(feed) = verdict.worst_feed().filter(|feed| feed.state != State::KeepsUp) {
        let feed = Troubled { now, feed, path: path::of("subscription", &feed.name) };
        ladders.extend([feed.enable(), feed.raise_limits(), feed.index(), feed.streaming(), feed.sync_workers()]);
        if feed.is_applying() {
            ladders.extend([feed.parallel_workers(), feed.split()]);
        }
        ladders.extend(retention(now, feed.feed.index));
        ladders.push(feed.ease_load());
    }
    for horizon in verdict.horizons.iter().filter(|horizon| horizon.is_held()) {
        match horizon.holder {
            Some(Holder::StandbyFeedback { index, .. }) => ladders.extend(feedback(now, index)),
            Some(Holder::ConflictSlot { index, .. }) if ladders.is_empty() => ladders.extend(retention(now, index)),
            _ => {}
        }
    }
    ladders.push(shorter_queries(&report.scenario, now));
    if verdict.state == State::DiskFull || verdict.warning(WarningKind::DiskFills).is_some() {
        ladders.extend((0..now.model.nodes.len()).map(|node| slot_limit(now, node)));
    }
    ladders.retain(|ladder| !ladder.is_empty());
    ladders
}

struct Troubled<'a> {
    now: Moment<'a>,
    feed: &'a Feed,
    path: String,
}

impl Troubled<'_> {
    fn subscription(&self) -> &pghorizon_sim::model::Subscription {
        &self.now.model.subscriptions[self.feed.index]
    }

    fn subscriber(&self) -> String {
        path::of("node", &self.now.model.nodes[self.subscription().to].name)
    }

    fn is_applying(&self) -> bool {
        let stall = self.feed.stall;
        stall.is_none_or(|stall| matches!(stall, Stall::Outage | Stall::Crashed | Stall::Restarting))
            && self.feed.bottleneck == Bottleneck::Apply
    }

    /// The publisher's workloads that write what it carries.
    fn writers(&self) -> impl Iterator<Item = usize> {
        (0..self.now.model.workloads.len()).filter(|&index| {
            let workload = &self.now.model.workloads[index];
            workload.server == Server::Node(self.subscription().from)
                && self.subscription().table_sets.contains(&workload.table_set)
        })
    }

    fn enable(&self) -> Ladder {
        let price = "It has all that was written meanwhile to apply.";
        let disabled_s = self.now.past_events().iter().rev().find_map(|event| {
            matches!(event.action, Action::SetSubscription(index, _) if index == self.feed.index).then_some(event.at_s)
        });
        let (title, edit) = match disabled_s {
            Some(t_s) => {
                let wait_s = significant((self.now.t_s - t_s) / 10.0, 1);
                let edit = Edit::SetAt(t_s + wait_s, format!("{}.enabled", self.path), "true".into());
                (format!("Enable {} after {}", self.feed.name, duration(wait_s)), edit)
            }
            None => (format!("Enable {}", self.feed.name), set(&self.path, "enabled", true)),
        };
        let disabled = self.feed.stall == Some(Stall::Disabled);
        disabled.then(|| candidate(RemedyKind::Enable, title, price, vec![edit])).into_iter().collect()
    }

    fn raise_limits(&self) -> Ladder {
        let Some(pool) = self.now.short_pool(self.feed.index) else { return Vec::new() };
        let ends = [self.subscription().from, self.subscription().to].map(|node| &self.now.model.nodes[node].name);
        let unset = ends.map(|name| Edit::Unset(format!("{}.settings.{}", path::of("node", name), pool.setting())));
        let edits = unset.into_iter().chain([Edit::Set("limits".into(), "raise".into())]).collect();
        vec![candidate(RemedyKind::RaiseLimits, format!("Raise {}", pool.setting()), "It takes a restart.", edits)]
    }

    fn index(&self) -> Ladder {
        let model = self.now.model;
        let mut edits = Vec::new();
        for &set_index in &self.subscription().table_sets {
            let Some(owner) = model.workloads.iter().find(|workload| workload.table_set == set_index) else { continue };
            let tables = model.table_sets[set_index].tables.iter();
            for table in tables.filter(|table| table.replica_identity == ReplicaIdentity::FullUnindexed) {
                let table = path::of(&format!("{}.table", path::of("workload", &owner.name)), &table.name);
                edits.push(set(&table, "replica_identity", "full"));
            }
        }
        let price = "The subscriber has one more index to keep. The publisher still logs each old row whole.";
        (!edits.is_empty()).then(|| candidate(RemedyKind::Index, "Add an index", price, edits)).into_iter().collect()
    }

    fn streaming(&self) -> Ladder {
        let has_burst = self.now.model.events.iter().any(|event| matches!(event.action, Action::BigTransaction { .. }));
        let price = "A large transaction takes a worker from the pool, and holds its locks while it is open.";
        let edits = vec![set(&self.path, "streaming", "parallel")];
        let helps = has_burst && self.subscription().settings.streaming != Streaming::Parallel;
        helps.then(|| candidate(RemedyKind::Streaming, "streaming = parallel", price, edits)).into_iter().collect()
    }

    fn sync_workers(&self) -> Ladder {
        let workers = 2 * self.now.node_settings(self.subscription().to).max_sync_workers_per_subscription.max(1);
        let price = "Each takes a slot and a sender on the publisher, and a share of its disks.";
        let edits = vec![set(&self.subscriber(), "settings.max_sync_workers_per_subscription", workers)];
        let more = candidate(RemedyKind::SyncWorkers, format!("{workers} sync workers"), price, self.with_room(edits));
        (self.feed.state == State::Copying).then_some(more).into_iter().collect()
    }

    fn parallel_workers(&self) -> Ladder {
        let (node, price) = (self.subscription().to, "It needs the parallel-apply patch, which is not released.");
        let settings = self.now.node_settings(node);
        let present =
            settings.patches.parallel_apply.map_or(0, |_| settings.max_parallel_apply_workers_per_subscription);
        let rungs = COUNTS.into_iter().filter(|&workers| workers > present).map(|workers| {
            let edits = self.with_room(vec![Edit::Workers(self.now.model.nodes[node].name.clone(), workers)]);
            candidate(RemedyKind::ParallelWorkers, format!("{workers} parallel workers"), price, edits)
        });
        rungs.collect()
    }

    fn split(&self) -> Ladder {
        let price = "Transactions that span parts are no longer atomic, and each part's sender decodes all WAL.";
        let rungs = COUNTS.into_iter().filter(|&parts| parts > self.subscription().split.parts).map(|parts| {
            let edits = self.with_room(vec![set(&self.path, "split", parts)]);
            candidate(RemedyKind::Split, format!("Split in {parts}"), price, edits)
        });
        rungs.collect()
    }

    fn ease_load(&self) -> Ladder {
        let busiest = self.writers().max_by(|&a, &b| self.now.workload(a).tps.total_cmp(&self.now.workload(b).tps));
        let Some(writer) = busiest.filter(|_| self.feed.stall.is_none()) else { return Vec::new() };
        let (workload, present_tps) = (&self.now.model.workloads[writer].name, self.now.workload(writer).tps);
        let room_tps = (self.feed.highest_input_tps - (self.feed.input_tps - present_tps)).min(present_tps);
        let prefix = path::of("workload", workload);
        let rates = [0.85, 0.6, 0.4, 0.2].map(|share| significant(share * room_tps, 2));
        let rungs = rates.into_iter().filter(|&rate| rate > 0.0).map(|rate| {
            let edits = vec![set(&prefix, "rate", rate)];
            candidate(RemedyKind::EaseLoad, format!("Ease {workload} to {}", tps(rate)), "Less work gets done.", edits)
        });
        rungs.collect()
    }

    /// More workers are no use in a pool that cannot hold them.
    fn with_room(&self, mut edits: Vec<Edit>) -> Vec<Edit> {
        if self.now.model.nodes.iter().any(|node| node.settings.limits != Limits::RAISED) {
            edits.push(Edit::Set("limits".into(), "raise".into()));
        }
        edits
    }
}

fn retention(now: Moment, subscription: usize) -> Vec<Ladder> {
    let settings = now.subscription_settings(subscription);
    if !settings.retain_dead_tuples {
        return Vec::new();
    }
    let prefix = path::of("subscription", &now.model.subscriptions[subscription].name);
    let present_s = settings.max_retention_duration_s;
    let limit_s = [60.0, 10.0, 1.0]
        .into_iter()
        .find(|&limit_s| limit_s <= now.model.duration_s / 5.0 && (present_s == 0.0 || limit_s < present_s));
    let limit = limit_s.map(|limit_s| {
        let price = "While retention is stopped, update_deleted conflicts are not detected.";
        let edits = vec![set(&prefix, "max_retention_duration", format!("{limit_s}s"))];
        candidate(RemedyKind::RetentionLimit, format!("Stop retaining after {limit_s} s"), price, edits)
    });
    let price = "update_deleted conflicts are never detected: they are reported as update_missing.";
    let off =
        candidate(RemedyKind::RetentionOff, "Retention off", price, vec![set(&prefix, "retain_dead_tuples", false)]);
    vec![limit.into_iter().collect(), vec![off]]
}

fn feedback(now: Moment, standby: usize) -> Vec<Ladder> {
    let (settings, owner) = (now.standby_settings(standby), path::of("standby", &now.model.standbys[standby].name));
    if now.standby(standby).connected == 0.0 {
        let price = "The primary no longer keeps WAL for the standby, which may have to be rebuilt.";
        return vec![vec![candidate(RemedyKind::DropSlot, "Drop its slot", price, vec![set(&owner, "slot", false)])]];
    }
    let prefix = format!("{owner}.settings");
    let option = |applies: bool, title, price, key, value| {
        let candidate = candidate(RemedyKind::Feedback, title, price, vec![set(&prefix, key, value)]);
        applies.then_some(candidate).into_iter().collect()
    };
    let (delayed, seldom) = (settings.recovery_min_apply_delay_s > 0.0, settings.wal_receiver_status_interval_s != 1.0);
    vec![
        option(seldom, "Feedback every second", "A few more messages.", "wal_receiver_status_interval", "1s"),
        option(
            delayed,
            "No apply delay",
            "The standby no longer guards against mistakes.",
            "recovery_min_apply_delay",
            "0",
        ),
        option(true, "Feedback off", "Replay may cancel long queries on the standby.", "hot_standby_feedback", "false"),
    ]
}

/// Cuts each snapshot and transaction that is open now to a tenth of its length.
fn shorter_queries(scenario: &Scenario, now: Moment) -> Ladder {
    let open =
        scenario.events().into_iter().filter(|event| event.at_s < now.t_s && now.t_s <= event.at_s + 1.1 * event.for_s);
    let (mut edits, mut longest_s) = (Vec::new(), 0.0_f64);
    for event in open {
        for key in ["hold_snapshot.for", "open_transaction.for"] {
            if scenario.is_set(&format!("{}.{key}", event.path)) {
                let for_s = significant(event.for_s / 10.0, 1);
                edits.push(set(&event.path, key, format!("{for_s}s")));
                longest_s = longest_s.max(for_s);
            }
        }
    }
    let price = "A query or transaction that needs longer is cancelled, as transaction_timeout would do.";
    let title = format!("End the query after {}", duration(longest_s));
    (!edits.is_empty()).then(|| candidate(RemedyKind::ShorterQuery, title, price, edits)).into_iter().collect()
}

fn slot_limit(now: Moment, node: usize) -> Ladder {
    let Some(free_bytes) = now.node_settings(node).disk_free_bytes else { return Vec::new() };
    let keep_mb =
        significant(free_bytes.min(now.node(node).retained_wal_bytes) / 2.0 / 1_048_576.0, 2).floor().max(1.0);
    let prefix = path::of("node", &now.model.nodes[node].name);
    let edits = vec![set(&prefix, "settings.max_slot_wal_keep_size", format!("{keep_mb}MB"))];
    let price = "A slot that falls further behind is lost, and its subscriber must be copied afresh.";
    vec![candidate(RemedyKind::SlotLimit, format!("Cap slots at {}", size(keep_mb * 1_048_576.0)), price, edits)]
}
