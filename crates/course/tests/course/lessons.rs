//! The course that comes with the product. `--nocapture` prints its text with today's figures.

use pghorizon_analysis::{Report, finish};
use pghorizon_course::{Lesson, NAMES, Prose, Scene, Span, Step, Task, built_in, glossary};

use crate::take::{faults, plain, play};

fn course() -> impl Iterator<Item = Lesson> {
    (0..NAMES.len()).map(built_in)
}

fn texts(step: &Step) -> Vec<&Prose> {
    match &step.task {
        Task::Read => vec![&step.text],
        Task::Predict(prediction) => vec![&step.text, &prediction.explanation],
        Task::Reach(goal) => vec![&step.text, &goal.hint, &goal.explanation],
    }
}

fn spans(lesson: &Lesson) -> impl Iterator<Item = &Span> {
    lesson.steps.iter().flat_map(texts).flat_map(|prose| &prose.0).flat_map(|paragraph| &paragraph.spans)
}

#[test]
fn each_goal_is_unmet_at_the_start_and_met_by_its_solution_and_each_answer_is_true() {
    for lesson in course() {
        assert!(lesson.steps.iter().any(|step| matches!(step.task, Task::Predict(_))), "{}", lesson.title);
        assert!(lesson.steps.iter().any(|step| matches!(step.task, Task::Reach(_))), "{}", lesson.title);
    }
    assert_eq!(course().flat_map(|lesson| faults(&lesson)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_chart_and_control_can_show() {
    assert_eq!(course().flat_map(|lesson| finish(lesson.doubts())).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_figure_in_the_prose_is_found_in_the_run() {
    for step in course().flat_map(|lesson| lesson.steps) {
        play(&step, true, |played| {
            for prose in texts(&step) {
                print!("{}", plain(prose, played));
                for span in prose.0.iter().flat_map(|paragraph| &paragraph.spans) {
                    assert!(!matches!(span, Span::Figure(it) if it.say(played) == "never"), "{}", step.title);
                }
            }
        });
    }
}

#[test]
fn every_notch_of_every_control_runs() {
    for step in course().flat_map(|lesson| lesson.steps) {
        let Scene::Flow(flow) = &step.scene else { continue };
        for (index, control) in flow.controls.iter().enumerate() {
            let digest = |notch| {
                let mut chosen = flow.solution.clone();
                chosen[index] = notch;
                Report::new(&flow.with(&chosen).unwrap(), Some(20.0)).unwrap().digest()
            };
            let digests: Vec<_> = (0..control.values.len()).map(digest).collect();
            let is_decoy = control.start == flow.solution[index] && matches!(step.task, Task::Reach(_));
            assert!(is_decoy || digests.iter().any(|other| *other != digests[0]), "{} does nothing", control.path);
        }
    }
}

#[test]
fn every_term_is_used_and_every_link_leads_somewhere() {
    let course: Vec<_> = course().collect();
    for term in glossary() {
        let is_used = |span: &Span| matches!(span, Span::Term { term: used, .. } if used == term);
        assert!(course.iter().flat_map(spans).any(is_used), "{} is never used", term.names[0]);
    }
    for span in course.iter().flat_map(spans) {
        let Span::Link { fragment, .. } = span else { continue };
        let is_demo = fragment.strip_prefix("#conflicts/").and_then(pghorizon_rows::demos::find).is_some();
        assert!(is_demo || ["#conflicts", "#playground", "#evidence"].contains(&fragment.as_str()), "{fragment}");
    }
}

#[test]
fn the_manuals_answers_about_the_playground_are_true() {
    let run = |preset, values: &[(&str, &str)]| {
        let scenario = pghorizon_scenario::presets::find(preset).unwrap().scenario().with_all(values.to_vec()).unwrap();
        let report = Report::new(&scenario, None).unwrap();
        move |path| report.figure(path).unwrap().number().unwrap()
    };
    let (hot, cool) =
        (run("collapse", &[]), run("collapse", &[("workload.orders.scale", "3000"), ("workload.local.scale", "3000")]));
    assert_eq!(cool("subscription.feed.keeps_up"), 0.0);
    assert!(cool("workload.local.loss_pct") < hot("workload.local.loss_pct") / 2.0);
    let disabled = run("limit-60s", &[("subscription.feed.enabled", "false")]);
    assert!(disabled("subscription.feed.stops") == 0.0 && disabled("node.sub.final_horizon_age_s") > 590.0);
}
