//! A hot row's chain of versions against the horizon, and the lookup that walks it (`heap_hot_search_buffer`).

mod draw;

use pghorizon_analysis::words::percent;
use pghorizon_analysis::{Moment, Report};
use pghorizon_playground::{Part, scope_of};
use pghorizon_scenario::Section;
use pghorizon_sim::Model;
use pghorizon_sim::output::Holder;

use crate::{count, highest, peak, time};

/// The row, by who looks it up.
#[derive(Clone, Debug, PartialEq)]
pub struct HotRow {
    /// The node that has it.
    pub node: usize,
    reader: Reader,
    /// The versions that would fill the picture.
    most_versions: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Reader {
    Clients(usize),
    Apply(usize),
}

/// A hot row at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    /// Its table.
    pub table: String,
    /// Its dead versions that the horizon has not passed.
    pub versions: f64,
    /// The time that one lookup takes to step over them.
    pub lookup_s: f64,
    /// The time of a whole transaction.
    pub txn_s: f64,
    /// The share of that time which goes to dead versions, in all of its tables.
    pub share: f64,
    horizon_age_s: f64,
    holder: Option<&'static str>,
    is_queue: bool,
    reader: Reader,
    most_versions: f64,
}

impl HotRow {
    pub(crate) fn of(report: &Report, selection: Option<&Part>) -> Option<Self> {
        let (model, scenario) = (report.model(), &report.scenario);
        let scope = scope_of(selection, scenario);
        let all =
            (0..model.workloads.len()).map(Reader::Clients).chain((0..model.subscriptions.len()).map(Reader::Apply));
        let rows: Vec<_> = all.filter(|it| it.has_hot_row(model) && scope.nodes.contains(&it.node(model))).collect();
        let selected = selection.and_then(|part| Some((part.section, part.index(scenario)?)));
        let server = selection.and_then(|part| part.server(scenario)).map(|server| model.primary(server));
        let nearness = |reader: &Reader| match (*reader, selected) {
            (Reader::Clients(own), Some((Section::Workload, index))) if own == index => 2,
            (Reader::Apply(own), Some((Section::Subscription, index))) if own == index => 2,
            _ => u8::from(server == Some(reader.node(model))),
        };
        let nearest = rows.iter().map(nearness).max()?;
        let reader = highest(rows.into_iter().filter(|it| nearness(it) == nearest), |it| it.peak_versions(report))?;
        let row = Self { node: reader.node(model), reader, most_versions: reader.peak_versions(report) };
        // A chain that costs little beside its transaction should look short.
        let first = row.at(report, 0.0);
        let as_costly = first.txn_s * (1.0 - first.share) / reader.version_s(model);
        Some(Self { most_versions: row.most_versions.max(if as_costly.is_finite() { as_costly } else { 0.0 }), ..row })
    }

    pub(crate) fn title(&self, model: &Model) -> String {
        let (node, reader) = (
            &model.nodes[self.node].name,
            match self.reader {
                Reader::Clients(index) => format!("workload {}", model.workloads[index].name),
                Reader::Apply(index) => format!("subscription {}", model.subscriptions[index].name),
            },
        );
        format!("A hot row of {reader}, on {node}")
    }

    /// Its chain at a moment.
    pub fn at(&self, report: &Report, t_s: f64) -> Chain {
        let now = Moment::at(report, t_s);
        let (set, versions, txn_s, share) = match self.reader {
            Reader::Clients(index) => {
                let it = now.workload(index);
                (
                    now.model.workloads[index].table_set,
                    it.hot_row_versions,
                    it.latency_s,
                    it.version_cost_s / it.latency_s,
                )
            }
            Reader::Apply(index) => {
                let it = now.subscription(index);
                (it.hot_table_set as usize, it.hot_row_versions, it.txn_s, it.version_cost_share)
            }
        };
        let set = &now.model.table_sets[set];
        let table = &set.tables[set.hottest().unwrap_or_default()];
        Chain {
            table: table.name.clone(),
            versions,
            lookup_s: versions.round() * self.reader.version_s(now.model),
            txn_s,
            share: if share.is_finite() { share } else { 0.0 },
            horizon_age_s: now.node(self.node).horizon_age_s,
            holder: now.holder(self.node).map(holder),
            is_queue: table.is_queue && matches!(self.reader, Reader::Clients(_)),
            reader: self.reader,
            most_versions: self.most_versions,
        }
    }
}

impl Reader {
    fn node(self, model: &Model) -> usize {
        match self {
            Self::Clients(index) => model.primary(model.workloads[index].server),
            Self::Apply(index) => model.subscriptions[index].to,
        }
    }

    fn has_hot_row(self, model: &Model) -> bool {
        let sets = match self {
            Self::Clients(index) => std::slice::from_ref(&model.workloads[index].table_set),
            Self::Apply(index) => &model.subscriptions[index].table_sets,
        };
        !model.nodes[self.node(model)].is_consumer && sets.iter().any(|&set| model.table_sets[set].hottest().is_some())
    }

    fn peak_versions(self, report: &Report) -> f64 {
        match self {
            Self::Clients(index) => peak(&report.run.workloads[index], |it| it.hot_row_versions),
            Self::Apply(index) => peak(&report.run.subscriptions[index], |it| it.hot_row_versions),
        }
    }

    fn version_s(self, model: &Model) -> f64 {
        1e-9 * if let Self::Clients(_) = self {
            model.machine.client_version_ns
        } else {
            model.machine.apply_version_ns
        }
    }
}

fn holder(holder: Holder) -> &'static str {
    match holder {
        Holder::Copy(_) => "an initial copy",
        Holder::ConflictSlot(_) | Holder::FrozenConflictSlot(_) => "the conflict slot",
        Holder::Feedback(_) => "a standby's feedback",
        Holder::StandbyQuery(_) => "a standby's query",
        Holder::Snapshot => "a snapshot",
        Holder::Apply(_) => "a large transaction",
        Holder::OpenTransaction => "an open transaction",
    }
}

impl Chain {
    pub(crate) fn caption(&self) -> String {
        let horizon = match self.holder {
            Some(holder) => format!("The xmin horizon is {} old, held by {holder}.", time(self.horizon_age_s)),
            None => "Nothing holds back the xmin horizon.".into(),
        };
        let row = if self.is_queue { "the head of the queue" } else { "a row of table" };
        let (table, cost) = (&self.table, time(self.lookup_s));
        match self.versions.round() {
            0.0 => format!("{horizon} To reach {row} {table}, a lookup steps over no dead row versions."),
            versions => format!(
                "{horizon} To reach {row} {table}, a lookup steps over {} dead row version{}, which takes {cost}. \
                 Dead rows take {} of {}.",
                count(versions),
                if versions == 1.0 { "" } else { "s" },
                percent(self.share),
                if let Reader::Clients(_) = self.reader { "a transaction's time" } else { "apply's working time" }
            ),
        }
    }
}
