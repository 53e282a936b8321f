//! Which lines each chart of a run has.

use pghorizon_analysis::Report;
use pghorizon_scenario::path;
use pghorizon_sim::Run;
use pghorizon_sim::model::Server;
use pghorizon_sim::output::{Kind, NodeReading, StandbyReading, SubscriptionReading};

use super::servers::{HOLDERS, server_name, server_tone, shortened, workloads_on};
use crate::ui::{Flag, Line, Mark, Marks, Plot, Stroke, Tone, Unit};

const MB: f64 = 1024.0 * 1024.0;
const MOST_LINES: usize = 24;
const MOST_FLAGS: usize = 200;
const FLAG_LETTERS: usize = 32;

/// What a chart of a run shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Quantity {
    Tps,
    LagTxns,
    LagBytes,
    LagTime,
    HorizonAge,
    DeadVersions,
    TableSize,
    RetainedWal,
    Workers,
    ApplyRate,
}

/// What a real server showed for one series of a report.
#[derive(Clone, PartialEq)]
pub struct Measured {
    /// Such as `workload.local.tps`.
    pub series: String,
    /// Such as `measured on PostgreSQL 19`.
    pub label: String,
    pub points: Vec<Mark>,
}

/// A line, and the series that it is of unless it is only a yardstick.
struct Curve {
    series: Option<String>,
    line: Line,
}

impl Quantity {
    /// Its title, its unit, and an amount that is too small to matter.
    fn axis(self) -> (&'static str, Unit, f64) {
        match self {
            Self::Tps => ("Transactions a second", Unit::Tps, 1.0),
            Self::LagTxns => ("Lag", Unit::Txns, 100.0),
            Self::LagBytes => ("Lag", Unit::Bytes, MB),
            Self::LagTime => ("Lag", Unit::Seconds, 1.0),
            Self::HorizonAge => ("Horizon age, by holder", Unit::Seconds, 1.0),
            Self::DeadVersions => ("Dead versions, not yet removable", Unit::Versions, 20_000.0),
            Self::TableSize => ("Table size", Unit::Bytes, MB),
            Self::RetainedWal => ("Retained WAL", Unit::Bytes, 20.0 * MB),
            Self::Workers => ("Apply", Unit::Workers, 2.0),
            Self::ApplyRate => ("Apply", Unit::Tps, 1.0),
        }
    }

    pub fn plot(self, report: &Report, pinned: Option<&Report>, measured: &[Measured]) -> Plot {
        let (title, unit, least_top) = self.axis();
        let mut plot = Plot::over_time(title, unit, &report.run.t_s);
        plot.least_top = least_top;
        plot.flags = flags(report, self == Self::Tps);
        let mut curves = self.curves(report);
        if curves.len() > MOST_LINES {
            plot.title = format!("{title} (the first {MOST_LINES} of {} lines; the CSV has all)", curves.len());
            curves.truncate(MOST_LINES);
        }
        for measured in measured {
            if let Some(Curve { line, .. }) =
                curves.iter().find(|curve| curve.series.as_ref() == Some(&measured.series))
            {
                let label = format!("{}: {}", line.label, measured.label);
                plot.marks.push(Marks { label, tone: line.tone, points: measured.points.clone() });
            }
        }
        if let Some(pinned) = pinned {
            let mut lines: Vec<Line> = self.curves(pinned).into_iter().map(|curve| curve.line).collect();
            lines.retain(|line| line.stroke == Stroke::Solid);
            for line in lines.iter().take(MOST_LINES) {
                let label = if lines.len() > 1 { format!("pinned {}", line.label) } else { "pinned".to_owned() };
                let end_s = pinned.model().duration_s;
                let at = |&t_s: &f64| if t_s <= end_s { line.values[pinned.index_at(t_s)] } else { f64::NAN };
                let values = report.run.t_s.iter().map(at).collect();
                plot.add_line(label, line.tone, Stroke::Pinned, values);
            }
        }
        plot.lines.extend(curves.into_iter().map(|curve| curve.line));
        plot
    }

    fn curves(self, report: &Report) -> Vec<Curve> {
        let mut curves = Curves { report, all: Vec::new() };
        match self {
            Self::Tps => curves.throughput(),
            Self::LagTxns => curves.subscriptions("lag_txns", "", Stroke::Solid, |reading| reading.lag_txns),
            Self::LagBytes => {
                curves.subscriptions("lag_bytes", "", Stroke::Solid, |reading| reading.lag_bytes);
                curves.standbys("replay_lag_bytes", |reading| reading.replay_lag_bytes);
            }
            Self::LagTime => {
                curves.subscriptions("lag_s", "", Stroke::Solid, |reading| reading.lag_s);
                curves.standbys("replay_lag_s", |reading| reading.replay_lag_s);
            }
            Self::HorizonAge => curves.holders(),
            Self::DeadVersions => curves.nodes("dead_versions", |reading| reading.dead_versions),
            Self::TableSize => curves.nodes("table_bytes", |reading| reading.table_bytes),
            Self::RetainedWal => curves.nodes("retained_wal_bytes", |reading| reading.retained_wal_bytes),
            Self::Workers => {
                let running =
                    |reading: &SubscriptionReading| reading.leaders + reading.parallel_workers + reading.sync_workers;
                curves.subscriptions("workers", "running", Stroke::Dotted, running);
                curves.subscriptions("busy_workers", "busy", Stroke::Solid, |reading| {
                    reading.busy_workers + reading.sync_workers
                });
            }
            Self::ApplyRate => {
                curves.subscriptions("published_tps", "published", Stroke::Dotted, |reading| reading.published_tps);
                curves.subscriptions("applied_tps", "applied", Stroke::Solid, |reading| reading.applied_tps);
            }
        }
        curves.all
    }
}

