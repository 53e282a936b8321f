//! Which lines each chart of a run has.

use pghorizon_analysis::Report;
use pghorizon_scenario::Section;
use pghorizon_sim::model::Server;
use pghorizon_sim::output::{NodeReading, Pin, StandbyReading, SubscriptionReading};
use pghorizon_sim::{Model, Run};

use super::{Line, Quantity, Stroke};
use crate::Part;
use crate::names::{short_name, workloads_on};

const NAME_LETTERS: usize = 14;

/// What can hold a node's horizon back: its name, its series in a report, and its age.
type Holder = (&'static str, &'static str, fn(&NodeReading) -> f64);

const HOLDERS: [Holder; 4] = [
    ("conflict slot", "conflict_slot_age_s", |reading| reading.conflict_slot_age_s),
    ("standby", "feedback_age_s", |reading| reading.feedback_age_s),
    ("snapshot", "snapshot_age_s", |reading| reading.snapshot_age_s),
    ("initial copy", "copy_age_s", |reading| reading.copy_age_s),
];

/// A line, and the series that it is of unless it is only there for comparison.
pub(super) struct Curve {
    pub series: Option<String>,
    pub line: Line,
}

impl Curve {
    /// The line of the same series in another run.
    pub(super) fn among<'a>(&self, others: &'a [Self]) -> Option<&'a Line> {
        others.iter().find(|other| other.series.is_some() && other.series == self.series).map(|other| &other.line)
    }
}

pub(super) fn curves(quantity: Quantity, report: &Report, each_of_split: bool) -> Vec<Curve> {
    let mut curves = Curves { report, model: report.model(), each_of_split, all: Vec::new() };
    match quantity {
        Quantity::Tps => curves.throughput(),
        Quantity::LagTxns => curves.subscriptions("lag_txns", "", |reading| reading.lag_txns),
        Quantity::LagBytes => {
            curves.subscriptions("lag_bytes", "", |reading| reading.lag_bytes);
            curves.standbys("replay_lag_bytes", |reading| reading.replay_lag_bytes);
        }
        Quantity::LagTime => {
            curves.subscriptions("lag_s", "", |reading| reading.lag_s);
            curves.standbys("replay_lag_s", |reading| reading.replay_lag_s);
        }
        Quantity::HorizonAge => curves.holders(),
        Quantity::DeadVersions => curves.nodes("dead_versions", |reading| reading.dead_versions),
        Quantity::TableSize => curves.nodes("table_bytes", |reading| reading.table_bytes),
        Quantity::RetainedWal => curves.nodes("retained_wal_bytes", |reading| reading.retained_wal_bytes),
        Quantity::WalRate => {
            curves.nodes_with("image_bytes_per_s", ", full-page images", |reading| reading.image_bytes_per_s);
            curves.all.retain(|curve| curve.line.peak() > 0.0);
            curves.dot();
            curves.nodes("wal_bytes_per_s", |reading| reading.wal_bytes_per_s);
        }
        Quantity::XidAge => curves.nodes("xid_age", |reading| reading.xid_age),
        Quantity::Workers => {
            curves.subscriptions("workers", "running", |it| it.leaders + it.parallel_workers + it.sync_workers);
            curves.dot();
            curves.subscriptions("busy_workers", "busy", |reading| reading.busy_workers + reading.sync_workers);
        }
        Quantity::ApplyRate => {
            curves.subscriptions("published_tps", "published", |reading| reading.published_tps);
            curves.dot();
            curves.subscriptions("applied_tps", "applied", |reading| reading.applied_tps);
        }
        Quantity::TablesPending => curves.subscriptions("tables_pending", "", |reading| reading.tables_pending),
    }
    curves.all
}

struct Curves<'a> {
    report: &'a Report,
    model: &'a Model,
    each_of_split: bool,
    all: Vec<Curve>,
}

