use pghorizon_scenario::Undo;

/// Each document that undoing passes, from `document` back to the first.
fn way_back(mut steps: Undo<u32>, mut document: u32) -> Vec<u32> {
    let mut passed = Vec::new();
    while steps.can_undo() {
        steps.undo(&mut document);
        passed.push(document);
    }
    passed
}

#[test]
fn what_is_undone_can_be_redone_until_the_next_edit() {
    let (mut steps, mut document) = (Undo::default(), 1);
    steps.record(0);
    steps.undo(&mut document);
    steps.undo(&mut document);
    assert_eq!((document, steps.can_undo(), steps.can_redo()), (0, false, true));
    steps.redo(&mut document);
    assert_eq!((document, steps.can_undo(), steps.can_redo()), (1, true, false));
    steps.undo(&mut document);
    steps.record(document);
    assert!(!steps.can_redo());
}

#[test]
fn a_drag_is_one_step_until_it_pauses_or_something_else_is_done() {
    let mut steps = Undo::default();
    for (before, control, at_ms) in
        [(0, "a", 0.0), (1, "a", 1000.0), (2, "a", 2000.0), (3, "a", 3200.0), (4, "b", 3201.0)]
    {
        steps.record_move(before, control, at_ms);
    }
    steps.end_gesture();
    steps.record_move(5, "b", 3202.0);
    assert_eq!(way_back(steps, 6), [5, 4, 3, 0]);
}

#[test]
fn a_move_after_an_undo_is_a_step_of_its_own() {
    let (mut steps, mut document) = (Undo::default(), 1);
    steps.record_move(0, "a", 0.0);
    steps.undo(&mut document);
    steps.record_move(document, "a", 1.0);
    assert!(!steps.can_redo());
    assert_eq!(way_back(steps, 2), [0]);
}

#[test]
fn only_the_last_200_steps_are_kept() {
    let mut steps = Undo::default();
    (0..500).for_each(|before| steps.record(before));
    assert_eq!(way_back(steps, 500), (300..500).rev().collect::<Vec<_>>());
}
