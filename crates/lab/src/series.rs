//! Samples, as the series and events of a run.

use std::collections::BTreeMap;

use pghorizon_paste::RecordedEvent;
use pghorizon_paste::export::Layout;
use pghorizon_scenario::Section;
use pghorizon_scenario::path::Path;
use pghorizon_sim::model::Server;
use pghorizon_sim::output::{Invalidation, Kind};

use crate::probes::Probes;
use crate::track::Track;

type Series = BTreeMap<String, Vec<f64>>;

struct Deriver<'a> {
    layout: &'a Layout<'a>,
    probes: &'a Probes,
    t_s: Vec<f64>,
    /// The path of the part in hand.
    part: Path,
    series: Series,
    events: Vec<RecordedEvent>,
}

/// `transactions` has each workload's count so far.
pub(crate) fn derive(
    layout: &Layout,
    probes: &Probes,
    transactions: &[Track],
    interval_s: f64,
) -> (Series, Vec<RecordedEvent>) {
    let model = layout.model;
    let points = (model.duration_s / interval_s - 1e-9).ceil() as usize;
    let t_s: Vec<f64> = (1..=points).map(|index| rounded((index as f64 * interval_s).min(model.duration_s))).collect();
    let series = [("t_s".to_owned(), t_s.clone())].into();
    let mut deriver = Deriver { layout, probes, t_s, part: Path::default(), series, events: Vec::new() };
    for (workload, done) in model.workloads.iter().zip(transactions) {
        deriver.part = Path::of(Section::Workload, &workload.name);
        deriver.rate("tps", |t_s| done.at(t_s));
    }
    (0..model.nodes.len()).for_each(|index| deriver.node(index));
    (0..model.standbys.len()).for_each(|index| deriver.standby(index));
    (0..model.subscriptions.len()).for_each(|index| deriver.subscription(index, transactions));
    deriver.events.sort_by(|a, b| a.t_s.total_cmp(&b.t_s));
    (deriver.series, deriver.events)
}

/// To three decimals. A NULL counts as zero.
fn rounded(value: f64) -> f64 {
    (value.max(0.0) * 1000.0).round() / 1000.0
}

impl<'a> Deriver<'a> {
    fn level(&mut self, name: &str, value: impl Fn(f64) -> f64) {
        self.series
            .insert(self.part.field(name).to_string(), self.t_s.iter().map(|&t_s| rounded(value(t_s))).collect());
    }

    fn rate(&mut self, name: &str, count: impl Fn(f64) -> f64) {
        let starts = [0.0].into_iter().chain(self.t_s.iter().copied());
        let rates =
            starts.zip(&self.t_s).map(|(start_s, &end_s)| rounded((count(end_s) - count(start_s)) / (end_s - start_s)));
        self.series.insert(self.part.field(name).to_string(), rates.collect());
    }

    fn note(&mut self, track: &Track, kind: impl Fn(f64, f64) -> Option<Kind>) {
        let event = |(t_s, old, new)| {
            Some(RecordedEvent {
                t_s: rounded(t_s),
                kind: kind(old, new)?.name().to_owned(),
                subject: self.part.to_string(),
            })
        };
        self.events.extend(track.changes().filter_map(event));
    }

