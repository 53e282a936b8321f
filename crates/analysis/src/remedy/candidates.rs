//! What an expert would try. Each ladder is one idea, from its mildest form to its strongest.

use pghorizon_scenario::path::Path;
use pghorizon_scenario::{Scenario, Section, quote};
use pghorizon_sim::model::{Action, ReplicaIdentity, Server, Streaming, Subscription};
use pghorizon_sim::output::{Bottleneck, Stall, WorkerState};

use super::RemedyKind;
use crate::moment::Moment;
use crate::words::{duration, list, round_down, significant, size, tps};

const COUNTS: [u32; 4] = [2, 4, 8, 16];
/// Loads to try, as shares of the most that a subscription could take from a clean start. A backlog or an outage needs
/// some to spare.
const LOAD_SHARES: [f64; 4] = [0.85, 0.6, 0.4, 0.2];
/// Limits to try for slots, as shares of the disk that is left. Growing tables and checkpoints need the rest.
const ROOM_SHARES: [f64; 2] = [0.5, 0.15];
const RETENTION_LIMITS_S: [f64; 3] = [60.0, 10.0, 1.0];
/// A retention limit must fit this many times into the run for its effect to show.
const LIMITS_PER_RUN: f64 = 5.0;
/// A query, or the time for which a subscription is disabled, is shortened to this fraction of its length.
pub(super) const SHORTENED: f64 = 0.1;
pub(super) const MB: f64 = 1024.0 * 1024.0;
pub(super) const SPLIT_PRICE: &str =
    "Transactions that span subscriptions are no longer atomic, and each subscription's walsender decodes all WAL.";

pub(super) struct Ladder {
    pub kind: RemedyKind,
    /// The idea in a few words, such as `a split`.
    pub idea: &'static str,
    pub price: &'static str,
    pub rungs: Vec<Rung>,
    /// Whether the first rung that works is wanted, since each costs more than the last however much it gains.
    pub wants_mildest: bool,
    /// Whether its rungs are given the limits that their workers need.
    pub adds_workers: bool,
}

pub(super) struct Rung {
    pub title: String,
    edits: Vec<Edit>,
}

pub(super) enum Edit {
    Set(Path, String),
    /// By an event at this time.
    SetAt(f64, Path, String),
    /// An action such as `skip`, done to a subscription at this time.
    Do(f64, &'static str, String),
    /// Ends after `for_s` the action at this path, which began at `at_s`.
    End {
        action: Path,
        at_s: f64,
        for_s: f64,
    },
}

impl Rung {
    /// For the whole run, or by an event at `from_s`.
    pub(super) fn apply(&self, scenario: &Scenario, from_s: Option<f64>) -> Option<Scenario> {
        self.edits.iter().try_fold(scenario.clone(), |scenario, edit| {
            let edited = match (edit, from_s) {
                (Edit::Set(control, value), None) => scenario.with_controls(&[(control, value)]),
                (Edit::Set(control, value), Some(_)) => scenario.adjust_control(control, value, from_s),
                (Edit::SetAt(t_s, control, value), _) => scenario.adjust_control(control, value, from_s.or(Some(*t_s))),
                (Edit::Do(t_s, action, name), _) => {
                    scenario.add_event(from_s.unwrap_or(*t_s), &[(format!("{action}.subscription"), quote(name))])
                }
                (Edit::End { action, at_s, for_s }, _) => {
                    scenario.with(&action.field("for"), &format!("{}s", from_s.map_or(*for_s, |t_s| t_s - at_s)))
                }
            };
            edited.ok()
        })
    }
}

pub(super) fn set(part: &Path, key: &str, value: impl ToString) -> Edit {
    Edit::Set(part.field(key), value.to_string())
}

pub(super) fn rung(title: impl Into<String>, edits: Vec<Edit>) -> Rung {
    Rung { title: title.into(), edits }
}

pub(super) fn ladder(
    kind: RemedyKind,
    idea: &'static str,
    price: &'static str,
    rungs: impl IntoIterator<Item = Rung>,
) -> Ladder {
    use RemedyKind::{ParallelWorkers, Split, Streaming, SyncWorkers};
    let adds_workers = matches!(kind, Split | ParallelWorkers | Streaming | SyncWorkers);
    Ladder { kind, idea, price, rungs: rungs.into_iter().collect(), wants_mildest: false, adds_workers }
}

pub(super) fn path_of(now: Moment, subscription: usize) -> Path {
    Path::of(Section::Subscription, &now.model.subscriptions[subscription].name)
}

/// Their names after `lead`, where the scenario has several subscriptions.
pub(super) fn naming(now: Moment, lead: &str, subscriptions: &[usize]) -> String {
    let names: Vec<_> = subscriptions.iter().map(|&index| now.model.subscriptions[index].name.clone()).collect();
    if now.model.subscriptions.len() > 1 { format!("{lead}{}", list(&names)) } else { String::new() }
}

/// One subscription at its worst moment.
pub(super) struct Replication<'a> {
    pub now: Moment<'a>,
    pub index: usize,
}

