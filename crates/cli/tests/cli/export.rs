use crate::support::pghorizon;

#[test]
fn steps_can_be_picked_by_number_or_by_server() {
    let steps = |pick: &[&str]| {
        let plan = pghorizon(&[&["export", "split-15", "--format", "json"], pick].concat()).json();
        plan["steps"]
            .as_array()
            .unwrap()
            .iter()
            .map(|step| format!("{} {}", step["number"], step["stage"]))
            .collect::<Vec<_>>()
    };
    assert_eq!(steps(&["--server", "pub"]), ["1 \"settings\"", "3 \"publications\""]);
    assert_eq!(steps(&["--step", "4"]), ["4 \"subscriptions\""]);
    assert!(pghorizon(&["export", "split-15", "--step", "5"]).refused().contains("1 to 4"));
}

#[test]
fn a_misplaced_connection_is_refused_without_being_repeated() {
    let message = pghorizon(&["export", "collapse", "--connection", "password=secret host=db"]).refused();
    assert!(message.contains("the nodes are pub, sub") && !message.contains("secret"), "{message}");
}
