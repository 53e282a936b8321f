//! The worked examples in `docs/planning.md` and `docs/diagnosing.md`.

use crate::support::Folder;

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs");

#[test]
fn its_commands_run_and_print_what_it_shows() {
    let read = |name: &str| std::fs::read_to_string(format!("{DOCS}/{name}")).unwrap();
    let folder = Folder::new();
    for name in ["db1.txt", "db2.txt"] {
        folder.write(name, read(&format!("planning/{name}")));
    }
    let page = read("planning.md");
    let example = page.split("\n## ").find(|section| section.starts_with("From paste to SQL")).unwrap();
    let mut printed = String::new();
    for block in example.split("```").skip(1).step_by(2) {
        let (kind, lines) = block.split_once('\n').unwrap();
        for line in lines.lines() {
            if kind == "text" {
                assert!(printed.contains(line), "{line}\nis not in\n{printed}");
                continue;
            }
            // Every other piece is within single quotes.
            let pieces = line.split('\'').enumerate();
            let words = pieces.flat_map(
                |(index, piece)| if index % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() },
            );
            printed += &folder.run(&words.skip(1).collect::<Vec<_>>()).ok();
        }
    }
    assert!(folder.read("plan.toml").contains("split = 3"));
    assert!(printed.contains("never catches up") && printed.contains("20% slower: 3 parts"), "{printed}");
}

#[test]
fn the_example_of_a_diagnosis_is_what_import_prints() {
    let page = std::fs::read_to_string(format!("{DOCS}/diagnosing.md")).unwrap();
    let shown = page.split("```text\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let paste = format!("{DOCS}/../crates/paste/tests/pasted/activity-idle-in-transaction.txt");
    let printed = Folder::new().run(&["import", &paste]).ok();
    assert!(printed.starts_with(shown), "{printed}");
}
