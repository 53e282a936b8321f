//! A publisher with an untidy schema, and a subscriber whose apply is slower than the load.

use pghorizon_lab::{Postgres, Server, Workspace};
use pghorizon_paste::export::{Plan, Stage, Step};
use pghorizon_scenario::Scenario;

use super::{LOAD, TABLES, digests, errors, plan, run_with, sql};
use crate::pair::{Load, collect, imported};

const PUBLICATIONS: &str = r#"
    CREATE PUBLICATION shop FOR TABLE orders, accounts (id, name), tags, readings, notes, members, events,
        customers WHERE (region = 'eu') WITH (publish_via_partition_root);
    CREATE PUBLICATION lines FOR TABLES IN SCHEMA "It's $$ {odd}";
    CREATE PUBLICATION leaves FOR TABLE metrics;
    CREATE PUBLICATION kept FOR TABLE archive, log WITH (publish = 'insert');"#;
/// Each is a query of the publisher for what the subscriber should have in a table.
const EXPECTED: [(&str, &str); 13] = [
    ("orders", "TABLE orders"),
    ("accounts", "SELECT id, name, NULL FROM accounts"),
    ("tags", "TABLE tags"),
    (r#""It's $$ {odd}"."Order Lines""#, r#"TABLE "It's $$ {odd}"."Order Lines""#),
    ("readings", "TABLE readings"),
    ("notes", "TABLE notes"),
    ("members", "TABLE members"),
    ("customers", "SELECT * FROM customers WHERE region = 'eu'"),
    ("events", "TABLE events"),
    ("metrics", "TABLE metrics"),
    ("archive", "TABLE unpublished"),
    ("log", "TABLE log"),
    ("unpublished", "SELECT WHERE false"),
];
const SLOW_APPLY: &str = "
    CREATE TABLE brake AS SELECT 0.06 AS seconds;
    CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(seconds) FROM public.brake; RETURN NULL; END';
    CREATE TRIGGER dawdle AFTER INSERT ON log FOR EACH ROW EXECUTE FUNCTION dawdle();
    ALTER TABLE log ENABLE ALWAYS TRIGGER dawdle;";

pub struct Live<'a> {
    pub publisher: Server<'a>,
    pub subscriber: Server<'a>,
    load: Option<Load>,
}

/// Runs a story on a subscription `feed` with these options. The subscriber is on 18.
pub fn with_live(postgres: &Postgres, options: &str, story: impl FnOnce(&mut Live)) {
    let newer = crate::postgres();
    let workspaces = [postgres, &newer].map(|postgres| Workspace::new(postgres).unwrap());
    let start = |at: usize, name: &str| {
        let settings = [
            ("cluster_name", name),
            ("wal_level", "logical"),
            ("fsync", "off"),
            ("max_prepared_transactions", "10"),
            ("logical_decoding_work_mem", "64kB"),
            ("wal_retrieve_retry_interval", "200ms"),
            ("wal_receiver_status_interval", "1s"),
        ];
        workspaces[at].start(&settings.map(|(name, value)| (name, value.to_owned()))).unwrap()
    };
    let mut live = Live { publisher: start(0, "pub"), subscriber: start(1, "sub"), load: None };
    sql(&live.publisher, &format!("{TABLES} {PUBLICATIONS}"));
    let connection = live.publisher.connection() + " password=hunter2";
    sql(
        &live.subscriber,
        &format!(
            "{TABLES} {SLOW_APPLY} CREATE SUBSCRIPTION feed CONNECTION $${connection}$$ PUBLICATION shop, leaves, kept, lines
             WITH (copy_data = false{options});"
        ),
    );
    live.start_load();
    story(&mut live);
}

pub fn forward(plan: &Plan) -> Vec<&Step> {
    plan.steps.iter().filter(|step| step.stage != Stage::Rollback).collect()
}

