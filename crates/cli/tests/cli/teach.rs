use crate::support::{Folder, pghorizon};

const LESSON: &str = include_str!("../../../course/tests/fixtures/format-1.toml");

#[test]
fn a_printed_drill_can_be_checked_and_made_into_a_handout() {
    let folder = Folder::new();
    assert!(pghorizon(&["teach", "list"]).ok().contains("* slots "));
    folder.run(&["teach", "print", "writes-hang", "-o", "mine.toml"]).ok();
    assert!(
        folder.run(&["teach", "check", "mine.toml", "slots"]).ok().starts_with("ok: mine.toml: with each of 20 seeds")
    );
    folder.run(&["teach", "handout", "--hour", "mine.toml", "--seed", "7", "-o", "class.html"]).ok();
    let page = folder.read("class.html");
    assert_eq!(page.matches("Answers: ").count(), 10);
    assert!(page.contains("Alert, case 7"));
}

#[test]
fn a_check_lists_every_problem_and_fails_and_a_handout_is_refused() {
    let folder = Folder::new();
    folder.write("mine.toml", LESSON.replace("hint =", "hunt =").replace("rate\" = 500 }", "rate\" = 2000 }"));
    let checked = folder.run(&["teach", "check", "mine.toml"]);
    assert_eq!(checked.status, 1);
    for text in [checked.stdout, folder.run(&["teach", "handout", "mine.toml"]).refused()] {
        let lines: Vec<_> = text.lines().collect();
        assert!(
            lines.len() == 2 && lines.iter().all(|line| line.starts_with("error: mine.toml: step 2 (Reach): ")),
            "{text}"
        );
        assert!(lines[0].contains("\"hunt\"") && lines[1].contains("misses the goal"), "{text}");
    }
    assert!(folder.run(&["teach", "check", "nothing"]).refused().contains("no file, lesson or drill named `nothing`"));
}
