//! The initial copy as a timeline.

use pghorizon_analysis::Report;
use pghorizon_playground::chart::{STAGES, Syncs};
use pghorizon_scenario::units::show_moment_tick;
use yew::prelude::*;

use super::Clock;
use crate::ui::{Shared, Unit};

/// By stage.
const CLASSES: [&str; 4] = ["starting", "copying", "waiting", "catching-up"];

#[derive(Properties, PartialEq)]
pub struct Props {
    pub report: Shared<Report>,
    pub clock: Clock,
    #[prop_or_default]
    pub tall: bool,
}

/// Shows nothing for a run that copies no table.
#[component]
pub fn SyncTimeline(Props { report, clock, tall }: &Props) -> Html {
    let syncs = use_memo(report.clone(), |report| Syncs::new(report));
    let Syncs { rows, bars, shares, end_s, step_s } = &*syncs;
    let Some((_, tone)) = rows.first() else { return Html::default() };
    let title = match *end_s < clock.duration_s {
        true => format!("Table syncs, in the first {}", Unit::Seconds.show(*end_s)),
        false => "Table syncs".to_owned(),
    };
    let playhead = format!("M{:.4} 0H1v{}H{0:.4}z", (clock.t_s / end_s).min(1.0), rows.len());
    let ticks_s = (0..).map(|tick| f64::from(tick) * step_s).take_while(|t_s| t_s <= end_s);
    html! {
        <figure class={classes!("syncs", tone.class(), tall.then_some("tall"))} aria-label="Table syncs">
            <div class="chart-head">
                <span class="chart-title">{title}</span><span class="muted small">{Syncs::progress(report, clock.shown_s)}</span>
            </div>
            <ul class="sync-names">for (name, tone) in rows { <li class={tone.class()}>{name}</li> }</ul>
            <svg class="sync-bars" viewBox={format!("0 0 1 {}", rows.len())} preserveAspectRatio="none" aria-hidden="true">
                for (tone, stage, d) in bars { <path class={classes!(tone.class(), CLASSES[*stage])} d={d.clone()} /> }
                <path class="future" d={playhead} />
            </svg>
            <svg class="sync-axis" aria-hidden="true">
                for t_s in ticks_s { <text x={format!("{:.1}%", 100.0 * t_s / end_s)} y="70%">{show_moment_tick(t_s, *step_s)}</text> }
            </svg>
            <ul class="sync-key" aria-label="Shares of the sync workers' time">
                for ((class, words), share) in CLASSES.iter().zip(STAGES).zip(shares) {
                    <li class={*class}>{format!("{words}: {:.0}%", 100.0 * share)}</li>
                }
            </ul>
        </figure>
    }
}
