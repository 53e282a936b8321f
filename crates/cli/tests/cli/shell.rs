//! What every command shares: inputs, output files, pipes, colour and the manual.

use std::io::Write;
use std::process::Stdio;

use pghorizon_scenario::{limits, presets};

use crate::support::{Folder, outcome, pghorizon};

fn collapse() -> &'static str {
    presets::find("collapse").unwrap().text
}

#[test]
fn a_file_saved_on_windows_and_one_piped_in_give_the_same_run() {
    let folder = Folder::new();
    let windows = format!("\u{feff}{}", collapse().replace('\n', "\r\n"));
    folder.write("saved.toml", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    let expected = folder.run(&["run", "collapse"]).ok();
    assert_eq!(folder.run(&["run", "saved.toml"]).ok(), expected);

    let mut child = folder.command(&["run", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(collapse().as_bytes()).unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, expected.as_bytes());
}

#[test]
fn what_is_no_scenario_is_named() {
    let folder = Folder::new();
    folder.write("image.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    folder.write("long.toml", "#".repeat(limits::FILE_BYTES.max + 1));
    for (name, cause) in [
        ("image.png", "not a text file"),
        ("long.toml", "the limit is 524,288 bytes in a scenario file"),
        (".", "it is a folder"),
        ("absent.toml", "no file or preset named `absent.toml`"),
    ] {
        let message = folder.run(&["run", name]).refused();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_closed_pipe_is_no_error_and_keeps_the_checks_status() {
    for (check, status) in [("workload.orders.mean_tps>0", 0), ("workload.orders.mean_tps<0", 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let folder = Folder::new();
        for format in ["text", "json", "csv"] {
            let mut command = folder.command(&["run", "collapse", "--format", format, "--check", check]);
            let done = outcome(command.stdout(writer.try_clone().unwrap()));
            assert_eq!((done.status, done.stderr.lines().count()), (status, 1), "{done:?}");
        }
    }
}

#[test]
fn a_failed_run_leaves_the_old_output_and_nothing_else() {
    let folder = Folder::new();
    folder.write("out.csv", "earlier work");
    folder.run(&["run", "collapse", "--set", "duration=-1", "-o", "out.csv"]).refused();
    assert!(folder.run(&["run", "collapse", "-o", "absent/out.csv"]).refused().contains("cannot write absent/out.csv"));
    assert_eq!(folder.read("out.csv"), "earlier work");
    folder.run(&["run", "collapse", "--format", "csv", "-o", "out.csv"]).ok();
    assert_eq!(folder.read("out.csv").lines().count(), 601);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn an_output_file_keeps_its_mode_and_its_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    let file = folder.write("real.toml", "");
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.toml", folder.path().join("link.toml")).unwrap();
    folder.run(&["presets", "collapse", "-o", "link.toml"]).ok();
    assert_eq!(folder.read("real.toml"), collapse());
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn colour_is_for_terminals_and_no_color_turns_it_off() {
    let folder = Folder::new();
    let run = |variables: &[(&str, &str)]| outcome(folder.command(&["run", "collapse"]).envs(variables.to_vec())).ok();
    assert!(!run(&[]).contains('\x1b'));
    assert!(run(&[("CLICOLOR_FORCE", "1")]).contains('\x1b'));
    assert!(!run(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]).contains('\x1b'));
}

#[test]
fn control_characters_in_a_title_or_an_error_are_spelled_out() {
    let folder = Folder::new();
    let title = "title=\"a\\u001b]0;owned\\u0007\\u009b2J\\u202eb\\rc\"";
    let coloured = |args: &[&str]| outcome(folder.command(args).env("CLICOLOR_FORCE", "1"));
    let text = coloured(&["run", "collapse", "--set", title]).ok();
    assert!(text.contains("a\\u001B]0;owned\\u0007\\u009B2J\\u202Eb\\u000Dc"), "{text}");
    let json = coloured(&["run", "collapse", "--set", title, "--format", "json"]).ok();
    assert!(json.contains("\\u009B2J\\u202Eb"));
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["title"], "a\x1b]0;owned\x07\u{9b}2J\u{202e}b\rc");
    folder.write("bad.toml", "format = 1\n\"\x1b[2J\" = 1\n");
    assert!(!coloured(&["run", "bad.toml"]).refused().contains("\x1b[2J"));
}

#[test]
fn completions_and_the_manual_cover_every_command() {
    let help = pghorizon(&["--help"]).ok();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(commands.len() > 10, "{help}");
    let manual = pghorizon(&["man"]).ok();
    let scripts = ["bash", "zsh", "fish"].map(|shell| pghorizon(&["completions", shell]).ok());
    for command in commands.into_iter().filter(|command| !["", "help"].contains(command)) {
        assert!(manual.contains(&format!(".SH \"PGHORIZON {}\"", command.to_uppercase())), "{command}");
        assert!(scripts.iter().all(|script| script.contains(command)), "{command}");
    }
}

#[test]
fn the_committed_schema_and_reference_are_current() {
    let docs = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    for (format, file) in [("json", "scenario.schema.json"), ("markdown", "paths.md")] {
        let committed = std::fs::read_to_string(docs.join(file)).unwrap().replace("\r\n", "\n");
        let current = pghorizon(&["schema", "--format", format]).ok();
        assert!(committed == current, "run: pghorizon schema --format {format} -o docs/{file}");
    }
}
