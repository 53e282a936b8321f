//! A drill's sheets. On paper nobody can run a query, so every answer that has rows is printed.

use maud::html;
use pghorizon_analysis::words::duration;
use pghorizon_analysis::{Query, Report};
use pghorizon_course::drill::{Attempt, Case, Debrief, log};
use pghorizon_course::{Drill, Played};
use pghorizon_summary::chart;

use crate::Sheets;
use crate::parts::{choices, letter, picture, prose};

pub(crate) async fn sheets(drill: &Drill, seed: u64) -> Result<Sheets, String> {
    let case = drill.case(seed).map_err(|problems| problems.to_string())?;
    let Debrief { idle, best, .. } = case.debrief(&Attempt::new(&case)).await?;
    let mut results = Vec::new();
    for (index, action) in case.actions.iter().enumerate() {
        let own = if action.solves { None } else { Some(case.run(&[(index, case.alert_s)]).await?) };
        results.push(prose(&action.result, Played::Flow(own.as_ref().unwrap_or(&best))));
    }
    let actions = case.actions.iter().map(|action| html! { (action.label) " " code.muted { (action.sql) } });
    let questions = html! {
        section.verdict.tone-bad {
            h2 { "Alert, case " (seed) }
            (prose(&case.alert, Played::Flow(&idle)))
            p { "You have about " (duration(case.within_s)) "." }
        }
        @for plot in case.monitoring(&idle, case.alert_s, &[]) { (chart(plot, Some((case.alert_s, "alert")))) }
        div.views { @for (title, text) in views(&case, &idle) { div { h3.small { (title) } pre { (text) } } } }
        section { h3 { "What is the cause?" } (choices(case.causes.iter().map(|cause| html! { (cause) }))) }
        section { h3 { "What do you do?" } (choices(actions)) }
    };
    let answers = html! {
        section {
            p { strong { (letter(case.cause)) ". " (case.causes[case.cause]) } }
            (prose(&case.explanation, Played::Flow(&idle)))
            ul { @for clue in &case.clues { li { b { (clue.place(&idle)) ": " } (clue.says) } } }
            (picture(&case.flow, &idle, case.alert_s))
        }
        table.options {
            @for (index, (action, result)) in case.actions.iter().zip(results).enumerate() {
                tr {
                    th scope="row" { (letter(index)) ". " (action.label) @if action.solves { " (the solution)" } }
                    td { (result) }
                }
            }
        }
    };
    Ok(Sheets { questions, answers })
}

fn views(case: &Case, report: &Report) -> Vec<(String, String)> {
    let mut views = Vec::new();
    for (node, name) in Case::nodes(report) {
        let answers =
            Query::ALL.iter().map(|query| query.run(report, node, case.alert_s)).filter(|view| !view.rows.is_empty());
        views.extend(answers.map(|view| (format!("{} on {name}", view.name), view.printed())));
        views.push((format!("The log on {name}"), log(report, node, case.alert_s)));
    }
    views
}
