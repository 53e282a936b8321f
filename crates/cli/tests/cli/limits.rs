//! Hostile input is refused by name, by a command that may use no more than 256 MB.
#![cfg(target_os = "linux")]

use std::process::Command;

use pghorizon_scenario::{limits, link};

use crate::support::{Folder, outcome};

const START: &str = "format = 1\nduration = 60\n[node.a]\n[node.b]\n";

/// The message of a refusal.
fn capped(folder: &Folder, args: &[&str]) -> String {
    let mut command = Command::new("sh");
    command.args(["-c", "ulimit -v 262144 && exec \"$@\"", "sh", env!("CARGO_BIN_EXE_pghorizon")]).args(args);
    outcome(command.current_dir(folder.path())).refused()
}

fn repeat(count: usize, text: &str) -> String {
    (0..count).map(|index| text.replace('#', &index.to_string())).collect()
}

#[test]
fn a_file_past_a_limit() {
    let folder = Folder::new();
    let subscription = "[subscription.s#]\nfrom = \"a\"\nto = \"b\"\nworkloads = []\n";
    for (limit, rest) in [
        (limits::FILE_BYTES, "#".repeat(limits::FILE_BYTES.max)),
        (limits::OPENINGS, repeat(3000, &format!("k#{} = 1\n", ".a".repeat(70)))),
        (limits::NESTING, format!("host = {}", "[".repeat(90_000))),
        (limits::NAME_BYTES, format!("[node.{}]", "n".repeat(400_000))),
        (limits::TEXT_BYTES, format!("host = \"{}\"", "t".repeat(400_000))),
        (limits::NODES, repeat(30_000, "[node.n#]\n")),
        (limits::STANDBYS, repeat(65, "[standby.s#]\nof = \"a\"\n")),
        (limits::WORKLOADS, repeat(257, "[workload.w#]\nnode = \"a\"\n")),
        (limits::SUBSCRIPTIONS, repeat(257, subscription)),
        (limits::PARTS, repeat(5, &format!("{subscription}split = 205\n"))),
        (limits::TABLE_KINDS, format!("[workload.w]\nnode = \"a\"\n{}", repeat(1025, "table.t# = {}\n"))),
        (limits::EVENTS, "[[event]]\n".repeat(40_000)),
    ] {
        folder.write("big.toml", format!("{START}{rest}"));
        let message = capped(&folder, &["run", "big.toml"]);
        assert!(message.contains(&limit.passed().message) && message.len() < 20_000, "{}: {message:.500}", limit.name);
    }
}

#[test]
fn the_densest_files_that_fit() {
    let folder = Folder::new();
    let room = limits::FILE_BYTES.max - 100;
    let tables = format!("{{a{}=1}},", ".a".repeat(9)).repeat(limits::OPENINGS.max / 10 - 1);
    for list in ["1,".repeat(room / 2), tables.clone() + &"1,".repeat((room - tables.len()) / 2)] {
        let rest = format!("host = [{list}]");
        folder.write("dense.toml", format!("{START}{rest}"));
        assert!(capped(&folder, &["run", "dense.toml"]).contains("not a list"));
    }
}

#[test]
fn an_endless_file_and_a_link_that_unpacks_to_too_much() {
    let folder = Folder::new();
    assert!(capped(&folder, &["run", "/dev/zero"]).contains(&limits::FILE_BYTES.passed().message));
    let url = format!("#playground?scenario={}", link::pack(&" ".repeat(4 * limits::LINK_BYTES.max)));
    assert!(capped(&folder, &["run", &url]).contains(&limits::LINK_BYTES.passed().message));
}

#[test]
fn a_run_within_each_limit_but_too_large_as_a_whole() {
    let args = ["run", "collapse", "--set", "subscription.feed.split=256", "--interval", "10ms"];
    assert!(capped(&Folder::new(), &args).contains("the run is too large"));
}
