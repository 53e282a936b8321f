//! From a real 15 to a real 18.

use pghorizon_analysis::finish;
use pghorizon_lab::{Server, Workspace};
use pghorizon_paste::export::{Plan, Stage, Step};
use pghorizon_paste::{Source, Upgrade};
use pghorizon_runbook::upgrade_scenario;

use super::live::forward;
use super::{LOAD, TABLES, digests, plan, run_with, sql};
use crate::pair::{Load, collect};
use crate::{old_postgres, postgres};

const MORE: &str = "
    CREATE TABLE large (name text, n int GENERATED ALWAYS AS IDENTITY, filler text, PRIMARY KEY (name, n));
    INSERT INTO large (name, filler) SELECT md5(i::text), repeat('x', 300) FROM generate_series(1, 30000) i;
    CREATE INDEX large_by_filler ON large (filler, n);
    CREATE MATERIALIZED VIEW sizes AS SELECT count(*) FROM large;
    CREATE SEQUENCE tickets; SELECT setval('tickets', 77, false);";
const IDENTITIES: &str = "ALTER TABLE log REPLICA IDENTITY FULL; ALTER TABLE unpublished REPLICA IDENTITY FULL;";
const NEW_ORDER: &str = "INSERT INTO orders (amount) VALUES (1);";

struct Pair<'a> {
    old: Server<'a>,
    new: Server<'a>,
}

fn with_pair(wal_level: &str, story: impl FnOnce(&mut Pair)) {
    let builds = [old_postgres(), postgres()];
    let workspaces = builds.each_ref().map(|postgres| Workspace::new(postgres).unwrap());
    let settings = [("fsync", "off"), ("wal_level", wal_level), ("wal_retrieve_retry_interval", "200ms")];
    let [old, new] =
        workspaces.each_ref().map(|it| it.start(&settings.map(|(name, value)| (name, value.to_owned()))).unwrap());
    sql(&old, &format!("{TABLES} {MORE}"));
    story(&mut Pair { old, new });
}

impl Pair<'_> {
    fn plan(&self, answers: Upgrade, paste: &str) -> Plan {
        let pasted = (!paste.is_empty()).then_some(Source { name: "psql", text: paste });
        let answers = Upgrade { to: "18".into(), disk_free: "20GB".into(), ..answers };
        let scenario = finish(upgrade_scenario(&answers, pasted.as_slice())).unwrap();
        plan(&scenario, &[("old", self.old.connection()), ("new", self.new.connection())])
    }

    fn try_step(&mut self, step: &Step) -> Result<String, String> {
        let printed = run_with(&self.new, if step.server == "old" { &self.old } else { &self.new }, step, "60s");
        if step.needs_restart {
            if step.server == "old" { &mut self.old } else { &mut self.new }.restart().unwrap();
        }
        printed
    }

    #[track_caller]
    fn run<'s>(&mut self, steps: impl IntoIterator<Item = &'s Step>) {
        for step in steps.into_iter().flat_map(|step| [step, step]) {
            if let Err(printed) = self.try_step(step) {
                panic!("step {}: {printed}\n{}\n{}", step.number, step.sql, self.new.log());
            }
        }
    }

    #[track_caller]
    fn assert_equal(&self) {
        let listed = "SELECT 'TABLE ' || oid::regclass FROM pg_class WHERE relkind IN ('r', 'm') AND oid >= 16384
            AND relnamespace::regnamespace::text NOT LIKE 'pghorizon%';";
        let mut queries = sql(&self.old, listed);
        queries.push("SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'".into());
        let [old, new] = [&self.old, &self.new].map(|server| digests(server, queries.iter().map(String::as_str)));
        assert_eq!(new, old);
    }

    #[track_caller]
    fn assert_nothing_is_left(&self, server: &Server) {
        let left = "SELECT slot_name FROM pg_replication_slots; SELECT pubname FROM pg_publication; SELECT subname FROM pg_subscription;";
        assert_eq!(sql(server, left), [""; 0]);
        assert_eq!(sql(server, "SHOW max_slot_wal_keep_size;"), ["-1"]);
    }
}

fn takes_writes(server: &Server) -> bool {
    server.session().unwrap().run(NEW_ORDER).is_ok()
}