impl Replication<'_> {
    /// `highest_input_tps` is the most that it could take from a clean start, where that is known.
    pub(super) fn ladders(&self, highest_input_tps: Option<f64>) -> Vec<Ladder> {
        let (now, own) = (self.now, [self.index]);
        let is_applying = now.stall(self.index).is_none_or(Stall::passes);
        let mut ladders =
            Vec::from_iter([self.enable(), self.raise_limits(), self.index(), self.streaming()].into_iter().flatten());
        ladders.extend(self.sync_workers());
        let is_consumer = now.model.nodes[self.subscription().to].is_consumer;
        if is_applying && now.bottleneck(self.index) == Bottleneck::Apply && !is_consumer {
            ladders.extend([split(now, &own), self.parallel_workers()]);
        }
        ladders.extend(
            self.lower_rate(highest_input_tps)
                .filter(|_| is_applying && now.worker(self.index) != WorkerState::Copying),
        );
        ladders.extend(retention(now, &own));
        ladders
    }

    pub(super) fn fewer_parts(&self) -> Ladder {
        let (present, name) = (self.subscription().split.parts, naming(self.now, " ", &[self.index]));
        let rungs = [1].into_iter().chain(COUNTS).filter(|&parts| parts < present).map(|parts| {
            let title = match parts {
                1 => format!("No split{}", naming(self.now, " for ", &[self.index])),
                _ => format!("Split{name} into {parts}, not {present}"),
            };
            rung(title, vec![set(&self.path(), "split", parts)])
        });
        let price = "There is less capacity to spare.";
        Ladder { wants_mildest: true, ..ladder(RemedyKind::Split, "a smaller split", price, rungs) }
    }

    fn subscription(&self) -> &Subscription {
        &self.now.model.subscriptions[self.index]
    }

    fn path(&self) -> Path {
        path_of(self.now, self.index)
    }

    fn subscriber(&self) -> &str {
        &self.now.model.nodes[self.subscription().to].name
    }

    /// ` on sub`, where the scenario has several subscriptions.
    fn on_subscriber(&self) -> String {
        if self.now.model.subscriptions.len() > 1 { format!(" on {}", self.subscriber()) } else { String::new() }
    }

    fn enable(&self) -> Option<Ladder> {
        let (states, name) = (&self.now.run.timelines.workers[self.index], &self.subscription().name);
        let (since_s, _) = states.from(self.now.t_s).first().filter(|(_, it)| it.stall() == Some(Stall::Disabled))?;
        let only = if *since_s > 0.0 {
            let wait_s = significant(SHORTENED * (self.now.t_s - since_s), 1);
            let edit = Edit::SetAt(since_s + wait_s, self.path().field("enabled"), "true".into());
            rung(format!("Enable {name} after {}", duration(wait_s)), vec![edit])
        } else {
            rung(format!("Enable {name}"), vec![set(&self.path(), "enabled", true)])
        };
        Some(ladder(
            RemedyKind::Enable,
            "enabling it",
            "It must apply everything that was written while it was disabled.",
            [only],
        ))
    }

    /// It edits nothing itself: every remedy gets the limits that its workers need.
    fn raise_limits(&self) -> Option<Ladder> {
        let shortages = self.now.run.timelines.shortages[self.index].from(0.0);
        let title = format!("Raise {}", shortages.iter().find_map(|(_, pool)| *pool)?.setting());
        Some(Ladder {
            adds_workers: true,
            ..ladder(RemedyKind::RaiseLimits, "higher limits", "", [rung(title, Vec::new())])
        })
    }

    fn index(&self) -> Option<Ladder> {
        let model = self.now.model;
        let mut edits = Vec::new();
        for &set_index in &self.subscription().table_sets {
            let Some(owner) = model.workloads.iter().find(|workload| workload.table_set == set_index) else { continue };
            let tables = model.table_sets[set_index].tables.iter();
            for table in tables.filter(|table| table.replica_identity == ReplicaIdentity::FullUnindexed) {
                edits.push(set(
                    &Path::of(Section::Workload, &owner.name).table(&table.name),
                    "replica_identity",
                    "full",
                ));
            }
        }
        let price =
            "The subscriber has one more index to maintain. The publisher still writes each old row to WAL in full.";
        let title = format!("Add an index{}", self.on_subscriber());
        (!edits.is_empty()).then(|| ladder(RemedyKind::Index, "an index", price, [rung(title, edits)]))
    }

    fn streaming(&self) -> Option<Ladder> {
        let has_burst = self.now.model.events.iter().any(|event| matches!(event.action, Action::BigTransaction { .. }));
        let price = "A large transaction takes a parallel worker, and holds its locks while it is open.";
        let title = format!("streaming = parallel{}", naming(self.now, " for ", &[self.index]));
        let only = rung(title, vec![set(&self.path(), "streaming", "parallel")]);
        let is_possible = [self.subscription().from, self.subscription().to]
            .iter()
            .all(|&node| self.now.node_settings(node).version >= 16);
        let may_help = has_burst && is_possible && self.subscription().settings.streaming != Streaming::Parallel;
        may_help.then(|| ladder(RemedyKind::Streaming, "streaming = parallel", price, [only]))
    }

    fn sync_workers(&self) -> Option<Ladder> {
        let workers = 2 * self.now.node_settings(self.subscription().to).max_sync_workers_per_subscription.max(1);
        let price = "Each worker takes a slot and a walsender on the publisher, and adds to its disk load.";
        let edit =
            set(&Path::of(Section::Node, self.subscriber()), "settings.max_sync_workers_per_subscription", workers);
        let only = rung(format!("{workers} sync workers{}", self.on_subscriber()), vec![edit]);
        let is_copying = self.now.worker(self.index) == WorkerState::Copying;
        is_copying.then(|| ladder(RemedyKind::SyncWorkers, "more sync workers", price, [only]))
    }

    fn parallel_workers(&self) -> Ladder {
        let settings = self.now.node_settings(self.subscription().to);
        let present =
            settings.patches.parallel_apply.map_or(0, |_| settings.max_parallel_apply_workers_per_subscription);
        let rungs = COUNTS.into_iter().filter(|&workers| workers > present).map(|workers| {
            let title = format!("{workers} parallel workers{}", self.on_subscriber());
            rung(title, vec![set(&Path::of(Section::Node, self.subscriber()), "workers", workers)])
        });
        let price = "It needs the parallel-apply patch, which is not released.";
        ladder(RemedyKind::ParallelWorkers, "parallel workers", price, rungs)
    }

    fn lower_rate(&self, highest_input_tps: Option<f64>) -> Option<Ladder> {
        let (now, reading) = (self.now, self.now.subscription(self.index));
        let writers =
            (0..now.model.workloads.len()).filter(|&it| self.subscription().is_fed_by(&now.model.workloads[it]));
        let writer = writers.max_by(|&a, &b| now.workload(a).tps_now.total_cmp(&now.workload(b).tps_now))?;
        let (name, settings, tps_now) =
            (&now.model.workloads[writer].name, now.workload_settings(writer), now.workload(writer).tps_now);
        // A rate is that of the cycle's peak.
        let present_tps = settings.cycle.and(settings.rate_tps).unwrap_or(tps_now);
        let others_tps = (reading.published_tps_now - tps_now).max(0.0);
        let room_tps = (highest_input_tps.unwrap_or(reading.clean_capacity_tps_now) - others_tps).min(present_tps);

        // A starting backlog was written at the old rate, and a later event would undo a change at the start.
        let sets_it = |action: &Action| matches!(action, Action::SetWorkload(other, _) if *other == writer);
        let last_set_s = now.past_events().iter().rfind(|event| sets_it(&event.action)).map(|event| event.at_s);
        let at_s = last_set_s.or((self.subscription().backlog_bytes > 0.0).then_some(0.0));
        let rungs = LOAD_SHARES.into_iter().filter(|_| room_tps > 0.0).map(|share| {
            let (path, rate) = (Path::of(Section::Workload, name).field("rate"), significant(share * room_tps, 2));
            let edit = match at_s {
                Some(at_s) => Edit::SetAt(at_s, path, rate.to_string()),
                None => Edit::Set(path, rate.to_string()),
            };
            rung(format!("Reduce {name} to {}", tps(rate)), vec![edit])
        });
        Some(Ladder {
            wants_mildest: true,
            ..ladder(RemedyKind::EaseLoad, "a lower load", "Less work gets done.", rungs)
        })
    }
}

