use pghorizon_lab::{Server, Workspace};
use pghorizon_paste::export::{Layout, Plan, Stage, identifier};
use pghorizon_scenario::Scenario;

use crate::{postgres, scenario};

const SYNCED: &str = "NOT EXISTS (SELECT FROM pg_subscription_rel WHERE srsubstate <> 'r')";

/// Runs an export on two default servers as a user would: each step as a script of its own, through psql.
fn set_up<'a>(workspace: &'a Workspace, scenario: &Scenario, first_rows: &str) -> [Server<'a>; 2] {
    let (layout, nodes) = (Layout::new(scenario), &scenario.model().nodes);
    let mut servers = [(); 2].map(|()| workspace.start(&[("fsync", "off".to_owned())]).unwrap());
    for server in &servers {
        let create = |it: &pghorizon_paste::export::Relation| {
            format!("CREATE TABLE {} ({} int PRIMARY KEY, n int);", it.sql(), identifier(&it.key))
        };
        server.session().unwrap().run(&layout.relations[0].iter().map(create).collect::<String>()).unwrap();
    }
    servers[0].session().unwrap().run(first_rows).unwrap();
    let plan = Plan::new(scenario, &[(nodes[0].name.clone(), servers[0].connection())].into());
    for step in &plan.steps {
        let server = &mut servers[usize::from(step.server == nodes[1].name)];
        server.session().unwrap().run(&plan.script(|it| it == step)).unwrap();
        if step.stage == Stage::Settings {
            server.restart().unwrap();
        }
    }
    servers
}

/// Waits for the two sides to hold the same rows, and returns how many those are.
fn rows_once_equal([publisher, subscriber]: &[Server; 2], table: &str) -> String {
    let digest = format!("SELECT count(*) || ' ' || md5(string_agg(t::text, '' ORDER BY t)) FROM {table} t");
    let expected = publisher.session().unwrap().run(&format!("{digest};")).unwrap().concat();
    subscriber.session().unwrap().wait_for("equal rows", &format!("({digest}) = '{expected}'")).unwrap();
    expected.split(' ').next().unwrap().to_owned()
}

#[test]
fn a_four_way_split_carries_every_key_once() {
    let postgres = postgres();
    for split_by in ["remainder", "range"] {
        let scenario = scenario(&format!(
            r#"duration = 60
            node = {{ pub = {{ version = 18 }}, sub = {{ version = 18 }} }}
            workload.app = {{ node = "pub", table.items = {{ rows = 200, updates = 1 }} }}
            subscription.feed = {{ from = "pub", to = "sub", workloads = ["app"], split = 4, split_by = "{split_by}" }}"#
        ));
        let workspace = Workspace::new(&postgres).unwrap();
        let servers = set_up(&workspace, &scenario, "INSERT INTO items SELECT i, 0 FROM generate_series(-50, 50) i;");
        let mut subscriber = servers[1].session().unwrap();
        subscriber.wait_for("the copies", SYNCED).unwrap();
        let writes = "INSERT INTO items SELECT i, 1 FROM generate_series(51, 300) k, LATERAL (VALUES (k), (-k)) v (i);
            INSERT INTO items VALUES (-2147483648, 2), (2147483647, 2);
            UPDATE items SET n = n + 5 WHERE id % 3 = 0; DELETE FROM items WHERE id BETWEEN -10 AND 9;";
        servers[0].session().unwrap().run(writes).unwrap();
        assert_eq!(rows_once_equal(&servers, "items"), "583");
        // A key in two parts would have been a conflict.
        let parts = "SELECT count(*), sum(apply_error_count + sync_error_count) FROM pg_stat_subscription_stats;";
        assert_eq!(subscriber.run(parts).unwrap(), ["4|0"]);
    }
}

#[test]
fn hostile_names_stay_text() {
    let scenario = scenario(
        r#"title = "x\nCREATE TABLE owned();\n\\q"
        duration = 60
        node."p'; CREATE TABLE owned(); --" = { version = 18, settings = { wal_writer_delay = "50ms" } }
        node.'s"*/ \q :x $$' = { version = 18 }
        [workload."select"]
        node = "p'; CREATE TABLE owned(); --"
        table.'t"; CREATE TABLE owned(); --’\' = { rows = 10, updates = 1, key = "k\") OR (true" }
        [subscription."F\"; CREATE TABLE owned(); --'\\ é,a name that is cut to fit 63B"]
        from = "p'; CREATE TABLE owned(); --"
        to = 's"*/ \q :x $$'
        workloads = ["select"]
        split = 2"#,
    );
    let table = Layout::new(&scenario).relations[0][0].sql();
    let postgres = postgres();
    let workspace = Workspace::new(&postgres).unwrap();
    let servers =
        set_up(&workspace, &scenario, &format!("INSERT INTO {table} SELECT i, i FROM generate_series(-5, 5) i;"));
    assert_eq!(rows_once_equal(&servers, &table), "11");
    for server in &servers {
        let tables =
            server.session().unwrap().run("SELECT tablename FROM pg_tables WHERE schemaname = 'public';").unwrap();
        assert_eq!(tables, [scenario.tables("select")[0].name.as_str()]);
    }
    assert_eq!(servers[0].session().unwrap().run("SHOW wal_writer_delay;").unwrap(), ["50ms"]);
}