    fn track(&self, kind: &'static str, index: usize, name: &'static str) -> &'a Track {
        &self.probes.tracks[&(kind, index, name)]
    }

    fn node(&mut self, index: usize) {
        self.part = Path::of(Section::Node, &self.layout.model.nodes[index].name);
        let [lsn, next_xid] = ["lsn", "next_xid"].map(|name| self.track("node", index, name));
        let age = |name| self.track("node", index, name).map(|t_s, xmin| next_xid.age_s(xmin, t_s));
        let known = |name| self.track("node", index, name).map(|_, value| value.max(0.0));
        let holders = [
            ("conflict_slot_age_s", age("conflict_xmin")),
            ("feedback_age_s", age("feedback_xmin")),
            ("snapshot_age_s", known("snapshot_age_s")),
            ("copy_age_s", known("copy_age_s")),
        ];
        let (catalog, sizes) =
            (age("catalog_xmin"), ["retained_wal_bytes", "table_bytes"].map(|name| (name, known(name))));
        holders.iter().chain(&sizes).for_each(|(name, track)| self.level(name, |t_s| track.at(t_s)));
        let horizon_age_s = |t_s| holders.iter().map(|(_, track)| track.at(t_s)).fold(0.0, f64::max);
        self.level("horizon_age_s", horizon_age_s);
        self.level("catalog_horizon_age_s", |t_s| horizon_age_s(t_s).max(catalog.at(t_s)));
        self.level("wal_position_bytes", |t_s| lsn.at(t_s) - lsn.at(0.0));
        self.rate("wal_bytes_per_s", |t_s| lsn.at(t_s));
    }

    fn standby(&mut self, index: usize) {
        let standby = &self.layout.model.standbys[index];
        self.part = Path::of(Section::Standby, &standby.name);
        let written = self.track("node", standby.of, "lsn");
        let [replayed, connected] = ["lsn", "connected"].map(|name| self.track("standby", index, name));
        self.level("replay_lag_bytes", |t_s| written.at(t_s) - replayed.at(t_s));
        self.level("replay_lag_s", |t_s| written.age_s(replayed.at(t_s), t_s));
        self.level("connected", |t_s| connected.latest(t_s));
        self.note(connected, |old, new| {
            Some(if new > old { Kind::StandbyConnected } else { Kind::StandbyDisconnected })
        });
    }

    fn subscription(&mut self, index: usize, transactions: &[Track]) {
        let (model, probes) = (self.layout.model, self.probes);
        let subscription = &model.subscriptions[index];
        self.part = Path::of(Section::Subscription, &subscription.name);
        let track = |name| &probes.tracks[&("subscription", index, name)];
        let written = self.track("node", subscription.from, "lsn");
        let mut reached = 0.0;
        let applied = track("lsn").map(|t_s, received| {
            let is_dropped = track("has_slot").latest(t_s) == 0.0;
            reached = if is_dropped {
                written.at(t_s)
            } else {
                received.max(track("confirmed_lsn").latest(t_s)).max(reached)
            };
            reached
        });
        // A workload on another node reaches this publisher through its own subscriptions, with a lag of its own.
        let carried = model.workloads.iter().zip(transactions).filter(|(workload, _)| {
            let is_passed_on = !subscription.local_origin_only
                && matches!(workload.server, Server::Node(node) if node != subscription.to);
            let writes = model.table_sets[workload.table_set].changes() > 0.0;
            writes
                && subscription.table_sets.contains(&workload.table_set)
                && (workload.server == Server::Node(subscription.from) || is_passed_on)
        });
        let published = |t_s| carried.clone().map(|(_, done)| done.at(t_s)).sum::<f64>();
        let lag_s = |t_s| written.age_s(applied.at(t_s), t_s);
        self.level("lag_bytes", |t_s| written.at(t_s) - applied.at(t_s));
        self.level("lag_s", lag_s);
        self.level("lag_txns", |t_s| published(t_s) - published(t_s - lag_s(t_s)));
        self.rate("published_tps", published);
        self.rate("applied_tps", |t_s| published(t_s - lag_s(t_s)));
        for name in [
            "retained_wal_bytes",
            "leaders",
            "parallel_workers",
            "sync_workers",
            "tables_pending",
            "apply_errors",
            "has_slot",
            "slot_lost",
        ] {
            self.level(name, |t_s| track(name).latest(t_s));
        }
        self.level("retaining", |t_s| track("retaining").latest(t_s).min(1.0));
        let stopped = track("set_to_retain").map(|t_s, parts| parts - track("retaining").latest(t_s));
        self.note(&stopped, |old, new| Some(if new > old { Kind::RetentionStopped } else { Kind::RetentionResumed }));
        self.note(track("tables_pending"), |_, pending| (pending == 0.0).then_some(Kind::SyncFinished));
        self.note(track("slot_lost"), |_, lost| (lost > 0.0).then_some(Kind::SlotLost(Invalidation::WalRemoved)));
    }
}
