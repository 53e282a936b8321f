use std::time::Duration;

use pghorizon_lab::{Server, Workspace};
use pghorizon_paste::reading::RemarkKind;
use pghorizon_paste::{Source, Target, collect_sql};

use crate::postgres;

/// As an ordinary user in a read-only transaction, in one of psql's forms.
fn collect(server: &Server, form: &str) -> String {
    let mut psql = server.client("psql");
    let output = psql
        .env("PGUSER", "reader")
        .env("PGOPTIONS", "-c default_transaction_read_only=on")
        .args(["-X", form, "-c", &collect_sql()])
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn two_samples_of_the_query_give_a_scenario() {
    let postgres = postgres();
    let workspace = Workspace::new(&postgres).unwrap();
    let settings = |name: &str| {
        [("wal_level", "logical"), ("cluster_name", name), ("fsync", "off")]
            .map(|(name, value)| (name, value.to_owned()))
    };
    let servers = ["east", "west"].map(|name| workspace.start(&settings(name)).unwrap());
    let [mut east, mut west] = servers.each_ref().map(|server| server.session().unwrap());
    let table = "CREATE ROLE reader LOGIN; CREATE TABLE items (item int PRIMARY KEY, n int);";
    east.run(&format!(
        "{table} INSERT INTO items SELECT i, 0 FROM generate_series(1, 500) i; SELECT pg_stat_force_next_flush();"
    ))
    .unwrap();
    west.run(table).unwrap();
    let connection = format!("{} password=made-up", servers[0].connection());
    for part in 0..2 {
        east.run(&format!("CREATE PUBLICATION half{part} FOR TABLE items WHERE (item % 2 = {part});")).unwrap();
        west.run(&format!(
            "CREATE SUBSCRIPTION feed{part} CONNECTION $${connection}$$ PUBLICATION half{part} WITH (enabled = false);"
        ))
        .unwrap();
    }
    let first = collect(&servers[0], "--csv") + &collect(&servers[1], "--expanded");
    east.run(&("UPDATE items SET n = n + 1 WHERE item <= 3;".repeat(40) + "SELECT pg_stat_force_next_flush();"))
        .unwrap();
    east.wait_for("statistics", "(SELECT n_tup_upd FROM pg_stat_user_tables) = 120").unwrap();
    std::thread::sleep(Duration::from_millis(600));
    let text = first + &collect(&servers[0], "--quiet") + &collect(&servers[1], "--no-align");
    assert!(!text.contains("made-up"));

    let import = pghorizon_paste::import(
        pghorizon_paste::read(&[Source { name: "psql", text: &text }], None),
        Target::default(),
    );
    assert!(
        import.reading.remarks.iter().all(|it| ![RemarkKind::Refused, RemarkKind::Ignored].contains(&it.kind)),
        "{import:#?}"
    );
    let scenario = import.scenario.unwrap();
    let spelled =
        ["from", "to", "split", "enabled"].map(|key| scenario.spelled(&format!("subscription.feed.{key}")).unwrap());
    assert_eq!(spelled, ["east", "west", "2", "false"]);
    let (model, items) = (scenario.model(), &scenario.tables("app")[0]);
    assert_eq!((items.rows, scenario.spelled("workload.app.table.items.key").unwrap()), (500.0, "item".to_owned()));
    // Autovacuum may have taken an xid or two.
    assert!((2.5..=3.0).contains(&items.updates), "{items:?}");
    assert!(model.subscriptions[0].backlog_bytes > 0.0 && model.workloads[0].settings.rate_tps > Some(0.0));
}
