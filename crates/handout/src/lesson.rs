//! A lesson's sheets.

use std::sync::Arc;

use maud::{Markup, html};
use pghorizon_analysis::{Progress, Report};
use pghorizon_course::{Flow, Lesson, Played, Prose, Rows, Scene, Span, Step, Task, Term};
use pghorizon_playground::chart::View;
use pghorizon_summary::chart;

use crate::Sheets;
use crate::parts::{choices, letter, picture, prose};

pub(crate) async fn sheets(lesson: &Lesson) -> Result<Sheets, String> {
    let mut steps = Vec::new();
    for step in &lesson.steps {
        steps.push(match &step.scene {
            Scene::Flow(flow) => of_flow(step, flow).await?,
            Scene::Rows(rows) => of_rows(step, rows)?,
        });
    }
    let numbered = || {
        (1..).zip(&lesson.steps).zip(&steps).map(|((number, step), it)| (format!("{number}. {}", step.title), step, it))
    };
    let terms = terms(lesson);
    Ok(Sheets {
        questions: html! {
            @for (title, _, sheets) in numbered() { section { h3 { (title) } (sheets.questions) } }
            @if !terms.is_empty() {
                section.small {
                    h3 { "Terms" }
                    div.terms { @for term in terms { p { b { (term.names[0]) } ". " (term.meaning) } } }
                }
            }
        },
        answers: html! {
            @for (title, _, sheets) in numbered().filter(|(_, step, _)| step.explanation().is_some()) {
                section { h3 { (title) } (sheets.answers) }
            }
        },
    })
}

async fn of_flow(step: &Step, flow: &Flow) -> Result<Sheets, String> {
    let run = async |chosen: &[usize]| {
        let scenario = flow.with(chosen).map_err(|problems| problems.to_string())?;
        Report::in_slices(scenario, Progress::default()).await.map_err(|why| why.to_string())
    };
    let (start, solved) = (run(&flow.start()).await?, run(&flow.solution).await?);
    let scene = |report: &Report, prose: &Prose| {
        let told_s = prose.figures().find_map(|figure| figure.moment_s());
        let plot =
            flow.charts.iter().find_map(|chart| chart.quantity(report)).map(|it| it.plot(report, View::default()));
        html! {
            (picture(flow, report, flow.rests_at_s.or(told_s).unwrap_or(report.model().duration_s)))
            @if let Some(plot) = plot { (chart(plot, None)) }
        }
    };
    let moved = flow.controls.iter().zip(&flow.solution).filter(|(control, index)| control.start != **index);
    let solution = moved.map(|(control, &index)| format!("{}: {}", control.label, control.values[index])).collect();
    let before = html! {
        // The whole run would answer this step's question, or that of the step before.
        @match step.task {
            Task::Read => (scene(&start, &step.text)),
            Task::Predict(_) => (picture(flow, &start, step.told_s())),
            Task::Reach(_) => {}
        }
        @for control in &flow.controls { p.muted.small { (control.label) ": " (control.values.join(", ")) } }
    };
    let after = step.explanation().map(|explanation| scene(&solved, explanation)).unwrap_or_default();
    Ok(of_step(step, [(Played::Flow(&start), before), (Played::Flow(&solved), after)], solution))
}

fn of_rows(step: &Step, rows: &Rows) -> Result<Sheets, String> {
    let play = |steps| rows.with(steps).play().map_err(|problem| problem.to_string());
    let (start, solved) = (play(&[])?, play(&rows.sequel)?);
    let told = |it: &pghorizon_rows::Step| {
        if rows.alone { it.to_string() } else { format!("On the {}: {it}", it.node.name()) }
    };
    let before = html! {
        @if !rows.history.steps.is_empty() {
            p.muted.small { "So far:" }
            ol.small { @for it in &rows.history.steps { li { code { (told(it)) } } } }
        }
    };
    let scenes = [(Played::Rows(&start), before), (Played::Rows(&solved), html! {})];
    Ok(of_step(step, scenes, rows.sequel.iter().map(told).collect()))
}

/// Each scene is given as it is played and as it is shown: as the reader finds it, and once it is solved.
fn of_step(step: &Step, [(start, before), (solved, after)]: [(Played, Markup); 2], solution: Vec<String>) -> Sheets {
    let (question, answer) = match &step.task {
        Task::Read => Default::default(),
        Task::Predict(prediction) => (
            html! { p { strong { (prediction.question) } } (choices(prediction.choices.iter().map(|it| html! { (it) }))) },
            html! { p { strong { (letter(prediction.answer)) ". " (prediction.choices[prediction.answer]) } } },
        ),
        Task::Reach(goal) => (
            html! {
                p { strong { "Goal" } }
                ul { @for (words, _) in &goal.checks { li { (words) } } }
                p.blank { "What did you change?" }
            },
            html! { p { strong { "One solution" } } ul { @for change in solution { li { (change) } } } },
        ),
    };
    Sheets {
        questions: html! { (prose(&step.text, start)) (before) (question) },
        answers: html! { (answer) @if let Some(explanation) = step.explanation() { (prose(explanation, solved)) } (after) },
    }
}

/// Those that its texts use, in order of first use. On paper no word can explain itself.
fn terms(lesson: &Lesson) -> Vec<&Arc<Term>> {
    let mut terms = Vec::new();
    for span in lesson.steps.iter().flat_map(|step| &step.text.0).flat_map(|paragraph| &paragraph.spans) {
        if let Span::Term { term, .. } = span
            && !terms.contains(&term)
        {
            terms.push(term);
        }
    }
    terms
}
