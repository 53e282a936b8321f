//! Steps that must stop, and change nothing.

use pghorizon_paste::export::{Stage, Step};

use super::live::{Live, forward, with_live};
use super::{plan, run_with, sql};
use crate::postgres;

#[track_caller]
fn assert_stops(live: &mut Live, step: &Step, reason: &str) {
    let before = live.objects();
    let printed = live.try_step(step, "1s").expect_err(&step.instruction);
    assert!(printed.contains(reason) && !printed.contains("hunter2"), "step {}: {printed}", step.number);
    assert_eq!(live.objects(), before);
}

#[test]
fn the_checks_stop_on_servers_that_have_changed() {
    with_live(&postgres(), "", |live| {
        let plan = live.plan(&[("split", "3")]);
        let on_publisher = [
            (
                "ALTER PUBLICATION kept SET (publish = 'insert, truncate');",
                "publication kept",
                "ALTER PUBLICATION kept SET (publish = 'insert');",
            ),
            (
                "ALTER TABLE members REPLICA IDENTITY FULL;",
                "table public.members",
                "ALTER TABLE members REPLICA IDENTITY USING INDEX members_email;",
            ),
            (r#"CREATE TABLE "It's $$ {odd}".late ();"#, ".late", r#"DROP TABLE "It's $$ {odd}".late;"#),
            ("CREATE PUBLICATION feed_1;", "Publication feed_1 exists", "DROP PUBLICATION feed_1;"),
            (
                "SELECT pg_create_physical_replication_slot('feed_2');",
                "Slot feed_2 exists",
                "SELECT pg_drop_replication_slot('feed_2');",
            ),
        ];
        for (change, reason, undo) in on_publisher {
            sql(&live.publisher, change);
            assert_stops(live, &plan.steps[0], reason);
            assert_stops(live, &plan.steps[2], reason);
            live.go_back(&plan);
            sql(&live.publisher, undo);
        }
        let on_subscriber = [
            (
                "ALTER SUBSCRIPTION feed SET (binary);",
                "subscription feed",
                "ALTER SUBSCRIPTION feed SET (binary = false);",
            ),
            ("CREATE UNIQUE INDEX late ON tags (name, uses);", "table public.tags", "DROP INDEX late;"),
        ];
        for (change, reason, undo) in on_subscriber {
            sql(&live.subscriber, change);
            assert_stops(live, &plan.steps[1], reason);
            sql(&live.subscriber, undo);
        }
        let printed = run_with(&live.subscriber, &live.subscriber, &plan.steps[0], "1s").unwrap_err();
        assert!(printed.contains("This step is for pub"), "{printed}");

        // Neither a table that nothing publishes nor one more partition matters.
        let harmless =
            "CREATE TABLE scratch (); CREATE TABLE events_03 PARTITION OF events FOR VALUES FROM (10) TO (20);";
        sql(&live.publisher, harmless);
        sql(&live.subscriber, harmless);
        live.run(forward(&plan));
        live.assert_rows_are_equal();
    });
}

#[test]
fn no_step_runs_before_its_turn_and_none_goes_back_after_the_marked_one() {
    with_live(&postgres(), "", |live| {
        let plan = live.plan(&[("split", "3")]);
        let steps = forward(&plan);
        let marked = steps.iter().position(|step| step.is_point_of_no_return).unwrap();
        for (done, step) in steps.iter().enumerate().take(marked + 1).skip(2) {
            // The wait needs only the slots.
            steps[done + 1..]
                .iter()
                .filter(|it| it.stage != Stage::Wait || done == 2)
                .for_each(|it| assert_stops(live, it, "Run "));
            live.run([*step]);
        }
        live.publisher
            .session()
            .unwrap()
            .wait_for("the new workers", "count(*) = 3 FROM pg_replication_slots WHERE active")
            .unwrap();
        for step in plan.steps.iter().filter(|step| step.stage == Stage::Rollback) {
            assert_stops(live, step, "point of no return");
        }
        live.run(steps[marked + 1..].iter().copied());
        live.assert_rows_are_equal();
    });
}

#[test]
fn a_wait_on_apply_that_stands_still_gives_up_and_a_publication_that_another_slot_may_read_is_kept() {
    with_live(&postgres(), "", |live| {
        sql(&live.publisher, "SELECT pg_create_logical_replication_slot('stranger', 'pgoutput');");
        let plan = live.plan(&[("split", "2")]);
        let wait = plan.steps.iter().position(|step| step.stage == Stage::Wait).unwrap();
        let mut blocker = live.subscriber.session().unwrap();
        blocker.run("BEGIN; LOCK log IN SHARE MODE; SELECT pg_sleep(1);").unwrap();
        live.run(&plan.steps[..wait]);
        assert_stops(live, &plan.steps[wait], "No progress");
        drop(blocker);
        live.run(forward(&plan)[wait..].iter().copied());
        assert!(live.objects().contains(&"publication|shop".to_owned()));
        sql(&live.publisher, "SELECT pg_drop_replication_slot('stranger');");
        live.assert_rows_are_equal();
    });
}

#[test]
fn a_limit_that_would_give_up_a_slot_is_not_set() {
    with_live(&postgres(), "", |live| {
        sql(&live.publisher, "SELECT pg_create_physical_replication_slot('idle', true); SELECT pg_switch_wal();");
        let plan = plan(&live.imported().with("node.pub.settings.max_slot_wal_keep_size", "1MB").unwrap(), &[]);
        forward(&plan).into_iter().for_each(|step| assert_stops(live, step, "would invalidate slot"));
        assert_eq!(sql(&live.publisher, "SHOW max_slot_wal_keep_size;"), ["-1"]);
    });
}