struct Curves<'a> {
    report: &'a Report,
    all: Vec<Curve>,
}

impl Curves<'_> {
    fn add(&mut self, series: Option<String>, label: String, server: Server, stroke: Stroke, values: Vec<f64>) {
        let tone = server_tone(self.report.model(), server);
        self.all.push(Curve { series, line: Line { label, tone, stroke, values } });
    }

    /// A workload that is alone on its server goes by the server's name.
    fn throughput(&mut self) {
        let (report, model) = (self.report, self.report.model());
        let retains = |server| {
            let mut feeds = model.subscriptions.iter().zip(&report.run.subscriptions);
            feeds.any(|(feed, readings)| {
                Server::Node(feed.to) == server && readings.iter().any(|reading| reading.retaining > 0.0)
            })
        };
        let retaining = model.workloads.iter().filter(|workload| retains(workload.server)).count();
        for (index, workload) in model.workloads.iter().enumerate() {
            let tps = |run: &Run| run.workloads[index].iter().map(|reading| reading.tps).collect();
            let alone = workloads_on(model, workload.server).count() == 1;
            let name = if alone { server_name(model, workload.server) } else { &workload.name };
            if let Some(baseline) = report.baseline.as_ref().filter(|_| retains(workload.server)) {
                let label = if retaining == 1 { "no retention".to_owned() } else { format!("{name}, no retention") };
                self.add(None, label, workload.server, Stroke::Dashed, tps(baseline));
            }
            let first = workloads_on(model, workload.server).next() == Some(index);
            let stroke = if first { Stroke::Solid } else { Stroke::Dotted };
            self.add(
                series("workload", &workload.name, "tps"),
                name.to_owned(),
                workload.server,
                stroke,
                tps(&report.run),
            );
        }
    }

    /// Only holders that ever hold anything; the oldest of a node's is solid.
    fn holders(&mut self) {
        let (report, model) = (self.report, self.report.model());
        let held_nodes = report.run.totals.peak_horizon_age_s.iter().filter(|&&age_s| age_s > 0.0).count();
        for (index, (node, readings)) in model.nodes.iter().zip(&report.run.nodes).enumerate() {
            let peaks = HOLDERS.map(|holder| readings.iter().map(holder.age_s).fold(0.0, f64::max));
            let oldest = peaks.into_iter().fold(0.0, f64::max);
            for (holder, peak) in HOLDERS.iter().zip(peaks).filter(|&(_, peak)| peak > 0.0) {
                let (metric, stroke) = match peak == oldest {
                    true => ("horizon_age_s", Stroke::Solid),
                    false => (holder.metric, Stroke::Dotted),
                };
                let noun = holder.label.rsplit(' ').next().unwrap_or_default();
                let label = if held_nodes > 1 { format!("{}: {noun}", node.name) } else { holder.label.to_owned() };
                let values = readings.iter().map(holder.age_s);
                self.add(series("node", &node.name, metric), label, Server::Node(index), stroke, values.collect());
            }
        }
        if self.all.is_empty() {
            self.nodes("horizon_age_s", |reading| reading.horizon_age_s);
        }
    }

    fn nodes(&mut self, metric: &str, get: fn(&NodeReading) -> f64) {
        for (index, (node, readings)) in self.report.model().nodes.iter().zip(&self.report.run.nodes).enumerate() {
            let values = readings.iter().map(get).collect();
            self.add(series("node", &node.name, metric), node.name.clone(), Server::Node(index), Stroke::Solid, values);
        }
    }

    fn standbys(&mut self, metric: &str, get: fn(&StandbyReading) -> f64) {
        let report = self.report;
        for (index, (standby, readings)) in report.model().standbys.iter().zip(&report.run.standbys).enumerate() {
            let (name, values) = (&standby.name, readings.iter().map(get).collect());
            self.add(series("standby", name, metric), name.clone(), Server::Standby(index), Stroke::Solid, values);
        }
    }

    fn subscriptions(&mut self, metric: &str, aspect: &str, stroke: Stroke, get: fn(&SubscriptionReading) -> f64) {
        let feeds = &self.report.model().subscriptions;
        for (feed, readings) in feeds.iter().zip(&self.report.run.subscriptions) {
            let label = match (aspect, feeds.len()) {
                ("", _) => feed.name.clone(),
                (_, 1) => aspect.to_owned(),
                _ => format!("{} {aspect}", feed.name),
            };
            let values = readings.iter().map(get).collect();
            self.add(series("subscription", &feed.name, metric), label, Server::Node(feed.to), stroke, values);
        }
    }
}

fn series(section: &str, name: &str, metric: &str) -> Option<String> {
    Some(path::join(&[section, name, metric]))
}

/// The scenario's events, and the turning points of its run.
fn flags(report: &Report, labelled: bool) -> Vec<Flag> {
    let flag = |x, label: &str, tone| Flag {
        x,
        label: if labelled { shortened(label, FLAG_LETTERS) } else { String::new() },
        tone,
    };
    let occurrences = report.run.occurrences.iter().filter_map(|occurrence| {
        let (label, tone) = match occurrence.kind {
            Kind::RetentionStopped => ("retention stops", Tone::Warn),
            Kind::RetentionResumed => ("resumes", Tone::Good),
            Kind::SyncFinished => ("tables ready", Tone::Good),
            Kind::SlotLost => ("slot lost", Tone::Bad),
            Kind::DiskFull => ("disk full", Tone::Bad),
            _ => return None,
        };
        Some(flag(occurrence.t_s, label, tone))
    });
    let events = report.scenario.events().into_iter().map(|event| flag(event.at_s, &event.label, Tone::Muted));
    occurrences.take(MOST_FLAGS).chain(events.take(MOST_FLAGS)).collect()
}