/// For subscriptions that all hold one subscriber's conflict slot.
pub(super) fn together(now: Moment, subscriptions: &[usize]) -> Vec<Ladder> {
    [split(now, subscriptions)].into_iter().chain(retention(now, subscriptions)).collect()
}

fn split(now: Moment, subscriptions: &[usize]) -> Ladder {
    let present = subscriptions.iter().map(|&index| now.model.subscriptions[index].split.parts).max().unwrap_or(1);
    let rungs = COUNTS.into_iter().filter(|&parts| parts > present).map(|parts| {
        let edits = subscriptions.iter().map(|&index| set(&path_of(now, index), "split", parts));
        rung(format!("Split{} into {parts} subscriptions", naming(now, " ", subscriptions)), edits.collect())
    });
    ladder(RemedyKind::Split, "a split", SPLIT_PRICE, rungs)
}

pub(super) fn retention(now: Moment, subscriptions: &[usize]) -> Vec<Ladder> {
    let settings = || subscriptions.iter().map(|&index| now.subscription_settings(index));
    if !settings().all(|settings| settings.retain_dead_tuples) {
        return Vec::new();
    }
    let set_all = |key, value: &str| subscriptions.iter().map(|&index| set(&path_of(now, index), key, value)).collect();
    let names = naming(now, " for ", subscriptions);
    let limit_s = RETENTION_LIMITS_S.into_iter().find(|&limit_s| {
        let is_stricter = |present_s: f64| present_s == 0.0 || limit_s < present_s;
        LIMITS_PER_RUN * limit_s <= now.model.duration_s
            && settings().all(|it| is_stricter(it.max_retention_duration_s))
    });
    let limit = limit_s.map(|limit_s| {
        rung(
            format!("Stop retaining{names} after {limit_s} s"),
            set_all("max_retention_duration", &format!("{limit_s}s")),
        )
    });
    let off = rung(format!("Retention off{names}"), set_all("retain_dead_tuples", "false"));
    let while_stopped = "While retention is stopped, update_deleted conflicts are not detected.";
    let never = "update_deleted conflicts are never detected: they are reported as update_missing.";
    vec![
        ladder(RemedyKind::RetentionLimit, "a retention limit", while_stopped, limit),
        ladder(RemedyKind::RetentionOff, "retention off", never, [off]),
    ]
}

