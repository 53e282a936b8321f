//! With no more than 256 MB, the command refuses hostile input by name and writes the largest results.
#![cfg(target_os = "linux")]

use std::process::Command;

use pghorizon_analysis::TooLarge;
use pghorizon_scenario::units::show_whole;
use pghorizon_scenario::{limits, link};

use crate::docs::assert_generated;
use crate::support::{Folder, Outcome, outcome};

const MEMORY: &str = "ulimit -v 262144";
const START: &str = "format = 1\nduration = 60\n[node.a]\n[node.b]\n";

/// Runs the command after the shell has set these limits.
fn limited(folder: &Folder, limits: &str, args: &[&str]) -> Outcome {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{limits} && exec \"$@\""), "sh", env!("CARGO_BIN_EXE_pghorizon")]).args(args);
    outcome(command.current_dir(folder.path()))
}

/// The message of a refusal.
fn capped(folder: &Folder, args: &[&str]) -> String {
    limited(folder, MEMORY, args).refused()
}

fn repeat(count: usize, text: &str) -> String {
    (0..count).map(|index| text.replace('#', &index.to_string())).collect()
}

#[test]
fn the_docs_list_every_limit() {
    let of_input = limits::ALL.iter().map(|limit| (limit.max as f64, limit.name.to_owned()));
    let of_runs = [TooLarge::Output, TooLarge::Work, TooLarge::History, TooLarge::TableSyncs]
        .map(|limit| (limit.limit() as f64, format!("in a whole run: {}", limit.counts())));
    let rows: String =
        of_input.chain(of_runs).map(|(most, what)| format!("| {} | {what} |\n", show_whole(most))).collect();
    assert_generated("limits.md", "limits", &format!("| At most | What is counted |\n|---:|---|\n{rows}"));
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

/// A file `long.toml` with as many output values as a run may have at one reading a second, and its readings.
/// Apply falls ever further behind, so that many values have every digit, and retention adds a second run.
fn longest_run(folder: &Folder) -> usize {
    let write = |duration_s: usize| {
        let parts = r#"
            node = { a = {}, b = {} }
            workload = { orders = { node = "a", clients = 9 }, local = { node = "b", clients = 9 } }
            subscription.feed = { from = "a", to = "b", workloads = ["orders"], copy_data = false, split = 3, retain_dead_tuples = true }
        "#;
        folder.write("long.toml", format!("format = 1\nduration = {duration_s}\n{parts}"));
    };
    write(10);
    let columns = folder.run(&["run", "long.toml", "--format", "csv"]).ok().lines().next().unwrap().split(',').count();
    let readings = TooLarge::Output.limit() as usize / columns;
    write(readings);
    readings
}

#[test]
fn json_with_the_most_values() {
    let folder = Folder::new();
    let readings = longest_run(&folder);
    let json = limited(&folder, MEMORY, &["run", "long.toml", "--interval", "1s", "--format", "json"]).ok();
    assert!(json.contains(&format!(",{readings}.0],")) && json.ends_with("]}}\n"));
}

#[test]
fn csv_with_the_most_values_into_a_file() {
    let folder = Folder::new();
    let readings = longest_run(&folder);
    limited(&folder, MEMORY, &["run", "long.toml", "--interval", "1s", "--format", "csv", "-o", "out.csv"]).ok();
    assert_eq!(folder.read("out.csv").lines().count(), 1 + readings);
}

#[test]
fn a_write_that_fails_half_way_leaves_the_old_file_and_nothing_else() {
    let folder = Folder::new();
    folder.write("out", "earlier work");
    for format in ["json", "csv"] {
        let args = ["run", "collapse", "--format", format, "-o", "out"];
        assert!(limited(&folder, "trap '' XFSZ && ulimit -f 64", &args).refused().contains("cannot write out"));
        assert_eq!(folder.read("out"), "earlier work");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
