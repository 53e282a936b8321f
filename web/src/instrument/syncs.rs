//! The initial copy as a timeline: a row for each table or, where there are many, for each sync worker.

use std::fmt::Write;

use pghorizon_analysis::Report;
use pghorizon_sim::Model;
use pghorizon_sim::output::TableSync;
use yew::prelude::*;

use crate::ui::{Shared, Tone, Unit};

const MOST_ROWS: usize = 16;
const WIDTH: f64 = 1000.0;
const STAGES: [(&str, &str); 4] = [
    ("starting", "starting and waiting for a slot"),
    ("copying", "copying"),
    ("waiting", "waiting for the leader"),
    ("catching-up", "catching up"),
];

#[derive(Properties, PartialEq)]
pub struct Props {
    pub report: Shared<Report>,
    pub t_s: f64,
}

/// Shows nothing for a run that copies no table.
#[component]
pub fn SyncTimeline(props: &Props) -> Html {
    let timeline = use_memo(props.report.clone(), |report| Timeline::new(report));
    if timeline.names.is_empty() {
        return Html::default();
    }
    let Timeline { names, bars, end_s, spent_s } = &*timeline;
    let syncs = &props.report.run.table_syncs;
    let ready = syncs.iter().filter(|sync| sync.ready_s.is_some_and(|ready_s| ready_s <= props.t_s)).count();
    let summary = format!(
        "{} ready at {}",
        pghorizon_analysis::words::plural(ready as f64, "table"),
        Unit::Seconds.place(props.t_s)
    );
    let playhead = format!("M{:.1} 0H{WIDTH}v{}H{0:.1}z", WIDTH * (props.t_s / end_s).min(1.0), names.len());
    let model = props.report.model();
    let tone = Tone::Server(model.subscriptions[syncs[0].subscription].to);
    let brief = *end_s < model.duration_s / 10.0;
    html! {
        <figure class={classes!("syncs", tone.class(), brief.then_some("brief"))} aria-label="Table syncs">
            <div class="chart-head"><span class="chart-title">{"Table syncs"}</span><span class="muted small">{summary}</span></div>
            <ul class="sync-names">for name in names { <li>{name}</li> }</ul>
            <svg viewBox={format!("0 0 {WIDTH} {}", names.len())} preserveAspectRatio="none" aria-hidden="true">
                for ((class, _), d) in STAGES.iter().zip(bars) { <path class={*class} d={d.clone()} /> }
                <path class="future" d={playhead} />
            </svg>
            <div class="sync-axis" aria-hidden="true">
                for share in [0.0, 0.5, 1.0] { <span>{Unit::Seconds.show(share * end_s)}</span> }
            </div>
            <ul class="sync-key">
                for ((class, words), spent_s) in STAGES.iter().zip(spent_s) {
                    <li class={*class}>{format!("{words}: {}", Unit::Seconds.show(*spent_s))}</li>
                }
            </ul>
        </figure>
    }
}

struct Timeline {
    names: Vec<String>,
    /// By stage, as SVG paths.
    bars: [AttrValue; 4],
    /// By stage, over all tables.
    spent_s: [f64; 4],
    end_s: f64,
}

impl Timeline {
    fn new(report: &Report) -> Self {
        let (model, syncs) = (report.model(), &report.run.table_syncs);
        let over_s = |sync: &TableSync| sync.ready_s.or(sync.failed_s).unwrap_or(model.duration_s);
        let end_s = syncs.iter().map(over_s).fold(f64::MIN_POSITIVE, f64::max);
        let by_table = syncs.len() <= MOST_ROWS;
        let (mut bars, mut spent_s) = (<[String; 4]>::default(), [0.0; 4]);
        let mut free_from_s: Vec<f64> = Vec::new();
        for sync in syncs {
            let free = free_from_s.iter().position(|&free_s| !by_table && free_s <= sync.started_s);
            let row = free.unwrap_or(free_from_s.len());
            free_from_s.resize(free_from_s.len().max(row + 1), 0.0);
            free_from_s[row] = over_s(sync);
            let marks =
                [Some(sync.started_s), sync.copy_started_s, sync.copy_finished_s, sync.catch_up_started_s, None];
            for (stage, span) in marks.map(|t_s| t_s.unwrap_or(over_s(sync))).windows(2).enumerate() {
                let (x, length_s) = (WIDTH * span[0] / end_s, (span[1] - span[0]).max(0.0));
                spent_s[stage] += length_s;
                if row < MOST_ROWS && length_s > 0.0 {
                    let _ = write!(bars[stage], "M{x:.2} {row}.15h{:.2}v.7H{x:.2}z", WIDTH * length_s / end_s);
                }
            }
        }
        let names = match by_table {
            true => syncs.iter().map(|sync| table_name(model, sync)).collect(),
            false => (1..=free_from_s.len().min(MOST_ROWS)).map(|worker| format!("worker {worker}")).collect(),
        };
        Self { names, bars: bars.map(AttrValue::from), spent_s, end_s }
    }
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
