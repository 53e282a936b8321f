//! What an expert would try for errors, timeouts, disks, synchronous commits and slots that do not advance.

use pghorizon_scenario::path::Path;
use pghorizon_scenario::{Scenario, Section};
use pghorizon_sim::model::{CommitLevel, IndexBuild, Link, Streaming};
use pghorizon_sim::output::{CopyFault, Pin, Stall, WorkerState};

use super::RemedyKind;
use super::candidates::{Edit, Ladder, MB, Rung, SHORTENED, ladder, naming, path_of, rung, set};
use crate::moment::Moment;
use crate::verdict::Wait;
use crate::words::{duration, significant, size};

/// From this share of apply's time, a wait is worth a remedy.
const NOTABLE_SHARE: f64 = 0.2;

/// An idea that has no [`RemedyKind`] of its own, and so takes the nearest.
pub(super) struct Idea {
    kind: RemedyKind,
    name: &'static str,
    pub price: &'static str,
    /// The price in two or three words.
    pub tag: &'static str,
}

macro_rules! ideas {
    ($($constant:ident = $kind:ident, $name:literal, $tag:literal, $price:literal;)*) => {
        $(const $constant: Idea = Idea { kind: RemedyKind::$kind, name: $name, price: $price, tag: $tag };)*
        pub(super) const IDEAS: &[Idea] = &[$($constant),*];
    };
}

ideas! {
    FIX = Enable, "fixing the error", "manual work", "Somebody must find the row or object that causes the error, and fix it.";
    SKIP = Enable, "SKIP", "loses changes", "All changes of that transaction are lost, and the two sides differ from then on.";
    UNLOCK = ShorterQuery, "a shorter lock", "lock holder fails", "A transaction that needs the lock for longer fails.";
    SENDER_TIMEOUT = RaiseLimits, "wal_sender_timeout", "slower to notice", "The walsender of a subscriber that has died keeps running for that long.";
    STREAM = Streaming, "streaming = on", "more disk", "A large transaction waits in a file on the subscriber.";
    COPY_TIMEOUT = RaiseLimits, "no timeout for copies", "no limit", "Set it for the replication role alone, or other statements lose their limit too.";
    INDEX_LATER = Index, "indexes after the copy", "no indexes meanwhile", "Queries on the subscriber have no indexes until those are built.";
    MORE_CACHE = RaiseLimits, "more cache", "more memory", "The subscriber needs that much memory.";
    FEWER_INDEXES = Index, "fewer indexes", "slower queries", "Queries that used those indexes get slower. The model drops them on every server.";
    ASYNC_APPLY = Feedback, "the subscription's synchronous_commit", "later flushes", "Commits that wait for this subscription's flush then wait for its WAL writer.";
    FLUSH_AT_ONCE = Feedback, "the subscription's synchronous_commit", "flush per commit", "Apply waits for a flush at each commit, which limits its throughput.";
    NO_WAIT = Feedback, "asynchronous replication", "commits may be lost", "If this server fails, commits that no other server has received are lost.";
    HEARTBEAT = Feedback, "a heartbeat", "one more table", "The consumer must write to a published table of its own.";
    CHECKPOINTS = RaiseLimits, "longer checkpoints", "longer recovery", "Crash recovery takes longer, and pg_wal needs room for max_wal_size.";
    DROP = DropSlot, "dropping the subscription", "needs a new copy", "Its subscriber must be copied from scratch if it is needed again.";
}

impl Idea {
    fn with(&self, rungs: impl IntoIterator<Item = Rung>) -> Ladder {
        ladder(self.kind, self.name, self.price, rungs)
    }

    fn only(&self, title: String, edits: Vec<Edit>) -> Ladder {
        self.with([rung(title, edits)])
    }
}

fn settings_of(now: Moment, node: usize) -> Path {
    Path::of(Section::Node, &now.model.nodes[node].name).field("settings")
}