impl Live<'_> {
    pub fn start_load(&mut self) {
        self.load = Some(Load::start(&self.publisher, LOAD, &["--rate=20"]));
        sql(&self.subscriber, "UPDATE brake SET seconds = 0.06;");
    }

    /// Behind by a second's worth of transactions or more.
    pub fn build_backlog(&self) {
        let mut session = self.subscriber.session().unwrap();
        session.run("BEGIN; LOCK log IN SHARE MODE; SELECT pg_sleep(1.5); COMMIT;").unwrap();
    }

    pub fn imported(&self) -> Scenario {
        let sample = || collect(&self.publisher, "postgres", &[]) + &collect(&self.subscriber, "postgres", &[]);
        let first = sample();
        self.build_backlog();
        imported(&(first + &sample())).scenario.unwrap()
    }

    /// From collecting to export, with keys of the subscription changed.
    pub fn plan(&self, values: &[(&str, &str)]) -> Plan {
        let values = values.iter().map(|(key, value)| (format!("subscription.feed.{key}"), value));
        let plan = plan(&self.imported().with_all(values).unwrap(), &[]);
        assert!(!plan.script(|_| true).contains("hunter2"));
        plan
    }

    pub fn try_step(&mut self, step: &Step, patience: &str) -> Result<String, String> {
        let server = if step.server == "pub" { &mut self.publisher } else { &mut self.subscriber };
        let printed = run_with(server, server, step, patience);
        if step.needs_restart {
            server.restart().unwrap();
        }
        printed
    }

    /// Each step twice, as if nobody knew whether it had ended.
    #[track_caller]
    pub fn run<'s>(&mut self, steps: impl IntoIterator<Item = &'s Step>) {
        for step in steps.into_iter().flat_map(|step| [step, step]) {
            if let Err(printed) = self.try_step(step, "60s") {
                panic!("step {}: {printed}\n{}\n{}", step.number, step.sql, self.subscriber.log());
            }
        }
    }

    pub fn go_back(&mut self, plan: &Plan) {
        self.run(plan.steps.iter().filter(|step| step.stage == Stage::Rollback));
    }

    /// The subscriptions, slots, publications and schemas that there are.
    pub fn objects(&self) -> Vec<String> {
        let schemas = "SELECT nspname FROM pg_namespace WHERE nspname LIKE 'pghorizon%';";
        let subscriptions =
            "SELECT 'subscription', subname, subenabled, subpublications FROM pg_subscription ORDER BY 2;";
        let published = "SELECT 'slot', slot_name FROM pg_replication_slots ORDER BY 2; SELECT 'publication', pubname FROM pg_publication ORDER BY 2;";
        [
            sql(&self.subscriber, &format!("{subscriptions} {schemas}")),
            sql(&self.publisher, &format!("{published} {schemas}")),
        ]
        .concat()
    }

    /// Stops the load, and checks that the subscriber gets just what was published, with no error on either side.
    #[track_caller]
    pub fn assert_nothing_is_lost(&mut self) {
        self.assert_rows_are_equal();
        let (on_publisher, on_subscriber) = (errors(&self.publisher), errors(&self.subscriber));
        assert!(on_publisher.is_empty() && on_subscriber.is_empty(), "{on_publisher:#?} {on_subscriber:#?}");
    }

    #[track_caller]
    pub fn assert_rows_are_equal(&mut self) {
        assert!(self.load.take().unwrap().is_running(), "a write has failed: {:#?}", errors(&self.publisher));
        sql(&self.subscriber, "UPDATE brake SET seconds = 0;");
        let mut session = self.publisher.session().unwrap();
        session
            .wait_for("the load to end", "NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = 'pgbench')")
            .unwrap();
        let lsn = session.run("SELECT pg_current_wal_flush_lsn();").unwrap().remove(0);
        let has_passed =
            format!("bool_and(confirmed_flush_lsn >= '{lsn}') FROM pg_replication_slots WHERE plugin = 'pgoutput'");
        session.wait_for("the subscriber", &has_passed).unwrap_or_else(|_| panic!("{}", self.subscriber.log()));
        let tables = EXPECTED.map(|(table, _)| format!("TABLE {table}"));
        let expected = digests(&self.publisher, EXPECTED.map(|(_, query)| query));
        assert_eq!(digests(&self.subscriber, tables.iter().map(String::as_str)), expected);
        assert_eq!(expected.iter().filter(|it| it.starts_with("0|")).count(), 1);
    }
}
