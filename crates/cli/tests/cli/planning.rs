//! The worked examples in `docs/planning.md`, `docs/runbooks.md` and `docs/diagnosing.md`.

use crate::support::Folder;

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs");

fn read(name: &str) -> String {
    std::fs::read_to_string(format!("{DOCS}/{name}")).unwrap()
}

fn journey() -> String {
    read("planning.md").split("\n## ").find(|section| section.starts_with("From paste to SQL")).unwrap().to_owned()
}

/// Each line of a page's code blocks, with the block's language.
fn code(page: &str) -> impl Iterator<Item = (&str, &str)> {
    let blocks = page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    blocks.flat_map(|(language, lines)| lines.lines().map(move |line| (language, line)))
}

#[test]
fn their_commands_print_what_they_show() {
    let folder = Folder::new();
    for name in ["db1.txt", "db2.txt", "old.txt"] {
        folder.write(name, read(&format!("planning/{name}")));
    }
    let mut printed = String::new();
    for (language, line) in code(&(journey() + &read("runbooks.md"))) {
        if language == "text" {
            assert!(printed.contains(line), "{line}\nis not in\n{printed}");
        } else if let Some(line) = line.strip_prefix("pghorizon ") {
            // Every other piece is within single quotes.
            let pieces = line.split('\'').enumerate();
            let words = pieces.flat_map(
                |(index, piece)| if index % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() },
            );
            printed += &folder.run(&words.collect::<Vec<_>>()).ok();
        }
    }
    assert!(folder.read("plan.toml").contains("split = 2"));
    assert!(folder.read("shop.html").contains("Never catches up"));
}

#[cfg(unix)]
#[test]
fn the_journey_splits_a_real_subscription_under_load() {
    use std::path::Path;
    use std::process::{Command, Stdio};

    use pghorizon_lab::{Postgres, Workspace};

    use crate::support::outcome;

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
    let script: String =
        code(&journey()).filter(|(language, _)| *language == "sh").map(|(_, line)| format!("{line}\n")).collect();
    let own = Path::new(env!("CARGO_BIN_EXE_pghorizon")).parent().unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-e", "-c", &script.replace("sleep 60", "sleep 12")]).current_dir(folder.path());
    shell.env("PATH", std::env::join_paths([own, &postgres.bin, Path::new("/usr/bin"), Path::new("/bin")]).unwrap());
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

#[test]
fn the_example_of_a_diagnosis_is_what_import_prints() {
    let page = read("diagnosing.md");
    let shown = page.split("```text\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let paste = format!("{DOCS}/../crates/paste/tests/pasted/activity-idle-in-transaction.txt");
    let printed = Folder::new().run(&["import", &paste]).ok();
    assert!(printed.starts_with(shown), "{printed}");
}
