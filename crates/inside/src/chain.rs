//! A hot row's chain of versions against the horizon, and the lookup that walks it (`heap_hot_search_buffer`).

use pghorizon_analysis::words::percent;
use pghorizon_analysis::{Moment, Report};
use pghorizon_playground::{Part, scope_of};
use pghorizon_scenario::Section;
use pghorizon_sim::Model;
use pghorizon_sim::output::Holder;

use crate::drawing::{Drawing, MARGIN, along};
use crate::{Frame, count, highest, peak, round_up, time};

const ROWS: usize = 4;
/// A version's tile, and the distance from one to the next, across and down.
const TILE: [f64; 2] = [9.0, 15.0];
const PITCH: [f64; 2] = [12.0, 21.0];
const TOP: f64 = 44.0;
const HORIZON_X: f64 = 104.0;
/// The lookup's speed is the same in every picture, so that a longer chain takes longer.
const TILES_PER_S: f64 = 30.0;
/// It takes so long to reach the chain, and rests so long at its end.
const PAUSE_S: f64 = 0.7;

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
                Reader::Clients(index) => &model.workloads[index].name,
                Reader::Apply(index) => &model.subscriptions[index].name,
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
            Some(holder) => format!("The horizon is {} old, held by {holder}.", time(self.horizon_age_s)),
            None => "Nothing holds the horizon.".into(),
        };
        let row = if self.is_queue { "the head of the queue" } else { "a row of" };
        let (table, cost) = (&self.table, time(self.lookup_s));
        match self.versions.round() {
            0.0 => format!("{horizon} To reach {row} {table}, a lookup steps over 0 dead versions."),
            versions => format!(
                "{horizon} To reach {row} {table}, a lookup steps over {} dead version{}, which takes {cost}. Dead \
                 versions take {} of {}.",
                count(versions),
                if versions == 1.0 { "" } else { "s" },
                percent(self.share),
                if let Reader::Clients(_) = self.reader { "a transaction's time" } else { "apply's time" }
            ),
        }
    }

    pub(crate) fn draw(&self, shown: &Self, frame: Frame) -> Drawing {
        let mut drawing =
            Drawing::new(frame.width, 0.0, &["tape", "wire", "ghost", "versions", "passed", "work", "halo", "ink"]);
        let left = HORIZON_X + 8.0;
        let columns = ((frame.width - left - MARGIN) / PITCH[0]) as usize;
        // The live version takes the room of three.
        let each = round_up(self.most_versions / (ROWS * columns - 3) as f64);
        let tiles = (self.versions.round() / each).ceil().min((ROWS * columns - 3) as f64) as usize;
        // Every other row runs backwards, so that the chain is one unbroken line.
        let centre = |tile: usize| {
            let (row, column) = (tile / columns, tile % columns);
            let column = if row % 2 == 0 { column } else { columns - 1 - column };
            [left + PITCH[0] * column as f64 + TILE[0] / 2.0, TOP + PITCH[1] * row as f64 + TILE[1] / 2.0]
        };
        let (start, live) = ([MARGIN + 30.0, centre(0)[1]], centre(tiles + 1));
        let route: Vec<_> = [start].into_iter().chain((0..=tiles + 1).map(centre)).collect();
        drawing.line("wire", &route);
        draw_index(&mut drawing, start);
        for ghost in 0..4 {
            tile(&mut drawing, "ghost", [HORIZON_X - 12.0 - PITCH[0] * f64::from(ghost), start[1]]);
        }
        drawing.text("aside end", [HORIZON_X - 5.0, start[1] + 42.0], "removable:");
        drawing.text("aside end", [HORIZON_X - 5.0, start[1] + 56.0], "skipped");
        drawing.line("wire", &[[HORIZON_X - 24.0, start[1] + 12.0], [HORIZON_X - 24.0, start[1] + 29.0]]);

        let walk_s = (tiles + 1) as f64 / TILES_PER_S;
        let period_s = walk_s + 2.0 * PAUSE_S;
        let elapsed_s = frame.phase(period_s).map(|phase| phase * period_s - PAUSE_S);
        let walked = elapsed_s.map_or(0.0, |elapsed_s| elapsed_s * TILES_PER_S);
        for index in 0..tiles {
            tile(&mut drawing, if (index as f64) < walked { "passed" } else { "versions" }, centre(index));
        }
        (tiles + 3..ROWS * columns).for_each(|index| tile(&mut drawing, "tape", centre(index)));
        drawing.dot("halo", live, 10.0);
        drawing.dot("live", live, 7.5);
        if let Some(elapsed_s) = elapsed_s {
            let at = match elapsed_s < 0.0 {
                true => along(&route[..2], 1.0 + elapsed_s / PAUSE_S),
                false => along(&route[1..], elapsed_s / walk_s),
            };
            drawing.dot("lookup", at, 4.5);
        }

        let bottom = TOP + PITCH[1] * ROWS as f64;
        drawing.line("horizon", &[[HORIZON_X, 4.0], [HORIZON_X, bottom]]);
        drawing.text("strong end", [HORIZON_X - 5.0, 14.0], "horizon");
        drawing.text(
            "aside end",
            [HORIZON_X - 5.0, 29.0],
            shown.holder.map_or("not held".into(), |_| format!("{} old", time(shown.horizon_age_s))),
        );
        drawing.text("strong toned", [left, 14.0], format!("{} dead, kept", count(shown.versions)));
        let walk = match shown.lookup_s {
            0.0 => "a lookup goes straight there".into(),
            lookup_s => format!("a lookup walks them in {}", time(lookup_s)),
        };
        drawing.text("aside", [left, 29.0], walk);
        let tile_means = if each > 1.0 { format!("{} versions", count(each)) } else { "1 version".into() };
        let key = [("versions", tile_means), ("live", "the live version".into())];
        let top = drawing.key(bottom + 14.0, key) + 12.0;
        let whose = if let Reader::Clients(_) = self.reader { "One transaction" } else { "Applying one transaction" };
        let parts = [("other", "all else", 1.0 - shown.share), ("versions", "dead versions", shown.share)];
        drawing.transaction(top, format!("{whose}: {}", time(shown.txn_s)), &parts, Vec::new());
        drawing
    }
}

fn tile(drawing: &mut Drawing, class: &'static str, [x, y]: [f64; 2]) {
    drawing.rect(class, [x - TILE[0] / 2.0, x + TILE[0] / 2.0], [y - TILE[1] / 2.0, y + TILE[1] / 2.0]);
}

/// A B-tree on its side, one of whose leaves is at `leaf`.
fn draw_index(drawing: &mut Drawing, leaf: [f64; 2]) {
    let root = [leaf[0] - 24.0, leaf[1]];
    for down in [-12.0, 0.0, 12.0] {
        drawing.line("wire", &[root, [leaf[0], leaf[1] + down]]);
        drawing.dot("other", [leaf[0], leaf[1] + down], 3.5);
    }
    drawing.dot("other", root, 4.5);
    drawing.text("aside", [MARGIN, leaf[1] + 28.0], "index");
}
