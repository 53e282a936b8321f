//! A publisher under load and its subscriber, and what an operator would collect from them.

use std::io::Write;
use std::process::{Child, Stdio};
use std::time::Duration;

use pghorizon_lab::{Postgres, Server, Session, Workspace};
use pghorizon_paste::{Finding, Import, Kind, Severity, Source, Target, collect_sql};

const TABLE: &str = "CREATE TABLE orders (id bigserial PRIMARY KEY, note text);";
pub const LOAD_TPS: &str = "200";

pub struct Pair<'a> {
    pub publisher: &'a Server<'a>,
    pub subscriber: &'a Server<'a>,
    pub on_publisher: Session,
    pub on_subscriber: Session,
}

/// pgbench, running a script until this is dropped.
pub struct Load(Child);

impl Load {
    pub fn start(server: &Server, script: &str, options: &[&str]) -> Self {
        let mut pgbench = server.client("pgbench");
        pgbench.args(["--no-vacuum", "--file=-", "--time=600"]).args(options);
        let mut load = Self(pgbench.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        load.0.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
        load
    }

    /// It ends once each of its clients has had an error.
    pub fn is_running(&mut self) -> bool {
        self.0.try_wait().unwrap().is_none()
    }
}

impl Drop for Load {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Runs a story on a subscription `feed` that has caught up. The subscriber is on 18.
pub fn with_pair(postgres: &Postgres, story: impl FnOnce(&mut Pair)) {
    let newer = crate::postgres();
    let workspaces = [postgres, &newer].map(|postgres| Workspace::new(postgres).unwrap());
    let settings = [("wal_level", "logical"), ("fsync", "off"), ("wal_retrieve_retry_interval", "500ms")];
    let [publisher, subscriber] =
        &workspaces.each_ref().map(|it| it.start(&settings.map(|(name, value)| (name, value.to_owned()))).unwrap());
    let [on_publisher, on_subscriber] = [publisher, subscriber].map(|server| server.session().unwrap());
    let mut pair = Pair { publisher, subscriber, on_publisher, on_subscriber };
    pair.on_publisher.run(&format!("{TABLE} CREATE PUBLICATION feed FOR TABLE orders;")).unwrap();
    let connection = publisher.connection();
    let subscribe =
        format!("CREATE SUBSCRIPTION feed CONNECTION $${connection}$$ PUBLICATION feed WITH (copy_data = false);");
    pair.on_subscriber.run(&format!("{TABLE} {subscribe}")).unwrap();

    let _load = Load::start(publisher, "INSERT INTO orders (note) VALUES (repeat('x', 400));\n", &["--rate", LOAD_TPS]);
    pair.catch_up();
    story(&mut pair);
}

impl Pair<'_> {
    /// Waits until the subscriber has all that the publisher has now.
    pub fn catch_up(&mut self) {
        self.on_publisher.wait_for("the load", "EXISTS (TABLE orders)").unwrap();
        let lsn = self.on_publisher.run("SELECT pg_current_wal_lsn();").unwrap().remove(0);
        let has_passed =
            format!("(SELECT confirmed_flush_lsn >= '{lsn}' FROM pg_replication_slots WHERE slot_name = 'feed')");
        self.on_publisher.wait_for("the subscriber", &has_passed).unwrap();
    }

    pub fn sample(&self) -> String {
        collect(self.publisher, "postgres", &[]) + &collect(self.subscriber, "postgres", &[])
    }

    pub fn two_samples(&self, apart_s: u64) -> String {
        let first = self.sample();
        std::thread::sleep(Duration::from_secs(apart_s));
        first + &self.sample()
    }
}

/// In a read-only transaction, in one of psql's layouts.
pub fn collect(server: &Server, user: &str, layout: &[&str]) -> String {
    let mut psql = server.client("psql");
    psql.env("PGUSER", user).env("PGOPTIONS", "-c default_transaction_read_only=on -c lock_timeout=1s");
    let output = psql.arg("-X").args(layout).args(["-c", &collect_sql()]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

pub fn imported(text: &str) -> Import {
    pghorizon_paste::import(pghorizon_paste::read(&[Source { name: "psql", text }], None), Target::default())
}

/// The first finding of a paste, which must be this problem.
#[track_caller]
pub fn worst(text: &str, kind: Kind, subject: &str) -> Finding {
    let findings = imported(text).diagnosis.findings;
    let found = findings.first().map(|it| (it.severity, it.kind, it.subject.as_str()));
    assert_eq!(found, Some((Severity::Problem, kind, subject)), "{findings:#?}\n{text}");
    findings[0].clone()
}