pub(super) fn feedback(now: Moment, standby: usize) -> Vec<Ladder> {
    let (settings, name) = (now.standby_settings(standby), &now.model.standbys[standby].name);
    let path = Path::of(Section::Standby, name);
    let on = if now.model.standbys.len() > 1 { format!(" on {name}") } else { String::new() };
    if now.standby(standby).connected == 0.0 {
        let price = "The primary no longer keeps WAL for the standby, which may have to be rebuilt.";
        let only = rung(format!("Drop the slot of {name}"), vec![set(&path, "slot", false)]);
        return vec![ladder(RemedyKind::DropSlot, "dropping the standby's slot", price, [only])];
    }
    let option = |applies: bool, title: &str, price, key, value| {
        let only = rung(format!("{title}{on}"), vec![set(&path.field("settings"), key, value)]);
        ladder(RemedyKind::Feedback, "the standby's settings", price, applies.then_some(only))
    };
    let (is_delayed, is_seldom) =
        (settings.recovery_min_apply_delay_s > 0.0, settings.wal_receiver_status_interval_s != 1.0);
    let unguarded = "The standby no longer lags on purpose, so it cannot be used to recover from a mistake.";
    vec![
        option(
            is_seldom,
            "Feedback every second",
            "The standby sends a few more messages.",
            "wal_receiver_status_interval",
            "1s",
        ),
        option(is_delayed, "No apply delay", unguarded, "recovery_min_apply_delay", "0"),
        option(true, "Feedback off", "Replay may cancel long queries on the standby.", "hot_standby_feedback", "false"),
    ]
}

