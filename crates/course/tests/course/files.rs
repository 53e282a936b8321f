//! Lessons that trainers write, and progress that browsers keep.

use pghorizon_analysis::finish;
use pghorizon_course::{Lesson, Progress, Span, built_in, check};
use pghorizon_scenario::limits;

use crate::take::{faults, plain, play};

const FORMAT_1: &str = include_str!("../fixtures/format-1.toml");

/// The problem with the fixture after one edit.
fn problem(old: &str, new: &str) -> String {
    assert!(FORMAT_1.contains(old), "{old}");
    Lesson::parse(&FORMAT_1.replacen(old, new, 1)).unwrap_err().to_string()
}

#[test]
fn a_proof_takes_every_sign_and_value_of_a_check() {
    for (check, holds) in [
        ("keeps_up != yes", true),
        ("keeps_up == No", true),
        ("keeps_up != false", false),
        ("lag_s@30s < 1min", true),
        ("split >= 1%", true),
        ("split != 1", false),
    ] {
        let lesson = Lesson::parse(&FORMAT_1.replacen("keeps_up = false", check, 1)).expect(check);
        assert_eq!(faults(&lesson).is_empty(), holds, "{check}");
    }
}

#[test]
fn format_1_opens_however_it_was_saved() {
    let windows = format!("\u{feff}{}", FORMAT_1.replace('\n', "\r\n"));
    for text in [FORMAT_1, &windows, &format!("```toml\n{FORMAT_1}```\n")] {
        let lesson = Lesson::parse(text).unwrap();
        assert_eq!(faults(&lesson), [""; 0]);
        let step = &lesson.steps[0];
        assert_eq!(
            play(step, false, |played| plain(&step.text, played)),
            "We sell 2,000 blue gadgets a second, on pub. <img src=x onerror=alert(1)>\nSee the conflicts.\n"
        );
    }
}

#[test]
fn the_example_in_the_manual_is_a_sound_lesson() {
    let manual = include_str!("../../../../docs/teaching.md");
    let example = manual.split_once("```toml\n").unwrap().1.split_once("\n```").unwrap().0;
    assert_eq!(faults(&Lesson::parse(example).unwrap()), [""; 0]);
}

#[test]
fn a_term_is_marked_once_as_a_whole_word() {
    let text = FORMAT_1.replace("We sell", "Flag the widgets, WAL, a widget, walls and `xmin`. We sell");
    let lesson = Lesson::parse(&text).unwrap();
    let marked = lesson.steps[0].text.0[0].spans.iter().filter_map(|span| match span {
        Span::Term { text, .. } => Some(text.as_str()),
        _ => None,
    });
    assert_eq!(marked.collect::<Vec<_>>(), ["widgets", "WAL", "xmin"]);
}

#[test]
fn a_broken_lesson_names_the_step_and_the_cause() {
    for (old, new, place, cause) in [
        ("format = 1\ntitle", "format = 2\ntitle", "the lesson", "from a newer pghorizon"),
        ("format = 1\ntitle", "title", "the lesson", "\"format\" is missing"),
        ("duration = \"1min\"", "duration = \"soon\"", "the lesson", "in its scenario, line 2"),
        ("hint = \"Sell less.\"", "hint = Sell", "line 37: step 2", "not valid TOML"),
        ("hint =", "hunt =", "step 2 (Reach)", "unknown key \"hunt\""),
        ("answer = 2", "answer = 3", "step 1 (Predict)", "from 1 to 2"),
        ("{workload.orders.rate}", "{workload.orders.rat}", "step 1 (Predict)", "workload.orders.rat"),
        ("lag_s@30s", "lags@30s", "step 1 (Predict)", "no series"),
        ("lag_s@30s", "lag_s@2min", "step 1 (Predict)", "after the end"),
        ("(#conflicts)", "(javascript:alert)", "step 1 (Predict)", "must lead within the page"),
        ("[\"lag\",", "[\"pie\",", "step 1 (Predict)", "no chart \"pie\""),
        ("keeps_up = true", "keeps_up", "step 2 (Reach)", "needs one of"),
        ("keeps_up = true", "keeps_up = maybe", "step 2 (Reach)", "`maybe` is not a valid value"),
        ("[500, 2000]", "[500, 1000]", "step 2 (Reach), the control of workload.orders.rate", "must be among"),
        ("rate\" = 500", "rate\" = 600", "step 2 (Reach)", "no control can reach"),
        ("[\"publisher.vacuum\"]", "[\"publisher.delete\"]", "step 3 (Rows)", "needs the control"),
        ("[\"publisher.vacuum\"]", "[\"vacuum\"]", "step 3 (Rows)", "no control \"vacuum\""),
        ("\"op\": \"delete\"", "\"op\": \"erase\"", "step 3 (Rows)", "in its history, step 0 (erase)"),
        ("publisher.dead_versions", "publisher.ghosts", "step 3 (Rows)", "a history has no value"),
    ] {
        let problem = problem(old, new);
        assert!(problem.starts_with(&format!("{place}: ")) && problem.contains(cause), "{problem}");
    }
}