/// For one subscription at its worst moment.
pub(super) fn for_subscription(scenario: &Scenario, now: Moment, index: usize) -> Vec<Ladder> {
    let (subscription, settings, reading) =
        (&now.model.subscriptions[index], now.subscription_settings(index), now.subscription(index));
    let (path, publisher, of) =
        (path_of(now, index), settings_of(now, subscription.from), naming(now, " for ", &[index]));
    let mut ladders = match now.stall(index) {
        Some(Stall::Failing | Stall::FailingForGood | Stall::DisabledByError) => for_error(scenario, now, index),
        Some(Stall::Locked) => Vec::from_iter(latest(scenario, now, index, "lock").map(|(action, at_s, for_s)| {
            UNLOCK.only(format!("End the lock after {}", duration(for_s)), vec![Edit::End { action, at_s, for_s }])
        })),
        Some(Stall::TimingOut) => {
            let timeouts = ["5min", "30min", "2h"]
                .map(|it| rung(format!("wal_sender_timeout = {it}"), vec![set(&publisher, "wal_sender_timeout", it)]));
            let streams = STREAM.only(format!("streaming = on{of}"), vec![set(&path, "streaming", "on")]);
            Vec::from_iter(
                [Ladder { wants_mildest: true, ..SENDER_TIMEOUT.with(timeouts) }]
                    .into_iter()
                    .chain((settings.streaming == Streaming::Off).then_some(streams)),
            )
        }
        _ => Vec::new(),
    };
    let tables = || {
        subscription.table_sets.iter().flat_map(|&set| now.model.table_sets[set].tables.iter().map(move |it| (set, it)))
    };
    let has_indexes = tables().any(|(_, table)| table.indexes > 0);
    if let Some(CopyFault::TimesOut(_)) = now.copy_fault(index) {
        let timeouts: Vec<_> =
            now.node_settings(subscription.from).copy_timeouts().map(|(it, _)| it.setting()).collect();
        let title = format!("{} = 0", timeouts.join(" and "));
        ladders.push(COPY_TIMEOUT.only(title, timeouts.iter().map(|it| set(&publisher, it, 0)).collect()));
    } else if now.worker(index) == WorkerState::Copying && has_indexes && settings.index_build == IndexBuild::BeforeCopy
    {
        ladders.push(
            INDEX_LATER.only(format!("Build indexes after the copy{of}"), vec![set(&path, "build_indexes", "after")]),
        );
    }
    if let Some(cache_bytes) =
        now.node_settings(subscription.to).storage.cache_bytes.filter(|_| reading.read_wait_share >= NOTABLE_SHARE)
    {
        let (name, sizes_mb) =
            (&now.model.nodes[subscription.to].name, [2.0, 4.0, 8.0].map(|times| (times * cache_bytes / MB).round()));
        let more = |mb: f64| {
            rung(
                format!("{} of cache on {name}", size(mb * MB)),
                vec![set(&Path::of(Section::Node, name), "storage.cache", format!("{mb}MB"))],
            )
        };
        ladders.push(Ladder { wants_mildest: true, ..MORE_CACHE.with(sizes_mb.map(more)) });
        let halved = tables().filter(|(_, table)| table.indexes > 0).filter_map(|(set_index, table)| {
            let owner = now.model.workloads.iter().find(|workload| workload.table_set == set_index)?;
            Some(set(&Path::of(Section::Workload, &owner.name).table(&table.name), "indexes", table.indexes / 2))
        });
        ladders
            .extend(has_indexes.then(|| FEWER_INDEXES.only(format!("Drop half of the indexes{of}"), halved.collect())));
    }
    if reading.commit_wait_share >= NOTABLE_SHARE {
        ladders.push(
            ASYNC_APPLY.only(format!("synchronous_commit = off{of}"), vec![set(&path, "synchronous_commit", "off")]),
        );
    }
    ladders
}

fn for_error(scenario: &Scenario, now: Moment, index: usize) -> Vec<Ladder> {
    let Some((action, at_s, for_s)) = latest(scenario, now, index, "apply_error") else { return Vec::new() };
    let (name, wait) = (&now.model.subscriptions[index].name, duration(for_s));
    let with_enable = |edit: Edit| {
        let enable = Edit::SetAt(at_s + for_s, path_of(now, index).field("enabled"), "true".into());
        [edit].into_iter().chain((now.stall(index) == Some(Stall::DisabledByError)).then_some(enable)).collect()
    };
    vec![
        FIX.only(format!("Fix the error after {wait}"), with_enable(Edit::End { action, at_s, for_s })),
        SKIP.only(
            format!("SKIP the transaction after {wait}"),
            with_enable(Edit::Do(at_s + for_s, "skip", name.clone())),
        ),
    ]
}

