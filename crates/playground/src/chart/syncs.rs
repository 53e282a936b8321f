//! The initial copy as a timeline: a row for each table or, where there are many, for each sync worker.

use std::fmt::Write;

use pghorizon_analysis::Report;
use pghorizon_analysis::words::{duration, plural};
use pghorizon_sim::Model;
use pghorizon_sim::output::TableSync;

use super::Tone;
use crate::names::subscription_tone;

const MOST_ROWS: usize = 16;
/// A copy that is over within this share of the run would be too thin to read on the run's own axis.
const BRIEF: f64 = 0.1;
const MOST_TICKS: f64 = 5.0;

/// What a sync worker does for a table, in order.
pub const STAGES: [&str; 4] = ["starting and waiting for a slot", "copying", "waiting for apply", "catching up"];

/// The table syncs of a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Syncs {
    /// The name and colour of each. There are none in a run that copies nothing.
    pub rows: Vec<(String, Tone)>,
    /// A colour, a stage and an SVG path, in a box that is 1 wide and as high as there are rows.
    pub bars: Vec<(Tone, usize, String)>,
    /// By stage: its share of all the time that the workers spend.
    pub shares: [f64; 4],
    /// The end of the axis, which is that of the run unless the copy is brief.
    pub end_s: f64,
    /// From one tick of the axis to the next.
    pub step_s: f64,
}

impl Syncs {
    /// Lays them out.
    pub fn new(report: &Report) -> Self {
        let (model, syncs) = (report.model(), &report.run.table_syncs);
        let over_s = |sync: &TableSync| sync.ready_s.or(sync.failed_s).unwrap_or(model.duration_s);
        let last_s = syncs.iter().map(over_s).fold(f64::MIN_POSITIVE, f64::max);
        let end_s = if last_s < BRIEF * model.duration_s { last_s } else { model.duration_s };
        let by_table = syncs.len() <= MOST_ROWS;
        let (mut rows, mut spent_s) = (Vec::new(), [0.0; 4]);
        let (mut bars, mut free_from_s): (Vec<(Tone, usize, String)>, Vec<f64>) = Default::default();
        for sync in syncs {
            let tone = subscription_tone(model, sync.subscription);
            let free = free_from_s.iter().position(|&free_s| !by_table && free_s <= sync.started_s);
            let row = free.unwrap_or(free_from_s.len());
            if free.is_none() {
                rows.push((if by_table { table_name(model, sync) } else { format!("worker {}", row + 1) }, tone));
                free_from_s.push(0.0);
            }
            free_from_s[row] = over_s(sync);
            let marks =
                [Some(sync.started_s), sync.copy_started_s, sync.copy_finished_s, sync.catch_up_started_s, None];
            for (stage, span) in marks.map(|t_s| t_s.unwrap_or(over_s(sync))).windows(2).enumerate() {
                let (x, length_s) = (span[0] / end_s, (span[1] - span[0]).max(0.0));
                spent_s[stage] += length_s;
                if row < MOST_ROWS && length_s > 0.0 {
                    let known = bars.iter().position(|bar| (bar.0, bar.1) == (tone, stage));
                    let place = known.unwrap_or(bars.len());
                    bars.extend(known.is_none().then(|| (tone, stage, String::new())));
                    let _ = write!(bars[place].2, "M{x:.5} {row}.15h{:.5}v.7H{x:.5}z", length_s / end_s);
                }
            }
        }
        rows.truncate(MOST_ROWS);
        let total_s = spent_s.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        Self { rows, bars, shares: spent_s.map(|stage_s| stage_s / total_s), end_s, step_s: step_s(end_s) }
    }

    /// `3 of 12 tables ready` or, once all are, `12 tables ready after 73 s`.
    pub fn progress(report: &Report, t_s: f64) -> String {
        let (run, index) = (&report.run, report.index_at(t_s));
        let ready_s = || run.table_syncs.iter().filter_map(|sync| sync.ready_s).filter(|&it| it <= run.t_s[index]);
        let ready = ready_s().count() as f64;
        match run.subscriptions.iter().map(|readings| readings[index].tables_pending).sum() {
            0.0 => format!("{} ready after {}", plural(ready, "table"), duration(ready_s().fold(0.0, f64::max))),
            pending => format!("{ready} of {} ready", plural(ready + pending, "table")),
        }
    }
}

fn step_s(end_s: f64) -> f64 {
    let units_s = [0.001, 0.1, 1.0, 60.0, 3600.0, 86_400.0];
    let steps_s = units_s.into_iter().flat_map(|unit_s| [1.0, 2.0, 5.0, 10.0, 20.0].map(|count| count * unit_s));
    steps_s.into_iter().find(|step_s| end_s / step_s <= MOST_TICKS).unwrap_or(100.0 * 86_400.0)
}

fn table_name(model: &Model, sync: &TableSync) -> String {
    let table = &model.table_sets[sync.table_set].tables[sync.table];
    let mut name = table.name.clone();
    if table.count > 1 {
        let _ = write!(name, " {}", sync.ordinal + 1);
    }
    if model.subscriptions.len() > 1 {
        let _ = write!(name, ", {}", model.subscriptions[sync.subscription].name);
    }
    name
}
