use std::time::Duration;

use pghorizon_lab::Workspace;
use pghorizon_paste::reading::RemarkKind;

use crate::pair::{collect, imported};
use crate::{old_postgres, postgres};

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
    let first = collect(&servers[0], "reader", &["--csv"]) + &collect(&servers[1], "reader", &["--expanded"]);
    east.run(&("UPDATE items SET n = n + 1 WHERE item <= 3;".repeat(40) + "SELECT pg_stat_force_next_flush();"))
        .unwrap();
    east.wait_for("statistics", "(SELECT n_tup_upd FROM pg_stat_user_tables) = 120").unwrap();
    std::thread::sleep(Duration::from_millis(600));
    let text = first + &collect(&servers[0], "reader", &["--quiet"]) + &collect(&servers[1], "reader", &["--no-align"]);
    assert!(!text.contains("made-up"));

    let import = imported(&text);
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
    assert!(model.workloads[0].settings.rate_tps > Some(0.0));
    // They were never enabled, so their tables are still to be copied.
    assert_eq!(scenario.spelled("subscription.feed.copy_data").unwrap(), "true");
}

const UNTIDY: &str = r#"
CREATE ROLE reader LOGIN;
CREATE SCHEMA "Odd | one";
CREATE TABLE "Odd | one".docs (id uuid PRIMARY KEY, tag text, body text, secret text);
ALTER TABLE "Odd | one".docs ALTER body SET STORAGE EXTERNAL;
CREATE INDEX ON "Odd | one".docs (tag);
INSERT INTO "Odd | one".docs SELECT gen_random_uuid(), 'a', repeat('hush', 5000) FROM generate_series(1, 100);
CREATE TABLE events (at int, id int, PRIMARY KEY (at, id)) PARTITION BY RANGE (at);
CREATE TABLE early PARTITION OF events FOR VALUES FROM (0) TO (10);
INSERT INTO events SELECT 1, i FROM generate_series(1, 70) i;
CREATE PUBLICATION part FOR TABLE events, "Odd | one".docs (id, body) WHERE (id IS NOT NULL)
  WITH (publish = 'insert', publish_via_partition_root);
SELECT pg_stat_force_next_flush();
ANALYZE;"#;

#[test]
fn the_query_describes_an_untidy_schema_in_every_layout_and_waits_for_no_lock() {
    for postgres in [old_postgres(), postgres()] {
        let workspace = Workspace::new(&postgres).unwrap();
        let server = workspace.start(&[("wal_level", "logical".to_owned()), ("autovacuum", "off".to_owned())]).unwrap();
        let mut session = server.session().unwrap();
        session.run(UNTIDY).unwrap();
        let plain = imported(&collect(&server, "reader", &[]));
        let publication = &plain.reading.publications[0];
        assert_eq!((publication.via_root, &publication.publish[..]), (Some(true), &["insert"][..]));
        assert_eq!(publication.columns["Odd | one.docs"], ["id", "body"]);
        let scenario = plain.scenario.as_ref().unwrap();
        let table = |name| scenario.tables("app").iter().find(|it| it.name == name).unwrap();
        assert!(table("Odd | one.docs").row_bytes > 20_000.0, "TOAST counts in {}", scenario.text());
        assert_eq!((table("Odd | one.docs").indexes, table("events").rows), (1, 70.0));

        let layouts: [&[&str]; 13] = [
            &["-t"],
            &["-A"],
            &["-At"],
            &["--csv"],
            &["--csv", "-t"],
            &["-x"],
            &["-Ax"],
            &["-x", "-Pborder=0"],
            &["-x", "-Pborder=2", "-Pformat=wrapped", "-Pcolumns=70"],
            &["-Pborder=0", "-Pnumericlocale"],
            &["-Pborder=2", "-Plinestyle=unicode"],
            &["-Pformat=wrapped", "-Pcolumns=100"],
            &["-Pformat=wrapped", "-Pcolumns=60", "-Plinestyle=unicode", "-Pborder=2"],
        ];
        for layout in layouts {
            let text = collect(&server, "reader", layout);
            assert_eq!(imported(&text).scenario, plain.scenario, "{layout:?}\n{text}");
        }

        session.run(r#"BEGIN; LOCK events, "Odd | one".docs; SELECT 'hush';"#).unwrap();
        let locked = collect(&server, "postgres", &[]);
        assert!(locked.contains("idle in transaction") && !locked.contains("hush"), "{locked}");
        assert!(imported(&locked).reading.remarks.iter().any(|it| it.message.contains("was locked")));
    }
}