/// Shortens each snapshot and transaction that holds a node's horizon now. A standby reports the end of its query
/// late, so one that has just ended counts too.
pub(super) fn shorter_queries(scenario: &Scenario, now: Moment, node: usize) -> Option<Ladder> {
    let is_under = |server: Server, name: &str| match server {
        Server::Node(other) => other == node && now.model.nodes[other].name == name,
        Server::Standby(standby) => now.model.standbys[standby].of == node && now.model.standbys[standby].name == name,
    };
    let servers = || (0..now.model.standbys.len()).map(Server::Standby).chain([Server::Node(node)]);
    let (mut edits, mut longest_s) = (Vec::new(), 0.0_f64);
    let mut what = "query";
    let events = scenario.events().into_iter().zip(scenario.names(Section::Event));
    for (event, name) in events.filter(|(it, _)| it.at_s < now.t_s && now.t_s <= it.at_s + (1.0 + SHORTENED) * it.for_s)
    {
        let path = Path::of(Section::Event, name);
        for action in ["hold_snapshot", "open_transaction", "idle_transaction"].map(|action| path.field(action)) {
            let get = |key: &str| scenario.get(&action.field(key));
            let is_harmless = get("isolation").is_some_and(|it| it.text() == "read-committed")
                && get("wrote").is_some_and(|it| !it.is_true());
            if get("node").is_some_and(|on| servers().any(|server| is_under(server, on.text()))) && !is_harmless {
                let for_s = significant(SHORTENED * event.for_s.min(now.model.duration_s), 1);
                edits.push(set(&action, "for", format!("{for_s}s")));
                what = get("isolation")
                    .filter(|_| action.ends_with("idle_transaction"))
                    .map_or(what, |_| "idle transaction");
                longest_s = longest_s.max(for_s);
            }
        }
    }
    let (title, price) =
        (format!("End the {what} after {}", duration(longest_s)), "A query or transaction that needs longer fails.");
    (!edits.is_empty()).then(|| ladder(RemedyKind::ShorterQuery, "a shorter query", price, [rung(title, edits)]))
}

/// Values of `max_slot_wal_keep_size` between what the slots keep `now` and what the disk holds. With less, a slot
/// would be lost at the next checkpoint.
pub(super) fn slot_limit(now: Moment, node: usize) -> Option<Ladder> {
    let (kept_bytes, name) = (now.node(node).retained_wal_bytes, &now.model.nodes[node].name);
    let fitting_bytes = now.node_settings(node).disk_free_bytes? + now.run.nodes[node].first()?.retained_wal_bytes;
    let cap = |share: f64| {
        let keep_mb = round_down((kept_bytes + share * (fitting_bytes - kept_bytes)).max(0.0) / MB, 3).floor();
        let edit = set(&Path::of(Section::Node, name), "settings.max_slot_wal_keep_size", format!("{keep_mb}MB"));
        (keep_mb * MB > kept_bytes).then(|| rung(format!("Cap slots on {name} at {}", size(keep_mb * MB)), vec![edit]))
    };
    let price = "A slot that falls further behind is lost, and its subscriber must be copied again from scratch.";
    Some(ladder(RemedyKind::SlotLimit, "max_slot_wal_keep_size", price, ROOM_SHARES.into_iter().filter_map(cap)))
}