impl Curves<'_> {
    /// A solid line in the panel of `part`. `label` words it, given the part's name.
    fn add(
        &mut self,
        part: &Part,
        label: impl Fn(&str) -> String,
        series: Option<String>,
        values: Vec<f64>,
    ) -> &mut Line {
        let tone = part.tone(&self.report.scenario).expect("the part is of this scenario");
        let line = Line {
            short_label: label(&short_name(self.model, &part.name, NAME_LETTERS)),
            part: Some(part.clone()),
            panel: part.name.clone(),
            ..Line::new(label(&part.name), tone, Stroke::Solid, values)
        };
        &mut self.all.push_mut(Curve { series, line }).line
    }

    /// Makes all lines so far dotted.
    fn dot(&mut self) {
        self.all.iter_mut().for_each(|curve| curve.line.stroke = Stroke::Dotted);
    }

    /// Every server has a line. A workload that is alone on its server goes by the server's name.
    fn throughput(&mut self) {
        let (report, model) = (self.report, self.model);
        let retains = |server| {
            let mut feeds = model.subscriptions.iter().zip(&report.run.subscriptions);
            feeds.any(|(feed, readings)| {
                Server::Node(feed.to) == server && readings.iter().any(|reading| reading.retaining > 0.0)
            })
        };
        let retaining = model.workloads.iter().filter(|workload| retains(workload.server)).count();
        for server in (0..model.nodes.len()).map(Server::Node).chain((0..model.standbys.len()).map(Server::Standby)) {
            let (own, workloads) = (Part::of_server(model, server), Vec::from_iter(workloads_on(model, server)));
            for (place, &index) in workloads.iter().enumerate() {
                let tps = |run: &Run| run.workloads[index].iter().map(|reading| reading.tps).collect();
                let workload = Part::new(Section::Workload, &model.workloads[index].name);
                let part = if workloads.len() == 1 { &own } else { &workload };
                if let Some(baseline) = report.baseline.as_ref().filter(|_| retains(server)) {
                    let label = |name: &str| {
                        if retaining == 1 { "no retention".into() } else { format!("{name}, no retention") }
                    };
                    self.add(part, label, None, tps(baseline)).stroke = Stroke::Dashed;
                }
                let line = self.add(part, str::to_owned, series(&workload, "tps"), tps(&report.run));
                line.stroke = if place == 0 { Stroke::Solid } else { Stroke::Dotted };
            }
            match server {
                _ if !workloads.is_empty() => {}
                Server::Node(node) => self.applied(&own, node),
                Server::Standby(standby) => self.replayed(&own, standby),
            }
        }
    }

    fn applied(&mut self, part: &Part, node: usize) {
        let (run, feeds) = (&self.report.run, &self.model.subscriptions);
        let into: Vec<_> = feeds.iter().zip(&run.subscriptions).filter(|(feed, _)| feed.to == node).collect();
        let tps =
            (0..run.t_s.len()).map(|at| into.iter().fold(0.0, |sum, (_, readings)| sum + readings[at].applied_tps));
        let aspect = if into.is_empty() { "" } else { ", applied" };
        self.add(part, |name| format!("{name}{aspect}"), series(part, "applied_tps"), tps.collect());
    }

    /// The rate at which replay passes the primary's xids, as far as the readings tell where it is.
    fn replayed(&mut self, part: &Part, standby: usize) {
        let (report, run) = (self.report, &self.report.run);
        let primary = &run.nodes[self.model.standbys[standby].of];
        let xid_at = |t_s: f64| {
            let after = report.index_at(t_s).max(1).min(primary.len() - 1);
            let before = after.saturating_sub(1);
            let rate = (primary[after].next_xid - primary[before].next_xid) / (run.t_s[after] - run.t_s[before]);
            primary[before].next_xid + rate * (t_s - run.t_s[before])
        };
        let (mut last_s, mut last_xid) = (0.0, xid_at(0.0));
        let tps = run.t_s.iter().zip(&run.standbys[standby]).map(|(&t_s, reading)| {
            let xid = xid_at(t_s - reading.replay_lag_s);
            let tps = (xid - last_xid).max(0.0) / (t_s - last_s);
            (last_s, last_xid) = (t_s, xid);
            tps
        });
        self.add(part, |name| format!("{name}, replayed"), series(part, "replayed_tps"), tps.collect());
    }

    /// Only holders that ever hold anything; the oldest of a node's is solid.
    fn holders(&mut self) {
        let (report, model) = (self.report, self.model);
        let held_nodes = report.run.totals.peak_horizon_age_s.iter().filter(|&&age_s| age_s > 0.0).count();
        let timelines = &report.run.timelines;
        let is_stalled = |index: usize| {
            timelines.workers[index].last().stall().is_some() || timelines.pins[index].last() == Some(Pin::NoChanges)
        };
        let pins_catalogs = |node: usize| {
            (0..model.subscriptions.len()).any(|it| model.subscriptions[it].from == node && is_stalled(it))
        };
        let names_nodes = held_nodes > 1 || (0..model.nodes.len()).any(pins_catalogs);
        for (node, readings) in report.run.nodes.iter().enumerate() {
            let part = Part::of_server(model, Server::Node(node));
            let peaks = HOLDERS.map(|(.., age_s)| readings.iter().map(age_s).fold(0.0, f64::max));
            let oldest = peaks.into_iter().fold(0.0, f64::max);
            for ((holder, metric, age_s), peak) in HOLDERS.into_iter().zip(peaks).filter(|&(_, peak)| peak > 0.0) {
                let (metric, stroke) =
                    if peak == oldest { ("horizon_age_s", Stroke::Solid) } else { (metric, Stroke::Dotted) };
                let label = |name: &str| if names_nodes { format!("{name}, {holder}") } else { holder.to_owned() };
                self.add(&part, label, series(&part, metric), readings.iter().map(age_s).collect()).stroke = stroke;
            }
            if pins_catalogs(node) {
                if oldest == 0.0 {
                    self.add(
                        &part,
                        |name| format!("{name}, user tables"),
                        series(&part, "horizon_age_s"),
                        vec![0.0; readings.len()],
                    );
                }
                let ages_s = readings.iter().map(|reading| reading.catalog_horizon_age_s).collect();
                let series = series(&part, "catalog_horizon_age_s");
                self.add(&part, |name| format!("{name}, catalogs only"), series, ages_s).stroke = Stroke::Dotted;
            }
        }
        if self.all.is_empty() {
            self.nodes("horizon_age_s", |reading| reading.horizon_age_s);
        }
    }

    fn nodes(&mut self, metric: &str, get: fn(&NodeReading) -> f64) {
        self.nodes_with(metric, "", get);
    }

    /// `aspect` follows each name. A consumer has no tables and no WAL.
    fn nodes_with(&mut self, metric: &str, aspect: &str, get: fn(&NodeReading) -> f64) {
        let model = self.model;
        for (node, readings) in
            self.report.run.nodes.iter().enumerate().filter(|(node, _)| !model.nodes[*node].is_consumer)
        {
            let part = Part::of_server(model, Server::Node(node));
            self.add(
                &part,
                |name| format!("{name}{aspect}"),
                series(&part, metric),
                readings.iter().map(get).collect(),
            );
        }
    }

    fn standbys(&mut self, metric: &str, get: fn(&StandbyReading) -> f64) {
        for (standby, readings) in self.report.run.standbys.iter().enumerate() {
            let part = Part::of_server(self.model, Server::Standby(standby));
            self.add(&part, str::to_owned, series(&part, metric), readings.iter().map(get).collect());
        }
    }

    fn subscriptions(&mut self, metric: &str, aspect: &str, get: fn(&SubscriptionReading) -> f64) {
        let (run, is_alone) = (&self.report.run, self.model.subscriptions.len() == 1);
        let with_aspect = |name: &str| if aspect.is_empty() { name.to_owned() } else { format!("{name}, {aspect}") };
        for (index, subscription) in self.model.subscriptions.iter().enumerate() {
            let (part, parts) = (Part::new(Section::Subscription, &subscription.name), &run.parts[index]);
            if !self.each_of_split || parts.is_empty() {
                let label = |name: &str| if is_alone && !aspect.is_empty() { aspect.into() } else { with_aspect(name) };
                self.add(&part, label, series(&part, metric), run.subscriptions[index].iter().map(get).collect());
                continue;
            }
            for (place, readings) in parts.iter().enumerate() {
                let numbered = |name: &str| format!("{name} {} of {}", place + 1, parts.len());
                let (series, values) = (series(&part, &format!("part.{place}.{metric}")), readings.iter().map(get));
                self.add(&part, |name| with_aspect(&numbered(name)), series, values.collect()).panel =
                    numbered(&part.name);
            }
        }
    }
}

fn series(part: &Part, metric: &str) -> Option<String> {
    Some(format!("{}.{metric}", part.path()))
}