/// The last action of a kind that was done to a subscription: its path, its time, and a tenth of the time since.
fn latest(scenario: &Scenario, now: Moment, index: usize, action: &str) -> Option<(Path, f64, f64)> {
    let events =
        scenario.events().into_iter().zip(scenario.names(Section::Event)).filter(|(event, _)| event.at_s < now.t_s);
    let actions = events.map(|(event, name)| (Path::of(Section::Event, name).field(action), event.at_s));
    let is_own = |path: &Path| {
        scenario.get(&path.field("subscription")).is_some_and(|it| it.text() == now.model.subscriptions[index].name)
    };
    let (path, at_s) = actions.filter(|(path, _)| is_own(path)).max_by(|a, b| a.1.total_cmp(&b.1))?;
    Some((path, at_s, significant(SHORTENED * (now.t_s - at_s), 1)))
}

/// For commits on a node that hang, or that `wait` slows.
pub(super) fn for_commits(now: Moment, node: usize, wait: Option<Wait>) -> Vec<Ladder> {
    let flush = wait.filter(|wait| wait.is_for_wal_writer(now)).and_then(|wait| match wait.link {
        Link::Subscription(index) => {
            let title = format!("synchronous_commit = local for {}", now.model.subscriptions[index].name);
            Some(FLUSH_AT_ONCE.only(title, vec![set(&path_of(now, index), "synchronous_commit", "local")]))
        }
        Link::Standby(_) => None,
    });
    let title = format!("No synchronous replication on {}", now.model.nodes[node].name);
    let waits = now.node_settings(node).synchronous_commit > CommitLevel::Local;
    let no_wait = waits.then(|| NO_WAIT.only(title, vec![set(&settings_of(now, node), "synchronous_commit", "local")]));
    flush.into_iter().chain(no_wait).collect()
}

/// For a slot that does not advance although its subscription applies.
pub(super) fn for_pin(now: Moment, index: usize) -> Option<Ladder> {
    let publisher = settings_of(now, now.model.subscriptions[index].from);
    match now.pin(index)? {
        Pin::NoChanges => Some(HEARTBEAT.only(
            format!("A heartbeat every 10 s{}", naming(now, " for ", &[index])),
            vec![set(&path_of(now, index), "heartbeat", "10s")],
        )),
        Pin::NoKeepalives => Some(
            SENDER_TIMEOUT
                .only("wal_sender_timeout = 5min".into(), vec![set(&publisher, "wal_sender_timeout", "5min")]),
        ),
        Pin::OpenWriter => None,
    }
}

/// For a node whose WAL is mostly page images.
pub(super) fn longer_checkpoints(now: Moment, node: usize) -> Option<Ladder> {
    const TIMEOUT_S: f64 = 1800.0;
    let (reading, settings, path) = (now.node(node), now.node_settings(node), settings_of(now, node));
    // At the present rate, which longer checkpoints only lower.
    let needed_bytes = reading.wal_bytes_per_s_now * TIMEOUT_S * (1.0 + settings.checkpoint_completion_target);
    let wal_mb = significant(needed_bytes.max(settings.max_wal_size_bytes) / MB, 2).ceil();
    let edits = vec![
        set(&path, "checkpoint_timeout", format!("{}s", settings.checkpoint_timeout_s.max(TIMEOUT_S))),
        set(&path, "max_wal_size", format!("{wal_mb}MB")),
    ];
    let may_help = reading.image_bytes_per_s >= NOTABLE_SHARE * reading.wal_bytes_per_s_now
        && reading.checkpoint_interval_s < TIMEOUT_S;
    may_help.then(|| {
        CHECKPOINTS.only(format!("A checkpoint every {} on {}", duration(TIMEOUT_S), now.model.nodes[node].name), edits)
    })
}

/// For a subscription that is disabled, and whose slot holds the catalogs.
pub(super) fn drop_subscription(now: Moment, index: usize) -> Ladder {
    let (name, at_s) = (&now.model.subscriptions[index].name, significant(SHORTENED * now.t_s, 1));
    let since_s = now.run.timelines.workers[index].from(now.t_s)[0].0;
    DROP.only(format!("Drop {name} after {}", duration(at_s)), vec![Edit::Do(since_s + at_s, "drop", name.clone())])
}