fn four_answers() -> Upgrade {
    Upgrade { from: "15".into(), size: "20MB".into(), wal_per_hour: "1GB".into(), ..Upgrade::default() }
}

#[test]
fn an_upgrade_under_load_loses_no_row_and_takes_the_next_insert() {
    with_pair("replica", |pair| {
        let plan = pair.plan(Upgrade { builds_indexes_after: true, ..four_answers() }, "");
        let steps = forward(&plan);
        let printed = pair.try_step(steps[0]).unwrap_err();
        assert!(printed.contains("ALTER TABLE public.log REPLICA IDENTITY FULL;"), "{printed}");
        sql(&pair.old, IDENTITIES);

        let [published, stop] =
            [Stage::Publications, Stage::HandOver].map(|stage| steps.iter().position(|it| it.stage == stage).unwrap());
        pair.run(steps[..published].iter().copied());
        let mut load = Load::start(&pair.old, LOAD, &["--rate=100"]);
        pair.run(steps[published..stop].iter().copied());
        assert!(load.is_running() && !takes_writes(&pair.new));
        pair.run(steps[stop..].iter().copied());

        pair.assert_equal();
        assert_ne!(sql(&pair.new, "SELECT count(*) FROM orders;"), ["0"]);
        assert!(takes_writes(&pair.new) && !takes_writes(&pair.old));
        assert_eq!(
            sql(&pair.new, "SELECT nextval('tickets'); INSERT INTO large (name) VALUES ('next') RETURNING n;"),
            ["77", "30001"]
        );
        [&pair.old, &pair.new].into_iter().for_each(|server| pair.assert_nothing_is_left(server));

        let back: Vec<_> = plan.steps.iter().filter(|step| step.stage == Stage::Rollback).collect();
        assert!(pair.try_step(back[0]).unwrap_err().contains("so the upgrade cannot be undone"));
        _ = pair.try_step(back[1]);
        assert!(takes_writes(&pair.new) && !takes_writes(&pair.old));
    });
}

#[test]
fn going_back_after_any_step_leaves_the_old_server_with_every_row() {
    with_pair("logical", |pair| {
        sql(&pair.old, IDENTITIES);
        let paste = {
            let _load = Load::start(&pair.old, LOAD, &["--rate=100"]);
            let first = collect(&pair.old, "postgres", &[]);
            sql(&pair.old, "SELECT pg_sleep(2);");
            first + &collect(&pair.old, "postgres", &[]) + &collect(&pair.new, "postgres", &[])
        };
        let plan = pair.plan(Upgrade::default(), &paste);
        assert!(plan.steps.iter().all(|step| !step.needs_restart));
        let marked = plan.steps.iter().position(|step| step.is_point_of_no_return).unwrap();
        for done in 2..=marked {
            plan.steps[..done].iter().for_each(|step| _ = pair.try_step(step).unwrap());
            assert_eq!(takes_writes(&pair.new), done == marked, "after step {done}");
            pair.run(plan.steps.iter().filter(|step| step.stage == Stage::Rollback));
            if done == marked {
                pair.assert_equal();
            }
            assert!(takes_writes(&pair.old) && !takes_writes(&pair.new), "after step {done}");
            [&pair.old, &pair.new].into_iter().for_each(|server| pair.assert_nothing_is_left(server));
            sql(&pair.new, "\\connect template1\nDROP DATABASE postgres (FORCE); CREATE DATABASE postgres;");
        }
    });
}

#[test]
fn tables_that_differ_keep_the_new_server_closed() {
    with_pair("logical", |pair| {
        sql(&pair.old, &format!("{IDENTITIES} {NEW_ORDER}"));
        let plan = pair.plan(four_answers(), "");
        let verify = plan.steps.iter().position(|step| step.stage == Stage::Verify).unwrap();
        pair.run(&plan.steps[..verify]);
        let damage = "SET default_transaction_read_only = off; DELETE FROM orders;
            UPDATE large SET filler = '' WHERE name = (SELECT max(name) FROM large);";
        sql(&pair.new, damage);
        let printed = pair.try_step(&plan.steps[verify]).unwrap_err();
        assert!(
            printed.contains("differ") && printed.contains("public.orders") && printed.contains("public.large"),
            "{printed}"
        );
        assert!(pair.try_step(&plan.steps[verify + 1]).is_err());
        assert!(!takes_writes(&pair.new));
    });
}
