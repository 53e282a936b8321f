use crate::support::{Folder, pghorizon};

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
    assert!(message.contains("where NODE is one of: pub, sub") && !message.contains("secret"), "{message}");
}

#[test]
fn a_folder_gets_a_file_for_each_step_and_is_never_used_twice() {
    let folder = Folder::new();
    let listed = folder.run(&["export", "upgrade", "--folder", "steps"]).ok();
    assert!(listed.contains("\n15-pub.sql  Once you trust") && listed.contains("\nback-17-sub.sql"), "{listed}");
    assert_eq!(folder.read("steps/07-sub.sql"), pghorizon(&["export", "upgrade", "--step", "7"]).ok());
    assert!(folder.run(&["export", "collapse", "--folder", "steps"]).refused().contains("steps is not empty"));
}

#[test]
fn an_incomplete_record_is_refused_unless_new_servers_are_meant() {
    let (folder, released) = (Folder::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/release-0.1.0"));
    let [publisher, subscriber] = ["publisher", "subscriber"].map(|name| format!("{released}/{name}.txt"));
    folder.run(&["import", &publisher, &subscriber, "--format", "toml", "-o", "shop.toml"]).ok();
    assert!(folder.run(&["export", "shop.toml"]).refused().contains("older collecting query"));
    assert_eq!(folder.run(&["export", "shop.toml", "--fresh", "--format", "json"]).json()["purpose"], "new_servers");
}

#[test]
fn an_upgrade_is_estimated_in_numbers_and_a_missing_answer_is_named() {
    let answers = ["upgrade", "--from", "15", "--to", "18", "--size", "50GB", "--wal-per-hour", "1GB"];
    assert!(pghorizon(&answers).refused().contains("give the free disk"));
    let json = pghorizon(&[&answers[..], &["--disk-free", "100GB", "--format", "json"]].concat()).json();
    let range = &json["estimate"]["indexes_after"]["copy_s"];
    assert!(range[0].as_f64().unwrap() < range[1].as_f64().unwrap(), "{json}");
}
