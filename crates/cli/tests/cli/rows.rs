use serde_json::Value;

use crate::support::{Folder, pghorizon};

fn recorded(id: &str) -> &'static str {
    let mut cases = include_str!("../../../rows/tests/fixtures/recorded.jsonl").lines();
    cases.find(|line| line.starts_with(&format!("{{\"id\":\"{id}\""))).unwrap()
}

#[test]
fn json_has_the_recorded_fields_at_the_top() {
    let (folder, case) = (Folder::new(), recorded("retention_on_vacuum"));
    folder.write("case.json", format!("\u{feff}{case}\r\n"));
    let output = folder.run(&["rows", "case.json", "--format", "json"]).json();
    for (field, expected) in serde_json::from_str::<Value>(case).unwrap()["observed"].as_object().unwrap() {
        assert_eq!(&output[field], expected, "{field}");
    }
}

#[test]
fn text_tells_the_story_and_where_it_ends() {
    let folder = Folder::new();
    folder.write("case.json", recorded("insert_exists_blocks_later"));
    let text = folder.run(&["rows", "case.json"]).ok();
    for expected in [
        "INSERT INTO t VALUES (3, 30, 'pub')",
        "conflict=insert_exists",
        "is stuck on an error; transactions in flight: 2",
        "The nodes differ.",
    ] {
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn a_demonstration_plays_the_same_by_name_file_and_link() {
    assert!(pghorizon(&["rows", "--list"]).ok().contains("split-truncate"));
    let folder = Folder::new();
    folder.run(&["rows", "split-truncate", "--print", "-o", "mine.json"]).ok();
    let link =
        format!("index.html#conflicts/own?h={}&step=2", pghorizon_scenario::link::pack(&folder.read("mine.json")));
    let by_name = folder.run(&["rows", "split-truncate"]).ok();
    assert_eq!(folder.run(&["rows", "mine.json"]).ok(), by_name);
    assert_eq!(folder.run(&["rows", &link]).ok(), by_name);
}

#[test]
fn a_step_that_cannot_happen_is_bad_input_and_a_refused_write_is_not() {
    let folder = Folder::new();
    folder.write("bad.json", r#"{"steps": [{"op": "resume_apply", "node": "subscriber"}]}"#);
    assert!(
        folder.run(&["rows", "bad.json"]).refused().contains("bad.json: step 0 (resume_apply): apply is not paused")
    );
    assert!(folder.run(&["rows", "absent.json"]).refused().contains("no file or demonstration"));
    let insert = r#"{"op": "insert", "node": "publisher", "row": {"id": 1, "v": "\u001b[2J"}}"#;
    folder.write("twice.json", format!(r#"{{"steps": [{insert}, {insert}]}}"#));
    let text = folder.run(&["rows", "twice.json"]).ok();
    assert!(text.contains("ERROR:  duplicate key value") && !text.contains('\u{1b}'), "{text}");
}
