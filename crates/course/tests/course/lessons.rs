//! The course that comes with the product. `--nocapture` prints its text with its values filled in.

use pghorizon_analysis::{Report, finish};
use pghorizon_course::{HOUR, Lesson, NAMES, Played, Prose, Scene, Span, Step, Task, built_in, glossary};
use pghorizon_playground::chart::Picture;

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
fn every_value_in_the_prose_is_in_the_scene() {
    for step in course().flat_map(|lesson| lesson.steps) {
        let Scene::Flow(flow) = &step.scene else { continue };
        for is_solved in [false, true] {
            play(&step, is_solved, |played| {
                let (Played::Flow(report), facts) = (played, step.facts(played, is_solved)) else { unreachable!() };
                let prose = [&step.text].into_iter().chain(step.explanation().filter(|_| is_solved));
                for figure in prose.flat_map(Prose::figures) {
                    let is_listed =
                        figure.moment_s().is_none() && facts.iter().any(|(_, value)| *value == figure.say(played));
                    assert!(
                        is_listed || figure.panel_in(flow, report).is_some(),
                        "{}: {}",
                        step.title,
                        figure.say(played)
                    );
                }
            });
        }
    }
}

#[test]
fn every_scenario_has_its_picture_and_all_four_are_on_the_path_of_one_hour() {
    let mut on_path = Vec::new();
    for (name, lesson) in NAMES.iter().zip(course()) {
        for step in &lesson.steps {
            if let Scene::Flow(flow) = &step.scene {
                let picture = flow.picture.expect(&step.title);
                on_path.extend(HOUR.contains(name).then_some(picture));
            }
        }
    }
    assert!(Picture::ALL.iter().all(|(picture, ..)| on_path.contains(picture)));
    assert!(HOUR.map(|name| NAMES.iter().position(|own| *own == name).unwrap()).is_sorted());
}

/// Progress and links have a lesson's name or number, a step's number and a choice's.
#[test]
fn released_steps_keep_their_places_and_their_answers() {
    let shape = |lesson: Lesson| {
        let task = |step: &Step| match &step.task {
            Task::Read => "r".to_owned(),
            Task::Predict(prediction) => format!("{}/{}", prediction.answer + 1, prediction.choices.len()),
            Task::Reach(_) => "g".to_owned(),
        };
        lesson.steps.iter().map(task).collect::<Vec<_>>().join(" ")
    };
    let shapes: Vec<_> =
        NAMES.iter().zip(course()).map(|(name, lesson)| format!("{name}: {}", shape(lesson))).collect();
    let released = [
        "versions: r 2/3 g",
        "hot-rows: 2/3 g",
        "lag: r 3/3 g",
        "conflicts: 2/3 2/3 g",
        "rounds: r 3/3 g",
        "collapse: r 3/3 g",
        "parallel-apply: 3/3 g",
        "splits: g 2/3",
        "limit: 1/3 g 2/2",
        "outage: r 3/3 g",
        "standby: r 3/3 g",
        "initial-sync: r 2/3 g",
    ];
    assert_eq!(shapes[..released.len()], released);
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
        assert!(
            is_demo || ["#conflicts", "#playground", "#evidence", "#lessons/drills"].contains(&fragment.as_str()),
            "{fragment}"
        );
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
