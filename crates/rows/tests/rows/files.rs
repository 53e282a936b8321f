//! Stored histories, and those that come with the product.

use pghorizon_rows::{History, Node, demos};

use crate::story::conflicts;

#[test]
fn format_1_opens_and_saves_unchanged() {
    let history = History::parse(include_str!("../fixtures/format-1.json")).unwrap();
    assert_eq!(conflicts(&history.play().unwrap()), ["insert_exists", "update_missing"]);
    assert_eq!(History::from_json(&history.to_json()).unwrap(), history);
}

#[test]
fn a_newer_format_is_refused_as_such() {
    let problem = History::parse(r#"{"format": 2, "moves": []}"#).unwrap_err();
    assert!(problem.message.contains("newer pghorizon"), "{problem}");
}

#[test]
fn each_demonstration_ends_as_its_notes_say() {
    let expected: [(&str, &[&str], &[i32], bool); 9] = [
        ("deleted-or-missing", &["update_deleted"], &[2], false),
        ("stuck-apply", &["insert_exists"], &[1, 2, 3], false),
        ("two-way-swap", &["update_origin_differs"; 2], &[1, 2], false),
        ("retention-stops", &["update_missing"], &[2], false),
        ("split-torn-transaction", &[], &[1, 2, 3, 4], true),
        ("split-negative-keys", &[], &[-4, 1], false),
        ("split-moving-key", &["insert_exists"], &[9], true),
        ("split-lost-value", &[], &[32], false),
        ("split-truncate", &[], &[3], false),
    ];
    assert_eq!(demos::all().count(), expected.len());
    for (name, logged, ids, nodes_equal) in expected {
        let history = demos::find(name).unwrap();
        assert!(history.steps.iter().all(|step| !step.note.is_empty()), "{name}");
        let world = history.play().unwrap();
        assert_eq!(conflicts(&world), logged, "{name}");
        assert_eq!(world.server(Node::Subscriber).rows().iter().map(|row| row.id).collect::<Vec<_>>(), ids, "{name}");
        assert_eq!(world.nodes_equal(), nodes_equal, "{name}");
    }
}

#[test]
fn the_central_demonstration_is_update_missing_without_retention() {
    let mut history = demos::find(demos::CENTRAL).unwrap();
    history.settings.retain_dead_tuples = false;
    assert_eq!(conflicts(&history.play().unwrap()), ["update_missing"]);
}
