//! A run as one screen of text.

use pghorizon_analysis::{Figure, Measure, Report, Verdict, words};
use pghorizon_playground::chart::Tone;
use pghorizon_sim::Run;

use super::chart::{self, Line};
use crate::output::{Text, style, table, wrap};

const MOST_EVENTS: usize = 8;

pub fn write(report: &Report) -> Text {
    let verdict = Verdict::last(report);
    let mut text = Text::default();
    let title = report.scenario.title().replace(['\n', '\t'], " ");
    text.styled(style::BOLD, &title).plain(&format!(" ({})\n\n", words::duration(report.model().duration_s)));

    let state = format!("{}.", verdict.label());
    text.styled(tone(&verdict), &state).plain(" ").plain(&wrap(&verdict.headline, state.len() + 1, 0));

    table(&mut text, subscriptions(&verdict));

    let lines = throughput(report);
    if !lines.is_empty() {
        chart::draw(text.plain("\n"), "TPS", &lines, report.model().duration_s);
    }
    table(&mut text, figures(report));
    table(&mut text, events(report));
    table(&mut text, verdict.warnings.iter().map(|warning| ("Note".to_owned(), warning.text.clone())).collect());
    text
}

/// Each subscription's own verdict, where there are several and one is in trouble.
pub fn subscriptions(verdict: &Verdict) -> Vec<(String, String)> {
    let rows = verdict.subscriptions_to_list().into_iter();
    rows.map(|feed| (feed.label().to_owned(), feed.headline.clone())).collect()
}

pub fn tone(verdict: &Verdict) -> anstyle::Style {
    match Tone::of(verdict) {
        Tone::Good => style::GOOD,
        Tone::Warn => style::WARN,
        _ => style::BAD,
    }
}

/// The busiest workloads, and the baseline of the one that loses most to retention.
fn throughput(report: &Report) -> Vec<Line> {
    let tps = |run: &Run, workload: usize| run.workloads[workload].iter().map(|reading| reading.tps).collect();
    let name = |workload: usize| &report.model().workloads[workload].name;
    let txns = &report.run.totals.txns;
    let mut shown: Vec<usize> = (0..txns.len()).collect();
    shown.sort_by(|a, b| txns[*b].total_cmp(&txns[*a]));
    shown.truncate(chart::MOST_LINES);
    shown.sort_unstable();
    let line =
        |&workload| Line { label: name(workload).clone(), values: tps(&report.run, workload), is_baseline: false };
    let baseline = report.baseline.as_ref().and_then(|baseline| {
        let loss = |workload: &usize| baseline.totals.txns[*workload] - txns[*workload];
        let worst = shown.iter().copied().max_by(|a, b| loss(a).total_cmp(&loss(b)))?;
        let label = format!("{} with retention off", name(worst));
        (loss(&worst) > 0.02 * txns[worst]).then(|| Line { label, values: tps(baseline, worst), is_baseline: true })
    });
    shown.iter().map(line).chain(baseline).collect()
}

/// For each part, the figures that say something about this run.
fn figures(report: &Report) -> Vec<(String, String)> {
    /// With its wording, and the least value worth a mention.
    const WANTED: [(Measure, &str, f64); 11] = [
        (Measure::MeanTps, "mean {}", 0.0),
        (Measure::Loss, "{} lost to retention", 1.0),
        (Measure::PeakLag, "peak lag {}", 0.0),
        (Measure::FinalLagBytes, "ends {} behind", 1_048_576.0),
        (Measure::CaughtUp, "caught up at {}", 1.0),
        (Measure::Sync, "copied in {}", 0.0),
        (Measure::StopRange, "retention stops at {}", 0.0),
        (Measure::PeakHorizonAge, "peak xmin horizon age {}", 1.0),
        (Measure::PeakDeadVersions, "{} dead rows", 100_000.0),
        (Measure::PeakRetainedWal, "{} of WAL retained", 16_777_216.0),
        (Measure::FinalReplayLag, "ends {} behind", 0.0),
    ];
    let summary = report.summary();
    let mut rows = Vec::new();
    for outputs in summary.chunk_by(|a, b| part_of(&a.0.path) == part_of(&b.0.path)) {
        let say = |(measure, wording, least): &(Measure, &str, f64)| {
            let (output, figure) = outputs.iter().find(|(output, _)| output.measure() == *measure)?;
            (Figure::number(*figure)? >= *least).then(|| wording.replace("{}", &output.unit.say(*figure)))
        };
        let said: Vec<String> = WANTED.iter().filter_map(say).collect();
        rows.extend((!said.is_empty()).then(|| (part_of(&outputs[0].0.path).to_owned(), said.join(", "))));
    }
    rows
}

fn part_of(output: &str) -> &str {
    output.rsplit_once('.').map_or(output, |(part, _)| part)
}

fn events(report: &Report) -> Vec<(String, String)> {
    let events = report.events();
    let row = |event: &pghorizon_analysis::Event| (words::duration(event.t_s), event.text.clone());
    let mut rows: Vec<_> = events.iter().take(MOST_EVENTS).map(row).collect();
    if events.len() > MOST_EVENTS {
        rows.push((String::new(), format!("and {} more, which --format json lists", events.len() - MOST_EVENTS)));
    }
    rows
}

/// The band of each main total that is not certain.
pub fn bands(report: &Report, ranges: &pghorizon_analysis::Ranges) -> Text {
    let mut text = Text::default();
    text.styled(style::BOLD, &format!("\nError bands, each holding 80% of {} runs\n", ranges.runs));
    let uncertain: Vec<_> = ranges.summary.iter().filter(|(_, [low, high])| low != high).collect();
    let width = uncertain.iter().map(|(path, _)| path.chars().count()).max().unwrap_or_default();
    for (path, ends) in uncertain {
        let Ok(output) = pghorizon_analysis::Output::find(report.model(), path) else { continue };
        let [low, high] =
            ends.map(|end| output.unit.say(if end.is_finite() { Figure::Number(end) } else { Figure::Never }));
        text.plain(&format!("  {path:width$}  {low} to {high}\n"));
    }
    text
}
