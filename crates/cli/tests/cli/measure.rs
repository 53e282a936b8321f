//! On real servers: `cargo xtask test` names them in `PGHORIZON_PG_BIN`.
#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use crate::support::{Folder, outcome, pghorizon};

const SCENARIO: &str = r#"format = 1
duration = "2s"
node = { pub = {}, sub = {} }
workload.app = { node = "pub", clients = 1, rate = 20, table.items = { rows = 100, updates = 1 } }
subscription.feed = { from = "pub", to = "sub", workloads = ["app"], split = 2 }
event = [{ at = 0, hold_snapshot = { node = "sub", for = "1h" } }]
"#;

/// A command whose temporary folder is its own, and whose `PG*` variables would break any client that saw them.
fn measure(folder: &Folder, scratch: &Folder, more: &[&str]) -> Command {
    folder.write("small.toml", SCENARIO);
    std::fs::set_permissions(scratch.path(), PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = folder.command(&[&["measure", "small.toml"], more].concat());
    command.env("TMPDIR", scratch.path()).env("PGHOST", scratch.path()).env("PGOPTIONS", "-c no_such_setting=1");
    command
}

fn processes() -> Vec<(u32, u32)> {
    let listing = outcome(Command::new("ps").args(["-A", "-o", "pid=", "-o", "ppid="])).ok();
    let numbers: Vec<u32> = listing.split_whitespace().map(|number| number.parse().unwrap()).collect();
    numbers.chunks(2).map(|pair| (pair[0], pair[1])).collect()
}

/// Runs it up to a line of its narration, does something then, and checks that it leaves nothing behind.
fn leaves_nothing(more: &[&str], cue: &str, then: impl FnOnce(u32)) -> (Folder, std::process::Output) {
    let (folder, scratch) = (Folder::new(), Folder::new());
    let mut child = measure(&folder, &scratch, more).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut narration = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let before: Vec<String> = narration.by_ref().take_while(|line| !line.starts_with(cue)).collect();
    let (mut family, all) = (vec![child.id()], processes());
    for _generation in 0..2 {
        family
            .extend(all.iter().filter(|(_, parent)| family.contains(parent)).map(|&(pid, _)| pid).collect::<Vec<_>>());
    }
    assert!(family.len() > 10, "no servers are running: {before:?}");
    then(child.id());
    let output = child.wait_with_output().unwrap();
    assert_eq!(processes().into_iter().filter(|(pid, _)| family.contains(pid)).collect::<Vec<_>>(), []);
    assert_eq!(std::fs::read_dir(scratch.path()).unwrap().count(), 0);
    (folder, output)
}

#[test]
fn it_prints_measured_beside_predicted_and_cleans_up() {
    let (folder, output) = leaves_nothing(&["-o", "recording.json"], "Running", |_| {});
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.success() && text.contains("workload.app.tps\n  measured") && text.contains("  predicted"),
        "{text}"
    );
    assert!(folder.run(&["calibrate", "recording.json"]).ok().contains("recording.json"));
}

#[test]
fn an_interrupt_leaves_no_process_or_folder() {
    for (cue, signal, status) in [("Running", "-INT", 130), ("Loading", "-TERM", 143)] {
        let interrupt = |pid: u32| drop(outcome(Command::new("kill").args([signal, &pid.to_string()])).ok());
        assert_eq!(leaves_nothing(&["--set", "duration=1h"], cue, interrupt).1.status.code(), Some(status));
    }
}

#[test]
fn what_cannot_be_run_is_named_before_anything_starts() {
    let message = pghorizon(&["measure", "baseline", "--set", "subscription.feed.bandwidth=1MB/s"]).refused();
    assert!(
        message.contains("subscription.feed.bandwidth: Unix sockets") && !message.contains("Starting"),
        "{message}"
    );
}