#[test]
fn a_faulty_lesson_reports_all_of_its_problems_at_once_each_with_its_step() {
    let edits = [
        ("summary =", "sumary ="),
        ("{workload.orders.rate}", "{workload.orders.rat} {inside.versions@1s}"),
        ("[\"lag\",", "[\"pie\","),
        ("answer = 2", "answer = 2\ninside = \"gut\"\nselect = \"node.moon\""),
        ("hint =", "hunt ="),
        ("rate\" = 500 }", "rate\" = 2000 }"),
        ("publisher.dead_versions", "publisher.ghosts"),
    ];
    let text = edits.iter().fold(FORMAT_1.to_owned(), |text, (old, new)| text.replacen(old, new, 1));
    let found = finish(check(&text, Default::default()));
    let expected = [
        ("the lesson", "unknown key \"sumary\""),
        ("step 1 (Predict)", "no chart \"pie\""),
        ("step 1 (Predict)", "no picture \"gut\""),
        ("step 1 (Predict)", "no server, workload or subscription \"node.moon\""),
        ("step 1 (Predict)", "workload.orders.rat"),
        ("step 1 (Predict)", "is read from a picture"),
        ("step 2 (Reach)", "unknown key \"hunt\""),
        ("step 2 (Reach)", "its solution misses the goal"),
        ("step 3 (Rows)", "a history has no value"),
    ];
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for (problem, (place, cause)) in found.iter().zip(expected) {
        assert!(problem.path == place && problem.message.contains(cause), "{problem}");
    }
}

#[test]
fn each_limit_is_named_just_past_it() {
    let padding = "#".repeat(limits::LESSON_BYTES.max + 1 - FORMAT_1.len());
    assert!(Lesson::parse(&format!("{FORMAT_1}{padding}")).unwrap_err().message.contains(limits::LESSON_BYTES.name));
    let steps = "[[step]]\ntitle = \"More\"\n".repeat(limits::LESSON_STEPS.max + 1 - 3);
    assert!(Lesson::parse(&format!("{FORMAT_1}{steps}")).unwrap_err().message.contains("the limit is 50"));
    let choices = format!("{:?}", vec!["Maybe"; limits::LESSON_LIST.max + 1]);
    assert!(problem("[\"Yes\", \"No\"]", &choices).contains("the limit is 100"));
    let controls = format!("controls = [{}{{ path", "{}, ".repeat(limits::LESSON_CONTROLS.max));
    assert!(problem("controls = [{ path", &controls).contains("the limit is 8"));
    assert!(problem("Sell less.", &"x".repeat(limits::TEXT_BYTES.max + 1)).contains("the limit is 4096 bytes"));
    assert!(problem("[\"Yes\", \"No\"]", &"[".repeat(10_000)).contains("recurs"));
}

#[test]
fn stored_progress_opens_and_survives_damage() {
    let stored = include_str!("../fixtures/progress-1.txt");
    let mut progress = Progress::parse(&format!("nonsense\n{stored}lag x\n"));
    assert_eq!(progress.to_string(), stored);
    assert_eq!((progress.of("versions", 1), progress.of(&Progress::name_of_own(""), 0)), (Some(1), Some(0)));
    assert_eq!(progress.next_step("versions", &built_in(0)), Some(2));
    progress.mark("versions", 2, 0);
    assert_eq!(progress.next_step("versions", &built_in(0)), None);
}

#[test]
fn what_cannot_work_in_a_lesson_is_named_with_its_step() {
    let doubts = |old, new| finish(Lesson::parse(&FORMAT_1.replacen(old, new, 1)).unwrap().doubts());
    assert_eq!(doubts("", ""), [""; 0]);
    for (old, new, doubt) in [
        ("rate\" = 500 }", "rate\" = 2000 }", "Step 2 (Reach): its solution misses the goal “It keeps up”"),
        ("[\"lag\", \"tps\"]", "[\"syncs\"]", "Step 1 (Predict): the chart \"syncs\" cannot be shown"),
        ("\"Yes\"", "\"Up to {workload.orders.rate}\"", "Step 1 (Predict): a question and its choices are plain text"),
        ("keeps_up = false", "keeps_up = true", "Step 1 (Predict): its \"proof\" does not hold in its run"),
        (
            "[\"publisher.vacuum\"",
            "[\"publisher.vacuum\", \"subscriber.deliver\"",
            "Step 3 (Rows): its scene has no button",
        ),
    ] {
        let found = doubts(old, new);
        assert!(found.len() == 1 && found[0].starts_with(doubt), "{new}: {found:?}");
    }
}
