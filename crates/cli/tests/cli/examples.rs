//! The examples in the README and the manual work, and print what they show.
#![cfg(unix)]

use std::path::Path;
use std::process::{Command, Stdio};

use pghorizon_lab::{Postgres, Workspace};

use crate::docs::{pages, read};
use crate::support::{Folder, outcome};

const ACTIVITY: &str = "crates/paste/tests/pasted/activity-idle-in-transaction.txt";

/// A page's code blocks in one language.
fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

fn own_folder() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_pghorizon")).parent().unwrap()
}

/// A script in which `pghorizon` is the built command.
fn shell(script: &str, folder: &Folder) -> Command {
    let path = format!("{}:{}", own_folder().display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.args(["-e", "-c", script]).current_dir(folder.path()).env("PATH", path).env_remove("CLICOLOR_FORCE");
    shell
}

/// Runs a page's `pghorizon` commands in order, in a folder that holds the sample files. A `text` block that directly
/// follows an `sh` block is an excerpt of that block's output.
fn run_page(page: &str) -> Folder {
    let folder = Folder::new();
    for name in ["db1.txt", "db2.txt", "old.txt", "pgbench.txt"] {
        folder.write(name, read(&format!("docs/planning/{name}")));
    }
    folder.write("activity.txt", read(ACTIVITY));
    for section in read(page).split("```sh\n").skip(1) {
        let (script, rest) = section.split_once("```\n").unwrap();
        let script = script.replace("\\\n", "");
        // `measure` needs PostgreSQL, and has a test of its own.
        let commands = script.lines().filter(|it| it.starts_with("pghorizon ") && !it.starts_with("pghorizon measure"));
        let run = |command| {
            let ran = outcome(&mut shell(command, &folder));
            assert_eq!(ran.status, 0, "{page}: {command}\n{}", ran.stderr);
            ran.stdout
        };
        let printed: String = commands.map(run).collect();
        let shown = rest.strip_prefix("```text\n").map_or("", |rest| rest.split_once("```").unwrap().0);
        let stale: Vec<_> = shown.lines().filter(|line| !printed.contains(line)).collect();
        assert!(stale.is_empty(), "{page} shows {stale:#?}, but its commands print:\n{printed}");
    }
    folder
}

#[test]
fn every_command_works_and_prints_what_its_page_shows() {
    for page in pages() {
        let folder = run_page(&page);
        if page == "docs/planning.md" {
            assert!(folder.read("plan.toml").contains("split = 2"));
            assert!(folder.read("shop.html").contains("Never catches up"));
        }
    }
}

#[test]
fn the_example_of_a_diagnosis_is_the_start_of_what_import_prints() {
    let folder = Folder::new();
    folder.write("activity.txt", read(ACTIVITY));
    let printed = folder.run(&["import", "activity.txt"]).ok();
    assert!(printed.starts_with(blocks(&read("docs/diagnosing.md"), "text").next().unwrap()), "{printed}");
}

#[test]
fn the_example_files_open() {
    let (folder, page) = (Folder::new(), read("docs/scenarios.md"));
    let cells = page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    let actions = cells.filter(|cell| cell.contains(" = {"));
    let events: String = actions.map(|action| format!("[[event]]\nat = 200\n{action}\n")).collect();
    assert_eq!(events.matches("[[event]]").count(), 12);
    folder.write("scenario.toml", blocks(&page, "toml").collect::<String>() + &events);
    folder.run(&["run", "scenario.toml"]).ok();

    folder.write("history.json", blocks(&read("docs/conflicts.md"), "json").next().unwrap());
    assert!(folder.run(&["rows", "history.json"]).ok().contains("conflict=update_deleted"));
}

#[test]
fn the_example_of_measure_runs_on_real_servers() {
    let (folder, page) = (Folder::new(), read("docs/calibrating.md"));
    let script = blocks(&page, "sh").find(|script| script.starts_with("pghorizon measure")).unwrap();
    outcome(&mut shell(&script.replace("duration=30s", "duration=3s"), &folder)).ok();
    assert!(folder.read("recording.json").contains("workload.local.tps"));
}

#[test]
fn the_journey_splits_a_real_subscription_under_load() {
    const SHOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/shop");
    const ROWS: &str =
        "SELECT (SELECT count(*) FROM orders), (SELECT sum(quantity) FROM stock), sum(orders) FROM customers;";
    let (postgres, folder) = (Postgres::find(None).unwrap(), Folder::new());
    let workspace = Workspace::new(&postgres).unwrap();
    let [db1, db2] = ["db1", "db2"].map(|name| {
        let settings =
            [("cluster_name", name), ("wal_level", "logical"), ("fsync", "off"), ("wal_sender_timeout", "10s")];
        workspace.start(&settings.map(|(name, value)| (name, value.to_owned()))).unwrap()
    });
    let [mut publisher, mut subscriber] = [&db1, &db2].map(|server| server.session().unwrap());
    let shop = |name: &str| std::fs::read_to_string(format!("{SHOP}/{name}.sql")).unwrap();
    publisher.run(&(shop("tables") + &shop("publisher"))).unwrap();
    subscriber.run(&(shop("tables") + &shop("subscriber").replace("CONNINFO", &db1.connection()))).unwrap();
    let service =
        |(name, connection): (&str, String)| format!("[{name}]\n{}\n", connection.replace('\'', "").replace(' ', "\n"));
    let services =
        folder.write("services", [("db1", db1.connection()), ("db2", db2.connection())].map(service).concat());

    let mut load = Command::new(postgres.bin.join("pgbench"));
    load.args(["--no-vacuum", "--rate=60", "--time=300", "--file", &format!("{SHOP}/load.sql"), &db1.connection()]);
    let mut load = load.stdout(Stdio::null()).spawn().unwrap();
    let page = read("docs/planning.md");
    let journey = page.split("\n## ").find(|section| section.starts_with("From paste to SQL")).unwrap();
    let script: String = blocks(journey, "sh").collect();
    let mut shell = shell(&script.replace("sleep 60", "sleep 12"), &folder);
    shell.env(
        "PATH",
        std::env::join_paths([own_folder(), &postgres.bin, Path::new("/usr/bin"), Path::new("/bin")]).unwrap(),
    );
    let ran = outcome(shell.env("PGSERVICEFILE", services));
    let has_failed = load.try_wait().unwrap().is_some();
    _ = (load.kill(), load.wait());
    assert!(!has_failed && ran.status == 0 && !ran.stderr.contains("ERROR"), "{ran:#?}");

    publisher
        .wait_for("the load to end", "NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = 'pgbench')")
        .unwrap();
    let lsn = publisher.run("SELECT pg_current_wal_flush_lsn();").unwrap().remove(0);
    publisher
        .wait_for("apply", &format!("bool_and(confirmed_flush_lsn >= '{lsn}') FROM pg_replication_slots"))
        .unwrap();
    assert_eq!(subscriber.run(ROWS).unwrap(), publisher.run(ROWS).unwrap());
    assert_eq!(subscriber.run("SELECT count(card_number) FROM customers;").unwrap(), ["0"]);
    let slots = publisher.run("SELECT slot_name FROM pg_replication_slots ORDER BY 1;").unwrap();
    assert_eq!(slots, ["shop_0", "shop_1", "shop_2"]);
}
