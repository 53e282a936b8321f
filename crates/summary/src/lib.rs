//! A scenario on one page, for a reader who decides and does not operate. It is one HTML file, with no script.

#![warn(missing_docs, unreachable_pub)]

mod basis;
mod chart;
mod worst;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use pghorizon_analysis::words::{duration, plural};
use pghorizon_analysis::{Advice, Brief, Progress, Ranges, Report, TooLarge, Verdict};
use pghorizon_playground::chart::Tone;
use pghorizon_runbook::{Estimate, is_upgrade};
use pghorizon_scenario::Scenario;

pub use self::chart::chart;

/// The most that fit on the page.
const MOST_OPTIONS: usize = 5;
const MOST_WARNINGS: usize = 3;
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

/// The page.
pub async fn summary(scenario: &Scenario, progress: Progress) -> Result<String, TooLarge> {
    let report = Report::in_slices(scenario.clone(), progress.piece(0, 4)).await?;
    let (worst, last) = worst::and_last(&report).await;
    let advice = Advice::in_slices(&report, None, progress.piece(1, 4)).await;
    let ranges = match Ranges::is_quick(&report) {
        true => Ranges::in_slices(&report, progress.piece(2, 4)).await.ok(),
        false => None,
    };
    let estimate = match is_upgrade(scenario) {
        true => Some(Estimate::new(scenario, progress.piece(3, 4)).await?),
        false => None,
    };
    let body = html! {
        header { h1 { (scenario.title()) } p.muted { (scenario.description()) } }
        (verdict(&worst, &last))
        (chart::figure(&report, ranges.as_ref(), worst.verdict.t_s))
        @if let Some(estimate) = &estimate { (upgrade(estimate)) }
        (options(&advice, &worst.verdict))
        (basis::section(scenario, &last.verdict))
        footer.muted {
            "A simulation of " (duration(report.model().duration_s)) " by pghorizon " (env!("CARGO_PKG_VERSION"))
            ". Every result on this page is modelled, and none is a measurement."
        }
    };
    Ok(document(scenario.title(), "", &body))
}

/// A whole file that prints well, with the summary's styles and `more_styles`.
pub fn document(title: &str, more_styles: &str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (title) }
                style { (PreEscaped(include_str!("summary.css"))) (PreEscaped(more_styles)) }
            }
            body { main { (body) } }
        }
    };
    page.into_string() + "\n"
}

fn verdict(worst: &Brief, last: &Brief) -> Markup {
    let (t_s, warnings) = (worst.verdict.t_s, &worst.verdict.warnings);
    let ends_so = t_s == last.verdict.t_s;
    html! {
        section.verdict.(Tone::of(&worst.verdict).class()) {
            h2 {
                "At its worst, "
                @if ends_so { "when the run ends after " (duration(t_s)) } @else { (duration(t_s)) " into the run" }
            }
            p.lead { strong { (worst.verdict.label()) "." } " " (worst.text) }
            @for warning in warnings.iter().filter(|it| it.kind.is_urgent()).take(MOST_WARNINGS) { p { (warning.text) } }
            @if !ends_so && worst.verdict.label() != last.verdict.label() {
                p { b { "When the run ends: " (last.verdict.label()) "." } " " (last.text) }
            }
        }
    }
}

fn upgrade(estimate: &Estimate) -> Markup {
    html! {
        section {
            h2 { "The upgrade" }
            p { (estimate.conclusion()) }
            table {
                tr { td {} @for column in Estimate::COLUMNS { th scope="col" { (column) } } }
                @for [label, before, after] in estimate.rows() { tr { th scope="row" { (label) } td { (before) } td { (after) } } }
            }
            p.muted.small { (Estimate::METHOD) }
        }
    }
}

fn options(advice: &Advice, worst: &Verdict) -> Markup {
    let more = advice.remedies.len().saturating_sub(MOST_OPTIONS);
    html! {
        section {
            h2 { "Options" }
            @if advice.remedies.is_empty() {
                p { (match Tone::of(worst) {
                    Tone::Good => "Nothing needs to change.",
                    _ if worst.is_unknown() => "Measure the assumed values listed below before you decide anything.",
                    _ => "None of the remedies that were simulated would gain much.",
                }) }
            } @else {
                table.options {
                    tr { @for column in ["Change (each simulated alone)", "Gain", "Price"] { th scope="col" { (column) } } }
                    @for remedy in advice.remedies.iter().take(MOST_OPTIONS) {
                        tr { th scope="row" { (remedy.title) } td { (remedy.gain) } td { (remedy.price) } }
                    }
                }
            }
            @if more > 0 { p.muted.small { "The command pghorizon why lists " (plural(more as f64, "more option")) "." } }
            @if let Some(caveat) = advice.caveat() { p.muted.small { (caveat) } }
        }
    }
}
