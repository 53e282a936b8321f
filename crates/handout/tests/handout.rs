//! Handouts of the built-in lessons and drills, and of a trainer's own.

use pghorizon_analysis::{Progress, finish};
use pghorizon_course::{DRILLS, Material, NAMES, Task, built_in_text};

/// The questions, and the answers.
fn handout(text: &str, seed: u64) -> (Material, String, String) {
    let material = Material::parse(text).unwrap();
    let page = finish(pghorizon_handout::handout(std::slice::from_ref(&material), seed, Progress::default())).unwrap();
    let (questions, answers) = page.split_once("<article class=\"answers\">").unwrap();
    (material, questions.into(), answers.into())
}

#[test]
fn every_question_of_a_lesson_comes_first_and_its_answer_only_among_the_answers() {
    for name in NAMES {
        let (Material::Lesson(lesson), questions, answers) = handout(built_in_text(name).unwrap(), 1) else { panic!() };
        assert!(![&questions, &answers].iter().any(|it| it.contains("NaN") || it.contains("<b>never")), "{name}");
        for step in &lesson.steps {
            match &step.task {
                Task::Read => assert!(questions.contains(&step.title), "{name}"),
                Task::Reach(goal) => assert!(questions.contains(&goal.checks[0].0) && answers.contains("One solution")),
                Task::Predict(it) => {
                    let answer = format!("{}. {}", ["A", "B", "C"][it.answer], it.choices[it.answer]);
                    assert!(it.choices.iter().chain([&it.question]).all(|text| questions.contains(text)), "{name}");
                    assert!(answers.contains(&answer) && !questions.contains(&answer), "{name}");
                }
            }
        }
    }
}

#[test]
fn a_drill_on_paper_shows_its_clues_and_keeps_its_solution_for_the_answers() {
    for name in DRILLS {
        let (Material::Drill(drill), questions, answers) = handout(built_in_text(name).unwrap(), 7) else { panic!() };
        let case = drill.case(7).unwrap();
        let idle = finish(case.run(&[])).unwrap();
        for clue in &case.clues {
            let (line, _) = clue.lines(&idle, case.alert_s).into_iter().find(|(_, has_clue)| *has_clue).unwrap();
            assert!(questions.contains(&line.replace('"', "&quot;")), "{name}: {line}");
            assert!(answers.contains(&clue.says) && !questions.contains(&clue.says), "{name}");
        }
        let solution = format!("{} (the solution)", case.actions[case.solution(0.0)[0].0].label);
        assert!(answers.contains(&solution) && !questions.contains("solution"), "{name}");
    }
}

#[test]
fn a_trainers_text_stays_text() {
    let text =
        include_str!("../../course/tests/fixtures/format-1.toml").replace("Every key", "</title><script>x</script>");
    let (_, questions, answers) = handout(&text, 1);
    assert!(questions.contains("&lt;img src=x") && !(questions + &answers).contains("<script"));
}
